"""Where JavaScript differs from TypeScript.

It is read with the TSX grammar, which takes Flow's annotations too.
"""

import re

from tree_sitter import Node

from ...facts import Parameter
from ..common.respelling import parse_leniently
from ..typescript.extractor import TypeScriptExtractor
from .jsdoc import DocComments, bind_templates, define_types, parse_tags, signature_of, type_of_tag

_PROTOTYPE = re.compile(rb"\.prototype(?:\.[\w$]+)?\s*=[^=]|\.prototype,")
_LAST_WORD = re.compile(rb"[\w$]+\Z")


class JavaScriptExtractor(TypeScriptExtractor):
    grammar = "tsx"
    handler_modules = ("commonjs",)

    def __init__(self, source: bytes) -> None:
        self.comments = DocComments(source)
        super().__init__(self.comments.code)
        self.holders: dict[int, int] = {}  # a `this` -> the type whose fields it assigns
        self.prototyped = {
            word[0].decode()
            for found in _PROTOTYPE.finditer(source)
            if (word := _LAST_WORD.search(source[max(0, found.start() - 80) : found.start()]))
        }

    def parse(self) -> Node:
        return parse_leniently(self.parser, self.source, self.respellings)

    def run(self) -> None:
        for tags in self.comments.type_definitions:
            define_types(self, tags)
        super().run()

    def own(self, index: int) -> int:
        this = super().own(index)
        self.holders[this] = index
        return this

    def visit_documented(self, node: Node, whole: Node) -> None:
        if comment := self.comments.by_offset.get(whole.start_byte):
            self.comments.by_offset[node.start_byte] = comment
        self.visit(node)

    def documented_type(self, whole: Node) -> int:
        comment = self.comments.by_offset.get(whole.start_byte)
        tags = parse_tags(*comment) if comment and b"@type" in comment[0] else ()
        return self.union([type_of_tag(self, tag) for tag in tags if tag.word == "type"])

    def documented_signature(self, whole: Node, index: int | None) -> dict[str, Parameter]:
        tags = self.comments.tags_of(whole)
        return signature_of(self, tags, index) if tags else {}

    def begin_class(self, index: int, node: Node) -> None:
        if node.type == "class_declaration":
            bind_templates(self, self.comments.tags_of(node), index)
        # Declared members are not made again by an assignment that comes before them.
        for item in self.parts(node.child_by_field_name("body")):
            if name := item.child_by_field_name("name"):
                self.known[index, self.text(name)] = index

    def begin_function(self, index: int, whole: Node, this: int) -> tuple[int, int]:
        """A function whose prototype is given members is a class and its constructor."""
        definition = self.definitions[index]
        if definition.kind != "function" or definition.name not in self.prototyped:
            return index, this
        definition.kind = "class"
        owner, self.owner = self.owner, index
        this = self.own(index)
        constructor = self.define_as(definition.name, "constructor", whole)
        self.definitions[constructor].line = definition.line
        self.owner = owner
        return constructor, this


EXTRACTOR = JavaScriptExtractor
