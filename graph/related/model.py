"""A reason to look at some lines, and the place that such reasons add up to."""

from typing import NamedTuple

from msgspec import Struct


class Lead(NamedTuple):
    """One reason to look at a line of head."""

    path: str
    line: int
    weight: float  # roughly, the chance that the change depends on the line or outdates it
    reason: str
    origin: str  # the changed file that gives the reason
    kind: str  # of the leads of one kind to a line, only the strongest counts
    lines: tuple[int, ...] = ()  # those to show, if not just its neighbours


class Place(Struct, frozen=True):
    path: str
    line: int
    lines: tuple[int, ...]  # those to show, in order
    score: float
    reason: str  # that of its strongest lead
    origins: frozenset[str]
