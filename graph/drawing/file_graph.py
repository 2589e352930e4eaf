"""A whole repository at once: which file uses which, and what is most depended on."""

from collections import Counter
from typing import NamedTuple

from msgspec import Struct

from ...indexer.base.events import Listener
from ..graph import Graph
from ..parallel import map_files
from ..paths import is_test
from .survey import FileSurvey, survey_file


class SourceFile(Struct):
    path: str  # one of a linked repository starts with [owner:repo]/
    test: bool
    package: str  # as the file declares it, in a language that does


class FileDependency(Struct, omit_defaults=True):
    path: str
    uses: str  # a path
    count: int  # of the names that lead there, those in imports included
    remote: int = 0  # how many of those call a route or an RPC


class UsedSymbol(Struct):
    path: str
    line: int
    symbol: str
    kind: str
    dependents: int  # other files that use it, tests aside
    tests: int  # test files that do


class FileGraph(Struct):
    files: list[SourceFile]
    dependencies: list[FileDependency]
    symbols: list[UsedSymbol]  # types, functions and whatever other files use; the most used first


class Survey(NamedTuple):
    """The graph, with the single uses that it counts."""

    graph: FileGraph
    files: dict[str, FileSurvey]
    definitions: list[tuple[str, int]]  # the file and index of each of the graph's symbols


def build_file_graph(graph: Graph, listener: Listener) -> FileGraph:
    return survey(graph, listener).graph


def survey(graph: Graph, listener: Listener) -> Survey:
    surveyed = map_files(graph, survey_file, listener)
    packages = {path: found.packages[path] for path, found in surveyed.items()}
    for found in surveyed.values():
        packages |= found.packages
    tests = set(filter(is_test, packages))
    symbols = _symbols(surveyed, tests)
    files = [SourceFile(name, name in tests, package) for name, package in packages.items()]
    dependencies = [each for path, found in surveyed.items() for each in _dependencies(path, found)]
    return Survey(FileGraph(files, dependencies, list(symbols.values())), surveyed, list(symbols))


def _dependencies(path: str, found: FileSurvey) -> list[FileDependency]:
    by_file: dict[str, FileDependency] = {}
    for target, places in found.uses.items():
        if target.path != path:
            dependency = by_file.setdefault(target.path, FileDependency(path, target.path, 0))
            dependency.count += len(places) // 2
            if target.remote:
                dependency.remote += len(places) // 2
    return list(by_file.values())


def _symbols(surveyed: dict[str, FileSurvey], tests: set[str]) -> dict[tuple[str, int], UsedSymbol]:
    by_code, by_tests = Counter[tuple[str, int]](), Counter[tuple[str, int]]()
    for path, found in surveyed.items():
        used = {target.definition for target in found.uses if target.path != path}
        users = by_tests if path in tests else by_code
        users.update([each for each in used if each and each[0] != path])
    symbols = [
        (key, UsedSymbol(path, line, name, kind, by_code.get(key, 0), by_tests.get(key, 0)))
        for path, found in surveyed.items()
        for index, line, name, kind, always in found.defined
        if (key := (path, index)) in by_code or key in by_tests or always
    ]
    symbols.sort(key=lambda each: (-each[1].dependents, -each[1].tests, each[1].path in tests))
    return dict(symbols)
