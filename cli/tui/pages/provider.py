"""Which providers work here, as `revgraph doctor` finds them. No token is spent."""

from collections.abc import Iterator
from typing import ClassVar

from textual.binding import Binding, BindingType

from ....agent.providers.discovery import ProviderStatus, log_in, provider_statuses
from ....agent.settings import ModelSettings
from ....review.preview import effective
from ...i18n import N_, _
from ..widgets.lines import hint
from ..widgets.panes import Line, TableRow
from ..widgets.terminal import run_suspended
from .page import EDIT_CONFIG, BasePage
from .settings import settings_lines

_WITH_LOGIN = ("claude", "codex")


class ProviderPage(BasePage[ProviderStatus]):
    TITLE, HEADINGS = N_("Providers"), (N_("Provider"), N_("State"), N_("About"))
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("m,enter", "choose", N_("Model"), tooltip=N_("Choose the provider and the model")),
        Binding("l", "log_in", N_("Log in"), tooltip=N_("Hand the terminal to its login")),
        EDIT_CONFIG,
    ]

    def rows(self) -> list[TableRow[ProviderStatus]]:
        states = {
            (True, True): (_("in use"), "bold green"),
            (True, False): (_("problem"), "bold red"),
            (False, True): (_("ready"), "green"),
            (False, False): (_("not set up"), "dim"),
        }
        return [
            TableRow(
                e.name,
                [(e.name, "bold" if e.used else ""), states[e.used, e.works], (e.detail, "dim")],
                e,
            )
            for e in provider_statuses(self.shell.config.section(ModelSettings))
        ]

    def name_of(self, value: ProviderStatus | None) -> str:
        return value.name if value else ""

    def describe(self, value: ProviderStatus | None) -> Iterator[Line]:
        yield [value.detail if value else ""]
        if not any(row.value.used for row in self.table.rows):
            yield from (
                [],
                hint("m", _("Choose a model. Until then a review only checks the graph.")),
            )
        keys = ModelSettings.__struct_fields__
        chosen = [e for e in effective(self.shell.config) if e.key.partition(".")[0] in keys]
        yield from settings_lines(chosen)

    @property
    def _program(self) -> str:
        name = self.table.value.name.partition("/")[0] if self.table.value else ""
        return name if name in _WITH_LOGIN else ""

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        return action != "log_in" or bool(self._program)

    def action_choose(self) -> None:
        self.shell.set_up("provider")

    def action_log_in(self) -> None:
        shell, name = self.shell, self._program
        run_suspended(shell, lambda: log_in(shell.config.section(ModelSettings), name))
        shell.check_config(always=True)
