"""The walk over a syntax tree that every language shares.

A language has one subclass of Extractor, which names its grammar and holds the state of the walk,
and modules of *handlers*. A handler is a function marked with `@on(kinds)`. It gets the extractor
as `walk` and one node, visits the children that matter, and returns the term that the node stands
for. A node without a handler is only descended into. Each node is visited at most once.

Every node that Python sees costs time. Where a common kind has its parts at known places, its
handler takes them with `child`, since `named_children` also makes a node of each comma and bracket.
"""

import posixpath
import re
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from typing import Any, ClassVar, TypeVar

from tree_sitter import Node, Parser

from ...facts import (
    BOUND,
    CALL,
    CALLBACK,
    CONSTRUCT,
    DECORATE,
    DEFINITION,
    DISCARDED,
    EITHER,
    FUNCTION,
    GENERIC,
    HIDDEN,
    IMPORT,
    ITEM,
    LAMBDA,
    LOCAL,
    MEMBER,
    MODULE,
    NAME,
    NAMESPACE,
    READ,
    TOP,
    TUPLE,
    TYPE,
    UNION,
    UNKNOWN,
    VALUE_OPS,
    Definition,
    Import,
    Kind,
    Term,
)
from .dispatch import Dispatch, marked_handlers
from .grammars import KIND_IDS, kind_ids, load_grammar
from .respelling import Respelling, parse_leniently

Handler = TypeVar("Handler", bound=Callable[..., int])
Outer = tuple[int, dict[str, int], bool, list[int]]  # what `enter` saves for `leave`
_CALLS = (CALL, CONSTRUCT, DECORATE)
_MOST_ALTERNATIVES = 6


def on(*kinds: str, role: bool = False) -> Callable[[Handler], Handler]:
    """Handle these kinds of node. With `role`, the handler also gets what is done with one."""

    def mark(handler: Handler) -> Handler:
        vars(handler).update(kinds=kinds + getattr(handler, "kinds", ()), takes_role=role)
        return handler

    return mark


class Extractor:
    # CPython reads a class's attributes slowly, and an instance's too once they number thirty.
    __slots__ = (
        *Dispatch._fields,
        *("source", "definitions", "imports", "names", "terms", "owner", "local", "guard"),
        *("scope", "results", "passed_to", "keywords", "_free", "_shared", "__dict__"),
    )

    grammar: ClassVar[str]
    # The modules of the language's package that have its handlers. A dialect also has those of the
    # class that it inherits from, and its own win.
    handler_modules: ClassVar[tuple[str, ...]] = ()
    respellings: ClassVar[tuple[Respelling, ...]] = ()  # of syntax that is newer than the grammar
    optional_kinds: ClassVar[tuple[str, ...]] = ()  # handled kinds that the grammar may lack

    # Kinds of node that need no handler of their own.
    skipped: ClassVar[tuple[str, ...]] = ()  # kinds that hold nothing of interest
    identifiers: ClassVar[tuple[str, ...]] = ()  # kinds that are a use of a bare name
    literals: ClassVar[dict[str, str]] = {}  # kind -> the built-in type of its value
    accesses: ClassVar[tuple[str, ...]] = ()  # kinds that are a receiver, then its member's name
    tuples: ClassVar[tuple[str, ...]] = ()
    wrappers: ClassVar[tuple[str, ...]] = ()  # kinds that have the value of their last part
    blocks: ClassVar[tuple[str, ...]] = ()  # kinds that are a scope of their own
    calls: ClassVar[tuple[str, ...]] = ()  # kinds whose result a statement of their own discards
    lambdas: ClassVar[tuple[str, ...]] = ()  # kinds that get parameter types from their callee
    reflowed: ClassVar[tuple[str, ...]] = ()  # kinds of text in which layout means nothing

    @classmethod
    @cache
    def dispatch(cls) -> Dispatch:
        """Bind the handlers to the grammar, and fail if it lacks a kind that they name."""
        grammar = load_grammar(cls.grammar)
        ids = kind_ids(grammar)
        common = (
            (cls.skipped, Extractor.skip),
            (cls.literals, Extractor.literal),
            (cls.accesses, Extractor.member_of_first),
            (cls.tuples, Extractor.tuple_of),
            (cls.wrappers, Extractor.last_value),
            (cls.blocks, Extractor.block),
            (["expression_statement"] if cls.calls else [], Extractor.discarding),
        )
        by_kind: dict[str, Any] = {kind: handler for kinds, handler in common for kind in kinds}
        by_kind |= marked_handlers(cls)
        named = {*by_kind, *cls.lambdas, *cls.identifiers, *cls.calls}
        if absent := named - ids.keys() - set(cls.optional_kinds):
            raise LookupError(f"it has no {', '.join(sorted(absent))}")
        handlers: list[Callable[..., int]] = [Extractor.descend] * KIND_IDS
        role_handlers: dict[int, Callable[..., int]] = {}
        for kind, handler in by_kind.items():
            for number in ids.get(kind, ()):
                handlers[number] = handler
                if getattr(handler, "takes_role", False):
                    role_handlers[number] = handler
        for number in [number for kind in cls.identifiers for number in ids.get(kind, ())]:
            handlers[number] = cls.name
            role_handlers.setdefault(number, cls.name)
        lambda_ids = frozenset(n for kind in cls.lambdas for n in ids.get(kind, ()))
        return Dispatch(Parser(grammar), handlers, role_handlers, lambda_ids)

    def __init__(self, source: bytes) -> None:
        self.parser, self.handlers, self.role_handlers, self.lambda_ids = self.dispatch()
        self.source = source
        self.definitions: list[Definition] = []
        self.imports: list[Import] = []
        self.names = [""]  # of each term
        self.terms = [Term(BOUND)]
        self.package = ""
        self.condition = ""
        self.partly_parsed = False
        self.keys: set[str] = set()  # words under which rules find this file, as "/word"
        self.keywords: set[str] = set()  # of arguments and mappings

        self.owner = TOP  # the innermost definition around the node being visited
        self.local = False  # inside a function, where definitions are not seen from outside
        self.guard = 0  # GUARDED while failure is expected
        # The term of each local name. It is negated if the name is a definition or an import,
        # because each use of those must be recorded as a site.
        self.scope: dict[str, int] = {}
        self.results: list[int] = []  # what the function being visited returns
        self.passed_to: tuple[int, int] | None = None  # call and position of the next lambda
        self._free: list[int] = []  # the uses of names that no local had, for `hoist`
        self._shared: dict[tuple[object, ...], int] = {}  # terms that are made only once

    def run(self) -> None:
        root = self.parse_for_facts()
        self.partly_parsed = root.has_error
        self.visit(root)
        self.keys.update(["=" + part for word in self.keywords for part in word.split("__")])
        self.keys.update(["@" + word for word in re.findall(r"\w+", self._imported_namespaces())])

    def _imported_namespaces(self) -> str:
        roots = [imported.term for imported in self.imports]
        for at in roots:  # It grows from each imported member to what holds it.
            roots += [self.terms[at].target] if self.terms[at].op == MEMBER else []
        return " ".join({self.names[at] for at in roots if self.terms[at].op == NAMESPACE})

    def parse(self) -> Node:
        """Override to mask what the grammar cannot read, keeping offsets and lines as they are."""
        return parse_leniently(self.parser, self.source, self.respellings)

    def parse_for_facts(self) -> Node:
        """Override to mask what gives no facts too. The checks need all of it, and use `parse`."""
        return self.parse()

    def unmasked_source(self) -> bytes:
        """After `parse`: the text at the tree's offsets, with the code that was masked."""
        return self.source

    def hidden_strings(self) -> list[tuple[int, bytes]]:
        """The offset and text of each string that `unmasked_source` leaves empty."""
        return []

    def is_documentation(self, node: Node) -> bool:
        """Whether a node that is no comment only documents the code."""
        return False

    @staticmethod
    def module_key(specifier: str) -> str:
        """The word under which importers of a module are found."""
        return posixpath.splitext(posixpath.basename(specifier))[0]

    # Walking

    def visit(self, node: Node | None) -> int:
        return self.handlers[node.kind_id](self, node) if node is not None else UNKNOWN

    def visit_as(self, node: Node | None, role: int) -> int:
        """Visit a callee, a type or a target. A call always gets a term of its own."""
        if node is None:
            return self.with_role(UNKNOWN, role)
        if handler := self.role_handlers.get(node.kind_id):
            return handler(self, node, role)
        return self.with_role(self.visit(node), role)

    def with_role(self, value: int, role: int) -> int:
        return self.term(BOUND, value, role=role) if role in _CALLS else value

    def descend(self, node: Node) -> int:
        handlers = self.handlers
        for child in (node.named_child(0),) if node.named_child_count == 1 else node.named_children:
            handlers[child.kind_id](self, child)
        return UNKNOWN

    def visit_parts(self, node: Node | None) -> list[int]:
        values: list[int] = []
        for child in node.named_children if node is not None else ():
            if not child.is_extra:
                values.append(self.handlers[child.kind_id](self, child))
        return values

    def text(self, node: Node) -> str:
        return self.source[node.start_byte : node.end_byte].decode("utf-8", "replace")

    def parts(self, node: Node | None) -> list[Node]:
        """The named children, without comments."""
        if node is None:
            return []
        children = [node.named_child(0)] if node.named_child_count == 1 else node.named_children
        for child in children:
            if child.is_extra:
                return [each for each in children if not each.is_extra]
        return children

    def first_part(self, node: Node | None) -> Node | None:
        """Unlike `named_child(0)`, it neither raises for broken code nor gives a comment."""
        parts = self.parts(node)
        return parts[0] if parts else None

    @staticmethod
    def operator(node: Node) -> str:
        found = node.child_by_field_name("operator")
        return found.type if found else ""

    # The handlers of the kinds that a language only lists

    def skip(self, node: Node) -> int:
        return UNKNOWN

    def literal(self, node: Node) -> int:
        return self.builtin(self.literals[node.type])

    @on(role=True)
    def member_of_first(self, node: Node, role: int = READ) -> int:
        receiver, name = node.named_child(0), node.named_child(node.named_child_count - 1)
        return self.member(self.handlers[receiver.kind_id](self, receiver), name, role)

    def tuple_of(self, node: Node) -> int:
        return self.term(TUPLE, arguments=tuple(self.visit_parts(node)))

    def last_value(self, node: Node) -> int:
        last = UNKNOWN
        for child in node.named_children:
            value = self.handlers[child.kind_id](self, child)
            if not child.is_extra:
                last = value
        return last

    def block(self, node: Node) -> int:
        scope, self.scope = self.scope, self.scope.copy()
        self.descend(node)
        self.scope = scope
        return UNKNOWN

    def discarding(self, node: Node) -> int:
        for child in (node.named_child(0),) if node.named_child_count == 1 else node.named_children:
            value = self.handlers[child.kind_id](self, child)
            if child.type in self.calls:
                self.mark_call(value)
        return UNKNOWN

    # Terms

    def term(
        self, op: int, target: int = UNKNOWN, arguments: tuple[int, ...] = (), role: int = READ
    ) -> int:
        """Add a term without a name, and return its index."""
        self.names.append("")
        self.terms.append(Term(op, role, 0, self.owner, target, arguments))
        return len(self.terms) - 1

    def site(self, op: int, name: str, line: int, role: int, target: int = UNKNOWN) -> int:
        """Add a use of a name. With line 0, the source only implies it, and it is not listed."""
        self.names.append(name)
        self.terms.append(Term(op, role, line, self.owner, target, (), self.guard))
        return len(self.terms) - 1

    def name(self, node: Node, role: int = READ) -> int:
        """A use of a bare name. This is the hottest path, hence the inlining."""
        name = self.source[node.start_byte : node.end_byte].decode("utf-8", "replace")
        bound = self.scope.get(name)
        if bound is None:
            terms = self.terms
            self._free.append(index := len(terms))
            self.names.append(name)
            terms.append(Term(NAME, role, node.start_point[0] + 1, self.owner, 0, (), self.guard))
            return index
        if bound < 0:
            return self.site(BOUND, name, node.start_point[0] + 1, role, -bound)
        if role in _CALLS:
            return self.site(BOUND, "", node.start_point[0] + 1, role, bound)
        return bound

    def name_at(self, name: str, line: int, role: int = READ) -> int:
        """A use of a bare name that has no node of its own, as in a string or a doc comment."""
        bound = self.scope.get(name)
        if bound is None:
            return self.site(NAME, name, line, role)
        if bound < 0:
            return self.site(BOUND, name, line, role, -bound)
        return self.site(BOUND, "", line, role, bound) if role in _CALLS else bound

    def unscoped(self, node: Node, role: int) -> int:
        """A bare name that no local variable can hide."""
        return self.site(NAME, self.text(node), node.start_point[0] + 1, role)

    def member(self, receiver: int, node: Node, role: int = READ) -> int:
        self.names.append(self.source[node.start_byte : node.end_byte].decode("utf-8", "replace"))
        terms, line = self.terms, node.start_point[0] + 1
        terms.append(Term(MEMBER, role, line, self.owner, receiver, (), self.guard))
        return len(terms) - 1

    def module(self, specifier: str, node: Node) -> int:
        return self.site(MODULE, specifier, node.start_point[0] + 1, IMPORT)

    def step(self, receiver: int, name: str, role: int = CALL) -> int:
        """A member that syntax implies, such as `__getitem__` behind `x[i]`."""
        return self.site(MEMBER, name, 0, role, receiver) if receiver else UNKNOWN

    def value(
        self,
        op: int,
        typed: int,
        arguments: tuple[int, ...],
        line: int = 0,
        keywords: tuple[str, ...] = (),
    ) -> int:
        """Add a term that keeps a value, and has the type of `typed`. See `constants.py`."""
        terms = self.terms
        if (term := terms[typed]).op in VALUE_OPS:
            typed = term.target
        self.names.append("")
        terms.append(Term(op, READ, line, self.owner, typed, arguments, 0, keywords))
        return len(terms) - 1

    def type_of(self, value: int) -> int:
        """The term without the value that it keeps."""
        term = self.terms[value]
        return term.target if term.op in VALUE_OPS else value

    def builtin(self, name: str, *arguments: int) -> int:
        """An instance of a type in the language's library stubs."""
        arguments = arguments and tuple(map(self.type_of, arguments))
        key = (name, arguments)
        if not (found := self._shared.get(key)):
            found = self._shared[key] = len(self.terms)
            self.names.append(name)
            self.terms.append(Term(NAME, TYPE, arguments=arguments))
        return found

    def apply(self, generic: int, arguments: Iterable[int]) -> int:
        """The type `generic<arguments>`."""
        return self.term(BOUND, generic, tuple(arguments), TYPE) if generic else UNKNOWN

    def item(self, whole: int, position: int) -> int:
        return self.term(ITEM, whole, (position,)) if whole else UNKNOWN

    def union(self, alternatives: Iterable[int]) -> int:
        known = [*filter(None, alternatives)]
        if len(known) > 1 and len(known := [*dict.fromkeys(known)]) > 1:
            types = [*map(self.type_of, known)]
            if types == known:
                return self.term(UNION, UNKNOWN, tuple(known[:_MOST_ALTERNATIVES]))
            return self.value(EITHER, self.union(types), tuple(known[:_MOST_ALTERNATIVES]))
        return known[0] if known else UNKNOWN

    def drop_sites(self, first: int) -> None:
        """Unlist the uses from term `first` on, after visiting some code a second time."""
        for term in self.terms[first:]:
            term.line = 0

    def pass_arguments(
        self, call: int, values: Sequence[Node], keywords: tuple[str, ...] = (), flags: int = 0
    ) -> int:
        """Visit the arguments of a call. Those with a keyword come last."""
        handlers, lambdas = self.handlers, self.lambda_ids
        arguments: list[int] = []
        for node in values:
            kind = node.kind_id
            if kind in lambdas:
                self.passed_to = (call, len(arguments))
            arguments.append(handlers[kind](self, node))
        term = self.terms[call]
        term.arguments = tuple(arguments)
        if keywords:
            term.keywords = keywords
            self.keywords.update(keywords)
        if flags:
            term.flags |= flags
        return call

    def mark_call(self, term: int, flag: int = DISCARDED) -> None:
        """Flag a call that was just visited. Pass only the term of a call node, never a local's."""
        if self.terms[term].role in _CALLS:
            self.terms[term].flags |= flag

    def callback_types(self) -> Callable[[int], int]:
        """Call this first in a lambda. It gives the type of the parameter at each position."""
        passed_to, self.passed_to = self.passed_to, None
        if passed_to is None:
            return lambda position: UNKNOWN
        return lambda position: self.term(CALLBACK, passed_to[0], (passed_to[1], position))

    def lambda_value(self, parameters: Iterable[int], result: int) -> int:
        value = self.term(FUNCTION, result, tuple(parameters))
        self.terms[value].flags = LAMBDA
        return value

    # Definitions, imports and scopes

    def define(self, name: Node | None, kind: Kind, whole: Node, flags: int = 0) -> int:
        """Add a child of the owner. Without a name node it is nameless."""
        start = whole.start_point[0] + 1
        row, column = whole.end_point
        text, line = ("", start) if name is None else (self.text(name), name.start_point[0] + 1)
        end = max(line, row + (column > 0))
        self.definitions.append(Definition(text, kind, line, start, end, self.owner, flags))
        return len(self.definitions) - 1

    def declare(self, name: Node | None, kind: Kind, whole: Node, flags: int = 0) -> int:
        """Define something that, inside a function, is known by a local name."""
        index = self.define(name, kind, whole, flags)
        if self.local:
            self.definitions[index].flags |= LOCAL
            self.scope[self.definitions[index].name] = -self.term(DEFINITION, index)
        return index

    def add_import(self, alias: str, term: int, flags: int = 0) -> None:
        if self.local and alias != "*":
            self.scope[alias] = -term
            flags = HIDDEN
        self.imports.append(Import(alias, term, self.owner, flags))

    def add_generics(self, index: int, names: Iterable[str]) -> None:
        """Bind a definition's type parameters. Set their bounds afterwards: these may use them."""
        names = list(names)
        for position, name in enumerate(names):
            self.scope[name] = self.term(GENERIC, index, (position,))
        self.definitions[index].generics = (UNKNOWN,) * len(names)

    def enter(self, owner: int, local: bool) -> Outer:
        """Begin a definition's or lambda's body. Pass the result to `leave`."""
        outer = (self.owner, self.scope, self.local, self.results)
        self.owner, self.scope, self.local, self.results = owner, self.scope.copy(), local, []
        return outer

    def leave(self, outer: Outer) -> None:
        self.owner, self.scope, self.local, self.results = outer

    def free_count(self) -> int:
        """How many uses of unbound names were seen so far. Pass it to `hoist` later."""
        return len(self._free)

    def hoist(self, since: int) -> None:
        """Bind the uses since that `free_count` to the names that the scope has gained."""
        scope, names = self.scope, self.names
        for index in self._free[since:]:
            if names[index] in scope and (term := self.terms[index]).op == NAME:
                bound = scope[names[index]]
                term.op, term.target = BOUND, abs(bound)
                if bound >= 0:
                    names[index], term.line = "", 0


def first_value(values: Sequence[int]) -> int:
    return values[0] if values else UNKNOWN
