"""Have a model say which findings are the known defects: one request for a review with candidates.

Invariant: a ruling is kept only if it covers every pair. A judge that fails decides nothing.
"""

from collections.abc import Sequence

from pydantic import BaseModel, Field

from ...agent.model import Model, ModelError, Task
from ...agent.providers.choose import choose_model, with_model_flags
from ...indexer.base.config import Config
from ...indexer.base.errors import UsageError
from ...indexer.base.events import Event, Listener, ignore
from ...indexer.base.text import plural
from ..model_review.citations import clean_model_text
from .cases import Case
from .matching import SYSTEM, JudgeQuestion, question
from .replay import run_all
from .results import JudgeRuling, PairVerdict, Results


class PairAnswer(BaseModel):
    pair: int
    reason: str = Field(description="One sentence")
    same: bool


class JudgeAnswer(BaseModel):
    pairs: list[PairAnswer]


def choose_judge(config: Config, name: str) -> Model:
    model = choose_model(with_model_flags(config, None, name, None).with_flags({"worker": ""}))
    if model is None:
        raise UsageError("--judge needs a model: an alias, or PROVIDER/MODEL.")
    return model


def judge(
    cases: Sequence[Case],
    results: Results,
    model: Model,
    jobs: int = 1,
    listener: Listener = ignore,
) -> None:
    """Add the rulings of `model` that `results` lacks. Each failure is a warning."""
    asked = [
        (case.id, question(case, result.review))
        for case in cases
        for setup in results.setups()
        if (result := results.result(case, setup)) and result.review
    ]
    due = {q.key: (id, q) for id, q in asked if q.pairs and not results.ruling(q.key, model.name)}
    if not due:
        return
    results.check_writable()

    def rule(job: tuple[str, JudgeQuestion], listener: Listener) -> JudgeRuling | None:
        case, asked = job
        try:
            answers = model.run(Task(SYSTEM, asked.text, None, JudgeAnswer)).answer.pairs
            answers.sort(key=lambda answer: answer.pair)
            if [answer.pair - 1 for answer in answers] != list(range(len(asked.pairs))):
                raise ModelError(f"{model.name} did not rule once on each pair.")
        except ModelError as error:
            listener(Event(case, f"{case} is not judged: {error}", warning=True))
            return None
        verdicts = [
            PairVerdict(*pair, answer.same, clean_model_text(answer.reason, 400))
            for pair, answer in zip(asked.pairs, answers, strict=True)
        ]
        return JudgeRuling(case, asked.key, model.name, verdicts)

    def keep(ruling: JudgeRuling | None) -> None:
        if ruling:
            results.add(ruling)

    run_all(f"Judging {plural(len(due), 'review')}", rule, [*due.values()], keep, jobs, listener)
