"""The watch's part in learning: it reads outcomes, decisions and misses, and answers questions.

It also keeps the commit status in line with those decisions.

Invariant: it writes only where it may publish, and gives up on a question that keeps failing.
"""

import gc

from ...agent.model import Cancelled, ModelError
from ...indexer.base.errors import UserError
from ..change import ReviewRequest
from ..forge.errors import ForgeRateLimited, LoginRejected
from ..forge.pulls import PullRequest
from ..history.feedback import pulls_to_follow
from ..history.records import Filter
from ..learning.refresh import follow
from ..learning.replies import reply
from ..lessons.settings import LearningSettings
from ..publish.status import refresh_status
from .context import WatchContext
from .failures import ACCOUNT_FAILURES, MAX_PAID_ATTEMPTS, classify
from .repositories import WatchedRepository

PERIOD = 300  # seconds
_RESTS = 6  # periods between two readings of a pull request in which nobody waits for an answer
_AT_ONCE = 30  # pull requests in a period


def follow_up(context: WatchContext) -> None:
    """A pull request that cannot be read waits for its next turn."""
    replies = context.config.section(LearningSettings).learning.replies
    seconds = PERIOD * (0.5 if replies else _RESTS)
    barred, problems = set(context.pauses()), []
    runs = pulls_to_follow(context.history, Filter(), context.clock() - seconds)
    ours = [(run, each) for run in runs if (each := context.watch_list.get(run.remote.lower()))]
    for run, watched in ours[:_AT_ONCE]:
        if watched.server in barred:
            continue
        try:
            pull = follow(context.history, context.config, run, context.listener, context.clock())
            if replies and _may_answer(context, watched, pull):
                _answer(context, run.name, pull)
            if watched.entry.publish:
                review = context.history.review(run.id)
                refresh_status(watched.forge, pull, review, context.config)
        except UserError as error:
            if isinstance(error, ModelError) and _stops_every_question(error):
                raise
            problems.append(f"{run.name}: {error}")
            if isinstance(error, LoginRejected | ForgeRateLimited):
                barred.add(watched.server)
    if problems:
        raise UserError(" ".join(problems[:3]))


def _may_answer(context: WatchContext, watched: WatchedRepository, pull: PullRequest) -> bool:
    return (
        watched.entry.publish
        and pull.open
        and not (watched.excludes_outsider(pull) or context.hold())
    )


def _answer(context: WatchContext, name: str, pull: PullRequest) -> None:
    failures = context.state.notes("unanswered", int)
    given_up = {url for url, times in failures.items() if times >= MAX_PAID_ATTEMPTS}
    answered, errors = reply(ReviewRequest(pull=pull.url), context.config, given_up=given_up)
    obstacles = [error for error in errors if _stops_every_question(error)]
    context.charge(answered.usage)
    if answered.replies:
        gc.collect()  # A graph refers to itself, and holds its store open.
    for each in answered.replies:
        if each.status == "posted":
            context.state.keep("unanswered", each.url, None)
            context.log(f"{name}: answered {each.asker} on F{each.number}.")
        elif each.status == "failed" and each.number and not obstacles:
            context.state.keep("unanswered", each.url, failures.get(each.url, 0) + 1)
            context.log(f"{name}: no answer on F{each.number}. {each.text}", warning=True)
    if obstacles:
        raise obstacles[0]


def _stops_every_question(error: Exception) -> bool:
    return isinstance(error, Cancelled) or classify(error).kind in ACCOUNT_FAILURES
