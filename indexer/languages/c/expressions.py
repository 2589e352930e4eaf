"""C: statements and expressions. A pointer stands for what it points at."""

from typing import ClassVar

from tree_sitter import Node

from ...facts import CALL, MEMBER, READ, SUBSCRIPT, TYPE, UNKNOWN, WRITE
from ..common.extractor import on
from .macros import CMacros


class CValues(CMacros):
    identifiers = ("identifier",)
    accesses = ("field_expression",)
    calls = ("call_expression",)
    blocks: ClassVar[tuple[str, ...]] = ("compound_statement", "for_statement")
    skipped = ("comment", "null", "statement_identifier", "type_qualifier", "attribute_specifier")
    skipped += ("attribute_declaration", "storage_class_specifier", "break_statement")
    literals = {"string_literal": "_text", "char_literal": "char", "true": "bool", "false": "bool"}  # noqa: RUF012

    @on("number_literal")
    def number(self, node: Node) -> int:
        is_whole = self.source.find(b".", node.start_byte, node.end_byte) < 0
        return self.builtin("int" if is_whole else "double")

    @on("concatenated_string")
    def joined_string(self, node: Node) -> int:
        self.descend(node)
        return self.builtin("_text")

    @on("call_expression")
    def call(self, node: Node) -> int:
        children = node.named_children
        call = self.visit_as(children[0], CALL)
        return self.pass_arguments(call, children[-1].named_children)

    @on("parenthesized_expression", "pointer_expression", role=True)
    def transparent(self, node: Node, role: int = READ) -> int:
        *others, inner = node.named_children or [None]
        for other in others:
            self.visit(other)
        if role == WRITE and self.source[node.start_byte] == 42:  # `*p = x` only reads p
            role = READ
        return self.visit_as(inner, role) if role else self.visit(inner)

    @on("subscript_expression")
    def subscript(self, node: Node) -> int:
        values = [self.handlers[child.kind_id](self, child) for child in node.named_children]
        return self.item(values[0], SUBSCRIPT)

    @on("cast_expression")
    def cast(self, node: Node) -> int:
        written, value = node.child_by_field_name("type"), node.child_by_field_name("value")
        self.visit(value)
        return self.visit_as(written, TYPE)

    @on("conditional_expression")
    def conditional(self, node: Node) -> int:
        values = [self.visit(child) for child in node.named_children]
        return next(filter(None, values[1:]), UNKNOWN)

    @on("assignment_expression", "update_expression")
    def assignment(self, node: Node) -> int:
        target, *values = node.named_children
        written = self.visit_as(target, WRITE)
        for value in values:
            self.handlers[value.kind_id](self, value)
        return written

    @on("compound_literal_expression")
    def compound_literal(self, node: Node) -> int:
        built = self.visit_as(node.child_by_field_name("type"), TYPE)
        self.initial(node.child_by_field_name("value"), built)
        return built

    def initial(self, node: Node | None, built: int) -> int:
        """Visit a value for something of a known type, whose fields it may name."""
        if node is None or node.type != "initializer_list":
            return self.visit(node)
        for element in node.named_children:
            kind = element.type
            if kind == "initializer_pair":
                *designators, value = element.named_children
                part = built
                for designator in designators:
                    if designator.type == "field_designator" and designator.named_child_count:
                        part = self.member(part, designator.named_children[0], WRITE)
                    else:
                        self.visit(designator)
                        part = self.item(part, SUBSCRIPT)
                self.initial(value, part)
            elif kind == "initializer_list":
                is_array = self.names[built] == "_array"
                self.initial(element, self.terms[built].arguments[0] if is_array else UNKNOWN)
            else:
                self.handlers[element.kind_id](self, element)
        return built

    @on("offsetof_expression")
    def offset(self, node: Node) -> int:
        whole = self.visit_as(node.child_by_field_name("type"), TYPE)
        if name := node.child_by_field_name("member"):
            self.site(MEMBER, self.text(name), name.start_point[0] + 1, READ, whole)
        return UNKNOWN
