"""How a triage ends: the selected findings are posted, printed or only kept.

Invariant: only a person approves or requests changes.
"""

from typing import Literal

from ...indexer.base.config import Config
from ...indexer.base.errors import UsageError
from ...indexer.base.events import Listener, ignore
from ...indexer.base.text import plural
from ..history.records import Decision
from ..triage.state import Triage
from .posting import publish

Ending = Literal["comment", "approve", "request-changes", "report", "nothing"]

ENDINGS: dict[Ending, str] = {
    "comment": "post the selected findings as comments",
    "approve": "post them, and approve the pull request",
    "request-changes": "post them, and request changes",
    "report": "print them as Markdown, and post nothing",
    "nothing": "only keep the decisions",
}
BY_PERSON = ("approve", "request-changes")
POSTING = ("comment", *BY_PERSON)


def offered(triage: Triage) -> list[Ending]:
    """The endings that make sense with what is selected now."""
    if _why_not_posted(triage):
        return [ending for ending in ENDINGS if ending not in POSTING]
    if triage.counts()["selected"]:
        return list(ENDINGS)
    return [ending for ending in ENDINGS if ending == "approve" or ending not in POSTING]


def check_ending(triage: Triage, ending: Ending, by_agent: bool) -> None:
    """Refuse one that no decision can make possible, before any work is done."""
    if by_agent and ending in BY_PERSON:
        raise UsageError("A model never approves or blocks. End with comment, report or nothing.")
    if ending in POSTING and (why := _why_not_posted(triage)):
        raise UsageError(f"Run {triage.run.id} cannot be posted, as {why}. End with report.")


def end(
    triage: Triage,
    ending: Ending,
    config: Config,
    listener: Listener = ignore,
    by_agent: bool = False,
    force: bool = False,
) -> str:
    """A sentence on what happened. The report itself is `triage.chosen()`."""
    check_ending(triage, ending, by_agent)
    if ending not in offered(triage):
        return "No finding is selected, so nothing is posted."
    said = "Nothing is posted. The decisions are saved."
    if ending in POSTING:
        chosen = triage.chosen()
        findings = chosen.findings
        event = "request changes" if ending == "request-changes" else ending
        done = publish(
            chosen, selected=findings, event=event, force=force, listener=listener, config=config
        )
        if done.status != "posted":
            return f"Nothing is posted. {done.reason}"
        triage.history.mark_published(triage.run.id, done.url, done.numbers, done.fixed)
        verb = {"comment": "Commented", "approve": "Approved"}.get(ending, "Requested changes")
        said = f"{verb}, with {plural(len(findings), 'finding')}: {done.url}"
    source = "agent" if by_agent else "triage"
    decision = Decision(finding="", action="end", reason=ending, source=source)
    triage.history.decide(triage.run.id, decision)
    return said


def _why_not_posted(triage: Triage) -> str:
    if not triage.review.change.pull:
        return "it is no review of a pull request"
    if triage.run.replay:
        return "it is a replay"
    if triage.run.outcome in ("failed", "skipped"):
        return f"its outcome is {triage.run.outcome}"
    return ""
