"""The watch's share of learning: outcomes, decisions, misses and, if they are on, replies.

Invariant: it answers only where it may publish, and gives up on a question that keeps failing.
"""

import gc

from ...agent.model import Cancelled, ModelError
from ...indexer.base.errors import UserError
from ...indexer.base.events import Event
from ..change import Request
from ..forge.errors import LoginRejected, RateLimited
from ..forge.pulls import PullRequest
from ..history.records import Filter
from ..learning.refresh import due, follow
from ..learning.replies import reply
from ..learning.settings import LearningSettings
from .desk import Desk
from .faults import MOST_PAID, OF_THE_ACCOUNT, fault_of
from .roster import Watched

PERIOD = 300  # seconds
_RESTS = 6  # periods between two readings of a pull request in which nobody waits for an answer
_AT_ONCE = 30  # pull requests in a period


def follow_up(desk: Desk) -> None:
    """A pull request that cannot be read waits for its next turn."""
    replies = desk.config.section(LearningSettings).learning.replies
    seconds = PERIOD * (0.5 if replies else _RESTS)
    barred, problems = set(desk.pauses()), []
    runs = due(desk.history, Filter(), seconds, desk.clock())
    ours = [(run, each) for run in runs if (each := desk.roster.get(run.remote.lower()))]
    for run, watched in ours[:_AT_ONCE]:
        if watched.server in barred:
            continue
        try:
            pull = follow(desk.history, desk.config, run, desk.listener, desk.clock())
            if replies and _may_answer(desk, watched, pull):
                _answer(desk, run.name, pull)
        except UserError as error:
            if isinstance(error, ModelError) and _is_not_the_questions(error):
                raise
            problems.append(f"{run.name}: {error}")
            if isinstance(error, LoginRejected | RateLimited):
                barred.add(watched.server)
    if problems:
        raise UserError(" ".join(problems[:3]))


def _may_answer(desk: Desk, watched: Watched, pull: PullRequest) -> bool:
    return watched.entry.publish and pull.open and not (watched.shuts_out(pull) or desk.hold())


def _answer(desk: Desk, name: str, pull: PullRequest) -> None:
    failures = desk.memory.notes("unanswered", int)
    given_up = {url for url, times in failures.items() if times >= MOST_PAID}
    obstacles: list[Exception] = []

    def listen(event: Event) -> None:
        if event.error and _is_not_the_questions(event.error):
            obstacles.append(event.error)

    answered = reply(Request(pull=pull.url), desk.config, listen, given_up=given_up)
    desk.charge(answered.usage)
    if answered.replies:
        gc.collect()  # A graph refers to itself, and holds its store open.
    for each in answered.replies:
        if each.status == "posted":
            desk.memory.keep("unanswered", each.url, None)
            desk.say(f"{name}: answered {each.asker} on F{each.number}.")
        elif each.status == "failed" and each.number and not obstacles:
            desk.memory.keep("unanswered", each.url, failures.get(each.url, 0) + 1)
            desk.say(f"{name}: no answer on F{each.number}. {each.text}", warning=True)
    if obstacles:
        raise obstacles[0]


def _is_not_the_questions(error: Exception) -> bool:
    return isinstance(error, Cancelled) or fault_of(error).kind in OF_THE_ACCOUNT
