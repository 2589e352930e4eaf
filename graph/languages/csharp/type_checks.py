"""C#: an object initializer sets each `required` member."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from ...resolve.files import File, Node
from ...source import contains, modifiers_of, syntax_at, syntax_of
from ..common.type_checks import UNCHECKED_MATCH, Cases, Omission, TypeChecks, last_name, parts

if TYPE_CHECKING:
    from tree_sitter import Node as SyntaxNode

_LISTS = ("switch_body", "switch_section", "switch_expression_arm", "or_pattern")


class CSharpTypeChecks(TypeChecks):
    declarations = ("variable_declarator",)
    returns = ("return_statement", "arrow_expression_clause")
    arguments = ("argument",)
    lambdas = ("lambda_expression", "anonymous_method_expression")
    matches = ("switch_expression", "switch_statement")

    def is_required(self, field: Node) -> bool:
        return "required" in modifiers_of(field) and not contains(field.file, "SetsRequiredMembers")

    def omissions(self, file: File, index: int, field: Node) -> Iterator[Omission]:
        for created in _creations(syntax_at(file, index)):
            entries = [e for each in parts(created, "initializer_expression") for e in parts(each)]
            names = {syntax_of(file).text(each.child_by_field_name("left")) for each in entries}
            if field.name not in names:
                yield Omission(index)

    def cases(self, file: File, match: "SyntaxNode") -> Cases | None:
        """The compiler only warns of a missing arm."""
        names: set[str] = set()
        waiting = parts(match, *_LISTS)
        for node in waiting:  # It grows with the lists inside.
            if any(child.type in ("default", "discard") for child in node.children):
                return None
            waiting += parts(node, *_LISTS)
            tests = [each for each in parts(node) if each.type.endswith("_pattern")]
            names.update(last_name(file, each) for each in tests if each.type not in _LISTS)
        return Cases(match, frozenset(names), UNCHECKED_MATCH)


def _creations(name: "SyntaxNode | None") -> "list[SyntaxNode]":
    """`new T { ... }`, and the `new() { ... }` of a variable that is declared as a T."""
    while name and name.parent and name.parent.type == "qualified_name":
        name = name.parent if name.next_sibling is None else None
    whole = name.parent if name else None
    if whole is None or whole.child_by_field_name("type") != name:
        return []
    if whole.type == "object_creation_expression":
        return [whole]
    variables = parts(whole, "variable_declarator")
    return [e for each in variables for e in parts(each, "implicit_object_creation_expression")]


TYPE_CHECKS = CSharpTypeChecks()
