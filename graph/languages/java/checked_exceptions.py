"""Which checked exceptions a Java method declares, and whether a call deals with one."""

import re
from typing import TYPE_CHECKING

from ...resolve import members
from ...resolve.files import File, Node
from ...source import declaration_of, syntax_of
from ..common.checks import SuspectUse

if TYPE_CHECKING:
    from tree_sitter import Node as SyntaxNode

_METHODS = ("method_declaration", "constructor_declaration")
_TRIES = ("try_statement", "try_with_resources_statement")
# The JDK's usual ones. An outside exception that is in neither pattern is taken to be checked.
_UNCHECKED = (
    r"\w*(Error|RuntimeException|IndexOutOfBoundsException)|(Illegal(Argument|State)|NullPointer"
    r"|UnsupportedOperation|NoSuchElement|NumberFormat|ClassCast|Arithmetic|Security|UncheckedIO"
    r"|ConcurrentModification|DateTime(Parse)?)Exception"
)
_INPUT_OUTPUT = (
    r"(FileNotFound|NoSuchFile|EOF|Socket\w*|UnknownHost|MalformedURL|UnsupportedEncoding)Exception"
)


def declared_by(method: Node) -> set[str]:
    declared = _thrown(method.file, declaration_of(method, _METHODS))
    return {
        name
        for name in declared
        if not any(re.fullmatch(_UNCHECKED, each) for each in _with_bases(method.file, name))
    }


def is_handled(use: SuspectUse, error: str) -> bool:
    """A test's lambda is taken to be allowed to throw, as those of `assertThrows` are."""
    names = _with_bases(use.file, error) | {"Exception", "Throwable"}
    for node, child in use.ancestors():
        if node.type in _TRIES and child.type in ("block", "resource_specification"):
            clauses = [each for each in node.named_children if each.type == "catch_clause"]
            if any(names & use.words(clause.named_children[0]) for clause in clauses):
                return True
        elif node.type == "lambda_expression":
            return use.file.is_test
        elif node.type in _METHODS:
            is_sneaky = "SneakyThrows" in use.words(node.children[0])  # Lombok's
            return is_sneaky or bool(names & _thrown(use.file, node))
    return False


def _thrown(file: File, method: "SyntaxNode | None") -> set[str]:
    clauses = [each for each in method.children if each.type == "throws"] if method else []
    written = [syntax_of(file).text(each) for clause in clauses for each in clause.named_children]
    return {name.rpartition(".")[2] for name in written}


def _with_bases(file: File, name: str) -> set[str]:
    names = {name}
    for node in file.rules.defined(name):
        if node.kind == "class":
            lineage = members.lineage(node)
            names.update(lineage.externals, [each.name for each in lineage.types])
    if any(re.fullmatch(_INPUT_OUTPUT, each) for each in names):
        names.add("IOException")
    return names
