"""TypeScript and JavaScript: expressions that define nothing, and control flow."""

from typing import ClassVar

from tree_sitter import Node

from ...facts import (
    AWAIT,
    AWAITED,
    BOUND,
    CALL,
    CONSTRUCT,
    DECORATE,
    GUARDED,
    IMPORT,
    INHERIT,
    MEMBER,
    MODULE,
    READ,
    SPREAD,
    SUPER,
    UNION,
    UNKNOWN,
    WHOLE,
    WRITE,
)
from ..common.extractor import on
from .types import Types

_EXITS = ("return_statement", "throw_statement", "continue_statement", "break_statement")


class Values(Types):
    identifiers = ("identifier", "shorthand_property_identifier")
    skipped = ("comment", "true", "false", "null", "undefined", "literal_type", "jsx_text")
    skipped += ("property_identifier", "jsx_closing_element", "import_attribute")
    literals: ClassVar[dict[str, str]] = {"string": "String", "number": "Number", "regex": "RegExp"}
    accesses = ("member_expression", "nested_identifier")
    calls = ("call_expression",)
    lambdas = ("arrow_function", "function_expression", "object")

    def __init__(self, source: bytes) -> None:
        super().__init__(source)
        self.base = UNKNOWN  # what `super(...)` calls
        self.returns = UNKNOWN  # the declared result of the function being visited
        self.open_values: set[int] = set()  # unions that assignments to a `let` add to

    def visit_expecting(self, node: Node | None, expected: int) -> int:
        """Visit a value whose place has a type, which gives functions their parameters' types."""
        if node is None:
            return UNKNOWN
        if expected and node.kind_id in self.lambda_ids:
            self.passed_to = (expected, WHOLE)
        return self.handlers[node.kind_id](self, node)

    @on("this")
    def this_(self, node: Node) -> int:
        return self.this

    @on("super", role=True)
    def super_(self, node: Node, role: int = READ) -> int:
        if role == CALL:
            return self.site(BOUND, "super", node.start_point[0] + 1, CONSTRUCT, self.base)
        return self.term(SUPER)

    @on("subscript_expression", role=True)
    def subscript(self, node: Node, role: int = READ) -> int:
        parts = self.parts(node)
        whole, index = self.visit(parts[0]), parts[-1]
        if index.type == "string" and (name := self.text(index)[1:-1]).isidentifier():
            return self.site(MEMBER, name, index.start_point[0] + 1, role, whole)
        return self.with_role(self.indexed(whole, index) if len(parts) > 1 else UNKNOWN, role)

    @on("parenthesized_expression", "non_null_expression", "sequence_expression", role=True)
    def last_inside(self, node: Node, role: int = READ) -> int:
        *before, last = self.parts(node) or [None]
        for part in before:
            self.visit(part)
        return self.visit_as(last, role)

    @on("instantiation_expression", role=True)
    def instantiation(self, node: Node, role: int = READ) -> int:
        first, *rest = node.named_children
        value = self.visit_as(first, role)
        for part in rest:
            self.visit(part)
        return value

    @on("as_expression", "satisfies_expression")
    def cast(self, node: Node) -> int:
        inner, *written = self.parts(node)
        if not written and inner.type == "array":  # as const
            return self.tuple_of(inner)
        declared = self.visit(written[0]) if written else UNKNOWN
        value = self.visit_expecting(inner, declared)
        return declared or value if node.type == "as_expression" else value

    @on("type_assertion")
    def old_cast(self, node: Node) -> int:
        parts = node.named_children
        declared, value = self.union(self.visit_parts(parts[0])), self.visit(parts[-1])
        return declared or value

    # Calls

    @on("call_expression")
    def call(self, node: Node) -> int:
        parts = node.named_children
        callee, passed = parts[0], parts[-1]
        kind = callee.type
        if kind == "import" or (kind == "identifier" and self.text(callee) == "require"):
            if module := self.loaded(passed):
                return module if kind == "import" else self.step(module, "exports", IMPORT)
        elif kind == "await_expression" and callee.named_child_count:
            # The grammar reads `await f<T>()` as `(await f)<T>()`.
            return self.awaited(self.called(callee.named_children[-1], CALL, node, passed))
        return self.called(callee, CALL, node if len(parts) > 2 else None, passed)

    def loaded(self, arguments: Node) -> int:
        """The module that `require` or `import()` names, if it is written out."""
        for first in self.parts(arguments)[:1]:
            if first.type in ("string", "template_string") and first.named_child_count == 1:
                return self.module(self.text(first)[1:-1], first)
        return UNKNOWN

    @on("new_expression")
    def new(self, node: Node) -> int:
        callee = node.child_by_field_name("constructor")
        return self.called(callee, CONSTRUCT, node, node.child_by_field_name("arguments"))

    def called(
        self, callee: Node | None, role: int, typed: Node | None, passed: Node | None
    ) -> int:
        call = self.visit_as(callee, role)
        if typed is not None:
            written = typed.child_by_field_name("type_arguments")
            self.terms[call].type_arguments = tuple(self.visit_parts(written))
        if passed is None:
            return call
        values, flags = passed.named_children, 0
        if passed.type != "arguments":  # a tagged template
            values, flags = [passed], SPREAD
        for value in values:
            kind = value.type
            if kind == "comment":
                values = self.parts(passed)
            elif kind == "spread_element":
                flags = SPREAD
        return self.pass_arguments(call, values, (), flags)

    @on("decorator")
    def decorator(self, node: Node) -> int:
        for inner in self.parts(node):
            self.visit_as(inner, READ if inner.type == "call_expression" else DECORATE)
        return UNKNOWN

    @on("jsx_opening_element", "jsx_self_closing_element")
    def tag(self, node: Node) -> int:
        """A tag that is not the name of a plain element calls its component."""
        name = node.child_by_field_name("name")
        for part in node.named_children:
            if part != name:
                self.visit(part)
            elif part.type == "member_expression" or not self.text(part)[:1].islower():
                self.terms[self.visit_as(part, CALL)].flags |= SPREAD
        return UNKNOWN

    @on("await_expression")
    def await_(self, node: Node) -> int:
        parts = self.parts(node)
        value = self.visit(parts[0]) if parts else UNKNOWN
        if self.terms[value].op == MODULE:
            return value
        if parts and parts[0].type == "call_expression":
            return self.awaited(value)
        return value and self.term(AWAIT, value)

    def awaited(self, call: int) -> int:
        self.mark_call(call, AWAITED)
        return self.term(AWAIT, call)

    # Operators and literals

    @on("binary_expression")
    def binary(self, node: Node) -> int:
        left, right = node.child_by_field_name("left"), node.child_by_field_name("right")
        first, operator = self.visit(left), self.operator(node)
        if operator == "&&":
            scope = self.narrow(left)
            value = self.visit(right)
            self.scope = scope
            return value
        second = self.visit(right)
        if operator == "||" or operator == "??":
            return self.union((first, second))
        is_text = operator == "+" and self.builtin("String") in (first, second)
        return self.builtin("String") if is_text else UNKNOWN

    @on("ternary_expression")
    def ternary(self, node: Node) -> int:
        condition = node.child_by_field_name("condition")
        self.visit(condition)
        scope = self.narrow(condition)
        value = self.visit(node.child_by_field_name("consequence"))
        self.scope = scope
        return self.union((value, self.visit(node.child_by_field_name("alternative"))))

    @on("template_string")
    def template(self, node: Node) -> int:
        self.descend(node)
        return self.builtin("String")

    @on("array")
    def array(self, node: Node) -> int:
        return self.builtin("Array", self.union(self.visit_parts(node)))

    @on("spread_element")
    def spread(self, node: Node) -> int:
        return self.element(self.last_inside(node))

    @on("assignment_expression", "augmented_assignment_expression")
    def assignment(self, node: Node) -> int:
        left = node.child_by_field_name("left")
        target = self.visit_as(left, WRITE)
        right = node.child_by_field_name("right")
        is_typed = right is not None and right.kind_id in self.lambda_ids
        value = self.visit_expecting(right, target if is_typed else UNKNOWN)
        if left is not None and left.type == "identifier":
            self.assign(self.text(left), value)
        return value

    def assign(self, name: str, value: int) -> None:
        if value and (held := self.scope.get(name)) in self.open_values:
            self.add_value(held, value)

    def open_value(self) -> int:
        """The value of a variable that starts empty: whatever is assigned to it anywhere."""
        self.open_values.add(held := self.term(UNION))
        return held

    def add_value(self, held: int, value: int) -> None:
        term = self.terms[held]
        if len(term.arguments) < 4 and value not in (held, *term.arguments):
            term.arguments += (value,)

    @on("update_expression")
    def update(self, node: Node) -> int:
        self.visit_as(node.child_by_field_name("argument"), WRITE)
        return UNKNOWN

    # Statements

    @on("statement_block", "switch_body", "for_statement")
    def scoped(self, node: Node) -> int:
        saved, since = (self.scope, self.local), self.free_count()
        self.scope, self.local = self.scope.copy(), True
        self.descend(node)
        if len(self.scope) > len(saved[0]):
            self.hoist(since)
        self.scope, self.local = saved
        return UNKNOWN

    @on("return_statement")
    def return_(self, node: Node) -> int:
        self.results += [self.visit_expecting(part, self.returns) for part in node.named_children]
        return UNKNOWN

    @on("try_statement")
    def try_(self, node: Node) -> int:
        guard, self.guard = (
            self.guard,
            GUARDED if node.child_by_field_name("handler") else self.guard,
        )
        for part in node.named_children:
            self.visit(part)
            self.guard = guard
        return UNKNOWN

    @on("if_statement")
    def if_(self, node: Node) -> int:
        condition = node.child_by_field_name("condition")
        body = node.child_by_field_name("consequence")
        self.visit(condition)
        scope = self.narrow(condition)
        self.visit(body)
        self.scope = scope
        self.visit(node.child_by_field_name("alternative"))
        if condition and body and self.source.startswith(b"(!", condition.start_byte):
            exits = any(part.type in _EXITS for part in (body, *body.named_children))
            if exits and (negation := condition.named_children[0]).type == "unary_expression":
                scope.update(self.tested(negation.named_children[-1]))
        return UNKNOWN

    def narrow(self, condition: Node | None) -> dict[str, int]:
        """Retype the locals that a visited condition tests. Gives the scope to go back to."""
        scope = self.scope
        if condition and self.source.find(b"instanceof", *condition.byte_range) > 0:
            self.scope = scope | self.tested(condition)
        return scope

    def tested(self, condition: Node) -> dict[str, int]:
        parts = self.parts(condition)
        if condition.type == "parenthesized_expression" and parts:
            return self.tested(parts[0])
        if len(parts) != 2:
            return {}
        if (operator := self.operator(condition)) == "&&":
            return self.tested(parts[0]) | self.tested(parts[1])
        is_name = parts[1].type in ("identifier", "member_expression")
        if operator != "instanceof" or not is_name or self.text(parts[0]) not in self.scope:
            return {}
        first = len(self.terms)
        instance = self.visit_as(parts[1], INHERIT)
        self.drop_sites(first)
        return {self.text(parts[0]): instance}
