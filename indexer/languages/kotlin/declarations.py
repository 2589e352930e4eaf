"""Kotlin: packages, imports, classes and objects."""

from tree_sitter import Node

from ...facts import (
    ABSTRACT,
    ASYNC,
    BY_NAME,
    DECLARATION,
    DECORATE,
    DEFINITION,
    INHERIT,
    OPTIONAL,
    OVERRIDE,
    PRIVATE,
    REST,
    SELF,
    STATIC,
    TEST,
    TOP,
    UNKNOWN,
    Kind,
    Parameter,
)
from ..common.extractor import on
from ..java.annotations import TEST_ANNOTATIONS
from .expressions import with_arguments
from .extractor import KotlinExtractor
from .repairs import NO_BASE
from .types import type_in

_MODIFIERS = {
    "abstract": ABSTRACT,
    "private": PRIVATE,
    "override": OVERRIDE,
    "expect": DECLARATION,
    "suspend": ASYNC,
}
_KINDS: tuple[Kind, ...] = ("enum", "interface", "object")


@on("package_header")
def visit_package(walk: KotlinExtractor, node: Node) -> int:
    words = walk.parts(walk.by_kind(node).get("identifier"))
    walk.package = ".".join([walk.text(word) for word in words])
    return UNKNOWN


@on("import_header")
def visit_import(walk: KotlinExtractor, node: Node) -> int:
    parts = walk.by_kind(node)
    if words := walk.parts(parts.get("identifier")):
        is_single = "wildcard_import" not in parts
        alias = parts["import_alias"].children[-1] if "import_alias" in parts else words[-1]
        term = walk.import_path(words, is_single)
        walk.add_import(walk.text(alias) if is_single else "*", term)
    return UNKNOWN


@on("annotation")
def visit_annotation(walk: KotlinExtractor, node: Node) -> int:
    term = UNKNOWN
    for part in walk.parts(node):
        if part.type == "constructor_invocation":
            term = walk.visit_as(part.children[0], DECORATE)
            with_arguments(walk, term, part.named_children[1:])
        elif part.type == "user_type":
            term = walk.visit_as(part, DECORATE)
    return term


def read_modifiers(walk: KotlinExtractor, parts: dict[str, Node]) -> int:
    """Visit a declaration's annotations, for the flags that they and its modifiers give."""
    flags = 0
    for modifier in walk.parts(parts.get("modifiers")):
        if modifier.type != "annotation":
            flags |= _MODIFIERS.get(walk.text(modifier), 0)
        elif walk.names[visit_annotation(walk, modifier)] in TEST_ANNOTATIONS:
            flags |= TEST
    parent = walk.definitions[walk.owner].parent
    return flags | (walk.definitions[parent].flags & DECLARATION if parent != TOP else 0)


def read_generics(walk: KotlinExtractor, index: int, parts: dict[str, Node]) -> None:
    declared = walk.parts(parts.get("type_parameters"))
    if not declared:
        return
    names = [walk.text(walk.by_kind(item).get("type_identifier", item)) for item in declared]
    walk.add_generics(index, names)
    bounds = dict(zip(names, [type_in(walk, item) for item in declared], strict=True))
    for constraint in walk.parts(parts.get("type_constraints")):
        name = walk.text(walk.by_kind(constraint).get("type_identifier", constraint))
        bounds[name] = walk.union((bounds.get(name, UNKNOWN), type_in(walk, constraint)))
    walk.definitions[index].generics = tuple([bounds[name] for name in names])


@on("class_declaration", "object_declaration", "companion_object", "object_literal")
def visit_type_declaration(walk: KotlinExtractor, node: Node) -> int:
    parts = walk.by_kind(node)
    kinds: list[Kind] = [word for word in _KINDS if word in parts]
    kind = kinds[0] if kinds else "class"
    name = parts.get("type_identifier")
    index = walk.declare(name, kind, node, STATIC if node.type == "companion_object" else 0)
    definition, outer = walk.definitions[index], walk.enter(index, local=False)
    definition.flags |= read_modifiers(walk, parts)
    read_generics(walk, index, parts)
    outer_parameters, walk.primary_parameters = walk.primary_parameters, {}
    if primary := parts.get("primary_constructor"):
        _read_primary_constructor(walk, name, primary)
    scope, walk.scope = walk.scope, walk.scope | walk.primary_parameters
    bases = [walk.apply(walk.builtin("Enum"), [walk.own_type(index)])] if kind == "enum" else []
    for part in node.named_children:
        if part.type == "delegation_specifier" and walk.text(part) != NO_BASE:
            base, is_class = _read_base(walk, part.children[0])
            bases.insert(0 if is_class else len(bases), base)
    definition.bases, walk.scope = tuple(bases), scope
    _read_type_body(walk, parts.get("class_body") or parts.get("enum_class_body"))
    if "fun" in parts:
        walk.allow_lambda(index)
    elif kind == "class" and definition.bases and not walk.constructors_of(index):
        walk.primary_constructor(None, name or node, ())  # its base's is not inherited
    walk.primary_parameters = outer_parameters
    walk.leave(outer)
    return walk.term(DEFINITION, index)


def _read_base(walk: KotlinExtractor, node: Node) -> tuple[int, bool]:
    """A base, and whether its constructor is called, which makes it the superclass."""
    if node.type not in ("constructor_invocation", "explicit_delegation"):
        return walk.visit_as(node, INHERIT), False
    base = walk.visit_as(node.children[0], INHERIT)
    if node.type == "explicit_delegation":
        walk.visit(node.children[-1])
        return base, False
    with_arguments(walk, walk.base_construction(base), node.named_children[1:])
    return base, True


def _read_type_body(walk: KotlinExtractor, body: Node | None) -> None:
    saved = walk.receivers, walk.receiver_tuple
    walk.push_receiver(walk.term(SELF), walk.definitions[walk.owner].name)
    if body is not None:
        walk.descend(body)
    walk.receivers, walk.receiver_tuple = saved


def _read_primary_constructor(walk: KotlinExtractor, name: Node | None, node: Node) -> None:
    flags = read_modifiers(walk, walk.by_kind(node))
    parameters: list[Parameter] = []
    scope, walk.scope = walk.scope, walk.scope.copy()
    for item in walk.parts(node):
        parts = walk.by_kind(item)
        if item.type != "class_parameter" or not (word := parts.get("simple_identifier")):
            continue
        declared, own_flags = type_in(walk, item), read_modifiers(walk, parts)
        parameter = Parameter(walk.text(word), declared)
        if "=" in parts:
            parameter.flags = OPTIONAL
            walk.visit_expecting(item.children[-1], declared)
        if "modifiers" in parts and "vararg" in walk.text(parts["modifiers"]).split():
            parameter.flags, declared = REST | BY_NAME, walk.builtin("_Array", declared)
        parameters.append(parameter)
        walk.scope[parameter.name] = declared
        if "binding_pattern_kind" in parts:
            field = walk.define(word, "field", item, own_flags)
            walk.definitions[field].type = declared
            scope.pop(parameter.name, None)
        walk.primary_parameters[parameter.name] = declared
    walk.scope = scope
    walk.primary_constructor(name, node, parameters, flags)


@on("enum_entry")
def visit_enum_entry(walk: KotlinExtractor, node: Node) -> int:
    parts, enum = walk.by_kind(node), walk.owner
    if enum == TOP:
        return UNKNOWN
    variant = walk.define(parts.get("simple_identifier"), "variant", node, STATIC)
    outer = walk.enter(variant, local=False)
    read_modifiers(walk, parts)
    with_arguments(walk, walk.construction_of(enum), node.named_children)
    if body := parts.get("class_body"):
        walk.owner = walk.define(None, "object", node)
        walk.definitions[walk.owner].bases = (walk.own_type(enum),)
        _read_type_body(walk, body)
    walk.leave(outer)
    return UNKNOWN


@on("type_alias")
def visit_type_alias(walk: KotlinExtractor, node: Node) -> int:
    parts = walk.by_kind(node)
    index = walk.declare(parts.get("type_identifier"), "type", node)
    definition, outer = walk.definitions[index], walk.enter(index, local=False)
    definition.flags |= read_modifiers(walk, parts)
    read_generics(walk, index, parts)
    definition.type = type_in(walk, node)
    walk.leave(outer)
    return UNKNOWN


@on("anonymous_initializer")
def visit_initializer(walk: KotlinExtractor, node: Node) -> int:
    outer = walk.enter(walk.owner, local=True)
    walk.scope.update(walk.primary_parameters)
    walk.descend(node)
    walk.leave(outer)
    return UNKNOWN
