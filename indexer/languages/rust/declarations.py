"""Rust: items and their attributes. An `impl` is an extension whose base is its trait."""

import re

from tree_sitter import Node

from ...facts import (
    ABSTRACT,
    ASYNC,
    CONDITIONAL,
    FUNCTION,
    GUARDED,
    INHERIT,
    KEYWORD_ONLY,
    MEMBER,
    NAME,
    OPTIONAL,
    OVERRIDE,
    PRIVATE,
    RECEIVER,
    REST,
    SELF,
    STATIC,
    TEST,
    TOP,
    TYPE,
    UNKNOWN,
    WRAPPED,
    Kind,
    Parameter,
)
from ..common import constants
from ..common.extractor import on
from .attributes import read_attribute
from .extractor import RustExtractor
from .macros import read_macro_template
from .patterns import bind_pattern
from .statements import visit_items
from .types import all_of

_REFERENCE = re.compile(r"^&\s*('\w+)?\s*(mut\b)?")
# Attributes that are known to leave a signature as it is written.
_INERT = re.compile(
    "allow|warn|deny|forbid|expect|inline|cold|must_use|doc|deprecated|derive|repr|non_exhaustive|"
    "track_caller|no_mangle|ignore|should_panic|macro_use|macro_export|path|serde|cfg_attr|skip|"
    "instrument|async_trait"
)
_TYPE_KINDS: dict[str, Kind] = {"enum_item": "enum", "trait_item": "trait"}


def define_item(walk: RustExtractor, node: Node, kind: Kind, flags: int = 0) -> int:
    """Define an item, with what its attributes and its visibility say."""
    first, around = node.child(0), walk.definitions[walk.owner] if walk.owner != TOP else None
    if around and around.kind == "extension" and around.bases:
        flags |= OVERRIDE
    elif not (around and around.kind in ("trait", "enum", "variant")):
        flags |= 0 if first and first.type == "visibility_modifier" else PRIVATE
    for name in map(walk.attribute_name, walk.attributes):
        if name in ("test", "bench", "rstest", "test_case"):
            flags |= TEST
        elif name == "macro_export":
            flags &= ~PRIVATE
        elif name != "cfg" and not _INERT.fullmatch(name):
            flags |= WRAPPED
    index = walk.declare(node.child_by_field_name("name"), kind, node, flags | walk.inherited)
    definition = walk.definitions[index]
    if walk.attributes:
        definition.start = walk.attributes[0].start_point[0] + 1
        owner, walk.owner = walk.owner, index
        for attribute in walk.attributes:
            read_attribute(walk, attribute)
        walk.owner = owner
    if definition.name.startswith("$"):  # each use of the macro names it
        definition.name = ""
    bind_earlier_uses(walk, definition.name)
    return index


def bind_earlier_uses(walk: RustExtractor, name: str) -> None:
    """An item in a function's body may be used before it is written."""
    if walk.local and name in walk.scope:
        scope, walk.scope = walk.scope, {name: walk.scope[name]}
        walk.hoist(walk.body_start)
        walk.scope = scope


def _read_generics(walk: RustExtractor, index: int, node: Node, is_function: bool = False) -> None:
    declared = walk.parts(node.child_by_field_name("type_parameters"))
    clauses = [child for child in node.named_children[-3:] if child.type == "where_clause"]
    if not declared and not clauses:
        return
    named = [
        (walk.text(name), parameter)
        for parameter in declared
        if parameter.type != "lifetime_parameter"
        and (name := parameter.child_by_field_name("name"))
    ]
    bounds: dict[str, list[int]] = {name: [] for name, _ in named}
    walk.add_generics(index, bounds)
    for predicate in [part for clause in clauses for part in walk.parts(clause)]:
        if left := predicate.child_by_field_name("left"):
            walk.visit_as(left, TYPE)
            named.append((walk.text(left), predicate))
    for name, written in named:
        walk.visit_as(written.child_by_field_name("default_type"), TYPE)
        bound = walk.visit(written.child_by_field_name("bounds"))
        if name in bounds:
            bounds[name].append(bound)
        elif name in walk.scope:  # a method narrows a parameter of its impl
            walk.scope[name] = all_of(walk, [walk.scope[name], bound])
    merged = {name: all_of(walk, found) for name, found in bounds.items()}
    walk.definitions[index].generics = tuple(merged.values())
    if is_function:  # a closure then tells the type parameters in its result
        walk.scope |= {n: b for n, b in merged.items() if walk.terms[b].op == FUNCTION}


@on("struct_item", "union_item", "enum_item", "trait_item")
def visit_type_item(walk: RustExtractor, node: Node) -> int:
    index = define_item(walk, node, _TYPE_KINDS.get(node.type, "struct"))
    outer = walk.enter(index, local=False)
    _read_generics(walk, index, node)
    bases = _derived_traits(walk)
    for bound in walk.parts(node.child_by_field_name("bounds")):
        bases.append(walk.visit_as(bound, INHERIT))
    walk.definitions[index].bases = tuple(filter(None, bases))
    _read_fields(walk, index, node.child_by_field_name("body"), node.type == "union_item")
    walk.leave(outer)
    return UNKNOWN


def _derived_traits(walk: RustExtractor) -> list[int]:
    """The traits in `#[derive(...)]`."""
    found: list[int] = []
    for attribute in walk.attributes:
        if walk.attribute_name(attribute) == "derive":
            text, row = walk.text(attribute), attribute.start_point[0] + 1
            for path in re.finditer(r"(\w+::)*[A-Z]\w*", re.sub("//.*", "", text)):
                line = row + path.string.count("\n", 0, path.start())
                *outer, name = path[0].split("::")
                prefix = UNKNOWN
                for step in outer:
                    prefix = walk.site(MEMBER if prefix else NAME, step, 0, TYPE, prefix)
                found.append(walk.site(MEMBER if prefix else NAME, name, line, INHERIT, prefix))
    return found


def _read_fields(
    walk: RustExtractor, index: int, body: Node | None, is_union: bool = False
) -> None:
    """The fields of a struct or variant are also the parameters of its constructor."""
    definition = walk.definitions[index]
    if body and body.type == "ordered_field_declaration_list":
        types = [walk.visit_as(part, TYPE) for part in body.children_by_field_name("type")]
        definition.parameters = tuple([Parameter("", found) for found in types])
    elif body:
        walk.visit(body)
        fields = [d for d in walk.definitions[index:] if d.parent == index and d.kind == "field"]
        optional = CONDITIONAL & ~definition.flags
        definition.parameters = tuple(
            Parameter(
                field.name,
                field.type,
                KEYWORD_ONLY | (OPTIONAL if is_union or field.flags & optional else 0),
            )
            for field in fields
        )


@on("enum_variant")
def visit_variant(walk: RustExtractor, node: Node) -> int:
    index = define_item(walk, node, "variant")
    outer = walk.enter(index, local=False)
    _read_fields(walk, index, node.child_by_field_name("body"))
    walk.visit(node.child_by_field_name("value"))
    walk.leave(outer)
    return UNKNOWN


@on("field_declaration", "const_item", "static_item")
def visit_variable(walk: RustExtractor, node: Node) -> int:
    kinds: dict[str, Kind] = {"const_item": "constant", "static_item": "variable"}
    kind, value = kinds.get(node.type, "field"), node.child_by_field_name("value")
    flags = 0 if kind == "field" else STATIC
    if kind == "constant" and not value:  # in a trait
        flags |= ABSTRACT
    index = define_item(walk, node, kind, flags)
    outer = walk.enter(index, local=True)
    walk.definitions[index].type = walk.visit_as(node.child_by_field_name("type"), TYPE)
    walk.definitions[index].value = walk.visit(value)
    walk.leave(outer)
    return UNKNOWN


@on("type_item", "associated_type")
def visit_alias(walk: RustExtractor, node: Node) -> int:
    """All that a trait knows of its associated type is the bounds."""
    aliased = node.child_by_field_name("type")
    index = define_item(walk, node, "type", 0 if aliased else ABSTRACT)
    outer = walk.enter(index, local=False)
    _read_generics(walk, index, node)
    bounds = walk.visit(node.child_by_field_name("bounds"))
    walk.definitions[index].type = walk.visit_as(aliased, TYPE) or bounds
    walk.leave(outer)
    return UNKNOWN


@on("impl_item")
def visit_impl(walk: RustExtractor, node: Node) -> int:
    index = walk.define(None, "extension", node, walk.inherited)
    definition = walk.definitions[index]
    outer = walk.enter(index, local=False)
    _read_generics(walk, index, node)
    written, trait = node.child_by_field_name("type"), node.child_by_field_name("trait")
    definition.type = named = walk.visit_as(written, TYPE)
    while not walk.names[named] and walk.terms[named].role == TYPE:
        named = walk.terms[named].target
    definition.name = walk.names[named]
    if written and not walk.terms[named].line:
        definition.name = " ".join(_REFERENCE.sub("", walk.text(written)).split())
    is_negative = trait and walk.source[trait.start_byte - 1] == ord("!")
    base = walk.visit_as(trait, TYPE if is_negative else INHERIT)
    definition.bases = (base,) if base and not is_negative else ()
    saved, walk.self_name = walk.self_name, named
    walk.visit(node.child_by_field_name("body"))
    walk.self_name = saved
    if definition.bases and walk.names[base]:  # the stubs take these as type arguments
        members = [d for d in walk.definitions[index:] if d.parent == index]
        if types := [d.type for d in members if d.name in ("Item", "Output")]:
            definition.bases = (walk.apply(base, types),)
    walk.leave(outer)
    return UNKNOWN


@on("function_item", "function_signature_item")
def visit_function(walk: RustExtractor, node: Node) -> int:
    around = walk.definitions[walk.owner].kind if walk.owner != TOP else ""
    is_method, body = around in ("extension", "trait"), node.child_by_field_name("body")
    flags = ABSTRACT if around == "trait" and body is None else 0
    name = node.child_by_field_name("name") or node
    if b"async" in walk.source[node.start_byte : name.start_byte].split():
        flags |= ASYNC
    index = define_item(walk, node, "method" if is_method else "function", flags)
    definition = walk.definitions[index]
    outer = walk.enter(index, local=True)
    _read_generics(walk, index, node, is_function=True)
    definition.parameters = parameters = _read_parameters(
        walk, node.child_by_field_name("parameters")
    )
    if is_method:
        has_self = definition.parameters[:1] and definition.parameters[0].name == "self"
        definition.flags |= RECEIVER if has_self else STATIC
    definition.type = walk.visit_as(node.child_by_field_name("return_type"), TYPE)
    saved, walk.body_start = walk.body_start, walk.free_count()
    if body:
        constants.bind_parameters(walk, index, [p.name if p.type else "" for p in parameters])
        value = visit_items(walk, body)
        definition.value = value if definition.type else UNKNOWN
    walk.body_start = saved
    walk.leave(outer)
    return UNKNOWN


def _read_parameters(walk: RustExtractor, node: Node | None) -> tuple[Parameter, ...]:
    found: list[Parameter] = []
    flags = 0
    for item in walk.parts(node):
        kind, pattern = item.type, item.child_by_field_name("pattern")
        if kind == "attribute_item":
            flags = OPTIONAL if walk.attribute_name(item) == "cfg" else flags
            continue
        declared = walk.visit_as(item.child_by_field_name("type"), TYPE)
        if kind == "self_parameter" or (pattern and pattern.type == "self"):
            walk.scope["self"] = walk.term(SELF)
            found.append(Parameter("self", declared))
        else:
            bind_pattern(walk, pattern, declared)
            name = walk.text(pattern) if pattern and pattern.type == "identifier" else ""
            found.append(Parameter(name, declared, REST if kind == "variadic_parameter" else flags))
        flags = 0
    return tuple(found)


@on("macro_definition")
def visit_macro_rules(walk: RustExtractor, node: Node) -> int:
    outer = walk.enter(define_item(walk, node, "macro", WRAPPED), local=False)
    saved = walk.guard, walk.inherited
    walk.guard, walk.inherited = GUARDED, WRAPPED | CONDITIONAL
    for rule in node.named_children:
        if expansion := rule.child_by_field_name("right"):
            read_macro_template(walk, expansion)
    walk.guard, walk.inherited = saved
    walk.leave(outer)
    return UNKNOWN
