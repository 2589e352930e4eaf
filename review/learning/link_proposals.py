"""Propose links between repositories that depend on each other without a package between them.

A verified finding shows such a link if it cites the other repository, or if its code holds a route
or a queue's name that the other one's source holds too.

Invariant: only indexed repositories are searched, offline, and a proposal opens none to a review.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from ...graph.links import catalogue
from ...graph.links.catalogue import CatalogueEntry
from ...indexer.base.errors import UserError
from ...indexer.git.repository import Repository
from ...indexer.languages import language_of
from ..findings import Finding, digest
from ..history.feedback import runs_with_model_findings
from ..history.records import Run
from ..history.store import History
from ..lessons.lesson import Lesson
from ..report import Review
from ..reporting.markdown import code
from .proposals import LessonEvidence, Proposal

_RUNS = 200  # the latest with a finding
_COMMON = 3  # repositories; a name that more of them hold shows no link
_NAME = re.compile(
    r"(?<=[\"'`}])(?:/[\w.-]+){2,}"  # a route, up to its first parameter
    r"|(?<=[\"'`])/[\w.-]{7,}"
    r"|(?<=[\"'])[A-Za-z]\w+(?:[.:]\w[\w-]+)+(?=[\"'])"  # orders.created
    r"|(?<=[\"'])\w[\w-]+[-_](?:queue|topic|events|jobs|tasks)(?=[\"'])"
)
_TOO_GENERAL = re.compile(
    r"/(?:api/v\d+|(?:usr|etc|var|tmp|dev|bin|proc)/.*|health\w*|metrics)|node:.*"
    r"|.*\.(?:json|ya?ml|toml|txt|md|html?|css|[jt]sx?|py|xml|csv|log|png|svg|com|org|net|io)"
)


class _Link(NamedTuple):
    repo: str
    other: str
    by_finding: dict[str, LessonEvidence]


def from_findings(history: History, dismissed: set[str]) -> Iterator[Proposal]:
    """`dismissed` has the ids of findings that show nothing."""
    entries = {entry.repo.lower(): entry for entry in catalogue.entries()}
    if not entries:
        return
    verified = list(_verified(history, dismissed))
    names = [_names(finding, review) for _, review, finding in verified]
    holders = _holders(set[str]().union(*names), list(entries.values()))
    links: dict[tuple[str, ...], _Link] = {}
    for (run, review, finding), own in zip(verified, names, strict=True):
        known = [name for each in review.context if each.source == "related" for name in each.read]
        for other, how in _leads(finding, own, holders, review.change.repo).items():
            pair = tuple(sorted({run.repo.lower(), other.lower()}))
            if len(pair) == 2 and other not in known and not _packaged(*map(entries.get, pair)):
                place = (run.id, run.name, finding.path, finding.line, finding.title)
                evidence = LessonEvidence(*place, said=f"{how} of {other}.")
                link = links.setdefault(pair, _Link(run.repo, other, {}))
                link.by_finding.setdefault(finding.id, evidence)
    for pair, (repo, other, by_finding) in links.items():
        said = list(dict.fromkeys(each.said for each in by_finding.values()))[:5]
        lesson = Lesson(
            id=digest(["link", *pair])[:8],
            title=f"{repo} and {other} depend on each other",
            effect="link",
            repository=repo,
            link=other,
            text="\n\n".join(["No package links them. Findings showed the tie:", *said]),
        )
        yield Proposal(lesson, list(by_finding.values()))


def _leads(
    finding: Finding, names: set[str], holders: dict[str, dict[str, str]], home: str
) -> dict[str, str]:
    """The repositories that the finding points to, each with the words that say how."""
    found = {at.repo: f"It cites {code(f'{at.path}:{at.line}')}" for at in finding.evidence}
    for name in sorted(names):
        others = {repo: at for repo, at in holders.get(name, {}).items() if repo != home}
        if len(others) <= _COMMON:
            found |= {
                repo: f"{code(name)} also stands at {code(at)}" for repo, at in others.items()
            }
    return found


def _verified(history: History, dismissed: set[str]) -> Iterator[tuple[Run, Review, Finding]]:
    for run in runs_with_model_findings(history, _RUNS):
        row, review = history.run(run), history.review(run)
        if review.change.pull is None or review.change.pull.insider:
            for each in review.findings:
                if each.confirmation is not None and each.id not in dismissed:
                    yield row, review, each


def _names(finding: Finding, review: Review) -> set[str]:
    """Also from the lines that it replaced: a renamed route's users still hold the old name."""
    lines = [finding.code, *(at.text for at in finding.evidence)]
    for diff in review.trail.diffs if review.trail and finding.side == "new" else ():
        for hunk in diff.hunks if diff.path == finding.path else ():
            if hunk.new_start <= finding.line < hunk.new_start + hunk.new_count:
                lines += [line for line in hunk.lines if line.startswith("-")]
    found = (name for line in lines for name in _NAME.findall(line))
    return {name for name in found if len(name) >= 8 and not _TOO_GENERAL.fullmatch(name)}


def _holders(names: set[str], entries: list[CatalogueEntry]) -> dict[str, dict[str, str]]:
    """For each name, its first place in each repository's source."""
    found: dict[str, dict[str, str]] = {}
    pattern = "|".join(map(re.escape, sorted(names)[:500]))
    for entry in entries if names else ():
        with suppress(UserError), Repository.at(entry.home) as repository:  # Its clone may be gone.
            for match in repository.grep(entry.tree, pattern, limit=2000).matches:
                for name in names & {*_NAME.findall(match.text)} if language_of(match.path) else ():
                    found.setdefault(name, {}).setdefault(entry.repo, f"{match.path}:{match.line}")
    return found


def _packaged(*pair: CatalogueEntry | None) -> bool:
    return any(
        {each.key for each in user.packages.used} & {each.key for each in other.packages.published}
        for user, other in (pair, pair[::-1])
        if user and other
    )
