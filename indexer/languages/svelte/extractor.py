"""The expressions and variables in a Svelte file's markup.

The markup is not parsed. A name in one of its expressions counts if a script declares it.
"""

import re
from collections.abc import Iterator

from ...facts import CALL, MEMBER, NAME, READ, SPREAD
from ..javascript.components import ComponentExtractor

_TAG = re.compile(r"<([A-Z][\w.]*|[a-z]\w*(?:[-.]\w+)+)(?=[\s/>])")
_WORD = r"[^\W\d][\w$]*"
# Strings and keys are matched only to be passed over.
_CHAIN = re.compile(
    rf"""'[^'\n]*'|"[^"\n]*"|[{{,]\s*{_WORD}\s*:|(?<![\w$])(?<![^.]\.)"""
    rf"(\$?{_WORD})((?:[?!]?\.{_WORD})*)(\()?"
)
_EXPRESSIONS = re.compile(
    r"\{(?:[#:@/]\w+)?+((?:[^{}]|\{(?:[^{}]|\{[^{}]*+\})*+\})*+)\}"
    r"|\s(?:use|transition|in|out|animate):(\w+)"
)
# The markup's own variables.
_BINDINGS = re.compile(
    r"(?<=\sas\s)(?:\{[^{}]*\})?[\w\s,\[\]]*|(?<=\{@const\s)[^=]*|(?<=\slet:)\w+"
    r"|(?<=\{#snippet\s)[^}]*|(?<=\{:then\s)[^}]*"
)


def _matches(markup: str, pattern: re.Pattern[str]) -> Iterator[tuple[int, re.Match[str]]]:
    line, counted = 1, 0
    for found in pattern.finditer(markup):
        line, counted = line + markup.count("\n", counted, found.start()), found.start()
        yield line, found


class SvelteExtractor(ComponentExtractor):
    def run(self) -> None:
        super().run()
        markup = self.markup.decode("utf-8", "replace")
        for line, tag in _matches(markup, _TAG):
            self.use(tag[1].split("."), line, CALL)
        own = set(re.findall(_WORD, " ".join(_BINDINGS.findall(markup))))
        for line, expression in _matches(markup, _EXPRESSIONS):
            code = expression[expression.lastindex or 0]
            line += expression[0].count("\n") - code.count("\n")
            for chain in _CHAIN.finditer(code):
                if chain[1] and chain[1] not in own:
                    words = [chain[1], *re.findall(_WORD, chain[2])]
                    at = line + code.count("\n", 0, chain.start())
                    self.use(words, at, CALL if chain[3] else READ)

    def use(self, words: list[str], line: int, role: int) -> None:
        value = self.first_word(words[0], line)
        if not value:
            return
        for word in words[1:]:
            value = self.site(MEMBER, word, line, READ, value)
        self.terms[value].role = role
        self.terms[value].flags = SPREAD  # the arguments were not counted

    def first_word(self, word: str, line: int) -> int:
        """`$count` reads the store `count`."""
        word = word if word in self.declared else word.removeprefix("$")
        return self.site(NAME, word, line, READ) if word in self.declared else 0


EXTRACTOR = SvelteExtractor
