"""Text that still names a file which the change deletes or moves: a script, a setting, an asset.

Invariant: a path is listed only if it could mean the old file, and can mean none that is left.
"""

import posixpath
import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from ...indexer.base.errors import UserError
from ...indexer.facts import MODULE
from ...indexer.file_kinds import INERT, format_of, is_searched
from ...indexer.git.diff import FileDiff
from ...indexer.languages import is_basic, language_of
from ...indexer.languages.common.literals import spans
from ..graph import Graph
from ..paths import folders_upwards, is_copy, is_test, joined
from ..queries.presenter import shown_line
from ..resolve.files import File
from .model import Unanalysed, Unconfirmed

if TYPE_CHECKING:
    from ...indexer.git.grep import GrepMatch

_LONGEST_PATTERN = 8000  # characters; PCRE limits the size of a compiled one
_MOST_SEARCHES = 4
_MOST_LINES = 20_000
_LONGEST_LINE = 1000  # a longer one was written by a program
_PATH = re.compile(r"[\w@~./+\[\]-]+")
_UNKNOWN_START = re.compile(r"^(?:[@~.]*/)+")
_DIRECTIVE = re.compile(rb"//(?:\w+:\w|/ *<reference)")  # a comment that a compiler reads
_COMMENT = re.compile(r"\s*(?:#(?![!\w])|//|/?\* |<!--)")
_MODULE_AT_ROOT = r"(?:-m %(name)s\b|\b%(name)s:\w)"  # `python -m worker`, `gunicorn app:api`


class LostPath(NamedTuple):
    """A file that is gone from its place, or a folder of which nothing is left."""

    path: str
    moved_to: str = ""
    is_source: bool = False


class LostPathLines(NamedTuple):
    lost: list[LostPath]
    lines: "list[GrepMatch]"  # those of head that may name one
    is_complete: bool = True


def search_paths(head: Graph, diffs: Sequence[FileDiff]) -> LostPathLines:
    """It asks only git, so it can run beside the checks."""
    lost = _lost_paths(head, diffs)
    patterns = _alternations([choice for each in lost for choice in _spellings(each)])
    lines: list[GrepMatch] = []
    is_complete = len(patterns) <= _MOST_SEARCHES
    for pattern in patterns[:_MOST_SEARCHES]:
        try:
            found = head.repository.grep(
                head.revision.tree, pattern, limit=_MOST_LINES, converted=True
            )
        except UserError:
            return LostPathLines(lost, lines, is_complete=False)
        lines += found.matches
        if found.total > len(found.matches) or found.unsearched:
            is_complete = False
    return LostPathLines(lost, lines, is_complete)


def _lost_paths(head: Graph, diffs: Sequence[FileDiff]) -> list[LostPath]:
    files = [
        LostPath(d.old_path, d.path if d.path != d.old_path else "", bool(language_of(d.old_path)))
        for d in diffs
        if d.status in ("deleted", "renamed") and d.old_path not in head.snapshot
    ]
    folders = {above for file in files for above in folders_upwards(file.path)[1:-1]}
    return files + [LostPath(path) for path in sorted(folders) if not head.snapshot.under(path)]


def _alternations(choices: list[str]) -> list[str]:
    patterns: list[str] = []
    for choice in dict.fromkeys(choices):
        if patterns and len(patterns[-1]) <= _LONGEST_PATTERN:
            patterns[-1] += f"|{choice}"
        else:
            patterns.append(choice)
    return patterns


def _spellings(lost: LostPath) -> Iterator[str]:
    """Patterns, of which a line that names the path matches one. A bare word is no path."""
    if not lost.path.isprintable():
        return
    folder, name = posixpath.split(lost.path)
    if "." in name:
        yield re.escape(name)
    else:
        yield rf"(?:/|:embed .*){re.escape(name)}\b|\b{re.escape(name)}/"
    if lost.is_source:
        stem, parent = re.escape(posixpath.splitext(name)[0]), re.escape(posixpath.basename(folder))
        yield rf"{parent}[./]{stem}\b" if folder else _MODULE_AT_ROOT % {"name": stem}


def still_named(head: Graph, search: LostPathLines) -> list[Unconfirmed]:
    """Product code and its settings first."""
    resolver = _PathResolver(head, search.lost)
    found: dict[tuple[str, int], Unconfirmed] = {}
    for match in search.lines:
        if len(match.text) > _LONGEST_LINE or not can_use_files(head, match.path):
            continue
        for written in _PATH.finditer(match.text):
            lost = resolver.meant_by(written, match.path)
            if lost and _is_a_use(head, match, written[0], lost):
                went = f"moved to {lost.moved_to}" if lost.moved_to else "was removed"
                found[match.path, match.line] = Unconfirmed(
                    repo=head.codebase.repo,
                    path=match.path,
                    line=match.line,
                    text=shown_line(match.text.encode(errors="replace")),
                    symbol=lost.path,
                    check="removed",
                    reason=f"`{lost.path}` {went}, and this line still names it.",
                )
                break
    return sorted(found.values(), key=lambda each: is_test(each.path))


def unsearched_paths(search: LostPathLines) -> list[Unanalysed]:
    """One entry stands for all, if the search ran out of time or of its bounds."""
    if search.is_complete:
        return []
    reason = f"not all that names it or {len(search.lost) - 1:,} other removed paths was searched"
    return [Unanalysed(search.lost[0].path, reason)]


def is_comment(line: str) -> bool:
    return _COMMENT.match(line) is not None


def can_use_files(head: Graph, path: str) -> bool:
    if is_copy(path):
        return False
    return bool(head.snapshot.language(path)) or (
        is_searched(path) and format_of(path) not in INERT
    )


def _is_a_use(head: Graph, match: "GrepMatch", written: str, lost: LostPath) -> bool:
    """In a source, only a string or a directive is. The checks have judged its imports of code."""
    language = head.snapshot.language(match.path)
    if not language or is_basic(language):
        return not is_comment(match.text)
    file = head.codebase.file(match.path)
    is_code = lost.is_source or "." not in posixpath.basename(lost.path)
    if file and is_code and _imports_on(file, match.line):
        return False
    data = head.snapshot.read(match.path) or b""
    before = data.split(b"\n", match.line - 1)[:-1]
    at = data.find(written.encode(errors="replace"), sum(map(len, before)) + len(before))
    around = next((span for span in spans(language, data) if span.end > at), None)
    if around is None or around.start > at:
        return False
    return around.kind != "comment" or bool(_DIRECTIVE.match(data, around.start))


def _imports_on(file: File, line: int) -> bool:
    return any((term := file.term(at)).op == MODULE and term.line == line for at in file.sites())


class _PathResolver:
    """Reads a path as tools do: from the folder of the file that has it, or from one above."""

    def __init__(self, head: Graph, lost: list[LostPath]) -> None:
        self._snapshot = head.snapshot
        self._lost = {each.path: each for each in lost}
        self._lost |= {posixpath.splitext(each.path)[0]: each for each in lost if each.is_source}
        self._by_name: dict[str, list[str]] = {}
        for path in self._lost:
            self._by_name.setdefault(posixpath.basename(path), []).append(path)

    def meant_by(self, written: re.Match[str], user: str) -> LostPath | None:
        text, line = written[0].rstrip("./"), written.string
        if text.startswith("//") or re.fullmatch(r"/[\w-]+", text):  # a URL
            return None
        is_path = "/" in written[0] or "." in text or ":embed " in line
        if is_path and (found := self._at(text, user)):
            return found
        if posixpath.basename(text) in self._by_name and (
            text[0] == "/" or _follows_dollar(written)
        ):
            return self._below_any_root(text)
        if "/" in text or text.rpartition(".")[2] not in self._by_name:
            return None
        if "." not in text and not re.search(_MODULE_AT_ROOT % {"name": re.escape(text)}, line):
            return None
        found = self._at(text.replace(".", "/"), user)
        return found if found and found.is_source else None

    def _at(self, text: str, user: str) -> LostPath | None:
        if not (candidates := self._by_name.get(posixpath.basename(text))):
            return None
        for folder in folders_upwards(posixpath.dirname(user)):
            path = joined(folder, text.lstrip("/"))
            if self._exists(path):
                return None
            if path in self._lost:
                return self._lost[path]
        # A loader of templates or assets, or an alias, has a folder of its own.
        ending = "/" + _UNKNOWN_START.sub("", text)
        if "." not in ending and (ending.count("/") < 2 or text.startswith("/")):
            return None
        meant = [self._lost[path] for path in candidates if path.endswith(ending)]
        if not meant or (is_test(meant[0].path) and not is_test(user)):
            return None
        is_left = any(_has_part(path, ending) for path in self._snapshot.paths)
        return None if is_left else meant[0]

    def _below_any_root(self, text: str) -> LostPath | None:
        """As in `/app/tools/run.py` and `$ROOT/tools/run.py`."""
        if any(self._exists(text[at + 1 :]) for at, sign in enumerate(text) if sign == "/"):
            return None
        candidates = self._by_name.get(posixpath.basename(text), [])
        meant = [path for path in candidates if "." in path and text.endswith("/" + path)]
        return self._lost[meant[0]] if meant else None

    def _exists(self, path: str) -> bool:
        """As a file, as a folder, or as a module that is named without its ending."""
        beside = self._snapshot.under(posixpath.dirname(path))
        return any(each == path or each.startswith((path + "/", path + ".")) for each in beside)


def _follows_dollar(written: re.Match[str]) -> bool:
    return written.string[: written.start()].endswith("$")


def _has_part(path: str, part: str) -> bool:
    return path.endswith(part) or f"{part}." in path or f"{part}/" in path
