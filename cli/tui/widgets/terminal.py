"""What every full-screen app of ours shares: its colours, and how it ends.

Invariant: only the terminal's own colours are used, and never a fixed background, so it reads the
same on light and dark. However it ends, the terminal is given back.
"""

import asyncio
import signal
import sys
import threading
import traceback
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any, ClassVar, TypeVar

from rich.text import Text
from textual.app import App, SuspendNotSupported
from textual.binding import Binding, BindingType
from textual.dom import DOMNode
from textual.theme import BUILTIN_THEMES

from ....indexer.base.errors import UserError
from ....indexer.base.text import printable
from ...i18n import _

Result = TypeVar("Result")

STYLES = Path(__file__).with_suffix(".tcss")

_BASE = BUILTIN_THEMES["ansi-dark"]
_GROUNDS = ("background", "foreground")
_THEME = replace(
    _BASE,
    name="terminal",
    variables={
        **_BASE.variables,
        **{
            f"{part}-{ground}": "ansi_default"
            for part in ("ansi", "block-cursor", "input-cursor")
            for ground in _GROUNDS
        },
        "block-cursor-text-style": "reverse",
        "input-cursor-text-style": "reverse",
        "block-hover-background": "ansi_default",
        "border-blurred": "ansi_bright_black",
    },
)


class TerminalApp(App[Result]):
    CSS_PATH = STYLES
    ENABLE_COMMAND_PALETTE = False
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("ctrl+c", f"interrupt({signal.SIGINT:d})", show=False, priority=True)
    ]

    def __init__(self) -> None:
        # Said here and not only by the theme, or NO_COLOR would draw black on black.
        super().__init__(ansi_color=True)
        self.register_theme(_THEME)
        self.theme, self.animation_level = _THEME.name, "none"

    def on_load(self) -> None:
        sys.setswitchinterval(0.001)  # A busy thread then hands over to the interface sooner.
        if self.is_headless or threading.current_thread() is not threading.main_thread():
            return
        loop = asyncio.get_running_loop()

        def interrupt(number: int, frame: object) -> None:
            if not loop.is_closed():
                loop.call_soon_threadsafe(self.action_interrupt, number)

        for name in ("SIGINT", "SIGTERM", "SIGHUP"):
            number = getattr(signal, name, None)
            if number and signal.getsignal(number) is not signal.SIG_IGN:
                signal.signal(number, interrupt)

    def action_interrupt(self, number: int) -> None:
        self.exit(return_code=128 + number)

    def _fatal_error(self) -> None:
        """Textual's own report prints every local variable, and one may hold a token."""
        self.panic(Text(printable(traceback.format_exc())))


def show_error(node: DOMNode, problem: str) -> None:
    node.app.notify(printable(problem), severity="error", markup=False, timeout=12)


def show_notice(node: DOMNode, news: str) -> None:
    node.app.notify(printable(news), markup=False, timeout=6)


def run_suspended(app: App[Any], action: Callable[[], object]) -> None:
    """Give the terminal to another program. Ctrl-C there ends that program, and not the app."""
    problem, handler = "", signal.signal(signal.SIGINT, lambda *_: None)
    try:
        with app.suspend():
            try:  # Textual does not take the terminal back after an exception.
                action()
            except (UserError, OSError) as error:
                problem = str(error)
    except SuspendNotSupported:
        problem = _("This terminal cannot be handed to another program.")
    finally:
        signal.signal(signal.SIGINT, handler)
    if problem:
        show_error(app, problem)
