"""A review as SARIF 2.1.0, for code scanning and editors.

Invariant: a review that is partial or failed is an unsuccessful run, so that no reader takes its
short list of results for a clean one.
"""

import re
from importlib.metadata import version
from typing import Any
from urllib.parse import quote

from ..findings import Evidence, Finding
from ..report import Review

Json = dict[str, Any]

_LEVELS = {"P0": "error", "P1": "error", "P2": "warning"}


def to_sarif(review: Review) -> Json:
    rules = list(dict.fromkeys(map(_rule, review.findings)))
    said = [("error", text) for text in review.problems] + [("note", text) for text in review.notes]
    driver = {
        "name": "revgraph",
        "version": version("revgraph"),
        "rules": [{"id": rule, "shortDescription": _message(rule)} for rule in rules],
    }
    invocation = {
        "executionSuccessful": review.outcome not in ("partial", "failed"),
        "toolExecutionNotifications": [
            {"level": level, "message": _message(text)} for level, text in said
        ],
    }
    run = {
        "tool": {"driver": driver},
        "invocations": [invocation],
        "results": [_result(each, review) for each in review.findings],
        "properties": {"outcome": review.outcome, "verdict": review.verdict, "score": review.score},
    }
    return {
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [run],
    }


def _rule(finding: Finding) -> str:
    return f"{finding.category}/{finding.rule}" if finding.rule else finding.category


def _result(finding: Finding, review: Review) -> Json:
    here = [each for each in finding.evidence if each.repo == review.change.repo]
    elsewhere = [f"See {e.repo} {e.path}:{e.line}." for e in finding.evidence if e not in here]
    text = [f"{finding.title.rstrip('.')}.", finding.why, finding.fix and f"Fix: {finding.fix}"]
    result = {
        "ruleId": _rule(finding),
        "level": _LEVELS[finding.severity],
        "message": _message(" ".join(filter(None, [*text, *elsewhere]))),
        "locations": [_location(finding, review)],
        "relatedLocations": [
            {"id": number, **_location(each, review), "message": _message(each.text or "(blank)")}
            for number, each in enumerate(here, 1)
        ],
        "partialFingerprints": {"revgraph/v1": finding.id},
        "properties": {"severity": finding.severity, "confidence": finding.confidence},
    }
    if edit := finding.suggestion:
        # Up to the start of the next line, as a region of whole lines would leave the last newline.
        region = {
            "startLine": edit.start,
            "startColumn": 1,
            "endLine": edit.end + 1,
            "endColumn": 1,
        }
        inserted = {"text": "".join(f"{line}\n" for line in edit.new)}
        change = {
            "artifactLocation": _artifact(finding.path),
            "replacements": [{"deletedRegion": region, "insertedContent": inserted}],
        }
        result["fixes"] = [{"artifactChanges": [change]}]
    return result


def _location(at: Finding | Evidence, review: Review) -> Json:
    """Always in head: a removed line is shown at what replaced it, or just before its place."""
    path, line = at.path, at.line
    for diff in review.trail.diffs if review.trail and at.side == "old" else ():
        if diff.old_path == at.path:
            path = diff.path
            for row in diff.numbered():
                if (row.old or 0) > at.line:
                    break
                line += (row.mark == "+") - (row.mark == "-")
    region = {"startLine": max(line, 1)}
    return {"physicalLocation": {"artifactLocation": _artifact(path), "region": region}}


def _artifact(path: str) -> Json:
    return {"uri": quote(path, errors="surrogateescape"), "uriBaseId": "%SRCROOT%"}


def _message(text: str) -> Json:
    """In SARIF's plain text, brackets make links and braces make placeholders."""
    return {"text": re.sub(r"[{}]", r"\g<0>\g<0>", re.sub(r"[\[\]]", r"\\\g<0>", text))}
