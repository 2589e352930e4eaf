"""Print the call table of Dart packages, from the navigation of the SDK's analysis server.

Usage: python dart_calls.py REPO DART
DART is the SDK's `dart` program. Only REPO's own packages are known, so calls on the types of its
dependencies have no rows. A site is a name that the analyzer resolves and that arguments follow.
conda-forge's SDK lacks the file `version`, which the server needs. Write the SDK's version into it.
"""

import json
import re
import shutil
import subprocess
import sys
import tempfile
from functools import cache
from pathlib import Path

ARGUMENTS = re.compile(r"(<[\w\s<>,.?(){}\[\]]*?>)?\(")
LOCALS = ("LOCAL_VARIABLE", "PARAMETER", "UNKNOWN")


@cache
def text_of(file: Path) -> str:
    """With one character for each UTF-16 unit, as the server counts."""
    return re.sub("[\U00010000-\U0010ffff]", "??", file.read_bytes().decode())


def line_at(file: Path, offset: int) -> int:
    return text_of(file).count("\n", 0, offset) + 1


def prepare(root: Path) -> None:
    """Do what `dart pub get` would, for the packages that are here."""
    packages = {}
    for manifest in sorted(root.rglob("pubspec.yaml"), key=lambda path: len(path.parts)):
        if name := re.search(r"(?m)^name:\s*(\w+)", manifest.read_text()):
            entry = {"name": name[1], "rootUri": manifest.parent.as_uri(), "packageUri": "lib/"}
            packages.setdefault(name[1], entry)
    (root / ".dart_tool").mkdir(exist_ok=True)
    config = {"configVersion": 2, "packages": list(packages.values())}
    (root / ".dart_tool/package_config.json").write_text(json.dumps(config))
    for options in list(root.rglob("analysis_options.yaml")):
        options.unlink()


def ask(server: subprocess.Popen[str], method: str, **params: object) -> dict:
    assert server.stdin and server.stdout
    print(
        json.dumps({"id": "1", "method": method, "params": params}), file=server.stdin, flush=True
    )
    return next(m for m in map(json.loads, server.stdout) if "id" in m).get("result", {})


def targets(root: Path, name: str, file: Path, target: dict) -> list[tuple[object, int]]:
    if target["kind"] in LOCALS:
        return [("?", 0)]
    if not file.is_relative_to(root):
        return [("-", 0)]
    offsets = [target["offset"]]
    if target["kind"] == "CONSTRUCTOR":  # Its class is right too, if that is what the call names.
        written = text_of(file)[offsets[0] : offsets[0] + target["length"]]
        header = re.search(
            rf"(?m)^[a-z ]*(class|enum|type)( const)? {re.escape(written)}\b", text_of(file)
        )
        offsets += [header.end()] if header else []
    return [(file.relative_to(root), line_at(file, offset)) for offset in offsets]


def print_calls(server: subprocess.Popen[str], root: Path, file: Path) -> None:
    text = text_of(file)
    found = ask(server, "analysis.getNavigation", file=str(file), offset=0, length=len(text))
    for region in found.get("regions", []):
        start, end = region["offset"], region["offset"] + region["length"]
        name, before = text[start:end], text[text.rfind("\n", 0, start) + 1 : start]
        if not ARGUMENTS.match(text, end) or not name.isidentifier() or "///" in before:
            continue
        for target in [found["targets"][at] for at in region["targets"]]:
            home = Path(found["files"][target["fileIndex"]])
            is_declaration = (home, target["offset"]) == (file, start)
            if not is_declaration and target["kind"] not in ("CLASS", "ENUM", "MIXIN"):  # a pattern
                for row in targets(root, name, home, target):
                    print(file.relative_to(root), line_at(file, start), name, *row, sep="\t")


with tempfile.TemporaryDirectory() as scratch:
    root = Path(shutil.copytree(sys.argv[1], Path(scratch).resolve() / "repo"))
    prepare(root)
    command = [sys.argv[2], "--suppress-analytics", "language-server", "--protocol=analyzer"]
    command.append(f"--cache={scratch}/cache")
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as server:
        ask(server, "analysis.setAnalysisRoots", included=[str(root)], excluded=[])
        for file in sorted(root.rglob("*.dart")):
            print_calls(server, root, file)
        ask(server, "server.shutdown")
