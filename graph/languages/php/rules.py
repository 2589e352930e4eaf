"""PHP's namespaces. Composer's autoloading chooses between classes of one full name."""

import posixpath
from functools import cached_property
from pathlib import Path

from ....indexer.facts import (
    BOUND,
    CALL,
    CALLABLE_KINDS,
    PRIVATE,
    READ,
    REFER,
    TOP,
    TYPE_KINDS,
    WRITE,
)
from ....indexer.manifests.composer import ComposerPackage, parse_composer
from ...paths import folders_upwards, shared_depth
from ...resolve import calls, flow, members, names
from ...resolve.files import File, Node
from ...resolve.rules import (
    CallRules,
    LanguageRules,
    MemberRules,
    ModuleRules,
    NameRules,
    Rules,
    TypeRules,
)
from ...resolve.values import FOREIGN, External, Instance, Named, Namespace, Value

# The definition of a type or a function, of a `const`, or of a constant by `define`.
_AT_TOP = (
    r"(?i:class|interface|trait|enum|function)[\s&]+%s|%s(?<![$\w>]%s)\s*=(?![=>])"
    r"""|(?i:define)\s*\(\s*['"][\w\\]*%s"""
)


class PhpNameRules(NameRules[ModuleRules]):
    type_keywords = ("self", "static", "parent")

    def __init__(self, rules: Rules, modules: ModuleRules) -> None:
        super().__init__(rules, modules)
        self._in_namespace: dict[tuple[str, str], list[Node]] = {}

    @cached_property
    def _packages(self) -> dict[str, ComposerPackage]:
        """By folder."""
        return {
            posixpath.dirname(path): parse_composer(self.snapshot.read_manifest(path))
            for path in self.snapshot.paths
            if path == "composer.json" or path.endswith("/composer.json")
        }

    @cached_property
    def _by_stem(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for path in self.snapshot.paths:
            if path.endswith(".php"):
                found.setdefault(path.rpartition("/")[2].partition(".")[0], []).append(path)
        return found

    def in_namespace(self, namespace: str, name: str) -> list[Node]:
        """A class is nearly always in a file of its name, which spares a search of all others."""
        if (found := self._in_namespace.get((namespace, name))) is None:
            files = self.codebase.files(self._by_stem.get(name, []))
            found = [n for file in files for n in file.defined(name) if n.namespace == namespace]
            if not namespace:
                found = found or self.rules.library.children(TOP, name)
            found = self._in_namespace[namespace, name] = found or [
                node for node in self.rules.defined(name, _AT_TOP) if node.namespace == namespace
            ]
        return found

    def without_import(self, file: File, name: str, role: int) -> Value:
        spaces = Namespace(self.rules, tuple(dict.fromkeys([file.facts.package, ""])))
        found = names.in_namespace(spaces, name, role, file)
        return found if type(found) is Named else None

    def closest(self, file: File, nodes: list[Node]) -> list[Node]:
        """Its own; then those in its package or a required one that the autoloader finds."""
        home = self._package_of(file)
        required = self._packages[home].requires if home is not None else {}

        def rank(node: Node) -> tuple[bool, bool, bool, bool, int]:
            root = self._package_of(node.file)
            return (
                node.file is file,
                root == home,
                root is not None and self._packages[root].name in required,
                root is not None and self._is_autoloaded(node, root),
                shared_depth(file.path, node.file.path),
            )

        best = max(map(rank, nodes))
        return [node for node in nodes if rank(node) == best]

    def _package_of(self, file: File) -> str | None:
        return next((each for each in folders_upwards(file.folder) if each in self._packages), None)

    def _is_autoloaded(self, node: Node, root: str) -> bool:
        package, path = self._packages[root], node.file.path
        full = f"{node.namespace}.{node.name}".lstrip(".").replace(".", "\\")
        expected = [
            f"{folder or '.'}/{rest}.php".replace("\\", "/")
            for prefixes in (package.psr4, package.psr0)
            for prefix, folders in prefixes.items()
            if full.startswith(prefix)
            for rest in [full[len(prefix) :] if prefixes is package.psr4 else full]
            for folder in folders
        ]
        places = [posixpath.normpath(posixpath.join(root, p)) for p in (*expected, *package.others)]
        return any(path == place or path.startswith(place + "/") for place in places)

    def fits_role(self, node: Node, role: int) -> bool:
        """Classes, functions and data each have names of their own."""
        if role in (CALL, REFER):
            return node.kind in CALLABLE_KINDS
        if role in (READ, WRITE):
            return node.kind in ("field", "constant", "variant")
        return node.kind in TYPE_KINDS

    def may_guess(self, file: File, node: Node) -> bool:
        return not node.flags & PRIVATE or node.file is file


class PhpTypeRules(TypeRules[ModuleRules]):
    def item(self, whole: Instance, position: int) -> Value:
        iterator = calls.implied(whole, "getIterator")
        element = calls.implied(iterator or whole, "current")
        return element or calls.implied(whole, "offsetGet")


class PhpMemberRules(MemberRules[ModuleRules]):
    def missing(self, file: File, index: int, receiver: Value) -> Value:
        term, name = file.term(index), file.names[index]
        if type(receiver) is Namespace:
            return External(name)
        # After `instanceof`, a value still has the members of what it was before.
        narrowed = file.term(term.target)
        if narrowed.role == READ and narrowed.op == BOUND and narrowed.arguments:
            before = members.member(flow.evaluate(file, narrowed.arguments[0]), name, term.role)
            return before if type(before) is Named else None
        # Nothing stops a call of what only the implementation has.
        if type(receiver) is Instance and receiver.node.kind == "interface":
            return FOREIGN if members.lineage(receiver.node).externals else None
        return None

    def is_virtual(self, node: Node) -> bool:
        return not node.flags & PRIVATE


class PhpCallRules(CallRules[ModuleRules]):
    call_method = "__invoke"


RULES = LanguageRules(
    ecosystem="composer",
    stubs=Path(__file__).with_name("stubs.php.txt"),
    names=PhpNameRules,
    types=PhpTypeRules,
    members=PhpMemberRules,
    calls=PhpCallRules,
)
