"""Blade: variables, which the code that renders the template has handed to it."""

from tree_sitter import Node

from ...facts import READ
from ..common.extractor import on
from ..common.markup import line_of, supplied
from .extractor import BladeExtractor


@on("variable_name")
def visit_variable(walk: BladeExtractor, node: Node) -> int:
    name = walk.text(node)
    return walk.scope[name] if name in walk.scope else supplied(walk, name[1:], line_of(node), READ)
