"""The values that an ORM makes up: a model's class, one of its records, or a query for them.

A query is typed as the language's own list of records, so loops and indexing need no further rule.
"""

from typing import Literal, NamedTuple

from ...indexer.facts import TOP
from ..resolve import flow, members
from ..resolve.files import Node
from ..resolve.receivers import type_of
from ..resolve.values import ClassOf, Instance, Value, options
from .expressions import Expression


class Records(NamedTuple):
    model: Node
    form: Literal["class", "one", "many"]


def many(model: Node, list_type: str) -> Value:
    """`list_type` is in the language's stubs. Its last type parameter is for its elements."""
    container = model.file.rules.library.children(TOP, list_type)[0]
    before = (None,) * max(len(container.definition.generics) - 1, 0)
    return Instance(container, (*before, Instance(model)))


def records_in(expression: Expression) -> Records | None:
    """None unless it is of one class of the repository. That class need not be a model."""
    if expression.index <= 0:
        return None
    value = flow.value_of(flow.evaluate(expression.file, expression.index))
    found = {records for option in options(value) if (records := _records(option))}
    if len({each.model for each in found}) != 1:
        return None
    return min(found, key=lambda each: each.form)


def _records(value: Value) -> Records | None:
    if model := type_of(value):
        return Records(model, "class" if type(value) is ClassOf else "one")
    held = value.arguments[-1] if type(value) is Instance and value.arguments else None
    model = type_of(held) if type(held) is not ClassOf else None
    return Records(model, "many") if model else None


def class_named(expression: Expression) -> Node | None:
    found = records_in(expression)
    return found.model if found and found.form == "class" else None


def own_members(holder: Node, name: str) -> list[Node]:
    """Those of the nearest of a type and its ancestors in the repository that has any."""
    ancestors = members.lineage(holder).own_types
    return next(filter(None, [members.declared_in(each, name) for each in ancestors]), [])


def all_members(holder: Node) -> list[Node]:
    ancestors = members.lineage(holder).own_types
    return [n for each in ancestors for part in members.parts(each) for n in part.all_children()]


def value_of(place: Expression, node: Node) -> Expression:
    """What a field or variable is assigned."""
    return place.top_of(node.file).part(node.definition.value)
