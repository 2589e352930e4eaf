"""Protobuf: a type is looked for in the messages around its use, then from the package outwards."""

from pathlib import Path

from ...paths import nearness
from ...resolve import names
from ...resolve.files import File, Node
from ...resolve.rules import LanguageRules, ModuleRules, NameRules
from ...resolve.values import External, Module, Namespace, Value


class ProtobufModuleRules(ModuleRules):
    def find(self, file: File, specifier: str) -> Value:
        """An import's path starts at a root that only the build knows."""
        paths = [path for path in self.snapshot.paths if f"/{path}".endswith(f"/{specifier}")]
        nearest = max(paths, key=lambda path: nearness(file.path, path), default="")
        found = self.codebase.file(nearest)
        return Module(self.rules, (found,)) if found else External(specifier)


class ProtobufNameRules(NameRules[ProtobufModuleRules]):
    implicit_self = True

    def _packages(self, file: File) -> tuple[str, ...]:
        parts = file.facts.package.split(".") if file.facts.package else []
        return tuple([".".join(parts[:count]) for count in range(len(parts), -1, -1)])

    def without_import(self, file: File, name: str, role: int) -> Value:
        return names.in_namespace(Namespace(self.rules, self._packages(file)), name, role, file)

    def closest(self, file: File, nodes: list[Node]) -> list[Node]:
        return [max(nodes, key=lambda node: nearness(file.path, node.file.path))]

    def fits_role(self, node: Node, role: int) -> bool:
        return node.kind in ("struct", "enum")  # a schema names nothing but types

    def may_guess(self, file: File, node: Node) -> bool:
        return False


RULES = LanguageRules(
    stubs=Path(__file__).with_name("stubs.proto.txt"),
    modules=ProtobufModuleRules,
    names=ProtobufNameRules,
)
