"""PHP: the types that PHPDoc comments give."""

import re
from typing import NamedTuple

from tree_sitter import Node

from ...facts import CLASS_OF, FUNCTION, TUPLE, TYPE, UNKNOWN
from ..common.tokens import take
from .extractor import PhpExtractor
from .names import written_name

_TAG = re.compile(
    r"@(?:phpstan-|psalm-)?(var|param|return|template|extends|implements|use)"
    r"(?:-covariant|-contravariant)?[ \t]+((?:[^@\n]|\n(?![ \t]*\*?[ \t]*[@/]))*)"
)
_TOKEN = re.compile(r"""\s*(?:\n\s*\*\s*)?(\$?\\?\w[\w\\-]*|'[^']*'|"[^"]*"|\[\]|\.\.\.|::|\S)""")
_MARGIN = re.compile(r"\n[ \t]*\*")
_CLOSERS = {"<": ">", "{": "}", "(": ")"}
_ARRAYS = ("array", "list", "iterable", "non-empty-array", "non-empty-list")
_SCALARS = frozenset(
    "string int integer float double bool boolean true false null void never mixed object "  # noqa: SIM905
    "resource callable scalar numeric".split()
)


class PhpDocTag(NamedTuple):
    word: str
    text: str
    line: int


def tags_of(walk: PhpExtractor, comment: Node | None) -> list[PhpDocTag]:
    if comment is None or comment.type != "comment" or "@" not in (text := walk.text(comment)):
        return []
    first = comment.start_point[0] + 1
    return [
        PhpDocTag(tag[1], _MARGIN.sub("\n", tag[2]), first + text.count("\n", 0, tag.start()))
        for tag in _TAG.finditer(text)
    ]


def tag_type(walk: PhpExtractor, tag: PhpDocTag) -> tuple[int, str]:
    """The type that a tag starts with, and the variable that follows it."""
    tokens = _TOKEN.findall(tag.text)[::-1]
    if tag.word != "return" and tokens and tokens[-1][0] == "$":  # `@var $name Type`
        name = tokens.pop()
        return _doc_type(walk, tokens, tag.line) if tag.word == "var" else UNKNOWN, name
    value = _doc_type(walk, tokens, tag.line)
    return value, next((token for token in tokens[:-4:-1] if token[0] == "$"), "")


def _doc_type(walk: PhpExtractor, tokens: list[str], line: int) -> int:
    """The tokens are reversed, and consumed."""
    alternatives = [_doc_atom(walk, tokens, line)]
    while take(tokens, "|", "&"):
        alternatives.append(_doc_atom(walk, tokens, line))
    return walk.union(alternatives)


def _doc_atom(walk: PhpExtractor, tokens: list[str], line: int) -> int:
    take(tokens, "?")
    if not tokens or (tokens[-1][0] == "$" and tokens[-1] != "$this"):
        return UNKNOWN
    word = "" if tokens[-1] == "(" else tokens.pop()
    is_callable = word.lstrip("\\") in ("callable", "Closure")
    opens = ("<", "{", "(") if is_callable or not word else ("<", "{")
    opener = take(tokens, *opens)
    inner = _doc_list(walk, tokens, _CLOSERS[opener], line) if opener else []
    if is_callable:
        returns = take(tokens, ":")
        result = _doc_atom(walk, tokens, line) if returns else UNKNOWN
        value = walk.term(FUNCTION, result, tuple(inner))
    elif opener == "{":
        value = walk.term(TUPLE, arguments=tuple(inner))
    elif not word:
        value = walk.union(inner)
    else:
        value = _doc_name(walk, word, inner, line)
    while take(tokens, "[]"):
        value = walk.array_of(value)
    if tokens[-1:] == ["::"]:  # the values of constants
        del tokens[-2:]
        return UNKNOWN
    return value


def _doc_list(walk: PhpExtractor, tokens: list[str], closer: str, line: int) -> list[int]:
    found: list[int] = []
    while tokens and tokens[-1] != closer:
        is_keyed = tokens[-2:-1] == [":"] or tokens[-3:-1] == [":", "?"]
        while is_keyed and tokens.pop() != ":":
            pass
        found.append(_doc_type(walk, tokens, line))
        while tokens and tokens[-1] != closer and tokens.pop() != ",":
            pass
    del tokens[-1:]
    return found


def _doc_name(walk: PhpExtractor, word: str, arguments: list[int], line: int) -> int:
    if word in _ARRAYS:
        return walk.array_of(arguments[-1]) if arguments else UNKNOWN
    if word == "class-string" and arguments:
        return walk.term(CLASS_OF, arguments[0])
    if word in _SCALARS or "-" in word or not (word[0].isalpha() or word[0] in "\\_$"):
        return UNKNOWN
    value = written_name(walk, word, line, TYPE)
    if len(arguments) == 1 and word.lstrip("\\") in ("Traversable", "Iterator", "Generator"):
        arguments = [UNKNOWN, *arguments]
    return walk.apply(value, arguments) if arguments else value
