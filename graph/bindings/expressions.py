"""An expression in a file, as a framework's rules see it."""

import re
from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from msgspec import Struct, structs

from ...indexer.facts import (
    BLOCK_END,
    BOUND,
    CALL,
    DECORATE,
    INDEXED,
    JOINED,
    LIST,
    MAPPING,
    MEMBER,
    NAME,
    READ,
    SPREAD,
    TOP,
    TYPE_KINDS,
    UNKNOWN,
    Term,
)
from ..resolve import flow, members
from ..resolve.files import File, Node
from ..resolve.memo import remembered_once
from ..resolve.receivers import type_of
from ..resolve.values import nodes_of, options

if TYPE_CHECKING:
    from .table import Bindings
    from .tracing import Tracer

HOLE = "\ufffc"  # stands in a text for a part that is not known
_ABSENT = -1
_NO_TERM = Term(BOUND)


@cache
def spelled(names: str) -> tuple[str, ...]:
    """`"a.{b,c} d"` stands for `a.b`, `a.c` and `d`."""
    if len(words := names.split()) != 1:
        return tuple([name for word in words for name in spelled(word)])
    if not (group := re.search(r"\{([^{}]*)\}", names)):
        return (names,)
    before, after = names[: group.start()], names[group.end() :]
    return tuple([name for each in group[1].split(",") for name in spelled(before + each + after)])


class Frame(NamedTuple):
    """The call through which a function's body is being read. It gives the parameters' values."""

    function: Node
    call: "Expression"


class Expression(Struct, frozen=True):
    """A term, a definition, or the top of a file.

    What is asked for and is not there, such as a third argument, is an expression that is false
    and has no value. So questions can be chained: `call.argument(1).entry("method").text`.
    """

    tracer: "Tracer"
    file: File
    index: int = UNKNOWN
    node: Node | None = None
    frame: Frame | None = None
    own_line: int = 0

    def __bool__(self) -> bool:
        return self.index != _ABSENT

    def __repr__(self) -> str:
        return f"{self.file.path}:{self.line}:{self.name}"

    @property
    def bindings(self) -> "Bindings":
        return self.tracer.bindings

    # Other expressions

    def part(self, index: int) -> "Expression":
        """Another term of the same code."""
        return Expression(self.tracer, self.file, index, None, self.frame)

    def at(self, node: Node) -> "Expression":
        frame = self.frame if node.file is self.file else None
        return Expression(self.tracer, node.file, UNKNOWN, node, frame)

    def top_of(self, file: File) -> "Expression":
        return Expression(self.tracer, file)

    def on_line(self, line: int) -> "Expression":
        return structs.replace(self, own_line=line)

    @property
    def absent(self) -> "Expression":
        return Expression(self.tracer, self.file, _ABSENT)

    # What is written

    @property
    def term(self) -> Term:
        return self.file.term(self.index) if self.index > 0 else _NO_TERM

    @property
    def name(self) -> str:
        if self.node:
            return self.node.name
        return self.file.names[self.index] if self.index > 0 else ""

    @property
    def line(self) -> int:
        return self.own_line or (self.node.definition.line if self.node else self.term.line) or 1

    @property
    def owner(self) -> Node | None:
        """The innermost definition around it."""
        return self.node or self.file.node_or_none(self.term.owner)

    @property
    def enclosing_type(self) -> Node | None:
        around = self.owner.outwards() if self.owner else ()
        return next((node for node in around if node.kind in TYPE_KINDS and node.name), None)

    @property
    def is_call(self) -> bool:
        return self.term.role in flow.CALLS

    @property
    def is_implied(self) -> bool:
        """Whether it is a step that syntax implies, such as those of a loop or a `with`."""
        term = self.term
        return term.op == MEMBER and not term.line and term.role in (CALL, READ)

    @property
    def receiver(self) -> "Expression":
        term = self.term
        if term.op == INDEXED:
            return self.part(term.arguments[0])
        return self.part(term.target) if term.op == MEMBER else self.absent

    @property
    def callee(self) -> "Expression":
        """The variable or the value that a call calls."""
        if named := self.named:
            return self.at(named[0])
        return self.part(self.term.target) if self.term.op == BOUND else self.absent

    @property
    def arguments(self) -> "list[Expression]":
        """Those without a keyword."""
        term = self.term
        if term.op == INDEXED:
            return [self.part(term.arguments[1])]
        count = len(term.arguments) - len(term.keywords) if self.is_call else 0
        return [self.part(index) for index in term.arguments[:count]]

    @property
    def keywords(self) -> "dict[str, Expression]":
        """The keyword arguments of a call, or the entries of a mapping as it is written."""
        term = self.term
        if not term.keywords or not (self.is_call or term.op == MAPPING):
            return {}
        values = map(self.part, term.arguments[-len(term.keywords) :])
        return dict(zip(term.keywords, values, strict=False))

    @property
    def is_spread(self) -> bool:
        """Whether a call or a mapping may have more than is written in it."""
        return bool(self.term.flags & SPREAD)

    def argument(self, position: int | None, *keywords: str) -> "Expression":
        """By one of its keywords, or else by its position, which may count from the end."""
        named, plain = self.keywords, self.arguments
        for keyword in keywords:
            if keyword in named:
                return named[keyword]
        is_there = position is not None and -len(plain) <= position < len(plain)
        return plain[position or 0] if is_there else self.absent

    @property
    def decorated(self) -> Node | None:
        """The definition that this decorator or annotation is applied to."""
        owner = self.owner
        if owner is None or not self.is_call:
            return None
        is_above = owner.definition.start <= self.line < owner.definition.line
        return owner if is_above or self.term.role == DECORATE else None

    @property
    def decorators(self) -> "list[Expression]":
        """Of a definition."""
        if self.node is None:
            return []
        own = map(self.part, (_calls_by_owner(self.file) or {}).get(self.node.index, ()))
        calls = [call for call in own if call.decorated]
        inner = {at for call in calls for at in range(call.index + 1, call.last_index + 1)}
        return [call for call in calls if call.index not in inner]

    @property
    def assigned_to(self) -> Node | None:
        """The variable or field whose whole value it is."""
        owner = self.owner
        return owner if owner and owner.definition.value == self.index else None

    @property
    def last_index(self) -> int:
        """A call's arguments, with the bodies of its lambdas, are the terms up to this one."""
        return _last_index(self.file, self.index) if self.index > 0 else self.index

    @property
    def enclosing_calls(self) -> "list[Expression]":
        """The calls in whose arguments it stands, the innermost first."""
        spans = _call_spans(self.file) or ()
        return [self.part(first) for first, last in spans if first < self.index <= last][::-1]

    @property
    def chained(self) -> "list[Expression]":
        """Itself and the calls that follow it, as `b()` and `c()` do in `a().b().c()`."""
        chain: list[Expression] = [self]
        following = _following_calls(self.file) or {}
        while chain[-1].index > 0 and (at := following.get(chain[-1].index)):
            chain.append(self.part(at))
        return chain

    @property
    def block(self) -> range:
        """The terms of a Ruby call's block, outside any method. They start with its arguments."""
        return range(self.index + 1, (_block_ends(self.file) or {}).get(self.index, 0))

    @property
    def enclosing_blocks(self) -> "list[Expression]":
        """The calls in whose such blocks it stands, the innermost first."""
        ends = _block_ends(self.file) or {}
        return [self.part(call) for call, end in ends.items() if call < self.index < end]

    @property
    def lines(self) -> range:
        """For a call, those of its arguments too."""
        inside = range(self.index, self.last_index + 1) if self.is_call else ()
        return range(self.line, max([self.line, *[self.file.term(at).line for at in inside]]) + 1)

    def sites(self, name: str | None = None) -> "list[Expression]":
        """The uses of names in its file: all, or those of one name."""
        return [self.part(index) for index in self.file.sites(name)]

    # What it is worth

    @property
    def values(self) -> "tuple[Expression, ...]":
        """The literals, calls and definitions that it may stand for."""
        return self.tracer.values(self)

    @property
    def origins(self) -> "tuple[Expression, ...]":
        """The same, but a parameter is followed to what its callers pass."""
        return self.tracer.origins(self)

    @property
    def texts(self) -> tuple[str, ...]:
        """The strings that it may be, with a HOLE for each part that is not known."""
        return self.tracer.texts(self)

    @property
    def text(self) -> str | None:
        """The string that it is, if that is known."""
        texts = self.texts
        return texts[0] if len(texts) == 1 and HOLE not in texts[0] else None

    @property
    def is_true(self) -> bool:
        return self.text == "true"

    @property
    def items(self) -> "list[Expression]":
        """Of the lists that it may be."""
        return list(self._items(depth=8))

    def _items(self, depth: int) -> "Iterator[Expression]":
        for value in self.values if depth else ():
            parts = map(value.part, value.term.arguments)
            if value.term.op == LIST:
                yield from parts
            elif value.term.op == JOINED:
                yield from [item for part in parts for item in part._items(depth - 1)]

    @property
    def one_or_many(self) -> "list[Expression]":
        """Its items, or itself if it is no list."""
        if not self:
            return []
        is_list = any(value.term.op == LIST for value in self.values)
        return self.items or ([] if is_list else [self])

    @property
    def entries(self) -> "dict[str, Expression]":
        """Of the mappings that it may be."""
        mappings = [value for value in self.values if value.term.op == MAPPING]
        return {key: value for each in mappings[::-1] for key, value in each.keywords.items()}

    def entry(self, key: str) -> "Expression":
        return self.entries.get(key, self.absent)

    @property
    def named(self) -> list[Node]:
        """The repository's definitions that this name means. For a call, those that it calls."""
        if self.node or self.index <= 0 or self.term.op not in (NAME, MEMBER, BOUND):
            return [self.node] if self.node else []
        found = nodes_of(flow.referent(self.file, self.index))
        return [node for node in found if not node.file.in_library]

    @property
    def definitions(self) -> list[Node]:
        """The repository's functions and types that it stands for. For an instance, its type."""
        found: list[Node | None] = []
        for value in self.values:
            if value.node:
                found.append(value.node)
            elif value.index > 0:
                found += map(type_of, options(flow.evaluate(value.file, value.index)))
        return [node for node in dict.fromkeys(found) if node and node.name]

    def member(self, name: str) -> "Expression":
        """Of a type, also if it is inherited; of the top of a file, what that defines."""
        if self and self.node is None and self.index == UNKNOWN:
            found = self.file.children(TOP, name)
            return self.at(found[-1]) if found else self.absent
        for holder in self.definitions:
            for ancestor in members.lineage(holder).own_types:
                if found := members.declared_in(ancestor, name):
                    return self.at(found[-1])
        return self.absent

    @property
    def members(self) -> "list[Expression]":
        """Of a type, with those that it inherits in the repository."""
        types = [each for holder in self.definitions for each in members.lineage(holder).own_types]
        nearest = {child.name: child for each in types[::-1] for child in each.all_children()}
        return [self.at(child) for child in nearest.values()]

    @property
    def outside_names(self) -> frozenset[str]:
        """Its dotted names outside the repository. For a class, those of its ancestors."""
        return self.tracer.outside_names(self)

    def is_a(self, names: str) -> bool:
        """Whether it has one of these outside names, or comes from a call that returns one."""
        found, results = self.outside_names, self.tracer.rules(self.file).results
        return not {*found, *map(results.get, found)}.isdisjoint(spelled(names))


def _last_index(file: File, index: int) -> int:
    term = file.term(index)
    later = [at for at in term.arguments if at > index and term.role in flow.CALLS]
    return _last_index(file, max(later)) if later else index


def _calls(file: File) -> list[int]:
    return [
        at
        for at, term in enumerate(file.terms())
        if term.line and term.role in flow.CALLS and file.names[at]
    ]


@remembered_once
def _calls_by_owner(file: File) -> dict[int, list[int]]:
    found: dict[int, list[int]] = {}
    for at in _calls(file):
        found.setdefault(file.term(at).owner, []).append(at)
    return found


@remembered_once
def _following_calls(file: File) -> dict[int, int]:
    calls = [(file.term(at), at) for at in _calls(file)]
    return {term.target: at for term, at in calls[::-1] if term.op == MEMBER and term.target < at}


@remembered_once
def _block_ends(file: File) -> dict[int, int]:
    return {term.arguments[0]: at for at, term in enumerate(file.terms()) if term.op == BLOCK_END}


@remembered_once
def _call_spans(file: File) -> list[tuple[int, int]]:
    return [(at, _last_index(file, at)) for at in _calls(file)]
