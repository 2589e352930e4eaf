"""Install and run codegraph, the fastest other tool that resolves calls. Linux only."""

import os
import re
import sqlite3
from contextlib import closing
from functools import cache
from pathlib import Path
from typing import NamedTuple

from .measuring import Cost, Program, execute

PACKAGE, VERSION = "@colbymchenry/codegraph", "1.6.1"
_QUIET = {
    "CI": "1",
    "NO_COLOR": "1",
    "DO_NOT_TRACK": "1",
    "CODEGRAPH_NO_DAEMON": "1",
    "CODEGRAPH_NO_UPDATE_CHECK": "1",
}
# Its heuristic edges stand for run-time dispatch, which the gold tables would count as false.
_EDGES = """
    SELECT s.file_path, e.line, t.name, t.file_path, t.start_line
    FROM edges e JOIN nodes s ON s.id = e.source JOIN nodes t ON t.id = e.target
    WHERE e.kind IN ('calls', 'instantiates') AND e.provenance IS NOT 'heuristic'
"""
_WORD = re.compile(r"[\w$]+")
_COMMENT = re.compile(r"\s*(/?\*|//|# )")
_CLASS = re.compile(r"[\w\s=]*\bclass\s+([\w$]+)")
_NAMES_THE_CONSTRUCTOR = re.compile(r"__init__|\bsuper\(")
_LINES_SEARCHED = 41


class Edge(NamedTuple):
    """A call, in the columns of the gold tables."""

    path: str
    line: int
    name: str
    def_path: str
    def_line: int


class Codegraph(Program):
    """It runs without a network, and keeps its index in the repository."""

    def __init__(self, folder: Path, repo: Path, downloads: Path) -> None:
        offline = ["unshare", "-n" if os.geteuid() == 0 else "-rn"]
        super().__init__([*offline, _installed(downloads)], folder / "codegraph", repo)
        self.store = repo / ".codegraph"
        self.env |= _QUIET
        self._lines = cache(self._read_lines)

    def index(self) -> Cost:
        return self.run("init", ".")

    def update(self) -> Cost:
        return self.run("sync", ".")

    def edges(self) -> set[Edge]:
        """Restated as the gold tables have them: on the lines that hold the callee's name."""
        with closing(sqlite3.connect(self.store / "codegraph.db")) as database:
            stored = [Edge(*row) for row in database.execute(_EDGES)]
        calls = [self._as_call_of_class(edge) for edge in stored if self._is_call(edge)]
        return {
            edge._replace(
                line=self._line_with(edge.name, edge.path, edge.line),
                def_line=self._line_with(edge.name, edge.def_path, edge.def_line),
            )
            for edge in calls
        }

    def _is_call(self, edge: Edge) -> bool:
        if not edge.line or not self._lines(edge.path) or not self._lines(edge.def_path):
            return False
        # The gold tables do not list Go's conversions and struct literals.
        definition = self._lines(edge.def_path)[edge.def_line - 1]
        return not (edge.def_path.endswith(".go") and definition.startswith("type "))

    def _as_call_of_class(self, edge: Edge) -> Edge:
        """In the gold tables, `Thing()` calls the class and not its constructor."""
        if edge.name not in ("__init__", "constructor"):
            return edge
        if _NAMES_THE_CONSTRUCTOR.search(self._lines(edge.path)[edge.line - 1]):
            return edge
        for number in range(edge.def_line, 0, -1):
            if found := _CLASS.match(self._lines(edge.def_path)[number - 1]):
                return edge._replace(name=found[1], def_line=number)
        return edge

    def _line_with(self, name: str, path: str, start: int) -> int:
        following = self._lines(path)[start - 1 : start - 1 + _LINES_SEARCHED]
        for number, text in enumerate(following, start):
            if name in text and name in _WORD.findall(text) and not _COMMENT.match(text):
                return number
        return start

    def _read_lines(self, path: str) -> list[str]:
        file = self.repo / path
        return file.read_bytes().decode(errors="replace").split("\n") if file.is_file() else []


def _installed(downloads: Path) -> Path:
    prefix = downloads / f"codegraph-{VERSION}"
    architecture = "arm64" if os.uname().machine == "aarch64" else "x64"
    program = prefix / f"node_modules/{PACKAGE}-linux-{architecture}/bin/codegraph"
    if not program.exists():
        prefix.mkdir(parents=True, exist_ok=True)
        flags = ["--ignore-scripts", "--no-audit", "--no-fund"]
        execute(["npm", "install", "--prefix", prefix, *flags, f"{PACKAGE}@{VERSION}"], prefix)
    return program
