"""Properties and their accessors: Java's `getName()` is Kotlin's `name`, and the reverse."""

import re

from ....indexer.base.text import lower_first, upper_first
from ....indexer.facts import CALL, READ, WRAPPED
from ...resolve import members
from ...resolve.files import Node
from ...resolve.values import Value, nodes_of
from .kotlin_scopes import is_kotlin

ACCESSOR = re.compile(r"(?:get|is|set)([A-Z]\w*)")


def property_names(accessor: str) -> list[str]:
    """`name` and `isName` for `getName`; none for a method that is no accessor."""
    match = ACCESSOR.fullmatch(accessor)
    return [lower_first(match[1]), f"is{match[1]}"] if match else []


def properties_of_accessor(receiver: Value, name: str) -> list[Node]:
    """Java calls `getName()` where the source has only the property or the field `name`."""
    found = [members.member(receiver, field, READ) for field in property_names(name)]
    return [node for value in found for node in nodes_of(value) if has_accessors(node)]


def accessors_of_property(receiver: Value, name: str, is_written: bool) -> list[Node]:
    """Kotlin reads `name` where Java's source has `getName()`."""
    stem = name[2:] if name.startswith("is") else upper_first(name)
    methods = [f"set{stem}"] if is_written else [f"get{stem}", f"is{stem}"]
    found = [members.member(receiver, method, CALL) for method in methods]
    nodes = [node for value in found for node in nodes_of(value) if not is_kotlin(node.file.path)]
    return [node for node in nodes if len(node.definition.parameters) == (1 if is_written else 0)]


def has_accessors(node: Node) -> bool:
    """Kotlin's properties have, and the fields that Lombok has been at."""
    if node.kind != "field":
        return False
    return is_kotlin(node.file.path) or any(around.flags & WRAPPED for around in node.outwards())
