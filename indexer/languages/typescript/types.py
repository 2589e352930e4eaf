"""TypeScript: types. One that the compiler computes is taken for the types it is made from."""

from collections.abc import Sequence

from tree_sitter import Node

from ...facts import AWAIT, BOUND, CALL, CONSTRUCT, NAME, READ, TUPLE, TYPE, UNKNOWN, VARIABLE
from ..common.extractor import on
from .extractor import TypeScriptExtractor

INDEXED = "[]()"  # the member that gives `x[i]`
LOCAL_TYPE = "<"  # begins its key in a scope, since a value may have the same name
PRIMITIVES = {"string": "String", "number": "Number", "boolean": "Boolean"}
_SAME_MEMBERS = frozenset(
    ("Partial", "Required", "Readonly", "Omit", "Pick", "NonNullable", "NoInfer", "Exclude")
)
_WRAPPERS = ("type_annotation", "opting_type_annotation", "omitting_type_annotation", "constraint")
_WRAPPERS += ("adding_type_annotation", "type_predicate_annotation", "parenthesized_type")
_WRAPPERS += ("readonly_type", "optional_type", "rest_type", "default_type", "type_query")


@on("type_identifier", role=True)
def visit_type_name(walk: TypeScriptExtractor, node: Node, role: int = TYPE) -> int:
    name = walk.source[node.start_byte : node.end_byte].decode("utf-8", "replace")
    bound = walk.scope.get(LOCAL_TYPE + name)
    if bound is not None and bound >= 0:
        return bound
    if bound is None and name in walk.scope:
        bound = walk.scope[name]
    if bound is not None and bound < 0:
        return walk.site(BOUND, name, node.start_point[0] + 1, role, -bound)
    return walk.site(NAME, name, node.start_point[0] + 1, role)


@on("nested_type_identifier", role=True)
def visit_qualified_type(walk: TypeScriptExtractor, node: Node, role: int = TYPE) -> int:
    parts = node.named_children
    return walk.member(walk.visit(parts[0]), parts[-1], role)


@on("generic_type", role=True)
def visit_generic_type(walk: TypeScriptExtractor, node: Node, role: int = TYPE) -> int:
    parts = node.named_children
    generic = walk.visit_as(parts[0], role)
    return apply_type_arguments(walk, generic, walk.visit_parts(parts[-1]))


def apply_type_arguments(walk: TypeScriptExtractor, generic: int, arguments: Sequence[int]) -> int:
    if not arguments:
        return generic
    word = walk.names[generic]
    if word in _SAME_MEMBERS or word == "Extract":
        return arguments[0]
    if word == "ReturnType" or word == "InstanceType":
        return walk.with_role(arguments[0], CALL if word == "ReturnType" else CONSTRUCT)
    if word == "Awaited":
        return walk.term(AWAIT, arguments[0])
    return walk.apply(generic, arguments) if any(arguments) else generic


@on(*_WRAPPERS)
def visit_wrapped_type(walk: TypeScriptExtractor, node: Node) -> int:
    for inner in node.named_children:
        if not inner.is_extra:
            if inner.type == "member_expression" and node.type != "type_query":
                return walk.visit_as(inner, TYPE)  # import("./x").Name
            return walk.handlers[inner.kind_id](walk, inner)
    return UNKNOWN


@on("predefined_type")
def visit_primitive(walk: TypeScriptExtractor, node: Node) -> int:
    name = PRIMITIVES.get(walk.text(node))
    return walk.builtin(name) if name else UNKNOWN


@on("this_type")
def visit_this_type(walk: TypeScriptExtractor, node: Node) -> int:
    return walk.this


@on("union_type", "intersection_type")
def visit_alternatives(walk: TypeScriptExtractor, node: Node) -> int:
    """An intersection has the members of all its sides, which is how a union is searched."""
    return walk.union(walk.visit_parts(node))


@on("array_type")
def visit_array_type(walk: TypeScriptExtractor, node: Node) -> int:
    return walk.builtin("Array", walk.visit(node.named_children[0]))


@on("tuple_type")
def visit_tuple_type(walk: TypeScriptExtractor, node: Node) -> int:
    items: list[int] = []
    for item in walk.parts(node):
        value = walk.visit(item.child_by_field_name("type") or item)
        if item.type == "rest_type":
            value = walk.step(value, INDEXED, READ)
        items.append(value)
    return walk.term(TUPLE, arguments=tuple(items))


@on("lookup_type")
def visit_lookup_type(walk: TypeScriptExtractor, node: Node) -> int:
    parts = walk.parts(node)
    return indexed_member(walk, walk.visit(parts[0]), parts[-1])


def indexed_member(walk: TypeScriptExtractor, whole: int, index: Node) -> int:
    if index.type in ("literal_type", "number", "string"):
        text = walk.text(index)
        if text.isdecimal() and len(text) < 4:
            return walk.item(whole, int(text))
        return walk.step(whole, text[1:-1] or INDEXED, READ)
    walk.visit(index)
    return walk.step(whole, INDEXED, READ)


def element_of(walk: TypeScriptExtractor, iterable: int) -> int:
    return walk.item(walk.step(iterable, "[Symbol.iterator]"), 0)


@on("conditional_type")
def visit_conditional_type(walk: TypeScriptExtractor, node: Node) -> int:
    scope, walk.scope = walk.scope, walk.scope.copy()
    branches = walk.visit_parts(node)[2:]
    walk.scope = scope
    return walk.union(branches)


@on("infer_type")
def visit_infer_type(walk: TypeScriptExtractor, node: Node) -> int:
    name, *bound = node.named_children
    walk.scope[LOCAL_TYPE + walk.text(name)] = walk.visit(bound[-1]) if bound else UNKNOWN
    return UNKNOWN


@on("type_predicate")
def visit_type_predicate(walk: TypeScriptExtractor, node: Node) -> int:
    return walk.builtin("TypeGuard", walk.visit(node.child_by_field_name("type")))


def read_type_parameters(walk: TypeScriptExtractor, node: Node, index: int | None) -> None:
    """Bind those of a definition or, without one, of a lambda or function type."""
    listed = node.child_by_field_name("type_parameters")
    if listed is None:
        return
    declared = [item.named_children for item in listed.named_children if not item.is_extra]
    declared = [parts for parts in declared if parts]
    keys = [LOCAL_TYPE + walk.text(parts[0]) for parts in declared]
    if index is None:
        walk.scope.update([(key, walk.term(VARIABLE)) for key in keys])
    else:
        walk.add_generics(index, keys)
    bounds: list[int] = []
    for key, parts in zip(keys, declared, strict=True):
        # The constraint, or else the default.
        known = [found for part in parts[1:] if (found := walk.visit(part))]
        bounds.append(known[0] if known else UNKNOWN)
        if index is None:
            walk.terms[walk.scope[key]].target = bounds[-1]
    if index is not None:
        walk.definitions[index].generics = tuple(bounds)
