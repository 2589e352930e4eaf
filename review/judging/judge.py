"""The second stage: plan, have the models read, and say how far the result can be trusted.

Invariant: the outcome is complete only if nothing went wrong. Every way in which a defect could
have gone unreported, short of the model overlooking it, is listed as a problem.
"""

from collections.abc import Iterable

from msgspec.structs import replace

from ...agent.model import ModelError
from ...agent.settings import ModelSettings
from ...indexer.base.config import Config
from ...indexer.base.events import Event, Listener
from ...indexer.base.text import plural
from ..files import ChangedFile
from ..findings import UNUSABLE, Dropped, Finding, parted
from ..gathering.gather import Dossier
from ..report import Coverage, FileCoverage, Judgement, PlanReport, Review, Statement
from ..settings import ReviewSettings
from ..source import Source
from .answers import SurveyAnswer
from .asking import Asker, toolbox_for
from .coverage import best_of, shortfalls, summed
from .cut import is_off, sort_out
from .earlier import Remainder, remainder, setup_of
from .grounding import said
from .groups import Splitter
from .merge import across_passes, without_repeats
from .passes import Reviewed, Runner
from .pieces import piece_of
from .plan import Plan, Planner
from .prompt import Prompts
from .suggestions import checked
from .team import CHEAP, Team

_CHOSEN = 3  # lenses that a model may add
_CLAIMS = 12
_STRONGEST_FIRST = ("contradicted", "confirmed", "unverified")


class Judge:
    def __init__(
        self, dossier: Dossier, source: Source, team: Team, config: Config, listener: Listener
    ) -> None:
        self._dossier, self._source, self._team = dossier, source, team
        self._config, self._listener = config, listener
        self._settings = config.section(ReviewSettings)
        self._options = self._settings.review
        toolbox = toolbox_for(dossier, source, self._options.tools)
        self._asker = Asker(toolbox, config.section(ModelSettings), listener)
        self._splitter = Splitter(dossier, source)
        self._notes: list[str] = []

    @property
    def model_errors(self) -> tuple[ModelError, ...]:
        return tuple(self._asker.errors)

    def judgement(self, earlier: Review | None) -> Judgement:
        if not self._dossier.sent:
            note = "No changed file is of a kind that a model is sent."
            return Judgement("skipped", notes=[note])
        models = [self._team.label(seat) for seat in self._team.reviewers]
        setup = setup_of(self._dossier, self._settings, models)
        if self._dossier.change.is_replay or not self._options.incremental:
            earlier = None
        rest = remainder(self._dossier, self._source, self._splitter, earlier, setup)
        self._dossier = replace(self._dossier, earlier=list(rest.open))
        chosen = self._survey(rest.files)
        planner = self._planner()
        plan = planner.plan(rest.files, chosen)
        runner = Runner(self._dossier, self._source, self._team, self._settings, self._asker)
        go_on = self._options.continuation and not plan.downshifted
        reviewed = runner.review(plan.passes, planner, go_on)
        talks = [talk for each in reviewed for talk in each.talks]
        problems = [*plan.problems, *(talk.problem for talk in talks if talk.problem)]
        answered = any(talk.answer for talk in talks) or not (talks or problems or plan.unreviewed)
        findings, dropped = self._findings(reviewed, rest, runner, problems)
        coverage = _coverage(plan.unreviewed | runner.unfitted, reviewed, rest)
        if answered or not (plan.passes or plan.problems):
            problems += shortfalls(coverage, must_read=self._options.tools != "none")
        problems += self._unbacked(findings, dropped)
        return Judgement(
            "failed" if not answered else "partial" if problems else "complete",
            _summary(reviewed, rest),
            list(dict.fromkeys(problems)),
            [*self._notes, *_cut_lenses(plan)],
            findings,
            dropped,
            coverage,
            self._asker.usages(),
            self._asker.exchanges(),
            self._claims(reviewed, rest),
            self._file_summaries(reviewed, rest),
            PlanReport(
                plan.size,
                list(filter(None, [rest.reason, *plan.reasons])),
                [planner.described(each.step) for each in reviewed],
                self._dossier.brief,
                rest.earlier.change.head.commit if rest.earlier else "",
                setup,
            ),
            self._dossier.context.with_cuts(
                passage
                for each in reviewed
                for passage in each.step.prompts.cut_passages(each.step.paths)
            ),
        )

    def _planner(self) -> Planner:
        return Planner(self._dossier, self._source, self._team, self._settings, self._splitter)

    def _survey(self, files: list[ChangedFile]) -> list[str]:
        """Get the brief and the model's choice of lenses. The review does without if it must."""
        options, dossier = self._options, self._dossier
        if not (files and (options.brief or options.choose_lenses)) or self._planner().is_huge(
            files
        ):
            return []
        seat = self._team.tier(CHEAP) or self._team.reviewers[0]
        offered = {
            name: lens
            for name, lens in dossier.lenses.items()
            if options.choose_lenses and name not in options.lenses and not lens.skill
        }
        paths = {file.path for file in files}
        pieces = [piece_of(diff, self._source) for diff in dossier.diffs if diff.path in paths]
        try:
            prompts = Prompts(dossier, self._settings, self._team.room(seat))
        except ModelError as error:
            self._notes.append(f"The review went on without a survey: {error}")
            return []
        prompt = prompts.survey(pieces, list(offered.values()))
        talk = self._asker.ask(self._team.model(seat), "survey", prompt, SurveyAnswer, tools=())
        if not talk.answer:
            self._notes.append(f"The review went on without a survey: {talk.problem}")
            return []
        if options.brief:
            self._dossier = replace(dossier, brief=said(talk.answer.brief, 3000))
        return [name for name in dict.fromkeys(talk.answer.lenses) if name in offered][:_CHOSEN]

    def _findings(
        self, reviewed: list[Reviewed], rest: Remainder, runner: Runner, problems: list[str]
    ) -> tuple[list[Finding], list[Dropped]]:
        told = [parted(each.results) for each in reviewed]
        dropped = [each for _, unfounded in told for each in unfounded]
        passes = [found for found, _ in told]
        if self._options.verify:
            # An earlier finding goes by a ruling, not because a model overlooked it this time.
            retold = {each.id for found in passes for each in found}
            passes.append([each for each in rest.open if each.id not in retold])
        kept, repeated = parted(across_passes(passes))
        dropped += repeated
        dropped += [Dropped.of(f, "category off") for f in kept if is_off(f, self._options)]
        kept = [each for each in kept if not is_off(each, self._options)]
        if kept and self._options.verify:
            first = reviewed[0].step.round.seat if reviewed else self._team.reviewers[0]
            answering = (each.step.round.seat for each in reviewed if each.talks[0].answer)
            verified = runner.verify(kept, self._team.verifier or next(answering, first))
            kept, rejected = parted(verified.results)
            dropped += rejected
            problems += [verified.problem] * bool(verified.problem)
            if unchecked := sum(each.confirmation is None for each in kept):
                problems.append(f"Verification gave no ruling on {plural(unchecked, 'finding')}.")
        if any(each.suggestion for each in kept):
            trying = Event("suggestions", "Trying the suggested changes")
            self._listener(trying)
            kept = [checked(each, self._source, self._config) for each in kept]
            self._listener(trying._replace(finished=True))
        findings, repeated = parted(without_repeats([*kept, *rest.kept], self._dossier.findings))
        return findings, [*dropped, *repeated]

    def _unbacked(self, findings: list[Finding], dropped: list[Dropped]) -> list[str]:
        """A finding with false citations may have been true, so the review is not clean."""
        lost = sum(each.reason in UNUSABLE for each in dropped)
        quiet, models = self._dossier.quiet_lenses, len(self._team.reviewers)
        if lost and not sort_out(findings, self._options, quiet, models).findings:
            return [f"The model reported {plural(lost, 'finding')} that it did not back."]
        return []

    def _claims(self, reviewed: list[Reviewed], rest: Remainder) -> list[Statement]:
        claims = [*(claim for each in reviewed for claim in each.claims), *rest.claims]
        change = self._dossier.change
        if not ((change.pull and change.pull.description) or self._dossier.context.of("issues")):
            # That a change does what its title says is no news.
            claims = [each for each in claims if change.title and each.verdict == "contradicted"]
        return _distinct(claims)

    def _file_summaries(self, reviewed: list[Reviewed], rest: Remainder) -> dict[str, str]:
        kept = {file.path: file.summary for file in (rest.earlier.files if rest.earlier else ())}
        return kept | {
            self._dossier.path_on("new", entry.path.strip()): said(entry.change, 160)
            for each in reversed(reviewed)
            if each.talks[0].answer
            for entry in each.talks[0].answer.files
            if entry.change.strip()
        }


def _summary(reviewed: list[Reviewed], rest: Remainder) -> str:
    """From one round, as the others would only say it again. A part of a change keeps the old."""
    answered = [(each.step.round, answer) for each in reviewed if (answer := each.talks[0].answer)]
    if rest.earlier and rest.coverage:
        return rest.earlier.summary
    parts = (answer.summary for this, answer in answered if this is answered[0][0])
    return said(" ".join(dict.fromkeys(parts)))


def _distinct(claims: Iterable[Statement]) -> list[Statement]:
    found: dict[str, Statement] = {}
    for claim in sorted(claims, key=lambda claim: _STRONGEST_FIRST.index(claim.verdict)):
        found.setdefault("".join(filter(str.isalnum, claim.text.casefold())), claim)
    return [claim for key, claim in found.items() if key][:_CLAIMS]


def _cut_lenses(plan: Plan) -> list[str]:
    cut = (step.lenses for step in plan.passes if step.prompts.cuts_focus(step.lenses))
    names = dict.fromkeys(max(lenses, key=lambda lens: len(lens.text)).name for lenses in cut)
    return [f"The lens {name} is too long, so the model saw only its start." for name in names]


def _coverage(unplanned: dict[str, str], reviewed: list[Reviewed], rest: Remainder) -> Coverage:
    rounds: dict[int, list[FileCoverage]] = {}
    for each in reviewed:
        if each.step.round.leads:  # A file that only a narrow lens saw has had no review.
            rounds.setdefault(id(each.step.round), []).extend(each.reading.files)
    left_out = [FileCoverage(path, "unreviewed", why) for path, why in unplanned.items()]
    return summed(
        [*left_out, *best_of(rounds.values()), *rest.coverage],
        [*rest.callers, *(caller for each in reviewed for caller in each.reading.callers)],
    )
