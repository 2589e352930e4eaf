"""A manifest's text, and values from its JSON or TOML. One of the wrong type counts as absent."""

import re
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import msgspec

from ..base.text import decode_lines

Read = Callable[[str], bytes | None]  # a file of the repository, by its path

_STRING = r'("(?:[^"\\\n]|\\.)*+"?)'
_COMMENT = _STRING + r"|//[^\n]*|/\*(?s:.*?)(?:\*/|\Z)"
_LAST_COMMA = _STRING + r"|,(?=\s*[}\]])"


class PackageInfo(NamedTuple):
    """What any manifest says about packages. Each ecosystem's `read_package_info` returns one."""

    name: str  # "" if it publishes nothing
    version: str
    requires: dict[str, str]  # each package that it uses, with the versions that it accepts


def decoded(data: bytes) -> str:
    """`data` is UTF-8 already, as a snapshot reads any file."""
    return decode_lines(data)


def parse_json(source: str) -> dict[str, Any]:
    """As tsc and Deno take it: with comments and trailing commas. Raises ValueError."""
    try:
        found = msgspec.json.decode(source)
    except msgspec.DecodeError:
        plain = re.sub(_LAST_COMMA, r"\1", re.sub(_COMMENT, r"\1", source))
        found = msgspec.json.decode(plain.strip() or "{}")
    if not isinstance(found, dict):
        raise ValueError("not an object")
    return found


def json_object(data: bytes) -> dict[str, Any]:
    try:
        return parse_json(decoded(data))
    except (ValueError, RecursionError):
        return {}


def parse_toml(source: str) -> dict[str, Any]:
    """TOML 1.1, as Cargo and uv read it. Raises ValueError."""
    import tomllib  # late, since most queries read no TOML

    try:
        return tomllib.loads(source)
    except tomllib.TOMLDecodeError:
        import tomli  # Before Python 3.15, tomllib knows only TOML 1.0.

        return tomli.loads(source)


def toml_table(data: bytes) -> dict[str, Any]:
    try:
        return parse_toml(decoded(data))
    except (ValueError, RecursionError):
        return {}


def parse_yaml(source: str) -> dict[str, Any]:
    """Every scalar stays a string, so that the version 1.10 is not 1.1. Raises ValueError."""
    from ruamel.yaml import YAML, YAMLError

    try:
        return table(YAML(typ="base").load(source))
    except (YAMLError, TypeError) as error:
        raise ValueError from error


def parse_ini(source: str) -> dict[str, dict[str, str]]:
    """By section and key. Raises ValueError."""
    import configparser

    parser = configparser.RawConfigParser(strict=False, inline_comment_prefixes=("#",))
    try:
        parser.read_string(source)
    except configparser.Error as error:
        raise ValueError from error
    return {name: dict(parser[name]) for name in parser.sections()}


def ini_sections(data: bytes) -> dict[str, dict[str, str]]:
    try:
        return parse_ini(decoded(data))
    except ValueError:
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
