"""Turn one file's bytes into packed facts.

Invariant: the result depends only on the bytes, the language and the extractor's version. Broken
syntax is no error: we keep what parsed and mark the file. This runs in worker processes, because a
grammar can spin or crash.
"""

import sys
from codecs import BOM_UTF8
from functools import cache
from importlib import import_module

from msgspec import msgpack

from .base.errors import UserError
from .facts import MODULE, PARTLY_PARSED, Packed, is_symbol, left_out, pack_table
from .languages import LANGUAGES
from .languages.extractor import Extractor

# Calls from Python to Python take no C stack, so depth costs only memory.
_FRAMES = 100_000


def extract(language: str, data: bytes) -> Packed:
    extractor = extractor_of(language)(_plainly_saved(data))
    usual = sys.getrecursionlimit()
    sys.setrecursionlimit(_FRAMES)
    try:
        extractor.run()
    except RecursionError:
        return left_out("nested too deeply")
    finally:
        sys.setrecursionlimit(usual)
    return _pack(extractor)


def _plainly_saved(data: bytes) -> bytes:
    """Swift's grammar misreads some CRLF, and Go's a last line that has no end."""
    data = data.removeprefix(BOM_UTF8).replace(b"\r\n", b"\n")
    return data if data.endswith(b"\n") else data + b"\n"


@cache
def extractor_of(language: str) -> type[Extractor]:
    module, _, name = LANGUAGES[language].extractor.partition(":")
    extractor = getattr(import_module(f".languages.{module}", __package__), name)
    try:
        extractor.dispatch()
    except (ImportError, LookupError, ValueError, OSError) as error:
        raise UserError(
            f"The {language} grammar could not be loaded: {error}. Reinstall revgraph with "
            "`pip install --force-reinstall` to get the grammars that it was made for."
        ) from error
    return extractor


def _pack(found: Extractor) -> Packed:
    problem = PARTLY_PARSED if found.partly_parsed else ""
    mentioned = {
        "/" + found.module_key(name) if term.op == MODULE else name
        for name, term in zip(found.names, found.terms, strict=True)
        if name and term.line
    }
    mentioned.update(["/" + key for key in found.keys])
    defined = [definition.name for definition in found.definitions if definition.name]
    symbols = sum([is_symbol(definition) for definition in found.definitions])
    definitions = pack_table([row.name for row in found.definitions], found.definitions)
    fields = (definitions, pack_table(found.names, found.terms), found.imports)  # those of Facts
    facts = msgpack.encode((*fields, found.package, found.condition, problem))
    return Packed(facts, list(set(defined)), list(mentioned), symbols, problem)
