"""Follow an expression to the literals and calls that make its value, and fold strings.

Invariant: what cannot be followed stands for itself, and is a HOLE in a text. Nothing is guessed.
"""

import re
from collections.abc import Callable, Iterable
from itertools import islice, product
from typing import TYPE_CHECKING

from msgspec import structs

from ...indexer.facts import (
    AWAIT,
    BOUND,
    CALLABLE_KINDS,
    DEFINITION,
    EITHER,
    INDEXED,
    ITEM,
    JOINED,
    LIST,
    MAPPING,
    NAME_OPS,
    PARAMETER,
    PROPERTY,
    TEXT,
    UNION,
    WRITE,
)
from ..resolve import calls
from ..resolve.files import File, Node
from ..resolve.memo import remembered
from .expressions import HOLE, Expression, Frame
from .outside_names import outside_names
from .rules import RuleSet

if TYPE_CHECKING:
    from .table import Bindings

Values = tuple[Expression, ...]
UsesOf = Callable[[Node], Iterable[tuple[File, int]]]

_VARIABLES = ("variable", "constant", "field")
_MOST_VALUES = 256
_MOST_TEXTS = 16
_MOST_FRAMES = 4
_HOLES = re.compile(f"{HOLE}{{2,}}")


class Tracer:
    def __init__(self, bindings: "Bindings", uses_of: UsesOf) -> None:
        self.bindings, self.memo, self.uses_of = bindings, bindings.codebase.memo, uses_of

    def rules(self, file: File) -> RuleSet:
        return self.bindings.rules(file.rules.family)

    def values(self, expression: Expression) -> Values:
        return self.trace(expression, to_callers=False)

    def origins(self, expression: Expression) -> Values:
        return self.trace(expression, to_callers=True)

    def trace(self, expression: Expression, to_callers: bool) -> Values:
        return (_traced(self, (expression, to_callers)) or ()) if expression else ()

    def texts(self, expression: Expression) -> tuple[str, ...]:
        term = expression.term
        if term.op == TEXT:
            return term.keywords
        return (_texts(self, expression) or (HOLE,)) if expression else ()

    def outside_names(self, expression: Expression) -> frozenset[str]:
        return outside_names(self, expression) or frozenset()

    def passed(self, parameter: Expression, to_callers: bool) -> list[Expression]:
        """What a PARAMETER is given: by the call that is being read, or else by any."""
        index, position, default = parameter.term.arguments
        function = parameter.file.node(index)
        if position >= len(function.definition.parameters):
            return []
        name, frame = function.definition.parameters[position].name, parameter.frame
        if frame and frame.function is function:
            given = _arguments_for(frame.call, function, name) if frame.call else []
            takes_default = default and not frame.call.is_spread
            return given or ([parameter.part(default)] if takes_default else [])
        if not to_callers:
            return []
        for rule in self.rules(parameter.file).injections:
            if given := list(rule.hook(parameter.at(function), name)):
                return given
        calls = [use for use in self.uses(function) if use.is_call]
        return [each for call in calls for each in _arguments_for(call, function, name)]

    def as_used_at(self, site: Expression, node: Node) -> Expression:
        """A called function is read with this call's arguments, and not with every caller's."""
        if not site.is_call or node.kind not in CALLABLE_KINDS or node.kind == "constructor":
            return site.at(node)
        no_call = Frame(node, site.top_of(node.file).absent)  # for calls that nest too deeply
        read = [each for each in entered(site) if each.node is node]
        return read[0] if read else Expression(self, node.file, node=node, frame=no_call)

    def uses(self, node: Node) -> list[Expression]:
        """Its calls, assignments and subtypes."""
        return [Expression(self, file, at) for file, at in _uses(self, node) or ()]

    def in_each_call(self, site: Expression) -> list[Expression]:
        """A site as it is read in each call of the function around it, or else with defaults."""
        around = site.owner.outwards() if site.owner else ()
        function = next(
            (n for n in around if n.definition.parameters and n is not site.decorated), None
        )
        if function is None:
            return [site]
        calls = [use for use in self.uses(function) if use.is_call]
        calls = [call for call in calls if site.file.is_test or not call.file.is_test]
        return [
            structs.replace(site, frame=Frame(function, call)) for call in calls or [site.absent]
        ]


@remembered
def _uses(tracer: Tracer, node: Node) -> list[tuple[File, int]]:
    return list(tracer.uses_of(node))


def _arguments_for(call: Expression, function: Node, name: str) -> list[Expression]:
    choice = calls.chosen(call.file, call.index)
    signatures = [each for each in choice.signatures if each.node is function] if choice else []
    parameters = signatures[0].parameters if signatures else function.definition.parameters
    pairs = calls.matched(call.term, parameters)
    return [call.part(call.term.arguments[at]) for at, each in pairs if each.name == name]


def entered(call: Expression) -> list[Expression]:
    """The functions that a call runs, each to be read with the call's arguments."""
    depth, frame = 0, call.frame
    while frame:
        depth, frame = depth + 1, frame.call.frame
    functions = [n for n in call.named if n.kind in CALLABLE_KINDS and n.kind != "constructor"]
    return [
        Expression(call.tracer, node.file, node=node, frame=Frame(node, call))
        for node in (functions if depth < _MOST_FRAMES else ())
    ]


@remembered
def _traced(tracer: Tracer, question: tuple[Expression, bool]) -> Values:
    expression, to_callers = question
    sources = _sources(expression, to_callers)
    found = [value for source in sources for value in tracer.trace(source, to_callers)]
    return tuple(dict.fromkeys(found))[:_MOST_VALUES] or (expression,)


def _sources(expression: Expression, to_callers: bool) -> list[Expression]:
    """The expressions that it takes its value from, one step back."""
    if node := expression.node:
        value = node.definition.value
        is_string_enum = node.kind == "variant" and node.file.term(value).op in (TEXT, JOINED)
        holds_value = node.kind in _VARIABLES or node.flags & PROPERTY or is_string_enum
        if to_callers and node.kind in _VARIABLES and not value:
            return written_to(expression, node)
        return _held(expression.part(value), node) if holds_value and value else []
    term = expression.term
    if term.op in (EITHER, UNION):
        return [expression.part(option) for option in term.arguments]
    if term.op == AWAIT:
        return [expression.part(term.target)]
    if term.op == DEFINITION:
        return [expression.at(expression.file.node(term.target))]
    if term.op == PARAMETER:
        return expression.tracer.passed(expression, to_callers)
    if term.op in (INDEXED, ITEM) or expression.is_implied:
        return _elements(expression, to_callers)
    if expression.is_call:
        return _results(expression)
    return _named(expression, to_callers) if term.op in NAME_OPS and expression.index else []


def _held(first: Expression, variable: Node) -> list[Expression]:
    """A module's string may be set from elsewhere. An empty one is then only a placeholder."""
    if first.term.op != TEXT or variable.kind == "constant" or variable.is_member:
        return [first]
    later = written_to(first, variable)
    return later if later and not first.text else [first, *later]


def written_to(place: Expression, variable: Node) -> list[Expression]:
    writes = [use for use in place.tracer.uses(variable) if use.term.role == WRITE]
    return [w.part(at) for w in writes if not w.file.is_test for at in w.term.arguments]


def _elements(expression: Expression, to_callers: bool) -> list[Expression]:
    term, trace = expression.term, expression.tracer.trace
    if term.op == INDEXED:
        key = expression.argument(0).text
        entries = [whole.entry(key or "") for whole in trace(expression.receiver, to_callers)]
        return [entry for entry in entries if entry]
    whole = expression.part(term.target)
    while term.op != ITEM and whole.is_implied:
        whole = whole.receiver
    found: list[Expression] = []
    for value in trace(whole, to_callers):
        items = value.items
        if term.op == ITEM:
            position = term.arguments[0]
            found += items[position : position + 1] or items
        elif value.term.op not in (TEXT, MAPPING, PARAMETER):
            found += items if items or value.term.op in (LIST, JOINED) else [value]
    return found


def _results(call: Expression) -> list[Expression]:
    functions = [each for each in entered(call) if not _is_dependency(each.file, call.file)]
    if results := [f.part(f.node.definition.value) for f in functions if f.node]:
        return [result for result in results if result.index]
    chained = call.tracer.rules(call.file).chained.get(call.name)
    return [call.receiver] if chained and not chained.isdisjoint(call.outside_names) else []


def _is_dependency(file: File, user: File) -> bool:
    """A framework's rules describe its calls, also when its own source is indexed and linked."""
    theirs, ours = file.rules.codebase, user.rules.codebase
    if theirs is ours or file.in_library:
        return False
    return theirs not in ours.linked_repos.workspace(ours.repo)


def _named(expression: Expression, to_callers: bool) -> list[Expression]:
    if nodes := expression.named:
        return [expression.at(node) for node in nodes]
    term = expression.term
    if term.op == BOUND:
        return [expression.part(term.target)] if term.target else []
    holders = expression.tracer.trace(expression.receiver, to_callers)
    mappings = [holder.keywords for holder in holders if holder.term.op == MAPPING]
    return [entries[expression.name] for entries in mappings if expression.name in entries]


@remembered
def _texts(tracer: Tracer, expression: Expression) -> tuple[str, ...]:
    found = [text for value in expression.values for text in _folded(value)]
    return tuple(dict.fromkeys([_HOLES.sub(HOLE, text) for text in found]))[:_MOST_TEXTS]


def _folded(value: Expression) -> Iterable[str]:
    term = value.term
    if term.op == TEXT:
        return term.keywords
    if term.op == JOINED:
        return joined_texts([value.part(part).texts for part in term.arguments])
    for rule in value.tracer.rules(value.file).computations.get(value.name, ()):
        if rule.matches(value) and (found := list(rule.hook(value))):
            return found
    return (HOLE,)


def filled_in(pieces: list[str], values: list[Expression]) -> list[str]:
    """A template's pieces with a value between each two. One that is missing is a HOLE."""
    parts: list[Iterable[str]] = [pieces[:1]]
    for position, piece in enumerate(pieces[1:]):
        texts = values[position].texts if position < len(values) else ()
        parts += [texts or [HOLE], [piece]]
    return joined_texts(parts)


def joined_texts(parts: Iterable[Iterable[str]]) -> list[str]:
    """Each way to join one choice of every part."""
    return ["".join(choice) for choice in islice(product(*parts), _MOST_TEXTS)]
