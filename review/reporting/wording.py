"""The sentences that the terminal and Markdown share, as plain text."""

from collections import Counter

from ...graph.impact.model import ChangedSymbol, Unconfirmed
from ...graph.impact.summary import by_cause, explained, not_known, uses_outside
from ...indexer.base.text import plural, some_of
from ..files import ChangedFile
from ..findings import Evidence, Finding
from ..report import (
    CallerCoverage,
    PassUsage,
    PlannedPass,
    Review,
    ReviewUsage,
    SourceReport,
    ToolCall,
)

LISTED_SYMBOLS = 8
LISTED_CALLERS = 3
LISTED_FILES = 40
LISTED_UNKNOWNS = 8


def subject(review: Review) -> str:
    change = review.change
    return f"{change.name}: {change.title}" if change.title else change.name


def change_size(review: Review) -> str:
    change, files = review.change, review.files
    lines = f"+{sum(file.added for file in files):,} -{sum(file.removed for file in files):,}"
    return f"{change.span} · {plural(len(files), 'file')}, {lines}"


def headline(review: Review) -> str:
    """Never reads as "no problems" unless the review is clean."""
    counts = sorted(Counter(finding.severity for finding in review.findings).items())
    found = ", ".join(f"{count} {severity}" for severity, count in counts)
    parts = [f"{review.verdict.capitalize()}: {found}"] if found else []
    match review.outcome:
        case "complete":
            parts = [*(parts or ["Clean: no findings"]), f"score {review.score}/5"]
        case "partial":
            parts += ["Partial review: defects may have been missed"]
            parts += [f"score at most {review.score}/5"]
        case "graph-only":
            parts += [_graph_only(review)]
        case "failed":
            parts += ["Failed: no model reviewed this change"]
        case "skipped":
            parts += ["Skipped"]
    if review.unconfirmed and review.outcome != "graph-only":
        parts.append(f"{plural(len(review.unconfirmed), 'use')} unconfirmed by the graph")
    if review.worth_checking:
        parts.append(f"{len(review.worth_checking)} worth checking")
    if hid := sum(each.dropped for each in review.hidden):
        parts.append(f"{hid} hidden by lessons")
    if review.coverage.level == "low" and review.score is not None:
        parts.append("low coverage")
    return " · ".join(parts)


def _graph_only(review: Review) -> str:
    if unknown := not_known(review.unconfirmed, review.unanalysed, review.unread):
        return f"Graph-only review: {unknown}"
    if review.findings or review.problems:
        return "Graph-only review"
    return "Graph-only review: the graph shows no broken use"


def unknowns(review: Review) -> list[tuple[str, list[tuple[str, str]]]]:
    """Titled lists of what the graph checks could not judge. A row is places and a remark."""
    uses = [
        (some_of([_use_at(use, review) for use in found], LISTED_CALLERS), explained(*cause))
        for cause, found in by_cause(review.unconfirmed).items()
    ]
    # What a model has read was reviewed, though no check understood it.
    read = {file.path for file in review.coverage.files if file.state != "unreviewed"}
    files = [(each.path, each.reason) for each in review.unanalysed if each.path not in read]
    lists = {"Unconfirmed uses": uses, "Not analysed by the graph": files}
    return [(title, _first_of(rows)) for title, rows in lists.items() if rows]


def _use_at(use: Unconfirmed, review: Review) -> str:
    elsewhere = "" if use.repo == review.change.repo else f"{use.repo} "
    return f"{elsewhere}{use.path}:{use.line}"


def _first_of(rows: list[tuple[str, str]]) -> list[tuple[str, str]]:
    rest = len(rows) - LISTED_UNKNOWNS
    return [*rows[:LISTED_UNKNOWNS], ("", f"and {rest:,} more")] if rest > 0 else rows


def hidden(review: Review) -> list[tuple[str, str]]:
    """The place of each finding that a lesson acted on, and what it did."""
    return [
        (
            place(finding, review.change.repo),
            f"{finding.severity} {finding.title} "
            f"({'dropped' if each.dropped else 'ranked down'} by lesson {each.lesson})",
        )
        for each in review.hidden
        for finding in [each.finding]
    ]


def place(where: Finding | Evidence | CallerCoverage, repo: str) -> str:
    elsewhere = "" if isinstance(where, Finding) or where.repo == repo else f"{where.repo} "
    before = not isinstance(where, CallerCoverage) and where.side == "old"
    return f"{elsewhere}{where.path}:{where.line}{' (before)' * before}"


def finding_labels(finding: Finding) -> str:
    if finding.origin == "graph":
        return "shown by the graph"
    parts = [
        finding.category,
        finding.rule and f"rule {finding.rule}",
        finding.lens not in ("general", finding.category) and f"lens {finding.lens}",
        f"confidence {finding.confidence}" + ", close to the cut" * finding.close_to_cut,
        len(finding.models) > 1 and f"{len(finding.models)} models agree",
        "not verified" if finding.confirmation is None else "verified",
        finding.scope == "repository" and "was there before",
        finding.carried and "from the earlier review",
        not finding.in_diff and "outside the diff",
    ]
    return " · ".join(filter(None, parts))


def side_lists(review: Review) -> list[tuple[str, list[Finding]]]:
    """The findings that do not count, under their titles."""
    lists = {
        "Worth checking": review.worth_checking,
        "Repository debt": review.debt,
        "Improvements": review.improvements,
    }
    return [(title, findings) for title, findings in lists.items() if findings]


def described_files(review: Review) -> tuple[list[ChangedFile], str]:
    """The rows of the table of files, and a sentence on the rest."""
    files = review.files if any(file.summary for file in review.files) else []
    rest = len(files) - LISTED_FILES
    return files[:LISTED_FILES], f"and {plural(rest, 'more file')}" if rest > 0 else ""


def plan(review: Review) -> str:
    if not (planned := review.plan):
        return ""
    lenses = ", ".join(dict.fromkeys(lens for each in planned.passes for lens in each.lenses))
    passes = plural(len(planned.passes), "pass", "passes")
    return " · ".join(filter(None, [f"size {planned.size}", passes, lenses]))


def planned(step: PlannedPass) -> str:
    return (
        f"{step.name}: {', '.join(step.lenses)} · {plural(len(step.files), 'file')} · {step.model}"
    )


def context(reports: list[SourceReport]) -> str:
    return " · ".join(
        f"{each.source}: {', '.join(each.read[:4])}{', …' * (len(each.read) > 4)}"
        for each in reports
        if each.read
    )


def unread(reports: list[SourceReport]) -> list[str]:
    return [f"{each.source}: {line}" for each in reports for line in each.unread]


def trail(review: Review) -> list[tuple[str, list[str]]]:
    """Titled lists of what was dropped, and of the tool calls of each conversation."""
    if not review.trail:
        return []
    dropped = [
        f"{each.path}:{each.line} {each.title} ({each.reason}{each.detail and ': '}{each.detail})"
        for each in review.trail.dropped
    ]
    calls = [
        (f"Tool calls of {each.name}", [*map(_call, each.calls)]) for each in review.trail.exchanges
    ]
    return [(title, rows) for title, rows in (("Dropped findings", dropped), *calls) if rows]


def _call(call: ToolCall) -> str:
    return f"{call.tool} {call.arguments}{' (failed)' * call.error}"


def listed_symbols(review: Review) -> tuple[list[ChangedSymbol], str]:
    """The changed symbols worth a line each, and a sentence on the rest."""
    ordered = sorted(review.impact, key=lambda each: (each.change == "added", -each.total_callers))
    rest = len(ordered) - LISTED_SYMBOLS
    return ordered[:LISTED_SYMBOLS], f"and {plural(rest, 'more symbol')}" if rest > 0 else ""


def callers(changed: ChangedSymbol) -> str:
    if changed.total_possible and not changed.total_callers:
        return f"{plural(changed.total_possible, 'possible use')} outside the diff, by name alone"
    if not changed.total_callers:
        return "" if changed.change in ("added", "removed") else uses_outside(changed)
    places = [
        f"{'' if use.repo == changed.symbol.repo else use.repo + ' '}{use.path}:{use.line}"
        for use in changed.callers[:LISTED_CALLERS]
    ]
    more = ["…"] if changed.total_callers > len(places) else []
    least = "at least " if changed.more_callers else ""
    count = least + plural(changed.total_callers, "use")
    return f"{count} outside the diff: {', '.join(places + more)}"


def coverage(review: Review) -> str:
    covered = review.coverage
    text = f"{covered.level}: read {covered.files_read} of {plural(covered.files_total, 'file')}"
    if covered.callers_total:
        text += f" and {covered.callers_read} of {plural(covered.callers_total, 'outside caller')}"
        if (known := sum(each.total_callers for each in review.impact)) > covered.callers_total:
            text += f" (picked from {known:,} uses)"
    return text


def gaps(review: Review) -> list[tuple[str, str]]:
    """Each place that no model read, and why."""
    if review.outcome == "failed":
        return []  # It would be every place, and hide the one reason.
    words = {"diff": "judged from the diff", "unreviewed": "not reviewed"}
    return [
        *(
            (file.path, words[file.state] + (f": {file.note}" if file.note else ""))
            for file in review.coverage.files
            if file.state != "read"
        ),
        *(
            (place(caller, review.change.repo), f"not opened: it uses {caller.callee}")
            for caller in review.coverage.callers
            if not caller.read
        ),
        *(
            (file.path, f"not sent: {file.left_out}")
            for file in review.files
            if file.left_out and review.outcome != "graph-only"
        ),
    ]


def dropped(review: Review) -> str:
    return ", ".join(f"{count} {_DROPPED[reason]}" for reason, count in review.dropped.items())


def tokens(usage: PassUsage | ReviewUsage) -> str:
    text = "not reported"
    if usage.input or usage.output:
        cached = f" ({usage.cached:,} cached)" if usage.cached else ""
        text = f"{usage.input:,} in{cached}, {usage.output:,} out"
    if usage.cost is not None:
        text += f", ${usage.cost:.2f}"
    if isinstance(usage, PassUsage):
        text += f" · {plural(usage.tool_calls, 'tool call')} · {usage.seconds:.0f} s"
        text += f" · {usage.model}"
    return text


_DROPPED = {
    "no such code": "citing code that is not there",
    "unread code": "citing code that the model never read",
    "no evidence": "outside the diff with no evidence",
    "rejected": "rejected by verification",
    "trivial": "true but not worth a comment",
    "duplicate": "repeating another finding",
    "original unread": "calling code a copy without reading the original",
    "under the cut": "under the confidence cut",
    "category off": "in a category that is off",
    "debt": "there before the change",
    "too many": "past the length of a side list",
}
