"""revgraph impact"""

import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, contextmanager

import click
from msgspec.structs import asdict

from ...agent.coding_agents.clients import CLIENTS
from ...agent.tools import impact_listing
from ...agent.tools.listing import plain
from ...graph.checks.comparison import Comparison
from ...graph.graph import Graph
from ...graph.impact import analyse
from ...graph.impact.model import Impact
from ...graph.impact.summary import not_known
from ...graph.impact.trial_merge import trial_merge
from ...indexer.base.errors import UserError
from ...indexer.base.events import Listener, ignore
from ...indexer.base.text import one_line, plural, some_of
from ...indexer.git.clone import NotInRepository
from ...indexer.git.diff import FileDiff
from ...indexer.git.repository import Repository
from ...indexer.git.repository_config import repository_config
from ...indexer.languages import basic_language
from ...review.change import Change, ResolvedChange, ReviewRequest, open_repository, resolve_change
from ..app import App
from ..arguments.options import format_option, limit_option, repo_option
from ..arguments.paths import for_xargs
from ..output import print_json, print_lines, print_page, print_text
from ..text.listings import flat, provenance

_REASONS_SHOWN = 5

EXAMPLES = """\b
Examples:
  revgraph impact                          this branch, with uncommitted edits
  revgraph impact --commit HEAD            the last commit
  revgraph impact acme/shop#7 --format json
  revgraph impact --format html > impact.html
  revgraph impact --format tests | xargs -r pytest

To fail a build on what breaks, use `revgraph review --provider none --fail-on P1`.
"""


@click.command(epilog=EXAMPLES)
@click.argument("pull", metavar="[PR]", required=False)
@repo_option
@click.option(
    "--base", metavar="REV", help="Take what was added since REV.  [default: the default branch]"
)
@click.option("--head", metavar="REV", help="Go up to REV.  [default: the working tree]")
@click.option("--staged", is_flag=True, help="Go up to the staged files.")
@click.option("--commit", metavar="REV", help="Take one commit against its first parent.")
@click.option("--all", "everything", is_flag=True, help="Follow every dependent, however far.")
@click.option(
    "--hook",
    type=click.Choice(list(CLIENTS), case_sensitive=False),
    help="Answer this coding agent's stop hook with what is newly broken, or with nothing.",
)
@limit_option(15)
@format_option("tests", "html", "mermaid")
@click.pass_obj
def impact(
    app: App,
    pull: str | None,
    repo: str | None,
    base: str | None,
    head: str | None,
    staged: bool,
    commit: str | None,
    everything: bool,
    hook: str | None,
    limit: int | None,
    output: str,
) -> None:
    """Show what a change, or the pull request PR, touches and breaks. No model is asked."""
    request = ReviewRequest(
        pull=pull, repo=repo, base=base, head=head, commit=commit, staged=staged
    )
    if hook:
        _answer_hook(app, request, hook)
        return
    with app.progress() as listener, open_repository(request, listener) as repository:
        resolved = resolve_change(repository, request, listener)
        revisions = resolved.change.revisions()
        with _graphs(app, repository, resolved, listener) as (old, new):
            diffs = repository.diff(*revisions)
            if output == "tests":
                _print_tests(old, new, diffs, not everything, resolved)
                return
            found = analyse(old, new, diffs, not everything, may_load=True, use_index=True)
            with trial_merge(resolved.merge_target, new, found) as merge:
                found = merge.added_to(found)
            found.notes[:0] = [*resolved.notes, *resolved.problems]
    if output == "json":
        about = provenance(repository, revisions[1]) | {"base": revisions[0].commit}
        print_json(about | {"base_name": resolved.change.base_name} | asdict(found))
    elif output in ("html", "mermaid"):
        print_page(_picture(found, resolved.change, len(diffs), output))
    else:
        _print(found, resolved.change, len(diffs), limit)


@contextmanager
def _graphs(
    app: App, repository: Repository, resolved: ResolvedChange, listener: Listener
) -> Iterator[tuple[Graph, Graph]]:
    config = repository_config(repository, resolved.config_revision, app.config)
    revisions = resolved.change.revisions()
    old, new = (Graph(repository, each, config, listener, "terminal") for each in revisions)
    with closing(old), closing(new):
        yield old, new


def _answer_hook(app: App, request: ReviewRequest, client: str) -> None:
    from ...agent.coding_agents.stop_hook import may_continue, stop_reply

    if not may_continue("" if sys.stdin.isatty() else sys.stdin.read()):
        return
    try:
        with open_repository(request, ignore) as repository:
            resolved = resolve_change(repository, request, ignore)
            revisions = resolved.change.revisions()

            def analysed() -> Impact:
                with _graphs(app, repository, resolved, ignore) as (old, new):
                    return analyse(old, new, repository.diff(*revisions))

            trees = [each.tree for each in revisions]
            if reply := stop_reply(client, repository.clone or repository.folder, trees, analysed):
                click.echo(reply)
    except NotInRepository:
        return  # An agent also works in folders that git does not manage.
    except UserError as error:  # Exit code 2 would hand the error to the agent as its next task.
        raise UserError(f"The edits were not checked. {error}") from error


def _print_tests(
    base: Graph, head: Graph, diffs: list[FileDiff], bounded: bool, resolved: ResolvedChange
) -> None:
    """The files go to stdout for a runner, and the reasons to stderr."""
    from ...graph.impact.selected_tests import tests_for_change

    tests, total = tests_for_change(Comparison(base, head, diffs), bounded, resolved.left_out)
    apart = head.selector.loading.suite.clashing(tests)
    print_lines([for_xargs(head.repository.clone, path)] for path in tests if path not in apart)
    notes = [f"Tests for {resolved.change.span}", *resolved.notes, *resolved.problems]
    if not total:
        notes.append("No test file was found in a language that revgraph reads.")
    elif not tests:
        notes.append(f"No test loads or runs the change, of {plural(total, 'test file')}.")
    else:
        share = "all" if len(tests) == total else f"{len(tests):,} of"
        notes.append(f"Selected {share} {plural(total, 'test file')}:")
    reasons = Counter(tests.values()).most_common()
    for reason, count in reasons[:_REASONS_SHOWN]:
        notes.append(f"  {count:,} because {one_line(reason)}")
    if others := sum(count for _, count in reasons[_REASONS_SHOWN:]):
        notes.append(f"  {others:,} for other reasons")
    if apart:
        names = one_line(some_of(apart, _REASONS_SHOWN))
        notes.append(f"Not printed, as Python cannot load them beside the others: {names}")
    print_lines(([note] for note in notes), err=True)


def _print(found: Impact, change: Change, files: int, limit: int | None) -> None:
    print_text((f"Impact on {change.repo}", "bold"), (f"  {_extent(change, files)}", "dim"))
    for section in impact_listing.sections(found, change.repo):
        rows = impact_listing.first_rows(section, limit)
        print_lines([(), section.title, *[["  ", *flat(row)] for row in rows]])
    notes = _notes(found, files)
    print_lines([(), *([(note, "dim")] for note in notes)] if notes else [])


def _picture(found: Impact, change: Change, files: int, output: str) -> str:
    from ...graph.drawing.diagram import mermaid
    from ...graph.drawing.impact_data import Report, Row
    from ...graph.drawing.impact_diagram import impact_diagram
    from ...graph.drawing.pages import impact_page

    if output == "mermaid":
        return mermaid(impact_diagram(found, change.repo))
    sections = {
        plain(section.title): [Row(plain(row.label), row.depth, row.place) for row in section.rows]
        for section in impact_listing.sections(found, change.repo)
    }
    report = Report(sections, _notes(found, files))
    return impact_page(found, change.repo, _extent(change, files), report)


def _extent(change: Change, files: int) -> str:
    return f"{change.span} · {plural(files, 'file')}"


def _notes(found: Impact, files: int) -> list[str]:
    notes = []
    if files and found.is_clear and found.uses_by_name:
        count = plural(found.uses_by_name, "possible use")
        notes.append(f"No resolved use is broken. Not checked: {count}, matched by name alone.")
    elif files and found.is_clear:
        notes.append("The graph shows no broken use.")
    elif files and not found.breakages:
        unknown = not_known(found.unconfirmed, found.unanalysed, found.unread)
        notes.append(f"Whether this change breaks anything is not known: {unknown}.")
    if not found.complete:
        notes.append("Only the nearest dependents are listed. For all, add --all.")
    if found.may_load is None and files:
        notes.append("Other tests may load the change. --format tests lists all that should run.")
    elif any(basic_language(each.path) for each in found.unanalysed):
        notes.append("Tests in a language with only a basic graph are not found, and may run it.")
    elif files and not found.may_load:
        notes.append(f"No {'other ' if found.tests else ''}test loads or runs the change.")
    notes += found.notes
    notes += [f"Also from {e.repo} at {e.commit[:10]}. {e.note}".strip() for e in found.linked]
    return notes
