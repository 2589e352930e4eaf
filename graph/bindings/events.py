"""The kinds of key by which one piece of code has another run later: tasks, events and topics."""

from ...indexer.facts import RECEIVER, Parameter
from ..languages.common.exemptions import Exemption, Risk
from ..resolve import flow
from ..resolve.files import Node
from ..resolve.receivers import type_of
from .expressions import Expression
from .model import KeyKind

UNHEARD = Exemption("unheard", "sending it is no error, but no listener is known to get it now")
OUTSIDE_LISTENER = Exemption(
    "outside-listener", "only a program outside the repository can get it now", Risk.HIGH
)
# With a string as the key, these do not cover a key that is renamed at one end only.
NO_ERROR = (UNHEARD, OUTSIDE_LISTENER)
# A class or a variable cannot be misspelt, so a listener that takes another one was meant to.
LISTENER_WENT = UNHEARD._replace(risk=Risk.LOW)

TOPIC = KeyKind("event", "topic", shared=True, has_many=True)


def unheard(site: Expression) -> Exemption:
    return UNHEARD


def outside_listener(site: Expression) -> Exemption:
    return OUTSIDE_LISTENER


def class_of(value: Expression) -> Node | None:
    return type_of(flow.evaluate(value.file, value.index)) if value.index > 0 else None


def class_key(node: Node) -> str:
    """For an event or a job that is known by its class."""
    return ".".join(filter(None, [node.file.facts.package, node.qualified]))


def own_parameters(function: Node | None, skipped: int = 0) -> tuple[Parameter, ...] | None:
    """Without `self`, and without the first few that a framework fills."""
    if function is None:
        return None
    return function.definition.parameters[skipped + bool(function.flags & RECEIVER) :]
