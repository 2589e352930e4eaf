"""A JSON Schema of the config files, for editors."""

from collections.abc import Sequence
from typing import Any

import msgspec
from msgspec import Struct

from .config import ConfigSettings
from .config_values import Field, fields_of


def json_schema(sections: Sequence[type[Struct]], for_repository: bool = False) -> dict[str, Any]:
    """With `for_repository`, only the keys that a repository's own file may set."""
    definitions: dict[str, Any] = {}

    def keys(defaults: Struct) -> dict[str, Any]:
        described = {
            name: describe(field, getattr(defaults, field.attribute))
            for name, field in fields_of(type(defaults)).items()
        }
        return {name: schema for name, schema in described.items() if schema}

    def describe(field: Field, default: Any) -> dict[str, Any] | None:
        if field.nested:
            inner = keys(default or field.type())
            about = {"description": field.description} if field.description else {}
            return _object(inner) | about if inner else None
        if for_repository and not field.open_to_repositories:
            return None
        schema = msgspec.json.schema(field.annotation)
        definitions.update(schema.pop("$defs", {}))
        return schema | {"default": msgspec.json.decode(msgspec.json.encode(default))}

    properties = {}
    for section in (*sections, ConfigSettings):
        properties |= keys(section())
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "revgraph settings",
        **_object(properties),
        "$defs": {
            name: {"additionalProperties": False} | schema for name, schema in definitions.items()
        },
    }


def _object(properties: dict[str, Any]) -> dict[str, Any]:
    return {"type": "object", "properties": properties, "additionalProperties": False}
