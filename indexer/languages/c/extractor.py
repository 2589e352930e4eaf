"""C's grammar, and the state of a walk over one file. C++ builds on this."""

import re
from typing import ClassVar

from tree_sitter import Node

from ...facts import LOCAL, PRIVATE, STATIC, TOP, TYPE, TYPE_KINDS, UNKNOWN
from ..common.extractor import Extractor
from .declarators import Declarator
from .macros import read_directives
from .preprocessor import Preprocessed, strings_in
from .repairs import mask_declarations

_STATIC = re.compile(rb"\bstatic\b")


class CExtractor(Extractor):
    grammar = "c"
    handler_modules = ("types", "expressions", "declarations")
    identifiers = ("identifier",)
    accesses = ("field_expression",)
    calls = ("call_expression",)
    blocks: ClassVar[tuple[str, ...]] = ("compound_statement", "for_statement")
    skipped = ("comment", "null", "statement_identifier", "type_qualifier", "attribute_specifier")
    skipped += ("attribute_declaration", "storage_class_specifier", "break_statement")
    literals = {"string_literal": "_text", "char_literal": "char", "true": "bool", "false": "bool"}  # noqa: RUF012

    def __init__(self, source: bytes) -> None:
        super().__init__(source)
        self.access = 0  # PRIVATE in a private section or a nameless namespace

    @staticmethod
    def module_key(specifier: str) -> str:
        return Extractor.module_key(specifier.strip("<>"))

    def parse(self) -> Node:
        self.masked = Preprocessed(self.source)
        self.macro_heads = mask_declarations(self.masked)
        return self.parser.parse(bytes(self.masked.code)).root_node

    def run(self) -> None:
        super().run()
        read_directives(self, self.masked)

    def unmasked_source(self) -> bytes:
        return self.masked.text

    def hidden_strings(self) -> list[tuple[int, bytes]]:
        return strings_in(self.source)

    @property
    def in_type(self) -> bool:
        kind = self.definitions[self.owner].kind if self.owner != TOP else ""
        return kind in TYPE_KINDS and not self.local

    def says(self, word: re.Pattern[bytes], node: Node, name: Node | None) -> bool:
        """Whether a declaration has a specifier before its name."""
        end = min(name.start_byte if name else node.end_byte, node.start_byte + 200)
        return bool(word.search(self.masked.code, node.start_byte, end))

    def linkage(self, node: Node, name: Node | None) -> int:
        if not self.says(_STATIC, node, name):
            return self.access
        return self.access | STATIC if self.in_type else PRIVATE

    def extend(self, name: str, node: Node) -> None:
        """Make the owner an unlisted part of the type of that name."""
        extended = self.name_at(name, 0, TYPE)
        self.owner = self.define(None, "extension", node, LOCAL)
        self.definitions[self.owner].name = name
        self.definitions[self.owner].type = extended

    # Where C++ differs

    def qualify(self, name: Node | None) -> Node | None:
        """The last part of a name that is being defined. The owner becomes what stands before."""
        return name

    def is_function(self, found: Declarator) -> bool:
        return found.function is not None

    def is_scoped_enum(self, node: Node) -> bool:
        """Whether an enum's constants are its members, and do not stand beside it."""
        return False

    def members(self, index: int, node: Node, body: Node) -> None:
        self.access = 0
        self.descend(body)

    def define_callable(self, node: Node, found: Declarator, flags: int) -> int:
        return self.define(found.name, "function", node, flags | self.linkage(node, found.name))

    def trailing_type(self, function: Node | None) -> int:
        """The result type that follows a list of parameters."""
        return UNKNOWN

    def body(self, node: Node) -> None:
        self.local = True
        if body := node.child_by_field_name("body"):
            self.descend(body)

    def read_construction(self, node: Node, found: Declarator) -> bool:
        """If a local variable's declaration calls a constructor, visit it and return True."""
        return False

    def bind(self, name: Node, value: int) -> None:
        self.scope[self.text(name)] = value


EXTRACTOR = CExtractor
