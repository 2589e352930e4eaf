"""After a push, find out which open findings are fixed, with at most one call to a model.

Invariant: a finding counts as fixed only if code that it depends on has changed, this review did
not report it again, and the graph or lines that the model was shown confirm the fix.
"""

from contextlib import closing, suppress
from typing import Literal

from msgspec.structs import replace
from pydantic import BaseModel, Field

from ...agent.settings import ModelSettings
from ...agent.tools.page import clean
from ...graph.graph import Graph
from ...indexer.base.errors import UserError
from ...indexer.base.events import Event, Listener
from ...indexer.base.text import one_line
from ...indexer.git.diff import FileDiff
from ..findings import Finding
from ..model_review.answers import EvidenceCitation
from ..model_review.citations import CitationChecker, clean_model_text
from ..model_review.client import ModelClient, toolbox_for
from ..model_review.diff_chunks import DiffChunk, chunk_of
from ..model_review.prompt import Prompt
from ..model_review.prompt_blocks import Room, fenced, instructions, join_blocks
from ..pipeline import ReviewSession
from ..report import Recheck, Review, ReviewUsage
from ..settings import ReviewSettings
from ..source import SourceReader
from .matching import match_published
from .record import PostingRecord, PublishedFinding

_FRAME = 1000  # our own sentences and fences


class Rechecked(BaseModel):
    finding: int = Field(description="Its number, without the F")
    reason: str = Field(description="One sentence, for the author of the change")
    evidence: list[EvidenceCitation]
    verdict: Literal["fixed", "stands", "unsure"]


class RecheckAnswer(BaseModel):
    rulings: list[Rechecked]


def rechecked(
    review: Review,
    session: ReviewSession,
    record: PostingRecord,
    listener: Listener,
    ask_model: bool,
) -> Review:
    """With its `rechecks`, and what they cost. Unless `ask_model`, only the graph rules."""
    change = review.change
    if (
        review.outcome == "failed"
        or not change.pull
        or change.head.commit != change.pull.head_commit
    ):
        return review
    if session.source:
        review = _ruled_on(review, session, session.source, record, listener, ask_model)
    else:
        why, due = "The pull request no longer changes any file.", record.findings
        review = replace(
            review, rechecks=[Recheck(e.number, True, why) for e in due if e.state == "open"]
        )
    # A push that takes the faulty change back may leave nothing to review, and yet news to post.
    news = review.outcome == "skipped" and any(each.fixed for each in review.rechecks)
    return replace(review, outcome="graph-only") if news else review


def _ruled_on(
    review: Review,
    session: ReviewSession,
    source: SourceReader,
    record: PostingRecord,
    listener: Listener,
    ask_model: bool,
) -> Review:
    reported = [*review.findings, *review.worth_checking, *review.debt]
    again = {each.number for each in match_published(reported, review, record).values()}
    due = [e for e in record.findings if e.state == "open" and e.number not in again]
    edits = {commit: _edits_since(commit, source) for commit in {e.commit for e in due}}
    rulings = _graph_rulings(review, session, source, record, due, edits)
    review = replace(review, rechecks=rulings)
    if not ask_model or session.models.empty:
        return review

    asked, chunks = [], []
    for each in due:
        finding, changes = each.finding, edits[each.commit]
        # No model can see whether a finding in a withheld file is fixed.
        if finding.origin == "graph" or source.withholds(finding.path):
            continue
        near = _near(finding, changes or [], source)
        if near or changes is None:
            asked.append(each._replace(finding=source.without_withheld_code(finding)))
            chunks += _chunks(each.commit, near, session, source.head)
    if not asked:
        return review
    return _with_model_rulings(review, session, source, asked, chunks, listener)


def _graph_rulings(
    review: Review,
    session: ReviewSession,
    source: SourceReader,
    record: PostingRecord,
    due: list[PublishedFinding],
    edits: dict[str, list[FileDiff] | None],
) -> list[Recheck]:
    """A graph finding is fixed if the checks ran, no longer report it, and something changed."""
    tools = session.config.section(ReviewSettings).review.tools
    if not session.models.empty and tools != "graph":
        return []
    reported = match_published(session.inputs.findings, review, record)
    still_broken = {each.number for each in reported.values()}
    has_other_diff = record.latest is not None and record.latest.fingerprint != review.fingerprint
    rulings = []
    for each in due:
        finding, changes = each.finding, edits[each.commit]
        if finding.origin != "graph" or each.number in still_broken:
            continue
        # A use in another repository also drops out when that one is not indexed here.
        is_local = all(at.repo == source.repo for at in finding.evidence)
        has_changed = changes != [] or has_other_diff
        if (is_local and has_changed) or _near(finding, changes or [], source):
            rulings.append(Recheck(each.number, True, "The graph no longer shows this fault."))
    return rulings


def _with_model_rulings(
    review: Review,
    session: ReviewSession,
    source: SourceReader,
    asked: list[PublishedFinding],
    chunks: list[DiffChunk],
    listener: Listener,
) -> Review:
    inputs, models, config = session.inputs, session.models, session.config
    options, choice = config.section(ReviewSettings).review, models.verifier or models.reviewers[0]
    system = instructions(options.tools, "common", "recheck")
    room = models.room(choice) - len(system) - _FRAME
    prompt = _prompt(system, asked, chunks, room, options.language)
    toolbox = toolbox_for(inputs, source, options.tools)
    client = ModelClient(toolbox, config.section(ModelSettings), listener)
    conversation = client.ask(models.model(choice), "recheck", prompt, RecheckAnswer)
    checker = CitationChecker(inputs, source, conversation.ledger)
    left = {each.number: each.finding for each in asked}
    rulings, notes = [], []
    reported = conversation.answer.rulings if conversation.answer else []
    # Of two rulings on one finding, the one that keeps it open counts.
    for ruling in sorted(reported, key=lambda ruling: ruling.verdict == "fixed"):
        if finding := left.pop(ruling.finding, None):
            shown = checker.valid_evidence(ruling.evidence) or _is_gone(finding, source)
            is_fixed = ruling.verdict == "fixed"
            if ruling.verdict == "stands" or (is_fixed and shown):
                rulings.append(Recheck(ruling.finding, is_fixed, clean_model_text(ruling.reason)))
    if left:
        names = ", ".join(f"F{number}" for number in left)
        note = f"Earlier findings stay open, as they were not rechecked: {names}."
        notes = [clean_model_text(f"{note} {conversation.problem}")]
        listener(Event("not rechecked", notes[0], finished=True, warning=True))
    trail = review.trail
    return replace(
        review,
        rechecks=[*review.rechecks, *rulings],
        notes=[*review.notes, *notes],
        usage=ReviewUsage.of([*review.usage.passes, *client.usages()]),
        trail=trail and replace(trail, exchanges=[*trail.exchanges, *client.exchanges()]),
    )


def _prompt(
    system: str, asked: list[PublishedFinding], chunks: list[DiffChunk], size: int, language: str
) -> Prompt:
    """What does not fit is left out: a finding stays open, and code can be read with the tools."""
    room = Room(size)
    findings = [text for text in map(_described, asked) if room.take(text)]
    distinct = {chunk.text: chunk for chunk in chunks}
    chunks = [chunk for chunk in distinct.values() if room.take(chunk.text)]
    text = join_blocks(
        fenced("open findings", join_blocks(*findings)),
        fenced("edits since the findings were made", join_blocks(*(each.text for each in chunks))),
        "Rule on each open finding.",
        f"Write your reasons in this language: {one_line(language)}." if language else "",
    )
    shown = [read for chunk in chunks for read in chunk.shown if read.side == "head"]
    return Prompt(system, text, shown)


def _described(each: PublishedFinding) -> str:
    finding = each.finding
    rows = [
        f"F{each.number}: {finding.title}",
        f"It was at {finding.path}:{finding.line} ({finding.side}): {finding.code}",
        finding.why,
        *(f"Evidence was at {at.path}:{at.line}: {at.text}" for at in finding.evidence),
    ]
    return "\n".join(clean(one_line(row)) for row in rows)


def _edits_since(commit: str, source: SourceReader) -> list[FileDiff] | None:
    """None if that commit is gone."""
    repository = source.head.repository
    with suppress(UserError):
        return repository.diff(repository.revision(commit), source.head.revision)
    return None


def _chunks(
    commit: str, edits: list[FileDiff], session: ReviewSession, head: Graph
) -> list[DiffChunk]:
    if not edits:
        return []
    with closing(Graph(head.repository, head.repository.revision(commit), session.config)) as then:
        between = SourceReader(then, head)
        return [chunk_of(diff, between) for diff in edits]


def _near(finding: Finding, changes: list[FileDiff], source: SourceReader) -> list[FileDiff]:
    """The edits to its file, to its evidence, and to what its definition uses."""
    paths = {finding.path, *(at.path for at in finding.evidence if at.repo == source.repo)}
    target = f"{finding.path}:{finding.symbol}" if finding.symbol else finding.path
    with suppress(UserError):  # It is gone or renamed, so its own file has changed.
        used = source.head.dependencies(target, limit=None).dependencies if changes else []
        paths |= {use.path for use in used if use.repo == source.repo}
    return [each for each in changes if paths & {each.path, each.old_path}]


def _is_gone(finding: Finding, source: SourceReader) -> bool:
    """Whether the finding's line was deleted, in which case there is no line to cite."""
    start = finding.code.removesuffix("…")
    lines = source.lines(source.repo, finding.side, finding.path)
    return not any(line.strip().startswith(start) for line in lines)
