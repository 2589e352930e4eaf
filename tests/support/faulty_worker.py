"""The real worker and extractor, but a comment in a file makes its parse go wrong."""

import os
import signal
from pathlib import Path

from revgraph.indexer import pool, worker

CODE = f"import runpy; runpy.run_path({__file__!r}, run_name='__main__')"


def use_faulty_workers(monkeypatch):
    """A fixture's body: `yield from use_faulty_workers(monkeypatch)`."""
    pool.stop_idle_workers()
    monkeypatch.setattr(pool, "WORKER_CODE", CODE)
    yield
    pool.stop_idle_workers()


def faulty_extract(language, data):
    from revgraph.indexer.extract import extract

    if b"# spin" in data:
        signal.setitimer(signal.ITIMER_PROF, signal.getitimer(signal.ITIMER_PROF)[0] / 100)
        sum(range(10**15))  # native code that never looks at signals
    if b"# slow" in data:  # It needs half of a file's time.
        allowed = signal.getitimer(signal.ITIMER_PROF)[0]
        with Path.home().joinpath("allowed").open("a") as log:
            print(round(allowed), file=log)
        if allowed < worker.SECONDS_PER_FILE / 2:
            os.kill(os.getpid(), signal.SIGPROF)
    if b"# crash" in data:
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        os.kill(os.getpid(), signal.SIGSEGV)
    if b"# raise" in data:
        raise KeyError("surprise")
    if b"# print" in data:
        print("noise", flush=True)
    if b"# no grammar" in data:
        raise ImportError("the grammar's library is gone")
    if b"# stall" in data and Path.home().joinpath("overloaded").exists():
        os.kill(os.getpid(), signal.SIGSTOP)
    if b"# killed once" in data and not (mark := Path.home() / "killed").exists():
        mark.touch()
        os.kill(os.getpid(), signal.SIGKILL)
    return extract(language, data)


if __name__ == "__main__":
    worker.serve(faulty_extract)
