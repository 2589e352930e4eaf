"""A snapshot's facts as objects with identity: one File per path, one Node per definition."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import compress
from typing import TYPE_CHECKING, Any, Protocol, TypeVar

from msgspec.structs import replace

from ...indexer.facts import (
    BOUND,
    LOCAL,
    TOP,
    TYPE_KINDS,
    Definition,
    Facts,
    Import,
    Term,
    pack_table,
    unpack_definitions,
    unpack_terms,
)
from ...indexer.languages import LANGUAGES, is_basic
from ...indexer.manifests.packages import Package
from ..paths import PathSearch, is_test, path_search
from .memo import Memo
from .rows import NameIndex, Names, Rows, all_names

if TYPE_CHECKING:
    from ..store.snapshot import Snapshot
    from .rules import Rules
    from .values import Value

T = TypeVar("T")
Among = Callable[[str], bool] | None  # which paths to search

_ONLY_UNKNOWN = pack_table([""], [Term(BOUND)])


class Node:
    """A definition in its file."""

    __slots__ = ("definition", "file", "flags", "index", "kind", "memo", "name")

    def __init__(self, file: "File", index: int) -> None:
        self.file, self.index, self.memo = file, index, file.memo
        self.definition = definition = file.definition(index)
        self.name, self.kind, self.flags = definition.name, definition.kind, definition.flags

    def __repr__(self) -> str:
        return f"{self.file.path}:{self.qualified}"

    @property
    def parent(self) -> "Node | None":
        return self.file.node_or_none(self.definition.parent)

    def outwards(self) -> "Iterator[Node]":
        """Itself, then each definition around it."""
        node = self
        while node:
            yield node
            node = node.parent

    @property
    def qualified(self) -> str:
        return ".".join([node.name for node in self.outwards() if node.name][::-1])

    @property
    def is_key(self) -> bool:
        """Whether it is the provider of a key, such as a route, and no definition."""
        return self.index < TOP

    @property
    def is_member(self) -> bool:
        parent = self.definition.parent
        return parent != TOP and self.file.definition(parent).kind in TYPE_KINDS

    @property
    def namespace(self) -> str | None:
        """The dotted name of the namespace that holds it directly; None inside anything else."""
        around = list(self.parent.outwards())[::-1] if self.parent else []
        if any(node.kind != "namespace" for node in around):
            return None
        return ".".join(filter(None, [self.file.facts.package, *[node.name for node in around]]))

    def children(self, name: str) -> "list[Node]":
        return self.file.children(self.index, name)

    def all_children(self) -> "list[Node]":
        return [self.file.node(index) for index in self.file.by_parent.get(self.index, ())]


class _OnDemand(cached_property[T]):
    """A `cached_property` without the one lock that Python 3.11 takes for all instances.

    With it, a file that is being parsed would hold up the threads of every other graph.
    """

    def __get__(self, file: Any, owner: object = None) -> T:  # pyright: ignore[reportIncompatibleMethodOverride]
        value = file.__dict__[self.attrname] = self.func(file)
        return value


class File:
    """One file's facts. A term is known by its index: `term(index)`, and `names[index]`.

    The facts are read from the store when they are first needed, and again after `release`.
    """

    # What lasts has a slot. The dict holds only what can be worked out again.
    __slots__ = ("__dict__", "_given_facts", "_nodes", "in_library", "memo", "path", "rules")

    _all_terms: list[Term] | None = None

    def __init__(
        self, path: str, facts: Facts | None, rules: "Rules", in_library: bool = False
    ) -> None:
        """`facts` are given only for a text that is no source of the snapshot."""
        self.path, self.rules, self.in_library = path, rules, in_library
        self.memo, self._given_facts = rules.memo, facts
        self._nodes: dict[int, Node] = {}

    def __repr__(self) -> str:
        return self.path

    @property
    def language(self) -> str:
        path = self.path.removesuffix(".txt") if self.in_library else self.path
        return self.rules.snapshot.language(path) or ""

    @_OnDemand
    def folder(self) -> str:
        return self.path.rpartition("/")[0]

    @_OnDemand
    def is_test(self) -> bool:
        return is_test(self.path)

    @_OnDemand
    def facts(self) -> Facts:
        facts = self._given_facts or self.rules.snapshot.facts(self.path) or Facts()
        # A file without a graph has the term UNKNOWN too, since any code may ask for that one.
        return facts if facts.term_table.rows else replace(facts, term_table=_ONLY_UNKNOWN)

    @_OnDemand
    def imports(self) -> dict[tuple[int, str], list[Import]]:
        """By owner and alias."""
        found: dict[tuple[int, str], list[Import]] = {}
        for imported in self.facts.imports:
            found.setdefault((imported.owner, imported.alias), []).append(imported)
        return found

    # Definitions

    @_OnDemand
    def _definitions(self) -> Rows[Definition]:
        return Rows(self.facts.definition_table, unpack_definitions)

    @_OnDemand
    def definition(self) -> Callable[[int], Definition]:
        return self._definitions.__getitem__

    @_OnDemand
    def definitions(self) -> list[Definition]:
        """All of them. `definition(index)` decodes less."""
        found = self.facts.definitions
        self.definition = found.__getitem__
        vars(self).pop("_definitions", None)
        return found

    @_OnDemand
    def _indexes(self) -> Callable[[str], Sequence[int]]:
        return NameIndex(self.facts.definition_table).__getitem__

    def node(self, index: int) -> Node:
        if (node := self._nodes.get(index)) is None:
            node = self._nodes[index] = Node(self, index)
        return node

    def node_or_none(self, index: int) -> Node | None:
        return None if index == TOP else self.node(index)

    def nodes(self) -> list[Node]:
        return [self.node(index) for index in range(len(self.definitions))]

    def defined(self, name: str) -> list[Node]:
        """Every definition of that name, at any depth."""
        return [self.node(index) for index in self._indexes(name)]

    def children(self, parent: int, name: str) -> list[Node]:
        """What a scope defines under a name. An extension only repeats its type's name."""
        if not (indexes := self._indexes(name)):
            return []
        return [
            self.node(index)
            for index in indexes
            if (found := self.definition(index)).parent == parent
            and not found.flags & LOCAL
            and found.kind != "extension"
        ]

    @_OnDemand
    def by_parent(self) -> dict[int, list[int]]:
        found: dict[int, list[int]] = {}
        for index, definition in enumerate(self.definitions):
            found.setdefault(definition.parent, []).append(index)
        return found

    # Terms

    @_OnDemand
    def _terms(self) -> Rows[Term]:
        return Rows(self.facts.term_table, unpack_terms)

    @_OnDemand
    def term(self) -> Callable[[int], Term]:
        return self._terms.__getitem__

    @_OnDemand
    def names(self) -> Names | list[str]:
        return Names(self.facts.term_table)

    @_OnDemand
    def _term_indexes(self) -> NameIndex:
        return NameIndex(self.facts.term_table)

    def terms(self) -> list[Term]:
        """All of them. `term(index)` decodes less."""
        if self._all_terms is None:
            self._all_terms = self.facts.term_table.all_rows(unpack_terms)
            self.term = self._all_terms.__getitem__
            vars(self).pop("_terms", None)
        return self._all_terms

    def terms_named(self, name: str) -> list[int]:
        found = list(self._term_indexes[name])
        if type(self.names) is Names:
            self.names.update(dict.fromkeys(found, name))
        return found

    def sites(self, name: str | None = None) -> list[int]:
        """The terms that are uses of a name in the source: all, or those of one name."""
        if name is not None:
            return [at for at in self.terms_named(name) if self.term(at).line]
        if not isinstance(self.names, list):
            self.names = all_names(self.facts.term_table)
        terms, names = self.terms(), self.names
        return [at for at in compress(range(len(names)), names) if terms[at].line]

    def sites_where(self, is_wanted: Callable[[Term], object]) -> list[int]:
        """For a few of them. Unlike `sites`, it does not keep the whole file decoded."""
        table = self.facts.term_table
        terms = self._all_terms or table.all_rows(unpack_terms)
        named = compress(enumerate(terms), all_names(table))
        return [at for at, term in named if term.line and is_wanted(term)]

    # Memory

    def set_aside(self) -> None:
        """Keep only the rows that were asked for, so that the next file can have their memory."""
        held = vars(self)
        if "_terms" in held:
            self._terms.drop_chunk()
        if "_definitions" in held:
            self._definitions.drop_chunk()

    def release_terms(self) -> None:
        """For a pass over every file, which would otherwise hold them all decoded."""
        held = vars(self)
        for part in ("_terms", "_all_terms", "_term_indexes", "term", "names"):
            held.pop(part, None)
        self.set_aside()

    def release(self) -> None:
        """Let go of its facts and of what was resolved in it. Its Nodes stay, as others hold them.

        It changes no answer. Do not call it from inside a remembered function.
        """
        vars(self).clear()
        self.memo.forget(self)


class LinkedCodebases(Protocol):
    """What the resolver needs to know about the links between repositories."""

    def providers(self, repo: str, ecosystem: str) -> "list[tuple[Package, Codebase]]": ...

    def codebase(self, repo: str) -> "Codebase": ...

    def consumers(self, repo: str) -> "list[Codebase]": ...

    def workspace(self, repo: str) -> "list[Codebase]": ...


class MadeUpTypes(Protocol):
    """What the resolver asks of the frameworks about a term. None means that they make nothing."""

    def markup_value(self, file: File, index: int) -> "Value": ...

    def made_up_member(self, file: File, index: int) -> "Value": ...

    def made_up_type(self, node: Node, declared: "Value") -> "Value": ...

    def made_up_result(self, file: File, index: int) -> "Value": ...


class Codebase:
    """One snapshot of one repository. Linked ones share a memo, since cycles can cross them."""

    def __init__(
        self,
        repo: str,
        snapshot: "Snapshot",
        memo: Memo,
        linked_repos: LinkedCodebases,
        make_rules: "Callable[[Codebase, str], Rules]",
        frameworks: MadeUpTypes,
    ) -> None:
        self.repo, self.snapshot, self.memo = repo, snapshot, memo
        self.linked_repos = linked_repos
        self._make_rules, self.frameworks = make_rules, frameworks
        self._files: dict[str, File | None] = {}
        self._rules: dict[str, Rules] = {}

    def file(self, path: str) -> File | None:
        """None for a path that is missing, or has no graph."""
        if path not in self._files:
            self._files[path] = self._new_file(path) if self.snapshot.has_facts(path) else None
        return self._files[path]

    def _new_file(self, path: str) -> File:
        return File(path, None, self.rules(LANGUAGES[self.snapshot.language(path) or ""].family))

    def _posted_files(self, paths: list[str]) -> list[File]:
        """The store has named these paths, so each has facts."""
        files = self._files
        files.update({path: self._new_file(path) for path in paths if path not in files})
        return [file for path in paths if (file := files[path])]

    def files(self, paths: list[str]) -> list[File]:
        return [file for path in paths if (file := self.file(path))]

    def release_terms(self) -> None:
        """For the end of a stage of work that has read many files."""
        for file in filter(None, self._files.values()):
            file.release_terms()

    def paths_matching(self, pattern: str) -> list[str]:
        """Of all files, those in whose path the pattern is found."""
        return self._path_search.matching(pattern)

    @cached_property
    def _path_search(self) -> PathSearch:
        return path_search(tuple(self.snapshot.paths))

    @cached_property
    def families(self) -> list[str]:
        """Those of its sources with a full graph, or else one that no framework is written for.

        Files without a graph, such as SQL, borrow the rules of the first.
        """
        languages = set(map(self.snapshot.language, self.snapshot.sources()))
        families = {LANGUAGES[each].family for each in languages if each and not is_basic(each)}
        return sorted(families) or [next(filter(is_basic, LANGUAGES))]

    def rules(self, family: str) -> "Rules":
        if family not in self._rules:
            self._rules[family] = self._make_rules(self, family)
        return self._rules[family]

    def defined(self, name: str, among: Among = None, shape: str = "") -> list[Node]:
        """Every definition of a name. See `Rules.defined` for `shape`."""
        files = self._posted_files(self.snapshot.defining(name, among, shape))
        return [node for file in files for node in file.defined(name)]

    def mentioning(self, name: str, among: Among = None) -> list[File]:
        return self._posted_files(self.snapshot.mentioning(name, among))
