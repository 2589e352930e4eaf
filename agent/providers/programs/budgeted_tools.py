"""Enforce the budget of a program that runs its own loop. Its tool calls are all that we see."""

import threading
from typing import Generic

from ....indexer.base.events import Listener
from ...loop.attempts import AnswerAttempts
from ...loop.conversation import CHARACTERS_PER_TOKEN
from ...loop.lenient_json import Json
from ...loop.tool_loop import REPEATED, call_key, tool_call_event
from ...loop.truncation import check_not_truncated
from ...model import Answer, BudgetTracker, Task, Usage
from ...tools.interface import ToolResult, Tools

RESULT_CAP = 24_000  # characters; both programs cut longer results without telling us
CALLS_PER_STEP = 3  # We see the program's calls, but not its rounds.
MOST_REFUSED = 24  # calls after the budget has ended


class BudgetedTools(Generic[Answer]):
    def __init__(self, task: Task[Answer], tracker: BudgetTracker, listener: Listener) -> None:
        self.task, self.tracker, self.listener = task, tracker, listener
        self.tools = task.tools
        self.specs = task.tools.specs if task.tools else []
        self.exhausted = ""
        self.attempts = AnswerAttempts(task.answer)
        self.refused = 0
        self._calls = self._characters = 0
        self._served: list[tuple[str, Json]] = []
        self._made: set[str] = set()
        self._lock = threading.Lock()

    def call(self, name: str, arguments: Json, cap: int | None = None) -> ToolResult:
        key = call_key(name, arguments)
        with self._lock:
            self.exhausted = self.exhausted or self.tracker.exhausted()
            # A program may report its tokens only at the end; our own results we can count.
            if self._characters >= self.tracker.budget.tokens * CHARACTERS_PER_TOKEN:
                self.exhausted = self.exhausted or "tokens"
            if self.exhausted or not self.tools:
                self.refused += 1
                return ToolResult("No more tools. Answer now, saying only what you checked.", True)
            self._calls += 1
            if self._calls % CALLS_PER_STEP == 0:
                self.tracker.charge(steps=1)
            if key in self._made:
                # The program may have dropped the result, so the next such call is answered.
                self._made.remove(key)
                return ToolResult(f"{REPEATED} If you no longer see it, call once more.")
            self._made.add(key)
        self.listener(tool_call_event(self.task.name, name, arguments))
        result = self.tools.call(name, arguments, RESULT_CAP)
        with self._lock:
            self._characters += len(result.text)
            self._served.append((name, arguments))
        return result

    def check_prompt_not_truncated(self, usage: Usage) -> None:
        check_not_truncated(f"{self.task.system} {self.task.prompt}", usage)

    def keep_only(self, delivered: set[str]) -> None:
        """Start the ledger afresh with these calls: the model never got the others' results."""
        assert self.tools
        self.tools = self.tools.fresh()
        for name, arguments in self._served:
            if call_key(name, arguments) in delivered:
                self.tools.call(name, arguments, RESULT_CAP)

    def fresh(self) -> Tools:
        return BudgetedTools(self.task, self.tracker, self.listener)
