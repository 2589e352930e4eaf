"""Dart's grammar, and the state of a walk over one file.

This grammar is flat: `a.b(c)` and `p.List<T>?` are each several siblings, and no node. The
handlers call such a run of siblings a *chain*, and `chains.py` finds and visits them.
"""

from tree_sitter import Node

from ...facts import UNKNOWN
from ..common.class_based import ClassBased
from ..common.masking import blank
from ..common.respelling import parse_leniently
from .repairs import RESPELLINGS, has_real_error, misread_type_arguments


class DartExtractor(ClassBased):
    grammar = "dart"
    handler_modules = ("types", "expressions", "patterns", "statements", "functions")
    handler_modules += ("declarations", "directives")
    identifiers = ("identifier", "identifier_dollar_escaped")
    skipped = (
        *("comment", "documentation_comment", "break_statement", "continue_statement", "label"),
        *("library_name", "symbol_literal", "void_type", "inferred_type", "script_tag"),
    )
    literals = {  # noqa: RUF012
        "decimal_integer_literal": "int",
        "hex_integer_literal": "int",
        "decimal_floating_point_literal": "double",
        "true": "bool",
        "false": "bool",
        "null_literal": "_Null",
    }
    blocks = ("block",)
    lambdas = ("function_expression",)
    respellings = RESPELLINGS

    def __init__(self, source: bytes) -> None:
        super().__init__(source)
        self.superclass = UNKNOWN  # of the class being visited
        self.tested: dict[int, int] = {}  # the type in each `is`, by the id of its expression
        # The type arguments that were hidden from the grammar, by the offset at which they end.
        self.hidden_type_arguments: dict[int, bytes] = {}
        self._has_error = False

    def parse(self) -> Node:
        root = super().parse()
        if misread := misread_type_arguments(root, self.source):
            masked = bytearray(self.source)
            for start, end in misread:
                self.hidden_type_arguments[end] = self.source[start:end]
                masked[start:end] = blank(self.source[start:end])
            root = parse_leniently(self.parser, bytes(masked), self.respellings)
        self._has_error = root.has_error and has_real_error(root)
        return root

    def run(self) -> None:
        super().run()
        self.partly_parsed = self._has_error


EXTRACTOR = DartExtractor
