"""What Java forbids, and what it lets pass."""

from ....indexer.facts import ASYNC, CALLABLE_KINDS, EXTENDS
from ...resolve.files import File, Node
from ...source import declaration_of
from ..common.checks import SuspectUse, Visibility, written_visibility
from ..common.exemptions import Exemption
from ..jvm.checks import JvmChecks
from ..jvm.kotlin_scopes import is_kotlin
from . import checked_exceptions

KOTLIN_PARAMETER = Exemption(
    "kotlin-parameter", "Java passes a Kotlin function its receiver or continuation as an argument"
)
_DECLARATIONS = (
    *("method_declaration", "constructor_declaration", "compact_constructor_declaration"),
    "record_declaration",
)


class JavaChecks(JvmChecks):
    flags_generators = True
    marks_overrides = "often"

    def visibility(self, node: Node) -> Visibility:
        """The default is the package, except in an interface or an enum."""
        if node.parent and node.parent.kind != "class":
            return ""
        written = declaration_of(node, _DECLARATIONS) if node.kind in CALLABLE_KINDS else None
        if written and written.type == "record_declaration":  # The compiler writes this one.
            return ""
        # A field's modifiers may stand before another field, on an earlier line.
        return written_visibility(node, default="" if node.kind == "field" else "package")

    def shares_package(self, node: Node, user: File) -> bool:
        return user.facts.package == node.file.facts.package

    def declared_errors(self, function: Node) -> set[str]:
        return checked_exceptions.declared_by(function)

    def handles_error(self, use: SuspectUse, error: str) -> bool:
        return checked_exceptions.is_handled(use, error)

    def shares_names_with(self, holder: Node) -> bool:
        return not is_kotlin(holder.file.path)  # its compiler makes up names for Java

    def exempt_call(self, file: File, index: int, callee: Node) -> Exemption | None:
        return KOTLIN_PARAMETER if callee.flags & (EXTENDS | ASYNC) else None

    def converts_number(self, file: File, given: str, wanted: str, is_literal: bool) -> bool:
        cost = file.rules.calls.conversion_cost(given, wanted)
        return cost is None or cost >= 0


CHECKS = JavaChecks()
