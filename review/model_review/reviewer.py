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
from ..files import NOTHING_TO_SEND, ChangedFile
from ..findings import UNUSABLE, DroppedFinding, Finding, split_dropped
from ..gathering.gather import ReviewInput
from ..report import Claim, Coverage, FileCoverage, ModelResult, Outcome, PlanReport, Review
from ..settings import ReviewSettings
from ..source import SourceReader
from ..thresholds import apply_thresholds, is_off
from .answers import SurveyAnswer
from .citations import clean_model_text
from .client import ModelClient, toolbox_for
from .coverage import best_of, combine_coverage, shortfalls
from .diff_chunks import chunk_of
from .incremental import IncrementalPlan, plan_incremental, setup_digest
from .merge import across_passes, told_apart, with_links_checked, without_repeats
from .models import CHEAP, ModelRef, ReviewModels
from .passes import PassResult, PassRunner
from .plan import Plan, Planner
from .prompt import Prompts
from .slices import DiffSlicer
from .suggestions import check_suggestion

_CHOSEN = 3  # lenses that a model may add
_DESCRIBED_FILES = 4
_CLAIMS = 12
_STRONGEST_FIRST = ("contradicted", "confirmed", "unverified")


class ModelReviewer:
    def __init__(
        self,
        inputs: ReviewInput,
        source: SourceReader,
        models: ReviewModels,
        config: Config,
        listener: Listener,
    ) -> None:
        self._inputs, self._source, self._models = inputs, source, models
        self._config, self._listener = config, listener
        self._settings = config.section(ReviewSettings)
        self._options = self._settings.review
        toolbox = toolbox_for(inputs, source, self._options.tools)
        self._client = ModelClient(toolbox, config.section(ModelSettings), listener)
        self._slicer = DiffSlicer(inputs, source)
        self._notes: list[str] = []

    @property
    def model_errors(self) -> tuple[ModelError, ...]:
        return tuple(self._client.errors)

    def review(self, earlier: Review | None) -> ModelResult:
        if not self._inputs.sent:
            return ModelResult("skipped", notes=[NOTHING_TO_SEND])
        model_names = [self._models.label(choice) for choice in self._models.reviewers]
        setup = setup_digest(self._inputs, self._settings, model_names)
        if self._inputs.change.is_replay or not self._options.incremental:
            earlier = None
        incremental = plan_incremental(self._inputs, self._source, self._slicer, earlier, setup)
        self._inputs = replace(self._inputs, earlier=list(incremental.open))
        chosen_lenses = self._survey(incremental.files)

        planner = self._planner()
        plan = planner.plan(incremental.files, chosen_lenses)
        runner = PassRunner(self._inputs, self._source, self._models, self._settings, self._client)
        continuation = self._options.continuation and not plan.is_reduced
        reviewed = runner.review(plan.passes, planner, continuation)

        problems, has_failed = _problems_of(plan, reviewed)
        findings, dropped = self._findings(reviewed, incremental, runner, problems)
        coverage = _coverage(plan.unreviewed | runner.unfitted, reviewed, incremental)
        if not has_failed or not (plan.passes or plan.problems):
            problems += shortfalls(coverage, must_read=self._options.tools != "none")
        problems += self._unbacked(findings, dropped)
        outcome: Outcome = "partial" if problems else "complete"

        steps = [each.step for each in reviewed]
        cut = (passage for step in steps for passage in step.prompts.cut_passages(step.paths))
        return ModelResult(
            outcome="failed" if has_failed else outcome,
            summary=_summary(reviewed, self._inputs.sent, incremental),
            problems=list(dict.fromkeys(problems)),
            notes=[*self._notes, *_cut_lenses(plan)],
            findings=findings,
            dropped=dropped,
            coverage=coverage,
            passes=self._client.usages(),
            exchanges=self._client.exchanges(),
            claims=self._claims(reviewed, incremental),
            file_summaries=self._file_summaries(reviewed, incremental),
            plan=PlanReport(
                size=plan.size,
                reasons=list(filter(None, [incremental.reason, *plan.reasons])),
                passes=[planner.described(step) for step in steps],
                brief=self._inputs.brief,
                since=incremental.earlier.change.head.commit if incremental.earlier else "",
                setup=setup,
            ),
            context=self._inputs.context.with_cuts(cut),
        )

    def _planner(self) -> Planner:
        return Planner(self._inputs, self._source, self._models, self._settings, self._slicer)

    def _survey(self, files: list[ChangedFile]) -> list[str]:
        """Have a model write the brief and choose lenses. If that fails, the review goes on."""
        options, inputs = self._options, self._inputs
        is_wanted = options.brief or options.choose_lenses
        if not (files and is_wanted) or self._planner().is_huge(files):
            return []
        choice = self._models.tier(CHEAP) or self._models.reviewers[0]
        offered = {
            name: lens
            for name, lens in inputs.lenses.items()
            if options.choose_lenses and name not in options.lenses and not lens.skill
        }
        paths = {file.path for file in files}
        chunks = [chunk_of(diff, self._source) for diff in inputs.diffs if diff.path in paths]
        try:
            prompts = Prompts(inputs, self._settings, self._models.room(choice))
        except ModelError as error:
            self._notes.append(f"The review went on without a survey: {error}")
            return []
        prompt = prompts.survey(chunks, list(offered.values()))
        conversation = self._client.ask(
            self._models.model(choice), "survey", prompt, SurveyAnswer, tools=()
        )
        if not conversation.answer:
            self._notes.append(f"The review went on without a survey: {conversation.problem}")
            return []
        if options.brief:
            self._inputs = replace(inputs, brief=clean_model_text(conversation.answer.brief, 3000))
        chosen = [name for name in dict.fromkeys(conversation.answer.lenses) if name in offered]
        return chosen[:_CHOSEN]

    def _findings(
        self,
        reviewed: list[PassResult],
        incremental: IncrementalPlan,
        runner: PassRunner,
        problems: list[str],
    ) -> tuple[list[Finding], list[DroppedFinding]]:
        """Merge, verify and check what the passes reported. It adds to `problems`."""
        kept, dropped = self._merged(reviewed, incremental)
        if kept and self._options.verify:
            verified = runner.verify(kept, self._verifier(reviewed))
            kept, rejected = split_dropped(verified.results)
            dropped += rejected
            if verified.problem:
                problems.append(verified.problem)
            if unchecked := sum(each.confirmation is None for each in kept):
                problems.append(f"Verification gave no ruling on {plural(unchecked, 'finding')}.")
        if any(each.suggestion for each in kept):
            trying = Event("suggestions", "Trying the suggested changes")
            self._listener(trying)
            kept = [check_suggestion(each, self._source, self._config) for each in kept]
            self._listener(trying._replace(finished=True))
        distinct = without_repeats(
            [*kept, *incremental.kept], self._inputs.findings, self._source.repo
        )
        findings, repeated = split_dropped(distinct)
        return with_links_checked(findings), [*dropped, *repeated]

    def _merged(
        self, reviewed: list[PassResult], incremental: IncrementalPlan
    ) -> tuple[list[Finding], list[DroppedFinding]]:
        by_pass, dropped = [], []
        for each in reviewed:
            found, unfounded = split_dropped(each.results)
            by_pass.append(found)
            dropped += unfounded
        if self._options.verify:
            by_pass = told_apart(by_pass)
            # The verifier rules on an earlier finding, even if no pass reported it this time.
            reported = {each.id for found in by_pass for each in found}
            by_pass.append([each for each in incremental.open if each.id not in reported])
        else:
            # Two passes may word one fault differently, which only the verifier can tell.
            by_pass = [told_apart([found])[0] for found in by_pass]
        merged, repeated = split_dropped(across_passes(by_pass, self._source.repo))
        dropped += repeated
        kept = []
        for finding in merged:
            if is_off(finding, self._options):
                dropped.append(DroppedFinding.of(finding, "category off"))
            else:
                kept.append(finding)
        return kept, dropped

    def _verifier(self, reviewed: list[PassResult]) -> ModelRef:
        """The configured one, or else the first reviewer that answered."""
        if self._models.verifier:
            return self._models.verifier
        answering = [each for each in reviewed if each.conversations[0].answer] or reviewed
        return answering[0].step.lens_run.choice if answering else self._models.reviewers[0]

    def _unbacked(self, findings: list[Finding], dropped: list[DroppedFinding]) -> list[str]:
        """A finding with false citations may have been true, so the review is not clean."""
        lost = sum(each.reason in UNUSABLE for each in dropped)
        quiet, reviewers = self._inputs.quiet_lenses, len(self._models.reviewers)
        if lost and not apply_thresholds(findings, self._options, quiet, reviewers).findings:
            return [f"The model reported {plural(lost, 'finding')} that it did not back."]
        return []

    def _claims(self, reviewed: list[PassResult], incremental: IncrementalPlan) -> list[Claim]:
        claims = [*(claim for each in reviewed for claim in each.claims), *incremental.claims]
        change = self._inputs.change
        if not ((change.pull and change.pull.description) or self._inputs.context.of("issues")):
            # That a change does what its title says is no news.
            claims = [each for each in claims if change.title and each.verdict == "contradicted"]
        return _distinct(claims)

    def _file_summaries(
        self, reviewed: list[PassResult], incremental: IncrementalPlan
    ) -> dict[str, str]:
        kept = {file.path: file.summary for file in _as_before(self._inputs.sent, incremental)}
        return kept | {
            self._inputs.path_on("new", entry.path.strip()): clean_model_text(entry.change, 160)
            for each in reversed(reviewed)
            if each.conversations[0].answer
            for entry in each.conversations[0].answer.files
            if entry.change.strip()
        }


def _problems_of(plan: Plan, reviewed: list[PassResult]) -> tuple[list[str], bool]:
    """What went wrong in planning and in the passes, and whether no model answered at all."""
    conversations = [conversation for each in reviewed for conversation in each.conversations]
    problems = [*plan.problems, *(each.problem for each in conversations if each.problem)]
    had_work = bool(conversations or problems or plan.unreviewed)
    return problems, had_work and not any(each.answer for each in conversations)


def _as_before(files: list[ChangedFile], incremental: IncrementalPlan) -> list[ChangedFile]:
    """The files of the earlier review whose diff is still the same."""
    now = {(file.path, file.fingerprint) for file in files}
    earlier = incremental.earlier.files if incremental.earlier else []
    return [file for file in earlier if (file.path, file.fingerprint) in now]


def _summary(
    reviewed: list[PassResult], files: list[ChangedFile], incremental: IncrementalPlan
) -> str:
    """Taken from one lens run, as others would repeat it.

    The earlier summary is kept only while every diff that it describes is the same. Otherwise the
    files that were not read again are described by their own sentences.
    """
    first_run, parts = None, []
    if incremental.earlier and incremental.coverage:
        same = _as_before(files, incremental)
        if len(same) < sum(not file.left_out for file in incremental.earlier.files):
            skipped = {each.path for each in incremental.coverage}
            sentences = [file.summary for file in same if file.path in skipped and file.summary]
            parts = [f"{each.rstrip('.')}." for each in sentences[:_DESCRIBED_FILES]]
        elif len(same) == len(files):
            return incremental.earlier.summary
        else:
            parts = [incremental.earlier.summary]
    for each in reviewed:
        if answer := each.conversations[0].answer:
            first_run = first_run or each.step.lens_run
            if each.step.lens_run is first_run:
                parts.append(answer.summary)
    return clean_model_text(" ".join(dict.fromkeys(parts)))


def _distinct(claims: Iterable[Claim]) -> list[Claim]:
    found: dict[str, Claim] = {}
    for claim in sorted(claims, key=lambda claim: _STRONGEST_FIRST.index(claim.verdict)):
        found.setdefault("".join(filter(str.isalnum, claim.text.casefold())), claim)
    return [claim for key, claim in found.items() if key][:_CLAIMS]


def _cut_lenses(plan: Plan) -> list[str]:
    cut = (step.lenses for step in plan.passes if step.prompts.cuts_focus(step.lenses))
    names = dict.fromkeys(max(lenses, key=lambda lens: len(lens.text)).name for lenses in cut)
    return [f"The lens {name} is too long, so the model saw only its start." for name in names]


def _coverage(
    unplanned: dict[str, str], reviewed: list[PassResult], incremental: IncrementalPlan
) -> Coverage:
    lens_runs: dict[int, list[FileCoverage]] = {}
    for each in reviewed:
        if each.step.lens_run.leads:  # A file that only a narrow lens saw has had no review.
            lens_runs.setdefault(id(each.step.lens_run), []).extend(each.coverage.files)
    left_out = [FileCoverage(path, "unreviewed", why) for path, why in unplanned.items()]
    return combine_coverage(
        [*left_out, *best_of(lens_runs.values()), *incremental.coverage],
        [*incremental.callers, *(caller for each in reviewed for caller in each.coverage.callers)],
    )
