import click

from ...agent.tools import orientation_listing
from ..app import App
from ..arguments.options import format_option, limit_option, repo_options
from ..text.listings import show


@click.command(
    epilog="Example: revgraph search where is the bulk edit permission checked",
    context_settings={"ignore_unknown_options": True},  # A question may be about `--force`.
)
@click.argument("words", nargs=-1, required=True)
@limit_option(8)
@repo_options
@format_option()
@click.pass_obj
def search(
    app: App,
    words: tuple[str, ...],
    limit: int | None,
    repo: str | None,
    ref: str | None,
    output: str,
) -> None:
    """Find the code that a task or a question is about.

    WORDS are plain words, names, or both. They are matched with the words of names, paths, comments
    and strings. The best files are listed with the definitions that fit, and then what uses those.
    --limit counts files.
    """
    with app.graph(repo, ref) as graph:
        answer = graph.search(" ".join(words), limit)
    show(answer, orientation_listing.search(answer), output)
