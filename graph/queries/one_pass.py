"""A search for uses that is made once, and so need not keep the files that it reads.

Invariant: it finds the sites that a plain `UseFinder` finds, in the same order. If a name is in
very many files, each is searched in one of several processes and then released.
"""

import marshal
from collections import deque
from collections.abc import Callable, Sequence
from functools import partial
from itertools import filterfalse

from ..resolve.files import Codebase, File, Node
from ..resolve.memo import remembered
from .named_sites import paths_without_external_site
from .uses import Findings, SearchScope, Site, UseFinder, uses_found_by, wanted_for

MANY_FILES = 3000  # Fewer take little memory, and later steps of a query may need them again.
_FILES_KEPT = 16  # The next few files are the likeliest to import one that was just searched.

_Address = tuple[str, str, int]  # a definition's repository, path and index
MapFiles = Callable[[Callable[[File], bytes], list[str]], dict[str, bytes]]


def uses_in_one_pass(
    target: Node, codebases: Sequence[SearchScope], own: Codebase, map_files: MapFiles
) -> list[Site]:
    """`map_files` applies a function to some files of the codebase `own`."""
    if target.is_key:
        return []
    return uses_found_by(_OnePassFinder(target, own, map_files), target, codebases)


class _OnePassFinder(UseFinder):
    def __init__(self, target: Node, codebase: Codebase, map_files: MapFiles) -> None:
        super().__init__(wanted_for(target))
        self._asked_for, self._codebase, self._map_files = _address(target), codebase, map_files
        self._packed: dict[str, dict[str, bytes]] = {}  # by word, then by path
        self._unpacked: dict[tuple[File, str], Findings] = {}

    def expect(self, files: list[File], word: str) -> None:
        paths = [file.path for file in files if file.rules.codebase is self._codebase]
        if len(paths) >= MANY_FILES:
            search = partial(_search_and_release, self._asked_for, word)
            self._packed[word] = self._map_files(search, paths)

    def findings(self, file: File, word: str) -> Findings:
        codebase, waiting = file.rules.codebase, self._packed.get(word)
        if waiting and codebase is self._codebase and (packed := waiting.pop(file.path, None)):
            self._unpack(file, packed)
        found = self._unpacked.pop((file, word), None) or super().findings(file, word)
        if not found.may_leave:
            paths_without_external_site(codebase, word).add(file.path)
        return found

    def _unpack(self, file: File, packed: bytes) -> None:
        for word, places, words, exports, may_leave in marshal.loads(packed):
            sites = [
                Site(file, term, role, confidence, via and _node(self._codebase, via), None, line)
                for term, role, confidence, via, line in places
            ]
            self._unpacked[file, word] = Findings(sites, words, exports, may_leave)


class _ReleasingFinder(UseFinder):
    """Each process has one for its share of the files."""

    def __init__(self, target: Node) -> None:
        super().__init__(wanted_for(target))
        self._recent: deque[File] = deque()

    def packed_findings(self, file: File, first_word: str) -> bytes:
        """For that word, and for those that it leads to in the same file.

        They are packed, since as objects they would take several times the memory.
        """
        rows, words = [], [first_word]
        for word in words:  # It grows with the aliases.
            found = self.findings(file, word)
            places = [
                (site.term, site.role, site.confidence, site.via and _address(site.via), site.line)
                for site in found.sites
            ]
            rows.append((word, places, found.words, found.exports, found.may_leave))
            words += filterfalse(words.__contains__, found.words)
        self._recent.append(file)
        if len(self._recent) > _FILES_KEPT:
            self._recent.popleft().release()
        return marshal.dumps(rows)


def _search_and_release(target: _Address, word: str, file: File) -> bytes:
    finder = _finder(file.rules.codebase, target)
    assert finder
    return finder.packed_findings(file, word)


@remembered
def _finder(codebase: Codebase, target: _Address) -> _ReleasingFinder:
    return _ReleasingFinder(_node(codebase, target))


def _address(node: Node) -> _Address:
    return node.file.rules.codebase.repo, node.file.path, node.index


def _node(near: Codebase, address: _Address) -> Node:
    repo, path, index = address
    file = near.linked_repos.codebase(repo).file(path)
    assert file
    return file.node(index)
