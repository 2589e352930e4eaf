"""The files that `revgraph init` writes.

Invariant: they change no review until they are edited, and never replace what the user wrote.
"""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Literal

from msgspec import Struct

from ...indexer.base.config import Config, ConfigSettings, Sections
from ...indexer.base.config_schema import json_schema
from ...indexer.base.config_values import leaves
from ...indexer.base.errors import UserError
from ...indexer.base.folders import config_home, private_folder
from ...indexer.git.clone import Clone

_SCHEMA = "config.schema.json"
_RULES = """\
<!--
Write below this comment what a reviewer must know about this project, in plain sentences:
"Amounts are whole cents." A breach of a rule is a finding.

A rule for some files only goes in a file of its own, such as rules/no-raw-sql.md:

    ---
    paths: ["api/**"]
    ---
    Queries go through `db.query`, never through string formatting.

`revgraph rules` lists what is in force.
-->
"""


class StarterFile(Struct):
    path: str
    state: Literal["created", "kept", "refreshed"]


def write_starter(sections: Sections, for_user: bool) -> list[StarterFile]:
    folder = config_home() if for_user else Clone(None).path / ".revgraph"
    config = folder / ("config.yaml" if (folder / "config.yaml").exists() else "config.yml")
    try:
        if for_user:
            private_folder(folder)
        elif folder.is_symlink():
            raise UserError(f"{folder} is a link, and a review reads none. Make it a folder.")
        folder.mkdir(exist_ok=True)
        written = [
            _create(config, "\n".join(_config_lines(sections, for_user)) + "\n"),
            _create(folder / "rules.md", _RULES),
        ]
        # A repository gets no schema, but one that it has already is kept up to date.
        if for_user or (folder / _SCHEMA).exists():
            written.append(_write_schema(folder / _SCHEMA, sections, for_user))
        return written
    except OSError as error:
        raise UserError(f"{error.filename} cannot be written: {error.strerror}.") from None


def _write_schema(path: Path, sections: Sections, for_user: bool) -> StarterFile:
    existed = path.exists()
    path.unlink(missing_ok=True)
    _create(path, json.dumps(json_schema(sections(), not for_user), indent=2) + "\n")
    return StarterFile(str(path), "refreshed" if existed else "created")


def _create(path: Path, text: str) -> StarterFile:
    try:
        with path.open("x", encoding="utf-8") as file:
            file.write(text)
    except FileExistsError:
        return StarterFile(str(path), "kept")
    return StarterFile(str(path), "created")


def _config_lines(sections: Sections, for_user: bool) -> Iterator[str]:
    if for_user:
        yield f"# yaml-language-server: $schema={_SCHEMA}"
    yield "## Each setting stands at its default. To change one, remove the `# ` before it and"
    yield "## before the key that it is indented under."
    defaults = {setting.key: setting.value for setting in Config(sections=sections).effective()}
    opened: Sequence[str] = ()
    for section in (*sections(), ConfigSettings):
        for key, field in leaves(section):
            if not (for_user or field.open_to_repositories):
                continue
            *outer, name = key.split(".")
            if outer != opened or not outer:
                yield ""
            for depth, parent in enumerate(outer):
                if outer[: depth + 1] != opened[: depth + 1]:
                    yield f"# {'  ' * depth}{parent}:"
            opened, indent = outer, "  " * len(outer)
            yield f"## {indent}{field.description}"
            yield f"# {indent}{name}: {json.dumps(defaults[key])}"
