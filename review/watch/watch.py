"""The watch: it hands what is due to its lanes, and holds nothing that a kill could lose.

Invariant: `step` never waits for a forge, a model or a command, so nothing slow stalls the rest.
"""

import os
import threading
import time
from contextlib import ExitStack
from functools import partial
from typing import TYPE_CHECKING, Self

import filelock

from ...graph.links.settings import LinkSettings
from ...indexer.base.config import Config
from ...indexer.base.errors import UserError
from ...indexer.base.events import Listener, ignore
from ...indexer.base.folders import data_home
from ...indexer.base.text import plural
from ..forge.pulls import PullRequest
from ..judging.team import Teams
from .answering import Door, ForgeDoor, serve, tell
from .chores import CHORES, Chore
from .desk import Clock, Desk, moment
from .faults import OF_THE_ACCOUNT, Fault, backoff, fault_of
from .jobs import Shift, Turn
from .judging import Judges, OwnJudges
from .lanes import Lane, tidily
from .polling import poll
from .records import ON_THE_FORGE
from .roster import Watched
from .settings import seconds
from .status import watch_lock
from .warming import Warmer

if TYPE_CHECKING:
    from .slack import SlackDoor

TICK = 1.0  # seconds between steps; another process may have added to the queue
_SLACK_LOOK = 60  # least seconds between readings of a channel; Slack allows 50 calls a minute
_LAST_WORDS = 5  # seconds that abandoned work gets to end
_LONGEST_BACKOFF = 1800  # of a repository that cannot be read
_FIRST_PAUSE, _LONGEST_PAUSE = 300, 7200  # of a limit that does not say when it resets


class Watch:
    """Use it in a `with` block, which holds the data folder's one place for a watch.

    `run` goes on until `stop` or `abandon`, which any thread or a signal handler may call.
    """

    def __init__(
        self,
        config: Config,
        listener: Listener = ignore,
        clock: Clock = time.time,
        backfill: bool = False,
    ) -> None:
        self._stopping = self._abandoning = False  # plain flags: a signal handler may take no lock
        self._wake, self._fatal = threading.Event(), ""
        with ExitStack() as held:
            self.desk = desk = held.enter_context(Desk(config, listener, clock))
            if not (desk.settings.watch.repos or config.section(LinkSettings).members):
                raise UserError(
                    "There is nothing to watch. List repositories in your config.yml:\n"
                    "watch:\n  repos:\n    - repo: acme/shop\n      publish: true"
                )
            held.enter_context(self._only_one())
            judges, self._slack = self._judges(), self._slack_door()
            held.callback(judges.close)
            if self._slack:
                held.callback(self._slack.close)
            self._begin()
            self._held = held.pop_all()
        self._shift = Shift(desk, judges, self._halt, threading.Event(), threading.Lock())
        self._warmer, self._forge_door, self._teams = Warmer(desk), ForgeDoor(desk), Teams()
        self._to_backfill = {watched.key for watched in desk.roster if backfill}
        self._next: dict[object, float] = {}  # when each repository and chore is due
        self._failures: dict[str, int] = {}
        self._born, self._rest_until = clock(), 0.0
        self._looked: set[object] | None = None  # what this cycle has had its turn with
        self._lanes = [Lane(width, self._failed, self._wake.set) for width in (8, 64, 2, 4, 1)]
        self._polls, self._reviews, self._indexing, self._errands, self._chores = self._lanes

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.abandon()
        self._wind_down()
        self._held.close()

    def run(self) -> None:
        """Raises a UserError with the remedy if a login is rejected."""
        while not self._stopping:
            self.step()
            self._wake.wait(TICK)
        self._finish()

    def cycle(self) -> None:
        """Look at each repository that is due, once, and do all that follows without waiting."""
        self._looked = set()
        try:
            while not self._stopping:
                was_busy = self._busy()
                self.step()
                if not (was_busy or self._busy() or self._wake.is_set() or self._stopping):
                    return
                if self._busy():
                    self._wake.wait(TICK)
        finally:
            self._looked = None
        self._finish()

    def step(self) -> None:
        """Start what is due."""
        self._wake.clear()
        if self.desk.clock() < self._rest_until:
            return
        try:
            paused = self.desk.pauses()
            self._start_errands()
            self._start_reviews(set(paused))
            self._start_chores()
            for watched in self.desk.roster:
                if watched.server not in paused and self._is_due(watched.key):
                    self._next[watched.key] = self.desk.clock() + self._interval
                    self._polls.add(watched.key, partial(self._look, watched))
        except (UserError, OSError) as error:  # such as a full disk, which may be mended
            self._failed(error)

    def stop(self) -> None:
        """Start nothing more, and let running reviews finish."""
        self._stopping = True

    def abandon(self) -> None:
        """Stop running reviews too. They go back into the queue."""
        self._stopping = self._abandoning = True

    @property
    def _interval(self) -> float:
        return seconds(self.desk.settings.watch.interval)

    def _only_one(self) -> filelock.AcquireReturnProxy:
        try:
            return watch_lock().acquire(timeout=0.5)  # `--status` holds it for a moment.
        except filelock.Timeout:
            pid = self.desk.memory.note("process", "pid", int)
            raise UserError(
                f"A watch is already running on {data_home()}, as process {pid}. "
                "`revgraph watch --status` shows it."
            ) from None

    def _judges(self) -> Judges:
        settings = self.desk.settings
        if not settings.cluster.broker:
            return OwnJudges(self.desk.config, settings.watch.parallel)
        from .cluster.dispatch import Workers

        return Workers(self.desk, self._wake.set)

    def _slack_door(self) -> "SlackDoor | None":
        if not self.desk.settings.slack.channels:
            return None
        from .slack import SlackDoor

        return SlackDoor(self.desk, self._wake.set)

    def _begin(self) -> None:
        desk, memory = self.desk, self.desk.memory
        memory.keep("process", "pid", os.getpid())
        memory.keep("process", "started", desk.clock())
        for name in memory.notes("problem", str):
            memory.keep("problem", name, None)
        reviewed = [each.key for each in desk.roster if each.mode != "index"]
        memory.forget_all_but(reviewed, desk.settings.slack.by_id())
        count = plural(len(desk.settings.watch.repos), "repository", "repositories")
        desk.say(f"Watching {count}, every {desk.settings.watch.interval}.")

    def _is_due(self, key: object) -> bool:
        if self._next.get(key, 0) > self.desk.clock() or key in (self._looked or ()):
            return False
        if self._looked is not None:
            self._looked.add(key)
        return True

    def _start_errands(self) -> None:
        desk, busy = self.desk, self._errands.keys()  # first, so that no row below is out of date
        for job in desk.queue.untold():
            if ("job", job.id) not in busy:
                self._errands.add(("job", job.id), partial(tell, desk, job))
        for ask in [] if self._fatal else desk.queue.to_serve():
            door: Door | None = self._forge_door if ask.source in ON_THE_FORGE else self._slack
            if ("ask", ask.id) not in busy:
                self._errands.add(("ask", ask.id), partial(serve, desk, ask, door, self._halt))
        if self._slack and not self._stopping and self._is_due("slack"):
            self._next["slack"] = desk.clock() + max(self._interval, _SLACK_LOOK)
            self._errands.add("slack", partial(self._slack.listen, self._halt))

    def _start_reviews(self, paused: set[str]) -> None:
        desk, running = self.desk, self._reviews.keys()
        desk.queue.recover(running)
        hold = desk.hold()
        limit = hold and hold.scope != desk.model and f"Reviews wait until {moment(hold.until)}."
        due = desk.queue.due(only_stored=bool(hold))
        if hold and limit and desk.memory.keep("limit", "", limit):
            desk.say(f"{limit} {hold.reason} `{hold.scope}` sets that.", warning=True)
        room, begun = self._shift.judges.width() - len(running), set[tuple[str, int]]()
        for job in due:
            if len(begun) >= room:
                break
            blocked = job.repo.partition("/")[0] in paused or (job.repo, job.pull) in begun
            if not blocked and job.id not in running and desk.queue.start(job):
                begun.add((job.repo, job.pull))
                turn = Turn(self._shift, job)
                self._reviews.add(job.id, tidily(partial(self._teams.run, turn.take)))

    def _start_chores(self) -> None:
        now, idle = self.desk.clock(), not self._reviews.keys()
        for chore in CHORES:
            late = now > self._next.get(chore, self._born) + chore.period
            if (idle or late) and self._is_due(chore):
                self._next[chore] = now + chore.period
                self._chores.add(chore, partial(self._do, chore))

    def _do(self, chore: Chore) -> None:
        problem = None
        try:
            self._teams.run(partial(chore.work, self.desk))
        except Exception as error:
            fault = fault_of(error)
            halted = fault.kind in OF_THE_ACCOUNT and self._halt(fault, "")
            problem = None if halted or self._abandoning else fault.message
        self.desk.complain("chore", chore.name, chore.name, problem)

    def _look(self, watched: Watched) -> None:
        desk, key, problem = self.desk, watched.key, None
        if watched.server in desk.pauses():  # The pause began while this waited in the lane.
            self._next[key] = 0
            return
        try:
            if watched.mode != "index":
                poll(desk, watched, key in self._to_backfill, self._prepare)
                self._to_backfill.discard(key)
            if self._warmer.is_behind(watched) and not self._stopping:
                self._indexing.add(key, tidily(partial(self._warmer.index, watched)))
            self._failures.pop(key, None)
        except Exception as error:
            if self._halt(fault := fault_of(error), watched.server):
                self._next[key] = 0
                return
            problem, self._failures[key] = fault.message, self._failures.get(key, 0) + 1
            wait = backoff(self._failures[key], self._interval, _LONGEST_BACKOFF)
            self._next[key] = desk.clock() + max(wait, fault.seconds)
        desk.complain("poll", key, watched.name, problem)

    def _prepare(self, pull: PullRequest) -> None:
        if not (self.desk.settings.cluster.broker or self._stopping):  # Workers have own caches.
            work = tidily(partial(self._warmer.prepare, pull))
            self._indexing.add((pull.url, pull.head_commit), work)

    def _halt(self, fault: Fault, server: str) -> bool:
        if fault.kind == "login":
            self._fatal, self._stopping = fault.message, True
        elif fault.kind.endswith("limit"):
            self.desk.pause(
                server if fault.kind == "forge limit" else self.desk.model,
                fault.message,
                lambda times: fault.seconds or backoff(times, _FIRST_PAUSE, _LONGEST_PAUSE),
            )
        return fault.kind.endswith(("login", "limit"))

    def _failed(self, error: Exception) -> None:
        """Even noting the failure failed, so the same work would be due again at once."""
        self._rest_until = self.desk.clock() + 30
        if self._looked is not None:  # A cycle cannot wait, and must not look as if it went well.
            self._fatal, self._stopping = fault_of(error).message, True
        elif not self._shift.abandoned.is_set():
            self.desk.say(fault_of(error).message, warning=True)

    def _busy(self) -> bool:
        return any(lane.keys() for lane in self._lanes)

    def _finish(self) -> None:
        if running := len(self._reviews.keys()):
            self.desk.say(f"Stopping after {plural(running, 'running review')}.")
        for lane in (self._polls, self._indexing, self._chores):
            lane.clear()
        while not self._abandoning:
            self._wake.clear()
            was_busy = self._reviews.keys() or self._errands.keys()
            if self.desk.clock() >= self._rest_until:
                self._start_errands()
            if self._reviews.keys() or self._errands.keys():
                self._wake.wait(TICK / 10)
            elif not was_busy:
                break
        if self._fatal:
            raise UserError(f"The watch has stopped, and its jobs stay queued. {self._fatal}")

    def _wind_down(self) -> None:
        self._shift.abandoned.set()
        for lane in self._lanes:
            lane.clear()
        if self._reviews.keys():
            self._shift.judges.cancel()
        self._teams.close()
        deadline = time.monotonic() + _LAST_WORDS
        while self._busy() and time.monotonic() < deadline:
            time.sleep(TICK / 50)
        self.desk.queue.recover(())
