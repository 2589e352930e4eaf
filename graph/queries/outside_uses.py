"""Uses after an import that the resolver takes to leave the repository, though it may not.

A bundler's alias or an edit of `sys.path` makes an import look like a package's.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ...indexer.facts import BOUND, MEMBER, MODULE, NAME, TOP, UNKNOWN
from ..resolve import flow, sites
from ..resolve.files import Codebase, File, Node
from ..resolve.values import nodes_of
from .named_sites import paths_that_may_leave

THROUGH_IMPORT = "after an import that is not resolved"

_ALIAS_MARKS = "@~#$"
_FOLDER_MODULES = ("index", "__init__")


class OutsideUses(NamedTuple):
    file: File
    lines: set[int]
    is_likely: bool  # more than the name speaks for it


def through_imports(target: Node, codebase: Codebase) -> Iterator[OutsideUses]:
    """In files that import, as if from outside, a module whose path ends like the target's."""
    rules, snapshot = codebase.rules(target.file.rules.family), codebase.snapshot
    if _is_default_export(target):  # Each importer gives it a name of its own.
        names = {target.name, *rules.modules.default_exports}
        paths = [path for key in _keys(target) for path in snapshot.mentioning(key, rules.owns)]
    else:
        names, with_name = {target.name}, paths_that_may_leave(codebase, target.name, rules.owns)
        keys = _keys(target) if with_name else []
        paths = [path for key in keys for path in snapshot.those_mentioning(key, with_name)]
    for file in codebase.files(sorted(set(paths))):
        imports = _outside_imports_like(file, target.file.path)
        if not imports:
            continue
        places = [at for name in names for at in file.sites(name)]
        if not target.is_member:  # A member's receiver may have come from the module by any way.
            places = [at for at in places if module_of(file, at) in imports]
        if lines := {file.term(at).line for at in places if _is_outside(file, at)}:
            yield OutsideUses(file, lines, is_likely=max(imports.values()) > 1)


def _keys(target: Node) -> list[str]:
    """The words under which the store has the files that may import its module."""
    return ["/" + key for key in target.file.rules.modules.import_keys(target.file)]


def _outside_imports_like(file: File, path: str) -> dict[int, int]:
    """The file's external modules that end like `path`, each with how many parts they share."""
    parts = module_parts(path)
    modules = {module_of(file, imported.term) for imported in file.facts.imports} - {UNKNOWN}
    shared = {at: _shared_end(file.names[at], parts) for at in modules}
    return {at: count for at, count in shared.items() if count and _is_outside(file, at)}


def module_parts(path: str) -> list[str]:
    """`shop/tax/index.js` is the module `shop`, `tax`."""
    *folders, name = path.split("/")
    stem = name.partition(".")[0]
    return folders if folders and stem in _FOLDER_MODULES else [*folders, stem]


def _is_default_export(target: Node) -> bool:
    file, defaults = target.file, target.file.rules.modules.default_exports
    exported = [each.term for each in file.facts.imports if each.alias in defaults]
    return target.name in defaults or any(
        target in nodes_of(flow.referent(file, at)) for at in exported
    )


def module_of(file: File, index: int) -> int:
    """The term of the import that an expression starts from; UNKNOWN if there is none."""
    index = _start_of(file, index)
    if file.term(index).op == NAME:
        imports = file.imports.get((TOP, file.names[index]))
        index = _start_of(file, imports[0].term) if imports else index
    return index if file.term(index).op == MODULE else UNKNOWN


def _start_of(file: File, index: int) -> int:
    while index and file.term(index).op in (MEMBER, BOUND):
        index = file.term(index).target
    return index


def _shared_end(specifier: str, parts: list[str]) -> int:
    """How many parts of a specifier end a module's path. An alias at its start counts as one."""
    if "/" in specifier:
        written = re.sub(r"(/index)?(\.\w+)?$", "", specifier, count=1).split("/")
    else:
        written = specifier.split(".")
    is_alias = written[0].startswith(tuple(_ALIAS_MARKS))
    written[0] = written[0].lstrip(_ALIAS_MARKS)
    if parts[-len(written) :] == written:
        return len(written) + 1 if is_alias else len(written)
    # The first part may stand for any folder: `@app/tax`, or `shop/billing/tax`.
    rest = written[1:]
    is_enough = len(rest) >= (1 if is_alias else 2)
    return len(written) if is_enough and parts[-len(rest) :] == rest else 0


def _is_outside(file: File, index: int) -> bool:
    return sites.resolve(file, index).certainty == "external"
