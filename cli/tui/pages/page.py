"""What the nine pages share: a list that can be filtered, and the detail of the selected row.

Invariant: `rows` and `describe` run on background threads. If one fails, its pane shows the error.
"""

from collections.abc import Iterable
from typing import TYPE_CHECKING, ClassVar, Generic, TypeVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Container, Vertical
from textual.widgets import Input

from ...i18n import N_, _
from ..shell import Shell
from ..widgets.background import BackgroundThread
from ..widgets.dialogs import matching
from ..widgets.panes import Line, TablePane, TableRow, TextPane, titled

if TYPE_CHECKING:
    from ....review.setup.known import KnownRepository

T = TypeVar("T")

FILTER = Binding("slash", "filter", N_("Filter"), tooltip=N_("Filter the list"))
EDIT_CONFIG = Binding("e", "edit", N_("Edit"), tooltip=N_("Edit config.yml"))


class BasePage(Container, Generic[T]):
    DEFAULT_CLASSES = "split"
    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape", "unfilter", show=False)]

    # A page's texts, which are translated here.
    TITLE: ClassVar[str]
    HEADINGS: ClassVar[tuple[str, ...]]
    EMPTY: ClassVar[str] = ""
    HINT: ClassVar[str] = ""
    POLLS: ClassVar[bool] = False  # whether it is read again every few seconds

    def __init__(self, shell: Shell) -> None:
        super().__init__()
        self.shell, self.reader = shell, TextPane()
        self.table = TablePane[T]([_(each) for each in self.HEADINGS])
        self.box = Input(placeholder=_(self.HINT), select_on_focus=False)
        self.listing, self.describing = BackgroundThread(self), BackgroundThread(self)
        self._all: list[TableRow[T]] | None = None
        self._is_loading = False
        self._described: object = None  # the key of that row

    def rows(self) -> list[TableRow[T]]:
        raise NotImplementedError

    def describe(self, value: T | None) -> Iterable[Line]:
        raise NotImplementedError

    def name_of(self, value: T | None) -> str:
        """The title of the detail."""
        return ""

    @property
    def repository(self) -> "KnownRepository | None":
        """The one that a new review would be of."""
        return None

    def compose(self) -> ComposeResult:
        yield Vertical(self.box, titled(self.table, _(self.TITLE)), classes="list")
        yield Vertical(self.reader, classes="detail")

    def on_mount(self) -> None:
        self.table.fill([], _("Reading…"))
        if self.display:
            self.enter()

    def on_unmount(self) -> None:
        self.listing.close()
        self.describing.close()

    def enter(self) -> None:
        self.screen.set_focus(self.table)
        self.reload()

    def poll(self) -> None:
        if self.POLLS and self.is_mounted and not self._is_loading:
            self.reload()

    def forget(self) -> None:
        """The config or the cache has changed."""
        if self.display:
            self.reload()

    def reload(self) -> None:
        def arrive(rows: list[TableRow[T]]) -> None:
            self._all, self._is_loading = rows, False
            self.list_rows()
            self.show_detail()

        def failed(problem: str) -> None:
            self._all, self._is_loading = None, False
            self.table.fill([], _("This cannot be read."))
            self.fail(problem)

        self._is_loading = True
        self.listing.cancel()
        self.listing.run(self.rows, arrive, failed)

    def list_rows(self, key: object = None) -> None:
        if self._all is not None:
            typed = self.box.value.strip()
            empty = _("Nothing matches. Esc clears the filter.") if typed else _(self.EMPTY)
            self.table.fill(self.filtered(self._all, typed), empty, key)
            self._count()

    def filtered(self, rows: list[TableRow[T]], typed: str) -> list[TableRow[T]]:
        return matching(rows, typed) if typed else rows

    @property
    def total(self) -> int:
        return len(self.table.rows)

    def _count(self) -> None:
        place = f"{self.table.cursor + 1:,}/{self.total:,}" if self.table.rows else ""
        titled(self.table, _(self.TITLE), place)

    def on_table_pane_moved(self) -> None:
        self._count()
        self.refresh_bindings()
        if self._all is not None:
            self.show_detail()

    def show_detail(self) -> None:
        value, rows = self.table.value, self.table.rows
        key = rows[self.table.cursor].key if rows else None

        def arrive(lines: list[Line]) -> None:
            self.reader.show(lines, keep_place=key == self._described)
            self._described = key

        titled(self.reader, self.name_of(value))
        if key != self._described:  # Another row's detail must not stand under this name.
            self.reader.show([[(_("Reading…"), "dim")]])
        self.describing.cancel()
        self.describing.run(lambda: list(self.describe(value)), arrive, self.fail)

    def fail(self, problem: str) -> None:
        self.describing.cancel()
        self.reader.show([[(problem, "red")], [], [_("r tries again; `:` has Edit config.yml.")]])

    def on_table_pane_opened(self) -> None:
        """The app sends it: a key stops bubbling at its sender, before any binding is looked up."""
        self.app.call_later(self.app.simulate_key, "enter")

    def action_edit(self) -> None:
        self.shell.edit()

    def action_filter(self) -> None:
        self.box.add_class("-used")
        self.screen.set_focus(self.box)

    def action_unfilter(self) -> None:
        self.box.value = ""
        self.on_input_submitted()

    def on_input_changed(self) -> None:
        self.list_rows()

    def on_input_submitted(self) -> None:
        self.box.set_class(bool(self.box.value.strip()), "-used")
        self.screen.set_focus(self.table)
