"""One extractor for every language with a basic graph. It runs the query in the language's table.

Invariant: it knows no types, so each use is a NAME that is marked ASSUMED and can never be exact.
A use's `target` is the name that is written before it, such as `Enum` in `Enum.map`.
"""

import re
from functools import cache
from typing import ClassVar, cast, get_args

from tree_sitter import Node, Parser, Query, QueryCursor

from ...facts import (
    ASSUMED,
    CALL,
    CALLABLE_KINDS,
    HIDDEN,
    INHERIT,
    NAME,
    READ,
    TOP,
    TYPE,
    Definition,
    Kind,
    Term,
)
from ..common.extractor import Extractor
from .tables import TABLES, LanguageTable

Match = dict[str, list[Node]]  # by the name of the capture
UNNAMED_RECEIVER = "()"  # the qualifier of `f(x).g()`

_ROLES = {"call": CALL, "read": READ, "mention": TYPE, "base": INHERIT}
_KINDS = frozenset(get_args(Kind))
_SUBJECTS = frozenset({"name", "local", "import", "ignore", *_ROLES})
_LONGEST_QUALIFIER = 80
_PLAIN_QUALIFIER = re.compile(r"[\w$@\[][\w.:/\]-]*")
_VALUES = ("variable", "constant")


class BasicExtractor(Extractor):
    table: ClassVar[LanguageTable]

    @classmethod
    def for_language(cls, language: str) -> type[Extractor]:
        table = TABLES[language]
        return type(cls.__name__, (cls,), {"grammar": table.grammar or language, "table": table})

    @classmethod
    @cache
    def _query(cls) -> Query:
        parser: Parser = cls.dispatch().parser
        assert parser.language
        return Query(parser.language, cls.table.query)

    def __init__(self, source: bytes) -> None:
        super().__init__(source)
        # The definitions around the current place, each with its last byte and its local names.
        self._open: list[tuple[int, int, set[str]]] = [(TOP, len(source), set())]
        self._last_child: dict[int, int] = {}
        self._qualifiers: dict[str, int] = {}

    def parse(self) -> Node:
        return self.parser.parse(self.table.code(self.source)).root_node

    def run(self) -> None:
        root = self.parse()
        self.partly_parsed = root.has_error
        for start, subject, match in self._matches(root):
            while len(self._open) > 1 and self._open[-1][1] <= start:
                self._open.pop()
            self.owner = self._open[-1][0]
            node = match[subject][0]
            if subject in _ROLES:
                self._use(node, _ROLES[subject], match)
            elif subject == "name":
                self._define(node, match)
            elif subject == "import":
                self._import(node, match)
            elif subject == "local" and self.owner != TOP:
                self._open[-1][2].add(self.text(node))
        if self.partly_parsed and self.table.heading:
            self._recover_functions()

    def _recover_functions(self) -> None:
        """Add those that the grammar lost. Each ends at a brace that is indented as it is."""
        known = {definition.line for definition in self.definitions}
        lines = self.source.decode("utf-8", "replace").split("\n")
        owners: dict[int, int] = {}
        matches = [re.match(self.table.heading, text) for text in lines]
        headings = [(line, found) for line, found in enumerate(matches, 1) if found]
        for at, (line, found) in enumerate(headings):
            if line not in known:
                last = headings[at + 1][0] - 1 if at + 1 < len(headings) else len(lines)
                closing = found["indent"] + "}"
                end = next(
                    (n for n in range(line, last + 1) if lines[n - 1].startswith(closing)), line
                )
                owners |= dict.fromkeys(range(line, end + 1), len(self.definitions))
                self.definitions.append(Definition(found["name"], "function", line, line, end))
        for term, name in zip(self.terms, self.names, strict=True):
            if term.op == NAME and term.owner == TOP and term.line in owners:
                term.owner = owners[term.line]
                owner = self.definitions[term.owner]
                if (name, term.line) == (owner.name, owner.line):  # It was misread as a call.
                    term.line = 0

    def _matches(self, root: Node) -> list[tuple[int, str, Match]]:
        """In the order of the source. Of the patterns that capture one name, the first counts."""
        best: dict[int, tuple[int, str, Match]] = {}
        for pattern, match in QueryCursor(self._query()).matches(root):
            for subject in _SUBJECTS.intersection(match):
                at = match[subject][0].start_byte
                if at not in best or pattern < best[at][0]:
                    best[at] = (pattern, subject, match)
        placed = [
            (_whole(match)[1].start_byte if subject == "name" else at, subject, match)
            for at, (_, subject, match) in best.items()
        ]
        return sorted(placed, key=lambda each: (each[0], each[1] != "name"))

    def _split(self, node: Node, match: Match) -> tuple[list[str], str]:
        """The qualifiers and the name: `A::B::f` gives A and B, and f."""
        text = self.text(node)
        if before := match.get("qualifier"):
            is_short = before[0].end_byte - before[0].start_byte <= _LONGEST_QUALIFIER
            written = self.text(before[0]) if is_short else ""
            if not _PLAIN_QUALIFIER.fullmatch(written):
                return [UNNAMED_RECEIVER], text
            return re.findall(r"[\w-]+", self.table.prefixes.get(written, written)), text
        if not self.table.separator:
            return [], text
        *qualifiers, name = text.split(self.table.separator)
        return [*filter(None, qualifiers)], name

    def _use(self, node: Node, role: int, match: Match) -> None:
        qualifiers, name = self._split(node, match)
        target = 0
        if qualifiers:
            if not (target := self._qualifiers.get(qualifiers[-1], 0)):
                target = self._qualifiers[qualifiers[-1]] = self.site(NAME, qualifiers[-1], 0, READ)
        elif name in self._open[-1][2]:
            return
        self.names.append(name)
        self.terms.append(
            Term(NAME, role, node.start_point[0] + 1, self.owner, target, (), ASSUMED)
        )
        if role == INHERIT and self.owner != TOP:
            self.definitions[self.owner].bases += (len(self.terms) - 1,)

    def _define(self, node: Node, match: Match) -> None:
        kind, whole = _whole(match)
        qualifiers, name = self._split(node, match)
        around = self.definitions[self.owner].kind if self.owner != TOP else ""
        if around in CALLABLE_KINDS and (kind in _VALUES or self.table.has_clauses):
            self._open[-1][2].add(name)
            return
        if not name or "\n" in name:
            return
        self._open[-1][2].discard(name)
        if kind == "function" and around in ("class", "interface", "trait", "struct", "enum"):
            kind = "method"
        owner = self.owner
        index = self._last_child.get(owner, TOP)
        if index != TOP and self._continues(self.definitions[index], name, kind):
            self.definitions[index].end = whole.end_point[0] + (whole.end_point[1] > 0)
        else:
            for qualifier in qualifiers:  # They are part of its full name, and no symbols.
                if qualifier != UNNAMED_RECEIVER:
                    self.owner = self._add(qualifier, node, "extension", whole)
            index = self._last_child[owner] = self._add(name, node, kind, whole)
        self._open.append((index, whole.end_byte, self._open[-1][2].copy()))

    def _continues(self, last: Definition, name: str, kind: Kind) -> bool:
        return self.table.has_clauses and (last.name, last.kind) == (name, kind)

    def _add(self, name: str, node: Node, kind: Kind, whole: Node) -> int:
        index = self.define(node, kind, whole)
        self.definitions[index].name = name
        return index

    def _import(self, node: Node, match: Match) -> None:
        """Its alias is the qualifier that stands for the module, or empty."""
        if specifier := self.text(node).strip("\"'"):
            alias = self.text(match["alias"][0]) if "alias" in match else ""
            self.owner = TOP
            self.add_import(alias, self.module(specifier, node), HIDDEN)


def _whole(match: Match) -> tuple[Kind, Node]:
    [kind] = _KINDS.intersection(match)
    return cast(Kind, kind), match[kind][0]


EXTRACTOR = BasicExtractor
