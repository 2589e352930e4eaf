"""GraphQL: all schema files, and the schemas in other sources' strings, are one set of names."""

from pathlib import Path

from ....indexer.facts import CALL, TOP, TYPE_KINDS
from ...resolve import names
from ...resolve.files import File, Node
from ...resolve.rules import LanguageRules, ModuleRules, NameRules, Rules, TypeRules
from ...resolve.values import Value
from .embedded import FAMILY, embedded_with

OPERATIONS = ("query", "mutation", "subscription")


class GraphqlModuleRules(ModuleRules):
    def __init__(self, rules: Rules) -> None:
        super().__init__(rules)
        self._named: dict[str, list[Node]] = {}

    def named(self, name: str, user: File) -> list[Node]:
        """The types or fragments of a name. The schemas of tests count only for their own file."""
        if name not in self._named:
            embedded = [
                n for file in embedded_with(self.codebase, name) for n in file.defined(name)
            ]
            nodes = [*self.rules.defined(name), *embedded]
            self._named[name] = [node for node in nodes if node.definition.parent == TOP]
        nodes = self._named[name]
        own = [node for node in nodes if node.file.path == user.path and user.is_test]
        return own or [node for node in nodes if not node.file.is_test]


class GraphqlNameRules(NameRules[GraphqlModuleRules]):
    inner_scopes = False
    shares_top = True

    def without_import(self, file: File, name: str, role: int) -> Value:
        """An operation starts at the type that `schema` names, or else at `Query` and its like."""
        nodes = self.modules.named(name, file)
        if name in OPERATIONS:
            roots = [node for node in nodes if node.kind == "type"]
            nodes = roots or self.modules.named(name.capitalize(), file)
        return names.admitted(nodes, role)

    def fits_role(self, node: Node, role: int) -> bool:
        is_fragment = node.kind == "function"
        return node.is_member or is_fragment == (role == CALL)

    def may_guess(self, file: File, node: Node) -> bool:
        return False  # a query may be for a schema that the repository does not have


class GraphqlTypeRules(TypeRules[GraphqlModuleRules]):
    def parts(self, node: Node) -> list[Node]:
        namesakes = self.modules.named(node.name, node.file)
        return [each for each in namesakes if each.kind in TYPE_KINDS] or [node]


def types_named(name: str, user: File) -> list[Node]:
    """For a file in any language."""
    modules = user.rules.codebase.rules(FAMILY).modules
    assert isinstance(modules, GraphqlModuleRules)
    return [node for node in modules.named(name, user) if node.kind != "function"]


RULES = LanguageRules(
    stubs=Path(__file__).with_name("stubs.graphql.txt"),
    modules=GraphqlModuleRules,
    names=GraphqlNameRules,
    types=GraphqlTypeRules,
)
