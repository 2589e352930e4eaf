"""Cycles of imports that a change closes."""

import posixpath

from ...indexer.facts import GUARDED, MODULE, TOP
from ..checks.comparison import Comparison
from ..checks.module_names import files_of
from ..languages import checks_for
from ..resolve import flow
from ..resolve.files import File
from ..resolve.memo import remembered_once
from ..resolve.values import Module
from .model import Cycle

_MOST_FILES = 60  # whose imports the search from one new import may read
_MOST_MET = 200  # files that those imports may lead to
_MOST_IMPORTS = 20  # new ones that are followed


def new_cycles(change: Comparison) -> list[Cycle]:
    fresh: list[tuple[File, File, int]] = []
    for edit in change.edits.values():
        file = edit.new
        if not file or not checks_for(file).cycles or file.is_test:
            continue
        if not any(file.term(found.term).line in edit.added for found in file.facts.imports):
            continue
        before = {other.path for other in _imports(edit.old) or ()} if edit.old else set()
        for other, line in (_imports(file) or {}).items():
            old = change.old_file(other)
            if line in edit.added and not (old and old.path in before):
                fresh.append((file, other, line))
    cycles: dict[frozenset[str], Cycle] = {}
    for file, other, line in fresh[:_MOST_IMPORTS]:
        if way := _way(other, file):
            one, two = change.old_file(file), change.old_file(other)
            if not (one and two and _way(one, two) and _way(two, one)):
                paths = [file.path, *[step.path for step in way[:-1]]]
                # Where packages are imported whole, one cycle runs through any of their files.
                units = map(posixpath.dirname, paths) if file.facts.package else paths
                cycles.setdefault(frozenset(units), Cycle(paths, line))
    return list(cycles.values())


def _way(start: File, goal: File) -> list[File]:
    """The shortest chain of imports, with both ends."""
    ways = {start: [start]}
    waiting = [start]
    for count, file in enumerate(waiting):  # grows as it goes
        if file is goal:
            return ways[file]
        for other in _imports(file) or () if count < _MOST_FILES and len(ways) < _MOST_MET else ():
            if other not in ways:
                ways[other] = [*ways[file], other]
                waiting.append(other)
    return []


@remembered_once
def _imports(file: File) -> dict[File, int]:
    """The files that loading this one loads, each with the line that names it."""
    found: dict[File, int] = {}
    for index in file.sites():
        term = file.term(index)
        if term.op != MODULE or term.owner != TOP or term.flags & GUARDED:
            continue
        module = flow.evaluate(file, index)
        if type(module) is not Module or checks_for(file).is_type_only_import(file, term.line):
            continue
        taken = [i.term for i in file.facts.imports if file.term(i.term).target == index]
        inner = (
            [module.rules.modules.submodule(module, file.names[at]) for at in taken]
            if module.path
            else []
        )
        # `from package import module` needs nothing that the package's own file defines.
        modules = [m for m in inner if type(m) is Module]
        modules += [module] if len(modules) < len(inner) or not inner else []
        for other in [other for each in modules for other in files_of(each)]:
            if other is not file and not other.in_library and not other.is_test:
                found.setdefault(other, term.line)
    return found
