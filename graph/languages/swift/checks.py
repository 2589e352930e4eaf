"""What Swift forbids, and what it lets pass."""

from ...resolve import members
from ...resolve.files import File
from ..common.checks import LanguageChecks, SuspectUse


class SwiftChecks(LanguageChecks):
    system_names = "Result"
    shared_imports = True
    extends_all = True
    extensible = True
    manifests = ("Package.swift", "Package@*.swift", "Podfile", "Cartfile")
    build_conditions = True
    data_folders = (*LanguageChecks.data_folders, "fixtures", "tests/inputs")
    marker_bases = frozenset({"Sendable", "Equatable", "Hashable", "Comparable"})
    standard_bases = "Error"
    standard_members = "localizedDescription"
    private_overrides = True
    inherits_constructors = True
    awaiting = "always"
    awaits_anything = True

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
