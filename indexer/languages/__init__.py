"""Which files have a graph. Importing this loads no grammar."""

import os
import re
import zlib
from functools import cache
from importlib.util import find_spec
from typing import NamedTuple


class Language(NamedTuple):
    endings: str  # of file names, separated by spaces
    extractor: str  # module:Class in this package
    family: str  # languages of one family share their names, and their rules


LANGUAGES = {
    "typescript": Language(".ts .mts .cts", "typescript.extractor:TypeScript", "typescript"),
    "vue": Language(".vue", "javascript.components:Vue", "typescript"),
    "svelte": Language(".svelte", "javascript.components:Svelte", "typescript"),
    "tsx": Language(".tsx", "typescript.extractor:Tsx", "typescript"),
    "javascript": Language(".js .jsx .mjs .cjs", "javascript.extractor:JavaScript", "typescript"),
    "python": Language(".py .pyi .pyw .ipynb", "python.extractor:Python", "python"),
    "go": Language(".go", "go.extractor:Go", "go"),
    "php": Language(".php", "php.extractor:Php", "php"),
    "ruby": Language(".rb .rake", "ruby.extractor:Ruby", "ruby"),
    "c": Language(".c", "c.extractor:C", "c"),
    "cpp": Language(
        ".h .C .cc .cpp .cxx .c++ .hh .hpp .hxx .inl .ipp .tcc", "cpp.extractor:Cpp", "c"
    ),
    "rust": Language(".rs", "rust.extractor:Rust", "rust"),
    "swift": Language(".swift", "swift.extractor:Swift", "swift"),
    "java": Language(".java", "java.extractor:Java", "jvm"),
    "kotlin": Language(".kt .kts", "kotlin.extractor:Kotlin", "jvm"),
    "csharp": Language(".cs", "csharp.extractor:CSharp", "csharp"),
}

_BY_ENDING = {
    ending: name for name, language in LANGUAGES.items() for ending in language.endings.split()
}


# The programs that a `#!` line may name, without their versions.
_BY_INTERPRETER = {
    **dict.fromkeys(("python", "pythonw", "pypy", "uv", "pipx"), "python"),
    **dict.fromkeys(("node", "nodejs", "zx"), "javascript"),
    **dict.fromkeys(("deno", "bun", "tsx", "ts-node", "ts-node-script"), "typescript"),
    **dict.fromkeys(("ruby", "jruby", "rails"), "ruby"),
    **dict.fromkeys(("php", "php-cgi"), "php"),
    "swift": "swift",
    "kotlin": "kotlin",
    "rust-script": "rust",
}
# What is extracted in place of a language: a notebook's Python, and the aliases in a config.
NOTEBOOK, BUNDLER_CONFIG = "notebook", "bundler config"


def language_of(path: str) -> str | None:
    """By the ending alone. A snapshot also knows the language of a script that has none."""
    ending = path[path.rfind(".") :]
    return _BY_ENDING.get(ending) or _BY_ENDING.get(ending.lower())


def may_be_script(path: str) -> bool:
    """Whether only a `#!` line can tell the file's language."""
    return "." not in path[path.rfind("/") + 2 :] or path.endswith((".cgi", ".fcgi"))


def language_of_script(head: bytes) -> str | None:
    """From a first line such as `#!/usr/bin/python3.12` or `#!/usr/bin/env -S deno run`."""
    if found := re.match(rb"(?:\xef\xbb\xbf)?#!(.*)", head):
        for word in found[1].decode("ascii", "replace").split():
            if language := _BY_INTERPRETER.get(word.rpartition("/")[2].rstrip("0123456789.")):
                return language
    return None


@cache
def extractor_version() -> str:
    """A checksum of all that makes facts, so that no change to it can leave stale ones."""
    from pathlib import Path  # which a worker does without

    here = Path(__file__).parent
    modules = ("facts", "extract", "worker", "sources", "notebooks", "base/text")
    modules += ("manifests/npm", "manifests/bundlers")
    shared = [here.parent / f"{name}.py" for name in modules]
    # Each installed package has a folder that is named after its version.
    parser = find_spec("tree_sitter")
    installed = os.listdir(Path(parser.origin).parents[1]) if parser and parser.origin else []
    checksum = zlib.crc32(str(sorted(n for n in installed if n.startswith("tree_sitter"))).encode())
    for source in (*shared, *sorted(here.rglob("*.py"))):
        checksum = zlib.crc32(source.read_bytes(), checksum)
    return f"{checksum:08x}"
