"""`revgraph cache` and `revgraph cache clear`."""

import click
from rich.filesize import decimal

from ...graph.store import cache as repositories
from ...indexer.base.folders import cache_home
from ...indexer.base.text import plural
from ..arguments.options import format_option
from ..output import print_json, print_text


@click.group(invoke_without_command=True, epilog="Example: revgraph cache clear acme/shop")
@format_option()
@click.pass_context
def cache(ctx: click.Context, output: str) -> None:
    """List the mirror and graph of each repository. They are rebuilt when needed."""
    if ctx.invoked_subcommand:
        return
    entries = repositories.cached()
    if output == "json":
        print_json({"folder": cache_home(), "repositories": entries})
        return
    width = max((len(entry.repo) for entry in entries), default=0)
    if entries:
        print_text((f"{'':{width}}  {'Mirror':>9}  {'Graph':>9}  Source", "dim"))
    for entry in entries:
        sizes = f"  {decimal(entry.mirror_bytes):>9}  {decimal(entry.graph_bytes):>9}  "
        print_text((entry.repo.ljust(width), "bold"), sizes, entry.source or "a clone that is gone")
    print_text(f"{_total(entries)} in {cache_home()}")


@cache.command(epilog="Example: revgraph cache clear acme/shop")
@click.argument("repos", metavar="[REPO]...", nargs=-1)
@format_option()
@click.pass_context
def clear(ctx: click.Context, repos: tuple[str, ...], output: str) -> None:
    """Remove the mirror and graph of each REPO, or of all. Your clones are not touched."""
    removed = repositories.clear(repos)
    if "json" in (output, ctx.parent and ctx.parent.params["output"]):
        print_json({"removed": removed})
    else:
        print_text(f"Removed {_total(removed)}")


def _total(entries: list[repositories.Cached]) -> str:
    size = sum(entry.mirror_bytes + entry.graph_bytes for entry in entries)
    return f"{plural(len(entries), 'repository', 'repositories')} ({decimal(size)})"
