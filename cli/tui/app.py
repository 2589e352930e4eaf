"""The app that `revgraph` alone opens: its tabs, its keys and its command palette.

Invariant: a page's module is imported on a background thread, after the first paint.
"""

from collections.abc import Callable
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Container
from textual.events import Click
from textual.screen import Screen
from textual.widget import Widget

from ...indexer.base.folders import data_home
from ..i18n import N_, _
from .shell import Shell
from .widgets.background import BackgroundThread
from .widgets.dialogs import Picker
from .widgets.keys import KeyBar, KeysScreen
from .widgets.panes import TableRow
from .widgets.terminal import STYLES

if TYPE_CHECKING:
    from .pages.page import BasePage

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
_MOVING = {
    "1-9  ← →": N_("Go to another screen"),
    "↑ ↓  k j  g G": N_("Move, or go to either end"),
    "tab": N_("Go to another pane, which the arrows then scroll"),
}


class Tabs(Widget):
    ALLOW_SELECT = False
    current = "home"

    def _labels(self) -> dict[str, Text]:
        """The most detailed form of the labels that fits on one line."""
        labels = {}
        for form in ("wide", "medium", "narrow"):
            labels = {name: self._label(at, name, form) for at, name in enumerate(PAGES, 1)}
            if sum(label.cell_len for label in labels.values()) <= self.size.width:
                break
        return labels

    def _label(self, number: int, name: str, form: str) -> Text:
        full, short = PAGES[name]
        pad = " " if form == "wide" else ""
        if name == self.current:
            title = _(short if form == "narrow" else full)
            return Text.assemble(" ", (f"{pad}{number} {title}{pad}", "bold reverse"))
        title = _(full if form == "wide" else short)
        return Text.assemble((f" {pad}{number} ", "cyan"), title, pad)

    def render(self) -> Text:
        return Text(no_wrap=True).join(self._labels().values())

    async def on_click(self, event: Click) -> None:
        left = event.x
        for name, label in self._labels().items():
            if (left := left - label.cell_len) < 0:
                await self.screen.run_action(f"show('{name}')")
                return


class MainScreen(Screen[None]):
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

    def __init__(self, shell: Shell) -> None:
        super().__init__()
        self.shell, self.tabs = shell, Tabs()
        self.pages: dict[str, BasePage[Any]] = {}
        self._body, self._background = Container(id="body"), BackgroundThread(self)

    def compose(self) -> ComposeResult:
        yield from (self.tabs, self._body, self.shell.activity, KeyBar())

    def on_mount(self) -> None:
        self.set_interval(_POLL, self._poll)

    def on_screen_resume(self) -> None:
        self.call_after_refresh(self._poll)  # Textual drops this if another screen comes and goes.

    def on_unmount(self) -> None:
        self._background.close()

    @property
    def page(self) -> "BasePage[Any] | None":
        return self.pages.get(self.tabs.current)

    def action_show(self, name: str) -> None:
        def arrive(module: Any) -> None:
            if name not in self.pages:
                self.pages[name] = getattr(module, f"{name.title()}Page")(self.shell)
                self._body.mount(self.pages[name])

        self.tabs.current = name
        self.tabs.refresh()
        self.set_focus(None)
        self._background.cancel()
        for each, page in self.pages.items():
            page.display = each == name
        if self.page:
            self.page.enter()
        else:
            self._background.run(partial(import_module, f".pages.{name}", __package__), arrive)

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
        self.shell.load("reviewing.start", lambda module: module.start_review(self.shell, known))

    def _commands(self) -> list[TableRow[Callable[[], object]]]:
        """What each key of this screen does."""
        rows: dict[str, TableRow[Callable[[], object]]] = {}
        for node, binding, enabled, _tip in self.active_bindings.values():
            if enabled and binding.tooltip and node is not self.app and binding.action not in rows:
                cells = [_(binding.tooltip), (self.app.get_key_display(binding), "cyan")]
                run = partial(self.app.run_action, binding.action, node)
                rows[binding.action] = TableRow(binding.action, cells, run)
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
        rows: list[TableRow[Callable[[], object]]] = [
            *(row for row in self._commands() if row.key != "palette"),
            *(
                TableRow(name, [_(full), (str(n), "cyan")], partial(self.action_show, name))
                for n, (name, (full, _short)) in enumerate(PAGES.items(), 1)
            ),
            *(TableRow(text, [text, ""], run) for text, run in others.items()),
        ]
        picker = Picker(_("Commands"), _("type to find one"), lambda: [rows])
        self.app.push_screen(picker, self._run_command)

    def _run_command(self, command: Callable[[], object] | None) -> None:
        if command:
            self.call_later(command)


class RevgraphApp(Shell):
    TITLE = "revgraph"
    CSS_PATH = [STYLES, "app.tcss"]  # noqa: RUF012 (Textual's own type)

    def __init__(self, config_file: Path | None = None) -> None:
        super().__init__(config_file)
        # Home creates the history's file, so a set-up that was skipped is not offered again.
        has_run = any(data_home().iterdir())
        self._is_first_start = not (config_file or self.file.exists() or has_run)
        self.main = MainScreen(self)

    def get_default_screen(self) -> Screen[None]:
        return self.main

    def on_mount(self) -> None:
        if self._is_first_start:
            self.set_up()

    def config_reloaded(self, language_changed: bool) -> None:
        if language_changed:
            self.main.start_over()
        for page in self.main.pages.values():
            page.forget()


def run_app(config_file: Path | None) -> int:
    shell = RevgraphApp(config_file)
    try:
        shell.run()
    finally:
        for job in shell.jobs:
            job.cancel()
        for job in shell.jobs:
            job.wait()
    return shell.return_code or 0
