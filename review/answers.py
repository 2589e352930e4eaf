"""What a model must answer.

Every field is required and none has a default, as the strict modes of providers demand. Reasons
stand before ratings, because a model writes the fields in this order.
"""

from typing import Literal

from pydantic import BaseModel, Field

from .findings import Category, Severity, Side


class Citation(BaseModel):
    path: str
    side: Side
    line: int
    quote: str = Field(description="That one line of code, copied exactly")


class Supporting(Citation):
    repo: str = Field(description="Empty, unless the line is in a related repository")


class Claim(Citation):
    title: str = Field(description="The fault, in at most twelve words")
    why: str = Field(description="What sets it off, and what then goes wrong")
    fix: str = Field(description="The smallest change that mends it")
    evidence: list[Supporting]
    category: Category
    severity: Severity
    confidence: int = Field(description="0 to 100")


class FileAccount(BaseModel):
    path: str
    status: Literal["read", "diff", "skipped"]


class ReviewAnswer(BaseModel):
    findings: list[Claim]
    files: list[FileAccount]
    summary: str


class Ruling(BaseModel):
    claim: int = Field(description="The number of the claim")
    reason: str
    evidence: list[Supporting]
    verdict: Literal["confirmed", "rejected"]
    severity: Severity
    confidence: int = Field(description="0 to 100, that the fault is real")


class VerifyAnswer(BaseModel):
    rulings: list[Ruling]
