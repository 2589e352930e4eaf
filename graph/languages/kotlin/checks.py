"""What Kotlin forbids, and what it lets pass."""

from typing import TYPE_CHECKING

from ....indexer.facts import ASYNC, CALL, LAMBDA, NAME, TYPE_KINDS
from ...resolve import flow, generics, members
from ...resolve.files import File, Node
from ...resolve.values import nodes_of
from ...source import header_of, modifiers_of, parameters_of, syntax_at, words_of
from ..common.checks import Visibility, written_visibility
from ..common.class_based import in_one_project
from ..common.exemptions import Exemption
from ..jvm.checks import JvmChecks
from ..jvm.kotlin_scopes import is_kotlin

if TYPE_CHECKING:
    from tree_sitter import Node as SyntaxNode

INVOKE_OPERATOR = Exemption("invoke-operator", "the call may mean an `invoke` of its companion")
IMPLICIT_RECEIVER = Exemption(
    "implicit-receiver", "an import or a lambda's own receiver may have a function of that name"
)

_FUNCTIONS = ("function_declaration", "class_body", "getter", "setter")
_NAMES = {"integer": "int", "character": "char"}  # as the JVM's stubs have them


class KotlinChecks(JvmChecks):
    extensible = True
    marks_overrides = "always"
    awaiting = "implied"
    incomplete_types = ("abstract", "sealed", "expect", "by")

    def visibility(self, node: Node) -> Visibility:
        return written_visibility(node, default="public")

    def shares_module(self, node: Node, user: File) -> bool | None:
        """To Java, what is `internal` is public."""
        return True if not is_kotlin(user.path) or in_one_project(node.file, user) else None

    def is_interface(self, base: members.Base) -> bool:
        """A class among the bases is constructed there, or by `super` in a constructor."""
        part, name = base.part, generics.type_name(base.found)
        header, words = header_of(part), words_of(part)
        triples = zip(words, words[1:], words[2:], strict=False)
        if name not in header or (":", "super", "(") in triples:
            return super().is_interface(base)
        if part.kind == "interface":
            return True
        return not _is_constructed(header, name) and {"expect", "external"}.isdisjoint(header)

    def exempt_call(self, file: File, index: int, callee: Node) -> Exemption | None:
        if callee.kind == "constructor" or callee.kind in TYPE_KINDS:
            return INVOKE_OPERATOR if callee.file.defined("invoke") else None
        if members.holder(callee) is None or file.term(index).op != NAME:
            return None
        imports = [i for i in file.facts.imports if i.alias in (callee.name, "*")]
        is_imported = any(file.term(each.term).line for each in imports)
        return IMPLICIT_RECEIVER if is_imported or _lambda_around(file, index) else None

    def converts_number(self, file: File, given: str, wanted: str, is_literal: bool) -> bool:
        """Only a literal takes the type that is wanted."""
        names = {_NAMES.get(name.lower(), name.lower()) for name in (given, wanted)}
        return is_literal or len(names) == 1

    def may_suspend(self, file: File, index: int) -> bool | None:
        if (around := _lambda_around(file, index)) is not None:
            return _lambda_may_suspend(file, around.start_point[0] + 1)
        owner = file.node_or_none(file.term(index).owner)
        return bool(owner.flags & ASYNC) if owner else None


def _is_constructed(header: list[str], name: str) -> bool:
    """Whether parentheses follow the name and its type arguments."""
    depth = 0
    for word in header[len(header) - header[::-1].index(name) :]:
        if not depth and word != "<":
            return word == "("
        if word == "<":
            depth += 1
        elif word == ">":
            depth -= 1
    return False


def _lambda_around(file: File, index: int) -> "SyntaxNode | None":
    node = syntax_at(file, index)
    while node and node.type not in _FUNCTIONS:
        if node.type in ("lambda_literal", "anonymous_function"):
            return node
        node = node.parent
    return None


def _lambda_may_suspend(file: File, line: int) -> bool | None:
    """Of the lambda that opens on a line. Only the function that takes it can tell."""
    calls = [at for at in file.sites() if (t := file.term(at)).line == line and t.role == CALL]
    takers = [
        at for at in calls if any(file.term(a).flags & LAMBDA for a in file.term(at).arguments)
    ]
    callees = nodes_of(flow.referent(file, takers[0])) if len(takers) == 1 else []
    if len(callees) != 1 or callees[0].file.in_library or "inline" in modifiers_of(callees[0]):
        return None
    parameters = parameters_of(callees[0])
    if any(token.text == "suspend" for token in parameters):
        return True
    takes_function = any(token.parent.type == "function_type" for token in parameters)
    return False if takes_function else None


CHECKS = KotlinChecks()
