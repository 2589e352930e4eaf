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
    quote: str = Field(description="That one line")


class EvidenceCitation(LineCitation):
    repo: str = Field("", description="Only for another repo")


class ReportedFinding(LineCitation):  # `CitationChecker` makes a `Finding` of it
    title: str = Field(description="At most twelve words")
    why: str = Field(description="What sets it off, and what goes wrong")
    fix: str
    evidence: list[EvidenceCitation]
    also_at: list[LineCitation] = []
    old_lines: str = Field("", description="Exact, indented lines that the whole fix replaces")
    new_lines: str = ""
    rule: str = Field("", description="The id of a project rule that it breaks")
    scope: Scope = Field("change", description="`repository` if base had the same fault")
    category: Category
    severity: Severity
    confidence: Percent


class FileReport(BaseModel):
    path: str
    status: Literal["read", "diff", "skipped"]
    change: str = Field("", description="In a few words")
    compared_with: str = ""


class ReportedClaim(_Citing):
    text: str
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
    verdict: Literal["confirmed", "latent", "trivial", "rejected"]
    better_why: str = ""
    better_fix: str = ""
    scope: Scope = Field("change", description="`repository` if base had it, and no milder")
    same_as: int = Field(0, description="Another finding with the same cause, even elsewhere, or 0")
    depends_on: int = Field(
        0, description="A finding that must be fixed for this fix to work, or 0"
    )
    replacement_is_right: bool = Field(True, description="False if the proposed lines are wrong")
    severity: Severity
    confidence: Percent


class VerifyAnswer(BaseModel):
    rulings: list[Verification]


class SurveyAnswer(BaseModel):
    brief: str
    lenses: list[str]
