"""Codex, with its shell, patching, web, skills, hooks and instruction files turned off.

No one switch does that, and Codex refuses a switch that it does not know, so we first ask the
installed version which features and models it has.
"""

import json
import os
import re
import shutil
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import Any, get_args

from ...loop.answer import Json, answer_in, parse_json, schema_of
from ...mcp.http import ServerAddress
from ...model import (
    Answer,
    BadAnswer,
    ModelError,
    NotInstalled,
    NoTools,
    Task,
    UnknownModel,
    Usage,
    UsageLimit,
)
from ...settings import Effort
from ..base import ModelTarget, dict_at
from ..failures import classify
from .base import SERVER, SUBSCRIPTION, TOKEN_VARIABLE, Program, write_file
from .budgeted_tools import BudgetedTools

KEY_VARIABLE = "REVIEW_API_KEY"
FLAGS = (
    *("exec", "--json", "--ephemeral", "--skip-git-repo-check", "--ignore-user-config"),
    *("--ignore-rules", "--sandbox", "read-only"),
)
SETTINGS = {
    "approval_policy": "never",
    "web_search": "disabled",
    "project_doc_max_bytes": 0,
    "project_root_markers": [],
    "agents.enabled": False,
    "skills.include_instructions": False,
    "skills.bundled.enabled": False,
    "include_environment_context": False,
    "include_permissions_instructions": False,
    "tools.experimental_request_user_input.enabled": False,
    "tools.update_plan.enabled": False,
    "analytics.enabled": False,
    "feedback.enabled": False,
    "check_for_update_on_startup": False,
}
FEATURES_OFF = (
    "shell_tool",
    "unified_exec",
    "view_image",
    "apps",
    "plugins",
    "hooks",
    "multi_agent",
    "goals",
    "image_generation",
    "browser_use",
    "computer_use",
    "sleep_tool",
    "tool_suggest",
    "shell_snapshot",
    "unbounded_connection_retries",
)
# A model's entry in the catalogue brings tools of its own, and sets where results are cut.
PLAIN_MODEL = {
    "tool_mode": "direct",
    "apply_patch_tool_type": None,
    "experimental_supported_tools": [],
    "supports_search_tool": False,
    "multi_agent_version": None,
    "truncation_policy": {"mode": "tokens", "limit": 30_000},
}
FOREIGN_ITEMS = ("command_execution", "file_change", "web_search", "collab_tool_call")


class Codex(Program):
    vendor = "OpenAI"
    install_command = "npm install -g @openai/codex"
    login_command = "codex login"
    own_variables = ("CODEX_HOME", "CODEX_CA_CERTIFICATE")

    def __init__(self, target: ModelTarget) -> None:
        super().__init__(target)
        self._login = Path(os.environ.get("CODEX_HOME") or Path.home() / ".codex") / "auth.json"
        self._lookup_lock = threading.Lock()
        self._login_state = ""
        self._features: list[str] = []
        self._catalogue: list[Json] = []

    def check(self) -> str:
        with self.named_errors():
            return self._look_up()

    def launch(
        self, task: Task[Answer], folder: Path, tools: ServerAddress | None
    ) -> tuple[list[str], dict[str, str]]:
        self._look_up()
        settings, variables = self._account(folder)
        settings |= SETTINGS | {f"features.{name}": False for name in self._features}
        settings["model_instructions_file"] = write_file(folder / "system.txt", task.system)
        entry = self._entry()
        settings["model_catalog_json"] = write_file(folder / "models.json", {"models": [entry]})
        if tools:
            settings[f"mcp_servers.{SERVER}"] = {
                "url": tools.url,
                "bearer_token_env_var": TOKEN_VARIABLE,
                "required": True,
                "default_tools_approval_mode": "approve",
                "tool_timeout_sec": task.budget.seconds,
            }
        if effort := self.endpoint.effort:
            settings["model_reasoning_effort"] = _nearest_effort(effort, entry)
        schema = write_file(folder / "schema.json", schema_of(task.answer, strict=True))
        arguments = [*FLAGS, "--output-schema", schema, f"--model={self._model_name()}"]
        return [*arguments, *_as_flags(settings), "-"], variables

    def _account(self, folder: Path) -> tuple[Json, dict[str, str]]:
        """The settings and variables that say where it connects, and as whom."""
        settings: Json = {}
        variables = {KEY_VARIABLE: self.key}
        if self.endpoint.base_url or self.key:
            settings["model_provider"] = "revgraph"
            settings["model_providers.revgraph"] = {
                "name": self.label,
                "base_url": self.endpoint.base_url or "https://api.openai.com/v1",
                "wire_api": "responses",
            } | ({"env_key": KEY_VARIABLE} if self.key else {"requires_openai_auth": True})
        if self.key or self._login.exists():
            # A home of its own keeps the user's AGENTS.md out. The login is linked, never copied,
            # because each refresh of its token voids the one before.
            variables["CODEX_HOME"] = str(folder / "home")
            (folder / "home").mkdir()
            if not self.key:
                link = folder / "home" / "auth.json"
                # Windows lets only some users make symbolic links.
                if os.name == "nt":
                    link.hardlink_to(self._login.absolute())
                else:
                    link.symlink_to(self._login.absolute())
        else:
            settings["cli_auth_credentials_store"] = "auto"
        return settings, variables

    def follow(
        self, events: Iterator[Json], budgeted: BudgetedTools[Answer]
    ) -> tuple[Answer, str] | None:
        said = ""
        for event in events:
            match event:
                case {"item": {"type": kind}} if kind in FOREIGN_ITEMS:
                    raise NoTools(f"it was stopped, because it used a tool of its own ({kind}).")
                case {"type": "item.completed", "item": {"type": "agent_message", "text": text}}:
                    budgeted.attempts.add_text(said)
                    said = text
                case {"type": "item.started", "item": {"type": "mcp_tool_call"}}:
                    said = ""  # What it said before looking is not its answer.
                case {"type": "error", "message": str(message)} if "max_output_tokens" in message:
                    budgeted.attempts.add_broken(said)  # It asks the model again by itself.
                case {"type": "turn.failed"}:
                    raise self._failure(event["error"]["message"])
                case {"type": "turn.completed", "usage": counts}:
                    kinds = ("input", "cached_input", "output")
                    usage = Usage.reported(*(counts.get(f"{kind}_tokens") for kind in kinds))
                    budgeted.tracker.charge(usage)
                    budgeted.check_prompt_not_truncated(usage)
                    budgeted.attempts.add_text(said)
                    return answer_in(budgeted.task.answer, said), self._model_name()
        return None

    def exit_error(self, code: int, errors: str) -> ModelError:
        if "MCP server" in errors:
            return NoTools(f"it did not connect to our tools: {errors[-300:]}")
        return super().exit_error(code, errors)

    def remedy(self, kind: type[ModelError]) -> str:
        if kind is UnknownModel and not self.endpoint.api_key_env:
            offered = ", ".join(model["slug"] for model in self._offered())
            return f"Leave out `model`, or name one that your account has: {offered}."
        return super().remedy(kind)

    def save_state(self, folder: Path) -> None:
        link = folder / "home" / "auth.json"
        linked = not self.key and link.is_file() and self._login.exists()
        if linked and not link.samefile(self._login):  # A refresh has replaced the link.
            shutil.copyfile(link, self._login)

    def _check_login(self, folder: Path) -> str:
        if self.key:
            return f"uses the key in {self.endpoint.api_key_env}"
        code, _, errors = self.ask(["login", "status"], folder, {})
        if code:
            raise self.logged_out() if "Not logged in" in errors else self.exit_error(code, errors)
        return SUBSCRIPTION if "ChatGPT" in errors else "logged in with an API key"

    def _look_up(self) -> str:
        """Ask once for the login, this version's features, and the account's models."""
        with self._lookup_lock:
            if self._catalogue:
                return self._login_state
            with self.scratch_folder() as folder:
                self._login_state = self._check_login(folder)
                # An empty home, as a mistake in the user's config would stop this command.
                _, listed, _ = self.ask(["features", "list"], folder, {"CODEX_HOME": str(folder)})
                settings, variables = self._account(folder)
                command = ["debug", "models", *_as_flags(settings)]
                _, models, errors = self.ask(command, folder, variables)
            known = re.findall(r"^\w+", listed, re.M)
            catalogue = parse_json(models)
            if "shell_tool" not in known or not isinstance(catalogue, dict):
                raise NotInstalled(
                    f"this version does not fit ({errors[-200:]}). Run: {self.install_command}"
                )
            self._features = [name for name in FEATURES_OFF if name in known]
            self._catalogue = sorted(catalogue["models"], key=lambda m: m.get("priority", 0))
            return self._login_state

    def _offered(self) -> list[Json]:
        """The models that Codex itself would offer this account, its default first."""
        subscribed = self._login_state == SUBSCRIPTION
        listed = [model for model in self._catalogue if model.get("visibility") == "list"]
        return [model for model in listed if subscribed or model.get("supported_in_api", True)]

    def _default(self) -> Json:
        if not (models := self._offered() or self._catalogue):
            raise UnknownModel("your account has no model for Codex. Check your plan.")
        return models[0]

    def _model_name(self) -> str:
        """Always named, because no event says which model answered."""
        return self.model or self._default()["slug"]

    def _entry(self) -> Json:
        name = self._model_name()
        # A model that it does not know may be anyone's, and is asked in the standard format.
        unknown = self._default() | {"use_responses_lite": False, "supported_reasoning_levels": []}
        entry = next((m for m in self._catalogue if m["slug"] == name), unknown)
        if window := self.endpoint.context_window:
            entry = entry | {"context_window": window, "max_context_window": window}
        return entry | PLAIN_MODEL | {"slug": name, "upgrade": None}

    def _failure(self, message: str) -> ModelError:
        if "usage limit" in message:
            resets = re.search(r"again at (.+?)\.?$", message)
            return UsageLimit("the plan's limit is reached.", resets[1] if resets else "")
        if "max_output_tokens" in message:
            return BadAnswer("cut off at the output limit")
        status = re.search(r"status:? (\d{3})", message)
        match parse_json(message):  # It passes on the service's reply as it came.
            case {"detail": str(said)} | {"error": {"message": str(said)}} as reply:
                codes = str(dict_at(reply, "error").get("code"))
                return classify(None, said, codes, self.remedy)
        return classify(status and int(status[1]), message, remedy=self.remedy)


def _nearest_effort(effort: str, entry: Json) -> str:
    order = get_args(Effort)
    levels = [level["effort"] for level in entry.get("supported_reasoning_levels", ())]
    known = [level for level in levels if level in order] or [effort]
    return min(known, key=lambda level: abs(order.index(level) - order.index(effort)))


def _as_flags(settings: Json) -> list[str]:
    return [word for key, value in settings.items() for word in ("-c", f"{key}={_toml(value)}")]


def _toml(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ",".join(f"{key}={_toml(item)}" for key, item in value.items()) + "}"
    return json.dumps(value, ensure_ascii=False)
