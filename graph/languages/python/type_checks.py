"""Python: a result that is unpacked must have as many items as there are names."""

import re
from typing import TYPE_CHECKING

from ...resolve.files import Node
from ...source import declaration_of, lines_of
from ..common.checks import descendants
from ..common.type_checks import TypeChecks, parts

if TYPE_CHECKING:
    from tree_sitter import Node as SyntaxNode

_SCOPES = ("function_definition", "class_definition", "lambda")
_ARGUMENTS = re.compile(r"(?<=\w)(?<!return)\([^()\"']*\)")
_MAY_RETURN_SEVERAL = re.compile(r"\breturn\b.*(,|[(\[{\\]\s*(#|$))")


class PythonTypeChecks(TypeChecks):
    tuple_members = ("count", "index")

    def result_count(self, function: Node) -> int | None:
        """By its `return` statements, since nothing holds it to its annotation."""
        if not any(
            _MAY_RETURN_SEVERAL.search(_ARGUMENTS.sub("", line)) for line in lines_of(function)
        ):
            return None  # This spares most files the parse.
        body = list(descendants(declaration_of(function, _SCOPES), stop_at=_SCOPES))
        results = [parts(each) for each in body if each.type == "return_statement"]
        counts = {
            _length(each[0], "expression_list", "tuple") if each else None for each in results
        }
        is_generator = any(each.type == "yield" for each in body)
        return counts.pop() if len(counts) == 1 and not is_generator else None

    def values_taken(self, call: "SyntaxNode") -> int | None:
        parent = call.parent
        parent = parent.parent if parent and parent.type == "await" else parent
        left = parent.child_by_field_name("left") if parent else None
        if not parent or not left or parent.type != "assignment":
            return None
        return _length(left, "pattern_list", "tuple_pattern")


def _length(node: "SyntaxNode", *kinds: str) -> int | None:
    items = parts(node)
    is_plain = len(items) > 1 and not any("splat" in each.type for each in items)
    return len(items) if node.type in kinds and is_plain else None


TYPE_CHECKS = PythonTypeChecks()
