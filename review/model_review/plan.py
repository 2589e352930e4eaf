"""Choose the passes of a review. A pass is a lens, a model and a slice of the diff.

Invariant: `Plan.reasons` explains every departure from one general pass by the default model. An
added lens shares the general pass where it can, so it costs almost nothing.
"""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from ...agent.model import ContextOverflow, ModelError
from ...agent.tools.page import Fitted
from ...indexer.base.patterns import matcher
from ...indexer.base.text import plural
from ..files import ChangedFile
from ..gathering.gather import ReviewInput
from ..gathering.lens import GENERAL, Lens
from ..report import PlannedPass, Size
from ..settings import ReviewSettings
from ..source import SourceReader
from .diff_chunks import CallerToOpen, DiffChunk
from .models import CHEAP, STRONG, ModelRef, ReviewModels
from .prompt import Prompt, Prompts
from .related_code import with_nearby_code
from .sizing import Escalation, changed_lines, escalations, size_of
from .slices import DiffSlicer

Paths = frozenset[str] | None  # None for the whole change


class LensRun(NamedTuple):
    """One lens and one model over the change. It takes a pass for each slice."""

    lens: Lens
    choice: ModelRef
    leads: bool  # whether it must read all around the change, and not only what concerns its lens
    paths: Paths = None
    shared_lenses: tuple[tuple[Lens, Paths], ...] = ()  # lenses that share it


class Pass(NamedTuple):
    name: str
    lens_run: LensRun
    lenses: list[Lens]  # that of the lens run first
    prompts: Prompts  # sized for its model
    chunks: list[DiffChunk]
    callers: list[CallerToOpen]
    related: Fitted

    @property
    def paths(self) -> list[str]:
        return list(dict.fromkeys(chunk.diff.path for chunk in self.chunks))

    def prompt(self) -> Prompt:
        return self.prompts.review(self.chunks, self.callers, self.related, self.lenses)


class Plan(NamedTuple):
    size: Size
    passes: list[Pass]
    unreviewed: dict[str, str]  # path: why
    reasons: list[str]
    problems: list[str]
    is_reduced: bool


class Planner:
    def __init__(
        self,
        inputs: ReviewInput,
        source: SourceReader,
        models: ReviewModels,
        settings: ReviewSettings,
        slicer: DiffSlicer,
    ) -> None:
        self._inputs, self._source, self._models = inputs, source, models
        self._settings, self._options, self._slicer = settings, settings.review, slicer

    def is_huge(self, files: list[ChangedFile]) -> bool:
        return changed_lines(files) >= self._options.huge

    def plan(self, files: list[ChangedFile], chosen: Sequence[str] = ()) -> Plan:
        """`chosen` are the lenses that a model asked for."""
        reasons: list[str] = []
        huge = self.is_huge(files)
        lens_runs = (
            self._reduced(files, reasons) if huge else self._lens_runs(files, chosen, reasons)
        )
        passes: list[Pass] = []
        unreviewed: dict[str, str] = {}
        problems = []
        for each in lens_runs:
            paths = {file.path for file in files} if each.paths is None else each.paths
            try:
                found, left = self._passes(each, paths, self._name(each, lens_runs))
            except ModelError as error:
                problems.append(str(error))
                continue
            passes += found
            unreviewed |= left
        if (slices := sum(step.lens_run is lens_runs[0] for step in passes)) > 1:
            reasons.append(f"The diff is split along the graph into {slices} slices.")
        return Plan(size_of(files), passes, unreviewed, reasons, problems, huge)

    def smaller(self, step: Pass) -> tuple[list[Pass], dict[str, str]]:
        """The work of a pass that overflowed, in shorter prompts. Empty if none can be made."""
        prompt = step.prompt()
        try:
            prompts = step.prompts.with_room(prompt.size * 2 // 3)
        except ContextOverflow:
            return [], {}
        diffs = [chunk.diff for chunk in step.chunks]
        split = self._slicer.split(diffs, prompts.diff_room, self._options.max_slices)
        passes = [
            self._pass(f"{step.name}, part {number}", step.lens_run, prompts, chunks)
            for number, chunks in enumerate(split.slices, 1)
        ]
        return passes, split.unreviewed

    def described(self, step: Pass) -> PlannedPass:
        lenses = [lens.name for lens in step.lenses]
        return PlannedPass(step.name, lenses, self._models.label(step.lens_run.choice), step.paths)

    def _reduced(self, files: list[ChangedFile], reasons: list[str]) -> list[LensRun]:
        lens = self._inputs.lenses[self._lead(self._options.lenses, files, reasons)]
        cheap = self._models.tier(CHEAP)
        reasons.append(
            f"With {plural(changed_lines(files), 'changed line')} the change is huge, so the "
            f"review is reduced to the {lens.name} lens, {'the `cheap`' if cheap else 'one'} "
            "model, and no continuation."
        )
        return [LensRun(lens, cheap or self._models.reviewers[0], leads=True)]

    def _lead(self, names: Collection[str], files: list[ChangedFile], reasons: list[str]) -> str:
        """The lens that looks for defects in every file. No review goes without one."""
        if GENERAL in names:
            return GENERAL
        for lens in (self._inputs.lenses[name] for name in names):
            paths = _paths_for(lens, files)
            if lens.front_matter.blocking and (paths is None or len(paths) == len(files)):
                return lens.name
        reasons.append("No chosen lens looks for defects in every file, so general is added.")
        return GENERAL

    def _lens_runs(
        self, files: list[ChangedFile], chosen: Sequence[str], reasons: list[str]
    ) -> list[LensRun]:
        lenses = self._inputs.lenses
        separate = self._requested_lenses(files, chosen, reasons)
        lead = next(iter(separate))
        added, choices = self._escalate(files, separate, reasons)
        shared = []
        for name, paths in added.items():
            lens = lenses[name]
            if self._own_model(lens) or not lens.front_matter.blocking:
                separate[name] = paths
            else:
                shared.append((lens, paths))
        if len(choices) > 1:
            reasons.append(f"{len(choices)} models review, and their findings are merged.")
        return [
            LensRun(
                lens=lenses[name],
                choice=choice,
                leads=name == lead,
                paths=paths,
                shared_lenses=tuple(shared) if name == GENERAL else (),
            )
            for name, paths in separate.items()
            for choice in self._own_model(lenses[name]) or choices
        ]

    def _requested_lenses(
        self, files: list[ChangedFile], chosen: Sequence[str], reasons: list[str]
    ) -> dict[str, Paths]:
        """The lenses that get passes of their own, with their files. The leading one is first."""
        lenses = self._inputs.lenses
        skills = [name for name, lens in lenses.items() if lens.skill]
        names = dict.fromkeys((*self._options.lenses, *skills, *chosen))
        requested: dict[str, Paths] = {self._lead(names, files, reasons): None}
        reasons += [f"A model chose the lens {name}." for name in chosen]
        for name in names:
            if name not in requested:
                requested[name] = _paths_for(lenses[name], files)
                if requested[name] == frozenset():
                    reasons.append(f"No changed file is one for the lens {name}.")
        return requested

    def _escalate(
        self, files: list[ChangedFile], requested: Collection[str], reasons: list[str]
    ) -> tuple[dict[str, Paths], list[ModelRef]]:
        """The lenses that size, risk and paths add, and the models that are to review."""
        choices = self._models.reviewers
        strong = self._models.tier(STRONG) if choices == [ModelRef()] else None
        added: dict[str, Paths] = {}
        for escalation in self._escalations(files):
            effects = []
            names = [name for name in escalation.lenses if name not in requested]
            if names and GENERAL in requested:
                if new := [name for name in names if name not in added]:
                    effects.append(f"adds {' and '.join(new)}")
                for name in names:
                    added[name] = _union(added.get(name, frozenset()), escalation.paths)
            if escalation.strong and strong:
                choices = [strong]
                effects.append("raises the tier to `strong`")
            if effects:
                reasons.append(f"{escalation.cause}, which {' and '.join(effects)}.")
        return added, choices

    def _escalations(self, files: list[ChangedFile]) -> list[Escalation]:
        found = list(escalations(self._inputs, files, self._options)) if self._options.adapt else []
        for lens in self._inputs.lenses.values():
            if paths := _paths_for(lens, files):
                cause = f"A changed file matches the paths in {lens.origin}"
                found.append(Escalation(cause, (lens.name,), paths))
        return found

    def _own_model(self, lens: Lens) -> list[ModelRef]:
        named = self._options.lens_models.get(lens.name)
        choice = ModelRef(named) if named else self._models.tier(lens.front_matter.tier)
        return [choice] if choice else []

    def _name(self, lens_run: LensRun, lens_runs: list[LensRun]) -> str:
        name = "review" if lens_run.lens.name == GENERAL else f"review for {lens_run.lens.name}"
        several = sum(each.lens is lens_run.lens for each in lens_runs) > 1
        return f"{name} by {lens_run.choice.name}" if several else name

    def _passes(
        self, lens_run: LensRun, paths: set[str] | frozenset[str], name: str
    ) -> tuple[list[Pass], dict[str, str]]:
        lenses = [lens_run.lens, *(lens for lens, _ in lens_run.shared_lenses)]
        prompts = Prompts(self._inputs, self._settings, self._models.room(lens_run.choice), lenses)
        slices, unreviewed = self._slicer.split(
            [diff for diff in self._inputs.diffs if diff.path in paths],
            min(prompts.diff_room, self._options.slice_size),
            self._options.max_slices,
            for_attention=lens_run.leads and self._options.adapt,
        )
        passes = []
        for number, chunks in enumerate(slices, 1):
            numbered = f"{name} {number}/{len(slices)}" if len(slices) > 1 else name
            passes.append(self._pass(numbered, lens_run, prompts, chunks))
        return passes, unreviewed

    def _pass(
        self, name: str, lens_run: LensRun, prompts: Prompts, chunks: list[DiffChunk]
    ) -> Pass:
        here = {chunk.diff.path for chunk in chunks}
        shared_lenses = [
            lens for lens, paths in lens_run.shared_lenses if paths is None or paths & here
        ]
        spare = prompts.diff_room - sum(len(chunk.text) + 2 for chunk in chunks)
        chunks, callers, related = with_nearby_code(
            chunks, self._inputs, self._source, self._options.surroundings, spare
        )
        callers = prompts.fitting(callers)
        return Pass(
            name, lens_run, [lens_run.lens, *shared_lenses], prompts, chunks, callers, related
        )


def _paths_for(lens: Lens, files: list[ChangedFile]) -> Paths:
    if not lens.front_matter.paths:
        return None
    matches = matcher(lens.front_matter.paths, lens.origin)
    return frozenset(file.path for file in files if matches(file.path) or matches(file.old_path))


def _union(one: Paths, other: Paths) -> Paths:
    return None if one is None or other is None else one | other
