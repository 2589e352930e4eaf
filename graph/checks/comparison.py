"""Two graphs side by side: which definition, file and site in one is which in the other.

Invariant: files are matched by path, following renames. Only the changed ones are read.
"""

import re
from collections.abc import Container, Sequence
from functools import cache, cached_property

from ...indexer.facts import TOP
from ...indexer.git.diff import FileDiff
from ...indexer.manifests.kinds import lists_dependencies
from ..graph import Graph
from ..languages import checks_for
from ..queries.uses import Site, direct_uses
from ..resolve.files import Codebase, File, Node
from ..resolve.memo import Memo
from ..source import source_lines, words_of
from .pairing import ChangeKind, DefinitionChange, Key, Pairing, is_reported, key_of

SiteRef = tuple[File, int]  # a file, and the index of a term in it

_MANY_SOURCES = 8  # each leads to about three searches
_WORD = re.compile(r"\w+")


class FilePair:
    """One changed file. A side is None if the file is not there, or has no graph."""

    def __init__(self, diff: FileDiff, old: File | None, new: File | None) -> None:
        self.diff, self.old, self.new = diff, old, new
        self.added = {row.new: row.text for row in diff.numbered() if row.new and not row.old}
        self.removed = set(diff.removed_lines())

    @cached_property
    def _old_lines(self) -> list[int]:
        """The lines of base that are still there."""
        count = len(source_lines(self.old)) if self.old else 0
        return [line for line in range(1, count + 1) if line not in self.removed]

    @cached_property
    def removed_sites(self) -> list[int]:
        """Those of base whose lines are gone."""
        old, gone = self.old, self.removed
        return old.sites_where(lambda term: term.line in gone) if old and gone else []

    @cached_property
    def added_sites(self) -> list[int]:
        return self.new.sites_where(lambda term: term.line in self.added) if self.new else []

    @cached_property
    def changes_kept_lines(self) -> bool:
        """Whether lines that it leaves alone may now mean something else.

        A new `/*` makes comments of them, and a wildcard import can have given them any name.
        """
        old, new = self.old, self.new
        if not old or not new:
            return False
        wildcards = [each.term for each in old.facts.imports if each.alias == "*"]
        if any(old.term(at).line in self.removed for at in wildcards):
            return True
        return _facts_outside(old, self.removed) != _facts_outside(new, self.added)

    @cached_property
    def only_adds_definitions(self) -> bool:
        """Whole ones at the top, under new names. What the file held before means the same."""
        old, new = self.old, self.new
        if not old or not new or old.path != new.path or old.facts.problem or new.facts.problem:
            return False
        if self.removed or not self.added:
            return False
        lines = {line for line, text in self.added.items() if text.strip()}
        for each in new.definitions:
            span = range(each.start, each.end + 1)
            is_new = each.line in lines and all(line in self.added for line in span)
            if is_new and each.parent == TOP and each.kind in ("function", "class"):
                if old.defined(each.name) or old.terms_named(each.name):
                    return False
                lines.difference_update(span)
        return not lines

    @cached_property
    def old_line(self) -> dict[int, int]:
        """For each line of head that was not added."""
        count = len(self._old_lines) + len(self.added)
        kept = [line for line in range(1, count + 1) if line not in self.added]
        return dict(zip(kept, self._old_lines, strict=False))


class Comparison:
    def __init__(self, base: Graph, head: Graph, diffs: Sequence[FileDiff]) -> None:
        self.base, self.head, self.diffs = base, head, diffs
        if sum(head.snapshot.blob(diff.path) is not None for diff in diffs) >= _MANY_SOURCES:
            head.snapshot.expect_many_names()
        head.snapshot.prepare([diff.path for diff in diffs])
        base.snapshot.prepare([diff.old_path for diff in diffs])
        self.edits = {
            diff.path: FilePair(
                diff, base.codebase.file(diff.old_path), head.codebase.file(diff.path)
            )
            for diff in diffs
        }
        self._by_old_file = {edit.old: edit for edit in self.edits.values() if edit.old}
        pairing = Pairing([(edit.old, edit.new) for edit in self.edits.values()])
        self.pairs, self._earlier = pairing.pairs, pairing.earlier
        self._later = {old: new for new, old in self._earlier.items()}
        self._changes: dict[Node, ChangeKind] = {
            n: p.change for p in self.pairs for n in (p.old, p.new) if n
        }
        self._by_name: dict[str, list[DefinitionChange]] = {}
        for pair in self.pairs:
            self._by_name.setdefault(pair.node.name, []).append(pair)
        self.memo = Memo()
        self.successor = cache(self._successor)
        self.added_dependencies = cache(self._added_dependencies)

    @cached_property
    def codebases(self) -> list[Codebase]:
        """Where uses can be, in head."""
        return self.head.codebases()

    @cached_property
    def _old_codebases(self) -> dict[str, Codebase]:
        return {codebase.repo: codebase for codebase in self.base.codebases()}

    def exact_uses(self, node: Node) -> list[Site]:
        """Of a definition of head itself, not of what it overrides."""
        found = direct_uses({node: None}, self.codebases, guess=False)
        return [site for site in found if site.confidence == "exact"]

    def edit_of(self, file: File) -> FilePair | None:
        """For a file of either side."""
        is_new = file.rules.codebase is self.head.codebase
        return self.edits.get(file.path) if is_new else self._by_old_file.get(file)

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

    def of(self, node: Node) -> ChangeKind | None:
        """How a definition of either side changed."""
        return self._changes.get(node)

    def named(self, name: str, how: ChangeKind | None = None) -> list[DefinitionChange]:
        return [pair for pair in self._by_name.get(name, ()) if how in (None, pair.change)]

    def is_renamed(self, old: Node) -> bool:
        new = self.successor(old) if self.of(old) == "removed" else None
        return new is not None and new.name != old.name

    def _successor(self, old: Node) -> Node | None:
        """The one added definition with its name in another file, or its text under a new name."""

        def likeness(node: Node, other: Node) -> tuple[object, ...]:
            words = words_of(node)
            names = (node.name, other.name)
            return (node.kind, key_of(node)[1:], [word for word in words if word not in names])

        added = [pair.node for pair in self.named(old.name, "added")]
        alike = [node for node in added if (node.qualified, node.kind) == (old.qualified, old.kind)]
        edit = self._by_old_file.get(old.file)
        if not alike and edit and edit.new:
            length = old.definition.end - old.definition.start
            beside = [n for n in edit.new.nodes() if n not in self._earlier and is_reported(n)]
            beside = [n for n in beside if n.definition.end - n.definition.start == length]
            alike = [node for node in beside if likeness(node, old) == likeness(old, node)]
        return alike[0] if len(alike) == 1 else None

    @cached_property
    def links(self) -> list[str]:
        """The symbolic links and submodules of head."""
        entries = self.head.repository.entries(self.head.revision.tree)
        return [entry.path for entry in entries if not entry.is_file]

    def adds_dependency(self, user: File) -> bool:
        """Whether what left the repository may now come to this file from a package."""
        return bool(self.added_dependencies(user))

    def _added_dependencies(self, user: File) -> list[str]:
        """The lines that the manifests of a file's language gain."""
        ecosystem = checks_for(user).ecosystem
        return [
            line
            for path, edit in self.edits.items()
            if lists_dependencies(path, ecosystem) or path == ".gitmodules"
            for line in edit.added.values()
        ]

    @cached_property
    def added_sites(self) -> list[tuple[File, int]]:
        return [
            (file, index)
            for edit in self.edits.values()
            if edit.added and (file := edit.new)
            for index in edit.added_sites
        ]

    def added_with(self, name: str) -> list[tuple[FilePair, int]]:
        """The added lines that hold a name as a word."""
        lines = self._added_words.get(max(_WORD.findall(name), key=len, default=""), [])
        return [(edit, line) for edit, line in lines if name in edit.added[line]]

    @cached_property
    def _added_words(self) -> dict[str, list[tuple[FilePair, int]]]:
        found: dict[str, list[tuple[FilePair, int]]] = {}
        for edit in self.edits.values():
            for line, text in edit.added.items():
                for each in set(_WORD.findall(text)):
                    found.setdefault(each, []).append((edit, line))
        return found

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

    def old_site(self, file: File, index: int) -> tuple[File, int] | None:
        """The same for a site on an untouched line, where several may have one name."""
        term, before = file.term(index), self.old_sites(file, index)
        alike = [at for at in file.sites(file.names[index]) if file.term(at).line == term.line]
        alike = [at for at in alike if file.term(at).role == term.role]
        if len(before) == 1:
            return before[0]
        return before[alike.index(index)] if len(before) == len(alike) else None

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


def _facts_outside(file: File, lines: Container[int]) -> int:
    """How many uses and definitions stand on the other lines."""
    sites = file.sites_where(lambda term: term.line not in lines)
    return len(sites) + sum(each.line not in lines for each in file.definitions)


def _owner_key(file: File, owner: int) -> Key:
    node = file.node_or_none(owner)
    return key_of(node) if node else ()
