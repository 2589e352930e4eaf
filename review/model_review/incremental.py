"""What a second review of a pull request can keep from the first.

Invariant: a file is passed over only if the earlier review was complete and had the same setup,
and neither its diff, nor a file that it uses or that uses it, nor the evidence of a finding in it
has changed since.
"""

from collections.abc import Iterator
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from ...indexer.base.errors import UserError
from ...indexer.base.text import plural
from ..files import ChangedFile
from ..findings import Evidence, Finding, digest
from ..gathering.gather import ReviewInput
from ..report import CallerCoverage, Claim, FileCoverage, Review
from ..settings import ReviewSettings
from ..source import SourceReader
from .slices import DiffSlicer


class IncrementalPlan(NamedTuple):
    """What is left to review, and what is kept."""

    files: list[ChangedFile]
    reason: str = ""
    earlier: Review | None = None  # None if nothing is kept from it
    kept: tuple[Finding, ...] = ()
    open: tuple[Finding, ...] = ()  # in the files to review, on code that is still there
    claims: tuple[Claim, ...] = ()
    coverage: tuple[FileCoverage, ...] = ()
    callers: tuple[CallerCoverage, ...] = ()


def setup_digest(inputs: ReviewInput, settings: ReviewSettings, models: list[str]) -> str:
    rules = [(rule.name, rule.text, rule.paths) for rule in inputs.context.of("rules")]
    lenses = [(lens.name, lens.text, lens.head) for lens in inputs.lenses.values()]
    return digest([repr(msgspec.to_builtins((settings, rules, lenses, models)))])


def plan_incremental(
    inputs: ReviewInput,
    source: SourceReader,
    slicer: DiffSlicer,
    earlier: Review | None,
    setup: str,
) -> IncrementalPlan:
    sent = inputs.sent
    if earlier is None or earlier.plan is None or _subject(earlier) != _subject(inputs):
        return IncrementalPlan(sent)
    mover = _Relocator(inputs, source)
    found = [*earlier.findings, *earlier.worth_checking, *earlier.debt, *earlier.improvements]
    found += [each.finding for each in earlier.hidden]  # Today's lessons decide on these anew.
    found = [each for each in {each.id: each for each in found}.values() if each.origin == "model"]
    changed = _changed_since(earlier, source)
    if earlier.outcome != "complete":
        why = "the earlier review was not complete"
    elif earlier.plan.setup != setup:
        why = "the settings, rules, lenses or models have changed"
    else:
        why = "the earlier commit is gone"
    if changed is None or earlier.outcome != "complete" or earlier.plan.setup != setup:
        reason = f"All is reviewed again, as {why}."
        return IncrementalPlan(sent, reason, open=tuple(mover.findings(found)))

    before = {file.path: file.fingerprint for file in earlier.files if not file.left_out}
    edited = {file.path for file in sent if before.get(file.path) != file.fingerprint}
    again = edited | _tied_to(changed | edited, inputs, slicer)
    for each in found:  # One outside the diff is seen again from the files that it cites.
        if changed & (places := {at.path for at in (each, *each.evidence)}):
            again |= {each.path} if each.in_diff else places
    unchanged = {file.path for file in sent} - again
    stale = [each for each in found if each.path in again]
    kept = [replace(each, carried=True) for each in found if each.path not in again]
    files = [file for file in sent if file.path in again]
    same_intent = earlier.change.intent == inputs.change.intent
    claims = [
        claim
        for claim in earlier.claims
        if same_intent and not changed & {at.path for at in claim.evidence}
    ]
    reason = (
        f"Since {earlier.change.head.commit[:10]}, {plural(len(files), 'file')} changed or depends "
        f"on what did; {len(unchanged):,} did not, and {plural(len(kept), 'finding')} carried over."
    )
    return IncrementalPlan(
        files,
        reason,
        earlier,
        tuple(mover.findings(kept)),
        tuple(mover.findings(stale)),
        tuple(claims),
        tuple(each for each in earlier.coverage.files if each.path in unchanged),
        tuple(each for each in earlier.coverage.callers if each.path not in changed),
    )


def _subject(of: Review | ReviewInput) -> tuple[str, int | None]:
    return of.change.repo, of.change.pull.number if of.change.pull else None


def _changed_since(earlier: Review, source: SourceReader) -> set[str] | None:
    repository, then = source.head.repository, earlier.change.revisions()[1]
    try:
        if not then.uncommitted:
            then = repository.revision(then.commit)
        diffs = repository.diff(then, source.head.revision, context=0)
    except UserError:
        return None
    return {path for diff in diffs for path in (diff.path, diff.old_path)}


def _tied_to(changed: set[str], inputs: ReviewInput, slicer: DiffSlicer) -> set[str]:
    """The changed files, those that use one, and those with a new or moved caller in one."""
    users = {user for user, used in slicer.links if used in changed}
    used = {
        each.symbol.path
        for each in inputs.impact.symbols
        if any(use.path in changed for use in each.callers)
    }
    return changed | users | used


class _Relocator:
    """Finds the lines of an earlier finding in today's trees."""

    def __init__(self, inputs: ReviewInput, source: SourceReader) -> None:
        self._inputs, self._source = inputs, source

    def findings(self, findings: list[Finding]) -> Iterator[Finding]:
        for each in findings:
            anchor = Evidence(self._source.repo, each.path, each.line, each.side, each.code)
            if not (now := self._moved(anchor)):
                continue
            each = replace(
                each,
                line=now.line,
                in_diff=self._inputs.in_diff(now.side, now.path, now.line),
                evidence=[moved for at in each.evidence if (moved := self._moved(at))] or [now],
            )
            if not each.carried:
                each = replace(each, suggestion=None, confirmation=None)
            yield each

    def _moved(self, at: Evidence) -> Evidence | None:
        start = at.text.removesuffix("…")
        lines = self._source.lines(at.repo, at.side, at.path)
        found = [
            number
            for number, line in enumerate(lines, 1)
            if line.strip() == at.text or (start != at.text and line.strip().startswith(start))
        ]
        return replace(at, line=min(found, key=lambda n: abs(n - at.line))) if found else None
