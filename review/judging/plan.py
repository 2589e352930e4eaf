"""Choose the passes of a review. A pass is a lens, a model and a group of the diff.

Invariant: whatever departs from one general pass by the usual model has its sentence in
`Plan.reasons`. An added lens shares the general pass where it can, so it costs next to nothing.
"""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from ...agent.model import ContextOverflow, ModelError
from ...indexer.base.patterns import matcher
from ...indexer.base.text import plural
from ..files import ChangedFile
from ..gathering.gather import Dossier
from ..gathering.lens import GENERAL, Lens
from ..report import PlannedPass, Size
from ..settings import ReviewSettings
from ..source import Source
from .groups import Splitter
from .pieces import Caller, Piece, callers_to_open, surrounded
from .prompt import Prompt, Prompts
from .sizing import Need, changed_lines, needs, size_of
from .team import CHEAP, STRONG, Seat, Team

Paths = frozenset[str] | None  # None for the whole change


class Round(NamedTuple):
    """One reading of the change, which takes a pass for each group."""

    lens: Lens
    seat: Seat
    leads: bool  # whether it must read all around the change, and not only what concerns its lens
    paths: Paths = None
    guests: tuple[tuple[Lens, Paths], ...] = ()  # lenses that share it


class Pass(NamedTuple):
    name: str
    round: Round
    lenses: list[Lens]  # the round's own first
    prompts: Prompts  # sized for its model
    pieces: list[Piece]
    callers: list[Caller]

    @property
    def paths(self) -> list[str]:
        return list(dict.fromkeys(piece.diff.path for piece in self.pieces))

    def prompt(self) -> Prompt:
        return self.prompts.review(self.pieces, self.callers, self.lenses)


class Plan(NamedTuple):
    size: Size
    passes: list[Pass]
    unreviewed: dict[str, str]  # path: why
    reasons: list[str]
    problems: list[str]
    downshifted: bool


class Planner:
    def __init__(
        self,
        dossier: Dossier,
        source: Source,
        team: Team,
        settings: ReviewSettings,
        splitter: Splitter,
    ) -> None:
        self._dossier, self._source, self._team = dossier, source, team
        self._settings, self._options, self._splitter = settings, settings.review, splitter

    def is_huge(self, files: list[ChangedFile]) -> bool:
        return changed_lines(files) >= self._options.huge

    def plan(self, files: list[ChangedFile], chosen: Sequence[str] = ()) -> Plan:
        """`chosen` are the lenses that a model asked for."""
        reasons: list[str] = []
        huge = self.is_huge(files)
        rounds = self._downshifted(files, reasons) if huge else self._rounds(files, chosen, reasons)
        passes: list[Pass] = []
        unreviewed: dict[str, str] = {}
        problems = []
        for each in rounds:
            paths = {file.path for file in files} if each.paths is None else each.paths
            try:
                found, left = self._passes(each, paths, self._name(each, rounds))
            except ModelError as error:
                problems.append(str(error))
                continue
            passes += found
            unreviewed |= left
        if (groups := sum(step.round is rounds[0] for step in passes)) > 1:
            reasons.append(f"The diff is split along the graph into {groups} groups.")
        return Plan(size_of(files), passes, unreviewed, reasons, problems, huge)

    def smaller(self, step: Pass) -> tuple[list[Pass], dict[str, str]]:
        """The work of a pass that overflowed, in shorter prompts. Empty if none can be made."""
        prompt = step.prompt()
        try:
            room = (len(prompt.system) + len(prompt.text)) * 2 // 3
            prompts = step.prompts.within(room)
        except ContextOverflow:
            return [], {}
        diffs = [piece.diff for piece in step.pieces]
        split = self._splitter.split(diffs, prompts.diff_room, self._options.max_slices)
        return [
            self._pass(f"{step.name}, part {number}", step.round, prompts, pieces)
            for number, pieces in enumerate(split.groups, 1)
        ], split.unreviewed

    def described(self, step: Pass) -> PlannedPass:
        lenses = [lens.name for lens in step.lenses]
        return PlannedPass(step.name, lenses, self._team.label(step.round.seat), step.paths)

    def _downshifted(self, files: list[ChangedFile], reasons: list[str]) -> list[Round]:
        lens = self._dossier.lenses[self._lead(self._options.lenses, files, reasons)]
        cheap = self._team.tier(CHEAP)
        reasons.append(
            f"With {plural(changed_lines(files), 'changed line')} the change is huge, so the "
            f"review downshifts: only the {lens.name} lens, {'the `cheap`' if cheap else 'one'} "
            "model, and no continuation."
        )
        return [Round(lens, cheap or self._team.reviewers[0], leads=True)]

    def _lead(self, names: Collection[str], files: list[ChangedFile], reasons: list[str]) -> str:
        """The lens that looks for defects in every file. No review goes without one."""
        if GENERAL in names:
            return GENERAL
        for lens in (self._dossier.lenses[name] for name in names):
            paths = _within(lens, files)
            if lens.head.blocking and (paths is None or len(paths) == len(files)):
                return lens.name
        reasons.append("No chosen lens looks for defects in every file, so general is added.")
        return GENERAL

    def _rounds(
        self, files: list[ChangedFile], chosen: Sequence[str], reasons: list[str]
    ) -> list[Round]:
        lenses, options = self._dossier.lenses, self._options
        skills = [name for name, lens in lenses.items() if lens.skill]
        apart = {name: _within(lenses[name], files) for name in (*options.lenses, *skills, *chosen)}
        lead = self._lead(apart, files, reasons)
        apart = {lead: None} | {name: paths for name, paths in apart.items() if name != lead}
        reasons += [f"A model chose the lens {name}." for name in chosen]
        reasons += [f"No changed file is one for the lens {n}." for n in apart if apart[n] == set()]
        wanted = list(needs(self._dossier, files, options)) if options.adapt else []
        wanted += [
            Need(f"A changed file matches the paths in {lens.origin}", (lens.name,), paths)
            for lens in lenses.values()
            if (paths := _within(lens, files))
        ]
        seats = self._team.reviewers
        strong = self._team.tier(STRONG) if seats == [Seat()] else None
        added: dict[str, Paths] = {}
        for need in wanted:
            names = [name for name in need.lenses if name not in apart and GENERAL in apart]
            for name in names:
                before = added.get(name, frozenset())
                added[name] = None if before is None or need.paths is None else before | need.paths
            effects = [f"adds {' and '.join(names)}"] if names else []
            if need.strong and strong:
                seats = [strong]
                effects.append("raises the tier to `strong`")
            reasons += [f"{need.cause}, which {' and '.join(effects)}."] * bool(effects)
        large = size_of(files) in ("l", "xl")
        guests = []
        for name, paths in added.items():
            # In a large change, a few risky files would get too little of a shared pass.
            if self._own_seat(lenses[name]) or not lenses[name].head.blocking or (large and paths):
                apart[name] = paths
            else:
                guests.append((lenses[name], paths))
        if len(seats) > 1:
            reasons.append(f"{len(seats)} models review, and their findings are merged.")
        return [
            Round(lenses[name], seat, name == lead, paths, tuple(guests) if name == GENERAL else ())
            for name, paths in apart.items()
            for seat in self._own_seat(lenses[name]) or seats
        ]

    def _own_seat(self, lens: Lens) -> list[Seat]:
        named = self._options.lens_models.get(lens.name)
        seat = Seat(named) if named else self._team.tier(lens.head.tier)
        return [seat] if seat else []

    def _name(self, this: Round, rounds: list[Round]) -> str:
        name = "review" if this.lens.name == GENERAL else f"review for {this.lens.name}"
        several = sum(each.lens is this.lens for each in rounds) > 1
        return f"{name} by {this.seat.name}" if several else name

    def _passes(
        self, this: Round, paths: set[str] | frozenset[str], name: str
    ) -> tuple[list[Pass], dict[str, str]]:
        lenses = [this.lens, *(lens for lens, _ in this.guests)]
        prompts = Prompts(self._dossier, self._settings, self._team.room(this.seat), lenses)
        groups, unreviewed = self._splitter.split(
            [diff for diff in self._dossier.diffs if diff.path in paths],
            min(prompts.diff_room, self._options.slice_size),
            self._options.max_slices,
        )
        return [
            self._pass(f"{name} {n}/{len(groups)}" if groups[1:] else name, this, prompts, pieces)
            for n, pieces in enumerate(groups, 1)
        ], unreviewed

    def _pass(self, name: str, this: Round, prompts: Prompts, pieces: list[Piece]) -> Pass:
        here = {piece.diff.path for piece in pieces}
        guests = [lens for lens, paths in this.guests if paths is None or paths & here]
        spare = prompts.diff_room - sum(len(piece.text) + 2 for piece in pieces)
        room = min(spare, self._options.surroundings)
        pieces = surrounded(pieces, self._dossier, self._source, room)
        callers = prompts.fitting(callers_to_open(pieces, self._dossier, self._source))
        return Pass(name, this, [this.lens, *guests], prompts, pieces, callers)


def _within(lens: Lens, files: list[ChangedFile]) -> Paths:
    if not lens.head.paths:
        return None
    matches = matcher(lens.head.paths, lens.origin)
    return frozenset(file.path for file in files if matches(file.path) or matches(file.old_path))
