"""On a first review at a terminal, offer the models that are at hand, and remember the answer.

Invariant: without a person's answer nothing is chosen, and nothing else in their config changes.
"""

import io
import os
import sys
from pathlib import Path

import click

from ..agent.providers.settings import ModelSettings
from ..indexer.base.config import Config
from ..indexer.base.folders import config_home, private_folder
from ..indexer.base.text import decode
from .output import print_text


def offer_provider(config: Config, file: Path | None = None) -> Config:
    """The config with the choice in it. `file` is the one given with --config."""
    settings = config.section(ModelSettings)
    if settings.provider or settings.model or settings.base_url or not _attended():
        return config
    from ..agent.providers.survey import offers

    if not (found := offers(settings)):
        return config
    print_text(("No model is set up yet.", "bold"), " These were found:", err=True)
    for number, (provider, model, about) in enumerate(found, 1):
        name = f"{provider}/{model}".rstrip("/")
        print_text(f"  {number}  ", (name, "cyan"), f"  {about}", err=True)
    print_text("  0  ", ("none", "cyan"), "  check changes against the graph only", err=True)
    number = click.prompt("Review with", type=click.IntRange(0, len(found)), err=True)
    provider, model, _ = found[number - 1] if number else ("none", "", "")
    choice = {"provider": provider} | ({"model": model} if model else {})
    path = file or _config_file()
    try:
        _remember(path, choice)
    except OSError as error:
        print_text(f"{path} cannot be written ({error.strerror}), so this is for once.", err=True)
        return config.with_flags(choice)
    print_text((f"Saved in {path}. Change it there, or pass --provider.", "dim"), err=True)
    return Config.load(file, config.sections).with_flags(config.flags)


def _attended() -> bool:
    return sys.stdin.isatty() and sys.stderr.isatty() and not os.environ.get("CI")


def _config_file() -> Path:
    other = config_home() / "config.yaml"
    return other if other.exists() else other.with_suffix(".yml")


def _remember(path: Path, choice: dict[str, str]) -> None:
    from ruamel.yaml import YAML

    path = path.resolve()  # A link into the user's dotfiles stays a link.
    text = decode(path.read_bytes()) if path.exists() else ""
    yaml, output = YAML(), io.StringIO()
    yaml.preserve_quotes = True
    if (document := yaml.load(text.replace("\r\n", "\n"))) is None:
        document = {}
        output.write(text.rstrip() + "\n" if text.strip() else "")  # only comments
    document.update(choice)
    yaml.dump(document, output)
    draft = private_folder(path.parent) / f".{path.name}.new"
    draft.touch(0o600)
    draft.write_text(output.getvalue(), encoding="utf-8")
    draft.replace(path)
