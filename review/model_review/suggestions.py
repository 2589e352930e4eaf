"""A replacement for lines at or near a finding, checked by making it in a scratch tree.

Invariant: a suggestion that stays quotes lines of one hunk exactly, leaves a file that parses, and
breaks nothing that the graph can show. Any other leaves the finding with its fix in words.
"""

import gc
import json
import warnings
from codecs import BOM_UTF8
from collections.abc import Callable
from contextlib import closing
from itertools import takewhile
from pathlib import PurePosixPath

from msgspec.structs import replace

from ...agent.redact import MARK
from ...agent.tools.page import clean
from ...graph.checks.comparison import Comparison
from ...graph.checks.run import run_checks
from ...graph.graph import Graph
from ...graph.impact.analysis import breakages
from ...indexer.base.config import Config
from ...indexer.base.text import decode, split_lines
from ...indexer.git.diff import FileDiff
from ...indexer.languages import language_of, load_part
from ...indexer.manifests.values import parse_toml
from ...indexer.sources import as_utf8, encoding_of, is_notebook, transcoded
from ..files import is_prose
from ..findings import Finding, Suggestion
from ..source import SourceReader

MAX_LINES = 20
_NEAR = 20  # lines between a finding and its replacement


def with_suggestion(finding: Finding, old: str, new: str, diffs: list[FileDiff]) -> Finding:
    """With the replacement of `old` by `new`, if those are lines that a forge can replace."""
    before, after = split_lines(old), split_lines(new)
    if not before:
        return finding
    if max(len(before), len(after) // 2) > MAX_LINES:
        return without_suggestion(finding, "it is too long")
    if is_notebook(finding.path):
        return without_suggestion(finding, "a notebook's lines are not those of its file")
    if before == after:
        return without_suggestion(finding, "it changes nothing")
    if any(clean(line) != line or MARK in line for line in (*before, *after)):
        return without_suggestion(finding, "it holds a credential or a hidden character")
    places = _places(finding, before, after, diffs)
    if len(places) == 1:
        return replace(finding, suggestion=places[0])
    if places:
        return without_suggestion(finding, "the lines that it quotes stand in several places")
    return without_suggestion(
        finding, "it does not quote lines of the diff near the finding exactly"
    )


def _places(
    finding: Finding, before: list[str], after: list[str], diffs: list[FileDiff]
) -> list[Suggestion]:
    """Where the quoted lines stand near the finding. A place that covers its line wins alone."""
    line, places = finding.line, []
    for hunk in (hunk for diff in diffs if diff.path == finding.path for hunk in diff.hunks):
        rows = {row.new: row.text for row in hunk.numbered()}
        if finding.side == "old":  # What puts a removed line back goes on the lines beside it.
            if not 0 <= finding.line - hunk.old_start < hunk.old_count:
                continue
            above = takewhile(lambda row: row.old != finding.line, hunk.numbered())
            line = hunk.new_start + sum(row.mark != "-" for row in above)
        for start in range(line + _NEAR, line - _NEAR - len(before), -1):
            end = start + len(before) - 1
            if [rows.get(number) for number in range(start, end + 1)] == before:
                places.append(Suggestion(start, end, before, after))
    return [each for each in places if each.start <= line <= each.end][:1] or places


def without_suggestion(finding: Finding, why: str) -> Finding:
    return replace(finding, suggestion=None, suggestion_refused=why)


def apply_suggestion(data: bytes, suggestion: Suggestion) -> bytes:
    """`data` is UTF-8. Other lines keep their bytes, and new lines end as the old ones did."""
    mark = BOM_UTF8 if data.startswith(BOM_UTF8) else b""
    lines = data.removeprefix(mark).split(b"\n")
    # The last element has no line end to go by.
    sample = lines[min(suggestion.start, len(lines) - 1) - 1]
    ending = b"\r" if sample.endswith(b"\r") else b""
    new = [line.encode() + ending for line in suggestion.new]
    if new and suggestion.end == len(lines):  # The file ends without a newline.
        new[-1] = new[-1].removesuffix(ending)
    return mark + b"\n".join([*lines[: suggestion.start - 1], *new, *lines[suggestion.end :]])


def encoding_problem(data: bytes, encoding: str, suggestion: Suggestion) -> str:
    """Why the suggestion cannot be written into a file in that encoding; "" if it can."""
    try:
        "".join(suggestion.new).encode(encoding)
        if transcoded(transcoded(data, encoding, "utf-8"), "utf-8", encoding) != data:
            return f"writing the file again as {encoding} would change other lines"
    except UnicodeError:
        return f"it cannot be written in the file's encoding, {encoding}"
    if not "".join([*suggestion.old, *suggestion.new]).isascii():
        try:
            data.decode(encoding)
        except UnicodeError:
            return f"the file is not valid {encoding}, so its encoding is not known"
    return ""


def check_suggestion(finding: Finding, source: SourceReader, config: Config) -> Finding:
    if not finding.suggestion:
        return finding
    gc.collect(1)  # The last scratch graph is full of cycles, and would stay until the end.
    head, path = source.head, finding.path
    if (before := head.snapshot.read_as_saved(path)) is None:
        return without_suggestion(finding, "that is not a regular file")
    encoding = encoding_of(before)
    if problem := encoding_problem(before, encoding, finding.suggestion):
        return without_suggestion(finding, problem)
    edited = apply_suggestion(transcoded(before, encoding, "utf-8"), finding.suggestion)
    after = transcoded(edited, "utf-8", encoding)
    if encoding != "utf-8":
        finding = replace(finding, suggestion=replace(finding.suggestion, encoding=encoding))
    strict = _strict_parser(path)
    parsed = strict is not None and _parses(strict, before)
    if strict and parsed and not _parses(strict, after):
        return without_suggestion(finding, "the file would not parse")
    facts = head.snapshot.facts(path)
    if facts is None or facts.problem:
        if parsed or is_prose(path):
            return finding
        return without_suggestion(finding, "the file's syntax cannot be checked")
    repository = head.repository
    revision = repository.with_files(head.revision, {path: after})
    scratch = Graph(repository, revision, config)
    with closing(scratch):
        if (facts := scratch.snapshot.facts(path)) is None or facts.problem:
            return without_suggestion(finding, "the file would not parse")
        with head.lock:
            change = Comparison(head, scratch, repository.diff(head.revision, revision))
            broken, _ = breakages(change, run_checks(change))
    if broken:
        return without_suggestion(finding, f"the graph shows a fault: {clean(broken[0].title)}")
    return finding


def _yaml(text: str) -> object:
    from ruamel.yaml import YAML, YAMLError

    try:
        return list(YAML(typ="safe", pure=True).parse(text))
    except YAMLError as error:
        raise ValueError from error


# For files that have no graph. A language whose grammar forgives too much has one of its own.
_PARSERS: dict[str, Callable[[str], object]] = {
    ".json": json.loads,
    ".toml": parse_toml,
    ".yml": _yaml,
    ".yaml": _yaml,
}


def _strict_parser(path: str) -> Callable[[str], object] | None:
    language = language_of(path)
    if language and not is_notebook(path):
        return load_part(language, "strict_parser")
    return _PARSERS.get(PurePosixPath(path).suffix.lower())


def _parses(parse: Callable[[str], object], data: bytes) -> bool:
    try:
        with warnings.catch_warnings(action="ignore"):
            parse(decode(as_utf8(data)))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return False
    return True
