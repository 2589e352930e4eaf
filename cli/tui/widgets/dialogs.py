"""The app's two questions: pick one of many, and yes or no. Escape leaves each undone."""

from collections.abc import Callable, Iterable
from typing import ClassVar, TypeVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.screen import ModalScreen
from textual.widgets import Input, Static

from ...i18n import N_, _
from .background import BackgroundThread
from .keys import KeyBar
from .panes import Line, TablePane, TableRow, TextPane, styled, titled

T = TypeVar("T")


def matching(rows: list[TableRow[T]], typed: str) -> list[TableRow[T]]:
    """The rows that hold every typed word. Rows that start with the typed text come first."""
    words = typed.casefold().split()
    texts = (
        (row, " ".join(cell if isinstance(cell, str) else cell[0] for cell in row.cells).casefold())
        for row in rows
    )
    found = [(row, text) for row, text in texts if all(word in text for word in words)]
    start = " ".join(words)
    first = [row for row, text in found if text.startswith(start)]
    return first + [row for row, text in found if not text.startswith(start)]


class Picker(ModalScreen[T | None]):
    DEFAULT_CSS = """
    Picker { align: center top; }
    Picker > Vertical { width: 100%; max-width: 100; height: 80%; max-height: 26; margin-top: 1; }
    Picker Input, Picker Input:focus { border: none; height: 1; padding: 0; margin-bottom: 1; }
    Picker TablePane { height: 1fr; }
    Picker Static { height: auto; max-height: 4; }
    """
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("down", "rows('move(1)')", show=False),
        Binding("up", "rows('move(-1)')", show=False),
        Binding("pagedown", "rows('page(1)')", show=False),
        Binding("pageup", "rows('page(-1)')", show=False),
        Binding("escape", "dismiss", show=False),
    ]

    def __init__(
        self,
        title: str,
        hint: str,
        source: Callable[[], Iterable[list[TableRow[T]]]],
        typed: Callable[[str], TableRow[T] | None] = lambda _text: None,
    ) -> None:
        """`source` yields batches of rows, in the background. `typed` makes a row of the input."""
        super().__init__()
        self._heading, self._source, self._typed = title, source, typed
        self._box, self._note = Input(placeholder=hint), Static()
        self._table = TablePane[T](classes="")
        self._table.can_focus = False
        self._rows: list[TableRow[T]] = []
        self._background = BackgroundThread(self)
        self._is_loading, self._is_chosen = True, False

    def compose(self) -> ComposeResult:
        box = Vertical(self._box, self._table, self._note, classes="pane")
        yield titled(box, self._heading, _("enter chooses · esc goes back"))

    def on_mount(self) -> None:
        def arrive(rows: list[TableRow[T]]) -> None:
            self._rows += rows
            self._list()

        def failed(problem: str) -> None:
            self._note.update(styled([(problem, "yellow")]))

        def ended(_nothing: None) -> None:
            self._is_loading = False
            self._list()

        self._background.stream(self._source, arrive, failed)
        self._background.run(lambda: None, ended)

    def on_unmount(self) -> None:
        self._background.close()

    def on_input_changed(self) -> None:
        self._table.rows, self._is_chosen = [], False
        self._list()

    def _list(self) -> None:
        text = self._box.value.strip()
        rows = matching(self._rows, text)
        if text and (own := self._typed(text)) and all(own.key != row.key for row in rows):
            rows.append(own)
        self._table.fill(rows, _("Looking…") if self._is_loading else _("Nothing to choose from."))
        if self._is_chosen:
            self.on_input_submitted()

    async def action_rows(self, action: str) -> None:
        await self._table.run_action(action)

    def on_input_submitted(self) -> None:
        self._is_chosen = self._is_loading and not self._rows  # Enter came before the first row.
        if self._table.rows and self.is_active:
            self.dismiss(self._table.value)

    on_table_pane_opened = on_input_submitted


class Confirm(ModalScreen[None]):
    """Only `y` confirms, so that a stray Enter does not."""

    DEFAULT_CSS = """
    Confirm { align: center middle; }
    Confirm > Vertical { width: 90%; max-width: 100; height: auto; }
    Confirm.-detailed > Vertical { width: 100%; height: 85%; }
    Confirm Static { margin-bottom: 1; }
    Confirm TextPane { height: 1fr; margin-bottom: 1; }
    Confirm KeyBar { padding: 0; }
    """
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("y", "agree", N_("Yes")),
        Binding("n,escape,q", "dismiss", N_("No")),
    ]

    def __init__(
        self, title: str, question: str, agreed: Callable[[], object], details: Iterable[Line] = ()
    ) -> None:
        super().__init__()
        self._agreed = agreed
        self._heading, self._question, self._details = title, question, list(details)
        self.set_class(bool(self._details), "-detailed")

    def compose(self) -> ComposeResult:
        with titled(Vertical(classes="pane"), self._heading):
            yield Static(styled([(self._question, "bold")]))
            if self._details:
                yield (reader := TextPane(classes=""))
                reader.show(self._details)
            yield KeyBar()

    def action_agree(self) -> None:
        if self.is_active:
            self.dismiss()
            self._agreed()
