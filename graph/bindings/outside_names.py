"""What an expression is called outside the repository, such as `fastapi.APIRouter.get`.

A name starts at an import, and gains each member on the way. A call has the name of what it calls,
and an instance or a subclass that of its class.
"""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from ...indexer.facts import (
    AWAIT,
    BOUND,
    CALLBACK,
    CLASS_OF,
    DEFINITION,
    EITHER,
    LIST,
    MAPPING,
    MODULE,
    NAME,
    NAME_OPS,
    NAMESPACE,
    PARAMETER,
    SELF,
    SUPER,
    TOP,
    TYPE_KINDS,
    UNION,
)
from ..resolve import flow, members
from ..resolve.files import File, Node
from ..resolve.memo import remembered
from ..resolve.values import Module, options
from .expressions import Expression

if TYPE_CHECKING:
    from .tracing import Tracer

_MOST_NAMES = 64


@remembered
def outside_names(tracer: "Tracer", expression: Expression) -> frozenset[str]:
    aliases = tracer.rules(expression.file).aliases
    found = dict.fromkeys([aliases.get(name, name) for name in _names(expression)])
    return frozenset(sorted(found)[:_MOST_NAMES])


def _of_all(expressions: Iterable[Expression]) -> list[str]:
    return [name for each in expressions for name in each.outside_names]


def _names(expression: Expression) -> list[str]:
    if node := expression.node:
        return _of_definition(expression, node)
    term = expression.term
    if expression.index <= 0:
        return []
    if term.op in NAME_OPS:
        return _of_name(expression)
    if term.op == MODULE:
        return [] if _own_modules(expression) else [expression.name]
    if term.op == NAMESPACE:
        return [expression.name]
    if term.op == CALLBACK:
        return [
            f"{name}.{term.arguments[1]}" for name in expression.part(term.target).outside_names
        ]
    if term.op == PARAMETER:
        declared = _of_all([expression.part(term.target)])
        return declared or _of_all(expression.tracer.passed(expression, to_callers=True))
    return _of_all(_alike(expression))


def _alike(expression: Expression) -> list[Expression]:
    """The expressions whose names a term has, if it has no name itself."""
    term = expression.term
    if term.op in (SELF, SUPER):
        around = expression.owner.outwards() if expression.owner else ()
        return [expression.at(node) for node in around if node.kind in TYPE_KINDS][:1]
    if term.op == DEFINITION:
        return [expression.at(expression.file.node(term.target))]
    if term.op in (UNION, EITHER):
        return [expression.part(at) for at in (term.target, *term.arguments)]
    if term.op in (AWAIT, CLASS_OF, LIST, MAPPING):
        return [expression.part(term.target)]
    return [value for value in expression.values if value != expression]


def _of_definition(expression: Expression, node: Node) -> list[str]:
    """For a function, those of its result."""
    if node.kind in TYPE_KINDS:
        found = members.bases(members.extended(node) or node if node.kind == "extension" else node)
        return _of_all([expression.top_of(base.part.file).part(base.term) for base in found])
    return _of_all(map(expression.part, (node.definition.type, node.definition.value)))


def _of_name(expression: Expression) -> list[str]:
    term, nodes = expression.term, expression.named
    if expression.is_implied:
        whole = expression.receiver
        return _of_all([whole, *[value for value in expression.values if value != expression]])
    found = _of_all(expression.tracer.as_used_at(expression, node) for node in nodes)
    home = expression.file.rules.codebase
    # A method that overrides an outside one still does what the framework says.
    if any(node.file.rules.codebase is home and not node.is_member for node in nodes):
        return found
    if term.op == BOUND:
        return found + _of_all([expression.part(term.target)])
    if term.op == NAME:
        # The framework's own repository may be linked, and its names are outside ones still.
        is_bound = any(node.file.rules.codebase is home for node in nodes)
        return found + _of_bare_name(expression, is_bound)
    return found + _of_member(expression)


def _members_named(holder: Expression, name: str) -> list[str]:
    results = holder.tracer.rules(holder.file).results
    outer = [results.get(each, each) for each in holder.outside_names]
    if name in holder.file.rules.modules.default_exports:
        return outer
    return [f"{each}.{name}" if each else name for each in outer]


def _of_member(expression: Expression) -> list[str]:
    name, receiver = expression.name, expression.receiver
    if modules := _own_modules(receiver):  # which may hand on what they import
        tops = [expression.top_of(file) for module in modules for file in module.files]
        if found := [found for top in tops for found in _imported(top, [TOP], name)]:
            return found
    if found := _members_named(receiver, name):
        return found
    if expression.is_call:
        return []
    return _of_all([value for value in expression.origins if value != expression])


def _of_bare_name(expression: Expression, is_bound: bool) -> list[str]:
    """`is_bound` says that the repository defines it. It may still override an outside member."""
    name, around = expression.name, list(expression.owner.outwards() if expression.owner else ())
    scopes = [*[node.index for node in around], TOP]
    found: list[str] = []
    if not is_bound:
        found = _imported(expression, scopes, name)
        if _imports(expression.file, scopes, name):
            return found
        found.append(name)
    if expression.file.rules.names.implicit_self and (own := expression.enclosing_type):
        found += _members_named(expression.at(own), name)
    return found


def _imports(file: File, scopes: list[int], alias: str) -> list[int]:
    return [each.term for scope in scopes for each in file.imports.get((scope, alias), ())]


def _imported(place: Expression, scopes: list[int], name: str) -> list[str]:
    if terms := _imports(place.file, scopes, name):
        return _of_all(map(place.part, terms))
    wildcards = map(place.part, _imports(place.file, scopes, "*"))
    return [found for module in wildcards for found in _members_named(module, name)]


def _own_modules(expression: Expression) -> list[Module]:
    file = expression.file
    value = flow.evaluate(file, expression.index) if expression.index > 0 else None
    return [
        module
        for module in options(value)
        if type(module) is Module
        and module.rules.codebase is file.rules.codebase
        and not any(each.in_library for each in module.files)
    ]
