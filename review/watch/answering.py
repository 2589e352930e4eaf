"""Admit the requests that came from a forge or from Slack, and tell everyone how a job ended.

Invariant: nothing is written on a forge without `publish: true`, and then only our own fixed words.
Something is marked as told after it was told, so a kill can repeat a hook but not lose it.
"""

from typing import Protocol

from ..forge.model import marked
from .admission import admit, place_of
from .desk import Desk
from .faults import MOST_FAILURES, Halt, backoff, fault_of
from .hooks import run_hook
from .queue import ACKNOWLEDGED, ANSWERED
from .records import Admission, Ask, Job, Refusal

_REFUSED: dict[Refusal | None, str] = {
    "reviewed": "this commit is already reviewed.",
    "vetoed": "a rule of this reviewer leaves the pull request out.",
}


class Door(Protocol):
    def acknowledge(self, ask: Ask) -> None: ...

    def answer(self, ask: Ask, job: Job | None) -> None:
        """The request is refused, or its job has ended."""
        ...


class ForgeDoor:
    def __init__(self, desk: Desk) -> None:
        self._desk = desk

    def acknowledge(self, ask: Ask) -> None:
        watched, _, _ = place_of(self._desk, ask)
        if watched and watched.entry.publish and ask.source == "comment":
            watched.forge.acknowledge(int(ask.data["id"]))

    def answer(self, ask: Ask, job: Job | None) -> None:
        """A posted review is its own answer, and a stranger gets none."""
        watched, _, number = place_of(self._desk, ask)
        if ask.refusal or not job:
            why = _REFUSED.get(ask.refusal, "")
        elif job.state == "failed":
            why = f"it failed. The watch's log says why, under job {job.id}."
        else:
            why = job.reason
        if not (why and watched and watched.entry.publish):
            return
        forge = watched.forge
        pull, marker = forge.pull(number), f"answer {ask.source} {ask.data['id']}"
        if all(each.marker != marker for each in forge.conversation(pull)):
            text = f"@{ask.user}, revgraph posts no new review: {why[0].lower()}{why[1:]}"
            forge.post_comment(pull, marked(marker, text))


def serve(desk: Desk, ask: Ask, door: Door | None, halt: Halt) -> None:
    """Take the request one step on. `door` is None if the way that it came is now shut."""
    queue, admitted = desk.queue, bool(ask.job or ask.refusal)
    job = queue.job(ask.job) if ask.job else None
    heard = ANSWERED if ask.refusal or (job and job.ended is not None) else ACKNOWLEDGED
    try:
        if not admitted:
            return _admit(desk, ask, admit(desk, ask))
        if door and heard == ANSWERED:
            door.answer(ask, job)
        elif door:
            door.acknowledge(ask)
    except Exception as error:
        fault, (watched, name, number) = fault_of(error), place_of(desk, ask)
        halted = halt(fault, watched.server if watched else "")
        failures = queue.put_off(ask, lambda count: max(backoff(count), fault.seconds))
        desk.say(f"{name}#{number}: a request ({ask.source}) waits. {fault.message}", True)
        # A missing reaction is not worth holding the answer up.
        needed = not admitted or heard == ANSWERED
        if needed and (halted or (fault.kind != "lasting" and failures < MOST_FAILURES)):
            return None
        if not admitted:
            return _admit(desk, ask, Admission("refused", None, "unreadable", fault.message))
    return queue.mark_heard(ask, heard)


def tell(desk: Desk, job: Job) -> None:
    """Of a job that has ended."""
    posted = f"Posted: {job.published}" if job.published and not job.reason else job.reason
    verdict = f", {job.verdict} (run {job.run})" if job.run else ""
    desk.say(f"{job.label}: {job.state}{verdict}. {posted}".strip(), job.state == "failed")
    try:
        run_hook(desk, job, job.state)
    finally:
        desk.queue.mark_told(job)


def _admit(desk: Desk, ask: Ask, admission: Admission) -> None:
    asker = f"{ask.user} ({ask.source})"
    if admission.refusal:
        desk.queue.refuse(ask, admission)
        desk.say(f"{ask.url}: no new review for {asker}. {admission.reason}")
    elif admission.job:
        desk.say(f"{admission.job.label}: asked for by {asker}.")
