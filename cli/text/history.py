"""Runs and decisions for the terminal."""

import shutil
from collections.abc import Iterator, Sequence
from datetime import datetime

from rich.cells import cell_len, set_cell_size

from ...indexer.base.text import one_line
from ...review.history.records import Run
from ...review.history.titles import with_titles
from ...review.report import ConversationLog, Review
from ..output import Part

Line = Sequence[Part]

STYLES = {
    **dict.fromkeys(("blocking", "failed"), "red"),
    **dict.fromkeys(("partial", "interrupted"), "yellow"),
    "clean": "green",
    "comments": "blue",
    "skipped": "dim",
}
_HEADER = ("ID", "When", "Change", "Result", "Findings", "About")


def table(runs: list[Run]) -> Iterator[Line]:
    rows = [_HEADER, *map(_cells, with_titles(runs))]
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)][:-1]
    room = max(shutil.get_terminal_size((200, 0)).columns - sum(widths) - 2 * len(widths), 10)
    for *cells, about in rows:
        padded = [set_cell_size(cell, width + 2) for cell, width in zip(cells, widths, strict=True)]
        if cell_len(about) > room:
            about = set_cell_size(about, room - 1) + "…"
        result = cells[_HEADER.index("Result")].split()[0]
        styles = ("bold", "dim", "cyan", STYLES.get(result, ""), "", "")
        if cells[0] == _HEADER[0]:
            styles = ("dim",) * len(_HEADER)
        yield list(zip([*padded, about], styles, strict=True))


def heading(run: Run) -> Iterator[Line]:
    took = "" if run.seconds is None else f"{run.seconds:.1f} s"
    facts = [
        _when(run.started),
        took,
        f"from {run.source}",
        run.model,
        "replay" if run.replay else "",
    ]
    yield [
        (f"Run {run.id}", "bold"),
        "  ",
        (one_line(run.name), "cyan"),
        "  ",
        (run.outcome, STYLES.get(run.outcome, "")),
        (f"  {one_line(' · '.join(filter(None, facts)))}", "dim"),
    ]
    if run.published:
        yield ["Published at ", (one_line(run.published), "cyan")]


def reads(review: Review) -> Iterator[Line]:
    """Every line that reached a model, by conversation and file."""
    for exchange in review.trail.exchanges if review.trail else ():
        yield from exchange_reads(exchange, review.change.repo)


def exchange_reads(exchange: ConversationLog, home: str) -> Iterator[Line]:
    spans: dict[str, list[str]] = {}
    for repo, side, path, start, end in sorted(exchange.reads):
        name = path if repo == home else f"{repo} {path}"
        if side == "base":
            name += " (before)"
        spans.setdefault(name, []).append(str(start) if start == end else f"{start}-{end}")
    if spans:
        yield []
        yield [(f"Lines shown to {one_line(exchange.name)}", "bold")]
    for name, lines in spans.items():
        yield ["  ", (one_line(name), "cyan"), f"  {', '.join(lines)}"]


def _cells(run: Run) -> tuple[str, ...]:
    result = f"{run.verdict} {run.score}/5" if run.outcome == "complete" else run.outcome
    about = run.reason if run.outcome in ("failed", "skipped") else run.title
    if run.head:
        about += f" ({run.head[:7]})"
    marks = [
        word for word, holds in (("replay", run.replay), ("published", run.published)) if holds
    ]
    if marks:
        about = f"[{' '.join(marks)}] {about}"
    count = str(run.findings) if run.verdict and run.outcome != "skipped" else "-"
    name = one_line(run.name) or "-"
    return str(run.id), _when(run.started), name, result, count, one_line(" ".join(about.split()))


def _when(moment: datetime) -> str:
    return f"{moment.astimezone():%Y-%m-%d %H:%M}"
