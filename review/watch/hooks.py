"""The user's own commands, and the events that they get.

Invariant: what others wrote reaches a command only on its standard input, and nothing that the
command starts outlives it.
"""

import json
import os
import time
from pathlib import Path
from typing import Any

import msgspec

from ...agent.children import Child
from ...agent.redact import redact
from ...indexer.base.folders import config_home
from ...indexer.base.text import one_line
from .desk import Desk
from .records import Job
from .settings import seconds


def run_command(desk: Desk, command: str, document: dict[str, Any]) -> str:
    """Empty if it succeeds. Otherwise the last line of its stderr, or how it ended."""
    limit = seconds(desk.settings.hooks.timeout)
    shell = ["sh", "-c", f"exec >/dev/null\n{command}"]
    folder = config_home() if config_home().is_dir() else Path.home()
    started = time.monotonic()
    try:
        child = Child(
            shell if os.name == "posix" else ["cmd", "/c", command], folder, {**os.environ}
        )
    except (OSError, ValueError) as error:
        return f"It cannot be started: {error}."
    child.send(json.dumps({"schema_version": 1} | msgspec.to_builtins(document)) + "\n")
    if not (code := child.stop(limit)):
        return ""
    if time.monotonic() - started >= limit:
        return f"It did not end within {limit:g} s (`hooks.timeout`)."
    return one_line(redact(child.errors).rpartition("\n")[2])[:300] or f"It exited with {code}."


def event_of(desk: Desk, job: Job, name: str) -> dict[str, Any]:
    review = desk.history.stored_review(job.run) if job.run else None
    fields = ("source", "user", "publish", "data")
    return {
        "event": f"review.{name}",
        "job": job,
        "requests": [{key: getattr(ask, key) for key in fields} for ask in desk.queue.asks(job.id)],
        "review": review and msgspec.structs.replace(review, trail=None),
    }


def run_hook(desk: Desk, job: Job, name: str) -> None:
    if (command := getattr(desk.settings.hooks, name)) and (
        problem := run_command(desk, command, event_of(desk, job, name))
    ):
        desk.say(f"{job.label}: `hooks.{name}` failed. {problem}", warning=True)
