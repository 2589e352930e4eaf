"""Set one key in YAML text by replacing a stretch of it, so that all else stays byte for byte.

The text must be a valid config. Anchors are not followed: the caller checks the result.
"""

import json
import re
import warnings
from difflib import SequenceMatcher
from typing import Any

from ruamel.yaml import YAML, MappingNode, ScalarNode, SequenceNode
from ruamel.yaml.error import YAMLError
from ruamel.yaml.reader import Reader

_PLAIN = re.compile(r"(?!(?i:true|false|null|yes|no|on|off)$)[A-Za-z]([\w./:@+-]*\w)?")
_LINE_END = re.compile(r"\r\n|\r|\n|\Z")


def encoding_of(data: bytes) -> str:
    """As the YAML reader takes it. In this encoding a BOM is the text's first character."""
    return str(Reader(data).encoding)


def spliced(text: str, names: list[str], value: Any) -> str:
    """None removes the key. Raises ValueError if it cannot be done without a loss."""
    try:
        with warnings.catch_warnings(action="ignore"):
            documents = list(YAML(typ="safe", pure=True).compose_all(text))
    except YAMLError as error:
        raise ValueError(error) from None
    mapping = next((node for node in documents if isinstance(node, MappingNode)), None)
    if mapping is None:  # nothing but comments
        last = len(text.rstrip("\r\n"))
        if not text[:last].removeprefix("\ufeff"):
            return text[:last] + _newline(text).join([*_block(names, value), ""])
        return _with_lines(text, last, 0, _block(names, value))
    return _set(text, mapping, names, value)


def _set(text: str, mapping: Any, names: list[str], value: Any) -> str:
    """`names` are the keys that lead from `mapping` to the value."""
    name, *inner = names
    for key, old in mapping.value:
        if key.value != name:
            continue
        if inner and isinstance(old, MappingNode):
            return _set(text, old, inner, value)
        if value is None:
            return _without_key(text, mapping, key, old)
        if _is_empty(old) and not mapping.flow_style and (lines := _block(names, value)[1:]):
            return _with_lines(text, _after_colon(text, key), key.start_mark.column, lines)
        if isinstance(old, SequenceNode) and not old.flow_style:
            return _with_block_list(text, key, old, value)
        return _with_inline_value(text, key, old, _inline(value, inner))
    return _with_new_key(text, mapping, names, value)


def _with_new_key(text: str, mapping: Any, names: list[str], value: Any) -> str:
    if not mapping.flow_style:
        first_key, _ = mapping.value[0]
        lines = _block(names, value)
        return _with_lines(text, _end(text, mapping), first_key.start_mark.column, lines)
    name, *inner = names
    entry, at = f"{name}: {_inline(value, inner)}", mapping.end_mark.index - 1
    if mapping.value:
        _, last_value = mapping.value[-1]
        entry, at = f", {entry}", _end(text, last_value)
    return text[:at] + entry + text[at:]


def _without_key(text: str, mapping: Any, key: Any, old: Any) -> str:
    end = _after_colon(text, key) if _is_empty(old) else _end(text, old)
    if mapping.flow_style:
        return text[: key.start_mark.index] + re.sub(r"\A\s*, ?", "", text[end:])
    return _without_lines(text, key.start_mark.index, end)


def _with_block_list(text: str, key: Any, old: Any, value: Any) -> str:
    """In place of a list that is written with dashes."""
    if isinstance(value, list) and value:
        return _with_items(text, old, value)
    colon = _after_colon(text, key)
    text = _with_items(text, old, [])
    return f"{text[:colon]} {_inline(value)}{text[colon:]}"


def _with_inline_value(text: str, key: Any, old: Any, written: str) -> str:
    if _is_empty(old):
        colon = _after_colon(text, key)
        return f"{text[:colon]} {written}{text[colon:]}"
    start, end = old.start_mark.index, _end(text, old)
    if re.search(r"\s#.*[\r\n]", text[start:end]):
        raise ValueError("a comment inside the value would be lost")
    return text[:start] + written + text[end:]


def _after_colon(text: str, key: Any) -> int:
    return text.index(":", key.end_mark.index) + 1


def _with_items(text: str, sequence: Any, items: list[Any]) -> str:
    """An item that stays keeps its lines, and so its comments. Works from the end backwards."""
    nodes = sequence.value
    first = _line_start(text, nodes[0].start_mark.index)
    indent = text.index("-", first) - first
    spans = [(node.start_mark.index, _end(text, node)) for node in nodes]
    matcher = SequenceMatcher(None, [repr(_read(n)) for n in nodes], [repr(i) for i in items])
    for kind, low, high, start, stop in reversed(matcher.get_opcodes()):
        if kind == "equal":
            continue
        if high - low == stop - start == 1 and isinstance(item := items[start], dict):
            text = _with_entry(text, nodes[low], item)
            continue
        lines = [f"- {_inline(item)}" for item in items[start:stop]]
        if not high:
            above = "".join(" " * indent + line + _newline(text) for line in lines)
            text = text[:first] + above + text[first:]
        elif lines:
            text = _with_lines(text, spans[high - 1][1], indent, lines)
        for span in reversed(spans[low:high]):
            text = _without_lines(text, *span)
    return text


def _with_entry(text: str, node: Any, entry: dict[str, Any]) -> str:
    if isinstance(node, ScalarNode) or node.flow_style:
        return text[: node.start_mark.index] + _inline(entry) + text[_end(text, node) :]
    old = _read(node)
    for name in reversed(old | entry):
        if old.get(name) != entry.get(name):
            text = _set(text, node, [name], entry.get(name))
    return text


def _read(node: Any) -> Any:
    return YAML(typ="safe", pure=True).constructor.construct_object(node, deep=True)


def _block(names: list[str], value: Any) -> list[str]:
    name, *inner = names
    if inner:
        return [f"{name}:", *(f"  {line}" for line in _block(inner, value))]
    if isinstance(value, list) and value:
        return [f"{name}:", *(f"  - {_inline(item)}" for item in value)]
    return [f"{name}: {_inline(value)}"]


def _inline(value: Any, names: list[str] | None = None) -> str:
    if names:
        return f"{{{names[0]}: {_inline(value, names[1:])}}}"
    if isinstance(value, dict):
        return f"{{{', '.join(f'{name}: {_inline(each)}' for name, each in value.items())}}}"
    if isinstance(value, list):
        return f"[{', '.join(map(_inline, value))}]"
    plain = isinstance(value, str) and _PLAIN.fullmatch(value)
    return value if plain else json.dumps(value, ensure_ascii=False)


def _is_empty(node: Any) -> bool:
    return isinstance(node, ScalarNode) and not node.value and not node.style


def _end(text: str, node: Any) -> int:
    """Of the node's own text. The parser's mark for a block lies past the comments after it."""
    if isinstance(node, ScalarNode) or node.flow_style:
        return len(text[: node.end_mark.index].rstrip())
    if isinstance(node, SequenceNode):
        return max(_end(text, item) for item in node.value)
    key, value = node.value[-1]
    return max(key.end_mark.index, 0 if _is_empty(value) else _end(text, value))


def _with_lines(text: str, after: int, indent: int, lines: list[str]) -> str:
    at = next(_LINE_END.finditer(text, after)).start()
    newline = _newline(text)
    added = "".join(newline + " " * indent + line for line in lines)
    return text[:at] + added + (text[at:] or newline)


def _without_lines(text: str, start: int, end: int) -> str:
    return text[: _line_start(text, start)] + text[next(_LINE_END.finditer(text, end)).end() :]


def _line_start(text: str, index: int) -> int:
    return max(text.rfind(mark, 0, index) for mark in "\r\n\ufeff") + 1


def _newline(text: str) -> str:
    return next(_LINE_END.finditer(text))[0] or "\n"
