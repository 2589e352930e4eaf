"""Blade: the PHP in its echoes, blocks and directives, and the tags of its components.

A directive is a call, such as `@include("x")`. A tag `<x-card>` is the call `@x("card")`.
"""

import re

from ...facts import CALL, SPREAD
from ..common import markup
from ..common.lines import LineCounter
from ..common.markup import Code, Piecewise
from ..common.masking import blank
from ..php.expressions import with_arguments
from ..php.extractor import PhpExtractor

_PHP = b"<?php "
# As Laravel's compiler finds them. The first choices are comments and escapes.
_PIECE = re.compile(
    rb"\{\{--.*?--\}\}|(?<!@)@verbatim.*?@endverbatim|@\{\{.*?\}\}|@@\w+"
    rb"|(?:@php(?!\s*\()|<\?php|<\?=)(?P<block>.*?)(?:@endphp|\?>|\Z)"
    rb"|(?:\{\{|\{!!)(?P<echo>.*?)(?:\}\}|!!\})"
    rb"|\B@(?P<directive>\w+)[ \t]*(?=\()",
    re.DOTALL,
)
_LOOPS = {"foreach": b"foreach", "forelse": b"foreach", "for": b"for"}
_CONTROL_FLOW = ("if", "elseif", "unless", "while", "switch", "case", "isset", "empty", "php")


class BladeExtractor(Piecewise, PhpExtractor):
    handler_modules = ("variables",)

    def run(self) -> None:
        pieces, masked = self.split()
        tags = list(markup.tags(masked)) if b"<x-" in masked else []
        tags = [tag for tag in tags if tag.name.startswith("x-")]
        tags.reverse()
        for kind, code in pieces:
            while tags and tags[-1].start < code.start:
                self.read_component(tags.pop())
            self.read_piece(kind, code)
        for tag in reversed(tags):
            self.read_component(tag)

    def split(self) -> tuple[list[tuple[str, Code]], bytes]:
        """Each piece of PHP with its directive, and the markup without them."""
        source, pieces, masked = self.source, list[tuple[str, Code]](), bytearray(self.source)
        at, lines = 0, LineCounter(source)
        while found := _PIECE.search(source, at):
            at, kind = found.end(), found.lastgroup or ""
            start, end = found.span(kind) if kind else (at, at)
            if kind == "directive":
                kind, start = "@" + found[kind].decode(), at
                at = end = markup.closing(source, at) or at
            if start < end:
                pieces.append((kind, Code(start, lines.line_at(start), source[start:end])))
            masked[found.start() : at] = blank(source[found.start() : at])
        return pieces, bytes(masked)

    def read_piece(self, kind: str, code: Code) -> None:
        if kind == "block":
            markup.read_statements(self, code, _PHP, b";")
        elif kind == "echo" or kind[1:] in _CONTROL_FLOW:
            markup.read_expression(self, code, _PHP, b";")
        elif loop := _LOOPS.get(kind[1:]):
            markup.read_statements(self, code, _PHP + loop, b"{}")
        else:
            self.read_directive(kind, code)

    def read_directive(self, name: str, code: Code) -> None:
        with markup.parsed(self, code, _PHP + b"f", b";") as root:
            call = None if root.has_error else self.first_part(root.named_children[-1])
            if call is None:  # such as a style sheet's `@media (width > 4em)`
                return
            site = markup.supplied(self, name, code.line, CALL)
            with_arguments(self, site, call.child_by_field_name("arguments"))
        term = self.terms[site]
        term.flags |= SPREAD
        if name.startswith("@include"):  # The view sees the variables around the directive.
            term.keywords += tuple([variable.removeprefix("$") for variable in self.scope])
            term.arguments += tuple(self.scope.values())

    def read_component(self, tag: markup.Tag) -> None:
        call = markup.use_tag(self, "@x", tag.line, [tag.name[2:]])
        for name, line, value in tag.attributes:
            if name.startswith(":") and not name.startswith("::"):
                markup.read_expression(self, value, _PHP, b";")
            if re.fullmatch(r":?\$?[a-zA-Z][\w-]*", name):
                markup.pass_attribute(self, call, name.lstrip(":$"), line)


EXTRACTOR = BladeExtractor
