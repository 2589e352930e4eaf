"""Swift: imports, types, functions and properties.

A labelled parameter is a keyword-only one under its label, and stands after those without labels.
"""

from tree_sitter import Node

from ...facts import (
    ABSTRACT,
    ASYNC,
    BOUND,
    CLASS_OF,
    CONDITIONAL,
    DECORATE,
    EXPORTED,
    FUNCTION,
    HIDDEN,
    INHERIT,
    KEYWORD_ONLY,
    LOCAL,
    NAME,
    OPTIONAL,
    OVERRIDE,
    POSITIONAL_ONLY,
    PRIVATE,
    REST,
    SELF,
    SPREAD,
    STATIC,
    TEST,
    TOP,
    TYPE_KINDS,
    UNKNOWN,
    WRAPPED,
    Import,
    Kind,
    Parameter,
)
from ..common.extractor import on
from .calls import distinct_labels, mark_awaited
from .extractor import SwiftExtractor
from .patterns import bind_pattern
from .types import visit_last_part

_MODIFIERS = {"private": PRIVATE, "fileprivate": PRIVATE, "override": OVERRIDE}
_MODIFIERS |= {"static": STATIC, "class": STATIC}
_TYPE_KINDS: dict[str, Kind] = {
    "struct": "struct",
    "enum": "enum",
    "protocol": "interface",
    "extension": "extension",
}
_BODIES = ("computed_property", "willset_didset_block")
_HEADER = ("modifiers", "attribute", "type_parameters", "type_constraints", "throws")


@on("import_declaration")
def visit_import(walk: SwiftExtractor, node: Node) -> int:
    """Names are found across a module, so an import only records which modules are seen."""
    path = [part for part in walk.parts(node) if part.type == "identifier"]
    if path and (name := path[0].child(0)):
        flags = HIDDEN | (EXPORTED if "@_exported" in walk.text(node) else 0)
        if flags & EXPORTED:
            walk.keys.add("_exported")
        walk.imports.append(Import("*", walk.module(walk.text(name), name), TOP, flags))
    return UNKNOWN


def _define_with_modifiers(walk: SwiftExtractor, name: Node | None, kind: Kind, node: Node) -> int:
    """Define something, with what its modifiers and attributes say."""
    around = walk.definitions[walk.owner] if walk.owner != TOP else None
    flags = CONDITIONAL if walk.is_conditional(node) else 0
    if around and around.kind == "extension":
        flags |= around.flags & PRIVATE
    elif around and around.kind == "interface" and "optional" not in walk.text(node).split():
        flags |= ABSTRACT
    index = walk.declare(name, kind, node, flags)
    definition, first = walk.definitions[index], node.child(0)
    outer = walk.enter(index, walk.local)
    for modifier in walk.parts(first) if first and first.type == "modifiers" else ():
        definition.flags |= _MODIFIERS.get(walk.text(modifier), 0)
        if modifier.type == "attribute":
            definition.flags |= _read_attribute(walk, modifier)
    walk.leave(outer)
    return index


def _read_attribute(walk: SwiftExtractor, node: Node) -> int:
    """The language's own attributes are in lower case; wrappers and macros are not."""
    name, *arguments = walk.parts(node) or [node]
    text = walk.text(name)
    if not text[:1].isupper() or text in ("MainActor", "Sendable"):
        return 0
    applied = walk.visit_as(name, DECORATE)
    walk.terms[applied].flags |= SPREAD
    for argument in arguments:
        if argument.type != "simple_identifier":
            walk.visit(argument)
    return TEST if text == "Test" else WRAPPED


def _read_generics(walk: SwiftExtractor, index: int, parts: list[Node]) -> None:
    declared = [
        inner
        for part in parts
        if part.type == "type_parameters"
        for parameter in walk.parts(part)
        if (inner := walk.parts(parameter))
    ]
    names = [walk.text(inner[0]).removeprefix("each ") for inner in declared]
    walk.add_generics(index, names)
    bounds = [[walk.visit(part) for part in inner[1:]] for inner in declared]
    constraints = [c for p in parts if p.type == "type_constraints" for c in walk.parts(p)]
    for constraint in [inner for outer in constraints for inner in walk.parts(outer)]:
        if subject := constraint.child_by_field_name("constrained_type"):
            name, bound = walk.text(subject), visit_last_part(walk, constraint)
            if name in names:
                bounds[names.index(name)].append(bound)
            elif name == "Self":
                walk.scope["self"] = walk.union((walk.term(SELF), bound))
            else:
                walk.scope[name] = bound
    definition = walk.definitions[index]
    definition.generics = tuple([walk.union(found) for found in bounds])
    if definition.kind in TYPE_KINDS:  # its extensions know them by name
        for inner, name in zip(declared, names, strict=True):
            walk.definitions[walk.define(inner[0], "type", inner[0])].type = walk.scope[name]


@on("class_declaration", "protocol_declaration")
def visit_type_declaration(walk: SwiftExtractor, node: Node) -> int:
    name = node.child_by_field_name("name")
    keyword = node.child_by_field_name("declaration_kind")
    kind = _TYPE_KINDS.get(keyword.type if keyword else "", "class")
    index = _define_with_modifiers(walk, name, kind, node)
    definition, parts = walk.definitions[index], walk.parts(node)
    if kind == "extension":
        definition.type = named = walk.visit(name)
        while named and not walk.names[named]:
            named = walk.terms[named].target
        definition.name = walk.names[named]
    outer = walk.enter(index, local=False)
    walk.scope.pop("self", None)
    _read_generics(walk, index, parts)
    bases = [
        p.child_by_field_name("inherits_from") for p in parts if p.type == "inheritance_specifier"
    ]
    definition.bases = tuple(filter(None, [walk.visit_as(base, INHERIT) for base in bases]))
    walk.visit(node.child_by_field_name("body"))
    members = [found for found in walk.definitions[index:] if found.parent == index]
    if kind == "struct" and all(found.kind != "constructor" for found in members):
        memberwise = walk.define(None, "constructor", name or node, LOCAL)
        walk.definitions[memberwise].parameters = definition.parameters
    walk.leave(outer)
    return UNKNOWN


@on("typealias_declaration", "associatedtype_declaration")
def visit_alias(walk: SwiftExtractor, node: Node) -> int:
    parts = walk.parts(node)
    name = next((part for part in parts if part.type == "type_identifier"), None)
    index = _define_with_modifiers(walk, name, "type", node)
    outer = walk.enter(index, walk.local)
    _read_generics(walk, index, parts)
    types = [walk.visit(part) for part in parts if part != name and part.type not in _HEADER]
    walk.definitions[index].type = walk.union(types)
    walk.leave(outer)
    return UNKNOWN


@on("enum_entry")
def visit_cases(walk: SwiftExtractor, node: Node) -> int:
    index = TOP
    for part in walk.parts(node):
        if part.type == "simple_identifier":
            index = _define_with_modifiers(walk, part, "variant", node)
        elif part.type == "enum_type_parameters" and index != TOP:
            outer = walk.enter(index, local=False)
            walk.definitions[index].parameters = _associated_values(walk, part)
            walk.leave(outer)
    return UNKNOWN


def _associated_values(walk: SwiftExtractor, node: Node) -> tuple[Parameter, ...]:
    """In their written order, which patterns go by."""
    found: list[Parameter] = []
    label, is_default = "", False
    for child in node.children:
        if child.type == ",":
            label, is_default = "", False
        elif child.type == "=" and found:
            found[-1].flags |= OPTIONAL
            is_default = True
        elif is_default or child.is_extra or not child.is_named:
            walk.visit(child)
        elif child.type == "simple_identifier":
            label = label or walk.text(child)
        elif child.type == "wildcard_pattern":
            label = "_"
        elif child.type != "type_modifiers":
            flags = POSITIONAL_ONLY if label in ("", "_") else KEYWORD_ONLY
            found.append(Parameter(label, walk.visit(child), flags))
    return tuple(found)


@on("function_declaration", "protocol_function_declaration", "init_declaration")
@on("subscript_declaration", "deinit_declaration")
def visit_function(walk: SwiftExtractor, node: Node) -> int:
    children = node.children
    kinds = [child.type for child in children]
    keyword = next((c for c in children if c.type in ("subscript", "deinit")), None)
    is_member = not walk.local and walk.owner != TOP
    kind = "constructor" if "init" in kinds else "method" if is_member else "function"
    index = _define_with_modifiers(walk, keyword or node.child_by_field_name("name"), kind, node)
    definition = walk.definitions[index]
    definition.flags |= (ASYNC if "async" in kinds else 0) | (STATIC if "class" in kinds else 0)
    outer = walk.enter(index, local=True)
    _read_generics(walk, index, children)
    definition.parameters = _read_parameters(walk, children, has_labels=keyword is None)
    body = children[-1] if kinds[-1] in ("function_body", "computed_property") else None
    for child in children[kinds.index("->") :] if "->" in kinds else ():
        if child != body and child.type not in _HEADER:
            definition.type = walk.visit(child) or definition.type
    _read_body(walk, body, definition.type, definition.flags)
    walk.leave(outer)
    return UNKNOWN


def _read_parameters(
    walk: SwiftExtractor, children: list[Node], has_labels: bool
) -> tuple[Parameter, ...]:
    """A default value is not inside its parameter's node: it follows it, after a `=`."""
    found: list[Parameter] = []
    names: dict[str, int] = {}  # bound last, since a default value cannot use them
    is_default = False
    for child in children:
        if child.type == "parameter":
            found += _read_parameter(walk, child, has_labels, names)
        elif child.type == "=" and found:
            found[-1].flags |= OPTIONAL
        elif is_default:
            walk.visit_expecting(child, found[-1].type)
        is_default = child.type == "=" and bool(found)
    walk.scope |= names
    labelled = [parameter for parameter in found if parameter.flags & KEYWORD_ONLY]
    labels = distinct_labels(parameter.name for parameter in labelled)
    for parameter, label in zip(labelled, labels, strict=True):
        parameter.name = label
    return (*[p for p in found if not p.flags & KEYWORD_ONLY], *labelled)


def _read_parameter(
    walk: SwiftExtractor, node: Node, has_labels: bool, names: dict[str, int]
) -> list[Parameter]:
    """A variadic one with a label counts as two: its first argument, and the rest."""
    words = [walk.text(part) for part in walk.parts(node) if part.type == "simple_identifier"]
    label, name = (words[0], words[-1]) if words else ("_", "_")
    declared = visit_last_part(walk, node)
    is_labelled = label != "_" and (has_labels or len(words) > 1)
    is_variadic = walk.text(node).endswith("...")
    names[name] = walk.builtin("Array", declared) if is_variadic else declared
    if walk.terms[declared].op == FUNCTION and "@autoclosure" in walk.text(node):
        declared = walk.terms[declared].target
    if not is_labelled:
        return [Parameter(name, declared, REST if is_variadic else POSITIONAL_ONLY)]
    if is_variadic:
        return [
            Parameter(label, declared, KEYWORD_ONLY | OPTIONAL),
            Parameter(name, declared, REST),
        ]
    return [Parameter(label, declared, KEYWORD_ONLY)]


def _read_body(walk: SwiftExtractor, node: Node | None, result: int, flags: int) -> None:
    saved, walk.result = walk.result, result
    if flags & STATIC:
        walk.scope["self"] = walk.term(CLASS_OF, walk.term(SELF))
    since = len(walk.terms)
    walk.visit(node)
    walk.result = saved
    # A local function may be called before it is written.
    later = {name: -term for name, term in walk.scope.items() if -term > since}
    if not later:
        return
    for index in range(since, len(walk.terms)):
        if (term := walk.terms[index]).op == NAME and walk.names[index] in later:
            term.op, term.target = BOUND, later[walk.names[index]]


@on("property_declaration", "protocol_property_declaration")
def visit_properties(walk: SwiftExtractor, node: Node) -> int:
    bindings: list[list[Node]] = []
    for part in walk.parts(node):
        if part.type == "pattern":
            bindings.append([part])
        elif bindings:
            bindings[-1].append(part)
    first = len(walk.terms)
    for pattern, *rest in bindings:
        name = pattern.child_by_field_name("bound_identifier")
        if walk.local or name is None:
            declared, value = _type_and_value(walk, rest, 0)
            bind_pattern(walk, pattern.children, declared or value, binds=True)
        else:
            _define_property(walk, node, name, rest)
    if walk.source.startswith(b"async", node.start_byte):
        mark_awaited(walk, first)
    return UNKNOWN


def _define_property(walk: SwiftExtractor, node: Node, name: Node, rest: list[Node]) -> None:
    words = walk.source[node.start_byte : name.start_byte].split()
    holder = walk.definitions[walk.owner] if walk.owner != TOP else None
    kind = "constant" if b"let" in words else "variable"
    index = _define_with_modifiers(walk, name, "field" if holder else kind, node)
    definition = walk.definitions[index]
    outer = walk.enter(index, local=True)
    definition.type, definition.value = _type_and_value(walk, rest, definition.flags)
    walk.leave(outer)
    is_stored = not definition.flags & STATIC and all(p.type != "computed_property" for p in rest)
    has_value = node.child_by_field_name("value") is not None
    if holder and holder.kind == "struct" and is_stored and not (has_value and b"let" in words):
        is_optional = has_value or definition.flags & (WRAPPED | CONDITIONAL)
        is_optional = is_optional or any(walk.text(part).endswith(("?", "!")) for part in rest)
        flags = KEYWORD_ONLY | (OPTIONAL if is_optional else 0)
        holder.parameters += (Parameter(definition.name, definition.type, flags),)


def _type_and_value(walk: SwiftExtractor, parts: list[Node], flags: int) -> tuple[int, int]:
    """The declared type and the value of a variable."""
    declared = value = UNKNOWN
    for part in parts:
        if part.type == "type_annotation":
            declared = walk.visit(part)
        elif part.type in _BODIES:
            walk.scope |= dict.fromkeys(("newValue", "oldValue"), declared or value)
            _read_body(walk, part, declared, flags)
        else:
            value = walk.visit_expecting(part, declared)
    return declared, value
