"""Protobuf: packages, imports, messages, enums and services."""

from tree_sitter import Node

from ...facts import READ, TYPE, UNKNOWN, Kind, Parameter
from ..common.children import child
from ..common.extractor import on
from .extractor import ProtobufExtractor

_KINDS: dict[str, Kind] = {"message": "struct", "enum": "enum", "service": "interface"}


@on("package")
def visit_package(walk: ProtobufExtractor, node: Node) -> int:
    walk.package = ".".join(map(walk.text, walk.parts(child(node, "full_ident"))))
    return UNKNOWN


@on("import")
def visit_import(walk: ProtobufExtractor, node: Node) -> int:
    """It gives no name, since types are found by their package."""
    if path := node.child_by_field_name("path"):
        walk.add_import("", walk.module(walk.text(path)[1:-1], path))
    return UNKNOWN


@on(*_KINDS)
def visit_type(walk: ProtobufExtractor, node: Node) -> int:
    index = walk.define(child(node, f"{node.type}_name"), _KINDS[node.type], node)
    outer = walk.enter(index, local=False)
    walk.descend(node)
    walk.leave(outer)
    return UNKNOWN


@on("extend")
def visit_extend(walk: ProtobufExtractor, node: Node) -> int:
    """Its fields belong neither to the message around it, nor to the one that it extends."""
    extended = child(node, "full_ident")
    outer = walk.enter(walk.define(None, "object", node), local=False)
    if extended:
        visit_type_name(walk, extended)
    walk.visit(child(node, "message_body"))
    walk.leave(outer)
    return UNKNOWN


@on("field", "map_field", "oneof_field")
def visit_field(walk: ProtobufExtractor, node: Node) -> int:
    """A list or a map has the type of its values."""
    index = walk.define(child(node, "identifier"), "field", node)
    outer = walk.enter(index, local=False)
    if written := child(node, "type"):
        named = child(written, "message_or_enum_type")
        walk.definitions[index].type = walk.visit(named) or walk.builtin(walk.text(written))
    walk.leave(outer)
    return UNKNOWN


@on("oneof")
def visit_oneof(walk: ProtobufExtractor, node: Node) -> int:
    """Code reads it like a field, and its own fields are those of the message."""
    name = child(node, "identifier")
    walk.define(name, "field", name or node)
    return walk.descend(node)


@on("enum_field")
def visit_value(walk: ProtobufExtractor, node: Node) -> int:
    walk.define(child(node, "identifier"), "variant", node)
    return UNKNOWN


@on("rpc")
def visit_rpc(walk: ProtobufExtractor, node: Node) -> int:
    index = walk.define(child(node, "rpc_name"), "method", node)
    outer = walk.enter(index, local=False)
    types = [walk.visit(part) for part in walk.parts(node) if part.type == "message_or_enum_type"]
    if len(types) == 2:
        walk.definitions[index].parameters = (Parameter("request", types[0]),)
        walk.definitions[index].type = types[1]
    walk.leave(outer)
    return UNKNOWN


@on("message_or_enum_type")
def visit_type_name(walk: ProtobufExtractor, node: Node) -> int:
    term, names = UNKNOWN, walk.parts(node)
    for name in names:
        role = TYPE if name == names[-1] else READ
        term = walk.member(term, name, role) if term else walk.unscoped(name, role)
    return term
