"""C#: namespaces and `using` directives."""

from tree_sitter import Node

from ...facts import EXPORTED, IMPORT, TOP, UNKNOWN
from ..common.extractor import on
from .extractor import CSharpExtractor


def _dotted_words(walk: CSharpExtractor, node: Node) -> list[Node]:
    if node.type == "identifier":
        return [node]
    parts = walk.parts(node)
    if node.type in ("generic_name", "alias_qualified_name"):
        parts = parts[:1] if node.type == "generic_name" else parts[1:]
    return [word for part in parts for word in _dotted_words(walk, part)]


@on("using_directive")
def visit_using(walk: CSharpExtractor, node: Node) -> int:
    kinds, alias = [part.type for part in node.children], node.child_by_field_name("name")
    words = _dotted_words(walk, walk.parts(node)[-1]) if walk.parts(node) else []
    is_type = bool(alias or "static" in kinds) and bool(words)
    path = ".".join([walk.text(word) for word in (words[:-1] if is_type else words)])
    if is_global := "global" in kinds:
        walk.keys.add("global")
    # Inside a namespace, the path may start from any namespace around it.
    around = walk.definitions[walk.owner].name.split(".") if walk.owner != TOP else []
    for depth in [0] if is_type else range(len(around) + 1):
        term = walk.namespace(".".join([*around[:depth], path]))
        term = walk.member(term, words[-1], IMPORT) if is_type else term
        walk.add_import(walk.text(alias) if alias else "*", term, EXPORTED if is_global else 0)
    return UNKNOWN


@on("namespace_declaration", "file_scoped_namespace_declaration")
def visit_namespace(walk: CSharpExtractor, node: Node) -> int:
    name, body = node.child_by_field_name("name"), node.child_by_field_name("body")
    outer, walk.owner = walk.owner, walk.define(name, "namespace", node)
    if body is not None:
        walk.descend(body)
        walk.owner = outer
    else:
        walk.definitions[walk.owner].end = walk.source.rstrip().count(b"\n") + 1
        walk.scoped(*walk.parts(node)[1:])
    return UNKNOWN
