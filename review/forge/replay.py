"""A pull request as it was at one of its earlier commits.

Invariant: the cut is the commit's own date. That lies before its push, so too little is shown
rather than too much.
"""

import re
from datetime import UTC, datetime

from msgspec.structs import replace

from ...indexer.base.errors import UsageError
from ...indexer.git.repository import Repository, Revision, UnknownRevision
from .model import Forge
from .pulls import PullRequest

_COMMITS = 1000  # that a short id is looked for in


def replayed(
    repository: Repository, forge: Forge, pull: PullRequest, sha: str
) -> tuple[PullRequest, str]:
    """With that commit as its head, and a note on what could not be wound back."""
    head = _commit(repository, pull, sha.strip().lower())
    stamp = re.search(
        rb"(?m)^committer .* (\d{1,11}) \S+$", repository.blob(bytes.fromhex(head.commit))
    )
    moment = datetime.fromtimestamp(int(stamp[1]) if stamp else 0, UTC)
    title, text = forge.text_as_of(pull.number, pull.title, pull.description, moment)
    note = f"A replay as of {moment:%Y-%m-%d %H:%M} UTC."
    if not forge.has_edit_history:
        note += " The texts of the description and of issues are today's."
    then = replace(pull, head_commit=head.commit, as_of=moment, title=title, description=text)
    return then, note


def _commit(repository: Repository, pull: PullRequest, sha: str) -> Revision:
    if not re.fullmatch(r"[0-9a-f]{7,64}", sha):
        raise UsageError("With a pull request, --head takes a commit id of at least 7 characters.")
    if len(sha) < len(pull.head_commit):
        newest = repository.pull_head(pull.number, pull.head_commit).commit
        repository.fetch_history(newest, _COMMITS)
        known = (each.sha for each in repository.log(newest, limit=_COMMITS).commits)
        if len(found := [each for each in known if each.startswith(sha)]) != 1:
            raise UnknownRevision(
                f"{sha} is not one commit of pull request {pull.number}. If a force-push replaced "
                "it, give its full id."
            )
        sha = found[0]
    return repository.pull_head(pull.number, sha)
