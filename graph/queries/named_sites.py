"""The sites of one name in one file, sorted by what they mean.

A walk asks for the users of every `__init__` or `get` in turn. Each site is then resolved once,
and not once for each definition of its name.
"""

from collections.abc import Container

from msgspec import Struct

from ...indexer.facts import MODULE, Import
from ..resolve import receivers, sites
from ..resolve.files import Among, Codebase, File, Node
from ..resolve.memo import remembered
from ..resolve.values import ClassOf


class NamedSites(Struct):
    """A site is known by the index of its term."""

    resolutions: dict[int, sites.Resolution]  # of those that have a target
    by_target: dict[Node, list[int]]
    inferred: list[int]
    possible: dict[sites.Shape, list[int]]
    from_outside: dict[Node, list[int]]  # members that outside code defines, by their receiver
    external: list[int]
    modules: list[int]  # imports of a module of that name, which are not resolved here
    imports: list[Import]  # those that bind the name


def named_sites(file: File, name: str, guess: bool, skipped: Container[int] = ()) -> NamedSites:
    terms = file.terms_named(name)
    among = set(terms)
    imports = [each for each in file.facts.imports if each.term in among and each.alias != "*"]
    found = NamedSites({}, {}, [], {}, {}, [], [], imports)
    for index in terms:
        term = file.term(index)
        if term.op == MODULE:
            found.modules.append(index)
        elif term.line and term.role not in skipped:
            _add(found, file, index, guess)
    return found


def _add(found: NamedSites, file: File, index: int, guess: bool) -> None:
    certainty, targets = resolution = sites.resolve(file, index, guess)
    for node in targets:
        found.resolutions[index] = resolution
        found.by_target.setdefault(node, []).append(index)
    if certainty == "inferred":
        found.inferred.append(index)
    elif certainty == "possible":
        found.possible.setdefault(sites.shape_of(file.term(index)), []).append(index)
    elif certainty == "external" and guess:
        found.external.append(index)
        receiver = receivers.receiver_of(file, index)
        if type(receiver) is not ClassOf and (base := receivers.type_of(receiver)):
            found.from_outside.setdefault(base, []).append(index)


@remembered
def remembered_sites(file: File, name: str) -> NamedSites:
    return named_sites(file, name, guess=True)


def paths_without_external_site(codebase: Codebase, name: str) -> set[str]:
    """As far as searches have noted them. It spares reading a released file to find none."""
    noted = _noted_paths(codebase, name)
    assert noted is not None
    return noted


def paths_that_may_leave(codebase: Codebase, name: str, among: Among) -> list[str]:
    """Those that mention a name, but for those in which no site of it leaves the repository."""
    inside = paths_without_external_site(codebase, name)
    return [path for path in codebase.snapshot.mentioning(name, among) if path not in inside]


@remembered
def _noted_paths(_codebase: Codebase, _name: str) -> set[str]:
    return set()
