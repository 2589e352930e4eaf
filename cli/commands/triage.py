"""revgraph triage"""

import click

from ...review.publish.triage_ending import ENDINGS, Ending
from ..app import App
from ..output import print_page, print_text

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
    from ...review.triage_run import TriageOptions, run_triage
    from ..triage_terminal import TriageTerminal

    config = with_model_flags(app.config, provider, model, base_url)
    options = TriageOptions(agent, instructions, ending, force)
    result = run_triage(name, config, options, TriageTerminal(app, plain, again))
    if result.report:
        print_page(result.report)
    else:
        print_text(result.message, err=True)
