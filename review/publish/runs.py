"""Whole runs, for the command line, CI, the watch and the app: review, record and publish."""

from collections.abc import Sequence
from contextlib import ExitStack, nullcontext
from typing import NamedTuple

from msgspec.structs import replace

from ...indexer.base.config import Config
from ...indexer.base.errors import UsageError, UserError
from ...indexer.base.events import Listener, ignore
from ..change import Request, open_repository
from ..files import fingerprint
from ..findings import Finding, ranked
from ..forge.connect import forge_of, open_forge
from ..forge.errors import ForgeError
from ..forge.model import ReviewEvent
from ..forge.pulls import parse_pull
from ..history.recording import Recording
from ..history.store import History
from ..pipeline import concluded, judged, listed
from ..report import Judgement, Review, score, verdict
from ..triage.triage import Triage
from .matching import matched
from .model import Publication
from .posting import publish, pull_lock, reason_to_skip
from .progress import live, show_failure
from .record import Record
from .settings import PublishSettings
from .settle import settle

FORCE_HINT = "To review it anyway, pass --force."


class Delivery(NamedTuple):
    review: Review
    run: int | None  # its id in the history, if it is saved
    publication: Publication | None  # None after an `error`
    error: UserError | None  # why it is not posted, or not all of it


def review_and_publish(
    request: Request,
    config: Config,
    listener: Listener = ignore,
    source: str = "command",
    force: bool = False,
    dry_run: bool = False,
) -> Delivery:
    """A second run on the pull request waits for this one, and then has nothing to pay for.

    `force` reviews a commit again. A failure to post is returned, so that the review is not lost.
    """
    if request.pull is None:
        raise UsageError("Only a pull request can be published on. Name one, as in owner/repo#7.")
    if request.head is not None:
        raise UsageError("A replay is never published. Drop --head, or --publish.")
    with Recording(request, listener, source) as recording, ExitStack() as held:
        with open_repository(request, ignore) as repository:
            if repository.address and not dry_run:
                number = parse_pull(request.pull).number
                held.enter_context(pull_lock(open_forge(repository.address), number, listener))
        earlier = None if force else recording.earlier()
        hint = FORCE_HINT if source == "command" else ""
        review = review_if_due(request, config, listener, earlier, force, not dry_run, hint)
        recording.finish(review)
        pull = review.change.pull
        assert pull
        run = recording.id
        dismissed = run and recording.attempt(lambda h: _dismissed(h, run), "Triage is not heeded.")
        try:
            publication = publish(
                review, dismissed=dismissed or (), again=force, dry_run=dry_run, listener=listener
            )
        except UserError as error:
            if not dry_run and not isinstance(error, ForgeError):
                show_failure(forge_of(pull), pull)
            return Delivery(review, recording.id, None, error)
        if run:
            recording.attempt(lambda history: _note(history, run, publication), "It is posted.")
        return Delivery(review, recording.id, publication, None)


def review_if_due(
    request: Request,
    config: Config,
    listener: Listener = ignore,
    earlier: Review | None = None,
    force: bool = False,
    writes: bool = False,
    hint: str = "",
) -> Review:
    """A review of a pull request with its `rechecks`, ready for `publish`, or else a skip.

    With `writes` it also shows progress, and finishes what a killed run left undone.
    `hint` follows the reason for a skip.
    """
    with listed(request, config, listener) as (stage, complete):
        pull, options = stage.dossier.change.pull, stage.config.section(PublishSettings).publishing
        assert pull, "the request names a pull request"
        forge = forge_of(pull)
        record = Record.read(forge, pull)
        same = fingerprint(stage.dossier.files)
        if not force and (reason := reason_to_skip(record, pull, same, not stage.team.empty)):
            if writes and record.rounds:
                settle(forge, pull, record, listener)
            review = concluded(stage, Judgement("skipped"))
            # What is still open still counts, or running a job again would turn it green.
            found = ranked(each.finding for each in record.findings if each.stands)
            notes = [f"{reason} {hint}".strip()]
            return replace(review, notes=notes, findings=found, verdict=verdict("skipped", found))
        stage = complete(True)
        shown = (
            live(forge, pull, listener) if writes and options.progress else nullcontext(listener)
        )
        failed = True
        try:
            with shown as listen:
                review = judged(stage, listen, earlier)
                if options.recheck and record.findings:
                    from .recheck import rechecked  # loads pydantic

                    review = rechecked(review, stage, record, listen)
            failed = review.outcome == "failed"
            return _with_open(review, record)
        finally:
            if failed and writes:
                show_failure(forge, pull)


def _with_open(review: Review, record: Record) -> Review:
    """A published finding counts until it is fixed or resolved, though no model told it again."""
    listed = [*review.findings, *review.worth_checking, *review.debt, *review.improvements]
    settled = {each.number for each in matched(listed, review, record).values()}
    settled |= {each.number for each in review.rechecks if each.fixed}
    left = [each.finding for each in record.findings if each.stands and each.number not in settled]
    found = ranked([*review.findings, *(replace(each, carried=True) for each in left)])
    rated = {"verdict": verdict(review.outcome, found), "score": score(review.outcome, found)}
    return replace(review, findings=found, **rated)


def publish_run(
    run: int,
    *,
    selected: Sequence[Finding] | None = None,
    event: ReviewEvent = "comment",
    force: bool = False,
    dry_run: bool = False,
    listener: Listener = ignore,
) -> Publication:
    """Post a run of the history as it was stored, or as triage left it. No model is called."""
    with History() as history:
        review = history.review(run)
        if review.outcome in ("failed", "skipped"):
            raise UserError(f"Run {run} has nothing to post: it {_ENDED[review.outcome]}.")
        if selected is None and history.decisions(run):
            items = Triage(history, run).items
            kept = {each.id for each in review.findings}
            selected = [
                each.finding
                for each in items
                if each.state == "selected" or (each.finding.id in kept and each.state == "open")
            ]
        publication = publish(
            review,
            selected=selected,
            dismissed=_dismissed(history, run) if selected is None else (),
            event=event,
            force=force,
            dry_run=dry_run,
            listener=listener,
        )
        _note(history, run, publication)
    return publication


_ENDED = {"failed": "failed. Review again", "skipped": "was skipped. Pick another"}


def _dismissed(history: History, run: int) -> set[str]:
    """Also in the triage of an earlier run on the pull request."""
    return {each.finding.id for each in Triage(history, run).items if each.state == "dismissed"}


def _note(history: History, run: int, publication: Publication) -> None:
    if publication.is_posted:
        history.mark_published(run, publication.url, publication.numbers)
