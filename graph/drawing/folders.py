"""An atlas folded into folders, with the cycles between them.

Invariant: tests are counted apart and never close a cycle. Without the arrows that are marked as
closing one, a level has none.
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


class Flow(Struct):
    """Between two files or folders. A folder's path ends in a slash."""

    source: str
    target: str
    uses: int = 0
    test_uses: int = 0
    cycle: list[str] = []  # if it runs against the main direction: the shortest that it closes


def levels(atlas: FileGraph) -> dict[str, list[Flow]]:
    """For each folder, the flows between what it holds directly. The root is ""."""
    inside: defaultdict[str, list[FileDependency]] = defaultdict(list)
    for each in atlas.dependencies:
        shared = each.path.split("/")[: shared_depth(each.path, each.uses)]
        inside["".join(f"{name}/" for name in shared)].append(each)
    folding = _Folding(atlas)
    return {path: folding.flows(found, path.count("/") + 1) for path, found in inside.items()}


def main_folder(atlas: FileGraph) -> str:
    """The deepest folder that holds nearly all of the code, tests aside."""
    paths, folder = [file.path for file in atlas.files if not file.test], ""
    while True:
        parts = Counter(_part(path, folder.count("/") + 1) for path in paths)
        inner = [(n, part) for part, n in parts.items() if part.startswith(folder)]
        count, largest = max(inner, default=(0, ""))
        if not largest.endswith("/") or count < _MOST_OF_THE_CODE * len(paths):
            return folder
        folder = largest


def diagram(atlas: FileGraph, under: str | None, depth: int) -> Diagram:
    """What a folder holds, `depth` levels down, without tests. The heaviest arrows come first."""
    folder = main_folder(atlas) if under is None else posixpath.normpath(f"/{under}/x")[:-1]
    folder = folder.lstrip("/")
    depth += folder.count("/")
    inside = {file.path: file for file in atlas.files if file.path.startswith(folder)}
    if folder and not inside:
        raise UserError(f"No source file is under {folder}. Give a folder from the root.")
    used = [each for each in atlas.dependencies if each.path in inside and each.uses in inside]
    flows = [flow for flow in _Folding(atlas).flows(used, depth) if flow.uses]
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
    def __init__(self, atlas: FileGraph) -> None:
        self._tests = {file.path for file in atlas.files if file.test}
        self._packages = {file.path: file.package for file in atlas.files if file.package}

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
        flows = sorted(found.values(), key=lambda f: (-f.uses, -f.test_uses, f.source, f.target))
        _mark_cycles([flow for flow in flows if flow.uses and not self._is_one_package(flow)])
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
