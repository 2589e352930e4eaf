"""Small pieces of text that several screens share."""

import time

from ....indexer.base.text import one_line
from ...i18n import _
from .panes import Line


def age(epoch: float) -> str:
    """As short as a column needs it: 5m, 3h, 12d."""
    seconds = max(time.time() - epoch, 0)
    units = ((86400, "d"), (3600, "h"), (60, "m"))
    return next((f"{seconds // size:.0f}{u}" for size, u in units if seconds >= size), _("now"))


def heading(title: str, note: str = "") -> list[Line]:
    return [[], [(title, "bold"), (f"  {one_line(note)}" if note else "", "dim")]]


def hint(key: str, text: str) -> Line:
    return [(f"{key}  ", "bold cyan"), text]
