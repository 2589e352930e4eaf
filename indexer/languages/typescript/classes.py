"""TypeScript and JavaScript: classes, interfaces, enums and aliases."""

from tree_sitter import Node

from ...facts import (
    ABSTRACT,
    CALL,
    CLASS_OF,
    CONSTRUCT,
    DECLARATION,
    DEFINITION,
    FUNCTION,
    INHERIT,
    LOCAL,
    OVERRIDE,
    PRIVATE,
    PROPERTY,
    STATIC,
    UNKNOWN,
    WRAPPED,
    Definition,
    Kind,
)
from ..common.extractor import on
from .extractor import TypeScriptExtractor
from .functions import FUNCTIONS, read_function
from .types import INDEXED, LOCAL_TYPE, apply_type_arguments, read_type_parameters

MODIFIERS = {
    b"static": STATIC,
    b"abstract": ABSTRACT,
    b"private": PRIVATE,
    b"override": OVERRIDE,
    b"get": PROPERTY,
    b"set": PROPERTY | DECLARATION,
}
_SIGNATURES = {"call_signature": "()", "construct_signature": "new()"}
METHODS = ("method_definition", "method_signature", "abstract_method_signature")


def initialize(
    walk: TypeScriptExtractor,
    index: int,
    whole: Node,
    written: Node | None,
    value: Node | None,
    as_function: Kind,
    this: int = UNKNOWN,
    expected: int = UNKNOWN,
) -> Definition:
    """Give a variable or field its type and value. One that holds a function or a class
    becomes that function or class."""
    definition, owner = walk.definitions[index], walk.owner
    if value is not None and value.type == "class" and written is None:
        definition.kind = "class"
        _read_class(walk, index, value)
        return definition
    walk.owner = index
    declared = walk.visit(written) or walk.documented_type(whole)
    is_function = value is not None and value.type in FUNCTIONS
    # Signatures that are written out in the type are the ones that callers see.
    if value and is_function and walk.terms[declared].op not in (FUNCTION, DEFINITION):
        definition.kind = as_function
        definition.flags |= WRAPPED if declared else 0
        read_function(walk, index, value, whole, this, declared or expected)
        if declared and not definition.type:
            definition.value = walk.union((definition.value, walk.with_role(declared, CALL)))
    else:
        definition.type = declared
        definition.value = walk.visit_expecting(value, declared or expected)
    walk.owner = owner
    return definition


@on("class_declaration", "abstract_class_declaration")
def visit_class_declaration(walk: TypeScriptExtractor, node: Node) -> int:
    flags = ABSTRACT if node.type == "abstract_class_declaration" else 0
    _read_class(walk, walk.declare(node.child_by_field_name("name"), "class", node, flags), node)
    return UNKNOWN


@on("class")
def visit_class_expression(walk: TypeScriptExtractor, node: Node) -> int:
    outer = walk.enter(walk.owner, local=True)
    index = walk.declare(node.child_by_field_name("name"), "class", node)
    _read_class(walk, index, node)
    walk.leave(outer)
    return walk.term(DEFINITION, index)


def _read_class(walk: TypeScriptExtractor, index: int, node: Node) -> None:
    saved = walk.this, walk.base, walk.class_index
    outer = walk.enter(index, local=False)
    walk.this, walk.base, walk.class_index = walk.own(index), UNKNOWN, index
    read_type_parameters(walk, node, index)
    walk.begin_class(index, node)
    bases: list[int] = []
    for part in node.named_children:
        if part.type == "decorator":
            walk.visit(part)
        elif part.type == "class_heritage":
            bases += [base for clause in part.named_children for base in _read_bases(walk, clause)]
    walk.definitions[index].bases = tuple(bases)
    read_members(walk, node.child_by_field_name("body"), 0)
    walk.this, walk.base, walk.class_index = saved
    walk.leave(outer)


def _read_bases(walk: TypeScriptExtractor, clause: Node) -> list[int]:
    if clause.type != "extends_clause":
        return [walk.visit_as(base, INHERIT) for base in walk.parts(clause)]
    value = clause.child_by_field_name("value")
    base = walk.visit_as(value, INHERIT)
    if walk.terms[base].role != INHERIT:  # a class that some function makes
        return [walk.with_role(base, CONSTRUCT)]
    walk.base = base
    return [
        apply_type_arguments(
            walk, base, walk.visit_parts(clause.child_by_field_name("type_arguments"))
        )
    ]


def _declare_type(walk: TypeScriptExtractor, node: Node, kind: Kind) -> int:
    index = walk.define(node.child_by_field_name("name"), kind, node, LOCAL if walk.local else 0)
    if walk.local:
        walk.scope[LOCAL_TYPE + walk.definitions[index].name] = -walk.term(DEFINITION, index)
    return index


@on("interface_declaration")
def visit_interface(walk: TypeScriptExtractor, node: Node) -> int:
    index = _declare_type(walk, node, "interface")
    this, outer = walk.this, walk.enter(index, local=False)
    walk.this = walk.own(index)
    read_type_parameters(walk, node, index)
    for part in node.named_children:
        if part.type == "extends_type_clause":
            walk.definitions[index].bases = tuple(_read_bases(walk, part))
    read_members(walk, node.child_by_field_name("body"), ABSTRACT)
    walk.this = this
    walk.leave(outer)
    return UNKNOWN


@on("type_alias_declaration")
def visit_alias(walk: TypeScriptExtractor, node: Node) -> int:
    index = _declare_type(walk, node, "type")
    outer = walk.enter(index, local=False)
    read_type_parameters(walk, node, index)
    walk.definitions[index].type = walk.visit(node.child_by_field_name("value"))
    walk.leave(outer)
    return UNKNOWN


@on("enum_declaration")
def visit_enum(walk: TypeScriptExtractor, node: Node) -> int:
    index = walk.declare(node.child_by_field_name("name"), "enum", node)
    outer = walk.enter(index, local=False)
    for item in walk.parts(node.child_by_field_name("body")):
        variant = define_member(walk, item.child_by_field_name("name") or item, "variant", item)
        walk.scope[walk.definitions[variant].name] = -walk.term(DEFINITION, variant)
        walk.definitions[variant].value = walk.visit(item.child_by_field_name("value"))
    walk.leave(outer)
    return UNKNOWN


def define_member(
    walk: TypeScriptExtractor, key: Node | None, kind: Kind, whole: Node, flags: int = 0
) -> int:
    index = walk.define(key, kind, whole, flags)
    definition = walk.definitions[index]
    if key is not None and key.type != "property_identifier":
        if key.type == "computed_property_name":
            walk.descend(key)
        elif key.type == "string":
            definition.name = definition.name[1:-1]
        elif key.type == "private_property_identifier":
            definition.flags |= PRIVATE
    return index


def read_members(walk: TypeScriptExtractor, body: Node | None, implied: int) -> None:
    decorators: list[Node] = []
    for item in body.named_children if body else ():
        kind = item.type
        if kind == "decorator":
            decorators.append(item)
        elif kind in METHODS or kind == "public_field_definition" or kind == "property_signature":
            _read_named_member(walk, item, decorators, implied)
            decorators = []
        elif kind in _SIGNATURES:
            read_function(
                walk, walk.define_as(_SIGNATURES[kind], "method", item), item, item, walk.this
            )
        elif kind == "index_signature":
            _define_index_signature(walk, item)
        elif kind != "comment":
            walk.visit(item)


def _read_named_member(
    walk: TypeScriptExtractor, item: Node, decorators: list[Node], flags: int
) -> None:
    if (key := item.child_by_field_name("name")) is None:
        return
    if item.start_byte < key.start_byte:
        start = item.start_byte
        if own := item.children_by_field_name("decorator"):
            decorators, start = decorators + own, own[-1].end_byte
        for word in walk.source[start : key.start_byte].split():
            flags |= MODIFIERS.get(word, 0)
    if walk.source.startswith(b"?", key.end_byte):
        flags &= ~ABSTRACT
    is_method = item.type in METHODS
    index = define_member(walk, key, "method" if is_method else "field", item, flags)
    definition, this, owner = walk.definitions[index], walk.this, walk.owner
    if decorators:
        definition.start = min(definition.start, decorators[0].start_point[0] + 1)
        definition.flags |= WRAPPED
        walk.owner = index
        for decorator in decorators:
            walk.visit(decorator)
        walk.owner = owner
    if flags & STATIC:
        walk.this = walk.term(CLASS_OF, this)
    if is_method:
        if owner == walk.class_index:
            definition.kind = "constructor" if definition.name == "constructor" else "method"
            definition.flags |= DECLARATION if item.type == "method_signature" else 0
        read_function(walk, index, item, item, walk.this)
    else:
        written, value = item.child_by_field_name("type"), item.child_by_field_name("value")
        initialize(walk, index, item, written, value, "method", walk.this)
    walk.this = this


def _define_index_signature(walk: TypeScriptExtractor, item: Node) -> None:
    index = walk.define_as(INDEXED, "field", item)
    walk.visit(item.child_by_field_name("index_type"))
    walk.definitions[index].type = walk.visit(item.child_by_field_name("type"))
