"""The lessons that the history suggests. They are worked out anew each time.

Invariant: only what the user, or someone with write access, decided or pointed out is evidence.
Triage by a model, a waiver, a reaction and an outsider's comment are not.
"""

import posixpath
import re
from collections.abc import Iterator, Sequence
from functools import cache, partial
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from ...indexer.base.text import plural, shortened
from ..findings import digest
from ..forge.registry import pull_label
from ..gathering.lens import GENERAL
from ..history.feedback import StoredFinding, decided_findings, fixed_findings
from ..history.records import Filter
from ..history.store import History
from ..lessons.lesson import FindingKind, Lesson
from ..reporting.markdown import code, prose
from .misses import Miss, misses

RANK_DOWN, DROP, LOOK = 2, 3, 2  # how often it must have been seen
_QUOTED = 5


class LessonEvidence(Struct, frozen=True):
    """One piece of evidence."""

    run: int
    name: str  # the repository, or its pull request
    path: str
    line: int
    title: str
    author: str = ""
    said: str = ""
    url: str = ""
    miss: str = ""  # its id


class Proposal(Struct, frozen=True):
    lesson: Lesson
    evidence: list[LessonEvidence]
    against: list[LessonEvidence] = []  # fixed findings that it would have hidden


class Dismissal(NamedTuple):
    repo: str
    project: str
    identity: str
    kind: FindingKind
    evidence: LessonEvidence


def dismissals(history: History) -> list[Dismissal]:
    """The oldest first. A finding counts once for each pull request, or each local review."""
    last: dict[object, StoredFinding] = {}
    for each in decided_findings(history):
        review = ("pull", each.pull) if each.pull else ("run", each.run)
        last[each.project, review, each.identity] = each
    return [
        Dismissal(each.repo, each.project, each.identity, _kind(each), _evidence(each))
        for each in last.values()
        if each.action == "dismiss" and each.severity != "P0"
    ]


def from_dismissals(
    history: History, dismissed: list[Dismissal], accepted: Sequence[Lesson]
) -> Iterator[Proposal]:
    """A dismissal that a lesson drops proposes nothing. One that ranks down can be raised."""
    uncovered = []
    ranked_down: dict[Lesson, list[Dismissal]] = {}
    for each in dismissed:
        in_force = (lesson for lesson in accepted if lesson.holds_in(each.repo, each.project))
        by_effect: dict[str, Lesson] = {}
        for lesson in in_force:
            if lesson.matches(each.kind):
                by_effect.setdefault(lesson.effect, lesson)
        if "drop" in by_effect:
            continue
        if "rank down" in by_effect:
            ranked_down.setdefault(by_effect["rank down"], []).append(each)
        else:
            uncovered.append(each)

    found = [
        (replace(lesson, effect="drop"), group)
        for lesson, group in ranked_down.items()
        if len(group) >= DROP
    ]
    for first, group in _similar_groups(uncovered, history.unique_names()):
        if len(group) >= RANK_DOWN:
            found.append((_hiding(first, group), group))
    fixed_in = cache(partial(fixed_findings, history))
    for lesson, group in found:
        fixed = (each for each in fixed_in(group[0].project) if each.severity != "P0")
        against = [_evidence(each) for each in fixed if lesson.matches(_kind(each))]
        yield Proposal(lesson, [each.evidence for each in group], against)


def _similar_groups(
    dismissed: list[Dismissal], project_names: dict[str, str]
) -> list[tuple[Lesson, list[Dismissal]]]:
    """Each group with a lesson that matches its first dismissal."""
    by_kind: dict[object, list[tuple[Lesson, list[Dismissal]]]] = {}
    for each in dismissed:
        kind = each.kind
        groups = by_kind.setdefault((each.project, kind.lens, kind.category, kind.rule), [])
        for first, group in groups:
            if first.matches(kind) or each.identity == group[0].identity:
                group.append(each)
                break
        else:
            groups.append((_seed(each, project_names.get(each.project, each.repo)), [each]))
    return [group for groups in by_kind.values() for group in groups]


def from_misses(history: History) -> Iterator[Proposal]:
    """Misses in one folder. What a lesson hid calls for discarding that one, not for another."""
    groups: dict[tuple[str, str, str, str], list[Miss]] = {}
    names = history.unique_names()
    project_of = cache(lambda run: history.run(run).project)
    for each in reversed(misses(history, Filter())):
        if each.trusted and each.why != "hidden by a lesson":
            name = names.get(project_of(each.run), each.repo)
            key = (name.lower(), posixpath.dirname(each.path), each.lens, each.category)
            groups.setdefault(key, []).append(each)
    for key, group in groups.items():
        if len(group) < LOOK:
            continue
        _, folder, lens, category = key
        quotes = [f"> {code(e.path)}: {prose(shortened(e.text, 300))}" for e in group[-_QUOTED:]]
        opening = "Earlier reviews missed these faults. Check each change here for the like."
        lesson = Lesson(
            id=digest(["look", *key])[:8],
            title=f"Faults that were missed in {folder or 'the root folder'}",
            effect="look",
            repository=group[0].repo,
            project=project_of(group[0].run),
            paths=(f"{_literal(folder)}/",) if folder else _scope([e.path for e in group]),
            lens="" if lens == GENERAL else lens,
            category=category,
            text="\n\n".join([opening, *quotes]),
        )
        evidence = [
            LessonEvidence(
                run=e.run,
                name=e.pull_name,
                path=e.path,
                line=e.line,
                title=e.why,
                author=e.author,
                said=e.text,
                url=e.url,
                miss=e.id,
            )
            for e in group
        ]
        yield Proposal(lesson, evidence)


def _seed(first: Dismissal, unique_name: str) -> Lesson:
    kind = first.kind
    lens, category, rule, title = kind.lens, kind.category, kind.rule, kind.title
    return Lesson(
        id=digest([unique_name.lower(), lens or "", rule or "", first.identity])[:8],
        title=title,
        effect="rank down",
        repository=first.repo,
        project=first.project,
        lens=lens or "",
        category=category,
        rule=rule or "",
        like=(title,),
    )


def _hiding(first: Lesson, group: list[Dismissal]) -> Lesson:
    reasons = dict.fromkeys(prose(shortened(each.evidence.said, 300)) for each in group)
    quotes = [f"> {each}" for each in reasons if each][:_QUOTED]
    return replace(
        first,
        effect="drop" if len(group) >= DROP else "rank down",
        paths=_scope([each.kind.path for each in group]),
        like=tuple(dict.fromkeys(each.kind.title for each in group))[:_QUOTED],
        text="\n\n".join([f"Dismissed {plural(len(group), 'time')}.", *quotes]),
    )


def _scope(paths: list[str]) -> tuple[str, ...]:
    """The folder that holds them all; for one file, or with no such folder, the files."""
    files = list(dict.fromkeys(paths))
    if len(files) > 1 and (folder := posixpath.commonpath(map(posixpath.dirname, files))):
        return (f"{_literal(folder)}/",)
    return tuple(map(_literal, files))


def _literal(path: str) -> str:
    """A pattern for that path. `?` stands for what `check_patterns` would take for a mistake."""
    return "/" + re.sub(r"[\[\]]", r"\\\g<0>", re.sub(r"[,\\*]|(?<![^/]) | $", "?", path))


def _kind(finding: StoredFinding) -> FindingKind:
    return FindingKind(finding.lens, finding.category, finding.rule, finding.path, finding.title)


def _evidence(finding: StoredFinding) -> LessonEvidence:
    repo, pull = finding.repo, finding.pull
    return LessonEvidence(
        run=finding.run,
        name=pull_label(repo, pull, finding.remote) if pull else repo,
        path=finding.path,
        line=finding.line,
        title=finding.title,
        author=finding.author,
        said=finding.reason,
        url=finding.url,
    )
