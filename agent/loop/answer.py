"""The schema that a model is shown for its answer, and the check of what it sends back."""

from __future__ import annotations

import json
import re
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from ..model import Answer, BadAnswer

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


class ResultList:
    """The first list in an answer's schema, which holds its results: findings, for example."""

    def __init__(self, answer: type[BaseModel]) -> None:
        self._schema = schema_of(answer)
        fields = self._schema["properties"]
        self.name = next((name for name in fields if fields[name].get("type") == "array"), "")
        entry = fields[self.name]["items"] if self.name else {}
        whole = json.dumps(self._schema)
        # The keys that every result has, and that nothing else in an answer has.
        self.keys = [key for key in entry.get("required", ()) if whole.count(f'"{key}":') == 1]

    def count(self, value: Json) -> int:
        """The results in an attempt at the answer, wherever they stand."""
        listed = _unpacked(value.get(self.name))
        count = len(listed) if isinstance(listed, list) else 0
        if isinstance(listed, dict) or (isinstance(listed, str) and "{" in listed):
            count = 1
        return count + sum(self.misplaced(value).values())

    def misplaced(self, value: Json) -> dict[str, int]:
        """The unknown keys that seem to hold results, each with how many."""
        loose = [key for key in self.keys if key in value]
        if len(loose) > 1:  # One result's fields, beside the answer's own.
            return {loose[0]: 1}
        found: Counter[str] = Counter()
        for key, item, in_result in self._unknown(value, self._schema, False):
            # A result may come with extras of its own, such as tags or a range of lines.
            if isinstance(item, list) and in_result:
                found[key] += sum(self._is_result(each) for each in item)
            elif isinstance(item, list | dict) and not in_result:
                found[key] += self._reports_in(item)
        return {key: count for key, count in found.items() if count}

    def _unknown(
        self, value: Any, schema: Json, in_result: bool
    ) -> Iterator[tuple[str, Any, bool]]:
        """Each key that the schema lacks, its value, and whether it stands inside a result."""
        if isinstance(value, list):
            for item in value:
                yield from self._unknown(item, schema.get("items", {}), in_result)
        elif isinstance(value, dict) and (fields := schema.get("properties")):
            for key, item in value.items():
                if key in fields:
                    inside = in_result or key == self.name
                    yield from self._unknown(_unpacked(item), fields[key], inside)
                else:
                    yield key, _unpacked(item), in_result

    def _is_result(self, value: Any) -> bool:
        return isinstance(value, dict) and any(key in value for key in self.keys)

    def _reports_in(self, value: Any) -> int:
        """Count the results in a shape that the model made up: sentences, or objects with one."""
        if isinstance(value, list):
            return sum(map(self._reports_in, value))
        if not isinstance(value, dict):
            return int(_is_sentence(value))
        if self.name in value:
            return self.count(value)
        if self._is_result(value) or any(map(_is_sentence, value.values())):
            return 1
        return sum(map(self._reports_in, value.values()))


def _is_sentence(value: Any) -> bool:
    return isinstance(value, str) and len(value.split()) > 1


def _unpacked(value: Any) -> Any:
    """Some servers pass nested arguments on as text."""
    parsed = parse_json(value) if isinstance(value, str) else None
    return parsed if isinstance(parsed, list | dict) else value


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


def parse_json(text: str | bytes) -> Any:
    """None if it is not JSON."""
    try:
        return json.loads(text, strict=False, object_pairs_hook=_joining_lists)
    except (ValueError, RecursionError):
        return None


def _joining_lists(pairs: list[tuple[str, Any]]) -> Json:
    """Join the lists of a key that is written twice. `json` alone would drop the first."""
    value: Json = {}
    for key, item in pairs:
        both_lists = isinstance(item, list) and isinstance(value.get(key), list)
        value[key] = value[key] + item if both_lists else item
    return value


def validate(answer: type[Answer], value: Any) -> Answer:
    from pydantic import ValidationError

    # Were every field optional, any object at all would pass for an answer that found nothing.
    fields = answer.model_fields.keys()
    if not isinstance(value, dict) or not value.keys() & fields:
        raise BadAnswer(f"expected one JSON object with the keys {', '.join(fields)}")
    results = ResultList(answer)
    if results.name and (misplaced := results.misplaced(value)):
        unknown = ", ".join(list(misplaced)[:8])[:200]
        raise BadAnswer(f"unknown key {unknown}; all that you report belongs in `{results.name}`")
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
            value = _unpacked(value)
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
