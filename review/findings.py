"""A finding, and what makes two findings the same.

Invariant: a finding's id comes from its path, enclosing symbol, category and line of code. It
holds no line number and no word of the model's, so it stays when the finding moves or is reworded.
"""

from collections.abc import Iterable
from typing import Literal

from msgspec import Struct

Severity = Literal["P0", "P1", "P2"]  # these sort with the most severe first
Side = Literal["new", "old"]
Category = Literal[
    "correctness",
    "compatibility",
    "security",
    "error-handling",
    "concurrency",
    "performance",
    "maintainability",
    "duplication",
    "tests",
    "docs",
    "conventions",
    "requirements",
    "improvement",
]
Scope = Literal["change", "repository"]  # the second: the fault was there before
DropReason = Literal[
    "no such code",
    "unread code",
    "no evidence",
    "original unread",
    "rejected",
    "trivial",
    "duplicate",
    "under the cut",
    "category off",
    "debt",
    "too many",
]

# A finding that is dropped for one of these was never verified, so it may have been true.
UNUSABLE: tuple[DropReason, ...] = ("no such code", "unread code", "no evidence")

LEDGER_SIDE: dict[Side, Literal["head", "base"]] = {"new": "head", "old": "base"}


class Evidence(Struct, frozen=True):
    repo: str
    path: str
    line: int
    side: Side
    text: str  # taken from the tree, never from the model


class Suggestion(Struct, frozen=True, omit_defaults=True):
    """Whole lines of the finding's file in head, all in one hunk, and what takes their place."""

    start: int
    end: int  # inclusive
    old: list[str]
    new: list[str]
    encoding: str | None = None  # of the file, unless that is UTF-8


class Prerequisite(Struct, frozen=True):
    """Another finding, whose fix has to come first."""

    id: str
    title: str


class Finding(Struct, frozen=True, kw_only=True):
    id: str
    path: str
    line: int
    side: Side
    in_diff: bool  # whether a forge could put a comment on that line
    symbol: str
    code: str
    severity: Severity
    confidence: int
    title: str
    why: str
    fix: str
    category: Category
    origin: Literal["graph", "model"]
    evidence: list[Evidence]
    lens: str | None = None
    rule: str | None = None  # a graph check's name, or the id of one of the project's rules
    models: list[str] = []  # those that reported it
    confirmation: str | None = None  # the verifier's reason; None if it gave no ruling
    scope: Scope = "change"
    also_from: list[str] = []  # other lenses that reported it
    suggestion: Suggestion | None = None
    suggestion_refused: str = ""  # why the model's replacement stays prose
    close_to_cut: bool = False
    carried: bool = False  # kept from the earlier review, as nothing that it rests on changed
    also_at: list[Evidence] = []  # other places with the same cause; `evidence` has them too
    depends_on: Prerequisite | None = None


class DroppedFinding(Struct, frozen=True):
    reason: DropReason
    title: str
    path: str
    line: int
    detail: str = ""
    finding: Finding | None = None  # None if its citations did not hold

    @classmethod
    def of(cls, finding: Finding, reason: DropReason, detail: str = "") -> "DroppedFinding":
        return cls(reason, finding.title, finding.path, finding.line, detail, finding)


def identity(path: str, symbol: str, category: str, code: str) -> str:
    return digest([path, symbol, category, "".join(code.split())])[:12]


def digest(parts: Iterable[str]) -> str:
    import hashlib

    return hashlib.sha256("\0".join(parts).encode(errors="backslashreplace")).hexdigest()[:16]


def ranked(findings: Iterable[Finding]) -> list[Finding]:
    """The most severe first. Among equals, the graph's come first, then those of most models."""
    return sorted(
        findings,
        key=lambda f: (f.severity, f.origin, -len(f.models), -f.confidence, f.path, f.line),
    )


def titles_alike(title: str, other: str, least: int = 60) -> bool:
    """`least` is a similarity from 0 to 100."""
    from rapidfuzz import fuzz, utils

    return fuzz.token_set_ratio(title, other, processor=utils.default_process) >= least


def split_dropped(
    results: Iterable[Finding | DroppedFinding],
) -> tuple[list[Finding], list[DroppedFinding]]:
    kept, dropped = [], []
    for result in results:
        if isinstance(result, Finding):
            kept.append(result)
        else:
            dropped.append(result)
    return kept, dropped
