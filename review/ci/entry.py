"""One job: read the event, review, publish, and report to the runner.

Invariant: the job summary always says what happened. A review that could not be posted fails the
job, unless the forge is known to give that job a read-only token.
"""

from collections.abc import Collection
from typing import NamedTuple

from msgspec.structs import replace

from ...agent.redact import redact
from ...indexer.base.config import Config
from ...indexer.base.errors import UserError
from ...indexer.base.events import Listener
from ..change import ReviewRequest
from ..findings import Severity
from ..forge.errors import PermissionDenied
from ..pipeline import NO_MODEL
from ..report import Review
from ..reporting.markdown import prose, to_markdown
from ..run import RunOptions, run
from .events import Admission, wanted
from .job import Job, lacks_key

_NO_KEY = (
    "No model read this change, as the forge gives this job no secrets: the graph alone finds "
    "broken uses, not wrong logic. A collaborator's `/revgraph review` comment brings the model."
)


class CiOptions(NamedTuple):
    config_path: str = ""
    pull: str = ""
    allow: Collection[str] = ()
    allow_external: bool = False
    fail_on: Severity | None = None


class CiResult(NamedTuple):
    review: Review | None
    message: str  # on the post, or on why there is no review
    exit_code: int = 0


def run_job(options: CiOptions, config: Config, listener: Listener) -> CiResult:
    job = Job()
    try:
        result = _result(job, options, config, listener)
    except UserError as error:
        job.summarise(f"## Failed: nothing was reviewed\n\n{prose(redact(str(error)))}\n")
        job.output({"outcome": "failed"})
        raise
    if review := result.review:
        job.summarise(f"> {prose(result.message)}\n\n{to_markdown(review)}")
        values = {"verdict": review.verdict, "score": review.score}
        job.output({"outcome": review.outcome, **values, "findings": len(review.findings)})
    else:
        job.summarise(f"## Skipped\n\n{prose(result.message)}\n")
        job.output({"outcome": "skipped"})
    return result


def _result(job: Job, options: CiOptions, config: Config, listener: Listener) -> CiResult:
    admission = Admission(options.allow, options.allow_external, job.forge.can_write)
    asked = wanted(*job.event(), admission, options.pull)
    if isinstance(asked, str):
        return CiResult(None, asked)
    if options.config_path:
        config = job.config(options.config_path, config, listener)
    if keyless := asked.without_secrets and lacks_key(config):
        config = config.with_flags({"provider": "none"})
    request = ReviewRequest(pull=f"{job.page}/pull/{asked.number}")
    result = run(request, config, listener, RunOptions(source="ci", publish="yes"))
    review, publication, error = result.review, result.publication, result.post_error
    if keyless:
        review = replace(review, notes=[_NO_KEY if n == NO_MODEL else n for n in review.notes])
    url = publication.url if publication and publication.status == "posted" else None
    exit_code = review.exit_code(options.fail_on)
    if error:
        expected = asked.without_secrets and isinstance(error, PermissionDenied)
        why = "The forge gives this job a read-only token." if expected else str(error)
        return CiResult(review, f"Not posted. {why}", exit_code if expected else 1)
    reason = publication.reason if publication else ""
    return CiResult(review, f"Posted: {url}" if url else f"Not posted. {reason}".strip(), exit_code)
