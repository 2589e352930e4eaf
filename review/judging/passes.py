"""Run the passes and the verification side by side, and check what each reports.

Invariant: a prompt that overflows the model's context is asked again in shorter ones before it
counts as a failure.
"""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple, TypeVar

from ...agent.model import ContextOverflow, ModelError
from ..findings import Dropped, Finding, parted
from ..gathering.gather import Dossier
from ..report import Statement
from ..settings import ReviewSettings
from ..source import Source
from .answers import ReviewAnswer, VerifyAnswer
from .asking import Asker, Conversation
from .coverage import Reading
from .grounding import Grounds
from .plan import Pass, Planner
from .prompt import Prompts
from .suggestions import proposed
from .team import Seat, Team
from .verify import excerpts_of, hunks_of, ruled

Job = TypeVar("Job")
Done = TypeVar("Done")

_THREADS = 32  # each provider's lane decides how many of them really run
_SHRINKINGS = 3
_VERIFIER_TOOLS = ("read_file", "grep", "get_diff", "find_symbol", "callers", "implementations")


class Reviewed(NamedTuple):
    step: Pass
    talks: list[Conversation[ReviewAnswer]]
    results: list[Finding | Dropped]
    claims: list[Statement]
    reading: Reading


class Verified(NamedTuple):
    results: list[Finding | Dropped]
    problem: str


class Runner:
    def __init__(
        self, dossier: Dossier, source: Source, team: Team, settings: ReviewSettings, asker: Asker
    ) -> None:
        self._dossier, self._source, self._team = dossier, source, team
        self._settings, self._options, self._asker = settings, settings.review, asker
        self.unfitted: dict[str, str] = {}  # files that a shorter prompt had no room for

    def review(self, steps: list[Pass], planner: Planner, go_on: bool) -> list[Reviewed]:
        done: list[Reviewed] = []
        for left in range(_SHRINKINGS, -1, -1):
            again: list[Pass] = []
            for each in self._each(lambda step: self._review(step, go_on), steps):
                overflowed = left and each.talks[0].overflowed
                shorter, unfitted = planner.smaller(each.step) if overflowed else ([], {})
                self.unfitted |= unfitted
                again += shorter
                done += [] if shorter else [each]
            steps = again
        return done

    def verify(self, findings: list[Finding], seat: Seat) -> Verified:
        try:
            prompts = Prompts(self._dossier, self._settings, self._team.room(seat))
        except ModelError as error:
            return Verified([*findings], f"verify: {error}")
        # Neighbours go together: they share their reading, and may be one fault.
        findings, size = sorted(findings, key=lambda f: (f.path, f.line)), prompts.findings_at_once
        batches = [findings[start : start + size] for start in range(0, len(findings), size)]

        def verify(number: int) -> Verified:
            name = f"verify {number + 1}/{len(batches)}" if batches[1:] else "verify"
            return self._verify(name, batches[number], seat, prompts, _SHRINKINGS)

        return _together(self._each(verify, range(len(batches))))

    def _review(self, step: Pass, go_on: bool) -> Reviewed:
        model, tools = self._team.model(step.round.seat), self._options.tools
        talks = [self._asker.ask(model, step.name, step.prompt(), ReviewAnswer)]
        results = self._grounded(step, talks[0])
        reading = Reading(step, talks, self._source, tools)
        found, dropped = parted(results)
        short = reading.falls_short()
        if go_on and talks[0].answer and (dropped or short):
            left = [
                f"`{each.title}` was discarded ({each.detail}): if the fault is real, report it "
                "again under that title"
                for each in dropped
            ]
            left += reading.left_to_do() if short else []
            prompt = step.prompts.continuation(step.pieces, step.lenses, found, left)
            name = step.name.replace("review", "continuation", 1)
            talks.append(self._asker.ask(model, name, prompt, ReviewAnswer))
            more = self._grounded(step, talks[1])
            retold = {each.title for each in more}
            results = [*found, *(each for each in dropped if each.title not in retold), *more]
        claims = [
            self._grounds(talk).statement(claim)
            for talk in talks
            for claim in (talk.answer.claims if talk.answer else ())
        ]
        return Reviewed(step, talks, results, claims, Reading(step, talks, self._source, tools))

    def _grounds(self, talk: Conversation[ReviewAnswer] | Conversation[VerifyAnswer]) -> Grounds:
        return Grounds(self._dossier, self._source, talk.ledger)

    def _grounded(self, step: Pass, talk: Conversation[ReviewAnswer]) -> list[Finding | Dropped]:
        grounds, results = self._grounds(talk), []
        for told in talk.answer.findings if talk.answer else ():
            guests = (lens for lens in step.lenses[1:] if lens.head.category == told.category)
            result = grounds.finding(told, next(guests, step.lenses[0]).name, talk.model)
            if isinstance(result, Finding) and self._options.suggestions:
                result = proposed(result, told.old_lines, told.new_lines, self._dossier.diffs)
            results.append(result)
        return results

    def _verify(
        self, name: str, batch: list[Finding], seat: Seat, prompts: Prompts, left: int
    ) -> Verified:
        hunks = hunks_of(batch, self._dossier, self._source)
        excerpts = excerpts_of(batch, hunks, self._source, self._options.surroundings)
        prompt = prompts.verification(batch, hunks, excerpts)
        talk = self._asker.ask(self._team.model(seat), name, prompt, VerifyAnswer, _VERIFIER_TOOLS)
        if talk.overflowed and left:
            try:
                prompts = prompts.within((len(prompt.system) + len(prompt.text)) * 2 // 3)
            except ContextOverflow:
                left *= len(batch) > 1
            halves = filter(None, (batch[: len(batch) // 2], batch[len(batch) // 2 :]))
            if left:
                return _together(
                    [
                        self._verify(f"{name}, part {number}", half, seat, prompts, left - 1)
                        for number, half in enumerate(halves, 1)
                    ]
                )
        rulings = talk.answer.rulings if talk.answer else []
        return Verified(ruled(batch, rulings, self._grounds(talk)), talk.problem)

    def _each(self, work: Callable[[Job], Done], jobs: Sequence[Job]) -> list[Done]:
        with ThreadPoolExecutor(_THREADS) as pool:
            try:
                return list(pool.map(work, jobs))
            except BaseException:
                self._team.close()  # or leaving the pool would wait for every pass
                raise


def _together(parts: list[Verified]) -> Verified:
    problems = dict.fromkeys(part.problem for part in parts if part.problem)
    return Verified([each for part in parts for each in part.results], " ".join(problems))
