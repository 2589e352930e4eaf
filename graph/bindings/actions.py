"""A controller's actions, which routes, links and tests name by a string or by a convention."""

import re
from collections.abc import Iterator

from ..languages.common.exemptions import Exemption, Risk
from ..resolve.files import Node
from .expressions import Expression
from .model import Consumer
from .names import NameKind

LIBRARY_ACTION = Exemption("library-action", "its controller may inherit one from a library")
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
    at: Expression, controller: Node | None, action: str, bases: str, exemption: Exemption | None
) -> Iterator[Consumer]:
    """`bases` is a pattern for the outside names from which a controller may inherit actions."""
    holder = at.at(controller) if controller else at.absent
    if any(re.search(bases, name) for name in holder.outside_names):
        exemption = LIBRARY_ACTION
    yield Consumer(ACTION, action, at, target=holder.member(action).node, exemption=exemption)


def is_referred_to(call: Expression, action: str) -> bool:
    """Whether a call has the method itself, as in `nameof(Show)`, and so needs no key for it."""
    return any(call.index < site.index <= call.last_index for site in call.sites(action))


def handler_in(at: Expression, controller: Node | None, action: str) -> Node | None:
    """The controller stands for an action that it gets from a library, or does not have."""
    return (at.at(controller).member(action).node or controller) if controller else None
