"""GraphQL: the types of a schema."""

from tree_sitter import Node

from ...facts import INHERIT, KEYWORD_ONLY, OPTIONAL, PARTIAL, TYPE, UNKNOWN, Kind, Parameter
from ..common.children import child
from ..common.extractor import on
from .extractor import GraphqlExtractor

_KINDS: dict[str, Kind] = {
    "object_type": "class",
    "interface_type": "interface",
    "input_object_type": "struct",
    "enum_type": "enum",
    "union_type": "newtype",
    "scalar_type": "newtype",
}


@on(*[f"{kind}_{form}" for kind in _KINDS for form in ("definition", "extension")])
def visit_type(walk: GraphqlExtractor, node: Node) -> int:
    """`extend type` is one more part of the type."""
    kind = _KINDS[node.type.rpartition("_")[0]]
    outer = walk.enter(walk.define(child(node, "name"), kind, node, PARTIAL), local=False)
    walk.descend(node)
    walk.leave(outer)
    return UNKNOWN


@on("implements_interfaces")
def visit_interfaces(walk: GraphqlExtractor, node: Node) -> int:
    for part in walk.parts(node):
        if part.type == "named_type":
            walk.definitions[walk.owner].bases += (walk.unscoped(part, INHERIT),)
        else:
            walk.visit(part)
    return UNKNOWN


@on("root_operation_type_definition")
def visit_root(walk: GraphqlExtractor, node: Node) -> int:
    """`query: Root` is an alias named `query`, which is where operations start."""
    index = walk.define(child(node, "operation_type"), "type", node)
    walk.definitions[index].type = walk.visit(child(node, "named_type"))
    return UNKNOWN


@on("field_definition", "input_value_definition")
def visit_field(walk: GraphqlExtractor, node: Node) -> int:
    kind = "method" if node.type == "field_definition" else "field"
    definition = walk.definitions[index := walk.define(child(node, "name"), kind, node)]
    outer = walk.enter(index, local=False)
    listed = walk.parts(child(node, "arguments_definition"))
    declared = [each for each in listed if each.type == "input_value_definition"]
    definition.parameters = tuple([_parameter(walk, each) for each in declared])
    definition.type = walk.visit(child(node, "type"))
    walk.leave(outer)
    return UNKNOWN


def _parameter(walk: GraphqlExtractor, node: Node) -> Parameter:
    name, written = child(node, "name"), child(node, "type")
    is_required = child(written, "non_null_type") and not child(node, "default_value")
    flags = KEYWORD_ONLY if is_required else KEYWORD_ONLY | OPTIONAL
    return Parameter(walk.text(name) if name else "", walk.visit(written), flags)


@on("enum_value_definition")
def visit_enum_value(walk: GraphqlExtractor, node: Node) -> int:
    walk.define(child(node, "enum_value"), "variant", node)
    return UNKNOWN


@on("type", "list_type", "non_null_type", "type_condition")
def visit_wrapped_type(walk: GraphqlExtractor, node: Node) -> int:
    """A selection reaches through lists, so a list has the type of its items."""
    return walk.last_value(node)


@on("named_type")
def visit_type_name(walk: GraphqlExtractor, node: Node) -> int:
    return walk.unscoped(node, TYPE)
