"""Find a function that is kept in a local variable, as in `const save = useCallback(...)`.

The facts replace such a variable by its value, so its name is found only in the syntax tree.
"""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, NamedTuple

from ..resolve.files import File
from ..source import names_in
from .symbols import enclosing

if TYPE_CHECKING:
    from tree_sitter import Node as SyntaxNode

# The grammars agree on these names of fields, and on these words in the names of their kinds.
_TARGETS, _VALUES = ("name", "pattern", "left"), ("value", "right")
_FUNCTION_KINDS = ("function", "lambda", "closure", "func_literal")


class LocalFunction(NamedTuple):
    path: str
    qualified: str
    start: int
    end: int


def local_functions(files: Iterable[File], dotted: str) -> Iterator[LocalFunction]:
    """`dotted` is the variable's name, perhaps after that of the definition around it."""
    name = dotted.rpartition(".")[2]
    for file in files:
        for written in names_in(file, name):
            if declaration := _declaration(written):
                start, end = declaration.start_point.row + 1, declaration.end_point.row + 1
                around = enclosing(file, start)
                qualified = f"{around.qualified}.{name}" if around else name
                if f".{qualified}".endswith(f".{dotted}"):
                    yield LocalFunction(file.path, qualified, start, end)


def _declaration(name: "SyntaxNode") -> "SyntaxNode | None":
    target = name.parent if name.parent and name.parent.type == "expression_list" else name
    if (parent := target.parent) and target in map(parent.child_by_field_name, _TARGETS):
        values = filter(None, map(parent.child_by_field_name, _VALUES))
        if any(_holds_function(value, depth=3) for value in values):
            return parent
    return None


def _holds_function(value: "SyntaxNode", depth: int) -> bool:
    if any(word in value.type for word in _FUNCTION_KINDS):
        return True
    return depth > 0 and any(_holds_function(each, depth - 1) for each in value.named_children)
