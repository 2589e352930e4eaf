"""The data that a file hands to outside code while it loads, as in `@Module({exports: [Users]})`.

Such data declares something to a framework, and other files may rely on it without naming it.
"""

from collections.abc import Iterator
from typing import NamedTuple

from ...indexer.facts import CALLABLE_KINDS, LIST, MAPPING, TEXT, Term
from ...indexer.languages import is_template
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
    old, new = edit.old, edit.new
    if not (old and new and edit.removed) or is_template(old.language):
        return []
    before = {each: call for call in _calls(old) for each in _arguments(old, call)}
    after = {each for call in _calls(new) for each in _arguments(new, call)}
    # Where a name has taken the place of a list, the items have moved to its definition.
    named = {(each.callee, each.key) for each in after - before.keys() if _is_lone_name(each)}
    return [
        each
        for each, call in before.items()
        if each not in after and not (each.is_in_list and (each.callee, each.key) in named)
        if sites.resolve(old, call, guess=False).certainty != "exact"
    ]


def _is_lone_name(argument: Argument) -> bool:
    return not argument.is_string and not argument.is_in_list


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
