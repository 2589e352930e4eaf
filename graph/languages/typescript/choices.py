"""The props and options that take one of a few strings, and the places that pass such a string."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from ...resolve.files import File
from ...source import declaration_of, source_lines, syntax_of
from ..common.checks import descendants
from ..common.type_checks import Choices, around, parts

if TYPE_CHECKING:
    from tree_sitter import Node as SyntaxNode

_UNION_OF_STRINGS = re.compile(r"""["']\s*\||\|\s*["']|:\s*["'][\w-]+["'];|\bvariants:""")
_NAMED = (
    "function_declaration",
    "variable_declarator",
    "interface_declaration",
    "type_alias_declaration",
    "method_definition",
    "property_signature",
)


def choices_in(file: File) -> dict[tuple[str, ...], Choices]:
    """By the names of the definitions around each. One that stands there twice is left out."""
    if not any(map(_UNION_OF_STRINGS.search, source_lines(file))):
        return {}
    tree, found = syntax_of(file), dict[tuple[str, ...], list[Choices]]()
    for node in descendants(tree.root):
        for each in _declared_by(file, node):
            holders = [tree.text(h.child_by_field_name("name")) for h in around(node, _NAMED)]
            found.setdefault((*holders, each.name), []).append(each)
    return {place: listed[0] for place, listed in found.items() if len(listed) == 1}


def _declared_by(file: File, node: "SyntaxNode") -> Iterator[Choices]:
    """By a field's type, or by the `variants` that `cva` and `tv` make props from."""
    if node.type == "property_signature":
        written = parts(node.child_by_field_name("type"))
        if written and (values := _strings_of(file, written[0])):
            name = syntax_of(file).text(node.child_by_field_name("name"))
            yield Choices(name, node.start_point[0] + 1, values)
    elif node.type == "pair" and _key(file, node) == "variants":
        for prop in parts(node.child_by_field_name("value"), "pair"):
            options = parts(prop.child_by_field_name("value"))
            if options and all(each.type == "pair" for each in options):
                values = frozenset(_key(file, each) for each in options)
                yield Choices(_key(file, prop), prop.start_point[0] + 1, values)


def _strings_of(file: File, written: "SyntaxNode") -> frozenset[str]:
    """None at all if the type may take another string too. The file's own aliases are followed."""
    tree, waiting, found = syntax_of(file), [written], set[str]()
    for each in waiting:  # It grows with the members of unions and aliases.
        aliases = [node for node in file.defined(tree.text(each)) if node.kind == "type"]
        alias = declaration_of(aliases[0], ("type_alias_declaration",)) if aliases else None
        if each.type == "union_type":
            waiting += parts(each)
        elif each.type == "literal_type":
            found.update(tree.text(string)[1:-1] for string in parts(each, "string"))
        elif alias and parts(alias)[-1] not in waiting:
            waiting.append(parts(alias)[-1])
        else:
            return frozenset()
    return frozenset(found)


def _key(file: File, entry: "SyntaxNode") -> str:
    return syntax_of(file).text(parts(entry)[0]).strip("\"'")


def lines_passing(file: File, use: "SyntaxNode | None", name: str, value: str) -> list[int]:
    """`use` is a call or a tag."""
    if use is None:
        return []
    literals = parts(use.child_by_field_name("arguments"), "object")
    entries = [pair for literal in literals for pair in parts(literal, "pair")]
    return [
        entry.start_point[0] + 1
        for entry in [*entries, *parts(use, "jsx_attribute")]
        if _key(file, entry) == name
        if syntax_of(file).text(parts(entry)[-1]).strip("{}") in (f'"{value}"', f"'{value}'")
    ]
