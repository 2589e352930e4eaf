"""TypeScript and JavaScript: functions and their parameters."""

from collections.abc import Callable

from tree_sitter import Node

from ...facts import (
    ASYNC,
    CALLBACK,
    DECLARATION,
    DEFINITION,
    FUNCTION,
    OPTIONAL,
    READ,
    REST,
    UNKNOWN,
    WHOLE,
    Parameter,
)
from ..common import constants
from ..common.extractor import on
from .extractor import TypeScriptExtractor
from .jsx import define_props, is_component
from .patterns import bind_parameter
from .types import INDEXED, read_type_parameters

FUNCTIONS = ("arrow_function", "function_expression", "generator_function")


@on("function_declaration", "generator_function_declaration", "function_signature")
def visit_function_declaration(walk: TypeScriptExtractor, node: Node) -> int:
    flags = DECLARATION if node.type == "function_signature" else 0
    index = walk.declare(node.child_by_field_name("name"), "function", node, flags)
    read_function(walk, index, node, node)
    return UNKNOWN


def read_function(
    walk: TypeScriptExtractor,
    index: int,
    node: Node,
    whole: Node,
    this: int = UNKNOWN,
    expected: int = UNKNOWN,
) -> None:
    """Fill in a definition from its signature and body."""
    index, this = walk.begin_function(index, whole, this)
    definition = walk.definitions[index]
    walk.passed_to = (expected, WHOLE) if expected else None
    definition.parameters, definition.type, definition.value, flags = _read_callable(
        walk, node, whole, index, this
    )
    definition.flags |= flags


@on(*FUNCTIONS)
def visit_lambda(walk: TypeScriptExtractor, node: Node) -> int:
    if node.type != "arrow_function" and (name := node.child_by_field_name("name")):
        passed_to, outer = walk.passed_to, walk.enter(walk.owner, local=True)
        index = walk.declare(name, "function", node)
        read_function(walk, index, node, node, expected=expected_type(walk, passed_to))
        walk.leave(outer)
        return walk.term(DEFINITION, index)
    parameters, declared, value, _ = _read_callable(walk, node, node, None, UNKNOWN)
    return walk.lambda_value([parameter.type for parameter in parameters], declared or value)


def expected_type(walk: TypeScriptExtractor, passed_to: tuple[int, int] | None) -> int:
    """The type that the place of a function or an object literal asks for."""
    if passed_to is None:
        return UNKNOWN
    place, position = passed_to
    return place if position == WHOLE else walk.term(CALLBACK, place, (position, WHOLE))


def _read_callable(
    walk: TypeScriptExtractor, node: Node, whole: Node, index: int | None, this: int
) -> tuple[tuple[Parameter, ...], int, int, int]:
    """Its parameters, its declared result, what it returns, and its flags."""
    passed = walk.callback_types()
    saved = walk.this, walk.returns, walk.function_scope, walk.guard
    outer = walk.enter(walk.owner if index is None else index, local=True)
    walk.function_scope, walk.guard = walk.scope, 0 if index is not None else walk.guard
    if node.type != "arrow_function":
        walk.this = this
    read_type_parameters(walk, node, index)
    documented = walk.documented_signature(whole, index)
    body, since = node.child_by_field_name("body"), walk.free_count()
    parameters = _bind_parameters(walk, node, documented, passed, has_body=body is not None)
    if index is not None and body is not None:
        constants.bind_parameters(walk, index, [parameter.name for parameter in parameters])
    written = node.child_by_field_name("return_type")
    if body is None and written is None:
        written = node.child_by_field_name("type")
    declared = walk.visit(written)
    if "return" in documented:
        declared = declared or documented["return"].type
    value, flags = UNKNOWN, 0
    if body is not None:
        walk.returns = declared
        value, flags = _read_body(walk, node, body, since)
    walk.this, walk.returns, walk.function_scope, walk.guard = saved
    walk.leave(outer)
    return tuple(parameters), declared, value, flags


def _bind_parameters(
    walk: TypeScriptExtractor,
    node: Node,
    documented: dict[str, Parameter],
    passed: Callable[[int], int],
    has_body: bool,
) -> list[Parameter]:
    """A parameter's value is of its written type, or else what is passed, or else its default."""
    parameters: list[Parameter] = []
    for item, pattern, parameter in _read_parameters(walk, node):
        position = len(parameters)
        if documented and (told := documented.get(parameter.name or str(position))):
            parameter.type = parameter.type or told.type
            parameter.flags |= told.flags
        if not position and not parameter.type and has_body and is_component(walk, node):
            parameter.type = passed(0) or define_props(walk, pattern)
        parameters.append(parameter)
        value = parameter.type
        if has_body:
            default = walk.visit(item.child_by_field_name("value")) if parameter.flags else UNKNOWN
            if parameter.flags & REST:
                value = walk.builtin("Array", value)
            bind_parameter(
                walk, item, pattern, constants.holding(walk, value or passed(position), default)
            )
        elif parameter.name:  # for `typeof`
            walk.scope[parameter.name] = value
    return parameters


def _read_body(walk: TypeScriptExtractor, node: Node, body: Node, since: int) -> tuple[int, int]:
    if body.type == "statement_block":
        known = len(walk.scope)
        walk.descend(body)
        if len(walk.scope) > known:
            walk.hoist(since)
        value = walk.union(walk.results)
    else:
        value = walk.visit_expecting(body, walk.returns)
    if node.type == "arrow_function":
        words = [node.children[0].type]
    else:
        words = [part.type for part in node.children]
    if "*" in words:
        return walk.builtin("Generator"), 0
    if "async" in words:
        return constants.holding(walk, walk.builtin("Promise", value), value), ASYNC
    return value, 0


def _read_parameters(walk: TypeScriptExtractor, node: Node) -> list[tuple[Node, Node, Parameter]]:
    """Each parameter's node and pattern, with what it declares."""
    listed = node.child_by_field_name("parameters")
    if listed is None:
        only = node.child_by_field_name("parameter")
        return [(only, only, Parameter(walk.text(only)))] if only else []
    found: list[tuple[Node, Node, Parameter]] = []
    handlers = walk.handlers
    for item in listed.named_children:
        parts = item.named_children
        if len(parts) == 2 and parts[1].type == "type_annotation":  # the usual form
            pattern, written = parts[0], parts[1].named_children
            is_plain = len(written) == 1 and written[0].type != "member_expression"
            inner = written[0] if is_plain else parts[1]
            declared, default = handlers[inner.kind_id](walk, inner), None
        elif (pattern := item.child_by_field_name("pattern")) is None:
            continue
        elif len(parts) == 1:
            declared, default = UNKNOWN, None
        else:
            declared = walk.visit(item.child_by_field_name("type"))
            default = item.child_by_field_name("value")
        kind, flags = pattern.type, 0
        if kind == "this":
            walk.this = declared
            continue
        if kind == "rest_pattern" and pattern.named_child_count:
            pattern = pattern.named_children[-1]
            declared, kind, flags = walk.step(declared, INDEXED, READ), pattern.type, REST
        elif default or item.type == "optional_parameter":
            flags = OPTIONAL
        name = walk.text(pattern) if kind == "identifier" else ""
        found.append((item, pattern, Parameter(name, declared, flags)))
    return found


@on("function_type")
def visit_function_type(walk: TypeScriptExtractor, node: Node) -> int:
    scope, this = walk.scope, walk.this
    if node.child_by_field_name("type_parameters"):
        walk.scope = scope.copy()
        read_type_parameters(walk, node, None)
    parameters = tuple([parameter.type for _, _, parameter in _read_parameters(walk, node)])
    result = walk.visit(node.child_by_field_name("return_type"))
    walk.scope, walk.this = scope, this
    return walk.term(FUNCTION, result, parameters)
