"""Whether the code around a key expects it to be missing, as a probe for an old table does.

Nearly every query and request has some handler around it. One that reports the error, or passes it
on, expects nothing of the kind.
"""

import re
from typing import TYPE_CHECKING

from ..languages import checks_for
from ..languages.common.checks import SuspectUse, descendants
from ..source import line_of, syntax_of

if TYPE_CHECKING:
    from tree_sitter import Node as SyntaxNode

# The grammars agree on these kinds of node so well that no language needs a list of its own.
_HANDLERS = ("catch_clause", "catch_block", "except_clause", "rescue")
_AFTERWARDS = ("finally_clause", "finally_block", "else_clause", "else", "ensure")
_ACTS = re.compile(r"call|invocation|throw|raise")

# What SQLite, PostgreSQL and MySQL say, in any language.
_FROM_DATABASES = ("no such table", "no such column", "42P01", "ER_NO_SUCH_TABLE")
_ERROR_TYPE = re.compile(r"[A-Z]\w*(Error|Exception|Exist|Found)")
_ANY_ERROR = re.compile(r"(Base|Runtime|Standard|Database|SQL|Sql|PDO|Query|Db)(Error|Exception)")


def is_caught(use: SuspectUse) -> bool:
    """By a handler that names such an error, or that takes any error and does nothing about it."""
    text = line_of(use.file, use.line)
    start = (use.line - 1, len(text) - len(text.lstrip()))
    child = syntax_of(use.file).root.descendant_for_point_range(start, start)
    while child and (parent := child.parent):
        is_tried = child.type not in (*_HANDLERS, *_AFTERWARDS)
        handlers = [each for each in parent.children if each.is_named and each.type in _HANDLERS]
        if is_tried and any(_expects_it(use, each) for each in handlers):
            return True
        child = parent
    return False


def _expects_it(use: SuspectUse, handler: "SyntaxNode") -> bool:
    text = use.text(handler)
    if any(sign in text for sign in (*checks_for(use.file).missing_key_errors, *_FROM_DATABASES)):
        return True
    words = use.words(handler)
    acts = "raise" in words or any(_ACTS.search(node.type) for node in descendants(handler))
    return not acts and all(map(_ANY_ERROR.fullmatch, filter(_ERROR_TYPE.fullmatch, words)))
