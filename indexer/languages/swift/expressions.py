"""Swift: types, expressions and patterns. An optional is treated as the type that it wraps."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import ClassVar

from tree_sitter import Node

from ...facts import (
    AWAITED,
    CALL,
    CALLBACK,
    CLASS_OF,
    CONSTRUCT,
    FUNCTION,
    MEMBER,
    NAME,
    READ,
    SELF,
    SUPER,
    TRAILING,
    TUPLE,
    TYPE,
    UNKNOWN,
    WHOLE,
    WRITE,
)
from ..common.extractor import Extractor, on

_SHORTHAND = re.compile(r"\$\d$")
_MARKED = ("try_expression", "await_expression", "unsafe_expression")
_TESTS = ("comparison_expression", "equality_expression")
_TESTS += ("conjunction_expression", "disjunction_expression")
_OPERATIONS = ("additive_expression", "multiplicative_expression", "bitwise_operation")
_OPERATIONS += ("infix_expression", "range_expression", "open_start_range_expression")


def distinct_labels(labels: Iterable[str]) -> list[str]:
    """A function may have one label twice."""
    seen: Counter[str] = Counter()
    found: list[str] = []
    for label in labels:
        found.append(f"{label} {seen[label] + 1}" if seen[label] and label else label)
        seen[label] += 1
    return found


class SwiftValues(Extractor):
    skipped = ("comment", "multiline_comment", "integer_literal", "real_literal", "directive")
    skipped += ("value_argument_label", "statement_label", "availability_condition", "modifiers")
    skipped += ("operator_declaration", "precedence_group_declaration", "type_modifiers")
    literals: ClassVar[dict[str, str]] = {"boolean_literal": "Bool"}

    def __init__(self, source: bytes) -> None:
        super().__init__(source)
        # The type that `.name` is a member of, if the expression at that offset starts with one.
        self.expected = (-1, UNKNOWN)
        self.shorthand = self.callback_types()
        self.shorthand_count = 0

    @classmethod
    def foreign_kinds(cls) -> set[str]:
        return {"unsafe_expression", "consume_expression"}

    def text(self, node: Node) -> str:
        return self.source[node.start_byte : node.end_byte].strip(b"`").decode("utf-8", "replace")

    def visit_expecting(self, node: Node | None, expected: int) -> int:
        if node is not None:
            self.expected = (node.start_byte, expected)
        return self.visit(node)

    # Types

    @on("user_type", role=True)
    def user_type(self, node: Node, role: int = TYPE) -> int:
        parts = self.parts(node)
        names = [part for part in parts if part.type == "type_identifier"]
        value = UNKNOWN
        for part in parts:
            text = self.text(part)
            if part.type == "type_arguments":
                arguments = self.visit_parts(part)
                if role == CALL:
                    self.terms[value].type_arguments = tuple(filter(None, arguments))
                else:
                    is_optional = self.names[value] == "Optional" and arguments
                    value = arguments[0] if is_optional else self.apply(value, arguments)
            elif text == "()":  # respelled as a name
                value = self.term(TUPLE)
            elif part == parts[0]:
                used = role if len(names) == 1 else TYPE
                value = (
                    self.with_role(self.term(SELF), used)
                    if text == "Self"
                    else self.name(part, used)
                )
            elif text in ("Type", "Protocol"):
                value = self.with_role(self.term(CLASS_OF, value), role)
            else:
                value = self.member(value, part, role if part == names[-1] else TYPE)
        return value or self.with_role(UNKNOWN, role)

    @on("type_annotation", "optional_type", "opaque_type", "existential_type", "tuple_type_item")
    @on("try_expression", "interpolated_expression", "parameter", "lambda_parameter")
    @on("unsafe_expression", "consume_expression")
    def last_part(self, node: Node) -> int:
        parts = self.parts(node)
        is_only_name = node.type.endswith("parameter") and parts and "identifier" in parts[-1].type
        return self.visit(parts[-1]) if parts and not is_only_name else UNKNOWN

    @on("metatype")
    def metatype(self, node: Node) -> int:
        return self.term(CLASS_OF, self.last_part(node))

    @on("protocol_composition_type")
    def composition(self, node: Node) -> int:
        return self.union(self.visit_parts(node))

    @on("array_type", "dictionary_type")
    def collection_type(self, node: Node) -> int:
        arguments = [self.visit(part) for part in self.parts(node) if part.type != "type_modifiers"]
        return self.builtin("Array" if node.type == "array_type" else "Dictionary", *arguments)

    @on("tuple_type", "tuple_expression")
    def tuple_(self, node: Node) -> int:
        values = node.children_by_field_name("element" if node.type == "tuple_type" else "value")
        items = tuple([self.visit(part) for part in values or self.parts(node)])
        return items[0] if len(items) == 1 else self.term(TUPLE, arguments=items)

    @on("function_type")
    def function_type(self, node: Node) -> int:
        listed = node.child_by_field_name("params")
        parameters = tuple(self.visit_parts(listed))
        return self.term(FUNCTION, self.last_part(node), parameters)

    # Names

    @on("simple_identifier", role=True)
    def identifier(self, node: Node, role: int = READ) -> int:
        text = self.text(node)
        if text == "Self":
            return self.with_role(self.term(CLASS_OF, self.term(SELF)), role)
        if text[:1] == "$" and _SHORTHAND.match(text):
            self.shorthand_count = max(self.shorthand_count, int(text[1]) + 1)
            return self.with_role(self.shorthand(int(text[1])), role)
        return (
            self.name_at(text, node.start_point[0] + 1, role)
            if text not in ("_", "()")
            else self.with_role(UNKNOWN, role)
        )

    @on("self_expression")
    def self_(self, node: Node) -> int:
        return self.scope.get("self") or self.term(SELF)

    @on("super_expression")
    def super_(self, node: Node) -> int:
        return self.term(SUPER)

    @on("navigation_expression", role=True)
    def navigation(self, node: Node, role: int = READ) -> int:
        target, suffix = node.child_by_field_name("target"), node.child_by_field_name("suffix")
        receiver = self.operand(target, READ)
        name = suffix and suffix.child_by_field_name("suffix")
        text = self.text(name) if name else "self"
        if name is None or text == "self":
            return self.with_role(receiver, role)
        if text.isdecimal():
            return self.with_role(self.item(receiver, int(text[:3])), role)
        return self.labelled(receiver, name, role)

    def labelled(self, receiver: int, name: Node, role: int) -> int:
        member = self.member(receiver, name, role)
        self.names[member] = self.names[member].strip("`")
        return member

    def operand(self, node: Node | None, role: int) -> int:
        """What a dot or a call applies to. The grammar reads `a + b.c()` as `(a + b).c()`."""
        while node and (node.type in _TESTS or node.type in _OPERATIONS or self.is_prefixed(node)):
            *before, node = self.parts(node) or [None]
            for part in before:
                self.visit(part)
        if node and node.type in ("array_literal", "dictionary_literal") and role == CALL:
            types = [self.visit_as(part, TYPE) for part in self.parts(node)]
            built = self.builtin("Array" if node.type == "array_literal" else "Dictionary", *types)
            return self.with_role(self.term(CLASS_OF, built), role)
        return self.visit_as(node, role)

    def is_prefixed(self, node: Node) -> bool:
        kind = node.type
        return kind == "prefix_expression" and self.source[node.start_byte] != ord(".")

    @on("prefix_expression", role=True)
    def prefix(self, node: Node, role: int = READ) -> int:
        target = node.child_by_field_name("target")
        if self.is_prefixed(node) or target is None:
            return self.with_role(self.visit(target), role)
        offset, expected = self.expected
        holder = self.term(CLASS_OF, expected) if offset == node.start_byte else UNKNOWN
        if target.type == "simple_identifier":
            return self.labelled(holder, target, role)
        return self.implicit_member(target, holder, role)

    def implicit_member(self, node: Node, holder: int, role: int) -> int:
        """Visit an expression whose first name is a member of `holder`."""
        first = len(self.terms)
        name = re.match(r"\w*", self.text(node))
        scope, self.scope = (
            self.scope,
            {k: v for k, v in self.scope.items() if name and k != name[0]},
        )
        value = self.visit_as(node, role)
        self.scope = scope
        if first < len(self.terms) and (term := self.terms[first]).op == NAME and term.line:
            term.op, term.target = MEMBER, holder
        return value

    @on("key_path_expression")
    def key_path(self, node: Node) -> int:
        return self.visit_as(self.first_part(node), TYPE)

    # Calls

    @on("call_expression", "constructor_expression", "macro_invocation")
    def call(self, node: Node) -> int:
        parts = self.parts(node)
        suffixes = [parts.pop()] if parts else []
        if not parts:
            return UNKNOWN
        # `try f(x) { }` is one call, which the grammar sometimes reads as two.
        inner, first, is_awaited = parts[0], len(self.terms), False
        while inner.type in _MARKED and (marked := self.parts(inner)):
            inner, is_awaited = marked[-1], is_awaited or inner.type == "await_expression"
        if inner.type == "call_expression" and self.source[suffixes[0].start_byte] == ord("{"):
            parts = self.parts(inner)
            inner, suffixes = parts[0], [parts[-1], *suffixes]
        call = self.applied(node, inner, suffixes)
        if is_awaited:
            self.mark_awaited(first)
        return call

    def applied(self, node: Node, callee: Node, suffixes: list[Node]) -> int:
        arguments = [argument for suffix in suffixes for argument in self.arguments(suffix)]
        if self.source[suffixes[0].start_byte] == ord("["):
            call = self.step(self.operand(callee, READ), "subscript") or self.with_role(
                UNKNOWN, CALL
            )
        elif arguments and all(value is None for _, value in arguments):  # `f(a:b:)` only names it
            return self.operand(callee, READ)
        elif node.type == "macro_invocation":
            call = self.with_role(UNKNOWN, CALL)
        elif callee.type == "simple_identifier" and self.hides_function(callee, arguments):
            call = self.site(NAME, self.text(callee), callee.start_point[0] + 1, CALL)
        else:
            call = self.operand(callee, CALL)
            if self.names[call][:1].isupper():
                self.terms[call].role = CONSTRUCT
        arguments.sort(key=lambda argument: argument[0] is not None)
        values: list[int] = []
        for position, (_, value) in enumerate(arguments):
            if value is not None and value.type == "lambda_literal":
                self.passed_to = (call, position)
            elif value is not None and self.source[value.start_byte] == ord("."):
                self.expected = (value.start_byte, self.term(CALLBACK, call, (position, WHOLE)))
            values.append(self.visit(value))
        term = self.terms[call]
        term.arguments = tuple(values)
        term.keywords = tuple(distinct_labels(label for label, _ in arguments if label is not None))
        return call

    def hides_function(self, name: Node, arguments: list[tuple[str | None, Node | None]]) -> bool:
        """A closure takes no labels, so a call with one passes over a variable of its name."""
        return self.scope.get(self.text(name), -1) >= 0 and any(label for label, _ in arguments)

    def arguments(self, suffix: Node) -> list[tuple[str | None, Node | None]]:
        found: list[tuple[str | None, Node | None]] = []
        label = TRAILING
        for part in self.parts(suffix):
            if part.type == "value_arguments":
                for argument in self.parts(part):
                    name = argument.child_by_field_name("name")
                    found.append((name and self.text(name), argument.child_by_field_name("value")))
            elif part.type == "simple_identifier":
                label = self.text(part)
            else:
                found.append((label, part))
        return found

    @on("lambda_literal")
    def closure(self, node: Node) -> int:
        saved = self.shorthand, self.shorthand_count
        self.shorthand = passed = self.callback_types()
        self.shorthand_count = 0
        outer = self.enter(self.owner, local=True)
        for capture in self.parts(node.child_by_field_name("captures")):
            name, value = capture.child_by_field_name("name"), capture.child_by_field_name("value")
            if name and value:
                self.scope[self.text(name)] = self.visit(value)
        parameters: list[Node] = []
        result = UNKNOWN
        for part in self.parts(node.child_by_field_name("type")):
            if part.type == "lambda_function_type_parameters":
                parameters = self.parts(part)
            else:
                result = self.visit(part)
        for position, parameter in enumerate(parameters):
            if name := parameter.child_by_field_name("name"):
                self.scope[self.text(name)] = self.last_part(parameter) or passed(position)
        body = [part for part in node.named_children if part.type == "statements"]
        value = self.visit(body[0]) if body else UNKNOWN
        result = result or self.union([*self.results, value])
        self.leave(outer)
        count = len(parameters) or self.shorthand_count
        self.shorthand, self.shorthand_count = saved
        return self.lambda_value([UNKNOWN] * count, result)

    @on("await_expression")
    def await_(self, node: Node) -> int:
        first = len(self.terms)
        value = self.last_part(node)
        self.mark_awaited(first)
        return value

    def mark_awaited(self, first: int) -> None:
        """One `await`, or `async let`, covers all the calls to its right."""
        for term in range(first, len(self.terms)):
            self.mark_call(term, AWAITED)

    # Other expressions

    @on("line_string_literal", "multi_line_string_literal", "raw_string_literal")
    def string(self, node: Node) -> int:
        self.descend(node)
        return self.builtin("String")

    @on("postfix_expression")
    def postfix(self, node: Node) -> int:
        return self.operand(node.child_by_field_name("target"), READ)

    @on(*_TESTS, *_OPERATIONS, "nil_coalescing_expression")
    def binary(self, node: Node) -> int:
        values: list[int] = []
        for part in self.parts(node):
            values.append(self.visit_expecting(part, values[0] if values else UNKNOWN))
        kind = node.type
        if kind in _TESTS:
            return self.builtin("Bool")
        return UNKNOWN if "range" in kind else next(filter(None, values), UNKNOWN)

    @on("ternary_expression")
    def ternary(self, node: Node) -> int:
        offset, expected = self.expected
        expected = expected if offset == node.start_byte else UNKNOWN
        return self.union([self.visit_expecting(part, expected) for part in self.parts(node)][1:])

    @on("as_expression")
    def cast(self, node: Node) -> int:
        self.visit(node.child_by_field_name("expr"))
        return self.last_part(node)

    @on("array_literal")
    def array(self, node: Node) -> int:
        offset, expected = self.expected
        element = self.item(expected, 0) if offset == node.start_byte else UNKNOWN
        values = [self.visit_expecting(part, element) for part in self.parts(node)]
        return self.builtin("Array", self.union(values))

    @on("assignment")
    def assignment(self, node: Node) -> int:
        target = self.first_part(node.child_by_field_name("target"))
        self.visit_expecting(node.child_by_field_name("result"), self.visit_as(target, WRITE))
        return UNKNOWN

    # Patterns

    @on("pattern")
    def pattern(self, node: Node) -> int:
        self.bind(node.children, UNKNOWN)
        return UNKNOWN

    def bind(self, tokens: list[Node], value: int, binds: bool = False) -> None:
        """Match a value. The grammar leaves a pattern's tokens flat, above all in a condition."""
        kinds = [token.type for token in tokens]
        binds = binds or "value_binding_pattern" in kinds
        if "as" in kinds or "type_annotation" in kinds:
            value = self.visit(tokens[-1])
            tokens, kinds = tokens[:-1], kinds[:-1]
        holder, case, position = self.term(CLASS_OF, value) if "." in kinds else UNKNOWN, UNKNOWN, 0
        for at, (token, kind) in enumerate(zip(tokens, kinds, strict=True)):
            after = kinds[at + 1] if at + 1 < len(kinds) else ""
            if kind == ",":
                position += 1
            elif kind == "pattern":
                inner = self.step(case, str(position), READ) if case else self.item(value, position)
                if case:
                    self.terms[inner].arguments = (value,)
                self.bind(token.children, inner if "(" in kinds[:at] else value, binds)
            elif kind == "user_type" and after == ".":
                holder = self.term(CLASS_OF, self.visit(token))
            elif kind != "simple_identifier":
                self.visit(token)
            elif at and kinds[at - 1] == ".":
                case = self.labelled(holder, token, READ)
            elif after != ":" and binds:
                self.scope[self.text(token)] = value
            elif after != ":":
                self.visit(token)
