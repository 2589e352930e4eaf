"""Rust: patterns, which give local variables their types."""

from tree_sitter import Node

from ...facts import MEMBER, READ, TYPE, UNKNOWN
from .extractor import RustExtractor
from .paths import read_qualifier

_PRELUDE_PAYLOADS = {"Some": 0, "Ok": 0, "Err": 1}


def bind_pattern(walk: RustExtractor, pattern: Node | None, value: int) -> None:
    if pattern is None:
        return
    kind = pattern.type
    if kind == "identifier":
        name = walk.text(pattern)
        if not name[:1].isupper():
            walk.scope[name] = value
        elif name != "None":
            walk.name(pattern)
    elif kind == "tuple_struct_pattern":
        _bind_positions(walk, pattern, value)
    elif kind == "struct_pattern":
        _bind_fields(walk, pattern, value)
    elif kind == "tuple_pattern":
        for position, item in _positions(pattern):
            bind_pattern(walk, item, walk.item(value, position) if position >= 0 else UNKNOWN)
    elif kind == "slice_pattern":
        for item in walk.parts(pattern):
            bind_pattern(
                walk, item, value if item.type == "captured_pattern" else walk.item(value, 0)
            )
    elif kind in ("ref_pattern", "mut_pattern", "reference_pattern", "captured_pattern"):
        for part in pattern.named_children:
            bind_pattern(walk, part, value)
    elif kind == "or_pattern":
        for part in pattern.named_children[::-1]:
            bind_pattern(walk, part, value)
    else:
        walk.visit(pattern)


def _positions(pattern: Node, first: int = 0) -> list[tuple[int, Node]]:
    """The items of a tuple pattern. After `..` their position is not known, and is -1."""
    found: list[tuple[int, Node]] = []
    position = 0
    for child in pattern.children[first:]:
        kind = child.type
        if kind == "remaining_field_pattern":
            position = -1
        elif kind == ",":
            if position >= 0:
                position += 1
        elif child.is_named and not child.is_extra:
            found.append((position, child))
    return found


def _bind_positions(walk: RustExtractor, pattern: Node, value: int) -> None:
    if (path := pattern.child_by_field_name("type")) is None:
        return
    payload = _PRELUDE_PAYLOADS.get(walk.text(path))
    shape = read_qualifier(walk, path) if payload is None else UNKNOWN
    for position, item in _positions(pattern, 1):
        if payload is None:
            bind_pattern(walk, item, field_of(walk, shape, str(position), 0, value))
        else:
            bind_pattern(walk, item, walk.item(value, payload))


def _bind_fields(walk: RustExtractor, pattern: Node, value: int) -> None:
    shape = walk.visit_as(pattern.child_by_field_name("type"), TYPE)
    for field in pattern.named_children:
        if field.type == "field_pattern" and (name := field.child_by_field_name("name")):
            held = field_of(walk, shape, walk.text(name), name.start_point[0] + 1, value)
            if inner := field.child_by_field_name("pattern"):
                bind_pattern(walk, inner, held)
            else:
                walk.scope[walk.text(name)] = held


def field_of(
    walk: RustExtractor, shape: int, name: str, line: int, whole: int, role: int = READ
) -> int:
    """A field of the struct or variant `shape`. The argument gives its type arguments."""
    part = walk.site(MEMBER, name, line, role, shape)
    walk.terms[part].arguments = (whole,)
    return part
