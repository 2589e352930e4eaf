"""The stages from a request to a report: open, check, add context, judge. `run.py` drives them.

Invariant: a review is graph-only just when no model was chosen. A model that fails is a failure.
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
from ..graph.impact.model import ChangedSymbol
from ..graph.opening import repository_config
from ..indexer.base.config import Config
from ..indexer.base.errors import UsageError
from ..indexer.base.events import Listener, ignore
from ..indexer.git.transport import RemoteError
from .change import Request, Selection, open_repository, select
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
    source: Source | None  # None if the change is empty
    team: Team
    config: Config  # with the repository's layers
    selection: Selection


@contextmanager
def opened(
    request: Request, config: Config, listener: Listener = ignore, as_for_a_model: bool = False
) -> Iterator[Gathered]:
    """The changed files and the lessons in force. Nothing is parsed yet."""
    with open_repository(request, listener) as repository:
        selection = select(repository, request, listener)
        change = selection.change
        config = repository_config(repository, selection.governing, config)
        if change.pull is None and not request.sealed:
            config = with_list_on_disk(config, repository)
        sealed = request.sealed or change.is_replay
        with closing(Team(config, own_servers=change.insider and not sealed)) as team:
            if team.empty and not as_for_a_model:
                _refuse_idle_flags(config)
            if change.base.tree == change.head.tree:
                dossier = Dossier(change, selection.notes, selection.problems)
                yield Gathered(dossier, None, team, config, selection)
                return
            with open_source(repository, change.revisions(), config, listener, sealed) as source:
                dossier = gather(selection, source)
                lessons, unread = in_force(repository, selection.governing.tree, config)
                dossier = replace(dossier, lessons=lessons, notes=[*dossier.notes, *unread])
                yield Gathered(dossier, source, team, config, selection)


def with_checks(stage: Gathered, listener: Listener, as_for_a_model: bool = False) -> Gathered:
    """With the impact and the graph's findings, unless the model is to work without the graph."""
    if stage.source is None:
        return stage
    for_a_model = as_for_a_model or not stage.team.empty
    if for_a_model and stage.config.section(ReviewSettings).review.tools != "graph":
        return stage._replace(dossier=untraced(stage.dossier))
    return stage._replace(dossier=traced(stage.dossier, stage.source, listener))


def with_model_context(
    stage: Gathered, listener: Listener, as_for_a_model: bool = False
) -> Gathered:
    """With the rules, lenses and conversation, if there is a model to read them."""
    if stage.source is None or (stage.team.empty and not as_for_a_model):
        return stage
    settings = stage.config.section(ReviewSettings)
    dossier = with_context(stage.dossier, stage.selection, stage.source, settings, listener)
    return stage._replace(dossier=taught(dossier, stage.source.head))


def judged(
    stage: Gathered, listener: Listener, earlier: Review | None
) -> tuple[Review, tuple[ModelError, ...]]:
    """The review, and the errors of its models. With `earlier`, only what is new is read again."""
    dossier, source, team, config, _ = stage
    if source is None:
        return concluded(stage, Judgement("skipped")), ()
    if team.empty:
        wanted = config.section(ModelSettings).provider == "none"
        note = NO_MODEL if wanted else f"{NO_MODEL} {_ADD_ONE}"
        return concluded(stage, Judgement("graph-only", notes=[note])), ()
    from .judging.judge import Judge  # loads pydantic

    with suppress(RemoteError):  # Without it `git_log` shows less, and says so.
        source.head.repository.fetch_history(dossier.change.head.commit, _HISTORY)
    judge = Judge(dossier, source, team, config, listener)
    return concluded(stage, judge.judgement(earlier)), judge.model_errors


def _refuse_idle_flags(config: Config) -> None:
    """Whoever asks for a lens must not take a graph-only result for its answer."""
    for flag, key in (("--lens", "review.lenses"), ("--verifier", "review.verifier")):
        if key in config.flags:
            raise UsageError(f"{flag} takes a model, and none is chosen. {_ADD_ONE}")


def concluded(stage: Gathered, judgement: Judgement) -> Review:
    dossier, source, team, config, _ = stage
    dossier = replace(dossier, impact=dossier.whole_impact or dossier.impact)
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
        unconfirmed=[replace(use, text=redact(use.text)) for use in dossier.impact.unconfirmed],
        unanalysed=dossier.impact.unanalysed,
        unread=dossier.impact.unread,
        coverage=judgement.coverage,
        usage=Spending.of(judgement.passes),
        plan=judgement.plan,
        context=judgement.context or dossier.context.reports,
        trail=Trail(diffs, dropped, judgement.exchanges),
    )


def _without_code(changed: ChangedSymbol) -> ChangedSymbol:
    """The graph's copy of a line is not redacted."""
    callers = [replace(use, text="", children=[]) for use in changed.callers]
    possible = [replace(use, text="") for use in changed.possible]
    symbol = replace(changed.symbol, text="")
    return replace(changed, symbol=symbol, callers=callers, possible=possible)
