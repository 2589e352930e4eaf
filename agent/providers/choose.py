"""From the user's settings to the model that they name.

Invariant: only a provider that the user named is ever used; a key in the environment names none.
"""

from __future__ import annotations

import fnmatch
import os
import re
from importlib import import_module
from typing import TYPE_CHECKING

from msgspec import convert
from msgspec.structs import replace

from ...indexer.base.errors import UsageError
from ...indexer.base.masking import secrets_in
from ...indexer.base.spelling import nearest
from ..model import Model
from ..redact import keep_secret
from ..settings import Endpoint, ModelChoice, ModelSettings, Tuning
from .base import ModelProvider, ModelTarget
from .fallback import FallbackChain

if TYPE_CHECKING:
    from ...indexer.base.config import Config

# Each provider's module and class. Only the chosen one is imported, for start-up time.
PROVIDERS = {
    "claude": (".programs.claude", "Claude"),
    "codex": (".programs.codex", "Codex"),
    "ollama": (".api.ollama", "Ollama"),
    "openai": (".api.openai", "OpenAI"),
    "anthropic": (".api.anthropic", "Anthropic"),
    "gemini": (".api.gemini", "Gemini"),
}
_SECRET_NAME = re.compile(r"(?i)token|key|secret|password")


def choose_model(
    config: Config, name: str | None = None, tier: str | None = None, own_servers: bool = False
) -> Model | None:
    """None if no provider is configured, or the provider is `none`.

    `name` is an alias or a model, and must come from the user. `tier` may come from a
    repository: it counts only if it is one of the user's aliases. `own_servers` adds the
    user's MCP servers to the tools, and is not for changes from outsiders.
    """
    settings = config.section(ModelSettings)
    _keep_secrets(settings)
    # A tier neither overrules the command line nor turns models on for a user who has none.
    if (settings.provider or settings.model) and not config.flags.keys() & {"provider", "model"}:
        name = name or next((t for t in (tier, settings.tier) if t in settings.models), None)
    model = _chained(targets(settings, name))
    wanted = settings.mcp_servers if own_servers else {}
    if not (model and (settings.worker or wanted)):
        return model
    from ..mcp.client import McpClient
    from .extra_tools import ModelWithExtraTools

    workers = targets(settings, settings.worker) if settings.worker else []
    worker = _chained([target._replace(role="worker") for target in workers])
    return ModelWithExtraTools(model, worker, [McpClient(*server) for server in wanted.items()])


def with_model_flags(
    config: Config, provider: str | None, model: str | None, base_url: str | None
) -> Config:
    """Apply --provider, --model and --base-url, dropping what was set for another provider."""
    before = config.section(ModelSettings)
    flags: dict[str, str] = {}
    if model and before.provider == "none":
        flags["provider"] = ""
    if provider:
        if before.provider not in ("", provider):
            flags["base_url"] = ""
        for key in ("model", "worker"):
            if (name := getattr(before, key)) and not _stays_with(provider, before, name):
                flags[key] = ""
    given = {"provider": provider, "model": model, "base_url": base_url}
    return config.with_flags(flags).with_flags({k: v or None for k, v in given.items()})


def connect(target: ModelTarget) -> ModelProvider:
    module, class_name = PROVIDERS[target.endpoint.provider]
    return getattr(import_module(module, __package__), class_name)(target)


def targets(settings: ModelSettings, name: str | None = None) -> list[ModelTarget]:
    if settings.provider == "none":
        return []
    if settings.provider and not _is_endpoint(settings, settings.provider):
        known = ", ".join([*PROVIDERS, *settings.endpoints, "none"])
        raise UsageError(f"There is no provider {settings.provider!r}. Choose one of: {known}.")
    if settings.base_url and not settings.provider:
        raise UsageError("Say which provider is at that `base_url`, as in --provider openai.")
    name = name or settings.model
    if not (name or settings.provider):
        return []
    return _expand(settings, ModelChoice(model=name), ())


def endpoint_named(settings: ModelSettings, name: str) -> Endpoint:
    endpoint = settings.endpoints.get(name) or convert({"provider": name}, Endpoint)
    if name == settings.provider and settings.base_url not in ("", endpoint.base_url):
        if endpoint.provider in ("claude", "codex"):
            raise UsageError(
                f"`base_url` would send your {name} login to that address. Remove it, or, if you "
                f"mean that, set it under `endpoints.{name}`."
            )
        # The endpoint's key and headers were paired with its own address, not with this one.
        endpoint = replace(endpoint, base_url=settings.base_url, api_key_env="", headers={})
    return replace(endpoint, **_tuned(settings) | _tuned(endpoint))


def _keep_secrets(settings: ModelSettings) -> None:
    """Register every key that the settings name for redaction, even if it goes unused."""
    endpoints, servers = settings.endpoints.values(), settings.mcp_servers.values()
    names = [*(each.api_key_env for each in endpoints), *(each.token_env for each in servers)]
    for pattern in (pattern for each in (*endpoints, *servers) for pattern in each.env):
        names += filter(_SECRET_NAME.search, fnmatch.filter(os.environ, pattern))
    for name in names:
        keep_secret(os.environ.get(name, "").strip())
    for url in (settings.base_url, *(each.base_url for each in endpoints)):
        for secret in secrets_in(url):
            keep_secret(secret)
    for server in servers:
        for secret in secrets_in(server.url, with_path=True):
            keep_secret(secret)


def _chained(found: list[ModelTarget]) -> Model | None:
    members = [connect(target) for target in found]
    return FallbackChain(members) if len(members) > 1 else next(iter(members), None)


def _expand(
    settings: ModelSettings, choice: ModelChoice, within: tuple[str, ...]
) -> list[ModelTarget]:
    name = choice.model
    if name in within[:-1]:
        raise UsageError(f"The aliases in `models` form a circle: {' -> '.join([*within, name])}.")
    if name in settings.models and name not in within:
        meaning = settings.models[name]
        members = meaning if isinstance(meaning, list) else [meaning]
        if not members:
            raise UsageError(f"The alias {name!r} in `models` lists no model. Add one.")
        choices = [ModelChoice(model=m) if isinstance(m, str) else m for m in members]
        return [
            target
            for member in choices
            for target in _expand(settings, replace(member, **_tuned(choice)), (*within, name))
        ]
    label, _, model = name.partition("/")
    if not _is_endpoint(settings, label) or (not within and _is_routed(settings, label)):
        label, model = settings.provider, name
    if not label:
        hint = "".join(f" Did you mean {near!r}?" for near in nearest(name, settings.models, 1))
        raise UsageError(
            f"The model {name!r} is no alias and names no provider.{hint} "
            "Pass --provider, or write it as PROVIDER/MODEL. "
            f"The providers are {', '.join([*PROVIDERS, *settings.endpoints])}."
        )
    return [ModelTarget(label, replace(endpoint_named(settings, label), **_tuned(choice)), model)]


def _stays_with(provider: str, settings: ModelSettings, name: str) -> bool:
    """Whether the model `name` still makes sense after a switch to `provider`."""
    before = "" if settings.provider == "none" else settings.provider
    try:
        found = targets(replace(settings, provider=before, base_url=""), name)
    except UsageError:  # It belongs to no provider yet.
        return True
    return {target.endpoint_name for target in found} == {provider}


def _is_routed(settings: ModelSettings, prefix: str) -> bool:
    """Whether `prefix/` is part of a model's name, as in OpenRouter's `anthropic/claude`."""
    if not settings.provider or prefix in settings.endpoints:
        return False
    endpoint = endpoint_named(settings, settings.provider)
    if prefix == settings.provider:
        return prefix == "openai" and bool(endpoint.base_url or os.environ.get("OPENAI_BASE_URL"))
    return endpoint.provider in ("openai", "ollama")


def _is_endpoint(settings: ModelSettings, name: str) -> bool:
    return name in PROVIDERS or name in settings.endpoints


def _tuned(tuning: Tuning) -> dict[str, object]:
    return {key: value for key in Tuning.__struct_fields__ if (value := getattr(tuning, key))}
