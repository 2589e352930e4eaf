"""TypeScript and JavaScript: object literals and object types, which are nameless types."""

from typing import NamedTuple

from tree_sitter import Node

from ...facts import DEFINITION, EXPORTED, HIDDEN, LOCAL, READ, TOP, UNKNOWN, WHOLE, Import
from ..common import constants
from ..common.extractor import on
from .classes import METHODS, MODIFIERS, define_member, initialize, read_members
from .expressions import visit_last_inside
from .extractor import TypeScriptExtractor
from .functions import FUNCTIONS, expected_type, read_function
from .types import LOCAL_TYPE, visit_wrapped_type

_DATA = ("string", "number", "true", "false", "null", "undefined", "regex")
_NAMES = ("identifier", "shorthand_property_identifier")


def define_nameless(walk: TypeScriptExtractor, node: Node) -> int:
    return walk.define(None, "object", node, LOCAL if walk.local else 0)


@on("object_type", "constructor_type")
def visit_object_type(walk: TypeScriptExtractor, node: Node) -> int:
    parts = walk.parts(node)
    if not parts:
        return UNKNOWN
    if parts[0].type == "index_signature":
        for clause in parts[0].named_children:
            if clause.type == "mapped_type_clause":
                return _mapped_type(walk, parts[0], clause)
    owner = walk.owner
    index = walk.owner = define_nameless(walk, node)
    if node.type == "object_type":
        read_members(walk, node, 0)
    else:
        read_function(walk, walk.define_as("new()", "method", node), node, node, walk.this)
    walk.owner = owner
    return walk.term(DEFINITION, index)


def _mapped_type(walk: TypeScriptExtractor, item: Node, clause: Node) -> int:
    """One over `keyof T` has the members of T."""
    scope, walk.scope = walk.scope, walk.scope.copy()
    name, *rest = clause.named_children
    walk.scope[LOCAL_TYPE + walk.text(name)] = UNKNOWN
    source = UNKNOWN
    for part in rest:
        is_keys = part.type == "index_type_query"
        found = visit_wrapped_type(walk, part) if is_keys else walk.visit(part)
        source = source or (found if is_keys else UNKNOWN)
    value = walk.visit(item.child_by_field_name("type"))
    walk.scope = scope
    return source or walk.builtin("Record", UNKNOWN, value)


class _Literal(NamedTuple):
    """An object literal that is being visited."""

    definition: int
    around: int  # the owner of the code around it
    expected: int  # the type that its place asks for
    is_local_argument: bool


@on("object")
def visit_object_literal(walk: TypeScriptExtractor, node: Node) -> int:
    """Inside a function, plain data and what is only handed to a call define no fields."""
    passed_to, walk.passed_to = walk.passed_to, None
    is_declared = passed_to is not None and passed_to[1] == WHOLE
    is_local_argument = walk.local and passed_to is not None and not is_declared
    owner = walk.owner
    skips_data = walk.local or (owner != TOP and walk.definitions[owner].kind == "field")
    index = walk.owner = define_nameless(walk, node)
    literal = _Literal(index, owner, expected_type(walk, passed_to), is_local_argument)
    bases: list[int] = []
    entries: list[tuple[str | None, int]] = []
    for item in node.named_children:
        kind = item.type
        if kind == "pair":
            key, *_, value = item.named_children
            if skips_data and value.type in _DATA and key.type != "computed_property_name":
                walk.owner = owner
                held = walk.visit(value)
            else:
                held = _read_entry(walk, literal, item, key, value)
            entries.append((_key_text(walk, key), held))
        elif kind == "method_definition":
            key = item.child_by_field_name("name")
            entries.append((_key_text(walk, key), _read_entry(walk, literal, item, key, item)))
        elif kind == "shorthand_property_identifier":
            entries.append((walk.text(item), _read_entry(walk, literal, item, None, item)))
        else:
            walk.owner = owner
            if kind == "spread_element":
                bases.insert(0, visit_last_inside(walk, item))
                entries.append((None, UNKNOWN))
            else:
                walk.visit(item)
    walk.owner = owner
    if is_declared:
        bases.append(literal.expected)
    walk.definitions[index].bases = tuple(bases)
    return constants.mapping(walk, entries, node, walk.term(DEFINITION, index))


def _key_text(walk: TypeScriptExtractor, key: Node | None) -> str | None:
    if key is None or key.type == "computed_property_name":
        return None
    return walk.text(key).strip("\"'")


def _read_entry(
    walk: TypeScriptExtractor, literal: _Literal, item: Node, key: Node | None, value: Node
) -> int:
    """Returns the entry's value. It leaves `walk.owner` changed."""
    kind, walk.owner = value.type, literal.definition
    if kind == "method_definition" or kind in FUNCTIONS:
        return _define_literal_method(walk, key, item, value, literal.definition, literal.expected)
    if kind in _NAMES and walk.scope.get(walk.text(value), -1) < 0:
        walk.owner = literal.around
        return add_literal_alias(walk, key or value, value, literal.definition)
    if literal.is_local_argument:
        walk.owner = literal.around
        if key and key.type == "computed_property_name":
            walk.visit(key)
        return walk.visit_expecting(value, _expected_member(walk, literal.expected, key, value))
    field = define_member(walk, key or value, "field", item)
    expected = _expected_member(walk, literal.expected, key, value)
    if walk.local:  # The calls in it belong to the function around it.
        walk.owner = literal.around
        walk.definitions[field].value = walk.visit_expecting(value, expected)
    else:
        initialize(walk, field, item, None, value, "method", expected=expected)
    return walk.definitions[field].value


def _expected_member(
    walk: TypeScriptExtractor, expected: int, key: Node | None, value: Node
) -> int:
    is_typed = expected and key and (value.kind_id in walk.lambda_ids or value.type in METHODS)
    return walk.step(expected, walk.text(key), READ) if key and is_typed else UNKNOWN


def _define_literal_method(
    walk: TypeScriptExtractor, key: Node | None, item: Node, value: Node, holder: int, expected: int
) -> int:
    words = walk.source[item.start_byte : key.start_byte].split() if key else ()
    flags = MODIFIERS.get(words[0], 0) if words else 0
    index = define_member(walk, key, "method", item, flags)
    read_function(
        walk, index, value, item, walk.own(holder), _expected_member(walk, expected, key, value)
    )
    return walk.term(DEFINITION, index)


def add_literal_alias(walk: TypeScriptExtractor, key: Node, value: Node, holder: int) -> int:
    """`{ run }` and `{ start: run }` hand out `run` itself, as an export does."""
    term = walk.name(value)
    if key.type == "computed_property_name":
        walk.descend(key)
    else:
        walk.imports.append(Import(walk.text(key).strip("\"'"), term, holder, EXPORTED | HIDDEN))
    return term
