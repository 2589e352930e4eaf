"""Each repository's watch, its last reviews, and its settings with their sources."""

from collections.abc import Iterator
from typing import ClassVar

from textual.binding import Binding, BindingType

from ....indexer.base.config import user_file_for
from ....indexer.base.config_edit import as_named
from ....review.history.records import Filter
from ....review.history.store import History
from ....review.setup.known import KnownRepository, settings_of, watch_list
from ...i18n import N_, _
from ...settings import sections
from ..widgets.lines import heading
from ..widgets.panes import Line, labelled_values
from ..widgets.repository_rows import MODES
from ..widgets.terminal import show_notice
from .page import FILTER
from .repository_page import INDEX, RepositoryPage
from .runs import run_rows
from .settings import settings_lines

_LAST = 3


class RepositoriesPage(RepositoryPage):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("w", "watch", N_("Watch"), tooltip=N_("Watch it, or stop watching it")),
        Binding("p", "publish", N_("Publish"), tooltip=N_("Let the watch post on it, or not")),
        INDEX,
        Binding("e", "edit", N_("Edit"), tooltip=N_("Edit your own settings for it")),
        Binding("a", "add", N_("Add"), tooltip=N_("Add repositories to the watch")),
        FILTER,
    ]

    def about(self, known: KnownRepository) -> Iterator[Line]:
        entry = known.watch
        posts = _("yes") if entry and entry.publish else _("no")
        yield from labelled_values(
            [
                (_("Clone"), known.spec if known.is_clone else ""),
                (_("Remote"), known.url),
                (_("Watch"), _(MODES[known.mode]) if known.mode else _("no; w watches it")),
                (_("Publishes"), posts if entry else ""),
                (_("Authors"), ", ".join(entry.authors if entry else ())),
                (_("Labels"), ", ".join(entry.labels if entry else ())),
                (_("Branches"), ", ".join(entry.base_branches if entry else ())),
            ]
        )
        with History() as history:
            last = history.runs(Filter(projects=known.projects), _LAST) if known.runs else []
        yield from heading(_("Last reviews")) if last else ()
        for row in run_rows(last):
            yield [part for cell in row.cells for part in ("  ", cell)]
        settings, is_whole = settings_of(known, self.shell.config)
        note = "" if is_whole else _("without its own file, as it is not fetched yet")
        yield from settings_lines([e for e in settings if not e.key.startswith("watch.")], note)

    def action_watch(self) -> None:
        if known := self.repository:
            self._change(known, watched=not known.watch, publish=False)

    def action_publish(self) -> None:
        if (known := self.repository) and known.watch:
            self._change(known, watched=True, publish=not known.watch.publish)
        else:
            show_notice(self, _("Only the watch posts without asking. Press w to watch it first."))

    def _change(self, known: KnownRepository, watched: bool, publish: bool) -> None:
        shell = self.shell
        shell.background.run(
            lambda: watch_list(shell.file, sections, known, watched, publish), shell.change
        )

    def action_edit(self) -> None:
        if known := self.repository:
            self.shell.edit(as_named(user_file_for(known.name)))

    def action_add(self) -> None:
        self.shell.set_up("repositories")
