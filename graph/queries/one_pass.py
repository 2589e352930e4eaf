"""A search for uses that is made once, and so need not keep the files that it reads.

Invariant: it finds the sites that a plain `UseFinder` finds, in the same order. If a name is in
very many files, each is searched in one of several processes and then released.
"""

from collections.abc import Callable, Sequence
from functools import partial

from ..answers import Confidence
from ..resolve.files import Codebase, File, Node
from ..resolve.memo import remembered
from .named_sites import has_external_site, paths_without_external_site
from .uses import Findings, SearchScope, Site, UseFinder, uses_found_by, wanted_for

MANY_FILES = 3000  # Fewer take little memory, and later steps of a query may need them again.

# What passes between processes holds no File and no Node. Plain tuples pickle fastest.
_Address = tuple[str, str, int]  # a definition's repository, path and index
_PlainSite = tuple[int, int, Confidence, _Address | None, int]  # term, role, confidence, via, line
_PlainFindings = tuple[str, tuple[_PlainSite, ...], tuple[str, ...], tuple[tuple[str, int], ...]]
_FileResult = tuple[bool, tuple[_PlainFindings, ...]]  # whether a site is external; for each word

MapFiles = Callable[[Callable[[File], _FileResult], list[str]], dict[str, _FileResult]]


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
        self._ready: dict[str, dict[str, _PlainFindings]] = {}  # by word, then by path

    def expect(self, files: list[File], word: str) -> None:
        paths = [file.path for file in files if file.rules.codebase is self._codebase]
        if len(paths) < MANY_FILES:
            return
        inside = paths_without_external_site(self._codebase, word)
        results = self._map_files(partial(_search_and_release, self._asked_for, word), paths)
        for path, (has_external, by_word) in results.items():
            if not has_external:
                inside.add(path)
            for plain in by_word:
                self._ready.setdefault(plain[0], {})[path] = plain

    def findings(self, file: File, word: str) -> Findings:
        codebase, ready = file.rules.codebase, self._ready.get(word)
        if ready and codebase is self._codebase and (plain := ready.pop(file.path, None)):
            return self._restored(file, plain)
        if not has_external_site(file, word):
            paths_without_external_site(codebase, word).add(file.path)
        return super().findings(file, word)

    def _restored(self, file: File, plain: _PlainFindings) -> Findings:
        _, places, words, exports = plain
        sites = [
            Site(file, term, role, confidence, via and _node(self._codebase, via), None, line)
            for term, role, confidence, via, line in places
        ]
        return Findings(sites, words, exports)


def _search_and_release(target: _Address, first_word: str, file: File) -> _FileResult:
    """Under that word, and under those that it leads to in the same file."""
    finder = _finder(file.rules.codebase, target)
    assert finder
    results: list[_PlainFindings] = []
    words = [first_word]
    for word in words:  # It grows with the aliases.
        found = finder.findings(file, word)
        words += [other for other in found.words if other not in words]
        results.append((word, tuple(map(_plain, found.sites)), found.words, found.exports))
    has_external = has_external_site(file, first_word)
    file.release()
    return has_external, tuple(results)


@remembered
def _finder(codebase: Codebase, target: _Address) -> UseFinder:
    return UseFinder(wanted_for(_node(codebase, target)))


def _plain(site: Site) -> _PlainSite:
    return site.term, site.role, site.confidence, site.via and _address(site.via), site.line


def _address(node: Node) -> _Address:
    return node.file.rules.codebase.repo, node.file.path, node.index


def _node(near: Codebase, address: _Address) -> Node:
    repo, path, index = address
    file = near.linked_repos.codebase(repo).file(path)
    assert file
    return file.node(index)
