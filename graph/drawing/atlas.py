"""A whole repository at once: which file uses which, and what is most depended on.

Invariant: only uses that scope, imports or types resolve are counted, never a match by name.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator

from msgspec import Struct

from ...indexer.base.events import Event, Listener
from ...indexer.facts import CALLABLE_KINDS, IMPORT, LOCAL, TYPE_KINDS
from ..paths import is_test
from ..queries.symbols import is_listed
from ..resolve import flow, sites
from ..resolve.files import Codebase, File, Node
from ..resolve.values import Module

_FILES_AN_EVENT = 64


class SourceFile(Struct):
    path: str  # one of a linked repository starts with [owner:repo]/
    test: bool
    package: str  # as the file declares it, in a language that does


class Dependency(Struct):
    path: str
    uses: str  # a path
    count: int  # of the names that lead there, those in imports included


class Defined(Struct):
    path: str
    line: int
    symbol: str
    kind: str
    dependents: int  # other files that use it, tests aside
    tests: int  # test files that do


class Atlas(Struct):
    files: list[SourceFile]
    dependencies: list[Dependency]
    symbols: list[Defined]  # types, functions and whatever other files use; the most used first


def survey(codebase: Codebase, listener: Listener) -> Atlas:
    codebase.snapshot.complete()
    paths = codebase.snapshot.sources()
    progress = Event("survey", f"Resolving {codebase.repo}", total=len(paths))
    files: dict[File, None] = {}
    counts: Counter[tuple[File, File]] = Counter()
    users: defaultdict[Node, set[File]] = defaultdict(set)
    for done, path in enumerate(paths):
        if done % _FILES_AN_EVENT == 0:
            listener(progress._replace(done=done))
        if file := codebase.file(path):
            files[file] = None
            for other, node in _used(file):
                if other is not file and not other.in_library:
                    counts[file, other] += 1
                    if node:
                        users[sites.entity(node)].add(file)
    listener(progress._replace(done=len(paths), finished=True))
    names = {file: _name(file, codebase) for file in [*files, *[other for _, other in counts]]}
    tests = {file for file in names if is_test(file.path)}
    symbols = []
    for node in [node for file in files for node in file.nodes() if is_listed(node)]:
        using = users.get(node, set()) - {node.file}
        if using or (node.kind in TYPE_KINDS | CALLABLE_KINDS and not node.flags & LOCAL):
            place = (node.file.path, node.definition.line, node.qualified, node.kind)
            symbols.append(Defined(*place, len(using - tests), len(using & tests)))
    return Atlas(
        [SourceFile(name, file in tests, file.facts.package) for file, name in names.items()],
        [Dependency(names[one], names[other], n) for (one, other), n in counts.items()],
        sorted(symbols, key=lambda each: (-each.dependents, -each.tests, is_test(each.path))),
    )


def _name(file: File, home: Codebase) -> str:
    codebase = file.rules.codebase
    return file.path if codebase is home else f"[{codebase.repo.replace('/', ':')}]/{file.path}"


def _used(file: File) -> Iterator[tuple[File, Node | None]]:
    for index in file.sites():
        certainty, targets = sites.resolve(file, index, guess=False)
        for node in targets:
            if node.kind != "namespace":  # It has a part in every file that opens it.
                yield node.file, node
        if certainty == "exact" and not targets and file.term(index).role == IMPORT:
            module = flow.referent(file, index)
            if type(module) is Module and len(module.files) == 1:
                yield module.files[0], None
