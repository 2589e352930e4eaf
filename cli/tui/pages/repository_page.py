"""The list of repositories that three screens share. The cursor keeps its place between them."""

from collections.abc import Iterable
from typing import ClassVar

from textual.binding import Binding

from ....indexer.git.repository import UnknownRevision
from ....review.setup.known import Known, known_repositories
from ...i18n import N_, _
from ..panes import Line, Row
from .page import Page, age

INDEX = Binding("i", "index", N_("Index"), tooltip=N_("Fetch and index this repository"))
MODES = {"push": N_("pushes"), "request": N_("requests"), "index": N_("index")}


class RepositoryPage(Page[Known]):
    TITLE, HINT = N_("Repositories"), N_("a part of its name")
    HEADINGS = (N_("Repository"), N_("Watch"), N_("Indexed"), N_("Runs"))
    EMPTY = N_("No repository yet. Start revgraph in a clone, or add one with 2 and then a.")
    ANYWAY: ClassVar[tuple[str, ...]] = ("add", "filter", "unfilter")  # need no repository

    def about(self, known: Known) -> Iterable[Line]:
        """It must fetch nothing: the cursor passes over many."""
        raise NotImplementedError

    def rows(self) -> list[Row[Known]]:
        return [repository_row(each) for each in known_repositories(self.shell.config)]

    def list_rows(self, key: object = None) -> None:
        chosen = None if self.box.has_focus else self.shell.repository
        super().list_rows(chosen and chosen.key)

    def on_table_moved(self) -> None:
        if self.display:
            self.shell.repository = self.table.value or self.shell.repository

    @property
    def repository(self) -> Known | None:
        return self.table.value

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        return action in self.ANYWAY or self.repository is not None

    def name_of(self, value: Known | None) -> str:
        return value.name if value else ""

    def describe(self, value: Known | None) -> Iterable[Line]:
        try:
            yield from self.about(value) if value else ()
        except UnknownRevision:
            yield [_("It is not fetched yet. Press i to fetch and index it.")]

    def action_index(self) -> None:
        if known := self.repository:
            self.shell.index([known.spec])


def repository_row(known: Known) -> Row[Known]:
    posts = f", {_('posts')}" * bool(known.watch and known.watch.publish)
    cells = [
        (known.name + f" ({_('here')})" * known.here, "bold" if known.here else ""),
        (_(MODES[known.mode]) + posts, "green") if known.mode else ("-", "dim"),
        age(known.indexed) if known.indexed else ("-", "dim"),
        (f"{known.runs:,}" if known.runs else "-", "dim"),
    ]
    return Row(known.key, cells, known)
