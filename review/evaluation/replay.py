"""Review cases as they stood on their day.

Invariant: a model is given a case's title and commits, never its labels. Nothing is published or
entered in the history, and a review that was interrupted leaves no result.
"""

import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed, wait
from typing import TypeVar

from ...agent.model import POLL_SECONDS, Cancelled
from ...agent.providers.base import close_all
from ...agent.redact import redact
from ...indexer.base.config import Config
from ...indexer.base.errors import UserError
from ...indexer.base.events import Event, Listener, ignore
from ...indexer.base.text import plural
from ...indexer.git.transport import stop_fetches
from ..change import ReviewRequest
from ..run import RunOptions, run
from .cases import Case
from .clones import Clones
from .results import CaseResult, Results, change_key
from .setup import Setup

Job = TypeVar("Job")
Done = TypeVar("Done")


def replay(
    cases: Sequence[Case],
    *configs: Config,
    results: Results | None = None,
    clones: Clones | None = None,
    jobs: int = 1,
    again: bool = False,
    listener: Listener = ignore,
) -> Results:
    """Review each case with each config, unless `results` holds a review that did not fail."""
    results, clones = results or Results(), clones or Clones()
    setups = {Setup.of(config): config for config in configs}
    # Case by case, so that a run that is cut short still compares like with like.
    due = [
        (case, setup, clones.locate(case.repo))
        for case in cases
        for setup in setups
        if again or not (had := results.result(case, setup)) or had.failed
    ]
    if not due:
        return results
    results.check_writable()

    def review(job: tuple[Case, Setup, str], listener: Listener) -> CaseResult:
        case, setup, repo = job
        name = f"{case.id} ({setup.tools})"
        request = ReviewRequest(
            repo=repo, base=case.base, head=case.head, title=case.title, sealed=True
        )

        def named(event: Event) -> None:
            listener(event._replace(task=name, message=f"{name}: {event.message}", finished=False))

        start, found, problem = time.monotonic(), None, ""
        try:
            found = run(request, setups[setup], named, RunOptions(hand_back=True)).review
        except UserError as error:
            problem = redact(str(error))
        seconds = round(time.monotonic() - start, 1)
        listener(Event(name, f"{name}: {found.outcome if found else 'failed'}", finished=True))
        return CaseResult(case.id, change_key(case), setup, seconds, found, problem)

    run_all(f"Running {plural(len(due), 'review')}", review, due, results.add, jobs, listener)
    return results


def run_all(
    title: str,
    work: Callable[[Job, Listener], Done],
    jobs: Sequence[Job],
    keep: Callable[[Done], None],
    at_once: int,
    listener: Listener,
) -> None:
    """Run the jobs in threads. `keep` gets each result, unless an interruption cut it short."""
    stopping = threading.Event()

    def watched(event: Event) -> None:
        if stopping.is_set():
            raise Cancelled
        listener(event)

    def run(job: Job) -> None:
        done = work(job, watched)
        if not stopping.is_set():
            keep(done)

    progress = Event(title, title, total=len(jobs))
    listener(progress)
    with ThreadPoolExecutor(at_once) as pool:
        futures = [pool.submit(run, job) for job in jobs]
        try:
            for count, future in enumerate(as_completed(futures), 1):
                future.result()
                listener(progress._replace(done=count, finished=count == len(jobs)))
        except BaseException:
            stopping.set()
            running = [future for future in futures if not future.cancel()]
            while wait(running, POLL_SECONDS).not_done:
                close_all()
                stop_fetches()
            raise
