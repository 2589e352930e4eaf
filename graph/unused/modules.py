"""The files whose public names may be used without being spelled in the repository."""

import re
from collections.abc import Iterator

from ...indexer.facts import EXPORTED, IMPORT, MEMBER, MODULE, NAME, TYPE_KINDS
from ..languages import conventions_of
from ..queries.public_api import PUBLIC, PublicApi, is_private
from ..resolve import flow
from ..resolve.files import File, Node
from ..resolve.values import Module, nodes_of, options
from ..source import contains

_NOT_IMPORTED = "No product code imports its file, so a tool or a framework may load it."
_PASSED_ON = "Its module is passed on as a whole."
_BY_FILE_NAME = "It is named like its file, so a framework may load it by that name."


class OpenModules:
    def __init__(self, files: list[File], api: PublicApi) -> None:
        self._api = api
        self._imported: set[File] = set()
        self._reasons: dict[File, str] = {}
        self._exports_all_of: dict[File, list[File]] = {}
        files = [file for file in files if conventions_of(file.rules.family).linked_by == "import"]
        for file in files:
            self._read(file)
        for file in files:
            if api.offers(file):
                self._reasons[file] = PUBLIC
            elif file not in self._imported and not _is_script(file):
                self._reasons.setdefault(file, _NOT_IMPORTED)
        waiting = list(self._reasons)
        for file in waiting:  # It grows along `export *`.
            for other in self._exports_all_of.get(file, ()):
                if other not in self._reasons:
                    self._reasons[other] = self._reasons[file]
                    waiting.append(other)

    def reason_for(self, node: Node) -> str:
        """Why others may use the definition; "" if they cannot."""
        if self._api.holds(node):
            return PUBLIC
        if node.is_member or is_private(node):
            return ""
        return self._reasons.get(node.file) or (_BY_FILE_NAME if _is_autoloaded(node) else "")

    def _read(self, file: File) -> None:
        """What tests import or pass on says nothing about the product."""
        if file.is_test:
            return
        self._read_exports(file)
        for index in file.sites():
            if file.term(index).op == MODULE or file.term(index).role == IMPORT:
                self._imported.update(_modules_at(file, index))
                self._imported.update(node.file for node in nodes_of(flow.referent(file, index)))
        self._reasons |= dict.fromkeys(_used_as_values(file), _PASSED_ON)
        file.release_terms()

    def _read_exports(self, file: File) -> None:
        for each in file.facts.imports:
            if each.alias == "*" and each.flags & EXPORTED:
                self._exports_all_of.setdefault(file, []).extend(_modules_at(file, each.term))
            elif each.flags & EXPORTED and conventions_of(file.rules.family).imports_are_values:
                self._reasons |= dict.fromkeys(_modules_at(file, each.term), _PASSED_ON)


def _used_as_values(file: File) -> Iterator[File]:
    """The modules that it does more with than to import them and to name a member."""
    terms, imports = file.terms(), file.facts.imports
    aliases = {each.alias for each in imports if _modules_at(file, each.term)}
    plain = {each.term for each in imports} | {term.target for term in terms if term.op == MEMBER}
    for index in set(file.sites()) - plain:
        op = terms[index].op
        if op == MODULE or (op == NAME and file.names[index] in aliases):
            yield from _modules_at(file, index)


def _modules_at(file: File, index: int) -> list[File]:
    found = options(flow.referent(file, index))
    return [each for module in found if type(module) is Module for each in module.files]


def _is_script(file: File) -> bool:
    guard = conventions_of(file.rules.family).main_guard
    return bool(guard) and contains(file, guard)


def _is_autoloaded(node: Node) -> bool:
    conventions = conventions_of(node.file.rules.family)
    if conventions.is_compiled or conventions.linked_by != "name" or node.kind not in TYPE_KINDS:
        return False
    stem = re.sub(r".*/|\..*|_", "", node.file.path)
    return stem.lower() == node.name.lower()
