"""Which definitions code outside the repository may use."""

import posixpath
from functools import cache

from ...indexer.facts import PRIVATE
from ...indexer.manifests.kinds import ecosystem_of
from ...indexer.manifests.libraries import Library, library_of
from ..languages import conventions_of
from ..paths import folders_upwards
from ..resolve.files import Codebase, File, Node

PUBLIC = "It is public in a library."
_HEADERS = (".h", ".hh", ".hpp", ".hxx")  # Whoever includes one gets its static functions too.


def is_private(node: Node) -> bool:
    """By the language's rules, or by an underscore where the language has no others."""
    by_custom = node.name.startswith("_") and not node.file.rules.modules.hides_private
    is_compiled = conventions_of(node.file.rules.family).is_compiled
    if not node.is_member and node.file.path.endswith(_HEADERS):
        return False
    return bool(node.flags & PRIVATE) or (by_custom and not is_compiled)


class PublicApi:
    def __init__(self, codebase: Codebase) -> None:
        self._snapshot = codebase.snapshot
        self._manifests: dict[tuple[str, str], list[str]] = {}
        for path in self._snapshot.paths:
            if ecosystem := ecosystem_of(path):
                self._manifests.setdefault((ecosystem, posixpath.dirname(path)), []).append(path)
        self._library_in = cache(self._read_library)

    def holds(self, node: Node) -> bool:
        """A member counts wherever its type stands, since a public function may return one."""
        if is_private(node):
            return False
        return self.library(node.file) is not None if node.is_member else self.offers(node.file)

    def offers(self, file: File) -> bool:
        """Whether others may import the file itself."""
        library = self.library(file)
        if library is None or not library.offers(file.path) or file.facts.package == "main":
            return False
        conventions = conventions_of(file.rules.family)
        parts = file.path.removesuffix("/" + conventions.package_file).split("/")
        if conventions.linked_by == "folder":
            return "internal" not in parts
        return not (conventions.package_file and any(part.startswith("_") for part in parts))

    def library(self, file: File) -> Library | None:
        """By the nearest manifest. Without one, only a script outside any package is none."""
        ecosystem = file.rules.ecosystem
        for folder in folders_upwards(file.folder):
            if (ecosystem, folder) in self._manifests:
                return self._library_in(ecosystem, folder)
        package_file = conventions_of(file.rules.family).package_file
        is_script = package_file and posixpath.join(file.folder, package_file) not in self._snapshot
        return None if is_script else Library()

    def _read_library(self, ecosystem: str, folder: str) -> Library | None:
        snapshot, paths = self._snapshot, self._manifests[ecosystem, folder]
        manifests = {posixpath.basename(path): snapshot.read(path) or b"" for path in paths}
        below = [path.removeprefix(folder + "/") for path in snapshot.under(folder)]
        return library_of(ecosystem, manifests, below)
