"""A watch on the shop with a clock that tests move, and the same as a process."""

import json
import os
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path

import pytest

from revgraph.cli.settings import sections
from revgraph.indexer.base.config import Config
from revgraph.indexer.base.folders import config_home
from revgraph.review.forge import retries
from revgraph.review.queue.records import JobRequest
from revgraph.review.watch.admission import admit
from revgraph.review.watch.context import WatchContext
from revgraph.review.watch.status import status
from revgraph.review.watch.watch import Watch
from support.model_server import ModelServer
from support.reviews import BROKEN_TAX, SHOP, claim, configure, diligent

NAME = "acme/shop"
BROKEN = {"shop/tax.py": BROKEN_TAX}
REVGRAPH = str(Path(sys.executable).with_name("revgraph"))


def finds_the_fault(request):
    return diligent(request, claim())


def variant(number):
    """The same fault in another commit."""
    return {"shop/tax.py": f"{BROKEN_TAX}\n\nEDITION = {number}\n"}


def merged(base, over):
    both = {k: merged(base[k], v) for k, v in over.items() if isinstance(base.get(k), dict)}
    return base | over | both


class Rig:
    def __init__(self, hub, model, stack):
        self.hub, self.model, self._stack = hub, model, stack
        self.ahead, self.events, self.watch = 0, [], None
        self.repo = hub.add(NAME, SHOP)
        self.url = f"{hub.url}/{NAME}"
        self.configure()

    def clock(self):
        return time.time() + self.ahead

    def configure(self, entry=None, **settings):
        repos = [{"repo": self.url, "publish": True} | (entry or {})]
        usual = {"watch": {"repos": repos, "settle": 0}, "review": {"verify": False}}
        text = json.dumps(merged(usual | self.model.settings(), settings), indent=1)
        configure(config_home(), {"config.yml": text})

    @property
    def config(self):
        return Config.load(None, sections)

    def start(self, **options):
        """A new watch in place of the last, after its first cycle."""
        self.stop()
        self.watch = Watch(self.config, self.events.append, self.clock, **options)
        self._stack.callback(self.stop)
        self.watch.cycle()

    def stop(self):
        if watch := self.watch:
            self.watch = None
            watch.__exit__()

    def after(self, seconds=121):
        self.ahead += seconds
        self.watch.cycle()

    def open(self, files=BROKEN, **fields):
        return self.hub.open_pull(NAME, files, **fields)

    def context(self):
        return WatchContext(self.config, clock=self.clock)

    def ask(self, pull, **fields):
        with self.context() as context:
            return admit(context, JobRequest(url=pull.url, **{"source": "enqueue"} | fields))

    @property
    def status(self):
        with self.context() as context:
            return status(context)

    @property
    def jobs(self):
        with self.context() as context:
            found = context.queue.open_jobs() + context.queue.last_ended(10_000)
        return sorted(found, key=lambda job: job.id)

    @property
    def states(self):
        return [job.state for job in self.jobs]

    @property
    def paid(self):
        """How many conversations the model was drawn into."""
        return sum(not request.results for request in self.model.requests)

    @property
    def log(self):
        return "\n".join(e.message for e in self.events if e.task == "watch" or e.warning)

    def spawn(self, *words, **variables):
        """It is killed when the test ends. Its output is in the file `log`."""
        log = config_home() / f"log-{time.monotonic_ns()}"
        with log.open("wb") as stream:
            child = subprocess.Popen(
                [REVGRAPH, *words],
                env=os.environ | variables,
                stdin=subprocess.DEVNULL,
                stdout=stream,
                stderr=stream,
                start_new_session=True,
            )
        child.log = log
        self._stack.callback(child.wait)
        self._stack.callback(child.kill)
        return child


@pytest.fixture
def rig(hub, monkeypatch):
    monkeypatch.setattr(retries, "WAITS", (0.01, 0.01, 0.01))
    with ModelServer(finds_the_fault) as model, ExitStack() as stack:
        yield Rig(hub, model, stack)


def eventually(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return result


def posted(pull):
    """The commits of the fake pull request's reviews."""
    return [each["commit_id"] for each in pull.reviews if "revgraph round" in each["body"]]
