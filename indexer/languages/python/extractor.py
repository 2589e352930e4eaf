"""Python's grammar, and the state of a walk over one file."""

from typing import ClassVar

from tree_sitter import Node

from ...facts import TOP, UNKNOWN
from ..common.extractor import Extractor
from .repairs import RESPELLINGS


class PythonExtractor(Extractor):
    grammar = "python"
    handler_modules = ("expressions", "imports", "definitions", "assignments", "statements")
    skipped = ("comment", "integer", "float", "none", "ellipsis")
    skipped += ("nonlocal_statement", "future_import_statement", "format_specifier")
    identifiers = ("identifier",)
    accesses = ("attribute", "member_type")
    lambdas: ClassVar[tuple[str, ...]] = ("lambda",)
    respellings = RESPELLINGS

    def __init__(self, source: bytes) -> None:
        super().__init__(source)
        self.text_type = self.builtin("str")
        self.conditional = 0
        self.class_index = TOP  # the class whose body or method is being visited
        self.class_locals: dict[str, int] = {}  # the scope around it, which its methods see
        self.self_term = UNKNOWN
        self.fields: dict[tuple[int, str], int] = {}
        self.globals: set[tuple[int, str]] = set()

    @staticmethod
    def module_key(specifier: str) -> str:
        return specifier.rpartition(".")[2]

    def is_documentation(self, node: Node) -> bool:
        """A string that is a statement of its own, unless it runs code."""
        if node.type == "expression_statement":
            return node.child_count == 1 and self._is_plain_string(node.children[0])
        if not self._is_plain_string(node):
            return False
        return node.parent is not None and node.parent.type in ("block", "module")

    def _is_plain_string(self, node: Node) -> bool:
        if node.type == "concatenated_string":
            return all(map(self._is_plain_string, self.parts(node)))
        return node.type == "string" and all(n.type != "interpolation" for n in node.children)

    def in_class_body(self) -> bool:
        return self.owner != TOP and self.owner == self.class_index and not self.local


EXTRACTOR = PythonExtractor
