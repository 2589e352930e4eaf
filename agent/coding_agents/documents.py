"""Edit a JSON or TOML document in place.

Invariant: whatever an edit does not name keeps its text, comments and layout included.
"""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from difflib import SequenceMatcher
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError
from tomlkit.items import Table
from tree_sitter import Node
from tree_sitter_language_pack import get_parser

from ...indexer.manifests.values import parse_json

Keys = Sequence[str | int]


class TomlDocument:
    def __init__(self, text: str) -> None:
        self._document = tomlkit.parse(text)

    @property
    def text(self) -> str:
        return self._document.as_string()

    @property
    def value(self) -> dict[str, Any]:
        return tomlkit.parse(self.text).unwrap()

    def add(self, keys: Keys, value: Any) -> None:
        """A table goes to the end, where it cannot come between a comment and its subject."""
        nested: Any = value
        for key in reversed(keys):
            nested = {key: nested}
        separator = "\n" if self.text else ""
        try:
            self._document = tomlkit.parse(self.text + separator + tomlkit.dumps(nested))
        except TOMLKitError:  # The table that holds it is inline, or has its header already.
            self.replace(keys, value)

    def replace(self, keys: Keys, value: Any) -> None:
        self._at(keys[:-1])[keys[-1]] = value

    def remove(self, keys: Keys) -> None:
        """Lines of comment stay: to tomlkit, those above a table belong to the one before it."""
        before = self.text.splitlines(keepends=True)
        del self._at(keys[:-1])[keys[-1]]
        after = self.text.splitlines(keepends=True)
        lines: list[str] = []
        edits = SequenceMatcher(a=before, b=after).get_opcodes()
        for edit, start, end, new_start, new_end in edits:
            lines += after[new_start:new_end]
            if edit != "equal":
                lines += [line for line in before[start:end] if line.lstrip().startswith("#")]
        text = "".join(lines)
        self._document = tomlkit.parse(text[:-1] if text.endswith("\n\n") else text)

    def has_comment(self, keys: Keys) -> bool:
        table = self._at(keys)
        return not isinstance(table, Table) or "#" in table.as_string()

    def _at(self, keys: Keys) -> Any:
        found: Any = self._document
        for key in keys:
            found = found[key]
        return found


class JsonDocument:
    """Parsed as JavaScript, since these files may have comments and trailing commas."""

    def __init__(self, text: str) -> None:
        _json_value(text)
        if not _members(get_parser("javascript").parse(text.encode()).root_node):
            text = f"{text.rstrip()}\n{{}}\n".lstrip()
        self._source = f"({text}\n)".encode()  # Without the brackets, an object is a block.
        indented = re.search(r'^([ \t]+)"', text, re.MULTILINE)
        self._indent = indented[1] if indented else "  "

    @property
    def text(self) -> str:
        return self._source[1:-2].decode()

    @property
    def value(self) -> dict[str, Any]:
        return _json_value(self.text)

    def add(self, keys: Keys, value: Any) -> None:
        """It comes first in its object or list, so that no other line needs a new comma."""
        container, key = self._at(keys[:-1]), keys[-1]
        opening, following = container.children[:2]
        if following.type == "comment" and following.start_point.row == opening.start_point.row:
            opening = following
        name = f"{json.dumps(key)}: " if isinstance(key, str) else ""
        entry = f"\n{self._indent * len(keys)}{name}{self._written(value, len(keys))}"
        if _members(container):
            entry += ","
        elif container.start_point.row == container.end_point.row:
            entry += "\n" + self._indent * (len(keys) - 1)
        self._splice(opening.end_byte, opening.end_byte, entry)

    def replace(self, keys: Keys, value: Any) -> None:
        old = self._at(keys)
        self._splice(old.start_byte, old.end_byte, self._written(value, len(keys)))

    def remove(self, keys: Keys) -> None:
        member = _member(self._at(keys[:-1]), keys[-1])
        siblings = self._at(keys[:-1]).children
        commas = [each for each in siblings if each.type == ","]
        after = [comma for comma in commas if comma.start_byte >= member.end_byte]
        spans = [(each.start_byte, each.end_byte) for each in after[:1] or commas[-1:]]
        start = len(self._source[: member.start_byte].rstrip())
        # What follows on the member's line must not end up in the comment above it.
        follows_comment = member.prev_sibling and member.prev_sibling.type == "comment"
        if follows_comment and not re.match(rb"[ \t\r,]*\n", self._source[member.end_byte :]):
            start = member.start_byte
        for span in sorted([*spans, (start, member.end_byte)], reverse=True):
            self._splice(*span, "")

    def has_comment(self, keys: Keys) -> bool:
        return any(child.type == "comment" for child in self._at(keys).children)

    def _written(self, value: Any, depth: int) -> str:
        text = json.dumps(value, indent=self._indent)
        return text.replace("\n", "\n" + self._indent * depth)

    def _splice(self, start: int, end: int, text: str) -> None:
        self._source = self._source[:start] + text.encode() + self._source[end:]

    def _at(self, keys: Keys) -> Node:
        statement = get_parser("javascript").parse(self._source).root_node.children[0]
        (found,) = _members(statement.children[0])
        for key in keys:
            member = _member(found, key)
            found = member.child_by_field_name("value") or member
        return found


def _json_value(text: str) -> dict[str, Any]:
    """`json` goes first: only it reads the lone surrogate that JavaScript leaves in a cut emoji."""
    with suppress(ValueError):
        if isinstance(value := json.loads(text), dict):
            return value
    return parse_json(text)


def _members(container: Node) -> list[Node]:
    return [n for n in container.named_children if n.type != "comment"]


def _member(container: Node, key: str | int) -> Node:
    """Of a key that is given twice, the last counts."""
    members = _members(container)
    if isinstance(key, int):
        return members[key]
    return [pair for pair in members if json.loads(pair.children[0].text or b"") == key][-1]
