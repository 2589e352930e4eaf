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
from ...graph.opening import repository_config
from ...indexer.base.config import Config
from ...indexer.base.errors import UsageError, UserError
from ...indexer.base.events import Listener, ignore
from ...indexer.base.text import one_line
from ..findings import Dropped, Finding
from ..gathering.gather import Dossier
from ..history.reopening import pinned, repository_of
from ..judging.answers import Supporting, ToldFinding
from ..judging.asking import Asker, Conversation
from ..judging.blocks import fenced, in_language, instructions, joined, within
from ..judging.grounding import Grounds, said
from ..judging.prompt import Prompt
from ..judging.suggestions import checked, proposed
from ..judging.team import Team
from ..judging.verify import hunks_of
from ..settings import ReviewSettings
from ..source import Source, open_source, withholding_as_now
from .triage import Answered, Edit, Item, Triage

_AT_ONCE = 6  # findings in one conversation of the agent
_LONGEST = 4000  # characters of a question or of the instructions


class Reply(BaseModel):
    answer: str
    findings: list[ToldFinding] = []
    evidence: list[Supporting] = []


class Choice(BaseModel):
    finding: str = Field(description="Its label, such as F1")
    reason: str
    action: Literal["select", "dismiss", "defer"]
    title: str = ""
    why: str = ""
    fix: str = ""


class Choices(BaseModel):
    decisions: list[Choice]


class _Desk(NamedTuple):
    dossier: Dossier
    source: Source
    model: Model
    asker: Asker
    config: Config


class Reviewer:
    def __init__(self, triage: Triage, config: Config) -> None:
        self._triage, self._config = triage, config
        self._team: Team | None = None
        self._stopped = False

    def stop(self) -> None:
        """From any thread: ends the conversation that is running, and allows no other."""
        self._stopped = True
        if self._team:
            self._team.close()

    def ask(self, item: Item, question: str, listener: Listener = ignore) -> Answered:
        """The answer is saved, and the findings that it brought up join the triage."""
        if not (question := _typed(question, "question")):
            raise UsageError("The question is empty.")
        known = {each.finding.id: each for each in self._triage.items}
        others = "\n".join(one_line(_heading(each)) for each in known.values() if each != item)
        before = joined(*(f"Q: {each.question}\nA: {each.answer}" for each in item.talk[::-1]))
        with self._desk(listener) as desk:
            blocks = {"other findings": others, "earlier questions, last first": before}
            prompt = _prompt(desk, "question", [item], blocks, f"The question: {question}")
            talk = desk.asker.ask(desk.model, "triage", prompt, Reply)
            if not (reply := talk.answer):
                raise UserError(talk.problem)
            grounds = Grounds(desk.dossier, desk.source, talk.ledger)
            found, remarks = {}, [talk.problem] * bool(talk.problem)
            for told in reply.findings:
                result = _grounded(told, item, talk, grounds, desk)
                if isinstance(result, Dropped):
                    remarks.append(f"A new finding was dropped: {result.detail}.")
                elif result.id not in known:
                    found[result.id] = result
            evidence = grounds.holding(reply.evidence)
            if len(evidence) < len(reply.evidence):
                remarks.append("The answer cited code that is not there, or that it never read.")
            answer, spent = said(reply.answer, _LONGEST), desk.asker.usages()
        answered = Answered(question, answer, evidence, [*found.values()], remarks, spent)
        self._triage.answered(item, answered)
        return answered

    def decide(self, wishes: str, listener: Listener = ignore) -> list[str]:
        """Triage the open findings, and no other. Gives what went wrong."""
        wishes, problems = _typed(wishes, "text of --instructions"), []
        waiting = [item for item in self._triage.items if item.state == "open"]
        if not waiting:
            return []
        closing_words = f"The user's instructions: {wishes}" if wishes else "Decide on each."
        with self._desk(listener) as desk:
            for start in range(0, len(waiting), _AT_ONCE):
                batch = waiting[start : start + _AT_ONCE]
                prompt = _prompt(desk, "triage", batch, {}, closing_words)
                talk = desk.asker.ask(desk.model, f"triage {batch[0].label}", prompt, Choices)
                problems += [talk.problem] * bool(talk.problem)
                choices = talk.answer.decisions if talk.answer else []
                by_number = {each.finding.strip().upper().lstrip("F"): each for each in choices}
                self._triage.reload()  # A person may have decided meanwhile.
                for item in batch:
                    choice = by_number.get(item.label[1:])
                    if choice and self._triage.item(item.finding.id).state == "open":
                        self._apply(item, choice, talk.model)
        if left := [item.label for item in self._triage.items if item.state == "open"]:
            problems.append(f"The model gave no usable decision on {', '.join(left)}.")
        return list(dict.fromkeys(problems))

    def _apply(self, item: Item, choice: Choice, model: str) -> None:
        triage, was, reason = self._triage, item.finding, said(choice.reason, 600)
        title, why, fix = said(choice.title, 200), said(choice.why), said(choice.fix)
        if choice.action == "defer":
            triage.defer(item, reason, model)
        elif choice.action == "dismiss":
            if reason:
                triage.dismiss(item, reason, model)
        elif title or why or fix:
            edit = Edit(was.severity, title or was.title, why or was.why, fix or was.fix)
            triage.edit(item, edit, reason, model)
        else:
            triage.select(item, reason, model)

    @contextmanager
    def _desk(self, listener: Listener) -> Iterator[_Desk]:
        change = self._triage.review.change
        with repository_of(self._triage.run, change, listener) as repository:
            before, after = (pinned(repository, each, change) for each in change.revisions())
            # A pull request's own settings never govern.
            config = repository_config(repository, before if change.pull else after, self._config)
            config = withholding_as_now(config, repository, change)
            sealed = change.is_replay
            self._team = team = Team(config, own_servers=change.insider and not sealed)
            opening = open_source(repository, (before, after), config, listener, sealed)
            with closing(team), opening as source:
                if self._stopped:
                    raise UserError("The reviewer was stopped.")
                if team.empty:
                    raise UserError(
                        "That takes a model. Pass --provider and --model to `revgraph triage`, "
                        "or set both in your config.yml."
                    )
                diffs = repository.diff(before, after)
                level = config.section(ReviewSettings).review.tools
                toolbox = Toolbox(source.head, source.base, diffs, level)
                asker = Asker(toolbox, config.section(ModelSettings), listener)
                model = team.model(team.reviewers[0])
                yield _Desk(Dossier(change, [], [], diffs), source, model, asker, config)


def _typed(text: str, name: str) -> str:
    if len(text) > _LONGEST:
        raise UsageError(f"The {name} is over {_LONGEST:,} characters. Shorten it.")
    return redact(text).strip()


def _grounded(
    told: ToldFinding, item: Item, talk: Conversation[Answer], grounds: Grounds, desk: _Desk
) -> Finding | Dropped:
    result = grounds.finding(told, item.finding.lens or "general", talk.model)
    if isinstance(result, Dropped) or not desk.config.section(ReviewSettings).review.suggestions:
        return result
    result = proposed(result, told.old_lines, told.new_lines, desk.dossier.diffs)
    return checked(result, desk.source, desk.config)


def _prompt(
    desk: _Desk, job: str, items: Sequence[Item], blocks: dict[str, str], last: str
) -> Prompt:
    options, change = desk.config.section(ReviewSettings).review, desk.dossier.change
    system = "\n".join(instructions(name, options.tools) for name in ("common", job))
    room = desk.model.prompt_room() - len(system) - len(last) - 1000
    items = [replace(it, finding=desk.source.without_withheld_code(it.finding)) for it in items]
    each = max(room // 2 // len(items), 300)
    parts = [
        *(
            fenced(label, within(clean(text), min(max(room // 12, 100), 4000)))
            for label, text in {"intent": change.intent, **blocks}.items()
        ),
        fenced("findings", joined(*(within(_described(item), each) for item in items))),
    ]
    room -= sum(map(len, parts))
    diffs, shown = [], []
    for hunk in hunks_of([item.finding for item in items], desk.dossier, desk.source):
        if len(hunk.text) + 2 <= room:
            room -= len(hunk.text) + 2
            diffs.append(hunk.text)
            shown += hunk.shown
    diff = fenced("diff near the findings", joined(*diffs))
    return Prompt(system, joined(diff, *parts, in_language(options.language), last), shown)


def _heading(item: Item) -> str:
    finding = item.finding
    place = f"{finding.path}:{finding.line} ({finding.side})"
    return f"{item.label} ({finding.severity}, {finding.category}) at {place}: {finding.title}"


def _described(item: Item) -> str:
    finding = item.finding
    rows = [_heading(item), f"Code: {finding.code}", finding.why, f"Fix: {finding.fix}"]
    rows += [f"Evidence at {at.path}:{at.line} ({at.side}): {at.text}" for at in finding.evidence]
    return "\n".join(clean(one_line(row)) for row in rows)
