"""Kotlin: a `when` over an enum or a sealed type must be exhaustive."""

from typing import TYPE_CHECKING

from ...resolve.files import File
from ..common.type_checks import Cases, TypeChecks, last_name, parts

if TYPE_CHECKING:
    from tree_sitter import Node as SyntaxNode


class KotlinTypeChecks(TypeChecks):
    declarations = ("property_declaration",)
    arguments = ("value_argument",)
    lambdas = ("lambda_literal", "anonymous_function")
    matches = ("when_expression",)
    sealed_types = True
    narrows = True

    def declared(self, declaration: "SyntaxNode") -> "tuple[SyntaxNode | None, SyntaxNode | None]":
        variables = parts(declaration, "variable_declaration")
        written = parts(variables[0]) if variables else []
        return (written[0] if written else None), (written[1] if len(written) > 1 else None)

    def is_returned(self, holder: "SyntaxNode") -> bool:
        return holder.type == "function_body" or holder.children[0].type == "return"

    def cases(self, file: File, match: "SyntaxNode") -> Cases | None:
        conditions = [parts(entry, "when_condition") for entry in parts(match, "when_entry")]
        if not parts(match, "when_subject") or not all(conditions):  # `else` has none
            return None
        tested = [parts(each)[0] for listed in conditions for each in listed if parts(each)]
        names = {last_name(file, _named_by(each)) for each in tested}
        return Cases(match, frozenset(names - {"null"}))


def _named_by(test: "SyntaxNode") -> "SyntaxNode | None":
    if test.type in ("type_test", "range_test"):
        return test.children[-1] if test.children[0].type == "is" else None
    return test


TYPE_CHECKS = KotlinTypeChecks()
