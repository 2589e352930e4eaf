"""Which definition in base is which in head, and how it changed.

Invariant: definitions are matched by qualified name and overload, never by line.
"""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from typing import Literal, NamedTuple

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
from ..resolve.files import File, Node
from ..source import COMMENT, lines_of, text_of

Change = Literal["added", "removed", "signature", "body", "annotation"]
Key = tuple[str, ...]

_IN_SIGNATURE = STATIC | ASYNC | ABSTRACT | PRIVATE | PROPERTY
_OF_TERMS = (CLASS_OF, FUNCTION, TUPLE, UNION)  # the structures whose parts are terms
_TOKEN = re.compile(r""""(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|#.*|\w+|\S""")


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


class Pairing:
    def __init__(self, files: Iterable[tuple[File | None, File | None]]) -> None:
        """`files` are the changed ones, each as it is in base and in head."""
        self.pairs: list[Pair] = []
        self.earlier: dict[Node, Node] = {}  # for each definition of head that base has too
        for sides in files:
            if all(file.facts.problem in ("", PARTLY_PARSED) for file in sides if file):
                self._match(*map(_Side, sides))
        self._join_moves()

    def _match(self, olds: "_Side", news: "_Side") -> None:
        for key in news.groups | olds.groups:
            before, after = olds.groups.get(key, []), news.groups.get(key, [])
            for old, new in _paired(before, after):
                change = "removed" if new is None else "added"
                if old and new:
                    self.earlier[new] = old
                    change = _change(old, olds, new, news)
                elif before and after and _is_assignment([*before, *after]):
                    continue
                if change and is_reported(new or old):
                    self.pairs.append(Pair(old, new, change))

    def _join_moves(self) -> None:
        """Within a package, the file that holds a definition is no part of its name."""

        def home(node: Node) -> tuple[object, ...]:
            return (node.file.folder, node.file.facts.package, key_of(node), signature(node))

        gone = {
            home(p.old): p for p in self.pairs if p.old and not p.new and p.old.file.facts.package
        }
        side = cache(_Side)
        joined: dict[Pair, Pair | None] = {}
        for pair in self.pairs if gone else ():
            if pair.change == "added" and (before := gone.pop(home(pair.node), None)):
                old, new = before.node, pair.node
                self.earlier[new] = old
                change = _change(old, side(old.file), new, side(new.file))
                joined[before], joined[pair] = None, change and Pair(old, new, change)
        self.pairs = [kept for pair in self.pairs if (kept := joined.get(pair, pair))]


class _Side:
    def __init__(self, file: File | None) -> None:
        self.groups: dict[Key, list[Node]] = {}
        self._inner: dict[int, list[Node]] = {}
        for node in file.nodes() if file else ():
            self.groups.setdefault(key_of(node), []).append(node)
            self._inner.setdefault(node.definition.parent, []).append(node)

    def own(self, node: Node) -> list[str]:
        """Its code, without that of the members that are reported apart."""
        inner = [n.definition for n in self._inner.get(node.index, ()) if is_reported(n)]
        theirs = {line for found in inner for line in range(found.start, found.end + 1)}
        numbered = enumerate(lines_of(node), node.definition.start)
        kept = [text.rstrip() for line, text in numbered if line not in theirs]
        return [text for text in kept if text and not COMMENT.match(text)]

    def parameter_list(self, node: Node) -> str:
        """As written, since the facts do not hold defaults."""
        if not node.definition.parameters or node.kind not in CALLABLE_KINDS:
            return ""
        lines = text_of(node).split("\n")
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


def _is_assignment(namesakes: list[Node]) -> bool:
    """A variable neither comes nor goes with one of several assignments to it."""
    return all(node.kind in ("variable", "constant") for node in namesakes)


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
    if old.flags == new.flags and lines_of(old) == lines_of(new):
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
