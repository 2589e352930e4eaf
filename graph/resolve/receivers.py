"""What stands before the dot of a member's use."""

from ...indexer.facts import DEFINITION, GENERIC, MEMBER, UNKNOWN, Term
from . import flow, generics
from .files import File, Node
from .values import ClassOf, Instance, Value, Variable


def receiver_of(file: File, index: int) -> Value:
    term = file.term(index)
    return flow.value_of(flow.evaluate(file, term.target)) if term.op == MEMBER else None


def operand_of(term: Term) -> int:
    """The term that it is built on, or UNKNOWN. The `target` of some terms is a definition."""
    return UNKNOWN if term.op in (DEFINITION, GENERIC) else term.target


def type_of(receiver: Value) -> Node | None:
    """The one type of the repository whose members an instance, a class or `self` has."""
    value = receiver.instance if type(receiver) is ClassOf else receiver
    value = generics.bound_of(value) if type(value) is Variable else value
    return value.node if type(value) is Instance and not value.node.file.in_library else None
