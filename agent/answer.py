"""The schema that a model is shown for its answer, and the check of what it sends back."""

from __future__ import annotations

import json
import re
from typing import TYPE_CHECKING, Any

from .model import Answer, BadAnswer

if TYPE_CHECKING:
    from pydantic import BaseModel

Json = dict[str, Any]

# A chat template may have written the opening tag.
_THOUGHTS = re.compile(r"\A\s*<think>.*?</think>|\A.*?^</think>", re.S | re.M)
_WRAPPED = re.compile(
    r"^ *```(?:json)?\s*([\[{](?:(?!^ *```json).)*?)``` *\r?$"
    r"|<tool_call>((?:(?!<tool_call>).)*?)</tool_call>",
    re.S | re.M | re.I,
)
# Some services refuse these in a strict schema. We check them ourselves in any case.
_BOUNDS = (
    *("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"),
    *("minLength", "maxLength", "minItems", "maxItems"),
)


def schema_of(answer: type[BaseModel], strict: bool = False) -> Json:
    """Without references, which not every service follows. `strict` requires every field."""
    whole = answer.model_json_schema()
    definitions = whole.pop("$defs", {})

    def plain(node: Json) -> Json:
        node = definitions.get(node.get("$ref", "").rpartition("/")[2], {}) | node
        node = {key: value for key, value in node.items() if key not in ("$ref", "title")}
        if "items" in node:
            node["items"] = plain(node["items"])
        if "anyOf" in node:
            node["anyOf"] = [plain(choice) for choice in node["anyOf"]]
        if "properties" in node:
            node["properties"] = {name: plain(field) for name, field in node["properties"].items()}
            if strict:
                node |= {"required": list(node["properties"]), "additionalProperties": False}
        if strict:
            node.pop("default", None)
            if bounds := [f"{key} {node.pop(key)}" for key in _BOUNDS if key in node]:
                node["description"] = f"{node.get('description', '')} ({', '.join(bounds)})".strip()
        return node

    return plain(whole)


def json_in(text: str) -> list[Any]:
    """The JSON values that a reply is made of, sets apart in fences or tags, or ends with."""
    text = _THOUGHTS.sub("", text, count=1)
    if (whole := parse_json(text)) is not None:
        return [whole]
    values = [parse_json(fenced or tagged) for fenced, tagged in _WRAPPED.findall(text)]
    if start := re.search(r"(?m)^\{", rest := _WRAPPED.sub("", text)):
        values.append(parse_json(rest[start.start() :]))
    return [value for value in values if value is not None]


def parse_json(text: str | bytes) -> Any:
    """None if it is not JSON."""
    try:
        return json.loads(text, strict=False)
    except (ValueError, RecursionError):
        return None


def validate(answer: type[Answer], value: Any) -> Answer:
    from pydantic import ValidationError

    # Were every field optional, any object at all would pass for an answer that found nothing.
    fields = answer.model_fields.keys()
    if not isinstance(value, dict) or not value.keys() & fields:
        raise BadAnswer(f"expected one JSON object with the keys {', '.join(fields)}")
    try:
        return answer.model_validate(_as_meant(value, schema_of(answer)))
    except ValidationError as error:
        faults = [f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in error.errors()[:8]]
        raise BadAnswer("; ".join(faults)) from None


def filled_lists(answer: type[BaseModel], attempt: Any) -> set[str]:
    """The required lists in which an attempt at the answer, valid or not, has something."""
    schema = schema_of(answer)
    value = _as_meant(attempt, schema)
    return {
        name
        for name in schema.get("required", ())
        if schema["properties"][name].get("type") == "array"
        and isinstance(value, dict)
        and value.get(name)
    }


def _as_meant(value: Any, schema: Json) -> Any:
    """Mend the slips that have only one reading. Nothing required is made up."""
    kind = schema.get("type")
    if isinstance(value, str):
        spelled = {_plain(str(choice)): choice for choice in schema.get("enum", ())}
        value = spelled.get(_plain(value), value)
        if kind in ("array", "object"):  # Some servers pass nested arguments on as text.
            value = parse_json(value)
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
    """Of several values none is picked: an empty example must not win over the real answer."""
    values = json_in(text)
    return validate(answer, values[0] if len(values) == 1 else None)
