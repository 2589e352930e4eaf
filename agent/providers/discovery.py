"""Find out which providers would work here.

Invariant: no tokens are spent, and no key is sent to a provider that the user has not named.
"""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from typing import NamedTuple

from ...indexer.base.errors import UserError
from ..model import NotLoggedIn
from ..settings import ModelSettings
from .api.base import HttpProvider
from .api.ollama import Ollama
from .base import ModelTarget
from .choose import PROVIDERS, connect, endpoint_named, targets
from .programs.base import SUBSCRIPTION, Program


class ProviderStatus(NamedTuple):
    name: str
    used: bool  # whether the settings send work to it
    works: bool
    detail: str  # what was found, or the problem and its remedy
    logged_out: bool = False


class Offer(NamedTuple):
    provider: str
    model: str
    about: str


def survey(settings: ModelSettings, others: bool = True) -> list[ProviderStatus]:
    """Every model that the settings name, then with `others` the other providers."""
    names = [None, *filter(None, [settings.worker, *settings.models])]
    used = {(t.endpoint_name, t.model): t for name in names for t in targets(settings, name)}
    rest = [
        ModelTarget(name, endpoint_named(settings, name), "")
        for name in PROVIDERS | settings.endpoints
        if others and all(name != label for label, _ in used)
    ]
    with ThreadPoolExecutor(8) as pool:
        every = [*used.values(), *rest]
        return list(pool.map(lambda t: status(t, t not in rest, settings), every))


def offers(settings: ModelSettings) -> list[Offer]:
    """What costs nothing more to use: a subscription's login, or a model on this computer."""
    with ThreadPoolExecutor() as pool:
        found = pool.map(lambda name: _offers(settings, name), ("claude", "codex", "ollama"))
        return [offer for group in found for offer in group]


def log_in(settings: ModelSettings, name: str) -> None:
    """Hand the terminal to the login of `claude`, `codex` or an endpoint that runs one."""
    with closing(connect(ModelTarget(name, endpoint_named(settings, name), ""))) as provider:
        if not isinstance(provider, Program):
            raise UserError(f"{name} has no login. Its key comes from a variable.")
        provider.log_in()


def status(target: ModelTarget, used: bool, settings: ModelSettings) -> ProviderStatus:
    name = f"{target.endpoint_name}/{target.model}".rstrip("/")
    try:
        with closing(connect(target)) as provider:
            free = used or isinstance(provider, Ollama) or name in settings.endpoints
            if isinstance(provider, HttpProvider) and not free:
                how = f"pass --provider {name} --model MODEL"
                if provider.key:
                    return ProviderStatus(name, used, True, f"a key is set; to spend it, {how}")
                return ProviderStatus(
                    name, used, False, f"set {provider.key_variables[0]} and {how}"
                )
            found = provider.check()
            if used:
                provider.prompt_room()  # fails if a model must be named
            return ProviderStatus(name, used, True, found)
    except UserError as error:
        problem = str(error).removeprefix(f"{name}: ")
        return ProviderStatus(name, used, False, problem, isinstance(error, NotLoggedIn))


def _offers(settings: ModelSettings, name: str) -> list[Offer]:
    try:
        with closing(connect(ModelTarget(name, endpoint_named(settings, name), ""))) as provider:
            if isinstance(provider, Ollama):
                models = [] if provider.receiver() else provider.local_models_with_tools()
                return [Offer(name, model, "runs on this computer") for model in models]
            if provider.check().endswith(SUBSCRIPTION):
                about = f"uses your subscription; code is sent to {provider.receiver()}"
                return [Offer(name, "", about)]
    except UserError:
        pass
    return []
