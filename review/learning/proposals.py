"""The lessons that the history suggests. They are worked out anew each time.

Invariant: the evidence is what the user, or someone who may write, decided or pointed out. A
model's triage, a waiver, a reaction and an outsider's words are none.
"""

import os
import posixpath
import re
from collections.abc import Iterator, Sequence
from functools import cache, partial
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from ...indexer.base.text import plural, shortened
from ..findings import digest
from ..gathering.lens import GENERAL
from ..history.records import Filter
from ..history.store import History
from ..lessons.lesson import FindingKind, Lesson
from ..reporting.markdown import code, prose
from .misses import Miss, misses
from .stats import OUTCOME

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
    rows = history.database.rows(
        "SELECT repo, project, pull, runs.id, identity, action, severity, lens, category, rule, "
        "path, line, findings.title, author, decisions.reason, json_extract(detail, '$.url') "
        "FROM decisions JOIN runs ON decisions.run = runs.id JOIN findings ON findings.run = "
        "runs.id AND identity = finding WHERE decisions.source != 'agent' AND action != 'ask' "
        "ORDER BY at, decisions.id"
    )
    last: dict[object, Dismissal | None] = {}
    for repo, project, pull, run, identity, action, severity, *rest in rows:
        lens, category, rule, path, line, title, author, reason, url = rest
        evidence = LessonEvidence(
            run, _named(repo, pull), path, line, title, author, reason, url or ""
        )
        kind = FindingKind(lens, category, rule, path, title)
        found = Dismissal(repo, os.fsdecode(project), identity, kind, evidence)
        key = (project, pull or -run, identity)
        last[key] = found if action == "dismiss" and severity != "P0" else None
    return [each for each in last.values() if each]


def from_dismissals(
    history: History, dismissed: list[Dismissal], accepted: Sequence[Lesson]
) -> Iterator[Proposal]:
    """What a lesson already drops proposes nothing. One that ranks down can be raised."""
    kinds: dict[object, list[tuple[Lesson, list[Dismissal]]]] = {}
    raised: dict[Lesson, list[Dismissal]] = {}
    names = history.unique_names()
    for each in dismissed:
        in_force = [e for e in accepted if e.holds_in(each.repo, each.project)]
        fitting = [e for e in in_force if e.matches(each.kind)]
        if any(e.effect == "drop" for e in fitting):
            continue
        if lesson := next((e for e in fitting if e.effect == "rank down"), None):
            raised.setdefault(lesson, []).append(each)
            continue
        groups = kinds.setdefault((each.project, *each.kind[:3]), [])
        for first, group in groups:
            if first.matches(each.kind) or each.identity == group[0].identity:
                group.append(each)
                break
        else:
            groups.append((_seed(each, names.get(each.project, each.repo)), [each]))
    found = [(replace(e, effect="drop"), group) for e, group in raised.items() if group[DROP - 1 :]]
    found += [
        (_hiding(first, group), group)
        for groups in kinds.values()
        for first, group in groups
        if len(group) >= RANK_DOWN
    ]
    fixed = cache(partial(_fixed, history))
    for lesson, group in found:
        repo = group[0].repo
        against = [
            LessonEvidence(run, _named(repo, pull), kind.path, line, kind.title, url=url)
            for kind, (run, pull, line, url) in fixed(group[0].project)
            if lesson.matches(kind)
        ]
        yield Proposal(lesson, [each.evidence for each in group], against)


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
        quotes = [f"> {code(e.path)}: {prose(shortened(e.text, 300))}" for e in group[-_QUOTED:]]
        opening = "Earlier reviews missed these faults. Check each change here for the like."
        lesson = Lesson(
            id=digest(["look", *key])[:8],
            title=f"Faults that were missed in {key[1] or 'the root folder'}",
            effect="look",
            repository=group[0].repo,
            project=project_of(group[0].run),
            paths=(f"{_literal(key[1])}/",) if key[1] else _scope([e.path for e in group]),
            lens=key[2] * (key[2] != GENERAL),
            category=key[3],
            text="\n\n".join([opening, *quotes]),
        )
        evidence = [
            LessonEvidence(
                e.run, f"{e.repo}#{e.pull}", e.path, e.line, e.why, e.author, e.text, e.url, e.id
            )
            for e in group
        ]
        yield Proposal(lesson, evidence)


def _seed(first: Dismissal, unique_name: str) -> Lesson:
    lens, category, rule, _, title = first.kind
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
    if files[1:] and (folder := posixpath.commonpath(map(posixpath.dirname, files))):
        return (f"{_literal(folder)}/",)
    return tuple(map(_literal, files))


def _literal(path: str) -> str:
    """A pattern for that path. `?` stands for what `check_patterns` would take for a mistake."""
    return "/" + re.sub(r"[\[\]]", r"\\\g<0>", re.sub(r"[,\\*]|(?<![^/]) | $", "?", path))


def _fixed(history: History, project: str) -> list[tuple[FindingKind, tuple[int, int, int, str]]]:
    """Each with its run, pull request, line and address."""
    sql, values = history.condition(Filter(projects=(project,)))
    rows = history.database.rows(
        "SELECT run, pull, line, url, lens, category, rule, path, title FROM outcomes "
        f"JOIN findings USING (run, identity) WHERE {OUTCOME} = 'fixed' AND severity != 'P0' "
        f"AND run IN (SELECT id FROM runs WHERE {sql})",
        values,
    )
    return [(FindingKind._make(row[4:]), row[:4]) for row in rows]


def _named(repo: str, pull: int | None) -> str:
    return f"{repo}#{pull}" if pull else repo
