"""What a second review of a pull request can keep from the first.

Invariant: a file is skipped only if the earlier review was complete and had the same settings,
and nothing has changed in its diff, in a file that it uses or that uses it, or in the evidence of
one of its findings.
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
    lenses = [(lens.name, lens.text, lens.front_matter) for lens in inputs.lenses.values()]
    return digest([repr(msgspec.to_builtins((settings, rules, lenses, models)))])


def plan_incremental(
    inputs: ReviewInput,
    source: SourceReader,
    slicer: DiffSlicer,
    earlier: Review | None,
    setup: str,
) -> IncrementalPlan:
    if earlier is None or earlier.plan is None or _subject(earlier) != _subject(inputs):
        return IncrementalPlan(inputs.sent)
    relocator, found = _Relocator(inputs, source), _model_findings(earlier)
    if earlier.outcome != "complete":
        why = "the earlier review was not complete"
    elif earlier.plan.setup != setup:
        why = "the settings, rules, lenses or models have changed"
    elif (changed := _changed_since(earlier, source)) is None:
        why = "the earlier commit is gone"
    else:
        again = _paths_to_review(inputs, slicer, earlier, found, changed)
        return _partial_plan(inputs, relocator, earlier, found, changed, again)
    reason = f"All is reviewed again, as {why}."
    return IncrementalPlan(inputs.sent, reason, open=tuple(relocator.findings(found)))


def _model_findings(earlier: Review) -> list[Finding]:
    found = [*earlier.findings, *earlier.worth_checking, *earlier.debt, *earlier.improvements]
    found += [each.finding for each in earlier.hidden]  # Today's lessons decide on these anew.
    distinct = {each.id: each for each in found}
    return [each for each in distinct.values() if each.origin == "model"]


def _paths_to_review(
    inputs: ReviewInput,
    slicer: DiffSlicer,
    earlier: Review,
    found: list[Finding],
    changed: set[str],
) -> set[str]:
    before = {file.path: file.fingerprint for file in earlier.files if not file.left_out}
    edited = {file.path for file in inputs.sent if before.get(file.path) != file.fingerprint}
    again = _tied_to(changed | edited, inputs, slicer)
    for each in found:
        places = {at.path for at in (each, *each.evidence)}
        if changed & places:  # A finding outside the diff is met again from the files it cites.
            again |= {each.path} if each.in_diff else places
    return again


def _partial_plan(
    inputs: ReviewInput,
    relocator: "_Relocator",
    earlier: Review,
    found: list[Finding],
    changed: set[str],
    again: set[str],
) -> IncrementalPlan:
    """`changed` has the paths that differ since the earlier review, and `again` those to read."""
    files = [file for file in inputs.sent if file.path in again]
    unchanged = {file.path for file in inputs.sent} - again
    stale = [each for each in found if each.path in again]
    kept = [replace(each, carried=True) for each in found if each.path not in again]
    claims = earlier.claims if earlier.change.intent == inputs.change.intent else []
    reason = (
        f"Since {earlier.change.head.commit[:10]}, {plural(len(files), 'file')} changed or depends "
        f"on what did; {len(unchanged):,} did not, and {plural(len(kept), 'finding')} carried over."
    )
    return IncrementalPlan(
        files=files,
        reason=reason,
        earlier=earlier,
        kept=tuple(relocator.findings(kept)),
        open=tuple(relocator.findings(stale)),
        claims=tuple(each for each in claims if not _cites(each, changed)),
        coverage=tuple(each for each in earlier.coverage.files if each.path in unchanged),
        callers=tuple(each for each in earlier.coverage.callers if each.path not in changed),
    )


def _cites(claim: Claim, paths: set[str]) -> bool:
    return any(at.path in paths for at in claim.evidence)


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
                also_at=[moved for at in each.also_at if (moved := self._moved(at))],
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
