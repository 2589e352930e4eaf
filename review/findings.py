"""A finding, and what makes two findings the same.

Invariant: identity is path, enclosing symbol, category and anchored code. Neither a line number
nor a word of the model's goes into it, so a finding keeps its id when it moves or is reworded.
"""

import hashlib
from collections.abc import Iterable
from typing import Literal

from msgspec import Struct

Severity = Literal["P0", "P1", "P2"]  # these sort with the gravest first
Side = Literal["new", "old"]
Category = Literal[
    "correctness",
    "compatibility",
    "security",
    "error-handling",
    "concurrency",
    "performance",
    "maintainability",
]
DropReason = Literal["no such code", "unread code", "no evidence", "rejected", "duplicate"]

# A finding dropped for one of these was never judged: it may have been true.
UNUSABLE: tuple[DropReason, ...] = ("no such code", "unread code", "no evidence")

LEDGER_SIDE: dict[Side, Literal["head", "base"]] = {"new": "head", "old": "base"}


class Evidence(Struct, frozen=True):
    repo: str
    path: str
    line: int
    side: Side
    text: str  # taken from the tree, never from the model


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
    rule: str | None = None
    models: list[str] = []  # those that reported it
    confirmation: str | None = None  # the verifier's reason; None if it gave no ruling


class Dropped(Struct, frozen=True):
    reason: DropReason
    title: str
    path: str
    line: int
    detail: str = ""

    @classmethod
    def of(cls, finding: Finding, reason: DropReason, detail: str = "") -> "Dropped":
        return cls(reason, finding.title, finding.path, finding.line, detail)


def identity(path: str, symbol: str, category: str, code: str) -> str:
    parts = "\0".join([path, symbol, category, "".join(code.split())])
    return hashlib.sha256(parts.encode(errors="backslashreplace")).hexdigest()[:12]


def ranked(findings: Iterable[Finding]) -> list[Finding]:
    return sorted(findings, key=lambda f: (f.severity, -f.confidence, f.path, f.line))
