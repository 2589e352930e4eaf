"""The queue with its settings and limits, for the watch and for whatever adds to it."""

import time
from collections.abc import Callable
from itertools import accumulate
from typing import Self

from ...agent.redact import redact
from ...agent.settings import ModelSettings
from ...indexer.base.config import Config
from ...indexer.base.events import Event, Listener, ignore
from ...indexer.base.text import plural, printable
from ..history.store import History
from ..queue.jobs import DAY, JobQueue
from ..queue.records import Hold
from ..queue.state import WatchState
from ..report import ReviewUsage
from .repositories import WatchList
from .settings import WatchSettings

Clock = Callable[[], float]

HOUR = 3600


class WatchContext:
    """Usable from several threads. Close it, or use it in a `with` block."""

    def __init__(
        self, config: Config, listener: Listener = ignore, clock: Clock = time.time
    ) -> None:
        self.config, self.listener, self.clock = config, listener, clock
        self.settings = config.section(WatchSettings)
        self.watch_list = WatchList(self.settings.watch)
        model = config.section(ModelSettings)
        # A pause belongs to the model that was chosen, and ends if the user chooses another.
        self.model = f"model {model.provider}/{model.model}"
        self.history = History()
        self.queue = JobQueue(self.history.database, clock)
        self.state = WatchState(self.history.database)

    def close(self) -> None:
        self.history.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def log(self, message: str, warning: bool = False) -> None:
        """A line for the log. Its task is `watch`, unlike the progress of a review."""
        self.listener(Event("watch", redact(message), finished=True, warning=warning))

    def report_problem(self, kind: str, name: str, label: str, problem: str | None) -> None:
        """Keep a problem for the status, and log it once. None says that it has passed."""
        problem = problem and printable(redact(f"{label}: {problem}"))
        if self.state.keep("problem", f"{kind} {name}", problem):
            self.log(problem or f"{label}: the problem has passed.", warning=bool(problem))

    def pause(self, scope: str, reason: str, wait: Callable[[int], float]) -> None:
        """`wait` gets how many pauses there have been in a row."""
        now, last = self.clock(), self.state.note("pause", scope, Hold)
        if last and last.until > now:
            return
        times = last.times + 1 if last and now - last.until < HOUR else 1
        hold = Hold(scope, now + wait(times), printable(reason), times)
        self.state.keep("pause", scope, hold)
        self.log(f"Paused until {local_time(hold.until)}. {reason}", warning=True)

    def pauses(self) -> dict[str, Hold]:
        now = self.clock()
        return {s: h for s, h in self.state.notes("pause", Hold).items() if h.until > now}

    def charge(self, usage: ReviewUsage) -> None:
        """Count tokens that were spent outside a job towards the day's limit."""
        if tokens := tokens_of(usage):
            self.state.keep("spent", "", [(self.clock(), tokens), *self._charges()])

    def spent_today(self) -> list[tuple[float, int]]:
        """When, and how many tokens, in the last 24 hours. The newest first."""
        return sorted(self.queue.spending(DAY) + self._charges(), reverse=True)

    def _charges(self) -> list[tuple[float, int]]:
        charges = self.state.note("spent", "", list[tuple[float, int]]) or []
        return [(at, tokens) for at, tokens in charges if at > self.clock() - DAY]

    def hold(self) -> Hold | None:
        """The pause or limit, if any, that keeps a further review from starting now."""
        limits = self.settings.watch
        if paused := self.pauses().get(self.model):
            return paused
        if (most := limits.reviews_per_hour) and len(begun := self.queue.spending(HOUR)) >= most:
            reason = f"{plural(most, 'review')} began within an hour."
            return Hold("watch.reviews_per_hour", begun[most - 1][0] + HOUR, reason)
        if most := limits.tokens_per_day:
            spent = self.spent_today()
            for (at, _), total in zip(spent, accumulate(each for _, each in spent), strict=True):
                if total >= most:
                    reason = f"The day's {most:,} tokens are spent."
                    return Hold("watch.tokens_per_day", at + DAY, reason)
        return None


def tokens_of(usage: ReviewUsage) -> int:
    """As `watch.tokens_per_day` counts them."""
    return usage.input - usage.cached + usage.output


def local_time(epoch: float) -> str:
    return time.strftime("%Y-%m-%d %H:%M:%S", time.localtime(epoch))
