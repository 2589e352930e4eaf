"""Which files have a graph. Importing this loads no grammar."""

import os
import zlib
from functools import cache
from importlib.util import find_spec
from typing import NamedTuple


class Language(NamedTuple):
    endings: str  # of file names, separated by spaces
    extractor: str  # module:Class in this package
    family: str  # languages of one family share their names, and their module in graph/rules


LANGUAGES = {
    "typescript": Language(".ts .mts .cts", "typescript:TypeScript", "typescript"),
    "vue": Language(".vue", "components:Vue", "typescript"),
    "svelte": Language(".svelte", "components:Svelte", "typescript"),
    "tsx": Language(".tsx", "typescript:Tsx", "typescript"),
    "javascript": Language(".js .jsx .mjs .cjs", "javascript:JavaScript", "typescript"),
    "python": Language(".py .pyi .pyw", "python:Python", "python"),
    "go": Language(".go", "go:Go", "go"),
    "php": Language(".php", "php:Php", "php"),
    "ruby": Language(".rb .rake", "ruby:Ruby", "ruby"),
    "c": Language(".c", "c:C", "c"),
    "cpp": Language(".h .C .cc .cpp .cxx .c++ .hh .hpp .hxx .inl .ipp .tcc", "cpp:Cpp", "c"),
    "rust": Language(".rs", "rust:Rust", "rust"),
    "swift": Language(".swift", "swift:Swift", "swift"),
    "java": Language(".java", "java:Java", "jvm"),
    "kotlin": Language(".kt .kts", "kotlin:Kotlin", "jvm"),
    "csharp": Language(".cs", "csharp:CSharp", "csharp"),
}

_BY_ENDING = {
    ending: name for name, language in LANGUAGES.items() for ending in language.endings.split()
}


def language_of(path: str) -> str | None:
    ending = path[path.rfind(".") :]
    return _BY_ENDING.get(ending) or _BY_ENDING.get(ending.lower())


@cache
def extractor_version() -> str:
    """A checksum of all that makes facts, so that no change to it can leave stale ones."""
    from pathlib import Path  # which a worker does without

    here = Path(__file__).parent
    shared = [
        here.parent / f"{name}.py" for name in ("facts", "extract", "worker", "manifests/npm")
    ]
    # Each installed package has a folder that is named after its version.
    parser = find_spec("tree_sitter")
    installed = os.listdir(Path(parser.origin).parents[1]) if parser and parser.origin else []
    checksum = zlib.crc32(str(sorted(n for n in installed if n.startswith("tree_sitter"))).encode())
    for source in (*shared, *sorted(here.glob("*.py"))):
        checksum = zlib.crc32(source.read_bytes(), checksum)
    return f"{checksum:08x}"
