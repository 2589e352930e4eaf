"""Pull requests of the shop on either forge, reviewed by a scripted model."""

from revgraph.indexer.base.folders import config_home
from revgraph.indexer.git.address import parse_url
from revgraph.review.forge.registry import open_forge
from support.model_server import ModelServer
from support.reviews import BROKEN_TAX, SHOP, claim, configure, diligent

NAME = "acme/shop"
MENDED_TAX = BROKEN_TAX.replace("return percent", "return percent * 0.01")
DROPPING = "## Percentages\n\n- id: pc\n- effect: drop\n- like: rate returns a percentage\n"


class Loop:
    def __init__(self, hub, revgraph):
        self.hub, self.revgraph = hub, revgraph
        hub.add(NAME, SHOP)
        self.forge = open_forge(parse_url(f"{hub.url}/{NAME}.git"))

    def open(self, files=None):
        return self.hub.open_pull(NAME, files or {"shop/tax.py": BROKEN_TAX})

    def asking(self, script, *args):
        """A command with a model, whose requests are kept."""
        with ModelServer(script) as server:
            run = self.revgraph(*args, *server.flags(), "--format=json")
        self.requests = server.requests
        return run

    def finding(self, claims, *args):
        run = self.asking(lambda request: diligent(request, *claims), *args)
        assert run.exit_code == 0, run
        return run.json

    def review(self, pull, *claims, flags=("--publish", "--no-verify")):
        return self.finding(claims, "review", pull.url, *flags)

    def published(self, **changes):
        """A new pull request, with F1 on it."""
        self.review(pull := self.open(), claim(**changes))
        return pull

    def rejected(self, reason="we use percentages", **changes):
        pull = self.published(**changes)
        pull.comment(f"/revgraph F1 rejected: {reason}")
        return pull

    def threads(self, pull):
        return self.forge.threads(self.forge.pull(pull.number))

    def first(self, pull):
        """The id of the comment that opens its first thread."""
        return self.threads(pull)[0].comments[0].id

    def json(self, *args):
        run = self.revgraph(*args, "--format=json")
        assert run.exit_code == 0, run
        return run.json

    def outcome(self, pull):
        [only] = self.json("history", pull.url, "--refresh")["outcomes"]
        return only

    def proposed(self):
        self.json("history", "--refresh")
        return self.json("lessons")["proposed"]

    def misses(self):
        return self.json("misses", "--refresh")["misses"]


def write_lessons(text):
    configure(config_home(), {"lessons.md": text})
    return config_home() / "lessons.md"
