"""Python: imports and control flow. Its definitions and expressions lead here."""

import re

from tree_sitter import Node

from ...facts import (
    CONDITIONAL,
    EXPORTED,
    GUARDED,
    IMPORT,
    UNKNOWN,
)
from ..common.extractor import on
from ..common.respelling import Respelling
from .definitions import PythonDefinitions

_ENVIRONMENT_WORDS = ("version", "platform", "os.name", "hasattr", "TYPE_CHECKING")


def _as_bounds(parameters: bytes) -> bytes:
    """The grammar knows no default of a type parameter."""
    return re.sub(rb"([\[,]\s*+\**+\w++\s*+)=", rb"\1:", parameters).replace(b"=", b"|")


class Python(PythonDefinitions):
    grammar = "python"
    respellings = (
        Respelling(rb"\b(?:class|def|type) \w++(\[[^()]{1,400}?\])(?=\(|:\s| =)", _as_bounds),
    )

    @staticmethod
    def module_key(specifier: str) -> str:
        return specifier.rpartition(".")[2]

    def is_documentation(self, node: Node) -> bool:
        """A string that is a statement of its own, unless it runs code."""
        if node.type == "expression_statement":
            return node.child_count == 1 and self._is_plain_string(node.children[0])
        if not self._is_plain_string(node):
            return False
        return node.parent is not None and node.parent.type in ("block", "module")

    def _is_plain_string(self, node: Node) -> bool:
        if node.type == "concatenated_string":
            return all(map(self._is_plain_string, self.parts(node)))
        return node.type == "string" and all(n.type != "interpolation" for n in node.children)

    # Imports

    @on("import_statement")
    def import_modules(self, node: Node) -> int:
        for name, alias in self.imported(node):
            dotted = self.text(name)
            module = self.module(dotted, name)
            top = dotted.partition(".")[0]
            if alias is None and top != dotted:
                module = self.module(top, name)
                self.terms[module].line = 0
            self.add_import(alias or top, module, EXPORTED)
        return UNKNOWN

    @on("import_from_statement")
    def import_names(self, node: Node) -> int:
        if (source := node.child_by_field_name("module_name")) is None:
            return UNKNOWN
        module = self.module("".join(self.text(source).split()), source)
        for name, alias in self.imported(node):
            self.add_import(alias or self.text(name), self.member(module, name, IMPORT), EXPORTED)
        if self.parts(node)[-1].type == "wildcard_import":
            self.add_import("*", module, EXPORTED)
        return UNKNOWN

    def imported(self, node: Node) -> list[tuple[Node, str | None]]:
        found: list[tuple[Node, str | None]] = []
        for item in node.children_by_field_name("name"):
            alias = item.child_by_field_name("alias")
            found.append((item.child_by_field_name("name") or item, alias and self.text(alias)))
        return found

    # Control flow

    @on("module", "block")
    def statements(self, node: Node) -> int:
        for child in node.named_children:
            kind = child.type
            if kind == "call":
                self.mark_call(self.call(child))
            elif kind != "string":
                self.handlers[child.kind_id](self, child)
        return UNKNOWN

    @on("return_statement")
    def return_(self, node: Node) -> int:
        self.results.extend([self.visit(child) for child in node.named_children])
        return UNKNOWN

    @on("yield")
    def yield_(self, node: Node) -> int:
        value = self.union([self.visit(child) for child in node.named_children])
        if node.child_count > 2:
            value = self.element(value)
        self.results.append(value and self.builtin("Iterator", value))
        return UNKNOWN

    @on("for_statement", "for_in_clause")
    def for_(self, node: Node) -> int:
        left, right = node.child_by_field_name("left"), node.child_by_field_name("right")
        element = self.element(self.visit(right))
        if left:
            self.bind(left, element, node)
        self.visit(node.child_by_field_name("body"))
        return self.visit(node.child_by_field_name("alternative"))

    @on("as_pattern")
    def as_pattern(self, node: Node) -> int:
        subject, *targets = self.parts(node)
        context = node.parent.type if node.parent else ""
        if context.startswith("except"):
            value = self.classes(subject)
        elif context == "case_pattern":
            value = self.visit(subject)
        else:
            value = self.visit(subject)
            value = self.union((self.step(value, "__enter__"), self.step(value, "__aenter__")))
        for target in targets:
            self.bind(target, value, node)
        return UNKNOWN

    @on("if_statement", "elif_clause", "while_statement")
    def branch(self, node: Node) -> int:
        condition, *rest = self.parts(node) or [node.child(0)]
        saved = self.conditional, self.guard
        self.conditional = 0 if self.local else CONDITIONAL
        text = self.text(condition)
        if not self.local or any(word in text for word in _ENVIRONMENT_WORDS):
            self.guard = GUARDED
        self.visit(condition)
        narrowed = self.narrow(condition) if "isinstance" in text else {}
        for child in rest:
            self.visit(child)
            self.widen(narrowed)
        if text.startswith("not isinstance") and rest and self.leaves(rest[0]):
            self.narrow(condition.child_by_field_name("argument") or condition)
        self.conditional, self.guard = saved
        return UNKNOWN

    def leaves(self, block: Node) -> bool:
        ends = ("return_statement", "raise_statement", "continue_statement", "break_statement")
        return any(statement.type in ends for statement in block.named_children)

    @on("assert_statement")
    def assert_(self, node: Node) -> int:
        self.descend(node)
        for condition in self.parts(node)[:1]:
            self.narrow(condition)
        return UNKNOWN

    @on("try_statement", "with_statement")
    def try_(self, node: Node) -> int:
        saved = self.conditional, self.guard
        if self.expects_failure(node):
            self.guard = GUARDED
        self.conditional = 0 if self.local else CONDITIONAL
        self.descend(node)
        self.conditional, self.guard = saved
        return UNKNOWN

    def expects_failure(self, node: Node) -> bool:
        """Whether the errors of a missing name or a wrong call are caught or awaited here."""
        heads = [
            self.source[child.start_byte : child.end_byte].partition(b":")[0]
            for child in node.named_children
            if child.type in ("except_clause", "with_clause")
        ]
        errors = (b"ImportError", b"ModuleNotFound", b"AttributeError", b"TypeError", b"NameError")
        return any(
            head in (b"except", b"except Exception") or any(error in head for error in errors)
            for head in heads
        )

    @on("case_pattern", "keyword_pattern")
    def case_pattern(self, node: Node) -> int:
        parts = self.parts(node)[node.type == "keyword_pattern" :]
        for part in parts:
            if part.type in ("dotted_name", "splat_pattern") and part.named_child_count == 1:
                self.scope[self.text(part.named_children[0])] = UNKNOWN
            else:
                self.visit(part)
        return UNKNOWN
