"""Swift: patterns, which give local variables their types."""

from tree_sitter import Node

from ...facts import CLASS_OF, READ, UNKNOWN
from ..common.extractor import on
from .extractor import SwiftExtractor
from .names import member_named


@on("pattern")
def visit_pattern(walk: SwiftExtractor, node: Node) -> int:
    bind_pattern(walk, node.children, UNKNOWN)
    return UNKNOWN


def bind_pattern(walk: SwiftExtractor, tokens: list[Node], value: int, binds: bool = False) -> None:
    """Match a value. The grammar leaves a pattern's tokens flat, above all in a condition."""
    kinds = [token.type for token in tokens]
    binds = binds or "value_binding_pattern" in kinds
    if "as" in kinds or "type_annotation" in kinds:
        value = walk.visit(tokens[-1])
        tokens, kinds = tokens[:-1], kinds[:-1]
    holder, case, position = walk.term(CLASS_OF, value) if "." in kinds else UNKNOWN, UNKNOWN, 0
    for at, (token, kind) in enumerate(zip(tokens, kinds, strict=True)):
        after = kinds[at + 1] if at + 1 < len(kinds) else ""
        if kind == ",":
            position += 1
        elif kind == "pattern":
            part = _part_of(walk, value, case, position)
            bind_pattern(walk, token.children, part if "(" in kinds[:at] else value, binds)
        elif kind == "user_type" and after == ".":
            holder = walk.term(CLASS_OF, walk.visit(token))
        elif kind != "simple_identifier":
            walk.visit(token)
        elif at and kinds[at - 1] == ".":
            case = member_named(walk, holder, token, READ)
        elif after != ":" and binds:
            walk.scope[walk.text(token)] = value
        elif after != ":":
            walk.visit(token)


def _part_of(walk: SwiftExtractor, value: int, case: int, position: int) -> int:
    """An associated value of an enum's case, or else an item of a tuple."""
    if not case:
        return walk.item(value, position)
    part = walk.step(case, str(position), READ)
    walk.terms[part].arguments = (value,)
    return part
