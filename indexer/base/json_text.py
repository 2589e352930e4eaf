"""Values as JSON to store or send.

Invariant: it is one line of ASCII, and unlike msgspec's own it can spell a path that is not UTF-8.
"""

import json
from typing import TypeVar

import msgspec

Value = TypeVar("Value")


def to_json(value: object) -> str:
    return json.dumps(msgspec.to_builtins(value), separators=(",", ":"))


def from_json(text: str | bytes, shape: type[Value]) -> Value:
    """Raises ValueError."""
    return msgspec.convert(json.loads(text), shape)
