"""One revision as the tools and the prompts see it: without the files that are withheld.

Invariant: a path is only ever looked up in the pinned tree, so no spelling reaches the disk.
"""

import posixpath
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING

from ...indexer.base.errors import UserError
from ...indexer.base.spelling import nearest
from ...indexer.base.text import decode, one_line, split_lines
from ...indexer.git.process import NoPerlPatterns
from ..redact import redact, secret_pattern, without_private_keys
from .ledger import Side
from .withholding import for_models, withheld_by

if TYPE_CHECKING:
    from ...graph.graph import Graph
    from ...indexer.git.repository import Repository, Revision

_BINARY_PROBE = 8000  # git's own rule: a NUL among the first 8000 bytes


class NoSuchPath(UserError):
    """The tree holds nothing at that path."""


class Withheld(UserError):
    def __str__(self) -> str:
        return f"{one_line(self.args[0])} is withheld: the setting review.ignore names it."


class View:
    def __init__(self, graph: "Graph", side: Side = "head") -> None:
        self._whole = graph
        self.side: Side = side
        self.repo: str = graph.repository.name
        self.withholds = withheld_by(graph.config)
        self.lines = lru_cache(maxsize=64)(self._lines)

    @cached_property
    def graph(self) -> "Graph":
        return for_models(self._whole)

    def _lines(self, path: str) -> list[str] | None:
        """None if there is no such text file. Private keys are known only in a whole file."""
        data = None if self.withholds(path) else self._whole.snapshot.read(path)
        if data is None or b"\0" in data[:_BINARY_PROBE]:
            return None
        return split_lines(without_private_keys(decode(data)))

    def tree_to_search(self, pattern: str, globs: list[str]) -> str:
        """A tree without credentials. A search of the real one could spell them out by matching."""
        where = (self.graph.repository, self.graph.revision, tuple(globs))
        secrets = secret_pattern()
        try:
            return _redacted_tree(*where, secrets, fixed=False)
        except NoPerlPatterns:
            return _redacted_tree(*where, pattern, fixed=True)
        except UserError as error:
            raise UserError(str(error).replace(secrets, pattern)) from None

    def file(self, given: str) -> str:
        path = self.path(given)
        if path not in self.graph.snapshot:
            raise UserError(f"{one_line(path) or '.'} is a folder. list_dir shows what it holds.")
        if self.withholds(path):
            raise Withheld(path)
        return path

    def path(self, given: str) -> str:
        """A file or folder of the tree, however it was spelled. "" is the root."""
        snapshot = self.graph.snapshot
        path = tidy(given)
        for spelling in (given, path, tidy(given.replace("\\", "/"))):
            if spelling in snapshot:
                return spelling
        if not path or snapshot.under(path):
            return path
        if "\\" in path:
            for known in snapshot.paths:
                if one_line(known) == path:
                    return known
        for known, reason in self.graph.revision.left_out:
            if path == known.rstrip("/") or (known.endswith("/") and path.startswith(known)):
                raise NoSuchPath(f"{one_line(path)} is left out until `git add` ({reason}).")
        near = ", ".join(map(one_line, self._near(path)))
        raise NoSuchPath(
            f"There is no file or folder {one_line(given)} in {self.side}. "
            + (f"Nearest: {near}" if near else "Look for it by a part of its name.")
        )

    def _near(self, path: str) -> list[str]:
        files = self.graph.snapshot.paths
        paths = [*files, *{posixpath.dirname(file) for file in files}]
        name = posixpath.basename(path).lower()
        namesakes = [known for known in paths if posixpath.basename(known).lower() == name]
        return nearest(path, namesakes, 5, cutoff=0) or nearest(path, paths, 3, cutoff=70)


@lru_cache(maxsize=32)
def _redacted_tree(
    repository: "Repository",
    revision: "Revision",
    globs: tuple[str, ...],
    pattern: str,
    fixed: bool,
) -> str:
    """With the files redacted in which `pattern` is found."""
    revision = repository.as_text(revision)
    found = repository.grep(
        revision.tree, pattern, fixed=fixed, globs=globs, limit=None, seconds=120, converted=True
    )
    files = {}
    for path in {match.path for match in found.matches}:
        text = decode(repository.read(revision.tree, path) or b"")
        if (hidden := redact(text)) != text:
            files[path] = hidden.encode()
    return repository.with_files(revision, files).tree


def tidy(path: str) -> str:
    """From the root, without `./`, quotes or a closing slash."""
    path = posixpath.normpath(path.strip().strip("`\"'")).strip("/")
    return "" if path == "." else path
