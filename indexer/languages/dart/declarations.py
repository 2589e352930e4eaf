"""Dart: classes, mixins, extensions, enums, aliases and variables."""

from tree_sitter import Node

from ...facts import (
    CALL,
    CLASS_OF,
    CONSTRUCT,
    INHERIT,
    OVERRIDE,
    POSITIONAL_ONLY,
    STATIC,
    TOP,
    UNKNOWN,
    Kind,
    Parameter,
)
from ..common.extractor import on
from .chains import call, chains, first_type, is_type, named_chains, visit_type
from .extractor import DartExtractor
from .functions import SIGNATURES, child_of, define_function, function_type, privacy, read_function
from .statements import read_declarator
from .types import read_generics

_TYPES: dict[str, Kind] = {
    "class_definition": "class",
    "mixin_declaration": "trait",
    "enum_declaration": "enum",
    "extension_type_declaration": "class",
    "extension_declaration": "extension",
}
_VARIABLES = ("initialized_identifier_list", "static_final_declaration_list", "identifier_list")
_BODIES = ("class_body", "enum_body", "extension_body")
# These are only the start of a declaration, and stand beside the rest.
_STARTS = ("annotation", "type_identifier", "type_arguments", "nullable_type", "void_type")
_STARTS += ("function_type", "record_type", "final_builtin", "const_builtin", "inferred_type", ".")


@on("program", *_BODIES)
def visit_members(walk: DartExtractor, node: Node) -> int:
    """A declaration's annotations, signature and body are siblings."""
    children = [child for child in node.children if not child.is_extra]
    leading: list[Node] = []
    for at, child in enumerate(children):
        if child.type in _STARTS:
            leading.append(child)
        elif child.is_named and child.type != "function_body":
            body = next((n for n in children[at + 1 : at + 2] if n.type == "function_body"), None)
            _read_member(walk, leading, child, body)
            leading = []
        elif child.is_named and (not at or not _signature_in(children[at - 1])):
            walk.descend(child)
    return UNKNOWN


def _signature_in(node: Node) -> Node | None:
    if node.type in ("declaration", "method_signature"):
        return child_of(node, *SIGNATURES)
    return node if node.type in SIGNATURES else None


def _read_member(walk: DartExtractor, leading: list[Node], node: Node, body: Node | None) -> None:
    first, owner = len(walk.definitions), walk.owner
    if signature := _signature_in(node):
        index = define_function(walk, signature, node)
        outer = walk.enter(index, local=True)
        read_function(walk, index, signature, body)
        walk.leave(outer)
    elif node.type in _VARIABLES:
        _read_variables(walk, [*leading, node])
    elif node.type == "declaration":
        _read_variables(walk, node.children)
    else:
        walk.visit(node)
    made = [each for each in walk.definitions[first:] if each.parent == owner]
    walk.owner = first if made else owner
    names = [walk.names[walk.visit(each)] for each in leading if each.type == "annotation"]
    walk.owner = owner
    for definition in made:
        definition.start = min(definition.start, [*leading, node][0].start_point[0] + 1)
        definition.end = max(definition.end, (body or node).end_point[0] + 1)
        definition.flags |= OVERRIDE if "override" in names else 0
        definition.flags |= STATIC if child_of(node, "static") else 0


def _read_variables(walk: DartExtractor, nodes: list[Node]) -> None:
    owner, declared, parts = walk.owner, None, chains(nodes)
    is_constant = any(node.type == "const_builtin" for node in nodes)
    kind = "field" if owner != TOP else "constant" if is_constant else "variable"
    for item in [item for node in nodes if node.type in _VARIABLES for item in walk.parts(node)]:
        name = item if item.type == "identifier" else child_of(item, "identifier")
        index = walk.define(name, kind, item)
        definition, outer = walk.definitions[index], walk.enter(index, local=True)
        declared = first_type(walk, parts) if declared is None else declared
        definition.type = declared
        definition.value = read_declarator(walk, chains(item.children), declared)[1]
        definition.flags |= privacy(definition.name)
        walk.leave(outer)


@on(*_TYPES)
def visit_type_declaration(walk: DartExtractor, node: Node) -> int:
    header = child_of(node, "mixin_application_class") or node
    index = walk.define(child_of(header, "identifier"), _TYPES[node.type], node)
    definition, outer = walk.definitions[index], walk.enter(index, local=False)
    definition.flags |= privacy(definition.name)
    for annotation in node.named_children:
        if annotation.type == "annotation":
            walk.visit(annotation)
    read_generics(walk, index, header)
    if definition.kind == "extension":
        definition.type = first_type(walk, named_chains(node))
    else:
        definition.bases = _read_bases(walk, header)
    if definition.kind == "enum":
        definition.bases += (walk.builtin("Enum"),)
    if representation := child_of(node, "representation_declaration"):
        _read_representation(walk, child_of(node, "identifier"), representation)
    walk.visit(child_of(node, *_BODIES))
    walk.leave(outer)
    return UNKNOWN


def _read_bases(walk: DartExtractor, header: Node) -> tuple[int, ...]:
    """In the order of search: the last mixin first, then the superclass, then the interfaces."""

    def listed(node: Node | None) -> list[int]:
        return [visit_type(walk, chain, INHERIT) for chain in named_chains(node) if is_type(chain)]

    extends = child_of(header, "superclass", "mixin_application") or header
    above = listed(extends)
    walk.superclass = above[0] if above else UNKNOWN
    interfaces = child_of(header, "interfaces") or child_of(extends, "interfaces")
    return (*listed(child_of(extends, "mixins"))[::-1], *above, *listed(interfaces))


def _read_representation(walk: DartExtractor, type_name: Node | None, node: Node) -> None:
    """`extension type Id(int value)` has a field and a constructor."""
    field = walk.definitions[walk.define(node.child_by_field_name("name"), "field", node)]
    field.type, field.flags = first_type(walk, named_chains(node)), privacy(field.name)
    parameters = (Parameter(field.name, field.type, POSITIONAL_ONLY),)
    names = [child for child in node.children if child.type == "identifier"]
    if len(names) < 2:
        walk.primary_constructor(type_name, node, parameters)
        return
    named = walk.definitions[walk.define(names[0], "method", node, STATIC)]
    named.parameters, named.type = parameters, walk.own_type(walk.owner)


@on("enum_constant")
def visit_enum_constant(walk: DartExtractor, node: Node) -> int:
    enum, names = walk.owner, [child for child in node.children if child.type == "identifier"]
    if enum == TOP or not names:
        return UNKNOWN
    outer = walk.enter(walk.define(names[0], "variant", node, STATIC), local=True)
    if names[1:]:
        callee = walk.member(walk.term(CLASS_OF, walk.own_type(enum)), names[1], CALL)
    else:
        callee = walk.construction_of(enum)
    if arguments := child_of(node, "argument_part", "arguments"):
        call(walk, callee, arguments)
    elif walk.terms[callee].role == CONSTRUCT:
        walk.terms[callee].line = 0
    walk.leave(outer)
    return UNKNOWN


@on("type_alias")
def visit_alias(walk: DartExtractor, node: Node) -> int:
    """`typedef Name = Type;`, or the older `typedef Result Name(parameters);`."""
    types = [chain for chain in named_chains(node) if is_type(chain)]
    listed = child_of(node, "formal_parameter_list")
    if not types:
        return UNKNOWN
    index = walk.define(types.pop(-1 if listed else 0)[0], "type", node)
    definition, outer = walk.definitions[index], walk.enter(index, local=False)
    definition.flags |= privacy(definition.name)
    read_generics(walk, index, node)
    written = first_type(walk, types)
    definition.type = function_type(walk, written, listed) if listed else written
    walk.leave(outer)
    return UNKNOWN
