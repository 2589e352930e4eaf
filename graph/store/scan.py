"""Find the blobs that may hold a name, without parsing them.

Invariant: a blob in which the name occurs is never missed; a needless hit only costs a parse. A
word is a run of ASCII letters, digits and underscores, so no language can hide one. A blob is
scanned as the text that is parsed: in UTF-8, and without a notebook's escapes and outputs.
The one exception is a package that a large repository imports only far down in its files.
"""

import re
import threading
from collections.abc import Iterator
from contextlib import suppress
from weakref import WeakValueDictionary

from ...indexer.base.errors import UserError
from ...indexer.base.words import words_of
from ...indexer.facts import IMPORTED, KEYWORD
from ...indexer.git.blobs import stream_blobs
from ...indexer.languages import load_part
from ...indexer.sources import as_text, as_utf8

# Texts are kept whole up to the first size, and as their distinct words up to the second.
WHOLE_BYTES = 96 * 2**20
KEPT_BYTES = 256 * 2**20
# Reducing a text to its words costs about this many scans, and makes each further one far cheaper.
SCANS_BEFORE_CONDENSING = 20
_MANY_TEXTS, _HEAD_BYTES = 500, 2500


class Scanner:
    def __init__(self, git_dir: str, size_cap: int) -> None:
        self._git_dir, self._size_cap = git_dir, size_cap
        self._texts: dict[bytes, bytes] = {}
        self._words: dict[bytes, bytes] = {}
        self._too_large: set[bytes] = set()
        self._head_words: set[bytes] = set()
        self._heads_read: set[bytes] = set()
        self._size = 0
        self._scanned = 0
        self._lock = threading.Lock()
        self._expects_many = False

    def text(self, oid: bytes) -> bytes | None:
        """The blob, if it is in memory."""
        return self._texts.get(oid)

    def expect_many_names(self, oids: set[bytes]) -> None:
        """Reduce these to their words now, while the caller waits for other things."""

        def condense() -> None:
            with suppress(UserError):  # The first search meets the same fault, and reports it.
                self.matching("", oids)

        self._expects_many = True
        threading.Thread(target=condense, daemon=True).start()

    def matching(self, name: str, oids: set[bytes]) -> set[bytes]:
        """A name that starts with a slash is a module's, and may be part of a longer word."""
        words = sorted(set(words_of(name.encode(errors="replace"))), key=len, reverse=True)
        whole = not name.startswith("/") or name.startswith(IMPORTED)
        with self._lock:
            if name.startswith(IMPORTED) and self._is_never_imported(words, oids):
                return set()
            raw = oids.difference(self._words) & self._texts.keys()
            if self._expects_many or self._scanned > SCANS_BEFORE_CONDENSING * len(self._texts):
                self._condense(raw)
                raw = set[bytes]()
            self._scanned += len(raw)
            found = set(_in_texts({oid: self._texts[oid] for oid in raw}, words, whole))
            candidates = oids & self._words.keys()
            unseen = oids.difference(raw, candidates)
            for word in words:
                needle = b" %s " % word if whole else word
                candidates = [oid for oid in candidates if needle in self._words[oid]]
            found.update(candidates, self._too_large & oids)
            for oid, text in self._load(unseen):
                # One that is too large is passed on, to be recorded as left out.
                found.update([oid] if text is None else _in_texts({oid: text}, words, whole))
        return found

    def _is_never_imported(self, words: list[bytes], oids: set[bytes]) -> bool:
        """A query asks this of dozens of frameworks, so the starts of many files are read once."""
        if len(oids) < _MANY_TEXTS or not oids <= self._texts.keys() | self._too_large:
            return False
        if unread := oids - self._heads_read - self._too_large:
            heads = b" ".join([self._texts[oid][:_HEAD_BYTES] for oid in unread])
            self._head_words.update(words_of(heads))
            self._heads_read |= unread
        return not self._head_words.issuperset(words)

    def shaped(self, name: str, shape: str, oids: set[bytes]) -> set[bytes]:
        """Those that may match the pattern, in which %s stands for the name."""
        if not oids or not name.isascii():
            return oids
        search = re.compile(shape.replace("%s", re.escape(name) + r"(?!\w)").encode()).search
        texts = {oid: self._texts.get(oid) for oid in oids - self._too_large}
        if condensed := [oid for oid, text in texts.items() if text is None]:
            for oid, data in stream_blobs(self._git_dir, condensed, self._size_cap):
                texts[oid] = data and _as_parsed(data)
        return oids - {oid for oid, text in texts.items() if text is not None and not search(text)}

    def may_use(self, name: str, language: str, oids: set[bytes]) -> set[bytes]:
        """Without those in which the word only stands where their language cannot be using it."""
        if name.startswith("/") and not name.startswith((IMPORTED, KEYWORD)):
            shape = load_part(language, "import_shape")
            return self.shaped(name[1:], shape, oids) if shape else oids
        shape = load_part(language, "use_shape") if name.isidentifier() else None
        return self.shaped(name, shape, oids) if shape else oids

    def _load(self, oids: set[bytes]) -> Iterator[tuple[bytes, bytes | None]]:
        for oid, data in stream_blobs(self._git_dir, list(oids), self._size_cap) if oids else ():
            text = data and _as_parsed(data)
            if text is None:  # Too large to have facts.
                self._words[oid] = b""
                self._too_large.add(oid)
            elif self._size < WHOLE_BYTES and text is data:  # The parser is handed the blob.
                self._texts[oid] = text
                self._size += len(text)
                if self._expects_many:
                    self._keep_words(oid, text)
            elif self._size < KEPT_BYTES:
                self._keep_words(oid, text)
            yield oid, text

    def _condense(self, oids: set[bytes]) -> None:
        for oid in oids:
            self._keep_words(oid, self._texts[oid])
            if self._size > WHOLE_BYTES:
                self._size -= len(self._texts.pop(oid))
        self._scanned = 0

    def _keep_words(self, oid: bytes, text: bytes) -> None:
        self._words[oid] = words = b" %s " % b" ".join(set(words_of(text)))
        self._size += len(words)


_scanners = WeakValueDictionary[tuple[str, int], Scanner]()


def scanner_for(git_dir: str, size_cap: int) -> Scanner:
    """Snapshots that are open at once share one, since they share most of their blobs."""
    return _scanners.setdefault((git_dir, size_cap), Scanner(git_dir, size_cap))


def _as_parsed(data: bytes) -> bytes:
    """A blob has no name, but no source file is JSON with "cells" unless it is a notebook."""
    text = as_utf8(data)
    may_be_notebook = text[:64].lstrip(b"\xef\xbb\xbf \t\r\n")[:1] == b"{" and b'"cells"' in text
    return as_text(".ipynb", data) if may_be_notebook else text


def _in_texts(texts: dict[bytes, bytes], words: list[bytes], whole: bool) -> list[bytes]:
    found = list(texts)
    for word in words:
        found = [oid for oid in found if word in texts[oid]]
        if whole and found:
            # The literal comes first, so that the search can skip ahead to it.
            search = re.compile(rb"%s(?<!\w%s)(?!\w)" % (word, word)).search
            found = [oid for oid in found if search(texts[oid])]
    return found
