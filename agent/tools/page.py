"""Fit a result into its cap, and say exactly which source lines it then holds.

Invariant: all text is redacted before it is cut, and a line counts as shown only if it is whole.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from ...indexer.base.text import printable
from ..redact import redact, redactor
from .ledger import Read

LONG_LINE = 2000  # characters; a longer line of a file is cut unless it is asked for alone
_FOOTER_ROOM = 170


class PageLine(NamedTuple):
    prefix: str
    code: str = ""
    shows: tuple[Read, ...] = ()  # the source line that `code` is
    resume: int = 0  # what to ask for to go on from here


class ResultPage(NamedTuple):
    title: str
    lines: Iterable[PageLine] = ()
    notes: Sequence[str] = ()
    # Says how to go on, given the `resume` of the first line that is left out.
    more: Callable[[int], str] = "Cut here. Go on with offset={}.".format
    after: int | None = None  # that `resume`, if the lines themselves stop short of the end
    width: int = LONG_LINE


class Fitted(NamedTuple):
    text: str
    reads: list[Read]


def fit(page: ResultPage, cap: int) -> Fitted:
    """At most `cap` bytes of UTF-8."""
    title = clip(clean(page.title), cap // 4)
    notes = clip(clean("\n".join(page.notes)), cap // 4)
    room = cap - size(title) - size(notes) - _FOOTER_ROOM
    texts, reads, resume, first = [title], [], page.after, None
    hide = redactor()
    for line in page.lines:
        text, whole = _written(printable(hide(line.prefix)), printable(hide(line.code)), page.width)
        if size(text) >= room:
            if first is not None:
                # Asking again for the same place would bring the same page, so move on.
                resume = max(line.resume, first + 1)
                break
            text, whole = clip(text, room - 1), False
        first = line.resume if first is None else first
        room -= size(text) + 1
        texts.append(text)
        if whole:
            reads += line.shows
    footer = clip(clean(page.more(resume)), _FOOTER_ROOM - 3) if resume is not None else ""
    return Fitted("\n".join([*texts, *filter(None, (footer, notes))]), reads)


def _written(prefix: str, code: str, width: int) -> tuple[str, bool]:
    if len(code) <= width:
        return prefix + code, True
    return f"{prefix}{code[:width]} [cut: {len(code):,} characters in all]", False


def clean(text: str) -> str:
    return printable(redact(text))


def size(text: str) -> int:
    return len(text.encode())


def clip(text: str, cap: int) -> str:
    if size(text) <= cap:
        return text
    return text.encode()[: max(cap - 6, 0)].decode(errors="ignore") + " [cut]"
