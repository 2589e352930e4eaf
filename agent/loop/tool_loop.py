"""Let a model call tools until it answers, for services that only answer single requests.

Invariant: a tool runs only if its whole result goes out with the next request, so the ledger
holds nothing that the model was not sent. Sizes are settled before a call, never cut after it.
"""

import json
import re
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Generic

import tenacity

from ...indexer.base.events import Event, Listener
from ..model import Answer, BadAnswer, BudgetTracker, ContextOverflow, ModelReply, Refusal, Task
from ..redact import quoted
from ..tools.interface import Tool
from .answer import answer_in, json_in, schema_of, validate
from .attempts import AnswerAttempts
from .conversation import (
    DROPPED,
    CallResult,
    Chat,
    ChatExchange,
    ModelConversation,
    ModelTurn,
    ToolCall,
)
from .lenient_json import Json, parse_json
from .truncation import check_not_truncated

SUBMIT = "submit"
HOW_TO_FINISH = (
    f"\n\nCall several tools at once. To answer, call `{SUBMIT}` alone. Never answer as text."
)
REPEATED = "You made this same call before, and its result above still holds. Move on."
CROWDED = "Not run: there is no room for so many results at once. Ask again if you need it."
LOST = {
    "cut off": (
        "Your reply was cut off at the output limit and is lost. Think less, and send it again "
        "with every point, in fewer words."
    ),
    "malformed": "Your reply was malformed and is lost. Send it again.",
}
MOST_CALLS = 16  # in one step
SMALLEST_RESULT = 1000  # characters
USEFUL_RESULT = 6000
_ROOM_FOR_REFUSAL = 150  # characters for each call, in case it gets REPEATED or CROWDED
MOST_MISSES = 2  # replies in a row that are neither a call nor an answer
MOST_IDLE_STEPS = 3  # steps in a row with nothing but repeats
FINAL_TRIES = 2


def tool_call_event(task: str, tool: str, arguments: Json) -> Event:
    words = " ".join(map(str, (tool, *arguments.values()))).split()
    return Event(task, f"{task}: {' '.join(words)[:100]}")


def call_key(tool: str, arguments: Any) -> str:
    return json.dumps([tool, arguments], sort_keys=True)


class ToolLoop(Generic[Answer]):
    def __init__(
        self, chat: Chat, task: Task[Answer], tracker: BudgetTracker, listener: Listener
    ) -> None:
        self.chat, self.task, self.tracker, self.listener = chat, task, tracker, listener
        self.room = chat.room()
        self.conversation = ModelConversation(task.system, task.prompt, [])
        self.made: dict[str, CallResult] = {}
        self.model = ""
        self.attempts = AnswerAttempts(task.answer)

    def run(self) -> ModelReply[Answer]:
        answer, exhausted = None, ""
        if self.task.tools and self.task.tools.specs:
            submit = Tool(SUBMIT, "Give your final answer.", schema_of(self.task.answer))
            self.conversation.tools = [*self.task.tools.specs, submit]
            if len(json.dumps(self.conversation.tools)) > self.room // 3:
                self.conversation.tools = [_brief(tool) for tool in self.conversation.tools]
            self.conversation.system += HOW_TO_FINISH
            answer, exhausted = self._call_tools_until_answer()
        if answer is None:
            answer = self._demand_answer(exhausted)
        dropped = self.attempts.reported_more_than(answer)
        return ModelReply(answer, self.tracker.usage, self.model, exhausted, dropped=dropped)

    def _call_tools_until_answer(self) -> tuple[Answer | None, str]:
        """Returns the answer, or None and the name of what ran out."""
        misses = idle = 0
        while True:
            before = self.tracker.seconds_left()
            turn = self._ask()
            calls = turn.calls or self._written_calls(turn.text)
            exchange = ChatExchange(turn)
            self.conversation.exchanges.append(exchange)
            if calls and all(call.name != SUBMIT for call in calls):
                if not self._run_calls(exchange, calls):
                    return None, "context"
                misses = 0
                idle = idle + 1 if all(r.text == REPEATED for r in exchange.results) else 0
            elif (answer := self._accept(exchange, calls)) is not None:
                return answer, ""
            else:
                misses += 1
            if exhausted := self.tracker.exhausted():
                return None, exhausted
            if self.tracker.seconds_left() < 2 * (before - self.tracker.seconds_left()):
                return None, "time"  # At this pace, one more step leaves no time for the answer.
            if idle >= MOST_IDLE_STEPS:
                return None, "attempts"
            if misses >= MOST_MISSES:
                # A model that meant to answer and only missed the shape has finished its work.
                return None, "" if calls else "attempts"

    def _accept(self, exchange: ChatExchange, calls: tuple[ToolCall, ...]) -> Answer | None:
        """The answer in a turn. Without one, the exchange says what was wrong."""
        if exchange.turn.stop_reason in LOST:
            exchange.note = LOST[exchange.turn.stop_reason]
            return None
        try:
            if not calls:
                return answer_in(self.task.answer, exchange.turn.text)
            submitted = [call.arguments for call in calls if call.name == SUBMIT]
            if any(other != submitted[0] for other in submitted):
                raise BadAnswer(f"put everything into one call of `{SUBMIT}`")
            return validate(self.task.answer, submitted[0])
        except BadAnswer as fault:
            exchange.results = [
                CallResult(
                    call, f"Not accepted: {fault}" if call.name == SUBMIT else "Not run.", True
                )
                for call in calls
            ]
            if not calls:
                exchange.note = (
                    f"That is not an answer ({fault}). Call a tool, or `{SUBMIT}` if you are done."
                )
            return None

    def _written_calls(self, text: str) -> tuple[ToolCall, ...]:
        """Calls that a small model wrote as JSON text, where its server did not spot them."""
        names = [tool.name for tool in self.conversation.tools]
        return tuple(
            _decoded(ToolCall("", item["name"], item.get("arguments", item.get("parameters", {}))))
            for value in json_in(text)
            for item in (value if isinstance(value, list) else [value])
            if isinstance(item, dict) and item.get("name") in names
        )

    def _run_calls(self, exchange: ChatExchange, calls: tuple[ToolCall, ...]) -> bool:
        """Fill in the results. False if there is no room for even one."""
        count = min(len(calls), MOST_CALLS)
        if self.room - self.conversation.size() < count * USEFUL_RESULT:
            # Dropping results invalidates the provider's cache, so make plenty of room at once.
            self.conversation.drop_old_results(
                min(self.room * 0.6, self.room - count * USEFUL_RESULT)
            )
        free = self.room - self.conversation.size() - len(calls) * _ROOM_FOR_REFUSAL
        count = max(0, min(count, free // SMALLEST_RESULT))
        pending: list[CallResult] = []
        for call in calls:
            key = call_key(call.name, call.arguments)
            result = CallResult(call, CROWDED, True)
            if not isinstance(call.arguments, dict):
                result.text = "The arguments must be one valid JSON object."
            elif key in self.made and self.made[key].text != DROPPED:
                result.text = REPEATED
            elif len(pending) < count:
                self.made[key] = result
                pending.append(result)
            exchange.results.append(result)
        with ThreadPoolExecutor(4) as pool:
            # Leave a part of the room, so that the next step need not drop these at once.
            list(pool.map(lambda r: self._call(r, free * 2 // 3 // len(pending)), pending))
        return count > 0

    def _call(self, result: CallResult, cap: int) -> None:
        assert self.task.tools
        name, arguments = result.call.name, result.call.arguments
        self.listener(tool_call_event(self.task.name, name, arguments))
        text, result.is_error = self.task.tools.call(name, arguments, cap)
        result.text = text or "(nothing)"

    def _demand_answer(self, exhausted: str) -> Answer:
        """Ask with the schema enforced and the tools off. An enforced schema suppresses calls."""
        self.conversation.schema = schema_of(self.task.answer, strict=True)
        demand = "Reply with one JSON object and nothing else"
        if self.conversation.exchanges:
            caution = " Say only what you checked." if exhausted else ""
            self.conversation.exchanges[-1].note = (
                f"No more tools. {demand}: the arguments that `{SUBMIT}` would take.{caution} "
                f"Its schema: {json.dumps(self.conversation.schema)}"
            )
        else:
            self.conversation.system += (
                f"\n\n{demand}. Its schema: {json.dumps(self.conversation.schema)}"
            )
        fault = ""
        for _ in range(FINAL_TRIES):
            turn = self._ask()
            try:
                if turn.stop_reason == "cut off":
                    raise BadAnswer("cut off at the output limit, `max_output`")
                if len(turn.calls) == 1 and turn.calls[0].name == SUBMIT:
                    return validate(self.task.answer, turn.calls[0].arguments)
                return answer_in(self.task.answer, turn.text)
            except BadAnswer as error:
                fault = str(error)
            said = ModelTurn(turn.text[:2000].strip() or "(no answer)")
            self.conversation.exchanges.append(
                ChatExchange(said, note=f"Not accepted ({fault}). {demand}.")
            )
        raise BadAnswer(f"no usable answer ({fault}). Try again, or choose a stronger model.")

    def _make_room_after(self, error: BaseException) -> bool:
        """After an overflow, drop old results. True if the request is worth sending again."""
        if not isinstance(error, ContextOverflow):
            return False
        self.room = min(self.room, self.conversation.size()) * 3 // 4
        return self.conversation.drop_old_results(self.room * 0.8, unsent=1)

    def _ask(self) -> ModelTurn:
        retrying = tenacity.Retrying(retry=tenacity.retry_if_exception(self._make_room_after))
        turn = retrying(self.chat.send, self.conversation, self.tracker)
        self.tracker.charge(turn.usage, steps=1)
        self.model = turn.model or self.model
        if turn.stop_reason == "refused":
            reason = quoted(turn.text).rstrip(".") or "no reason given"
            raise Refusal(f"it declined to answer ({reason}). Try another model.")
        check_not_truncated(self.conversation.text(), turn.usage)
        self._count_results(turn)
        if turn.stop_reason in LOST:  # A partial call or answer cannot be used.
            return ModelTurn(f"({turn.stop_reason})", stop_reason=turn.stop_reason)
        if not turn.calls and not turn.text.strip():
            return ModelTurn("(no reply)")
        return turn._replace(calls=tuple(map(_decoded, turn.calls)))

    def _count_results(self, turn: ModelTurn) -> None:
        """Count what each turn reports, so that the final answer can be compared with it."""
        calls = turn.calls or self._written_calls(turn.text)
        if calls or self._starts_other_call(turn.text):
            self.attempts.add_remark(turn.text)
        elif turn.stop_reason in LOST:
            self.attempts.add_broken(turn.text)
        else:
            self.attempts.add_text(turn.text)
        offered = {tool.name for tool in self.conversation.tools}
        for _, name, arguments in calls:
            text = arguments if isinstance(arguments, str) else json.dumps(arguments)
            if name == SUBMIT and turn.stop_reason in LOST:
                self.attempts.add_broken(text)
            elif name == SUBMIT:
                self.attempts.add_submission(arguments)
            elif name not in offered:
                self.attempts.add_unknown_call(arguments)

    def _starts_other_call(self, text: str) -> bool:
        """Whether broken JSON begins with the name or a parameter of a tool other than `submit`."""
        if json_in(text):
            return False
        start = re.search(r'\{\s*"(?:name"\s*:\s*")?(\w+)"', text)
        tools = self.task.tools.specs if self.task.tools else []
        words = {
            word for tool in tools for word in (tool.name, *tool.parameters.get("properties", ()))
        }
        return start is not None and start[1] in words - {"path"}  # A finding starts with it too.


def _brief(tool: Tool) -> Tool:
    """For a small context: the first sentence, and the parameters without their descriptions."""

    def bare(node: Any) -> Any:
        if not isinstance(node, dict):
            return node
        wordy = isinstance(node.get("description"), str)  # A parameter may have that name too.
        return {k: bare(value) for k, value in node.items() if k != "description" or not wordy}

    parameters = tool.parameters if tool.name == SUBMIT else bare(tool.parameters)
    return Tool(tool.name, tool.description.partition(". ")[0], parameters)


def _decoded(call: ToolCall) -> ToolCall:
    if isinstance(call.arguments, str):
        return call._replace(arguments=parse_json(call.arguments.strip() or "{}"))
    return call._replace(arguments={}) if call.arguments is None else call
