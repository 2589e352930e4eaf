"""The Markdown that is posted.

Invariant: whatever a model or a repository wrote is redacted, then made inert by `prose` or
`code`. A text is shortened only between blocks or rows, where no cut can set markup free.
"""

import re
from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple, TypeVar

import msgspec
from msgspec.structs import replace

from ...agent.redact import MARK, redact
from ...graph.queries.gaps import unread_notes
from ...indexer.base.text import plural, printable
from ..findings import Finding
from ..report import Review
from ..reporting import markdown, wording
from ..reporting.markdown import code, prose

Value = TypeVar("Value")

COMMENT_BYTES = 30_000  # GitHub takes 65,536 characters, the marker included
_LONGEST_FIELD = 4000
_SHORTENED = "*Shortened: the rest did not fit. `revgraph history show` has all of it.*"
_AUTOMATED = "<sub>Automated review by revgraph. It can be wrong: check before you act.</sub>"
_DRAWN_SYMBOLS, _DRAWN_USERS = 4, 3


class NumberedFinding(NamedTuple):
    number: int
    finding: Finding


class FindingGroups(NamedTuple):
    """Every finding of the pull request after a round."""

    inline: list[NumberedFinding]  # new, each with a comment on its line
    summary_only: list[NumberedFinding]  # new or still open, with no thread
    earlier: list[NumberedFinding]  # still open in their threads
    fixed: list[NumberedFinding]
    dismissed: list[NumberedFinding]
    withheld: int  # of the review's findings, those that triage did not select


def safe(value: Value, kind: type[Value]) -> Value:
    """With each text in it redacted and bounded, whoever wrote or edited it."""

    @cache  # Most texts recur.
    def bounded(text: str) -> str:
        text = redact(text)
        return text if len(text) <= _LONGEST_FIELD else f"{text[:_LONGEST_FIELD]}… (shortened)"

    def walk(part: Any) -> Any:
        if isinstance(part, str):
            return bounded(part)
        if isinstance(part, dict):
            return {key: walk(each) for key, each in part.items()}
        return [walk(each) for each in part] if isinstance(part, list | tuple) else part

    return msgspec.convert(walk(msgspec.to_builtins(value)), kind)


def can_suggest(finding: Finding) -> bool:
    """Its lines go out as they are, so they must need no change to be safe."""
    if not finding.suggestion or finding.side != "new":
        return False
    lines = finding.suggestion.new
    if finding.suggestion.encoding and not "".join(lines).isascii():
        return False  # The forge would write them as UTF-8.
    return all(printable(e) == e and MARK not in e and len(e) <= _LONGEST_FIELD for e in lines)


def comment(each: NumberedFinding, repo: str, one_click: bool) -> str:
    number, finding = each
    title = f"**F{number} · {finding.severity} · {prose(finding.title) or 'Finding'}**"
    return fitted([title, *_explained(finding, repo, one_click)], COMMENT_BYTES)


def reply(commit: str, reason: str) -> str:
    return f"Fixed in {code(commit[:10])}. {prose(reason)}".strip()


def review_body(review: Review, groups: FindingGroups, new: int, fixed: int) -> str:
    """The body of the review: one line, as it is what a notification shows."""
    counts = [f"{plural(new, 'new finding')}" if new else "", f"{fixed} fixed" if fixed else ""]
    parts = [_headline(review, groups), ", ".join(filter(None, counts)), _covered(review)]
    said = prose(" · ".join(filter(None, parts)))
    return f"Automated review of {code(review.change.head.commit[:10])}: {said}"


def summary(review: Review, groups: FindingGroups, room: int) -> str:
    repo, commit = review.change.repo, review.change.head.commit
    blocks = [
        f"## {prose(_headline(review, groups))}",
        _AUTOMATED,
        f"Commit {code(commit)} · {prose(wording.files_and_lines(review))} · "
        + prose(_covered(review)),
        *(f"> {prose(_without_addresses(problem))}" for problem in review.problems),
        *(f"> {prose(note)}" for note in unread_notes(review.unread)),
        prose(review.summary),
        *_listed(
            "Findings", sorted([*groups.inline, *groups.summary_only], key=_by_severity), repo
        ),
        *_listed("Still open", sorted(groups.earlier, key=_by_severity), repo),
        *_listed("Fixed", groups.fixed, repo),
        *_listed("Resolved by a person", groups.dismissed, repo),
    ]
    for number, finding in sorted(groups.summary_only, key=_by_severity):
        blocks += [f"#### F{number} · {finding.severity} · {prose(finding.title)}"]
        blocks += [code(wording.place(finding, repo)), *_explained(finding, repo, False)]
    files = [replace(e, note=_without_addresses(e.note)) for e in review.coverage.files]
    review = replace(review, coverage=replace(review.coverage, files=files))
    return fitted(
        [*blocks, *markdown.details(review, _diagram(review)), *markdown.file_table(review)], room
    )


def fitted(blocks: Sequence[str], room: int) -> str:
    """`room` is in bytes."""
    kept, room = [], room - len(_SHORTENED) - 2
    for block in filter(None, blocks):
        if (size := len(block.encode()) + 2) > room:
            if block.startswith(("- ", "| ")):  # A list or table can be cut between its rows.
                kept.append(block.encode()[: max(room - 2, 0)].rpartition(b"\n")[0].decode())
            kept.append(_SHORTENED)
            break
        kept.append(block)
        room -= size
    return "\n\n".join(filter(None, kept))


def _headline(review: Review, groups: FindingGroups) -> str:
    """Of the pull request as it stands: an earlier finding counts until it is settled."""
    found = [each.finding for each in (*groups.inline, *groups.summary_only, *groups.earlier)]
    text = wording.headline(review.with_findings(found))
    aside = {
        "resolved by a person": len(groups.dismissed),
        "left out in triage": groups.withheld,
    }
    return " · ".join([text, *(f"{count} {how}" for how, count in aside.items() if count)])


def _covered(review: Review) -> str:
    if review.coverage.level == "none":
        return "no model read the change"
    return f"coverage {wording.coverage(review)}"


def _explained(finding: Finding, repo: str, one_click: bool) -> list[str]:
    edit = place = ""
    if finding.suggestion and can_suggest(finding):
        edit = markdown.suggestion(finding.suggestion)
        if one_click:
            rows = "".join(f"{line}\n" for line in finding.suggestion.new)
            fence = markdown.backticks(rows, 3)
            edit = f"{fence}suggestion\n{rows}{fence}"
            if not finding.suggestion.start <= finding.line <= finding.suggestion.end:
                # The comment has to stand on the lines that it replaces.
                place = f"At {code(wording.place(finding, repo))} {code(finding.code)}"
    cited = [f"- {code(wording.place(each, repo))} {code(each.text)}" for each in finding.evidence]
    return [
        place,
        prose(finding.why),
        f"**Fix:** {prose(finding.fix)}" if finding.fix else "",
        edit,
        *(["**Evidence:**", "\n".join(cited)] if cited else []),
        f"<sub>Automated · {prose(wording.finding_labels(finding))}</sub>",
    ]


def _listed(title: str, findings: list[NumberedFinding], repo: str) -> list[str]:
    rows = [
        f"**F{number}** · {each.severity} · {code(wording.place(each, repo))} {prose(each.title)}"
        for number, each in findings
    ]
    return markdown.section(title, rows)


def _by_severity(each: NumberedFinding) -> tuple[str, int]:
    return each.finding.severity, each.number


def _without_addresses(text: str) -> str:
    """A provider's error names the user's own servers."""
    return re.sub(r"\w+://\S*[^\s.,:;)]", "its address", text)


def _diagram(review: Review) -> str:
    """Files that use the changed symbols. One arrow says no more than the list does."""
    names: dict[str, str] = {}

    def node(label: str) -> str:
        name = names.setdefault(label, f"n{len(names)}")
        return f'{name}["{re.sub(r"[^A-Za-z0-9_./ -]", "_", label)[-60:]}"]'

    arrows = []
    used = [each for each in wording.listed_symbols(review)[0] if each.callers]
    for changed in used[:_DRAWN_SYMBOLS]:
        users = (u.path if u.repo == review.change.repo else u.repo for u in changed.callers)
        for user in list(dict.fromkeys(users))[:_DRAWN_USERS]:
            arrows.append(f"  {node(user)} --> {node(changed.symbol.symbol)}")
    return "\n".join(["```mermaid", "flowchart LR", *arrows, "```"]) if len(arrows) > 1 else ""
