"""The settings and rules that a review would use, and its prompts. No model is asked."""

import json
from typing import Any

from msgspec import Struct

from ..agent.loop.answer import schema_of
from ..agent.redact import redact
from ..agent.tools.withholding import withheld_by
from ..indexer.base.config import Config
from ..indexer.base.events import Listener, ignore
from ..indexer.base.masking import masked_setting
from ..indexer.git.repository import Repository
from ..indexer.git.repository_config import repository_config
from .change import ReviewRequest, ignored_settings
from .documents import DocumentStore
from .files import NOTHING_TO_SEND
from .gathering.context import Passage, project_context
from .gathering.lens import Lens, load_lenses
from .model_review.sizing import RISKS
from .report import PlannedPass, Size, SourceReport
from .settings import ReviewSettings, RiskCategory


class EffectiveSetting(Struct):
    key: str
    value: Any
    source: str


class Rulebook(Struct):
    repo: str
    settings: list[EffectiveSetting]
    rules: list[Passage]
    guides: list[Passage]
    lenses: list[Lens]
    risks: dict[str, RiskCategory]
    unread: list[str]


class PassPreview(Struct):
    plan: PlannedPass
    system: str
    prompt: str
    tools: list[str]
    characters: int  # with the descriptions of the tools and of the answer


class Preview(Struct):
    size: Size | None = None
    reasons: list[str] = []
    passes: list[PassPreview] = []
    context: list[SourceReport] = []
    problems: list[str] = []
    notes: list[str] = []


def rulebook(
    repo: str | None,
    ref: str | None,
    paths: list[str],
    config: Config,
    listener: Listener = ignore,
    fetch: bool | None = None,
) -> Rulebook:
    """With `paths`, only the rules and guides that hold for one of them."""
    with Repository.open(repo, listener) as repository:
        revision = repository.revision(ref, fetch)
        config = repository_config(repository, revision, config)
        settings = config.section(ReviewSettings)
        store = DocumentStore(repository, revision.tree, withheld_by(config))
        context = project_context(store, settings.context, paths or None)
        unread = [line for report in context.reports for line in report.unread]
        return Rulebook(
            repo=repository.name,
            settings=effective(config),
            rules=context.of("rules"),
            guides=context.of("guides"),
            lenses=list(load_lenses(store, settings.review).values()),
            risks=RISKS | settings.review.risks,
            unread=unread + (ignored_settings(repository, revision) if ref is None else []),
        )


def effective(config: Config) -> list[EffectiveSetting]:
    return [
        EffectiveSetting(key, _redacted(masked_setting(key, value)), source)
        for key, value, source in config.effective()
    ]


def preview(request: ReviewRequest, config: Config, listener: Listener = ignore) -> Preview:
    # These load pydantic and the providers, which `revgraph rules` does not need.
    from .model_review.answers import ReviewAnswer
    from .model_review.client import toolbox_for
    from .model_review.plan import Planner
    from .model_review.slices import DiffSlicer
    from .pipeline import open_session, with_checks, with_model_context

    with open_session(request, config, listener, as_for_a_model=True) as session:
        session = with_checks(session, listener, as_for_a_model=True)
        session = with_model_context(session, listener, as_for_a_model=True)
        inputs, source = session.inputs, session.source
        if source is None:
            return Preview(notes=inputs.notes)
        settings = session.config.section(ReviewSettings)
        planner = Planner(inputs, source, session.models, settings, DiffSlicer(inputs, source))
        plan = planner.plan(inputs.sent)
        tools = toolbox_for(inputs, source, settings.review.tools).specs
        tool_names = [tool.name for tool in tools]
        schema_size = len(json.dumps([tools, schema_of(ReviewAnswer)]))
        passes = []
        for step in plan.passes:
            prompt = step.prompt()
            passes.append(
                PassPreview(
                    plan=planner.described(step),
                    system=prompt.system,
                    prompt=prompt.text,
                    tools=tool_names,
                    characters=prompt.size + schema_size,
                )
            )
        notes = [f"{path} would not be reviewed: {why}." for path, why in plan.unreviewed.items()]
        if not (passes or notes or plan.problems):
            notes.append(NOTHING_TO_SEND)
        if settings.review.brief or settings.review.choose_lenses:
            notes.append("A model would first write the brief or choose lenses; that is not shown.")
        cut = (each for step in plan.passes for each in step.prompts.cut_passages(step.paths))
        return Preview(
            size=plan.size,
            reasons=plan.reasons,
            passes=passes,
            context=inputs.context.with_cuts(cut),
            problems=[redact(problem) for problem in (*inputs.problems, *plan.problems)],
            notes=inputs.notes + notes,
        )


def _redacted(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _redacted(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_redacted(item) for item in value]
    return redact(value) if isinstance(value, str) else value
