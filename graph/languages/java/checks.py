"""What Java forbids, and what it lets pass. Kotlin builds on this."""

from ....indexer.facts import ASYNC, EXTENDS
from ...resolve.files import File, Node
from ..base import LanguageChecks, Visibility, written_visibility
from ..exemptions import Exemption
from ..kotlin.scopes import is_kotlin

KOTLIN_PARAMETER = Exemption(
    "kotlin-parameter", "Java passes a Kotlin function its receiver or continuation as an argument"
)


class JvmChecks(LanguageChecks):
    manifests = ("pom.xml", "*.gradle", "*.gradle.kts", "*.versions.toml")
    data_folders = (
        *LanguageChecks.data_folders,
        "test/resources",
        "main/resources",
        "test/res",
        "test/data",
    )
    marker_bases = frozenset({"Serializable", "Cloneable", "Comparable"})
    standard_bases = r"(Runtime|IO|Illegal\w+)?(Error|Exception)|Throwable|Enum|Record|Object"
    standard_members = (
        r"(?i:(get|set|add|fillIn|print|init)?(name|(Localized)?message|cause|stackTrace|suppressed"
        r"|DeclaringClass))|ordinal|compareTo|describeConstable|values|valueOf|entries"
    )
    root_members = ("equals", "hashCode", "toString")
    checks_every_type = True


class JavaChecks(JvmChecks):
    flags_generators = True
    marks_overrides = "often"

    def visibility(self, node: Node) -> Visibility:
        """The default is the package, except in an interface or an enum."""
        if node.parent and node.parent.kind != "class":
            return ""
        # A field's modifiers may stand before another field, on an earlier line.
        return written_visibility(node, default="" if node.kind == "field" else "package")

    def shares_package(self, node: Node, user: File) -> bool:
        return user.facts.package == node.file.facts.package

    def shares_names_with(self, holder: Node) -> bool:
        return not is_kotlin(holder.file.path)  # its compiler makes up names for Java

    def exempt_call(self, file: File, index: int, callee: Node) -> Exemption | None:
        return KOTLIN_PARAMETER if callee.flags & (EXTENDS | ASYNC) else None

    def converts_number(self, file: File, given: str, wanted: str, is_literal: bool) -> bool:
        cost = file.rules.conversion(given, wanted)
        return cost is None or cost >= 0
