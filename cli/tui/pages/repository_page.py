"""The list of repositories that three screens share. The cursor keeps its place between them."""

from collections.abc import Iterable
from typing import ClassVar

from textual.binding import Binding

from ....indexer.git.repository import UnknownRevision
from ....review.setup.known import KnownRepository, known_repositories
from ...i18n import N_, _
from ..widgets.panes import Line, TableRow
from ..widgets.repository_rows import repository_row
from .page import BasePage

INDEX = Binding("i", "index", N_("Index"), tooltip=N_("Fetch and index this repository"))


class RepositoryPage(BasePage[KnownRepository]):
    TITLE, HINT = N_("Repositories"), N_("a part of its name")
    HEADINGS = (N_("Repository"), N_("Watch"), N_("Indexed"), N_("Runs"))
    EMPTY = N_("No repository yet. Start revgraph in a clone, or add one with 2 and then a.")
    GENERAL_ACTIONS: ClassVar[tuple[str, ...]] = ("add", "filter", "unfilter")  # need no repository

    def about(self, known: KnownRepository) -> Iterable[Line]:
        """It must fetch nothing: the cursor passes over many."""
        raise NotImplementedError

    def rows(self) -> list[TableRow[KnownRepository]]:
        return [repository_row(each) for each in known_repositories(self.shell.config)]

    def list_rows(self, key: object = None) -> None:
        chosen = None if self.box.has_focus else self.shell.repository
        super().list_rows(chosen and chosen.key)

    def on_table_pane_moved(self) -> None:
        if self.display:
            self.shell.repository = self.table.value or self.shell.repository

    @property
    def repository(self) -> KnownRepository | None:
        return self.table.value

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        return action in self.GENERAL_ACTIONS or self.repository is not None

    def name_of(self, value: KnownRepository | None) -> str:
        return value.name if value else ""

    def describe(self, value: KnownRepository | None) -> Iterable[Line]:
        try:
            yield from self.about(value) if value else ()
        except UnknownRevision:
            yield [_("It is not fetched yet. Press i to fetch and index it.")]

    def action_index(self) -> None:
        if known := self.repository:
            self.shell.index([known.spec])
