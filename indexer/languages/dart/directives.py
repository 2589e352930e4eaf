"""Dart: imports, exports and parts."""

from tree_sitter import Node

from ...facts import EXPORTED, HIDDEN, IMPORT, UNKNOWN
from ..common.constants import content_of
from ..common.extractor import on
from .aliases import ALTERNATIVE, PART, PART_OF
from .extractor import DartExtractor
from .functions import child_of


def _module(walk: DartExtractor, holder: Node | None) -> int:
    uri = holder and child_of(holder, "uri")
    return walk.module(content_of(walk, uri), uri) if uri else UNKNOWN


@on("import_specification", "library_export")
def visit_import(walk: DartExtractor, node: Node) -> int:
    configurable = child_of(node, "configurable_uri")
    if not (module := _module(walk, configurable or node)):
        return UNKNOWN
    # Names resolve by the default, as in the analyzer. Another platform loads one of the others.
    for other in walk.parts(configurable)[1:]:
        if alternative := _module(walk, other):
            walk.terms[alternative].target = module
            walk.add_import(ALTERNATIVE, alternative, HIDDEN)
    flags = EXPORTED | HIDDEN if node.type == "library_export" else 0
    listed: dict[str, list[Node]] = {"show": [], "hide": []}
    for combinator in node.named_children:
        if combinator.type == "combinator" and combinator.child_count:
            listed.setdefault(combinator.children[0].type, []).extend(walk.parts(combinator))
    shown = [walk.member(module, name, IMPORT) for name in listed["show"]]
    walk.terms[module].keywords = tuple(map(walk.text, listed["hide"]))
    if prefix := child_of(node, "identifier"):
        walk.add_import(walk.text(prefix), module)
    elif not shown:
        walk.add_import("*", module, flags)
    else:
        for term in shown:
            walk.add_import(walk.names[term], term, flags)
    return UNKNOWN


@on("part_directive", "part_of_directive")
def visit_part(walk: DartExtractor, node: Node) -> int:
    """The older `part of a.b;` names no file, and so has no module."""
    walk.add_import(PART if node.type == "part_directive" else PART_OF, _module(walk, node), HIDDEN)
    return UNKNOWN
