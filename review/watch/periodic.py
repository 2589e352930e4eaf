"""The watch's periodic work. To add some, add a row to `PERIODIC_TASKS`.

A task runs when no review does, or once it is a whole period late. Tasks run one at a time, and
one that fails is logged and tried again in its next period.
"""

from collections.abc import Callable
from typing import NamedTuple

from ...graph.links.settings import LinkSettings
from ...indexer.base.errors import UserError
from ..queue.jobs import DAY
from ..workspace import to_index
from . import follow_up
from .context import HOUR, WatchContext

_KEPT = 90 * DAY


class PeriodicTask(NamedTuple):
    name: str  # as a sentence starts
    period: float  # seconds
    work: Callable[[WatchContext], None]


def _list_workspace(context: WatchContext) -> None:
    if members := context.config.section(LinkSettings).members:
        specs, failures = to_index(members, None, context.config)
        problems = context.watch_list.set_workspace([spec for spec in specs if spec])
        if problems := problems + [f"{each.repo}: {each.error}" for each in failures]:
            raise UserError(" ".join(problems))


PERIODIC_TASKS = [
    PeriodicTask("Listing the workspace", HOUR, _list_workspace),
    PeriodicTask("Following published findings", follow_up.PERIOD, follow_up.follow_up),
    PeriodicTask("Pruning old jobs", DAY, lambda context: context.queue.prune(_KEPT)),
]
