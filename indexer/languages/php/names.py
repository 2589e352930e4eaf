"""PHP: names, which the namespace and the `use` lines complete, and the types made of them."""

from tree_sitter import Node

from ...facts import BOUND, CALL, CONSTRUCT, DEFINITION, NAME, READ, REFER, SELF, TOP, TYPE, UNKNOWN
from ..common.extractor import on
from .extractor import PhpExtractor

NAMES = ("name", "qualified_name", "relative_name", "relative_scope")


@on("name", "qualified_name", "relative_name", "relative_scope", role=True)
def visit_bare_name(walk: PhpExtractor, node: Node, role: int = READ) -> int:
    space = "function" if role in (CALL, REFER) else "const" if role == READ else ""
    return written_name(walk, walk.text(node), node.start_point[0] + 1, role, space)


def written_name(walk: PhpExtractor, name: str, line: int, role: int, space: str = "") -> int:
    if "\\" in name:
        first, *middle, last = name.split("\\")
        if first == "namespace":
            first = walk.namespace
        elif used := walk.used.get(("", first)):
            first = used[1]
        elif first:
            middle, first = [first, *middle], walk.namespace
        return walk.inside(".".join(filter(None, [first, *middle])), last, line, role)
    if used := walk.used.get((space, name)):
        return walk.site(BOUND, name, line, role, used[0])
    if space:  # only functions and constants fall back on the global namespace
        return walk.site(NAME, name, line, role)
    if name in ("self", "static", "parent", "$this"):
        return _own_class(walk, name, line, role)
    return walk.scope.get(name) or walk.inside(walk.namespace, name, line, role)


def _own_class(walk: PhpExtractor, word: str, line: int, role: int) -> int:
    if walk.class_index == TOP:
        return walk.with_role(UNKNOWN, role)
    if word == "parent":
        return walk.site(BOUND, word, line if role == CONSTRUCT else 0, role, walk.parent_class)
    if role != CONSTRUCT:
        return walk.term(SELF)
    return walk.site(BOUND, word, line, role, walk.term(DEFINITION, walk.class_index))


@on("named_type", "optional_type", "union_type", "intersection_type", "type_list")
@on("disjunctive_normal_form_type")
def visit_native_type(walk: PhpExtractor, node: Node) -> int:
    return walk.union([walk.visit_as(part, TYPE) for part in node.named_children])
