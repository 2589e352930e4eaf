"""What queries return: plain values that name their commit and outlive the graph they came from."""

from typing import Literal

from msgspec import Struct

Confidence = Literal["exact", "inferred", "possible"]
UseKind = Literal["call", "reference", "type", "inherit", "decorator", "write", "import"]


class Symbol(Struct, frozen=True):
    repo: str
    path: str
    line: int  # of its name
    name: str
    symbol: str  # with the types and functions around it: Cart.total
    kind: str
    start: int
    end: int
    depth: int = 0  # how many named definitions stand around it
    text: str = ""  # the source line of its name

    @property
    def address(self) -> str:
        """A form of SYMBOL that names this definition alone."""
        return f"{self.path}:{self.line}"


class Use(Struct):
    """One edge. In `callers` the place is the use; in `dependencies`, the definition used."""

    repo: str
    path: str
    line: int
    symbol: str  # the definition at or around that place; "" at the top of a file
    kind: UseKind
    confidence: Confidence
    via: str | None = None  # the base method, or inheriting class, that the use names
    text: str = ""
    at: int = 0  # in `dependencies`, the line of the first use
    total: int = 0  # with a depth, how many edges go on from here
    children: "list[Use]" = []


class Mention(Struct):
    """A name as a word in text that the graph does not resolve."""

    repo: str
    path: str
    line: int
    text: str
    reason: str  # such as "in a template"
    likely: bool  # it is written like a use, and not like a word in a sentence


class Unread(Struct):
    """A file or submodule that could have changed an answer."""

    path: str
    reason: str


class Linked(Struct, frozen=True):
    """Another repository that an answer draws on."""

    repo: str
    commit: str
    note: str = ""  # such as the older version that it pins


class Answer(Struct, kw_only=True):
    repo: str
    commit: str
    uncommitted: bool = False  # edits on top of the commit count
    linked: list[Linked] = []
    notes: list[str] = []  # limits of this answer, such as a file that was only partly parsed
    unread: list[Unread] = []  # each is in the notes too


class FoundSymbols(Answer):
    total: int
    symbols: list[Symbol]
    sources: list[str] = []  # the text of each, if it was asked for


class Handler(Struct, frozen=True):
    path: str
    line: int
    symbol: str  # for a nameless one, the function around it, or ""


class Route(Struct, frozen=True):
    method: str  # in upper case, or ANY
    path: str  # with its prefixes; a parameter is {name}, and a part that is not known {?}
    handler: Handler
    mounted: bool = (
        True  # False if a prefix may be missing, as no mount was found or it is computed
    )

    @property
    def label(self) -> str:
        return f"{self.method} {self.path}"


class Routes(Answer):
    total: int
    routes: list[Route]


class Folder(Struct):
    path: str
    files: int


class Outline(Answer):
    path: str
    language: str | None  # None for a file that has no graph
    symbols: list[Symbol]
    routes: list[Route] = []  # those whose handlers are in the file
    # Of a folder. `symbols` are then the outermost definitions of its own files.
    folders: list[Folder] = []
    files: list[str] = []


class Callers(Answer):
    target: Symbol
    total: int
    callers: list[Use]  # calls first, then other references, then imports
    possible_total: int
    possible: list[Use]  # uses of that name whose receiver is not known
    mentions_total: int
    mentions: list[Mention]  # the likeliest to be uses first
    more_mentions: bool  # the name is so common that the count stopped
    unlisted: dict[str, int] = {}  # for each file, how many of its uses the limit left out


class Dependencies(Answer):
    target: Symbol | None  # None when a path was asked for
    path: str
    total: int
    dependencies: list[Use]
    possible_total: int
    possible: list[Use]
    external: list[str]  # names and modules that leave the repository


class Implementations(Answer):
    target: Symbol
    total: int
    implementations: list[Symbol]


class TestFile(Struct):
    repo: str
    path: str
    distance: int  # 1 if it uses the symbol itself; 0 if it is part of the change
    uses: list[Use] = []  # the last step in each of its tests, the nearest first


class PossibleTest(Struct):
    """A test file that no resolved call leads from, and that may load or run the code."""

    path: str
    reason: str


class Tests(Answer):
    target: Symbol
    total: int
    tests: list[TestFile]
    may_load_total: int | None = None  # None if the repository is too large to work it out here
    may_load: list[PossibleTest] = []


class SimilarSymbol(Struct):
    symbol: Symbol
    score: int  # 0 to 100, from the three below
    structure: int
    callees: int
    names: int


class Similar(Answer):
    target: Symbol
    total: int
    similar: list[SimilarSymbol]


class Hop(Struct):
    symbol: Symbol  # where it arrives
    use: Use | None  # in the symbol before; None if that one holds this one's definition


class CallPath(Struct):
    start: Symbol  # the symbol asked about, or a member of it
    hops: list[Hop]


class CallPaths(Answer):
    start: Symbol
    goal: Symbol
    total: int
    routes: list[CallPath]  # all of one length; named as in the JSON of `path`
    complete: bool  # False if the search stopped at its bound


class KeyLine(Struct):
    line: int
    text: str


class SearchResult(Struct):
    path: str
    line: int
    score: float  # of its file; it compares only with others of the same answer
    symbol: Symbol | None  # None if the words stand outside every definition
    lines: list[KeyLine]  # those that hold most of the words
    # Only the first results get these, and only from the nearest files.
    callers: list[Use] = []
    more_callers: bool = False
    routes: list[str] = []
    tests: list[str] = []


class Search(Answer):
    query: str
    total: int  # files that hold one of the words
    results: list[SearchResult]
    test: SearchResult | None = None  # the test that says most of the words, if no result is one


class Part(Struct):
    path: str  # `a/` for a folder, `a/*` for the files directly in it, or one file
    files: int
    language: str  # of most of them
    uses: dict[str, int]  # other parts, each with how many of this one's files use it


class EntryPoint(Struct, frozen=True):
    name: str
    path: str
    line: int  # 0 if it is the file as a whole


class PublicPackage(Struct):
    name: str
    path: str  # its main module, or else its manifest
    exports: list[str]  # of that module


class CentralSymbol(Struct):
    symbol: Symbol
    files: int  # of product code, that use it


class Overview(Answer):
    folder: str
    files: int
    languages: dict[str, int]  # the files in each; by their endings if none has a graph
    parts: list[Part]  # of product code, the largest first
    routes: list[Route]
    commands: list[EntryPoint]
    jobs: list[EntryPoint]
    packages: list[PublicPackage]
    central: list[CentralSymbol]
    tests: list[Folder]


class MaybeUnused(Struct):
    symbol: Symbol
    reason: str  # why it may be in use, though no code names it


class Unused(Answer):
    folder: str
    judged: int  # definitions; with none, an empty answer says nothing
    total: int
    unused: list[Symbol]
    only_in_tests_total: int
    only_in_tests: list[Symbol]
    unconfirmed_total: int
    unconfirmed: list[MaybeUnused]


class CallEdge(Struct, frozen=True, array_like=True):
    path: str
    line: int
    name: str
    def_path: str
    def_line: int
    confidence: Confidence
