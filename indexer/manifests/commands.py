"""The commands that a package installs."""

from .values import json_object, table, text_at, toml_table


def commands_in(path: str, data: bytes) -> list[str]:
    """Their names, from a pyproject.toml or a package.json. Other files give none."""
    name = path.rpartition("/")[2]
    if name == "pyproject.toml":
        found = toml_table(data)
        sections = [table(found.get("project")), table(table(found.get("tool")).get("poetry"))]
        return [command for section in sections for command in table(section.get("scripts"))]
    if name == "package.json":
        found = json_object(data)
        if text_at(found, "bin"):  # A single one is named after the package.
            return [text_at(found, "name").rpartition("/")[2]]
        return list(table(found.get("bin")))
    return []
