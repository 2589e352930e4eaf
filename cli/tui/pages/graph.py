"""What is indexed of each repository, what it is linked to, and the way to the explorer."""

from collections.abc import Iterator
from contextlib import ExitStack, closing
from typing import ClassVar

from textual.binding import Binding, BindingType

from ....graph.browsing import Browser
from ....graph.opening import open_graph
from ....graph.status import status
from ....indexer.git.repository import Repository
from ....review.setup.known import KnownRepository
from ...i18n import N_, _
from ...text.status import status_lines
from ..explorer.screen import ExplorerScreen
from ..widgets.panes import Line
from .page import FILTER
from .repository_page import INDEX, RepositoryPage

_LISTED = 200


class GraphPage(RepositoryPage):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "explore", N_("Explore"), tooltip=N_("Search and walk its graph")),
        INDEX,
        Binding("I", "index_all", N_("Index all"), tooltip=N_("Index every listed repository")),
        FILTER,
    ]

    def about(self, known: KnownRepository) -> Iterator[Line]:
        with open_graph(known.spec, None, self.shell.config, fetch=False) as graph:
            yield from status_lines(status(graph), _LISTED)

    def action_index_all(self) -> None:
        self.shell.index([row.value.spec for row in self.table.rows])

    def action_explore(self) -> None:
        def opened(spec: str) -> tuple[Browser, ExitStack]:
            with ExitStack() as held:
                repository = held.enter_context(Repository.open(spec))
                browser = held.enter_context(closing(Browser(repository, None, self.shell.config)))
                return browser, held.pop_all()

        def push(found: tuple[Browser, ExitStack]) -> None:
            def left(_nothing: None) -> None:
                self.listing.run(held.close, lambda _closed: self.reload())

            browser, held = found
            self.reader.border_subtitle = ""
            if self.display and self.screen.is_active:
                self.app.push_screen(ExplorerScreen(browser), left)
            else:
                held.close()

        def failed(problem: str) -> None:
            self.reader.border_subtitle = ""
            self.fail(problem)

        if known := self.repository:
            self.reader.border_subtitle = _("opening…")
            self.shell.network.run(lambda: opened(known.spec), push, failed)
