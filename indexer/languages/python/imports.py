"""Python: imports and `__all__`."""

from tree_sitter import Node

from ...facts import EXPORTED, HIDDEN, IMPORT, NAME, TOP, UNKNOWN, Import
from ..common.extractor import on
from .extractor import PythonExtractor
from .types import string_content


def export_all(walk: PythonExtractor, names: Node | None) -> None:
    """Record `__all__`. One that is computed is recorded as "", which restricts nothing."""
    items = walk.parts(names) if names and names.type in ("list", "tuple") else [None]
    for item in items:
        name, term = "", UNKNOWN
        if item and item.type == "string":
            name = string_content(walk, item)
            term = walk.site(NAME, name, item.start_point[0] + 1, IMPORT)
        else:
            walk.visit(item or names)
        walk.imports.append(Import(name, term, TOP, EXPORTED | HIDDEN))


@on("import_statement")
def visit_import_modules(walk: PythonExtractor, node: Node) -> int:
    for name, alias in _imported_names(walk, node):
        dotted = walk.text(name)
        module = walk.module(dotted, name)
        top = dotted.partition(".")[0]
        if alias is None and top != dotted:
            module = walk.module(top, name)
            walk.terms[module].line = 0
        walk.add_import(alias or top, module, EXPORTED)
    return UNKNOWN


@on("import_from_statement")
def visit_import_names(walk: PythonExtractor, node: Node) -> int:
    if (source := node.child_by_field_name("module_name")) is None:
        return UNKNOWN
    module = walk.module("".join(walk.text(source).split()), source)
    for name, alias in _imported_names(walk, node):
        walk.add_import(alias or walk.text(name), walk.member(module, name, IMPORT), EXPORTED)
    if walk.parts(node)[-1].type == "wildcard_import":
        walk.add_import("*", module, EXPORTED)
    return UNKNOWN


def _imported_names(walk: PythonExtractor, node: Node) -> list[tuple[Node, str | None]]:
    found: list[tuple[Node, str | None]] = []
    for item in node.children_by_field_name("name"):
        alias = item.child_by_field_name("alias")
        found.append((item.child_by_field_name("name") or item, alias and walk.text(alias)))
    return found
