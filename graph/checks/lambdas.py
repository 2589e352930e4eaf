"""Whether a Kotlin call stands in a lambda, where the rules of its function may not hold."""

from ...indexer.facts import LAMBDA
from ..resolve.files import File


def may_be_in_lambda(file: File, index: int) -> bool:
    """Whether a call before it, in the same definition, is passed a lambda."""
    term = file.term(index)
    others = [file.term(at) for at in file.sites() if at != index]
    earlier = [call for call in others if call.owner == term.owner and call.line <= term.line]
    return any(file.term(at).flags & LAMBDA for call in earlier for at in call.arguments)
