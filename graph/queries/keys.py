"""The edges that keys make: from a URL or a name in a string to the definition that serves it.

Invariant: `graph/bindings` is imported only for a definition that a framework may have bound, in
a repository that may use one.
"""

from collections.abc import Sequence

from ...indexer.facts import CALLABLE_KINDS, IMPORT, QUOTED, WRAPPED
from ..answers import Route
from ..frameworks import binds_keys, is_handler_name
from ..resolve import flow
from ..resolve.files import Codebase, File, Node
from .indirect_uses import indirect_uses
from .symbols import named_owner
from .uses import SearchScope, Site, returns_function, uses

_QUICK_TO_SEARCH = 400  # sources


def all_uses(target: Node, codebases: Sequence[SearchScope], guess: bool = True) -> list[Site]:
    """The uses of a definition's name, and those of the values and keys that lead to it."""
    found = [] if target.is_key else uses(target, codebases, guess)
    return with_other_uses(target, found, codebases, guess)


def with_other_uses(
    target: Node, found: list[Site], codebases: Sequence[SearchScope], guess: bool = True
) -> list[Site]:
    """Adds those of values and keys to the uses of its name."""
    if guess and (indirect := indirect_uses(target, found, codebases)):
        taken = {(site.file, site.term) for site in indirect}
        found = [site for site in found if (site.file, site.term) not in taken] + indirect
    if target.is_key or (_may_be_bound(target, found) and _has_frameworks(target.file)):
        from .bound import uses_by_key

        named = {(site.file, site.term) for site in found if site.confidence != "possible"}
        by_key = uses_by_key(target, found, codebases)
        by_key = [site for site in by_key if (site.file, site.term) not in named]
        taken = {(site.file, site.term) for site in by_key}
        found = [site for site in found if (site.file, site.term) not in taken] + by_key
    return found


def _may_be_bound(node: Node, found: list[Site]) -> bool:
    """False for a plain function that is only ever called by its name."""
    roles = {site.role for site in found if site.confidence == "exact"} - {IMPORT}
    is_decorated = node.flags & WRAPPED or node.definition.start < node.definition.line
    if node.kind not in CALLABLE_KINDS or is_decorated or not roles or roles - set(flow.CALLS):
        return True
    if is_handler_name(node.name) or returns_function(node):
        return True
    quoting = node.file.rules.snapshot.may_mention(QUOTED + node.name)
    return bool(quoting) or node.name.isupper()


def _has_frameworks(file: File) -> bool:
    return binds_keys(file.rules.codebase, file.rules.family)


def used_inside(node: Node) -> list[tuple[Site, Node]]:
    """Each key that a definition consumes, with each definition that it may lead to."""
    codebase = node.file.rules.codebase
    if not (binds_keys(codebase) or codebase.linked_repos.workspace(codebase.repo)):
        return []
    from .key_uses import key_uses

    start, end = node.definition.start, node.definition.end
    return [(u.site, u.target) for u in key_uses(node.file) if start <= u.site.line <= end]


def users_at(site: Site) -> list[Node]:
    """What a use is said to be in. In a nameless handler, that is each of its keys."""
    owner = named_owner(site.file, site.owner)
    if _has_frameworks(site.file) and site.role != IMPORT:
        from .bound import keys_around

        if found := keys_around(site):
            return found
    return [owner] if owner else []


def named(codebase: Codebase, query: str) -> list[Node]:
    """The providers that a key, a URL or `path:line` names, as symbols."""
    from .bound import symbols_for

    return symbols_for(codebase, query)


def in_file_without_graph(codebase: Codebase, path: str) -> list[Node]:
    """The keys that it provides, such as the tables and routines of an SQL file."""
    if not binds_keys(codebase):
        return []
    from .bound import provided_by

    return [node for node in provided_by(codebase, path) if node.file.path == path]


def served(node: Node) -> Node:
    """For a key, the definition that serves it, if there is one."""
    if not node.is_key:
        return node
    from .bound import target_of

    return target_of(node)


def routes_handled_in(file: File) -> list[Route]:
    """A large repository is not indexed just for this."""
    snapshot = file.rules.snapshot
    is_cheap = snapshot.is_complete or len(snapshot.sources()) <= _QUICK_TO_SEARCH
    if not is_cheap or not _has_frameworks(file):
        return []
    from .routes import handled_in

    return handled_in(file)
