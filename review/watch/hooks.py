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
from .desk import Desk
from .records import Job
from .settings import seconds


class Ending(NamedTuple):
    code: int | None  # None if it did not start, or did not end by itself
    said: str  # the last line of its stderr, or else why it has no code

    def __str__(self) -> str:
        return f"It exited with {self.code}. {self.said}".strip() if self.code else self.said


def run_command(desk: Desk, command: str, document: dict[str, Any]) -> Ending:
    limit = seconds(desk.settings.hooks.timeout)
    shell = ["sh", "-c", f"exec >/dev/null; {command}"]
    folder = config_home() if config_home().is_dir() else Path.home()
    started = time.monotonic()
    try:
        child = ChildProcess(
            shell if os.name == "posix" else ["cmd", "/c", command], folder, {**os.environ}
        )
    except (OSError, ValueError) as error:
        return Ending(None, f"It cannot be started: {error}.")
    child.send(json.dumps({"schema_version": 1} | msgspec.to_builtins(document)) + "\n")
    if (code := child.stop(limit)) and time.monotonic() - started >= limit:
        return Ending(None, f"It did not end within {limit:g} s (`hooks.timeout`).")
    return Ending(code, one_line(child.errors.rpartition("\n")[2])[:300])


def event_of(desk: Desk, job: Job, name: str) -> dict[str, Any]:
    review = desk.history.stored_review(job.run) if job.run else None
    fields = ("source", "user", "publish", "data")
    return {
        "id": digest([job.url, str(job.id), str(job.created), name]),  # the same if it is repeated
        "event": f"review.{name}",
        "job": job,
        "requests": [{key: getattr(ask, key) for key in fields} for ask in desk.queue.asks(job.id)],
        "review": review and msgspec.structs.replace(review, trail=None),
    }


def run_hook(desk: Desk, job: Job, name: str) -> None:
    if command := getattr(desk.settings.hooks, name):
        ending = run_command(desk, command, event_of(desk, job, name))
        if ending.code != 0:
            desk.say(f"{job.label}: `hooks.{name}` failed. {ending}", warning=True)
