"""The one owner of a run: lock, skip, gather, ask the models, recheck, record, publish, announce.

The command line, CI, the watch, its workers, the app and the evaluation all call `run`.

Invariant: a review is recorded before it is posted, and a failure to post does not lose it.
"""

from contextlib import AbstractContextManager, nullcontext
from typing import Literal, NamedTuple, Protocol

from ..agent.model import ModelError
from ..indexer.base.config import Config
from ..indexer.base.errors import UsageError, UserError
from ..indexer.base.events import Listener, ignore
from .change import ReviewRequest
from .history.recording import Recording, subject_of
from .history.store import History
from .pipeline import (
    ReviewSession,
    open_session,
    review_with_models,
    with_checks,
    with_model_context,
)
from .publish.lock import request_lock
from .publish.model import Publication
from .publish.next_round import NextRound
from .publish.runs import publish_new_review, publish_run
from .publish.settings import PublishSettings
from .report import Review
from .reporting.webhook import announce, keep_address_secret

_FORCE_HINT = "To review it anyway, pass --force."


class RunOptions(NamedTuple):
    source: str = "command"  # who asks, for the history
    publish: Literal["no", "dry run", "yes"] = "no"
    force: bool = False  # review a commit again, though a review of it is published
    resume: int | None = None  # a recorded run, of which only publishing and announcing are left
    # Stop after the recheck and give the review back, as a worker does for the watch's run.
    hand_back: bool = False
    earlier: Review | None = None  # with `hand_back`, the last review of the pull request


class RunResult(NamedTuple):
    review: Review
    id: int | None = None  # in the history, if it is recorded
    publication: Publication | None = None  # None if none was asked for, or after `post_error`
    post_error: UserError | None = None  # why it is not posted, or not all of it
    asked_model: bool = False
    model_errors: tuple[ModelError, ...] = ()
    final: bool = True  # False if a supervisor will have it done again


class Supervisor(Protocol):
    """The watch's queue, which has the review made elsewhere and retries a run that fails.

    Because it retries, a supervised review is posted only once it is recorded, and announced only
    once it is posted.
    """

    def review(self, run_id: int, earlier: Review | None) -> RunResult: ...


class FailedAfterAsking(UserError):
    """The review ended in `error`, and a model may have been paid by then."""

    def __init__(self, error: UserError) -> None:
        super().__init__(error)
        self.error = error


def run(
    request: ReviewRequest,
    config: Config,
    listener: Listener = ignore,
    options: RunOptions = RunOptions(),  # noqa: B008
    supervisor: Supervisor | None = None,
) -> RunResult:
    """Review one change. Runs that publish on one pull request take turns, so only one is paid."""
    if options.publish != "no":
        _require_publishable(request)
    keep_address_secret(config)
    if options.hand_back:
        return _review(request, config, listener, options, options.earlier)

    with _locked(request, listener, options):
        if options.resume:
            with History() as history:
                result = RunResult(history.review(options.resume), options.resume)
        else:
            result = _review_and_record(request, config, listener, options, supervisor)
        if options.publish != "no" and result.final:
            result = _publish(result, config, listener, options)

    comes_again = not result.final or (supervisor is not None and result.post_error is not None)
    if options.publish != "dry run" and not comes_again:
        url = result.publication.url if result.publication else ""
        announce(result.review, result.id, url or None, config, listener)
    return result


def publishes(request: ReviewRequest, config: Config) -> bool:
    """Whether the user's config asks for this review to be posted."""
    if request.pull is None or request.head is not None:
        return False
    # The user's file for that repository counts. The repository's own is not even read.
    own = config.for_repository(subject_of(request).repo, lambda _: None)
    return own.section(PublishSettings).publish


def _require_publishable(request: ReviewRequest) -> None:
    if request.pull is None:
        raise UsageError("Only a pull request can be published on. Name one, as in owner/repo#7.")
    if request.head is not None:
        raise UsageError("A replay is never published. Drop --head, or --publish.")


def _locked(
    request: ReviewRequest, listener: Listener, options: RunOptions
) -> AbstractContextManager[None]:
    if options.publish != "yes":
        return nullcontext()
    return request_lock(request, listener)


def _review_and_record(
    request: ReviewRequest,
    config: Config,
    listener: Listener,
    options: RunOptions,
    supervisor: Supervisor | None,
) -> RunResult:
    with Recording(request, listener, options.source) as recording:
        earlier = None if options.force and options.publish != "no" else recording.earlier()
        if supervisor:
            result = supervisor.review(recording.required_id(), earlier)
        else:
            result = _review(request, config, listener, options, earlier)
        recording.finish(result.review)
    return result._replace(id=recording.required_id() if supervisor else recording.id)


def _review(
    request: ReviewRequest,
    config: Config,
    listener: Listener,
    options: RunOptions,
    earlier: Review | None,
) -> RunResult:
    with open_session(request, config, listener) as session:
        try:
            if options.publish == "no":
                session = with_model_context(with_checks(session, listener), listener)
                review, errors = review_with_models(session, listener, earlier)
            else:
                review, errors = _review_next_round(session, listener, options, earlier)
        except UserError as error:
            if options.hand_back and session.models.asked:
                raise FailedAfterAsking(error) from error
            raise
        return RunResult(review, asked_model=session.models.asked, model_errors=errors)


def _review_next_round(
    session: ReviewSession, listener: Listener, options: RunOptions, earlier: Review | None
) -> tuple[Review, tuple[ModelError, ...]]:
    """Review a pull request in the light of what is published on it already."""
    next_round = NextRound(session, listener, writes=options.publish == "yes")
    hint = _FORCE_HINT if options.source == "command" else ""
    if next_round.is_closed and not options.force:
        return next_round.skipped(session, f"The pull request is closed. {hint}"), ()

    # Never skipped: with the same diff, the base may have gained a use of what the change breaks.
    session = with_checks(session, listener)
    if (reason := next_round.already_reviewed()) and not options.force:
        return next_round.checks_only(session, reason, hint), ()

    session = with_model_context(session, listener)
    with next_round.progress() as listen:
        review, errors = review_with_models(session, listen, earlier)
        review = next_round.rechecked(review, session, listen)
    if review.outcome == "failed":
        next_round.show_failure()
    elif review.outcome == "skipped":
        next_round.show_status(review)
    return review, errors


def _publish(
    result: RunResult, config: Config, listener: Listener, options: RunOptions
) -> RunResult:
    dry_run = options.publish == "dry run"
    try:
        if options.resume:
            publication = publish_run(
                options.resume, dry_run=dry_run, listener=listener, config=config
            )
        else:
            publication = publish_new_review(
                result.review,
                result.id,
                again=options.force,
                dry_run=dry_run,
                listener=listener,
                config=config,
            )
    except UserError as error:
        return result._replace(post_error=error)
    return result._replace(publication=publication)
