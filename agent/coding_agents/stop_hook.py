"""What a coding agent is told about its edits when it is about to stop.

Invariant: a problem is told once for as long as it lasts, so the hook cannot keep an agent running.
"""

import json
from collections.abc import Callable
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

from msgspec import Struct

from ...graph.impact.model import Impact
from ...graph.impact.summary import by_cause, explained
from ...indexer.base.folders import cache_home, private_folder
from ...indexer.base.json_text import from_json, to_json
from ...indexer.base.text import one_line, plural, some_of
from ...indexer.base.writing import rewrite
from ..redact import redact
from .clients import CLIENTS

_PROBLEMS_SHOWN, _PLACES_SHOWN = 5, 3


class _LastStop(Struct):
    trees: list[str] = []  # the base and the head
    problems: list[str] = []


def may_continue(event: str) -> bool:
    """False if the user stopped the agent, or if a hook has made it go on once already."""
    try:
        fields = from_json(event, dict)
    except ValueError:  # Run by hand, the hook gets no event.
        return True
    return not fields.get("stop_hook_active") and fields.get("status", "completed") == "completed"


def stop_reply(client: str, clone: Path, trees: list[str], analyse: Callable[[], Impact]) -> str:
    """The hook's output. It is empty unless something is broken that was not at the last stop."""
    name = sha256(to_json([client, str(clone)]).encode()).hexdigest()[:32]
    record, last = private_folder(cache_home() / "hooks") / name, _LastStop()
    with suppress(OSError, ValueError):
        last = from_json(record.read_bytes(), _LastStop)
    if trees == last.trees:
        return ""
    problems = _problems(analyse()) if trees[0] != trees[1] else {}
    rewrite(record, to_json(_LastStop(trees, list(problems))).encode())
    lines = [line for key, line in problems.items() if key not in last.problems]
    return json.dumps(CLIENTS[client].continuation(_message(lines))) if lines else ""


def _problems(impact: Impact) -> dict[str, str]:
    """A line for each, under a key that stays the same when code moves."""
    found: dict[str, str] = {}
    for each in impact.breakages:
        places = [f"{use.path}:{use.line}" for use in each.uses] or [f"{each.path}:{each.line}"]
        key = f"{each.check} {each.path} {each.symbol}"
        found[key] = f"Broken: {each.title} ({some_of(places, _PLACES_SHOWN)})"
    for (symbol, reason), uses in by_cause(impact.unconfirmed).items():
        places = [f"{use.path}:{use.line}" for use in uses]
        line = f"May be broken: {explained(symbol, reason)} ({some_of(places, _PLACES_SHOWN)})"
        found.setdefault(f"{uses[0].check} {symbol}", line)
    return found


def _message(problems: list[str]) -> str:
    lines = ["revgraph checked this branch, with its uncommitted edits:"]
    lines += [f"- {one_line(problem)}" for problem in problems[:_PROBLEMS_SHOWN]]
    if (more := len(problems) - _PROBLEMS_SHOWN) > 0:
        lines.append(f"- and {plural(more, 'more problem')}, which `revgraph impact` lists")
    lines.append("Fix what your edits caused, or tell the user why it can stay.")
    return redact("\n".join(lines))
