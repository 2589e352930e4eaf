"""A tool's parameters: their JSON Schema, and a forgiving reading of what a model sends."""

import json
import re
from collections.abc import Mapping
from typing import Any, Literal, NamedTuple

from ...indexer.base.errors import UserError

# What other agents' tools call the same things. One applies only where it is not a parameter.
_ALIASES = {
    "path": ("file", "filepath", "filename", "dir", "directory", "folder"),
    "symbol": ("name", "query", "function", "target", "path"),
    "pattern": ("query", "regex", "glob", "name", "text"),
    "start_line": ("start", "linestart", "fromline", "line", "offset"),
    "end_line": ("end", "lineend", "toline"),
    "glob": ("include",),
    "limit": ("maxresults", "count"),
}
_BOOLEANS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
_LONGEST_TEXT = 2000
_NOT_TEXT = re.compile("[\0\ud800-\udfff]")


class ToolParameter(NamedTuple):
    type: Literal["string", "integer", "boolean"]
    description: str
    default: Any = None
    required: bool = False
    low: int = 0  # a number outside the bounds is moved to the nearer one
    high: int = 10**9
    choices: tuple[str, ...] = ()


def text(description: str, required: bool = False) -> ToolParameter:
    return ToolParameter("string", description, "", required)


def number(description: str, default: int = 0, low: int = 0, high: int = 10**9) -> ToolParameter:
    return ToolParameter("integer", description, default, low=low, high=high)


def flag(description: str) -> ToolParameter:
    return ToolParameter("boolean", description, False)


def schema(parameters: Mapping[str, ToolParameter]) -> dict[str, Any]:
    """Only the keywords that every provider takes."""
    properties = {
        name: {"type": parameter.type}
        | ({"description": parameter.description} if parameter.description else {})
        | ({"enum": list(parameter.choices)} if parameter.choices else {})
        for name, parameter in parameters.items()
    }
    required = [name for name, parameter in parameters.items() if parameter.required]
    return {"type": "object", "properties": properties, "required": required}


def read(parameters: Mapping[str, ToolParameter], arguments: Any) -> dict[str, Any]:
    """A value for every parameter. An argument that would be ignored is an error."""
    values = {name: parameter.default for name, parameter in parameters.items()}
    takes = f"It takes: {', '.join(parameters)}."
    for key, value in _mapping(arguments).items():
        if value is None or value == "" or value == []:
            continue
        if (name := _parameter_for(str(key), parameters)) is None:
            raise UserError(f"This tool has no argument `{key}`. {takes}")
        if not (value in ("null", "None") and name in ("repo", "side", "glob")):
            values[name] = _value(name, parameters[name], value)
    for name, parameter in parameters.items():
        if parameter.required and not values[name].strip():
            meaning = f": {parameter.description.rstrip('.')}" if parameter.description else ""
            raise UserError(f"`{name}` is missing{meaning}. {takes}")
    return values


def _mapping(arguments: Any) -> Mapping[Any, Any]:
    if isinstance(arguments, str) and arguments.strip():
        try:
            arguments = json.loads(arguments)
        except ValueError as error:
            raise UserError(f"The arguments are not valid JSON: {error}.") from None
    if arguments and not isinstance(arguments, Mapping):
        raise UserError("The arguments must be one JSON object.")
    return arguments or {}


def _parameter_for(key: str, parameters: Mapping[str, ToolParameter]) -> str | None:
    bare = re.sub("[-_ ]", "", key).lower()
    exact = (name for name in parameters if name.replace("_", "") == bare)
    aliased = (name for name in parameters if bare in _ALIASES.get(name, ()))
    return next(exact, None) or next(aliased, None)


def _value(name: str, parameter: ToolParameter, value: Any) -> Any:
    if isinstance(value, list) and len(value) == 1:
        value = value[0]
    if isinstance(value, list | dict):
        raise UserError(f"`{name}` takes one {parameter.type}. Make one call for each value.")
    word = str(value).strip().lower()
    if parameter.type != "string" and word in ("null", "none"):
        return parameter.default
    if parameter.type == "boolean" and word in _BOOLEANS:
        return _BOOLEANS[word]
    if parameter.type == "integer" and re.fullmatch(r"-?\d{1,18}(\.0*)?", word):
        # Models send 0 or -1 to mean "no choice".
        chosen = int(word.partition(".")[0])
        return parameter.default if chosen <= 0 else min(max(chosen, parameter.low), parameter.high)
    if parameter.choices:
        word = {"old": "base", "new": "head"}.get(word, word)
        if word in parameter.choices:
            return word
    elif parameter.type == "string":
        if len(str(value)) > _LONGEST_TEXT or _NOT_TEXT.search(str(value)):
            raise UserError(f"`{name}` must be text of at most {_LONGEST_TEXT} characters.")
        return str(value)
    expected = " or ".join(parameter.choices) or f"of type {parameter.type}"
    raise UserError(f"`{name}` must be {expected}, not {word[:60]!r}.")
