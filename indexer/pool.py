"""Extract many blobs in worker processes, on every core.

Invariant: no grammar runs in this process. If a file makes a worker spin or crash, only that file
is lost. A fault that would cost every file is raised as an error.
"""

import atexit
import signal
import threading
import time
from collections import deque
from collections.abc import Generator, Iterator, Sequence
from contextlib import suppress
from functools import cache
from queue import Empty, Queue
from typing import NamedTuple

from msgspec import msgpack

from .base.errors import UserError
from .base.processes import PythonProcess, cores
from .facts import Packed, left_out
from .git.blobs import stream_blobs
from .git.process import GitError
from .languages import NOTEBOOK
from .worker import EXTRACTOR_FAILED, Answer, ParseRequest, compressed

# msgspec does without typing_extensions, whose import would be a quarter of a worker's start.
WORKER_CODE = f"""\
import gc, sys; gc.disable(); sys.modules["typing_extensions"] = None; \
from {__package__} import extract, worker; worker.serve(extract.extract)"""
SILENCE_SECONDS = 180.0  # after which a worker or git is given up, though it uses no CPU time
MAX_WORKERS = 16  # One writer cannot keep up with more.
_USUAL_FILE_BYTES = 8 * 2**10
_BYTES_PER_WORKER = 128 * 2**10  # Fewer take less time than starting a worker does.
_CHUNK_BYTES = 2**18
_MOST_IDLE = 4
_NOTEBOOK_SIZE_FACTOR = 16  # on the size cap, since most of a notebook is its outputs
_TOO_SLOW, _CRASHED = "the parser did not finish in time", "the parser crashed"
_FAULT_BY_SIGNAL = {
    "SIGPROF": _TOO_SLOW,
    **dict.fromkeys(("SIGSEGV", "SIGBUS", "SIGABRT", "SIGILL", "SIGFPE"), _CRASHED),
}
_WINDOWS_CRASH = 0xC0000000  # Exit codes from this one up report a native fault.

_unpack_answer = msgpack.Decoder(Answer).decode


class ParseJob(NamedTuple):
    language: str
    oid: bytes
    data: bytes | None = None  # None: read it from git


class ParseResult(NamedTuple):
    job: int  # its position among the jobs
    packed: Packed  # with its facts compressed
    permanent: bool = True  # False if the machine may be to blame, so another try may succeed

    @property
    def failed(self) -> bool:
        problem = self.packed.problem
        return not self.permanent or problem.startswith((EXTRACTOR_FAILED, _TOO_SLOW, _CRASHED))


def _left_out(job: int, reason: str, permanent: bool = True) -> ParseResult:
    return ParseResult(job, compressed(left_out(reason)), permanent)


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
    if len(_idle) < min(_MOST_IDLE, _cores()):
        with suppress(UserError):  # It is raised when there is work.
            _keep_idle(_Worker())


@atexit.register
def stop_idle_workers() -> None:
    with _idle_lock:
        while _idle:
            _idle.pop().process.close()


class _Worker:
    def __init__(self) -> None:
        self.process = PythonProcess(WORKER_CODE)
        self.waiting_since: float | None = None

    def ask(self, requests: list[ParseRequest]) -> list[Packed] | None:
        """The facts of each file, in order. None if the worker dies."""
        self.waiting_since = time.monotonic()
        self.process.channel.send(msgpack.encode(requests))
        message = self.process.channel.receive()
        self.waiting_since = None
        answer = None if message is None else _unpack_answer(message)
        if isinstance(answer, str):
            raise UserError(answer)
        return answer

    def fault_of_file(self) -> str:
        """How a file that it held made it die, or "" if it was ended from outside."""
        code = self.process.wait(10)
        if code is None:
            return ""
        if code < 0:
            faults = {getattr(signal, name, None): why for name, why in _FAULT_BY_SIGNAL.items()}
            return faults.get(-code, "")
        if code >= _WINDOWS_CRASH:
            return _CRASHED
        last_line = self.process.error_output().rpartition("\n")[2]
        raise UserError(
            f"The process that parses files stopped: {last_line or f'exit code {code}'}\n"
            "If this happens again, reinstall revgraph."
        )


_cores = cache(cores)  # It reads several files, and a query may parse a thousand times.
_idle: list[_Worker] = []
_idle_lock = threading.Lock()


def _take_worker() -> _Worker:
    with _idle_lock:
        while _idle:
            worker = _idle.pop(0)
            if worker.process.is_running:
                return worker
            worker.process.close()
    return _Worker()


def _keep_idle(worker: _Worker) -> None:
    with _idle_lock:
        if len(_idle) < min(_MOST_IDLE, _cores()):
            _idle.append(worker)
            return
    worker.process.close()


class _Task(NamedTuple):
    job: int  # its position among the jobs
    request: ParseRequest


def _read(
    git_dir: str, jobs: Sequence[ParseJob], size_cap: int
) -> Generator[_Task | ParseResult, None, None]:
    """One git serves all the workers, which is far cheaper than one for each."""
    unread = [job for job in jobs if job.data is None]
    sources = stream_blobs(git_dir, [j.oid for j in unread if j.language != NOTEBOOK], size_cap)
    notebooks = stream_blobs(
        git_dir, [j.oid for j in unread if j.language == NOTEBOOK], size_cap * _NOTEBOOK_SIZE_FACTOR
    )
    for at, job in enumerate(jobs):
        data = job.data
        if data is None:
            _, data = next(notebooks if job.language == NOTEBOOK else sources)
        if data is None:
            yield _left_out(at, f"larger than index.max_file_size ({size_cap:,} bytes)")
        else:
            yield _Task(at, ParseRequest(job.language, data))


class _Run:
    """A thread for each worker hands out the jobs; the caller's thread watches their deadlines."""

    def __init__(self, git_dir: str, jobs: Sequence[ParseJob], size_cap: int) -> None:
        self._unread, self._left = _read(git_dir, jobs, size_cap), len(jobs)
        self._reading = threading.Lock()
        self._reading_since: float | None = None
        self._suspects: set[int] = set()  # the jobs of a chunk on which a worker died
        self._retried: set[int] = set()
        self._busy: set[_Worker] = set()
        self._abandoned = False
        self._lock = threading.Lock()
        # Room for the workers to go on while the caller writes a batch.
        self._results: Queue[list[ParseResult] | Exception] = Queue(MAX_WORKERS)
        size = sum(_USUAL_FILE_BYTES if job.data is None else len(job.data) for job in jobs)
        worthwhile = max(len(_idle), 1 + size // _BYTES_PER_WORKER)
        self._worker_count = min(_cores(), MAX_WORKERS, len(jobs), worthwhile)
        self._threads = [
            threading.Thread(target=self._feed, daemon=True) for _ in range(self._worker_count)
        ]
        for thread in self._threads:
            thread.start()

    def next_results(self) -> list[ParseResult]:
        while True:
            try:
                result = self._results.get(timeout=min(1.0, SILENCE_SECONDS))
            except Empty:
                self._enforce_deadlines()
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

    def _enforce_deadlines(self) -> None:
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
                self._use(_take_worker(), chunk)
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
                asked = [chunk[0]] if chunk[0].job in self._suspects else list(chunk)
                answers = worker.ask([task.request for task in asked])
                if answers is None:
                    self._recover(worker, len(asked), chunk)
                    return
                self._report([ParseResult(chunk.popleft().job, packed) for packed in answers])
            reusable = True
        finally:
            with self._lock:
                self._busy.remove(worker)
            if reusable and not self._abandoned:
                _keep_idle(worker)
            else:
                worker.process.close()

    def _fill(self, chunk: deque[_Task]) -> bool:
        """Chunks shrink as the work runs out, so that all workers finish together."""
        too_large: list[ParseResult] = []
        with self._reading:
            share = (
                max(1, self._left // (3 * self._worker_count))
                if self._worker_count > 1
                else self._left
            )
            size, self._reading_since = 0, time.monotonic()
            for read in self._unread:
                self._left -= 1
                if isinstance(read, ParseResult):
                    too_large.append(read)
                    continue
                chunk.append(read)
                size += len(read.request.data)
                if len(chunk) == share or size > _CHUNK_BYTES:
                    break
            self._reading_since = None
        self._report(too_large)
        return bool(chunk)

    def _report(self, results: list[ParseResult]) -> None:
        if results and not self._abandoned:
            self._results.put(results)

    def _recover(self, worker: _Worker, held: int, unanswered: deque[_Task]) -> None:
        """The worker died with the first `held` of these.

        Several files are tried again one by one. A single one is retried once, unless at fault.
        """
        if self._abandoned:
            return
        at, fault = unanswered[0].job, worker.fault_of_file()
        if held > 1:
            self._suspects.update([task.job for task in unanswered])
            return
        if fault:
            result = _left_out(at, fault)
        elif at in self._retried:
            reason = "the parser was killed or stalled, perhaps for lack of memory"
            result = _left_out(at, reason, permanent=False)
        else:
            self._retried.add(at)
            return
        unanswered.popleft()
        self._report([result])
