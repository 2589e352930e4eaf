"""The watch on a real Gitea, and with two workers on a real Redis."""

import json
import signal
import socket
import threading
from contextlib import ExitStack

import pytest
import redis

from revgraph.agent.transport.process import ChildProcess
from support.gitea_server import RealGitea, running_gitea
from support.github_fake import TOKEN, FakeGitHub
from support.reviews import SHOP
from support.services import free_port, installed
from support.soak import Soak
from support.watching import BROKEN, NAME, eventually, finds_the_fault, posted, rig, variant  # noqa: F401

pytestmark = pytest.mark.services


class TestOnGitea:
    @pytest.fixture
    def hub(self, tmp_path, monkeypatch):
        with running_gitea() as server, RealGitea(server, tmp_path / "gitea", monkeypatch) as hub:
            yield hub

    def test_a_soak_with_kills_and_force_pushes(self, rig):  # noqa: F811
        soak = Soak(rig, seed=2, width=3)
        soak.run(reviews=10, kill_every=2, seconds=240)
        assert not any(soak.audit().values())
        assert soak.counts["kills"] and soak.counts["requests"] and soak.counts["posts"] >= 10
        pull = rig.open(title="WIP: labelled")
        pull.label("revgraph:review")
        eventually(lambda: rig.jobs[-1].head == pull.head and rig.jobs[-1].published)
        assert rig.status.repositories[0].indexed == pull.base and not rig.status.problems

    def test_a_reopened_and_a_retargeted_pull_request(self, rig, hub):  # noqa: F811
        def reviewed(target):
            rig.after()
            job = rig.jobs[-1]
            return (job.head, job.target, job.state) == (pull.head, target, "finished")

        rig.start()
        pull = rig.open()
        first = pull.head
        eventually(lambda: reviewed("main"))
        pull.close()
        rig.after()
        pull.push_while_closed(variant(1))
        pull.open_again()
        eventually(lambda: reviewed("main"))
        hub.push(NAME, f"{first}:refs/heads/below")
        pull.retarget("below")
        eventually(lambda: reviewed("below"))


class TestCluster:
    @pytest.fixture
    def hub(self, tmp_path, monkeypatch):
        with FakeGitHub(tmp_path / "github", monkeypatch) as hub:
            yield hub

    @pytest.fixture
    def broker(self, tmp_path):
        port = free_port()
        program = str(installed("redis", "env/bin/redis-server"))
        options = ["--bind", "127.0.0.1", "--port", str(port), "--save", ""]
        with ExitStack() as held:
            held.callback(
                ChildProcess([program, *options, "--appendonly", "yes"], tmp_path, {}).stop
            )
            eventually(lambda: _listens(port))
            yield f"redis://127.0.0.1:{port}/0"

    def test_two_workers_of_which_one_is_killed(self, rig, broker, tmp_path):  # noqa: F811
        holding, go_on = threading.Event(), threading.Event()

        def script(request):
            if holding.is_set():
                holding.clear()
                go_on.wait(90)
            return finds_the_fault(request)

        def worker(name):
            folders = {f"REVGRAPH_{k}_HOME": str(tmp_path / name / k) for k in ("CACHE", "DATA")}
            return rig.spawn("worker", "--name", name, "--parallel=1", **folders)

        def who_took(pull):
            took = [name for name, each in workers.items() if pull.head[:10] in _log(each)]
            return took[0] if took else None

        def reviewed(pull):
            eventually(lambda: posted(pull) and all(job.ended for job in rig.jobs), 90)
            assert posted(pull) == [pull.head]

        rig.model.script = script
        rig.hub.add("acme/other", SHOP)
        repos = [{"repo": name, "publish": True} for name in (NAME, "acme/other")]
        rig.configure(watch={"repos": repos, "mode": "request"}, cluster={"broker": broker})
        watch, first = rig.spawn("watch"), rig.open()
        rig.ask(first)
        eventually(lambda: "No worker is free" in rig.jobs[0].reason)
        holding.set()
        workers = {name: worker(name) for name in ("one", "two")}
        store = redis.Redis.from_url(broker)
        eventually(lambda: len(store.keys("revgraph:worker *")) == 2 and rig.paid)

        # While one worker is busy, the other gets the other repository. Then each keeps its own.
        other = rig.hub.open_pull("acme/other", BROKEN | {"other.py": "o = 1\n"})
        rig.ask(other)
        eventually(lambda: posted(other))

        # A watch that is killed collects from the worker that went on, and only it posts.
        watch.kill(), watch.wait()
        go_on.set()
        eventually(lambda: store.keys("revgraph:result *"))
        assert (first.reviews, first.comments) == ([], [])
        rig.spawn("watch")
        reviewed(first)
        assert rig.paid == 2 and who_took(first) != who_took(other)
        for number, earlier in enumerate((other, first)):
            pull = rig.hub.open_pull(earlier.name, variant(number))
            rig.ask(pull)
            reviewed(pull)
            assert who_took(pull) == who_took(earlier)

        go_on.clear(), holding.set()
        doomed = rig.open(variant(9))
        rig.ask(doomed)
        eventually(lambda: not holding.is_set())
        workers.pop(who_took(doomed)).kill()
        reviewed(doomed)
        go_on.set()
        assert (rig.states, rig.paid) == (["finished"] * 5, 6)

        [survivor] = workers.values()
        survivor.send_signal(signal.SIGTERM)
        assert survivor.wait(60) == 0 and "Traceback" not in _log(survivor)
        written = b"".join(file.read_bytes() for file in tmp_path.glob("appendonlydir/*.aof"))
        assert b"application/json" in written and json.dumps(first.url).encode()[1:-1] in written
        assert TOKEN.encode() not in written and b"python-serialize" not in written

    @pytest.mark.parametrize(
        "url",
        ["redis://:hunter2-hunter2@{}", "redis://{}/hunter2@{}/0", "rediss://{}/0?ssl_hunter2=1"],
    )
    def test_a_broker_that_cannot_be_used_is_named(self, rig, revgraph, refusing_address, url):  # noqa: F811
        rig.configure(cluster={"broker": url.replace("{}", refusing_address.partition("//")[2])})
        for command in (["watch", "--once"], ["worker"]):
            run = revgraph(*command)
            assert run.exit_code == 1 and "`cluster.broker`" in run.stderr
            assert "hunter2" not in run.stderr


def _log(child):
    return child.log.read_text()


def _listens(port):
    with socket.socket() as probe:
        return not probe.connect_ex(("127.0.0.1", port))
