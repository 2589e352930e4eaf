"""Which definition in base is which in head, and how it changed.

Invariant: definitions are matched by qualified name and overload, never by line.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cache
from typing import Literal, NamedTuple

from ...indexer.facts import (
    ABSTRACT,
    ASYNC,
    CALL,
    CALLABLE_KINDS,
    CLASS_OF,
    CONSTRUCT,
    DEFINITION,
    FUNCTION,
    LOCAL,
    MODULE,
    NAME_OPS,
    NAMESPACE,
    PARTLY_PARSED,
    PRIVATE,
    PROPERTY,
    STATIC,
    TUPLE,
    TYPE,
    TYPE_KINDS,
    UNION,
    is_symbol,
)
from ...indexer.languages import is_basic
from ..languages import checks_for
from ..resolve.files import File, Node
from ..resolve.memo import remembered
from ..source import lines_of, parameters_of, source_lines, structure_of, syntax_of

ChangeKind = Literal["added", "removed", "signature", "body", "annotation"]
Key = tuple[str, ...]

_IN_SIGNATURE = STATIC | ASYNC | ABSTRACT | PRIVATE | PROPERTY
# Their `target` and `arguments` are terms.
_OF_TERMS = NAME_OPS | {MODULE, NAMESPACE, CLASS_OF, FUNCTION, TUPLE, UNION}
_COMMENT_SIGN = re.compile(r"#|//|/\*|\*/|--")
_LAYOUT = re.compile(r"[\s,\\]")


class DefinitionChange(NamedTuple):
    """A definition that changed."""

    old: Node | None
    new: Node | None
    change: ChangeKind

    @property
    def node(self) -> Node:
        node = self.new or self.old
        assert node
        return node


class Pairing:
    def __init__(self, files: Iterable[tuple[File | None, File | None]]) -> None:
        """`files` are the changed ones, each as it is in base and in head."""
        self.pairs: list[DefinitionChange] = []
        self.earlier: dict[Node, Node] = {}  # for each definition of head that base has too
        for sides in files:
            present = [file for file in sides if file]
            if present and all(file.facts.problem in ("", PARTLY_PARSED) for file in present):
                pairs, earlier = _matched(present[-1], sides) or ([], {})
                self.pairs += pairs
                self.earlier |= earlier
        self._join_moves()

    def _join_moves(self) -> None:
        """Within a package, the file that holds a definition is no part of its name."""

        def home(node: Node) -> tuple[object, ...]:
            return (node.file.folder, node.file.facts.package, key_of(node), signature(node))

        gone = {
            home(p.old): p for p in self.pairs if p.old and not p.new and p.old.file.facts.package
        }
        if not gone:
            return
        side = cache(_Side)
        joined: dict[DefinitionChange, DefinitionChange | None] = {}
        for pair in self.pairs:
            if pair.change == "added" and (before := gone.pop(home(pair.node), None)):
                old, new = before.node, pair.node
                self.earlier[new] = old
                change = _change(old, side(old.file), new, side(new.file))
                joined[before], joined[pair] = None, change and DefinitionChange(old, new, change)
        self.pairs = [kept for pair in self.pairs if (kept := joined.get(pair, pair))]


@remembered
def _matched(
    file: File, sides: tuple[File | None, File | None]
) -> tuple[list[DefinitionChange], dict[Node, Node]]:
    """A review compares its files once for the checks, and once for what a model may see."""
    pairs, earlier = list[DefinitionChange](), dict[Node, Node]()
    olds, news = map(_Side, sides)
    for key in news.groups | olds.groups:
        before, after = olds.groups.get(key, []), news.groups.get(key, [])
        for old, new in _paired(before, after):
            change = "removed" if new is None else "added"
            if old and new:
                earlier[new] = old
                change = _change(old, olds, new, news)
            elif before and after and _is_assignment([*before, *after]):
                continue
            if change and is_reported(new or old):
                pairs.append(DefinitionChange(old, new, change))
    for side in filter(None, sides):
        side.release_terms()
    return pairs, earlier


class _NameUse(NamedTuple):
    name: str
    role: int
    text: str  # of its line


class _Side:
    def __init__(self, file: File | None) -> None:
        self.groups: dict[Key, list[Node]] = {}
        self._inner: dict[int, list[Node]] = {}
        for node in file.nodes() if file else ():
            self.groups.setdefault(key_of(node), []).append(node)
            self._inner.setdefault(node.definition.parent, []).append(node)

    def own_spans(self, node: Node) -> list[tuple[int, int]]:
        """Its first and last lines, around those of the members that are reported apart."""
        inner = [n.definition for n in self._inner.get(node.index, ()) if is_reported(n)]
        spans, first = list[tuple[int, int]](), node.definition.start
        for member in sorted(inner, key=lambda found: found.start):
            spans.append((first, min(member.start - 1, node.definition.end)))
            first = max(first, member.end + 1)
        spans.append((first, node.definition.end))
        return [(first, last) for first, last in spans if first <= last]

    def own_lines(self, node: Node) -> list[str]:
        lines = source_lines(node.file)
        return [
            text for first, last in self.own_spans(node) for text in lines[first - 1 : last] if text
        ]

    def own_uses(self, node: Node) -> list[_NameUse]:
        file, lines = node.file, source_lines(node.file)
        own = {line for first, last in self.own_spans(node) for line in range(first, last + 1)}
        terms = [(at, term) for at, term in enumerate(file.terms()) if term.line in own]
        return [
            _NameUse(name, term.role, lines[term.line - 1])
            for at, term in terms
            if (name := file.names[at]) and term.line <= len(lines)
        ]

    def own_code(self, node: Node) -> list[object]:
        """Its own lines without comments, documentation and layout."""
        tree, spans = syntax_of(node.file), self.own_spans(node)
        tokens = [token for span in spans for token in tree.tokens(*span)]
        strings = [text for span in spans for text in tree.hidden_strings(*span)]
        return [*structure_of(tokens), *strings]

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


def _change(old: Node, olds: _Side, new: Node, news: _Side) -> ChangeKind | None:
    """The text and the facts decide where they can, since a syntax tree costs a parse."""
    if old.flags == new.flags and lines_of(old) == lines_of(new):
        return None
    if signature(old) != signature(new):
        if _untyped(old) != _untyped(new):
            return "signature"
        # Types can come from doc comments. A member on its type's line leaves that type no code.
        code = olds.own_code(old)
        return None if code and code == news.own_code(new) else _signature_change(old, new)
    if olds.own_lines(old) == news.own_lines(new) or news.is_in_method(new):
        return None
    if not _plainly_differ(old, olds, new, news) and olds.own_code(old) == news.own_code(new):
        return None
    if heading(old) != heading(new) and _access_and_errors(old) != _access_and_errors(new):
        return "signature"
    if _has_same_heading(old, new) or _parameter_list(old) == _parameter_list(new):
        return "body"
    return _signature_change(old, new)


def _plainly_differ(old: Node, olds: _Side, new: Node, news: _Side) -> bool:
    """Whether the facts and the text show that more than layout and comments changed."""
    old_uses, new_uses = olds.own_uses(old), news.own_uses(new)
    if _calls(old_uses) != _calls(new_uses):
        return True
    before, after = Counter(olds.own_lines(old)), Counter(news.own_lines(new))
    went, came = _plain_code(before - after, old_uses), _plain_code(after - before, new_uses)
    return bool(went and came) and went != came and not is_basic(new.file.language)


def _calls(uses: list[_NameUse]) -> Counter[str]:
    return Counter(use.name for use in uses if use.role in (CALL, CONSTRUCT))


def _plain_code(lines: Counter[str], uses: list[_NameUse]) -> Counter[str]:
    """Their characters but for layout. Empty unless each uses a name and can have no comment."""
    code = {use.text for use in uses if use.role != TYPE}  # A comment can hold a type.
    if any(line not in code or _COMMENT_SIGN.search(line) for line in lines):
        return Counter()
    return Counter(_LAYOUT.sub("", "".join(lines.elements())))


def heading(node: Node) -> list[str]:
    """Its lines up to the one that opens its body. Without a brace, up to that of its name."""
    lines, named = lines_of(node), node.definition.line - node.definition.start
    opening = (at for at in range(named, len(lines)) if "{" in lines[at] or ";" in lines[at])
    last = next(opening, named) if checks_for(node.file).compiled else named
    return lines[: last + 1]


def _access_and_errors(node: Node) -> tuple[object, ...]:
    """The parts of a signature that the facts do not hold."""
    language = checks_for(node.file)
    return language.visibility(node), language.declared_errors(node)


def _untyped(node: Node) -> tuple[object, ...]:
    parameters = [p.name for p in node.definition.parameters]
    return (node.kind, node.flags & _IN_SIGNATURE, parameters)


def _signature_change(old: Node, new: Node) -> ChangeKind:
    before, after = (checks_for(node.file).without_annotations(node) for node in (old, new))
    return "annotation" if old.flags == new.flags and before and before == after else "signature"


def _has_same_heading(old: Node, new: Node) -> bool:
    """Whether their lines are equal from the name on, until all parentheses are closed."""
    texts = [lines_of(n)[n.definition.line - n.definition.start :] for n in (old, new)]
    depth = 0
    for before, after in zip(*texts, strict=False):
        if before != after:
            break
        depth += before.count("(") - before.count(")")
        if not depth:
            return True
    return False


def _parameter_list(node: Node) -> list[str]:
    """As written, since the facts do not hold defaults."""
    if not node.definition.parameters or node.kind not in CALLABLE_KINDS:
        return []
    return [token.text for token in parameters_of(node) if token.text not in (",", '"', "'")]


def signature(node: Node) -> tuple[object, ...]:
    """All that its users rely on, as written."""
    file, found = node.file, node.definition
    parameters = [(p.name, p.flags, term_text(file, p.type)) for p in found.parameters]
    types = [term_text(file, term) for term in (found.type, *found.bases, *found.generics)]
    kind = "type" if node.kind in TYPE_KINDS else node.kind
    return (kind, node.flags & _IN_SIGNATURE, *parameters, *types)


def term_text(file: File, index: int, depth: int = 6) -> str:
    """A type's term as text, to be compared with another's."""
    if not index or not depth:
        return ""
    term = file.term(index)
    if term.op == DEFINITION:
        return file.definitions[term.target].name
    if term.op not in _OF_TERMS:
        return f"{file.names[index]}#{term.op}"
    inner = ",".join([term_text(file, argument, depth - 1) for argument in term.arguments])
    return f"{term_text(file, term.target, depth - 1)}.{file.names[index]}[{inner}]"
