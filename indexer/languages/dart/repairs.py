"""Dart syntax that the grammar does not know."""

import re

from tree_sitter import Node

from ..common.respelling import Respelling

# A comparison is written with spaces around its operator.
_GENERIC_CALL = re.compile(rb"(?<=[\w$])<[\w$<>,.? ]{1,200}>(?=\()")

RESPELLINGS = (
    Respelling(rb"(?m)^(library;)"),
    Respelling(rb"(?m)^[ \t]+(abstract) (?!class|base|interface|final class|mixin)"),  # a field
    Respelling(rb"(?m)^[ \t]*(external) (?=[^(\n]*;)"),
    Respelling(rb"(?m)^[ \t]+(?!default)(\w+:)\s+(?:while|for|do|switch) [({]"),  # a label
    Respelling(rb"[\[ (]#([-+*/%<>=&|^~]+|\[\]=?)", b"a"),  # the symbol of an operator
    Respelling(rb"[\w>?] ([gs]et) (?:=|in) ", b"aaa"),  # as the name of a variable
    Respelling(rb"(?:[\[{,:)]\s|[\[{])\s*(\?)(?=[\w(])"),  # a null-aware element
    Respelling(rb"(?<![\w$])(\d[\da-fA-Fx]*_[\w]+)", lambda number: b"1" * len(number)),
    # A dot shorthand, as in `color: .red`, is read as one name that starts with its dot.
    Respelling(rb"(?:[(\[{,:=]|=>|\? |\b(?:return|case|const))\s*(\.)[a-z_]", b"_"),
)


def misread_type_arguments(root: Node, source: bytes) -> list[tuple[int, int]]:
    """Where the grammar took the `<T>` of `f<T>(x)` for two comparisons."""
    found: list[tuple[int, int]] = []
    for written in _GENERIC_CALL.finditer(source):
        bracket = root.descendant_for_byte_range(written.start(), written.start() + 1)
        if bracket and bracket.parent and bracket.parent.type == "relational_operator":
            found.append(written.span())
    return found


def has_real_error(node: Node) -> bool:
    """The grammar wants something inside the pattern `A()`, and makes it up without harm."""
    if node.type == "constant_pattern" and node.start_byte == node.end_byte:
        return False
    broken = [child for child in node.children if child.has_error]
    return node.is_error or node.is_missing or any(map(has_real_error, broken))
