"""What a change does to the graph: plain values that outlive the two graphs they came from."""

from typing import Literal

from msgspec import Struct

from ..answers import Linked, MaybeUnused, PossibleTest, Symbol, TestFile, Unread, Use

RISKIEST_FIRST = ("removed", "signature", "body", "annotation", "added")  # the kinds of change


class ChangedSymbol(Struct):
    symbol: Symbol  # in head; in base if it was removed
    change: Literal["added", "removed", "signature", "body", "annotation"]
    callers: list[Use] = []  # outside the diff, ranked and capped
    total_callers: int = 0
    more_callers: bool = False  # not all the files that have its name were searched
    possible: list[Use] = []  # a few matches by name alone, or in a string
    total_possible: int = 0
    moved_to: Symbol | None = None  # for a removed one, what took its place
    tested: bool | None = None  # whether a test reaches it; None if not known, or of no interest


class Dependent(Struct):
    """Unchanged code, outside the tests, that leads to a changed symbol."""

    symbol: Symbol
    distance: int  # 1 if it uses a changed symbol itself
    through: Symbol  # what it uses: a changed symbol, or a dependent one step nearer
    use: Use  # where it does
    reaches: int  # how many changed symbols it leads to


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


class Unconfirmed(Struct):
    """A use that the change may have broken. The checks can prove neither that nor the opposite."""

    repo: str
    path: str
    line: int
    text: str  # the source line
    symbol: str  # the changed symbol that it uses
    check: str  # the check that would report it
    reason: str  # a sentence: what is not known
    exemption: str = ""  # the name of the rule that keeps it from being a finding


class Unanalysed(Struct):
    """A changed file that no check understands."""

    path: str
    reason: str


class MergeTarget(Struct, frozen=True):
    """The branch that a change is to be merged into, when it has moved past the merge base."""

    name: str
    commit: str
    tree: str
    base_tree: str  # of the merge base
    head_tree: str  # of the change


class Cycle(Struct):
    paths: list[str]  # each imports the next, and the last imports the first
    line: int  # of the new import, in the first


class CoChange(Struct):
    """A file that is not in the change, though it usually changes with one that is."""

    path: str
    changes_with: str
    together: int
    commits: int  # recent ones that changed `changes_with`


class NearCopy(Struct):
    symbol: Symbol  # a new function
    original: Symbol
    score: int  # 0 to 100


class Impact(Struct):
    symbols: list[ChangedSymbol] = []
    breakages: list[Breakage] = []
    notes: list[str] = []
    dependents: list[Dependent] = []  # ranked
    tests: list[TestFile] = []  # the nearest first
    complete: bool = True  # False if the walk to dependents and tests stopped at its bounds
    cycles: list[Cycle] = []
    companions: list[CoChange] = []
    copies: list[NearCopy] = []
    linked: list[Linked] = []
    unconfirmed: list[Unconfirmed] = []  # the likeliest to be broken first
    unanalysed: list[Unanalysed] = []
    unread: list[Unread] = []  # unchanged, but a broken use may hide behind it; in the notes too
    may_load: list[PossibleTest] | None = None  # besides `tests`; None if it was not worked out
    left_unused: list[MaybeUnused] = []  # the reason is "" if nothing may still need one

    @property
    def is_clear(self) -> bool:
        """Whether "no broken use" has been earned."""
        return not (self.breakages or self.unconfirmed or self.unanalysed or self.unread)

    @property
    def uses_by_name(self) -> int:
        """The possible uses of symbols that were removed or have a new signature."""
        risky = [each for each in self.symbols if each.change in ("removed", "signature")]
        return sum(each.total_possible for each in risky)

    @property
    def untested(self) -> list[Symbol]:
        return [each.symbol for each in self.symbols if each.tested is False]
