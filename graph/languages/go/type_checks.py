"""Go: the number of results, and struct literals without keys."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from ...resolve.files import File, Node
from ...source import declaration_of
from ..common.type_checks import Omission, TypeChecks, around, expression_at, parts

if TYPE_CHECKING:
    from tree_sitter import Node as SyntaxNode

_FUNCTIONS = ("function_declaration", "method_declaration", "method_elem", "func_literal")
_DISCARDING = ("expression_statement", "go_statement", "defer_statement")


class GoTypeChecks(TypeChecks):
    declarations = ("var_spec", "short_var_declaration")
    returns = ("return_statement",)
    arguments = ("argument_list",)
    lambdas = ("func_literal",)

    def result_count(self, function: Node) -> int | None:
        written = declaration_of(function, _FUNCTIONS)
        return _result_count(written) if written else None

    def values_taken(self, call: "SyntaxNode") -> int | None:
        parent = call.parent
        if parent is None or parent.type in (*_DISCARDING, "parenthesized_expression"):
            return None
        is_alone = len(parts(parent)) == 1
        if is_alone and parent.type == "argument_list":  # it may fill several parameters
            return None
        if not is_alone or parent.type != "expression_list" or not (statement := parent.parent):
            return 1
        if statement.type == "return_statement":
            return next(map(_result_count, around(statement, _FUNCTIONS)), None)
        if statement.type == "var_spec":
            return len(parts(statement, "identifier"))
        return len(parts(statement.child_by_field_name("left"))) or 1

    def holder(self, value: "SyntaxNode") -> "SyntaxNode | None":
        parent = value.parent
        if parent and parent.type == "expression_list":
            return parent.parent if len(parts(parent)) == 1 else None
        return parent

    def declared(self, declaration: "SyntaxNode") -> "tuple[SyntaxNode | None, SyntaxNode | None]":
        names = parts(declaration.child_by_field_name("left") or declaration, "identifier")
        return (names[0] if len(names) == 1 else None), declaration.child_by_field_name("type")

    def is_required(self, field: Node) -> bool:
        return True  # in a literal without keys

    def omissions(self, file: File, index: int, field: Node) -> Iterator[Omission]:
        written = expression_at(file, index)
        count = len(field.parent.all_children()) if field.parent else 0
        for body in _literal_bodies(written) if written else ():
            values = parts(body)
            if 0 < len(values) < count and not parts(body, "keyed_element"):
                yield Omission(index)


def _result_count(function: "SyntaxNode") -> int:
    result = function.child_by_field_name("result")
    if result is None or result.type != "parameter_list":
        return 1 if result else 0
    return sum(len(parts(each, "identifier")) or 1 for each in parts(result))


def _literal_bodies(written: "SyntaxNode") -> "list[SyntaxNode]":
    """Those of `T{...}`, and of the elements in `[]T{{...}}`."""
    parent = written.parent
    is_list = parent is not None and parent.type == "slice_type"
    literal = parent.parent if parent and is_list else parent
    if literal is None or literal.type != "composite_literal":
        return []
    bodies = parts(literal, "literal_value")
    if is_list:
        return [inner for element in parts(bodies[0]) for inner in parts(element, "literal_value")]
    return bodies


TYPE_CHECKS = GoTypeChecks()
