"""revgraph fix"""

import re
import sys

import click

from ...indexer.base.text import one_line, plural, split_lines
from ..app import App
from ..output import is_terminal, print_lines, print_text

EXAMPLES = """\b
Examples:
  revgraph fix 42                every suggestion of run 42 that was not dismissed
  revgraph fix 42 F1 F3
  revgraph fix acme/shop#7       those of its last review
  revgraph fix 42 --dry-run > fixes.patch

Exits with 1 if a suggestion was refused."""

_MARKS = {"+": "green", "-": "red", "@": "cyan"}


@click.command(epilog=EXAMPLES)
@click.argument("name", metavar="[ID|PR]", required=False)
@click.argument("findings", metavar="[F1]...", nargs=-1)
@click.option("--repo", metavar="PATH", help="The clone to edit.  [default: the one you are in]")
@click.option("--dry-run", is_flag=True, help="Only print the patch.")
@click.option("--yes", "-y", is_flag=True, help="Apply it without asking.")
@click.pass_obj
def fix(
    app: App,
    name: str | None,
    findings: tuple[str, ...],
    repo: str | None,
    dry_run: bool,
    yes: bool,
) -> None:
    """Show a run's checked suggestions as a patch, and apply it to the working tree.

    Without ID, it uses the last review of the clone you are in. Nothing is staged or committed.
    """
    from ...review.history.lookup import chosen_run
    from ...review.history.store import History
    from ...review.triage.fix import patch_for
    from ...review.triage.state import Triage

    if name and re.fullmatch(r"[Ff]\d+", name):  # No run was named: this is a finding.
        name, findings = None, (name, *findings)
    with History() as store, app.progress() as listener:
        triage = Triage(store, chosen_run(store, name))
        patch = patch_for(triage, findings, repo, listener)
    notes = [
        *((item, "green", item.finding.title) for item in patch.fixed),
        *((item, "dim", "is applied already.") for item in patch.done),
        *((item, "red", f"is refused: {why}.") for item, why in patch.refused),
    ]
    if not notes:
        print_text(f"Run {triage.run.id} has no suggestion to apply.", err=True)
    if is_terminal(sys.stdout):
        print_lines([(line, _MARKS.get(line[:1], ""))] for line in split_lines(patch.shown()))
    else:
        sys.stdout.buffer.write(patch.text())
    sys.stdout.flush()
    print_lines(([(item.label, style), " ", one_line(text)] for item, style, text in notes), True)
    if patch.rewrites and not dry_run:
        what = f"{plural(len(patch.fixed), 'suggestion')} to {one_line(str(patch.root))}"
        if not yes:
            click.confirm(f"Apply {what}?", abort=True, err=True)
        patch.apply()
        print_text(f"Applied {what}.", err=True)
    click.get_current_context().exit(int(bool(patch.refused)))
