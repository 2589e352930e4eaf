"""The file graph folded into folders, with the cycles between them.

Invariant: tests are counted apart, and neither they nor remote calls close a cycle. Without the
arrows that are marked as closing one, a level has none.
"""

import posixpath
from collections import Counter, defaultdict
from collections.abc import Iterable

import networkx as nx
from msgspec import Struct

from ...indexer.base.errors import UserError
from ..paths import shared_depth
from .diagram import Arrow, Box, Diagram
from .file_graph import FileDependency, FileGraph

_MOST_OF_THE_CODE = 0.85
_MOST_OF_A_SYSTEM = 0.6  # Where parts call each other remotely, that is what to see first.


class Flow(Struct):
    """Between two files or folders. A folder's path ends in a slash."""

    source: str
    target: str
    uses: int = 0
    test_uses: int = 0
    remote: int = 0  # of `uses`, the calls of routes and RPCs
    cycle: list[str] = []  # if it runs against the main direction: the shortest that it closes


def levels(graph: FileGraph) -> dict[str, list[Flow]]:
    """For each folder, the flows between what it holds directly. The root is ""."""
    inside: defaultdict[str, list[FileDependency]] = defaultdict(list)
    for each in graph.dependencies:
        shared = each.path.split("/")[: shared_depth(each.path, each.uses)]
        inside["".join(f"{name}/" for name in shared)].append(each)
    folding = _Folding(graph)
    return {path: folding.flows(found, path.count("/") + 1) for path, found in inside.items()}


def main_folder(graph: FileGraph) -> str:
    """The deepest folder that holds most of the code, and both ends of each remote call.

    Tests do not count, nor do files that stand alone, such as a deployment's scripts.
    """
    tests = {file.path for file in graph.files if file.test}
    used = [each for each in graph.dependencies if not tests & {each.path, each.uses}]
    paths = _ends(used) or {file.path for file in graph.files} - tests
    remote = _ends([each for each in used if each.remote])
    folder, share = "", _MOST_OF_A_SYSTEM if remote else _MOST_OF_THE_CODE
    while True:
        parts = Counter(_part(path, folder.count("/") + 1) for path in paths)
        inner = [(n, part) for part, n in parts.items() if part.startswith(folder)]
        count, largest = max(inner, default=(0, ""))
        is_most = largest.endswith("/") and count >= share * len(paths)
        if not is_most or not all(path.startswith(largest) for path in remote):
            return folder
        folder = largest


def _ends(dependencies: list[FileDependency]) -> set[str]:
    return {end for each in dependencies for end in (each.path, each.uses)}


def diagram(graph: FileGraph, under: str | None, depth: int) -> Diagram:
    """What a folder holds, `depth` levels down, without tests. The heaviest arrows come first."""
    folder = main_folder(graph) if under is None else posixpath.normpath(f"/{under}/x")[:-1]
    folder = folder.lstrip("/")
    depth += folder.count("/")
    inside = {file.path: file for file in graph.files if file.path.startswith(folder)}
    if folder and not inside:
        raise UserError(f"No source file is under {folder}. Give a folder from the root.")
    used = [each for each in graph.dependencies if each.path in inside and each.uses in inside]
    flows = [flow for flow in _Folding(graph).flows(used, depth) if flow.uses]
    parts = {_part(path, depth) for path, file in inside.items() if not file.test}
    parts.update(flow.target for flow in flows)
    return Diagram(
        folder,
        [Box(part, part.removeprefix(folder)) for part in sorted(parts)],
        [Arrow(f.source, f.target, f"{f.uses:,}", bool(f.cycle)) for f in flows],
    )


def _part(path: str, depth: int) -> str:
    """The folder at that depth which holds a file, or the file itself if it stands higher."""
    names = path.split("/")
    return path if len(names) <= depth else "/".join(names[:depth]) + "/"


class _Folding:
    def __init__(self, graph: FileGraph) -> None:
        self._tests = {file.path for file in graph.files if file.test}
        self._packages = {file.path: file.package for file in graph.files if file.package}

    def flows(self, dependencies: Iterable[FileDependency], depth: int) -> list[Flow]:
        found: dict[tuple[str, str], Flow] = {}
        for each in dependencies:
            ends = (_part(each.path, depth), _part(each.uses, depth))
            if ends[0] != ends[1]:
                flow = found.setdefault(ends, Flow(*ends))
                if each.path in self._tests or each.uses in self._tests:
                    flow.test_uses += each.count
                else:
                    flow.uses += each.count
                    flow.remote += each.remote
        flows = sorted(found.values(), key=lambda f: (-f.uses, -f.test_uses, f.source, f.target))
        _mark_cycles(
            [flow for flow in flows if flow.uses > flow.remote and not self._is_one_package(flow)]
        )
        return flows

    def _is_one_package(self, flow: Flow) -> bool:
        """Such files see each other without imports, so a cycle between them means nothing."""
        return self._packages.get(flow.source, "") == self._packages.get(flow.target)


def _mark_cycles(flows: list[Flow]) -> None:
    """Keep the heaviest flows first, and blame each that would close a cycle among those."""
    whole = nx.DiGraph([(flow.source, flow.target) for flow in flows])
    knots = {n: at for at, knot in enumerate(nx.strongly_connected_components(whole)) for n in knot}
    kept = nx.DiGraph()
    kept.add_nodes_from(whole)
    for flow in flows:
        if knots[flow.source] == knots[flow.target]:
            try:
                flow.cycle = [flow.source, *nx.shortest_path(kept, flow.target, flow.source)]
            except nx.NetworkXNoPath:
                kept.add_edge(flow.source, flow.target)
