"""A whole repository at once: which file uses which, and what is most depended on.

Invariant: only uses that scope, imports or types resolve are counted, never a match by name.
"""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from msgspec import Struct

from ...indexer.base.events import Listener
from ...indexer.facts import CALLABLE_KINDS, IMPORT, LOCAL, TYPE_KINDS
from ..graph import Graph
from ..parallel import map_files
from ..paths import is_test
from ..queries import keys
from ..queries.symbols import is_listed
from ..resolve import flow, sites
from ..resolve.files import Codebase, File, Node
from ..resolve.values import Module


class SourceFile(Struct):
    path: str  # one of a linked repository starts with [owner:repo]/
    test: bool
    package: str  # as the file declares it, in a language that does


class FileDependency(Struct):
    path: str
    uses: str  # a path
    count: int  # of the names that lead there, those in imports included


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


class _Surveyed(NamedTuple):
    uses: Counter[str]  # by the name of the other file
    packages: dict[str, str]  # of those files and this one
    used: set[tuple[str, int]]  # file and index of each definition
    defined: list[tuple[int, int, str, str, bool]]  # index, line, name, kind, listed if unused


def build_file_graph(graph: Graph, listener: Listener) -> FileGraph:
    surveyed = map_files(graph, _survey_file, listener)
    packages = {path: found.packages[path] for path, found in surveyed.items()}
    for found in surveyed.values():
        packages |= found.packages
    tests = set(filter(is_test, packages))
    by_product: Counter[tuple[str, int]] = Counter()
    by_tests: Counter[tuple[str, int]] = Counter()
    for path, found in surveyed.items():
        users = by_tests if path in tests else by_product
        users.update(found.used)
    symbols = [
        UsedSymbol(path, line, name, kind, by_product[path, index], by_tests[path, index])
        for path, found in surveyed.items()
        for index, line, name, kind, always in found.defined
        if always or (path, index) in by_product or (path, index) in by_tests
    ]
    return FileGraph(
        [SourceFile(name, name in tests, package) for name, package in packages.items()],
        [
            FileDependency(path, *use)
            for path, found in surveyed.items()
            for use in found.uses.items()
        ],
        sorted(symbols, key=lambda each: (-each.dependents, -each.tests, each.path in tests)),
    )


def _survey_file(file: File) -> _Surveyed:
    home = file.rules.codebase
    found = _Surveyed(Counter(), {file.path: file.facts.package}, set(), [])
    for other, node in _used(file):
        if other is not file and not other.in_library:
            found.uses[name := _name(other, home)] += 1
            found.packages[name] = other.facts.package
            if node and (used := sites.entity(node)).file is not file:
                found.used.add((_name(used.file, home), used.index))
    for node in filter(is_listed, file.nodes()):
        always = node.kind in TYPE_KINDS | CALLABLE_KINDS and not node.flags & LOCAL
        found.defined.append((node.index, node.definition.line, node.qualified, node.kind, always))
    return found


def _name(file: File, home: Codebase) -> str:
    codebase = file.rules.codebase
    return file.path if codebase is home else f"[{codebase.repo.replace('/', ':')}]/{file.path}"


def _used(file: File) -> Iterator[tuple[File, Node | None]]:
    for site, node in keys.used_by_key(file):
        if site.confidence != "possible":
            yield node.file, None if node.is_key else node
    for index in file.sites():
        certainty, targets = sites.resolve(file, index, guess=False)
        for node in targets:
            if node.kind != "namespace":  # It has a part in every file that opens it.
                yield node.file, node
        if certainty == "exact" and not targets and file.term(index).role == IMPORT:
            module = flow.referent(file, index)
            if type(module) is Module and len(module.files) == 1:
                yield module.files[0], None
