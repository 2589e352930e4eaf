"""`revgraph status`."""

from collections.abc import Iterator, Sequence

import click
from rich.filesize import decimal

from ...graph import status as report
from ...graph.links.network import Link, Links
from ...indexer.base.text import plural
from ..app import App
from ..options import format_option, limit_option, repo_options
from ..output import Part, print_json, print_lines
from .index import revision_title


@click.command(epilog="Example: revgraph status --repo acme/shop --ref v2.0")
@repo_options
@limit_option(10)
@format_option()
@click.pass_obj
def status(app: App, repo: str | None, ref: str | None, limit: int | None, output: str) -> None:
    """Show how much of a commit is indexed, its links, and which files were left out and why.

    JSON lists every such file, whatever the limit.
    """
    with app.graph(repo, ref) as graph:
        answer = report.status(graph)
    if output == "json":
        print_json(answer)
    else:
        print_lines(_lines(answer, limit))


def _lines(answer: report.Status, limit: int | None) -> Iterator[Sequence[Part]]:
    yield revision_title(answer.repo, answer.commit, answer.uncommitted)
    so_far = "" if answer.complete else " so far"
    rows = {
        "Indexed": f"fully, {plural(answer.files, 'source file')}"
        if answer.complete
        else f"{answer.indexed:,} of {plural(answer.files, 'source file')}; "
        "queries parse what they need, and `revgraph index` parses the rest",
        "Languages": ", ".join(f"{name} {count:,}" for name, count in answer.languages.items()),
        "Symbols": f"{answer.symbols:,}{so_far}",
        "Size": decimal(answer.graph_bytes),
        "Excluded": f"{plural(answer.excluded, 'file')}, by index.exclude" * bool(answer.excluded),
        "Publishes": _some(answer.links.published, limit),
    }
    yield from ([(f"  {label:<11}", "dim"), text] for label, text in rows.items() if text)
    yield from _links(answer.links, limit)
    left_out = [(file.path, file.reason) for file in answer.left_out]
    partly = [
        (path, "a syntax error, or syntax newer than the grammar") for path in answer.partly_parsed
    ]
    for title, files in ("Left out", left_out), ("Partly parsed", partly):
        if files:
            yield []
            yield [(f"{title}{so_far}: {plural(len(files), 'file')}", "bold yellow")]
            yield from (["  ", (path, "cyan"), f"  {reason}"] for path, reason in files[:limit])
            if limit and len(files) > limit:
                yield [(f"  and {len(files) - limit:,} more; --limit 0 lists all", "dim")]


def _links(links: Links, limit: int | None) -> Iterator[Sequence[Part]]:
    def line(repo: str, link: Link) -> list[Part]:
        what = f"  {link.package} {link.requires}".rstrip()
        problem = (f"  {link.problem}" * bool(link.problem), "yellow")
        return ["  ", (repo, "magenta"), what, (f"  {link.manifest}", "dim"), problem]

    if links.uses or links.unlinked:
        yield from ([], [("Uses", "bold")])
        yield from (line(link.provider or "no link", link) for link in links.uses)
    if links.unlinked:
        why = "  Not linked, as no indexed repository publishes them: "
        yield [(why, "dim"), _some(links.unlinked, limit)]
    if links.used_by:
        yield from ([], [("Used by", "bold")])
        yield from (line(link.user, link) for link in links.used_by)


def _some(names: list[str], limit: int | None) -> str:
    more = len(names) - len(names[:limit])
    return ", ".join(names[:limit]) + f" and {more:,} more" * bool(more)
