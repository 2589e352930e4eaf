"""The watch's idle work. To add some, add a row to `CHORES`.

A chore runs when no review does, or once it is a whole period late. They run one at a time, and
one that fails is logged and tried again in its next period.
"""

from collections.abc import Callable
from typing import NamedTuple

from ...graph.links.settings import LinkSettings
from ...indexer.base.errors import UserError
from ..setup.workspace import to_index
from . import following
from .desk import HOUR, Desk
from .queue import DAY

_KEPT = 90 * DAY


class Chore(NamedTuple):
    name: str  # as a sentence starts
    period: float  # seconds
    work: Callable[[Desk], None]


def _list_workspace(desk: Desk) -> None:
    if members := desk.config.section(LinkSettings).members:
        specs, failures = to_index(members, None, desk.config)
        problems = desk.roster.set_workspace([spec for spec in specs if spec])
        if problems := problems + [f"{each.repo}: {each.error}" for each in failures]:
            raise UserError(" ".join(problems))


CHORES = [
    Chore("Listing the workspace", HOUR, _list_workspace),
    Chore("Following published findings", following.PERIOD, following.follow_up),
    Chore("Pruning old jobs", DAY, lambda desk: desk.queue.prune(_KEPT)),
]
