"""Two graphs side by side: which definition, file and site in one is which in the other.

Invariant: definitions are matched by path (following renames), qualified name and overload, never
by line. Only the changed files are read.
"""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Literal, NamedTuple

from ...indexer.base.text import decode
from ...indexer.facts import (
    ABSTRACT,
    ASYNC,
    CALLABLE_KINDS,
    CLASS_OF,
    DEFINITION,
    FUNCTION,
    LOCAL,
    PARTLY_PARSED,
    PRIVATE,
    PROPERTY,
    STATIC,
    TUPLE,
    TYPE_KINDS,
    UNION,
    WRAPPED,
    is_symbol,
)
from ...indexer.git.diff import FileDiff
from ..queries.uses import Site
from ..resolve.files import Codebase, File, Node
from ..resolve.memo import remembered_once

if TYPE_CHECKING:
    from ..graph import Graph

Change = Literal["added", "removed", "signature", "body", "annotation"]
Key = tuple[str, ...]

_IN_SIGNATURE = STATIC | ASYNC | ABSTRACT | PRIVATE | PROPERTY
_OF_TERMS = (CLASS_OF, FUNCTION, TUPLE, UNION)  # the structures whose parts are terms
_MANIFEST = re.compile(
    r"(^|/)(package\.json|composer\.json|go\.mod|pom\.xml|Gemfile|Package\.swift|setup\.(py|cfg)"
    r"|requirements[^/]*|[^/]*\.(toml|gradle(\.kts)?|csproj|props|gemspec)|\.gitmodules)$"
)
_TOKEN = re.compile(r""""(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|#.*|\w+|\S""")
COMMENT = re.compile(r"\s*(//|/\*|\*/|\* |\*$|# |#$)")


class Pair(NamedTuple):
    """A definition that changed."""

    old: Node | None
    new: Node | None
    change: Change

    @property
    def node(self) -> Node:
        node = self.new or self.old
        assert node
        return node


class Edit:
    """One changed file. A side is None if the file is not there, or has no graph."""

    def __init__(self, diff: FileDiff, old: File | None, new: File | None) -> None:
        self.diff, self.old, self.new = diff, old, new
        self.added = {row.new: row.text for row in diff.numbered() if row.new and not row.old}

    @cached_property
    def _old_lines(self) -> list[int]:
        """The lines of base that are still there."""
        gone = set(self.diff.removed_lines())
        count = len(source_lines(self.old)) if self.old else 0
        return [line for line in range(1, count + 1) if line not in gone]

    @cached_property
    def old_line(self) -> dict[int, int]:
        """For each line of head that was not added."""
        count = len(self._old_lines) + len(self.added)
        kept = [line for line in range(1, count + 1) if line not in self.added]
        return dict(zip(kept, self._old_lines, strict=False))


class Comparison:
    def __init__(self, base: "Graph", head: "Graph", diffs: Sequence[FileDiff]) -> None:
        self.base, self.head, self.diffs = base, head, diffs
        head.snapshot.prepare([diff.path for diff in diffs])
        base.snapshot.prepare([diff.old_path for diff in diffs])
        self.edits = {
            diff.path: Edit(diff, base.codebase.file(diff.old_path), head.codebase.file(diff.path))
            for diff in diffs
        }
        self.pairs: list[Pair] = []
        self._earlier: dict[Node, Node] = {}
        for edit in self.edits.values():
            self._match(edit)
        self._join_moves()

    @cached_property
    def codebases(self) -> list[Codebase]:
        """Where uses can be, in head."""
        return self.head.codebases()

    @cached_property
    def _old_codebases(self) -> dict[str, Codebase]:
        return {codebase.repo: codebase for codebase in self.base.codebases()}

    def edit_of(self, file: File) -> Edit | None:
        return self.edits.get(file.path) if file.rules.codebase is self.head.codebase else None

    def is_added(self, file: File, line: int) -> bool:
        return (edit := self.edit_of(file)) is not None and line in edit.added

    def old_file(self, file: File) -> File | None:
        if edit := self.edit_of(file):
            return edit.old
        repo = file.rules.codebase.repo
        ours = file.rules.codebase is self.head.codebase
        codebase = self.base.codebase if ours else self._old_codebases.get(repo)
        return codebase.file(file.path) if codebase and not file.in_library else None

    def old_node(self, node: Node) -> Node | None:
        if self.edit_of(node.file):
            return self._earlier.get(node)
        old = self.old_file(node.file)
        return old.node(node.index) if old else None

    def new_node(self, old: Node) -> Node | None:
        if old.file in self._by_old_file:
            return self._later.get(old)
        file = self._twin(old.file)
        return file.node(old.index) if file else None

    def _twin(self, old: File) -> File | None:
        """An unchanged file of base, in head."""
        repo = old.rules.codebase.repo
        codebase = next((found for found in self.codebases if found.repo == repo), None)
        return codebase.file(old.path) if codebase and not old.in_library else None

    @cached_property
    def _by_old_file(self) -> dict[File, Edit]:
        return {edit.old: edit for edit in self.edits.values() if edit.old}

    @cached_property
    def _later(self) -> dict[Node, Node]:
        return {old: new for new, old in self._earlier.items()}

    @cached_property
    def _removed(self) -> set[Node]:
        return {pair.node for pair in self.pairs if pair.change == "removed"}

    def is_removed(self, old: Node | None) -> bool:
        return old in self._removed

    def successor(self, old: Node) -> Node | None:
        """The one added definition with its name in another file, or its text under a new name."""

        def likeness(node: Node, other: Node) -> tuple[object, ...]:
            lines = source_lines(node.file)[node.definition.start - 1 : node.definition.end]
            words = [
                w
                for w in re.findall(r"\w+|\S", "\n".join(lines))
                if w not in (node.name, other.name)
            ]
            return (node.kind, key_of(node)[1:], words)

        added = self._added_by_name.get(old.name, [])
        alike = [node for node in added if (node.qualified, node.kind) == (old.qualified, old.kind)]
        edit = self._by_old_file.get(old.file)
        if not alike and edit and edit.new:
            length = old.definition.end - old.definition.start
            beside = [n for n in edit.new.nodes() if n not in self._earlier and is_reported(n)]
            beside = [n for n in beside if n.definition.end - n.definition.start == length]
            alike = [node for node in beside if likeness(node, old) == likeness(old, node)]
        return alike[0] if len(alike) == 1 else None

    @cached_property
    def _added_by_name(self) -> dict[str, list[Node]]:
        found: dict[str, list[Node]] = {}
        for pair in self.pairs:
            if pair.change == "added":
                found.setdefault(pair.node.name, []).append(pair.node)
        return found

    def adds_dependency(self) -> bool:
        """Whether what left the repository may now come from a package."""
        return any(edit.added and _MANIFEST.search(path) for path, edit in self.edits.items())

    def added_sites(self) -> list[tuple[File, int]]:
        return [
            (file, index)
            for edit in self.edits.values()
            if edit.added and (file := edit.new)
            for index in file.sites()
            if file.term(index).line in edit.added
        ]

    def old_sites(self, file: File, index: int) -> list[tuple[File, int]]:
        """The site in base. For one on an added line, those of its name in the same definition."""
        if (old := self.old_file(file)) is None:
            return []
        if (edit := self.edit_of(file)) is None:
            return [(old, index)]
        term, name = file.term(index), file.names[index]
        alike = [at for at in old.sites(name) if old.term(at).role == term.role]
        if (line := edit.old_line.get(term.line)) is None:
            owner = _owner_key(file, term.owner)
            return [(old, at) for at in alike if _owner_key(old, old.term(at).owner) == owner]
        return [(old, at) for at in alike if old.term(at).line == line]

    def new_site(self, site: Site) -> Site | None:
        """A site of base, if its line is still in head."""
        old = site.file
        edit = self._by_old_file.get(old)
        if edit is None:
            file = self._twin(old)
            return site._replace(file=file) if file else None
        file, name = edit.new, old.names[site.term]
        for index in file.sites(name) if file else ():
            if file and edit.old_line.get(file.term(index).line) == site.line:
                return site._replace(file=file, term=index)
        return None

    def _match(self, edit: Edit) -> None:
        if any(
            file and file.facts.problem not in ("", PARTLY_PARSED) for file in (edit.old, edit.new)
        ):
            return
        olds, news = _Side(edit.old), _Side(edit.new)
        for key in news.groups | olds.groups:
            for old, new in _paired(olds.groups.get(key, []), news.groups.get(key, [])):
                change = "removed" if new is None else "added"
                if old and new:
                    self._earlier[new] = old
                    change = _change(old, olds, new, news)
                if change and is_reported(new or old):
                    self.pairs.append(Pair(old, new, change))

    def _join_moves(self) -> None:
        """Within a package, the file that holds a definition is no part of its name."""

        def home(node: Node) -> tuple[object, ...]:
            return (node.file.folder, node.file.facts.package, key_of(node), signature(node))

        gone = {
            home(p.old): p for p in self.pairs if p.old and not p.new and p.old.file.facts.package
        }
        sides: dict[File, _Side] = {}
        joined: dict[Pair, Pair | None] = {}
        for pair in self.pairs if gone else ():
            if pair.change == "added" and (before := gone.pop(home(pair.node), None)):
                old, new = before.node, pair.node
                sides.update({n.file: _Side(n.file) for n in (old, new) if n.file not in sides})
                self._earlier[new] = old
                change = _change(old, sides[old.file], new, sides[new.file])
                joined[before], joined[pair] = None, change and Pair(old, new, change)
        self.pairs = [kept for pair in self.pairs if (kept := joined.get(pair, pair))]


class _Side:
    def __init__(self, file: File | None) -> None:
        self.lines = source_lines(file) if file else []
        self.groups: dict[Key, list[Node]] = {}
        self._inner: dict[int, list[Node]] = {}
        for node in file.nodes() if file else ():
            self.groups.setdefault(key_of(node), []).append(node)
            self._inner.setdefault(node.definition.parent, []).append(node)

    def whole(self, node: Node) -> list[str]:
        return self.lines[node.definition.start - 1 : node.definition.end]

    def own(self, node: Node) -> list[str]:
        """Its code, without that of the members that are reported apart."""
        inner = [n.definition for n in self._inner.get(node.index, ()) if is_reported(n)]
        theirs = {line for found in inner for line in range(found.start, found.end + 1)}
        numbered = enumerate(self.whole(node), node.definition.start)
        kept = [text.rstrip() for line, text in numbered if line not in theirs]
        return [text for text in kept if text and not COMMENT.match(text)]

    def parameter_list(self, node: Node) -> str:
        """As written, since the facts do not hold defaults."""
        if not node.definition.parameters or node.kind not in CALLABLE_KINDS:
            return ""
        lines = self.lines[node.definition.line - 1 : node.definition.end]
        text = "".join([re.split(r"\s(#|//) ", line)[0] for line in lines]).partition(
            node.name + "("
        )[2]
        depth = 1
        for bracket in re.finditer(r"[()]", text):
            if not (depth := depth + (1 if bracket[0] == "(" else -1)):
                return re.sub(r"""[\s,"']""", "", text[: bracket.start()])
        return ""

    def unannotated(self, node: Node) -> list[str]:
        """A Python function as tokens, without its annotations, unless a decorator reads them."""
        is_python = node.file.rules.family == "python"
        if not is_python or node.kind not in CALLABLE_KINDS or node.flags & WRAPPED:
            return []
        above, _, text = "\n".join(self.own(node)).partition("def " + node.name)
        kept, depth, state = [above], 0, "name"
        for token in _TOKEN.finditer(text):
            word = token[0]
            depth -= word in ")]}"
            if depth == 0 and word == ":":
                return [*kept, text[token.end() :]]
            if depth == 1 and word == "," and state != "result":
                state = "name"
            elif depth == 1 and word == "=" and state != "result":
                state = "default"
            elif depth == 1 and word == ":" and state == "name":
                state = "type"
            elif depth == 0 and word == ")" and state != "result":
                state = "result"
            if state in ("name", "default") and (word != "," or depth > 1) and word[0] != "#":
                kept.append(word)
            depth += word in "([{"
        return []

    def is_in_method(self, node: Node) -> bool:
        line = node.definition.line
        return node.kind == "field" and any(
            other.kind in CALLABLE_KINDS and other.definition.line < line <= other.definition.end
            for other in self._inner[node.definition.parent]
        )


@remembered_once
def _lines(file: File) -> list[str]:
    return decode(file.rules.snapshot.read(file.path) or b"").split("\n")


def source_lines(file: File) -> list[str]:
    return _lines(file) or []


def is_reported(node: Node | None) -> bool:
    """What stands inside a function counts as that function's body."""
    if node is None or not is_symbol(node.definition) or node.kind == "namespace":
        return False
    around = list(node.outwards())
    local = any(outer.flags & LOCAL and outer.kind != "extension" for outer in around)
    return not local and not any(outer.kind in CALLABLE_KINDS for outer in around[1:])


def key_of(node: Node) -> Key:
    names = [outer.name for outer in node.outwards() if outer.kind != "namespace"]
    return (*names, "extension" if node.kind == "extension" else "")


def _owner_key(file: File, owner: int) -> Key:
    node = file.node_or_none(owner)
    return key_of(node) if node else ()


def _paired(olds: list[Node], news: list[Node]) -> Iterator[tuple[Node | None, Node | None]]:
    """Overloads pair by signature, then by their parameters' names, then in order."""
    olds, news = list(olds), list(news)
    likenesses = (signature, lambda n: [p.name for p in n.definition.parameters], lambda n: n.kind)
    for likeness in likenesses if len(olds) + len(news) > 2 else ():
        marks = [likeness(old) for old in olds]
        for new in list(news):
            if (mark := likeness(new)) in marks:
                at = marks.index(mark)
                del marks[at]
                news.remove(new)
                yield olds.pop(at), new
    while olds or news:
        yield olds.pop(0) if olds else None, news.pop(0) if news else None


def _change(old: Node, olds: _Side, new: Node, news: _Side) -> Change | None:
    if old.flags == new.flags and olds.whole(old) == news.whole(new):
        return None
    if signature(old) != signature(new) or olds.parameter_list(old) != news.parameter_list(new):
        before, after = olds.unannotated(old), news.unannotated(new)
        is_same = old.flags == new.flags and before and before == after
        return "annotation" if is_same else "signature"
    return "body" if olds.own(old) != news.own(new) and not news.is_in_method(new) else None


def signature(node: Node) -> tuple[object, ...]:
    """All that its users rely on, as written."""
    file, found = node.file, node.definition
    parameters = [(p.name, p.flags, spelled(file, p.type)) for p in found.parameters]
    types = [spelled(file, term) for term in (found.type, *found.bases, *found.generics)]
    kind = "type" if node.kind in TYPE_KINDS else node.kind
    return (kind, node.flags & _IN_SIGNATURE, *parameters, *types)


def spelled(file: File, index: int, depth: int = 6) -> str:
    """A type's term as text, to be compared with another's."""
    if not index or not depth:
        return ""
    term = file.term(index)
    if term.op == DEFINITION:
        return file.definitions[term.target].name
    if term.op > DEFINITION and term.op not in _OF_TERMS:
        return f"{file.names[index]}#{term.op}"
    inner = ",".join([spelled(file, argument, depth - 1) for argument in term.arguments])
    return f"{spelled(file, term.target, depth - 1)}.{file.names[index]}[{inner}]"
