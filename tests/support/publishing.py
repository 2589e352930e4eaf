"""The shop's change as a pull request on either forge, and what then stands on it."""

from typing import NamedTuple

import pytest
from msgspec.structs import replace

from revgraph.indexer.base.config import Config
from revgraph.indexer.git.address import parse_url
from revgraph.review.change import ReviewRequest
from revgraph.review.findings import Evidence, Finding, identity
from revgraph.review.forge import api, retries
from revgraph.review.forge.model import STATUS_NAME
from revgraph.review.forge.registry import open_forge
from revgraph.review.run import RunOptions, run
from support.model_server import ModelServer, answer
from support.reviews import BROKEN_TAX, READ, SHOP, cite, claim, report

NAME = "acme/shop"
FOUND = [READ, report(claim())]
CLEAN = [READ, report()]


class Killed(BaseException):
    """Ends a run as a signal would: nothing of ours catches it."""


class Page(NamedTuple):
    reviews: list  # our rounds
    summaries: list
    threads: list  # all of them

    @property
    def counts(self):
        return len(self.reviews), len(self.summaries), [len(e.comments) for e in self.threads]

    @property
    def summary(self):
        [only] = self.summaries
        return only.body


class Shop:
    def __init__(self, hub, revgraph):
        self.hub, self.revgraph = hub, revgraph
        hub.add(NAME, SHOP)
        self.pull = hub.open_pull(NAME, {"shop/tax.py": BROKEN_TAX})
        self.forge = open_forge(parse_url(f"{hub.url}/{NAME}.git"))

    def now(self):
        return self.forge.pull(self.pull.number)

    def run(self, script, *flags, output="json"):
        """`revgraph review` with a scripted model. Also gives the requests that it received."""
        with ModelServer(script) as server:
            flags = [*server.flags(), "--no-verify", f"--format={output}", *flags]
            return self.revgraph("review", self.pull.url, *flags), server.requests

    def review(self, *findings, **fields):
        """A complete review of the head, as if a model had found these."""
        config = Config.load().with_flags({"provider": "none"})
        made = run(
            ReviewRequest(pull=self.pull.url), config, options=RunOptions(hand_back=True)
        ).review
        return replace(made, **{"outcome": "complete", "findings": list(findings)} | fields)

    def status(self):
        """Ours on the head, which `checks` leaves out."""
        found = [each for each in self.forge._checks(self.now()) if each.name == STATUS_NAME]
        return [(each.state, each.summary) for each in found]

    def page(self):
        pull = self.now()
        said = self.forge.conversation(pull)
        kinds = ([e for e in said if e.marker.startswith(kind)] for kind in ("round", "summary"))
        return Page(*kinds, self.forge.threads(pull))


def finding(**changes):
    fields = {
        "path": "shop/tax.py",
        "line": 10,
        "side": "new",
        "in_diff": True,
        "symbol": "rate",
        "code": "return percent",
        "severity": "P1",
        "confidence": 90,
        "title": "rate returns a percentage",
        "why": "Tax is 100 times too high.",
        "fix": "Divide by 100.",
        "category": "correctness",
        "origin": "model",
        "evidence": [Evidence(NAME, "shop/cart.py", 5, "new", "tax = net * rate(country)")],
    } | changes
    return Finding(id=identity(*map(fields.get, ("path", "symbol", "category", "code"))), **fields)


def lookup(**changes):
    """Another fault, one line up."""
    fields = {"line": 9, "code": "percent = table[country]", "title": "KeyError for Spain"}
    return finding(**fields | {"category": "error-handling"} | changes)


def ruled(verdict="fixed", evidence=None):
    evidence = [cite("shop/tax.py", 10, "return percent * 0.01")] if evidence is None else evidence
    ruling = {"finding": 1, "reason": "It scales again.", "evidence": evidence, "verdict": verdict}
    return answer(rulings=[ruling])


@pytest.fixture
def shop(hub, revgraph, monkeypatch):
    monkeypatch.setattr(retries, "WAITS", (0.01, 0.05, 0.5))
    return Shop(hub, revgraph)


def on_writes(monkeypatch, before=lambda count: None, after=lambda count: None):
    """Call these around each request that changes something on the forge."""
    send, writes = api.Api.send, []

    def watched(self, method, url, need, body=None, **more):
        if method == "GET" or (body or {}).get("query", "").startswith("query"):
            return send(self, method, url, need, body, **more)
        writes.append(f"{method} {url}")
        count = len(writes)
        before(count)
        reply = send(self, method, url, need, body, **more)
        after(count)
        return reply

    monkeypatch.setattr(api.Api, "send", watched)
    return writes
