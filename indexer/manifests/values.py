"""A manifest's text, and values from its JSON or TOML. One of the wrong type counts as absent."""

from collections.abc import Iterator
from typing import Any

import msgspec

from ..base.text import decode_lines


def decoded(data: bytes) -> str:
    """`data` is UTF-8 already, as a snapshot reads any file."""
    return decode_lines(data)


def json_object(source: str) -> dict[str, Any]:
    try:
        return table(msgspec.json.decode(source))
    except (msgspec.DecodeError, RecursionError):
        return {}


def toml_table(data: bytes) -> dict[str, Any]:
    import tomllib  # late: TypeScript needs this module, and no TOML

    try:
        return tomllib.loads(decoded(data))
    except (ValueError, RecursionError):
        return {}


def table_at(holder: dict[str, Any], key: str) -> dict[str, Any]:
    return table(holder.get(key))


def table(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def text(value: Any) -> str | None:
    return value if isinstance(value, str) else None


def text_at(holder: Any, key: str) -> str:
    return text(table(holder).get(key)) or ""


def strings(value: Any) -> Iterator[str]:
    """Those at any depth."""
    waiting = [value]
    while waiting:
        value = waiting.pop()
        if isinstance(value, str):
            yield value
        elif isinstance(value, dict | list):
            waiting += reversed(value.values() if isinstance(value, dict) else value)
