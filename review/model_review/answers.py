"""What a model must answer.

The strict modes of providers demand every field. Elsewhere, those with a default may be left out,
which spares a small model. Reasons stand before ratings, because a model writes in this order.
"""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, Field, model_validator

from ..findings import Category, Scope, Severity, Side

_SIDES = {"head": "new", "right": "new", "base": "old", "left": "old"}


def _percent(value: Any) -> Any:
    """Taken as it stands, a confidence of 1 for "certain" would drop its finding."""
    try:
        number = float(str(value).removesuffix("%"))
        return round(number * 100 if number <= 1 else number)
    except (ValueError, OverflowError):
        return value


Percent = Annotated[int, BeforeValidator(_percent)]


class _Citing(BaseModel):
    @model_validator(mode="before")
    @classmethod
    def _completed(cls, given: Any) -> Any:
        """The schema asks for these, but the check of citations can do without them."""
        if not isinstance(given, dict):
            return given
        side = str(given.get("side", "new")).lower()
        return {"evidence": [], **given, "side": _SIDES.get(side, side)}


class LineCitation(_Citing):
    path: str
    side: Side
    line: int
    quote: str = Field(description="That one line of code, copied exactly")


class EvidenceCitation(LineCitation):
    repo: str = Field("", description="Only for a line in a related repository")


class ReportedFinding(LineCitation):  # `CitationChecker` makes a `Finding` of it
    title: str = Field(description="The fault, in at most twelve words")
    why: str = Field(description="What sets it off, and what then goes wrong")
    fix: str = Field(description="The smallest change that mends it")
    evidence: list[EvidenceCitation]
    old_lines: str = Field("", description="The whole lines that the fix replaces, or empty")
    new_lines: str = Field("", description="What takes their place")
    rule: str = Field("", description="The id of the project's rule that it breaks, or empty")
    scope: Scope = Field("change", description="`repository` if base had the same fault")
    category: Category
    severity: Severity
    confidence: Percent = Field(description="0 to 100")


class FileReport(BaseModel):
    path: str
    status: Literal["read", "diff", "skipped"]
    change: str = Field("", description="What changed in it, in a few words")
    compared_with: str = Field("", description="For a new file, the existing one nearest to it")


class ReportedClaim(_Citing):
    text: str = Field(description="What the description or an acceptance criterion says")
    reason: str
    evidence: list[EvidenceCitation]
    verdict: Literal["confirmed", "contradicted", "unverified"]


class ReviewAnswer(BaseModel):
    findings: list[ReportedFinding]
    claims: list[ReportedClaim] = []
    files: list[FileReport]
    summary: str


class Verification(_Citing):
    finding: int = Field(description="Its number")
    reason: str
    evidence: list[EvidenceCitation]
    verdict: Literal["confirmed", "rejected", "trivial"]
    better_why: str = Field("", description="The explanation put right, if a part of it is wrong")
    better_fix: str = Field("", description="A fix that works, if the given one would not")
    scope: Scope = Field("change", description="`repository` if base had the same fault")
    same_as: int = Field(0, description="An earlier finding with the very same cause, or 0")
    replacement_is_right: bool = Field(True, description="False if the proposed lines are wrong")
    severity: Severity
    confidence: Percent = Field(description="0 to 100, that the fault is real")


class VerifyAnswer(BaseModel):
    rulings: list[Verification]


class SurveyAnswer(BaseModel):
    brief: str
    lenses: list[str]
