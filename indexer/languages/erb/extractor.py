"""ERB: the Ruby in its tags is read where it stands, and all other text is blanked."""

from functools import cache

from tree_sitter import Node, Parser

from ...facts import ASSUMED, CALL, MARKUP, NAME, TOP
from ..common.grammars import load_grammar
from ..common.masking import blank
from ..ruby.extractor import RubyExtractor


@cache
def _tags() -> Parser:
    return Parser(load_grammar("embeddedtemplate"))


def _ruby_in(source: bytes) -> bytes:
    ruby = bytearray(blank(source))
    for tag in _tags().parse(source).root_node.named_children:
        if tag.type in ("directive", "output_directive") and tag.named_child_count:
            start, end = tag.named_children[0].byte_range
            code = source[start:end]
            # A comment ends with its tag, and not with the line.
            before, line_end, last = code.rpartition(b"\n")
            if last.lstrip().startswith(b"#"):
                code = before + line_end + blank(last)
            ruby[start : end + 1] = code + b";"
    return bytes(ruby)


class ErbExtractor(RubyExtractor):
    handler_modules = ("variables",)

    def __init__(self, source: bytes) -> None:
        super().__init__(_ruby_in(source))
        self.template = source

    def unmasked_source(self) -> bytes:
        return self.template

    def parse(self) -> Node:
        return self.parser.parse(self.source).root_node

    def run(self) -> None:
        """A method without a receiver is a helper, and a block leaves `self` as it is."""
        super().run()
        for term in self.terms:
            term.flags &= ~ASSUMED
            if term.op == NAME and term.role == CALL and term.owner == TOP:
                term.flags |= MARKUP


EXTRACTOR = ErbExtractor
