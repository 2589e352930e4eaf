"""The second stage: run the passes, check what they report, and say how far it can be trusted.

Invariant: the outcome is complete only if nothing went wrong. Every way in which a defect could
have gone unreported, short of the model overlooking it, is listed as a problem.
"""

from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple, TypeVar

from msgspec.structs import replace

from ..agent.model import Model, ModelError
from ..agent.providers.settings import ModelSettings
from ..agent.tools.toolbox import Toolbox
from ..indexer.base.config import Config
from ..indexer.base.events import Listener
from ..indexer.base.text import plural
from .answers import ReviewAnswer, VerifyAnswer
from .asking import Asker, Conversation
from .coverage import Reading, summed
from .findings import UNUSABLE, Dropped, Finding, ranked
from .gather import RULES_FILE, Dossier
from .grounding import Grounds, said
from .plan import Pass, Plan, make_plan
from .report import Coverage, FileCoverage, Judgement
from .settings import ReviewSettings
from .source import Source
from .verify import hunks_of, ruled

Job = TypeVar("Job")
Done = TypeVar("Done")

_THREADS = 8  # the provider's lane decides how many of them really run
_NAMED = 5  # files that a problem names; the coverage lists them all


class Reviewed(NamedTuple):
    talks: list[Conversation[ReviewAnswer]]
    results: list[Finding | Dropped]
    reading: Reading


class Verified(NamedTuple):
    talk: Conversation[VerifyAnswer]
    results: list[Finding | Dropped]


class Judge:
    def __init__(
        self, dossier: Dossier, source: Source, model: Model, config: Config, listener: Listener
    ) -> None:
        self._dossier, self._source, self._model = dossier, source, model
        self._options = config.section(ReviewSettings).review
        toolbox = Toolbox(source.head, source.base, dossier.diffs, self._options.tools)
        self._asker = Asker(toolbox, config.section(ModelSettings), listener)

    def judgement(self) -> Judgement:
        if all(file.left_out for file in self._dossier.files):
            note = "No changed file is of a kind that a model is sent."
            return Judgement("complete" if self._dossier.findings else "skipped", notes=[note])
        try:
            plan = make_plan(self._dossier, self._source, self._model, self._options)
        except ModelError as error:
            return Judgement("failed", problems=[str(error)])
        reviewed = self._each(self._review, plan.passes)
        claims, dropped = _parted(result for each in reviewed for result in each.results)
        verified = self._verify(plan.passes[0], claims) if claims and self._options.verify else []
        if verified:
            claims, rejected = _parted(result for each in verified for result in each.results)
            dropped += rejected
        findings, repeated = _parted(_without_repeats(claims, self._dossier.findings))
        coverage = _coverage(plan, reviewed)

        passes = [talk for each in reviewed for talk in each.talks]
        talks = [*passes, *(each.talk for each in verified)]
        answers = [talk.answer for talk in passes if talk.answer]
        problems = [*dict.fromkeys(talk.problem for talk in talks if talk.problem)]
        if answers or not plan.passes:
            problems += _shortfalls(coverage, any(talk.opened for talk in passes))
        if verified and (unchecked := sum(each.confirmation is None for each in findings)):
            problems.append(f"Verification gave no ruling on {plural(unchecked, 'finding')}.")
        if not findings and (lost := sum(each.reason in UNUSABLE for each in dropped)):
            problems.append(f"The model reported {plural(lost, 'finding')} that it did not back.")
        cut = any(step.prompts.rules_cut for step in plan.passes)
        firsts = (each.talks[0].answer for each in reviewed)
        return Judgement(
            "failed" if not answers else "partial" if problems else "complete",
            said(" ".join(dict.fromkeys(answer.summary for answer in firsts if answer))),
            problems,
            [f"{RULES_FILE} is too long, so the model saw only its start."] * cut,
            findings,
            [*dropped, *repeated],
            coverage,
            [talk.usage for talk in talks if talk.usage],
        )

    def _review(self, step: Pass) -> Reviewed:
        prompt = step.prompts.review(step.pieces, step.callers)
        talks = [self._asker.ask(step.model, step.name, prompt, ReviewAnswer)]
        results, reading = self._grounded(step, talks[0]), Reading(step, talks)
        found, dropped = _parted(results)
        if self._options.continuation and talks[0].answer and (dropped or reading.falls_short()):
            again = [f"mend or withdraw `{each.title}`: {each.detail}" for each in dropped]
            prompt = step.prompts.continuation(step.pieces, found, [*again, *reading.left_to_do()])
            name = step.name.replace("review", "continuation")
            talks.append(self._asker.ask(step.model, name, prompt, ReviewAnswer))
            more = self._grounded(step, talks[1])
            retold = {each.title for each in more}
            results = [*found, *(each for each in dropped if each.title not in retold), *more]
        return Reviewed(talks, results, Reading(step, talks))

    def _grounded(self, step: Pass, talk: Conversation[ReviewAnswer]) -> list[Finding | Dropped]:
        grounds = Grounds(self._dossier, self._source, talk.ledger)
        claims = talk.answer.findings if talk.answer else []
        return [grounds.finding(claim, step.lens.name, talk.model) for claim in claims]

    def _verify(self, step: Pass, claims: list[Finding]) -> list[Verified]:
        size = step.prompts.claims_at_once
        batches = [claims[start : start + size] for start in range(0, len(claims), size)]

        def verify(number: int) -> Verified:
            batch = batches[number]
            name = f"verify {number + 1}/{len(batches)}" if len(batches) > 1 else "verify"
            prompt = step.prompts.verification(batch, hunks_of(batch, self._dossier, self._source))
            talk = self._asker.ask(step.model, name, prompt, VerifyAnswer)
            grounds = Grounds(self._dossier, self._source, talk.ledger)
            rulings = talk.answer.rulings if talk.answer else []
            results = [
                ruled(claim, [ruling for ruling in rulings if ruling.claim == place], grounds)
                for place, claim in enumerate(batch, 1)
            ]
            return Verified(talk, results)

        return self._each(verify, range(len(batches)))

    def _each(self, work: Callable[[Job], Done], jobs: Sequence[Job]) -> list[Done]:
        with ThreadPoolExecutor(_THREADS) as pool:
            try:
                return list(pool.map(work, jobs))
            except BaseException:
                self._model.close()  # or leaving the pool would wait for every pass
                raise


def _parted(results: Iterable[Finding | Dropped]) -> tuple[list[Finding], list[Dropped]]:
    kept, dropped = [], []
    for result in results:
        (kept if isinstance(result, Finding) else dropped).append(result)
    return kept, dropped


def _without_repeats(claims: list[Finding], shown: list[Finding]) -> list[Finding | Dropped]:
    """Of findings with one identity the gravest stays, and cites the places of the others."""
    broken = {(at.side, at.path, at.line) for each in shown for at in (each, *each.evidence)}
    kept: dict[str, Finding] = {}
    dropped = []
    for claim in ranked(claims):
        if first := kept.get(claim.id):
            evidence = list(dict.fromkeys([*first.evidence, *claim.evidence]))
            kept[claim.id] = replace(first, evidence=evidence)
        elif (
            (claim.side, claim.path, claim.line) not in broken
            or claim.category != "compatibility"
            or claim.severity == "P0"
        ):
            kept[claim.id] = claim
            continue
        dropped.append(Dropped.of(claim, "duplicate"))
    return [*kept.values(), *dropped]


def _coverage(plan: Plan, reviewed: list[Reviewed]) -> Coverage:
    unplanned = [FileCoverage(path, "unreviewed", why) for path, why in plan.unreviewed.items()]
    return summed(
        [*unplanned, *(file for each in reviewed for file in each.reading.files)],
        [caller for each in reviewed for caller in each.reading.callers],
    )


def _shortfalls(coverage: Coverage, opened: bool) -> list[str]:
    if paths := [file.path for file in coverage.files if file.state == "unreviewed"]:
        rest = f" and {len(paths) - _NAMED:,} more" if len(paths) > _NAMED else ""
        return [f"Not reviewed, or not in full: {', '.join(paths[:_NAMED])}{rest}."]
    if coverage.level == "low" and not opened:
        return ["The model opened none of the code around the change."]
    return []
