"""Post a recorded run: apply its triage, and note in the history what was posted."""

from collections.abc import Sequence

from ...indexer.base.config import Config
from ...indexer.base.errors import UserError
from ...indexer.base.events import Listener, ignore
from ..findings import Finding
from ..forge.errors import ForgeError
from ..forge.model import ReviewEvent
from ..forge.registry import forge_of
from ..history.recording import with_history
from ..history.store import History
from ..report import Review
from ..triage.state import Triage, TriageItem, left_undecided
from .model import Publication
from .posting import publish
from .progress import show_failure
from .status import CommitStatus


def publish_new_review(
    review: Review,
    run: int | None,
    *,
    again: bool,
    dry_run: bool,
    listener: Listener,
    config: Config,
) -> Publication:
    """Post a review that has just been made. It is posted even if the history cannot be used."""
    dismissed = None
    if run:
        dismissed = with_history(
            lambda h: _dismissed(h, run), listener, "Findings dismissed in triage may be posted."
        )
    try:
        publication = publish(
            review,
            dismissed=dismissed or (),
            again=again,
            dry_run=dry_run,
            listener=listener,
            config=config,
        )
    except UserError as error:
        pull = review.change.pull
        if pull and not dry_run and not isinstance(error, ForgeError):
            forge = forge_of(pull)
            show_failure(forge, pull)
            CommitStatus(forge, pull, config, listener).show_failure(review.outcome != "graph-only")
        raise
    if run:
        with_history(lambda history: _note(history, run, publication), listener, "It is posted.")
    return publication


def publish_run(
    run: int,
    *,
    selected: Sequence[Finding] | None = None,
    event: ReviewEvent = "comment",
    force: bool = False,
    dry_run: bool = False,
    listener: Listener = ignore,
    config: Config | None = None,
) -> Publication:
    """Post a run of the history as it was stored, or as triage left it. No model is called."""
    with History() as history:
        review = history.review(run)
        if review.outcome == "failed":
            raise UserError(f"Run {run} has nothing to post: it failed. Review again.")
        if review.outcome == "skipped":
            raise UserError(f"Run {run} has nothing to post: it was skipped. Pick another.")
        items = Triage(history, run).items
        if selected is None and history.decisions(run):
            kept = {each.id for each in review.findings}
            selected = [
                each.finding
                for each in items
                if each.state == "selected" or (each.finding.id in kept and each.state == "open")
            ]
        if selected is not None:
            review = _with_undecided(review, items, selected)
        publication = publish(
            review,
            selected=selected,
            dismissed=_dismissed(history, run) if selected is None else (),
            event=event,
            force=force,
            dry_run=dry_run,
            listener=listener,
            config=config,
        )
        _note(history, run, publication)
    return publication


def _with_undecided(
    review: Review, items: Sequence[TriageItem], selected: Sequence[Finding]
) -> Review:
    """A finding that is neither posted nor dismissed keeps the post from being clean."""
    posted = {each.id for each in selected}
    undecided = [each for each in items if each.pending and each.kind == "findings"]
    count = sum(each.finding.id not in posted for each in undecided)
    return left_undecided(review, count) if count else review


def _dismissed(history: History, run: int) -> set[str]:
    """Also in the triage of an earlier run on the pull request."""
    return {each.finding.id for each in Triage(history, run).items if each.state == "dismissed"}


def _note(history: History, run: int, publication: Publication) -> None:
    if publication.is_posted:
        history.mark_published(run, publication.url, publication.numbers, publication.fixed)
