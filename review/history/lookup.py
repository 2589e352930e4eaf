"""From what a user types to runs, repositories and moments."""

import os
import re
from datetime import UTC, datetime, timedelta
from typing import Any, get_args

from ...indexer.base.errors import UsageError, UserError
from ...indexer.base.events import ignore
from ...indexer.base.folders import expanded
from ...indexer.base.text import one_line
from ...indexer.git.address import parse_remote, without_login
from ..change import ReviewRequest, open_repository
from ..forge.registry import pull_label, pull_signs, try_parse_pull
from ..report import REVIEWED, Outcome, Verdict
from .recording import subject_of
from .records import Filter, RunSubject
from .store import History

_UNITS = {"h": "hours", "d": "days", "w": "weeks"}


def chosen_run(history: History, name: str | None) -> int:
    """A run's id, or the last review of a pull request, or with None of the clone we are in."""
    if name is not None and re.fullmatch(r"[0-9]{1,30}", name.strip()):
        return history.run(int(name)).id
    subject = _subject(ReviewRequest(pull=name))
    where = Filter(projects=_keys(subject), pull=subject.pull, outcomes=REVIEWED)
    for run in history.every(where):
        # Another clone or worktree of the project has other changes.
        elsewhere = os.path.isabs(run.location) and run.location != subject.location
        if not run.replay and (subject.pull or not elsewhere):
            return run.id
    what = pull_label(subject.repo, subject.pull, subject.remote) if subject.pull else subject.repo
    command = f"revgraph review {without_login(name or '')}".strip()
    raise UserError(f"The history has no review of {what}. Run `{command}` first.")


def scope(name: str) -> Filter:
    """The runs of a repository or pull request. A path, URL or `#7` names exactly one project.

    A short name such as `acme/shop` stands for every project that has it, on any server.
    """
    name = name.strip()
    is_short = re.fullmatch(r"[\w-]+/[\w.-]+(#\d+|/)?", name)
    if not name.isdecimal() and (try_parse_pull(name) or re.search(r"#\d+$", name)):
        subject = _subject(ReviewRequest(pull=name))
        if is_short:
            return Filter(repo=subject.repo, pull=subject.pull)
        return Filter(projects=(subject.project,), pull=subject.pull)
    if name.startswith((".", "~")) or os.path.isabs(name):
        path = expanded(name)
        if path.is_dir():
            return Filter(projects=_keys(_subject(ReviewRequest(repo=name))))
        return Filter(repo=name if name.startswith(".") else str(path.resolve()))
    if address := parse_remote(name):
        if is_short:
            return Filter(repo=address.name)
        return Filter(projects=(address.identity, name))  # A key with a port reads like a URL.
    return Filter(repo=name)


def require_one_project(history: History, where: Filter) -> None:
    """Before runs are deleted by a name, which may stand for more than its user thinks."""
    if where.repo is None:
        return
    keys = [each.key for each in history.projects(Filter(repo=where.repo))]
    if len(keys) > 1:
        choices = "\n  ".join(map(one_line, keys))
        raise UsageError(f"{len(keys)} projects are called {where.repo}. Name one:\n  {choices}")


def typed_filter(text: str) -> Filter:
    """From words such as `acme/shop#7 failed 30d model:qwen`. Any others are text to look for."""
    fields: dict[str, Any] = {}
    rest = []
    sign = f"[{re.escape(pull_signs())}]"
    repo_and_pull = rf"(?P<repo>[\w.-]+/[\w.-]+)?(?:{sign}(?P<pull>[0-9]{{1,10}}))?"
    for word in text.split():
        key, _, value = (lower := word.lower()).partition(":")
        if value and key in ("repo", "model", "source"):
            fields[key] = value
        elif value and key == "path":
            rest.append(value)
        elif named := re.fullmatch(repo_and_pull, word):
            if named["repo"]:
                fields["repo"] = named["repo"]
            if named["pull"]:
                fields["pull"] = int(named["pull"])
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


def _keys(subject: RunSubject) -> tuple[str, ...]:
    """The project keys of its runs. Schema 3 keyed a project without a remote by its worktree."""
    return (subject.project,) if subject.remote else (subject.project, subject.location)


def _subject(request: ReviewRequest) -> RunSubject:
    if not (subject := subject_of(request)).location:
        open_repository(request, ignore).close()  # This raises the reason.
    return subject
