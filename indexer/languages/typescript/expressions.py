"""TypeScript and JavaScript: expressions that define nothing."""

from tree_sitter import Node

from ...facts import (
    ASSUMED,
    AWAIT,
    AWAITED,
    BOUND,
    CALL,
    CONSTRUCT,
    DECORATE,
    GUARDED,
    IMPORT,
    MEMBER,
    MODULE,
    READ,
    SPREAD,
    SUPER,
    TUPLE,
    UNION,
    UNKNOWN,
    WRITE,
)
from ..common import constants
from ..common.extractor import on
from .angular import read_inline_template
from .extractor import TypeScriptExtractor
from .narrowing import narrow
from .types import element_of, indexed_member


@on("this")
def visit_this(walk: TypeScriptExtractor, node: Node) -> int:
    return walk.this


@on("super", role=True)
def visit_super(walk: TypeScriptExtractor, node: Node, role: int = READ) -> int:
    if role == CALL:
        return walk.site(BOUND, "super", node.start_point[0] + 1, CONSTRUCT, walk.base)
    return walk.term(SUPER)


@on("subscript_expression", role=True)
def visit_subscript(walk: TypeScriptExtractor, node: Node, role: int = READ) -> int:
    parts = walk.parts(node)
    whole, index = walk.visit(parts[0]), parts[-1]
    if index.type == "string" and (name := walk.text(index)[1:-1]).isidentifier():
        return walk.site(MEMBER, name, index.start_point[0] + 1, role, whole)
    return walk.with_role(indexed_member(walk, whole, index) if len(parts) > 1 else UNKNOWN, role)


@on("parenthesized_expression", "non_null_expression", "sequence_expression", role=True)
def visit_last_inside(walk: TypeScriptExtractor, node: Node, role: int = READ) -> int:
    *before, last = walk.parts(node) or [None]
    for part in before:
        walk.visit(part)
    return walk.visit_as(last, role)


@on("instantiation_expression", role=True)
def visit_instantiation(walk: TypeScriptExtractor, node: Node, role: int = READ) -> int:
    first, *rest = node.named_children
    value = walk.visit_as(first, role)
    for part in rest:
        walk.visit(part)
    return value


@on("as_expression", "satisfies_expression")
def visit_cast(walk: TypeScriptExtractor, node: Node) -> int:
    inner, *written = walk.parts(node)
    if not written and inner.type == "array":  # as const
        items = walk.visit_parts(inner)
        return constants.listed(walk, items, inner, walk.term(TUPLE, arguments=tuple(items)))
    declared = walk.visit(written[0]) if written else UNKNOWN
    value = walk.visit_expecting(inner, declared)
    return constants.holding(walk, declared, value) if node.type == "as_expression" else value


@on("type_assertion")
def visit_old_cast(walk: TypeScriptExtractor, node: Node) -> int:
    parts = node.named_children
    declared, value = walk.union(walk.visit_parts(parts[0])), walk.visit(parts[-1])
    return declared or value


@on("call_expression")
def visit_call(walk: TypeScriptExtractor, node: Node) -> int:
    parts = node.named_children
    callee, passed = parts[0], parts[-1]
    kind = callee.type
    if kind == "import" or (kind == "identifier" and walk.text(callee) == "require"):
        if module := _loaded_module(walk, passed):
            if kind == "import" and node.parent and node.parent.type == "arrow_function":
                # Whoever is given `() => import("./Page")` most likely uses the main value.
                main = walk.site(MEMBER, "default", node.start_point[0] + 1, READ, module)
                walk.terms[main].flags |= ASSUMED | GUARDED
            return module if kind == "import" else walk.step(module, "exports", IMPORT)
    elif kind == "await_expression" and callee.named_child_count:
        # The grammar reads `await f<T>()` as `(await f)<T>()`.
        return _mark_awaited(walk, _read_call(walk, callee.named_children[-1], CALL, node, passed))
    return _read_call(walk, callee, CALL, node if len(parts) > 2 else None, passed)


def _loaded_module(walk: TypeScriptExtractor, arguments: Node) -> int:
    """The module that `require` or `import()` names, if it is written out."""
    for first in walk.parts(arguments)[:1]:
        if first.type in ("string", "template_string") and first.named_child_count == 1:
            return walk.module(walk.text(first)[1:-1], first)
    return UNKNOWN


@on("new_expression")
def visit_new(walk: TypeScriptExtractor, node: Node) -> int:
    callee = node.child_by_field_name("constructor")
    return _read_call(walk, callee, CONSTRUCT, node, node.child_by_field_name("arguments"))


def _read_call(
    walk: TypeScriptExtractor,
    callee: Node | None,
    role: int,
    typed: Node | None,
    passed: Node | None,
) -> int:
    call = walk.visit_as(callee, role)
    if typed is not None:
        written = typed.child_by_field_name("type_arguments")
        walk.terms[call].type_arguments = tuple(walk.visit_parts(written))
    if passed is None:
        return call
    values, flags = passed.named_children, 0
    if passed.type != "arguments":  # a tagged template
        values, flags = [passed], SPREAD
    for value in values:
        kind = value.type
        if kind == "comment":
            values = walk.parts(passed)
        elif kind == "spread_element":
            flags = SPREAD
    return walk.pass_arguments(call, values, (), flags)


@on("decorator")
def visit_decorator(walk: TypeScriptExtractor, node: Node) -> int:
    for inner in walk.parts(node):
        walk.visit_as(inner, READ if inner.type == "call_expression" else DECORATE)
        if walk.source.startswith(b"Component(", inner.start_byte):
            read_inline_template(walk, inner)
    return UNKNOWN


@on("await_expression")
def visit_await(walk: TypeScriptExtractor, node: Node) -> int:
    parts = walk.parts(node)
    value = walk.visit(parts[0]) if parts else UNKNOWN
    if walk.terms[value].op == MODULE:
        return value
    if parts and parts[0].type == "call_expression":
        return _mark_awaited(walk, value)
    return value and walk.term(AWAIT, value)


def _mark_awaited(walk: TypeScriptExtractor, call: int) -> int:
    walk.mark_call(call, AWAITED)
    return walk.term(AWAIT, call)


@on("binary_expression")
def visit_binary(walk: TypeScriptExtractor, node: Node) -> int:
    left, right = node.child_by_field_name("left"), node.child_by_field_name("right")
    first, operator = walk.visit(left), walk.operator(node)
    if operator == "&&":
        scope = narrow(walk, left)
        value = walk.visit(right)
        walk.scope = scope
        return value
    second = walk.visit(right)
    if operator == "||" or operator == "??":
        return walk.union((first, second))
    if operator != "+":
        return UNKNOWN
    is_text = walk.builtin("String") in (walk.type_of(first), walk.type_of(second))
    return constants.joined(
        walk, (first, second), node, walk.builtin("String") if is_text else UNKNOWN
    )


@on("ternary_expression")
def visit_ternary(walk: TypeScriptExtractor, node: Node) -> int:
    condition = node.child_by_field_name("condition")
    walk.visit(condition)
    scope = narrow(walk, condition)
    value = walk.visit(node.child_by_field_name("consequence"))
    walk.scope = scope
    return walk.union((value, walk.visit(node.child_by_field_name("alternative"))))


@on("string")
def visit_string(walk: TypeScriptExtractor, node: Node) -> int:
    return constants.string(walk, node, walk.builtin("String"))


@on("template_string")
def visit_template(walk: TypeScriptExtractor, node: Node) -> int:
    return constants.string(
        walk, node, walk.builtin("String"), ("string_fragment", "escape_sequence")
    )


@on("template_substitution")
def visit_substitution(walk: TypeScriptExtractor, node: Node) -> int:
    return walk.last_value(node)


@on("true", "false")
def visit_truth(walk: TypeScriptExtractor, node: Node) -> int:
    return constants.truth(walk, node)


@on("array")
def visit_array(walk: TypeScriptExtractor, node: Node) -> int:
    items = walk.visit_parts(node)
    typed = walk.builtin("Array", walk.union(map(walk.type_of, items)))
    return constants.listed(walk, items, node, typed)


@on("spread_element")
def visit_spread(walk: TypeScriptExtractor, node: Node) -> int:
    return element_of(walk, visit_last_inside(walk, node))


@on("augmented_assignment_expression")
def visit_assignment(walk: TypeScriptExtractor, node: Node) -> int:
    left = node.child_by_field_name("left")
    target = walk.visit_as(left, WRITE)
    right = node.child_by_field_name("right")
    is_typed = right is not None and right.kind_id in walk.lambda_ids
    value = walk.visit_expecting(right, target if is_typed else UNKNOWN)
    if node.type == "assignment_expression":
        constants.assign(walk, target, value)
    if left is not None and left.type == "identifier":
        _assign(walk, walk.text(left), value)
        if walk.operator(node) == "+=":
            constants.append_to(walk, left, value)
    return value


def _assign(walk: TypeScriptExtractor, name: str, value: int) -> None:
    """Add to the values that a variable which started empty may hold."""
    held = walk.scope.get(name, walk.top_values.get(name))
    if value and held in walk.open_values:
        add_value(walk, held, value)


def open_value(walk: TypeScriptExtractor) -> int:
    """The value of a variable that starts empty: whatever is assigned to it anywhere."""
    walk.open_values.add(held := walk.term(UNION))
    return held


def add_value(walk: TypeScriptExtractor, held: int, value: int) -> None:
    term = walk.terms[held]
    if len(term.arguments) < 6 and value not in (held, *term.arguments):
        term.arguments += (value,)


@on("update_expression")
def visit_update(walk: TypeScriptExtractor, node: Node) -> int:
    walk.visit_as(node.child_by_field_name("argument"), WRITE)
    return UNKNOWN
