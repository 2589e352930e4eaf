"""A diff as models see it: every line numbered, with the ranges that it shows."""

from collections.abc import Iterator

from ...indexer.base.text import one_line
from ...indexer.git.diff import FileDiff, Hunk
from ..ledger import Read
from ..redact import without_private_keys
from .page import Line, Page
from .view import View

LEGEND = (
    "`+12| ` is added line 12 of head, ` 12| ` is unchanged line 12 of head, "
    "and `-12| ` is removed line 12 of base."
)
_MODES = {0o100644: "file", 0o100755: "executable", 0o120000: "symlink", 0o160000: "submodule"}


def diff_page(diff: FileDiff, head: View, base: View) -> Page:
    return Page(
        f"=== {heading(diff)}",
        (line._replace(resume=at) for at, line in enumerate(_lines(diff, head, base))),
        more="The diff is cut here. Call get_diff with this path and offset={}.".format,
    )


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


def _lines(diff: FileDiff, head: View, base: View) -> Iterator[Line]:
    # A hunk can start in the middle of a private key, where only the whole file shows what it is.
    new = (head.lines(diff.path) if diff.hunks else None) or ()
    old = (base.lines(diff.old_path) if diff.hunks else None) or ()
    if old and new:
        before, after = _line_ends(base, diff.old_path), _line_ends(head, diff.path)
        if before and after and before != after:  # The lines themselves are shown without them.
            yield Line(f"(line ends change from {before} to {after})")
    for hunk in diff.hunks:
        yield Line(f"@@ {_enclosing(hunk, diff, head, base)}".rstrip())
        alone = without_private_keys("\n".join(line[1:] for line in hunk.lines)).split("\n")
        for line, text in zip(hunk.numbered(), alone, strict=True):
            whole, at = (new, line.new) if line.new else (old, line.old or 0)
            sides = ((head, diff.path, line.new), (base, diff.old_path, line.old))
            shows = tuple(Read(view.repo, view.side, path, n, n) for view, path, n in sides if n)
            yield Line(f"{line.mark}{at}| ", whole[at - 1] if at <= len(whole) else text, shows)
        yield from _line_end_note(hunk)


def _enclosing(hunk: Hunk, diff: FileDiff, head: View, base: View) -> str:
    """The definition that the hunk's first change lies in."""
    first = next((line for line in hunk.numbered() if line.mark != " "), None)
    if first is None or diff.status in ("added", "deleted"):
        return ""
    view, path = (head, diff.path) if first.new else (base, diff.old_path)
    symbol = view.graph.enclosing(path, first.new or first.old or 0)
    if not symbol:
        return ""
    kept = first.new or (
        diff.path in head.graph.snapshot
        and any(each.symbol == symbol.symbol for each in head.graph.outline(diff.path).symbols)
    )
    return f"in {one_line(symbol.symbol)}" + ("" if kept else ", which this file no longer defines")


def _line_ends(view: View, path: str) -> str:
    data = view.graph.snapshot.read(path) or b""
    counts = {"CRLF": data.count(b"\r\n"), "LF": data.count(b"\n") - data.count(b"\r\n")}
    return " and ".join(kind for kind, count in counts.items() if count)


def _line_end_note(hunk: Hunk) -> Iterator[Line]:
    if hunk.unterminated in ("+", "-"):
        side = "head" if hunk.unterminated == "+" else "base"
        yield Line(f"(in {side}, the file ends without a newline)")
