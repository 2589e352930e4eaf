"""What a review should have reported, and why it did not.

Invariant: a miss belongs to a review by a model that had the very code before it. Its reason comes
from that review's ledger and dropped findings, never from a guess.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import Literal, NamedTuple

import msgspec
from msgspec import Struct

from ...indexer.base.errors import UsageError
from ...indexer.base.json_text import from_json, to_json
from ...indexer.base.text import printable, shortened
from ..evaluation.cases import Case, Defect
from ..evaluation.matching import NEAR, carried_over
from ..findings import Finding, digest
from ..forge.model import Thread
from ..gathering.discussion import visible_text
from ..history.records import Filter, Run
from ..history.store import History, review_lists
from ..publish.commands import commands_in
from ..publish.matching import alike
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
    why: str  # one of WHYS
    detail: str = ""
    lens: str = ""
    category: str = ""


class _ReviewedPlace(NamedTuple):
    """A review, and where the lines stood in it."""

    run: Run
    review: Review
    place: Place


def misses(history: History, where: Filter, ids: Sequence[str] = ()) -> list[Miss]:
    """The newest first."""
    sql, values = history.condition(where)
    rows = history.database.rows(
        f"SELECT document FROM misses WHERE run IN (SELECT id FROM runs WHERE {sql}) "
        "ORDER BY run DESC, id",
        values,
    )
    found = [from_json(document, Miss) for (document,) in rows]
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
            f"{group[0].repo}#{pull}@{head[:10]}",
            location,
            base,
            head,
            [Defect(each.path, each.line, each.text) for each in group],
            group[0].title,
            source=group[0].url,
            labelled_by=", ".join(dict.fromkeys(each.author for each in group)),
            notes="; ".join(f"{each.id}: {each.why}" for each in group),
        )
        for (location, pull, base, head), group in commits.items()
    ]


def save_misses(history: History, latest: Run, snapshot: PullSnapshot) -> int:
    """They take the place of the pull request's earlier ones."""
    key = (latest.repo, latest.pull, latest.remote)
    dismissed = history.database.rows(
        "SELECT finding FROM decisions JOIN runs ON run = runs.id WHERE repo = ? AND pull = ? "
        "AND remote = ? AND action IN ('dismiss', 'waive', 'fixed')",
        key,
    )
    found = [
        *filter(None, (_pointed_out(thread, snapshot) for thread in snapshot.record.threads)),
        *_vanished(snapshot, {identity for (identity,) in dismissed}),
    ]
    with history.database.writing() as connection:
        connection.execute(
            "DELETE FROM misses WHERE run IN "
            "(SELECT id FROM runs WHERE repo = ? AND pull = ? AND remote = ?)",
            key,
        )
        connection.executemany(
            "INSERT OR REPLACE INTO misses VALUES (?, ?, ?)",
            [(each.id, each.run, to_json(each)) for each in found],
        )
    return len(found)


def _pointed_out(thread: Thread, snapshot: PullSnapshot) -> Miss | None:
    first, edits, pull = thread.comments[0], snapshot.edits, snapshot.pull
    listed, text = snapshot.options.lists(first.author), visible_text(first.body)
    if (
        first.marker
        or (first.bot and not listed)
        or commands_in(first)
        or not (text and thread.line)
    ):
        return None
    place = snapshot.place(thread.commit, thread.side, thread.path, thread.line)
    if not edits.changed(thread.commit, pull.head_commit, place, _MARGIN):
        return None
    reviewed_places = [
        _ReviewedPlace(run, review, there)
        for run, review in snapshot.reviews
        if not run.replay and (there := edits.kept(thread.commit, run.head, place, _MARGIN))
    ]
    # A run on another machine may have reported it.
    posted = (e.thread for e in snapshot.record.findings if e.thread)
    ours = [edits.kept(e.commit, thread.commit, (e.path, e.line), 0) for e in posted]
    if not reviewed_places or any(_is_near(each, place) for each in filter(None, ours)):
        return None
    if any(_near(reviewed.review.findings, reviewed) for reviewed in reviewed_places):
        return None
    # A bot repeats what it is shown, and a stranger's pull request can show it anything.
    trusted = pull.insider if listed else first.author in snapshot.record.write_access
    origin = "bot" if listed else "person"
    return _miss(
        f"thread {first.id}", reviewed_places, origin, first.author, trusted, text, first.url
    )


def _vanished(snapshot: PullSnapshot, decided: set[str]) -> Iterator[Miss]:
    """Findings that the latest whole review no longer has."""
    whole = [pair for pair in snapshot.reviews if pair[0].outcome == "complete"]
    if not (whole := [pair for pair in whole if not pair[0].replay]):
        return
    (last, now), edits = whole[-1], snapshot.edits
    settled = decided | {each.finding.id for each in snapshot.record.findings if not each.is_open}
    settled |= {each.finding.id for each in now.hidden}
    for run, review in snapshot.reviews:
        for each in review.findings if run.id < last.id else ():
            if each.origin != "model" or each.id in settled:
                continue
            places = [
                edits.kept(
                    run.head,
                    last.head,
                    snapshot.place(run.head, at.side, at.path, at.line),
                    _UNCHANGED,
                )
                for at in (each, *(at for at in each.evidence if at.repo == review.change.repo))
            ]
            if not (places[0] and all(places)):
                continue
            settled.add(each.id)
            reviewed = _ReviewedPlace(last, now, places[0])
            near = _near(now.findings, reviewed)
            if near or any(
                e.path == each.path and alike(e.title, each.title) for e in now.findings
            ):
                continue
            text, by = f"{each.title.rstrip('.')}: {each.why}", next(iter(each.models), "revgraph")
            pull = snapshot.pull
            miss = _miss(
                f"finding {each.id}", [reviewed], "vanished", by, pull.insider, text, pull.url
            )
            yield msgspec.structs.replace(miss, lens=each.lens or "", category=each.category)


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
    review, (path, line) = reviewed.review, reviewed.place
    for each in review.hidden:
        if _near([each.finding], reviewed):
            return "hidden by a lesson", f"lesson {each.lesson}: {each.finding.title}"
    for name, findings in review_lists(review).items():
        for aside in _near(findings, reviewed):
            return "under the cut", f"only listed, as {name.replace('_', ' ')}: {aside.title}"
    dropped = [
        (_DROPS.get(e.reason, "read but not reported"), f"{e.title} ({e.detail or e.reason})")
        for e in (review.trail.dropped if review.trail else ())
        if (
            _near([e.finding], reviewed)
            if e.finding
            else _is_near((e.path, e.line), reviewed.place)
        )
    ]
    if dropped:
        return min(dropped, key=lambda pair: REASONS.index(pair[0]))
    for exchange in review.trail.exchanges if review.trail else ():
        for read in exchange.reads:
            if read[:3] == (review.change.repo, "head", path) and read.start <= line <= read.end:
                return "read but not reported", f"shown to {exchange.name}"
    left_out = next((file.left_out for file in review.files if file.path == path), None)
    return "never read", f"not sent: {left_out}" if left_out else ""


def _near(findings: list[Finding], reviewed: _ReviewedPlace) -> list[Finding]:
    diffs = reviewed.review.trail.diffs if reviewed.review.trail else []
    return [
        each
        for each in findings
        if _is_near(
            carried_over(diffs if each.side == "old" else [], each.path, each.line), reviewed.place
        )
    ]


def _is_near(one: Place, other: Place) -> bool:
    return one[0] == other[0] and abs(one[1] - other[1]) <= NEAR
