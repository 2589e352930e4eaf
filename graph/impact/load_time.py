"""The data that a file hands to outside code while it loads, as in `@Module({exports: [Users]})`.

Such data declares something to a framework, and other files may rely on it without naming it.
"""

from collections.abc import Iterator
from typing import NamedTuple

from ...indexer.facts import CALLABLE_KINDS, LIST, MAPPING, TEXT, Term
from ..checks.comparison import FilePair
from ..resolve import flow, sites
from ..resolve.files import File


class Argument(NamedTuple):
    """A string or a name, at any depth in a call's arguments."""

    callee: str
    key: str  # the nearest keyword or mapping's key above it
    value: str
    is_string: bool
    is_in_list: bool


def lost_arguments(edit: FilePair) -> list[Argument]:
    """Those that the file no longer hands over."""
    if not (edit.old and edit.new and edit.removed):
        return []
    kept = {each for call in _calls(edit.new) for each in _arguments(edit.new, call)}
    found: list[Argument] = []
    for call in _calls(edit.old):
        lost = [each for each in _arguments(edit.old, call) if each not in kept]
        if lost and sites.resolve(edit.old, call, guess=False).certainty != "exact":
            found += lost
    return list(dict.fromkeys(found))


def _calls(file: File) -> list[int]:
    def runs_at_load(term: Term) -> bool:
        owner = file.node_or_none(term.owner)
        functions = [n for n in owner.outwards() if n.kind in CALLABLE_KINDS] if owner else []
        return all(term.line < each.definition.line for each in functions)  # in a decorator

    return file.sites_where(lambda t: t.role in flow.CALLS and t.arguments and runs_at_load(t))


def _arguments(file: File, call: int) -> Iterator[Argument]:
    def inside(holder: Term, key: str) -> Iterator[Argument]:
        keys = [*[key] * (len(holder.arguments) - len(holder.keywords)), *holder.keywords]
        for own_key, index in zip(keys, holder.arguments, strict=False):
            term = file.term(index)
            if term.op in (LIST, MAPPING):
                yield from inside(term, own_key)
            elif value := term.keywords[0] if term.op == TEXT else file.names[index]:
                yield Argument(file.names[call], own_key, value, term.op == TEXT, holder.op == LIST)

    return inside(file.term(call), "")
