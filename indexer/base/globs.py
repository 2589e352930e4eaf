"""Globs with braces and `**`, as shells and JavaScript's tools read them."""

import re
from fnmatch import fnmatchcase

from .errors import UsageError

_MOST_CHOICES = 1000  # that the braces of one glob stand for


def choices(glob: str) -> list[str]:
    """`*.{ts,tsx}` as one glob for each choice."""
    found: list[str] = []
    waiting = [glob]
    while waiting:
        if len(found) + len(waiting) > _MOST_CHOICES:
            raise UsageError(f"This glob has more than {_MOST_CHOICES:,} choices. Use `*`.")
        one = waiting.pop()
        if choice := re.search(r"\{([^{},]*+,[^{}]*+)\}", one):
            before, after = one[: choice.start()], one[choice.end() :]
            waiting += [before + word + after for word in reversed(choice[1].split(","))]
        else:
            found.append(one)
    return list(dict.fromkeys(found))


def is_glob(path: str) -> bool:
    """Brackets do not count, since they name files in Next.js and others."""
    return "*" in path or choices(path) != [path]


def matches(path: str, glob: str) -> bool:
    """`*` stays within one folder, and `**` stands for any number of them, or for none."""
    names = path.split("/")
    reached = {0}  # how many of the names the glob may have used up so far
    for part in glob.split("/"):
        if part == "**":
            reached = set(range(min(reached), len(names) + 1))
        else:
            reached = {at + 1 for at in reached if at < len(names) and fnmatchcase(names[at], part)}
        if not reached:
            return False
    return len(names) in reached
