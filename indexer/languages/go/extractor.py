"""Go's grammar, and the state of a walk over one file."""

import re

from tree_sitter import Node

from ...facts import CONDITIONAL, PRIVATE, Kind
from ..common.extractor import Extractor
from ..common.respelling import parse_leniently
from .repairs import RESPELLINGS
from .tables import without_tables

_VERSION_SUFFIX = re.compile(r"[/.]v\d+$")


class GoExtractor(Extractor):
    grammar = "go"
    handler_modules = ("types", "expressions", "statements", "declarations")
    identifiers = ("identifier",)
    accesses = ("selector_expression",)
    calls = ("call_expression",)
    blocks = ("block", "if_statement", "for_statement", "expression_switch_statement")
    blocks += ("expression_case", "default_case", "communication_case")
    skipped = ("comment", "int_literal", "float_literal", "imaginary_literal", "rune_literal")
    skipped += ("true", "false", "nil", "iota")
    respellings = RESPELLINGS

    def __init__(self, source: bytes) -> None:
        super().__init__(source)
        self.receivers: dict[str, tuple[int, dict[str, int]]] = {}

    def parse_for_facts(self) -> Node:
        return parse_leniently(self.parser, without_tables(self.source), self.respellings)

    @staticmethod
    def module_key(specifier: str) -> str:
        return _VERSION_SUFFIX.sub("", specifier).rpartition("/")[2]

    def declare(self, name: Node | None, kind: Kind, whole: Node, flags: int = 0) -> int:
        index = super().declare(name, kind, whole, flags | (CONDITIONAL if self.condition else 0))
        definition = self.definitions[index]
        if not definition.name[:1].isupper():
            definition.flags |= PRIVATE
        if definition.name == "_":
            definition.name = ""
        return index


EXTRACTOR = GoExtractor
