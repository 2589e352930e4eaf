"""Commands such as `/revgraph F1 rejected: reason` in the comments of a pull request.

Invariant: a command counts only if the forge says that its author may write, and is no bot.
"""

import re
from collections.abc import Iterable
from typing import NamedTuple

from ..forge.errors import PermissionDenied
from ..forge.model import Comment, Forge

# As the history's decisions name them.
ACTIONS = {"accepted": "select", "rejected": "dismiss", "fixed": "fixed", "waived": "waive"}

_NUMBER = r"F([0-9]{1,6})\b"
_COMMAND = re.compile(
    rf"(?im)^ {{0,3}}/revgraph[^\S\n]+(?P<numbers>(?:{_NUMBER}(?:,|[^\S\n])*)+)"
    rf"(?P<word>{'|'.join(ACTIONS)})\b(?:[:,.\u2013\u2014-]|[^\S\n])*(?P<reason>.*)"
)
_FENCES_AND_COMMENTS = re.compile(r"(?ms)^ {0,3}(```|~~~).*?(?:^ {0,3}\1|\Z)|<!--.*?(?:-->|\Z)")


class CommentCommand(NamedTuple):
    number: int
    action: str
    reason: str
    comment: Comment


class WriteAccess:
    """`login in access` says whether that person may write. The forge is asked once for each."""

    def __init__(self, forge: Forge) -> None:
        self._forge = forge
        self._known: dict[str, bool] = {"": False}
        self.problems: list[str] = []  # for each person of whom it would not say

    def __contains__(self, login: str) -> bool:
        if login not in self._known:
            try:
                self._known[login] = self._forge.can_write(login)
            except PermissionDenied as error:
                self._known[login] = False
                self.problems.append(f"What {login} wrote does not count. {error}")
        return self._known[login]


def commands_in(comment: Comment) -> list[CommentCommand]:
    """Whoever wrote them. A command that is quoted, fenced or in an HTML comment is ignored."""
    return [
        CommentCommand(
            int(number), ACTIONS[found["word"].lower()], found["reason"].strip(), comment
        )
        for found in _COMMAND.finditer(_FENCES_AND_COMMENTS.sub("", comment.body))
        for number in re.findall(_NUMBER, found["numbers"], re.I)
    ]


def last_commands(
    comments: Iterable[Comment], write_access: WriteAccess
) -> dict[int, CommentCommand]:
    """By the number of the finding."""
    people = (each for each in comments if not (each.marker or each.bot))
    return {
        command.number: command
        for comment in sorted(people, key=lambda each: (each.created, each.id))
        for command in commands_in(comment)
        if comment.author in write_access
    }
