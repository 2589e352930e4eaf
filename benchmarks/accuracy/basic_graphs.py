"""Definitions in the languages with a basic graph, against Universal Ctags, and what they cost.

    python -m benchmarks.accuracy.basic_graphs LANGUAGE=FOLDER...

A tag counts as found if its file has a definition of its name, whatever the line. Only tags of
functions, types and modules count.
"""

import json
import re
import subprocess
import sys
import time
from pathlib import Path

from revgraph.indexer.extract import extract
from revgraph.indexer.facts import is_symbol, unpack_facts
from revgraph.indexer.languages import basic_language
from revgraph.indexer.languages.common.source_files import extractor_of

# Ctags' name for the language, and the kinds of tag that count.
CTAGS = {
    "bash": ("Sh", "function"),
    "clojure": ("Clojure", "function"),
    "cuda": ("CUDA", "function struct enum typedef"),
    "elixir": ("Elixir", "function macro module protocol guard delegate"),
    "erlang": ("Erlang", "function macro module record type"),
    "haskell": ("Haskell", "function type constructor"),
    "julia": ("Julia", "function macro module struct type"),
    "lua": ("Lua", "function"),
    "objective-c": ("ObjectiveC", "function method class implementation interface protocol"),
    "ocaml": ("OCaml", "function module type class method"),
    "perl": ("Perl", "subroutine package"),
    "powershell": ("PowerShell", "function filter class enum"),
    "r": ("R", "function"),
    "terraform": ("Terraform", "resource data variable output module local"),
}


def tags(language: str, paths: list[Path]) -> set[tuple[str, str]]:
    """The path and the unqualified name of each."""
    name, kinds = CTAGS[language]
    command = ["ctags", f"--language-force={name}", "--output-format=json", "-o", "-"]
    output = subprocess.check_output([*command, *paths], text=True)
    rows = [row for row in map(json.loads, output.splitlines()) if row["kind"] in kinds.split()]
    rows = [row for row in rows if not row["name"].startswith(("anonFunc", "__anon"))]
    if language in ("objective-c", "julia"):  # without the rest of a selector, or type parameters
        rows = [row | {"name": re.split(r"[:{]", row["name"])[0]} for row in rows]
    separator = "::" if language == "r" else r"[.:]"
    return {(row["path"], re.split(separator, row["name"])[-1]) for row in rows}


def measure(language: str, folder: Path) -> tuple[str, list[tuple[str, str]]]:
    """A row of the table, and the tags that were missed."""
    paths = [p for p in folder.rglob("*") if basic_language(p.name) == language and p.is_file()]
    extract(language, b"")  # The grammar and the query are loaded once for each process.
    found, partly_parsed, parsing, extracting = set[tuple[str, str]](), 0, 0.0, 0.0
    for path in paths:
        data, start = path.read_bytes(), time.process_time()
        extractor_of(language)(data).parse()
        parsed = time.process_time()
        packed = extract(language, data)
        parsing, extracting = parsing + parsed - start, extracting + time.process_time() - parsed
        partly_parsed += bool(packed.problem)
        found |= {
            (str(path), d.name) for d in unpack_facts(packed.facts).definitions if is_symbol(d)
        }
    expected = tags(language, paths) if language in CTAGS else set()
    share = f"{len(expected & found)} of {len(expected)}" if expected else "no Ctags parser"
    cells = [language, folder.name, len(paths), partly_parsed, len(found), share]
    row = " | ".join(map(str, [*cells, f"{extracting / parsing:.1f}"]))
    return f"| {row} |", sorted(expected - found)


if __name__ == "__main__":
    print("| Language | Project | Files | Partly parsed | Names | Tags found | Time / parse |")
    for argument in sys.argv[1:]:
        language, _, folder = argument.partition("=")
        row, missed = measure(language, Path(folder))
        print(row)
        print(*[f"  {Path(path).name}:{name}" for path, name in missed[:8]], file=sys.stderr)
