"""Have a model answer one question in a thread.

Invariant: an answer that upholds or withdraws a finding cites lines that the model was shown, and
all of it is posted as inert text.
"""

from typing import Literal

from pydantic import BaseModel, Field

from ...agent.model import ModelError
from ...agent.settings import ModelSettings
from ...agent.tools.page import clean
from ...indexer.base.errors import UserError
from ...indexer.base.events import Listener
from ...indexer.base.text import one_line
from ..forge.model import Comment
from ..gathering.discussion import visible_text
from ..model_review.answers import EvidenceCitation
from ..model_review.citations import CitationChecker, clean_model_text
from ..model_review.client import ModelClient, toolbox_for
from ..model_review.prompt import Prompt
from ..model_review.prompt_blocks import Room, fenced, instructions, join_blocks, truncated
from ..model_review.verify import excerpts_of
from ..pipeline import ReviewSession
from ..publish.record import PublishedFinding
from ..report import ReviewUsage
from ..reporting.markdown import code, prose
from ..reporting.wording import place
from ..settings import ReviewSettings

_FRAME = 1000  # our own sentences and fences
_CITED = 6


class ThreadAnswer(BaseModel):
    answer: str = Field(description="A few sentences, for the person who asked")
    evidence: list[EvidenceCitation]
    finding: Literal["stands", "wrong", "unsure"]


class ReplyWriter:
    def __init__(self, session: ReviewSession, listener: Listener) -> None:
        self._inputs, source = session.inputs, session.source
        models, config = session.models, session.config
        if models.empty:
            raise UserError("An answer takes a model. Pass --provider and --model, or set both.")
        if source is None:
            raise UserError("The pull request no longer changes any file. Resolve its threads.")
        self._source, self._options = source, config.section(ReviewSettings).review
        choice = models.verifier or models.reviewers[0]
        self._model, self._room = models.model(choice), models.room(choice)
        toolbox = toolbox_for(self._inputs, source, self._options.tools)
        self._client = ModelClient(toolbox, config.section(ModelSettings), listener)

    @property
    def model_errors(self) -> tuple[ModelError, ...]:
        return tuple(self._client.errors)

    def usage(self) -> ReviewUsage:
        return ReviewUsage.of(self._client.usages())

    def answer(
        self, each: PublishedFinding, comments: list[Comment], question: Comment
    ) -> tuple[str, bool]:
        """The Markdown to post, and whether it concedes."""
        prompt = self._prompt(each, comments, question)
        asked = self._client.ask(self._model, f"reply F{each.number}", prompt, ThreadAnswer)
        if not (reply := asked.answer):
            raise UserError(asked.problem)
        evidence = CitationChecker(self._inputs, self._source, asked.ledger).valid_evidence(
            reply.evidence
        )
        if not reply.answer.strip() or not (evidence or reply.finding == "unsure"):
            raise UserError("The model did not back its answer with code that it had read.")
        change, conceded = self._inputs.change, reply.finding == "wrong"
        cited = [f"- {code(place(at, change.repo))} {code(at.text)}" for at in evidence[:_CITED]]
        body = join_blocks(
            f"**F{each.number} was wrong, and is withdrawn.**" if conceded else "",
            prose(clean_model_text(reply.answer, 4000)),
            "\n".join(cited),
            f"<sub>Automated answer, from commit {code(change.head.commit[:10])}. "
            "It can be wrong.</sub>",
        )
        return body, conceded

    def _prompt(self, each: PublishedFinding, comments: list[Comment], question: Comment) -> Prompt:
        options, finding = self._options, self._source.without_withheld_code(each.finding)
        # Our first comment quotes the evidence.
        opening = (
            comments[0].body if finding == each.finding else join_blocks(finding.title, finding.why)
        )
        system = instructions(options.tools, "common", "reply")
        room = self._room - len(system) - _FRAME
        share = min(max(room // 5, 300), 6000)
        earlier = (
            f"{'You' if e.marker else e.author}: {visible_text(e.body)}"
            for e in reversed(comments[1:])
            if e is not question
        )
        where = f"It was made at {finding.path}:{finding.line} ({finding.side}): {finding.code}"
        blocks = [
            fenced(label, truncated(clean(text), share))
            for label, text in {
                "finding": join_blocks(where, opening),
                "thread, last first": join_blocks(*earlier),
                "question": visible_text(question.body),
            }.items()
        ]
        rest = Room(room - sum(map(len, blocks)))
        near = excerpts_of([finding], self._inputs, self._source)
        hunks = [hunk for hunk in near if rest.take(hunk.text)]
        text = join_blocks(
            fenced("diff near the finding", join_blocks(*(hunk.text for hunk in hunks))),
            *blocks,
            "Answer the question.",
            options.language and f"Write in this language: {one_line(options.language)}.",
        )
        return Prompt(system, text, [read for hunk in hunks for read in hunk.shown])
