"""The models that a person could choose here, and what each still needs.

Invariant: nothing here spends tokens, and a key goes only to a provider that they picked.
"""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from typing import Literal, NamedTuple

from ...indexer.base.config import Config
from ...indexer.base.errors import UserError
from ...indexer.base.events import Event
from ..settings import ModelSettings
from .api.ollama import Ollama
from .base import ModelTarget
from .choose import PROVIDERS, connect, endpoint_named, with_model_flags
from .discovery import status
from .programs.base import Program


class Option(NamedTuple):
    provider: str
    model: str
    needs: Literal["nothing", "login", "model", "pull", "mending"]
    detail: str  # what was found, or the problem and its remedy
    receiver: str = ""  # who is sent the code; empty if it stays on this computer


def menu(settings: ModelSettings) -> list[Option]:
    """What is ready comes first, and what must be mended outside revgraph last."""
    with ThreadPoolExecutor(8) as pool:
        found = pool.map(lambda name: _options(settings, name), PROVIDERS | settings.endpoints)
        every = [option for group in found for option in group]
    return sorted(every, key=lambda each: (each.needs == "mending", each.needs != "nothing"))


def pull(settings: ModelSettings, provider: str, model: str) -> Iterator[Event]:
    with closing(Ollama(_target(settings, provider, model))) as ollama:
        yield from ollama.pull()


def values_for(config: Config, provider: str, model: str) -> dict[str, str | None]:
    """The settings that choose it, with None for those of another provider. Raises if it fails."""
    if provider != "none":
        settings = config.section(ModelSettings)
        found = status(_target(settings, provider, model), True, settings)
        if not found.works:
            raise UserError(f"{found.name}: {found.detail}")
    flags = with_model_flags(config, provider, model, None).flags
    return {key: flags[key] or None for key in sorted(flags, key=lambda key: key != "provider")}


def _target(settings: ModelSettings, name: str, model: str = "") -> ModelTarget:
    return ModelTarget(name, endpoint_named(settings, name), model)


def _options(settings: ModelSettings, name: str) -> list[Option]:
    try:
        target = _target(settings, name)
        found = status(target, False, settings)
        with closing(connect(target)) as provider:
            option = Option(name, "", "nothing", found.detail, provider.receiver())
            if found.logged_out and isinstance(provider, Program):
                return [option._replace(needs="login")]
            if not found.works:
                return [option._replace(needs="mending")]
            if isinstance(provider, Ollama):
                ready = [option._replace(model=m) for m in provider.local_models_with_tools()]
                return [*ready, option._replace(needs="pull")]
            return [option if isinstance(provider, Program) else option._replace(needs="model")]
    except UserError as error:
        return [Option(name, "", "mending", str(error))]
