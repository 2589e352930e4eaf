"""Review old commits again: the misses with today's config, or a lesson's cases with and without.

Invariant: nothing is published or entered in the history, and no lessons file is changed.
"""

import tempfile
from collections.abc import Sequence
from contextlib import ExitStack, closing
from pathlib import Path

from msgspec import Struct

from ...indexer.base.config import Config
from ...indexer.base.errors import UsageError, UserError
from ...indexer.base.events import Listener, ignore
from ..evaluation.cases import Case
from ..evaluation.judge import choose_judge, judge
from ..evaluation.replay import replay
from ..evaluation.results import CaseResult
from ..evaluation.scores import Evaluation, evaluate
from ..evaluation.setup import Setup
from ..findings import Finding
from ..history.records import Filter
from ..history.store import History
from ..lessons.applying import hiding_lesson, ranked_down
from ..lessons.file import LessonsFile
from ..lessons.lesson import Lesson
from ..lessons.settings import LearningSettings
from ..report import REVIEWED
from .book import Book, LessonEntry
from .misses import Miss, as_cases, misses

_RECENT = 5  # reviews that stand in for the evidence of a lesson that has none


class Difference(Struct, frozen=True):
    path: str
    line: int
    title: str
    without: str  # its severity, or "" if it is not reported
    under: str  # the same with the lesson, or "worth checking"


class Trial(Struct, frozen=True):
    case: str
    problems: list[str]
    findings: list[Difference]
    misses: int = 0
    found_without: int = 0  # of the misses, by place
    found_under: int = 0


def replay_misses(
    found: Sequence[Miss], config: Config, judge_name: str | None, listener: Listener = ignore
) -> Evaluation:
    _need_model(config)
    cases = as_cases(found)
    with ExitStack() as stack:
        model = judge_name and stack.enter_context(closing(choose_judge(config, judge_name)))
        results = replay(cases, config, listener=listener)
        if model:
            judge(cases, results, model, listener=listener)
        return evaluate(cases, results)


def try_lesson(book: Book, id: str, config: Config, listener: Listener = ignore) -> list[Trial]:
    """A lesson that hides acts on the model's answer, so one review shows both sides of it."""
    entry = book.entry(id)
    lesson, cases = entry.lesson, _cases(book.history, entry)
    if lesson.effect == "link":
        raise UsageError("A replay sees no other repository, so a link cannot be tried.")
    if not cases:
        raise UserError(f"The history has no review of a commit to try lesson {lesson.id} on.")
    if lesson.effect == "look" or lesson.lens or not lesson.rule:
        _need_model(config)
    skipped = [each for each in config.section(LearningSettings).learning.skip if each != lesson.id]
    off = config.with_flags({"learning.skip": [*skipped, lesson.id]})
    before = _replayed(cases, off, listener)
    if lesson.effect != "look":
        return [_hidden(entry, result) for result, _ in before]
    with tempfile.TemporaryDirectory() as folder:
        file = LessonsFile(Path(folder) / "lessons.md")
        file.path.write_bytes(book.own.text().encode())
        file.put(lesson.id, entry.markdown)
        on = config.with_flags({"learning.file": str(file.path), "learning.skip": skipped})
        after = _replayed(cases, on, listener)
    return [_compared(*each) for each in zip(cases, before, after, strict=True)]


def _need_model(config: Config) -> None:
    if not Setup.of(config).model:
        raise UsageError("That takes a model. Pass --provider and --model, or set them in config.")


def _cases(history: History, entry: LessonEntry) -> list[Case]:
    if ids := [each.miss for each in entry.evidence if each.miss]:
        return as_cases(misses(history, Filter(), ids))
    runs = [history.run(each.run) for each in (*entry.evidence, *entry.against[-_RECENT:])]
    if not runs:
        recent = history.runs(Filter(outcomes=REVIEWED), 500)
        runs = [run for run in recent if entry.lesson.holds_in(run.repo, run.project)]
    cases: dict[str, Case] = {}
    for run in runs:
        review = history.review(run.id)
        change, name = review.change, f"{run.name}@{run.head[:10]}"
        fits = entry.evidence or any(entry.lesson.covers(file.path) for file in review.files)
        if fits and change.base.commit and not change.uncommitted:
            repo = (change.pull and change.pull.repository) or run.location
            cases[name] = Case(name, repo, change.base.commit, run.head, [], change.title)
        if not entry.evidence and len(cases) == _RECENT:
            break
    return list(cases.values())


def _replayed(
    cases: list[Case], config: Config, listener: Listener
) -> list[tuple[CaseResult, int]]:
    """Each with the number of its defects that were found."""
    results = replay(cases, config, listener=listener)
    scores = evaluate(cases, results).columns[0].cases
    [setup] = results.setups()
    return [
        (result, sum(each.found for each in score.defects))
        for case, score in zip(cases, scores, strict=True)
        if (result := results.result(case, setup))
    ]


def _hidden(entry: LessonEntry, result: CaseResult) -> Trial:
    rows = []
    for each in result.review.findings if result.review else ():
        under = _rank_under(entry.lesson, each)
        rows.append(Difference(each.path, each.line, each.title, each.severity, under))
    return Trial(result.case, _problems(result), rows)


def _rank_under(lesson: Lesson, finding: Finding) -> str:
    """Empty if the lesson drops the finding."""
    if not hiding_lesson([lesson], finding):
        return finding.severity
    if lesson.effect == "drop":
        return ""
    lowered = ranked_down(finding)
    return lowered.severity if lowered else "worth checking"


def _compared(case: Case, before: tuple[CaseResult, int], after: tuple[CaseResult, int]) -> Trial:
    (without, found_without), (under, found_under) = before, after
    old, new = _findings_by_id(without), _findings_by_id(under)
    rows = [
        Difference(
            path=each.path,
            line=each.line,
            title=each.title,
            without=old[id].severity if id in old else "",
            under=new[id].severity if id in new else "",
        )
        for id, each in (old | new).items()
    ]
    problems = list(dict.fromkeys([*_problems(without), *_problems(under)]))
    return Trial(case.id, problems, rows, len(case.defects), found_without, found_under)


def _findings_by_id(result: CaseResult) -> dict[str, Finding]:
    return {each.id: each for each in result.review.findings} if result.review else {}


def _problems(result: CaseResult) -> list[str]:
    return result.review.problems if result.review else [result.error]
