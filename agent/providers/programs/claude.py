"""Claude Code, with its own tools, settings, hooks, memory and attachments turned off.

Invariant: a run counts only if the program reports exactly our tools, connected.
"""

import json
import os
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from ....indexer.git.address import without_login
from ...loop.answer import Json, answer_in, parse_json, schema_of, validate
from ...loop.attempts import AnswerAttempts
from ...loop.tool_loop import call_key
from ...mcp.http import ServerAddress
from ...model import (
    Answer,
    BadAnswer,
    ModelError,
    NotLoggedIn,
    NoTools,
    OutOfBudget,
    Refusal,
    Task,
    Usage,
    UsageLimit,
)
from ...transport.process import environment
from ..base import anthropic_usage
from ..failures import classify, clock_time, reset_time
from .base import SERVER, SUBSCRIPTION, TOKEN_VARIABLE, Program, write_file
from .budgeted_tools import CALLS_PER_STEP, MOST_REFUSED, BudgetedTools
from .claude_login import ClaudeLogin, users_login

ANSWER_TOOL = "StructuredOutput"
KEYS = ("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN")
PREFIX = f"mcp__{SERVER}__"
VARIABLES = {
    # Without this, `@/path` in a diff would put that local file into the request.
    "CLAUDE_CODE_DISABLE_ATTACHMENTS": "1",
    "CLAUDE_CODE_DISABLE_AUTO_MEMORY": "1",
    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
    "CLAUDE_CODE_MAX_RETRIES": "2",
    "DISABLE_AUTOUPDATER": "1",
    "DISABLE_TELEMETRY": "1",
    "ENABLE_TOOL_SEARCH": "false",
    "MAX_MCP_OUTPUT_TOKENS": "100000",
}
FLAGS = (
    *("-p", "--output-format", "stream-json", "--verbose", "--no-session-persistence"),
    *("--tools", "", "--permission-mode", "dontAsk", "--strict-mcp-config"),
    "--disable-slash-commands",
)


class Claude(Program):
    vendor = "Anthropic"
    install_command = "npm install -g @anthropic-ai/claude-code"
    login_command = "claude auth login"
    own_variables = ("CLAUDE_CONFIG_DIR", "CLAUDE_CODE_OAUTH_TOKEN", "ANTHROPIC_BASE_URL")

    def receiver(self) -> str:
        if self.endpoint.base_url:
            return super().receiver()
        try:
            login = self._login
        except NotLoggedIn:  # Nothing is sent, and `check` says why.
            return self.vendor
        gateway = (dict(os.environ) | login.variables).get("ANTHROPIC_BASE_URL")
        through = f", through {without_login(gateway)}" if gateway else ""
        return login.cloud or self.vendor + through

    def prompt_room(self) -> int:
        with self.named_errors():
            self._keep_login_from_gateway()
        return super().prompt_room()

    def check(self) -> str:
        with self.named_errors(), self.scratch_folder() as folder:
            self._keep_login_from_gateway()
            arguments = [*self._isolation(folder), "auth", "status"]
            code, output, errors = self.ask(arguments, folder, self._variables())
            if not isinstance(status := parse_json(output), dict):
                raise self.exit_error(code, errors)
            if not status.get("loggedIn"):
                raise self.logged_out()
        method = self._login.cloud or status.get("authMethod")
        return SUBSCRIPTION if method in ("claude.ai", "oauth_token") else f"logged in ({method})"

    def launch(
        self, task: Task[Answer], folder: Path, tools: ServerAddress | None
    ) -> tuple[list[str], dict[str, str]]:
        self._keep_login_from_gateway()
        # With no other keys allowed, Claude Code asks again if findings come under a made-up one.
        schema = schema_of(task.answer) | {"additionalProperties": False}
        arguments = [
            *FLAGS,
            *self._isolation(folder),
            *("--system-prompt-file", write_file(folder / "system.txt", task.system)),
            *("--json-schema", json.dumps(schema)),
            *("--max-turns", str(task.budget.steps * CALLS_PER_STEP + MOST_REFUSED)),
        ]
        variables = self._variables() | {"MCP_TOOL_TIMEOUT": f"{task.budget.seconds * 1000:.0f}"}
        if tools:
            headers = {"Authorization": f"Bearer ${{{TOKEN_VARIABLE}}}"}
            servers = {SERVER: {"type": "http", "url": tools.url, "headers": headers}}
            arguments += ["--mcp-config", write_file(folder / "mcp.json", {"mcpServers": servers})]
            arguments += ["--allowedTools", f"mcp__{SERVER}"]
        if self.model:
            arguments.append(f"--model={self.model}")
        if effort := self.endpoint.effort:
            arguments.append(f"--effort={'low' if effort in ('none', 'minimal') else effort}")
        if self.endpoint.max_output:
            variables["CLAUDE_CODE_MAX_OUTPUT_TOKENS"] = str(self.endpoint.max_output)
        return arguments, variables

    def follow(
        self, events: Iterator[Json], budgeted: BudgetedTools[Answer]
    ) -> tuple[Answer, str] | None:
        model, limit, introduced = "", {}, False
        counted: dict[str, Usage] = {}
        delivered: set[str] = set()
        latest: set[str] = set()
        for event in events:
            match event:
                case {"type": "system", "subtype": "init"}:
                    _check_tools(event, budgeted)
                    introduced = True
                case {"type": "assistant", "message": message} if "error" not in event:
                    model = message.get("model") or model
                    if message["id"] not in counted:  # A message comes again for each block.
                        counted[message["id"]] = usage = anthropic_usage(message)
                        budgeted.tracker.charge(usage)
                        if len(counted) == 1:  # Later it may have summarised the conversation.
                            budgeted.check_prompt_not_truncated(usage)
                        delivered, latest = delivered | latest, set()
                    latest.update(_our_calls(message))
                    _count_results(message, budgeted.attempts)
                case {"type": "rate_limit_event"}:
                    limit = event.get("rate_limit_info") or {}
                case {"type": "result"}:
                    total = anthropic_usage(event, event.get("total_cost_usd"))
                    budgeted.tracker.charge(_beyond(total, sum(counted.values(), Usage())))
                    if event.get("is_error") or event.get("subtype") != "success":
                        raise self._failure(event, limit)
                    if not introduced:
                        raise NoTools("it did not say which tools it had. Update it.")
                    if latest and budgeted.tools:  # The model never saw these calls' results.
                        budgeted.keep_only(delivered)
                    return _answer(event, budgeted.task.answer), model
        return None

    def remedy(self, kind: type[ModelError]) -> str:
        if kind is NotLoggedIn and self._login.cloud:
            return f"Renew your credentials for {self._login.cloud}."
        if kind is NotLoggedIn and "apiKeyHelper" in self._login.settings:
            return "Check that the `apiKeyHelper` in your Claude Code settings prints a valid key."
        return super().remedy(kind)

    @cached_property
    def _login(self) -> ClaudeLogin:
        """An endpoint with an address or a key of its own must not get the user's other keys."""
        if self.endpoint.base_url or self.endpoint.api_key_env:
            return ClaudeLogin({}, {})
        return users_login()

    def _isolation(self, folder: Path) -> list[str]:
        """The flags that replace all of its settings with those that logging in needs."""
        settings = write_file(folder / "settings.json", self._login.settings)
        return ["--restricted", "--setting-sources=", f"--settings={settings}"]

    def _keep_login_from_gateway(self) -> None:
        variables = environment(*self.own_variables, *self.endpoint.env) | self._login.variables
        inherited = variables.get("ANTHROPIC_BASE_URL") and not self.endpoint.base_url
        has_own_key = self._login.cloud or "apiKeyHelper" in self._login.settings
        passed = self.endpoint.api_key_env or variables.keys() & KEYS or has_own_key
        key = next(filter(os.environ.get, KEYS), None)
        if inherited and key and not passed:
            raise ModelError(
                f"ANTHROPIC_BASE_URL is set with {key}, and without that key your own login would "
                f"go there. Unset one, or pass the key on with `env: [{key}]` under "
                f"`endpoints.{self.label}`."
            )

    def _variables(self) -> dict[str, str]:
        chosen = {"ANTHROPIC_API_KEY": self.key, "ANTHROPIC_BASE_URL": self.endpoint.base_url}
        chosen = {name: value for name, value in chosen.items() if value}
        return VARIABLES | self._login.variables | chosen

    def _failure(self, result: Json, limit: Json) -> ModelError:
        said = result.get("result") or "; ".join(map(str, result.get("errors") or ()))
        if limit.get("status") == "rejected":
            resets = reset_time(limit.get("resetsAt"))
            when = clock_time(resets) if resets else ""
            return UsageLimit("the plan's limit is reached.", when, resets)
        if result.get("stop_reason") == "refusal":
            return Refusal("it declined to answer. Try another model.")
        if result.get("subtype") == "error_max_turns":
            return OutOfBudget("it ran out of steps and would not answer. Raise `pass_budget`.")
        if result.get("subtype") == "error_max_structured_output_retries" or "output token" in said:
            return BadAnswer(said)
        if said.startswith("Not logged in"):
            return self.logged_out()
        return classify(result.get("api_error_status"), said, remedy=self.remedy)


def _check_tools(introduction: Json, budgeted: BudgetedTools[Answer]) -> None:
    offered = set(introduction["tools"]) - {ANSWER_TOOL}
    ours = {PREFIX + tool.name for tool in budgeted.specs}
    states = [server["status"] for server in introduction.get("mcp_servers") or ()]
    if ours - offered or any(state != "connected" for state in states):
        raise NoTools("it did not connect to our tools. Check that its policy allows MCP servers.")
    if extra := offered - ours:
        raise NoTools(f"it was stopped, because it would also have had {', '.join(sorted(extra))}.")


def _our_calls(message: Json) -> Iterator[str]:
    for block in message["content"]:
        if block["type"] == "tool_use" and block["name"].startswith(PREFIX):
            yield call_key(block["name"].removeprefix(PREFIX), block["input"])


def _count_results(message: Json, attempts: AnswerAttempts) -> None:
    for block in message["content"]:
        match block:
            case {"type": "text", "text": text}:
                attempts.add_remark(text)
            case {"name": name, "input": {"__unparsedToolInput": {"raw": text}}}:
                if name == ANSWER_TOOL:
                    attempts.add_broken(text)
            case {"name": name, "input": arguments} if name == ANSWER_TOOL:
                attempts.add_submission(arguments)


def _answer(result: Json, answer: type[Answer]) -> Answer:
    if "structured_output" in result:
        return validate(answer, result["structured_output"])
    return answer_in(answer, result.get("result") or "")


def _beyond(total: Usage, counted: Usage) -> Usage:
    """The part of the final total that the single messages did not report."""
    return Usage(
        max(0, total.input - counted.input),
        max(0, total.cached - counted.cached),
        max(0, total.output - counted.output),
        total.cost,
    )
