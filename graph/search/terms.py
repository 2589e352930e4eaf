"""Turn code and questions into the terms that they are matched by.

`parseHTMLFragments` gives the stems `pars`, `html` and `fragment`, and the stem of the whole name.
"""

import re
from collections import Counter
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple
from unicodedata import normalize

from Stemmer import Stemmer

_SEPARATORS = re.sub(rb"[^\w\x80-\xff]", b" ", bytes(range(256)))
_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"  # scripts without word breaks
_ASCII_PARTS = re.compile(r"[A-Z]{2,}s(?![a-z])|[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[0-9]+")
_LONGEST_WORD = 80
# They carry no topic, in a question or in a task.
_FILLER = re.compile(
    "a|an|the|and|or|but|if|then|than|of|in|on|at|to|into|from|for|by|with|without|as|via|is|are"
    "|was|were|be|been|being|it|its|this|that|these|those|there|we|you|i|our|do|does|did|don|doesn"
    "|not|no|so|also|only|just|when|where|which|what|who|why|how|can|could|should|would|will|may"
    "|has|have|had|instead|some|any|more|fix|fixes|fixed|add|adds|added|use|uses|using|make|makes"
    "|ensure|avoid|improve|correctly|properly"
)


class QueryTerm(NamedTuple):
    word: str
    stem: str
    start: str  # every word with this stem starts so, which makes it quick to look for
    is_typed: bool  # False for two neighbouring words as one


def tokens_of(text: bytes) -> list[bytes]:
    return text.translate(_SEPARATORS).split()


def counted_terms(text: bytes) -> dict[str, int]:
    counts: dict[str, int] = {}
    for token, count in Counter(tokens_of(text)).items():
        for term in terms_of_token(token):
            counts[term] = counts.get(term, 0) + count
    return counts


def terms_in(text: bytes) -> set[str]:
    return set[str]().union(*map(terms_of_token, tokens_of(text)))


def composed(text: str) -> str:
    """An accent can be a sign of its own, as in the file names of macOS."""
    return normalize("NFC", text)


def stems_of(name: str) -> list[str]:
    """Of its parts alone."""
    return [_stem(part) for part in _parts(name)]


@lru_cache(2**18)
def terms_of_token(token: bytes) -> tuple[str, ...]:
    if token.isascii() and (len(token) > _LONGEST_WORD or len(token) < 2):
        return ()
    parts = _parts(token.decode(errors="replace"))
    if len(parts) > 1 and token.isascii():
        parts.append("".join(parts))
    return tuple([_stem(part) for part in parts])


def query_terms(question: str) -> list[QueryTerm]:
    """Two words in a row also count as one, since code writes `reverse proxy` as one name."""
    tokens = tokens_of(question.encode(errors="replace"))
    names = [_parts(token.decode()) for token in tokens]
    parts = [part for name in names for part in name if len(part) > 1 or not part.isascii()]
    words = [part for part in parts if not _FILLER.fullmatch(part)] or parts
    words += ["".join(name) for name in names if len(name) > 1 and "".join(name).isascii()]
    pairs = [first + second for first, second in pairwise(parts) if (first + second).isascii()]
    terms = [_term(pair, False) for pair in pairs] + [_term(word, True) for word in words]
    return list({term.stem: term for term in terms}.values())


def _term(word: str, is_typed: bool) -> QueryTerm:
    stem = _stem(word)
    start = stem
    while not word.startswith(start):
        start = start[:-1]
    if len(start) > 3:  # `queri` also stands for `query`, and `parse` for `parsing`.
        start = start.removesuffix("i").removesuffix("e")
    return QueryTerm(word, stem, start, is_typed)


def _parts(name: str) -> list[str]:
    """In lower case. Text in a script without spaces gives each pair of neighbouring signs."""
    if name.isascii():
        return [part.lower() for part in _ASCII_PARTS.findall(name)]
    parts: list[str] = []
    for unspaced, word in re.findall(rf"([{_UNSPACED}]+)|([^\W_{_UNSPACED}]+)", composed(name)):
        if unspaced:
            parts += [first + second for first, second in pairwise(unspaced)] or [unspaced]
        else:
            parts += _parts(word) if word.isascii() else [word.lower()]
    return parts


@lru_cache(2**16)
def _stem(word: str) -> str:
    return Stemmer("english", 0).stemWord(word)  # One stemmer cannot serve two threads.
