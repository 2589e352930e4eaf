"""Put one prompt to a model, with tools and a ledger of its own.

Invariant: whatever goes wrong in a conversation comes back as a problem, and what it spent is
counted either way.
"""

import time
from dataclasses import dataclass, field
from typing import Generic

from ..agent.ledger import Ledger
from ..agent.model import (
    Allowance,
    Answer,
    Model,
    ModelError,
    NotInstalled,
    NotLoggedIn,
    Task,
    UnknownModel,
    Unreachable,
    UsageLimit,
)
from ..agent.providers.settings import ModelSettings
from ..agent.tools.toolbox import Toolbox
from ..indexer.base.events import Event, Listener
from .prompt import Prompt
from .report import PassUsage

# After one of these, asking the same model again would only make the user wait.
_LASTING = (NotInstalled, NotLoggedIn, UnknownModel, Unreachable, UsageLimit)


@dataclass
class Conversation(Generic[Answer]):
    answer: Answer | None = None
    problem: str = ""
    usage: PassUsage | None = None
    model: str = ""
    ledger: Ledger = field(default_factory=Ledger)  # the prompt's lines too
    opened: bool = False  # whether a tool delivered any code


class Asker:
    """Safe to use from several threads. All its conversations share the review's budget."""

    def __init__(self, toolbox: Toolbox, settings: ModelSettings, listener: Listener) -> None:
        self._toolbox, self._listener = toolbox, listener
        self._budget, self._allowance = settings.pass_budget, Allowance(settings.review_budget)
        self._down: dict[str, str] = {}

    def ask(
        self, model: Model, name: str, prompt: Prompt, answer: type[Answer]
    ) -> Conversation[Answer]:
        if model.name in self._down:
            return Conversation(problem=self._down[model.name])
        tools, started = self._toolbox.fresh(), time.monotonic()
        task = Task(prompt.system, prompt.text, tools, answer, self._budget, name, self._allowance)
        talk: Conversation[Answer] = Conversation(model=model.name)
        self._listener(Event(name, f"{name}: asking {model.name}"))
        try:
            reply = model.run(task, self._listener)
        except ModelError as error:
            usage, talk.problem = error.usage, f"{name}: {error}"
            if isinstance(error, _LASTING) or self._allowance.exhausted():
                talk.problem = self._down[model.name] = str(error)
        else:
            usage, tools = reply.usage, reply.tools
            talk.answer, talk.model = reply.answer, reply.model
            if reply.exhausted:
                talk.problem = f"{name}: the model ran out of {reply.exhausted} before it was done."
        talk.ledger, talk.opened = tools.ledger, bool(tools.ledger.reads)
        for read in prompt.shown:
            talk.ledger.record(*read)
        calls, seconds = len(talk.ledger.calls), round(time.monotonic() - started, 1)
        talk.usage = PassUsage(
            name, talk.model, usage.input, usage.cached, usage.output, usage.cost, calls, seconds
        )
        ending = "failed" if talk.answer is None else "done"
        self._listener(Event(name, f"{name}: {ending}", finished=True))
        return talk
