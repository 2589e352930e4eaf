"""A repository as a row of a table."""

from ....review.setup.known import KnownRepository
from ...i18n import N_, _
from .lines import age
from .panes import TableRow

MODES = {"push": N_("pushes"), "request": N_("requests"), "index": N_("index")}


def repository_row(known: KnownRepository) -> TableRow[KnownRepository]:
    posts = f", {_('posts')}" if known.watch and known.watch.publish else ""
    cells = [
        (known.name + (f" ({_('here')})" if known.here else ""), "bold" if known.here else ""),
        (_(MODES[known.mode]) + posts, "green") if known.mode else ("-", "dim"),
        age(known.indexed) if known.indexed else ("-", "dim"),
        (f"{known.runs:,}" if known.runs else "-", "dim"),
    ]
    return TableRow(known.key, cells, known)
