"""The queue as tools for a coding agent, beside those that it already has."""

import json
from collections.abc import Callable
from typing import Any, NamedTuple, Self

import msgspec

from ...agent.redact import redact
from ...agent.tools.arguments import ToolParameter, flag, number, read, schema, text
from ...agent.tools.interface import Tool, ToolResult, Tools
from ...indexer.base.config import Config
from ...indexer.base.errors import UserError
from ..queue.records import JobRequest
from .admission import admit
from .context import WatchContext
from .hooks import event_of
from .status import outlook, status, wait_for

_LISTED = 50


class _DeclaredTool(NamedTuple):
    description: str
    parameters: dict[str, ToolParameter]
    run: Callable[..., Any]


def _request(context: WatchContext, pull: str, private: bool) -> dict[str, Any]:
    admission = admit(context, JobRequest(url=pull, source="mcp", publish=not private))
    waits = admission.job and not admission.refusal and outlook(context, admission.job)
    return msgspec.structs.asdict(admission) | {"reason": waits or admission.reason}


def _wait(context: WatchContext, job: int, seconds: int = 0) -> dict[str, Any]:
    found = wait_for(context, job, seconds)
    if found.ended is None:
        return {"job": found, "outlook": outlook(context, found)}
    return event_of(context, found, found.state)


def _list(context: WatchContext) -> dict[str, Any]:
    now = status(context)
    listed = {"open": now.jobs[:_LISTED], "total_open": len(now.jobs), "recent": now.recent}
    return {"watch_running": now.running, "holds": now.holds, **listed}


_JOB = number("The job's id.", low=1)
_TOOLS = {
    "request_review": _DeclaredTool(
        "Queue a review of a pull request in a watched repository, or learn why it is refused.",
        {
            "pull": text("owner/repo#7, or its URL.", required=True),
            "private": flag("Do not post it, even where the user's config would."),
        },
        _request,
    ),
    "job_status": _DeclaredTool(
        "A job's state, and its review once it has one.", {"job": _JOB}, _wait
    ),
    "wait_for_job": _DeclaredTool(
        "Wait until a job ends, and get its review.",
        {"job": _JOB, "seconds": number("The longest wait (default 50).", 50, low=1, high=1800)},
        _wait,
    ),
    "list_queue": _DeclaredTool("The open jobs, and the last that ended.", {}, _list),
}


class WithQueue:
    WRITING_TOOLS = ("request_review",)

    def __init__(self, others: Tools, config: Config) -> None:
        self._others, self._config = others, config
        self.specs = others.specs + [
            Tool(name, each.description, schema(each.parameters)) for name, each in _TOOLS.items()
        ]

    def fresh(self) -> Self:
        return self

    def call(self, name: str, arguments: dict[str, Any], cap: int | None = None) -> ToolResult:
        if not (tool := _TOOLS.get(name)):
            return self._others.call(name, arguments, cap)
        try:
            with WatchContext(self._config) as context:
                result = tool.run(context, **read(tool.parameters, arguments))
        except UserError as error:
            return ToolResult(redact(str(error)), is_error=True)
        answer = json.dumps(msgspec.to_builtins(result), ensure_ascii=False, separators=(",", ":"))
        return ToolResult(answer, is_error=result.get("status") == "refused")
