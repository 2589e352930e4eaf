"""GraphQL: a field is a method that takes its arguments by keyword, and a selection calls it."""

from tree_sitter import Node

from ...facts import UNKNOWN
from ..common.extractor import Extractor


class GraphqlExtractor(Extractor):
    grammar = "graphql"
    handler_modules = ("schema", "operations")
    skipped = ("comment", "description", "directive", "directive_definition", "default_value")

    def __init__(self, source: bytes) -> None:
        super().__init__(source)
        self.selecting = UNKNOWN  # the value whose fields the selection being visited names

    def is_documentation(self, node: Node) -> bool:
        return node.type == "description"


EXTRACTOR = GraphqlExtractor
