"""Long work in a process of its own, where it cannot slow the interface and can always be stopped.

Invariant: the work is interrupted, as by Ctrl-C, when its input closes. So it does not outlive the
app, however that ends.
"""

import os
import pickle
import signal
import subprocess
import sys
import tempfile
import threading
import time
from _thread import interrupt_main
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, Generic, Literal, NamedTuple, TypeVar

from ...indexer.base.config import Config
from ...indexer.base.errors import UserError
from ...indexer.base.events import Event, Listener
from ...indexer.base.text import decode
from ..app import App

T = TypeVar("T")

_GRACE = 10  # seconds that interrupted work gets to tidy up
_PACE = 0.1  # seconds between two counts of one task


class Context(NamedTuple):
    """The first argument of the work."""

    config: Config
    listener: Listener
    finishing: threading.Event  # set when it should end at a good moment


class Ending(NamedTuple, Generic[T]):
    state: Literal["done", "failed", "cancelled"]
    result: T | None = None
    problem: str = ""


class Job(Generic[T]):
    def __init__(
        self,
        work: Callable[[Context], T],
        config_file: Path | None,
        listener: Listener,
        ended: Callable[[Ending[T]], object],
    ) -> None:
        """`work` must be something that pickles. The callbacks come on another thread."""
        self._errors = tempfile.TemporaryFile()  # noqa: SIM115 (closed by _follow)
        self._process = subprocess.Popen(
            # -P keeps the current folder, which may be the code under review, off the import path.
            [sys.executable, "-P", "-c", f"from {__name__} import serve; serve()"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._errors,
            start_new_session=True,  # Nothing in it can prompt on our terminal.
        )
        self.is_cancelled = self.is_finishing = False
        self._send(pickle.dumps((work, config_file)))
        threading.Thread(target=self._follow, args=(listener, ended), daemon=True).start()

    def finish(self) -> None:
        self.is_finishing = True
        self._send(b".")

    def cancel(self) -> None:
        self.is_cancelled = True
        self._close_input()

    def wait(self) -> None:
        try:
            self._process.wait(_GRACE + 1)
        except subprocess.TimeoutExpired:
            self._process.kill()

    def _send(self, data: bytes) -> None:
        assert self._process.stdin
        with suppress(OSError, ValueError):  # Its end shows in the missing answer.
            self._process.stdin.write(data)
            self._process.stdin.flush()

    def _close_input(self) -> None:
        assert self._process.stdin
        with suppress(OSError):
            self._process.stdin.close()

    def _follow(self, listener: Listener, ended: Callable[[Ending[T]], object]) -> None:
        assert self._process.stdout
        ending = None
        with self._process.stdout as pipe, suppress(EOFError, pickle.UnpicklingError):
            while isinstance(message := pickle.load(pipe), Event):
                listener(message)
            ending = message
        if ending:
            ended(ending)
        self.wait()
        self._close_input()
        with self._errors:
            self._errors.seek(0)
            last_words = decode(self._errors.read()[-2000:]).strip()
        if not ending:
            problem = last_words or f"The process ended with {self._process.returncode}."
            ended(Ending("cancelled") if self.is_cancelled else Ending("failed", problem=problem))


def serve() -> None:
    from ..process import prepare_process

    prepare_process()
    signal.signal(signal.SIGINT, signal.default_int_handler)
    orders, pipe = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    lock, finishing, done = threading.Lock(), threading.Event(), threading.Event()
    counted: dict[str, float] = {}

    def send(message: object) -> None:
        with lock, suppress(OSError):
            pipe.write(pickle.dumps(message))
            pipe.flush()

    def listener(event: Event) -> None:
        if event.done and not (event.finished or event.warning):
            if time.monotonic() < counted.get(event.task, 0) + _PACE:
                return
            counted[event.task] = time.monotonic()
        send(event._replace(error=None))

    def obey() -> None:
        while orders.read(1):
            finishing.set()
        if not done.is_set():
            # On Windows, `os.kill` would end it with no chance to tidy up.
            os.kill(os.getpid(), signal.SIGINT) if os.name == "posix" else interrupt_main()
        time.sleep(_GRACE)
        os._exit(1)

    ending: Ending[Any]
    try:
        work, config_file = pickle.load(orders)
        threading.Thread(target=obey, daemon=True).start()
        ending = Ending("done", work(Context(App(config_file).config, listener, finishing)))
    except (UserError, OSError) as error:
        ending = Ending("failed", problem=str(error))
    except KeyboardInterrupt:
        ending = Ending("cancelled")
    done.set()
    send(ending)
