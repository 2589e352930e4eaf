"""Search the text files of a tree.

Invariant: a search that was refused or ran out of time is an error, never "no matches". A file
that could not be read is named. Patterns go to git's stdin, since others can see a command line.
"""

import re
import sys
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from tempfile import TemporaryFile
from typing import IO, NamedTuple

from ..base.errors import UsageError, UserError
from ..base.globs import choices
from ..base.text import decode
from .process import Git, NoPerlPatterns, argument, path_bytes, path_text

_MATCH = re.compile(rb"([^\0]+)\0(\d+)\0([^\n]*)\n")
_UNREAD = re.compile(rb"(?s)error: '[0-9a-f]+:(.*?)': unable to read [0-9a-f]+\n")
_UTF8_LOCALE = "en_US.UTF-8" if sys.platform == "darwin" else "C.UTF-8"


class GrepMatch(NamedTuple):
    path: str
    line: int
    text: str


class GrepResult(NamedTuple):
    matches: list[GrepMatch]
    total: int
    unsearched: list[str]  # files whose content is not there, as in a partial clone


def grep(
    git: Git,
    tree: str,
    pattern: str,
    fixed: bool,
    ignore_case: bool,
    globs: Sequence[str],
    limit: int | None,
    seconds: float,
) -> GrepResult:
    if not pattern or re.search("[\n\0]", pattern):
        raise UsageError("A pattern must be one line of text: matches do not span lines.")
    # ANYCRLF lets `$` match in a file with CRLF line ends.
    search = pattern if fixed else f"(*ANYCRLF){pattern}"
    options = ["-z", "-n", "-I", "-F" if fixed else "-P", *(["-i"] if ignore_case else [])]
    paths = [argument(spec) for glob in globs for one in choices(glob) for spec in _pathspecs(one)]
    if not pattern.isascii():
        git = git.using(LC_ALL=_UTF8_LOCALE)
    with (
        TemporaryFile() as stderr,  # A pipe would fill up with the names of missing files.
        git.start("grep", *options, "-f", "-", tree, "--", *paths, stderr=stderr) as child,
    ):
        assert child.stdin and child.stdout
        deadline, timer = time.monotonic() + seconds, threading.Timer(seconds, child.kill)
        try:
            timer.start()
            with suppress(BrokenPipeError), child.stdin:  # Git's own complaint says more.
                child.stdin.write(path_bytes(search))
            matches, total = _matches(child.stdout, len(tree) + 1, limit)
            status = child.wait()
        finally:
            timer.cancel()
        stderr.seek(0)
        errors = stderr.read()
    if time.monotonic() >= deadline:
        raise UserError(
            f"The search took more than {seconds:g} seconds. Use a simpler pattern or fewer paths."
        )
    if status not in (0, 1):
        raise _refusal(pattern, child.explain(errors))
    unsearched = sorted(set(map(path_text, _UNREAD.findall(errors))))
    if unsearched:
        child.suspect()
    return GrepResult(matches, total, unsearched)


def _matches(output: IO[bytes], prefix: int, limit: int | None) -> tuple[list[GrepMatch], int]:
    """Those beyond the limit are only counted, so a million cost no memory."""
    matches, record = [], b""
    while len(matches) != limit and (line := output.readline()):
        record += line
        if found := _MATCH.match(record, prefix):  # If not, the path holds a newline.
            text = decode(found[3]).removesuffix("\r")
            matches.append(GrepMatch(path_text(found[1]), int(found[2]), text))
            record = b""
    return matches, len(matches) + sum(b"\0" in line for line in output)


def _refusal(pattern: str, detail: str) -> UserError:
    if "(*ANYCRLF)" in detail:
        return UsageError(
            f"`{pattern}` is not a valid regular expression: {detail.rpartition(': ')[2]}. "
            "Put a backslash before ( [ { and the like, or search for fixed text."
        )
    advice = " Try fixed text instead." if "pcre" in detail.lower() else ""
    message = f"The search for `{pattern}` failed: {detail.rstrip('.')}.{advice}"
    return NoPerlPatterns(message) if "USE_LIBPCRE" in detail else UserError(message)


def _pathspecs(glob: str) -> list[str]:
    """As in .gitignore, a glob with no slash matches at any depth. `!` excludes."""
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
