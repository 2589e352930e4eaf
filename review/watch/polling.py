"""One look at one repository's pull requests: pushes, labels and comments.

Invariant: something is marked as seen only after its job or request is stored. What is new is told
by commit, target and id. While nothing changes, each request to the forge is the same as the last
time.
"""

from collections.abc import Callable
from datetime import UTC, datetime

from ..forge.pulls import PullRequest, asks_for_review
from .admission import BrokenVeto, admit_pull
from .desk import Desk, moment
from .memory import Cursor
from .records import Ask, Seen
from .roster import Watched


def poll(
    desk: Desk, watched: Watched, backfill: bool, settling: Callable[[PullRequest], None]
) -> None:
    """`settling` is told of each push that is queued to wait."""
    now, pulls = desk.clock() // 1, watched.forge.watched_pulls()
    cursor, seen = desk.memory.note("cursor", watched.key, Cursor), desk.memory.seen(watched.key)
    if cursor is None:
        cursor = Cursor(now, now)
        if not backfill:
            seen = {pull.number: _as_it_is(desk, watched, pull) for pull in pulls}
            desk.memory.see(watched.key, seen)
        desk.memory.keep("cursor", watched.key, cursor)
    desk.memory.see(watched.key, {}, seen.keys() - {pull.number for pull in pulls})
    mended, problem = _with_mended_checks(desk, watched, pulls), None
    for pull in pulls:
        before = seen.get(pull.number, Seen())
        if before.head and not before.target:
            desk.queue.fill_in_target(watched.key, pull)
        retargeted = before.target not in ("", pull.target)
        head = "" if backfill or retargeted or pull.number in mended else before.head
        if head != pull.head_commit and watched.picks_up(pull):
            try:
                if watched.mode == "push":
                    _pushed(desk, watched, pull, backfill or pull.number in mended, settling)
                head = pull.head_commit
            except BrokenVeto as error:  # The push stays unseen, so the next look asks again.
                problem = problem or f"#{pull.number} is not queued yet. {error}"
        after = Seen(head, _labelled(desk, watched, pull, before.labelling), pull.target)
        if after != before:
            desk.memory.see(watched.key, {pull.number: after})
    desk.complain("when", watched.key, watched.name, problem)
    if pulls:
        _read_comments(desk, watched, cursor)


def _as_it_is(desk: Desk, watched: Watched, pull: PullRequest) -> Seen:
    """A draft's head is not noted, so that it is reviewed once it is ready."""
    head = pull.head_commit if watched.picks_up(pull) else ""
    return Seen(head, _labelled(desk, watched, pull, None), pull.target)


def _pushed(
    desk: Desk,
    watched: Watched,
    pull: PullRequest,
    at_once: bool,
    settling: Callable[[PullRequest], None],
) -> None:
    admission = admit_pull(desk, watched, pull, Ask(url=pull.url, source="watch"), at_once)
    if admission.status == "queued" and (job := admission.job):
        waits = job.due > desk.clock()
        desk.say(f"{job.label}: queued" + f" for {moment(job.due)}" * waits + ".")
        if waits:
            settling(pull)
    elif admission.refusal == "vetoed":
        desk.say(f"{watched.name}#{pull.number}: not queued. {admission.reason}")


def _with_mended_checks(desk: Desk, watched: Watched, pulls: list[PullRequest]) -> set[int]:
    if desk.settings.ci.on_failure != "skip":
        return set()
    skipped = {
        (job.pull, job.head)
        for job in desk.queue.stopped_by_ci(watched.key)
        if job == desk.queue.latest(watched.key, job.pull)
    }
    return {
        pull.number
        for pull in pulls
        if (pull.number, pull.head_commit) in skipped
        and all(check.state != "failed" for check in watched.forge.checks(pull))
    }


def _labelled(desk: Desk, watched: Watched, pull: PullRequest, last: int | None) -> int:
    """The id of the last labelling. One after `last` is a request, so a label can be set again."""
    label = desk.settings.watch.label.lower()
    found = label in map(str.lower, pull.labels) and watched.forge.labelling(pull, label)
    if not found:
        return last or 0
    if last is not None and found.id > last:
        ask = Ask(url=pull.url, source="label", user=found.user, data={"id": f"{found.id}"})
        desk.queue.receive(f"label {watched.key} {found.id}", ask)
    return found.id


def _read_comments(desk: Desk, watched: Watched, cursor: Cursor) -> None:
    found = watched.forge.comments_since(datetime.fromtimestamp(cursor.since, UTC))
    for number, comment in found:
        new = comment.id > cursor.last_id and comment.created.timestamp() >= cursor.first_sight
        if new and number and not comment.bot and asks_for_review(comment.body):
            url = f"{watched.forge.server}/{watched.name}/pull/{number}"
            ask = Ask(url=url, source="comment", user=comment.author, data={"id": f"{comment.id}"})
            desk.queue.receive(f"comment {watched.key} {comment.id}", ask)
    since = max([cursor.since, *(comment.edited.timestamp() for _, comment in found)])
    last_id = max([cursor.last_id, *(comment.id for _, comment in found)])
    desk.memory.keep("cursor", watched.key, Cursor(cursor.first_sight, since, last_id))
