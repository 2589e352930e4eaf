"""Java's grammar, and the state of a walk over one file."""

from ...facts import UNKNOWN
from ..common.class_based import ClassBased
from .repairs import RESPELLINGS


class JavaExtractor(ClassBased):
    grammar = "java"
    handler_modules = ("types", "expressions", "statements", "declarations")
    identifiers = ("identifier",)
    skipped = (
        *("line_comment", "block_comment", "break_statement", "continue_statement"),
        *("module_declaration", "receiver_parameter"),
    )
    literals = {  # noqa: RUF012
        "character_literal": "char",
        "true": "boolean",
        "false": "boolean",
        "null_literal": "_Null",
        "boolean_type": "boolean",
        "void_type": "void",
    }
    wrappers = ("parenthesized_expression",)
    blocks = ("block", "constructor_body", "for_statement", "catch_clause", "switch_rule")
    blocks += ("try_with_resources_statement",)
    calls = ("method_invocation", "object_creation_expression")
    lambdas = ("lambda_expression",)
    respellings = RESPELLINGS

    def __init__(self, source: bytes) -> None:
        super().__init__(source)
        self.subject = UNKNOWN  # of the switch being visited


EXTRACTOR = JavaExtractor
