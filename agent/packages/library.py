"""The pinned dependencies of one change, each opened on demand as a graph of its own.

A package's files become a scratch tree in the mirror. So the tools, the redaction and the ledger
treat it as they do a related repository, under the name `NAME@VERSION`.
"""

import copy
import re
import threading
from collections.abc import Iterator, Sequence
from functools import cached_property

from ...graph.graph import Graph
from ...graph.paths import shared_depth
from ...graph.queries.imports import origins_of
from ...indexer.base.errors import UserError
from ...indexer.git.mirror import EMPTY_TREES
from ...indexer.manifests.locks import Pin, read_pins
from ...indexer.manifests.packages import normalised
from ..tools.view import View
from .contents import Files
from .installed import WorkingTree, distribution_of, installed

_MOST_PACKAGES = 12  # for one review
_INSTALL_FOLDER = re.compile(r".*(?:node_modules|site-packages|pkg/mod)/")


class PackageLibrary:
    """Safe to use from several threads."""

    def __init__(self, head: Graph, base: Graph, may_download: bool, is_trusted: bool) -> None:
        """Unless the change `is_trusted`, only packages that `base` pins too can be read.

        Otherwise a stranger could pin a private package of this machine, and have it quoted.
        """
        self._head, self._base = View(head), View(base, "base")
        self._revisions = base.revision, head.revision
        self._may_download, self._is_trusted = may_download, is_trusted
        self._tree = WorkingTree(head.repository.clone, self._head.withholds, head.snapshot)
        self._opened: dict[str, Graph | UserError] = {}
        self._lock = threading.Lock()

    def close(self) -> None:
        for each in self._opened.values():
            if isinstance(each, Graph):
                each.close()

    def graph(self, name: str) -> Graph | None:
        """`name` is a package's, with or without `@VERSION`. None if no lock file pins it."""
        pin = self._pin(name)
        if pin is None:
            return None
        with self._lock:
            if pin.label not in self._opened:
                if len(self._opened) == _MOST_PACKAGES:
                    raise UserError(f"A review reads at most {_MOST_PACKAGES} dependencies.")
                try:
                    self._opened[pin.label] = self._open(pin)
                except UserError as error:
                    self._opened[pin.label] = error
        if isinstance(opened := self._opened[pin.label], UserError):
            raise UserError(f"The source of {pin.label} is not available. {opened}")
        return opened

    def holding_path(self, path: str) -> tuple[str, str] | None:
        """The package and the path in it, for one such as `node_modules/a/b.js` or `yaml/x.py`."""
        parts = _INSTALL_FOLDER.sub("", path).split("/")
        for count in range(len(parts), 0, -1):
            if pin := self._pin("/".join(parts[:count])):
                return pin.label, "/".join(parts if pin.ecosystem == "pypi" else parts[count:])
        return None

    def holding_symbol(self, symbol: str) -> tuple[str, str] | None:
        """The package and the name in it, for a qualified name or one that the change imports."""
        first = re.split(r"\.|::", symbol)[0]
        rest = symbol.removeprefix(first)
        for name in (*(origin + rest for origin in self._origins(first)), symbol):
            ends = [found.start() for found in re.finditer(r"\.|::|/", name)]
            for end in reversed(ends):
                if pin := self._pin(name[:end]):
                    inner = name[end:].rpartition("/")[2] if "/" in name[end:] else name[end:]
                    words = re.findall(r"[\w$*]+", inner)
                    # Modules and re-exports differ from the names that definitions have.
                    is_member = len(words) > 1 and words[-2][0].isupper()
                    return pin.label, ".".join(words[-2:] if is_member else words[-1:])
        return None

    def _origins(self, alias: str) -> Iterator[str]:
        graph = self._head.graph
        with graph.lock:
            files = graph.codebase.files([p for p in self._changed if p in graph.snapshot])
            found = [origin for file in files for origin in origins_of(file, alias)]
        return iter(dict.fromkeys(found))

    @cached_property
    def _changed(self) -> list[str]:
        repository = self._head.graph.repository
        return [diff.path for diff in repository.diff(*self._revisions, context=0)]

    @cached_property
    def _pins(self) -> list[Pin]:
        """Exact versions come first, and of those the ones nearest to the change."""
        pins = _pins_of(self._head)
        if not self._is_trusted:
            known = {pin.key for pin in _pins_of(self._base)}
            pins = [pin for pin in pins if pin.key in known]
        ranks = {lock: _distance(lock, self._changed) for lock in {pin.lock for pin in pins}}
        return sorted(pins, key=lambda pin: (pin.is_range, ranks[pin.lock]))

    def _pin(self, given: str) -> Pin | None:
        name, _, version = given.rpartition("@") if "@" in given[1:] else (given, "", "")
        found = [pin for pin in self._pins if pin.normal_name == normalised(pin.ecosystem, name)]
        if not found and name.isidentifier():
            return distribution_of(name, self._pins, self._tree)
        return next((pin for pin in found if version in ("", pin.version)), None)

    def _open(self, pin: Pin) -> Graph:
        head = self._head.graph
        repository = copy.copy(head.repository)  # the same mirror, under the package's name
        repository.name = pin.label
        empty = repository.revision(EMPTY_TREES["sha1"])
        revision = repository.with_files(empty, self._files(pin))
        repository.keep(revision)
        config = head.config.with_flags({"index.exclude": []})
        return Graph(repository, revision, config, audience="none")

    def _files(self, pin: Pin) -> Files:
        try:
            files = installed(pin, self._tree)
        except OSError as error:
            raise UserError(f"Its installed copy cannot be read: {error.strerror}.") from None
        if not files and self._may_download:
            from .registries import downloaded

            files = downloaded(pin)
        if not files:
            raise UserError("That version is not installed here. Rely on what you know of it.")
        return files


def _pins_of(view: View) -> list[Pin]:
    snapshot = view.graph.snapshot
    return read_pins(snapshot.paths, snapshot.read)


def _distance(lock: str, changed: Sequence[str]) -> tuple[int, int]:
    """A lock file above a changed file is nearest, and of those the deepest."""
    depth = max((shared_depth(lock, path) for path in changed), default=0)
    return lock.count("/") - depth, -depth
