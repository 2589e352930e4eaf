"""PHP: a `match` without an arm for a value throws when it gets one."""

from typing import TYPE_CHECKING

from ...resolve.files import File
from ..common.type_checks import UNCHECKED_MATCH, Cases, TypeChecks, last_name, parts

if TYPE_CHECKING:
    from tree_sitter import Node as SyntaxNode


class PhpTypeChecks(TypeChecks):
    matches = ("match_expression",)

    def cases(self, file: File, match: "SyntaxNode") -> Cases | None:
        lists = [parts(arm, "match_condition_list") for arm in parts(parts(match)[-1])]
        if not all(lists):  # `default` has none
            return None
        names = {last_name(file, each) for (listed,) in lists for each in parts(listed)}
        return Cases(match, frozenset(names), UNCHECKED_MATCH)


TYPE_CHECKS = PhpTypeChecks()
