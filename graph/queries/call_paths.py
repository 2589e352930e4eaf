"""The shortest chains of uses that lead from one definition to another.

Invariant: the search grows from both ends, a whole level at a time and the narrower end first, so
it resolves only what lies near them, and the first paths that it finds are the shortest.
"""

from collections.abc import Callable, Iterator
from itertools import islice, pairwise
from typing import NamedTuple

import networkx as nx

from ...indexer.base.errors import UserError
from ...indexer.facts import CALLABLE_KINDS, IMPORT, TYPE_KINDS
from ..answers import Hop
from ..resolve import flow, members, sites
from ..resolve.files import Codebase, File, Node
from . import keys
from .dependencies import sites_in
from .implementations import implementations
from .presenter import Presenter
from .symbols import is_listed, named_owner
from .uses import Site

Codebases = Callable[[Node], list[Codebase]]
_MOST_OPENED = 5000  # definitions
_MOST_COMPARED = 200  # paths of equal length


class UseEdge(NamedTuple):
    user: Node
    used: Node
    site: Site | None  # None if `used` is defined inside `user`

    @property
    def uncertainty(self) -> int:
        """0 for an exact, direct call, and one more for each way in which it falls short."""
        if (site := self.site) is None:
            return 1
        return sum([site.role not in flow.CALLS, site.confidence != "exact", site.via is not None])

    def hop(self, present: Presenter) -> Hop:
        return Hop(present.symbol(self.used), present.use(self.site) if self.site else None)


class _End:
    """The search from one end: all that it has reached, and its newest level."""

    def __init__(self, end: Node, other_end: Node) -> None:
        self.reached = _with_members(end)
        self.reached.pop(other_end, None)  # A type does not include its member at the other end.
        self.frontier = list(self.reached)

    def reach(self, node: Node) -> None:
        if node not in self.reached:
            self.reached[node] = None
            self.frontier.append(node)


def shortest_paths(
    start: Node, goal: Node, codebases: Codebases
) -> tuple[list[list[UseEdge]], bool]:
    """The paths, the most certain first, and False if the search stopped at its bound."""
    if start is goal:
        raise UserError(f"Both ends are {start.qualified}. Name two different symbols.")
    forward, backward = _End(start, goal), _End(goal, start)
    known = nx.DiGraph()
    known.add_edges_from([("start", node) for node in forward.reached])
    known.add_edges_from([(node, "goal") for node in backward.reached])
    opened = 0
    while forward.reached.keys().isdisjoint(backward.reached):
        end = backward if len(backward.frontier) < len(forward.frontier) else forward
        if not end.frontier:
            return [], True
        opened += len(end.frontier)
        if opened > _MOST_OPENED:
            return [], False
        edges_at = _edges_from if end is forward else _edges_into
        edges = [edge for node in end.frontier for edge in edges_at(node, codebases)]
        end.frontier = []
        for edge in edges:
            old = known.get_edge_data(edge.user, edge.used)
            if not old or edge.uncertainty < old["edge"].uncertainty:
                known.add_edge(edge.user, edge.used, edge=edge)
            end.reach(edge.used if end is forward else edge.user)
    paths: list[list[UseEdge]] = []
    for _, *nodes, _ in islice(nx.all_shortest_paths(known, "start", "goal"), _MOST_COMPARED):
        paths.append([known.edges[pair]["edge"] for pair in pairwise(nodes)])
    return sorted(paths, key=lambda path: sum(edge.uncertainty for edge in path)), True


def no_path_note(complete: bool) -> str:
    """What to say when no path was found."""
    if complete:
        return (
            "Calls on a receiver that is not known are not followed. The order of the ends counts."
        )
    return f"It would open over {_MOST_OPENED:,} definitions. Ask about two that are nearer."


def _with_members(node: Node) -> dict[Node, None]:
    parts = members.parts(node) if node.kind in TYPE_KINDS else ()
    inside = [child for part in parts for child in part.all_children() if is_listed(child)]
    return dict.fromkeys(map(sites.entity, [node, *inside]))


def _is_own(node: Node, file: File, owner: int) -> bool:
    """A function has the uses of its inner definitions too, but a type has not its methods'."""
    user = named_owner(file, owner)
    is_part = user is not None and (user is node or user.kind == "extension")
    return is_part or node.is_key or node.kind in CALLABLE_KINDS


def _edges_from(node: Node, codebases: Codebases) -> Iterator[UseEdge]:
    for site, used in keys.used_inside(node):
        if site.confidence != "possible" and _is_own(node, site.file, site.owner):
            yield UseEdge(node, used, site)
    for file, index in sites_in(node):
        term = file.term(index)
        if term.role == IMPORT or not _is_own(node, file, term.owner):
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


def _edges_into(node: Node, codebases: Codebases) -> Iterator[UseEdge]:
    for site in keys.all_uses(node, codebases(node)):
        is_use = site.role != IMPORT and site.confidence != "possible"
        for owner in keys.users_at(site) if is_use else ():
            # A function counts as a user of whatever its inner definitions use.
            around = [outer for outer in owner.outwards() if outer.kind in CALLABLE_KINDS]
            for user in dict.fromkeys([owner, *filter(is_listed, around)]):
                if user.kind == "extension":
                    user = members.extended(user) or user
                yield UseEdge(sites.entity(user), node, site)
    outer = node.parent
    if outer and is_listed(outer) and {outer.kind, node.kind} <= CALLABLE_KINDS:
        yield UseEdge(outer, node, None)
