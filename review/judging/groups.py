"""Split a diff into groups that each fit one pass, keeping code beside the code that it uses.

Invariant: every changed line lies in one group, or its file is named as unreviewed.
"""

import posixpath
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise
from typing import NamedTuple

from ...indexer.base.errors import UserError
from ...indexer.git.diff import FileDiff, Hunk
from ...indexer.languages import language_of
from ..gathering.gather import Dossier
from ..source import Source
from .pieces import Piece, piece_of

Links = Counter[tuple[str, str]]  # (a changed file, a file that it uses): in how many ways

_TRACED = 3000  # changed symbols; past them, imports alone tie files together


class Groups(NamedTuple):
    groups: list[list[Piece]]
    unreviewed: dict[str, str]  # path: why


def links_of(dossier: Dossier, source: Source) -> Links:
    sent = {file.path for file in dossier.sent}
    snapshot = source.head.snapshot
    paths = [path for path in sorted(sent) if path in snapshot and snapshot.language(path)]
    symbols = [each.symbol for each in dossier.impact.symbols if each.change != "removed"]
    source.head.snapshot.prepare(paths)
    links: Links = Counter()
    for query in (*paths, *symbols[:_TRACED]):
        with suppress(UserError):
            answer = source.head.dependencies(query, limit=None)
            for used in answer.dependencies:
                if used.repo == source.repo and used.path != answer.path:
                    links[answer.path, used.path] += 1
    return links


class Splitter:
    def __init__(self, dossier: Dossier, source: Source) -> None:
        self._dossier, self._source = dossier, source
        self._links: Links | None = None

    @property
    def links(self) -> Links:
        if self._links is None:
            self._links = links_of(self._dossier, self._source)
        return self._links

    def split(self, diffs: list[FileDiff], room: int, most: int) -> Groups:
        unreviewed: dict[str, str] = {}
        pieces: list[Piece] = []
        past = f"past the limit of {most} in review.max_slices"
        for diff in diffs:
            if diff.binary:
                unreviewed[diff.path] = "it holds a NUL byte, so git shows no diff for it"
                continue
            left = room * most
            for piece in _pieces(diff, not self._dossier.is_whole(diff), self._source, room):
                if (size := _size([piece])) > room:
                    unreviewed[diff.path] = "one line is longer than a pass can take"
                elif (left := left - size) < 0:
                    unreviewed[diff.path] = past
                    break
                else:
                    pieces.append(piece)
        groups: list[list[Piece]] = []
        free: list[int] = []
        clusters = [pieces] if _size(pieces) <= room else self._clusters(pieces, room)
        # Code first: if the groups run out, it is data and prose that go without.
        clusters.sort(key=lambda each: not any(language_of(piece.diff.path) for piece in each))
        for cluster in filter(None, clusters):
            size = _size(cluster)
            home = next((at for at, left in enumerate(free) if size <= left), len(groups))
            if home == most:
                unreviewed |= {piece.diff.path: past for piece in cluster}
                continue
            if home == len(groups):
                groups.append([])
                free.append(room)
            groups[home] += cluster
            free[home] -= size
        return Groups(groups, unreviewed)

    def _clusters(self, pieces: list[Piece], room: int) -> list[list[Piece]]:
        """Join along the strongest links first, then within folders, while the result fits."""
        places: dict[str, list[int]] = {}
        for at, piece in enumerate(pieces):
            places.setdefault(piece.diff.path, []).append(at)
        pairs = [
            (one, other)
            for (user, used), _ in self.links.most_common()
            for one in places.get(user, ())
            for other in places.get(used, ())
        ]
        kinds = [
            (posixpath.dirname(piece.diff.path), language_of(piece.diff.path) or "")
            for piece in pieces
        ]
        neighbours = pairwise(sorted(range(len(pieces)), key=kinds.__getitem__))
        pairs += [(one, other) for one, other in neighbours if kinds[one] == kinds[other]]
        cluster_of = list(range(len(pieces)))
        members = {at: [at] for at in cluster_of}
        sizes = [_size([piece]) for piece in pieces]
        for pair in pairs:
            kept, joined = sorted(cluster_of[at] for at in pair)
            if kept != joined and sizes[kept] + sizes[joined] <= room:
                sizes[kept] += sizes[joined]
                for at in members[joined]:
                    cluster_of[at] = kept
                members[kept] += members.pop(joined)
        return [[pieces[at] for at in sorted(cluster)] for cluster in members.values()]


def _size(pieces: list[Piece]) -> int:
    return sum(len(piece.text) + 2 for piece in pieces)


def _pieces(diff: FileDiff, in_part: bool, source: Source, room: int) -> Iterator[Piece]:
    """The file whole if it fits; else halved between hunks, and at last between lines."""
    lines = [line for hunk in diff.hunks for line in hunk.lines]
    if diff.hunks and all(line[0] == " " for line in lines):
        return
    if len(lines) <= 1 or sum(map(len, lines)) <= room:
        piece = piece_of(diff, source, in_part)
        if len(lines) <= 1 or _size([piece]) <= room:
            yield piece
            return
    hunks = diff.hunks if len(diff.hunks) > 1 else _halves(diff.hunks[0])
    for half in (hunks[: len(hunks) // 2], hunks[len(hunks) // 2 :]):
        yield from _pieces(diff._replace(hunks=half), True, source, room)


def _halves(hunk: Hunk) -> list[Hunk]:
    first, second = hunk.lines[: len(hunk.lines) // 2], hunk.lines[len(hunk.lines) // 2 :]
    old, new = (sum(line[0] != mark for line in first) for mark in "+-")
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
