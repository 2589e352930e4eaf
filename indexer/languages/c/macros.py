"""C and C++: includes, macros, and the names in code that the grammar does not get.

A macro's body need not be an expression or a statement, so it is read word by word.
"""

import re
from bisect import bisect_right
from collections.abc import Container

from tree_sitter import Node

from ...facts import (
    CALL,
    CALLABLE_KINDS,
    CONDITIONAL,
    HIDDEN,
    IMPORT,
    MEMBER,
    MODULE,
    NAME,
    READ,
    REST,
    SPREAD,
    TOP,
    TYPE,
    UNKNOWN,
    Definition,
    Import,
    Parameter,
)
from ..common.extractor import Extractor
from .preprocessor import Preprocessed, strings_in
from .repairs import MACRO_NAME, mask_declarations

_KEYWORDS = frozenset(
    b"""alignof asm auto bool break case catch char class const constexpr continue decltype default
    defined delete do double else enum extern false float for goto if inline int long namespace new
    noexcept nullptr operator private protected public register return short signed sizeof static
    struct switch template this throw true try typedef typename typeof union unsigned using virtual
    void volatile while NULL __attribute__ __VA_ARGS__ __cplusplus""".split()
)
_WORD = re.compile(rb"(?:(->|\.|::|#)\s*+)?\b([A-Za-z_]\w*+)(?=(\s*+(?:\(|::|##))?)")
_DECLARED = re.compile(rb"\b(?!return|else|goto)\w++[ \t*]++(\w++)\s*+[=;\[]")
_INCLUDED = re.compile(rb'\s*(?:"([^"\n]+)"|(<[^>\n]+)>)')
_DEFINED = re.compile(rb"[\s\\]*+(\w++)(?:\(([^)]*)\))?")
_NEWLINE = re.compile(rb"\n")


class CMacros(Extractor):
    def parse(self) -> Node:
        self.masked = Preprocessed(self.source)
        self.macro_heads = mask_declarations(self.masked)
        self._line_ends = [found.start() for found in _NEWLINE.finditer(self.source)]
        return self.parser.parse(bytes(self.masked.code)).root_node

    def unmasked_source(self) -> bytes:
        return self.masked.text

    def hidden_strings(self) -> list[tuple[int, bytes]]:
        return strings_in(self.source)

    def run(self) -> None:
        super().run()
        self._hidden_code()
        for word, start, end in self.masked.directives:
            if word == b"define":
                self._macro(start, end)
            elif word in (b"include", b"include_next", b"import"):
                self._include(start)
            elif word.startswith((b"if", b"elif", b"undef")):
                self.words(start, end, may_call=False)
        spans = [(self.line_at(start), self.line_at(end)) for start, end in self.masked.conditional]
        for definition in self.definitions if spans else ():
            at = bisect_right(spans, (definition.line, 0))
            if at and definition.line < spans[at - 1][1]:
                definition.flags |= CONDITIONAL

    def line_at(self, offset: int) -> int:
        return bisect_right(self._line_ends, offset - 1) + 1

    def _include(self, start: int) -> None:
        """An angled path keeps its brackets."""
        if found := _INCLUDED.match(self.source, start):
            path = (found[1] or found[2] + b">").decode("utf-8", "replace").replace("\\", "/")
            term = self.site(MODULE, path, self.line_at(start), IMPORT)
            self.imports.append(Import("", term, TOP, HIDDEN))

    @staticmethod
    def module_key(specifier: str) -> str:
        return Extractor.module_key(specifier.strip("<>"))

    def _macro(self, start: int, end: int) -> None:
        text = self.masked.text
        if not (found := _DEFINED.match(text, start, end)):
            return
        line = self.line_at(found.start(1))
        written = [b"..."] if found[2] is None else re.findall(rb"\w*\.\.\.|\w+", found[2])
        names = [name.rstrip(b".") for name in written]
        parameters = [
            Parameter(name.decode(), flags=REST if name != whole else 0)
            for name, whole in zip(names, written, strict=True)
        ]
        macro = Definition(found[1].decode(), "macro", line, line, self.line_at(end))
        macro.parameters = tuple(parameters)
        self.owner = len(self.definitions)
        self.definitions.append(macro)
        self.words(found.end(), end, {*names, *_DECLARED.findall(text, found.end(), end)})
        self.owner = TOP

    def _hidden_code(self) -> None:
        """Local names are not known here, so only calls and macros count."""
        starts = [definition.start for definition in self.definitions]
        for start, end in self.masked.hidden:
            line = self.line_at(start)
            self.owner = bisect_right(starts, line) - 1
            while self.owner != TOP and self.definitions[self.owner].end < line:
                self.owner = self.definitions[self.owner].parent
            inside = self.owner != TOP and self.definitions[self.owner].kind in CALLABLE_KINDS
            self.words(start, end, all_names=not inside)
        self.owner = TOP

    def words(
        self,
        start: int,
        end: int,
        local: Container[bytes] = (),
        may_call: bool = True,
        all_names: bool = True,
    ) -> None:
        """Make sites of the names in a piece of source. Arguments are not counted."""
        last, last_end = UNKNOWN, start
        for found in _WORD.finditer(self.masked.text, start, end):
            joint, word, after = found.groups(b"")
            receiver = last if found.start() == last_end else UNKNOWN
            last, last_end, after = UNKNOWN, found.end(), after[-1:]
            if word in _KEYWORDS or word in local or b"#" in (joint, after):
                continue
            if not (all_names or after or MACRO_NAME.match(word)):
                continue
            role = TYPE if after == b":" else CALL if after and may_call else READ
            name, line = word.decode(), self.line_at(found.start(2))
            if receiver or joint in (b"->", b"."):
                last = self.site(MEMBER, name, line, role, receiver)
            elif name in self.scope:
                last = abs(self.scope[name])
                continue
            else:
                last = self.site(NAME, name, line, role)
            if role == CALL:
                self.terms[last].flags |= SPREAD
