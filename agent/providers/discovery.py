"""Find out which providers work on this machine, and what each of the others still needs.

Invariant: no tokens are spent, and no key is sent to a provider that the user has not named.
"""

from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from typing import Literal, NamedTuple

from ...indexer.base.config import Config
from ...indexer.base.errors import UserError
from ...indexer.base.events import Event
from ..model import NotLoggedIn
from ..settings import ModelSettings
from .api.base import HttpProvider
from .api.ollama import Ollama
from .base import ModelProvider, ModelTarget
from .choose import PROVIDERS, connect, endpoint_named, targets, with_model_flags
from .programs.base import SUBSCRIPTION, Program

_THREADS = 8


class ProviderStatus(NamedTuple):
    name: str
    used: bool  # whether the settings send work to it
    works: bool
    detail: str  # what was found, or the problem and its remedy


class ModelOption(NamedTuple):
    """A model that the user could choose."""

    provider: str
    model: str
    needs: Literal["nothing", "login", "model", "pull", "repair"]
    detail: str  # what was found, or the problem and its remedy
    receiver: str = ""  # who is sent the code; empty if it stays on this computer

    @property
    def name(self) -> str:
        return f"{self.provider}/{self.model}".rstrip("/")


def provider_statuses(settings: ModelSettings, others: bool = True) -> list[ProviderStatus]:
    """Check every model that the settings name and, with `others`, the remaining providers."""
    names = [None, *filter(None, [settings.worker, *settings.models])]
    used = {target.name: target for name in names for target in targets(settings, name)}
    checked = list(used.values())
    if others:
        in_use = {target.endpoint_name for target in checked}
        unused = [name for name in PROVIDERS | settings.endpoints if name not in in_use]
        checked += [_target(settings, name) for name in unused]
    with ThreadPoolExecutor(_THREADS) as pool:
        return list(pool.map(lambda each: _status(each, each.name in used, settings), checked))


def model_options(settings: ModelSettings) -> list[ModelOption]:
    """Those that are ready come first, and those that must be repaired outside revgraph last."""
    options = _all_options(settings, PROVIDERS | settings.endpoints, remote_ollama=True)
    return sorted(options, key=lambda each: (each.needs == "repair", each.needs != "nothing"))


def free_options(settings: ModelSettings) -> list[ModelOption]:
    """The models that cost nothing extra: a subscription's, and those that Ollama runs here."""
    options = _all_options(settings, ("claude", "codex", "ollama"), remote_ollama=False)
    ready = [option for option in options if option.needs == "nothing"]
    return [option for option in ready if option.model or option.detail == SUBSCRIPTION]


def settings_for(config: Config, provider: str, model: str) -> dict[str, str | None]:
    """The settings that choose this model, with None for those to remove.

    Raises UserError if the model does not work.
    """
    if provider != "none":
        settings = config.section(ModelSettings)
        status = _status(_target(settings, provider, model), True, settings)
        if not status.works:
            raise UserError(f"{status.name}: {status.detail}")
    flags = with_model_flags(config, provider, model, None).flags
    return {key: flags[key] or None for key in sorted(flags, key=lambda key: key != "provider")}


def log_in(settings: ModelSettings, name: str) -> None:
    """Hand the terminal to the login of `claude`, `codex` or an endpoint that runs one."""
    with closing(connect(_target(settings, name))) as provider:
        if not isinstance(provider, Program):
            raise UserError(f"{name} has no login. Its key comes from a variable.")
        provider.log_in()


def pull(settings: ModelSettings, provider: str, model: str) -> Iterator[Event]:
    with closing(Ollama(_target(settings, provider, model))) as ollama:
        yield from ollama.pull()


def _target(settings: ModelSettings, name: str, model: str = "") -> ModelTarget:
    return ModelTarget(name, endpoint_named(settings, name), model)


def _check(provider: ModelProvider, used: bool, settings: ModelSettings) -> str:
    """Say what was found, or raise UserError. A hosted API that nobody named is not contacted."""
    is_named = used or provider.label in settings.endpoints
    if isinstance(provider, HttpProvider) and not (is_named or isinstance(provider, Ollama)):
        how = f"pass --provider {provider.label} --model MODEL"
        if not provider.key:
            raise UserError(f"set {provider.key_variables[0]} and {how}")
        return f"a key is set; to spend it, {how}"
    found = provider.check()
    if used:
        provider.prompt_room()  # This fails if a model must be named.
    return found


def _problem(error: UserError, name: str) -> str:
    return str(error).removeprefix(f"{name}: ")


def _status(target: ModelTarget, used: bool, settings: ModelSettings) -> ProviderStatus:
    try:
        with closing(connect(target)) as provider:
            return ProviderStatus(target.name, used, True, _check(provider, used, settings))
    except UserError as error:
        return ProviderStatus(target.name, used, False, _problem(error, target.name))


def _all_options(
    settings: ModelSettings, names: Iterable[str], remote_ollama: bool
) -> list[ModelOption]:
    def options_of(name: str) -> list[ModelOption]:
        try:
            with closing(connect(_target(settings, name))) as provider:
                if isinstance(provider, Ollama) and provider.receiver() and not remote_ollama:
                    return []
                return _options(provider, settings)
        except UserError as error:
            return [ModelOption(name, "", "repair", _problem(error, name))]

    with ThreadPoolExecutor(_THREADS) as pool:
        return [option for options in pool.map(options_of, names) for option in options]


def _options(provider: ModelProvider, settings: ModelSettings) -> list[ModelOption]:
    name, receiver = provider.label, provider.receiver()
    try:
        ready = ModelOption(name, "", "nothing", _check(provider, False, settings), receiver)
    except NotLoggedIn as error:
        if not isinstance(provider, Program):
            raise
        return [ModelOption(name, "", "login", _problem(error, name), receiver)]
    if isinstance(provider, Program):
        return [ready]
    if isinstance(provider, Ollama):
        installed = [ready._replace(model=model) for model in provider.local_models_with_tools()]
        return [*installed, ready._replace(needs="pull")]
    return [ready._replace(needs="model")]
