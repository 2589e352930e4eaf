"""The watch on the tests' fake GitHub: a ten-file push, and cycles over 500 repositories."""

import random
import statistics
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import pytest

from ..corpora import Corpus
from ..isolation import isolated
from ..measuring import Options, print_heading, print_row, require, scratch

# isort: split
from support.github_fake import FakeGitHub
from support.model_server import ModelServer
from support.watching import NAME, Rig, finds_the_fault

CORPORA = ("django",)


@contextmanager
def rigged() -> Iterator[Rig]:
    with (
        scratch() as folder,
        isolated(folder, folder),
        pytest.MonkeyPatch.context() as patch,
        ModelServer(finds_the_fault) as model,
        FakeGitHub(folder / "github", patch) as hub,
        ExitStack() as stack,
    ):
        yield Rig(hub, model, stack)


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


def push(corpus: Corpus) -> None:
    """From the forge's answer that shows the new commit, to the watch's word that it is indexed."""
    with rigged() as rig:
        repo, seen, done = rig.repo, [], []
        repo.git("fetch", "-q", "--update-shallow", corpus.path, "HEAD")
        repo.git("read-tree", "-u", "--reset", "FETCH_HEAD")
        repo.git("commit", "-qm", "Import")
        repo.git("repack", "-adq")
        rig.configure({"mode": "index"})
        rig.start()
        rig.hub.after = lambda call: seen.append(time.perf_counter())
        rig.watch.context.listener = lambda event: done.append((time.perf_counter(), event.message))
        files = sorted((repo.path / corpus.name).rglob("*.py"))
        for number in range(7):
            chosen = random.Random(number).sample(files, 10)
            edits = {
                str(e.relative_to(repo.path)): f"{e.read_text()}\nN = {number}\n" for e in chosen
            }
            tip = repo.commit(edits)
            rig.after()
            assert done[-1][1].startswith(f"{NAME}: indexed {tip[:10]}"), done
        waits = [end - start for start, (end, _) in zip(seen, done, strict=True)]
        print(f"A push to {corpus.name} is indexed in {statistics.median(waits):.2f} s.\n")


def run(corpora: list[Corpus], options: Options) -> None:
    require([corpus.name for corpus in corpora], ("django", "rich"))
    for corpus in corpora:
        push(corpus)
    fleet(3 if options.quick else 500)
