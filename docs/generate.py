"""Rewrite the parts of the docs that come from the code. Run it with `make docs`."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Literal, get_args, get_origin

import click

from revgraph.cli.main import root
from revgraph.cli.settings import sections
from revgraph.indexer.base.config import Config, ConfigSettings
from revgraph.indexer.base.config_schema import json_schema
from revgraph.indexer.base.config_values import Field, leaves

DOCS = Path(__file__).parent
MARKER = "<!-- `make docs` rewrites everything below this line. -->"


def command_reference(command: click.Command, parent: click.Context | None) -> Iterator[str]:
    context = click.Context(
        command, parent, command.name, terminal_width=100, **command.context_settings
    )
    yield f"### {context.command_path}\n\n```text\n{command.get_help(context)}\n```\n"
    if isinstance(command, click.Group):
        for name in command.list_commands(context):
            if (inner := command.get_command(context, name)) and not inner.hidden:
                yield from command_reference(inner, context)


def settings_reference() -> Iterator[str]:
    defaults = {setting.key: setting.value for setting in Config(sections=sections).effective()}
    groups: dict[str, list[str]] = {}
    for section in (*sections(), ConfigSettings):
        for key, field in leaves(section):
            group = key.partition(".")[0] if "." in key else ""
            groups.setdefault(group, []).append(setting_row(key, field, defaults[key]))
    for group, rows in sorted(groups.items()):
        yield f"### `{group}`\n" if group else "### At the top level\n"
        yield "| Key | Default | A repository may set it | Meaning |\n| --- | --- | --- | --- |"
        yield from (*rows, "")


def setting_row(key: str, field: Field, default: object) -> str:
    written = json.dumps(default)
    shown = "" if written in ('""', "[]", "{}", "null") else f"`{written}`"
    allowed = "yes" if field.open_to_repositories else ""
    meaning = field.description.replace("|", "\\|")
    if get_origin(field.type) is Literal:
        choices = ", ".join(f"`{choice}`" for choice in get_args(field.type) if choice)
        meaning += f" One of {choices}."
    return f"| `{key}` | {shown} | {allowed} | {meaning} |"


def page(name: str, parts: Iterator[str]) -> str:
    written, _ = (DOCS / name).read_text("utf-8").split(MARKER)
    generated = "\n".join(parts).rstrip()
    return f"{written}{MARKER}\n\n{generated}\n"


def references() -> Iterator[tuple[str, str]]:
    """Each generated file's name, and the text that it should have."""
    yield "commands.md", page("commands.md", command_reference(root, None))
    yield "config.md", page("config.md", settings_reference())
    for name, for_repository in (("config", False), ("repository-config", True)):
        schema = json_schema(sections(), for_repository)
        yield f"{name}.schema.json", json.dumps(schema, indent=2) + "\n"


if __name__ == "__main__":
    for name, text in references():
        (DOCS / name).write_text(text, "utf-8")
