"""Go: statements and expressions. Indexing, ranging and receiving become methods of the stubs."""

import re

from tree_sitter import Node

from ...facts import CALL, READ, SPREAD, TYPE, UNKNOWN, WRITE
from ..common.extractor import Extractor, on

_NUMBERS = [f"{sign}int{size}" for sign in ("", "u") for size in ("", 8, 16, 32, 64)]
_NUMBERS += ["uintptr", "byte", "rune", "float32", "float64", "complex64", "complex128"]
PREDECLARED = frozenset([*_NUMBERS, "string", "bool", "error", "any", "comparable"])
_GIVE_THEIR_ARGUMENT = ("append", "make", "new")
_BUILTINS = PREDECLARED | {*_GIVE_THEIR_ARGUMENT, "len", "cap", "panic"}

_PLAIN_DATA = re.compile(rb'(?:[\s,:{}.+-]++|\d\w*+|"(?:[^"\\\n]++|\\.)*+"|//.*+|true\b|false\b)*+')


class GoValues(Extractor):
    identifiers = ("identifier",)
    accesses = ("selector_expression",)
    blocks = ("block", "if_statement", "for_statement", "expression_switch_statement")
    blocks += ("expression_case", "default_case", "communication_case")
    skipped = ("comment", "int_literal", "float_literal", "imaginary_literal", "rune_literal")
    skipped += ("interpreted_string_literal", "raw_string_literal", "true", "false", "nil", "iota")

    # Expressions

    @on("call_expression")
    def call(self, node: Node) -> int:
        callee, *middle, passed = node.named_children
        values = self.parts(passed)
        if callee.type == "identifier":
            name = self.text(callee)
            if name in _BUILTINS and name not in self.scope:
                first, *_ = [self.visit(value) for value in values] or [UNKNOWN]
                return first if name in _GIVE_THEIR_ARGUMENT else UNKNOWN
        call = self.visit_as(callee, CALL)
        if middle:
            self.terms[call].type_arguments = self.type_arguments(node)
        last = values[-1].type if values else ""
        # One call can supply all the arguments of another.
        spread = last == "variadic_argument" or (len(values) == 1 and last == "call_expression")
        return self.pass_arguments(call, values, flags=SPREAD if spread else 0)

    def type_arguments(self, node: Node) -> tuple[int, ...]:
        listed = self.parts(node.child_by_field_name("type_arguments"))
        return tuple([self.visit_as(item, TYPE) for item in listed])

    @on("type_conversion_expression", "type_assertion_expression")
    def conversion(self, node: Node) -> int:
        written, operand = node.child_by_field_name("type"), node.child_by_field_name("operand")
        if written and operand and written.type == "generic_type" and node.type[5] == "c":
            # The grammar cannot tell `f[T](x)` from a conversion, nor from `table[key](x)`.
            name = written.child_by_field_name("type")
            if name and self.scope.get(self.text(name), -1) >= 0:
                self.descend(node.child_by_field_name("type") or node)
                return self.pass_arguments(self.with_role(UNKNOWN, CALL), [operand])
            return self.pass_arguments(self.visit_as(written, CALL), [operand], flags=SPREAD)
        self.visit(operand)
        return self.visit_as(written, TYPE)

    @on("index_expression", role=True)
    def index(self, node: Node, role: int = READ) -> int:
        operand, index = node.child_by_field_name("operand"), node.child_by_field_name("index")
        if role == CALL and index and self.text(index) in PREDECLARED:
            return self.visit_as(operand, CALL)
        whole = self.visit(operand)
        self.visit(index)
        return self.with_role(self.step(whole, "_at"), role)

    @on("parenthesized_expression", "slice_expression", "binary_expression")
    def first_operand(self, node: Node) -> int:
        handlers = self.handlers
        values = [handlers[child.kind_id](self, child) for child in node.named_children]
        return values[0] or (values[-1] if node.type[0] == "b" else UNKNOWN) if values else UNKNOWN

    @on("unary_expression")
    def unary(self, node: Node) -> int:
        value = self.visit(node.child_by_field_name("operand"))
        receives = self.source.startswith(b"<-", node.start_byte)
        return self.step(value, "_at") if receives else value

    @on("composite_literal")
    def composite(self, node: Node) -> int:
        written = node.child_by_field_name("type")
        built = self.visit_as(written, TYPE)
        if body := node.child_by_field_name("body"):
            self.elements(body, built)
        return built

    def elements(self, body: Node, built: int) -> None:
        """A name before a colon is a field, except in a map or a slice."""
        if _PLAIN_DATA.fullmatch(self.source, body.start_byte, body.end_byte):
            return  # Generated tables can be most of a project's nodes.
        keyed_by_value = self.names[built] in ("_map", "_slice")
        element_type = UNKNOWN
        for element in body.named_children:
            if element.type == "keyed_element":
                key, *_, element = element.named_children
                name = key.named_children[0] if key.named_child_count else key
                if name.type == "identifier" and not keyed_by_value:
                    self.member(built, name, WRITE)
                else:
                    self.visit(name)
            for value in element.named_children:
                if value.type == "literal_value":
                    element_type = element_type or self.step(built, "_at")
                    self.elements(value, element_type)
                else:
                    self.handlers[value.kind_id](self, value)

    @on("literal_value")
    def untyped_literal(self, node: Node) -> int:
        self.elements(node, UNKNOWN)
        return UNKNOWN

    # Statements

    def values(self, node: Node | None, count: int) -> list[int]:
        """What each of `count` names receives from the right side of an assignment."""
        written = self.parts(node) if node and node.type == "expression_list" else [node]
        values = [self.visit(value) for value in written]
        if len(values) == 1 < count and written[0] and written[0].type == "call_expression":
            return [self.item(values[0], position) for position in range(count)]
        return (values + [UNKNOWN] * count)[:count]

    @on("short_var_declaration", "receive_statement", "range_clause")
    def short_declaration(self, node: Node) -> int:
        left, right = node.child_by_field_name("left"), node.child_by_field_name("right")
        names = self.parts(left)
        if node.type == "range_clause":
            whole = self.visit(right)
            values = [self.step(whole, "_key"), self.step(whole, "_at")]
        else:
            values = self.values(right, len(names))
        if left and right and b":=" in self.source[left.end_byte : right.start_byte]:
            self.scope.update(zip([self.text(name) for name in names], values, strict=False))
        else:
            self.write(left)
        return UNKNOWN

    @on("assignment_statement")
    def assignment(self, node: Node) -> int:
        self.write(node.child_by_field_name("left"))
        return self.visit(node.child_by_field_name("right"))

    @on("inc_statement", "dec_statement")
    def write(self, node: Node | None) -> int:
        for target in node.named_children if node else ():
            if self.source[target.start_byte : target.end_byte] != b"_":
                self.visit_as(target, WRITE)
        return UNKNOWN

    @on("type_switch_statement")
    def type_switch(self, node: Node) -> int:
        outside, self.scope = self.scope, self.scope.copy()
        self.visit(node.child_by_field_name("initializer"))
        subject = self.visit(node.child_by_field_name("value"))
        alias, shared = node.child_by_field_name("alias"), self.scope
        for case in node.named_children:
            if case.type in ("type_case", "default_case"):
                self.scope = shared.copy()
                written = [item for item in case.children_by_field_name("type") if item.is_named]
                types = [self.visit_as(item, TYPE) for item in written]
                if alias:
                    self.scope[self.text(alias)] = types[0] if len(types) == 1 else subject
                for statement in self.parts(case)[len(written) :]:
                    self.visit(statement)
        self.scope = outside
        return UNKNOWN
