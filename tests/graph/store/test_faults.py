"""The store under damage, eviction, growth and other processes."""

import gc
import random
import subprocess
import sys

import lmdb
import pytest
from msgspec.structs import replace

from revgraph.graph.store import environment, safeguards, store
from revgraph.indexer import pool
from revgraph.indexer.base.errors import UserError
from support.faulty_worker import use_faulty_workers
from support.snapshots import Project, answers

NAMES = ["f0", "f39", "shared"]
FILES = {f"m{i:02}.py": f"def f{i}():\n    shared()\n" for i in range(40)}
DIE_MIDWAY = """
store.BATCH_BYTES = 500
write, batches = store.Batch.write, []
def dying(batch, transaction):
    write(batch, transaction)
    batches.append(batch)
    if len(batches) == 2:
        os.kill(os.getpid(), 9)
store.Batch.write = dying
"""


@pytest.fixture
def project(tmp_path):
    with Project(tmp_path / "many", FILES) as project:
        yield project


@pytest.fixture
def faulty(monkeypatch):
    yield from use_faulty_workers(monkeypatch)


def index_elsewhere(project, before=""):
    script = f"""
import os, sys
from revgraph.graph import indexing
from revgraph.graph.store import store
{before}
indexing.index(sys.argv[1], None, indexing.Config(), indexing.ignore)
"""
    return subprocess.Popen([sys.executable, "-c", script, project.git.path])


def indexed_answers(project):
    snapshot = project.snapshot()
    snapshot.complete()
    assert snapshot.mentioning("shared") == sorted(FILES)
    return answers(snapshot, NAMES)


def bulky(seed):
    bits = random.Random(seed).getrandbits
    return "".join(f"def n{bits(128):x}(): ...\n" for _ in range(1500))


DAMAGE = {
    "emptied": lambda data: b"",
    "garbage": lambda data: b"garbage" * 9000,
    "cut short": lambda data: data[: len(data) // 2],
    "zeroed pages": lambda data: data[:8192] + bytes(len(data) - 8192),
    "changed postings": lambda data: data.replace(b"\x05\0\0\0", b"\x06\0\0\0"),
    "changed key": lambda data: data.replace(b"mshared", b"mshare?"),
    "changed values": lambda data: data.replace(b"\x28\xb5\x2f\xfd", b"\x28\xb5\x2f\0"),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_store_repairs_itself(project, damage):
    expected = indexed_answers(project)
    gc.collect()
    file = project.data_file()
    file.write_bytes(DAMAGE[damage](file.read_bytes()))
    assert answers(project.snapshot(), NAMES) == expected


def test_a_store_deleted_under_a_reader(project):
    reader = project.snapshot()
    assert reader.defining("f0") == ["m00.py"]
    project.delete_store()
    assert indexed_answers(project) == answers(reader, NAMES)


def test_another_extractor_gets_its_own_store_and_removes_the_stale_one(project, monkeypatch):
    expected = indexed_answers(project)
    monkeypatch.setattr(store, "extractor_version", lambda: "next")
    assert project.snapshot().summaries() == {}
    assert indexed_answers(project) == expected
    assert "next" in project.data_file().parent.name


@pytest.mark.skipif(not safeguards.LOCK_DIES_WITH_WRITER, reason="the store is replaced there")
def test_a_killed_index_is_not_called_complete_and_its_work_is_kept(project):
    waiting = project.snapshot()  # Keeps the dead writer's lock from being reset.
    assert index_elsewhere(project, DIE_MIDWAY).wait(120) == -9
    kept = len(waiting.summaries())
    assert 0 < kept < len(FILES)
    assert waiting.mentioning("shared") == sorted(FILES)
    assert waiting.extracted == len(FILES) - kept


def test_ctrl_c_never_leaves_half_a_blob(project, monkeypatch):
    def interrupted():
        raise KeyboardInterrupt
        yield

    add, snapshot = store.Batch.add, project.snapshot()
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(
            store.Batch, "add", lambda b, n, p: add(b, n, replace(p, mentioned=interrupted()))
        )
        snapshot.complete()
    snapshot.close()
    assert project.snapshot().mentioning("shared") == sorted(FILES)


def test_a_store_is_replaced_where_a_killed_writer_would_keep_its_lock(project, monkeypatch):
    monkeypatch.setattr(safeguards, "LOCK_DIES_WITH_WRITER", False)
    waiting, before = project.snapshot(), project.data_file()
    elsewhere = (
        "from revgraph.graph.store import safeguards\nsafeguards.LOCK_DIES_WITH_WRITER = False"
    )
    assert index_elsewhere(project, elsewhere + DIE_MIDWAY).wait(120) == -9
    waiting.complete()
    assert waiting.mentioning("shared") == sorted(FILES)
    assert project.data_file() != before


def test_several_writers_at_once(project):
    writers = [index_elsewhere(project, "store.BATCH_BYTES = 300") for _ in range(3)]
    assert project.snapshot().mentioning("shared") == sorted(FILES)
    assert [writer.wait(120) for writer in writers] == [0, 0, 0]
    assert len(project.snapshot().summaries()) == len(FILES)
    postings = project.store().environment.read(lambda transaction: transaction.get(b"mshared"))
    assert len(postings) == 4 + 4 * len(FILES)


def test_the_map_grows_and_follows_another_process(project, monkeypatch):
    monkeypatch.setattr(environment, "INITIAL_MAP_SIZE", 32 * 1024)
    reader = project.snapshot()
    reader.complete()
    project.git.write({f"bulk{i}.py": bulky(i) for i in range(2)})
    assert index_elsewhere(project).wait(120) == 0
    assert reader.mentioning("shared") == sorted(FILES)
    assert len(reader.defined_names()) == 3040


def test_slots_of_killed_readers_are_freed(project):
    snapshot = project.snapshot()
    script = """
import lmdb, os, sys
held = lmdb.open(sys.argv[1])
readers = []
try:
    while True:
        readers.append(held.begin())
except lmdb.ReadersFullError:
    os.kill(os.getpid(), 9)
"""
    folder = project.data_file().parent
    assert subprocess.run([sys.executable, "-c", script, folder]).returncode == -9
    assert snapshot.defining("f0") == ["m00.py"]


def test_eviction_frees_the_disk_and_spares_live_readers(project):
    capped = {"cache.max_size": "600 KB"}
    project.git.commit({"bulk.py": bulky(0) + "def oldest(): ..."}, "First")
    reader = project.snapshot("HEAD", capped)
    reader.complete()
    expected = answers(reader, [*NAMES, "oldest"])
    for version in range(1, 7):
        project.git.commit({"bulk.py": bulky(version)}, "Again")
        latest = project.snapshot("HEAD", capped)
        latest.complete()
        assert latest.extracted == 1
        assert project.data_file().stat().st_size <= 600 * 1024
    assert "oldest" not in latest.defined_names()
    assert latest.mentioning("shared") == sorted(FILES)
    assert answers(reader, [*NAMES, "oldest"]) == expected
    assert answers(project.snapshot("HEAD~6", capped), [*NAMES, "oldest"]) == expected


def test_a_commit_larger_than_the_cap_stays_and_is_not_copied_again(project):
    tiny = {"cache.max_size": 1}
    project.snapshot(flags=tiny).complete()
    file = project.data_file()
    assert len(project.snapshot(flags=tiny).summaries()) == len(FILES)
    assert project.data_file() == file


def test_a_crash_is_reported_by_name_and_remembered(project, faulty):
    project.git.write({"bad.py": "# crash"})
    project.snapshot().complete()
    warnings = [event.message for event in project.events if event.warning]
    assert warnings == ["Left out bad.py: the parser crashed"]
    again = project.snapshot()
    assert again.facts("bad.py").problem == "the parser crashed"
    assert again.extracted == 0


def test_a_stall_is_an_error_and_is_not_remembered(project, faulty, home, monkeypatch):
    project.git.write({"slow.py": "def slow(): ...  # stall"})
    (home / "overloaded").touch()
    with monkeypatch.context() as patch, pytest.raises(UserError, match=r"slow\.py.*stalled"):
        patch.setattr(pool, "SILENCE_SECONDS", 0.2)
        project.snapshot().defining("slow")
    (home / "overloaded").unlink()
    assert project.snapshot().defining("slow") == ["slow.py"]


def test_a_lack_of_semaphores_is_explained(project, monkeypatch):
    def refuse(*arguments, **options):
        raise lmdb.DiskError("No space left on device")

    monkeypatch.setattr(lmdb, "open", refuse)
    with pytest.raises(UserError, match=r"(?s)No space.*REVGRAPH_CACHE_HOME.*semaphores"):
        project.snapshot()


def test_clearing_takes_what_a_killed_run_left_and_nothing_else(revgraph, home):
    folder = home / "cache/repositories"
    for name in ("removed-0123456789ab/graph", "shop-0123456789abcdef/mirror", "my-clone"):
        (folder / name).mkdir(parents=True)
    (home / "cache/forge").mkdir()
    (home / "cache/forge" / ("a" * 64)).write_text("a private reply")
    assert revgraph("cache", "clear").exit_code == 0
    assert not any((home / "cache/forge").iterdir())
    assert [path.name for path in folder.iterdir()] == ["my-clone"]
