"""A finished review: the value that is printed, and that `--format json` spells out.

Invariant: score and verdict follow from the outcome and the findings alone, and only a complete
review is clean.
"""

from collections import Counter
from collections.abc import Sequence
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from ..agent.tools.ledger import Read
from ..graph.answers import Route, Unread
from ..graph.impact.model import ChangedSymbol, Unanalysed, Unconfirmed
from ..indexer.git.diff import FileDiff
from .change import Change
from .files import ChangedFile
from .findings import DroppedFinding, DropReason, Evidence, Finding, Severity

Outcome = Literal["complete", "partial", "graph-only", "skipped", "failed"]
REVIEWED: tuple[Outcome, ...] = ("complete", "partial", "graph-only")  # The change was looked at.
Verdict = Literal["blocking", "comments", "clean", "incomplete"]
Size = Literal["xs", "s", "m", "l", "xl"]
SourceName = Literal["rules", "guides", "conversation", "issues", "checks", "related"]


# The name of each conversation with a model starts with one of these, and they run in this order.
STAGES = ("survey", "review", "continuation", "verify", "recheck", "reply", "triage")


class FileCoverage(Struct, frozen=True):
    path: str
    state: Literal["read", "diff", "unreviewed"]
    note: str = ""


class CallerCoverage(Struct, frozen=True):
    repo: str
    path: str
    line: int
    callee: str
    read: bool


class Coverage(Struct, frozen=True):
    """How much was read of the files to review, and of the callers that a model had to open."""

    level: Literal["full", "partial", "low", "none"] = "none"
    files_read: int = 0
    files_total: int = 0
    callers_read: int = 0
    callers_total: int = 0
    files: list[FileCoverage] = []
    callers: list[CallerCoverage] = []


class PassUsage(Struct, frozen=True):
    name: str
    model: str  # the one that really answered
    input: int
    cached: int
    output: int
    cost: float | None
    tool_calls: int
    seconds: float


class ReviewUsage(Struct, frozen=True):
    input: int = 0
    cached: int = 0
    output: int = 0
    cost: float | None = None
    passes: list[PassUsage] = []

    @classmethod
    def of(cls, passes: list[PassUsage]) -> "ReviewUsage":
        costs = [each.cost for each in passes if each.cost is not None]
        return cls(
            sum(each.input for each in passes),
            sum(each.cached for each in passes),
            sum(each.output for each in passes),
            sum(costs) if costs else None,
            passes,
        )


class Claim(Struct, frozen=True):
    """What the description, or an acceptance criterion, says that the change does."""

    text: str
    verdict: Literal["contradicted", "confirmed", "unverified"]
    reason: str
    evidence: list[Evidence]


class SourceReport(Struct, frozen=True):
    source: SourceName
    on: bool = True
    read: list[str] = []  # the names of what it gave
    unread: list[str] = []  # a sentence for each thing that it could not read, or had to cut


class PlannedPass(Struct, frozen=True):
    name: str
    lenses: list[str]
    model: str
    files: list[str]


class PlanReport(Struct, frozen=True):
    size: Size
    reasons: list[str] = []  # a sentence for each departure from one general pass
    passes: list[PlannedPass] = []
    brief: str = ""
    since: str = ""  # the commit of the earlier review that this one builds on
    setup: str = ""  # a hash of the settings, rules and lenses


class TrailCall(Struct, frozen=True):
    tool: str
    arguments: str  # as JSON
    size: int  # characters of the result
    error: bool


class ConversationLog(Struct, frozen=True):
    """One conversation. Its tokens are in the `PassUsage` of the same name."""

    name: str
    model: str
    calls: list[TrailCall]
    reads: list[Read]  # every line that reached the model, those in the prompt too


class Trail(Struct, frozen=True):
    """The diffs, dropped findings and tool calls of a review. Only `--trail` prints them."""

    diffs: list[FileDiff] = []  # redacted; without the files that are not sent
    dropped: list[DroppedFinding] = []
    exchanges: list[ConversationLog] = []


class ReachedCode(Struct, frozen=True):
    """What a pull request's change leads to, beyond the code around it."""

    routes: list[Route] = []
    users: list[Evidence] = []  # callers of those routes, and uses in other repositories
    complete: bool = True  # False if the search stopped at its bounds


class Recheck(Struct, frozen=True):
    """The ruling on a finding that was published before the last push."""

    number: int  # the 3 of its F3
    fixed: bool
    reason: str


class HiddenFinding(Struct, frozen=True):
    lesson: str  # its id
    dropped: bool  # or else ranked down
    finding: Finding  # as it was before


class ModelResult(Struct, frozen=True):
    """What the models made of the review's input, before thresholds and lessons apply."""

    outcome: Outcome
    summary: str = ""
    problems: list[str] = []
    notes: list[str] = []
    findings: list[Finding] = []
    dropped: list[DroppedFinding] = []
    coverage: Coverage = Coverage()
    passes: list[PassUsage] = []
    exchanges: list[ConversationLog] = []
    claims: list[Claim] = []
    file_summaries: dict[str, str] = {}
    plan: PlanReport | None = None
    context: list[SourceReport] = []


class Review(Struct, frozen=True, kw_only=True):
    outcome: Outcome
    verdict: Verdict
    score: int | None
    summary: str = ""
    problems: list[str] = []  # why a defect may have gone unreported
    notes: list[str] = []  # why it is skipped or graph-only, and limits of the graph
    change: Change
    fingerprint: str = ""  # of the diff: see files.fingerprint
    findings: list[Finding]  # only these count for score, verdict and exit code
    worth_checking: list[Finding] = []  # a little under the confidence cut
    debt: list[Finding] = []  # there before the change
    improvements: list[Finding] = []  # from lenses that never block
    claims: list[Claim] = []
    dropped: dict[DropReason, int] = {}
    hidden: list[HiddenFinding] = []  # by lessons
    files: list[ChangedFile]
    impact: list[ChangedSymbol]
    reach: ReachedCode = ReachedCode()
    unconfirmed: list[Unconfirmed] = []  # uses that the graph shows neither broken nor whole
    unanalysed: list[Unanalysed] = []  # changed files that no graph check understands
    unread: list[Unread] = []  # manifests and submodules behind which a use may hide
    coverage: Coverage = Coverage()
    usage: ReviewUsage = ReviewUsage()
    plan: PlanReport | None = None  # None if no model was to be asked
    context: list[SourceReport] = []
    rechecks: list[Recheck] = []
    trail: Trail | None = None

    @property
    def fell_short(self) -> bool:
        """Whether a defect may have gone unseen. Even a graph-only or skipped review can do so."""
        return self.outcome in ("partial", "failed") or bool(self.problems)

    def exit_code(self, fail_on: Severity | None) -> int:
        if self.fell_short:
            return 1
        return 3 if fail_on and any(each.severity <= fail_on for each in self.findings) else 0

    def with_findings(self, findings: list[Finding]) -> "Review":
        """With these in place of its findings, and the verdict and score that follow from them."""
        return replace(
            self,
            findings=findings,
            verdict=verdict(self.outcome, findings),
            score=score(self.outcome, findings),
        )


def score(outcome: Outcome, findings: Sequence[Finding]) -> int | None:
    if outcome not in ("complete", "partial"):
        return None
    count = Counter(finding.severity for finding in findings)
    if count["P0"]:
        return 1 if count["P0"] == 1 else 0
    if count["P1"]:
        return 3 if count["P1"] == 1 else 2
    return 4 if findings else 5


def verdict(outcome: Outcome, findings: Sequence[Finding]) -> Verdict:
    if any(finding.severity != "P2" for finding in findings):
        return "blocking"
    if findings:
        return "comments"
    return "clean" if outcome == "complete" else "incomplete"
