"""A worker: it reviews with its own token, model and cache, and never posts."""

import threading
import uuid
import warnings
from contextlib import closing, suppress

import tenacity

from ....agent.providers.base import close_all
from ....indexer.base.config import Config
from ....indexer.base.errors import UserError
from ....indexer.base.events import Event, Listener
from ..executor import LocalExecutor, ReviewTask, TaskResult
from ..failures import classify
from ..settings import WatchSettings
from ..threads import with_cleanup
from .broker import HEARTBEAT, HEARTBEAT_TIMEOUT, TASK, Broker, WorkerHeartbeat, decoded

_DELIVERIES = 12  # tries to hand a result in, over about eight minutes


class Worker:
    def __init__(self, config: Config, name: str, slots: int, listener: Listener) -> None:
        """With no `slots`, it takes as many tasks at once as its provider allows."""
        if not (url := config.section(WatchSettings).cluster.broker):
            raise UserError("A worker needs the watch's Redis. Set `cluster.broker`, or --broker.")
        self._executor, self._listener = LocalExecutor(config, slots), listener
        self._name, self._inbox = name, f"revgraph-{uuid.uuid4().hex}"
        self._slots, self._broker = self._executor.capacity(), Broker(url)
        self._leaving, self._ended = False, threading.Event()

    def run(self) -> None:
        """In the main thread. Celery lets running reviews finish after the first signal."""
        from celery import signals
        from celery.exceptions import SecurityWarning

        # As root, as in a container, it recommends an option that this command does not have.
        warnings.simplefilter("ignore", SecurityWarning)

        def leave(**_: object) -> None:
            self._leaving = True

        def execute(ticket: str, task: str) -> None:
            with_cleanup(lambda: self._execute(ticket, task))()

        with closing(self._broker) as broker:
            self._send_heartbeat()  # A wrong address shows here, where Celery would keep trying.
            beating = threading.Thread(target=self._keep_sending_heartbeats, daemon=True)
            beating.start()
            signals.worker_shutting_down.connect(leave)
            broker.celery.task(name=TASK, shared=False)(execute)
            self._log(f"Worker {self._name} is ready for {self._slots} at once.")
            alone = dict.fromkeys(("without_gossip", "without_mingle", "without_heartbeat"), True)
            try:
                broker.celery.Worker(  # pyright: ignore[reportCallIssue]
                    hostname=self._name,
                    queues=[self._inbox],
                    pool_cls="threads",  # They share the provider's limit; LMDB forbids a fork.
                    concurrency=self._slots,
                    loglevel="ERROR",
                    quiet=True,
                    **alone,
                ).start()
            finally:
                self._executor.cancel()
                close_all()
                self._ended.set()
                beating.join(HEARTBEAT)
                with suppress(UserError):
                    broker.drop(f"worker {self._inbox}")

    def _execute(self, ticket: str, text: str) -> None:
        if not self._broker.put(f"taken {ticket}", True, if_new=True):
            return
        try:
            task = decoded(text, ReviewTask)
            self._log(f"{task.url} at {task.head[:10]}: reviewing.")
            outcome = self._executor.execute(task, self._listener, writes=False)
            result = outcome.failure.message if outcome.failure else "done."
            self._log(f"{task.url} at {task.head[:10]}: {result}", warning=bool(outcome.failure))
            with suppress(UserError):
                self._broker.put(f"warm {self._name} {task.repo}", bool(outcome.review))
        except UserError as error:
            outcome = TaskResult(failure=classify(error))
        retrying = tenacity.Retrying(
            retry=tenacity.retry_if_exception_type(UserError),
            wait=tenacity.wait_exponential(multiplier=2, max=60),
            stop=tenacity.stop_after_attempt(_DELIVERIES),
            reraise=True,
        )
        with suppress(UserError):  # The watch gives up on the task in the end.
            retrying(self._deliver, ticket, outcome)

    def _deliver(self, ticket: str, outcome: TaskResult) -> None:
        if self._ended.is_set():  # The review was cut off, and the watch will find us gone.
            return
        try:
            self._broker.put(f"result {ticket}", outcome)
        except UserError as error:
            self._log(str(error), warning=True)
            raise

    def _send_heartbeat(self) -> None:
        heartbeat = WorkerHeartbeat(self._name, self._inbox, 0 if self._leaving else self._slots)
        self._broker.put(f"worker {self._inbox}", heartbeat, HEARTBEAT_TIMEOUT)

    def _keep_sending_heartbeats(self) -> None:
        while not self._ended.wait(HEARTBEAT):
            with suppress(UserError):  # Celery reports a broker that is down.
                self._send_heartbeat()

    def _log(self, message: str, warning: bool = False) -> None:
        self._listener(Event("watch", message, finished=True, warning=warning))
