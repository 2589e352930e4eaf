"""Providers that are the user's own program: it runs the loop, and reaches our tools over MCP.

Invariant: the program starts in an empty folder, with no token but its own login. An API key
reaches it only if its endpoint names one.
"""

import json
import os
import shutil
import subprocess
import tempfile
from abc import abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import ClassVar

from ....indexer.base.events import Listener
from ....indexer.base.masking import masked_urls
from ...loop.answer import Json, parse_json
from ...loop.conversation import CHARACTERS_PER_TOKEN
from ...mcp.http import ServerAddress, serve_http
from ...mcp.server import ToolServer
from ...model import (
    Answer,
    BadAnswer,
    Budget,
    BudgetTracker,
    ModelError,
    ModelReply,
    NotInstalled,
    NotLoggedIn,
    OutOfBudget,
    Task,
)
from ...redact import quoted
from ...transport.process import ChildProcess, environment
from ..base import LONGEST_PROMPT, ModelProvider, ModelTarget
from .budgeted_tools import MOST_REFUSED, BudgetedTools

SERVER = "review"
TOKEN_VARIABLE = "REVIEW_MCP_TOKEN"
SUBSCRIPTION = "logged in with a subscription"
# What a login needs to draw in the terminal and to open a browser.
DESKTOP = ("TERM*", "COLORTERM", "NO_COLOR", "BROWSER", "*DISPLAY", "XAUTHORITY", "WSL*", "SSH_TTY")
# How the programs refuse an argument that their version lacks.
_USAGE_ERRORS = ("unknown option", "unknown command", "unknown config", "unexpected argument")
# A prompt that starts with a slash would be taken for a command.
OPENING = "Your task follows.\n\n"


class Program(ModelProvider):
    concurrency = 2
    vendor: ClassVar[str]  # who is sent the code
    install_command: ClassVar[str]
    login_command: ClassVar[str]
    own_variables: ClassVar[tuple[str, ...]]

    def __init__(self, target: ModelTarget) -> None:
        super().__init__(target)
        self._children: set[ChildProcess] = set()

    @abstractmethod
    def launch(
        self, task: Task[Answer], folder: Path, tools: ServerAddress | None
    ) -> tuple[list[str], dict[str, str]]:
        """The arguments and variables of a run. Files that it needs go into `folder`."""

    @abstractmethod
    def follow(
        self, events: Iterator[Json], budgeted: BudgetedTools[Answer]
    ) -> tuple[Answer, str] | None:
        """The answer and who gave it, or None if the events end without a result.

        A BadAnswer says only what is wrong with it.
        """

    def save_state(self, folder: Path) -> None:
        """Save what must outlive the folder of a run."""

    def receiver(self) -> str:
        return masked_urls(self.endpoint.base_url, keep_paths=True) or self.vendor

    def prompt_room(self) -> int:
        window = self.endpoint.context_window * CHARACTERS_PER_TOKEN
        return min(LONGEST_PROMPT, window // 2 or LONGEST_PROMPT)

    def converse(
        self, task: Task[Answer], tracker: BudgetTracker, listener: Listener
    ) -> ModelReply[Answer]:
        budgeted = BudgetedTools(task, tracker, listener)

        def check() -> None:
            self.raise_if_stopped(tracker)
            if budgeted.refused > MOST_REFUSED:
                raise OutOfBudget(
                    f"it ran out of {budgeted.exhausted} and would not answer. Raise `pass_budget`."
                )

        with self.scratch_folder() as folder, serve_http(ToolServer(budgeted)) as address:
            arguments, variables = self.launch(task, folder, address if budgeted.specs else None)
            variables[TOKEN_VARIABLE] = address.token
            with self._started(arguments, folder, variables) as child:
                child.send(OPENING + task.prompt)
                child.send(None)
                events = map(parse_json, child.lines(check))
                try:
                    found = self.follow((e for e in events if isinstance(e, dict)), budgeted)
                except BadAnswer as fault:
                    raise BadAnswer(
                        f"no usable answer ({quoted(str(fault))}). Try again."
                    ) from None
                except (LookupError, TypeError, AttributeError) as error:
                    raise BadAnswer(f"its output has a form we do not know ({error!r}).") from None
                code = child.stop(grace=0.5)
        if found is None:
            self.raise_if_stopped(None)
            raise self.exit_error(code, child.errors)
        answer, model = found
        dropped = budgeted.attempts.reported_more_than(answer)
        return ModelReply(answer, tracker.usage, model, budgeted.exhausted, budgeted.tools, dropped)

    def exit_error(self, code: int, errors: str) -> ModelError:
        said = " ".join(errors.split())[-400:]
        if any(words in errors for words in _USAGE_ERRORS):
            return NotInstalled(f"this version does not fit ({said}). Run: {self.install_command}")
        return ModelError(f"it exited with code {code} and no answer. {said}".rstrip())

    def logged_out(self) -> NotLoggedIn:
        return NotLoggedIn(f"not logged in. {self.remedy(NotLoggedIn)}")

    def remedy(self, kind: type[ModelError]) -> str:
        if kind is NotLoggedIn and self.endpoint.api_key_env:
            return f"Set {self.endpoint.api_key_env} to a valid key."
        return f"Run: {self.login_command}" if kind is NotLoggedIn else super().remedy(kind)

    def ask(
        self, arguments: list[str], folder: Path, variables: dict[str, str]
    ) -> tuple[int, str, str]:
        """Run a short command of the program. Gives its exit code, stdout and stderr."""
        tracker = BudgetTracker(Budget(seconds=30))
        with self._started(arguments, folder, variables) as child:
            child.send(None)
            output = "".join(child.lines(lambda: self.raise_if_stopped(tracker)))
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
    def scratch_folder(self) -> Iterator[Path]:
        with tempfile.TemporaryDirectory(prefix="revgraph-", ignore_cleanup_errors=True) as name:
            try:
                yield Path(name)
            finally:
                self.save_state(Path(name))

    @contextmanager
    def _started(
        self, arguments: list[str], folder: Path, variables: dict[str, str]
    ) -> Iterator[ChildProcess]:
        path, *leading = self._command()
        if self.endpoint.api_key_env and not self.key:
            raise self.logged_out()
        variables = environment(*self.own_variables, *self.endpoint.env) | variables
        for spelling in ("no_proxy", "NO_PROXY"):  # Our tools are on loopback.
            exempt = os.environ.get(spelling) or os.environ.get(spelling.swapcase())
            variables[spelling] = f"{exempt or 'localhost'},127.0.0.1"
        (folder / "empty").mkdir(exist_ok=True)
        try:
            child = ChildProcess([path, *leading, *arguments], folder / "empty", variables)
        except OSError as error:
            raise NotInstalled(f"{path}: {error.strerror}. Run: {self.install_command}") from None
        self._children.add(child)
        try:
            yield child
        finally:
            child.stop()
            self._children.discard(child)


def write_file(path: Path, content: str | Json) -> str:
    text = content if isinstance(content, str) else json.dumps(content)
    path.write_bytes(text.encode(errors="replace"))
    return str(path)
