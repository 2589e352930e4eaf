"""Swift: a `switch` must be exhaustive."""

import re
from typing import TYPE_CHECKING

from ...resolve.files import File
from ...source import syntax_of
from ..common.type_checks import Cases, TypeChecks, parts

if TYPE_CHECKING:
    from tree_sitter import Node as SyntaxNode

_CASE = re.compile(r"(?:let |var )?[\w.]*\.`?(\w+)")  # a pattern that starts otherwise binds


class SwiftTypeChecks(TypeChecks):
    declarations = ("property_declaration",)
    arguments = ("value_argument",)
    lambdas = ("lambda_literal",)
    matches = ("switch_statement",)

    def holder(self, value: "SyntaxNode") -> "SyntaxNode | None":
        parent = value.parent
        is_tried = parent is not None and parent.type == "try_expression"
        return parent.parent if parent and is_tried else parent

    def declared(self, declaration: "SyntaxNode") -> "tuple[SyntaxNode | None, SyntaxNode | None]":
        names, types = parts(declaration, "pattern"), parts(declaration, "type_annotation")
        return (names[0], types[0] if types else None) if len(names) == 1 else (None, None)

    def is_returned(self, holder: "SyntaxNode") -> bool:
        return holder.children[0].type == "return"

    def cases(self, file: File, match: "SyntaxNode") -> Cases | None:
        patterns = [parts(entry, "switch_pattern") for entry in parts(match, "switch_entry")]
        named = [_CASE.match(syntax_of(file).text(each)) for listed in patterns for each in listed]
        if not all(patterns) or not all(named):
            return None
        return Cases(match, frozenset(found[1] for found in named if found))


TYPE_CHECKS = SwiftTypeChecks()
