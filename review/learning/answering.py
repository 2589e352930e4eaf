"""Have a model answer one question in a thread.

Invariant: an answer that upholds or withdraws a finding cites lines that the model was shown, and
all of it is posted as inert text.
"""

from typing import Literal

from pydantic import BaseModel, Field

from ...agent.settings import ModelSettings
from ...agent.tools.page import clean
from ...indexer.base.errors import UserError
from ...indexer.base.events import Listener
from ...indexer.base.text import one_line
from ..forge.model import Comment
from ..gathering.discussion import visible
from ..judging.answers import Supporting
from ..judging.asking import Asker, toolbox_for
from ..judging.blocks import fenced, instructions, joined, within
from ..judging.grounding import Grounds, said
from ..judging.prompt import Prompt
from ..judging.verify import hunks_of
from ..pipeline import Gathered
from ..publish.record import Published
from ..report import Spending
from ..reporting.markdown import code, prose
from ..reporting.wording import place
from ..settings import ReviewSettings

_FRAME = 1000  # our own sentences and fences
_CITED = 6


class ThreadAnswer(BaseModel):
    answer: str = Field(description="A few sentences, for the person who asked")
    evidence: list[Supporting]
    finding: Literal["stands", "wrong", "unsure"]


class Answerer:
    def __init__(self, stage: Gathered, listener: Listener) -> None:
        self._dossier, source, team, config, _ = stage
        if team.empty:
            raise UserError("An answer takes a model. Pass --provider and --model, or set both.")
        if source is None:
            raise UserError("The pull request no longer changes any file. Resolve its threads.")
        self._source, self._options = source, config.section(ReviewSettings).review
        seat = team.verifier or team.reviewers[0]
        self._model, self._room = team.model(seat), team.room(seat)
        toolbox = toolbox_for(self._dossier, source, self._options.tools)
        self._asker = Asker(toolbox, config.section(ModelSettings), listener)

    def spending(self) -> Spending:
        return Spending.of(self._asker.usages())

    def answer(self, each: Published, talk: list[Comment], question: Comment) -> tuple[str, bool]:
        """The Markdown to post, and whether it concedes."""
        prompt = self._prompt(each, talk, question)
        asked = self._asker.ask(self._model, f"reply F{each.number}", prompt, ThreadAnswer)
        if not (reply := asked.answer):
            raise UserError(asked.problem)
        evidence = Grounds(self._dossier, self._source, asked.ledger).holding(reply.evidence)
        if not reply.answer.strip() or not (evidence or reply.finding == "unsure"):
            raise UserError("The model did not back its answer with code that it had read.")
        change, conceded = self._dossier.change, reply.finding == "wrong"
        cited = [f"- {code(place(at, change.repo))} {code(at.text)}" for at in evidence[:_CITED]]
        body = joined(
            f"**F{each.number} was wrong, and is withdrawn.**" * conceded,
            prose(said(reply.answer, 4000)),
            "\n".join(cited),
            f"<sub>Automated answer, from commit {code(change.head.commit[:10])}. "
            "It can be wrong.</sub>",
        )
        return body, conceded

    def _prompt(self, each: Published, talk: list[Comment], question: Comment) -> Prompt:
        options, finding = self._options, self._source.without_withheld_code(each.finding)
        # Our first comment quotes the evidence.
        opening = talk[0].body if finding == each.finding else joined(finding.title, finding.why)
        system = "\n".join(instructions(name, options.tools) for name in ("common", "reply"))
        room = self._room - len(system) - _FRAME
        share = min(max(room // 5, 300), 6000)
        earlier = (
            f"{'You' if e.marker else e.author}: {visible(e.body)}"
            for e in talk[:0:-1]
            if e is not question
        )
        where = f"It was made at {finding.path}:{finding.line} ({finding.side}): {finding.code}"
        blocks = [
            fenced(label, within(clean(text), share))
            for label, text in {
                "finding": joined(where, opening),
                "thread, last first": joined(*earlier),
                "question": visible(question.body),
            }.items()
        ]
        room -= sum(map(len, blocks))
        hunks = []
        for hunk in hunks_of([finding], self._dossier, self._source):
            if (room := room - len(hunk.text) - 2) >= 0:
                hunks.append(hunk)
        text = joined(
            fenced("diff near the finding", joined(*(hunk.text for hunk in hunks))),
            *blocks,
            "Answer the question.",
            options.language and f"Write in this language: {one_line(options.language)}.",
        )
        return Prompt(system, text, [read for hunk in hunks for read in hunk.shown])
