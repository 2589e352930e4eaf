"""How one definition reaches another.

Invariant: the search grows from both ends, a whole level at a time and the narrower end first, so
it resolves only what lies near them, and the first routes that it finds are the shortest.
"""

from collections.abc import Callable, Iterator
from itertools import islice, pairwise
from typing import NamedTuple

import networkx as nx

from ...indexer.base.errors import UserError
from ...indexer.facts import CALLABLE_KINDS, IMPORT, TYPE_KINDS
from ..answers import Hop
from ..resolve import flow, members, sites
from ..resolve.files import Codebase, Node
from .dependencies import sites_in
from .implementations import implementations
from .presenter import Presenter
from .symbols import is_listed, named_owner
from .uses import Site, uses

Codebases = Callable[[Node], list[Codebase]]
_MOST_OPENED = 5000  # definitions
_MOST_COMPARED = 200  # routes of equal length


class UseEdge(NamedTuple):
    user: Node
    used: Node
    site: Site | None  # None if `used` is defined inside `user`

    @property
    def doubt(self) -> int:
        if (site := self.site) is None:
            return 1
        return (site.role not in flow.CALLS) + (site.confidence != "exact") + bool(site.via)

    def hop(self, present: Presenter) -> Hop:
        return Hop(present.symbol(self.used), present.use(self.site) if self.site else None)


def shortest_paths(
    start: Node, goal: Node, codebases: Codebases
) -> tuple[list[list[UseEdge]], bool]:
    """The shortest, the most certain first; and False if the search stopped at its bound."""
    if start is goal:
        raise UserError(f"Both ends are {start.qualified}. Name two different symbols.")
    seen = [_with_members(start), _with_members(goal)]
    seen[0].pop(goal, None)  # Between a type and its own member, the member is not part of it.
    seen[1].pop(start, None)
    known = nx.DiGraph()
    known.add_edges_from([("start", node) for node in seen[0]])
    known.add_edges_from([(node, "goal") for node in seen[1]])
    fronts, opened = [list(nodes) for nodes in seen], 0
    while seen[0].keys().isdisjoint(seen[1]):
        side = int(len(fronts[1]) < len(fronts[0]))
        if not fronts[side] or (opened := opened + len(fronts[side])) > _MOST_OPENED:
            return [], not fronts[side]
        front, fronts[side] = fronts[side], []
        for edge in [e for node in front for e in (_from, _into)[side](node, codebases)]:
            old = known.get_edge_data(edge.user, edge.used)
            if not old or edge.doubt < old["edge"].doubt:
                known.add_edge(edge.user, edge.used, edge=edge)
            if (further := edge.user if side else edge.used) not in seen[side]:
                seen[side][further] = None
                fronts[side].append(further)
    shortest = islice(nx.all_shortest_paths(known, "start", "goal"), _MOST_COMPARED)
    found = [[known.edges[pair]["edge"] for pair in pairwise(way[1:-1])] for way in shortest]
    return sorted(found, key=lambda route: sum(edge.doubt for edge in route)), True


def limits(complete: bool) -> str:
    """What to say when no route was found."""
    if complete:
        return (
            "Calls on a receiver that is not known are not followed. The order of the ends counts."
        )
    return f"It would open over {_MOST_OPENED:,} definitions. Ask about two that are nearer."


def _with_members(node: Node) -> dict[Node, None]:
    parts = members.parts(node) if node.kind in TYPE_KINDS else ()
    inside = [child for part in parts for child in part.all_children() if is_listed(child)]
    return dict.fromkeys(map(sites.entity, [node, *inside]))


def _from(node: Node, codebases: Codebases) -> Iterator[UseEdge]:
    for file, index in sites_in(node):
        term = file.term(index)
        if term.role == IMPORT or (owner := named_owner(file, term.owner)) is None:
            continue
        if owner is not node and node.kind not in CALLABLE_KINDS and owner.kind != "extension":
            continue
        certainty, targets = sites.resolve(file, index)
        if certainty == "external":
            continue
        for used in targets:
            site = Site(file, index, sites.role_of(file, index, used), certainty)
            yield UseEdge(node, sites.entity(used), site)
            if used.kind in TYPE_KINDS and site.role in flow.CALLS:
                for constructor in members.constructors(used):
                    yield UseEdge(node, sites.entity(constructor), site)
            elif used.is_member and used.kind == "method":
                for override in implementations(used, codebases(used)):
                    yield UseEdge(node, override, site._replace(via=used))
    if node.kind in CALLABLE_KINDS:
        inner = [n for n in node.all_children() if is_listed(n) and n.kind in CALLABLE_KINDS]
        yield from [UseEdge(node, child, None) for child in inner]


def _into(node: Node, codebases: Codebases) -> Iterator[UseEdge]:
    for site in uses(node, codebases(node)):
        owner = named_owner(site.file, site.owner)
        if owner and site.role != IMPORT and site.confidence != "possible":
            # What a function's inner definitions use, it uses.
            around = [outer for outer in owner.outwards() if outer.kind in CALLABLE_KINDS]
            for user in dict.fromkeys([owner, *filter(is_listed, around)]):
                user = members.extended(user) or user if user.kind == "extension" else user
                yield UseEdge(sites.entity(user), node, site)
    outer = node.parent
    if outer and is_listed(outer) and {outer.kind, node.kind} <= CALLABLE_KINDS:
        yield UseEdge(outer, node, None)
