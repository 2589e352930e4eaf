"""Cycles of imports that a change closes."""

import posixpath
from collections.abc import Iterator

from ...indexer.facts import GUARDED, MODULE, TOP
from ..checks.comparison import Comparison, FilePair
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
    added = [found for edit in change.edits.values() for found in _added_imports(change, edit)]
    cycles: dict[frozenset[str], Cycle] = {}
    for file, imported, line in added[:_MOST_IMPORTS]:
        chain = _import_chain(imported, file)
        if chain and not _were_in_a_cycle(change.old_file(file), change.old_file(imported)):
            paths = [file.path, *[step.path for step in chain[:-1]]]
            # Where packages are imported whole, one cycle runs through any of their files.
            units = map(posixpath.dirname, paths) if file.facts.package else paths
            cycles.setdefault(frozenset(units), Cycle(paths, line))
    return list(cycles.values())


def _added_imports(change: Comparison, edit: FilePair) -> Iterator[tuple[File, File, int]]:
    """The importing file, a file that it did not import before, and the line of the import."""
    file = edit.new
    if not file or not checks_for(file).cycles or file.is_test:
        return
    if not any(file.term(found.term).line in edit.added for found in file.facts.imports):
        return
    before = {other.path for other in _imports(edit.old) or ()} if edit.old else set()
    for other, line in (_imports(file) or {}).items():
        old = change.old_file(other)
        if line in edit.added and not (old and old.path in before):
            yield file, other, line


def _were_in_a_cycle(one: File | None, two: File | None) -> bool:
    return bool(one and two and _import_chain(one, two) and _import_chain(two, one))


def _import_chain(start: File, goal: File) -> list[File]:
    """The shortest chain of imports, with both ends."""
    chains = {start: [start]}
    waiting = [start]
    for count, file in enumerate(waiting):  # grows as it goes
        if file is goal:
            return chains[file]
        if count >= _MOST_FILES or len(chains) >= _MOST_MET:
            continue
        for other in _imports(file) or ():
            if other not in chains:
                chains[other] = [*chains[file], other]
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
        for other in _loaded_files(file, index, module):
            if other is not file and not other.in_library and not other.is_test:
                found.setdefault(other, term.line)
    return found


def _loaded_files(file: File, index: int, module: Module) -> list[File]:
    """`from package import module` needs nothing that the package's own file defines."""
    names = [file.names[i.term] for i in file.facts.imports if file.term(i.term).target == index]
    inner = [module.rules.modules.submodule(module, name) for name in names] if module.path else []
    modules = [each for each in inner if type(each) is Module]
    if len(modules) < len(inner) or not inner:
        modules.append(module)
    return [other for each in modules for other in files_of(each)]
