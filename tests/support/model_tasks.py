"""A small task, and tools that remember what they gave out, for tests of the providers."""

from pydantic import BaseModel, Field

from revgraph.agent.model import Budget, Task
from revgraph.agent.providers.api.openai import OpenAI
from revgraph.agent.providers.choose import choose_model
from revgraph.agent.tools.interface import Tool, ToolResult
from revgraph.agent.tools.ledger import Ledger
from revgraph.indexer.base.config import Config

FOUND = {"bugs": [{"title": "Off by one", "line": 3}]}


class Bug(BaseModel):
    title: str
    line: int = Field(default=1, ge=1)


class Verdict(BaseModel):
    bugs: list[Bug] = []


class Shelf:
    """`read` gives a file's name over and over: `size` characters of it, or the cap."""

    def __init__(self, size=20):
        parameters = {"type": "object", "properties": {"path": {"type": "string"}}}
        self.specs = [Tool("read", "Read a file.", parameters | {"required": ["path"]})]
        self.size, self.given, self.ledger = size, [], Ledger()

    def call(self, name, arguments, cap=None):
        if name != "read" or "path" not in arguments:
            return ToolResult("Call read with a path.", is_error=True)
        text = (f"<{arguments['path']}>" * self.size)[: min(self.size, cap or self.size)]
        self.given.append(text)
        self.ledger.record("shop", "head", arguments["path"], 1, 10)
        return ToolResult(text)

    def fresh(self):
        return Shelf(self.size)


def task(tools=None, prompt="Review this change.", tracker=None, **budget):
    budget = Budget(**{"seconds": 60} | budget)
    return Task("You review code.", prompt, tools, Verdict, budget, tracker=tracker)


def model_from(own_servers=False, **settings):
    return choose_model(Config().with_flags(settings), own_servers=own_servers)


def as_openai_itself(monkeypatch, server):
    """The settings of a model at OpenAI's own address, which the server stands in for."""
    monkeypatch.setattr(OpenAI, "hosted_url", server.url)
    return server.settings("openai")
