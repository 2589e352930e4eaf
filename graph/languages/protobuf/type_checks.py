"""Protobuf: the edits to a schema after which old and new programs misread each other's messages.

The rules are those of "Updating A Message Type" in Protobuf's language guide.
"""

from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from ...resolve import flow
from ...resolve.files import File, Node
from ...resolve.values import Instance
from ...source import declaration_of, syntax_of
from ..common.checks import descendants
from ..common.exemptions import Exemption, Risk
from ..common.type_checks import Incompatibility, TypeChecks, parts

if TYPE_CHECKING:
    from tree_sitter import Node as SyntaxNode

SAME_ENCODING = Exemption(
    "same-encoding", "both are encoded alike, so it breaks only if the values differ in meaning"
)
OUTSIDE_TYPE = Exemption("outside-type", "the type is from outside the repository", Risk.HIGH)

_NUMBERED = ("field", "map_field", "oneof_field", "enum_field")
_MESSAGE, _ENUM, _UNKNOWN = "message", "enum", ""
# The types of one group can read each other's encoding.
_GROUPS = (
    {"int32", "uint32", "int64", "uint64", "bool", _ENUM},
    {"sint32", "sint64"},
    {"fixed32", "sfixed32"},
    {"fixed64", "sfixed64"},
    {"string", "bytes"},
    {"bytes", _MESSAGE},
)
_NEVER_PACKED = ("string", "bytes", _MESSAGE, _UNKNOWN)


class _NumberedField(NamedTuple):
    """Or a value of an enum."""

    node: Node
    number: int
    label: str  # "required", "repeated" or ""
    written: str  # its type
    encoding: str  # a scalar type, _MESSAGE, _ENUM or _UNKNOWN


class ProtobufTypeChecks(TypeChecks):
    def incompatibilities(self, old: File, new: File) -> Iterator[Incompatibility]:
        return _in_file(old, new)


TYPE_CHECKS = ProtobufTypeChecks()


def _in_file(old: File, new: File) -> Iterator[Incompatibility]:
    earlier = {(node.qualified, node.kind): node for node in old.nodes() if node.name}
    for node in new.nodes():
        if not (before := earlier.get((node.qualified, node.kind))):
            continue
        if node.kind in ("struct", "enum"):
            yield from _in_type(before, node)
        elif node.kind == "method":
            yield from _in_rpc(before, node)
        elif node.kind == "interface" and old.facts.package != new.facts.package:
            cause = f"`{node.name}` moved to another package, which is part of each RPC's address"
            yield Incompatibility(node, cause)


def _in_type(old: Node, new: Node) -> Iterator[Incompatibility]:
    before, after = _fields(old), _fields(new)
    by_name, by_number = {f.node.name: f for f in before}, {f.number: f for f in before}
    reserved = _reserved(old)
    for field in after:
        name, namesake = f"`{field.node.qualified}`", by_name.get(field.node.name)
        earlier = namesake or by_number.get(field.number)
        if namesake and namesake.number != field.number:
            cause = f"{name} changed its number from {namesake.number} to {field.number}"
            yield Incompatibility(field.node, cause)
        elif earlier:
            yield from _in_field(earlier, field)
        elif any(field.number in each for each in reserved):
            yield Incompatibility(field.node, f"{name} takes the reserved number {field.number}")
        elif field.label == "required":
            yield Incompatibility(field.node, f"{name} is new and required")
    kept = {field.number for field in after}
    for field in before:
        if field.label == "required" and field.number not in kept:
            yield Incompatibility(new, f"The required field `{field.node.qualified}` was removed")


def _in_field(old: _NumberedField, new: _NumberedField) -> Iterator[Incompatibility]:
    """They have one number. A new name alone changes nothing on the wire."""
    subject = f"`{new.node.qualified}`"
    if old.node.name != new.node.name:
        subject += f" takes the number {new.number} of `{old.node.name}`, and"
    labels = {old.label, new.label}
    if old.written != new.written and not _is_same_type(old, new):
        cause = f"{subject} changed from `{old.written}` to `{new.written}`"
        yield Incompatibility(new.node, cause, _exempt_retyping(old, new))
    elif len(labels) > 1:
        cause = f"{subject} changed from {old.label or 'optional'} to {new.label or 'optional'}"
        is_alike = "required" not in labels and new.encoding in _NEVER_PACKED
        yield Incompatibility(new.node, cause, SAME_ENCODING if is_alike else None)


def _is_same_type(old: _NumberedField, new: _NumberedField) -> bool:
    """Under another spelling, or another name."""
    before, after = _type_of(old.node), _type_of(new.node)
    if before and after and old.written.startswith("map<") == new.written.startswith("map<"):
        return before.kind == after.kind and _layout(before) == _layout(after)
    return old.written.rpartition(".")[2] == new.written.rpartition(".")[2]


def _exempt_retyping(old: _NumberedField, new: _NumberedField) -> Exemption | None:
    encodings = {old.encoding, new.encoding}
    if _UNKNOWN in encodings:  # a message or an enum
        other = max(encodings)
        may_fit = not other or any(_are_alike(other, each) for each in (_MESSAGE, _ENUM))
        return OUTSIDE_TYPE if may_fit else None
    if encodings == {_MESSAGE} and _clash(_type_of(old.node), _type_of(new.node)):
        return None
    return SAME_ENCODING if _are_alike(old.encoding, new.encoding) else None


def _are_alike(one: str, other: str) -> bool:
    return one == other or any({one, other} <= group for group in _GROUPS)


def _clash(old: Node | None, new: Node | None) -> bool:
    """Whether two messages give one number to fields of different encodings."""
    before = {field.number: field.encoding for field in _fields(old)} if old else {}
    pairs = [(before.get(field.number), field.encoding) for field in _fields(new)] if new else []
    return any(one and other and not _are_alike(one, other) for one, other in pairs)


def _layout(node: Node) -> set[tuple[int, str, str]]:
    return {(field.number, field.label, field.encoding) for field in _fields(node)}


def _in_rpc(old: Node, new: Node) -> Iterator[Incompatibility]:
    if _streams(old) != _streams(new):
        yield Incompatibility(new, f"`{new.qualified}` changed which of its sides is a stream")
        return
    for side, before, after in zip(("request", "reply"), _sides(old), _sides(new), strict=False):
        if before and after and before.name != after.name and _layout(before) - _layout(after):
            cause = (
                f"The {side} of `{new.qualified}` changed from `{before.name}` to `{after.name}`"
            )
            yield Incompatibility(new, cause, None if _clash(before, after) else SAME_ENCODING)


def _sides(rpc: Node) -> list[Node | None]:
    terms = [*[parameter.type for parameter in rpc.definition.parameters], rpc.definition.type]
    return [_type_at(rpc.file, term) for term in terms]


def _streams(rpc: Node) -> list[bool]:
    types = parts(declaration_of(rpc, ("rpc",)), "message_or_enum_type")
    return [each.prev_sibling is not None and each.prev_sibling.type == "stream" for each in types]


def _type_of(field: Node) -> Node | None:
    return _type_at(field.file, field.definition.type)


def _type_at(file: File, term: int) -> Node | None:
    value = flow.evaluate(file, term)
    return value.node if type(value) is Instance else None


def _fields(holder: Node) -> list[_NumberedField]:
    tree, found = syntax_of(holder.file), list[_NumberedField]()
    for written in _members(holder, *_NUMBERED):
        named, numbers = parts(written, "identifier"), parts(written, "field_number", "int_lit")
        nodes = [each for each in holder.children(tree.text(named[0])) if _is_numbered(each)]
        if not nodes or not numbers or written.has_error:
            continue
        words = [child.type for child in written.children]
        label = next((word for word in words if word in ("required", "repeated")), "")
        number = _integer(tree.text(numbers[0])) * (-1 if "-" in words else 1)
        found.append(_NumberedField(nodes[0], number, label, *_type_texts(nodes[0], written)))
    return found


def _is_numbered(node: Node) -> bool:
    return node.kind in ("field", "variant")


def _type_texts(field: Node, written: "SyntaxNode") -> tuple[str, str]:
    """Its type as written, and its encoding."""
    types = parts(written, "key_type", "type")
    text = ", ".join(map(syntax_of(field.file).text, types))
    if written.type == "map_field":
        return f"map<{text}>", f"map<{text}>" if not parts(types[-1]) else _MESSAGE
    if not types or not parts(types[0]):
        return text, text
    if (named := _type_of(field)) is None:
        return text, _UNKNOWN
    return text, _ENUM if named.kind == "enum" else _MESSAGE


def _members(holder: Node, *kinds: str) -> "list[SyntaxNode]":
    nested = ("message", "enum", "extend")
    inside = descendants(declaration_of(holder, nested), stop_at=nested)
    return [each for each in inside if each.type in kinds and each.is_named]


def _reserved(holder: Node) -> list[range]:
    tree, found = syntax_of(holder.file), list[range]()
    for statement in _members(holder, "reserved"):
        for each in [n for n in descendants(statement) if n.type == "range"]:
            first, _, last = (word.strip() for word in tree.text(each).partition("to"))
            end = 2**31 if last == "max" else _integer(last or first)
            found.append(range(_integer(first), end + 1))
    return found


def _integer(text: str) -> int:
    return int(text, 8 if text.startswith("0") and text.isdigit() else 0)
