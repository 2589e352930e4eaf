"""Run the passes and the verification side by side, and check what each reports.

Invariant: a prompt that overflows the model's context is asked again in shorter ones before it
counts as a failure.
"""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple, TypeVar

from ...agent.model import ContextOverflow, ModelError
from ..findings import DroppedFinding, Finding, split_dropped
from ..gathering.gather import ReviewInput
from ..report import Claim
from ..settings import ReviewSettings
from ..source import SourceReader
from .answers import ReviewAnswer, VerifyAnswer
from .citations import CitationChecker
from .client import ConversationResult, ModelClient
from .continuation import Continuation
from .coverage import PassCoverage
from .models import ModelRef, ReviewModels
from .plan import Pass, Planner
from .prompt import Prompts
from .suggestions import with_suggestion
from .verify import apply_verifications, batches_of, excerpts_of

Job = TypeVar("Job")
Done = TypeVar("Done")

_THREADS = 32  # each provider's concurrency limit decides how many really run
_SHRINKINGS = 3


class PassResult(NamedTuple):
    step: Pass
    conversations: list[ConversationResult[ReviewAnswer]]
    results: list[Finding | DroppedFinding]
    claims: list[Claim]
    coverage: PassCoverage


class VerifyResult(NamedTuple):
    results: list[Finding | DroppedFinding]
    problem: str


class PassRunner:
    def __init__(
        self,
        inputs: ReviewInput,
        source: SourceReader,
        models: ReviewModels,
        settings: ReviewSettings,
        client: ModelClient,
    ) -> None:
        self._inputs, self._source, self._models = inputs, source, models
        self._settings, self._options, self._client = settings, settings.review, client
        self.unfitted: dict[str, str] = {}  # files that a shorter prompt had no room for

    def review(self, steps: list[Pass], planner: Planner, continuation: bool) -> list[PassResult]:
        done: list[PassResult] = []
        for shrinkings in range(_SHRINKINGS + 1):
            shorter_steps: list[Pass] = []
            for result in self._each(lambda step: self._review(step, continuation), steps):
                shorter = []
                if result.conversations[0].overflowed and shrinkings < _SHRINKINGS:
                    shorter, unfitted = planner.smaller(result.step)
                    self.unfitted |= unfitted
                if shorter:
                    shorter_steps += shorter
                else:
                    done.append(result)
            steps = shorter_steps
        return done

    def verify(self, findings: list[Finding], choice: ModelRef) -> VerifyResult:
        try:
            prompts = Prompts(self._inputs, self._settings, self._models.room(choice))
        except ModelError as error:
            return VerifyResult([*findings], f"verify: {error}")
        batches = batches_of(findings, prompts.findings_at_once)

        def verify(number: int) -> VerifyResult:
            name = f"verify {number + 1}/{len(batches)}" if len(batches) > 1 else "verify"
            return self._verify(name, batches[number], choice, prompts, _SHRINKINGS)

        return _together(self._each(verify, range(len(batches))))

    def _review(self, step: Pass, continuation: bool) -> PassResult:
        model, tools = self._models.model(step.lens_run.choice), self._options.tools
        conversations = [self._client.ask(model, step.name, step.prompt(), ReviewAnswer)]
        results = self._checked_findings(step, conversations[0])
        coverage = PassCoverage(step, conversations, self._source, tools)
        found, dropped = split_dropped(results)
        short = coverage.falls_short()
        if continuation and conversations[0].answer and (dropped or short):
            room = min(self._options.surroundings, step.prompts.diff_room // 2)
            rest = Continuation(step, self._inputs, self._source, room)
            rest.add_discarded(dropped, conversations[0].answer.findings)
            if short:
                rest.add_gaps(coverage)
            prompt = rest.prompt(found)
            name = step.name.replace("review", "continuation", 1)
            conversations.append(self._client.ask(model, name, prompt, ReviewAnswer))
            more = self._checked_findings(step, conversations[1])
            reported_again = {each.title for each in more}
            results = [
                *found,
                *(each for each in dropped if each.title not in reported_again),
                *more,
            ]
        claims = [
            self._checker(conversation).claim(claim)
            for conversation in conversations
            for claim in (conversation.answer.claims if conversation.answer else ())
        ]
        if len(conversations) > 1:
            coverage = PassCoverage(step, conversations, self._source, tools)
        return PassResult(step, conversations, results, claims, coverage)

    def _checker(
        self, conversation: ConversationResult[ReviewAnswer] | ConversationResult[VerifyAnswer]
    ) -> CitationChecker:
        return CitationChecker(self._inputs, self._source, conversation.ledger)

    def _checked_findings(
        self, step: Pass, conversation: ConversationResult[ReviewAnswer]
    ) -> list[Finding | DroppedFinding]:
        checker, results = self._checker(conversation), []
        for reported in conversation.answer.findings if conversation.answer else ():
            lead, *shared = step.lenses
            lens = next((e for e in shared if e.front_matter.category == reported.category), lead)
            result = checker.finding(reported, lens.name, conversation.model)
            if isinstance(result, Finding) and self._options.suggestions:
                result = with_suggestion(
                    result, reported.old_lines, reported.new_lines, self._inputs.diffs
                )
            results.append(result)
        return results

    def _verify(
        self, name: str, batch: list[Finding], choice: ModelRef, prompts: Prompts, left: int
    ) -> VerifyResult:
        excerpts = excerpts_of(batch, self._inputs, self._source, self._options.surroundings)
        prompt = prompts.verification(batch, excerpts)
        conversation = self._client.ask(self._models.model(choice), name, prompt, VerifyAnswer)
        if conversation.overflowed and left:
            try:
                prompts = prompts.with_room(prompt.size * 2 // 3)
            except ContextOverflow:
                if len(batch) == 1:  # Neither the prompt nor the batch can shrink.
                    left = 0
            halves = filter(None, (batch[: len(batch) // 2], batch[len(batch) // 2 :]))
            if left:
                return _together(
                    [
                        self._verify(f"{name}, part {number}", half, choice, prompts, left - 1)
                        for number, half in enumerate(halves, 1)
                    ]
                )
        rulings = conversation.answer.rulings if conversation.answer else []
        return VerifyResult(
            apply_verifications(batch, rulings, self._checker(conversation)), conversation.problem
        )

    def _each(self, work: Callable[[Job], Done], jobs: Sequence[Job]) -> list[Done]:
        with ThreadPoolExecutor(_THREADS) as pool:
            try:
                return list(pool.map(work, jobs))
            except BaseException:
                self._models.close()  # or leaving the pool would wait for every pass
                raise


def _together(parts: list[VerifyResult]) -> VerifyResult:
    problems = dict.fromkeys(part.problem for part in parts if part.problem)
    return VerifyResult([each for part in parts for each in part.results], " ".join(problems))
