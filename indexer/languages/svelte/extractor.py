"""The expressions and variables in a Svelte file's markup."""

import re

from ..javascript.components import ComponentExtractor


class SvelteExtractor(ComponentExtractor):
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


EXTRACTOR = SvelteExtractor
