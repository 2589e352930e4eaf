"""The step that chooses a model: after its login, or after pulling it, if that is needed."""

from collections.abc import Iterator
from functools import partial
from typing import ClassVar

from rich.filesize import decimal
from textual.binding import Binding, BindingType

from ....agent.providers.discovery import ModelOption, log_in, model_options, pull, settings_for
from ....agent.settings import ModelSettings
from ....indexer.base.events import Event
from ...i18n import N_, _
from ..widgets.terminal import run_suspended
from .step import SetupStep, StepOption

_NEEDS = {
    "nothing": N_("ready"),
    "login": N_("log in"),
    "model": N_("name a model"),
    "pull": N_("download a model"),
    "repair": N_("not available"),
}


class ProviderStep(SetupStep):
    TITLE = N_("Model")
    KEYS = N_("enter choose · m other model · r check again")
    BINDINGS: ClassVar[list[BindingType]] = [Binding("m", "name_model", show=False)]
    _settings = ModelSettings()

    def begin(self) -> None:
        def look() -> tuple[ModelSettings, list[ModelOption]]:
            settings = self.config().section(ModelSettings)
            return settings, model_options(settings)

        self._options: dict[StepOption, ModelOption] = {}
        self.say(_("Which model should review your code?"))
        self.work(_("Checking…"), look, lambda found: self._show(*found))

    def action_name_model(self) -> None:
        if (row := self.highlighted_option()) and (option := self._options.get(row)):
            self.chosen_at = self.options.highlighted or 0
            self._choose(option._replace(needs="model") if option.needs == "nothing" else option)

    def _show(self, settings: ModelSettings, found: list[ModelOption], at: int = 0) -> None:
        self._settings = settings
        self._options = {self._row(option): option for option in found}
        usable = [row for row, option in self._options.items() if option.needs != "repair"]
        others = [row for row in self._options if row not in usable]
        about = _("Changes are checked against the graph alone. No code leaves this computer.")
        none = StepOption("none", partial(self._check, "none", ""), _("no model"), about)
        rows = [*usable, none, *others, self.skipping()]
        if now := _name(settings.provider, settings.model):
            rows.insert(0, StepOption(_("Keep {name}").format(name=now), partial(self.finish, now)))
        self.offer(rows, at)

    def _row(self, option: ModelOption) -> StepOption:
        if option.needs == "repair":
            note = option.detail
        elif option.receiver:
            note = _("Your code is sent to {receiver}.").format(receiver=option.receiver)
        else:
            note = _("The server is on this computer.")
        if option.needs == "nothing" and not option.model:
            note = f"{option.provider}: {option.detail}.\n{note}"
        return StepOption(option.name, partial(self._choose, option), _(_NEEDS[option.needs]), note)

    def _choose(self, option: ModelOption) -> None:
        name = option.provider
        if option.needs == "nothing":
            self._check(name, option.model)
        elif option.needs == "model":
            self.ask(_("Which model of {name}?").format(name=name), partial(self._check, name))
        elif option.needs == "pull":
            question = _("Download which model? It must call tools, as qwen3-coder does.")
            self.ask(question, partial(self._pull, name))
        elif option.needs == "login":
            run_suspended(self.app, partial(log_in, self._settings, name))
            self.begin()
        else:
            self.note(f"{option.detail}\n" + _("Fix that, then press r."), "yellow")

    def _pull(self, provider: str, model: str) -> None:
        def events() -> Iterator[Event]:
            yield from pull(self._settings, provider, model)
            yield Event("pull", "", finished=True)

        def show(event: Event) -> None:
            amount = f"{decimal(event.done)} / {decimal(event.total)}"
            self.progress(f"{model}: {event.message}", event.done, event.total, amount)
            if event.finished:
                self._check(provider, model)

        self.offer([])
        self.note(model)
        self.background(stoppable=True).stream(events, show, self.fail)

    def _check(self, provider: str, model: str) -> None:
        def checked(values: dict[str, str | None]) -> None:
            self._show(self._settings, list(self._options.values()), self.chosen_at)
            self.save(values, lambda: _name(provider, model))

        self.work(_("Checking…"), lambda: settings_for(self.config(), provider, model), checked)


def _name(provider: str, model: str) -> str:
    return "/".join(filter(None, (provider, model)))
