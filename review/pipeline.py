"""One review, from a request to a report: gather, then judge. The caller publishes.

Invariant: a review is graph-only just when no model was chosen. A model that fails is a failure.
"""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from typing import NamedTuple

from msgspec.structs import replace

from ..agent.providers.settings import ModelSettings
from ..agent.redact import redact
from ..graph.impact.model import ChangedSymbol
from ..graph.opening import repository_config
from ..indexer.base.config import Config
from ..indexer.base.errors import UsageError
from ..indexer.base.events import Listener, ignore
from ..indexer.git.transport import RemoteError
from .change import Request, open_repository, select
from .files import fingerprint
from .gathering.gather import Dossier, gather, traced, untraced, with_context
from .judging.cut import sort_out
from .judging.team import Team
from .learning.applying import applied, in_force, taught
from .report import Judgement, Review, Spending, Trail, score, verdict
from .settings import ReviewSettings
from .source import Source, open_source

_HISTORY = 200  # commits that `git_log` can show
NO_MODEL = "No model read this change: the graph alone finds broken uses, not wrong logic."
_ADD_ONE = (
    "To add one, pass `--provider` and `--model`, as in `--provider ollama --model qwen3-coder`, "
    "or set both in your config.yml. `revgraph doctor` shows which providers are ready."
)


class Gathered(NamedTuple):
    dossier: Dossier
    source: Source | None  # None if the change is empty, or only listed
    team: Team
    config: Config  # with the repository's layers


def run_review(
    request: Request, config: Config, listener: Listener = ignore, earlier: Review | None = None
) -> Review:
    """With the `earlier` review of the same pull request, only what is new is read again."""
    with gathered(request, config, listener) as stage:
        return judged(stage, listener, earlier)


def judged(stage: Gathered, listener: Listener, earlier: Review | None) -> Review:
    dossier, source, team, config = stage
    if source is None:
        return concluded(stage, Judgement("skipped"))
    if team.empty:
        wanted = config.section(ModelSettings).provider == "none"
        note = NO_MODEL if wanted else f"{NO_MODEL} {_ADD_ONE}"
        return concluded(stage, Judgement("graph-only", notes=[note]))
    from .judging.judge import Judge  # loads pydantic

    with suppress(RemoteError):  # Without it `git_log` shows less, and says so.
        source.head.repository.fetch_history(dossier.change.head.commit, _HISTORY)
    return concluded(stage, Judge(dossier, source, team, config, listener).judgement(earlier))


@contextmanager
def gathered(
    request: Request, config: Config, listener: Listener = ignore, as_for_a_model: bool = False
) -> Iterator[Gathered]:
    with listed(request, config, listener, as_for_a_model) as (_, complete):
        yield complete(True)


@contextmanager
def listed(
    request: Request, config: Config, listener: Listener = ignore, as_for_a_model: bool = False
) -> Iterator[tuple[Gathered, Callable[[bool], Gathered]]]:
    """Just the changed files, and a function that adds the rest, with the impact if told to."""
    with open_repository(request, listener) as repository:
        selection = select(repository, request, listener)
        change = selection.change
        config = repository_config(repository, selection.governing, config)
        settings = config.section(ReviewSettings)
        sealed = request.sealed or change.is_replay
        with closing(Team(config, own_servers=change.insider and not sealed)) as team:
            asking = as_for_a_model or not team.empty
            if not asking:
                _refuse_idle_flags(config)
            if change.base.tree == change.head.tree:
                dossier = Dossier(change, selection.notes, selection.problems)
                yield (empty := Gathered(dossier, None, team, config)), lambda _: empty
                return
            with open_source(repository, change.revisions(), config, listener, sealed) as source:
                files = gather(selection, source, settings.review)

                def complete(with_impact: bool) -> Gathered:
                    wanted = with_impact and (settings.review.tools == "graph" or not asking)
                    dossier = traced(files, source, listener) if wanted else untraced(files)
                    lessons, unread = in_force(repository, selection.governing.tree, config)
                    dossier = replace(dossier, lessons=lessons, notes=[*dossier.notes, *unread])
                    if asking:
                        dossier = with_context(dossier, selection, source, settings, listener)
                        dossier = taught(dossier, source.head)
                    return Gathered(dossier, source, team, config)

                yield Gathered(files, None, team, config), complete


def _refuse_idle_flags(config: Config) -> None:
    """Whoever asks for a lens must not take a graph-only result for its answer."""
    for flag, key in (("--lens", "review.lenses"), ("--verifier", "review.verifier")):
        if key in config.flags:
            raise UsageError(f"{flag} takes a model, and none is chosen. {_ADD_ONE}")


def concluded(stage: Gathered, judgement: Judgement) -> Review:
    dossier, source, team, config = stage
    kept = sort_out(
        [*dossier.findings, *judgement.findings],
        config.section(ReviewSettings).review,
        dossier.quiet_lenses,
        len(team.reviewers),
    )
    grave = {each.id for each in judgement.findings if each.severity == "P0"}
    kept, hidden = applied(dossier.lessons, kept, grave)
    outcome = judgement.outcome
    if outcome == "skipped" and kept.findings:  # The graph's, in files that no model is sent.
        outcome = "complete"
    if outcome == "complete" and dossier.problems:
        outcome = "partial"
    dropped = [*judgement.dropped, *kept.dropped]
    sent = {file.path for file in dossier.sent}
    diffs = [source.redacted(diff) for diff in dossier.diffs if source and diff.path in sent]
    summaries = judgement.file_summaries
    return Review(
        outcome=outcome,
        verdict=verdict(outcome, kept.findings),
        score=score(outcome, kept.findings),
        summary=judgement.summary,
        problems=[redact(problem) for problem in (*dossier.problems, *judgement.problems)],
        notes=[redact(note) for note in (*dossier.notes, *judgement.notes)],
        change=dossier.change,
        fingerprint=fingerprint(dossier.files),
        findings=kept.findings,
        worth_checking=kept.worth_checking,
        debt=kept.debt,
        improvements=kept.improvements,
        claims=judgement.claims,
        dropped=dict(Counter(each.reason for each in dropped)),
        hidden=hidden,
        files=[replace(file, summary=summaries.get(file.path, "")) for file in dossier.files],
        impact=[_without_code(changed) for changed in dossier.impact.symbols],
        coverage=judgement.coverage,
        usage=Spending.of(judgement.passes),
        plan=judgement.plan,
        context=judgement.context or dossier.context.reports,
        trail=Trail(diffs, dropped, judgement.exchanges),
    )


def _without_code(changed: ChangedSymbol) -> ChangedSymbol:
    """The graph's copy of a line is not redacted."""
    callers = [replace(use, text="", children=[]) for use in changed.callers]
    return replace(changed, symbol=replace(changed.symbol, text=""), callers=callers)
