"""A diff as models see it: every line numbered, with the ranges that it shows."""

import codecs
from collections.abc import Iterator
from itertools import groupby

from ...graph.answers import Symbol
from ...graph.queries.symbols import is_listed
from ...indexer.base.text import one_line, some_of
from ...indexer.git.diff import DiffLine, FileDiff, Hunk
from ...indexer.sources import as_utf8, encoding_of, is_notebook
from ..redact import without_private_keys
from .ledger import Read
from .page import PageLine, ResultPage
from .view import View

LEGEND = (
    "`+12| ` is added line 12 of head, ` 12| ` is unchanged line 12 of head, "
    "and `-12| ` is removed line 12 of base."
)
_LABELS, _LABELLED_RUNS = 4, 20
_MODES = {0o100644: "file", 0o100755: "executable", 0o120000: "symlink", 0o160000: "submodule"}


def diff_page(diff: FileDiff, head: View, base: View) -> ResultPage:
    if is_withheld(diff, head):
        return ResultPage(
            f"=== {heading(diff)}", [PageLine("(withheld: review.ignore names this file)")]
        )
    return ResultPage(
        f"=== {heading(diff)}",
        (line._replace(resume=at) for at, line in enumerate(_lines(diff, head, base))),
        more="The diff is cut here. Call get_diff with this path and offset={}.".format,
    )


def is_withheld(diff: FileDiff, head: View) -> bool:
    return head.withholds(diff.path) or head.withholds(diff.old_path)


def heading(diff: FileDiff) -> str:
    facts = [f"renamed from {one_line(diff.old_path)}" if diff.status == "renamed" else diff.status]
    modes = [_MODES.get(mode, "file") for mode in (diff.old_mode, diff.new_mode) if mode]
    if set(modes) != {"file"}:
        facts.append(" to ".join(dict.fromkeys(modes)))
    if diff.binary:
        facts.append("binary")
    else:
        facts.append(f"+{len(diff.added_lines())} -{len(diff.removed_lines())}")
    return f"{one_line(diff.path)} ({', '.join(facts)})"


def _lines(diff: FileDiff, head: View, base: View) -> Iterator[PageLine]:
    # A hunk can start in the middle of a private key, where only the whole file shows what it is.
    new = (head.lines(diff.path) if diff.hunks else None) or ()
    old = (base.lines(diff.old_path) if diff.hunks else None) or ()
    yield from _changes_not_in_lines(diff, head, base)
    for hunk in diff.hunks:
        yield PageLine(f"@@ {hunk_label(hunk, diff, head, base)}".rstrip())
        alone = without_private_keys("\n".join(line[1:] for line in hunk.lines)).split("\n")
        for line, text in zip(hunk.numbered(), alone, strict=True):
            whole, at = (new, line.new) if line.new else (old, line.old or 0)
            sides = ((head, diff.path, line.new), (base, diff.old_path, line.old))
            shows = tuple(Read(view.repo, view.side, path, n, n) for view, path, n in sides if n)
            yield PageLine(f"{line.mark}{at}| ", whole[at - 1] if at <= len(whole) else text, shows)
        yield from _line_end_note(hunk)


def hunk_label(hunk: Hunk, diff: FileDiff, head: View, base: View) -> str:
    """The definitions that the hunk's changes lie in. A blank line belongs to none."""
    if diff.status in ("added", "deleted"):
        return ""
    changed = (row for row in hunk.numbered() if row.text.strip())
    runs = [list(rows) for mark, rows in groupby(changed, lambda row: row.mark) if mark != " "]
    rows = [row for run in runs[:_LABELLED_RUNS] for row in (run[0], run[-1])]
    names = dict.fromkeys(filter(None, (_definition_at(row, diff, head, base) for row in rows)))
    return f"in {some_of(list(names), _LABELS)}" if names else ""


def _definition_at(row: DiffLine, diff: FileDiff, head: View, base: View) -> str:
    view, path = (head, diff.path) if row.new else (base, diff.old_path)
    symbol = view.graph.enclosing(path, row.new or row.old or 0)
    if not symbol:
        return ""
    kept = row.new or _defines(head, diff.path, symbol)
    return one_line(symbol.symbol) + ("" if kept else ", which this file no longer defines")


def _defines(view: View, path: str, symbol: Symbol) -> bool:
    with view.graph.lock:
        file = view.graph.codebase.file(path)
        namesakes = filter(is_listed, file.defined(symbol.name) if file else ())
        return any(node.qualified == symbol.symbol for node in namesakes)


def _changes_not_in_lines(diff: FileDiff, head: View, base: View) -> Iterator[PageLine]:
    if diff.binary:
        return
    old = base.graph.snapshot.read_as_saved(diff.old_path)
    new = head.graph.snapshot.read_as_saved(diff.path)
    if old == new:
        return
    if is_notebook(diff.path) and not diff.hunks:
        yield PageLine(
            "(no cell's source changes; a notebook's outputs and metadata are not shown)"
        )
    for what, describe in (("line ends change", _line_ends), ("the encoding changes", _encoding)):
        before, after = old and describe(old), new and describe(new)
        if before and after and before != after:
            yield PageLine(f"({what} from {before} to {after})")


def _line_ends(saved: bytes) -> str:
    data = as_utf8(saved)
    counts = {"CRLF": data.count(b"\r\n"), "LF": data.count(b"\n") - data.count(b"\r\n")}
    return " and ".join(kind for kind, count in counts.items() if count)


def _encoding(saved: bytes) -> str:
    return "utf-8 with a BOM" if saved.startswith(codecs.BOM_UTF8) else encoding_of(saved)


def _line_end_note(hunk: Hunk) -> Iterator[PageLine]:
    if hunk.unterminated in ("+", "-"):
        side = "head" if hunk.unterminated == "+" else "base"
        yield PageLine(f"(in {side}, the file ends without a newline)")
