"""From what a user types to runs, repositories and moments."""

import re
from datetime import UTC, datetime, timedelta
from typing import Any, get_args

from ...indexer.base.errors import UsageError, UserError
from ...indexer.base.events import ignore
from ...indexer.base.folders import expanded
from ...indexer.git.address import parse_remote, without_login
from ..change import Request, open_repository
from ..report import Outcome, Verdict
from .recording import subject_of
from .records import Filter, Subject
from .store import History

_UNITS = {"h": "hours", "d": "days", "w": "weeks"}


def chosen_run(history: History, name: str | None) -> int:
    """A run's id, or the last review of a pull request, or with None of the clone we are in."""
    if name is not None and re.fullmatch(r"[0-9]{1,30}", name.strip()):
        return history.run(int(name)).id
    subject = _subject(Request(pull=name))
    where = Filter(
        repo=subject.repo,
        remote=subject.remote,
        pull=subject.pull,
        outcomes=("complete", "partial", "graph-only"),
    )
    for run in history.every(where):
        elsewhere = not (run.remote or run.location == subject.location)
        if not (run.replay or elsewhere):
            return run.id
    what = f"{subject.repo}#{subject.pull}" if subject.pull else subject.repo
    command = f"revgraph review {without_login(name or '')}".strip()
    raise UserError(f"The history has no review of {what}. Run `{command}` first.")


def scope(name: str) -> tuple[str, int | None]:
    """The repository, and the pull request if it names one."""
    if re.search(r"#\d+$|/pulls?/\d+", name := name.strip()):
        subject = _subject(Request(pull=name))
        return subject.repo, subject.pull
    if expanded(name).is_dir() and name.startswith((".", "/", "~")):
        return _subject(Request(repo=name)).repo, None
    address = parse_remote(name)
    return address.name if address else name, None


def typed_filter(text: str) -> Filter:
    """From words such as `acme/shop#7 failed 30d model:qwen`. Any others are text to look for."""
    fields: dict[str, Any] = {}
    rest = []
    for word in text.split():
        key, _, value = (lower := word.lower()).partition(":")
        if value and key in ("repo", "model", "source"):
            fields[key] = value
        elif value and key == "path":
            rest.append(value)
        elif re.fullmatch(r"([\w.-]+/[\w.-]+)?(#[0-9]{1,10})?", word):
            repo, _, pull = word.partition("#")
            fields |= ({"repo": repo} if repo else {}) | ({"pull": int(pull)} if pull else {})
        elif lower in (*get_args(Outcome), "running", "interrupted"):
            fields["outcomes"] = (*fields.get("outcomes", ()), lower)
        elif lower in get_args(Verdict):
            fields["verdict"] = lower
        elif lower in ("published", "unpublished"):
            fields["published"] = lower == "published"
        elif re.fullmatch(r"[0-9]{1,4}[hdw]", lower):
            fields["since"] = moment(lower)
        else:
            rest.append(word)
    return Filter(text=" ".join(rest) or None, **fields)


def moment(text: str) -> datetime:
    """An age, or a date in local time."""
    try:
        if found := re.fullmatch(r"([0-9]+) ?([hdw])", text.strip().lower()):
            return datetime.now(UTC) - timedelta(**{_UNITS[found[2]]: int(found[1])})
        return datetime.fromisoformat(text.strip()).astimezone()
    except (ValueError, OverflowError, OSError):
        raise UsageError(
            f"{text!r} is not an age or a date. Write 12h, 30d, 8w or 2025-01-31."
        ) from None


def _subject(request: Request) -> Subject:
    if not (subject := subject_of(request)).location:
        open_repository(request, ignore).close()  # It says why.
    return subject
