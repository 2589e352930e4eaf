"""The tags, expressions and blocks of a Svelte file's markup."""

import re

from ...facts import CALL, MEMBER, NAME, READ, SPREAD, UNKNOWN
from ..common.lines import LineCounter
from ..common.markup import Code, part_of, read_expression
from ..javascript.components import ComponentExtractor, bind_variables
from ..typescript.types import element_of

_PIECE = re.compile(
    rb"\{(?P<word>[#:@/]\w+(?: if\b)?|\.\.\.)?+"
    rb"(?P<code>(?:[^{}]|\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*+\})*+\})*+\})*+)\}"
    rb"|<(?P<tag>[A-Z][\w.]*|[a-z]\w*(?:[-.]\w+)+)(?=[\s/>])"
    rb"|\s(?:use|transition|in|out|animate):(?P<action>\w+)"
    rb"|\slet:(?:\w+=\{(?=\w+\}))?(?P<variable>\w+)"
)
_EACH = re.compile(rb"(.*)\sas\s(.*?)(?:\s\((.*)\)\s*)?", re.DOTALL)
_AWAIT = re.compile(rb"(.*?)(?:\s(then|catch)(?:\s(.*))?)?", re.DOTALL)
_ASSIGNMENT = re.compile(rb"(.*?)=(?![^{}]*\}\s*=)(.*)", re.DOTALL)
_SNIPPET = re.compile(rb"\s*(\w+)[^(]*\((.*)\)\s*", re.DOTALL)


class SvelteExtractor(ComponentExtractor):
    def run(self) -> None:
        super().run()
        # For each open block: the scope around it, and the value that it awaits.
        self.open_blocks: list[tuple[dict[str, int], int]] = []
        self.local, lines = True, LineCounter(self.markup)
        for piece in _PIECE.finditer(self.markup):
            start = piece.start(kind := piece.lastgroup or "code")
            line = lines.line_at(start)
            code = Code(start, line, piece[kind])
            if kind == "code":
                self._read_braces(piece["word"] or b"", code)
            elif kind == "variable":
                bind_variables(self, code)
            else:
                self._use(code.text.decode().split("."), line, CALL if kind == "tag" else READ)
        self._read_stores()

    def _read_braces(self, word: bytes, code: Code) -> None:
        if word.startswith(b"/"):
            self.scope = self.open_blocks.pop()[0] if self.open_blocks else self.scope
        elif word.startswith(b"#"):
            outer, self.scope = self.scope, self.scope.copy()
            self.open_blocks.append((outer, self._read_opening(word, code)))
        elif word in (b":then", b":catch"):
            awaited = self.open_blocks[-1][1] if self.open_blocks and word == b":then" else UNKNOWN
            bind_variables(self, code, awaited)
        elif word == b"@const" and (parts := _ASSIGNMENT.fullmatch(code.text)):
            value = read_expression(self, part_of(code, *parts.span(2)))
            bind_variables(self, part_of(code, *parts.span(1)), value)
        else:
            read_expression(self, code)

    def _read_opening(self, word: bytes, code: Code) -> int:
        """Bind a block's variables. Returns what it awaits, if anything."""
        if word == b"#each" and (parts := _EACH.fullmatch(code.text)):
            items = read_expression(self, part_of(code, *parts.span(1)))
            bind_variables(self, part_of(code, *parts.span(2)), element_of(self, items))
            read_expression(self, part_of(code, *parts.span(3)))
        elif word == b"#await" and (parts := _AWAIT.fullmatch(code.text)):
            awaited = read_expression(self, part_of(code, *parts.span(1)), b"await ")
            given = awaited if parts[2] == b"then" else UNKNOWN
            bind_variables(self, part_of(code, *parts.span(3)), given)
            return awaited
        elif word == b"#snippet" and (parts := _SNIPPET.fullmatch(code.text)):
            self.scope[parts[1].decode()] = UNKNOWN
            bind_variables(self, part_of(code, *parts.span(2)))
        else:
            read_expression(self, code)
        return UNKNOWN

    def _use(self, words: list[str], line: int, role: int) -> None:
        if words[0] not in self.declared or words[0] in self.scope:
            return
        value = self.site(NAME, words[0], line, READ)
        for word in words[1:]:
            value = self.site(MEMBER, word, line, READ, value)
        self.terms[value].role = role
        self.terms[value].flags = SPREAD  # the arguments were not counted

    def _read_stores(self) -> None:
        """`$cart` is a use of the store `cart`, and has the value that the store holds."""
        stores = {"$" + name for name in self.declared} - self.declared
        values: dict[int, int] = {}
        for index in [index for index, name in enumerate(self.names) if name in stores]:
            if (term := self.terms[index]).op == NAME:
                self.names[index] = self.names[index][1:]
                values[index] = self.item(index, 0) if term.role == READ else index
        for term in self.terms:
            if term.op == MEMBER:
                term.target = values.get(term.target, term.target)


EXTRACTOR = SvelteExtractor
