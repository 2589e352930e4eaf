"""ERB: instance variables, which the code that renders the template has set."""

from tree_sitter import Node

from ...facts import READ, UNKNOWN, WRITE
from ..common.extractor import on
from ..common.markup import line_of, supplied
from .extractor import ErbExtractor


@on("instance_variable", role=True)
def visit_instance_variable(walk: ErbExtractor, node: Node, role: int = READ) -> int:
    name = walk.text(node)
    if role == WRITE:
        walk.scope[name] = UNKNOWN
    return walk.scope[name] if name in walk.scope else supplied(walk, name, line_of(node), READ)
