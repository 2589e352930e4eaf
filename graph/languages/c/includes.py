"""Which files a C or C++ file sees, worked out from paths alone: no build settings are read."""

import posixpath
import re
from functools import cached_property

from ....indexer.facts import MODULE
from ...paths import is_test, joined, shared_depth
from ...resolve.files import File
from ...resolve.rules import Rules

# A header of the repository stands in for one of these only if it is beside its includer.
_STANDARD = re.compile(
    r"(assert|ctype|errno|fcntl|float|inttypes|limits|locale|math|memory|poll|pthread|sched|setjmp"
    r"|signal|std[a-z]{2,8}|strings?|time|unistd|wchar|windows|sys/\w+)\.h"
)


class Includes:
    def __init__(self, rules: Rules) -> None:
        self._rules = rules
        self._found: dict[tuple[str, str], list[str]] = {}
        self._direct: dict[File, list[File]] = {}
        self._seen: dict[File, dict[str, File]] = {}

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for path in self._rules.snapshot.paths:
            found.setdefault(path[path.rfind("/") + 1 :], []).append(path)
        return found

    def find(self, folder: str, specifier: str) -> list[str]:
        """The file beside the includer, or else the nearest whose path ends so. Ties are kept."""
        if (folder, specifier) not in self._found:
            self._found[folder, specifier] = self._search(folder, specifier)
        return self._found[folder, specifier]

    def _search(self, folder: str, specifier: str) -> list[str]:
        written = specifier.strip("<>")
        if _STANDARD.fullmatch(written) and written != specifier:
            return []
        beside = joined(folder, written)
        if beside in self._rules.snapshot:
            return [beside]
        ending = "/" + re.sub(r"^(\.\./)+", "", posixpath.normpath(written))
        named = self._by_name.get(posixpath.basename(ending), ())
        ranks = {
            path: (shared_depth(folder + "/", path), not is_test(path), -path.count("/"))
            for path in named
            if ("/" + path).endswith(ending)
        }
        best = max(ranks.values(), default=None)
        return [path for path, rank in ranks.items() if rank == best]

    def named_like(self, path: str) -> list[str]:
        """The file, and the sources that share its stem."""
        stem = posixpath.splitext(posixpath.basename(path))[0]
        names = [stem + ending for ending in (".cc", ".cpp", ".cxx", "-inl.h", ".inl", ".ipp")]
        others = [found for name in names for found in self._by_name.get(name, ())]
        return list(dict.fromkeys([path, *others]))

    def seen_by(self, file: File) -> dict[str, File]:
        """The file itself and all that it includes, at any depth, nearest first."""
        if file not in self._seen:
            seen, level = {file.path: file}, [file]
            while level:
                fresh = {f.path: f for at in level for f in self._included(at)}
                level = [found for path, found in fresh.items() if path not in seen]
                seen |= fresh
            self._seen[file] = seen
        return self._seen[file]

    def _included(self, file: File) -> list[File]:
        if file not in self._direct:
            rules = self._rules
            paths = [
                path
                for imported in file.facts.imports
                if file.term(imported.term).op == MODULE
                for path in self.find(file.folder, file.names[imported.term])
                if rules.owns(path)
            ]
            rules.snapshot.prepare(paths)
            self._direct[file] = rules.codebase.files(paths)
        return self._direct[file]
