"""Java: packages, imports, types and their members."""

from tree_sitter import Node

from ...facts import (
    ABSTRACT,
    DECORATE,
    INHERIT,
    OVERRIDE,
    PRIVATE,
    STATIC,
    TEST,
    TOP,
    UNKNOWN,
    WRAPPED,
    Kind,
)
from ..common.extractor import on
from .annotations import TEST_ANNOTATIONS
from .extractor import JavaExtractor
from .types import array_of, declared_type, read_parameters, read_type_body, with_dimensions

_TYPES: dict[str, Kind] = {
    "class_declaration": "class",
    "record_declaration": "class",
    "interface_declaration": "interface",
    "annotation_type_declaration": "interface",
    "enum_declaration": "enum",
}
_MODIFIERS = {"static": STATIC, "private": PRIVATE, "abstract": ABSTRACT}
# Lombok adds constructors and accessors that the source does not show.
_GENERATING = "Data Value Builder SuperBuilder Getter Setter With UtilityClass"
_CONSTRUCTING = "AllArgsConstructor NoArgsConstructor RequiredArgsConstructor"
_ANNOTATIONS = {
    "Override": OVERRIDE,
    **dict.fromkeys(TEST_ANNOTATIONS, TEST),
    **dict.fromkeys(f"{_GENERATING} {_CONSTRUCTING}".split(), WRAPPED),
}
_BASE_LISTS = ("superclass", "super_interfaces", "extends_interfaces")


@on("package_declaration")
def visit_package(walk: JavaExtractor, node: Node) -> int:
    walk.package = ".".join([walk.text(word) for word in _dotted_words(walk, node)])
    return UNKNOWN


@on("import_declaration")
def visit_import(walk: JavaExtractor, node: Node) -> int:
    if words := _dotted_words(walk, node):
        kinds = [child.type for child in node.children]
        is_single = "asterisk" not in kinds
        definitions = 1 if is_single else 0  # among the last words, which are then no package
        if "static" in kinds:
            definitions += 1
        term = walk.import_path(words, definitions)
        walk.add_import(walk.text(words[-1]) if is_single else "*", term)
    return UNKNOWN


def _dotted_words(walk: JavaExtractor, node: Node) -> list[Node]:
    found: list[Node] = []
    for part in node.named_children:
        if part.type == "identifier":
            found.append(part)
        elif part.type == "scoped_identifier":
            found += _dotted_words(walk, part)
    return found


@on("annotation", "marker_annotation")
def visit_annotation(walk: JavaExtractor, node: Node) -> int:
    term = walk.visit_as(node.child_by_field_name("name"), DECORATE)
    arguments = walk.parts(node.child_by_field_name("arguments"))
    walk.annotate(term, [_read_element(walk, argument) for argument in arguments])
    return term


def _read_element(walk: JavaExtractor, node: Node) -> tuple[str, int]:
    if node.type != "element_value_pair":
        return "", walk.visit(node)
    return walk.text(node.children[0]), walk.visit(node.child_by_field_name("value"))


def _read_modifiers(walk: JavaExtractor, first: Node | None) -> int:
    """Visit a declaration's annotations, for the flags that they and its modifiers give."""
    flags = 0
    if first is not None and first.type == "modifiers":
        for modifier in first.children:
            if modifier.is_named:
                flags |= _ANNOTATIONS.get(walk.names[walk.visit(modifier)], 0)
            else:
                flags |= _MODIFIERS.get(modifier.type, 0)
    return flags


def _read_generics(walk: JavaExtractor, index: int, written: Node | None) -> None:
    declared = [{part.type: part for part in item.children} for item in walk.parts(written)]
    names = [parts.get("type_identifier") for parts in declared]
    walk.add_generics(index, [walk.text(name) if name else "" for name in names])
    bounds = [walk.union(walk.visit_parts(parts.get("type_bound"))) for parts in declared]
    walk.definitions[index].generics = tuple(bounds)


@on(*_TYPES)
def visit_type_declaration(walk: JavaExtractor, node: Node) -> int:
    name, body = node.child_by_field_name("name"), node.child_by_field_name("body")
    index = walk.declare(name, _TYPES[node.type], node)
    definition, outer = walk.definitions[index], walk.enter(index, local=False)
    definition.flags |= _read_modifiers(walk, node.child(0))
    _read_generics(walk, index, node.child_by_field_name("type_parameters"))
    bases: list[int] = []
    if definition.kind == "enum":
        bases.append(walk.apply(walk.builtin("Enum"), [walk.own_type(index)]))
    for part in node.named_children:
        if part.type in _BASE_LISTS:
            listed = walk.parts(part)
            if listed and listed[0].type == "type_list":
                listed = walk.parts(listed[0])
            bases += [walk.visit_as(base, INHERIT) for base in listed]
        elif part.type == "permits":
            walk.descend(part)
    definition.bases = tuple(bases)
    if node.type == "interface_declaration":
        walk.allow_lambda(index)
    read_type_body(walk, body)
    if components := node.child_by_field_name("parameters"):
        _complete_record(walk, index, name, components)
    walk.leave(outer)
    return UNKNOWN


def _complete_record(walk: JavaExtractor, index: int, name: Node | None, components: Node) -> None:
    """Add the fields, and the accessors and constructor that are not written out."""
    parameters = read_parameters(walk, components)[0]
    written = [found for found in walk.definitions[index:] if found.parent == index]
    accessors = {m.name for m in written if m.kind == "method" and not m.parameters}
    for item, parameter in zip(walk.parts(components), parameters, strict=False):
        word = item.child_by_field_name("name") or item.children[-1]
        declared = array_of(walk, parameter.type) if parameter.flags else parameter.type
        field = walk.define(word, "field", item, PRIVATE)
        walk.definitions[field].type = declared
        if parameter.name not in accessors:
            accessor = walk.define(word, "method", item)
            walk.definitions[accessor].type = declared
    names = [parameter.name for parameter in parameters]
    for found in written:
        if found.kind == "constructor" and found.type:  # the compact form
            found.parameters, found.type = parameters, UNKNOWN
        if found.kind == "constructor" and [p.name for p in found.parameters] == names:
            return
    walk.primary_constructor(name, components, parameters)


@on(
    "method_declaration",
    "constructor_declaration",
    "compact_constructor_declaration",
    "annotation_type_element_declaration",
)
def visit_method(walk: JavaExtractor, node: Node) -> int:
    form, parts = node.type, {part.type: part for part in node.named_children}
    kind = "constructor" if "constructor" in form else "method"
    body = parts.pop("block", None) or parts.pop("constructor_body", None)
    is_bare = not body and walk.owner != TOP and walk.definitions[walk.owner].kind == "interface"
    index = walk.define(parts.pop("identifier", None), kind, node, ABSTRACT if is_bare else 0)
    definition, outer = walk.definitions[index], walk.enter(index, local=True)
    definition.flags |= _read_modifiers(walk, parts.get("modifiers"))
    if "type_parameters" in parts:
        _read_generics(walk, index, parts["type_parameters"])
    definition.parameters, bound = read_parameters(walk, parts.get("formal_parameters"))
    definition.type = declared_type(walk, node)
    if "dimensions" in parts:
        definition.type = with_dimensions(walk, definition.type, parts["dimensions"])
    walk.scope.update(bound)
    for other in ("throws", "annotation", "marker_annotation"):
        if other in parts:
            walk.visit(parts[other])
    walk.function_body(definition, body or node.child_by_field_name("value"))
    if walk.names[definition.type] == "String":
        definition.value = walk.union(walk.results)
    if form == "compact_constructor_declaration":
        definition.type = walk.builtin("void")  # `record` gives it its parameters
    walk.leave(outer)
    return UNKNOWN


@on("field_declaration", "constant_declaration")
def visit_fields(walk: JavaExtractor, node: Node) -> int:
    owner, flags, declared = walk.owner, 0, UNKNOWN
    for position, declarator in enumerate(node.children_by_field_name("declarator")):
        field = declarator.child_by_field_name
        walk.owner = index = walk.define(field("name"), "field", node)
        if not position:
            flags, declared = _read_modifiers(walk, node.child(0)), declared_type(walk, node)
        definition = walk.definitions[index]
        definition.flags = flags | (STATIC if node.type == "constant_declaration" else 0)
        definition.type = with_dimensions(walk, declared, field("dimensions"))
        definition.value = walk.visit_expecting(field("value"), definition.type)
        walk.owner = owner
    return UNKNOWN


@on("enum_constant")
def visit_enum_constant(walk: JavaExtractor, node: Node) -> int:
    field, enum = node.child_by_field_name, walk.owner
    if enum == TOP:
        return UNKNOWN
    outer = walk.enter(walk.define(field("name"), "variant", node, STATIC), local=False)
    _read_modifiers(walk, node.child(0))
    walk.pass_arguments(walk.construction_of(enum), walk.parts(field("arguments")))
    if body := field("body"):
        walk.owner = walk.define(None, "object", node)
        walk.definitions[walk.owner].bases = (walk.own_type(enum),)
        read_type_body(walk, body)
    walk.leave(outer)
    return UNKNOWN


@on("static_initializer")
def visit_initializer(walk: JavaExtractor, node: Node) -> int:
    outer = walk.enter(walk.owner, local=True)
    walk.descend(node)
    walk.leave(outer)
    return UNKNOWN
