"""The figures of an evaluation, from the results alone.

Invariant: the defects of a failed or partial review stay in the count, and only a complete review
can leave a clean case clean. A column is scored by one judge throughout, or by place only.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from statistics import median
from typing import Literal, NamedTuple, get_args

from msgspec import Struct

from ..report import Outcome, Review, ReviewUsage
from ..settings import ToolLevel
from .cases import Case, Defect, Needs
from .matching import JudgeQuestion, question
from .results import CaseResult, PairVerdict, Results
from .setup import Setup

BY_PLACE = "by place only"


class Share(Struct, frozen=True):
    count: int
    of: int


class DefectScore(Struct, frozen=True):
    path: str
    line: int
    needs: Needs | None
    found: bool
    near: bool  # a finding is close to it, whatever the judge said
    reasons: list[str]  # the judge's


class Unmatched(Struct, frozen=True):
    path: str
    line: int
    severity: str
    title: str


class CaseScore(Struct, frozen=True):
    id: str
    outcome: Outcome
    problems: list[str]
    defects: list[DefectScore]
    unmatched: list[Unmatched]
    input: int
    output: int
    cost: float | None
    seconds: float


class Column(Struct, frozen=True, kw_only=True):
    setup: Setup
    matched: Literal["by judge", "by place only"]
    judge: str | None
    unjudged: list[str]  # the cases that the judge has yet to rule on
    not_run: list[str]
    outcomes: dict[Outcome, int]
    recall: Share
    recall_by_needs: dict[Needs, Share]
    recall_by_place: Share
    unmatched_findings: int  # on cases with defects
    findings_on_clean_cases: int
    left_clean: Share
    # Over the reviews that a model answered.
    median_input: float | None
    median_output: float | None
    median_seconds: float | None
    # Over all of them.
    total_tokens: int
    total_seconds: float
    cost: float | None
    cases: list[CaseScore]


class Evaluation(Struct, frozen=True):
    cases: list[str]
    columns: list[Column]

    @property
    def whole(self) -> bool:
        return not any(c.outcomes.keys() & {"partial", "failed"} for c in self.columns)


def evaluate(cases: Sequence[Case], results: Results, judge: str = "") -> Evaluation:
    """A column for each setup with a result. Without `judge`, the one that ruled last counts."""
    setups = sorted(results.setups(), key=lambda setup: get_args(ToolLevel).index(setup.tools))
    columns = (_column(cases, results, setup, judge or results.last_judge) for setup in setups)
    return Evaluation([case.id for case in cases], [each for each in columns if each.cases])


def _column(cases: Sequence[Case], results: Results, setup: Setup, judge: str) -> Column:
    run = [(case, result) for case in cases if (result := results.result(case, setup))]
    questions = {case.id: question(case, result.review) for case, result in run if result.review}
    verdicts, unjudged = _verdicts(questions, results, judge)
    is_judged = bool(judge) and not unjudged
    scores = [_score(case, result, verdicts.get(case.id, [])) for case, result in run]
    recall, spending = _recall(scores), _spending(scores)
    clean = [score for score in scores if not score.defects]
    on_clean_cases = _count_unmatched(clean)
    return Column(
        setup=setup,
        matched="by judge" if is_judged else BY_PLACE,
        judge=judge if is_judged else None,
        unjudged=unjudged,
        not_run=[case.id for case in cases if not results.result(case, setup)],
        outcomes=dict(Counter[Outcome](score.outcome for score in scores)),
        recall=recall.overall,
        recall_by_needs=recall.by_needs,
        recall_by_place=recall.by_place,
        unmatched_findings=_count_unmatched(scores) - on_clean_cases,
        findings_on_clean_cases=on_clean_cases,
        left_clean=_share(score.outcome == "complete" and not score.unmatched for score in clean),
        median_input=spending.median_input,
        median_output=spending.median_output,
        median_seconds=spending.median_seconds,
        total_tokens=spending.total_tokens,
        total_seconds=spending.total_seconds,
        cost=spending.cost,
        cases=scores,
    )


def _verdicts(
    questions: dict[str, JudgeQuestion], results: Results, judge: str
) -> tuple[dict[str, list[PairVerdict]], list[str]]:
    """The verdicts by case, and the cases that the judge has yet to rule on.

    Unless the judge has ruled on all, every pair that is close in place counts as a match.
    """
    with_pairs = {id: each for id, each in questions.items() if each.pairs}
    rulings = {id: results.ruling(each.key, judge) for id, each in with_pairs.items()}
    unjudged = [id for id, ruling in rulings.items() if judge and not ruling]
    if judge and not unjudged:
        return {id: ruling.verdicts for id, ruling in rulings.items() if ruling}, []
    by_place = {
        id: [PairVerdict(defect, finding, True, "") for defect, finding in each.pairs]
        for id, each in with_pairs.items()
    }
    return by_place, unjudged


class _Recall(NamedTuple):
    overall: Share
    by_needs: dict[Needs, Share]
    by_place: Share


def _recall(scores: list[CaseScore]) -> _Recall:
    defects = [defect for score in scores for defect in score.defects]
    by_needs = {
        needs: _share(defect.found for defect in defects if defect.needs == needs)
        for needs in get_args(Needs)
    }
    overall = _share(defect.found for defect in defects)
    return _Recall(overall, by_needs, by_place=_share(defect.near for defect in defects))


class _Spending(NamedTuple):
    median_input: float | None
    median_output: float | None
    median_seconds: float | None
    total_tokens: int
    total_seconds: float
    cost: float | None


def _spending(scores: list[CaseScore]) -> _Spending:
    answered = [score for score in scores if score.outcome in ("complete", "partial")]
    costs = [score.cost for score in scores if score.cost is not None]
    return _Spending(
        median_input=_median(score.input for score in answered),
        median_output=_median(score.output for score in answered),
        median_seconds=_median(score.seconds for score in answered),
        total_tokens=sum(score.input + score.output for score in scores),
        total_seconds=round(sum(score.seconds for score in scores), 1),
        cost=sum(costs) if costs else None,
    )


def _count_unmatched(scores: list[CaseScore]) -> int:
    return sum(len(score.unmatched) for score in scores)


def _score(case: Case, result: CaseResult, verdicts: list[PairVerdict]) -> CaseScore:
    review = result.review
    matched = {verdict.finding for verdict in verdicts if verdict.same}
    unmatched = [
        Unmatched(each.path, each.line, each.severity, each.title)
        for number, each in enumerate(review.findings if review else ())
        if number not in matched
    ]
    defects = [
        _defect_score(defect, [verdict for verdict in verdicts if verdict.defect == number])
        for number, defect in enumerate(case.defects)
    ]
    usage = review.usage if review else ReviewUsage()
    return CaseScore(
        id=case.id,
        outcome=review.outcome if review else "failed",
        problems=_problems(case, review) if review else [result.error],
        defects=defects,
        unmatched=unmatched,
        input=usage.input,
        output=usage.output,
        cost=usage.cost,
        seconds=result.seconds,
    )


def _defect_score(defect: Defect, verdicts: list[PairVerdict]) -> DefectScore:
    return DefectScore(
        path=defect.path,
        line=defect.line,
        needs=defect.needs,
        found=any(each.same for each in verdicts),
        near=bool(verdicts),
        reasons=[each.reason for each in verdicts if each.reason],
    )


def _problems(case: Case, review: Review) -> list[str]:
    problems = list(review.problems)
    if review.outcome == "skipped":
        problems += review.notes
    changed = {file.path for file in review.files}
    for path in dict.fromkeys(defect.path for defect in case.defects):
        if path not in changed:
            problems.append(f"The case puts a defect in {path}, which the change does not touch.")
    return problems


def _share(marks: Iterable[bool]) -> Share:
    counts = Counter(marks)
    return Share(counts[True], counts.total())


def _median(values: Iterable[float]) -> float | None:
    return median(listed) if (listed := list(values)) else None
