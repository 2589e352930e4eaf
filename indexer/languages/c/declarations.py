"""C: structs, enums, typedefs, variables and functions."""

import re

from tree_sitter import Node

from ...facts import (
    CALL,
    DECLARATION,
    DEFINITION,
    HIDDEN,
    IMPORT,
    LOCAL,
    NAME,
    READ,
    REST,
    SPREAD,
    STATIC,
    TEST,
    TOP,
    TYPE,
    UNKNOWN,
    WRAPPED,
    Import,
    Kind,
    Parameter,
)
from ..common.extractor import on
from .declarators import Declarator, declarator
from .expressions import read_initializer
from .extractor import CExtractor
from .macros import read_words
from .types import base_type, derived_type, read_parameters

_TAGS: dict[str, Kind] = {
    "struct_specifier": "struct",
    "union_specifier": "struct",
    "class_specifier": "class",
    "enum_specifier": "enum",
}
_EXTERN = re.compile(rb'\bextern\b(?!\s*"")')
_CONSTANT = re.compile(rb"\bconst(?:expr)?\b[^*]*$")
_MACRO_WORD = re.compile(rb"\b[A-Za-z_]\w*")


@on("struct_specifier", "union_specifier", "enum_specifier", role=True)
def visit_tagged(walk: CExtractor, node: Node, role: int = READ, alias: Node | None = None) -> int:
    name, body = node.child_by_field_name("name"), node.child_by_field_name("body")
    if body is None:
        if node.parent and node.parent.type in ("translation_unit", "declaration_list"):
            return declare_forward(walk, name)
        return walk.visit_as(name, role or TYPE)
    owner, kind = walk.owner, _TAGS[node.type]
    name = walk.qualify(name or alias)
    if name is None and kind == "enum":
        _define_enumerators(walk, body, UNKNOWN)
        return walk.builtin("int")
    if name:
        index = walk.declare(name, kind, node, walk.access)
        own = walk.apply(walk.term(DEFINITION, index), ())
    else:
        index = walk.define(None, "object", node)
        own = walk.term(DEFINITION, index)
    if kind == "enum" and walk.is_scoped_enum(node):
        outer = walk.enter(index, local=False)
        _define_enumerators(walk, body, own, "variant")
        walk.leave(outer)
    elif kind == "enum":
        _define_enumerators(walk, body, own)
    else:
        outer, access = walk.enter(index, local=False), walk.access
        walk.members(index, node, body)
        walk.leave(outer)
        walk.access = access
    walk.owner = owner
    return own


def declare_forward(walk: CExtractor, name: Node | None) -> int:
    """`struct x;` lets this file and its includers name a type that they do not include."""
    if name is None or name.type != "type_identifier":
        return UNKNOWN
    term = walk.site(NAME, walk.text(name), name.start_point[0] + 1, IMPORT)
    walk.imports.append(Import(walk.text(name), term, walk.owner, HIDDEN))
    return walk.apply(walk.name_at(walk.text(name), 0, TYPE), ())


def _define_enumerators(walk: CExtractor, body: Node, own: int, kind: Kind = "constant") -> None:
    for item in body.named_children:
        if name := item.child_by_field_name("name"):
            index = walk.declare(name, kind, item, walk.access)
            walk.definitions[index].type = own
            walk.visit(item.child_by_field_name("value"))


@on("type_definition")
def visit_typedef(walk: CExtractor, node: Node) -> int:
    """`typedef struct x {...} x` and `typedef struct {...} x` are one symbol each."""
    written = node.child_by_field_name("type")
    declared = [declarator(inner) for inner in node.children_by_field_name("declarator")]
    base = None
    if written and written.type in _TAGS:
        tag = written.child_by_field_name("name")
        plain = next((found.name for found in declared if not found.layers), None)
        if written.child_by_field_name("body"):
            base = visit_tagged(walk, written, alias=plain)
        else:
            base = declare_forward(walk, tag) or None
        if taken := tag or plain:
            declared = [d for d in declared if d.name and d.name.text != taken.text]
    owner = walk.owner
    for name, layers, _ in declared:
        walk.owner = index = walk.declare(name, "type", node, walk.access)
        base = walk.visit_as(written, TYPE) if base is None else base
        walk.definitions[index].type = derived_type(walk, base, layers)
        walk.owner = owner
    return UNKNOWN


@on("declaration", "field_declaration")
def visit_declaration(walk: CExtractor, node: Node) -> int:
    written = node.child_by_field_name("type")
    declared = [declarator(inner) for inner in node.children_by_field_name("declarator")]
    base = None
    if written and written.type in _TAGS:
        name, body = written.child_by_field_name("name"), written.child_by_field_name("body")
        if not declared and not body:
            return declare_forward(walk, name)
        if body and not declared and not name and written.type != "enum_specifier":
            return walk.descend(body)  # its fields are those of the struct around it
        base = walk.visit(written) if body else None
    for found in declared:
        if found.name is None:
            walk.visit(found.value)
        elif walk.is_function(found):
            _define_prototype(walk, node, found, base)
        elif walk.local:
            base = _read_local_variable(walk, node, found, base)
        else:
            base = _define_variable(walk, node, found, base)
    return UNKNOWN


def _read_local_variable(
    walk: CExtractor, node: Node, found: Declarator, base: int | None
) -> int | None:
    if walk.read_construction(node, found):
        return base
    if base is None:
        base = base_type(walk, node)
    declared = derived_type(walk, base, found.layers)
    written = found.value or node.child_by_field_name("value")  # in a condition, for one
    if found.name and (written or not walk.says(_EXTERN, node, found.name)):
        walk.scope[walk.text(found.name)] = declared
    value = read_initializer(walk, written, declared)
    if found.name and not base:
        walk.bind(found.name, value)
    return base


def _define_variable(walk: CExtractor, node: Node, found: Declarator, base: int | None) -> int:
    owner, in_type = walk.owner, walk.in_type
    value = found.value or node.child_by_field_name("default_value")
    flags = walk.linkage(node, found.name)
    if not value and (flags & STATIC or walk.says(_EXTERN, node, found.name)):
        flags |= DECLARATION
    name = walk.qualify(found.name)
    kind = "constant" if walk.says(_CONSTANT, node, name) else "variable"
    kind = "field" if in_type or walk.owner != owner else kind
    walk.owner = index = walk.define(name, kind, node, flags)
    if base is None:
        base = base_type(walk, node)
    definition = walk.definitions[index]
    definition.type = derived_type(walk, base, found.layers)
    definition.value = read_initializer(walk, value, definition.type)
    walk.owner = owner
    return base


def _define_prototype(walk: CExtractor, node: Node, found: Declarator, base: int | None) -> None:
    in_function = walk.local
    outer = walk.enter(walk.owner, local=False)
    if in_function:  # it still declares one of the file's
        while walk.owner != TOP and walk.definitions[walk.owner].kind != "namespace":
            walk.owner = walk.definitions[walk.owner].parent
    _read_signature(walk, node, found, DECLARATION, base)
    walk.leave(outer)


@on("function_definition")
def visit_function(walk: CExtractor, node: Node) -> int:
    if head := walk.macro_heads.get(node.start_byte):
        return _define_macro_function(walk, node, *head)
    found = declarator(node.child_by_field_name("declarator"))
    if walk.local or found.name is None or not walk.is_function(found):
        # Such as a loop that a macro opens: `FOR_EACH(item, list) { ... }`.
        body = node.child_by_field_name("body")
        read_words(walk, walk.masked, node.start_byte, body.start_byte if body else node.end_byte)
        return walk.visit(body)
    outer = walk.enter(walk.owner, local=False)
    _read_signature(walk, node, found, 0, None)
    walk.body(node)
    walk.leave(outer)
    return UNKNOWN


def _read_signature(
    walk: CExtractor, node: Node, found: Declarator, flags: int, base: int | None
) -> None:
    """Define a function and make it the owner, with its parameters in scope."""
    walk.owner = index = walk.define_callable(node, found, flags)
    if base is None:
        base = base_type(walk, node)
    definition = walk.definitions[index]
    definition.type = derived_type(walk, base, found.layers[:-1])
    definition.parameters = read_parameters(walk, found.function)
    definition.type = definition.type or walk.trailing_type(found.function)


def _define_macro_function(walk: CExtractor, node: Node, start: int, end: int) -> int:
    """A body that a macro opens, as in `TEST(Suite, Name)`, is named by its arguments."""
    macro, *words = _MACRO_WORD.findall(walk.masked.text, start, end)
    is_test, line = b"TEST" in macro, walk.masked.line_at(start)
    outer = walk.enter(walk.owner, local=False)
    if is_test and len(words) == 2:
        walk.extend(words.pop(0).decode(), node)
    may_be_named = len(words) == 1 and not is_test
    flags = TEST if is_test else 0
    if not may_be_named:
        flags |= LOCAL
    walk.owner = walk.define(None, "function", node, WRAPPED | flags)
    definition = walk.definitions[walk.owner]
    definition.name = words[0].decode() if words else ""
    call = walk.site(NAME, macro.decode(), line, CALL)
    walk.terms[call].flags |= SPREAD
    if may_be_named:  # Only the macro can tell whether that word is the function's name.
        definition.value, definition.parameters = call, (Parameter("", flags=REST),)
    walk.body(node)
    walk.leave(outer)
    return UNKNOWN
