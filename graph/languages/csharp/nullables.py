"""`int?` and `int` have one value in the resolver, so overloads are told apart by their terms."""

from ....indexer.facts import MEMBER, NAME, NULLABLE, TYPE, UNION, VALUE_OPS
from ...resolve import flow, generics
from ...resolve.files import File, Node
from ...resolve.values import Instance, nodes_of

_OUTSIDE_STRUCTS = ("DateTime", "DateTimeOffset", "DateOnly", "TimeOnly", "TimeSpan", "Guid")
_DEEPEST = 4


def is_value_type(file: File, written: int) -> bool:
    """On any other type, `?` is only an annotation."""
    value = flow.evaluate(file, written)
    if type(value) is Instance:
        return value.node.kind in ("struct", "enum")
    return generics.type_name(value) in _OUTSIDE_STRUCTS


def is_nullable(file: File, index: int, depth: int = _DEEPEST) -> bool:
    """Whether a type has a `?`, or an expression is `null` or declared with such a type."""
    term = file.term(index)
    if term.flags & NULLABLE or file.names[index] == "_Null":
        return True
    if not depth or term.role == TYPE:
        return False
    if term.op in VALUE_OPS or term.op == UNION:
        options = term.arguments if term.op == UNION else (term.target,)
        return any(is_nullable(file, option, depth - 1) for option in options)
    named = nodes_of(flow.referent(file, index)) if term.op in (NAME, MEMBER) else []
    return any(is_nullable(node.file, node.definition.type, 0) for node in named[:1])


def nullable_parameters(method: Node) -> list[bool]:
    file, types = method.file, [each.type for each in method.definition.parameters]
    return [is_nullable(file, each, 0) and is_value_type(file, each) for each in types]
