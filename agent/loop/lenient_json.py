"""Parse the JSON that models and their servers write."""

import json
from typing import Any

Json = dict[str, Any]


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


def unpacked(value: Any) -> Any:
    """Some servers pass nested arguments on as text."""
    parsed = parse_json(value) if isinstance(value, str) else None
    return parsed if isinstance(parsed, list | dict) else value
