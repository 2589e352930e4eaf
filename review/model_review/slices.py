"""Split a diff into slices that each fit one pass, keeping code beside the code that it uses.

Invariant: every changed line lies in one slice, or its file is named as unreviewed. Moved
lines are left out only of a slice that shows their copy.
"""

import math
import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import combinations, pairwise
from typing import NamedTuple

from ...graph.graph import Graph
from ...graph.impact.equivalent_lines import Equivalence
from ...graph.paths import is_test
from ...graph.queries.dependencies import Used, imported_by, used_by
from ...graph.queries.keys import served
from ...graph.queries.mentions import is_distinctive
from ...graph.resolve.files import File
from ...indexer.base.errors import UserError
from ...indexer.git.diff import FileDiff, Hunk
from ...indexer.languages import basic_language, language_of
from ..gathering.gather import ReviewInput
from ..source import SourceReader
from .diff_chunks import DiffChunk, chunk_of, head_lines

Links = Counter[tuple[str, str]]  # (a changed file, a file that it uses): in how many ways

_TRACED = 500  # changed symbols; past them, imports alone tie files together
_TRACED_BY_KEY = 300  # changed files; past them, URLs and other keys tie none together
_ATTENTION = 16_000  # the weight of diff that one pass reads closely
_MOST_PARTS = 6  # past these, parts grow, since each repeats the instructions and tools
_SLACK = 1.25  # how much heavier than the average a part may get, to keep linked files together
_STRETCH = 1.4  # how much further, for a moved block, a deleted file or one without a graph
_FEW_FILES = 5  # A name in more of the changed files ties none of them together.
_NAME = re.compile(r"[A-Za-z][\w-]{5,}")


class Slices(NamedTuple):
    slices: list[list[DiffChunk]]
    unreviewed: dict[str, str]  # path: why


def links_of(inputs: ReviewInput, source: SourceReader) -> Links:
    links: Links = Counter()
    with source.head.lock:
        for user, used in _uses(inputs, source.head):
            ours = [file for file in used.files() if file.rules.codebase is source.head.codebase]
            links.update((user.path, file.path) for file in ours if file.path != user.path)
    return links


def _uses(inputs: ReviewInput, head: Graph) -> Iterator[tuple[File, Used]]:
    """What each changed file imports, and what each changed symbol uses."""
    paths = sorted({file.path for file in inputs.sent})
    head.snapshot.prepare(paths)
    yield from ((file, imported_by(file)) for file in head.codebase.files(paths))
    symbols = [each.symbol for each in inputs.impact.symbols if each.change != "removed"]
    for symbol in symbols[:_TRACED]:
        with suppress(UserError):
            node = served(head.node(symbol))
            yield node.file, used_by(node, with_keys=len(paths) <= _TRACED_BY_KEY)


def _links_by_name(diffs: list[FileDiff]) -> Links:
    """For files that the graph of head lacks: the names that their edits share with other edits.

    That ties a deleted file to its replacement, and a query in SQL to the code that runs it.
    """
    holders: dict[str, dict[str, None]] = defaultdict(dict)
    for diff in diffs:
        names = set(_NAME.findall("\n".join(line for hunk in diff.hunks for line in hunk.lines)))
        for name in filter(is_distinctive, sorted(each.replace("-", "_") for each in names)):
            holders[name.replace("_", "").lower()][diff.path] = None
    outside = {
        diff.path for diff in diffs if diff.status == "deleted" or not language_of(diff.path)
    }
    pairs = (
        p for paths in holders.values() if len(paths) <= _FEW_FILES for p in combinations(paths, 2)
    )
    return Counter(pair for pair in pairs if not outside.isdisjoint(pair))


class DiffSlicer:
    def __init__(self, inputs: ReviewInput, source: SourceReader) -> None:
        self._inputs, self._source = inputs, source
        self._links: Links | None = None

    @property
    def links(self) -> Links:
        if self._links is None:
            self._links = links_of(self._inputs, self._source)
        return self._links

    def split(
        self, diffs: list[FileDiff], room: int, max_slices: int, for_attention: bool = False
    ) -> Slices:
        """`room` is the number of characters in one slice.

        `for_attention` also splits a large diff that would fit, so that each hunk is read closely.
        """
        known = self._inputs.equivalences
        result = self._split(diffs, room, max_slices, for_attention, known)
        if parted := _parted_moves(result.slices):
            kept = [each for each in known if each not in parted]
            result = self._split(diffs, room, max_slices, for_attention, kept)
        if parted and _parted_moves(result.slices):
            kept = [each for each in known if not each.copy]
            result = self._split(diffs, room, max_slices, for_attention, kept)
        return result

    def _split(
        self,
        diffs: list[FileDiff],
        room: int,
        max_slices: int,
        for_attention: bool,
        equivalences: list[Equivalence],
    ) -> Slices:
        past_limit = f"past the limit of {max_slices} in review.max_slices"
        unreviewed: dict[str, str] = {}
        chunks: list[DiffChunk] = []
        for diff in diffs:
            if diff.binary:
                unreviewed[diff.path] = "it holds a NUL byte, so git shows no diff for it"
                continue
            left = room * max_slices
            for chunk in self._chunks(diff, not self._inputs.is_whole(diff), room, equivalences):
                if (size := _size([chunk])) > room:
                    unreviewed[diff.path] = "one line is longer than a pass can take"
                elif size > left:
                    unreviewed[diff.path] = past_limit
                    break
                else:
                    chunks.append(chunk)
                    left -= size
        if for_attention and (parts := self._even_parts(chunks, room, max_slices)):
            return Slices(parts, unreviewed)
        clusters = [chunks] if _size(chunks) <= room else self._clusters(chunks, room)
        slices, left_over = _packed(clusters, room, max_slices)
        return Slices(slices, unreviewed | {chunk.diff.path: past_limit for chunk in left_over})

    def _even_parts(self, chunks: list[DiffChunk], room: int, most: int) -> list[list[DiffChunk]]:
        """Parts of about equal weight. Empty if one part will do, or they would not fit."""
        weight = _weight(chunks)
        wanted = min(math.ceil(weight / _ATTENTION - (_SLACK - 1)), _MOST_PARTS)
        count = max(wanted, math.ceil(_size(chunks) * _SLACK / room))
        if wanted < 2 or count > most:
            return []
        clusters = self._clusters(chunks, room, weight / count * _SLACK)
        parts = _without_scraps(_balanced(clusters, count, room), room)
        order = {id(chunk): at for at, chunk in enumerate(chunks)}
        parts = [sorted(part, key=lambda chunk: order[id(chunk)]) for part in parts]
        return parts if len(parts) <= most else []

    def _chunks(
        self, diff: FileDiff, in_part: bool, room: int, equivalences: list[Equivalence]
    ) -> Iterator[DiffChunk]:
        """The file whole if it fits; else halved between hunks, and at last between lines."""
        lines = [line for hunk in diff.hunks for line in hunk.lines]
        if diff.hunks and all(line.startswith(" ") for line in lines):
            return
        if len(lines) <= 1 or sum(map(len, lines)) <= room:
            chunk = chunk_of(diff, self._source, in_part, equivalences)
            if len(lines) <= 1 or _size([chunk]) <= room:
                yield chunk
                return
        hunks = diff.hunks if len(diff.hunks) > 1 else _halves(diff.hunks[0])
        for half in (hunks[: len(hunks) // 2], hunks[len(hunks) // 2 :]):
            yield from self._chunks(diff._replace(hunks=half), True, room, equivalences)

    def _pairs(self, chunks: list[DiffChunk]) -> list[tuple[int, int, float]]:
        """The chunks to join: by moves, the strongest links, shared names and then folders.

        Each pair comes with a factor for the weight that its cluster may reach.
        """
        places: dict[str, list[int]] = {}
        for at, chunk in enumerate(chunks):
            places.setdefault(chunk.diff.path, []).append(at)
        moves = [(e.path, e.copy[0]) for chunk in chunks for e in chunk.equivalences if e.copy]
        by_name = _links_by_name([chunk.diff for chunk in chunks])
        links = [
            *((pair, _STRETCH) for pair in dict.fromkeys(moves)),
            *((pair, 1) for pair, _ in self.links.most_common()),
            *((pair, _STRETCH) for pair, _ in by_name.most_common()),
        ]
        pairs = [
            (one, other, factor)
            for (user, used), factor in links
            for one in places.get(user, ())
            for other in places.get(used, ())
        ]
        kinds = [
            (posixpath.dirname(chunk.diff.path), language_of(chunk.diff.path) or "")
            for chunk in chunks
        ]
        neighbours = pairwise(sorted(range(len(chunks)), key=kinds.__getitem__))
        return pairs + [(one, other, 1) for one, other in neighbours if kinds[one] == kinds[other]]

    def _clusters(
        self, chunks: list[DiffChunk], room: int, heaviest: float = math.inf
    ) -> list[list[DiffChunk]]:
        """Join the pairs while the result fits."""
        cluster_of = list(range(len(chunks)))
        members = {at: [at] for at in cluster_of}
        sizes = [_size([chunk]) for chunk in chunks]
        weights = [_weight([chunk]) for chunk in chunks]
        for one, other, factor in self._pairs(chunks):
            kept, joined = sorted((cluster_of[one], cluster_of[other]))
            fits = sizes[kept] + sizes[joined] <= room
            if kept != joined and fits and weights[kept] + weights[joined] <= heaviest * factor:
                sizes[kept] += sizes[joined]
                weights[kept] += weights[joined]
                for at in members[joined]:
                    cluster_of[at] = kept
                members[kept] += members.pop(joined)
        return [[chunks[at] for at in sorted(cluster)] for cluster in members.values()]


def _parted_moves(slices: list[list[DiffChunk]]) -> set[Equivalence]:
    """Those whose removed lines lie in a slice that does not show where they went."""
    parted: set[Equivalence] = set()
    for chunks in slices:
        shown = {(path, line) for _, path, line in head_lines(chunks)}
        for chunk in chunks:
            away = [each for each in chunk.equivalences if each.copy and each.copy not in shown]
            old = {row.old for row in chunk.diff.numbered()} if away else ()
            parted.update(each for each in away if not each.removed.isdisjoint(old))
    return parted


def _size(chunks: list[DiffChunk]) -> int:
    return sum(len(chunk.text) + 2 for chunk in chunks)


def _weight(chunks: list[DiffChunk]) -> float:
    """Tests, prose, data and deleted files take a third of the attention that code does."""

    return sum(
        len(c.text) / (3 if c.diff.status == "deleted" or _is_light(c.diff.path) else 1)
        for c in chunks
    )


@lru_cache(maxsize=2**14)
def _is_light(path: str) -> bool:
    return is_test(path) or not _has_graph(path)


def _balanced(clusters: list[list[DiffChunk]], count: int, room: int) -> list[list[DiffChunk]]:
    """The heaviest start `count` parts. Each other one joins the lightest part that has room."""
    parts: list[list[DiffChunk]] = []
    sizes: list[int] = []
    weights: list[float] = []
    for cluster in sorted(clusters, key=_weight, reverse=True):
        size, weight = _size(cluster), _weight(cluster)
        fitting = [at for at, taken in enumerate(sizes) if taken + size <= room]
        if len(parts) < count or not fitting:
            parts.append(cluster)
            sizes.append(size)
            weights.append(weight)
        else:
            lightest = min(fitting, key=weights.__getitem__)
            parts[lightest] += cluster
            sizes[lightest] += size
            weights[lightest] += weight
    return parts


def _without_scraps(parts: list[list[DiffChunk]], room: int) -> list[list[DiffChunk]]:
    """A few lines are not worth a pass, so they join the lightest part that has room."""
    kept: list[list[DiffChunk]] = []
    for part in sorted(parts, key=_weight, reverse=True):
        fitting = [other for other in kept if _size(other) + _size(part) <= room]
        if fitting and _weight(part) < _ATTENTION / 4:
            min(fitting, key=_weight).extend(part)
        else:
            kept.append(part)
    return kept


def _packed(
    clusters: list[list[DiffChunk]], room: int, max_slices: int
) -> tuple[list[list[DiffChunk]], list[DiffChunk]]:
    """Put each cluster into the first slice with room. Gives the slices, and what did not fit."""
    slices: list[list[DiffChunk]] = []
    free: list[int] = []
    left_over: list[DiffChunk] = []
    # Code comes first, so that data and prose are what is left over.
    for cluster in sorted(filter(None, clusters), key=lambda each: not _any_has_graph(each)):
        size = _size(cluster)
        home = next((at for at, left in enumerate(free) if size <= left), len(slices))
        if home == max_slices:
            left_over += cluster
            continue
        if home == len(slices):
            slices.append([])
            free.append(room)
        slices[home] += cluster
        free[home] -= size
    return slices, left_over


def _any_has_graph(chunks: list[DiffChunk]) -> bool:
    return any(_has_graph(chunk.diff.path) for chunk in chunks)


def _has_graph(path: str) -> bool:
    return bool(language_of(path) or basic_language(path))


def _halves(hunk: Hunk) -> list[Hunk]:
    first, second = hunk.lines[: len(hunk.lines) // 2], hunk.lines[len(hunk.lines) // 2 :]
    old = sum(not line.startswith("+") for line in first)
    new = sum(not line.startswith("-") for line in first)
    return [
        Hunk(hunk.old_start, old, hunk.new_start, new, first),
        hunk._replace(
            old_start=hunk.old_start + old,
            old_count=hunk.old_count - old,
            new_start=hunk.new_start + new,
            new_count=hunk.new_count - new,
            lines=second,
        ),
    ]
