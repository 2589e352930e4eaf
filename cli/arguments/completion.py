"""Symbols for the shell's Tab key. A failure offers nothing, and prints nothing."""

import os

import click

from ...indexer.base.errors import UserError
from ..app import App


def complete_symbol(context: click.Context, _: click.Parameter, typed: str) -> list[str]:
    from ...graph.opening import open_graph
    from ...graph.queries.completions import completions

    repo = context.params.get("repo")
    if repo and not os.path.exists(os.path.expanduser(repo)):  # Tab does not wait for a network.
        return []
    try:
        config = App(context.find_root().params.get("config_file")).config
        with open_graph(repo, context.params.get("ref"), config) as graph:
            return completions(graph.codebase, typed)
    except (UserError, OSError):
        return []
