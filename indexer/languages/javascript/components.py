"""Vue and Svelte files: their scripts on their own lines, and the names that their markup uses.

The markup is not parsed. A name in one of its expressions counts if a script declares it.
"""

import re
from collections.abc import Iterator
from typing import ClassVar, NamedTuple

from ...facts import CALL, DEFINITION, IMPORT, MEMBER, MODULE, NAME, READ, SPREAD, TOP, Definition
from ...manifests.npm import COMPONENTS
from ..common.masking import line_ends
from .extractor import JavaScript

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
_SECTIONS = ("methods", "computed", "watch")


class _Block(NamedTuple):
    start: int
    end: int
    code: slice  # empty unless it is a script


def _blocks(source: bytes) -> Iterator[_Block]:
    """Scripts, styles and comments. A tag that is never closed is taken for markup."""
    end, unclosed = 0, set[bytes]()
    while found := _OPENING.search(source, end):
        (start, end), tag = found.span(), found[1]
        if not tag or found[2].endswith(b"/"):
            yield _Block(start, end, slice(end, end))
        elif tag not in unclosed and (close := re.compile(rb"</%b\s*>" % tag).search(source, end)):
            is_code = tag == b"script" and not _NO_CODE.search(found[2])
            yield _Block(start, close.end(), slice(end, close.start() if is_code else end))
            end = close.end()
        else:
            unclosed.add(tag)


class Component(JavaScript):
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
        for word in words[1:] if value else ():
            value = self.site(MEMBER, word, line, READ, value)
        if value:  # the arguments were not counted
            self.terms[value].role, self.terms[value].flags = role, SPREAD

    def first_word(self, word: str, line: int) -> int:
        return self.site(NAME, word, line, READ) if word in self.declared else 0


class Svelte(Component):
    expressions = re.compile(
        r"\{(?:[#:@/]\w+)?+((?:[^{}]|\{(?:[^{}]|\{[^{}]*+\})*+\})*+)\}"
        r"|\s(?:use|transition|in|out|animate):(\w+)"
    )
    bindings = re.compile(
        r"(?<=\sas\s)(?:\{[^{}]*\})?[\w\s,\[\]]*|(?<=\{@const\s)[^=]*|(?<=\slet:)\w+"
        r"|(?<=\{#snippet\s)[^}]*|(?<=\{:then\s)[^}]*"
    )

    def first_word(self, word: str, line: int) -> int:
        """`$count` reads the store `count`."""
        return super().first_word(word if word in self.declared else word.removeprefix("$"), line)


class Vue(Component):
    expressions = re.compile(
        r'\{\{((?:(?!\{\{).)*?)\}\}|\s(?:v-|[:@])[\w.:\[\]-]*="([^"]*)"', re.DOTALL
    )
    bindings = re.compile(r'\s(?:v-for|#|v-slot)[\w:.-]*="([^"]*?)(?:\s(?:in|of)\s|")')

    options = 0  # the object that describes the component; the first definition is never that

    def use_tag(self, tag: str, line: int) -> None:
        """`<my-list>` is MyList. One that no script imports is registered for the whole app."""
        name = "".join([word[:1].upper() + word[1:] for word in tag.split("-")])
        if "." in tag:
            super().use_tag(tag, line)
            return
        if name not in self.declared:
            self.declared.add(name)
            module = self.site(MODULE, COMPONENTS + tag, line, IMPORT)
            self.add_import(name, self.step(module, "default", IMPORT))
        super().use_tag(name, line)

    def own(self, index: int) -> int:
        """In `export default {...}`, `this` has the methods and computed values of the sections."""
        holder = self.definitions[index]
        if holder.kind != "object" or holder.parent == TOP:
            return super().own(index)
        field = self.definitions[holder.parent]
        if field.name == "default" and field.parent == TOP:
            self.options = index
        elif field.name in _SECTIONS and field.parent != TOP:
            around = self.definitions[field.parent].parent
            if around != TOP and self.definitions[around].name == "default":
                self.options = index = field.parent
        return super().own(index)

    def sections(self) -> list[int]:
        named = [self.child(self.options, name) for name in _SECTIONS[:2] if self.options]
        values = [self.definitions[index].value for index in named if index is not None]
        return [value for value in values if self.terms[value].op == DEFINITION]

    def run(self) -> None:
        super().run()
        if self.options:
            self.definitions[self.options].bases += tuple(self.sections())

    def first_word(self, word: str, line: int) -> int:
        for section in self.sections():
            if self.child(self.terms[section].target, word) is not None:
                return self.site(MEMBER, word, line, READ, section)
        return super().first_word(word, line)
