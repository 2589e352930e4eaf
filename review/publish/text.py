"""The Markdown that is posted.

Invariant: whatever a model or a repository wrote is redacted, then made inert by `prose` or
`code`. A text is shortened only between blocks or rows, where no cut can set markup free.
"""

from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple, TypeVar

import msgspec

from ...agent.redact import MARK, redact
from ...indexer.base.text import plural, printable
from ..findings import Evidence, Finding
from ..forge.model import Forge
from ..report import Review
from ..reporting import markdown, wording
from ..reporting.markdown import code, prose

Value = TypeVar("Value")

COMMENT_BYTES = 30_000  # GitHub takes 65,536 characters, the marker included
_LONGEST_FIELD = 4000
_SHORTENED = "*Shortened: the rest did not fit. `revgraph history show` has all of it.*"


class NumberedFinding(NamedTuple):
    number: int
    finding: Finding
    # The head and the base in which its lines are counted, if it comes from an earlier round.
    commits: tuple[str, str] | None = None


class Permalinks(NamedTuple):
    """Writes places as links to a commit, where they stay right after a push."""

    forge: Forge
    repo: str
    head: str
    base: str

    def of(self, each: NumberedFinding) -> "Permalinks":
        return Permalinks(self.forge, self.repo, *each.commits) if each.commits else self

    def commit(self) -> str:
        return f"[{code(self.head[:10])}]({self.forge.commit_url(self.head)})"

    def place(self, at: Finding | Evidence) -> str:
        """Another repository's is no link, as its server is not known here."""
        label, commit = wording.place(at, self.repo), self.head if at.side == "new" else self.base
        if not commit or (isinstance(at, Evidence) and at.repo != self.repo):
            return code(label)
        return self._replace(head=commit).link(label, at.path, at.line)

    def link(self, label: str, path: str, line: int) -> str:
        return f"[{code(label)}]({self.forge.line_url(self.head, path, line)})"


class FindingGroups(NamedTuple):
    """Every finding of the pull request after a round."""

    inline: list[NumberedFinding]  # new, each with a comment on its line
    summary_only: list[NumberedFinding]  # new or still open, with no thread
    earlier: list[NumberedFinding]  # still open in their threads
    fixed: list[NumberedFinding]
    dismissed: list[NumberedFinding]
    withheld: int  # of the review's findings, those that triage did not select

    @property
    def still_open(self) -> list[NumberedFinding]:
        return [*self.inline, *self.summary_only, *self.earlier]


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


def comment(
    each: NumberedFinding, groups: FindingGroups, links: Permalinks, one_click: bool
) -> str:
    finding = each.finding
    title = f"**F{each.number} · {finding.severity} · {prose(finding.title) or 'Finding'}**"
    return fitted([title, *explained(each, groups, links, one_click)], COMMENT_BYTES)


def reply(commit: str, reason: str) -> str:
    return f"Fixed in {code(commit[:10])}. {prose(reason)}".strip()


def review_body(review: Review, groups: FindingGroups, new: int, fixed: int) -> str:
    """The body of the review: one line, as it is what a notification shows."""
    counts = [f"{plural(new, 'new finding')}" if new else "", f"{fixed} fixed" if fixed else ""]
    parts = [headline(review, groups), ", ".join(filter(None, counts))]
    said = prose(" · ".join(filter(None, parts)))
    if not groups.still_open:  # "No findings" is worth only as much as was read.
        said += f". {wording.what_was_read(review)}"
    return f"Automated review of {code(review.change.head.commit[:10])}: {said}"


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


def headline(review: Review, groups: FindingGroups) -> str:
    """Of the pull request as it stands: an earlier finding counts until it is settled."""
    found = [each.finding for each in groups.still_open]
    text = wording.headline(review.with_findings(found))
    aside = {
        "resolved by a person": len(groups.dismissed),
        "left out in triage": groups.withheld,
    }
    return " · ".join([text, *(f"{count} {how}" for how, count in aside.items() if count)])


def explained(
    each: NumberedFinding, groups: FindingGroups, links: Permalinks, one_click: bool
) -> list[str]:
    finding, links = each.finding, links.of(each)
    edit = place = ""
    if finding.suggestion and can_suggest(finding):
        edit = markdown.suggestion(finding.suggestion)
        if one_click:
            rows = "".join(f"{line}\n" for line in finding.suggestion.new)
            fence = markdown.backticks(rows, 3)
            edit = f"{fence}suggestion\n{rows}{fence}"
            if not finding.suggestion.start <= finding.line <= finding.suggestion.end:
                # The comment has to stand on the lines that it replaces.
                place = f"At {links.place(finding)} {code(finding.code)}"
    fix = [f"**Fix:** {prose(finding.fix)}" if finding.fix else "", _prerequisite(finding, groups)]
    also_at = ", ".join(map(links.place, finding.also_at))
    cited = [at for at in finding.evidence if at not in finding.also_at]
    evidence = "\n".join(f"- {links.place(at)} {code(at.text)}" for at in cited)
    return [
        place,
        prose(finding.why),
        f"**Also at:** {also_at}" if also_at else "",
        " ".join(filter(None, fix)),
        edit,
        *(["**Evidence:**", evidence] if evidence else []),
        f"<sub>Automated · {prose(wording.finding_labels(finding))}</sub>",
    ]


def _prerequisite(finding: Finding, groups: FindingGroups) -> str:
    if not (first := finding.depends_on):
        return ""
    numbers = [each.number for each in groups.still_open if each.finding.id == first.id]
    return f"Fix F{numbers[0]} first." if numbers else f"First fix this: {prose(first.title)}"
