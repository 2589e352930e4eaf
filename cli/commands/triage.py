"""revgraph triage"""

import sys

import click

from ...indexer.base.errors import UsageError
from ...review.publish.triage_ending import ENDINGS, Ending, check_ending, end, offered
from ..app import App
from ..output import is_terminal, print_error, print_lines, print_page, print_text

EXAMPLES = """\b
Examples:
  revgraph triage                    the last review of the clone you are in
  revgraph triage 42                 run 42
  revgraph triage acme/shop#7        the last review of that pull request; '#7' in a clone
  revgraph triage 42 --agent --instructions "Keep only security findings" --end comment"""


@click.command(epilog=EXAMPLES)
@click.argument("name", metavar="[PR|ID]", required=False)
@click.option("--plain", is_flag=True, help="Use line prompts, even in a terminal.")
@click.option("--all", "again", is_flag=True, help="Prompt for the decided findings too.")
@click.option("--agent", is_flag=True, help="Let a model decide on the open findings.")
@click.option("--instructions", metavar="TEXT", default="", help="What the agent is to go by.")
@click.option(
    "--end",
    "ending",
    type=click.Choice(list(ENDINGS), case_sensitive=False),
    help="What becomes of the selected findings.  [default: ask; with --agent, report]",
)
@click.option("--force", is_flag=True, help="Post on the reviewed commit if the head has moved.")
@click.option("--provider", metavar="P", help="Who serves the model that answers or decides.")
@click.option("--model", metavar="M", help="A model's name, or an alias from your config.")
@click.option("--base-url", metavar="URL", help="The provider's address.")
@click.pass_obj
def triage(
    app: App,
    name: str | None,
    plain: bool,
    again: bool,
    agent: bool,
    instructions: str,
    ending: Ending | None,
    force: bool,
    provider: str | None,
    model: str | None,
    base_url: str | None,
) -> None:
    """Select, edit, dismiss, defer or ask about each finding of a run, then post or report.

    Each decision is saved at once, so you can leave and come back.
    """
    from ...agent.providers.choose import with_model_flags
    from ...review.history.lookup import chosen_run
    from ...review.history.store import History
    from ...review.reporting import wording
    from ...review.reporting.markdown import to_markdown
    from ...review.triage.agent import TriageAgent
    from ...review.triage.state import Triage
    from ..prompts.triage import choose_ending, go_through
    from ..text.triage import decided

    if instructions and not agent:
        raise UsageError("--instructions are for a model. Add --agent.")
    config = with_model_flags(app.config, provider, model, base_url)
    with History() as store:
        state = Triage(store, chosen_run(store, name))
        reviewer, resume = TriageAgent(state, config), f"`revgraph triage {state.run.id}` goes on."
        if ending:
            check_ending(state, ending, agent)
        if agent:
            with app.progress() as listener:
                problems = reviewer.decide(instructions, listener)
            print_lines(decided(state), err=True)
            if problems:
                print_error(" ".join([*problems, "Nothing is posted.", resume]))
                click.get_current_context().exit(1)
            ending = ending or "report"
        elif not plain and is_terminal(sys.stdout) and sys.stdin.isatty() and state.items:
            from ..tui.triage.screen import TriageApp

            screen = TriageApp(state, reviewer, ending)
            ending = screen.run()
            if screen.return_code:
                click.get_current_context().exit(screen.return_code)
        else:
            about = f"Run {state.run.id}, {wording.subject(state.review)}"
            print_text((" ".join(about.split()), "bold"), err=True)
            print_text(wording.headline(state.review), err=True)
            if not (state.items or ending or "approve" in offered(state)):
                print_text("It has no finding to triage.", err=True)
                return
            try:
                finished = go_through(state, reviewer, again)
                ending = (ending or choose_ending(state)) if finished else None
            except click.Abort:
                print_text(f"\nYour decisions are saved. {resume}", err=True)
                click.get_current_context().exit(1)
        if ending is None:
            print_text(f"Your decisions are saved. {resume}", err=True)
            return
        with app.progress() as listener:
            said = end(state, ending, listener, by_agent=agent, force=force)
        if ending == "report":
            print_page(to_markdown(state.chosen()))
        else:
            print_text(said, err=True)
