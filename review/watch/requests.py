"""Admit the requests that came from a forge or from Slack, and report how a job ended.

Invariant: nothing is written on a forge without `publish: true`, and then only our own fixed words.
A report is marked as made after it was made, so a kill can repeat a hook but not lose it.
"""

from typing import Protocol

from ..forge.model import marked
from ..queue.jobs import ACKNOWLEDGED, ANSWERED
from ..queue.records import Admission, Job, JobRequest, Refusal
from .admission import admit, place_of
from .context import WatchContext
from .failures import MAX_FAILURES, Halt, backoff, classify
from .hooks import run_hook

_REFUSED: dict[Refusal | None, str] = {
    "reviewed": "this commit is already reviewed.",
    "vetoed": "a rule of this reviewer leaves the pull request out.",
}


class RequestSource(Protocol):
    """Where requests come from and are answered: a forge, or Slack."""

    def acknowledge(self, request: JobRequest) -> None: ...

    def answer(self, request: JobRequest, job: Job | None) -> None:
        """The request is refused, or its job has ended."""
        ...


class ForgeRequests:
    def __init__(self, context: WatchContext) -> None:
        self._context = context

    def acknowledge(self, request: JobRequest) -> None:
        watched, _, number = place_of(self._context, request)
        if watched and watched.entry.publish and request.source == "comment":
            watched.forge.acknowledge(number, int(request.data["id"]))

    def answer(self, request: JobRequest, job: Job | None) -> None:
        """A posted review is its own answer, and a stranger gets none."""
        watched, _, number = place_of(self._context, request)
        if request.refusal or not job:
            why = _REFUSED.get(request.refusal, "")
        elif job.state == "failed":
            why = f"it failed. The watch's log says why, under job {job.id}."
        else:
            why = job.reason
        if not (why and watched and watched.entry.publish):
            return
        forge = watched.forge
        pull, marker = forge.pull(number), f"answer {request.source} {request.data['id']}"
        if all(each.marker != marker for each in forge.conversation(pull)):
            text = f"@{request.user}, revgraph posts no new review: {why[0].lower()}{why[1:]}"
            forge.post_comment(pull, marked(marker, text))


def serve_request(
    context: WatchContext, request: JobRequest, origin: RequestSource | None, halt: Halt
) -> None:
    """Admit, acknowledge or answer the request. `origin` is None if it is no longer configured."""
    queue, admitted = context.queue, bool(request.job or request.refusal)
    job = queue.job(request.job) if request.job else None
    heard = ANSWERED if request.refusal or (job and job.ended is not None) else ACKNOWLEDGED
    try:
        if not admitted:
            return _admit(context, request, admit(context, request))
        if origin and heard == ANSWERED:
            origin.answer(request, job)
        elif origin:
            origin.acknowledge(request)
    except Exception as error:
        failure = classify(error)
        watched, name, number = place_of(context, request)
        halted = halt(failure, watched.server if watched else "")
        failures = queue.postpone(request, lambda count: max(backoff(count), failure.seconds))
        label = watched.pull_label(number) if watched else f"{name}#{number}"
        context.log(f"{label}: a request ({request.source}) waits. {failure.message}", warning=True)
        # A missing reaction is not worth holding the answer up.
        needed = not admitted or heard == ANSWERED
        if needed and (halted or (failure.kind != "permanent" and failures < MAX_FAILURES)):
            return None
        if not admitted:
            return _admit(
                context, request, Admission("refused", None, "unreadable", failure.message)
            )
    return queue.mark_progress(request, heard)


def report_job_end(context: WatchContext, job: Job) -> None:
    """Log how the job ended, and run its hook."""
    posted = f"Posted: {job.published}" if job.published and not job.reason else job.reason
    verdict = f", {job.verdict} (run {job.run})" if job.run else ""
    context.log(f"{job.label}: {job.state}{verdict}. {posted}".strip(), job.state == "failed")
    try:
        run_hook(context, job, job.state)
    finally:
        context.queue.mark_reported(job)


def _admit(context: WatchContext, request: JobRequest, admission: Admission) -> None:
    asker = f"{request.user} ({request.source})"
    if admission.refusal:
        context.queue.refuse(request, admission)
        context.log(f"{request.url}: no new review for {asker}. {admission.reason}")
    elif admission.job:
        context.log(f"{admission.job.label}: asked for by {asker}.")
