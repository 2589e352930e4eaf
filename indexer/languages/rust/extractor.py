"""Rust's grammar, and the state of a walk over one file."""

import re
from typing import ClassVar

from tree_sitter import Node

from ...facts import MODULE, NAME, TYPE, UNKNOWN
from ..common.extractor import Extractor
from .repairs import RESPELLINGS

_ATTRIBUTE = re.compile(r"#\s*\[\s*(?:\w+::)*(\w*)")


class RustExtractor(Extractor):
    grammar = "rust"
    handler_modules = (
        "paths",
        "types",
        "expressions",
        "statements",
        "macros",
        "declarations",
        "imports",
    )
    skipped = ("line_comment", "block_comment", "integer_literal", "float_literal", "char_literal")
    skipped += ("lifetime", "label", "attribute_item", "inner_attribute_item", "token_tree")
    skipped += ("boolean_literal", "visibility_modifier", "metavariable", "removed_trait_bound")
    tuples = ("tuple_expression",)
    wrappers = ("reference_expression", "parenthesized_expression", "unary_expression")
    wrappers += ("else_clause", "unsafe_block", "const_block", "async_block")
    lambdas: ClassVar[tuple[str, ...]] = ("closure_expression",)
    respellings = RESPELLINGS

    def __init__(self, source: bytes) -> None:
        super().__init__(source)
        self.modules: list[int] = []  # the inline modules around the walk
        self.self_name = UNKNOWN  # the term that names the type of the impl being visited
        self.inherited = 0  # flags of every definition here, from a `cfg` or a macro around it
        self.unfilled: set[int] = set()  # empty collections, typed by what is first put in them
        self.macro_depth = 0
        self.attributes: list[Node] = []  # of the item being visited
        self.body_start = 0  # the free names of the function being visited begin here
        self.crate_names: set[str] = set()

    def run(self) -> None:
        super().run()
        # After `use anyhow::anyhow`, the qualifier `anyhow` still means the crate.
        crates = self.crate_names - {d.name for d in self.definitions if d.kind == "module"}
        for index, name in enumerate(self.names if crates else ()):
            if name in crates and (term := self.terms[index]).op == NAME and term.role == TYPE:
                self.names[index], term.op, term.line = "::" + name, MODULE, 0

    def is_documentation(self, node: Node) -> bool:
        """`#[doc = "..."]` is another way to write a doc comment."""
        return node.type == "attribute_item" and self.attribute_name(node) == "doc"

    def attribute_name(self, attribute: Node) -> str:
        found = _ATTRIBUTE.match(self.text(attribute))
        return found[1] if found else ""


EXTRACTOR = RustExtractor
