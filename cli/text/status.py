"""What is indexed of a commit, as styled lines for `revgraph status` and the app."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from ...indexer.base.text import some_of
from ..i18n import _, counted
from ..output import Part

if TYPE_CHECKING:
    from ...graph.links.linked import Link, Links
    from ...graph.status import IndexStatus


def revision_title(repo: str, commit: str, uncommitted: bool) -> list[Part]:
    return [
        (repo, "bold"),
        f" {_('at')} {commit[:10]}" if commit else "",
        f" {_('with uncommitted edits')}" if uncommitted else "",
    ]


def status_lines(answer: IndexStatus, limit: int | None) -> Iterator[Sequence[Part]]:
    from rich.filesize import decimal

    yield revision_title(answer.repo, answer.commit, answer.uncommitted)
    so_far = "" if answer.complete else f" {_('so far')}"
    files = counted("{count} source file", "{count} source files", answer.files)
    partly_indexed = _(
        "{done} of {files}; queries parse what they need, and `revgraph index` parses the rest"
    )
    excluded = _("{files}, by index.exclude").format(files=_files(answer.excluded))
    submodules = some_of(answer.submodules, limit)
    rows = {
        _("Indexed"): _("fully, {files}").format(files=files)
        if answer.complete
        else partly_indexed.format(done=f"{answer.indexed:,}", files=files),
        _("Languages"): ", ".join(f"{name} {count:,}" for name, count in answer.languages.items()),
        _("Symbols"): f"{answer.symbols:,}{so_far}",
        _("Size"): decimal(answer.graph_bytes),
        _("Excluded"): excluded if answer.excluded else "",
        _("No graph"): some_of([f"{e} {count:,}" for e, count in answer.no_graph.items()], limit),
        _("Submodules"): answer.submodules and _("not read: {paths}").format(paths=submodules),
        _("Publishes"): some_of(answer.links.published, limit),
    }
    yield from ([(f"  {label:<10} ", "dim"), text] for label, text in rows.items() if text)
    yield from _links(answer.links, limit)
    left_out = [(file.path, file.reason) for file in answer.left_out]
    partly = [
        (path, _("a syntax error, or syntax newer than the grammar"))
        for path in answer.partly_parsed
    ]
    for title, found in (_("Left out"), left_out), (_("Partly parsed"), partly):
        if found:
            yield []
            yield [(f"{title}{so_far}: {_files(len(found))}", "bold yellow")]
            yield from (["  ", (path, "cyan"), f"  {reason}"] for path, reason in found[:limit])
            if limit and len(found) > limit:
                yield [(f"  and {len(found) - limit:,} more; --limit 0 lists all", "dim")]


def _links(links: Links, limit: int | None) -> Iterator[Sequence[Part]]:
    def line(repo: str, link: Link) -> list[Part]:
        what = f"  {link.package} {link.requires}".rstrip()
        problem = (f"  {link.problem}" if link.problem else "", "yellow")
        return ["  ", (repo, "magenta"), what, (f"  {link.manifest}", "dim"), problem]

    if links.uses or links.unlinked:
        yield from ([], [(_("Uses"), "bold")])
        yield from (line(link.provider or _("no link"), link) for link in links.uses)
    if links.unlinked:
        why = _("Not linked, as no indexed repository publishes them:")
        yield ["  ", (f"{why} ", "dim"), some_of(links.unlinked, limit)]
    if links.unreadable:
        why = _("No links come from these manifests, which are malformed or over 1 MiB:")
        yield from ([], [(f"{why} ", "yellow"), some_of(links.unreadable, limit)])
    if links.used_by:
        yield from ([], [(_("Used by"), "bold")])
        yield from (line(link.user, link) for link in links.used_by)


def _files(count: int) -> str:
    return counted("{count} file", "{count} files", count)
