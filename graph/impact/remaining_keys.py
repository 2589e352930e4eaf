"""Keys that still set a member which the change removes, as in `run({timeout: 1})`.

The facts do not tie a key to a type. So keys are sought where the type is named, or a function
that takes it, and the other keys beside them must be the type's too.
"""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from ...indexer.facts import CALLABLE_KINDS, IMPORT, INHERIT, TYPE
from ..checks.comparison import Comparison
from ..checks.type_members import has_member, is_fully_known
from ..languages import checks_for
from ..queries.mentions import is_distinctive
from ..queries.presenter import shown_line
from ..queries.uses import Site
from ..resolve import members
from ..resolve.files import File, Node
from ..source import contains, line_of, names_in, syntax_at
from .model import Unconfirmed

if TYPE_CHECKING:
    from tree_sitter import Node as SyntaxNode

_MOST_STEPS = 2  # from the type to a type that holds it, and on to a function that takes that
_TELLING_KEYS = 3  # a literal with so many of a type's keys is of that type, wherever it stands


def remaining_keys(change: Comparison) -> Iterator[Unconfirmed]:
    for old, new, _ in change.pairs:
        if new or not old or not (key := checks_for(old.file).key_for(old)):
            continue
        holder = members.holder(old)
        kept = change.new_node(holder) if holder else None
        if not (holder and kept) or has_member(kept, old.name):
            continue
        went = "was renamed" if change.is_renamed(old) else "was removed"
        for file, anchors in _anchors(change, kept).items():
            for line in _lines_with_key(file, key, anchors, (holder, kept)):
                if not change.is_added(file, line):
                    yield Unconfirmed(
                        repo=file.rules.codebase.repo,
                        path=file.path,
                        line=line,
                        text=shown_line(line_of(file, line).encode(errors="replace")),
                        symbol=old.qualified,
                        check="removed",
                        reason=f"`{old.qualified}` {went}, and its name still stands as a key.",
                    )


def _anchors(change: Comparison, holder: Node) -> dict[File, list[Site]]:
    """The uses of the type, and of the definitions in whose signature it stands."""
    level = [node for node in holder.outwards() if node.name][:1]
    seen, found = set(level), dict[File, list[Site]]()
    for _ in range(_MOST_STEPS + 1):
        sites = [site for node in level for site in change.exact_uses(node) if site.role != IMPORT]
        for site in sites:
            found.setdefault(site.file, []).append(site)
        takers = [_taker(site) for site in sites if not site.file.is_test]
        level = [node for node in dict.fromkeys(takers) if node and node not in seen]
        seen.update(level)
    return found


def _taker(site: Site) -> Node | None:
    """What a value of the named type is handed to: a function, or the type that holds one."""
    owner = site.file.node_or_none(site.owner)
    if owner is None or site.role not in (TYPE, INHERIT):
        return None
    if owner.kind in CALLABLE_KINDS and owner.kind != "constructor":
        first_line = owner.definition.line
        is_parameter = site.line <= first_line + len(owner.definition.parameters) + 1
        return owner if is_parameter and owner.name else None
    start = owner.parent if owner.kind in ("field", "constructor") else owner
    return next((node for node in start.outwards() if node.name), None) if start else None


def _lines_with_key(
    file: File, key: str, anchors: list[Site], holders: tuple[Node, Node]
) -> Iterator[int]:
    if not contains(file, key):
        return
    language = checks_for(file)
    scopes = [_scope(file, site) for site in anchors]
    for name in names_in(file, key):
        if (keys := language.keys_beside(file, name)) is None:
            continue
        own = [each for each in keys if any(has_member(holder, each) for holder in holders)]
        if len(own) < len(keys) and is_fully_known(holders[1]):
            continue
        is_near = any(s and s.start_byte <= name.start_byte < s.end_byte for s in scopes)
        if is_near or len(own) >= _TELLING_KEYS or (is_distinctive(key) and own == keys):
            yield name.start_point[0] + 1


def _scope(file: File, site: Site) -> "SyntaxNode | None":
    """The syntax around a use in which its keys can stand, with any calls chained to it."""
    node, kinds = syntax_at(file, site.term), checks_for(file).key_scopes
    while node and node.type not in kinds:
        node = node.parent
    while node and (outer := node.parent) and outer.type == node.type and outer.child(0) == node:
        node = outer
    return node
