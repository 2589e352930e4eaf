"""Go: packages, imports, functions, variables and types."""

import re

from tree_sitter import Node

from ...facts import (
    ABSTRACT,
    DEFINITION,
    FUNCTION,
    INHERIT,
    LOCAL,
    REST,
    TUPLE,
    TYPE,
    UNKNOWN,
    Kind,
    Parameter,
)
from ..common import constants
from ..common.extractor import on
from .extractor import GoExtractor
from .statements import assigned_values

_CONSTRAINT = re.compile(rb"^//go:build (.*\S)|^// \+build (.*\S)", re.MULTILINE)
_TYPE_KINDS: dict[str, Kind] = {"struct_type": "struct", "interface_type": "interface"}
Named = list[tuple[Parameter, int]]  # each parameter, with the term that its name stands for


@on("package_clause")
def visit_package_clause(walk: GoExtractor, node: Node) -> int:
    walk.package = "".join([walk.text(name) for name in walk.parts(node)])
    if found := _CONSTRAINT.search(walk.source, 0, node.start_byte):
        walk.condition = (found[1] or found[2] or b"").decode("utf-8", "replace")
    return UNKNOWN


@on("import_spec")
def visit_import(walk: GoExtractor, node: Node) -> int:
    """A package's own name is in its files; the rules correct this guess where it is wrong."""
    if path := node.child_by_field_name("path"):
        specifier, name = walk.text(path).strip('"`'), node.child_by_field_name("name")
        module = walk.module(specifier, path)
        alias = walk.text(name) if name else walk.module_key(specifier)
        walk.add_import("*" if alias == "." else alias, module)
        walk.scope[alias] = module
    return UNKNOWN


@on("function_declaration")
def visit_function(walk: GoExtractor, node: Node) -> int:
    index = walk.declare(node.child_by_field_name("name"), "function", node)
    outer = walk.enter(index, local=True)
    _read_generics(walk, index, node)
    _read_function(walk, index, node)
    walk.leave(outer)
    return UNKNOWN


@on("method_declaration")
def visit_method(walk: GoExtractor, node: Node) -> int:
    receiver = walk.first_part(node.child_by_field_name("receiver"))
    written = receiver and receiver.child_by_field_name("type")
    if receiver is None or written is None:
        return walk.descend(node)
    extension, generics = _receiver_extension(walk, written)
    outer = walk.enter(extension, local=False)
    walk.owner = index = walk.declare(node.child_by_field_name("name"), "method", node)
    walk.local = True
    walk.scope.update(generics)
    if name := receiver.child_by_field_name("name"):
        walk.scope[walk.text(name)] = walk.definitions[extension].type
    _read_function(walk, index, node)
    walk.leave(outer)
    return UNKNOWN


def _receiver_extension(walk: GoExtractor, written: Node) -> tuple[int, dict[str, int]]:
    """The unlisted definition under which this file's methods of one type hang."""
    key = walk.text(written).lstrip("(* ")
    if key not in walk.receivers:
        while written.type in ("pointer_type", "parenthesized_type") and walk.parts(written):
            written = walk.parts(written)[0]
        name = written.child_by_field_name("type") or written
        index = walk.define(name, "extension", name, LOCAL)
        outer = walk.enter(index, local=False)
        listed = walk.parts(written.child_by_field_name("type_arguments"))
        walk.add_generics(index, names := [walk.text(item) for item in listed])
        extended = walk.name_at(walk.text(name), 0, TYPE)
        if names:
            extended = walk.apply(extended, [walk.scope[name] for name in names])
        walk.definitions[index].type = extended
        walk.receivers[key] = index, {name: walk.scope[name] for name in names}
        walk.leave(outer)
    return walk.receivers[key]


def _read_function(walk: GoExtractor, index: int, node: Node) -> None:
    parameters, result = _read_signature(walk, node)
    definition = walk.definitions[index]
    definition.parameters, definition.type = tuple(parameters), result
    if parameters:
        constants.bind_parameters(walk, index, [parameter.name for parameter in parameters])
    _read_body(walk, node)
    definition.value = walk.union(walk.results) if result else UNKNOWN


def _read_body(walk: GoExtractor, node: Node) -> None:
    if body := node.child_by_field_name("body"):
        walk.descend(body)


def _read_signature(walk: GoExtractor, node: Node) -> tuple[list[Parameter], int]:
    """The parameters and the result. Their names go into the current scope."""
    parameters = _read_parameters(walk, node.child_by_field_name("parameters"))
    written = node.child_by_field_name("result")
    results: Named = []
    if written and written.type == "parameter_list":
        results = _read_parameters(walk, written)
        types = tuple([value for _, value in results])
        result = types[0] if len(types) == 1 else walk.term(TUPLE, arguments=types)
    else:
        result = walk.visit_as(written, TYPE)
    for parameter, value in parameters + results:
        walk.scope[parameter.name] = value
    return [parameter for parameter, _ in parameters], result


def _read_parameters(walk: GoExtractor, node: Node | None) -> Named:
    found: Named = []
    for declaration in walk.parts(node):
        names = walk.parts(declaration)
        value = declared = walk.visit_as(names.pop() if names else declaration, TYPE)
        flags = REST if declaration.type == "variadic_parameter_declaration" else 0
        if flags:
            value = walk.builtin("_slice", declared)
        for name in names or [None]:
            found.append((Parameter(walk.text(name) if name else "", declared, flags), value))
    return found


@on("func_literal", "function_type")
def visit_function_value(walk: GoExtractor, node: Node) -> int:
    outer = walk.enter(walk.owner, local=True)
    parameters, result = _read_signature(walk, node)
    _read_body(walk, node)
    walk.leave(outer)
    return walk.term(FUNCTION, result, tuple([parameter.type for parameter in parameters]))


def _read_generics(walk: GoExtractor, index: int, node: Node) -> None:
    if listed := node.child_by_field_name("type_parameters"):
        declared = [
            (walk.text(name), item.child_by_field_name("type"))
            for item in walk.parts(listed)
            for name in item.children_by_field_name("name")
        ]
        walk.add_generics(index, [name for name, _ in declared])
        bounds = [walk.visit_as(bound, TYPE) for _, bound in declared]
        walk.definitions[index].generics = tuple(bounds)


@on("const_declaration")
def visit_constants(walk: GoExtractor, node: Node) -> int:
    repeated = UNKNOWN
    for spec in walk.parts(node):
        repeated = visit_variables(walk, spec, "constant", repeated)
    return UNKNOWN


@on("var_spec")
def visit_variables(
    walk: GoExtractor, node: Node, kind: Kind = "variable", repeated: int = UNKNOWN
) -> int:
    """Returns the type that a following constant without a value repeats."""
    names: list[Node] = []
    written_type = written = None
    for part in walk.parts(node):
        if (part_kind := part.type) == "identifier":
            names.append(part)
        elif part_kind == "expression_list":
            written = part
        else:
            written_type = part
    owner, first = walk.owner, len(walk.definitions)
    if not walk.local:
        for name in names:
            walk.declare(name, kind, node)
        walk.owner = first if names else owner
    declared = walk.visit_as(written_type, TYPE) if written_type else UNKNOWN
    values = assigned_values(walk, written, len(names)) if written else [repeated] * len(names)
    walk.owner = owner
    for at, value in enumerate(values):
        if walk.local:
            walk.scope[walk.text(names[at])] = constants.holding(walk, declared, value)
        elif declared or value:
            definition = walk.definitions[first + at]
            definition.type, definition.value = declared, value
    return declared or (values[0] if values else UNKNOWN)


@on("type_spec", "type_alias")
def visit_type_declaration(walk: GoExtractor, node: Node) -> int:
    written = node.child_by_field_name("type")
    kind = _TYPE_KINDS.get(written.type if written else "", "newtype")
    kind = "type" if node.type == "type_alias" else kind
    index = walk.declare(node.child_by_field_name("name"), kind, node)
    outer = walk.enter(index, local=False)
    _read_generics(walk, index, node)
    if kind == "type":
        walk.definitions[index].type = walk.visit_as(written, TYPE)
    elif written and written.type == "function_type":
        walk.owner = call = walk.define(None, "method", written)
        walk.definitions[call].name = "()"
        _read_function(walk, call, written)
    elif kind == "newtype":
        walk.definitions[index].bases = (walk.visit_as(written, TYPE),)
    elif written:
        _read_members(walk, index, written)
    walk.leave(outer)
    return UNKNOWN


@on("struct_type", "interface_type")
def visit_nameless_type(walk: GoExtractor, node: Node) -> int:
    if node.end_byte - node.start_byte <= len("interface{}") and "{}" in walk.text(node):
        return walk.builtin("any")
    index = walk.define(None, "object", node)
    outer = walk.enter(index, local=False)
    _read_members(walk, index, node)
    walk.leave(outer)
    return walk.term(DEFINITION, index)


def _read_members(walk: GoExtractor, index: int, node: Node) -> None:
    bases: list[int] = []
    is_struct = node.type == "struct_type"
    for item in walk.parts(walk.first_part(node) if is_struct else node):
        names = item.children_by_field_name("name")
        if item.type == "method_elem" and names:
            outer = walk.enter(walk.declare(names[0], "method", item, ABSTRACT), local=True)
            _read_function(walk, walk.owner, item)
            walk.keys.add(walk.text(names[0]))
            walk.leave(outer)
        elif names:
            fields = [walk.declare(name, "field", item) for name in names if name.is_named]
            walk.owner = fields[0] if fields else index
            declared = walk.visit_as(item.child_by_field_name("type"), TYPE)
            walk.owner = index
            for field in fields:
                walk.definitions[field].type = declared
        elif is_struct and (written := item.child_by_field_name("type")):
            bases.append(walk.visit_as(written, INHERIT))
            name = written.child_by_field_name("type") or written
            field = walk.declare(name.child_by_field_name("name") or name, "field", item)
            walk.definitions[field].type = bases[-1]
        else:
            bases.append(walk.visit_as(item, INHERIT if item.named_child_count == 1 else TYPE))
    walk.definitions[index].bases = tuple(filter(None, bases))
