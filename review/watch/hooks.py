"""The user's own commands, and the events that they get.

Invariant: what others wrote reaches a command only on its standard input, and nothing that the
command starts outlives it.
"""

import json
import os
import time
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from ...agent.transport.process import ChildProcess
from ...indexer.base.folders import config_home
from ...indexer.base.text import one_line
from ..findings import digest
from ..queue.records import Job
from ..report import Review
from .context import WatchContext
from .settings import seconds


class CommandResult(NamedTuple):
    code: int | None  # None if it did not start, or did not end by itself
    said: str  # the last line of its stderr, or else why it has no code

    def __str__(self) -> str:
        return f"It exited with {self.code}. {self.said}".strip() if self.code else self.said


def run_command(context: WatchContext, command: str, document: dict[str, Any]) -> CommandResult:
    limit = seconds(context.settings.hooks.timeout)
    shell = ["sh", "-c", f"exec >/dev/null; {command}"]
    folder = config_home() if config_home().is_dir() else Path.home()
    started = time.monotonic()
    try:
        child = ChildProcess(
            shell if os.name == "posix" else ["cmd", "/c", command], folder, {**os.environ}
        )
    except (OSError, ValueError) as error:
        return CommandResult(None, f"It cannot be started: {error}.")
    child.send(json.dumps({"schema_version": 1} | msgspec.to_builtins(document)) + "\n")
    if (code := child.stop(limit)) and time.monotonic() - started >= limit:
        return CommandResult(None, f"It did not end within {limit:g} s (`hooks.timeout`).")
    return CommandResult(code, one_line(child.errors.rpartition("\n")[2])[:300])


def review_of(context: WatchContext, job: Job) -> Review | None:
    """Without its trail."""
    review = context.history.stored_review(job.run) if job.run else None
    return msgspec.structs.replace(review, trail=None) if review else None


def event_of(context: WatchContext, job: Job, name: str) -> dict[str, Any]:
    requests = [
        {"source": each.source, "user": each.user, "publish": each.publish, "data": each.data}
        for each in context.queue.requests(job.id)
    ]
    return {
        "id": digest([job.url, str(job.id), str(job.created), name]),  # the same if it is repeated
        "event": f"review.{name}",
        "job": job,
        "requests": requests,
        "review": review_of(context, job),
    }


def run_hook(context: WatchContext, job: Job, name: str) -> None:
    if command := getattr(context.settings.hooks, name):
        exited = run_command(context, command, event_of(context, job, name))
        if exited.code != 0:
            context.log(f"{job.label}: `hooks.{name}` failed. {exited}", warning=True)
