"""One poll of one repository's pull requests: pushes, labels and comments.

Invariant: something is marked as seen only after its job or request is stored. News is recognised
by commit, target branch and id, never by date. While nothing changes, each request to the forge is
the same as last time, so that its ETag holds.
"""

from collections.abc import Callable
from datetime import UTC, datetime

from ..forge.pulls import PullRequest, asks_for_review
from ..queue.records import JobRequest, SeenPull
from ..queue.state import CommentCursor
from .admission import BrokenVeto, admit_pull
from .context import WatchContext, local_time
from .repositories import WatchedRepository


def poll(
    context: WatchContext,
    watched: WatchedRepository,
    backfill: bool,
    settling: Callable[[PullRequest], None],
) -> None:
    """`settling` is told of each push that is queued to wait."""
    now, pulls = context.clock() // 1, watched.forge.watched_pulls()
    cursor = context.state.note("cursor", watched.key, CommentCursor)
    seen = context.state.seen(watched.key)
    if cursor is None:
        cursor = CommentCursor(now, now)
        if not backfill:
            seen = {pull.number: _as_it_is(context, watched, pull) for pull in pulls}
            context.state.see(watched.key, seen)
        context.state.keep("cursor", watched.key, cursor)
    context.state.see(watched.key, {}, seen.keys() - {pull.number for pull in pulls})
    recovered, problem = _with_recovered_checks(context, watched, pulls), None
    for pull in pulls:
        before = seen.get(pull.number, SeenPull())
        if before.head and not before.target:
            context.queue.fill_in_target(watched.key, pull)
        retargeted = before.target not in ("", pull.target)
        head = "" if backfill or retargeted or pull.number in recovered else before.head
        if head != pull.head_commit and watched.reviews_automatically(pull):
            try:
                if watched.mode == "push":
                    _pushed(context, watched, pull, backfill or pull.number in recovered, settling)
                head = pull.head_commit
            except BrokenVeto as error:  # The push stays unseen, so the next poll asks again.
                problem = problem or f"#{pull.number} is not queued yet. {error}"
        after = SeenPull(head, _labelled(context, watched, pull, before.labelling), pull.target)
        if after != before:
            context.state.see(watched.key, {pull.number: after})
    context.report_problem("when", watched.key, watched.name, problem)
    if pulls:
        _read_comments(context, watched, cursor)


def _as_it_is(context: WatchContext, watched: WatchedRepository, pull: PullRequest) -> SeenPull:
    """A draft's head is not noted, so that it is reviewed once it is ready."""
    head = pull.head_commit if watched.reviews_automatically(pull) else ""
    return SeenPull(head, _labelled(context, watched, pull, None), pull.target)


def _pushed(
    context: WatchContext,
    watched: WatchedRepository,
    pull: PullRequest,
    at_once: bool,
    settling: Callable[[PullRequest], None],
) -> None:
    admission = admit_pull(
        context, watched, pull, JobRequest(url=pull.url, source="watch"), at_once
    )
    if admission.status == "queued" and (job := admission.job):
        waits = job.due > context.clock()
        when = f" for {local_time(job.due)}" if waits else ""
        context.log(f"{job.label}: queued{when}.")
        if waits:
            settling(pull)
    elif admission.refusal == "vetoed":
        context.log(f"{watched.pull_label(pull.number)}: not queued. {admission.reason}")


def _with_recovered_checks(
    context: WatchContext, watched: WatchedRepository, pulls: list[PullRequest]
) -> set[int]:
    if context.settings.ci.on_failure != "skip":
        return set()
    skipped = {
        (job.pull, job.head)
        for job in context.queue.stopped_by_ci(watched.key)
        if job == context.queue.latest(watched.key, job.pull)
    }
    return {
        pull.number
        for pull in pulls
        if (pull.number, pull.head_commit) in skipped
        and all(check.state != "failed" for check in watched.forge.checks(pull))
    }


def _labelled(
    context: WatchContext, watched: WatchedRepository, pull: PullRequest, last: int | None
) -> int:
    """The id of the last labelling. One after `last` is a request, so a label can be set again."""
    label = context.settings.watch.label.lower()
    found = label in map(str.lower, pull.labels) and watched.forge.last_label_event(pull, label)
    if not found:
        return last or 0
    if last is not None and found.id > last:
        request = JobRequest(
            url=pull.url, source="label", user=found.user, data={"id": f"{found.id}"}
        )
        context.queue.receive(f"label {watched.key} {found.id}", request)
    return found.id


def _read_comments(
    context: WatchContext, watched: WatchedRepository, cursor: CommentCursor
) -> None:
    found = watched.forge.comments_since(datetime.fromtimestamp(cursor.since, UTC))
    for number, comment in found:
        new = comment.id > cursor.last_id and comment.created.timestamp() >= cursor.first_sight
        if new and number and not comment.bot and asks_for_review(comment.body):
            url = watched.pull_url(number)
            request = JobRequest(
                url=url, source="comment", user=comment.author, data={"id": f"{comment.id}"}
            )
            context.queue.receive(f"comment {watched.key} {comment.id}", request)
    since = max([cursor.since, *(comment.edited.timestamp() for _, comment in found)])
    last_id = max([cursor.last_id, *(comment.id for _, comment in found)])
    context.state.keep("cursor", watched.key, CommentCursor(cursor.first_sight, since, last_id))
