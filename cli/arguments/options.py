"""Options that several commands share, so that each is spelled and described once."""

from collections.abc import Callable
from typing import Any, TypeVar

import click

from ..output import use_utf8

Command = TypeVar("Command", bound=Callable[..., Any])

repo_option = click.option(
    "--repo",
    metavar="REPO",
    help="owner/repo, a git URL or a path.  [default: the clone you are in]",
)

fail_on_option = click.option(
    "--fail-on",
    type=click.Choice(["P0", "P1", "P2"], case_sensitive=False),
    metavar="P0|P1|P2",
    help="Exit with 3 if a finding is at least this severe.",
)


def together(*options: Callable[[Any], Any]) -> Callable[[Command], Command]:
    """One decorator for several options, which --help lists in this order."""

    def decorate(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


def repo_options(command: Command) -> Command:
    """Passes `repo` and `ref`."""
    ref_option = click.option(
        "--ref",
        metavar="REF",
        help="A branch, tag or commit.  [default: a clone's working tree, or the default branch]",
    )
    return repo_option(ref_option(command))


def format_option(*extra: str) -> Callable[[Command], Command]:
    """Passes `output`: "text", "json" or one of `extra`."""
    return click.option(
        "--format",
        "output",
        type=click.Choice(["text", "json", *extra], case_sensitive=False),
        default="text",
        show_default=True,
        help="How to print the result.",
        callback=_set_encoding,
    )


def _set_encoding(context: click.Context, option: click.Parameter, output: str) -> str:
    if output != "text":
        use_utf8()
    return output


def limit_option(default: int = 50) -> Callable[[Command], Command]:
    """Passes `limit`, which is None for all."""
    return click.option(
        "--limit",
        type=click.IntRange(min=0),
        default=default,
        metavar="N",
        callback=lambda _context, _option, value: value or None,
        help=f"List at most this many; 0 lists all.  [default: {default}]",
    )


def edge_options(command: Command) -> Command:
    """Passes `depth`, `possible` and `limit`, for a command that follows edges."""
    depth_option = click.option(
        "--depth",
        type=click.IntRange(1, 10),
        default=1,
        metavar="N",
        help="Follow this many steps, and show them as a tree.  [default: 1]",
    )
    possible_option = click.option(
        "--possible",
        is_flag=True,
        help="List only the uncertain results: matches by name alone, and mentions.",
    )
    return depth_option(possible_option(limit_option()(command)))


provider_option = click.option(
    "--provider",
    metavar="P",
    help="claude, codex, ollama, openai, anthropic, gemini, one of your endpoints, or none.",
)
base_url_option = click.option("--base-url", metavar="URL", help="The provider's address.")


def model_options(command: Command) -> Command:
    """Passes `provider`, `model` and `base_url`, which `with_model_flags` takes."""
    model_option = click.option(
        "--model", metavar="M", help="A model's name, or an alias from your config."
    )
    return provider_option(model_option(base_url_option(command)))
