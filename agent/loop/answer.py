"""The schema that a model is shown for its answer, and the check of what it sends back."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from ..model import Answer, BadAnswer
from .lenient_json import Json, parse_json, unpacked
from .results import ResultList

if TYPE_CHECKING:
    from pydantic import BaseModel

# A chat template may have written the opening tag.
_THOUGHTS = re.compile(r"\A\s*<think>.*?</think>|\A.*?^</think>", re.S | re.M)
_WRAPPED = re.compile(
    r"^ *```(?:json)?\s*([\[{](?:(?!^ *```json).)*?)``` *\r?$"
    r"|<tool_call>((?:(?!<tool_call>).)*?)</tool_call>",
    re.S | re.M | re.I,
)
_OMITTED_KEYS = ("$ref", "title", "default")  # a field that is not required may be left out anyway
# Some services refuse these in a strict schema. We check them ourselves in any case.
_BOUNDS = (
    "minimum",
    "maximum",
    "exclusiveMinimum",
    "exclusiveMaximum",
    "minLength",
    "maxLength",
    "minItems",
    "maxItems",
)


@lru_cache(maxsize=32)
def _pydantic_schema(answer: type[BaseModel]) -> Json:
    """pydantic builds it anew each time, and every conversation asks for it several times."""
    return answer.model_json_schema()


def schema_of(answer: type[BaseModel], strict: bool = False) -> Json:
    """The JSON Schema with each `$ref` inlined, since not every service follows references.

    With `strict`, every field is required and no other is allowed.
    """
    whole = dict(_pydantic_schema(answer))
    definitions = whole.pop("$defs", {})

    def plain(node: Json) -> Json:
        node = definitions.get(node.get("$ref", "").rpartition("/")[2], {}) | node
        node = {key: value for key, value in node.items() if key not in _OMITTED_KEYS}
        if "items" in node:
            node["items"] = plain(node["items"])
        if "anyOf" in node:
            node["anyOf"] = [plain(choice) for choice in node["anyOf"]]
        if "properties" in node:
            node["properties"] = {name: plain(field) for name, field in node["properties"].items()}
            if strict:
                node |= {"required": list(node["properties"]), "additionalProperties": False}
        if strict and (bounds := [f"{key} {node.pop(key)}" for key in _BOUNDS if key in node]):
            node["description"] = f"{node.get('description', '')} ({', '.join(bounds)})".strip()
        return node

    return plain(whole)


def without_thoughts(text: str) -> str:
    return _THOUGHTS.sub("", text, count=1)


def json_in(text: str) -> list[Any]:
    """The JSON values that a reply is made of, sets apart in fences or tags, or ends with."""
    text = without_thoughts(text)
    if (whole := parse_json(text)) is not None:
        return [whole]
    values = [parse_json(fenced or tagged) for fenced, tagged in _WRAPPED.findall(text)]
    if start := re.search(r"(?m)^\{", rest := _WRAPPED.sub("", text)):
        values.append(parse_json(rest[start.start() :]))
    return [value for value in values if value is not None]


def validate(answer: type[Answer], value: Any) -> Answer:
    from pydantic import ValidationError

    # Were every field optional, any object at all would pass for an answer that found nothing.
    fields = answer.model_fields.keys()
    if not isinstance(value, dict) or not value.keys() & fields:
        raise BadAnswer(f"expected one JSON object with the keys {', '.join(fields)}")
    results = ResultList(schema_of(answer))
    if results.name and (misplaced := results.misplaced(value)):
        unknown = ", ".join(list(misplaced)[:8])[:200]
        raise BadAnswer(f"no place for {unknown}; all that you report belongs in `{results.name}`")
    try:
        return answer.model_validate(_as_meant(value, schema_of(answer)))
    except ValidationError as error:
        faults = [f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in error.errors()[:8]]
        raise BadAnswer("; ".join(faults)) from None


def _as_meant(value: Any, schema: Json) -> Any:
    """Correct mistakes that have one meaning, such as an enum's case. No value is made up."""
    kind = schema.get("type")
    if isinstance(value, str):
        spelled = {_plain(str(choice)): choice for choice in schema.get("enum", ())}
        value = spelled.get(_plain(value), value)
        if kind in ("array", "object"):
            value = unpacked(value)
    if kind == "array" and isinstance(value, list):
        return [_as_meant(item, schema.get("items", {})) for item in value]
    if isinstance(value, dict) and (fields := schema.get("properties")):
        return {
            name: _as_meant(item, fields.get(name, {}))
            for name, item in value.items()
            if item is not None or "anyOf" in fields.get(name, ())
        }
    return value


def _plain(choice: str) -> str:
    return re.sub(r"[\s_-]", "", choice).lower()


def answer_in(answer: type[Answer], text: str) -> Answer:
    """Text with several JSON values is refused, so an empty example never wins over the answer."""
    values = json_in(text)
    return validate(answer, values[0] if len(values) == 1 else None)
