"""Python: the annotations that need more than an expression read in the role of a type."""

from tree_sitter import Node

from ...facts import CLASS_OF, FUNCTION, MEMBER, READ, TUPLE, TYPE, UNKNOWN
from ..common.tokens import take
from .extractor import PythonExtractor

_WRAPPERS = frozenset(
    {"ClassVar", "Final", "Annotated", "Required", "NotRequired", "InitVar", "Mapped"}
)
# With a subscript these are types, also where a value is expected: `Users = list[User]`.
ALIASED = {
    *("Annotated", "Optional", "Union", "Callable", "list", "List", "dict", "Dict", "set"),
    *("Set", "frozenset", "tuple", "Tuple", "Sequence", "Mapping", "Iterable"),
    *("Iterator", "Awaitable"),
}


def generic_type(walk: PythonExtractor, subject: Node, inside: list[Node], role: int) -> int:
    word = walk.text(subject).rpartition(".")[2]
    if word == "Literal":
        return UNKNOWN
    if word == "Callable" and len(inside) == 2:
        listed = walk.first_part(inside[0]) if inside[0].type == "type" else inside[0]
        parameters = [walk.visit_as(item, TYPE) for item in walk.parts(listed)]
        return walk.term(FUNCTION, walk.visit_as(inside[1], TYPE), tuple(parameters))
    generic = walk.visit_as(subject, role)
    if word == "Annotated" and inside:  # The rest are values.
        annotated = walk.visit_as(inside[0], TYPE)
        for value in inside[1:]:
            walk.visit(value)
        return annotated
    arguments = [walk.visit_as(item, TYPE) for item in inside]
    if word in ("tuple", "Tuple") and inside and walk.text(inside[-1]) != "...":
        return walk.term(TUPLE, arguments=tuple(arguments))
    return _special_type(walk, word, generic, arguments)


def _special_type(walk: PythonExtractor, word: str, generic: int, arguments: list[int]) -> int:
    if word in ("Optional", "Union") or not arguments:
        return walk.union(arguments)
    if word in ("type", "Type"):
        return walk.term(CLASS_OF, arguments[0])
    return arguments[0] if word in _WRAPPERS else walk.apply(generic, arguments)


def string_content(walk: PythonExtractor, node: Node) -> str:
    return walk.text(node).strip("\"'")


def forward_type(walk: PythonExtractor, tokens: list[str], line: int) -> int:
    """A quoted annotation. The tokens are reversed, and consumed."""
    alternatives: list[int] = []
    while tokens and tokens[-1] not in ",]":
        token = tokens.pop()
        if token in ("|", "None"):
            continue
        first, *rest = token.split(".")
        value = walk.name_at(first, line, READ if rest else TYPE) if token != "[" else UNKNOWN
        for position, name in enumerate(rest, 1):
            value = walk.site(MEMBER, name, line, TYPE if position == len(rest) else READ, value)
        if token == "[" or take(tokens, "["):
            arguments = [forward_type(walk, tokens, line)]
            while tokens and tokens.pop() == ",":
                arguments.append(forward_type(walk, tokens, line))
            value = _special_type(walk, token.rpartition(".")[2], value, arguments)
        alternatives.append(value)
    return walk.union(alternatives)
