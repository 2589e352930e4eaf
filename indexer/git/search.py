"""Search the text files of a tree.

Invariant: a search that was refused or ran out of time is an error, never "no matches".
"""

import math
import re
import sys
import threading
import time
from collections.abc import Sequence
from typing import IO, NamedTuple

from ..base.errors import UsageError, UserError
from ..base.text import decode
from .process import Git, argument, path_text

_MATCH = re.compile(rb"([^\0]+)\0(\d+)\0([^\n]*)\n")
_MOST_CHOICES = 1000  # that the braces of one glob stand for
_UTF8_LOCALE = "en_US.UTF-8" if sys.platform == "darwin" else "C.UTF-8"


class Match(NamedTuple):
    path: str
    line: int
    text: str


class Matches(NamedTuple):
    matches: list[Match]
    total: int


def grep(
    git: Git,
    tree: str,
    pattern: str,
    fixed: bool,
    ignore_case: bool,
    globs: Sequence[str],
    limit: int | None,
    seconds: float,
) -> Matches:
    if not pattern or re.search("[\n\0]", pattern):
        raise UsageError("A pattern must be one line of text: matches do not span lines.")
    # ANYCRLF lets `$` match in a file with CRLF line ends.
    search = ["-F", "-e", pattern] if fixed else ["-P", "-e", f"(*ANYCRLF){pattern}"]
    options = ["-z", "-n", "-I", *(["-i"] if ignore_case else [])]
    paths = [spec for glob in globs for spec in _pathspecs(glob)]
    if not pattern.isascii():
        git = git.using(LC_ALL=_UTF8_LOCALE)
    with git.start("grep", *map(argument, [*options, *search, tree, "--", *paths])) as child:
        assert child.stdout and child.stderr
        deadline, timer = time.monotonic() + seconds, threading.Timer(seconds, child.kill)
        try:
            timer.start()
            found = _matches(child.stdout, len(tree) + 1, limit)
            errors, status = child.stderr.read(), child.wait()
        finally:
            timer.cancel()
    if time.monotonic() >= deadline and b"unable to read" not in errors:
        raise UserError(
            f"The search took more than {seconds:g} seconds. Use a simpler pattern or fewer paths."
        )
    if status not in (0, 1) or b"unable to read" in errors:
        raise _refusal(pattern, child.explain(errors))
    return found


def _matches(output: IO[bytes], prefix: int, limit: int | None) -> Matches:
    """Those beyond the limit are only counted, so a million cost no memory."""
    matches, record = [], b""
    while len(matches) != limit and (line := output.readline()):
        record += line
        if found := _MATCH.match(record, prefix):  # If not, the path holds a newline.
            text = decode(found[3]).removesuffix("\r")
            matches.append(Match(path_text(found[1]), int(found[2]), text))
            record = b""
    return Matches(matches, len(matches) + sum(0 in line for line in output))


def _refusal(pattern: str, detail: str) -> UserError:
    if "(*ANYCRLF)" in detail:
        return UsageError(
            f"`{pattern}` is not a valid regular expression: {detail.rpartition(': ')[2]}. "
            "Put a backslash before ( [ { and the like, or search for fixed text."
        )
    return UserError(f"The search for `{pattern}` failed: {detail}. Try fixed text instead.")


def _pathspecs(glob: str) -> list[str]:
    """As in .gitignore, a glob with no slash matches at any depth. `!` excludes."""
    if choice := re.search(r"\{([^{},]*,[^{}]*)\}", glob):
        choices = re.findall(r"\{[^{}]*", glob)
        if math.prod(some.count(",") + 1 for some in choices) > _MOST_CHOICES:
            raise UsageError(f"This glob has more than {_MOST_CHOICES:,} choices. Use `*`.")
        before, after = glob[: choice.start()], glob[choice.end() :]
        return [spec for one in choice[1].split(",") for spec in _pathspecs(before + one + after)]
    if "\0" in glob or ".." in glob.split("/"):
        raise UsageError(f"{glob!r} is not a path in the repository. Give it from the root.")
    magic = ":(exclude,{})" if glob.startswith("!") else ":({})"
    glob = glob.removeprefix("!").rstrip("/")
    path = glob.removeprefix("./").lstrip("/")
    if path in ("", "."):
        return [magic.format("glob") + "**"]
    wild = path if "/" in glob else f"**/{path}"
    # The literal form finds names such as `app/[id]/page.tsx`.
    forms = (("glob", wild), ("glob", f"{wild}/**"), ("literal", path))
    return [magic.format(kind) + text for kind, text in forms]
