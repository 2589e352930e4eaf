"""The words that a change takes out of a file, and that no changed definition stands for.

A word is a string that is written like a name, the fixed start of a URL's path, or a key: a keyword
argument, a mapping's key, or a field of a local type.
"""

import re
from collections.abc import Iterator
from itertools import groupby, pairwise
from typing import NamedTuple

from ...indexer.base.text import decode
from ...indexer.facts import CALL, MODULE, TEXT
from ..checks.comparison import Comparison, FilePair
from ..graph import Graph
from ..paths import is_migration, is_test
from ..resolve.files import File
from ..source import line_of
from .load_time import lost_arguments
from .remaining_paths import can_use_files, is_comment

VARIABLE = r"[A-Z][A-Z\d]*(?:_[A-Z\d]+)+"  # as of the environment
AFTER_KEY = re.compile(r"""["']?\]?(?::(?![:\w])| ?=(?!=))""")
_NAME = r"(?=[\w:.-]{3})[A-Za-z]\w*(?:[-:.][A-Za-z]\w*)*"
_URL_PATH = r"(?:/[\w-]+)*/[A-Za-z][\w-]+"
_IN_STRING = re.compile(
    rf"""(?<=["'])(?:{_NAME}(?=["'])|{_URL_PATH}(?=["'/?]))|(?<=env\.){VARIABLE}\b"""
)
_IN_SETTINGS = re.compile(rf"\b{VARIABLE}\b")
_BARE = re.compile(r"""(?<![\w."'/-])[A-Za-z]\w{2,}""")
# It may be a credential, which redaction could not recognise once it is quoted without its line.
_RANDOM = re.compile(r"(?=[A-Za-z]*\d)[A-Za-z\d]{40}")
_LONGEST_LINE = 1000  # a longer one was written by a program


class LostWord(NamedTuple):
    word: str
    path: str
    new: str  # what took its place on an otherwise equal line, if anything
    is_key: bool
    is_declared: bool  # it stood in a call that runs at load time, or in a field's tag
    is_still_in_file: bool
    may_name_member: bool  # as in `app.decorate("user", value)` and `setattr(g, "user", value)`


class _Word(NamedTuple):
    text: str
    is_key: bool


class _Words(NamedTuple):
    """What counts as a word in one version of a file."""

    strings: re.Pattern[str]
    keys: set[str]
    modules: set[str]

    def on(self, line: str) -> dict[tuple[str, str], _Word]:
        """By the text before and after each."""
        found = {
            each: bool(AFTER_KEY.match(line, each.end()))
            for each in self.strings.finditer(line)
            if each[0] not in self.modules and not _RANDOM.match(each[0])
        }
        found |= {each: True for each in _BARE.finditer(line) if each[0] in self.keys}
        return {
            (line[: each.start()].strip(), line[each.end() :].strip()): _Word(each[0], is_key)
            for each, is_key in found.items()
        }


def is_read(line: str) -> bool:
    return len(line) < _LONGEST_LINE and not is_comment(line)


def can_share_words(graph: Graph, path: str) -> bool:
    """A migration may rightly name other tables than the code does."""
    return can_use_files(graph, path) and not is_migration(path)


def lost_words(change: Comparison) -> Iterator[LostWord]:
    for path, edit in change.edits.items():
        is_edited = edit.removed and edit.diff.status != "deleted"
        if is_edited and not is_test(path) and can_share_words(change.head, path):
            yield from _lost_in(change, edit)


def _lost_in(change: Comparison, edit: FilePair) -> Iterator[LostWord]:
    path, snapshot = edit.diff.path, change.head.snapshot
    # In code, a name in capitals that is no string is a constant, which the checks follow.
    strings = _IN_STRING if snapshot.language(path) else _IN_SETTINGS
    before, after = _words_of(edit.old, strings), _words_of(edit.new, strings)
    if not (replaced := _replaced(edit, before, after)):
        return
    lines = decode(snapshot.read(path) or b"").split("\n")
    left = {word for line in lines if is_read(line) for word in strings.findall(line)}
    declared, labels = _declared(edit), _labels(edit)
    for (word, is_key), new in replaced.items():
        if not (is_key and change.named(word, "removed")):  # The checks follow a definition.
            is_left = word in left or (is_key and word in after.keys)
            yield LostWord(word, path, new, is_key, word in declared, is_left, word in labels)


def _declared(edit: FilePair) -> set[str]:
    """The lost strings of load-time calls, and those on a field's own line, such as a Go tag."""
    texts = [f'"{each.value}"' for each in lost_arguments(edit) if each.is_string]
    for node in edit.old.nodes() if edit.old else ():
        is_typed_field = node.kind == "field" and node.parent and node.parent.name
        if is_typed_field and node.definition.line in edit.removed and not node.definition.value:
            texts.append(line_of(node.file, node.definition.line))
    return set(_IN_STRING.findall("\n".join(texts)))


def _labels(edit: FilePair) -> set[str]:
    """The strings on removed lines that stand before a call's argument which is no string."""
    if not (old := edit.old):
        return set()
    return {
        label.keywords[0]
        for call in old.sites_where(lambda term: term.role == CALL)
        for label, value in pairwise(map(old.term, old.term(call).arguments))
        if label.op == TEXT and label.line in edit.removed and value.op != TEXT
    }


def _words_of(file: File | None, strings: re.Pattern[str]) -> _Words:
    if file is None:
        return _Words(strings, set(), set())
    keys = {key for term in file.terms() if term.op != TEXT for key in term.keywords}
    keys.update(each.name for each in file.definitions if each.kind == "field")
    imports = file.sites_where(lambda term: term.op == MODULE)
    return _Words(strings, keys, {file.names[index] for index in imports})


def _replaced(edit: FilePair, before: _Words, after: _Words) -> dict[_Word, str]:
    """The words that each run of edited lines loses, with the one in their place, or ""."""
    found: dict[_Word, str] = {}
    for is_kept, run in groupby(edit.diff.numbered(), key=lambda row: bool(row.old and row.new)):
        rows = [] if is_kept else [row for row in run if is_read(row.text)]
        removed = [each for row in rows if row.old for each in before.on(row.text).items()]
        added = [each for row in rows if row.new for each in after.on(row.text).items()]
        old, new = {word for _, word in removed}, {word for _, word in added}
        successors = {around: word.text for around, word in added if word not in old}
        for around, word in removed:
            if word not in new:
                found[word] = found.get(word) or successors.get(around, "")
    return found
