"""`/revgraph F1 rejected: reason` in the comments of a pull request.

Invariant: an order counts only if the forge says that its author may write, and is no bot.
"""

import re
from collections.abc import Iterable
from typing import NamedTuple

from ..forge.errors import Denied
from ..forge.model import Comment, Forge

# As the history's decisions name them.
ACTIONS = {"accepted": "select", "rejected": "dismiss", "fixed": "fixed", "waived": "waive"}

_NUMBER = r"F([0-9]{1,6})\b"
_ORDER = re.compile(
    rf"(?im)^ {{0,3}}/revgraph[^\S\n]+(?P<numbers>(?:{_NUMBER}(?:,|[^\S\n])*)+)"
    rf"(?P<word>{'|'.join(ACTIONS)})\b(?:[:,.\u2013\u2014-]|[^\S\n])*(?P<reason>.*)"
)
_UNSAID = re.compile(r"(?ms)^ {0,3}(```|~~~).*?(?:^ {0,3}\1|\Z)|<!--.*?(?:-->|\Z)")


class Order(NamedTuple):
    number: int
    action: str
    reason: str
    comment: Comment


class Writers:
    """Asks the forge once about each person."""

    def __init__(self, forge: Forge) -> None:
        self._forge = forge
        self._known: dict[str, bool] = {"": False}
        self.problems: list[str] = []  # for each person of whom it would not say

    def __contains__(self, login: str) -> bool:
        if login not in self._known:
            try:
                self._known[login] = self._forge.can_write(login)
            except Denied as error:
                self._known[login] = False
                self.problems.append(f"What {login} wrote does not count. {error}")
        return self._known[login]


def orders_in(comment: Comment) -> list[Order]:
    """Whoever wrote it. One that is quoted, fenced or hidden is none."""
    return [
        Order(int(number), ACTIONS[found["word"].lower()], found["reason"].strip(), comment)
        for found in _ORDER.finditer(_UNSAID.sub("", comment.body))
        for number in re.findall(_NUMBER, found["numbers"], re.I)
    ]


def last_orders(comments: Iterable[Comment], writers: Writers) -> dict[int, Order]:
    """By the number of the finding."""
    people = (each for each in comments if not (each.marker or each.bot))
    return {
        order.number: order
        for comment in sorted(people, key=lambda each: (each.created, each.id))
        for order in orders_in(comment)
        if comment.author in writers
    }
