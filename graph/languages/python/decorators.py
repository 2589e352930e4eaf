"""The decorators and options of a Python definition, as they are written."""

from typing import TYPE_CHECKING, NamedTuple

from ...resolve.files import File
from ...source import syntax_of

if TYPE_CHECKING:
    from tree_sitter import Node as SyntaxNode

DEFINITIONS = ("function_definition", "class_definition")


class Decorator(NamedTuple):
    module: str
    name: str
    options: dict[str, str]


def decorators(file: File, definition: "SyntaxNode") -> list[Decorator]:
    found: list[Decorator] = []
    if definition.parent is None or definition.parent.type != "decorated_definition":
        return found
    for decorator in definition.parent.children:
        if decorator.type == "decorator" and decorator.named_children:
            applied = decorator.named_children[0]
            dotted = syntax_of(file).text(applied.child_by_field_name("function") or applied)
            module, _, name = dotted.rpartition(".")
            found.append(Decorator(module, name, keywords(file, applied)))
    return found


def keywords(file: File, node: "SyntaxNode") -> dict[str, str]:
    """Those of a call, or among a class's bases, with their values. `**more` has the key "**"."""
    listed = node.child_by_field_name("arguments") or node.child_by_field_name("superclasses")
    text, found = syntax_of(file).text, dict[str, str]()
    for argument in listed.named_children if listed else ():
        if argument.type == "keyword_argument":
            found[text(argument.children[0])] = text(argument.child_by_field_name("value"))
        elif argument.type == "dictionary_splat":
            found["**"] = text(argument)
    return found
