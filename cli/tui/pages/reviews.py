"""The history. It is read a page at a time, and filtered by the database."""

from collections.abc import Iterable
from typing import ClassVar

from textual.binding import Binding, BindingType

from ....review.history.lookup import typed_filter
from ....review.history.records import Run
from ....review.history.store import History
from ...i18n import N_
from ..widgets.panes import Line, TableRow
from . import runs
from .page import FILTER, BasePage

_PAGE = 200


class RunPage(BasePage[Run]):
    HEADINGS, EMPTY, POLLS = runs.HEADINGS, runs.EMPTY, True
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "run('open_run')", N_("Open"), tooltip=N_("Open the review")),
        Binding("t", "run('triage')", N_("Triage"), tooltip=N_("Go through its findings")),
        Binding("p", "run('publish')", N_("Publish"), tooltip=N_("Post it on its pull request")),
    ]

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        if action != "run":
            return True
        run = self.table.value
        return bool(run and run.verdict and (run.pull or parameters != ("publish",)))

    def action_run(self, step: str) -> None:
        if run := self.table.value:
            self.shell.load(
                "reviewing.run", lambda module: getattr(module, step)(self.shell, run.id)
            )


class ReviewsPage(RunPage):
    TITLE, HINT = N_("Reviews"), "acme/shop#7  failed  blocking  30d  model:NAME  TEXT"
    BINDINGS: ClassVar[list[BindingType]] = [FILTER]

    _wanted, _total = _PAGE, 0

    def rows(self) -> list[TableRow[Run]]:
        where = typed_filter(self.box.value)
        with History() as history:
            self._total = history.count(where)
            return runs.run_rows(history.runs(where, self._wanted))

    def filtered(self, rows: list[TableRow[Run]], typed: str) -> list[TableRow[Run]]:
        return rows

    @property
    def total(self) -> int:
        return self._total

    def poll(self) -> None:
        """Skip a text search, which reads the whole history, and a list that was scrolled far."""
        if self._wanted == _PAGE and not typed_filter(self.box.value).text:
            super().poll()

    def on_input_changed(self) -> None:
        self._wanted = _PAGE
        self.reload()

    def on_table_pane_moved(self) -> None:
        if self.table.cursor > self._wanted - _PAGE // 4:
            self._wanted += _PAGE
            self.reload()

    def name_of(self, value: Run | None) -> str:
        return f"{value.name} {value.title}".strip() if value else ""

    def describe(self, value: Run | None) -> Iterable[Line]:
        return runs.run_summary(value) if value else ()
