import os

import click

from ...agent.tools.listing import RowLocation, line_row
from ...agent.tools.search import search, unsearched_notes
from ...indexer.git.repository import Repository
from ..app import App
from ..arguments.options import format_option, limit_option, repo_options
from ..arguments.paths import from_here
from ..output import print_json, print_lines, print_text
from ..text.listings import flat, provenance


@click.command(epilog="Example: revgraph grep 'retry_(count|limit)' '*.py' --ref v2.0")
@click.argument("pattern")
@click.argument("paths", nargs=-1, metavar="[PATH]...")
@click.option("-F", "--fixed", is_flag=True, help="Take PATTERN as plain text.")
@click.option("-i", "--ignore-case", is_flag=True, help="Match upper and lower case alike.")
@limit_option(200)
@repo_options
@format_option()
@click.pass_obj
def grep(
    app: App,
    pattern: str,
    paths: tuple[str, ...],
    fixed: bool,
    ignore_case: bool,
    limit: int | None,
    repo: str | None,
    ref: str | None,
    output: str,
) -> None:
    """List the lines that match PATTERN, a Perl-style regular expression.

    Each PATH is a file, a folder or a glob; one that starts with ! is left out. Exits with 1 if
    no line matches.
    """
    with app.progress() as listener, Repository.open(repo, listener) as repository:
        revision = repository.revision(ref)
        globs = [_glob(repository, path) for path in paths]
        found = search(
            repository,
            repository.as_text(revision).tree,
            pattern,
            globs,
            fixed=fixed,
            ignore_case=ignore_case,
            limit=limit,
        )
    matches, total, unsearched = found
    if output == "json":
        listed = [match._asdict() for match in matches]
        answer = {"total": total, "matches": listed, "unsearched": unsearched}
        print_json({**provenance(repository, revision), **answer})
    else:
        print_lines(flat(line_row(RowLocation("", m.path, m.line), m.text)) for m in matches)
        if not total:
            print_text(f"No line matches{' in what was searched' if unsearched else ''}.", err=True)
        elif len(matches) < total:
            print_text(f"{len(matches):,} of {total:,} listed. --limit 0 lists all.", err=True)
        for note in unsearched_notes(found, revision):
            print_text(note, err=True)
    if not total:
        click.get_current_context().exit(1)


def _glob(repository: Repository, typed: str) -> str:
    """A path that exists is taken from the current folder, and any other from the root."""
    path = typed.removeprefix("!")
    here = os.path.exists(path) and from_here(repository.clone, path)
    return f"{typed.removesuffix(path)}/{here}" if here else typed
