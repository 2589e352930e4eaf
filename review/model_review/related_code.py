"""A few lines of each unchanged place that a pass would otherwise fetch, with the reason.

Invariant: the lines are redacted as a tool's are, and none is sent that the diff shows already.
"""

import sys
import textwrap
from collections.abc import Container, Iterator
from itertools import chain
from typing import NamedTuple

from ...agent.tools.ledger import Read
from ...agent.tools.page import Fitted, PageLine, ResultPage, fit
from ...graph.queries.mentions import Line
from ...indexer.base.text import one_line
from ..gathering.gather import ReviewInput
from ..source import SourceReader
from .diff_chunks import CallerToOpen, DiffChunk, callers_to_open, head_lines, with_surroundings

_LONGEST_LINE = 300
_GUTTER = 8  # characters for a line's number and its end
_RELATED_SHARE = 0.6  # of the room; the lines that must be read may take half of that
_REQUIRED_SHARE = 2  # times the room, since what they do not get costs another conversation
_TOUCHING = 2  # lines
_MOST_TRIED = 200


class _Excerpt(NamedTuple):
    repo: str
    path: str
    lines: dict[int, str]
    reason: str


def with_nearby_code(
    chunks: list[DiffChunk], inputs: ReviewInput, source: SourceReader, room: int, spare: int
) -> tuple[list[DiffChunk], list[CallerToOpen], Fitted]:
    """Share `room` among the lines around the changes, related code, and whole definitions.

    Only lines that must be read go beyond it, and never beyond what the prompt has to `spare`.
    """
    bare, room = _size(chunks), min(room, spare)
    reserved = int(room * _RELATED_SHARE) if inputs.related else 0
    most = min(room * _REQUIRED_SHARE, spare - reserved // 2)
    chunks = with_surroundings(chunks, inputs, source, most, generous=False)
    callers = callers_to_open(chunks, inputs, source)
    room = max(room - (_size(chunks) - bare), reserved // 2)
    related = _related_code(chunks, callers, inputs, source, min(room, reserved or room))
    room -= max(len(related.text), reserved)
    return with_surroundings(chunks, inputs, source, room, generous=True), callers, related


def _size(chunks: list[DiffChunk]) -> int:
    return sum(len(chunk.text) for chunk in chunks)


def _related_code(
    chunks: list[DiffChunk],
    callers: list[CallerToOpen],
    inputs: ReviewInput,
    source: SourceReader,
    room: int,
) -> Fitted:
    """Within `room` characters: the callers that must be read, and then the ranked places."""
    shown = head_lines(chunks)
    chosen: list[_Excerpt] = []
    left = room
    for each in chain(_callers(callers, source), _places(chunks, inputs, source, shown)):
        lines = {
            n: code for n, code in each.lines.items() if (each.repo, each.path, n) not in shown
        }
        size = len(each.reason) + sum(len(code) + _GUTTER for code in _dedented(lines).values())
        if not any(other.path == each.path for other in chosen):
            size += len(each.path) + _GUTTER
        if lines and size <= left:
            left -= size
            shown.update((each.repo, each.path, number) for number in lines)
            chosen.append(each._replace(lines=lines))
    while len((fitted := _rendered(chosen, source.repo)).text) > room:
        chosen.pop()
    return fitted


def _callers(callers: list[CallerToOpen], source: SourceReader) -> Iterator[_Excerpt]:
    for use, callee, around, required in callers:
        lines = source.lines(use.repo, "new", use.path, around.start, around.end)
        if required and all(len(code) <= _LONGEST_LINE for code in lines):
            numbered = dict(enumerate(lines, around.start))
            yield _Excerpt(use.repo, use.path, numbered, f"uses `{callee.symbol}`")


def _places(
    chunks: list[DiffChunk], inputs: ReviewInput, source: SourceReader, shown: Container[Line]
) -> Iterator[_Excerpt]:
    """Those that one of these files leads to, and that are not yet `shown` at their turn."""
    paths = {path for chunk in chunks for path in (chunk.diff.path, chunk.diff.old_path)}
    left_out = {file.path for file in inputs.files if file.left_out}
    places = [each for each in inputs.related if each.origins & paths and each.path not in left_out]
    for place in places[:_MOST_TRIED]:
        if (source.repo, place.path, place.line) in shown:
            continue
        first, last = place.lines[0], place.lines[-1]
        lines = {
            number: code
            for number, code in enumerate(
                source.lines(source.repo, "new", place.path, first, last), first
            )
            if number in place.lines and len(code) <= _LONGEST_LINE and code.strip(" \t()[]{},;")
        }
        yield _Excerpt(source.repo, place.path, lines, place.reason)


def _rendered(excerpts: list[_Excerpt], home: str) -> Fitted:
    by_file: dict[tuple[str, str], list[_Excerpt]] = {}
    for each in excerpts:
        by_file.setdefault((each.repo, each.path), []).append(each)
    pages = []
    for (repo, path), own in by_file.items():
        title = one_line(f"--- {path}" + ("" if repo == home else f" (repo={repo})"))
        pages.append(fit(ResultPage(title, _rows(own)), sys.maxsize))
    return Fitted("\n".join(page.text for page in pages), [r for p in pages for r in p.reads])


def _rows(excerpts: list[_Excerpt]) -> Iterator[PageLine]:
    """Those of one file, in its order. Excerpts that touch are joined, under the best reason."""
    groups: list[list[_Excerpt]] = []
    end = -_TOUCHING
    for each in sorted(excerpts, key=lambda each: min(each.lines)):
        if min(each.lines) > end + _TOUCHING:
            groups.append([])
        groups[-1].append(each)
        end = max(end, *each.lines)
    said = ""
    for group in groups:
        repo, path, _, reason = min(group, key=excerpts.index)
        yield PageLine("@@" if reason == said else one_line(f"@@ {reason}"))
        said = reason
        lines = _dedented({number: code for each in group for number, code in each.lines.items()})
        for number in sorted(lines):
            yield PageLine(
                f"{number}| ", lines[number], (Read(repo, "head", path, number, number),)
            )


def _dedented(lines: dict[int, str]) -> dict[int, str]:
    texts = textwrap.dedent("\n".join(lines.values())).split("\n")
    return dict(zip(lines, texts, strict=False))
