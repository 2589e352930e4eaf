"""The steps from a request to a review: open, run the graph checks, add context, ask the models.

`run.py` drives them.

Invariant: a review is graph-only only if no model was chosen. A model that fails is a failure.
"""

from collections import Counter
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from typing import NamedTuple

from msgspec.structs import replace

from ..agent.model import ModelError
from ..agent.redact import redact
from ..agent.settings import ModelSettings
from ..agent.tools.withholding import with_list_on_disk
from ..graph.impact.model import ChangedSymbol, Unconfirmed
from ..indexer.base.config import Config
from ..indexer.base.errors import UsageError
from ..indexer.base.events import Listener, ignore
from ..indexer.git.repository_config import repository_config
from ..indexer.git.transport import RemoteError
from .change import ResolvedChange, ReviewRequest, open_repository, resolve_change
from .files import fingerprint
from .gathering.gather import ReviewInput, gather, with_context, with_impact, without_impact
from .gathering.lesson_hints import with_lesson_hints
from .gathering.reach import reach_of
from .lessons.applying import apply_lessons, lessons_in_force
from .model_review.models import ReviewModels
from .report import ModelResult, Review, ReviewUsage, Trail, score, verdict
from .settings import ReviewSettings
from .source import SourceReader, open_source
from .thresholds import apply_thresholds

_HISTORY = 200  # commits that `git_log` can show
NO_MODEL = "No model read this change: the graph alone finds broken uses, not wrong logic."
_ADD_ONE = (
    "To add one, pass `--provider` and `--model`, as in `--provider ollama --model qwen3-coder`, "
    "or set both in your config.yml. `revgraph doctor` shows which providers are ready."
)


class ReviewSession(NamedTuple):
    """A review in progress: what is gathered so far, and the open graphs and models."""

    inputs: ReviewInput
    source: SourceReader | None  # None if the change is empty
    models: ReviewModels
    config: Config  # with the repository's layers
    resolved: ResolvedChange


@contextmanager
def open_session(
    request: ReviewRequest,
    config: Config,
    listener: Listener = ignore,
    as_for_a_model: bool = False,
) -> Iterator[ReviewSession]:
    """Find the changed files and the lessons in force. Nothing is parsed yet.

    `as_for_a_model` is for a preview, which shows what a model would get even if none is chosen.
    """
    with open_repository(request, listener) as repository:
        resolved = resolve_change(repository, request, listener)
        change = resolved.change
        config = repository_config(repository, resolved.config_revision, config)
        if change.pull is None and not request.sealed:
            config = with_list_on_disk(config, repository)
        sealed = request.sealed or change.is_replay
        with closing(ReviewModels(config, own_servers=change.insider and not sealed)) as models:
            if models.empty and not as_for_a_model:
                _refuse_idle_flags(config)
            if change.base.tree == change.head.tree:
                inputs = ReviewInput(change, resolved.notes, resolved.problems)
                yield ReviewSession(inputs, None, models, config, resolved)
                return
            revisions, is_trusted = change.revisions(), change.insider
            with open_source(repository, revisions, config, listener, sealed, is_trusted) as source:
                inputs = gather(resolved, source)
                lessons, unread = lessons_in_force(
                    repository, resolved.config_revision.tree, config
                )
                inputs = replace(inputs, lessons=lessons, notes=[*inputs.notes, *unread])
                yield ReviewSession(inputs, source, models, config, resolved)


def with_checks(
    session: ReviewSession, listener: Listener, as_for_a_model: bool = False
) -> ReviewSession:
    """Add the impact and the graph's findings, unless the model is to work without the graph."""
    if session.source is None:
        return session
    for_a_model = as_for_a_model or not session.models.empty
    if for_a_model and session.config.section(ReviewSettings).review.tools != "graph":
        return session._replace(inputs=without_impact(session.inputs))
    inputs = with_impact(session.inputs, session.resolved, session.source, listener)
    return session._replace(inputs=inputs)


def with_model_context(
    session: ReviewSession, listener: Listener, as_for_a_model: bool = False
) -> ReviewSession:
    """Add the rules, lenses and conversation, if there is a model to read them."""
    if session.source is None or (session.models.empty and not as_for_a_model):
        return session
    settings = session.config.section(ReviewSettings)
    inputs = with_context(session.inputs, session.resolved, session.source, settings, listener)
    return session._replace(inputs=with_lesson_hints(inputs, session.source.head))


def review_with_models(
    session: ReviewSession, listener: Listener, earlier: Review | None
) -> tuple[Review, tuple[ModelError, ...]]:
    """The review, and the errors of its models. With `earlier`, only what is new is read again."""
    source, models, config = session.source, session.models, session.config
    if source is None:
        return build_review(session, ModelResult("skipped")), ()
    if models.empty:
        wanted = config.section(ModelSettings).provider == "none"
        note = NO_MODEL if wanted else f"{NO_MODEL} {_ADD_ONE}"
        return build_review(session, ModelResult("graph-only", notes=[note])), ()
    from .model_review.reviewer import ModelReviewer  # loads pydantic

    with suppress(RemoteError):  # Without it `git_log` shows less, and says so.
        source.head.repository.fetch_history(session.inputs.change.head.commit, _HISTORY)
    reviewer = ModelReviewer(session.inputs, source, models, config, listener)
    return build_review(session, reviewer.review(earlier)), reviewer.model_errors


def _refuse_idle_flags(config: Config) -> None:
    """A user who asks for a lens must not mistake a graph-only result for the answer."""
    for flag, key in (("--lens", "review.lenses"), ("--verifier", "review.verifier")):
        if key in config.flags:
            raise UsageError(f"{flag} takes a model, and none is chosen. {_ADD_ONE}")


def build_review(session: ReviewSession, model_result: ModelResult) -> Review:
    inputs, source, models, config = session.inputs, session.source, session.models, session.config
    inputs = replace(inputs, impact=inputs.whole_impact or inputs.impact)
    kept = apply_thresholds(
        [*inputs.findings, *model_result.findings],
        config.section(ReviewSettings).review,
        inputs.quiet_lenses,
        len(models.reviewers),
    )
    protected = {each.id for each in model_result.findings if each.severity == "P0"}
    kept, hidden = apply_lessons(inputs.lessons, kept, protected)
    outcome = model_result.outcome
    if outcome == "skipped" and kept.findings:  # The graph's, in files that no model is sent.
        outcome = "complete"
    if outcome == "complete" and inputs.problems:
        outcome = "partial"
    dropped = [*model_result.dropped, *kept.dropped]
    sent = {file.path for file in inputs.sent}
    diffs = [source.redacted(diff) for diff in inputs.diffs if source and diff.path in sent]
    summaries = model_result.file_summaries
    return Review(
        outcome=outcome,
        verdict=verdict(outcome, kept.findings),
        score=score(outcome, kept.findings),
        summary=model_result.summary,
        problems=[redact(problem) for problem in (*inputs.problems, *model_result.problems)],
        notes=[redact(note) for note in (*inputs.notes, *model_result.notes)],
        change=inputs.change,
        fingerprint=fingerprint(inputs.files),
        findings=kept.findings,
        worth_checking=kept.worth_checking,
        debt=kept.debt,
        improvements=kept.improvements,
        claims=model_result.claims,
        dropped=dict(Counter(each.reason for each in dropped)),
        hidden=hidden,
        files=[replace(file, summary=summaries.get(file.path, "")) for file in inputs.files],
        impact=[_without_code(changed) for changed in inputs.impact.symbols],
        reach=reach_of(inputs.change, inputs.impact, source),
        unconfirmed=[_redacted(use) for use in inputs.impact.unconfirmed],
        unanalysed=[replace(each, reason=redact(each.reason)) for each in inputs.impact.unanalysed],
        unread=inputs.impact.unread,
        coverage=model_result.coverage,
        usage=ReviewUsage.of(model_result.passes),
        plan=model_result.plan,
        context=model_result.context or inputs.context.reports,
        trail=Trail(diffs, dropped, model_result.exchanges),
    )


def _redacted(use: Unconfirmed) -> Unconfirmed:
    """Its symbol may be a string from the code, which its reason then quotes."""
    return replace(use, text=redact(use.text), symbol=redact(use.symbol), reason=redact(use.reason))


def _without_code(changed: ChangedSymbol) -> ChangedSymbol:
    """The graph's copies of source lines are not redacted, so they stay out of the review."""
    callers = [replace(use, text="", children=[]) for use in changed.callers]
    possible = [replace(use, text="") for use in changed.possible]
    symbol = replace(changed.symbol, text="")
    return replace(changed, symbol=symbol, callers=callers, possible=possible)
