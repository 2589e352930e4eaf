"""Python: expressions, and annotations, which are expressions read in the role of a type."""

import re
from typing import ClassVar

from tree_sitter import Node

from ...facts import (
    AWAITED,
    BOUND,
    CALL,
    CLASS_OF,
    FUNCTION,
    INHERIT,
    MEMBER,
    READ,
    SELF,
    SPREAD,
    SUPER,
    TUPLE,
    TYPE,
    UNKNOWN,
    VARIABLE,
)
from ..common.extractor import Extractor, on

_TYPES = (TYPE, INHERIT)
_WRAPPERS = frozenset({"ClassVar", "Final", "Annotated", "Required", "NotRequired", "InitVar"})
_CONTAINERS = {
    "list": "list",
    "set": "set",
    "list_comprehension": "list",
    "set_comprehension": "set",
    "dictionary_comprehension": "dict",
    "generator_expression": "Iterator",
}
_NO_VALUES = frozenset({"list_splat", "dictionary_splat", "comment", "line_continuation"})
# Strings and numbers, nested in any brackets: there is no name to find in them.
_PLAIN_DATA = re.compile(
    rb"""(?:[][(){},:\s.-]++|\d\w*+|"[^"\\\n]*+"|'[^'\\\n]*+'|(?:None|True|False)\b)*+"""
)
_FORWARD_TOKENS = re.compile(r"[^\W\d][\w.]*|[\[\]|,]")


class PythonValues(Extractor):
    skipped = ("comment", "integer", "float", "true", "false", "none", "ellipsis")
    skipped += ("nonlocal_statement", "future_import_statement", "format_specifier")
    identifiers = ("identifier",)
    accesses = ("attribute", "member_type")
    lambdas: ClassVar[tuple[str, ...]] = ("lambda",)

    def __init__(self, source: bytes) -> None:
        super().__init__(source)
        self.text_type = self.builtin("str")

    @on("identifier", role=True)
    def identifier_in_role(self, node: Node, role: int = READ) -> int:
        if role == TYPE and self.text(node) == "Self":
            return self.term(SELF)
        return self.name(node, role)

    @on("dotted_name")
    def dotted_name(self, node: Node) -> int:
        first, *rest = node.named_children
        value = self.name(first)
        for name in rest:
            value = self.member(value, name)
        return value

    @on("parenthesized_expression", "type", role=True)
    def parenthesized(self, node: Node, role: int = READ) -> int:
        return self.visit_as(self.first_part(node), role)

    @on("call", role=True)
    def call(self, node: Node, role: int = READ) -> int:
        """As a decorator, `@f(x)` has the role CALL and is just the call of `f`."""
        children = node.named_children
        call, passed = self.visit_as(children[0], CALL), children[-1]
        if passed.end_byte - passed.start_byte == len("()") and self.names[call] != "super":
            return self.with_role(call, role) if role else call
        values: list[Node] = []
        named: list[Node] = []
        keywords: list[str] = []
        flags = 0
        for argument in passed.named_children if passed.type == "argument_list" else (passed,):
            kind = argument.type
            if kind == "keyword_argument":
                pair = argument.named_children
                keywords.append(self.text(pair[0]))
                named.append(pair[-1])
            elif kind not in _NO_VALUES:
                values.append(argument)
            elif kind.endswith("splat"):
                flags = SPREAD
                self.descend(argument)
        name = self.names[call]
        if name == "cast" and len(values) == 2:
            self.terms[call].flags |= SPREAD
            self.visit(values[1])
            return self.with_role(self.visit_as(values[0], TYPE), role)
        if name == "TypeVar":
            bound = named[keywords.index("bound")] if "bound" in keywords else None
            return self.term(VARIABLE, self.visit_as(bound, TYPE))
        self.pass_arguments(call, values + named, tuple(keywords), flags)
        if name == "super":
            return self.term(SUPER)
        if name == "type" and len(values) == 1:
            call = self.term(CLASS_OF, self.terms[call].arguments[0])
        return self.with_role(call, role) if role else call

    @on("await")
    def await_(self, node: Node) -> int:
        """A coroutine function's declared result is already what `await` gives."""
        value = self.visit(self.first_part(node))
        self.mark_call(value, AWAITED)
        return value

    @on("subscript", "generic_type", role=True)
    def subscript(self, node: Node, role: int = READ) -> int:
        subject, *inside = self.parts(node)
        if node.type == "generic_type":
            inside, role = self.parts(inside[0]), role or TYPE
        if role in _TYPES:
            return self.generic_type(subject, inside, role)
        if not self.local and self.text(subject).rpartition(".")[2] in ("Optional", "Union"):
            return self.term(CLASS_OF, self.generic_type(subject, inside, TYPE))
        value = self.visit(subject)
        for index in inside:
            self.visit(index)
        if not inside or inside[0].type != "slice":
            literal = self.text(inside[0]) if inside else ""
            is_position = literal.isdecimal()
            value = (
                self.item(value, int(literal)) if is_position else self.step(value, "__getitem__")
            )
        return self.with_role(value, role)

    def generic_type(self, subject: Node, inside: list[Node], role: int) -> int:
        word = self.text(subject).rpartition(".")[2]
        if word == "Literal":
            return UNKNOWN
        if word == "Callable" and len(inside) == 2:
            listed = self.first_part(inside[0]) if inside[0].type == "type" else inside[0]
            parameters = [self.visit_as(item, TYPE) for item in self.parts(listed)]
            return self.term(FUNCTION, self.visit_as(inside[1], TYPE), tuple(parameters))
        generic = self.visit_as(subject, role)
        arguments = [self.visit_as(item, TYPE) for item in inside]
        if word in ("tuple", "Tuple") and inside and self.text(inside[-1]) != "...":
            return self.term(TUPLE, arguments=tuple(arguments))
        return self.special_type(word, generic, arguments)

    def special_type(self, word: str, generic: int, arguments: list[int]) -> int:
        if word in ("Optional", "Union") or not arguments:
            return self.union(arguments)
        if word in ("type", "Type"):
            return self.term(CLASS_OF, arguments[0])
        return arguments[0] if word in _WRAPPERS else self.apply(generic, arguments)

    @on("string", role=True)
    def string(self, node: Node, role: int = READ) -> int:
        if role == TYPE:
            tokens = _FORWARD_TOKENS.findall(self.string_content(node))
            return self.forward_type(tokens[::-1], node.start_point[0] + 1)
        if self.source[node.start_byte] not in b"\"'":
            for part in node.named_children:
                if part.type == "interpolation":
                    self.visit(part.child_by_field_name("expression"))
        return self.with_role(self.text_type, role) if role else self.text_type

    def string_content(self, node: Node) -> str:
        return self.text(node).strip("\"'")

    def forward_type(self, tokens: list[str], line: int) -> int:
        """A quoted annotation. The tokens are reversed, and consumed."""
        alternatives: list[int] = []
        while tokens and tokens[-1] not in ",]":
            token = tokens.pop()
            if token in ("|", "None"):
                continue
            first, *rest = token.split(".")
            value = self.name_at(first, line, READ if rest else TYPE) if token != "[" else UNKNOWN
            for position, name in enumerate(rest, 1):
                value = self.site(
                    MEMBER, name, line, TYPE if position == len(rest) else READ, value
                )
            if token == "[" or (tokens[-1:] == ["["] and tokens.pop()):
                arguments = [self.forward_type(tokens, line)]
                while tokens and tokens.pop() == ",":
                    arguments.append(self.forward_type(tokens, line))
                value = self.special_type(token.rpartition(".")[2], value, arguments)
            alternatives.append(value)
        return self.union(alternatives)

    @on("binary_operator", "union_type", role=True)
    def binary(self, node: Node, role: int = READ) -> int:
        if role in _TYPES or node.type == "union_type":
            return self.union([self.visit_as(side, TYPE) for side in self.parts(node)])
        left, *rest = [self.visit(side) for side in node.named_children]
        is_text = left == self.text_type or rest == [self.text_type]
        is_path = is_text and self.operator(node) == "/"
        return self.with_role(self.text_type if is_text and not is_path else UNKNOWN, role)

    @on("boolean_operator")
    def boolean(self, node: Node) -> int:
        left, right = node.child_by_field_name("left"), node.child_by_field_name("right")
        first = self.visit(left)
        if self.operator(node) == "or":
            return self.union((first, self.visit(right)))
        narrowed = self.narrow(left) if left else {}
        value = self.visit(right)
        self.widen(narrowed)
        return value

    @on("conditional_expression")
    def conditional_expression(self, node: Node) -> int:
        parts = self.parts(node)
        if len(parts) != 3:
            return self.descend(node)
        self.visit(parts[1])
        narrowed = self.narrow(parts[1])
        value = self.visit(parts[0])
        self.widen(narrowed)
        return self.union((value, self.visit(parts[2])))

    @on("tuple", "expression_list")
    def tuple_(self, node: Node) -> int:
        if _PLAIN_DATA.fullmatch(self.source, node.start_byte, node.end_byte):
            return self.builtin("tuple")
        items = tuple(self.visit_parts(node))
        return self.term(TUPLE, arguments=items) if any(items) else self.builtin("tuple")

    @on("list", "set")
    def collection(self, node: Node) -> int:
        return self.builtin(_CONTAINERS[node.type], self.items(node))

    @on("dictionary")
    def dictionary(self, node: Node) -> int:
        return self.builtin("dict", UNKNOWN, self.items(node))

    def items(self, node: Node) -> int:
        if _PLAIN_DATA.fullmatch(self.source, node.start_byte, node.end_byte):
            return UNKNOWN
        return self.union([self.visit(item) for item in node.named_children])

    @on("pair")
    def pair(self, node: Node) -> int:
        return [self.visit(side) for side in node.named_children][-1]

    @on("keyword_argument")
    def keyword_argument(self, node: Node) -> int:
        return self.visit(node.child_by_field_name("value"))

    @on(*[kind for kind in _CONTAINERS if "_" in kind])
    def comprehension(self, node: Node) -> int:
        body, *clauses = self.parts(node)
        outer = self.enter(self.owner, local=True)
        for clause in clauses:
            self.visit(clause)
            if clause.type == "if_clause" and (test := self.first_part(clause)):
                self.narrow(test)
        value = self.visit(body)
        self.leave(outer)
        container = _CONTAINERS[node.type]
        return self.builtin(container, *[UNKNOWN] * (container == "dict"), value)

    def element(self, iterable: int) -> int:
        return self.step(self.step(iterable, "__iter__"), "__next__")

    def classes(self, node: Node) -> int:
        """An instance of a class, or of any in a tuple, as `except` and `isinstance` take them."""
        options = self.parts(node) if node.type == "tuple" else [node]
        return self.union([self.visit_as(option, TYPE) for option in options])

    def narrow(self, condition: Node) -> dict[str, tuple[int, int]]:
        """Retype the locals that an already visited condition tests. Undo it with `widen`."""
        if condition.type == "boolean_operator" and self.operator(condition) == "and":
            left, right = [self.narrow(side) for side in self.parts(condition)]
            return right | left
        if condition.type != "call" or not self.text(condition).startswith("isinstance("):
            return {}
        tested = self.parts(condition.child_by_field_name("arguments"))
        if len(tested) != 2 or self.scope.get(name := self.text(tested[0]), -1) < 0:
            return {}
        first_term, before = len(self.terms), self.scope[name]
        self.scope[name] = self.term(BOUND, self.classes(tested[1]))
        self.drop_sites(first_term)
        return {name: (before, self.scope[name])}

    def widen(self, narrowed: dict[str, tuple[int, int]]) -> None:
        while narrowed:
            name, (before, during) = narrowed.popitem()
            if self.scope.get(name) == during:
                self.scope[name] = before
