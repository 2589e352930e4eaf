"""The statements and comments with which Python code expects a use to fail."""

import re
from typing import TYPE_CHECKING

from ...resolve import flow
from ...resolve.values import nodes_of
from ...source import syntax_of
from ..common.checks import Check, SuspectUse, word_set
from ..common.exemptions import (
    CAUGHT_ERROR,
    EXPECTED_FAILURE,
    FEATURE_TEST,
    IGNORE_COMMENT,
    Exemption,
    Risk,
)
from .constructors import constructor_of

if TYPE_CHECKING:
    from tree_sitter import Node as SyntaxNode

TYPE_CHECKING_ONLY = Exemption("type-checking-only", "only a type checker reads this", Risk.HIGH)

_IGNORE = re.compile(r"#\s*(?:type|pyright|ty):\s*ignore(?:\[(?P<codes>[^\]]*)\])?")
# Parts of the codes with which mypy, pyright and ty report each check's fault.
_MISSING_NAME = ("attr", "import", "name-defined", "undefined", "unresolved")
_CODES: dict[Check, tuple[str, ...]] = {
    "removed": _MISSING_NAME,
    "undefined": _MISSING_NAME,
    "private": ("private",),
    "signature": ("call-arg", "call-overload", "callissue", "-argument"),
    "type": ("assignment",),
    "async": ("await", "coroutine"),
    "abstract": ("abstract",),
    "override": ("override",),
}
_ANY_FAULT = ("misc", "generaltypeissues")
_ENVIRONMENT = word_set(
    """
    version_info hexversion platform implementation __version__ VERSION PY2 PY3 False
    """
)
_BROAD_ERRORS = frozenset({"Exception", "BaseException"})


def ignore_comment(use: SuspectUse) -> Exemption | None:
    """One on the use's own line, unless it names only other faults."""
    for found in _IGNORE.finditer(syntax_of(use.file).comment_on(use.line)):
        codes = (found["codes"] or "").lower()
        if not codes or any(code in codes for code in (*_CODES[use.check], *_ANY_FAULT)):
            return IGNORE_COMMENT
    return None


def guard_around(use: SuspectUse) -> Exemption | None:
    runs_later = False  # a handler does not reach into a function that is only defined under it
    for node, child in use.ancestors():
        found = None
        if node.type in ("if_statement", "elif_clause"):
            found = _condition(use, use.words(node.child_by_field_name("condition")))
        elif node.type == "try_statement" and not runs_later:
            found = _handler(use, node, child)
        elif node.type == "with_statement" and not runs_later:
            found = _expectation(use, use.words(node.named_children[0]))
        elif node.type == "call" and child.type == "argument_list" and child.named_children:
            callee = use.words(node.child_by_field_name("function"))
            found = _expectation(use, callee | use.words(child.named_children[0]))
        if found:
            return found
        runs_later = runs_later or node.type == "function_definition"
    return None


def _condition(use: SuspectUse, words: set[str]) -> Exemption | None:
    if "TYPE_CHECKING" in words:
        return TYPE_CHECKING_ONLY if use.is_new else None
    asks_for_it = use.name in words and not words.isdisjoint(("hasattr", "getattr"))
    is_environment = not words.isdisjoint(_ENVIRONMENT) or {"os", "name"} <= words
    return FEATURE_TEST if asks_for_it or is_environment else None


def _errors(use: SuspectUse) -> set[str]:
    """What the use would raise."""
    if use.is_import:
        return {"ImportError", "ModuleNotFoundError", *_BROAD_ERRORS}
    if use.check in ("removed", "undefined"):
        return {"AttributeError", "NameError", "ImportError"}
    return {"TypeError", "ValidationError", "ValueError"} if _constructs(use) else {"TypeError"}


def _constructs(use: SuspectUse) -> bool:
    """A class that validates its fields raises a ValueError for a missing one."""
    meant = nodes_of(flow.referent(use.file, use.site)) if use.site else []
    return any(node.kind == "class" and constructor_of(node) for node in meant)


def _handler(use: SuspectUse, statement: "SyntaxNode", child: "SyntaxNode") -> Exemption | None:
    """A handler for everything only hides that an old use broke, unless it is an import."""
    errors = _errors(use) | (_BROAD_ERRORS if use.is_new else set())
    for clause in statement.named_children:
        if clause.type != "except_clause":
            continue
        caught = {word for part in clause.children[:-1] for word in use.words(part)}
        if caught == {"except", ":"}:
            caught = set(_BROAD_ERRORS)
        is_tried = child == statement.child_by_field_name("body")
        # What is imported in place of a missing import may be missing wherever that one is not.
        if (is_tried or (use.is_new and child == clause)) and caught & errors:
            return CAUGHT_ERROR
    return None


def _expectation(use: SuspectUse, words: set[str]) -> Exemption | None:
    """`words` are those of a call such as `pytest.raises(TypeError)`."""
    if "suppress" in words and words & _errors(use):
        return CAUGHT_ERROR
    expects = any(
        word == "raises" or word.startswith(("assertRaises", "assert_raises")) for word in words
    )
    return EXPECTED_FAILURE if expects and words & (_errors(use) | _BROAD_ERRORS) else None
