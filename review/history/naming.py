"""From what a user types to runs, repositories and moments."""

import re
from datetime import UTC, datetime, timedelta
from pathlib import Path

from ...indexer.base.errors import UsageError, UserError
from ...indexer.base.events import ignore
from ...indexer.git.address import parse_remote, without_login
from ..change import Request, open_repository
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
    if Path(name).expanduser().is_dir() and name.startswith((".", "/", "~")):
        return _subject(Request(repo=name)).repo, None
    address = parse_remote(name)
    return address.name if address else name, None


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
