"""Ask the watch for a review from another process, and wait for it if asked to."""

from collections.abc import Callable

from msgspec import Struct
from msgspec.structs import asdict

from ...indexer.base.config import Config
from ..queue.records import Admission, Job, JobRequest
from ..report import Review
from .admission import admit
from .context import WatchContext
from .hooks import review_of
from .status import outlook, wait_for


class Enqueued(Struct, frozen=True):
    admission: Admission
    awaited: Job | None = None  # the job as it was when the wait ended
    review: Review | None = None

    @property
    def is_finished(self) -> bool:
        return self.awaited is not None and self.awaited.state == "finished"

    @property
    def problem(self) -> str:
        """Why the user did not get what they asked for. Empty if they did."""
        if self.is_finished:
            return ""
        if self.admission.refusal:
            return f"Refused ({self.admission.refusal}). {self.admission.reason}"
        if job := self.awaited:
            verb = "is still" if job.ended is None else "ended as"
            return f"{job.label} {verb} {job.state}. {job.reason}".strip()
        return ""

    @property
    def exit_code(self) -> int:
        if self.problem:
            return 1
        return self.review.exit_code(None) if self.review else 0

    def document(self) -> dict[str, object]:
        """The fields of `--format json`."""
        fields = asdict(self.admission)
        return fields | {"job": self.awaited, "review": self.review} if self.awaited else fields


def enqueue(
    config: Config, request: JobRequest, wait: int | None, tell: Callable[[str], None]
) -> Enqueued:
    """`tell` gets a sentence on the queued job, before the wait of up to `wait` seconds."""
    with WatchContext(config) as context:
        admission = admit(context, request)
        job = admission.job
        if job and not admission.refusal:
            posted = "will be posted" if admission.publishes else "will not be posted for you"
            line = f"{admission.status.capitalize()}: {job.label}. Its review {posted}."
            tell(f"{line} {outlook(context, job)}".strip())
        if not (job and wait):
            return Enqueued(admission)
        job = wait_for(context, job.id, wait)
        return Enqueued(admission, job, review_of(context, job))
