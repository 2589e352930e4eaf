"""The figures of an evaluation, from the results alone.

Invariant: the defects of a failed or partial review stay in the count, and only a complete review
can leave a clean case clean. A column is scored by one judge throughout, or by place only.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from statistics import median
from typing import Literal, get_args

from msgspec import Struct

from ..report import Outcome, ReviewUsage
from ..settings import ToolLevel
from .cases import Case, Needs
from .matching import question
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
    asked = {case.id: question(case, result.review) for case, result in run if result.review}
    rulings = {id: results.ruling(q.key, judge) for id, q in asked.items() if q.pairs}
    unjudged = [id for id, ruling in rulings.items() if judge and not ruling]
    judged = bool(judge) and not unjudged
    verdicts = (
        {id: ruling.verdicts for id, ruling in rulings.items() if ruling}
        if judged
        else {id: [PairVerdict(*pair, True, "") for pair in q.pairs] for id, q in asked.items()}
    )
    scores = [_score(case, result, verdicts.get(case.id, [])) for case, result in run]
    defects = [defect for score in scores for defect in score.defects]
    clean = [score for score in scores if not score.defects]
    answered = [score for score in scores if score.outcome in ("complete", "partial")]
    costs = [score.cost for score in scores if score.cost is not None]
    return Column(
        setup=setup,
        matched="by judge" if judged else BY_PLACE,
        judge=judge if judged else None,
        unjudged=unjudged,
        not_run=[case.id for case in cases if not results.result(case, setup)],
        outcomes=dict(Counter[Outcome](score.outcome for score in scores)),
        recall=_share(defect.found for defect in defects),
        recall_by_needs={
            needs: _share(defect.found for defect in defects if defect.needs == needs)
            for needs in get_args(Needs)
        },
        recall_by_place=_share(defect.near for defect in defects),
        unmatched_findings=sum(len(score.unmatched) for score in scores if score.defects),
        findings_on_clean_cases=sum(len(score.unmatched) for score in clean),
        left_clean=_share(score.outcome == "complete" and not score.unmatched for score in clean),
        median_input=_median(score.input for score in answered),
        median_output=_median(score.output for score in answered),
        median_seconds=_median(score.seconds for score in answered),
        total_tokens=sum(score.input + score.output for score in scores),
        total_seconds=round(sum(score.seconds for score in scores), 1),
        cost=sum(costs) if costs else None,
        cases=scores,
    )


def _score(case: Case, result: CaseResult, verdicts: list[PairVerdict]) -> CaseScore:
    review = result.review
    problems = list(review.problems) if review else [result.error]
    if review:
        problems += review.notes if review.outcome == "skipped" else []
        changed = {file.path for file in review.files}
        problems += [
            f"The case puts a defect in {path}, which the change does not touch."
            for path in dict.fromkeys(defect.path for defect in case.defects)
            if path not in changed
        ]
    defects = []
    for number, defect in enumerate(case.defects):
        own = [verdict for verdict in verdicts if verdict.defect == number]
        found, reasons = any(each.same for each in own), [v.reason for v in own if v.reason]
        defects.append(
            DefectScore(defect.path, defect.line, defect.needs, found, bool(own), reasons)
        )
    matched = {verdict.finding for verdict in verdicts if verdict.same}
    unmatched = [
        Unmatched(each.path, each.line, each.severity, each.title)
        for number, each in enumerate(review.findings if review else ())
        if number not in matched
    ]
    usage = review.usage if review else ReviewUsage()
    outcome = review.outcome if review else "failed"
    spent = (usage.input, usage.output, usage.cost, result.seconds)
    return CaseScore(case.id, outcome, problems, defects, unmatched, *spent)


def _share(marks: Iterable[bool]) -> Share:
    counts = Counter(marks)
    return Share(counts[True], counts.total())


def _median(values: Iterable[float]) -> float | None:
    return median(listed) if (listed := list(values)) else None
