"""Which strings name a file: as a path, a dotted module, a pattern, or by a folder above it."""

import posixpath
import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from functools import lru_cache
from typing import NamedTuple

from ..languages import all_conventions, conventions_of
from ..paths import joined
from .conventions import family_of
from .texts import HOLE, StringLiteral

_STANDS_FOR_ITS_FOLDER = [
    stem for each in all_conventions().values() for stem in each.folder_modules
]


class WordMatch(NamedTuple):
    """How a string's words agree with the last words of a path."""

    length: int  # how many words do
    before: tuple[str, ...]  # the string's other words
    after: tuple[str, ...]
    is_whole: bool  # the path has no further word


@lru_cache(4096)
def words_of(path: str) -> list[str]:
    return [word for word in re.split(r"[./@]", path.lower()) if word]


def module_words(path: str) -> list[str]:
    """Without its ending, as an import spells it."""
    words = words_of(path)[:-1]
    return words[:-1] if len(words) > 1 and stands_for_its_folder(path) else words


def stands_for_its_folder(path: str) -> bool:
    return posixpath.splitext(posixpath.basename(path))[0] in _STANDS_FOR_ITS_FOLDER


def ends_like_a_source(match: WordMatch) -> bool:
    return len(match.after) == 1 and bool(family_of("." + match.after[0]))


def matches(string: StringLiteral, path_words: list[str]) -> Iterator[WordMatch]:
    words = tuple(word.lower() for word in string.words)
    for end, word in enumerate(words, 1):
        if word == path_words[-1]:
            length, most = 1, min(end, len(path_words))
            while length < most and words[end - length - 1] == path_words[-length - 1]:
                length += 1
            yield WordMatch(length, words[: end - length], words[end:], length == len(path_words))


def names_module(string: StringLiteral, path: str, is_top_level: bool) -> WordMatch | None:
    """One word alone names only a module that can be imported so: most such strings are words."""
    own = 1 if stands_for_its_folder(path) else len(words_of(posixpath.basename(path))) - 1
    for match in matches(string, module_words(path)):
        if match.length < own:  # `vite.config.js` is not `jest.config.js`
            continue
        if "/" not in string.text and _starts_elsewhere(match):
            continue
        has_ending = len(match.after) == 1 and _is_ending(match.after[0], path)
        if has_ending or match.after[:1] in [(name,) for name in _STANDS_FOR_ITS_FOLDER]:
            match = match._replace(after=())
        if match.length > 1 or _is_relative_path_to(string, path):
            return match
        if has_ending or (is_top_level and match.before in ((), (HOLE,))):
            return match
    return None


def _starts_elsewhere(match: WordMatch) -> bool:
    """A path may start in a build's folder or at an alias, but a dotted name is exact."""
    return bool(match.before) and not match.is_whole and HOLE not in match.before[-1]


def _is_ending(word: str, path: str) -> bool:
    """A string may name `a.ts` by the `a.js` that is built from it."""
    family = family_of(path)
    is_built = bool(family) and word in conventions_of(family).output_endings
    return is_built or path.lower().endswith("." + word)


def _is_relative_path_to(string: StringLiteral, path: str) -> bool:
    if not string.text.startswith(("./", "../")):
        return False
    return words_of(joined(posixpath.dirname(string.path), string.text)) == module_words(path)


def names_file(string: StringLiteral, path: str) -> bool:
    """By its whole name, and by no other folder than its own."""
    words = words_of(path)
    own = len(words_of(posixpath.basename(path)))
    return any(
        not match.after
        and match.length >= own
        and (match.length > own or match.is_whole or not match.before or HOLE in match.before[-1])
        for match in matches(string, words)
    )


def fits_pattern(string: StringLiteral, path: str) -> bool:
    """As `cases/*.json` and f"{name}.json" fit `cases/empty.json`."""
    if not any(HOLE in word for word in string.words):
        return False
    pattern = "/".join(string.words).lower().replace("**/", HOLE).replace("[", "[[]")
    return fnmatchcase("/" + "/".join(words_of(path)), "*/" + pattern)


def names_folder(string: StringLiteral, folder: str) -> WordMatch | None:
    for match in matches(string, words_of(folder)):
        is_elsewhere = _starts_elsewhere(match) and (match.length == 1 or "/" not in string.text)
        if not is_elsewhere and ends_at_a_folder(match):
            return match
    return None


def ends_at_a_folder(match: WordMatch) -> bool:
    """With nothing after it, or with a hole that may stand for any file in it."""
    return not match.after or HOLE in match.after[0]


def is_inside(string: StringLiteral, match: WordMatch) -> bool:
    """Whether it only names a folder that it stands in, as a logger's name or a title does."""
    return string.words[len(match.before)].lower() in words_of(posixpath.dirname(string.path))
