"""What the languages of the JVM and .NET share: declared types, overloads, and typed lambdas.

Names that start with an underscore, such as `_Array`, are stubs that source code cannot spell.
"""

from collections.abc import Iterable, Sequence

from tree_sitter import Node

from ...facts import (
    BOUND,
    CALL,
    CONSTRUCT,
    DEFINITION,
    GENERIC,
    IMPORT,
    INHERIT,
    MEMBER,
    NAME,
    NAMESPACE,
    OPTIONAL,
    SPREAD,
    TOP,
    TYPE,
    TYPE_KINDS,
    UNKNOWN,
    WHOLE,
    Definition,
    Parameter,
)
from . import constants
from .extractor import Extractor, first_value

_COMPARISONS = frozenset(("==", "!=", "<", ">", "<=", ">=", "&&", "||"))


class ClassBased(Extractor):
    boolean_type, integer_type = "boolean", "int"

    def __init__(self, source: bytes) -> None:
        super().__init__(source)
        self.returns = UNKNOWN  # the declared result of the function being visited

    # Names

    def type_name(self, node: Node, role: int = TYPE) -> int:
        name = self.source[node.start_byte : node.end_byte].decode("utf-8", "replace")
        bound = self.scope.get(name, UNKNOWN)
        if bound < 0:
            return self.site(BOUND, name, node.start_point[0] + 1, role, -bound)
        if bound and self.terms[bound].op == GENERIC:
            return bound if role == TYPE else self.with_role(bound, role)
        return self.site(NAME, name, node.start_point[0] + 1, role)

    def qualifier(self, node: Node | None, role: int) -> int:
        """Visit the `a.B` of `a.B.C`. In a list of bases, it is looked up outside the subclass."""
        owner = self.owner
        if role == INHERIT and owner != TOP:
            self.owner = self.definitions[owner].parent
        found = self.visit_as(node, TYPE)
        self.owner = owner
        return found

    def with_type_arguments(self, term: int, arguments: Iterable[int], role: int) -> int:
        if self.names[term]:
            self.terms[term].type_arguments = arguments = tuple(arguments)
        return self.apply(term, arguments) if role in (TYPE, INHERIT) else term

    def namespace(self, dotted: str) -> int:
        term = self.term(NAMESPACE)
        self.names[term] = dotted
        return term

    def import_path(self, words: Sequence[Node], definitions: int) -> int:
        """A dotted path, of which at least the last `definitions` words are no package."""
        texts = [self.text(word) for word in words]
        count = max(len(words) - definitions, 0)
        count = next((at for at in range(count) if texts[at][:1].isupper()), count)
        term = self.namespace(".".join(texts[:count]))
        for word in words[count:]:
            term = self.member(term, word, IMPORT)
        return term

    # Expressions

    def visit_expecting(self, node: Node | None, declared: int) -> int:
        """Visit a value of a known type, from which a lambda takes its parameters' types."""
        if node is None:
            return UNKNOWN
        if declared and node.kind_id in self.lambda_ids:
            self.passed_to = (declared, WHOLE)
        return self.visit(node)

    def pass_labelled(
        self, call: int, values: list[Node], labels: dict[int, str], flags: int = 0
    ) -> int:
        """A labelled argument that comes before a plain one stands in its own position."""
        keywords: tuple[str, ...] = ()
        while labels and (label := labels.get(len(values) - len(keywords) - 1)) is not None:
            keywords = (label, *keywords)
        return self.pass_arguments(call, values, keywords, flags)

    def binary(self, node: Node, left: int, right: int) -> int:
        operator = self.operator(node)
        typed = self.operation(left, operator, right)
        return constants.joined(self, (left, right), node, typed) if operator == "+" else typed

    def annotate(self, annotation: int, arguments: list[tuple[str, int]]) -> None:
        """Give an annotation its visited arguments. Those without a name have ""."""
        named = {name: value for name, value in arguments if name}
        term = self.terms[annotation]
        term.arguments = (*[value for name, value in arguments if not name], *named.values())
        term.keywords = tuple(named)
        term.flags |= SPREAD

    def operation(self, left: int, operator: str, right: int) -> int:
        """The stubs promote numbers, by overloads of one method."""
        left, right = self.type_of(left), self.type_of(right)
        if operator in _COMPARISONS:
            return self.builtin(self.boolean_type)
        string = self.builtin("String")
        if string in (left, right):
            return string
        if operator in ("<<", ">>", ">>>"):
            right = self.builtin(self.integer_type)
        if not left or not right:
            return UNKNOWN
        call = self.site(MEMBER, "_combine", 0, CALL, self.builtin("_Operators"))
        self.terms[call].arguments = (left, right)
        return call

    def either(self, values: Iterable[int]) -> int:
        return self.union([value for value in values if self.names[value] != "_Null"])

    def scoped(self, *nodes: Node | None) -> int:
        """Visit these in a scope of their own, for the value of the last."""
        scope, self.scope, value = self.scope, self.scope.copy(), UNKNOWN
        for node in nodes:
            value = self.visit(node)
        self.scope = scope
        return value

    def lambda_body(self, bound: list[tuple[str, int]], body: Node | None) -> int:
        """The result of a lambda whose parameters have these names and values."""
        outer, returns, self.returns = self.enter(self.owner, local=True), self.returns, UNKNOWN
        self.scope.update(bound)
        result = self.visit(body) or self.union(self.results)
        self.returns = returns
        self.leave(outer)
        return result

    # Definitions

    def enclosing_type(self) -> int:
        index = self.owner
        while index != TOP and self.definitions[index].kind not in TYPE_KINDS:
            index = self.definitions[index].parent
        return index

    def own_type(self, index: int) -> int:
        return self.term(BOUND, self.term(DEFINITION, index), role=TYPE)

    def construction_of(self, enum: int) -> int:
        """The call of its enum's constructor that the variant being visited makes."""
        name, line = self.definitions[enum].name, self.definitions[self.owner].line
        return self.site(BOUND, name, line, CONSTRUCT, self.term(DEFINITION, enum))

    def delegation(self, word: Node, to_base: bool) -> int:
        """The call `this(...)` or `super(...)` of another constructor, without its arguments."""
        if (index := self.enclosing_type()) == TOP:
            return self.with_role(UNKNOWN, CONSTRUCT)
        target = self.term(DEFINITION, index)
        if to_base:
            target = self.unapplied(first_value(self.definitions[index].bases))
        return self.site(BOUND, self.text(word), word.start_point[0] + 1, CONSTRUCT, target)

    def base_construction(self, base: int) -> int:
        """The call of a base's constructor in a list of bases, without its arguments."""
        site = self.unapplied(base)
        named = self.terms[site]
        return self.site(named.op, self.names[site], named.line, CONSTRUCT, named.target)

    def unapplied(self, written: int) -> int:
        """The site of a type's name, without its type arguments."""
        return written if self.names[written] else self.terms[written].target

    def primary_constructor(
        self, name: Node | None, whole: Node, parameters: Iterable[Parameter], flags: int = 0
    ) -> None:
        index = self.define(name, "constructor", whole, flags)
        constructor = self.definitions[index]
        constructor.parameters = tuple(parameters)
        constructor.start = min(constructor.start, constructor.line)

    def constructors_of(self, index: int) -> list[Definition]:
        inside = self.definitions[index:]
        return [found for found in inside if found.parent == index and found.kind == "constructor"]

    def allow_lambda(self, index: int) -> None:
        """Let an interface be constructed from a lambda, as in `Runnable { }`."""
        self.definitions[index].parameters = (
            Parameter("function", self.own_type(index), OPTIONAL),
        )

    def function_body(self, definition: Definition, *nodes: Node | None) -> int:
        """Visit the code of a function or property, for the value of its last node."""
        returns, self.returns, value = self.returns, definition.type, UNKNOWN
        for node in nodes:
            value = self.visit_expecting(node, definition.type)
        self.returns = returns
        return value
