"""Which files have a graph. Importing this loads no grammar."""

import zlib
from functools import cache
from pathlib import Path
from typing import NamedTuple


class Language(NamedTuple):
    endings: str  # of file names, separated by spaces
    extractor: str  # module:Class in this package
    family: str  # languages of one family share their names, and their module in graph/rules


LANGUAGES = {
    "typescript": Language(".ts .mts .cts", "typescript:TypeScript", "typescript"),
    "tsx": Language(".tsx", "typescript:Tsx", "typescript"),
    "javascript": Language(".js .jsx .mjs .cjs", "javascript:JavaScript", "typescript"),
    "python": Language(".py .pyi .pyw", "python:Python", "python"),
    "go": Language(".go", "go:Go", "go"),
    "rust": Language(".rs", "rust:Rust", "rust"),
}

_BY_ENDING = {
    ending: name for name, language in LANGUAGES.items() for ending in language.endings.split()
}


def language_of(path: str) -> str | None:
    return _BY_ENDING.get(path[path.rfind(".") :])


@cache
def extractor_version() -> str:
    """A checksum of the code that makes facts, so that no change to it can leave stale ones."""
    here = Path(__file__).parent
    checksum = 0
    for source in (
        here.parent / "facts.py",
        here.parent / "extract.py",
        *sorted(here.rglob("*.py")),
    ):
        checksum = zlib.crc32(source.read_bytes(), checksum)
    return f"{checksum:08x}"
