"""From what a user typed to definitions. The nearest match is offered, never answered for."""

import re
from fnmatch import translate

from ...indexer.base.errors import UsageError, UserError
from ...indexer.facts import LOCAL, TOP, TYPE_KINDS, is_symbol
from ...indexer.languages import LANGUAGES
from ..paths import is_copy, only_declares
from ..resolve import members
from ..resolve.files import Among, Codebase, File, Node
from ..resolve.sites import entity
from ..store.snapshot import Snapshot

_SEPARATOR = re.compile(r"::|->|[.#\\]")
_PLACE = re.compile(
    r"(?P<path>.+?):(?:(?P<line>[0-9]{1,9})(?::(?P<on>.+))?|(?<!::)(?P<name>[^:].*))"
)
_RECEIVER = re.compile(r"\(\*?(\w+)\)(?=\.)")  # Go's stack traces write (*Conn).Close
_IMPLICIT = r"__\w+__$|operator\W|[^\w#$@`]"
_COMPONENTS = (".vue", ".svelte")
_MOST_CANDIDATES = 20
_QUICK_TO_INDEX = 1000  # files; below this, suggestions are worth extracting everything


class SymbolNotFound(UserError):
    def __init__(self, reason: str, candidates: list[str]) -> None:
        super().__init__(reason, candidates)
        self.reason, self.candidates = reason, candidates

    def __str__(self) -> str:
        if not self.candidates:
            return f"{self.reason} Check the spelling, or search the text with grep."
        return "\n  ".join([f"{self.reason} Did you mean:", *self.candidates])


class NoDefinition(SymbolNotFound):
    """The graph has none. `notes` say where one may stand that it cannot see."""

    def __init__(self, query: str, name: str, candidates: list[str]) -> None:
        super().__init__(f"No definition of {query} was found.", candidates)
        self.args = (query, name, candidates)
        self.name, self.notes = name, list[str]()

    def __str__(self) -> str:
        return "\n".join([super().__str__(), *self.notes])


class AmbiguousSymbol(UserError):
    def __init__(self, name: str, candidates: list[str]) -> None:
        super().__init__(name, candidates)
        self.name, self.candidates = name, candidates

    def __str__(self) -> str:
        shown = self.candidates[:_MOST_CANDIDATES]
        if more := len(self.candidates) - len(shown):
            shown.append(f"and {more:,} more; find lists them all")
        heading = f"{self.name} has {len(self.candidates):,} definitions. Ask for one of:"
        return "\n  ".join([heading, *shown])


def is_listed(node: Node) -> bool:
    return is_symbol(node.definition)


def runs_implicitly(node: Node) -> bool:
    """An operator or a hook such as `__enter__`, whose uses do not spell its name."""
    return node.kind in ("method", "function") and re.match(_IMPLICIT, node.name) is not None


def outline_parents(node: Node) -> list[Node]:
    """The definitions that an outline shows on the way to this one, itself included."""
    return [
        outer
        for outer in node.outwards()
        if is_listed(outer) or (outer.kind == "extension" and not outer.flags & LOCAL)
    ][::-1]


def named_owner(file: File, owner: int) -> Node | None:
    """The definition that a use is said to be in."""
    if owner == TOP:
        return None
    return next((n for n in file.node(owner).outwards() if _is_owner(n)), None)


def _is_owner(node: Node) -> bool:
    return node.kind == "extension" or (is_listed(node) and node.kind != "namespace")


def enclosing(file: File, line: int) -> Node | None:
    """The innermost definition around a line. A field set inside a method does not hide it."""
    around = [
        node
        for node in file.nodes()
        if node.definition.start <= line <= node.definition.end
        and is_listed(node)
        and node.kind != "namespace"
    ]
    spanning = [node for node in around if node.kind != "field"]
    if spanning and spanning[-1].kind not in TYPE_KINDS:
        around = spanning
    return max(around, key=lambda n: (n.definition.start, -n.definition.end), default=None)


def twins(node: Node) -> list[Node]:
    """Definitions that are one symbol with this one: a type's parts, or a type and its value."""
    beside = node.file.children(node.definition.parent, node.name)
    merged = [n for n in beside if n.kind != node.kind and not n.is_member and node in beside]
    own = [part for part in members.parts(node) if part.kind != "extension"]
    return list(dict.fromkeys([node, *(own if node.kind in TYPE_KINDS else ()), *merged]))


def distinct(nodes: list[Node]) -> list[Node]:
    """One definition for each symbol, the likeliest to be meant first."""
    kept: dict[Node, None] = {}
    covered: set[Node] = set()
    for node in sorted(map(entity, nodes), key=lambda node: node.kind in ("namespace", "module")):
        if node not in covered:
            kept[node] = None
            covered.update(twins(node) if len(nodes) > 1 else ())
    return sorted(
        kept, key=lambda node: (*_unlikeliness(node), node.file.path, node.definition.line)
    )


def _unlikeliness(node: Node) -> tuple[bool, ...]:
    return is_copy(node.file.path), node.file.is_test, only_declares(node.file.path)


def address(node: Node) -> str:
    """A form of SYMBOL that names this definition alone."""
    file, line = node.file, node.definition.line
    if sum(other.qualified == node.qualified for other in _listed(file, node.name)) == 1:
        return f"{file.path}:{node.qualified}"
    alone = sum(other.line == line and bool(other.name) for other in file.definitions) == 1
    return f"{file.path}:{line}" if alone else f"{file.path}:{line}:{node.name}"


def _listed(file: File, name: str) -> list[Node]:
    return [node for node in file.defined(name) if is_listed(node)]


def one(codebase: Codebase, query: str) -> Node:
    nodes = matching(codebase, query)
    if len(nodes) > 1:  # A file of stubs only repeats what the code defines.
        coded = {(n.qualified, n.file.rules) for n in nodes if not any(_unlikeliness(n))}
        nodes = [
            node
            for node in nodes
            if not (only_declares(node.file.path) and (node.qualified, node.file.rules) in coded)
        ]
    if len(nodes) > 1:
        nodes.sort(key=lambda node: (*_unlikeliness(node), node.kind == "field"))
        raise AmbiguousSymbol(query, [address(node) for node in nodes])
    return nodes[0]


def prepare_for_uses(codebase: Codebase, query: str) -> None:
    """Extract the file of `path:name` in one batch with those that may use the name."""
    place = _PLACE.fullmatch(query)
    snapshot = codebase.snapshot
    language = place and place["path"] in snapshot and snapshot.language(place["path"])
    if place and language and (name := _SEPARATOR.split(place["name"] or "")[-1]).isidentifier():
        snapshot.mentioning(name, codebase.rules(LANGUAGES[language].family).owns)


def matching(codebase: Codebase, query: str) -> list[Node]:
    """Every symbol that the query names; at least one."""
    query = query.strip().strip("`").removesuffix("()")
    if not query:
        raise UsageError("Name a symbol: name, Class.method, path:name or path:line.")
    place = _PLACE.fullmatch(query)
    if place and "::" in query and not _paths(codebase, place["path"]):
        place = None
    if place is None:
        nodes = _by_name(codebase, query, None)
    else:
        paths = _paths(codebase, place["path"])
        if not paths:
            raise SymbolNotFound(
                f"There is no file {place['path']}.", similar_paths(codebase, query)
            )
        if place["line"]:
            return _at_line(codebase, paths, int(place["line"]), place["on"])
        nodes = _by_name(codebase, place["name"], set(paths).__contains__)
    if not nodes and not place and (paths := _paths(codebase, query)):
        what = "a folder" if codebase.snapshot.under(query) else "a file"
        files = codebase.files(paths[:1])
        inside = [address(node) for file in files for node in file.nodes() if is_listed(node)]
        raise SymbolNotFound(f"{query} is {what}, not a symbol.", inside[:8])
    if not nodes:
        name = place["name"] if place else query
        raise NoDefinition(query, _SEPARATOR.split(name)[-1], _suggestions(codebase, name))
    return distinct(nodes)


def _paths(codebase: Codebase, typed: str) -> list[str]:
    """A file, the files of a folder, or the files whose path ends so."""
    typed, snapshot = typed.removeprefix("./").rstrip("/"), codebase.snapshot
    if typed in snapshot:
        return [typed]
    return snapshot.under(typed) or [path for path in snapshot.paths if path.endswith("/" + typed)]


def _at_line(codebase: Codebase, paths: list[str], line: int, name: str | None) -> list[Node]:
    found: list[Node] = []
    for file in codebase.files(paths):
        here = [node for node in file.nodes() if node.definition.line == line and is_listed(node)]
        here = [node for node in here if name in (None, node.name)]
        found += here[:1] or filter(None, [None if name else enclosing(file, line)])
    if not found:
        files = codebase.files(paths[:1])
        nodes = [node for file in files for node in file.nodes() if is_listed(node)]
        nearest = sorted(nodes, key=lambda node: abs(node.definition.line - line))[:5]
        reason = (
            f"No definition covers {paths[0]}:{line}." if files else f"{paths[0]} has no graph."
        )
        raise SymbolNotFound(reason, [address(node) for node in nearest])
    return distinct(found)


def _by_name(codebase: Codebase, dotted: str, among: Among) -> list[Node]:
    *outer, name = _SEPARATOR.split(_RECEIVER.sub(r"\1", dotted).removeprefix("crate::"))
    if outer[-1:] == [""] and dotted.endswith("#" + name):  # `#x` and `A.#x` are private names
        name = "#" + name
    outer = [word for word in outer if word]
    if name == "default":  # A component has this name without the word, so no scan finds it.
        components = [path for path in codebase.snapshot.paths if path.endswith(_COMPONENTS)]
        codebase.snapshot.prepare(filter(among, components))
    if "*" in name and not name.startswith("operator"):
        codebase.snapshot.complete()
        names = list(filter(re.compile(translate(name)).match, codebase.snapshot.defined_names()))
    else:
        names = [name]
    nodes = [node for name in names if name for node in codebase.defined(name, among)]
    if not nodes and dotted.endswith("#" + name):
        nodes = codebase.defined(name := "#" + name, among)
    if not nodes and name.startswith("#"):  # Ruby's docs write #name for any method
        nodes = codebase.defined(name := name[1:], among)
    nodes = [node for node in nodes if is_listed(node) and _stands_in(node, outer)]
    # In a given file, `run` means the function rather than the methods of that name.
    whole = [node for node in nodes if among and node.qualified == ".".join([*outer, name])]
    if len(whole) == 1 == len({node.file for node in nodes}):
        return whole
    # A constructor that bears its class's name is asked for as Class.Class.
    types = {node for node in nodes if node.kind in TYPE_KINDS}
    return [n for n in nodes if n.kind != "constructor" or members.holder(n) not in types]


def _stands_in(node: Node, outer: list[str]) -> bool:
    """Whether the words before a name end its qualified name, module or package."""
    if not outer:
        return True
    inside = node.qualified.removesuffix(node.name).split(".")[:-1]
    folders = node.file.path.rpartition(".")[0].split("/")
    homes = (node.file.facts.package.split("."), folders, folders[:-1])
    return any((home + inside)[-len(outer) :] == outer for home in homes)


def known_names(snapshot: Snapshot) -> list[str]:
    """All of a small repository's; of a large one, those that are extracted."""
    if len(snapshot.sources()) <= _QUICK_TO_INDEX:
        snapshot.complete()
    return snapshot.defined_names()


def _suggestions(codebase: Codebase, dotted: str) -> list[str]:
    from rapidfuzz import fuzz, process

    snapshot, name = codebase.snapshot, _SEPARATOR.split(dotted)[-1]
    names = known_names(snapshot)

    def unlikeness(node: Node) -> tuple[bool, float]:
        return node.file.is_test, -fuzz.ratio(dotted, node.qualified)

    close = process.extract(name, names, scorer=fuzz.ratio, processor=str.lower, score_cutoff=70)
    containing = sorted([found for found in names if name.lower() in found.lower()], key=len)[:5]
    wanted = dict.fromkeys([name, *[found for found, _, _ in close], *containing])
    nodes = [
        node
        for found in filter(None, wanted)
        for node in sorted(codebase.defined(found), key=unlikeness)[:5]
    ]
    return list(dict.fromkeys([address(entity(node)) for node in nodes if is_listed(node)]))[:8]


def similar_paths(codebase: Codebase, typed: str) -> list[str]:
    from rapidfuzz import process

    close = process.extract(typed.partition(":")[0], codebase.snapshot.paths, score_cutoff=75)
    return [path for path, _, _ in close]
