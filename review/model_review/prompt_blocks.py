"""The blocks that a prompt is made of.

Invariant: a fence holds a hash of its content, so no content can close its own fence. A block
that is cut says so.
"""

import re
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from ...agent.tools.diff_text import LEGEND
from ...indexer.base.text import one_line
from ..findings import digest
from ..settings import ToolLevel

CUT = "\n[cut: there is no room for more]"
FENCE = 90  # characters that a fence and its label take, at most
_LEAST_SHARE = 300  # less of a text than this is of no use
_ONLY = re.compile(r"<only ([\w ]+)>(.*?)</only>", re.DOTALL)


def fenced(label: str, text: str) -> str:
    if not text:
        return ""
    key = digest([text])
    return f'<data-{key} holds="{label}">\n{text}\n</data-{key}>'


@cache
def instructions(tools: ToolLevel, *names: str) -> str:
    """Those files of `prompts/`, without what they say of tools that the model does not have."""
    folder = Path(__file__).parents[1] / "prompts"
    text = "\n".join((folder / f"{name}.md").read_text("utf-8") for name in names)
    text = _ONLY.sub(lambda only: only[2] if tools in only[1].split() else "", text)
    return text.replace("{legend}", LEGEND)


def in_language(language: str) -> str:
    name = one_line(language)
    return name and f"Write your prose in this language: {name}. Leave code as it is."


def join_blocks(*blocks: str) -> str:
    return "\n\n".join(filter(None, blocks))


def truncated(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: max(limit - len(CUT), 0)] + CUT


def share_room(texts: Sequence[str], limit: int) -> list[str]:
    """Fit texts into `limit`: short ones stay whole, and long ones share what is left.

    If there are too many for each to get a useful part, the last ones become "".
    """
    count = used = 0
    for text in texts:
        used += min(len(text), _LEAST_SHARE) + 2
        if used > limit and count:
            break
        count += 1
    fitted = [""] * len(texts)
    for done, at in enumerate(sorted(range(count), key=lambda at: len(texts[at]))):
        fitted[at] = truncated(texts[at], limit // (count - done) - 2)
        limit -= len(fitted[at]) + 2
    return fitted


class Room:
    """The characters that are left in a prompt."""

    def __init__(self, characters: int) -> None:
        self.left = characters

    def take(self, block: str) -> bool:
        """Whether the block fits. If it does, it now counts as used."""
        size = len(block) + len("\n\n")
        if size > self.left:
            return False
        self.left -= size
        return True
