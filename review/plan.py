"""Choose the passes of a review. A pass is a lens, a model and a slice of the diff.

Invariant: every changed line of every file that is sent lies in one slice, or its file is named
in `Plan.unreviewed`.
"""

from collections.abc import Iterator
from typing import NamedTuple

from ..agent.model import Model
from ..indexer.git.diff import FileDiff, Hunk
from ..indexer.languages import language_of
from .gather import Dossier
from .pieces import Caller, Piece, callers_to_open, piece_of
from .prompt import Prompts, packaged
from .settings import Options
from .source import Source


class Lens(NamedTuple):
    name: str
    text: str

    @classmethod
    def built_in(cls, name: str) -> "Lens":
        return cls(name, packaged("lenses", name))


class Pass(NamedTuple):
    name: str
    lens: Lens
    model: Model
    prompts: Prompts  # sized for that model
    pieces: list[Piece]
    callers: list[Caller]


class Plan(NamedTuple):
    passes: list[Pass]
    unreviewed: dict[str, str]  # path: why


def make_plan(dossier: Dossier, source: Source, model: Model, options: Options) -> Plan:
    lens = Lens.built_in("general")
    prompts = Prompts(dossier, lens.text, model.prompt_room())
    room = min(prompts.diff_room, options.slice_size)
    sent = {file.path for file in dossier.files if not file.left_out}
    slices: list[list[Piece]] = []
    unreviewed: dict[str, str] = {}
    diffs = (diff for diff in dossier.diffs if diff.path in sent)
    # Code first: if the slices run out, it is data and prose that go without.
    for diff in sorted(diffs, key=lambda diff: language_of(diff.path) is None):
        if diff.binary:
            unreviewed[diff.path] = "it holds a NUL byte, so git shows no diff for it"
            continue
        for piece in _pieces(diff, source, room):
            home = next((each for each in slices if _size([*each, piece]) <= room), None)
            if _size([piece]) > room:
                unreviewed[diff.path] = "one line is longer than a pass can take"
            elif home is not None:
                home.append(piece)
            elif len(slices) < options.max_slices:
                slices.append([piece])
            else:
                unreviewed[diff.path] = f"past the limit of {len(slices)} in review.max_slices"
                break
    passes = [
        Pass(
            f"review {number}/{len(slices)}" if len(slices) > 1 else "review",
            lens,
            model,
            prompts,
            pieces,
            prompts.fitting(callers_to_open(pieces, dossier, source)),
        )
        for number, pieces in enumerate(slices, 1)
    ]
    return Plan(passes, unreviewed)


def _size(pieces: list[Piece]) -> int:
    return sum(len(piece.text) + 2 for piece in pieces)


def _pieces(diff: FileDiff, source: Source, room: int) -> Iterator[Piece]:
    """The file whole if it fits; else halved between hunks, and at last between lines."""
    lines = [line for hunk in diff.hunks for line in hunk.lines]
    if diff.hunks and all(line[0] == " " for line in lines):
        return
    if len(lines) <= 1 or sum(map(len, lines)) <= room:
        piece = piece_of(diff, source)
        if len(lines) <= 1 or _size([piece]) <= room:
            yield piece
            return
    hunks = diff.hunks if len(diff.hunks) > 1 else _halves(diff.hunks[0])
    for half in (hunks[: len(hunks) // 2], hunks[len(hunks) // 2 :]):
        yield from _pieces(diff._replace(hunks=half), source, room)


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
