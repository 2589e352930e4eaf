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
from ...indexer.base.json_text import to_json
from ...indexer.git.address import parse_url
from ..change import ReviewRequest
from ..findings import Severity
from ..forge.ci import CiRunner, TrustPolicy
from ..forge.errors import PermissionDenied
from ..forge.registry import open_forge, pull_url
from ..pipeline import NO_MODEL
from ..report import Review
from ..reporting.code_quality import to_code_quality
from ..reporting.markdown import prose, to_markdown
from ..run import RunOptions, run
from .config import default_branch_config, lacks_key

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


def run_job(runner: CiRunner, options: CiOptions, config: Config, listener: Listener) -> CiResult:
    if runner.code_quality_file:  # A runner may keep its folder, with an earlier job's report.
        runner.code_quality_file.unlink(missing_ok=True)
    try:
        result = _review_and_publish(runner, options, config, listener)
    except UserError as error:
        runner.write_summary(f"## Failed: nothing was reviewed\n\n{prose(redact(str(error)))}\n")
        runner.write_outputs({"outcome": "failed"})
        raise
    if review := result.review:
        runner.write_summary(f"> {prose(result.message)}\n\n{to_markdown(review)}")
        if runner.code_quality_file:
            runner.code_quality_file.write_bytes(to_json(to_code_quality(review)).encode())
        runner.write_outputs(
            {
                "outcome": review.outcome,
                "verdict": review.verdict,
                "score": review.score,
                "findings": len(review.findings),
            }
        )
    else:
        runner.write_summary(f"## Skipped\n\n{prose(result.message)}\n")
        runner.write_outputs({"outcome": "skipped"})
    return result


def _review_and_publish(
    runner: CiRunner, options: CiOptions, config: Config, listener: Listener
) -> CiResult:
    address = parse_url(runner.repository_url)
    assert address, "a runner checks its URL"
    forge = open_forge(address)
    policy = TrustPolicy(options.allow, options.allow_external, forge.can_write)
    trigger = runner.trigger(policy, options.pull)
    if isinstance(trigger, str):
        return CiResult(None, trigger)
    if options.config_path:
        config = default_branch_config(forge, options.config_path, config, listener)
    has_no_key = trigger.without_secrets and lacks_key(config)
    if has_no_key:
        config = config.with_flags({"provider": "none"})

    request = ReviewRequest(pull=pull_url(address, trigger.number))
    result = run(request, config, listener, RunOptions(source="ci", publish="yes"))
    review, publication = result.review, result.publication
    if has_no_key:
        notes = [_NO_KEY if note == NO_MODEL else note for note in review.notes]
        review = replace(review, notes=notes)

    exit_code = review.exit_code(options.fail_on)
    if trigger.without_secrets and isinstance(result.post_error, PermissionDenied):
        message = "Not posted. The forge gives this job a read-only token."
    elif result.post_error:
        message, exit_code = f"Not posted. {result.post_error}", 1
    elif publication and publication.status == "posted":
        message = f"Posted: {publication.url}"
    else:
        message = f"Not posted. {publication.reason if publication else ''}".strip()
    return CiResult(review, message, exit_code)
