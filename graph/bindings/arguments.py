"""What a consumer passes to the provider of its key, in the form that calls are checked in."""

from collections.abc import Iterable
from typing import NamedTuple

from ...indexer.facts import MAPPING, REST_KEYWORDS, SPREAD, UNKNOWN, Parameter, Term
from .expressions import Expression


class Arguments(NamedTuple):
    positional: int
    keywords: tuple[str, ...] = ()
    is_open: bool = False  # it may pass more


def call_with(count: int, keywords: Iterable[str] = (), is_open: bool = False) -> Term:
    """A call with so many plain arguments. With `is_open`, it may pass more."""
    named = tuple(keywords)
    arguments = (UNKNOWN,) * (count + len(named))
    return Term(0, arguments=arguments, keywords=named, flags=SPREAD if is_open else 0)


def entries_passed(mapping: Expression) -> Arguments | None:
    """The keys of an object, as keyword arguments. None unless it is an object literal."""
    if mapping.term.op != MAPPING:
        return None
    return Arguments(0, tuple(mapping.keywords), mapping.is_spread)


def taking_entries(required: Iterable[str]) -> tuple[Parameter, ...]:
    """The parameters of what takes an object with at least these keys."""
    return (*[Parameter(name) for name in required], Parameter("", flags=REST_KEYWORDS))
