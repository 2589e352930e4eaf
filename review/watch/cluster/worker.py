"""A worker: it gathers and judges with its own token, model and cache, and never posts."""

import threading
import time
import uuid
import warnings
from contextlib import closing, suppress

from ....agent.providers.base import close_all
from ....indexer.base.config import Config
from ....indexer.base.errors import UserError
from ....indexer.base.events import Event, Listener
from ..faults import backoff, fault_of
from ..judging import Judged, Order, OwnJudges
from ..lanes import tidily
from ..settings import WatchSettings
from .broker import BEAT, SILENCE, TASK, Broker, Presence, decoded

_DELIVERIES = 12  # tries to hand a result in, over about eight minutes


class Worker:
    def __init__(self, config: Config, name: str, slots: int, listener: Listener) -> None:
        """With no `slots`, it takes as many orders at once as its provider's lane is wide."""
        if not (url := config.section(WatchSettings).cluster.broker):
            raise UserError("A worker needs the watch's Redis. Set `cluster.broker`, or --broker.")
        self._judges, self._listener = OwnJudges(config, slots), listener
        self._name, self._inbox = name, f"revgraph-{uuid.uuid4().hex}"
        self._slots, self._broker = self._judges.width(), Broker(url)
        self._leaving, self._ended = False, threading.Event()

    def run(self) -> None:
        """In the main thread. Celery lets running reviews finish after the first signal."""
        from celery import signals
        from celery.exceptions import SecurityWarning

        # As root, as in a container, it recommends an option that this command does not have.
        warnings.simplefilter("ignore", SecurityWarning)

        def leave(**_: object) -> None:
            self._leaving = True

        def judge(ticket: str, order: str) -> None:
            tidily(lambda: self._judge(ticket, order))()

        with closing(self._broker) as broker:
            self._beat()  # A wrong address shows here, where Celery would keep trying.
            beating = threading.Thread(target=self._keep_beating, daemon=True)
            beating.start()
            signals.worker_shutting_down.connect(leave)
            broker.celery.task(name=TASK, shared=False)(judge)
            self._say(f"Worker {self._name} is ready for {self._slots} at once.")
            alone = dict.fromkeys(("without_gossip", "without_mingle", "without_heartbeat"), True)
            try:
                broker.celery.Worker(  # pyright: ignore[reportCallIssue]
                    hostname=self._name,
                    queues=[self._inbox],
                    pool_cls="threads",  # They share the provider's lane, and LMDB forbids a fork.
                    concurrency=self._slots,
                    loglevel="ERROR",
                    quiet=True,
                    **alone,
                ).start()
            finally:
                self._judges.cancel()
                close_all()
                self._ended.set()
                beating.join(BEAT)
                with suppress(UserError):
                    broker.drop(f"worker {self._inbox}")

    def _judge(self, ticket: str, text: str) -> None:
        if not self._broker.put(f"taken {ticket}", True, if_new=True):
            return
        try:
            order = decoded(text, Order)
            self._say(f"{order.url} at {order.head[:10]}: reviewing.")
            judged = self._judges.judge(order, self._listener, writes=False)
            result = judged.fault.message if judged.fault else "done."
            self._say(f"{order.url} at {order.head[:10]}: {result}", warning=bool(judged.fault))
            with suppress(UserError):
                self._broker.put(f"warm {self._name} {order.repo}", bool(judged.review))
        except UserError as error:
            judged = Judged(fault=fault_of(error))
        for failures in range(1, _DELIVERIES + 1):
            if self._ended.is_set():  # It was cut off, and the watch will find us gone.
                return
            try:
                self._broker.put(f"result {ticket}", judged)
                return
            except UserError as error:
                self._say(str(error), warning=True)
                time.sleep(backoff(failures, 2, 60))

    def _beat(self) -> None:
        presence = Presence(self._name, self._inbox, 0 if self._leaving else self._slots)
        self._broker.put(f"worker {self._inbox}", presence, SILENCE)

    def _keep_beating(self) -> None:
        while not self._ended.wait(BEAT):
            with suppress(UserError):  # Celery reports a broker that is down.
                self._beat()

    def _say(self, message: str, warning: bool = False) -> None:
        self._listener(Event("watch", message, finished=True, warning=warning))
