from pathlib import Path

import click

from ...graph.drawing.file_graph import survey
from ...graph.drawing.pages import map_page
from ...graph.opening import open_graph
from ...indexer.base.errors import UserError
from ...indexer.base.text import plural
from ..app import App, no_collection
from ..arguments.options import repo_options
from ..output import print_page, print_text


@click.command(epilog="Example: revgraph map --open")
@click.option(
    "-o",
    "--output",
    type=click.Path(dir_okay=False, allow_dash=True, path_type=Path),
    default="revgraph-map.html",
    show_default=True,
    help="The page to write; - prints it.",
)
@click.option("--open", "launch", is_flag=True, help="Show it in your browser.")
@repo_options
@click.pass_obj
def map(app: App, output: Path, launch: bool, repo: str | None, ref: str | None) -> None:
    """Write one HTML page that draws the folders, their dependencies and their cycles.

    It works offline, and holds paths and the names of symbols, but no source.
    """
    if not output.parent.is_dir():
        raise UserError(f"There is no folder {output.parent}. Make it, or choose another --output.")
    with (
        app.progress() as listener,
        open_graph(repo, ref, app.config, listener) as graph,
        no_collection(),
    ):
        found, revision = survey(graph, listener), graph.revision
        edits = " with uncommitted edits" if revision.uncommitted else ""
        page = map_page(found, graph.repository.name, revision.commit[:10] + edits)
    if str(output) == "-":
        print_page(page)
        return
    output.write_bytes(page.encode())
    print_text("Wrote ", (str(output), "cyan"), f": {plural(len(found.graph.files), 'file')}.")
    if launch:
        click.launch(output.resolve().as_uri())
