"""Providers that are the user's own program: it runs the loop, and reaches our tools over MCP.

Invariant: the program starts in an empty folder, with no token but its own login. An API key
reaches it only if its endpoint names one.
"""

import json
import os
import shutil
import subprocess
import tempfile
import threading
from abc import abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import ClassVar, Generic

from ...indexer.base.events import Listener
from ..answer import Json, parse_json
from ..children import Child, environment
from ..conversation import CHARACTERS_PER_TOKEN
from ..loop import REPEATED, call_key, calling
from ..mcp.http import Address, serve_http
from ..mcp.server import Server
from ..model import (
    Allowance,
    Answer,
    BadAnswer,
    Budget,
    ModelError,
    NotInstalled,
    NotLoggedIn,
    OutOfBudget,
    Reply,
    Task,
)
from ..tools.interface import ToolResult, Tools
from .base import LONGEST_PROMPT, Provider, Target

SERVER = "review"
TOKEN_VARIABLE = "REVIEW_MCP_TOKEN"
SUBSCRIPTION = "logged in with a subscription"
# What a login needs to draw in the terminal and to open a browser.
DESKTOP = ("TERM*", "COLORTERM", "NO_COLOR", "BROWSER", "*DISPLAY", "XAUTHORITY", "WSL*", "SSH_TTY")
RESULT_CAP = 24_000  # characters; both programs cut longer results without telling us
CALLS_PER_STEP = 3  # We see the program's calls, but not its rounds.
MOST_REFUSED = 24  # calls after the budget has ended
# A prompt that starts with a slash would be taken for a command.
OPENING = "Your task follows.\n\n"


class Gate(Generic[Answer]):
    """The task's tools, held to its budget."""

    def __init__(self, task: Task[Answer], allowance: Allowance, listener: Listener) -> None:
        self.task, self.allowance, self.listener = task, allowance, listener
        self.tools = task.tools
        self.specs = task.tools.specs if task.tools else []
        self.exhausted = ""
        self.refused = 0
        self._calls = self._characters = 0
        self._served: list[tuple[str, Json]] = []
        self._made: set[str] = set()
        self._lock = threading.Lock()

    def call(self, name: str, arguments: Json, cap: int | None = None) -> ToolResult:
        key = call_key(name, arguments)
        with self._lock:
            self.exhausted = self.exhausted or self.allowance.exhausted()
            # A program may report its tokens only at the end; our own results we can count.
            if self._characters >= self.allowance.budget.tokens * CHARACTERS_PER_TOKEN:
                self.exhausted = self.exhausted or "tokens"
            if self.exhausted or not self.tools:
                self.refused += 1
                return ToolResult("No more tools. Answer now, saying only what you checked.", True)
            self._calls += 1
            self.allowance.charge(steps=int(self._calls % CALLS_PER_STEP == 0))
            self._made ^= {key}  # The program may have dropped a result, so asking twice gets it.
            if key not in self._made:
                return ToolResult(f"{REPEATED} If you no longer see it, call once more.")
        self.listener(calling(self.task.name, name, arguments))
        result = self.tools.call(name, arguments, RESULT_CAP)
        with self._lock:
            self._characters += len(result.text)
            self._served.append((name, arguments))
        return result

    def keep_only(self, delivered: set[str]) -> None:
        """Start the ledger afresh with these calls: the model never got the others' results."""
        assert self.tools
        self.tools = self.tools.fresh()
        for name, arguments in self._served:
            if call_key(name, arguments) in delivered:
                self.tools.call(name, arguments, RESULT_CAP)

    def fresh(self) -> Tools:
        return Gate(self.task, self.allowance, self.listener)


class Program(Provider):
    concurrency = 2
    install_command: ClassVar[str]
    login_command: ClassVar[str]
    own_variables: ClassVar[tuple[str, ...]]

    def __init__(self, target: Target) -> None:
        super().__init__(target)
        self._children: set[Child] = set()

    @abstractmethod
    def launch(
        self, task: Task[Answer], folder: Path, tools: Address | None
    ) -> tuple[list[str], dict[str, str]]:
        """The arguments and variables of a run. Files that it needs go into `folder`."""

    @abstractmethod
    def follow(self, events: Iterator[Json], gate: Gate[Answer]) -> tuple[Answer, str] | None:
        """The answer and who gave it, or None if the events end without a result."""

    def tidy(self, folder: Path) -> None:
        """Save what must outlive the folder of a run."""

    def prompt_room(self) -> int:
        window = self.endpoint.context_window * CHARACTERS_PER_TOKEN
        return min(LONGEST_PROMPT, window // 2 or LONGEST_PROMPT)

    def converse(
        self, task: Task[Answer], allowance: Allowance, listener: Listener
    ) -> Reply[Answer]:
        gate = Gate(task, allowance, listener)

        def check() -> None:
            self.stop_if_due(allowance)
            if gate.refused > MOST_REFUSED:
                raise OutOfBudget(
                    f"it ran out of {gate.exhausted} and would not answer. Raise `pass_budget`."
                )

        with self._folder() as folder, serve_http(Server(gate)) as address:
            arguments, variables = self.launch(task, folder, address if gate.specs else None)
            variables[TOKEN_VARIABLE] = address.token
            with self._started(arguments, folder, variables) as child:
                child.send(OPENING + task.prompt)
                child.send(None)
                events = map(parse_json, child.lines(check))
                try:
                    found = self.follow((e for e in events if isinstance(e, dict)), gate)
                except (LookupError, TypeError, AttributeError) as error:
                    raise BadAnswer(f"its output has a form we do not know ({error!r}).") from None
                code = child.stop(grace=0.5)
        if found is None:
            self.stop_if_due(None)
            raise self.died(code, child.errors)
        return Reply(found[0], allowance.usage, found[1], gate.exhausted, gate.tools)

    def died(self, code: int, errors: str) -> ModelError:
        said = " ".join(errors.split())[-400:]
        if any(words in errors for words in ("unknown option", "unexpected argument", "unknown c")):
            return NotInstalled(f"this version does not fit ({said}). Run: {self.install_command}")
        return ModelError(f"it exited with code {code} and no answer. {said}".rstrip())

    def logged_out(self) -> NotLoggedIn:
        return NotLoggedIn(f"not logged in. {self.remedy(NotLoggedIn)}")

    def remedy(self, kind: type[ModelError]) -> str:
        if kind is NotLoggedIn and self.endpoint.api_key_env:
            return f"Set {self.endpoint.api_key_env} to a valid key."
        return f"Run: {self.login_command}" if kind is NotLoggedIn else super().remedy(kind)

    def ask(self, arguments: list[str], variables: dict[str, str]) -> tuple[int, str, str]:
        """Run a short command of the program. Gives its exit code, stdout and stderr."""
        allowance = Allowance(Budget(seconds=30))
        with self._folder() as folder, self._started(arguments, folder, variables) as child:
            child.send(None)
            output = "".join(child.lines(lambda: self.stop_if_due(allowance)))
            return child.stop(grace=0.5), output, child.errors

    def close(self) -> None:
        super().close()
        for child in list(self._children):
            child.stop()

    def log_in(self) -> None:
        """Needs the terminal. The login stays with the program, which sees no forge token."""
        variables = environment(*self.own_variables, *self.endpoint.env, *DESKTOP)
        command = [*self._command(), *self.login_command.split()[1:]]
        subprocess.run(command, env=variables, cwd=Path.home())

    def _command(self) -> list[str]:
        name, *leading = self.endpoint.command or [self.endpoint.provider]
        if not (path := shutil.which(os.path.expanduser(name))):
            raise NotInstalled(f"{name} is not installed. Run: {self.install_command}")
        return [os.path.abspath(path), *leading]

    @contextmanager
    def _folder(self) -> Iterator[Path]:
        with tempfile.TemporaryDirectory(prefix="revgraph-", ignore_cleanup_errors=True) as name:
            try:
                yield Path(name)
            finally:
                self.tidy(Path(name))

    @contextmanager
    def _started(
        self, arguments: list[str], folder: Path, variables: dict[str, str]
    ) -> Iterator[Child]:
        path, *leading = self._command()
        if self.endpoint.api_key_env and not self.key:
            raise self.logged_out()
        variables = environment(*self.own_variables, *self.endpoint.env) | variables
        for spelling in ("no_proxy", "NO_PROXY"):  # Our tools are on loopback.
            exempt = os.environ.get(spelling) or os.environ.get(spelling.swapcase())
            variables[spelling] = f"{exempt or 'localhost'},127.0.0.1"
        (folder / "empty").mkdir()
        try:
            child = Child([path, *leading, *arguments], folder / "empty", variables)
        except OSError as error:
            raise NotInstalled(f"{path}: {error.strerror}. Run: {self.install_command}") from None
        self._children.add(child)
        try:
            yield child
        finally:
            child.stop()
            self._children.discard(child)


def written(path: Path, content: str | Json) -> str:
    text = content if isinstance(content, str) else json.dumps(content)
    path.write_bytes(text.encode(errors="replace"))
    return str(path)
