"""Vue and Svelte files: their scripts on their own lines, and the names that their markup uses.

The markup is not parsed. A name in one of its expressions counts if a script declares it.
"""

import re
from collections.abc import Iterator
from typing import ClassVar, NamedTuple

from ...facts import CALL, IMPORT, MEMBER, MODULE, NAME, READ, SPREAD, TOP, Definition
from ..common.masking import line_ends
from .extractor import JavaScriptExtractor

_OPENING = re.compile(
    rb"""<!--.*?(?:-->|\Z)|<(script|style)(?![\w-])((?:"[^"]*+"|'[^']*+'|[^<>"']++){0,200}+)>""",
    re.DOTALL,
)
_NO_CODE = re.compile(rb"""\btype\s*=\s*["']?[\w/+-]*(?:json|template|html)""")
_TAG = re.compile(r"<([A-Z][\w.]*|[a-z]\w*(?:[-.]\w+)+)(?=[\s/>])")
_WORD = r"[^\W\d][\w$]*"
# Strings and keys are matched only to be passed over.
_CHAIN = re.compile(
    rf"""'[^'\n]*'|"[^"\n]*"|[{{,]\s*{_WORD}\s*:|(?<![\w$])(?<![^.]\.)"""
    rf"(\$?{_WORD})((?:[?!]?\.{_WORD})*)(\()?"
)


class _Element(NamedTuple):
    start: int
    end: int
    code: slice  # empty unless it is a script


def _blocks(source: bytes) -> Iterator[_Element]:
    """Scripts, styles and comments. A tag that is never closed is taken for markup."""
    end, unclosed = 0, set[bytes]()
    while found := _OPENING.search(source, end):
        (start, end), tag = found.span(), found[1]
        if not tag or found[2].endswith(b"/"):
            yield _Element(start, end, slice(end, end))
        elif tag not in unclosed and (close := re.compile(rb"</%b\s*>" % tag).search(source, end)):
            is_code = tag == b"script" and not _NO_CODE.search(found[2])
            yield _Element(start, close.end(), slice(end, close.start() if is_code else end))
            end = close.end()
        else:
            unclosed.add(tag)


class ComponentExtractor(JavaScriptExtractor):
    expressions: ClassVar[re.Pattern[str]]
    bindings: ClassVar[re.Pattern[str]]  # the markup's own variables

    def __init__(self, source: bytes) -> None:
        scripts: list[bytes] = []
        markup: list[bytes] = []
        end = 0
        for block in _blocks(source):
            markup += [source[end : block.start], line_ends(source[block.start : block.end])]
            before, after = source[end : block.code.start], source[block.code.stop : block.end]
            scripts += [line_ends(before), source[block.code], line_ends(after)]
            end = block.end
        super().__init__(b" ".join(scripts))
        self.markup = b"".join([*markup, source[end:]]).decode("utf-8", "replace")
        self.is_module = True
        self.declared: set[str] = set()

    def run(self) -> None:
        super().run()
        imported = {found.alias for found in self.imports if found.owner == TOP}
        if "default" not in imported and self.child(TOP, "default") is None:
            instance = self.site(MODULE, "", 0, IMPORT)  # it has what the file exports
            self.definitions.append(Definition("default", "function", 1, 1, 1, value=instance))
        self.declared = imported | {d.name for d in self.definitions if d.parent == TOP}
        for line, tag in self.matches(_TAG):
            self.use_tag(tag[1], line)
        own = set(re.findall(_WORD, " ".join(self.bindings.findall(self.markup))))
        for line, expression in self.matches(self.expressions):
            code = expression[expression.lastindex or 0]
            line += expression[0].count("\n") - code.count("\n")
            for chain in _CHAIN.finditer(code):
                if chain[1] and chain[1] not in own:
                    words = [chain[1], *re.findall(_WORD, chain[2])]
                    at = line + code.count("\n", 0, chain.start())
                    self.use(words, at, CALL if chain[3] else READ)

    def matches(self, pattern: re.Pattern[str]) -> Iterator[tuple[int, re.Match[str]]]:
        line, counted = 1, 0
        for found in pattern.finditer(self.markup):
            line, counted = line + self.markup.count("\n", counted, found.start()), found.start()
            yield line, found

    def use_tag(self, tag: str, line: int) -> None:
        self.use(tag.split("."), line, CALL)

    def use(self, words: list[str], line: int, role: int) -> None:
        value = self.first_word(words[0], line)
        if not value:
            return
        for word in words[1:]:
            value = self.site(MEMBER, word, line, READ, value)
        self.terms[value].role = role
        self.terms[value].flags = SPREAD  # the arguments were not counted

    def first_word(self, word: str, line: int) -> int:
        return self.site(NAME, word, line, READ) if word in self.declared else 0
