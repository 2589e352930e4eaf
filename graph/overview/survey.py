"""Put an overview together. It resolves one use of each name in each file."""

from collections import Counter
from math import ceil
from typing import Any

from ...indexer.facts import CALLABLE_KINDS, LOCAL, MODULE, TYPE_KINDS
from ...indexer.file_kinds import file_type
from ...indexer.languages import is_partly_known, is_template
from ..answers import CentralSymbol, Folder, Part
from ..languages import conventions_of
from ..paths import is_copy, is_example, is_generated_stub, is_test
from ..queries.presenter import Presenter
from ..queries.routes import routes
from ..queries.symbols import is_listed
from ..resolve import sites
from ..resolve.files import Codebase, File, Node
from . import entry_points
from .parts import divided

_FILES_RESOLVED = 1500  # Of more, an even sample shows the same picture.
_CENTRAL = 8
_TYPES = (TYPE_KINDS | {"type"}) - {"extension", "object"}


class Survey:
    def __init__(self, codebase: Codebase, present: Presenter, folder: str) -> None:
        self._codebase, self._present, self._folder = codebase, present, folder
        self._snapshot = snapshot = codebase.snapshot
        snapshot.complete()
        self._inside = snapshot.under(folder)
        sources = set(snapshot.sources())
        self._sources = [path for path in self._inside if path in sources]
        # In a folder of tests or examples, those are what the overview is about.
        self._product = list(filter(_is_product, self._sources)) or self._sources
        self._everywhere = sorted({*filter(_is_product, sources), *self._product})
        self._step = max(1, ceil(len(self._everywhere) / _FILES_RESOLVED))
        self._used = self._resolve_uses()

    @property
    def notes(self) -> list[str]:
        if not self._sources:
            return ["No file here is in a language that has a graph. search and grep still work."]
        if self._step > 1:
            return [f"Uses are counted in one of every {self._step} files."]
        return []

    def fields(self) -> dict[str, Any]:
        """Those of an Overview."""
        codebase, folder, product = self._codebase, self._folder, set(self._product)
        tests = divided(folder, list(filter(is_test, self._sources)), into_files=False)
        return {
            "folder": folder,
            "files": len(self._inside),
            "languages": self._languages(self._sources or self._inside),
            "parts": self._parts(),
            "routes": [route for route in routes(codebase) if route.handler.path in product],
            "commands": entry_points.commands(codebase, folder, product),
            "jobs": entry_points.jobs(codebase, product),
            "packages": entry_points.public_packages(codebase, folder, product),
            "central": self._central(product),
            "tests": [Folder(name, len(paths)) for name, paths in tests.items()],
        }

    def _languages(self, paths: list[str]) -> dict[str, int]:
        found = Counter(self._snapshot.language(path) or file_type(path) for path in paths)
        return dict(found.most_common())

    def _resolve_uses(self) -> dict[str, set[Node]]:
        """By path, the definitions in other files that it uses, without members."""
        files = self._codebase.files(self._everywhere)
        names = {
            each.name
            for file in files
            for each in file.definitions
            if each.kind not in ("method", "field") and not each.flags & LOCAL
        }
        return {file.path: _used_by(file, names) for file in files[:: self._step]}

    def _parts(self) -> list[Part]:
        parts = divided(self._folder, self._product or self._inside)
        outside = divided("", self._everywhere, into_files=False) if self._folder else {}
        part_of = {path: name for name, paths in (outside | parts).items() for path in paths}
        found: list[Part] = []
        for name, paths in parts.items():
            uses = Counter(
                other
                for path in paths
                for other in {part_of.get(node.file.path) for node in self._used.get(path, ())}
                if other and other != name
            )
            ranked = dict(sorted(uses.items(), key=lambda pair: (-pair[1], pair[0])))
            found.append(Part(name, len(paths), next(iter(self._languages(paths))), ranked))
        users = Counter(other for part in found for other in part.uses)
        return sorted(found, key=lambda part: (-part.files, -users[part.path] - len(part.uses)))

    def _central(self, product: set[str]) -> list[CentralSymbol]:
        """The types that the most files use. Functions fill the list where types are few."""
        users = Counter(node for used in self._used.values() for node in used)
        nodes = [node for node in users if node.file.path in product and _may_be_central(node)]
        nodes.sort(key=lambda n: (n.kind not in _TYPES or users[n] < 2, -users[n], repr(n)))
        return [CentralSymbol(self._present.symbol(node), users[node]) for node in nodes[:_CENTRAL]]


def _is_product(path: str) -> bool:
    return not (is_test(path) or is_example(path) or is_copy(path) or is_generated_stub(path))


def _may_be_central(node: Node) -> bool:
    """Where any file can reopen a type, even a library's, it counts in the file of its name."""
    if node.kind in _TYPES and conventions_of(node.file.rules.family).reopens_types:
        return node.name.lower() in node.file.path.replace("_", "").lower()
    return node.kind in _TYPES | CALLABLE_KINDS and is_listed(node)


def _used_by(file: File, names: set[str]) -> set[Node]:
    if is_template(file.language) or is_partly_known(file.language):
        return set()
    first = {file.names[at]: at for at in reversed(file.sites()) if file.term(at).op != MODULE}
    found = {
        node
        for name in first.keys() & names
        for node in sites.resolve(file, first[name], guess=False).targets
        if node.file is not file and node.file.rules.codebase is file.rules.codebase
    }
    file.release_terms()
    return found
