"""Lombok's builders. `Address.builder().city("x")` is a use of the field `city`."""

from pathlib import Path

from ....indexer.facts import CALL, READ, TOP, WRAPPED
from ...resolve import members, receivers
from ...resolve.rules import Rules
from ...resolve.values import Instance, Named, Value, nodes_of

_STUBS = Path(__file__).with_name("lombok.java.txt")


def is_builder(value: Value) -> bool:
    return type(value) is Instance and value.node.file.path == _STUBS.name


def builder_member(rules: Rules, receiver: Value, name: str) -> Value:
    """The method that makes a builder, or one of a builder's setters."""
    if type(receiver) is Instance and is_builder(receiver):
        built = receiver.arguments[0] if receiver.arguments else None
        # With `@Singular`, the field `items` gets the setter `item`.
        found = [members.member(built, field, READ) for field in (name, name + "s")]
        fields = [node for value in found for node in nodes_of(value) if node.kind == "field"]
        return Named((fields[0],), receiver, accessor=True) if fields else None
    holder = receivers.type_of(receiver) if name in ("builder", "toBuilder") else None
    if holder is None or not holder.flags & WRAPPED:
        return None
    [builder] = rules.stub_file(_STUBS).children(TOP, "Builder")
    return members.member(Instance(builder, (Instance(holder),)), name, CALL)
