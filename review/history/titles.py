"""What a run is called in lists when neither a pull request nor the user gave it a title."""

from collections import defaultdict
from functools import lru_cache
from pathlib import Path

from msgspec.structs import replace

from ...agent.redact import redact
from ...indexer.base.errors import UserError
from ...indexer.base.events import ignore
from ...indexer.git.clone import Clone
from ...indexer.git.repository import Repository
from ..change import Change, ReviewRequest, open_repository
from .records import Run

_UNCOMMITTED = {"working tree": "uncommitted edits", "staged": "staged edits"}


def title_for(request: ReviewRequest, change: Change) -> str:
    """The change's own title, or else its branch, or else its commit's subject."""
    if change.title or change.pull:
        return change.title
    try:
        with open_repository(request, ignore) as repository:
            name = _branch(repository, request) or _subject(repository, change.head.commit)
    except UserError:
        return ""  # The review is worth storing without a title.
    if change.uncommitted:
        edits = _UNCOMMITTED[change.uncommitted]
        name = f"{name}, with {edits}" if name else edits
    return redact(name)


def with_titles(runs: list[Run]) -> list[Run]:
    """Older histories stored no such titles. Their commits' subjects come from the clones."""
    untitled: dict[str, set[str]] = defaultdict(set)
    for run in runs:
        if run.head and not run.title:
            untitled[run.location].add(run.head)
    subjects: dict[str, str] = {}
    for location, commits in untitled.items():
        subjects |= _subjects_in_clone(location, frozenset(commits))
    return [run if run.title else replace(run, title=subjects.get(run.head, "")) for run in runs]


def _branch(repository: Repository, request: ReviewRequest) -> str | None:
    if request.commit is not None:
        return None
    if request.head in (None, "HEAD"):
        return repository.current_branch()
    return request.head if request.head in repository.branches() else None


def _subject(repository: Repository, commit: str) -> str:
    commits = repository.log(commit, limit=1).commits
    return commits[0].subject if commits else ""


@lru_cache(maxsize=64)  # The app lists the same runs every few seconds.
def _subjects_in_clone(location: str, commits: frozenset[str]) -> dict[str, str]:
    if not (Path(location).is_absolute() and Path(location).is_dir()):
        return {}
    try:
        found = Clone(Path(location)).subjects(commits)
    except UserError:  # The folder is no longer a repository.
        return {}
    return {commit: redact(subject) for commit, subject in found.items()}
