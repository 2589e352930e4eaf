"""The lines of head that share uncommon words with a change, and how common each word is.

Invariant: nothing is parsed, and the bounds count files and bytes, so a change always gives the
same lines. The files nearest to the change are read first.
"""

import math
import posixpath
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from functools import cache
from itertools import chain, islice, pairwise
from typing import NamedTuple

from ...indexer.base.text import decode, split_lines
from ...indexer.base.words import is_binary, words_of
from ...indexer.file_kinds import format_of, is_lock_file, is_searched, is_tool_setting
from ...indexer.git.blobs import stream_blobs
from ...indexer.sources import as_text
from ..graph import Graph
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
    return frozenset(_phrases(line))


def _phrases(line: str) -> Iterable[Phrase]:
    """An import has none, as it repeats what other lines use. A comment has only its names."""
    if len(line) > _LONGEST_LINE or _IMPORT.match(line) or _IMPORTED_PATH.match(line):
        return ()
    words = _WORD.findall(line)
    if _COMMENT.match(line):
        return zip(filter(is_name, words))
    return chain(zip(words), pairwise(words))


def is_worth_showing(path: str) -> bool:
    """Product code, templates, configuration, and documents other than records of the past."""
    if is_test(path) or is_copy(path) or is_generated_stub(path) or is_lock_file(path):
        return False
    return not (format_of(path) == "document" and _HISTORY.search(path))


class NearbyTexts:
    def __init__(self, head: Graph, changed: Collection[str], wanted: set[Phrase]) -> None:
        words = {word.encode() for phrase in wanted for word in phrase}
        held = {
            path: (data, words.intersection(words_of(data)))
            for path, data in _nearest_files(head, changed)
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
        self.text_of: dict[TextLine, str] = {}
        for path in sorted(overlap, key=lambda path: -overlap[path])[:_MOST_OPENED]:
            for number, text in _lines_with_any(words, held[path][0]):
                if shared := wanted.intersection(_phrases(text)):
                    line = TextLine(path, number)
                    self.text_of[line] = text
                    for phrase in shared:
                        self.lines_with[phrase].append(line)
        self.phrases = cache(lambda line: phrases_in(self.text_of[line]))

    def count(self, phrase: Phrase) -> int:
        """At least this many lines hold it."""
        in_files = len(self.files_with[phrase[0]]) if len(phrase) == 1 else 0
        return max(len(self.lines_with.get(phrase, ())), in_files)

    def is_everyday(self, word: str) -> bool:
        """A keyword or the like, which has few lines only because the repository is small."""
        return not is_name(word) and len(self.files_with[word]) > _EVERYDAY * self._file_count

    def rarity(self, phrase: Phrase) -> float:
        return math.log(1 + len(self.text_of) / (1 + self.count(phrase)))


def _lines_with_any(words: set[bytes], data: bytes) -> Iterator[tuple[int, str]]:
    lines = zip(split_lines(decode(data)), data.split(b"\n"), strict=False)
    for number, (text, line) in enumerate(lines, 1):
        if not words.isdisjoint(words_of(line)):
            yield number, text


def _nearest_files(head: Graph, changed: Iterable[str]) -> Iterator[tuple[str, bytes]]:
    snapshot = head.snapshot
    around = {folder for path in changed for folder in folders_upwards(posixpath.dirname(path))}

    @cache
    def shared_depth(folder: str) -> int:
        return len(around.intersection(folders_upwards(folder)))

    def distance(path: str) -> tuple[int, bool]:
        return -shared_depth(path.rpartition("/")[0]), not snapshot.language(path)

    texts = (path for path in sorted(snapshot.paths, key=distance) if _is_text(snapshot, path))
    paths, oids, room = list(islice(texts, _MOST_FILES)), snapshot.oids(), _MOST_BYTES
    blobs = stream_blobs(head.repository.git_dir, map(oids.__getitem__, paths), room)
    for path, (_, saved) in zip(paths, blobs, strict=True):
        data = as_text(path, saved) if saved else b""
        if len(data) <= _LARGEST_FILE and not is_binary(data):
            yield path, data
        if (room := room - len(data)) < 0:
            return


def _is_text(snapshot: Snapshot, path: str) -> bool:
    if snapshot.language(path):  # Without a blob, index.exclude names it.
        return is_worth_showing(path) and snapshot.blob(path) is not None
    return (
        is_searched(path)
        and format_of(path) in ("document", "template", "config", "other")
        and is_worth_showing(path)
        and not is_tool_setting(path)
        and not _PRIVATE.search(path)
    )
