"""Each command that needs no forge or model, on a small and a large repository, slowest first.

overhead.py times the tools and MCP, explore.py and app.py the screens, and watch.py the watch.
"""

import shutil
import tempfile
from pathlib import Path

from measuring import Revgraph, corpus, kit_arguments, print_row

# A file, a function in it, a class with heirs, and a function that reaches the first.
SUBJECTS = {
    "rich": ("rich/cells.py", "rich/cells.py:cell_len", "JupyterMixin", "Console.print"),
    "django": (
        "django/utils/text.py",
        "django/utils/text.py:capfirst",
        "django/forms/forms.py:BaseForm",
        "AdminSite.index",
    ),
}


def commands(
    path: str, function: str, base: str, entry: str, page: Path
) -> list[tuple[object, ...]]:
    return [
        ("--version",),
        ("--help",),
        ("index",),
        ("status",),
        ("cache",),
        ("find", function),
        ("outline", path),
        ("callers", function),
        ("callers", "--depth=3", function),
        ("dependencies", entry),
        ("implementations", base),
        ("tests", function),
        ("similar", entry),
        ("path", entry, function),
        ("grep", "TODO"),
        ("export", "--format=calls"),
        ("export", "--format=mermaid"),
        ("map", "--output", page),
        ("impact",),
        ("review", "--provider=none"),
        ("prompt",),
        ("rules",),
        ("history",),
        ("misses",),
        ("lessons",),
        ("watch", "--status"),
    ]


def main() -> None:
    args = kit_arguments(__doc__, list(SUBJECTS)).parse_args()
    seconds: dict[str, list[float]] = {}
    for name in args.corpora:
        with tempfile.TemporaryDirectory() as folder:
            home = Path(folder)
            ours, repo = Revgraph(home), shutil.copytree(corpus(args.kit, name), home / name, True)
            with (repo / SUBJECTS[name][0]).open("a") as file:
                file.write("\n\ndef added(text):\n    return text.strip()\n")
            for command in commands(*SUBJECTS[name], home / "map.html"):
                label = " ".join([str(command[0]), *[str(w) for w in command[1:] if "=" in str(w)]])
                seconds.setdefault(label, []).append(ours.warm(*command, cwd=repo, runs=3).wall)
    print_row("Command", *args.corpora, heading=True)
    for label, times in sorted(seconds.items(), key=lambda item: -item[1][-1]):
        print_row(f"`{label}`", *[f"{time:.2f} s" for time in times])


if __name__ == "__main__":
    main()
