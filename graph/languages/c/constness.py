"""C++: of two methods that differ only in `const`, the one that a call means."""

from ....indexer.facts import (
    CALL,
    CONST,
    CONST_METHOD,
    ITEM,
    MEMBER,
    NAME,
    POINTEE,
    SELF,
    TOP,
    TYPE,
)
from ...resolve import calls, flow
from ...resolve.files import File, Node
from ...resolve.values import nodes_of
from .linking import shape


def by_constness(file: File, index: int, methods: tuple[Node, ...]) -> tuple[Node, ...]:
    constant = tuple([node for node in methods if node.flags & CONST_METHOD])
    if len(constant) in (0, len(methods)):
        return methods
    if _has_const_receiver(file, index):
        return constant
    mutable = {shape(node)[:-1] for node in methods if node not in constant}
    return tuple([n for n in methods if n not in constant or shape(n)[:-1] not in mutable])


def _has_const_receiver(file: File, index: int) -> bool:
    term = file.term(index)
    if term.op == MEMBER and file.term(term.target).op != SELF:
        return _is_const(file, term.target, is_pointer=False)
    return term.owner != TOP and bool(file.definition(term.owner).flags & CONST_METHOD)


def _is_const(file: File, index: int, is_pointer: bool) -> bool:
    """A field of a constant is constant too, but what it points at is not."""
    term = file.term(index)
    if term.role == TYPE or not index:
        return bool(term.flags & CONST)
    if term.op == ITEM:
        return _is_const(file, term.target, is_pointer or term.arguments == (POINTEE,))
    if term.op not in (NAME, MEMBER):
        return False
    if term.role == CALL:
        choice = calls.chosen(file, index)
        named = [each.node for each in choice.signatures if each.node] if choice else []
    else:
        named = nodes_of(flow.referent(file, index))
    if any(node.file.term(node.definition.type).flags & CONST for node in named):
        return True
    is_field = any(node.kind == "field" for node in named)
    return is_field and not is_pointer and _has_const_receiver(file, index)
