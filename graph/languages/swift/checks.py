"""What Swift forbids, and what it lets pass."""

from itertools import takewhile

from ...resolve import members
from ...resolve.files import File, Node
from ...source import contains, modifiers_of, outside_brackets, tokens_of
from ..common.checks import LanguageChecks, SuspectUse, Visibility
from .rules import SwiftModuleRules


class SwiftChecks(LanguageChecks):
    system_names = "Result"
    shared_imports = True
    extends_all = True
    extensible = True
    ecosystem = "swiftpm"
    build_conditions = True
    data_folders = (*LanguageChecks.data_folders, "fixtures", "tests/inputs")
    marker_bases = frozenset({"Sendable", "Equatable", "Hashable", "Comparable"})
    standard_bases = "Error"
    standard_members = "localizedDescription"
    private_overrides = True
    inherits_constructors = True
    awaiting = "always"
    awaits_anything = True

    def visibility(self, node: Node) -> Visibility:
        """A member may get its visibility from its extension, protocol or enum."""
        words = set(modifiers_of(node))
        if not words.isdisjoint(("public", "open", "package")):
            return "public"
        if node.parent and "internal" not in words:
            if node.kind == "variant" or node.parent.kind in ("interface", "trait"):
                return ""
            if node.parent.kind == "extension":
                return self.visibility(node.parent)
        return "module"

    def shares_module(self, node: Node, user: File) -> bool | None:
        modules = node.file.rules.modules
        assert isinstance(modules, SwiftModuleRules)
        is_beside = modules.home(user.folder) == modules.home(node.file.folder)
        return True if is_beside or contains(user, "@testable") else None

    def declared_errors(self, function: Node) -> set[str]:
        heading = takewhile(lambda token: token.text != "{", outside_brackets(tokens_of(function)))
        return {"Error"} if any(token.text == "throws" for token in heading) else set()

    def handles_error(self, use: SuspectUse, error: str) -> bool:
        statement = takewhile(lambda pair: pair[0].type != "statements", use.ancestors())
        return any(use.text(node).startswith("try") for node, _ in statement)

    def is_interface(self, base: members.Base) -> bool:
        return False  # a protocol brings the code of its extensions

    def converts_number(self, file: File, given: str, wanted: str, is_literal: bool) -> bool:
        return given == wanted

    def is_awaited(self, use: SuspectUse) -> bool:
        """One `await` covers a whole expression, and `async let` needs none."""
        for node, _ in use.ancestors():
            if node.type == "statements":
                return False
            if node.type == "await_expression":
                return True
            if not use.words(node.children[0]).isdisjoint(("await", "async")):
                return node.type != "function_declaration"
        return False


CHECKS = SwiftChecks()
