"""One review, from a request to a report: gather, then judge. The caller publishes.

Invariant: a review is graph-only just when no model was chosen. A model that fails is a failure.
"""

from collections import Counter
from contextlib import closing, suppress

from msgspec.structs import replace

from ..agent.providers.choose import choose_model
from ..agent.redact import redact
from ..graph.graph import Graph
from ..graph.impact.model import ChangedSymbol
from ..graph.indexing import repository_config
from ..indexer.base.config import Config
from ..indexer.base.events import Event, Listener, ignore
from ..indexer.git.transport import RemoteError
from .change import Request, open_repository, select
from .findings import ranked
from .gather import Dossier, gather
from .report import Judgement, Review, Spending, score, verdict
from .settings import ReviewSettings
from .source import Source

_HISTORY = 200  # commits that `git_log` can show
NO_MODEL = (
    "No model read this change: the graph alone finds broken uses, not wrong logic. To add one, "
    "pass `--provider` and `--model`, as in `--provider ollama --model qwen3-coder`, or set both "
    "in your config.yml. `revgraph doctor` shows which providers are ready."
)


def run_review(request: Request, config: Config, listener: Listener = ignore) -> Review:
    with open_repository(request, listener) as repository:
        selection = select(repository, request, listener)
        change = selection.change
        config = repository_config(repository, selection.governing, config)
        model = choose_model(config, own_servers=change.pull is None or change.pull.insider)
        if change.base.tree == change.head.tree:
            dossier = Dossier(change, selection.notes, selection.problems)
            return conclude(dossier, Judgement("skipped"))
        base, head = (Graph(repository, each, config, listener) for each in change.revisions())
        with closing(base), closing(head):
            source = Source(base, head)
            tracing = Event("impact", "Tracing the change through the graph")
            listener(tracing)
            dossier = gather(selection, source, config.section(ReviewSettings).review)
            listener(tracing._replace(finished=True))
            if model is None:
                return conclude(dossier, Judgement("graph-only", notes=[NO_MODEL]))
            from .judge import Judge  # loads pydantic

            with suppress(RemoteError):  # Without it `git_log` shows less, and says so.
                repository.fetch_history(change.head.commit, _HISTORY)
            with closing(model):
                judge = Judge(dossier, source, model, config, listener)
                return conclude(dossier, judge.judgement())


def conclude(dossier: Dossier, judgement: Judgement) -> Review:
    outcome = judgement.outcome
    if outcome == "complete" and dossier.problems:
        outcome = "partial"
    findings = ranked([*dossier.findings, *judgement.findings])
    return Review(
        outcome=outcome,
        verdict=verdict(outcome, findings),
        score=score(outcome, findings),
        summary=judgement.summary,
        problems=[redact(problem) for problem in (*dossier.problems, *judgement.problems)],
        notes=[*dossier.notes, *judgement.notes],
        change=dossier.change,
        findings=findings,
        dropped=dict(Counter(each.reason for each in judgement.dropped)),
        files=dossier.files,
        impact=[_without_code(changed) for changed in dossier.impact.symbols],
        coverage=judgement.coverage,
        usage=Spending.of(judgement.passes),
    )


def _without_code(changed: ChangedSymbol) -> ChangedSymbol:
    """The graph's copy of a line is not redacted."""
    callers = [replace(use, text="", children=[]) for use in changed.callers]
    return replace(changed, symbol=replace(changed.symbol, text=""), callers=callers)
