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
from collections.abc import Generator, Iterator, Sequence
from contextlib import suppress
from queue import Empty, Queue
from typing import NamedTuple

from msgspec import msgpack

from .base.errors import UserError
from .base.text import decode
from .facts import Packed, left_out
from .git.blobs import stream_blobs
from .git.process import GitError
from .languages import NOTEBOOK
from .worker import EXTRACTOR_FAILED, Answer, ParseRequest, receive, send

# msgspec does without typing_extensions, whose import would be a quarter of a worker's start.
_START = f"""\
import gc, sys; gc.disable(); sys.modules["typing_extensions"] = None; \
from {__package__} import extract, worker; worker.serve(extract.extract)"""
# -P keeps the current folder, which may be the code under review, off the import path.
WORKER_COMMAND = [sys.executable, "-P", "-c", _START]
SILENCE_SECONDS = 180.0
MAX_WORKERS = 16  # One writer cannot keep up with more.
_USUAL_BYTES = 8 * 2**10
_BYTES_PER_WORKER = 128 * 2**10  # Fewer take less time than starting a worker does.
_CHUNK_BYTES = 2**18
_MOST_IDLE = 4
_NOTEBOOK_ROOM = 16  # times the size of other files, since most of a notebook is its outputs
_FAULTS = {
    "SIGPROF": "the parser did not finish in time",
    **dict.fromkeys(("SIGSEGV", "SIGBUS", "SIGABRT", "SIGILL", "SIGFPE"), "the parser crashed"),
}

_unpack_answer = msgpack.Decoder(Answer).decode


class ParseJob(NamedTuple):
    language: str
    oid: bytes
    data: bytes | None = None  # None: read it from git


class ParseResult(NamedTuple):
    job: int  # its position among the jobs
    packed: Packed
    lasting: bool = True  # False if the machine may be to blame, so another try may succeed

    @property
    def failed(self) -> bool:
        problem = self.packed.problem
        return not self.lasting or problem.startswith((EXTRACTOR_FAILED, *_FAULTS.values()))


def extract_all(git_dir: str, jobs: Sequence[ParseJob], size_cap: int) -> Iterator[ParseResult]:
    """One result for each job, in any order."""
    run = _Run(git_dir, jobs, size_cap)
    try:
        left = len(jobs)
        while left:
            left -= len(results := run.next_results())
            yield from results
    except BaseException:
        run.abandon()
        raise
    run.join()


def warm_up() -> None:
    """Start one more worker now, so that it loads while the caller finds work for it."""
    if len(_idle) < min(_MOST_IDLE, cores()):
        with suppress(UserError):  # It is raised when there is work.
            _keep(_Worker())


@atexit.register
def stop_idle_workers() -> None:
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

    def ask(self, sources: list[ParseRequest]) -> Iterator[Packed]:
        """Ends early if the worker dies."""
        assert self.process.stdin and self.process.stdout
        self.waiting_since = time.monotonic()
        with suppress(OSError):  # Its death shows in the missing answer.
            send(self.process.stdin, sources)
        for _ in sources:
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
            worker = _idle.pop(0)
            if worker.process.poll() is None:
                return worker
            worker.stop()
    return _Worker()


def _keep(worker: _Worker) -> None:
    with _idle_lock:
        if len(_idle) < min(_MOST_IDLE, cores()):
            _idle.append(worker)
            return
    worker.stop()


_Task = tuple[int, ParseRequest]  # with its position among the jobs


def _read(
    git_dir: str, jobs: Sequence[ParseJob], size_cap: int
) -> Generator[_Task | ParseResult, None, None]:
    """One git serves all the workers, which is far cheaper than one for each."""
    unread = [job for job in jobs if job.data is None]
    sources = stream_blobs(git_dir, [j.oid for j in unread if j.language != NOTEBOOK], size_cap)
    notebooks = stream_blobs(
        git_dir, [j.oid for j in unread if j.language == NOTEBOOK], size_cap * _NOTEBOOK_ROOM
    )
    for at, job in enumerate(jobs):
        blobs = notebooks if job.language == NOTEBOOK else sources
        if (data := next(blobs)[1] if job.data is None else job.data) is None:
            yield ParseResult(at, left_out(f"larger than index.max_file_size ({size_cap:,} bytes)"))
        else:
            yield at, ParseRequest(job.language, data)


class _Run:
    """A thread for each worker hands out the jobs; the caller's thread watches their deadlines."""

    def __init__(self, git_dir: str, jobs: Sequence[ParseJob], size_cap: int) -> None:
        self._unread, self._left = _read(git_dir, jobs, size_cap), len(jobs)
        self._reading = threading.Lock()
        self._reading_since: float | None = None
        self._retried: set[int] = set()
        self._busy: set[_Worker] = set()
        self._abandoned = False
        self._lock = threading.Lock()
        # Room for the workers to go on while the caller writes a batch.
        self._results: Queue[list[ParseResult] | Exception] = Queue(MAX_WORKERS)
        size = sum(_USUAL_BYTES if job.data is None else len(job.data) for job in jobs)
        worthwhile = max(len(_idle), 1 + size // _BYTES_PER_WORKER)
        self._width = min(cores(), MAX_WORKERS, len(jobs), worthwhile)
        self._threads = [
            threading.Thread(target=self._feed, daemon=True) for _ in range(self._width)
        ]
        for thread in self._threads:
            thread.start()

    def next_results(self) -> list[ParseResult]:
        while True:
            try:
                result = self._results.get(timeout=min(1.0, SILENCE_SECONDS))
            except Empty:
                self._end_silence()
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

    def _end_silence(self) -> None:
        def is_overdue(since: float | None) -> bool:
            return since is not None and time.monotonic() - since > SILENCE_SECONDS

        if is_overdue(self._reading_since):
            raise GitError("cat-file", f"no answer in {SILENCE_SECONDS:.0f} seconds")
        with self._lock:
            for worker in self._busy:
                if is_overdue(worker.waiting_since):
                    worker.process.kill()

    def _feed(self) -> None:
        chunk: deque[_Task] = deque()
        try:
            while (chunk or self._left) and not self._abandoned:
                self._use(_take(), chunk)
        except Exception as error:
            self._results.put(error)
        finally:
            with self._reading:
                self._left = 0
                self._unread.close()

    def _use(self, worker: _Worker, chunk: deque[_Task]) -> None:
        """Give it chunks until none is left or it dies. What it did not answer stays in `chunk`."""
        reusable = False
        with self._lock:
            self._busy.add(worker)
        try:
            while not self._abandoned and (chunk or self._fill(chunk)):
                answers = worker.ask([source for _, source in chunk])
                self._report([ParseResult(chunk.popleft()[0], packed) for packed in answers])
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

    def _fill(self, chunk: deque[_Task]) -> bool:
        """Chunks shrink as the work runs out, so that all workers finish together."""
        too_large: list[ParseResult] = []
        with self._reading:
            share = max(1, self._left // (3 * self._width)) if self._width > 1 else self._left
            size, self._reading_since = 0, time.monotonic()
            for read in self._unread:
                self._left -= 1
                if isinstance(read, ParseResult):
                    too_large.append(read)
                    continue
                chunk.append(read)
                size += len(read[1].data)
                if len(chunk) == share or size > _CHUNK_BYTES:
                    break
            self._reading_since = None
        self._report(too_large)
        return bool(chunk)

    def _report(self, results: list[ParseResult]) -> None:
        if results and not self._abandoned:
            self._results.put(results)

    def _recover(self, worker: _Worker, unanswered: deque[_Task]) -> None:
        if self._abandoned:
            return
        at, _ = unanswered[0]
        if fault := worker.cause_of_death():
            result = ParseResult(at, left_out(fault))
        elif at in self._retried:
            reason = "the parser was killed or stalled, perhaps for lack of memory"
            result = ParseResult(at, left_out(reason), lasting=False)
        else:
            self._retried.add(at)
            return
        unanswered.popleft()
        self._report([result])


def _signal(name: str) -> int | None:
    return getattr(signal, name, None)


def cores() -> int:
    if sys.platform == "linux":
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1
