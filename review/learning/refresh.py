"""Read the reviewed pull requests again, for their outcomes, decisions and misses.

Invariant: it writes nothing to a forge and asks no model. A pull request that cannot be read keeps
what was known of it, and does not stop the others.
"""

import math
import time
from collections.abc import Iterator

from msgspec import Struct

from ...indexer.base.config import Config
from ...indexer.base.errors import UserError
from ...indexer.base.events import Event, Listener, ignore
from ...indexer.base.text import plural
from ..forge.errors import ForgeRateLimited, LoginRejected
from ..forge.pulls import PullRequest
from ..forge.registry import forge_of
from ..history.feedback import mark_followed, pulls_to_follow
from ..history.records import Filter, Run
from ..history.revisions import repository_of
from ..history.store import History
from ..lessons.settings import LearningSettings
from ..publish.record import PostingRecord
from ..report import REVIEWED
from .edits import Edits
from .misses import save_misses
from .outcomes import PullSnapshot, save_outcomes


class Refreshed(Struct):
    pulls: int = 0
    problems: list[str] = []


def refresh(
    history: History, config: Config, where: Filter, listener: Listener = ignore
) -> Refreshed:
    """A closed pull request is read once, and after that only if `where` names it."""
    result, runs, barred = Refreshed(), pulls_to_follow(history, where, math.inf), set[str]()
    progress = Event("refresh", f"Reading {plural(len(runs), 'pull request')}", total=len(runs))
    for done, run in enumerate(runs):
        listener(progress._replace(done=done))
        if (server := run.remote.partition("/")[0]) in barred:
            continue
        try:
            follow(history, config, run, listener, time.time())
            result.pulls += 1
        except (LoginRejected, ForgeRateLimited) as error:
            barred.add(server)
            result.problems.append(f"{run.name} and the rest on its server are not read. {error}")
        except UserError as error:
            result.problems.append(f"{run.name} is not read. {error}")
    listener(progress._replace(done=len(runs), finished=True))
    return result


def follow(
    history: History, config: Config, run: Run, listener: Listener, now: float
) -> PullRequest:
    """Read the pull request whose latest run this is. Gives it as it is now."""
    # Marked first, so that one which always fails does not stay at the head of the line.
    mark_followed(history, run, now, is_open=True)
    change = history.review(run.id).change
    assert change.pull, "the run is of a pull request"
    forge = forge_of(change.pull)
    pull = forge.pull(change.pull.number)
    record = PostingRecord.read(forge, pull, every_thread=True)
    with repository_of(run, change, ignore) as repository:
        reviews = [(each, history.review(each.id)) for each in _reviewed(history, run)]
        options, edits = config.section(LearningSettings).learning, Edits(repository, pull.number)
        snapshot = PullSnapshot(pull, record, edits, reviews, options)
        save_outcomes(history, run, snapshot)
        by_models = [(each, review) for each, review in reviews if each.outcome != "graph-only"]
        save_misses(history, run, snapshot._replace(reviews=by_models))
    mark_followed(history, run, now, pull.open)
    unknown = record.commands.keys() - {each.number for each in record.findings}
    for problem in (
        *record.write_access.problems,
        *(f"It has no F{n} to decide on." for n in unknown),
    ):
        message = f"{run.name}: {problem}"
        listener(Event(message, message, finished=True, warning=True))
    return pull


def _reviewed(history: History, run: Run) -> Iterator[Run]:
    where = Filter(repo=run.repo, remote=run.remote, pull=run.pull, outcomes=REVIEWED)
    return reversed(list(history.every(where)))
