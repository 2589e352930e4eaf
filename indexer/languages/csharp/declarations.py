"""C#: types and their members. An indexer is a method named `this`."""

from tree_sitter import Node

from ...facts import (
    ABSTRACT,
    ASYNC,
    DECLARATION,
    DECORATE,
    EXTENDS,
    FUNCTION,
    INHERIT,
    LOCAL,
    OVERRIDE,
    PARTIAL,
    PRIVATE,
    STATIC,
    TEST,
    TOP,
    TYPE,
    UNKNOWN,
    WRITE,
    Definition,
    Kind,
    Parameter,
)
from ..common.extractor import first_value, on
from .expressions import read_parameters, with_arguments
from .extractor import CSharpExtractor

_TYPES: dict[str, Kind] = {
    "class_declaration": "class",
    "record_declaration": "class",
    "struct_declaration": "struct",
    "interface_declaration": "interface",
    "enum_declaration": "enum",
}
_MODIFIERS = {
    "static": STATIC,
    "const": STATIC,
    "abstract": ABSTRACT,
    "async": ASYNC,
    "override": OVERRIDE,
    "partial": PARTIAL,
}
_SHARING = frozenset(("public", "protected", "internal"))
_TESTS = ("Test", "TestCase", "TestCaseSource", "Fact", "Theory", "TestMethod", "DataTestMethod")


@on("attribute")
def visit_attribute(walk: CSharpExtractor, node: Node) -> int:
    term = walk.visit_as(node.child_by_field_name("name"), DECORATE)
    arguments: list[tuple[str, int]] = []
    for argument in walk.parts(node.children[-1]) if node.child_count > 1 else ():
        parts = walk.parts(argument)
        if len(parts) > 1 and argument.children[1].type == "=":
            walk.member(term, parts[0], WRITE)
        arguments.append((walk.text(parts[0]) if len(parts) > 1 else "", walk.scoped(*parts[-1:])))
    walk.annotate(term, arguments)
    return term


def _read_modifiers(walk: CSharpExtractor, node: Node) -> int:
    """Visit the owner's attributes, for the flags that they and its modifiers give."""
    flags, is_shared = 0, False
    for part in node.named_children:
        if (kind := part.type) == "modifier":
            word = walk.text(part)
            flags, is_shared = flags | _MODIFIERS.get(word, 0), is_shared or word in _SHARING
        elif kind == "attribute_list":
            names = [walk.names[walk.visit(attribute)] for attribute in walk.parts(part)]
            flags |= TEST if any(name in _TESTS for name in names) else 0
        elif kind == "explicit_interface_specifier":
            walk.visit_as(part.children[0], TYPE)
            flags |= OVERRIDE
    parent = walk.definitions[walk.owner].parent
    in_class = parent != TOP and walk.definitions[parent].kind in ("class", "struct")
    return flags | (PRIVATE if in_class and not is_shared else 0)


def _read_generics(walk: CSharpExtractor, index: int, node: Node) -> None:
    parts = node.named_children
    if _in_extension(walk, index):
        parts = [*walk.parts(walk.extension), *parts]
    lists = [walk.parts(part) for part in parts if part.type == "type_parameter_list"]
    names = [walk.text(p.children[-1]) for listed in lists for p in listed if p.child_count]
    if not names:
        return
    walk.add_generics(index, names)
    bounds = {
        walk.text(clause[0]): walk.union([walk.written(bound) for bound in clause[1:]])
        for part in parts
        if part.type == "type_parameter_constraints_clause" and (clause := walk.parts(part))
    }
    walk.definitions[index].generics = tuple([bounds.get(name, UNKNOWN) for name in names])


@on(*_TYPES)
def visit_type_declaration(walk: CSharpExtractor, node: Node) -> int:
    name, parts = node.child_by_field_name("name"), {p.type: p for p in node.named_children}
    index = walk.define(name, _TYPES[node.type], node)
    definition, outer = walk.definitions[index], walk.enter(index, local=False)
    definition.flags |= _read_modifiers(walk, node)
    _read_generics(walk, index, node)
    if listed := parts.get("parameter_list"):
        parameters, bound = read_parameters(walk, listed)
        walk.primary_constructor(name, listed, parameters)
        if node.type != "record_declaration":
            walk.scope.update(bound)
        else:
            for item, (_, declared) in zip(walk.parts(listed), bound, strict=False):
                field = walk.define(item.child_by_field_name("name"), "field", item)
                walk.definitions[field].type = declared
    if definition.kind == "enum":
        definition.bases = (walk.builtin("Enum"),)
    else:
        _read_bases(walk, definition, parts.get("base_list"))
    walk.visit(node.child_by_field_name("body"))
    if definition.kind == "struct" and all(c.parameters for c in walk.constructors_of(index)):
        walk.primary_constructor(None, name or node, ())  # every struct has a default
    walk.leave(outer)
    return UNKNOWN


def _read_bases(walk: CSharpExtractor, definition: Definition, listed: Node | None) -> None:
    """A primary constructor may pass arguments to the first base, as in `class A(x) : B(x)`."""
    for base in walk.parts(listed):
        written, arguments = base, None
        if base.type == "primary_constructor_base_type":
            written, arguments = base.children[0], base.children[-1]
        elif base.type == "argument_list":
            written, arguments = None, base
        if written:
            definition.bases += (walk.visit_as(written, INHERIT),)
        if arguments:
            with_arguments(walk, walk.base_construction(first_value(definition.bases)), arguments)


@on("extension_declaration")
def visit_extension_block(walk: CSharpExtractor, node: Node) -> int:
    outer, walk.extension = walk.extension, node
    walk.visit(walk.parts(node)[-1])
    walk.extension = outer
    return UNKNOWN


def _extension_receiver(walk: CSharpExtractor, index: int) -> tuple[Parameter, ...]:
    """What a member of an `extension` block takes first, as `this` does in the older form."""
    if not _in_extension(walk, index):
        return ()
    for part in walk.parts(walk.extension):
        if part.type == "receiver_parameter" and (name := part.child_by_field_name("name")):
            walk.scope[walk.text(name)] = declared = walk.written(part)
            if not walk.definitions[index].flags & STATIC:
                return (Parameter(walk.text(name), declared),)
    return ()


def _in_extension(walk: CSharpExtractor, index: int) -> bool:
    return bool(walk.extension) and walk.definitions[index].kind in ("method", "field")


@on("delegate_declaration")
def visit_delegate(walk: CSharpExtractor, node: Node) -> int:
    index = walk.define(node.child_by_field_name("name"), "type", node)
    definition, outer = walk.definitions[index], walk.enter(index, local=False)
    definition.flags |= _read_modifiers(walk, node)
    _read_generics(walk, index, node)
    taken = [value for _, value in read_parameters(walk, node.child_by_field_name("parameters"))[1]]
    definition.type = walk.term(FUNCTION, walk.written(node), tuple(taken))
    walk.leave(outer)
    return UNKNOWN


def _abstract_if_bare(walk: CSharpExtractor, node: Node) -> int:
    in_interface = walk.owner != TOP and walk.definitions[walk.owner].kind == "interface"
    return ABSTRACT if in_interface and not node.child_by_field_name("body") else 0


@on(
    *("method_declaration", "constructor_declaration", "destructor_declaration"),
    *("operator_declaration", "conversion_operator_declaration", "indexer_declaration"),
    "local_function_statement",
)
def visit_method(walk: CSharpExtractor, node: Node) -> int:
    name = node.child_by_field_name("name") or next(
        (part for part in node.children if part.type in ("this", "operator")), None
    )
    kind = "constructor" if node.type == "constructor_declaration" else "method"
    # Nothing can call a finalizer, and it must not hide its class.
    flags = LOCAL if node.type == "destructor_declaration" else _abstract_if_bare(walk, node)
    read_function(walk, walk.define(name, kind, node, flags), node)
    return UNKNOWN


def read_function(walk: CSharpExtractor, index: int, node: Node) -> None:
    definition, outer = walk.definitions[index], walk.enter(index, local=True)
    field = node.child_by_field_name
    definition.flags |= _read_modifiers(walk, node)
    if definition.kind == "constructor" and definition.flags & STATIC:
        definition.kind, definition.flags = "method", definition.flags | LOCAL
    if definition.flags & PARTIAL and not field("body"):
        definition.flags |= DECLARATION
    _read_generics(walk, index, node)
    definition.parameters, bound = read_parameters(walk, listed := field("parameters"))
    for first in walk.parts(listed)[:1]:
        definition.flags |= EXTENDS if "this" in map(walk.text, first.children) else 0
    if receiver := _extension_receiver(walk, index):
        definition.flags |= EXTENDS | STATIC
        definition.parameters = receiver + definition.parameters
    definition.type = walk.written(node, "returns") or walk.written(node)
    walk.scope.update(bound)
    if definition.kind == "constructor":
        _read_constructor_initializer(walk, node)
    if accessors := field("accessors"):
        walk.scope["value"] = definition.type
    walk.function_body(definition, accessors, field("body"), field("value"))
    walk.leave(outer)


def _read_constructor_initializer(walk: CSharpExtractor, constructor: Node) -> None:
    """Its `: this(...)` or `: base(...)`."""
    for part in constructor.named_children:
        if part.type == "constructor_initializer":
            words = [word for word in part.children if not word.is_extra]
            if len(words) > 2:
                _colon, keyword, *_, arguments = words
                call = walk.delegation(keyword, to_base=keyword.type == "base")
                with_arguments(walk, call, arguments)


@on("property_declaration", "event_declaration", "enum_member_declaration")
def visit_property(walk: CSharpExtractor, node: Node) -> int:
    field, is_variant = node.child_by_field_name, node.type == "enum_member_declaration"
    flags = 0
    if is_variant:
        flags = STATIC
    elif not field("value"):
        flags = _abstract_if_bare(walk, node)
    index = walk.define(field("name"), "variant" if is_variant else "field", node, flags)
    definition, outer = walk.definitions[index], walk.enter(index, local=True)
    definition.flags |= _read_modifiers(walk, node)
    if walk.extension:
        _read_generics(walk, index, node)
        _extension_receiver(walk, index)
    walk.scope["value"] = definition.type = walk.written(node)
    walk.function_body(definition, field("accessors"), field("value"))
    walk.leave(outer)
    return UNKNOWN


@on("field_declaration", "event_field_declaration")
def visit_fields(walk: CSharpExtractor, node: Node) -> int:
    owner, flags, declared = walk.owner, 0, UNKNOWN
    for listed in [part for part in node.named_children if part.type == "variable_declaration"]:
        declarators = [part.children for part in walk.parts(listed)[1:] if part.child_count]
        for position, parts in enumerate(declarators):
            walk.owner = index = walk.define(parts[0], "field", node)
            if not position:
                flags, declared = _read_modifiers(walk, node), walk.written(listed)
            walk.definitions[index].flags, walk.definitions[index].type = flags, declared
            value = parts[-1] if len(parts) > 2 else None
            walk.definitions[index].value = walk.visit_expecting(value, declared)
            walk.owner = owner
    return UNKNOWN
