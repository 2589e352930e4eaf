"""C++'s grammar, and where it differs from C. Headers of C are read as C++ too."""

import re

from tree_sitter import Node

from ...facts import (
    ABSTRACT,
    CONST_METHOD,
    CONSTRUCT,
    DECLARATION,
    INHERIT,
    MEMBER,
    OVERRIDE,
    PRIVATE,
    TYPE,
    UNKNOWN,
    VIRTUAL,
)
from ..c.declarators import Declarator
from ..c.extractor import CExtractor
from .expressions import NAMED_TYPES, construct, constructed_type, mistaken_arguments
from .names import type_arguments

_VIRTUAL = re.compile(rb"\bvirtual\b")
_OVERRIDE = re.compile(rb"\b(?:override|final)\b")
_CONST = re.compile(rb"\s*const\b")
_PURE = re.compile(rb"=\s*0\s*;$")
_SCOPED = re.compile(rb"enum\s+(?:class|struct)\b")
_SPACE_IN_OPERATOR = re.compile(r"\s+(?=\W)|(?<=\W)\s+")


class CppExtractor(CExtractor):
    grammar = "cpp"
    handler_modules = ("names", "expressions", "declarations")
    blocks = (*CExtractor.blocks, "if_statement", "while_statement", "switch_statement")
    skipped = (*CExtractor.skipped, "placeholder_type_specifier", "raw_string_literal")
    lambdas = ("lambda_expression",)

    def __init__(self, source: bytes) -> None:
        super().__init__(source)
        self.templates: list[list[str]] = []  # parameters that wait for their definition

    def take_template(self, index: int) -> None:
        if self.templates:
            self.add_generics(index, self.templates.pop(0))

    def qualify(self, name: Node | None) -> Node | None:
        outer = UNKNOWN
        while name is not None and name.type == "qualified_identifier":
            scope, name = name.child_by_field_name("scope"), name.child_by_field_name("name")
            if scope is None or name is None:
                continue
            written = scope.child_by_field_name("name") or scope
            self.extend(self.text(written), written)
            extension = self.definitions[self.owner]
            if outer:
                extension.type = self.site(MEMBER, extension.name, 0, TYPE, outer)
            if scope.type == "template_type":
                self.take_template(self.owner)
                extension.type = self.apply(extension.type, type_arguments(self, scope))
            outer = extension.type
        if name is not None and name.type.startswith("template_"):  # a specialisation
            return name.child_by_field_name("name")
        return name

    def is_function(self, found: Declarator) -> bool:
        """Inside a function, the grammar takes `Lock lock(mutex);` for a prototype."""
        if found.function is None:
            return found.name is not None and self.text(found.name).count("operator ") == 1
        listed = self.parts(found.function.child_by_field_name("parameters"))
        return not self.local or not listed or not all(map(_is_argument, listed))

    def is_scoped_enum(self, node: Node) -> bool:
        return bool(_SCOPED.match(self.source, node.start_byte))

    def members(self, index: int, node: Node, body: Node) -> None:
        self.take_template(index)
        clause = next((c for c in node.named_children if c.type == "base_class_clause"), None)
        written = [base for base in self.parts(clause) if base.type != "access_specifier"]
        self.definitions[index].bases = tuple([self.visit_as(base, INHERIT) for base in written])
        self.access = PRIVATE if node.type == "class_specifier" else 0
        self.descend(body)

    def define_callable(self, node: Node, found: Declarator, flags: int) -> int:
        flags |= self.linkage(node, found.name)
        name = self.qualify(found.name)
        holder = self.definitions[self.owner].name if self.in_type else None
        index = self.define(name, "function" if holder is None else "method", node, flags)
        definition = self.definitions[index]
        if definition.name.startswith("operator") and name and name.type != "identifier":
            cast = definition.name.partition("(")[0] if name.type == "operator_cast" else ""
            definition.name = _SPACE_IN_OPERATOR.sub("", cast.strip() or definition.name)
        if definition.name == holder:
            definition.kind = "constructor"
        if holder is not None:
            code, function = self.masked.code, found.function or found.name or node
            if self.says(_VIRTUAL, node, name):
                definition.flags |= VIRTUAL
            if _OVERRIDE.search(code, function.start_byte, function.end_byte):
                definition.flags |= VIRTUAL | OVERRIDE
            listed = function.child_by_field_name("parameters")
            if listed and _CONST.match(code, listed.end_byte):
                definition.flags |= CONST_METHOD
            if _PURE.search(code, function.end_byte, node.end_byte):
                definition.flags |= ABSTRACT | DECLARATION
        self.take_template(index)
        return index

    def trailing_type(self, function: Node | None) -> int:
        for child in self.parts(function):
            if child.type == "trailing_return_type":
                return self.visit(self.first_part(child))
        return UNKNOWN

    def body(self, node: Node) -> None:
        self.local = True
        for child in node.named_children:
            if child.type in ("field_initializer_list", "try_statement"):
                self.visit(child)
        super().body(node)
        definition = self.definitions[self.owner]
        definition.value = UNKNOWN if definition.type else self.union(self.results)

    def read_construction(self, node: Node, found: Declarator) -> bool:
        name, written = found.name, node.child_by_field_name("type")
        if name is None:
            return False
        if found.function:
            made = self.visit_as(written, CONSTRUCT)
            self.terms[made].arguments = mistaken_arguments(self, found.function)
            self.bind(name, constructed_type(self, made))
            return True
        value = found.value or node.child_by_field_name("value")  # in a condition, for one
        if written and written.type in NAMED_TYPES and not found.layers and _builds(value):
            self.bind(name, construct(self, written, value))
            return True
        return False

    def bind(self, name: Node, value: int) -> None:
        if name.type == "structured_binding_declarator":
            for position, part in enumerate(name.named_children):
                super().bind(part, self.item(value, position))
        else:
            super().bind(name, value)


def _is_argument(parameter: Node) -> bool:
    """Whether it reads as `a`, `a::b`, `f(a)` or `a[i]`."""
    written, *rest = parameter.named_children or [parameter]
    shapes = ("function_declarator", "array_declarator", "parenthesized_declarator")
    return written.type in NAMED_TYPES and all(part.type.endswith(shapes) for part in rest)


def _builds(value: Node | None) -> bool:
    return value is None or value.type in ("argument_list", "initializer_list")


EXTRACTOR = CppExtractor
