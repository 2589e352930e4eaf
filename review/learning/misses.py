"""What a review should have reported, and why it did not.

Invariant: a miss belongs to a review by a model that saw exactly that code. Its reason comes from
that review's ledger and dropped findings, never from a guess.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import Literal, NamedTuple

import msgspec
from msgspec import Struct

from ...indexer.base.errors import UsageError
from ...indexer.base.json_text import from_json, to_json
from ...indexer.base.text import printable, shortened
from ..evaluation.cases import Case, Defect
from ..evaluation.matching import NEAR
from ..findings import DroppedFinding, Evidence, Finding, digest, titles_alike
from ..forge.model import Thread
from ..forge.registry import pull_label
from ..gathering.discussion import visible_text
from ..history.feedback import closed_findings, miss_documents, replace_misses
from ..history.records import Filter, Run
from ..history.store import History, review_lists
from ..line_mapping import line_after
from ..publish.commands import commands_in
from ..report import Review
from .edits import Place
from .outcomes import PullSnapshot

# Where several reviews had the code, the one that came furthest explains it.
REASONS = (
    "hidden by a lesson",
    "under the cut",
    "rejected by verification",
    "read but not reported",
    "never read",
)
_DROPS = {
    **dict.fromkeys(("under the cut", "too many", "category off", "debt"), "under the cut"),
    **dict.fromkeys(("rejected", "trivial"), "rejected by verification"),
}
_MARGIN = 2  # lines between a thread and the edit that it led to
_UNCHANGED = 10  # lines around a finding and its evidence in which an edit may have been its fix


class Miss(Struct, frozen=True, kw_only=True):
    """Stored by field name: add fields only with defaults."""

    id: str
    run: int
    repo: str
    location: str  # what Repository.open takes
    pull: int
    title: str
    base: str
    head: str
    path: str
    line: int  # in `head`
    origin: Literal["person", "bot", "vanished"]
    author: str
    trusted: bool  # whether a lesson may rest on it
    text: str
    url: str
    why: str  # one of REASONS
    detail: str = ""
    lens: str = ""
    category: str = ""

    @property
    def pull_name(self) -> str:
        return pull_label(self.repo, self.pull, self.location)


class _ReviewedPlace(NamedTuple):
    """A review, and where the lines stood in it."""

    run: Run
    review: Review
    place: Place


def misses(history: History, where: Filter, ids: Sequence[str] = ()) -> list[Miss]:
    """The newest first."""
    found = [from_json(document, Miss) for document in miss_documents(history, where)]
    wanted = {each.strip().lower() for each in ids}
    for absent in wanted - {each.id for each in found}:
        raise UsageError(f"There is no miss `{absent}`. `revgraph misses` lists them.")
    return [each for each in found if not wanted or each.id in wanted]


def as_cases(found: Iterable[Miss]) -> list[Case]:
    """One for each reviewed commit, whose defects are its misses."""
    commits: dict[tuple[str, int, str, str], list[Miss]] = {}
    for each in found:
        commits.setdefault((each.location, each.pull, each.base, each.head), []).append(each)
    return [
        Case(
            id=f"{group[0].repo}#{pull}@{head[:10]}",
            repo=location,
            base=base,
            head=head,
            defects=[Defect(each.path, each.line, each.text) for each in group],
            title=group[0].title,
            source=group[0].url,
            labelled_by=", ".join(dict.fromkeys(each.author for each in group)),
            notes="; ".join(f"{each.id}: {each.why}" for each in group),
        )
        for (location, pull, base, head), group in commits.items()
    ]


def save_misses(history: History, latest: Run, snapshot: PullSnapshot) -> None:
    """They take the place of the pull request's earlier ones."""
    found = [
        *filter(None, (_pointed_out(thread, snapshot) for thread in snapshot.record.threads)),
        *_vanished(snapshot, closed_findings(history, latest)),
    ]
    replace_misses(history, latest, [(each.id, each.run, to_json(each)) for each in found])


def _pointed_out(thread: Thread, snapshot: PullSnapshot) -> Miss | None:
    """A thread of somebody else's that led to an edit, where we had reported nothing."""
    first, edits, pull = thread.comments[0], snapshot.edits, snapshot.pull
    is_review_bot, text = snapshot.options.lists(first.author), visible_text(first.body)
    is_ignored = first.marker or (first.bot and not is_review_bot) or commands_in(first)
    if is_ignored or not (text and thread.line):
        return None
    place = snapshot.place(thread.commit, thread.side, thread.path, thread.line)
    if not edits.changed(thread.commit, pull.head_commit, place, _MARGIN):
        return None
    reviewed = [
        _ReviewedPlace(run, review, there)
        for run, review in snapshot.reviews
        if not run.replay and (there := edits.kept(thread.commit, run.head, place, _MARGIN))
    ]
    if not reviewed or _was_reported(snapshot, thread.commit, place, reviewed):
        return None
    # A bot repeats what it is shown, and an outsider's pull request can show it anything.
    trusted = pull.insider if is_review_bot else first.author in snapshot.record.write_access
    return _miss(
        f"thread {first.id}",
        reviewed,
        origin="bot" if is_review_bot else "person",
        author=first.author,
        trusted=trusted,
        text=text,
        url=first.url,
    )


def _was_reported(
    snapshot: PullSnapshot, commit: str, place: Place, reviewed: list[_ReviewedPlace]
) -> bool:
    """Our threads count too, as a run on another machine may have opened one."""
    for published in snapshot.record.findings:
        if thread := published.thread:
            there = snapshot.edits.kept(thread.commit, commit, (thread.path, thread.line), 0)
            if there and _is_near(there, place):
                return True
    return any(_near(each.review.findings, each) for each in reviewed)


def _vanished(snapshot: PullSnapshot, closed: set[str]) -> Iterator[Miss]:
    """Findings that the latest complete review no longer has, though their code is unchanged."""
    complete = [
        (run, review)
        for run, review in snapshot.reviews
        if run.outcome == "complete" and not run.replay
    ]
    if not complete:
        return
    last, now = complete[-1]
    settled = closed | {each.finding.id for each in snapshot.record.findings if not each.is_open}
    settled |= {each.finding.id for each in now.hidden}
    earlier = [(run, review) for run, review in snapshot.reviews if run.id < last.id]
    for run, review in earlier:
        for finding in review.findings:
            if finding.origin != "model" or finding.id in settled:
                continue
            if place := _unchanged_place(snapshot, finding, review, run.head, last.head):
                settled.add(finding.id)
                reviewed = _ReviewedPlace(last, now, place)
                if not _is_reported_again(finding, reviewed):
                    yield _vanished_miss(finding, reviewed, snapshot)


def _unchanged_place(
    snapshot: PullSnapshot, finding: Finding, review: Review, old: str, new: str
) -> Place | None:
    """Where the finding is in commit `new`, unless an edit is near it or near its evidence."""

    def kept(at: Finding | Evidence) -> Place | None:
        place = snapshot.place(old, at.side, at.path, at.line)
        return snapshot.edits.kept(old, new, place, _UNCHANGED)

    evidence = (at for at in finding.evidence if at.repo == review.change.repo)
    return kept(finding) if all(map(kept, evidence)) else None


def _is_reported_again(finding: Finding, reviewed: _ReviewedPlace) -> bool:
    current = reviewed.review.findings
    same_file = (each for each in current if each.path == finding.path)
    is_retitled = any(titles_alike(each.title, finding.title) for each in same_file)
    return is_retitled or bool(_near(current, reviewed))


def _vanished_miss(finding: Finding, reviewed: _ReviewedPlace, snapshot: PullSnapshot) -> Miss:
    miss = _miss(
        f"finding {finding.id}",
        [reviewed],
        origin="vanished",
        author=next(iter(finding.models), "revgraph"),
        trusted=snapshot.pull.insider,
        text=f"{finding.title.rstrip('.')}: {finding.why}",
        url=snapshot.pull.url,
    )
    return msgspec.structs.replace(miss, lens=finding.lens or "", category=finding.category)


def _miss(
    key: str,
    reviewed_places: list[_ReviewedPlace],
    origin: Literal["person", "bot", "vanished"],
    author: str,
    trusted: bool,
    text: str,
    url: str,
) -> Miss:
    run, review, (path, line) = reviewed_places[-1]
    why, detail = min(map(_why, reversed(reviewed_places)), key=lambda pair: REASONS.index(pair[0]))
    return Miss(
        id=digest([run.remote, run.repo.lower(), str(run.pull), key])[:8],
        run=run.id,
        repo=run.repo,
        location=(review.change.pull and review.change.pull.repository) or run.location,
        pull=run.pull or 0,
        title=review.change.title,
        base=review.change.base.commit,
        head=run.head,
        path=path,
        line=max(line, 1),
        origin=origin,
        author=author,
        trusted=trusted,
        text=shortened(printable(" ".join(text.split())), 1000),
        url=url,
        why=why,
        detail=detail,
    )


def _why(reviewed: _ReviewedPlace) -> tuple[str, str]:
    review = reviewed.review
    path, line = reviewed.place
    for each in review.hidden:
        if _near([each.finding], reviewed):
            return "hidden by a lesson", f"lesson {each.lesson}: {each.finding.title}"
    for name, findings in review_lists(review).items():
        for aside in _near(findings, reviewed):
            return "under the cut", f"only listed, as {name.replace('_', ' ')}: {aside.title}"
    dropped = [
        (_DROPS.get(e.reason, "read but not reported"), f"{e.title} ({e.detail or e.reason})")
        for e in (review.trail.dropped if review.trail else ())
        if _was_dropped_near(e, reviewed)
    ]
    if dropped:
        return min(dropped, key=lambda pair: REASONS.index(pair[0]))
    for exchange in review.trail.exchanges if review.trail else ():
        for read in exchange.reads:
            is_of_file = (read.repo, read.side, read.path) == (review.change.repo, "head", path)
            if is_of_file and read.start <= line <= read.end:
                return "read but not reported", f"shown to {exchange.name}"
    left_out = next((file.left_out for file in review.files if file.path == path), None)
    return "never read", f"not sent: {left_out}" if left_out else ""


def _was_dropped_near(dropped: DroppedFinding, reviewed: _ReviewedPlace) -> bool:
    if dropped.finding:
        return bool(_near([dropped.finding], reviewed))
    return _is_near((dropped.path, dropped.line), reviewed.place)


def _near(findings: list[Finding], reviewed: _ReviewedPlace) -> list[Finding]:
    diffs = reviewed.review.trail.diffs if reviewed.review.trail else []
    return [
        each
        for each in findings
        if _is_near(
            line_after(diffs if each.side == "old" else [], each.path, each.line), reviewed.place
        )
    ]


def _is_near(one: Place, other: Place) -> bool:
    (path, line), (other_path, other_line) = one, other
    return path == other_path and abs(line - other_line) <= NEAR
