"""The lines of head that share uncommon words with a change, and how common each word is.

Invariant: nothing is parsed, and the bounds count files and bytes, so a change always gives the
same lines. The files nearest to the change are read first.
"""

import math
import posixpath
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from itertools import islice, pairwise
from typing import NamedTuple

from ...indexer.base.text import decode, split_lines
from ...indexer.base.words import is_binary, words_of
from ...indexer.file_kinds import format_of, is_lock_file, is_searched, is_tool_setting
from ..paths import folders_upwards, is_copy, is_generated_stub, is_test
from ..queries.mentions import is_distinctive
from ..store.snapshot import Snapshot

_MOST_FILES, _MOST_BYTES = 2500, 20 * 2**20  # that are searched for the words
_LARGEST_FILE = 2**19
_MOST_OPENED = 80  # files whose lines are compared
_EVERYDAY = 0.2  # the share of files that have such a word
_LONGEST_LINE = 240
_WORD = re.compile(r"(?a)\w+")
_IMPORT = re.compile(r"\s*(?:pub |export )?(?:import|from|use|using|package|#include)\s")
_IMPORTED_PATH = re.compile(
    r'\s*(?:\w+ )?"[\w.-]+\.\w+(?:/[\w.-]+)+"$'
)  # a line of Go's `import (`
_COMMENT = re.compile(r"\s*(?:# |//|/?\*+ )")
_PRIVATE = re.compile(
    r"(?i)(^|[/.])(env|envrc|tfvars)(\.|$)|(^|[/._-])(secrets?|credentials?)([/._-]|$)"
)
_HISTORY = re.compile(r"(?i)(^|/)(change(log|s)|news|history|release[-_]?notes)\b")

Phrase = tuple[str, ...]  # one word, or two that follow each other


class TextLine(NamedTuple):
    path: str
    number: int


def is_name(word: str) -> bool:
    """Whether it can only be an identifier or a key, and no word of a sentence."""
    return word.isupper() or is_distinctive(word)


def phrases_in(line: str) -> frozenset[Phrase]:
    """An import has none, as it repeats what other lines use. A comment has only its names."""
    if len(line) > _LONGEST_LINE or _IMPORT.match(line) or _IMPORTED_PATH.match(line):
        return frozenset()
    words = _WORD.findall(line)
    if _COMMENT.match(line):
        return frozenset(zip(filter(is_name, words)))
    return frozenset([*zip(words), *pairwise(words)])


def is_worth_showing(path: str) -> bool:
    """Product code, templates, configuration, and documents other than records of the past."""
    if is_test(path) or is_copy(path) or is_generated_stub(path) or is_lock_file(path):
        return False
    return not (format_of(path) == "document" and _HISTORY.search(path))


class NearbyTexts:
    def __init__(self, snapshot: Snapshot, changed: Collection[str], wanted: set[Phrase]) -> None:
        words = {word.encode() for phrase in wanted for word in phrase}
        held = {
            path: (data, words.intersection(words_of(data)))
            for path, data in _nearest_files(snapshot, changed)
        }
        self._file_count = len(held)
        self.files_with: dict[str, list[str]] = defaultdict(list)  # the nearest first
        for path, (_, found) in held.items():
            for word in found:
                self.files_with[word.decode()].append(path)
        # How much of the change's own vocabulary each file has.
        overlap = {
            path: math.fsum(1 / len(self.files_with[word.decode()]) for word in found)
            for path, (_, found) in held.items()
            if found
        }
        self.lines_with: dict[Phrase, list[TextLine]] = defaultdict(list)
        self.phrases: dict[TextLine, frozenset[Phrase]] = {}
        for path in sorted(overlap, key=lambda path: -overlap[path])[:_MOST_OPENED]:
            for number, text in enumerate(split_lines(decode(held[path][0])), 1):
                phrases = phrases_in(text)
                if shared := phrases & wanted:
                    line = TextLine(path, number)
                    self.phrases[line] = phrases
                    for phrase in shared:
                        self.lines_with[phrase].append(line)

    def count(self, phrase: Phrase) -> int:
        """At least this many lines hold it."""
        in_files = len(self.files_with[phrase[0]]) if len(phrase) == 1 else 0
        return max(len(self.lines_with.get(phrase, ())), in_files)

    def is_everyday(self, word: str) -> bool:
        """A keyword or the like, which has few lines only because the repository is small."""
        return not is_name(word) and len(self.files_with[word]) > _EVERYDAY * self._file_count

    def rarity(self, phrase: Phrase) -> float:
        return math.log(1 + len(self.phrases) / (1 + self.count(phrase)))


def _nearest_files(snapshot: Snapshot, changed: Iterable[str]) -> Iterator[tuple[str, bytes]]:
    around = {folder for path in changed for folder in folders_upwards(posixpath.dirname(path))}

    def distance(path: str) -> tuple[int, bool]:
        shared = next(each for each in folders_upwards(posixpath.dirname(path)) if each in around)
        return -len(folders_upwards(shared)), not snapshot.language(path)

    paths = (path for path in sorted(snapshot.paths, key=distance) if _is_text(snapshot, path))
    room = _MOST_BYTES
    for path in islice(paths, _MOST_FILES):
        data = snapshot.read(path) or b""
        if len(data) <= _LARGEST_FILE and not is_binary(data):
            yield path, data
        if (room := room - len(data)) < 0:
            return


def _is_text(snapshot: Snapshot, path: str) -> bool:
    if not is_worth_showing(path):
        return False
    if snapshot.language(path):
        return snapshot.blob(path) is not None  # or index.exclude names it
    is_read_by_code = format_of(path) in ("document", "template", "config", "other")
    return (
        is_read_by_code
        and is_searched(path)
        and not is_tool_setting(path)
        and not _PRIVATE.search(path)
    )
