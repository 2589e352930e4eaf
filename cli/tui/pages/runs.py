"""A run of the history as a row of a table, and as a summary."""

from collections.abc import Iterator

from ....review.history.records import Run
from ....review.history.store import History
from ....review.history.titles import with_titles
from ....review.reporting import wording
from ...i18n import N_, _
from ...text import history as history_text
from ...text.review import SEVERITY, UNWRAPPED, verdict_lines
from ..widgets.lines import age
from ..widgets.panes import Line, TableRow

HEADINGS = ("ID", N_("Age"), N_("Change"), N_("Result"), N_("About"))
EMPTY = N_("No review yet. Press n to review a branch or a pull request.")

_RESULTS = {
    "blocking": N_("blocking"),
    "comments": N_("comments"),
    "clean": N_("clean"),
    "incomplete": N_("incomplete"),
    "partial": N_("partial"),
    "graph-only": N_("graph-only"),
    "skipped": N_("skipped"),
    "failed": N_("failed"),
    "running": N_("running"),
    "interrupted": N_("interrupted"),
}


def run_rows(runs: list[Run]) -> list[TableRow[Run]]:
    return [_row(run) for run in with_titles(runs)]


def _row(run: Run) -> TableRow[Run]:
    word = run.verdict if run.verdict and run.outcome == "complete" else run.outcome
    result = _(_RESULTS[word])
    if run.outcome == "complete":
        result += f" {run.score}/5"
    if run.outcome in ("graph-only", "partial") and run.findings:
        result, word = f"{result} ({run.findings})", run.verdict or word
    if run.published:
        result += f", {_('posted')}"
    about = (run.reason if run.outcome in ("failed", "skipped") else run.title) or run.head[:7]
    cells = [
        (str(run.id), "dim"),
        (age(run.started.timestamp()), "dim"),
        (run.name, "cyan"),
        (result, history_text.STYLES.get(word, "")),
        " ".join(about.split()),
    ]
    return TableRow(run.id, cells, run)


def run_summary(run: Run) -> Iterator[Line]:
    with History() as history:
        review = history.stored_review(run.id)
    if review is None:
        yield from history_text.heading(run)
        yield [run.reason]
        return
    yield from verdict_lines(review, UNWRAPPED)
    for each in review.findings:
        place = (f"  {wording.place(each, run.repo)}", "cyan")
        yield [(f"{each.severity}  ", SEVERITY[each.severity]), " ".join(each.title.split()), place]
    if review.summary:
        yield from ([], [" ".join(review.summary.split())])
    yield from ([], *history_text.heading(run), [(wording.change_size(review), "dim")])
