"""What C# forbids, and what it lets pass."""

import posixpath
import re

from ....indexer.base.text import decode
from ....indexer.facts import PARTIAL
from ...resolve import generics, members
from ...resolve.files import File, Node
from ...resolve.receivers import type_of
from ...resolve.values import Instance, Value
from ...source import names_in, tokens_of, words_of
from ..common.checks import LanguageChecks, SuspectUse, Visibility, by_kind, written_visibility
from ..common.class_based import ClassBasedModuleRules, in_one_project
from ..common.exemptions import Exemption

PARTIAL_TYPE = Exemption("partial-type", "a source generator may write another part of its type")

_INTERFACE_NAME = re.compile("I[A-Z][a-z]")
_FRIEND = "InternalsVisibleTo"
_CONSTANTS = ("_int", "_double")  # a literal takes any type that can hold it


class CSharpChecks(LanguageChecks):
    extensible = True
    shared_imports = True
    flags_generators = True
    ecosystem = "nuget"
    build_conditions = True
    system_namespaces = r"(System|Microsoft\.(AspNetCore|EntityFrameworkCore|Extensions))(\..+)?"
    standard_bases = r"(Argument|InvalidOperation|IO)?Exception|[oO]bject|Enum"
    standard_members = (
        r"(Get)?(Message|StackTrace|Data|Source|(Inner|Base)Exception|HResult|HelpLink|ObjectData)"
    )
    root_members = ("Equals", "GetHashCode", "ToString")
    super_words = ("base",)
    marks_overrides = "always"

    awaitable_members = r"Result|Wait\w*|GetAwaiter|ConfigureAwait|ContinueWith|AsTask|Is[A-Z]\w+"
    awaiting_functions = r"WhenAll|WhenAny|WaitAll|WaitAny|Run|FromResult"
    call_kinds = ("invocation_expression",)
    function_kinds = (
        *("method_declaration", "local_function_statement", "lambda_expression"),
        "anonymous_method_expression",
    )
    value_uses = by_kind(
        awaited="await_expression",
        dropped="expression_statement",
        returned="return_statement arrow_expression_clause lambda_expression",
        passed="argument_list",
        assigned="variable_declarator assignment_expression",
        member="member_access_expression",
        operand="""
            binary_expression conditional_expression.condition do_statement
            element_access_expression foreach_statement if_statement interpolation
            prefix_unary_expression switch_statement while_statement
        """,
        forwarded="""
            argument conditional_expression parenthesized_expression postfix_unary_expression
        """,
    )

    def exempt_use(self, use: SuspectUse) -> Exemption | None:
        """No branch of an `#if` has a name that none of the text has."""
        return super().exempt_use(use) if use.check != "undefined" else None

    def visibility(self, node: Node) -> Visibility:
        return written_visibility(node, default="" if node.is_member else "module")

    def shares_module(self, node: Node, user: File) -> bool | None:
        """A project's name after `InternalsVisibleTo` makes it a friend."""
        if in_one_project(node.file, user):
            return True
        modules, snapshot = user.rules.modules, node.file.rules.snapshot
        assert isinstance(modules, ClassBasedModuleRules)
        manifests = modules.projects.get(modules.project_of(user.folder), [])
        names = [posixpath.basename(path).removesuffix(".csproj") for path in manifests]
        paths = [*snapshot.texts_holding(_FRIEND), *snapshot.mentioning(_FRIEND)]
        lines = [line for path in paths for line in decode(snapshot.read(path) or b"").split("\n")]
        grants = "".join([line for line in lines if _FRIEND in line])
        return True if any(name in grants for name in names) else None

    def shared_import_sites(self, file: File) -> list[int]:
        lines = {name.start_point[0] + 1 for name in names_in(file, "global")}
        return [at for at in super().shared_import_sites(file) if file.term(at).line in lines]

    def unseen_part(self, part: Node) -> Exemption | None:
        """A type is partial for a generator's sake if it has an attribute, or no second part."""
        if not part.flags & PARTIAL:
            return None
        if len(members.parts(part)) == 1:
            return PARTIAL_TYPE
        has_attribute = any(token.parent.type == "attribute_list" for token in tokens_of(part))
        return PARTIAL_TYPE if has_attribute else None

    def is_interface(self, base: members.Base) -> bool:
        if type(base.found) is not Instance and _INTERFACE_NAME.match(
            generics.type_name(base.found)
        ):
            return True
        return super().is_interface(base)

    def converts_number(self, file: File, given: str, wanted: str, is_literal: bool) -> bool:
        cost = file.rules.calls.conversion_cost(given, wanted)
        return (is_literal and given in _CONSTANTS) or cost is None or cost >= 0

    def has_conversions(self, given: Value, wanted: Value) -> bool:
        """An `implicit` operator makes one, and 0 is a value of every enum."""
        ours = [node for node in (type_of(given), type_of(wanted)) if node]
        ancestors = [each for node in ours for each in members.lineage(node).types]
        parts = [part for each in ancestors for part in members.parts(each)]
        return any(part.kind == "enum" or "implicit" in words_of(part) for part in parts)


CHECKS = CSharpChecks()
