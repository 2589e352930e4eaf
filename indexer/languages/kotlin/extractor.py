"""Kotlin's grammar, and the state of a walk over one file.

The grammar has few fields, so handlers find a node's parts by their kinds.
"""

from tree_sitter import Node

from ...facts import TOP, TUPLE, UNKNOWN
from ..common.class_based import ClassBased
from .repairs import RESPELLINGS, readable


class KotlinExtractor(ClassBased):
    grammar = "kotlin"
    handler_modules = ("types", "expressions", "statements", "declarations", "functions")
    skipped = ("line_comment", "multiline_comment", "label", "shebang_line", "file_annotation")
    literals = {  # noqa: RUF012
        "integer_literal": "int",
        "hex_literal": "int",
        "bin_literal": "int",
        "long_literal": "long",
        "real_literal": "double",
        "boolean_literal": "boolean",
        "character_literal": "char",
        "null_literal": "_Null",
    }
    wrappers = ("parenthesized_expression", "postfix_expression", "spread_expression")
    lambdas = ("lambda_literal",)
    respellings = RESPELLINGS

    def __init__(self, source: bytes) -> None:
        super().__init__(readable(source))
        self.receivers: tuple[int, ...] = ()  # implicit ones, the innermost first
        self.receiver_tuple = UNKNOWN  # the term of all those
        self.subject = ""  # the variable that the `when` being visited tests
        # What the condition being visited proves of variables if it holds, and if it fails.
        self.smart_casts: tuple[dict[str, int], dict[str, int]] | None = None
        self.last_property = TOP
        self.primary_parameters: dict[str, int] = {}  # for initializers

    def push_receiver(self, receiver: int, label: str, this: int = UNKNOWN) -> None:
        """Call inside a scope, and restore `receivers` and `receiver_tuple` afterwards."""
        self.receivers = (receiver, *self.receivers)
        self.receiver_tuple = self.term(TUPLE, arguments=self.receivers)
        self.scope["this"] = self.scope[f"this@{label}"] = this or receiver

    def by_kind(self, node: Node) -> dict[str, Node]:
        """The first part of each kind: a name, not a default value that is a name too."""
        return {part.type: part for part in reversed(node.children)}


EXTRACTOR = KotlinExtractor
