"""Run a language's extractor on a source file, and pack what it finds."""

import re
import sys
from codecs import BOM_UTF8
from collections.abc import Sequence
from functools import cache

from msgspec import msgpack

from ...base.errors import UserError
from ...facts import (
    IMPORTED,
    MODULE,
    PARTLY_PARSED,
    QUOTED,
    Packed,
    is_symbol,
    left_out,
    pack_table,
)
from .. import is_basic, is_partly_known, load_part
from .extractor import Extractor
from .literals import literal_words, words_in

# Calls from Python to Python take no C stack, so depth costs only memory.
_FRAMES = 100_000


@cache
def extractor_of(language: str) -> type[Extractor]:
    """The language's class, with its grammar and its handlers loaded."""
    extractor = load_part(language, "extractor")
    if is_basic(language):  # One class serves them all.
        extractor = extractor.for_language(language)
    try:
        extractor.dispatch()
    except (ImportError, LookupError, ValueError, OSError) as error:
        raise UserError(
            f"The {language} grammar could not be loaded: {error}. Reinstall revgraph with "
            "`pip install --force-reinstall` to get the grammars that it was made for."
        ) from error
    return extractor


def extract_source(
    language: str, data: bytes, numbers: Sequence[int] = (), cut_out: bytes = b""
) -> Packed:
    """`numbers` has the line of the file for each line of `data`, if they differ.

    `cut_out` is what else the file holds that may mention a name.
    """
    if reason := _not_source(data):
        return left_out(reason)
    extractor = extractor_of(language)(_plainly_saved(data))
    usual = sys.getrecursionlimit()
    sys.setrecursionlimit(_FRAMES)
    try:
        extractor.run()
    except RecursionError:
        return left_out("nested too deeply")
    finally:
        sys.setrecursionlimit(usual)
    if numbers:
        _renumber(extractor, numbers)
    mentioned, modules = _used_names(extractor)
    quoted = _quoted(extractor, language, data, modules)
    if cut_out:
        quoted |= words_in(cut_out)
    mentioned.update(["/" + key for key in extractor.keys], [QUOTED + word for word in quoted])
    # A module that gets no name, as in `require("express")()`, is not among the imports.
    mentioned.update([IMPORTED + word for word in re.findall(r"\w+", " ".join(modules))])
    return _pack(extractor, mentioned)


def _renumber(found: Extractor, numbers: Sequence[int]) -> None:
    def placed(line: int) -> int:
        return line and numbers[min(line, len(numbers)) - 1]

    for term in found.terms:
        term.line = placed(term.line)
    for row in found.definitions:
        row.line, row.start, row.end = placed(row.line), placed(row.start), placed(row.end)


def _not_source(data: bytes) -> str:
    if b"\n" not in (code := data.strip()) and b"\r" in code:
        return "lines that end in a lone CR, which git takes for one line; save it with LF or CRLF"
    start = data[:8000]
    if start.count(0) > 1 + len(start) // 500:  # Real code holds the odd NUL in a string.
        return "binary"
    # Long lines alone prove nothing: hand-written files embed images and tables.
    lines = data.count(b"\n") + 1
    dense = len(data) > max(2000, 200 * lines) and data.count(b"(") > 10 * lines
    return "minified" if dense and data.count(b";") > 3 * lines else ""


def _plainly_saved(data: bytes) -> bytes:
    """Some grammars misread CRLF, or a last line that has no end."""
    data = data.removeprefix(BOM_UTF8)
    if b"\r" in data:  # Looking for one byte is many times faster.
        data = data.replace(b"\r\n", b"\n")
    return data if data.endswith(b"\n") else data + b"\n"


def _used_names(found: Extractor) -> tuple[set[str], set[str]]:
    """The word that leads to each site, and the specifiers of all modules."""
    mentioned, modules = set[str](), set[str]()
    for name, term in zip(found.names, found.terms, strict=True):
        if term.op == MODULE:
            modules.add(name)
            if name and term.line:
                mentioned.add("/" + found.module_key(name))
        elif name and term.line:
            mentioned.add(name)
    return mentioned, modules


def _quoted(found: Extractor, language: str, data: bytes, modules: set[str]) -> set[str]:
    """The words that may be mentions of a name."""
    if is_basic(language):  # The index of plain texts has its words.
        return set()
    if found.partly_parsed or is_partly_known(language):
        return words_in(data)
    return literal_words(language, data, modules)


def _pack(found: Extractor, mentioned: set[str]) -> Packed:
    problem = PARTLY_PARSED if found.partly_parsed else ""
    names = [definition.name for definition in found.definitions]
    symbols = sum([is_symbol(definition) for definition in found.definitions])
    definitions = pack_table(names, found.definitions)
    fields = (definitions, pack_table(found.names, found.terms), found.imports)  # those of Facts
    facts = msgpack.encode((*fields, found.package, found.condition, problem))
    return Packed(facts, list(set(names) - {""}), list(mentioned), symbols, problem)
