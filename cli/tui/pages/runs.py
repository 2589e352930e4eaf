"""A run of the history as a row, and in short."""

from collections.abc import Iterator

from ....review.history.records import Run
from ....review.history.store import History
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


def run_row(run: Run) -> TableRow[Run]:
    word = run.verdict if run.verdict and run.outcome == "complete" else run.outcome
    result = _(_RESULTS[word]) + f" {run.score}/5" * (run.outcome == "complete")
    if run.outcome in ("graph-only", "partial") and run.findings:
        result, word = f"{result} ({run.findings})", run.verdict or word
    about = (run.reason if run.outcome in ("failed", "skipped") else run.title) or run.head[:7]
    cells = [
        (str(run.id), "dim"),
        (age(run.started.timestamp()), "dim"),
        (run.name, "cyan"),
        (result + f", {_('posted')}" * bool(run.published), history_text.STYLES.get(word, "")),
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
