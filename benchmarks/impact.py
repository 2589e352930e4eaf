"""Time `revgraph impact` on random 20-file changes to a Python corpus: warm, and never indexed.

    python benchmarks/impact.py KIT [CORPUS...]

Each change renames one function, gives another a new parameter, and edits the bodies of the rest.
"""

import ast
import random
import subprocess
import tempfile
from pathlib import Path

from measuring import Revgraph, corpus, kit_arguments, print_row

FILES = 20
SEEDS = (1, 2, 3)


def change(folder: Path, seed: int) -> None:
    subprocess.run(["git", "-C", folder, "checkout", "--quiet", "."], check=True)
    dice, done = random.Random(seed), 0
    paths = [p for p in sorted(folder.rglob("*.py")) if "tests" not in p.relative_to(folder).parts]
    for path in dice.sample(paths, len(paths)):
        text = path.read_text("utf-8")
        functions = [n for n in ast.walk(ast.parse(text)) if isinstance(n, ast.FunctionDef)]
        if not (functions := [n for n in functions if n.body[-1].lineno > n.lineno]):
            continue
        lines, chosen = text.split("\n"), dice.choice(functions)
        at, last = chosen.lineno - 1, chosen.body[-1]
        if done == 0:
            lines[at] = lines[at].replace(f"def {chosen.name}", f"def {chosen.name}_renamed")
        elif done == 1:
            if not lines[at].endswith("):") or any(sign in lines[at] for sign in ("=", "*", "()")):
                continue
            lines[at] = lines[at].removesuffix("):") + ", extra):"
        else:
            lines.insert(last.lineno - 1, " " * last.col_offset + "print(1)")
        path.write_text("\n".join(lines), "utf-8")
        if (done := done + 1) == FILES:
            return


def main() -> None:
    arguments = kit_arguments(__doc__, ["django"]).parse_args()
    print_row("Corpus", "Seed", "Index", "Wall time", "CPU time", heading=True)
    for name in arguments.corpora:
        with tempfile.TemporaryDirectory() as home:
            folder, revgraph = Path(home, name), Revgraph(Path(home))
            source = corpus(arguments.kit, name)
            subprocess.run(["git", "clone", "--quiet", "--shared", source, folder], check=True)
            revgraph.run("impact", "--help")  # compiles most of the bytecode
            for index in ("none", "warm"):
                if index == "warm":
                    revgraph.run("index", folder)
                for seed in SEEDS:
                    change(folder, seed)
                    measure = revgraph.warm if index == "warm" else revgraph.cold
                    cost = measure("impact", "--base", "HEAD", cwd=folder, runs=3)
                    print_row(name, seed, index, f"{cost.wall:.2f} s", f"{cost.cpu:.2f} s")


if __name__ == "__main__":
    main()
