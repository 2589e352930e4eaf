"""The set-up's screen: one step at a time, then a summary.

Invariant: what the user agreed to is written at once, so leaving at any point loses nothing.
"""

import textwrap
from pathlib import Path
from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.screen import Screen
from textual.widgets import Static

from ...i18n import N_, _
from ..widgets.terminal import TerminalApp
from .forge import ForgeStep
from .language import LanguageStep
from .local import IndexStep, InitStep
from .provider import ProviderStep
from .repositories import RepositoriesStep
from .step import SetupStep, StepOption

STEPS: dict[str, type[SetupStep]] = {
    "forge": ForgeStep,
    "provider": ProviderStep,
    "language": LanguageStep,
    "repositories": RepositoriesStep,
    "index": IndexStep,
    "init": InitStep,
}
_NEXT = {
    "revgraph review": N_("review the branch that you are on"),
    "revgraph review URL": N_("review a pull request"),
    "revgraph watch": N_("review what you watch"),
    "revgraph doctor": N_("check all of this again"),
}


class SummaryStep(SetupStep):
    TITLE = N_("Summary")

    def __init__(self, config_file: Path | None, outcomes: dict[type[SetupStep], str]) -> None:
        super().__init__(config_file)
        self._outcomes = outcomes

    def begin(self) -> None:
        parts: list[str | tuple[str, str]] = []
        for step in STEPS.values():
            outcome = self._outcomes.get(step, "")
            shown = textwrap.shorten(outcome, 120, placeholder=" …")
            parts += [(f"{_(step.TITLE):<11}", "bold"), shown or (_("skipped"), "dim"), "\n"]
        if self.file().exists():
            parts += [(_("Settings").ljust(11), "bold"), (f"{self.file()}\n", "cyan")]
        for command, what in _NEXT.items():
            parts += [(f"\n{command:<31}", "cyan"), _(what)]
        self.say(*parts)
        self.offer([StepOption(_("Finish"), self.finish)])


class SetupScreen(Screen[None]):
    """`only` is a key of STEPS: that step is shown alone."""

    CSS_PATH = "setup.tcss"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("s", "move(1)", show=False),
        Binding("b", "move(-1)", show=False),
        Binding("r", "again", show=False),
        Binding("escape,q", "leave", show=False),
    ]

    def __init__(self, config_file: Path | None, only: str | None = None) -> None:
        super().__init__()
        self._config_file = config_file
        self._steps: list[type[SetupStep]] = (
            [STEPS[only]] if only else [*STEPS.values(), SummaryStep]
        )
        self._outcomes: dict[type[SetupStep], str] = {}
        self._at = 0
        self._step = self._steps[0](config_file)
        self._trail, self._keys = Static(id="trail"), Static(id="keys")
        self._box = Vertical(self._step, id="box")

    def compose(self) -> ComposeResult:
        yield from (self._trail, self._box, self._keys)

    def on_mount(self) -> None:
        self._draw()

    def on_setup_step_changed(self) -> None:
        self._draw()

    async def on_setup_step_ended(self, event: SetupStep.Ended) -> None:
        if event.step is self._step:  # A second enter must not end the next step too.
            if event.outcome:
                self._outcomes[type(event.step)] = event.outcome
            await self.action_move(1)

    async def action_move(self, by: int) -> None:
        if self._at + by == len(self._steps):
            self.dismiss()
        elif self._at + by >= 0:
            self._at += by
            kind, file, old = self._steps[self._at], self._config_file, self._step
            self._step = SummaryStep(file, self._outcomes) if kind is SummaryStep else kind(file)
            await old.remove()
            await self._box.mount(self._step)
            self._draw()

    def action_again(self) -> None:
        if not self._step.stoppable:
            self._step.begin()

    def action_leave(self) -> None:
        if self._step.stoppable:
            self._step.stop()
        else:
            self.dismiss()

    def _draw(self) -> None:
        title, alone = _(self._step.TITLE), len(self._steps) == 1
        place = _("Set-up, step {number} of {count}: {title}")
        place = place.format(number=self._at + 1, count=len(self._steps), title=title)
        self._box.border_title = Text(title if alone else place)
        self._trail.display = not alone
        self._trail.update(Text("  ").join(self._crumb(step) for step in self._steps))
        keys = [_(self._step.KEYS), *([] if alone else [_("s skip · b back")]), _("esc leave")]
        self._keys.update(Text(_("esc stop") if self._step.stoppable else " · ".join(keys)))

    def _crumb(self, step: type[SetupStep]) -> Text:
        if isinstance(self._step, step):
            return Text(f" {_(step.TITLE)} ", "bold reverse")
        done = step in self._outcomes
        return Text(f"✓ {_(step.TITLE)}", "green") if done else Text(_(step.TITLE), "dim")


class SetupApp(TerminalApp[None]):
    """The set-up alone."""

    TITLE = "revgraph setup"

    def __init__(self, config_file: Path | None, only: str | None = None) -> None:
        super().__init__()
        self._start = (config_file, only)

    def on_mount(self) -> None:
        self.push_screen(SetupScreen(*self._start), lambda _result: self.exit())
