"""Java: a switch must be exhaustive if it has a value, or matches patterns."""

from typing import TYPE_CHECKING

from ...resolve.files import File
from ..common.type_checks import UNCHECKED_MATCH, Cases, TypeChecks, last_name, parts

if TYPE_CHECKING:
    from tree_sitter import Node as SyntaxNode

_NEED_A_VALUE = (
    *("variable_declarator", "assignment_expression", "return_statement", "yield_statement"),
    *("argument_list", "parenthesized_expression", "binary_expression", "ternary_expression"),
)


class JavaTypeChecks(TypeChecks):
    declarations = ("variable_declarator",)
    returns = ("return_statement",)
    arguments = ("argument_list",)
    lambdas = ("lambda_expression",)
    matches = ("switch_expression",)
    sealed_types = True

    def cases(self, file: File, match: "SyntaxNode") -> Cases | None:
        arms = parts(match.child_by_field_name("body"))
        labels = [label for arm in arms for label in parts(arm, "switch_label")]
        if not all(map(parts, labels)):  # `default`
            return None
        values = [value for label in labels for value in parts(label) if value.type != "guard"]
        names = {last_name(file, _named_by(value)) for value in values} - {"null"}
        has_value = match.parent is not None and match.parent.type in _NEED_A_VALUE
        is_checked = has_value or any(v.type in ("pattern", "null_literal") for v in values)
        return Cases(match, frozenset(names), None if is_checked else UNCHECKED_MATCH)


def _named_by(value: "SyntaxNode") -> "SyntaxNode":
    """The type in `Circle c` and `Circle(int r)`, or a constant."""
    inner = parts(parts(value)[0]) if value.type == "pattern" else []
    return inner[0] if inner else value


TYPE_CHECKS = JavaTypeChecks()
