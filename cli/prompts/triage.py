"""Triage by plain prompts, a line for each answer. The end of input leaves it to be resumed."""

from typing import get_args

import click

from ...indexer.base.errors import UserError
from ...indexer.base.text import one_line
from ...review.findings import Severity
from ...review.publish.triage_ending import ENDINGS, Ending, offered
from ...review.triage.agent import TriageAgent
from ...review.triage.state import FindingEdit, Triage, TriageItem
from ..output import print_error, print_lines, print_text
from ..progress import progress
from ..text.review import finding_lines, wrapped
from ..text.triage import answer_lines, diff_lines, state_text, tally

_ACTIONS = {"s": "select", "e": "edit", "d": "dismiss", "l": "later", "a": "ask", "q": "quit"}
_MENU = "[s]elect, [e]dit, [d]ismiss, [l]ater, [a]sk, [q]uit"
_AROUND = 4  # lines of the diff on each side of a finding


def go_through(triage: Triage, agent: TriageAgent, again: bool) -> bool:
    """Offer each pending finding, or with `again` each one. False if the user quit."""
    seen: set[str] = set()
    while waiting := [i for i in triage.items if i.finding.id not in seen and (again or i.pending)]:
        item = min(waiting, key=lambda each: each.state == "deferred")
        seen.add(item.finding.id)
        _show(triage, item, len(seen), len(seen) + len(waiting) - 1)
        while True:
            word = _prompt(_MENU).lower()
            action = _ACTIONS.get(word, "later" if word == "defer" else word)
            if action == "quit":
                return False
            try:
                if _act(triage, agent, triage.item(item.finding.id), action):
                    break
            except UserError as error:
                print_error(str(error))
    return True


def choose_ending(triage: Triage) -> Ending:
    endings = offered(triage)
    print_lines([[], [("How should it end?", "bold"), f"  {tally(triage)}"]], err=True)
    for ending in endings:
        print_text(f"  {ending:<16}", (ENDINGS[ending], "dim"), err=True)
    choice = click.Choice(endings, case_sensitive=False)
    return click.prompt("End with", "nothing", type=choice, show_choices=False, err=True)


def _show(triage: Triage, item: TriageItem, number: int, total: int) -> None:
    repo = triage.review.change.repo
    diff, at = diff_lines(triage, item.finding)
    near = [] if at is None else diff[max(at - _AROUND, 0) : at + _AROUND + 1]
    lines = [
        [],
        [(f"── {number} of {total} ──", "dim")],
        *finding_lines(item.finding, repo, item.label),
        *wrapped(state_text(item), "    ", "Now: ", "yellow"),
        *(line for answered in item.questions for line in answer_lines(answered, repo)),
        [],
        *(["    ", *line] for line in near),
    ]
    print_lines(lines, err=True)


def _act(triage: Triage, agent: TriageAgent, item: TriageItem, action: str) -> bool:
    """Whether the finding is decided."""
    match action:
        case "select":
            triage.select(item)
        case "later":
            triage.defer(item)
        case "edit":
            triage.edit(item, _edit(item))
        case "dismiss":
            if not (reason := _prompt("Why (or Enter, to go back)", "")):
                return False
            triage.dismiss(item, reason)
        case "ask":
            if question := _prompt("Question (or Enter, to go back)", ""):
                with progress() as listener:
                    answered = agent.ask(item, question, listener)
                print_lines(answer_lines(answered, triage.review.change.repo), err=True)
            return False
        case _:
            print_text(f"{one_line(action)!r} is none of those. Type one letter.", err=True)
            return False
    return True


def _edit(item: TriageItem) -> FindingEdit:
    was = item.finding
    print_text(("Type the new text, or nothing to keep the old.", "dim"), err=True)
    severities = click.Choice(get_args(Severity), case_sensitive=False)
    return FindingEdit(
        click.prompt("Severity", was.severity, type=severities, show_choices=False, err=True),
        _prompt("Title", was.title) or was.title,
        _prompt("Why", was.why) or was.why,
        _prompt("Fix", was.fix) or was.fix,
        not was.suggestion or click.confirm("Keep the suggested lines?", True, err=True),
    )


def _prompt(text: str, default: str | None = None) -> str:
    return click.prompt(text, default, show_default=False, err=True).strip()
