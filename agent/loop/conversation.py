"""A conversation, independent of any service's format, and how it is kept within the context.

Invariant: a tool result is removed to make room only after the model has been sent it.
"""

import json
import re
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, Protocol

from ..model import BudgetTracker, Usage
from ..tools.interface import Tool
from .answer import Json

# Code with line numbers runs denser than prose.
CHARACTERS_PER_TOKEN = 3
FRAMING = 40  # what a chat template puts around each text
DROPPED = "[Removed to make room. Call the tool again if you still need this.]"

# Only a complete reply is acted on. The text of a refused reply is the reason for the refusal.
StopReason = Literal["complete", "cut off", "malformed", "refused"]


class ToolCall(NamedTuple):
    id: str
    name: str
    arguments: Any  # whatever the model sent, which should be a dict


class ModelTurn(NamedTuple):
    """One reply of the model."""

    text: str
    calls: tuple[ToolCall, ...] = ()
    raw: Any = None  # as received, to be replayed unchanged; None replays `text`
    stop_reason: StopReason = "complete"
    usage: Usage = Usage()
    model: str = ""


@dataclass
class CallResult:
    call: ToolCall
    text: str
    is_error: bool = False


@dataclass
class ChatExchange:
    turn: ModelTurn
    results: list[CallResult] = field(default_factory=list)
    note: str = ""  # text that we send after the results
    # An earlier message has changed, so Claude's signature on this turn's thinking is invalid.
    outdated: bool = False

    def response(self) -> list[CallResult] | str:
        """Results for the turn's calls, or else plain text: some services refuse a mixture."""
        if not self.turn.calls:
            written = (f"Result of {result.call.name}:\n{result.text}" for result in self.results)
            return "\n\n".join([*written, self.note]).strip()
        if not self.note:
            return self.results
        *others, last = self.results
        return [*others, CallResult(last.call, f"{last.text}\n\n{self.note}", last.is_error)]


@dataclass
class ModelConversation:
    system: str
    prompt: str
    tools: list[Tool]
    exchanges: list[ChatExchange] = field(default_factory=list)
    schema: Json | None = None  # once set, the model may only answer, in this shape

    def size(self) -> int:
        """In bytes, which follow tokens more closely than characters do outside English."""
        texts = [self.system, self.prompt, json.dumps(self.tools)]
        for exchange in self.exchanges:
            said = json.dumps(exchange.turn.raw or exchange.turn.text, ensure_ascii=False)
            texts += [said, exchange.note, *(result.text for result in exchange.results)]
        return sum(len(text.encode(errors="replace")) + FRAMING for text in texts)

    def text(self) -> str:
        """What every service puts before the model, whatever its template and its tool format."""
        texts = [self.system, self.prompt]
        if not self.schema:
            texts += re.findall(r"\w+", json.dumps(self.tools))
        for exchange in self.exchanges:
            texts += [exchange.note, *(result.text for result in exchange.results)]
        return " ".join(texts)

    def without_tools(self) -> "ModelConversation":
        """With calls and results as plain text, for a service that takes none without tools."""
        exchanges = []
        for exchange in self.exchanges:
            turn = exchange.turn
            calls = [f"Called {call.name}: {json.dumps(call.arguments)}" for call in turn.calls]
            said = ModelTurn("\n".join([turn.text, *calls]).strip())
            exchanges.append(ChatExchange(said, exchange.results, exchange.note))
        return ModelConversation(self.system, self.prompt, [], exchanges, self.schema)

    def drop_old_results(self, size: float, unsent: int = 0) -> bool:
        """Drop the oldest results to get down to `size`, sparing the last `unsent` exchanges."""
        excess = before = self.size() - size
        for exchange in self.exchanges[: len(self.exchanges) - unsent]:
            for result in exchange.results:
                if excess > 0 and len(result.text) > len(DROPPED):
                    excess -= len(result.text) - len(DROPPED)
                    result.text = DROPPED
        for exchange in self.exchanges:
            exchange.outdated |= excess < before
        return excess < before


class Chat(Protocol):
    """A service that answers one request at a time."""

    def room(self) -> int:
        """The characters that a request may hold."""
        ...

    def send(self, conversation: ModelConversation, tracker: BudgetTracker) -> ModelTurn: ...
