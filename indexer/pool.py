"""Extract many blobs in worker processes, on every core.

Invariant: no grammar runs in this process. A worker that spins or crashes costs the one file that
it held; whatever would cost every file is raised. Workers are new interpreters, never forks, so
they inherit no thread, lock or open store.
"""

import atexit
import os
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import suppress
from queue import Empty, Queue
from typing import NamedTuple

from msgspec import msgpack

from .base.errors import UserError
from .base.text import decode
from .facts import Packed, left_out
from .worker import EXTRACTOR_FAILED, Answer, Job, Request, receive, send

# -P keeps the current folder, which may be the code under review, off the import path.
WORKER_COMMAND = [sys.executable, "-P", "-m", f"{__package__}.worker"]
SILENCE_SECONDS = 180.0
MAX_WORKERS = 16  # One writer cannot keep up with more.
_JOBS_PER_WORKER = 16  # Fewer take less time than starting a worker does.
_MAX_CHUNK = 256
_FAULTS = {
    "SIGPROF": "the parser did not finish in time",
    **dict.fromkeys(("SIGSEGV", "SIGBUS", "SIGABRT", "SIGILL", "SIGFPE"), "the parser crashed"),
}

_unpack_answer = msgpack.Decoder(Answer).decode


class Result(NamedTuple):
    job: int  # its position among the jobs
    packed: Packed
    lasting: bool = True  # False if the machine may be to blame, so another try may succeed

    @property
    def failed(self) -> bool:
        problem = self.packed.problem
        return not self.lasting or problem.startswith((EXTRACTOR_FAILED, *_FAULTS.values()))


def extract_all(git_dir: str, jobs: Sequence[Job], size_cap: int) -> Iterator[Result]:
    """One result for each job, in any order."""
    run = _Run(git_dir, jobs, size_cap)
    try:
        for _ in jobs:
            yield run.next_result()
    except BaseException:
        run.abandon()
        raise
    run.join()


def warm_up() -> None:
    """Start a worker now, so that it loads while the caller finds work for it."""
    _keep(_take())


@atexit.register
def stop_idle_worker() -> None:
    with _idle_lock:
        while _idle:
            _idle.pop().stop()


class _Worker:
    def __init__(self) -> None:
        try:
            self._errors = tempfile.TemporaryFile()  # noqa: SIM115 (closed by stop)
            self.process = subprocess.Popen(
                WORKER_COMMAND, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=self._errors
            )
        except OSError as error:
            raise UserError(f"Cannot start a process to parse files: {error}") from error
        self.waiting_since: float | None = None

    def ask(self, request: Request) -> Iterator[Packed]:
        """Ends early if the worker dies."""
        assert self.process.stdin and self.process.stdout
        self.waiting_since = time.monotonic()
        with suppress(OSError):  # Its death shows in the missing answer.
            send(self.process.stdin, request)
        for _ in request.jobs:
            self.waiting_since = time.monotonic()
            message = receive(self.process.stdout)
            self.waiting_since = None
            if message is None:
                return
            answer = _unpack_answer(message)
            if isinstance(answer, str):
                raise UserError(answer)
            yield answer

    def cause_of_death(self) -> str:
        """The file's fault that ended it, or "" if it was ended from outside."""
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(10)
        code = self.process.returncode
        if code is None:
            return ""
        if code < 0:
            return next((why for name, why in _FAULTS.items() if -code == _signal(name)), "")
        if code >= 0xC0000000:  # How Windows reports a native fault.
            return _FAULTS["SIGSEGV"]
        self._errors.seek(0)
        reason = decode(self._errors.read()).strip().rpartition("\n")[2] or f"exit code {code}"
        raise UserError(
            f"The process that parses files stopped: {reason}\n"
            "If this happens again, reinstall revgraph."
        )

    def stop(self) -> None:
        self.process.kill()
        self.process.wait()
        for pipe in (self.process.stdin, self.process.stdout, self._errors):
            with suppress(OSError):
                assert pipe
                pipe.close()


_idle: list[_Worker] = []
_idle_lock = threading.Lock()


def _take() -> _Worker:
    with _idle_lock:
        while _idle:
            worker = _idle.pop()
            if worker.process.poll() is None:
                return worker
            worker.stop()
    return _Worker()


def _keep(worker: _Worker) -> None:
    with _idle_lock:
        if not _idle:
            _idle.append(worker)
            return
    worker.stop()


class _Run:
    """A thread for each worker hands out the jobs; the caller's thread watches their deadlines."""

    def __init__(self, git_dir: str, jobs: Sequence[Job], size_cap: int) -> None:
        self._git_dir, self._jobs, self._size_cap = git_dir, jobs, size_cap
        self._todo = deque(range(len(jobs)))
        self._retried: set[int] = set()
        self._busy: set[_Worker] = set()
        self._abandoned = False
        self._lock = threading.Lock()
        # Room for the workers to go on while the caller writes a batch.
        self._results: Queue[Result | Exception] = Queue(2048)
        self._width = min(cores(), MAX_WORKERS, -(-len(jobs) // _JOBS_PER_WORKER))
        self._threads = [
            threading.Thread(target=self._feed, daemon=True) for _ in range(self._width)
        ]
        for thread in self._threads:
            thread.start()

    def next_result(self) -> Result:
        while True:
            try:
                result = self._results.get(timeout=min(1.0, SILENCE_SECONDS))
            except Empty:
                self._kill_silent(SILENCE_SECONDS)
                continue
            if isinstance(result, Exception):
                raise result
            return result

    def join(self) -> None:
        for thread in self._threads:
            thread.join()

    def abandon(self) -> None:
        with self._lock:
            self._abandoned = True
            for worker in self._busy:
                worker.process.kill()
        with suppress(Empty):  # Release the threads that wait for room.
            while True:
                self._results.get_nowait()

    def _kill_silent(self, seconds: float) -> None:
        with self._lock:
            for worker in self._busy:
                if (since := worker.waiting_since) and time.monotonic() - since > seconds:
                    worker.process.kill()

    def _feed(self) -> None:
        try:
            while self._todo and not self._abandoned:
                self._use(_take())
        except Exception as error:
            self._results.put(error)

    def _use(self, worker: _Worker) -> None:
        """Give it chunks until none is left or it dies."""
        reusable = False
        with self._lock:
            self._busy.add(worker)
        try:
            while chunk := self._next_chunk():
                request = Request(self._git_dir, self._size_cap, [self._jobs[i] for i in chunk])
                for packed in worker.ask(request):
                    if self._abandoned:
                        return
                    self._results.put(Result(chunk.popleft(), packed))
                if chunk:
                    self._recover(worker, chunk)
                    return
            reusable = True
        finally:
            with self._lock:
                self._busy.remove(worker)
            if reusable and not self._abandoned:
                _keep(worker)
            else:
                worker.stop()

    def _next_chunk(self) -> deque[int]:
        """Chunks shrink as the work runs out, so that all workers finish together."""
        with self._lock:
            left = 0 if self._abandoned else len(self._todo)
            share = max(4, left // (3 * self._width)) if self._width > 1 else left
            return deque(self._todo.popleft() for _ in range(min(left, share, _MAX_CHUNK)))

    def _recover(self, worker: _Worker, unanswered: deque[int]) -> None:
        if self._abandoned:
            return
        if fault := worker.cause_of_death():
            self._results.put(Result(unanswered.popleft(), left_out(fault)))
        elif unanswered[0] in self._retried:
            reason = "the parser was killed or stalled, perhaps for lack of memory"
            self._results.put(Result(unanswered.popleft(), left_out(reason), lasting=False))
        else:
            self._retried.add(unanswered[0])
        with self._lock:
            self._todo.extendleft(reversed(unanswered))


def _signal(name: str) -> int | None:
    return getattr(signal, name, None)


def cores() -> int:
    if sys.platform == "linux":
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1
