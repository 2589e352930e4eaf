"""The everyday commands on django, indexed, with an uncommitted change to 20 files."""

import ast
import random
from pathlib import Path

from ..corpora import Corpus
from ..measuring import Options, Revgraph, print_heading, print_row, require, scratch

CORPORA = ("django",)
CHANGED_FILES = 20
COMMANDS = (
    "--help",
    "find capfirst",
    "outline django/utils/text.py",
    "dependencies AdminSite.index",
    "implementations django/forms/forms.py:BaseForm",
    "tests django/utils/text.py:capfirst",
    "similar AdminSite.index",
    "grep TODO",
    "impact --base HEAD",
    "impact --base HEAD --format tests",
    "review --base HEAD --provider none",
    "export --format calls",
    "map --output ../map.html",
)


def rename(lines: list[str], function: ast.FunctionDef) -> bool:
    header = lines[function.lineno - 1]
    lines[function.lineno - 1] = header.replace(f"def {function.name}", f"def {function.name}_new")
    return True


def add_parameter(lines: list[str], function: ast.FunctionDef) -> bool:
    header = lines[function.lineno - 1]
    if not header.endswith("):") or any(sign in header for sign in ("=", "*", "()")):
        return False
    lines[function.lineno - 1] = header.removesuffix("):") + ", extra):"
    return True


def add_statement(lines: list[str], function: ast.FunctionDef) -> bool:
    last = function.body[-1]
    lines.insert(last.lineno - 1, " " * last.col_offset + "print(1)")
    return True


def change(repo: Path) -> None:
    """Rename one function, give another a new parameter, and edit the bodies of the rest."""
    edits = [rename, add_parameter] + [add_statement] * (CHANGED_FILES - 2)
    dice = random.Random(1)
    paths = [p for p in sorted(repo.rglob("*.py")) if "tests" not in p.relative_to(repo).parts]
    dice.shuffle(paths)
    while edits:
        path = paths.pop(0)
        text = path.read_text("utf-8")
        functions = [
            node
            for node in ast.walk(ast.parse(text))
            if isinstance(node, ast.FunctionDef) and node.body[-1].lineno > node.lineno
        ]
        lines = text.split("\n")
        if functions and edits[0](lines, dice.choice(functions)):
            path.write_text("\n".join(lines), "utf-8")
            edits.pop(0)


def run(corpora: list[Corpus], options: Options) -> None:
    require([corpus.name for corpus in corpora], CORPORA)
    print_heading("Command", "Time")
    with scratch() as folder:
        revgraph = Revgraph(folder, corpora[0].packed_copy(folder))
        revgraph.run("index")
        change(revgraph.repo)
        for command in COMMANDS:
            cost = revgraph.warm(*command.split(), runs=3)
            print_row(f"`{command}`", f"{cost.wall:.2f} s")
        cost = revgraph.cold("impact", "--base", "HEAD")
        print_row("`impact --base HEAD`, never indexed", f"{cost.wall:.2f} s")
