"""Rewrite the parts of the docs that come from the code. Run it with `make docs`."""

import json
from collections.abc import Iterator
from pathlib import Path

import click

from revgraph.cli.main import root
from revgraph.cli.settings import sections
from revgraph.indexer.base.config import Config, ConfigSettings
from revgraph.indexer.base.config_schema import json_schema
from revgraph.indexer.base.config_values import leaves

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
    yield "| Key | Default | A repository may set it | Meaning |\n| --- | --- | --- | --- |"
    for section in (*sections(), ConfigSettings):
        for key, field in leaves(section):
            default = json.dumps(defaults[key])
            shown = "" if default in ('""', "[]", "{}", "null") else f"`{default}`"
            allowed = "yes" if field.open_to_repositories else ""
            meaning = field.description.replace("|", "\\|")
            yield f"| `{key}` | {shown} | {allowed} | {meaning} |"


def rewrite(name: str, parts: Iterator[str]) -> None:
    written, _ = (DOCS / name).read_text("utf-8").split(MARKER)
    generated = "\n".join(parts).rstrip()
    (DOCS / name).write_text(f"{written}{MARKER}\n\n{generated}\n", "utf-8")


if __name__ == "__main__":
    rewrite("commands.md", command_reference(root, None))
    rewrite("config.md", settings_reference())
    for name, for_repository in (("config", False), ("repository-config", True)):
        schema = json_schema(sections(), for_repository)
        (DOCS / f"{name}.schema.json").write_text(json.dumps(schema, indent=2) + "\n", "utf-8")
