"""Count what an attempt at an answer reports, however it is shaped.

Invariant: text for which the schema has no place counts as a result, unless it is plainly not one.
No list of wrong shapes could be complete, and a lost finding looks like a clean review.
"""

import json
import re
from collections import Counter
from typing import Any

from .lenient_json import Json, unpacked

# Models add these keys for the text that comes before an answer, as others use <think> tags.
_COMMENTARY = ("reasoning", "thinking", "thoughts", "summary")
_LONGEST_REMARK = 200  # characters
_NOTHING_TO_REPORT = re.compile(
    r"""(?ix) none | null | n/a | ok(ay)? | done | lgtm | clean
    | (all|it|this|everything|the\ (code|change|diff))?\ ?(is|looks|seems)\ (good|fine|correct|well)
    | (i\ (found|see)\ |there\ are\ )? (no\ (issue|problem|finding|defect|bug)s?|nothing)
      (\ (were\ )?found|\ to\ report)?
    | (i\ am|i'm)\ done | (the\ )?review\ (is\ )?(done|complete)
    | (now,?\ |next,?\ |first,?\ )? (let\ me|let's|i'll|i\ will|i\ need\ to)\ (now\ )?
      (read|check|look|open|search|review|think|start)\b [\w\ /.`-]*"""
)
_TOKEN = re.compile(r"[\w./:*-]*", re.ASCII)


def says_nothing(text: str) -> bool:
    """Whether it only says that there is nothing to report, or what the model will read next."""
    sentences = filter(None, re.split(r"[.!:]+(?:\s+|$)", text.strip()))
    return len(text) <= _LONGEST_REMARK and all(map(_NOTHING_TO_REPORT.fullmatch, sentences))


def _holds_prose(value: Any) -> bool:
    """Whether any text in it is more than a name or a path."""
    return not all(map(_TOKEN.fullmatch, _texts(value)))


class ResultList:
    """The first list in an answer's schema, which holds its results: findings, for example."""

    def __init__(self, schema: Json) -> None:
        self._schema = schema
        fields = schema["properties"]
        self.name = next((name for name in fields if fields[name].get("type") == "array"), "")
        entry = fields[self.name]["items"] if self.name else {}
        whole = json.dumps(schema)
        self.known_keys = set(re.findall(r'"(\w+)": \{', whole))
        # The keys that every result has, and that nothing else in an answer has.
        self.keys = [key for key in entry.get("required", ()) if whole.count(f'"{key}":') == 1]

    def count(self, value: Any) -> int:
        """The results in an attempt at the answer, wherever they stand."""
        if not isinstance(value, dict):
            return self._reports_in(value)
        listed = unpacked(value.get(self.name))
        count = len(listed) if isinstance(listed, list) else self._reports_in(listed)
        return count + sum(self.misplaced(value).values())

    def misplaced(self, value: Json) -> dict[str, int]:
        """The keys that may hold results and are not the list, each with how many."""
        loose = [key for key in self.keys if key in value]
        if len(loose) > 1:  # One result's fields, beside the answer's own.
            return {loose[0]: 1}
        found: Counter[str] = Counter()
        self._add_stray_text(value, self._schema, "", found)
        # One finding may be spread over several keys, so plain texts count once between them.
        texts = [key for key in found if found[key] and isinstance(unpacked(value.get(key)), str)]
        return {key: count for key, count in found.items() if count and key not in texts[1:]}

    def _add_stray_text(self, value: Any, schema: Json, key: str, found: Counter[str]) -> None:
        kind = schema.get("type")
        if kind in ("array", "object"):
            value = unpacked(value)
        if key == self.name:
            self._add_nested_results(value, schema, found)
        elif kind == "array" and isinstance(value, list):
            for item in value:
                self._add_stray_text(item, schema.get("items", {}), key, found)
        elif isinstance(value, dict) and (fields := schema.get("properties")):
            for name, item in value.items():
                if name in fields:
                    self._add_stray_text(item, fields[name], name, found)
                elif not (name in _COMMENTARY and isinstance(item, str)):
                    found[name] += self._reports_in(unpacked(item)) or int(_is_sentence(name))
        elif kind in ("array", "object") and _holds_prose(value):
            found[key] += 1

    def _add_nested_results(self, listed: Any, schema: Json, found: Counter[str]) -> None:
        """A result may come with extras of its own, such as tags. Only other results count."""
        fields = schema.get("items", {}).get("properties", {})
        for result in listed if isinstance(listed, list) else ():
            for name, item in result.items() if isinstance(result, dict) else ():
                if name not in fields and isinstance(item := unpacked(item), list):
                    found[name] += sum(map(self._is_result, item))

    def _is_result(self, value: Any) -> bool:
        return isinstance(value, dict) and any(key in value for key in self.keys)

    def _reports_in(self, value: Any) -> int:
        """Count the results in a shape that the model made up."""
        if isinstance(value, list):
            return sum(map(self._reports_in, value))
        if isinstance(value, str):
            return int(not says_nothing(value))
        if not isinstance(value, dict):
            return 0
        if self.name in value:
            return self.count(value)
        has_text = any(map(self._reports_in, _own_texts(value))) or any(map(_is_sentence, value))
        if has_text or self._is_result(value):
            return 1
        return sum(map(self._reports_in, value.values()))


def _is_sentence(key: str) -> bool:
    return len(key.split()) > 2 or not key.isascii()


def _own_texts(value: Json) -> list[str]:
    return [item for item in value.values() if isinstance(item, str)]


def _texts(value: Any) -> list[str]:
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list):
        return [text for item in value for text in _texts(item)]
    return [value] if isinstance(value, str) else []
