"""Kotlin: functions and properties. An extension's receiver is its first parameter, `this`."""

from tree_sitter import Node

from ...facts import (
    ABSTRACT,
    BY_NAME,
    EXTENDS,
    KEYWORD_ONLY,
    OPTIONAL,
    PROPERTY,
    REST,
    TOP,
    UNKNOWN,
    Definition,
    Kind,
    Parameter,
)
from ..common.extractor import on
from .declarations import read_generics, read_modifiers
from .expressions import bind_variable, with_arguments
from .extractor import KotlinExtractor
from .types import type_in


def _is_in_type(walk: KotlinExtractor) -> bool:
    return walk.owner != TOP and not walk.local


def _is_in_interface(walk: KotlinExtractor) -> bool:
    return _is_in_type(walk) and walk.definitions[walk.owner].kind == "interface"


@on("function_declaration", "secondary_constructor")
def visit_function(walk: KotlinExtractor, node: Node) -> int:
    parts, saved = walk.by_kind(node), (walk.receivers, walk.receiver_tuple)
    body = parts.get("function_body") or parts.get("statements")
    kind = "method" if _is_in_type(walk) else "function"
    flags = ABSTRACT if _is_in_interface(walk) and not body else 0
    index = walk.declare(parts.get("simple_identifier"), kind, node, flags)
    definition = walk.definitions[index]
    if "constructor" in parts and walk.owner != TOP:
        definition.kind, definition.name = "constructor", walk.definitions[walk.owner].name
        definition.line = parts["constructor"].start_point[0] + 1
    outer = walk.enter(index, local=True)
    definition.flags |= read_modifiers(walk, parts)
    read_generics(walk, index, parts)
    _read_receiver(walk, definition, parts)
    definition.parameters += _read_parameters(walk, parts.get("function_value_parameters"))
    modifiers = walk.text(parts["modifiers"]).split() if "modifiers" in parts else ()
    if "override" in modifiers or "actual" in modifiers:  # defaults are declared elsewhere
        for parameter in definition.parameters:
            parameter.flags |= OPTIONAL
    definition.type = type_in(walk, node)
    if call := parts.get("constructor_delegation_call"):
        word = call.children[0]
        with_arguments(walk, walk.delegation(word, word.type == "super"), call.named_children)
    definition.value = _read_body(walk, definition, body)
    walk.leave(outer)
    walk.receivers, walk.receiver_tuple = saved
    return UNKNOWN


def _read_receiver(walk: KotlinExtractor, definition: Definition, parts: dict[str, Node]) -> None:
    if receiver := parts.get("receiver_type"):
        definition.flags |= EXTENDS
        definition.parameters = (Parameter("this", walk.visit(receiver)),)
        walk.push_receiver(definition.parameters[0].type, definition.name)


def _read_body(walk: KotlinExtractor, definition: Definition, body: Node | None) -> int:
    """Visit a body, for its value if it is `= value`."""
    value = walk.function_body(definition, *walk.parts(body))
    return value if body and body.child_count and body.children[0].type == "=" else UNKNOWN


def _read_parameters(walk: KotlinExtractor, node: Node | None) -> tuple[Parameter, ...]:
    """Bind them too. A parameter's modifiers and default stand beside it."""
    found: list[Parameter] = []
    flags = 0
    for item in walk.parts(node):
        if item.type == "parameter_modifiers":
            flags = REST | BY_NAME if "vararg" in walk.text(item).split() else 0
            walk.descend(item)
        elif item.type == "parameter":
            name, declared = walk.text(item.children[0]), type_in(walk, item)
            is_late = any(before.flags & REST for before in found)
            found.append(Parameter(name, declared, KEYWORD_ONLY if is_late else flags))
            walk.scope[name] = walk.builtin("_Array", declared) if flags else declared
            flags = 0
        elif found:
            found[-1].flags |= OPTIONAL
            walk.visit_expecting(item, found[-1].type)
    return tuple(found)


@on("anonymous_function")
def visit_anonymous_function(walk: KotlinExtractor, node: Node) -> int:
    parts, scope, walk.scope = walk.by_kind(node), walk.scope, walk.scope.copy()
    types = [found.type for found in _read_parameters(walk, parts.get("function_value_parameters"))]
    declared, result = type_in(walk, node), walk.lambda_body([], parts.get("function_body"))
    walk.scope = scope
    return walk.lambda_value(types, declared or result)


@on("property_declaration")
def visit_property(walk: KotlinExtractor, node: Node) -> int:
    parts = walk.by_kind(node)
    target = parts.get("variable_declaration") or parts.get("multi_variable_declaration")
    if target is None:
        return walk.descend(node)
    if walk.local:
        declared = type_in(walk, target)
        value = _initial_value(walk, parts, declared)
        if declared:
            walk.scope[walk.text(target.children[0])] = declared
        else:
            bind_variable(walk, target, value)
        return UNKNOWN
    kind: Kind = "field" if _is_in_type(walk) else "variable"
    name = walk.by_kind(target).get("simple_identifier")
    flags = ABSTRACT if _is_in_interface(walk) and "getter" not in parts else 0
    walk.last_property = index = walk.define(name, kind, node, flags)
    definition, saved = walk.definitions[index], (walk.receivers, walk.receiver_tuple)
    walk.scope.pop(definition.name, None)
    outer = walk.enter(index, local=True)
    definition.flags |= read_modifiers(walk, parts)
    read_generics(walk, index, parts)
    _read_receiver(walk, definition, parts)
    if definition.parameters:
        definition.kind = "method" if kind == "field" else "function"
        definition.flags |= PROPERTY
    definition.type = type_in(walk, target)
    scope, walk.scope = walk.scope, walk.scope | walk.primary_parameters
    definition.value = _initial_value(walk, parts, definition.type)
    walk.scope = scope
    for accessor in (parts.get("getter"), parts.get("setter")):
        _read_accessor(walk, definition, accessor)
    walk.leave(outer)
    walk.receivers, walk.receiver_tuple = saved
    return UNKNOWN


def _initial_value(walk: KotlinExtractor, parts: dict[str, Node], declared: int) -> int:
    if delegate := parts.get("property_delegate"):
        made = walk.last_value(delegate)
        # A library's delegate mostly gives its one type argument, as `by inject<Bank>()` does.
        written = walk.terms[made].type_arguments
        return walk.union([walk.step(made, "getValue"), *(written if len(written) == 1 else ())])
    value = parts["="].next_named_sibling if "=" in parts else None
    while value is not None and value.is_extra:
        value = value.next_named_sibling
    return walk.visit_expecting(value, declared)


def _read_accessor(walk: KotlinExtractor, definition: Definition, node: Node | None) -> None:
    if node is None:
        return
    parts, held = walk.by_kind(node), definition.type or definition.value
    walk.scope["field"] = held
    if parameter := parts.get("parameter_with_optional_type"):
        bind_variable(walk, parameter, held)
    value = _read_body(walk, definition, parts.get("function_body"))
    if node.type == "getter":
        definition.type, definition.value = definition.type or type_in(walk, node), held or value
        definition.flags &= ~ABSTRACT


@on("getter", "setter")
def visit_accessor(walk: KotlinExtractor, node: Node) -> int:
    """One on a line of its own follows its property as a sibling."""
    if walk.last_property == TOP:
        return walk.descend(node)
    definition, saved = walk.definitions[walk.last_property], (walk.receivers, walk.receiver_tuple)
    definition.end = max(definition.end, node.end_point[0] + 1)
    outer = walk.enter(walk.last_property, local=True)
    if definition.parameters:
        walk.push_receiver(definition.parameters[0].type, definition.name)
    _read_accessor(walk, definition, node)
    walk.leave(outer)
    walk.receivers, walk.receiver_tuple = saved
    return UNKNOWN
