"""Find the definitions that a user means by what they typed.

Invariant: a near match is only suggested in an error. No query is answered for it.
"""

import re
from fnmatch import translate

from ...indexer.base.errors import UsageError, UserError
from ...indexer.facts import LOCAL, TOP, TYPE_KINDS, is_symbol
from ...indexer.languages import LANGUAGES
from ..languages import all_conventions, conventions_of, only_declares
from ..paths import is_copy, is_generated_stub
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
_MOST_CANDIDATES = 20
_MOST_SUGGESTIONS = 8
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
    """The graph has no such definition. `notes` say where one may stand that it cannot see."""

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
    """Whether answers show it as a symbol, as they do not show a local variable."""
    return is_symbol(node.definition)


def runs_implicitly(node: Node) -> bool:
    """An operator or a hook such as `__enter__`, whose uses do not spell its name."""
    if node.kind not in ("method", "function"):
        return False
    hooks = conventions_of(node.file.rules.family).hooks if node.is_member else ""
    return bool(re.match(_IMPLICIT, node.name) or (hooks and re.fullmatch(hooks, node.name)))


def outline_parents(node: Node) -> list[Node]:
    """The definitions that an outline shows on the way to this one, itself included."""
    shown = [
        outer
        for outer in node.outwards()
        if is_listed(outer) or (outer.kind == "extension" and not outer.flags & LOCAL)
    ]
    return shown[::-1]


def outline(file: File) -> list[Node]:
    """The definitions that an outline shows, each after those around it."""
    chains = {node: outline_parents(node) for node in file.nodes()}
    shown = [node for node, chain in chains.items() if node in chain]
    shown.sort(key=lambda node: [(outer.definition.line, outer.index) for outer in chains[node]])
    return shown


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


def declarations(node: Node) -> list[Node]:
    """All definitions that make one symbol with this one, itself first.

    Those are the parts of a partial type, and a type and a value that share a name and a scope.
    """
    found = [node]
    if node.kind in TYPE_KINDS:
        found += [part for part in members.parts(node) if part.kind != "extension"]
    siblings = node.file.children(node.definition.parent, node.name)
    if node in siblings:
        found += [other for other in siblings if other.kind != node.kind and not other.is_member]
    return list(dict.fromkeys(found))


def distinct(nodes: list[Node]) -> list[Node]:
    """One definition for each symbol, the likeliest to be meant first."""
    kept: dict[Node, None] = {}
    covered: set[Node] = set()
    for node in sorted(map(entity, nodes), key=lambda node: node.kind in ("namespace", "module")):
        if node not in covered:
            kept[node] = None
            if len(nodes) > 1:
                covered.update(declarations(node))
    return sorted(
        kept, key=lambda node: (*_unlikeliness(node), node.file.path, node.definition.line)
    )


def _unlikeliness(node: Node) -> tuple[bool, ...]:
    path = node.file.path
    return is_generated_stub(path), is_copy(path), node.file.is_test, only_declares(path)


def address(node: Node) -> str:
    """A form of SYMBOL that names this definition alone."""
    file, line = node.file, node.definition.line
    if node.is_key:
        return f"{file.path}:{line}:{node.name}"
    if sum(other.qualified == node.qualified for other in listed(file, node.name)) == 1:
        return f"{file.path}:{node.qualified}"
    alone = sum(other.line == line and bool(other.name) for other in file.definitions) == 1
    return f"{file.path}:{line}" if alone else f"{file.path}:{line}:{node.name}"


def listed(file: File, name: str) -> list[Node]:
    return [node for node in file.defined(name) if is_listed(node)]


def one(codebase: Codebase, query: str) -> Node:
    """The only symbol that the query names. Raises if there are several, or none."""
    return only(query, matching(codebase, query))


def only(query: str, nodes: list[Node]) -> Node:
    if len(nodes) > 1:  # Generated code only repeats what a schema defines.
        nodes = [node for node in nodes if not is_generated_stub(node.file.path)] or nodes
    if len(nodes) > 1:  # A file of stubs only repeats what the code defines.
        in_code = {(n.qualified, n.file.rules) for n in nodes if not any(_unlikeliness(n))}
        nodes = [
            node
            for node in nodes
            if not (only_declares(node.file.path) and (node.qualified, node.file.rules) in in_code)
        ]
    if len(nodes) > 1:
        nodes.sort(key=lambda node: (*_unlikeliness(node), node.kind == "field"))
        raise AmbiguousSymbol(query, [address(node) for node in nodes])
    return nodes[0]


def prepare_for_uses(codebase: Codebase, query: str) -> None:
    """Extract the file of `path:name` in one batch with those that may use the name."""
    place, snapshot = _PLACE.fullmatch(query), codebase.snapshot
    if not place or not place["name"] or place["path"] not in snapshot:
        return
    language, name = snapshot.language(place["path"]), _SEPARATOR.split(place["name"])[-1]
    if language and name.isidentifier():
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
        raise SymbolNotFound(f"{query} is {what}, not a symbol.", inside[:_MOST_SUGGESTIONS])
    if not nodes:
        name = place["name"] if place else query
        raise NoDefinition(query, _SEPARATOR.split(name)[-1], _suggestions(codebase, name))
    return distinct(nodes)


def existing_path(codebase: Codebase, typed: str) -> str:
    """The path of a file of the snapshot. For any other, the error offers some."""
    path = typed.removeprefix("./")
    if path in codebase.snapshot:
        return path
    if path and (inside := codebase.snapshot.under(path)):
        raise SymbolNotFound(f"{path} is a folder, not a file.", inside[:_MOST_SUGGESTIONS])
    raise SymbolNotFound(f"There is no file {path}.", similar_paths(codebase, path))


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
        if here:
            found.append(here[0])
        elif not name and (around := enclosing(file, line)):
            found.append(around)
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
    outer, name = _split_name(dotted)
    nodes = _defined(codebase, name, among)
    if not nodes and dotted.endswith("#" + name):  # `Cart#total` may be the private `#total`.
        name = "#" + name
        nodes = codebase.defined(name, among)
    if not nodes and name.startswith("#"):  # Some docs write #name for any method.
        name = name.removeprefix("#")
        nodes = codebase.defined(name, among)
    nodes = [node for node in nodes if is_listed(node) and _stands_in(node, outer)]
    if among and len({node.file for node in nodes}) == 1:
        # In a given file, `run` means the function rather than the methods of that name.
        exact = [node for node in nodes if node.qualified == ".".join([*outer, name])]
        if len(exact) == 1:
            return exact
    return _without_own_constructors(nodes)


def _split_name(dotted: str) -> tuple[list[str], str]:
    """The words that qualify a name, and the name: `["shop", "Cart"]` and `"total"`."""
    *outer, name = _SEPARATOR.split(_RECEIVER.sub(r"\1", dotted).removeprefix("crate::"))
    if outer and not outer[-1] and dotted.endswith("#" + name):  # `#x` and `A.#x` are private.
        name = "#" + name
    return [word for word in outer if word], name


def _defined(codebase: Codebase, name: str, among: Among) -> list[Node]:
    """The definitions of a name, which may be a pattern with `*`."""
    snapshot, names = codebase.snapshot, [name]
    if name == "default":  # A component has this name without the word, so no scan finds it.
        endings = tuple(e for each in all_conventions().values() for e in each.component_endings)
        snapshot.prepare(filter(among, [p for p in snapshot.paths if p.endswith(endings)]))
    if "*" in name and not name.startswith("operator"):
        snapshot.complete()
        names = list(filter(re.compile(translate(name)).match, snapshot.defined_names()))
    return [node for each in names if each for node in codebase.defined(each, among)]


def _without_own_constructors(nodes: list[Node]) -> list[Node]:
    """`Cart` means the class. A constructor of the same name is asked for as `Cart.Cart`."""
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
    """All defined names of a small repository. Of a large one, those of the indexed files."""
    if len(snapshot.sources()) <= _QUICK_TO_INDEX:
        snapshot.complete()
    return snapshot.defined_names()


def _suggestions(codebase: Codebase, dotted: str) -> list[str]:
    from rapidfuzz import fuzz, process

    snapshot, name = codebase.snapshot, _SEPARATOR.split(dotted)[-1]
    names = known_names(snapshot)

    def distance(node: Node) -> tuple[bool, float]:
        return node.file.is_test, -fuzz.ratio(dotted, node.qualified)

    close = process.extract(name, names, scorer=fuzz.ratio, processor=str.lower, score_cutoff=70)
    containing = sorted([found for found in names if name.lower() in found.lower()], key=len)[:5]
    wanted = dict.fromkeys([name, *[found for found, _, _ in close], *containing])
    nodes = [
        node
        for found in filter(None, wanted)
        for node in sorted(codebase.defined(found), key=distance)[:5]
    ]
    addresses = dict.fromkeys([address(entity(node)) for node in nodes if is_listed(node)])
    return list(addresses)[:_MOST_SUGGESTIONS]


def similar_paths(codebase: Codebase, typed: str) -> list[str]:
    from rapidfuzz import process

    close = process.extract(typed.partition(":")[0], codebase.snapshot.paths, score_cutoff=75)
    return [path for path, _, _ in close]
