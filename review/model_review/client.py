"""Put one prompt to a model, with tools and a ledger of its own.

Invariant: whatever goes wrong in a conversation comes back as a problem, and what it spent is
counted either way.
"""

import json
import re
import time
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Generic

from ...agent.model import (
    PERMANENT_ERRORS,
    Answer,
    BudgetTracker,
    ContextOverflow,
    Model,
    ModelError,
    Task,
    Unreachable,
)
from ...agent.settings import ModelSettings
from ...agent.tools.ledger import Ledger
from ...agent.tools.page import clean
from ...agent.tools.toolbox import Toolbox
from ...indexer.base.events import Event, Listener
from ...indexer.base.text import shortened
from ..gathering.gather import ReviewInput
from ..report import STAGES, ConversationLog, PassUsage, TrailCall
from ..settings import ToolLevel
from ..source import SourceReader
from .prompt import Prompt

# After one of these, asking the same model again would only make the user wait.
_LASTING = (*PERMANENT_ERRORS, Unreachable)


@dataclass
class ConversationResult(Generic[Answer]):
    answer: Answer | None = None
    problem: str = ""
    overflowed: bool = False
    model: str = ""
    ledger: Ledger = field(default_factory=Ledger)  # the prompt's lines too


def toolbox_for(inputs: ReviewInput, source: SourceReader, level: ToolLevel) -> Toolbox:
    """Every request repeats the tools' descriptions, so they leave out what a review can spare."""
    toolbox = Toolbox(source.head, source.base, inputs.diffs, level, packages=source.packages)
    return toolbox.compacted(() if inputs.context.related or source.packages else ("repo",))


class ModelClient:
    """Safe to use from several threads. All its conversations share the review's budget."""

    def __init__(self, toolbox: Toolbox, settings: ModelSettings, listener: Listener) -> None:
        self._toolbox, self._listener = toolbox, listener
        self._budget, self._tracker = settings.pass_budget, BudgetTracker(settings.review_budget)
        self.errors: list[ModelError] = []
        self._unavailable: dict[str, str] = {}
        self._finished: list[tuple[PassUsage, ConversationLog]] = []

    def usages(self) -> list[PassUsage]:
        return [usage for usage, _ in self._in_order()]

    def exchanges(self) -> list[ConversationLog]:
        return [exchange for _, exchange in self._in_order()]

    def ask(
        self,
        model: Model,
        name: str,
        prompt: Prompt,
        answer: type[Answer],
        tools: Collection[str] | None = None,
    ) -> ConversationResult[Answer]:
        """`tools` names those to offer; None offers all."""
        if model.name in self._unavailable:
            return ConversationResult(problem=self._unavailable[model.name])
        toolbox, started = self._toolbox.fresh(), time.monotonic()
        toolbox.specs = [spec for spec in toolbox.specs if tools is None or spec.name in tools]
        offered = toolbox if toolbox.specs else None
        task = Task(prompt.system, prompt.text, offered, answer, self._budget, name, self._tracker)
        conversation: ConversationResult[Answer] = ConversationResult(model=model.name)
        self._listener(Event(name, f"{name}: asking {model.name}"))
        try:
            reply = model.run(task, self._listener)
        except ModelError as error:
            self.errors.append(error)
            usage, conversation.problem = error.usage, f"{name}: {error}"
            conversation.overflowed = isinstance(error, ContextOverflow)
            if isinstance(error, _LASTING) or self._tracker.exhausted():
                conversation.problem = self._unavailable[model.name] = str(error)
        else:
            usage, toolbox = reply.usage, reply.tools or toolbox
            conversation.answer, conversation.model = reply.answer, reply.model
            if reply.incomplete:
                conversation.problem = f"{name}: the model {reply.incomplete}."
        conversation.ledger = toolbox.ledger
        for read in prompt.shown:
            conversation.ledger.record(*read)
        calls = [
            TrailCall(shortened(clean(tool), 100), _as_json(arguments), size, failed)
            for tool, arguments, size, failed in conversation.ledger.calls
        ]
        seconds = round(time.monotonic() - started, 1)
        spent = PassUsage(
            name=name,
            model=conversation.model,
            input=usage.input,
            cached=usage.cached,
            output=usage.output,
            cost=usage.cost,
            tool_calls=len(calls),
            seconds=seconds,
        )
        exchange = ConversationLog(name, conversation.model, calls, conversation.ledger.reads)
        self._finished.append((spent, exchange))
        failed = conversation.answer is None
        ending = "failed" if failed else "done"
        self._listener(Event(name, f"{name}: {ending}", finished=True, failed=failed))
        return conversation

    def _in_order(self) -> list[tuple[PassUsage, ConversationLog]]:
        """By stage and name, so that a report does not depend on which thread came first."""

        def place(name: str) -> tuple[int, list[str]]:
            stage, *words = re.split(r"[\s,/]+", name)
            padded = [word.zfill(4) if word.isdigit() else word for word in words]
            return STAGES.index(stage), padded

        return sorted(self._finished, key=lambda held: place(held[0].name))


def _as_json(arguments: object) -> str:
    return shortened(clean(json.dumps(arguments, ensure_ascii=False, default=str)), 2000)
