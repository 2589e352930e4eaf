"""The one way into the queue, for a push and for every kind of request.

Invariant: a refusal has a code and a reason. If a forge or a `when` command cannot answer now,
that is raised, and never taken for a refusal. Limits refuse nothing: the job waits.
"""

from contextlib import suppress

from msgspec.structs import replace

from ...indexer.base.errors import UserError
from ...indexer.git.address import parse_url
from ...indexer.git.repository import Repository
from ..forge.errors import NotFound, PermissionDenied
from ..forge.pulls import PullRequest
from ..forge.registry import parse_pull
from ..queue.records import ON_THE_FORGE, Admission, Job, JobRequest, Refusal
from .context import WatchContext
from .hooks import run_command
from .repositories import WatchedRepository, key_of
from .settings import seconds


class BrokenVeto(UserError):
    """The `when` command said neither yes nor no."""


def admit(context: WatchContext, request: JobRequest) -> Admission:
    watched, name, number = place_of(context, request)
    if not watched:
        return _refused("not_watched", f"{name} is not in `watch.repos`.")
    if watched.mode == "index":
        return _refused("not_watched", f"{name} is only indexed: its `mode` is `index`.")
    try:
        if request.source in ON_THE_FORGE and not watched.forge.can_write(request.user):
            return _refused("no_write_access", f"{request.user} has no write access to {name}.")
        pull = watched.forge.pull(number)
    except (NotFound, PermissionDenied) as error:
        return _refused("unreadable", str(error))
    return admit_pull(context, watched, pull, request)


def admit_pull(
    context: WatchContext,
    watched: WatchedRepository,
    pull: PullRequest,
    request: JobRequest,
    at_once: bool = False,
) -> Admission:
    """For a pull request that was just read. Unless `at_once`, a push waits for `watch.settle`."""
    if not pull.open:
        return _refused("closed", "The pull request is closed.")
    # Only a request on the forge proves that someone with write access has looked at it.
    if watched.excludes_outsider(pull) and request.source not in ON_THE_FORGE:
        return _refused(
            "external",
            f"{pull.author} is an outsider on a public repository. Someone with write access can "
            "comment `/revgraph review`, or set `allow_external: true` for it.",
        )
    publishes = request.publish and watched.entry.publish
    last = context.queue.latest(watched.key, pull.number)
    last = last if last and last.is_for(pull) else None
    if last and (reason := _nothing_to_add(context, last, request, publishes)):
        return Admission("refused", last, "reviewed", reason)
    if watched.when and not (last and last.ended is None):
        question = {
            "repo": watched.name,
            "pull": pull,
            "source": request.source,
            "user": request.user,
        }
        exited = run_command(context, watched.when, question)
        if exited.code == 1:
            return _refused("vetoed", f"The `when` command refuses it. {exited.said}".strip())
        if exited.code != 0:
            raise BrokenVeto(
                f"The `when` command must exit with 0 to allow, or 1 to refuse. {exited}"
            )
    settling = request.source == "watch" and not at_once
    wait = seconds(context.settings.watch.settle) if settling else 0
    admission = context.queue.add(watched.key, watched.name, pull, request, wait)
    return replace(admission, publishes=publishes)


def place_of(
    context: WatchContext, request: JobRequest
) -> tuple[WatchedRepository | None, str, int]:
    """Its repository if that is watched, the repository's name, and the number."""
    url, number = parse_pull(request.url)
    if url:
        address = parse_url(url)
    else:
        address = None
        with suppress(UserError), Repository.open(None) as here:
            address = here.address
    if not address:
        raise UserError(f"This folder is no clone with a remote. Write owner/repo#{number}.")
    return context.watch_list.get(key_of(address)), address.name, number


def _nothing_to_add(context: WatchContext, last: Job, request: JobRequest, publishes: bool) -> str:
    """Why no new job is needed. A person may have a failed or partial review done again."""
    said = f"Commit {last.head[:10]} is already reviewed, by job {last.id}."
    if request.source == "watch" and last.state == "failed":
        return f"Job {last.id} has failed on this commit."
    if last.state != "finished" or (publishes and not last.published):
        return ""
    return said if request.source == "watch" or context.queue.is_complete(last) else ""


def _refused(refusal: Refusal, reason: str) -> Admission:
    return Admission("refused", None, refusal, reason)
