"""The app that `revgraph` alone opens: its tabs, its palette, its config and its jobs.

Invariant: it holds no logic of its own, and nothing here waits. A page's module is loaded in a
lane, after the first paint.
"""

import os
from collections import deque
from collections.abc import Callable, Mapping
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, TypeVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Container
from textual.events import Click
from textual.screen import Screen
from textual.widget import Widget
from textual.widgets import Static

from ...indexer.base.config import Config
from ...indexer.base.config_edit import own_file
from ...indexer.base.errors import UserError
from ...indexer.base.events import Event, Listener
from ...indexer.base.folders import data_home, private_folder
from ...review.settings import ReviewSettings
from ..app import App
from ..i18n import N_, _, counted, language_of, speak
from . import editor, work
from .dialogs import Confirm, Picker
from .job import Context, Ending, Job
from .keys import KeyBar, KeysScreen
from .lane import Lane
from .panes import Line, Row, styled
from .terminal import STYLES, TerminalApp, complain, handed_over, tell

if TYPE_CHECKING:
    from ...graph.indexing import IndexReport
    from ...review.setup.known import Known
    from .pages.page import Page

T = TypeVar("T")

# module under pages/ -> its name, and the one for a narrow terminal
PAGES = {
    "home": (N_("Home"), N_("Home")),
    "repositories": (N_("Repositories"), N_("Repos")),
    "graph": (N_("Graph"), N_("Graph")),
    "reviews": (N_("Reviews"), N_("Reviews")),
    "queue": (N_("Queue"), N_("Queue")),
    "rules": (N_("Rules"), N_("Rules")),
    "provider": (N_("Provider"), N_("Model")),
    "automation": (N_("Automation"), N_("Auto")),
    "learnings": (N_("Learnings"), N_("Learn")),
}
_POLL = 2  # seconds between looks at what is on this machine
_LOG = 1000
_MOVING = {
    "1-9  ← →": N_("Go to another screen"),
    "↑ ↓  k j  g G": N_("Move, or go to either end"),
    "tab": N_("Go to another pane, which the arrows then scroll"),
}


class Tabs(Widget):
    ALLOW_SELECT = False
    current = "home"

    def _labels(self) -> dict[str, Text]:
        def label(number: int, name: str, room: int) -> Text:
            (full, short), pad = PAGES[name], " " * (room > 1)
            if name == self.current:
                text = f"{pad}{number} {_(full if room else short)}{pad}"
                return Text.assemble(" ", (text, "bold reverse"))
            return Text.assemble((f" {pad}{number} ", "cyan"), _(full if pad else short), pad)

        forms = [{n: label(at, n, room) for at, n in enumerate(PAGES, 1)} for room in (2, 1, 0)]
        widths = (sum(each.cell_len for each in form.values()) for form in forms)
        return next(
            (f for f, w in zip(forms, widths, strict=True) if w <= self.size.width), forms[-1]
        )

    def render(self) -> Text:
        return Text(no_wrap=True).join(self._labels().values())

    async def on_click(self, event: Click) -> None:
        left = event.x
        for name, label in self._labels().items():
            if (left := left - label.cell_len) < 0:
                await self.screen.run_action(f"show('{name}')")
                return


class Main(Screen[None]):
    AUTO_FOCUS = ""
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (130, "-wide")]  # noqa: RUF012 (Textual's own type)
    BINDINGS: ClassVar[list[BindingType]] = [
        *(Binding(str(n), f"show('{name}')", show=False) for n, name in enumerate(PAGES, 1)),
        Binding("right,right_square_bracket", "step(1)", show=False),
        Binding("left,left_square_bracket", "step(-1)", show=False),
        Binding("n", "review", N_("Review"), tooltip=N_("Review a pull request or a branch")),
        Binding("x", "stop_index", N_("Stop"), tooltip=N_("Stop indexing")),
        Binding("r", "reload", show=False, tooltip=N_("Read everything again")),
        Binding("colon,ctrl+p", "palette", N_("Commands"), tooltip=N_("Find a command")),
        Binding("question_mark", "keys", N_("Keys")),
        Binding("q", "app.quit", N_("Quit"), tooltip=N_("Quit")),
    ]

    def __init__(self, shell: "Shell") -> None:
        super().__init__()
        self.shell, self.tabs, self.activity = shell, Tabs(), Static(id="activity")
        self.pages: dict[str, Page[Any]] = {}
        self._body, self._lane = Container(id="body"), Lane(self)

    def compose(self) -> ComposeResult:
        yield from (self.tabs, self._body, self.activity, KeyBar())

    def on_mount(self) -> None:
        self.set_interval(_POLL, self._poll)

    def on_screen_resume(self) -> None:
        self.call_after_refresh(self._poll)  # Textual drops this if another screen comes and goes.

    def on_unmount(self) -> None:
        self._lane.close()

    @property
    def page(self) -> "Page[Any] | None":
        return self.pages.get(self.tabs.current)

    def action_show(self, name: str) -> None:
        def arrive(module: Any) -> None:
            if name not in self.pages:
                self.pages[name] = getattr(module, name.title())(self.shell)
                self._body.mount(self.pages[name])

        self.tabs.current = name
        self.tabs.refresh()
        self.set_focus(None)
        self._lane.cancel()
        for each, page in self.pages.items():
            page.display = each == name
        if self.page:
            self.page.enter()
        else:
            self._lane.run(partial(import_module, f".pages.{name}", __package__), arrive)

    def action_step(self, step: int) -> None:
        names = list(PAGES)
        self.action_show(names[(names.index(self.tabs.current) + step) % len(names)])

    def start_over(self) -> None:
        """With another config, and perhaps another language."""
        self._body.remove_children()
        self.pages = {}
        self.action_show(self.tabs.current)

    def _poll(self) -> None:
        if self.is_active:
            self.shell.check_config()
            if self.page:
                self.page.poll()
            else:
                self.action_show(self.tabs.current)

    def action_reload(self) -> None:
        self.shell.check_config(always=True)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        return action != "stop_index" or self.shell.indexing is not None

    def action_stop_index(self) -> None:
        if self.shell.indexing:
            self.shell.indexing.cancel()

    def action_review(self) -> None:
        known = self.page and self.page.repository
        self.shell.load("flow", lambda flow: flow.start_review(self.shell, known))

    def _commands(self) -> list[Row[Callable[[], object]]]:
        """What each key of this screen does."""
        rows: dict[str, Row[Callable[[], object]]] = {}
        for node, binding, enabled, _tip in self.active_bindings.values():
            if enabled and binding.tooltip and node is not self.app and binding.action not in rows:
                cells = [_(binding.tooltip), (self.app.get_key_display(binding), "cyan")]
                run = partial(self.app.run_action, binding.action, node)
                rows[binding.action] = Row(binding.action, cells, run)
        return list(rows.values())

    def action_keys(self) -> None:
        bindings = (
            each.binding for each in self.active_bindings.values() if each.node is not self.app
        )
        firsts = {each.action: each for each in reversed([*bindings]) if each.tooltip}
        keys = {self.app.get_key_display(e): e.tooltip for e in reversed(firsts.values())}
        self.app.push_screen(KeysScreen(keys | _MOVING))

    def action_palette(self) -> None:
        shell = self.shell
        others = {
            _("Setup: the guided set-up"): shell.set_up,
            _("Language"): partial(shell.set_up, "language"),
            _("Edit config.yml"): shell.edit,
        }
        rows: list[Row[Callable[[], object]]] = [
            *(row for row in self._commands() if row.key != "palette"),
            *(
                Row(name, [_(full), (str(n), "cyan")], partial(self.action_show, name))
                for n, (name, (full, _short)) in enumerate(PAGES.items(), 1)
            ),
            *(Row(text, [text, ""], run) for text, run in others.items()),
        ]
        picker = Picker(_("Commands"), _("type to find one"), lambda: [rows])
        self.app.push_screen(picker, self._run_command)

    def _run_command(self, command: Callable[[], object] | None) -> None:
        if command:
            self.call_later(command)


class Shell(TerminalApp[None]):
    TITLE = "revgraph"
    CSS_PATH = [STYLES, "shell.tcss"]  # noqa: RUF012 (Textual's own type)

    def __init__(self, config_file: Path | None = None) -> None:
        super().__init__()
        self.config_file, self.file = config_file, own_file(config_file)
        # Home makes the history's file, so a set-up that was skipped is not offered again.
        has_run = any(data_home().iterdir())
        self._is_first_start = not (config_file or self.file.exists() or has_run)
        self.repository: Known | None = None  # the last one in hand, on any screen
        self.jobs: list[Job[Any]] = []
        self.indexing: Job[IndexReport] | None = None
        self.watching: Job[None] | None = None
        self.watch_log: deque[Line] = deque(maxlen=_LOG)
        self.main, self.lane = Main(self), Lane(self)
        self.network = Lane(self)  # apart, as it may wait long
        self._stamp, self._config = self._read_config()
        speak(self._language)

    def get_default_screen(self) -> Screen[None]:
        return self.main

    def on_mount(self) -> None:
        if self._is_first_start:
            self.set_up()

    def on_unmount(self) -> None:
        self.lane.close()
        self.network.close()
        for job in self.jobs:
            job.cancel()

    @property
    def config(self) -> Config:
        """For a lane, which shows the error of a file that cannot be used."""
        if isinstance(self._config, str):
            raise UserError(self._config)
        return self._config

    @property
    def _language(self) -> str:
        is_broken = isinstance(self._config, str)
        return language_of("" if is_broken else self.config.section(ReviewSettings).review.language)

    def _stamped(self) -> object:
        try:
            found = os.stat(own_file(self.config_file))
        except OSError:
            return None
        return found.st_mtime_ns, found.st_size

    def _read_config(self) -> tuple[object, Config | str]:
        stamp = self._stamped()
        try:
            return stamp, App(self.config_file).config
        except UserError as error:
            return stamp, str(error)

    def check_config(self, always: bool = False) -> None:
        def arrive(read: tuple[object, Config | str]) -> None:
            before = self._language
            self._stamp, self._config = read
            speak(self._language)
            if self._language != before:
                self.main.start_over()
            for page in self.main.pages.values():
                page.forget()

        if always or self._stamped() != self._stamp:
            self._stamp = self._stamped()
            self.lane.run(self._read_config, arrive)

    def ask(
        self, work: Callable[[], T], then: Callable[[T], object], network: bool = False
    ) -> None:
        """For work that leads to a screen. If the user has gone to another one, none opens."""
        asking = self.screen
        lane = self.network if network else self.lane
        lane.run(work, lambda result: self.screen is asking and then(result))

    def load(self, module: str, then: Callable[[Any], object]) -> None:
        """Import one of our modules beside the interface."""
        self.ask(partial(import_module, f".{module}", __package__), then)

    def set_up(self, only: str | None = None) -> None:
        def push(module: Any) -> None:
            self.push_screen(module.SetupScreen(self.config_file, only), self._changed)

        self.load("setup.screen", push)

    def change(self, values: Mapping[str, Any]) -> None:
        def push(module: Any) -> None:
            self.push_screen(module.ConfigDialog(self.file, values), self._changed)

        self.load("config_dialog", push)

    def edit(self, file: Path | None = None) -> None:
        def run() -> None:
            private_folder((path := file or self.file).parent)
            editor.edit(path, 1)

        handed_over(self, run)
        self._changed()

    def _changed(self, _result: object = None) -> None:
        self.check_config(always=True)

    def start(
        self, work: Callable[[Context], T], shown: Listener, ended: Callable[[Ending[T]], object]
    ) -> Job[T]:
        """The callbacks come on the interface's thread."""

        def hear(event: Event) -> None:
            self.call_later(shown, event)

        self.jobs.append(job := Job(work, self.config_file, hear, partial(self.call_later, ended)))
        return job

    def index(self, specs: list[str]) -> None:
        def show(event: Event) -> None:
            count = f"  {event.done:,}/{event.total:,}" * bool(event.total)
            self.main.activity.update(styled([("● ", "cyan"), event.message, (count, "dim")]))

        def ended(ending: "Ending[IndexReport]") -> None:
            self.indexing, self.main.activity.display = None, False
            self.main.refresh_bindings()
            self._changed()
            if not (report := ending.result):
                stopped = _("Indexing was stopped. What was parsed is kept.")
                complain(self, ending.problem) if ending.problem else tell(self, stopped)
                return
            if report.failed:
                rest = len(report.failed) - 3
                lines = [f"{each.repo}: {each.error}" for each in report.failed[:3]]
                more = counted("{count} more failed.", "{count} more failed.", rest) * (rest > 0)
                complain(self, "\n".join([*lines, more]).strip())
            if report.indexed:
                files = sum(each.files for each in report.indexed)
                tell(self, counted("Indexed {count} file.", "Indexed {count} files.", files))

        if self.indexing:
            tell(self, _("An index is being built already. x stops it."))
            return
        self.indexing = self.start(partial(work.index, specs), show, ended)
        self.main.activity.display = True
        self.main.refresh_bindings()
        show(Event("", _("Indexing")))

    async def action_quit(self) -> None:
        if self.indexing or self.watching:
            question = _("Quitting stops the watch or index that was started here. Quit?")
            self.push_screen(Confirm(_("Quit"), question, self.exit))
        else:
            self.exit()


def run_app(config_file: Path | None) -> int:
    shell = Shell(config_file)
    try:
        shell.run()
    finally:
        for job in shell.jobs:
            job.cancel()
        for job in shell.jobs:
            job.wait()
    return shell.return_code or 0
