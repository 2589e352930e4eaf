"""A model that looks again at a stored run: to answer a question, or to triage.

Invariant: it reads the very trees that were reviewed, and what it cites or finds passes the same
checks as in a review.
"""

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from typing import Literal, NamedTuple

from msgspec.structs import replace
from pydantic import BaseModel, Field

from ...agent.model import Answer, Model
from ...agent.redact import redact
from ...agent.settings import ModelSettings
from ...agent.tools.page import clean
from ...agent.tools.toolbox import Toolbox
from ...indexer.base.config import Config
from ...indexer.base.errors import UsageError, UserError
from ...indexer.base.events import Listener, ignore
from ...indexer.base.text import one_line
from ...indexer.git.repository_config import repository_config
from ..findings import DroppedFinding, Finding
from ..gathering.gather import ReviewInput
from ..history.revisions import repository_of, restore_revision
from ..model_review.answers import EvidenceCitation, ReportedFinding
from ..model_review.citations import CitationChecker, clean_model_text
from ..model_review.client import ConversationResult, ModelClient
from ..model_review.models import ReviewModels
from ..model_review.prompt import Prompt
from ..model_review.prompt_blocks import (
    Room,
    fenced,
    in_language,
    instructions,
    join_blocks,
    truncated,
)
from ..model_review.suggestions import check_suggestion, with_suggestion
from ..model_review.verify import excerpts_of
from ..settings import ReviewSettings
from ..source import SourceReader, open_source, with_current_ignore_list
from .state import AnsweredQuestion, FindingEdit, Triage, TriageItem

_AT_ONCE = 6  # findings in one conversation of the agent
_FRAME = 1000  # our own sentences and fences
_LONGEST = 4000  # characters of a question or of the instructions


class QuestionReply(BaseModel):
    answer: str
    findings: list[ReportedFinding] = []
    evidence: list[EvidenceCitation] = []


class AgentDecision(BaseModel):
    finding: str = Field(description="Its label, such as F1")
    reason: str
    action: Literal["select", "dismiss", "defer"]
    title: str = ""
    why: str = ""
    fix: str = ""


class AgentDecisions(BaseModel):
    decisions: list[AgentDecision]


class _AgentSession(NamedTuple):
    inputs: ReviewInput
    source: SourceReader
    model: Model
    client: ModelClient
    config: Config


class TriageAgent:
    def __init__(self, triage: Triage, config: Config) -> None:
        self._triage, self._config = triage, config
        self._models: ReviewModels | None = None
        self._stopped = False

    def stop(self) -> None:
        """From any thread: ends the conversation that is running, and allows no other."""
        self._stopped = True
        if self._models:
            self._models.close()

    def ask(self, item: TriageItem, question: str, listener: Listener = ignore) -> AnsweredQuestion:
        """The answer is saved, and the findings that it brought up join the triage."""
        if not (question := _typed(question, "question")):
            raise UsageError("The question is empty.")
        known = {each.finding.id: each for each in self._triage.items}
        others = "\n".join(one_line(_heading(each)) for each in known.values() if each != item)
        before = join_blocks(
            *(f"Q: {each.question}\nA: {each.answer}" for each in reversed(item.questions))
        )
        with self._session(listener) as session:
            blocks = {"other findings": others, "earlier questions, last first": before}
            prompt = _prompt(session, "question", [item], blocks, f"The question: {question}")
            conversation = session.client.ask(session.model, "triage", prompt, QuestionReply)
            if not (reply := conversation.answer):
                raise UserError(conversation.problem)
            checker = CitationChecker(session.inputs, session.source, conversation.ledger)
            found = {}
            remarks = [conversation.problem] if conversation.problem else []
            for reported in reply.findings:
                result = _checked_finding(reported, item, conversation, checker, session)
                if isinstance(result, DroppedFinding):
                    remarks.append(f"A new finding was dropped: {result.detail}.")
                elif result.id not in known:
                    found[result.id] = result
            evidence = checker.valid_evidence(reply.evidence)
            if len(evidence) < len(reply.evidence):
                remarks.append("The answer cited code that is not there, or that it never read.")
            answer, spent = clean_model_text(reply.answer, _LONGEST), session.client.usages()
        answered = AnsweredQuestion(question, answer, evidence, [*found.values()], remarks, spent)
        self._triage.answered(item, answered)
        return answered

    def decide(self, user_instructions: str, listener: Listener = ignore) -> list[str]:
        """Triage the open findings, and no other. Gives what went wrong."""
        user_instructions, problems = _typed(user_instructions, "text of --instructions"), []
        waiting = [item for item in self._triage.items if item.state == "open"]
        if not waiting:
            return []
        closing_words = (
            f"The user's instructions: {user_instructions}"
            if user_instructions
            else "Decide on each."
        )
        with self._session(listener) as session:
            for start in range(0, len(waiting), _AT_ONCE):
                batch = waiting[start : start + _AT_ONCE]
                prompt = _prompt(session, "triage", batch, {}, closing_words)
                conversation = session.client.ask(
                    session.model, f"triage {batch[0].label}", prompt, AgentDecisions
                )
                if conversation.problem:
                    problems.append(conversation.problem)
                choices = conversation.answer.decisions if conversation.answer else []
                by_number = {each.finding.strip().upper().lstrip("F"): each for each in choices}
                self._triage.reload()  # A person may have decided meanwhile.
                for item in batch:
                    choice = by_number.get(item.label.removeprefix("F"))
                    if choice and self._triage.item(item.finding.id).state == "open":
                        self._apply(item, choice, conversation.model)
        if left := [item.label for item in self._triage.items if item.state == "open"]:
            problems.append(f"The model gave no usable decision on {', '.join(left)}.")
        return list(dict.fromkeys(problems))

    def _apply(self, item: TriageItem, choice: AgentDecision, model: str) -> None:
        triage, was, reason = self._triage, item.finding, clean_model_text(choice.reason, 600)
        title = clean_model_text(choice.title, 200)
        why, fix = clean_model_text(choice.why), clean_model_text(choice.fix)
        if choice.action == "defer":
            triage.defer(item, reason, model)
        elif choice.action == "dismiss":
            if reason:
                triage.dismiss(item, reason, model)
        elif title or why or fix:
            edit = FindingEdit(was.severity, title or was.title, why or was.why, fix or was.fix)
            triage.edit(item, edit, reason, model)
        else:
            triage.select(item, reason, model)

    @contextmanager
    def _session(self, listener: Listener) -> Iterator[_AgentSession]:
        change = self._triage.review.change
        with repository_of(self._triage.run, change, listener) as repository:
            before, after = (
                restore_revision(repository, each, change) for each in change.revisions()
            )
            # The settings in a pull request's head never apply.
            config = repository_config(repository, before if change.pull else after, self._config)
            config = with_current_ignore_list(config, repository, change)
            sealed = change.is_replay
            self._models = models = ReviewModels(config, own_servers=change.insider and not sealed)
            opening = open_source(
                repository, (before, after), config, listener, sealed, change.insider
            )
            with closing(models), opening as source:
                if self._stopped:
                    raise UserError("The reviewer was stopped.")
                if models.empty:
                    raise UserError(
                        "That takes a model. Pass --provider and --model to `revgraph triage`, "
                        "or set both in your config.yml."
                    )
                diffs = repository.diff(before, after)
                level = config.section(ReviewSettings).review.tools
                toolbox = Toolbox(source.head, source.base, diffs, level, packages=source.packages)
                client = ModelClient(toolbox.compacted(), config.section(ModelSettings), listener)
                model = models.model(models.reviewers[0])
                yield _AgentSession(
                    ReviewInput(change, [], [], diffs), source, model, client, config
                )


def _typed(text: str, name: str) -> str:
    if len(text) > _LONGEST:
        raise UsageError(f"The {name} is over {_LONGEST:,} characters. Shorten it.")
    return redact(text).strip()


def _checked_finding(
    reported: ReportedFinding,
    item: TriageItem,
    conversation: ConversationResult[Answer],
    checker: CitationChecker,
    session: _AgentSession,
) -> Finding | DroppedFinding:
    result = checker.finding(reported, item.finding.lens or "general", conversation.model)
    if (
        isinstance(result, DroppedFinding)
        or not session.config.section(ReviewSettings).review.suggestions
    ):
        return result
    result = with_suggestion(result, reported.old_lines, reported.new_lines, session.inputs.diffs)
    return check_suggestion(result, session.source, session.config)


def _prompt(
    session: _AgentSession, job: str, items: Sequence[TriageItem], blocks: dict[str, str], last: str
) -> Prompt:
    options, change = session.config.section(ReviewSettings).review, session.inputs.change
    system = instructions(options.tools, "common", job)
    room = session.model.prompt_room() - len(system) - len(last) - _FRAME
    items = [replace(it, finding=session.source.without_withheld_code(it.finding)) for it in items]
    share = max(room // 2 // len(items), 300)
    parts = [
        *(
            fenced(label, truncated(clean(text), min(max(room // 12, 100), 4000)))
            for label, text in {"intent": change.intent, **blocks}.items()
        ),
        fenced("findings", join_blocks(*(truncated(_described(item), share) for item in items))),
    ]
    rest = Room(room - sum(map(len, parts)))
    near = excerpts_of([item.finding for item in items], session.inputs, session.source)
    hunks = [hunk for hunk in near if rest.take(hunk.text)]
    diff = fenced("diff near the findings", join_blocks(*(hunk.text for hunk in hunks)))
    shown = [read for hunk in hunks for read in hunk.shown]
    return Prompt(system, join_blocks(diff, *parts, in_language(options.language), last), shown)


def _heading(item: TriageItem) -> str:
    finding = item.finding
    place = f"{finding.path}:{finding.line} ({finding.side})"
    return f"{item.label} ({finding.severity}, {finding.category}) at {place}: {finding.title}"


def _described(item: TriageItem) -> str:
    finding = item.finding
    rows = [_heading(item), f"Code: {finding.code}", finding.why, f"Fix: {finding.fix}"]
    rows += [f"Evidence at {at.path}:{at.line} ({at.side}): {at.text}" for at in finding.evidence]
    return "\n".join(clean(one_line(row)) for row in rows)
