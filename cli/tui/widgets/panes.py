"""The two panes that the app is made of: a table with a cursor, and text to scroll.

Invariant: both draw only the rows in view, and take text as parts that are never read as markup.
"""

from collections.abc import Iterable, Sequence
from typing import ClassVar, Generic, NamedTuple, TypeVar

from rich.cells import cell_len, set_cell_size
from rich.segment import Segment
from rich.style import Style
from rich.text import Text
from textual.binding import Binding, BindingType
from textual.events import Click
from textual.geometry import Region, Size
from textual.message import Message
from textual.scroll_view import ScrollView
from textual.strip import Strip
from textual.widget import Widget

from ....indexer.base.text import one_line, printable
from ...output import Part

Line = Sequence[Part]
T = TypeVar("T")

_GAP = 2
_LONGEST = 4000  # characters of one line
_PLAIN = Style()


def styled(line: Line) -> Text:
    return Text.assemble(*((printable(text), style) for text, style in map(_pair, line)))


def titled(widget: Widget, title: str, subtitle: str = "") -> Widget:
    widget.border_title, widget.border_subtitle = Text(one_line(title)), Text(one_line(subtitle))
    return widget


def labelled_values(rows: Iterable[tuple[str, Part | Line]]) -> list[Line]:
    """Labels in a column, each with its value. A row with no value is left out."""
    shown = [(label, value) for label, value in rows if value]
    width = max((cell_len(label) for label, _ in shown), default=0) + _GAP
    return [
        [(set_cell_size(label, width), "dim"), *(value if isinstance(value, list) else [value])]
        for label, value in shown
    ]  # pyright: ignore[reportReturnType]


def _pair(part: Part) -> tuple[str, str]:
    return (part, "") if isinstance(part, str) else part


class TableRow(NamedTuple, Generic[T]):
    key: object  # The cursor stays with it when the rows change.
    cells: Sequence[Part]
    value: T


class TablePane(ScrollView, Generic[T], can_focus=True):
    DEFAULT_CSS = "TablePane { overflow-x: hidden; }"
    ALLOW_SELECT = False
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("down,j", "move(1)", show=False),
        Binding("up,k", "move(-1)", show=False),
        Binding("pagedown,ctrl+d", "page(1)", show=False),
        Binding("pageup,ctrl+u", "page(-1)", show=False),
        Binding("end,G", f"move({2**31})", show=False),
        Binding("home,g", f"move({-(2**31)})", show=False),
    ]

    class Moved(Message):
        """Another row was selected, or the selected row has changed."""

    class Opened(Message):
        """A row was clicked twice."""

    def __init__(self, headings: Sequence[str] = (), classes: str = "pane") -> None:
        super().__init__(classes=classes)
        self.headings, self.cursor, self.empty = headings, 0, ""
        self.rows: list[TableRow[T]] = []
        self._natural: list[int] = []

    @property
    def value(self) -> T | None:
        return self.rows[self.cursor].value if self.rows else None

    def fill(self, rows: list[TableRow[T]], empty: str = "", key: object = None) -> None:
        """`empty` is shown in place of no rows. The cursor goes to `key`, or stays with its row."""
        before = self.rows[self.cursor] if self.rows else None
        if rows != self.rows:
            columns = zip(*filter(None, [self.headings, *(row.cells for row in rows)]), strict=True)
            self._natural = [max(cell_len(_text(cell)) for cell in each) for each in columns]
        self.rows, self.empty = rows, empty
        wanted = before.key if key is None and before else key
        at = next((at for at, row in enumerate(rows) if row.key == wanted), 0)
        self.virtual_size = Size(0, len(rows) + self._top)
        if at != self.cursor:
            self.cursor = at
            self.call_after_refresh(self._reveal)
        self.refresh()
        if (rows[at] if rows else None) != before:
            self.post_message(self.Moved())

    def action_move(self, step: int) -> None:
        if (at := max(min(self.cursor + step, len(self.rows) - 1), 0)) != self.cursor:
            self.cursor = at
            self.refresh()
            self.post_message(self.Moved())
        self._reveal()

    def action_page(self, step: int) -> None:
        self.action_move(step * max(self.size.height - 2, 1))

    def on_click(self, event: Click) -> None:
        offset = event.get_content_offset(self)
        if offset is not None and offset.y >= self._top:
            at = self.scroll_offset.y + offset.y - self._top
            if at < len(self.rows):
                self.action_move(at - self.cursor)
                if event.chain > 1:
                    self.post_message(self.Opened())

    def on_focus(self) -> None:
        self.refresh()

    on_blur = on_focus

    @property
    def _top(self) -> int:
        return int(bool(self.headings))

    def _reveal(self) -> None:
        region = Region(0, self.cursor, 1, 1 + self._top)
        self.scroll_to_region(region, animate=False, immediate=True, force=True)

    def _widths(self, room: int) -> list[int]:
        """The widest column gives way first."""
        room -= _GAP * (len(self._natural) - 1)
        widths = [min(width, room) for width in self._natural]
        for _ in range(sum(widths) - max(room, 0)):
            widths[max(reversed(range(len(widths))), key=widths.__getitem__)] -= 1
        return widths

    def render_line(self, y: int) -> Strip:
        room, base = self.scrollable_content_region.width, self.rich_style
        at = self.scroll_offset.y + y - self._top
        if not self.rows:
            lines = Text(printable(self.empty)).wrap(self.app.console, max(room, 1))
            segments = [Segment(lines[y].plain)] if y < len(lines) else []
        elif y < self._top:
            segments = self._segments([(each, "dim") for each in self.headings], room)
        else:
            segments = self._segments(self.rows[at].cells, room) if at < len(self.rows) else []
            if at == self.cursor:  # Reversed, which shows without colours too.
                segments = [Segment(each.text) for each in segments]
                is_live = self.has_focus or not self.can_focus
                base += Style(reverse=True, dim=not is_live)
        return Strip(segments).adjust_cell_length(room, _PLAIN).apply_style(base)

    def _segments(self, cells: Sequence[Part], room: int) -> list[Segment]:
        segments = []
        for cell, width in zip(cells, self._widths(room), strict=True):
            text = _text(cell)
            if cell_len(text) > width > 0:
                text = set_cell_size(text, width - 1) + "…"
            _content, style_name = _pair(cell)
            style = Style.parse(style_name or "none")
            segments.append(Segment(set_cell_size(text, width + _GAP), style))
        return segments


def _text(cell: Part) -> str:
    return one_line(_pair(cell)[0][:300])


class TextPane(ScrollView, can_focus=True):
    """A long line wraps under its indent, or under its value if it starts with a label."""

    DEFAULT_CSS = "TextPane { overflow-x: hidden; }"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("j", "scroll_down", show=False),
        Binding("k", "scroll_up", show=False),
        Binding("ctrl+d,space", "page_down", show=False),
        Binding("ctrl+u", "page_up", show=False),
        Binding("g", "scroll_home", show=False),
        Binding("G", "scroll_end", show=False),
    ]

    def __init__(self, follows: bool = False, id: str | None = None, classes: str = "pane") -> None:
        """One that `follows` stays at its end as lines arrive, unless it was scrolled back."""
        super().__init__(id=id, classes=classes)
        self._follows, self._width = follows, 0
        self._lines: list[Line] = []
        self._rows: list[Line | Text] = []

    def show(self, lines: Iterable[Line], keep_place: bool = False) -> None:
        if (lines := list(lines)) != self._lines:
            self._lines, self._rows = [], []
            self.add(lines)
        if not (keep_place or self._follows):
            self.scroll_to(0, 0, animate=False, immediate=True, force=True)

    def add(self, lines: Sequence[Line]) -> None:
        at_end = self.scroll_y >= self.max_scroll_y
        self._lines += lines
        if self._width:
            self._rows += [row for line in lines for row in self._wrapped(line)]
        self.virtual_size = Size(0, len(self._rows))
        if self._follows and at_end:
            self.scroll_end(animate=False, force=True)
        self.refresh()

    def on_resize(self) -> None:
        width = self.content_size.width - 1  # The scrollbar may come later.
        if width > 8 and width != self._width:
            self._width, lines, self._lines, self._rows = width, self._lines, [], []
            self.add(lines)

    def _wrapped(self, line: Line) -> Iterable[Line | Text]:
        plain = "".join(_pair(part)[0] for part in line)
        if plain.isprintable() and cell_len(plain) <= self._width:
            yield line
            return
        label = _pair(line[0])[0]
        for text in styled(line).split("\n", allow_blank=True):
            text = text[:_LONGEST] + "…" if len(text) > _LONGEST else text
            text.expand_tabs(4)
            if text.cell_len <= self._width:
                yield text
                continue
            is_label = label.endswith(" ") and text.plain.startswith(label)
            hang = len(label) if is_label else len(text) - len(text.plain.lstrip())
            hang = hang if hang <= self._width // 2 else 0
            start = text[:hang]
            for rest in text[hang:].wrap(self.app.console, self._width - start.cell_len):
                yield start + rest
                start = Text(" " * start.cell_len)

    def render_line(self, y: int) -> Strip:
        at, room = self.scroll_offset.y + y, self.scrollable_content_region.width
        row = self._rows[at] if at < len(self._rows) else []
        text = row if isinstance(row, Text) else styled(row)
        segments = [
            Segment(each.text, each.style or _PLAIN) for each in text.render(self.app.console)
        ]
        return Strip(segments).adjust_cell_length(room, _PLAIN).apply_style(self.rich_style)
