"""A controller's actions, which routes, links and tests name by a string or by a convention."""

from collections.abc import Iterator

from ..languages.common.exemptions import Exemption, Risk
from ..resolve.files import Node
from .expressions import Expression
from .model import Consumer
from .names import NameKind

# The check drops these if an action was renamed, and nothing leads to its new name.
IMPLIED_ROUTE = Exemption(
    "implied-route", "this declares all the usual routes, and some may go unused", Risk.HIGH
)
HAS_VIEW = Exemption("has-view", "the action's view is now rendered without it")


def _spelled(node: Node) -> list[str]:
    is_named = node.kind == "method" and "controller" in node.file.path.lower()
    return [node.name] if is_named and not node.file.is_test else []


ACTION = NameKind("name", "action", _spelled)


def action_uses(
    at: Expression, controller: Node | None, action: str, exemption: Exemption | None = None
) -> Iterator[Consumer]:
    method = at.at(controller).member(action).node if controller else None
    yield Consumer(ACTION, action, at, target=method, exemption=exemption)


def is_referred_to(call: Expression, action: str) -> bool:
    """Whether a call has the method itself, as in `nameof(Show)`, and so needs no key for it."""
    return any(call.index < site.index <= call.last_index for site in call.sites(action))


def handler_in(at: Expression, controller: Node | None, action: str) -> Node | None:
    """The controller stands for an action that it gets from a library, or does not have."""
    return (at.at(controller).member(action).node or controller) if controller else None
