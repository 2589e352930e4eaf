"""The watch at scale, on the tests' fake GitHub and with a scripted model. Linux only.

.venv/bin/python -m benchmarks.watch fleet [REPOSITORIES]
.venv/bin/python -m benchmarks.watch soak [JOBS]

It is no part of `make benchmark`, because it needs the test suite's environment.
"""

import argparse
import os
import random
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pytest

from .measuring import print_heading, print_row

sys.path.append(str(Path(__file__).parents[1] / "tests"))

from conftest import ADDRESSES, PRIVATE_PREFIXES, use_home

from support.github_fake import Call, FakeGitHub
from support.github_state import Refusal
from support.model_server import ModelServer
from support.soak import Sample, Soak
from support.watching import Rig, finds_the_fault


@contextmanager
def rigged() -> Iterator[Rig]:
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        patch = stack.enter_context(pytest.MonkeyPatch.context())
        model = stack.enter_context(ModelServer(finds_the_fault))
        for name in [name for name in os.environ if name.startswith(PRIVATE_PREFIXES)]:
            patch.delenv(name)
        for name in ADDRESSES:
            patch.setenv(name, model.root)
        patch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
        patch.setenv("PYTHONPYCACHEPREFIX", str(folder / "bytecode"))
        use_home(patch, folder)
        yield Rig(stack.enter_context(FakeGitHub(folder / "github", patch)), model, stack)


def fleet(count: int) -> None:
    """Every repository has an open pull request, so each look takes all three requests."""
    with rigged() as rig:
        hub, names = rig.hub, [f"acme/r{number}" for number in range(count)]
        for name in names:
            hub.add(name, {"a.py": f"def f():\n    return {name!r}\n"})
            hub.open_pull(name, None)
        rig.configure(watch={"repos": names})
        print_heading("Cycle", "Requests", "Counted", "git requests", "Wall s", "CPU s")
        for cycle in range(4):
            before = len(hub.calls), hub.remaining, len(hub.requests)
            started = time.perf_counter(), time.process_time()
            rig.after() if cycle else rig.start()
            print_row(
                "idle" if cycle else "first, which indexes all",
                len(hub.calls) - before[0],
                before[1] - hub.remaining,
                len(hub.requests) - before[2],
                f"{time.perf_counter() - started[0]:.1f}",
                f"{time.process_time() - started[1]:.1f}",
            )
        status = rig.status
        assert all(each.indexed for each in status.repositories) and not status.problems


def soak(jobs: int) -> None:
    """The first half has kills. The second is one process, so that a leak would show."""
    with rigged() as rig:
        dice, hub, spoiled = random.Random(1), rig.hub, []
        hub.remaining = 10**9

        def spoil(call: Call, share: float) -> None:
            if dice.random() < share:
                spoiled.append(call.writes)
                raise Refusal(502, "Bad Gateway")

        def landed_and_spoiled(call: Call) -> None:
            if call.writes:
                spoil(call, 0.03)

        run = Soak(rig, seed=1, width=10)
        hub.before, hub.after = (lambda call: spoil(call, 0.01)), landed_and_spoiled
        print_heading(*Sample._fields)
        for tenth in range(10):
            run.run(jobs * (tenth + 1) // 10 - run.finished, 12 * (tenth < 5), 60 + jobs)
            hub.calls.clear()
            rig.model.requests.clear()
            print_row(*run.samples[-1])
        hub.before = hub.after = lambda call: None
        faults = run.audit()
        print(faults, dict(run.counts), f"502s: {len(spoiled)}, to writes: {sum(spoiled)}")
        sys.exit(any(faults.values()))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    runs = parser.add_subparsers(dest="run", required=True)
    runs.add_parser("fleet").add_argument("count", type=int, nargs="?", default=500)
    runs.add_parser("soak").add_argument("jobs", type=int, nargs="?", default=1000)
    arguments = vars(parser.parse_args())
    {"fleet": fleet, "soak": soak}[arguments.pop("run")](**arguments)
