"""What the nine screens share: a list that can be filtered, and the detail of the row in hand.

Invariant: `rows` and `describe` run in lanes, and a failure of either is shown in its place.
"""

import time
from collections.abc import Iterable
from typing import TYPE_CHECKING, ClassVar, Generic, TypeVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Container, Vertical
from textual.widgets import Input

from ....indexer.base.text import one_line
from ...i18n import N_, _
from ..dialogs import matching
from ..lane import Lane
from ..panes import Line, Reader, Row, Table, titled

if TYPE_CHECKING:
    from ....review.setup.known import Known
    from ..shell import Shell

T = TypeVar("T")

FILTER = Binding("slash", "filter", N_("Filter"), tooltip=N_("Filter the list"))
EDIT_CONFIG = Binding("e", "edit", N_("Edit"), tooltip=N_("Edit config.yml"))


class Page(Container, Generic[T]):
    DEFAULT_CLASSES = "split"
    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape", "unfilter", show=False)]

    # A page's texts, which are translated here.
    TITLE: ClassVar[str]
    HEADINGS: ClassVar[tuple[str, ...]]
    EMPTY: ClassVar[str] = ""
    HINT: ClassVar[str] = ""
    POLLS: ClassVar[bool] = False  # whether it is read again every few seconds

    def __init__(self, shell: "Shell") -> None:
        super().__init__()
        self.shell, self.reader = shell, Reader()
        self.table = Table[T]([_(each) for each in self.HEADINGS])
        self.box = Input(placeholder=_(self.HINT), select_on_focus=False)
        self.listing, self.describing = Lane(self), Lane(self)
        self._all: list[Row[T]] | None = None
        self._is_loading = False
        self._described: object = None  # the key of that row

    def rows(self) -> list[Row[T]]:
        raise NotImplementedError

    def describe(self, value: T | None) -> Iterable[Line]:
        raise NotImplementedError

    def name_of(self, value: T | None) -> str:
        """The title of the detail."""
        return ""

    @property
    def repository(self) -> "Known | None":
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
        def arrive(rows: list[Row[T]]) -> None:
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

    def filtered(self, rows: list[Row[T]], typed: str) -> list[Row[T]]:
        return matching(rows, typed) if typed else rows

    @property
    def total(self) -> int:
        return len(self.table.rows)

    def _count(self) -> None:
        place = f"{self.table.cursor + 1:,}/{self.total:,}" * bool(self.table.rows)
        titled(self.table, _(self.TITLE), place)

    def on_table_moved(self) -> None:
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

    def on_table_opened(self) -> None:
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


def age(epoch: float) -> str:
    """As short as a column needs it: 5m, 3h, 12d."""
    seconds = max(time.time() - epoch, 0)
    units = ((86400, "d"), (3600, "h"), (60, "m"))
    return next((f"{seconds // size:.0f}{u}" for size, u in units if seconds >= size), _("now"))


def heading(title: str, note: str = "") -> list[Line]:
    return [[], [(title, "bold"), (note and f"  {one_line(note)}", "dim")]]


def hint(key: str, text: str) -> Line:
    return [(f"{key}  ", "bold cyan"), text]
