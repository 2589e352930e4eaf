"""The user's side of `revgraph triage`: the full screen in a terminal, or else line prompts."""

import sys
from contextlib import AbstractContextManager

import click

from ..indexer.base.events import Listener
from ..review.publish.triage_ending import Ending, offered
from ..review.reporting import wording
from ..review.triage.agent import TriageAgent
from ..review.triage.state import Triage
from ..review.triage_run import resume_hint
from .app import App
from .output import is_terminal, print_lines, print_text
from .prompts.triage import choose_ending, go_through
from .text.triage import decided


class TriageTerminal:
    def __init__(self, app: App, plain: bool, again: bool) -> None:
        """With `again`, the prompts also go through the findings that are already decided."""
        self._app, self._plain, self._again = app, plain, again

    def progress(self) -> AbstractContextManager[Listener]:
        return self._app.progress()

    def show_decisions(self, triage: Triage) -> None:
        print_lines(decided(triage), err=True)

    def interact(self, triage: Triage, agent: TriageAgent, ending: Ending | None) -> Ending | None:
        if self._plain or not (is_terminal(sys.stdout) and sys.stdin.isatty() and triage.items):
            return self._prompt(triage, agent, ending)
        from .tui.triage.screen import TriageApp

        screen = TriageApp(triage, agent, ending)
        chosen = screen.run()
        if screen.return_code:
            raise click.exceptions.Exit(screen.return_code)
        return chosen

    def _prompt(self, triage: Triage, agent: TriageAgent, ending: Ending | None) -> Ending | None:
        about = f"Run {triage.run.id}, {wording.subject(triage.review)}"
        print_text((" ".join(about.split()), "bold"), err=True)
        print_text(wording.headline(triage.review), err=True)
        if not (triage.items or ending or "approve" in offered(triage)):
            print_text("It has no finding to triage.", err=True)
            raise click.exceptions.Exit(0)
        try:
            if not go_through(triage, agent, self._again):
                return None
            return ending or choose_ending(triage)
        except click.Abort:
            print_text(f"\nYour decisions are saved. {resume_hint(triage)}", err=True)
            raise click.exceptions.Exit(1) from None
