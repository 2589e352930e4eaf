"""C: types as they are written, and lists of parameters."""

import re

from tree_sitter import Node

from ...facts import CONST, FUNCTION, GENERIC, NAME, OPTIONAL, READ, REST, TYPE, UNKNOWN, Parameter
from ..common.extractor import on
from .declarators import declarator
from .extractor import CExtractor

_CONST = re.compile(rb"const\b")
_PARAMETER_FLAGS = {
    "optional_parameter_declaration": OPTIONAL,
    "variadic_parameter_declaration": REST,
}


@on("primitive_type", "sized_type_specifier")
def visit_primitive(walk: CExtractor, node: Node) -> int:
    return walk.builtin(walk.text(node).rpartition(" ")[2])


@on("type_identifier", role=True)
def visit_type_name(walk: CExtractor, node: Node, role: int = READ) -> int:
    name = walk.text(node)
    bound = walk.scope.get(name, -1)
    if bound >= 0 and walk.terms[bound].op != GENERIC:  # as in `struct list *list`
        return walk.site(NAME, name, node.start_point[0] + 1, role or TYPE)
    return walk.name(node, role or TYPE)


@on("type_descriptor")
def visit_type_descriptor(walk: CExtractor, node: Node) -> int:
    written, inner = node.child_by_field_name("type"), node.child_by_field_name("declarator")
    if inner is None and written and written.type == "type_identifier":
        bound = walk.scope.get(walk.text(written), -1)
        if bound >= 0:  # the grammar takes the `(x)` of `(x) & y` for a cast
            return bound
    return derived_type(walk, base_type(walk, node), declarator(inner).layers)


def base_type(walk: CExtractor, declaration: Node) -> int:
    """The type before a declarator, marked if `const` stands beside it."""
    written = declaration.child_by_field_name("type")
    base = walk.visit_as(written, TYPE)
    if written and walk.terms[base].line:
        start, end = declaration.start_byte, written.end_byte + len(" const ")
        if _CONST.search(walk.masked.code, start, end):
            walk.terms[base].flags |= CONST
    return base


def derived_type(walk: CExtractor, base: int, layers: list[Node]) -> int:
    """The type that pointers, arrays and lists of parameters make of another."""
    for layer in layers:
        kind = layer.type
        if kind.endswith("function_declarator"):
            scope, walk.scope = walk.scope, walk.scope.copy()
            types = [parameter.type for parameter in read_parameters(walk, layer)]
            walk.scope = scope
            base = walk.term(FUNCTION, base, tuple(types))
            continue
        is_array = kind.endswith("array_declarator")
        if is_array:
            walk.visit(layer.child_by_field_name("size"))
        if walk.names[base] == "char" and "reference" not in kind:
            base = walk.builtin("_text")
        elif is_array:
            base = walk.builtin("_array", base)
    return base


def read_parameters(walk: CExtractor, function: Node | None) -> tuple[Parameter, ...]:
    """Their names go into the current scope."""
    listed = function and function.child_by_field_name("parameters")
    found: list[Parameter] = []
    for item in listed.named_children if listed else ():
        kind = item.type
        if kind == "identifier":  # the types follow the list, as before C89
            walk.scope[walk.text(item)] = UNKNOWN
            found.append(Parameter(walk.text(item)))
        elif item.child_by_field_name("type"):
            name, layers, _ = declarator(item.child_by_field_name("declarator"))
            declared = derived_type(walk, base_type(walk, item), layers)
            walk.visit(item.child_by_field_name("default_value"))
            if name:
                walk.scope[walk.text(name)] = declared
            elif not layers and walk.names[declared] == "void":
                continue
            flags = _PARAMETER_FLAGS.get(kind, 0)
            found.append(Parameter(walk.text(name) if name else "", declared, flags))
    written = walk.masked.code[listed.start_byte : listed.end_byte - 1] if listed else b""
    if written.rstrip().endswith(b"..."):
        found.append(Parameter("", flags=REST))
    return tuple(found)
