"""What the app's pages and screens share: the config, background threads and jobs.

Invariant: nothing here blocks the interface, and nothing here knows a page.
"""

import os
from collections import deque
from collections.abc import Callable, Mapping
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from textual.widgets import Static

from ...indexer.base.config import Config
from ...indexer.base.config_edit import own_file
from ...indexer.base.errors import UserError
from ...indexer.base.events import Event, Listener
from ...indexer.base.folders import private_folder
from ...review.settings import ReviewSettings
from ..app import App
from ..i18n import _, counted, language_of, set_language
from . import editor, work
from .job import BackgroundJob, JobContext, JobOutcome
from .widgets.background import BackgroundThread
from .widgets.dialogs import Confirm
from .widgets.panes import Line, styled
from .widgets.terminal import TerminalApp, run_suspended, show_error, show_notice

if TYPE_CHECKING:
    from ...graph.indexing import IndexReport
    from ...review.setup.known import KnownRepository


T = TypeVar("T")
_LOG_LINES = 1000


class Shell(TerminalApp[None]):
    """The base of the app. Pages and screens get it as `shell`."""

    def __init__(self, config_file: Path | None = None) -> None:
        super().__init__()
        self.config_file, self.file = config_file, own_file(config_file)

        self.repository: KnownRepository | None = None  # the last one selected, on any page
        self.jobs: list[BackgroundJob[Any]] = []
        self.indexing: BackgroundJob[IndexReport] | None = None
        self.watching: BackgroundJob[None] | None = None
        self.watch_log: deque[Line] = deque(maxlen=_LOG_LINES)
        self.activity = Static(id="activity")  # the line that shows how far indexing is
        self.background = BackgroundThread(self)
        self.network = BackgroundThread(self)  # its own thread, as it may wait for long
        self._stamp, self._config = self._read_config()
        set_language(self._language)

    def config_reloaded(self, language_changed: bool) -> None:
        """Called on the interface's thread, each time that the config was read again."""

    def on_unmount(self) -> None:
        self.background.close()
        self.network.close()
        for job in self.jobs:
            job.cancel()

    @property
    def config(self) -> Config:
        """Raises UserError if the file cannot be used. Background work shows that error."""
        if isinstance(self._config, str):
            raise UserError(self._config)
        return self._config

    @property
    def _language(self) -> str:
        is_broken = isinstance(self._config, str)
        return language_of("" if is_broken else self.config.section(ReviewSettings).review.language)

    def _file_stamp(self) -> object:
        try:
            found = os.stat(own_file(self.config_file))
        except OSError:
            return None
        return found.st_mtime_ns, found.st_size

    def _read_config(self) -> tuple[object, Config | str]:
        stamp = self._file_stamp()
        try:
            return stamp, App(self.config_file).config
        except UserError as error:
            return stamp, str(error)

    def check_config(self, always: bool = False) -> None:
        def arrive(read: tuple[object, Config | str]) -> None:
            before = self._language
            self._stamp, self._config = read
            set_language(self._language)
            self.config_reloaded(language_changed=self._language != before)

        if always or self._file_stamp() != self._stamp:
            self._stamp = self._file_stamp()
            self.background.run(self._read_config, arrive)

    def ask(
        self, work: Callable[[], T], then: Callable[[T], object], network: bool = False
    ) -> None:
        """Run work that leads to a screen. `then` is skipped if the user has left this one."""
        asking = self.screen
        background = self.network if network else self.background
        background.run(work, lambda result: self.screen is asking and then(result))

    def load(self, module: str, then: Callable[[Any], object]) -> None:
        """Import a module of this package in the background, for start-up time."""
        self.ask(partial(import_module, f".{module}", __package__), then)

    def set_up(self, only: str | None = None) -> None:
        def push(module: Any) -> None:
            self.push_screen(module.SetupScreen(self.config_file, only), self._changed)

        self.load("setup.screen", push)

    def change(self, values: Mapping[str, Any]) -> None:
        def push(module: Any) -> None:
            self.push_screen(module.ConfigDialog(self.file, values), self._changed)

        self.load("widgets.config_dialog", push)

    def edit(self, file: Path | None = None) -> None:
        def run() -> None:
            private_folder((path := file or self.file).parent)
            editor.edit(path, 1)

        run_suspended(self, run)
        self._changed()

    def _changed(self, _result: object = None) -> None:
        self.check_config(always=True)

    def start(
        self,
        work: Callable[[JobContext], T],
        shown: Listener,
        ended: Callable[[JobOutcome[T]], object],
    ) -> BackgroundJob[T]:
        """The callbacks come on the interface's thread."""

        def hear(event: Event) -> None:
            self.call_later(shown, event)

        self.jobs.append(
            job := BackgroundJob(work, self.config_file, hear, partial(self.call_later, ended))
        )
        return job

    def index(self, specs: list[str]) -> None:
        def show(event: Event) -> None:
            count = f"  {event.done:,}/{event.total:,}" if event.total else ""
            self.activity.update(styled([("● ", "cyan"), event.message, (count, "dim")]))

        def ended(ending: "JobOutcome[IndexReport]") -> None:
            self.indexing, self.activity.display = None, False
            self.default_screen.refresh_bindings()
            self._changed()
            if not (report := ending.result):
                stopped = _("Indexing was stopped. What was parsed is kept.")
                if ending.problem:
                    show_error(self, ending.problem)
                else:
                    show_notice(self, stopped)
                return
            if report.failed:
                lines = [f"{each.repo}: {each.error}" for each in report.failed[:3]]
                if rest := len(report.failed) - len(lines):
                    lines.append(counted("{count} more failed.", "{count} more failed.", rest))
                show_error(self, "\n".join(lines))
            if report.indexed:
                files = sum(each.files for each in report.indexed)
                show_notice(self, counted("Indexed {count} file.", "Indexed {count} files.", files))

        if self.indexing:
            show_notice(self, _("An index is being built already. x stops it."))
            return
        self.indexing = self.start(partial(work.index, specs), show, ended)
        self.activity.display = True
        self.default_screen.refresh_bindings()
        show(Event("", _("Indexing")))

    async def action_quit(self) -> None:
        if self.indexing or self.watching:
            question = _("Quitting stops the watch or index that was started here. Quit?")
            self.push_screen(Confirm(_("Quit"), question, self.exit))
        else:
            self.exit()
