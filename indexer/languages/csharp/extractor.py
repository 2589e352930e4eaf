"""C#'s grammar, and the state of a walk over one file."""

from tree_sitter import Node

from ...facts import CONDITIONAL, GUARDED, SELF, SUPER, TYPE, UNKNOWN
from ..common.class_based import ClassBased
from .repairs import unconditional

_SELVES = {"this": SELF, "base": SUPER}


class CSharpExtractor(ClassBased):
    grammar = "csharp"
    handler_modules = ("types", "expressions", "declarations", "statements", "namespaces")
    boolean_type, integer_type = "_bool", "_int"
    skipped = ("comment", "goto_statement", "implicit_type", "preproc_pragma", "preproc_region")
    literals = {  # noqa: RUF012
        "character_literal": "_char",
        "boolean_literal": "_bool",
        "null_literal": "_Null",
    }
    tuples = ("tuple_expression",)
    blocks = ("for_statement", "using_statement", "catch_clause", "switch_expression_arm")
    blocks += ("switch_body",)
    calls = ("invocation_expression",)
    lambdas = (
        "lambda_expression",
        "anonymous_method_expression",
        "implicit_object_creation_expression",
        "declaration_expression",
    )

    def __init__(self, source: bytes) -> None:
        masked, self.conditional_lines = (
            unconditional(source) if b"#" in source else (source, set())
        )
        super().__init__(masked)
        self.tested = UNKNOWN  # the `a` of the `a?.b` being visited
        self.unmasked = source
        self.extension: Node | None = None  # the block being visited

    def unmasked_source(self) -> bytes:
        return self.unmasked

    def run(self) -> None:
        super().run()
        if lines := self.conditional_lines:
            for definition in self.definitions:
                definition.flags |= CONDITIONAL if definition.line in lines else 0
            for term in self.terms:
                term.flags |= GUARDED if term.line in lines else 0

    def visit(self, node: Node | None) -> int:
        """`this` and `base` are keywords to the grammar, not nodes that can have a handler."""
        if node is None:
            return UNKNOWN
        if node.is_named:
            return self.handlers[node.kind_id](self, node)
        op = _SELVES.get(node.type)
        return self.term(op) if op else UNKNOWN

    def written(self, node: Node, field: str = "type") -> int:
        return self.visit_as(node.child_by_field_name(field), TYPE)


EXTRACTOR = CSharpExtractor
