"""Languages with a basic graph: a use means the nearest definition of its name.

Invariant: no use is taken for external. One that fits no definition best stays possible for all.
"""

import posixpath
import re
from collections.abc import Iterator
from functools import cached_property

from ....indexer.facts import CALLABLE_KINDS, TYPE_KINDS
from ...paths import nearness
from ...resolve import flow
from ...resolve.files import File, Node
from ...resolve.rules import CallRules, LanguageRules, ModuleRules, NameRules
from ...resolve.values import Module, Named, Value

_OWN_INSTANCE = ("self", "this", "class", "private", "__MODULE__", "MODULE")


def _loosely(name: str) -> str:
    """`LineItem`, `line_item` and `line-item` may all name one module."""
    return re.sub(r"[_-]", "", name).lower()


def _stem(path: str) -> str:
    """A folder's `init.lua` stands for the folder."""
    return posixpath.splitext(path)[0].removesuffix("/init")


class BasicModuleRules(ModuleRules):
    def find(self, file: File, specifier: str) -> Value:
        """By its path from the file, or else by the nearest path that ends like it."""
        beside = posixpath.normpath(posixpath.join(file.folder, specifier.replace("\\", "/")))
        if found := self.codebase.file(beside):
            return Module(found.rules, (found,))
        if specifier.startswith(("./", "../")):
            inside = [p for p in self.snapshot.under(beside) if posixpath.dirname(p) == beside]
            files = self.codebase.files([*filter(self.rules.owns, inside)])
            return Module(self.rules, tuple(files), beside) if files else None
        is_path = self.rules.owns(specifier)
        parts = re.split(r"[/\\]", _stem(specifier)) if is_path else re.split(r"[./]|::", specifier)
        parts = [_loosely(part) for part in parts if "$" not in part]
        ending = "/" + "/".join(parts)
        paths = self._by_stem.get(parts[-1], []) if parts else []
        paths = [path for path in paths if _loosely("/" + _stem(path)).endswith(ending)]
        found = self.codebase.file(max(paths, key=lambda p: nearness(file.path, p), default=""))
        return Module(self.rules, (found,)) if found else None

    @cached_property
    def _by_stem(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for path in filter(self.rules.owns, self.snapshot.sources()):
            found.setdefault(_loosely(posixpath.basename(_stem(path))), []).append(path)
        return found


class BasicNameRules(NameRules[BasicModuleRules]):
    inner_scopes = False
    implicit_self = True

    def after_lookup(self, file: File, index: int, found: Value) -> Value:
        """The first group of candidates that has any decides, if they are all in one file."""
        for nodes in self._groups(file, index):
            nodes = [node for node in nodes if node.kind != "extension"]
            if nodes:
                is_one = len({node.file for node in nodes}) == 1
                return Named(tuple(nodes)) if is_one else None
        return None

    def _groups(self, file: File, index: int) -> Iterator[list[Node]]:
        term, name = file.term(index), file.names[index]
        qualifier = file.names[term.target]
        if not qualifier or qualifier in _OWN_INSTANCE:
            yield from _in_own_file(file, term.owner, name)
            yield from self._by_nearness(file, self._shared(file, name))
            yield [] if _is_plain(name) else self._shared(file, name)
        elif aliased := self._imported(file, qualifier):
            yield [node for other in aliased for node in other.defined(name) if _is_shared(node)]
        else:
            nodes = self._shared(file, name)
            fitting = [node for node in nodes if _is_under(node, qualifier)]
            yield from (*self._by_nearness(file, fitting), fitting)
            # A capitalised qualifier is another module or type, and any other may be a value.
            if not _is_plain(name) and not qualifier[0].isupper():
                yield [*filter(_is_method_like, nodes)]

    def _shared(self, file: File, name: str) -> list[Node]:
        nodes = filter(_is_shared, self.rules.defined(name))
        return [node for node in nodes if file.is_test or not node.file.is_test]

    def _by_nearness(self, file: File, nodes: list[Node]) -> Iterator[list[Node]]:
        yield [node for node in nodes if node.file is file]
        imported = self._imported(file, "") if nodes else []
        yield [node for node in nodes if node.file in imported]
        yield [node for node in nodes if node.file.folder == file.folder]

    def _imported(self, file: File, alias: str) -> list[File]:
        terms = [each.term for each in file.facts.imports if each.alias == alias]
        modules = [flow.evaluate(file, term) for term in terms]
        return [other for each in modules if type(each) is Module for other in each.files]

    def fits_role(self, node: Node, role: int) -> bool:
        return True

    def may_guess(self, file: File, node: Node) -> bool:
        return False


def _in_own_file(file: File, owner: int, name: str) -> Iterator[list[Node]]:
    """From the innermost definition outwards."""
    own, inner = file.defined(name), file.node_or_none(owner)
    for around in inner.outwards() if inner else ():
        yield [node for node in own if node.definition.parent == around.index]
    yield [node for node in own if not node.parent]


def _is_plain(name: str) -> bool:
    """A word such as `map`, which more likely belongs to the language's library."""
    return name.isalpha() and name.islower()


def _is_shared(node: Node) -> bool:
    """Whether it is seen outside the definition around it."""
    return not (node.parent and node.parent.kind in CALLABLE_KINDS)


def _is_under(node: Node, qualifier: str) -> bool:
    """Whether the qualifier names the definition around it, or its file."""
    names = [posixpath.basename(_stem(node.file.path)), node.parent.name if node.parent else ""]
    return _loosely(qualifier) in map(_loosely, names)


def _is_method_like(node: Node) -> bool:
    return node.kind in CALLABLE_KINDS or node.kind in TYPE_KINDS


class BasicCallRules(CallRules[BasicModuleRules]):
    strict_arity = False


RULES = LanguageRules(
    stubs=None, modules=BasicModuleRules, names=BasicNameRules, calls=BasicCallRules
)
