"""The sentences that the terminal and Markdown share, as plain text."""

from collections import Counter

from ...graph.answers import Use
from ...graph.impact.model import ChangedSymbol, Unconfirmed
from ...graph.impact.summary import by_cause, explained, not_known, uses_outside
from ...indexer.base.text import plural, some_of
from ..files import ChangedFile
from ..findings import Evidence, Finding
from ..report import (
    CallerCoverage,
    Coverage,
    PassUsage,
    PlannedPass,
    Review,
    ReviewUsage,
    SourceReport,
    TrailCall,
)

LISTED_SYMBOLS = 8
LISTED_CALLERS = 3
LISTED_FILES = 40
LISTED_UNKNOWNS = 8
LISTED_NAMES = 4


def subject(review: Review) -> str:
    change = review.change
    return f"{change.name}: {change.title}" if change.title else change.name


def change_size(review: Review) -> str:
    """The two ends of the change, and its files and lines."""
    return f"{review.change.span} · {files_and_lines(review)}"


def files_and_lines(review: Review) -> str:
    files = review.files
    lines = f"+{sum(file.added for file in files):,} -{sum(file.removed for file in files):,}"
    return f"{plural(len(files), 'file')}, {lines}"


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
    """Titled lists of what the graph checks could not decide. A row has places and a remark."""
    uses = [
        (
            some_of([_use_at(use, review.change.repo) for use in found], LISTED_CALLERS),
            explained(*cause),
        )
        for cause, found in by_cause(review.unconfirmed).items()
    ]
    # What a model has read was reviewed, though no check understood it.
    read = {file.path for file in review.coverage.files if file.state != "unreviewed"}
    files = [(each.path, each.reason) for each in review.unanalysed if each.path not in read]
    lists = {"Unconfirmed uses": uses, "Not analysed by the graph": files}
    return [(title, _first_of(rows)) for title, rows in lists.items() if rows]


def _use_at(use: Use | Unconfirmed, repo: str) -> str:
    elsewhere = "" if use.repo == repo else f"{use.repo} "
    return f"{elsewhere}{use.path}:{use.line}"


def _first_of(rows: list[tuple[str, str]]) -> list[tuple[str, str]]:
    rest = len(rows) - LISTED_UNKNOWNS
    return [*rows[:LISTED_UNKNOWNS], ("", f"and {rest:,} more")] if rest > 0 else rows


def hidden(review: Review) -> list[tuple[str, str]]:
    """The place of each finding that a lesson acted on, and what it did."""
    rows = []
    for each in review.hidden:
        finding, action = each.finding, "dropped" if each.dropped else "ranked down"
        what = f"{finding.severity} {finding.title} ({action} by lesson {each.lesson})"
        rows.append((place(finding, review.change.repo), what))
    return rows


def place(where: Finding | Evidence | CallerCoverage, repo: str) -> str:
    """`path:line`, with its repository if that is not `repo`."""
    text = f"{where.path}:{where.line}"
    if not isinstance(where, Finding) and where.repo != repo:
        text = f"{where.repo} {text}"
    if not isinstance(where, CallerCoverage) and where.side == "old":
        text += " (before)"
    return text


def fix_remarks(finding: Finding, repo: str) -> list[str]:
    """Sentences on what else the fix takes: other places, and another finding's fix."""
    remarks = []
    if places := [place(each, repo) for each in finding.also_at]:
        remarks.append(f"The same cause is also at {', '.join(places)}.")
    if first := finding.depends_on:
        remarks.append(f'This fix depends on the fix of "{first.title}".')
    return remarks


def finding_labels(finding: Finding) -> str:
    """Where a finding comes from and how sure it is, as in "security · confidence 80"."""
    if finding.origin == "graph":
        return "shown by the graph"
    labels: list[str] = [finding.category]
    if finding.rule:
        labels.append(f"rule {finding.rule}")
    if finding.lens not in ("general", finding.category):
        labels.append(f"lens {finding.lens}")
    confidence = f"confidence {finding.confidence}"
    labels.append(f"{confidence}, close to the cut" if finding.close_to_cut else confidence)
    if len(finding.models) > 1:
        labels.append(f"{len(finding.models)} models agree")
    labels.append("not verified" if finding.confirmation is None else "verified")
    if finding.scope == "repository":
        labels.append("was there before")
    if finding.carried:
        labels.append("from the earlier review")
    if not finding.in_diff:
        labels.append("outside the diff")
    return " · ".join(labels)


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
    parts = []
    for each in reports:
        if names := each.read:
            shown = [*names[:LISTED_NAMES], "…"] if len(names) > LISTED_NAMES else names
            parts.append(f"{each.source}: {', '.join(shown)}")
    return " · ".join(parts)


def unread(reports: list[SourceReport]) -> list[str]:
    return [f"{each.source}: {line}" for each in reports for line in each.unread]


def trail(review: Review) -> list[tuple[str, list[str]]]:
    """Titled lists of what was dropped, and of the tool calls of each conversation."""
    if not review.trail:
        return []
    dropped = []
    for each in review.trail.dropped:
        why = f"{each.reason}: {each.detail}" if each.detail else each.reason
        dropped.append(f"{each.path}:{each.line} {each.title} ({why})")
    calls = [
        (f"Tool calls of {each.name}", [*map(_call, each.calls)]) for each in review.trail.exchanges
    ]
    return [(title, rows) for title, rows in (("Dropped findings", dropped), *calls) if rows]


def _call(call: TrailCall) -> str:
    text = f"{call.tool} {call.arguments}"
    return f"{text} (failed)" if call.error else text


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
    places = [_use_at(use, changed.symbol.repo) for use in changed.callers[:LISTED_CALLERS]]
    more = ["…"] if changed.total_callers > len(places) else []
    least = "at least " if changed.more_callers else ""
    count = least + plural(changed.total_callers, "use")
    return f"{count} outside the diff: {', '.join(places + more)}"


def coverage(review: Review) -> str:
    covered = review.coverage
    text = f"{covered.level}: read {_share_read(covered)}"
    known = sum(each.total_callers for each in review.impact)
    if covered.callers_total and known > covered.callers_total:
        text += f" (chosen from {known:,} uses outside the diff)"
    return text


def what_was_read(review: Review) -> str:
    if review.coverage.level == "none":
        return "No model read the change."
    return f"The model read {_share_read(review.coverage)}."


def _share_read(covered: Coverage) -> str:
    text = f"{covered.files_read} of {plural(covered.files_total, 'file')}"
    if covered.callers_total:
        text += f" and {covered.callers_read} of {plural(covered.callers_total, 'affected caller')}"
    return text


def incomplete(review: Review) -> str:
    """For a report format in which a review that fell short would look like a whole one."""
    return " ".join(["The review is incomplete, so there may be more findings.", *review.problems])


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
