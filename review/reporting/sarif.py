"""A review as SARIF 2.1.0, for code scanning and editors.

Invariant: a review that fell short never reads as a whole one. It is an unsuccessful run or, since
code scanning would discard the findings of such a run, it has one more result that says so.
"""

from importlib.metadata import version
from typing import Any
from urllib.parse import quote

from ..findings import Evidence, Finding, Suggestion
from ..report import Review
from . import wording

Json = dict[str, Any]

_SCHEMA = (
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
)
_LEVELS = {"P0": "error", "P1": "error", "P2": "warning"}


def to_sarif(review: Review) -> Json:
    results = [_result(each, review) for each in review.findings]
    is_successful = bool(results) or not review.fell_short
    if results and review.fell_short:
        results.append(_incomplete(review, results[0]))
    rules = dict.fromkeys(result["ruleId"] for result in results)
    # By the standard, a notification of the level "error" means that the run failed.
    said = [("warning" if is_successful else "error", text) for text in review.problems]
    said += [("note", text) for text in review.notes]
    for title, rows in wording.unknowns(review):
        said += [("warning", f"{title}: {name} {remark}") for name, remark in rows]
    driver = {
        "name": "revgraph",
        "version": version("revgraph"),
        "rules": [{"id": rule, "shortDescription": _message(rule)} for rule in rules],
    }
    invocation = {
        "executionSuccessful": is_successful,
        "toolExecutionNotifications": [
            {"level": level, "message": _message(text)} for level, text in said
        ],
    }
    run = {
        "tool": {"driver": driver},
        "invocations": [invocation],
        "columnKind": "unicodeCodePoints",
        "results": results,
        "properties": {"outcome": review.outcome, "verdict": review.verdict, "score": review.score},
    }
    return {"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}


def _incomplete(review: Review, beside: Json) -> Json:
    """Code scanning shows only results that have a place, so it borrows a finding's."""
    return {
        "ruleId": "incomplete-review",
        "level": "error",
        "message": _message(wording.incomplete(review)),
        "locations": beside["locations"],
        "partialFingerprints": {"revgraph/v1": "incomplete-review"},
    }


def rule_of(finding: Finding) -> str:
    return f"{finding.category}/{finding.rule}" if finding.rule else finding.category


def _result(finding: Finding, review: Review) -> Json:
    here = [each for each in finding.evidence if each.repo == review.change.repo]
    elsewhere = [f"See {e.repo} {e.path}:{e.line}." for e in finding.evidence if e not in here]
    text = [f"{finding.title.rstrip('.')}.", finding.why, finding.fix and f"Fix: {finding.fix}"]
    remarks = wording.fix_remarks(finding, review.change.repo)
    # A viewer can show nothing in a file that is gone, so a use of it stands in.
    gone = {file.old_path for file in review.files if file.status == "deleted"}
    anchor = next((at for at in (finding, *here) if at.path not in gone), finding)
    result = {
        "ruleId": rule_of(finding),
        "level": _LEVELS[finding.severity],
        "message": _message(" ".join(filter(None, [*text, *remarks, *elsewhere]))),
        "locations": [_location(anchor, review)],
        "relatedLocations": [
            {"id": number, **_location(each, review), "message": _message(each.text or "(blank)")}
            for number, each in enumerate(here, 1)
        ],
        "partialFingerprints": {"revgraph/v1": finding.id},
        "properties": {"severity": finding.severity, "confidence": finding.confidence},
    }
    if edit := finding.suggestion:
        change = {"artifactLocation": _artifact(finding.path), "replacements": [_replacement(edit)]}
        result["fixes"] = [{"artifactChanges": [change]}]
    return result


def _replacement(edit: Suggestion) -> Json:
    """A region of whole lines leaves its last newline, which only a deletion must take too."""
    if not edit.new:
        return {"deletedRegion": {"startLine": edit.start, "endLine": edit.end + 1, "endColumn": 1}}
    region = {"startLine": edit.start, "endLine": edit.end}
    return {"deletedRegion": region, "insertedContent": {"text": "\n".join(edit.new)}}


def _location(at: Finding | Evidence, review: Review) -> Json:
    path, line = place_in_head(at, review)
    region = {"startLine": line}
    return {"physicalLocation": {"artifactLocation": _artifact(path), "region": region}}


def place_in_head(at: Finding | Evidence, review: Review) -> tuple[str, int]:
    """A removed line is shown at what replaced it, or just before that."""
    path, line = at.path, at.line
    for diff in review.trail.diffs if review.trail and at.side == "old" else ():
        if diff.old_path == at.path:
            path = diff.path
            for row in diff.numbered():
                if (row.old or 0) > at.line:
                    break
                if row.mark == "+":
                    line += 1
                elif row.mark == "-":
                    line -= 1
    return path, max(line, 1)


def _artifact(path: str) -> Json:
    return {"uri": quote(path, errors="surrogateescape"), "uriBaseId": "%SRCROOT%"}


def _message(text: str) -> Json:
    """In SARIF's plain text, `[a](b)` is a link and braces make placeholders."""
    text = " ".join(text.split()).replace("](", "] (")
    return {"text": text.replace("{", "{{").replace("}", "}}")}
