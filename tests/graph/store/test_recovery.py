"""After a kill, a full disk or damage, the next run answers as one with a fresh cache does."""

import os
import random
import resource
import shutil
import signal
import subprocess
import sys
import threading

import pytest

from revgraph.graph.store import safeguards
from revgraph.indexer.base.errors import UserError
from revgraph.indexer.git import maintenance, transport
from revgraph.indexer.git.repository import Repository
from support.git_server import GitServer
from support.repos import make_repo
from support.snapshots import Project

SEEDS = range(int(os.environ.get("FAULT_SEEDS", 2)))
FILES = {f"m{i}.py": f"from lib import shared\ndef f{i}():\n    shared()\n" for i in range(40)}
FILES["lib.py"] = "def shared(): ...\n"

# Runs the command line with small batches. It dies at the given call or return in our own code
# that touches the cache, so a seed always means the same moment, however busy the machine is.
COMMAND = """
import os, sys
from revgraph.cli.start import main
from revgraph.graph import indexing
from revgraph.graph.store import store
from revgraph.indexer.git import remote
store.BATCH_BYTES, left = 1500, int(sys.argv.pop(1))
PLACES = ("mirror.py", "remote.py", "repository.py", "environment.py", "catalogue.py")
def count(frame, event, argument):
    global left
    if frame.f_code.co_filename.endswith(PLACES) and not (left := left - 1):
        os.kill(os.getpid(), 9)
sys.setprofile(count if left else None)
main()
"""


def start(*arguments, die_at=0, **options):
    command = [sys.executable, "-c", COMMAND, str(die_at), *map(str, arguments)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, **options)


def ended(process):
    output, errors = process.communicate(timeout=120)
    assert b"Traceback" not in errors, errors.decode()
    return process.returncode, output.decode(), errors.decode()


@pytest.fixture
def server(tmp_path, monkeypatch):
    with GitServer(tmp_path / "served") as server:
        monkeypatch.setenv("GITHUB_SERVER_URL", server.url)
        server.shop = server.add("acme/shop", FILES)
        yield server


@pytest.fixture
def is_whole(revgraph):
    def check(repo="acme/shop"):
        run = revgraph("callers", "shared", "--repo", repo, "--format", "json")
        return run.exit_code == 0 and sorted(
            (use["path"], use["line"], use["text"]) for use in run.json["callers"]
        ) == sorted((path, 3, "shared()") for path in FILES if path != "lib.py")

    return check


def scramble(file, seed):
    data, pick = bytearray(file.read_bytes()), random.Random(seed)
    for _ in range(1 + len(data) // 20):
        data[pick.randrange(len(data))] ^= pick.randrange(1, 256)
    file.unlink()  # Git's files are read-only.
    file.write_bytes(data)


@pytest.mark.parametrize("seed", SEEDS)
def test_a_kill_at_any_moment_of_fetching_and_indexing(server, is_whole, revgraph, seed):
    moment = random.Random(seed).randrange(1, 900)
    assert ended(start("index", "acme/shop", die_at=moment))[0] == -signal.SIGKILL
    assert is_whole()
    assert revgraph("index", "acme/shop").exit_code == 0


def test_four_writers_and_four_readers_start_together(server, is_whole):
    writers = [start("index", "acme/shop") for _ in range(4)]
    readers = [start("callers", "shared", "--repo", "acme/shop") for _ in range(4)]
    assert [ended(writer)[0] for writer in writers] == [0] * 4
    assert [ended(reader)[1].count(": shared()") for reader in readers] == [40] * 4
    assert is_whole()


@pytest.mark.parametrize("seed", SEEDS)
def test_a_full_disk(server, is_whole, seed):
    room = random.Random(seed).randrange(*[(100, 2000), (4000, 40_000)][seed % 2])

    def fill():
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))

    no_bytecode = os.environ | {"PYTHONDONTWRITEBYTECODE": "1"}
    code, _, errors = ended(start("index", "acme/shop", preexec_fn=fill, env=no_bytecode))
    assert code == 1
    assert "room" in errors or "disk space" in errors
    assert is_whole()


@pytest.mark.parametrize("seed", SEEDS)
def test_a_cache_deleted_in_the_middle_of_a_run(server, is_whole, revgraph, home, seed):
    left = random.Random(seed).randrange(1, 900)

    def count(frame, event, argument):
        nonlocal left
        ours = ("mirror.py", "remote.py", "repository.py", "environment.py")
        if frame.f_code.co_filename.endswith(ours) and not (left := left - 1):
            shutil.rmtree(home / "cache", ignore_errors=True)

    sys.setprofile(count)
    try:
        run = revgraph("callers", "shared", "--repo", "acme/shop")
    finally:
        sys.setprofile(None)
    assert run.exit_code or run.stdout.count(": shared()") == 40
    assert is_whole()


@pytest.mark.parametrize(
    "part", ["objects/pack/*.pack", "objects/pack/*.idx", "shallow", "config", "refs/pins/*"]
)
def test_a_damaged_mirror_is_fetched_again(server, is_whole, revgraph, home, part):
    assert is_whole()
    assert not list(home.glob("cache/*/*/mirror/suspect"))
    [file] = home.glob(f"cache/*/*/mirror/{part}")
    scramble(file, 1)
    assert is_whole() or is_whole()


def test_a_damaged_edit_is_written_again(tmp_path, is_whole, home):
    clone = make_repo(tmp_path / "shop", {"lib.py": FILES["lib.py"]})
    clone.write(FILES)
    assert is_whole(clone.path)
    for file in list(home.glob("cache/*/*/mirror/edits/??/*")):
        scramble(file, 1)
    assert is_whole(clone.path) or is_whole(clone.path)


def test_a_failed_read_does_not_cost_a_sound_mirror(server):
    with Repository.open("acme/shop") as repository:
        revision = repository.revision()
        with pytest.raises(UserError):
            repository.blob(bytes(range(20)))
    server.down = True
    with Repository.open("acme/shop") as repository:
        assert repository.revision(fetch=False) == revision


def test_a_store_that_killed_its_reader_is_replaced(tmp_path, is_whole):
    clone = make_repo(tmp_path / "shop", FILES)
    cut_under_the_map = """
import os, sys
from revgraph.graph.opening import Config, open_graph
with open_graph(sys.argv[1], None, Config()) as graph:
    graph.snapshot.complete()
    [file] = graph.repository.folder.glob("graph/*/data.mdb")
    os.truncate(file, 0)
    graph.callers("shared")
"""
    died = subprocess.run([sys.executable, "-c", cut_under_the_map, clone.path], cwd=tmp_path)
    assert died.returncode == -signal.SIGBUS
    with Repository.open(str(clone.path)) as repository:
        [file] = repository.folder.glob("graph/*/data.mdb")  # Empty, so it would open as new.
    assert is_whole(clone.path)
    assert not file.exists()


def test_a_suspended_writer_is_not_waited_for_for_ever(tmp_path, monkeypatch):
    monkeypatch.setattr(safeguards, "WRITE_WAIT", 0.05)
    with Project(tmp_path / "shop", FILES) as project:
        store = project.store()
        with safeguards.Guard(project.data_file().parent).turn():
            with pytest.raises(UserError, match="suspended"):
                store.put(b"Akey", b"value")
            assert store.get(b"Akey") is None
        store.put(b"Akey", b"value")


def test_a_fetch_in_another_thread_can_be_stopped(server):
    asked, released, errors = threading.Event(), threading.Event(), []
    server.send = lambda stream, reply: (asked.set(), released.wait(120))

    def fetch():
        with Repository.open("acme/shop") as repository, pytest.raises(UserError) as raised:
            repository.revision()
        errors.append(str(raised.value))

    (thread := threading.Thread(target=fetch)).start()
    assert asked.wait(60)
    transport.stop_fetches()
    thread.join(60)
    released.set()
    assert "git was stopped" in errors[0]


def test_the_log_of_a_path_in_a_treeless_clone(server, tmp_path):
    for step in range(3):
        server.shop.commit({"deep/a.py": f"{step}"}, f"Step {step}")
    server.shop.commit({"b.py": ""})
    server.shop.git("clone", "-q", "--filter=tree:0", f"{server.url}/acme/shop", tmp_path / "thin")
    with Repository.open(str(tmp_path / "thin")) as repository:
        head = repository.revision().commit
        assert repository.log(head, "deep/a.py") == ([], True)
        repository.fetch_history(head, 2)
        log = repository.log(head, "deep/a.py")
        assert ([commit.subject for commit in log.commits], log.shallow) == (["Step 2"], True)
        repository.fetch_history(head)
        log = repository.log(head, "deep/a.py")
        assert (len(log.commits), log.shallow) == (3, False)


def test_old_edits_are_pruned_and_those_in_use_stay(tmp_path, monkeypatch):
    monkeypatch.setattr(maintenance, "EDITS_KEPT_BYTES", 0)
    with Project(tmp_path / "shop", {"a.py": ""}) as project:
        project.git.write({"a.py": "old", "b/c.py": "kept"})
        project.repository.revision()
        mirror = project.repository.folder / "mirror"
        before = set(mirror.glob("edits/??/*"))
        for file in before:
            os.utime(file, (0, 0))
        (mirror / "pruned").write_text("yesterday")
        project.git.write({"a.py": "new"})
        tree = project.repository.revision().tree
        assert len(before - set(mirror.glob("edits/??/*"))) == 2  # the old file, and its root
        assert project.repository.read(tree, "b/c.py") == b"kept"


@pytest.mark.parametrize(
    "part",
    ["packages-*", "repository.json", "mirror/objects/pack/*.pack", "blobs"],
)
def test_a_broken_linked_repository_fails_no_query(tmp_path, revgraph, home, part):
    library = make_repo(
        tmp_path / "lib", {"setup.cfg": "[metadata]\nname = lib", "lib.py": FILES["lib.py"]}
    )
    shop = make_repo(tmp_path / "shop", {"requirements.txt": "lib", "m0.py": FILES["m0.py"]})
    revgraph("index", library.path, shop.path if part == "blobs" else shop.path.as_uri())
    ask = ("callers", "shared", "--repo", library.path, "--format", "json")
    assert revgraph(*ask).json["total"] == 1
    if part == "blobs":
        blob = shop.git("rev-parse", "@:m0.py")
        (shop.path / ".git/objects" / blob[:2] / blob[2:]).unlink()
        shutil.rmtree(next(home.glob("cache/*/shop-*/graph")))
    else:
        scramble(next(home.glob(f"cache/*/shop-*/{part}")), 1)
    answer = revgraph(*ask).json
    assert answer["total"] == 0
    assert part == "packages-*" or "left out of this answer" in answer["notes"][0]
