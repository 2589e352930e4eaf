"""The types that a framework makes up, such as that of `Order.objects`, for the resolver.

Invariant: `graph/bindings` is imported only once an expression could be of such a type.
"""

from ...indexer.facts import CLASS_OF, MEMBER, Term
from ..frameworks import FRAMEWORKS, binds_keys, is_used
from ..resolve import flow, generics, members
from ..resolve.files import Codebase, File, Node
from ..resolve.memo import remembered
from ..resolve.receivers import type_of
from ..resolve.values import Instance, Named, Value, options

_TYPED_CALLS = {word for needs in FRAMEWORKS.values() for word in (needs.typed_calls or "").split()}
_REOPENED = {name for needs in FRAMEWORKS.values() for name in needs.reopened.split()}
_REOPENED_NAMES = {qualified.rpartition(".")[2] for qualified in _REOPENED}


def markup_value(file: File, index: int) -> Value:
    """What a MARKUP term means."""
    if not binds_keys(file.rules.codebase, file.rules.family):
        return None
    from .bound import bindings_of

    return bindings_of(file.rules.codebase).supplied_value(file, index)


def made_up_member(file: File, index: int) -> Value:
    """What a MEMBER term means, if the receiver's type lacks it."""
    if not _is_on_outside_base(file, file.term(index)) or not _makes_types(file):
        return None
    from .bound import bindings_of

    return bindings_of(file.rules.codebase).made_up_member(file, index)


def made_up_result(file: File, index: int) -> Value:
    """What a call gives, if it runs outside code, or a scope that is said to give its class."""
    found = flow.referent(file, index)
    if type(found) is Named and not found.nodes[0].file.in_library:
        called = found.nodes[0]
        if called.file.term(called.definition.value).op != CLASS_OF:
            return None
    may_be = _starts_type(file, file.names[index]) or _is_on_outside_base(file, file.term(index))
    if not may_be or not _makes_types(file):
        return None
    from .bound import bindings_of

    return bindings_of(file.rules.codebase).made_up_result(file, index)


def made_up_type(node: Node, declared: Value) -> Value:
    """What a function returns, if it only declares a type such as `QuerySet`."""
    if not _starts_type(node.file, generics.type_name(declared)):
        return None
    returned = options(flow.evaluate(node.file, node.definition.value))
    return next(filter(_inherits_outside_code, returned), None)


def is_ruled_out(holder: Node, old: Node) -> bool:
    """Whether a framework knows that its base has nothing in the place of a member that went."""
    if not _makes_types(holder.file):
        return False
    from .bound import bindings_of

    return bindings_of(holder.file.rules.codebase).rules_out(holder, old)


def _makes_types(file: File) -> bool:
    return bool(_typed_calls(file.rules.codebase, file.rules.family))


def _starts_type(file: File, name: str) -> bool:
    used = _typed_calls(file.rules.codebase, file.rules.family) if name in _TYPED_CALLS else None
    return any(name in words for words in used or ())


@remembered
def _typed_calls(codebase: Codebase, family: str) -> list[list[str]]:
    """Those of each framework in use that makes up types."""
    return [
        needs.typed_calls.split()
        for needs in FRAMEWORKS.values()
        if needs.typed_calls is not None and is_used(needs, codebase, family)
    ]


def _is_on_outside_base(file: File, term: Term) -> bool:
    """Whether the receiver is a class with a base from outside, or comes straight from one."""
    if term.op != MEMBER or file.in_library:
        return False
    receiver = file.term(term.target)
    if _inherits_outside_code(flow.evaluate(file, term.target)):
        return True
    return receiver.op == MEMBER and _inherits_outside_code(flow.evaluate(file, receiver.target))


def _inherits_outside_code(value: Value) -> bool:
    """Of the type itself, or of the elements of a list."""
    for option in options(value):
        if (own := type_of(option)) and _has_outside_base(own):
            return True
        elements = option.arguments if type(option) is Instance else ()
        if elements and (held := type_of(elements[-1])) and _has_outside_base(held):
            return True
    return False


def _has_outside_base(node: Node) -> bool:
    lineage = members.lineage(node)
    return bool(lineage.externals) or any(
        base.name in _REOPENED_NAMES and base.qualified in _REOPENED for base in lineage.types[1:]
    )
