"""On a first review at a terminal, offer the models that work here, and remember the answer.

Invariant: without a person's answer nothing is chosen, and nothing else in their config changes.
"""

import os
import sys
from pathlib import Path

import click

from ...agent.settings import ModelSettings
from ...indexer.base.config import Config
from ...indexer.base.config_nodes import ConfigError
from ..output import print_text
from ..settings import sections


def offer_provider(config: Config, file: Path | None = None) -> Config:
    """The config with the choice in it. `file` is the one given with --config."""
    settings = config.section(ModelSettings)
    if settings.provider or settings.model or settings.base_url or not _attended():
        return config
    from ...agent.providers.discovery import free_options
    from ...indexer.base.config_edit import own_file, plan_edit

    if not (found := free_options(settings)):
        return config
    print_text(("No model is set up yet.", "bold"), " These were found:", err=True)
    for number, option in enumerate(found, 1):
        about = "runs on this computer"
        if option.receiver:
            about = f"uses your subscription; code is sent to {option.receiver}"
        print_text(f"  {number}  ", (option.name, "cyan"), f"  {about}", err=True)
    print_text("  0  ", ("none", "cyan"), "  check changes against the graph only", err=True)
    number = click.prompt("Review with", type=click.IntRange(0, len(found)), err=True)
    choice = {"provider": "none"}
    if number:
        option = found[number - 1]
        choice["provider"] = option.provider
        if option.model:
            choice["model"] = option.model
    path = own_file(file)
    try:
        plan_edit(path, choice, sections).write()
    except ConfigError as error:
        print_text(f"{error} The choice holds for this review only.", err=True)
        return config.with_flags(choice)
    print_text((f"Saved in {path}. Change it there, or pass --provider.", "dim"), err=True)
    return Config.load(file, config.sections).with_flags(config.flags)


def _attended() -> bool:
    return sys.stdin.isatty() and sys.stderr.isatty() and not os.environ.get("CI")
