"""What one file defines, and each use that it makes of a definition or of another file.

Invariant: only uses that scope, imports, types or a key resolve are listed, never a match by name.
"""

from collections import defaultdict
from typing import NamedTuple

from ...indexer.facts import CALLABLE_KINDS, IMPORT, LOCAL, TYPE_KINDS
from ..bindings.model import KeyKind
from ..queries.bound import bindings_of, has_providers
from ..queries.key_uses import key_uses
from ..queries.symbols import is_listed, named_owner
from ..resolve import flow, sites
from ..resolve.files import Codebase, File, Node
from ..resolve.memo import remembered_once
from ..resolve.values import Module

_DATA_KINDS = ("field", "config")
_REMOTE_KINDS = ("route", "rpc")
Remote = tuple[str, str]  # one of those kinds, and the name of the route or RPC


class Target(NamedTuple):
    path: str  # the file that is used; for a prototype, its header
    definition: tuple[str, int] | None  # its file and its index; for a prototype, of the body
    remote: Remote | None


class FileSurvey(NamedTuple):
    uses: dict[Target, list[int]]  # for each use its line, and then the number of its user
    users: list[str]  # the definitions that hold a use, by their number; "" is the top level
    packages: dict[str, str]  # of the used files and this one
    defined: list[tuple[int, int, str, str, bool]]  # index, line, name, kind, listed if unused


def survey_file(file: File) -> FileSurvey:
    uses = _Uses(file)
    uses.add_keys()
    uses.add_names()
    defined = []
    for node in filter(is_listed, file.nodes()):
        always = node.kind in TYPE_KINDS | CALLABLE_KINDS and not node.flags & LOCAL
        defined.append((node.index, node.definition.line, node.qualified, node.kind, always))
    users = [named_owner(file, owner) for owner in uses.owners]
    names = [user.qualified if user else "" for user in users]
    by_target = uses.by_target()
    packages = {name: used.facts.package for used, name in uses.files.items()}
    return FileSurvey(by_target, names, packages, defined)


@remembered_once
def _drawn_kinds(codebase: Codebase) -> list[KeyKind]:
    """Those that join code to code. A schema or a file of settings would be the map's centre."""
    home = bindings_of(codebase)
    kinds = [kind for kind in home.consumed_kinds if kind.name not in _DATA_KINDS]
    return [kind for kind in kinds if not kind.direct and has_providers(home, kind)]


class _Uses:
    def __init__(self, file: File) -> None:
        self._file = file
        self._places = defaultdict[tuple[File, Node | None, Remote | None], list[int]](list)
        self.owners: dict[int, int] = {}
        self.files = {file: file.path}

    def add_keys(self) -> None:
        kinds = _drawn_kinds(self._file.rules.codebase) or []
        for site, node, kind, label in key_uses(self._file, kinds):
            if site.confidence != "possible":
                remote = (kind, label) if kind in _REMOTE_KINDS else None
                self._add(site.line, site.owner, node.file, None if node.is_key else node, remote)

    def add_names(self) -> None:
        file, packages = self._file, []
        for index in file.sites():
            certainty, targets = sites.resolve(file, index, guess=False)
            if certainty != "exact" and not targets:
                continue
            term = file.term(index)
            for node in targets:
                if node.kind != "namespace":  # It has a part in every file that opens it.
                    self._add(term.line, term.owner, node.file, node)
            if not targets and term.role == IMPORT:
                module = flow.referent(file, index)
                if type(module) is Module and len(module.files) == 1:
                    self._add(term.line, term.owner, module.files[0])
                elif type(module) is Module:
                    packages.append((term, module))
        # A package of which no name is used is imported for its side effects.
        folders = {used.folder for used, _, _ in self._places}
        for term, module in packages:
            if module.path not in folders:
                for loaded in module.rules.modules.files_loaded(module):
                    self._add(term.line, term.owner, loaded)

    def _add(
        self,
        line: int,
        owner: int,
        used: File,
        node: Node | None = None,
        remote: Remote | None = None,
    ) -> None:
        self._places[used, node, remote] += (line, self.owners.setdefault(owner, len(self.owners)))

    def by_target(self) -> dict[Target, list[int]]:
        found: dict[Target, list[int]] = {}
        for (used, node, remote), places in self._places.items():
            if not used.in_library:
                node = node and sites.entity(node)
                definition = node and (self._name(node.file), node.index)
                found.setdefault(Target(self._name(used), definition, remote), []).extend(places)
        return found

    def _name(self, used: File) -> str:
        if used not in self.files:
            codebase = used.rules.codebase
            is_linked = codebase is not self._file.rules.codebase
            prefix = f"[{codebase.repo.replace('/', ':')}]/" if is_linked else ""
            self.files[used] = prefix + used.path
        return self.files[used]
