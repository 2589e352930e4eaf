"""Swift's grammar, and the state of a walk over one file."""

import re
from bisect import bisect
from typing import ClassVar

from tree_sitter import Node

from ...facts import UNKNOWN
from ..common.extractor import Extractor
from ..common.masking import blank
from ..common.respelling import parse_leniently
from .repairs import RESPELLINGS

_DIRECTIVE = re.compile(rb"#(if|elseif|else|endif|warning|error)\b.*")


class SwiftExtractor(Extractor):
    grammar = "swift"
    handler_modules = (
        "types",
        "names",
        "calls",
        "expressions",
        "patterns",
        "declarations",
        "statements",
    )
    skipped = ("comment", "multiline_comment", "integer_literal", "real_literal", "directive")
    skipped += ("value_argument_label", "statement_label", "availability_condition", "modifiers")
    skipped += ("operator_declaration", "precedence_group_declaration", "type_modifiers")
    optional_kinds = ("unsafe_expression", "consume_expression")
    literals: ClassVar[dict[str, str]] = {"boolean_literal": "Bool"}
    respellings = RESPELLINGS

    def __init__(self, source: bytes) -> None:
        super().__init__(source)
        # The type that `.name` is a member of, if the expression at that offset starts with one.
        self.expected = (-1, UNKNOWN)
        self.shorthand = self.callback_types()  # gives the type of `$0`, `$1` and so on
        self.shorthand_count = 0  # how many of those the closure being visited uses
        self.conditional: list[int] = []  # the offsets of each outermost `#if` and its `#endif`
        self.result = UNKNOWN  # the declared type of what `return` gives

    def parse(self) -> Node:
        """The grammar takes no `#if` inside a type, so all the branches are read as one."""
        opened: list[int] = []

        def hide(found: re.Match[bytes]) -> bytes:
            line = self.source.rfind(b"\n", 0, found.start()) + 1
            if self.source[line : found.start()].strip():
                return found[0]
            if found[1] == b"if":
                opened.append(found.start())
            elif found[1] == b"endif" and opened:
                start = opened.pop()
                if not opened:
                    self.conditional += [start, found.start()]
            return blank(found[0])

        return parse_leniently(self.parser, _DIRECTIVE.sub(hide, self.source), self.respellings)

    def is_conditional(self, node: Node) -> bool:
        return bisect(self.conditional, node.start_byte) % 2 == 1

    def text(self, node: Node) -> str:
        return self.source[node.start_byte : node.end_byte].strip(b"`").decode("utf-8", "replace")

    def visit_expecting(self, node: Node | None, expected: int) -> int:
        if node is not None:
            self.expected = (node.start_byte, expected)
        return self.visit(node)


EXTRACTOR = SwiftExtractor
