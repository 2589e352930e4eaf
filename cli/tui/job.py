"""Long work in a process of its own, where it cannot slow the interface and can always be stopped.

Invariant: the work is interrupted, as by Ctrl-C, when its channel closes. So it does not outlive
the app, however that ends.
"""

import os
import pickle
import signal
import threading
import time
from _thread import interrupt_main
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import Any, Generic, Literal, NamedTuple, TypeVar

from ...indexer.base.channel import connect_to_parent
from ...indexer.base.config import Config
from ...indexer.base.errors import UserError
from ...indexer.base.events import Event, Listener
from ...indexer.base.processes import PythonProcess
from ..app import App
from ..process import prepare_process

T = TypeVar("T")

_GRACE = 10  # seconds that interrupted work gets to tidy up
_PROGRESS_INTERVAL = 0.1  # seconds between two counts of one task


class JobContext(NamedTuple):
    """The first argument of the work."""

    config: Config
    listener: Listener
    finishing: threading.Event  # set when it should end at a good moment


class JobOutcome(NamedTuple, Generic[T]):
    state: Literal["done", "failed", "cancelled"]
    result: T | None = None
    problem: str = ""


class BackgroundJob(Generic[T]):
    def __init__(
        self,
        work: Callable[[JobContext], T],
        config_file: Path | None,
        listener: Listener,
        ended: Callable[[JobOutcome[T]], object],
    ) -> None:
        """`work` must be something that pickles. The callbacks come on another thread."""
        self._process = PythonProcess(f"from {__name__} import serve; serve()", own_session=True)
        self.is_cancelled = self.is_finishing = False
        self._process.channel.send(pickle.dumps((work, config_file)))
        threading.Thread(target=self._follow, args=(listener, ended), daemon=True).start()

    def finish(self) -> None:
        """Ask the work to end at a good moment."""
        self.is_finishing = True
        self._process.channel.send(b"finish")

    def cancel(self) -> None:
        self.is_cancelled = True
        self._process.channel.stop_sending()

    def wait(self) -> None:
        if self._process.wait(_GRACE + 1) is None:
            self._process.kill()

    def _follow(self, listener: Listener, ended: Callable[[JobOutcome[T]], object]) -> None:
        with closing(self._process) as process:
            ending = self._pass_on_events(listener)
            if ending:
                ended(ending)
            exit_code = process.wait(_GRACE + 1)
            problem = process.error_output() or f"The process ended with {exit_code}."
        if not ending:
            ended(
                JobOutcome("cancelled")
                if self.is_cancelled
                else JobOutcome("failed", problem=problem)
            )

    def _pass_on_events(self, listener: Listener) -> JobOutcome[T] | None:
        """Until the last message. None if the process died before it sent that."""
        while data := self._process.channel.receive():
            message = pickle.loads(data)
            if not isinstance(message, Event):
                return message
            listener(message)
        return None


def serve() -> None:
    """The child process of a job."""
    prepare_process()
    signal.signal(signal.SIGINT, signal.default_int_handler)
    parent = connect_to_parent()
    lock, finishing, done = threading.Lock(), threading.Event(), threading.Event()
    last_sent: dict[str, float] = {}  # by task

    def send(message: object) -> None:
        with lock:
            parent.send(pickle.dumps(message))

    def listener(event: Event) -> None:
        if event.done and not (event.finished or event.warning):
            if time.monotonic() < last_sent.get(event.task, 0) + _PROGRESS_INTERVAL:
                return
            last_sent[event.task] = time.monotonic()
        send(event)

    def watch_parent() -> None:
        while parent.receive():
            finishing.set()
        if not done.is_set():
            _interrupt_main_thread()
        time.sleep(_GRACE)
        os._exit(1)

    ending: JobOutcome[Any]
    try:
        if not (request := parent.receive()):
            return
        work, config_file = pickle.loads(request)
        threading.Thread(target=watch_parent, daemon=True).start()
        ending = JobOutcome("done", work(JobContext(App(config_file).config, listener, finishing)))
    except (UserError, OSError) as error:
        ending = JobOutcome("failed", problem=str(error))
    except KeyboardInterrupt:
        ending = JobOutcome("cancelled")
    done.set()
    send(ending)


def _interrupt_main_thread() -> None:
    if os.name == "posix":
        os.kill(os.getpid(), signal.SIGINT)  # Only a real signal ends a blocking call.
    else:
        interrupt_main()  # On Windows, `os.kill` would leave no chance to tidy up.
