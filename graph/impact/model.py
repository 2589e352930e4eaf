"""What a change does to the graph: plain values that outlive the two graphs they came from."""

from typing import Literal

from msgspec import Struct

from ..answers import Symbol, Use


class ChangedSymbol(Struct):
    symbol: Symbol  # in head; in base if it was removed
    change: Literal["added", "removed", "signature", "body"]
    callers: list[Use] = []  # outside the diff, ranked and capped
    total_callers: int = 0


class Breakage(Struct):
    """A fault that the two graphs show without a model."""

    check: str
    title: str
    why: str
    fix: str
    path: str
    line: int
    side: Literal["new", "old"]
    symbol: str
    uses: list[Use]  # the broken uses, in head


class Impact(Struct):
    symbols: list[ChangedSymbol] = []
    breakages: list[Breakage] = []
    notes: list[str] = []
