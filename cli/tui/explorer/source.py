"""A file's text with one line marked. Only the lines in view are drawn; colours follow."""

import time
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import ClassVar

from pygments.lexers import get_lexer_by_name
from pygments.token import Keyword, Number
from pygments.util import ClassNotFound
from rich.segment import Segment
from rich.style import Style
from rich.syntax import ANSI_LIGHT, ANSISyntaxTheme
from textual.binding import Binding, BindingType
from textual.geometry import Size
from textual.scroll_view import ScrollView
from textual.strip import Strip

from ....indexer.base.text import decode, printable, split_lines
from ....indexer.languages import language_of
from ..widgets.background import BackgroundThread

# The terminal's own colours, without those that fade on light (bright cyan) or on dark (blue).
_THEME = ANSISyntaxTheme(
    {**ANSI_LIGHT, **dict.fromkeys((Keyword, Number), Style(color="bright_blue"))}
)
_WIDEST = 1000
_AHEAD = 200  # lines that are coloured beyond those in view
_HEAD_START = 0.05  # seconds in which the plain text is drawn undisturbed
_SLICE = 0.004  # seconds of colouring, after which the interface gets a turn


class SourceText:
    def __init__(self, path: str, data: bytes) -> None:
        text = printable(decode(data).replace("\r\n", "\n"))
        self.lines = [line[:_WIDEST] for line in split_lines(text.replace("\t", "    "))]
        self.coloured: list[list[Segment]] = []
        self._rest = self._lex(path)

    def colour(self, end: int) -> Iterator[bool]:
        """Go on to that line in slices. Gives True at the last."""
        time.sleep(_HEAD_START)
        yield False
        pause = time.monotonic() + _SLICE
        while len(self.coloured) < end and (line := next(self._rest, None)) is not None:
            self.coloured.append(line)
            if time.monotonic() > pause:
                yield False
                time.sleep(_SLICE / 4)
                pause = time.monotonic() + _SLICE
        yield True

    def _lex(self, path: str) -> Iterator[list[Segment]]:
        try:
            lexer = get_lexer_by_name(language_of(path) or "text", stripnl=False)
        except ClassNotFound:
            lexer = get_lexer_by_name("html", stripnl=False)  # single-file components
        line: list[Segment] = []
        for token, text in lexer.get_tokens("\n".join(self.lines) + "\n"):
            *whole, rest = text.split("\n")
            style = _THEME.get_style_for_token(token)
            for part in whole:
                yield [*line, Segment(part, style)]
                line = []
            line.append(Segment(rest, style))


class SourceView(ScrollView, can_focus=True):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("j", "scroll_down", show=False),
        Binding("k", "scroll_up", show=False),
    ]

    def __init__(self) -> None:
        super().__init__()
        self.document, self.line = SourceText("", b""), 0
        self._documents = lru_cache(maxsize=16)(SourceText)
        self._reading, self._colouring = BackgroundThread(self), BackgroundThread(self)

    def on_unmount(self) -> None:
        self._reading.close()
        self._colouring.close()

    def show(self, path: str, read: Callable[[], bytes], line: int) -> None:
        def arrive(document: SourceText) -> None:
            if (document, line) == (self.document, self.line):
                return
            self.document, self.line = document, line
            self.virtual_size = Size(_WIDEST, len(document.lines))
            self._centre()

        self._reading.cancel()
        self._reading.run(lambda: self._documents(path, read()), arrive)

    def on_resize(self) -> None:
        self._centre()

    def _centre(self) -> None:
        top = max(self.line - 1 - self.size.height // 4, 0)
        self.scroll_to(0, top, animate=False, immediate=True, force=True)
        self._colour()
        self.refresh()

    def watch_scroll_y(self, old_value: float, new_value: float) -> None:
        super().watch_scroll_y(old_value, new_value)
        self._colour()

    def _colour(self) -> None:
        document, end = self.document, round(self.scroll_y) + self.size.height + _AHEAD
        self._colouring.cancel()
        if len(document.coloured) < min(end, len(document.lines)):
            self._colouring.stream(
                lambda: document.colour(end), lambda done: done and self.refresh()
            )

    @property
    def _gutter(self) -> int:
        return len(str(len(self.document.lines))) + 2

    def render_line(self, y: int) -> Strip:
        document, (left, top), width = self.document, self.scroll_offset, self.size.width
        if (at := top + y) >= len(document.lines):
            return Strip.blank(width, self.rich_style)
        is_marked = at + 1 == self.line
        number = Segment(
            f"{at + 1:>{self._gutter - 2}}{'▶' if is_marked else ' '} ",
            Style(color="yellow", reverse=True) if is_marked else Style(dim=True),
        )
        is_coloured = at < len(document.coloured)
        code = Strip(document.coloured[at] if is_coloured else [Segment(document.lines[at])])
        line = Strip.join([Strip([number]), code.crop(left, left + width)])
        style = self.rich_style + Style(bold=is_marked or None)
        return line.adjust_cell_length(width, style).apply_style(style)
