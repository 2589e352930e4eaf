"""`revgraph lessons`, with `list`, `show`, `try`, `accept`, `edit` and `discard`."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click

from ...indexer.base.errors import UsageError, UserError
from ...indexer.base.text import one_line
from ...review.documents import MarkdownFile
from ...review.history.store import History
from ...review.learning.book import Book
from ..app import App
from ..arguments.history_options import ListsByDefault
from ..arguments.options import format_option, model_options
from ..output import print_error, print_json, print_lines, print_text
from ..text.learning import Line, lesson_lines

EXAMPLES = """\b
Examples:
  revgraph lessons
  revgraph lessons try 3f9a1c2e                 replay its cases with and without it
  revgraph lessons accept 3f9a1c2e
  revgraph lessons accept 3f9a1c2e --to-repo    for the team, in .revgraph/lessons.md"""

_LISTED = 5  # pieces of evidence; `show` has all

_clone_option = click.option(
    "--repo",
    "clone",
    metavar="PATH",
    help="The clone that holds the team's lessons.  [default: the one you are in]",
)
_id_argument = click.argument("id", metavar="ID")


@click.group(cls=ListsByDefault, epilog=EXAMPLES)
def lessons() -> None:
    """Manage lessons: rules that revgraph proposes from what happened to earlier findings.

    Without a subcommand, this lists them.
    """


@contextmanager
def _book(clone: str | None) -> Iterator[Book]:
    with History() as history:
        yield Book(history, click.get_current_context().obj.config, clone)


@lessons.command("list", epilog="Exits with 1 if a lessons file has a lesson that cannot be read.")
@_clone_option
@format_option()
def list_lessons(clone: str | None, output: str) -> None:
    """List the proposed lessons with their evidence, and the accepted ones."""
    with _book(clone) as book:
        found = book.listing()
    if output == "json":
        print_json(found)
    elif entries := [*found.proposed, *found.accepted]:
        print_lines([line for each in entries for line in ([], *lesson_lines(each, _LISTED))][1:])
        if found.proposed:
            hint = "A proposal has no effect until `revgraph lessons accept ID`."
            print_lines([[], [(hint, "dim")]])
    elif not found.problems:
        print_text("No lesson yet. `revgraph history --refresh` reads what they come from.")
    for problem in found.problems:
        print_error(problem)
    click.get_current_context().exit(int(bool(found.problems)))


@lessons.command(epilog="Example: revgraph lessons show 3f9a1c2e")
@_id_argument
@_clone_option
@format_option()
def show(id: str, clone: str | None, output: str) -> None:
    """Show a lesson's Markdown and all its evidence."""
    with _book(clone) as book:
        entry = book.entry(id)
    if output == "json":
        print_json(entry)
    else:
        print_lines([*lesson_lines(entry, None), [], *_indented(entry.markdown)])


@lessons.command("try", epilog="Example: revgraph lessons try 3f9a1c2e --provider claude")
@_id_argument
@_clone_option
@model_options
@format_option()
@click.pass_obj
def try_it(app: App, id: str, clone: str | None, output: str, **model: str | None) -> None:
    """Replay a lesson's cases with and without it. It calls a model, and posts nothing."""
    from ...agent.providers.choose import with_model_flags
    from ...review.learning.trials import try_lesson

    with _book(clone) as book, app.progress() as listener:
        tried = try_lesson(book, id, with_model_flags(app.config, **model), listener)
    if output == "json":
        print_json({"cases": tried})
    for each in tried if output == "text" else ():
        found = f"  misses found: {each.found_without} without it, {each.found_under} with it, "
        print_text((one_line(each.case), "bold"), f"{found}of {each.misses}" if each.misses else "")
        for row in each.findings:
            move = f"{row.without or 'absent'} → {row.under or 'absent'}"
            moved = (
                (f"{'same':<12}", "dim") if row.without == row.under else (f"{move:<12}", "bold")
            )
            place = one_line(f"{row.path}:{row.line}")
            print_text("  ", moved, "  ", (place, "cyan"), f"  {one_line(row.title)}")
        print_lines(["  ", ("! ", "yellow"), one_line(problem)] for problem in each.problems)
        if not (each.findings or each.problems):
            print_text(("  No finding, with or without it.", "dim"))
    click.get_current_context().exit(int(any(each.problems for each in tried)))


@lessons.command(epilog="Example: revgraph lessons accept 3f9a1c2e --to-repo")
@_id_argument
@click.option("--to-repo", is_flag=True, help="Write it into the clone's .revgraph/lessons.md.")
@_clone_option
def accept(id: str, to_repo: bool, clone: str | None) -> None:
    """Add a proposed lesson to your lessons file, so that later reviews follow it."""
    with _book(clone) as book:
        lesson = book.entry(id).lesson
        path = book.accept(id, to_repo)
        print_text(f"Lesson {lesson.id} is in ", (one_line(str(path)), "cyan"), ".")
        if path != book.own.path:
            print_text("Pull requests follow it once it is committed to their target branch.")
    if lesson.link:
        print_text("A review follows the link only if it may see both: see `workspace` in config.")


@lessons.command(epilog="Example: revgraph lessons edit 3f9a1c2e")
@_id_argument
@click.option(
    "--from",
    "file",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    metavar="FILE",
    help="Read the new Markdown from FILE instead of opening an editor.",
)
@_clone_option
def edit(id: str, file: Path | None, clone: str | None) -> None:
    """Change a lesson in your editor. Editing a proposed lesson does not accept it."""
    with _book(clone) as book:
        before = book.source(id)
        text = MarkdownFile.on_disk(file).text() if file else click.edit(before, extension=".md")
        if text is None or text == before:
            print_text("Nothing is changed.")
            return
        try:
            print_text(f"Lesson {book.edit(id, text).id} is saved.")
        except UserError as error:
            if file:
                raise
            print_lines(_indented(text), err=True)  # The editor's file is gone.
            raise UsageError(f"{error} What you wrote stands above.") from None


@lessons.command(epilog="Example: revgraph lessons discard 3f9a1c2e")
@_id_argument
@_clone_option
def discard(id: str, clone: str | None) -> None:
    """Reject a proposed lesson, or remove an accepted one. It is not proposed again."""
    with _book(clone) as book:
        markdown = book.discard(id)
    print_lines(
        [["Taken out of its file:"], *_indented(markdown)] if markdown else [["Discarded."]]
    )


def _indented(markdown: str) -> Iterator[Line]:
    return ([f"    {line}".rstrip()] for line in markdown.splitlines())
