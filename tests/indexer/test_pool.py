import os
import select
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from hashlib import sha1

import pytest

from revgraph.indexer import pool
from revgraph.indexer.base.errors import UserError
from revgraph.indexer.pool import ParseJob, extract_all
from support.faulty_worker import use_faulty_workers
from support.repos import make_repo


@pytest.fixture
def faulty(monkeypatch):
    yield from use_faulty_workers(monkeypatch)


def run(*texts):
    jobs = [ParseJob("python", b"", text) for text in texts]
    results = sorted(extract_all("", jobs, 2**22), key=lambda result: result.job)
    assert [result.job for result in results] == list(range(len(texts)))
    return results


def test_a_file_that_spins_crashes_or_raises_is_the_only_one_lost(faulty):
    texts = [b"def f%d(): ...\n" % i for i in range(40)]
    bad = {3: b"# spin", 4: b"# crash", 39: b"# raise"}
    texts = [text + bad.get(i, b"# print") for i, text in enumerate(texts)]
    results = run(*texts)
    assert {result.job: result.packed.problem for result in results if result.failed} == {
        3: "the parser did not finish in time",
        4: "the parser crashed",
        39: "the extractor failed: KeyError: 'surprise'",
    }
    assert all(result.permanent for result in results)
    assert [r.packed.defined for r in results] == [[f"f{i}"] * (i not in bad) for i in range(40)]


def test_a_slow_file_gets_its_whole_time_only_once(faulty, home):
    results = run(b"def f(): ...  # slow", *[b"x = 1"] * 39)
    assert results[0].packed.defined == ["f"]
    assert (home / "allowed").read_text().split() == ["2", "10"]


def test_a_single_file_may_crash_too(faulty):
    assert run(b"# crash")[0].packed.problem == "the parser crashed"
    assert run(b"def after(): ...")[0].packed.defined == ["after"]


def test_a_worker_killed_from_outside_costs_no_file(faulty, home):
    assert run(b"def f(): ...  # killed once")[0].packed.defined == ["f"]
    assert (home / "killed").exists()


def test_a_grammar_that_cannot_load_is_an_error(faulty):
    with pytest.raises(UserError, match="library is gone"):
        run(*[b"# no grammar"] * 40)


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        (bytes(range(256)) * 10, "binary"),
        ("def f(): ...".encode("utf-16-le"), "binary"),
        (b"f(a);g(b);" * 500, "minified"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_not_source_is_left_out_with_the_reason(text, problem):
    assert run(text)[0].packed.problem.startswith(problem)


@pytest.mark.parametrize("literal", [b"\0", b"A" * 100_000], ids=["nul", "long line"])
def test_odd_literals_do_not_hide_a_file(literal):
    assert "f" in run(b"def f(): ...\nDATA = '%s'\n" % literal)[0].packed.defined


def test_each_blob_gets_its_own_answer_or_is_too_large(tmp_path):
    texts = {f"{i}.py": f"def f{i}(): ...\n" + "#" * 200 * (i % 3 == 0) for i in range(40)}
    git_dir = str(make_repo(tmp_path / "r", texts).path / ".git")
    oids = [sha1(b"blob %d\0%s" % (len(text), text.encode())).digest() for text in texts.values()]
    jobs = [ParseJob("python", oid) for oid in oids]
    results = sorted(extract_all(git_dir, jobs, 100), key=lambda result: result.job)
    assert [r.packed.defined for r in results] == [[f"f{i}"] * (i % 3 > 0) for i in range(40)]
    assert results[39].packed.problem.startswith("larger than index.max_file_size")
    with pytest.raises(UserError, match="cannot be read"):
        list(extract_all(git_dir, [*jobs, ParseJob("python", bytes(20)), *jobs], 100))


def test_a_git_that_falls_silent_is_an_error(monkeypatch):
    over = threading.Event()
    monkeypatch.setattr(pool, "stream_blobs", lambda *_: iter(over.wait, None))
    monkeypatch.setattr(pool, "SILENCE_SECONDS", 0.05)
    with pytest.raises(UserError, match="git cat-file failed: no answer"):
        list(extract_all("", [ParseJob("python", bytes(20))], 100))
    over.set()


def test_threads_get_their_own_answers():
    with ThreadPoolExecutor(3) as threads:
        found = threads.map(lambda i: run(b"def f%d(): ..." % i)[0].packed.defined, range(30))
    assert list(found) == [[f"f{i}"] for i in range(30)]


def test_workers_import_nothing_from_the_current_folder(tmp_path, monkeypatch):
    (tmp_path / "msgspec.py").write_text("raise SystemExit('the code under review ran')")
    monkeypatch.chdir(tmp_path)
    pool.stop_idle_workers()
    assert run(b"def f(): ...")[0].packed.defined == ["f"]
    pool.stop_idle_workers()


def test_the_warm_worker_ends_when_its_parent_is_killed():
    # The worker inherits the pipe's writing end, so the pipe closes only when it is gone.
    script = """
import functools, os, subprocess, sys
from revgraph.indexer.pool import ParseJob, extract_all
subprocess.Popen = functools.partial(subprocess.Popen, pass_fds=[int(sys.argv[1])])
list(extract_all("", [ParseJob("python", b"", b"x = 1")], 100))
os.kill(os.getpid(), 9)
"""
    reading, writing = os.pipe()
    parent = subprocess.run([sys.executable, "-c", script, str(writing)], pass_fds=[writing])
    os.close(writing)
    assert parent.returncode == -9
    assert select.select([reading], [], [], 60)[0]
    os.close(reading)
