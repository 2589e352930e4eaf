"""Rust: a struct pattern names every field, and a `match` covers every variant."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from ...resolve.files import File, Node
from ...source import syntax_of, words_of
from ..common.exemptions import Exemption, Risk
from ..common.type_checks import Cases, Omission, TypeChecks, expression_at, last_name, parts

if TYPE_CHECKING:
    from tree_sitter import Node as SyntaxNode

EMPTY_VARIANT = Exemption("empty-variant", "no value of this variant can exist", Risk.NONE)

_THE_REST = "remaining_field_pattern"
_TRANSPARENT = ("reference_pattern", "captured_pattern")  # `&P` and `name @ P`


class RustTypeChecks(TypeChecks):
    declarations = ("let_declaration",)
    arguments = ("arguments",)
    lambdas = ("closure_expression", "async_block", "macro_invocation")
    matches = ("match_expression",)

    def values_taken(self, call: "SyntaxNode") -> int | None:
        pattern = call.parent.child_by_field_name("pattern") if call.parent else None
        if pattern is None or pattern.type != "tuple_pattern":
            return None
        items = [each for each in pattern.children[1:-1] if each.type != "," and not each.is_extra]
        return None if len(items) < 2 or parts(pattern, _THE_REST) else len(items)

    def declared(self, declaration: "SyntaxNode") -> "tuple[SyntaxNode | None, SyntaxNode | None]":
        return declaration.child_by_field_name("pattern"), declaration.child_by_field_name("type")

    def is_returned(self, holder: "SyntaxNode") -> bool:
        is_body = holder.parent is not None and holder.parent.type == "function_item"
        return holder.type == "return_expression" or (holder.type == "block" and is_body)

    def is_required(self, field: Node) -> bool:
        return field.name.isidentifier()  # a tuple's fields are its constructor's parameters

    def omissions(self, file: File, index: int, field: Node) -> Iterator[Omission]:
        """A struct expression is a call, which the check of signatures covers."""
        written = expression_at(file, index)
        whole = written.parent if written else None
        if whole is None or whole.type != "struct_pattern":
            return
        entries = parts(whole, "field_pattern")
        names = {syntax_of(file).text(each.child_by_field_name("name")) for each in entries}
        if not parts(whole, _THE_REST) and field.name not in names and not whole.has_error:
            yield Omission(index)

    def exempt_variant(self, variant: Node) -> Exemption | None:
        return EMPTY_VARIANT if {"Infallible", "!"} & set(words_of(variant)) else None

    def cases(self, file: File, match: "SyntaxNode") -> Cases | None:
        names: set[str] = set()
        for arm in parts(match.child_by_field_name("body")):
            pattern = arm.child_by_field_name("pattern")
            if pattern is None:
                return None
            if not pattern.child_by_field_name("condition"):
                names.update(last_name(file, each) for each in _alternatives(pattern.children[0]))
        return Cases(match, frozenset(names))


def _alternatives(pattern: "SyntaxNode") -> "Iterator[SyntaxNode]":
    """The name in each. That of a wildcard or a binding is no variant's."""
    if pattern.type == "or_pattern":
        for each in pattern.children:
            if each.type != "|" and not each.is_extra:
                yield from _alternatives(each)
    elif pattern.type in _TRANSPARENT:
        yield from _alternatives(pattern.children[-1])
    else:
        yield pattern.child_by_field_name("type") or pattern


TYPE_CHECKS = RustTypeChecks()
