"""The registry of languages, and which files are in which. Importing this loads no grammar.

A language is a line in LANGUAGES, and a package of its name here and in `graph/languages/`.
docs/adding-a-language.md lists the modules that those packages hold.
"""

import os
import re
import zlib
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from types import ModuleType
from typing import Any, NamedTuple


class Language(NamedTuple):
    family: str  # languages of one family see each other's names, and share one `Rules`
    endings: str  # of file names, separated by spaces
    interpreters: str = ""  # the programs that a `#!` line may name, without their versions
    # For a schema or a template. Code uses such a file in ways that the graph may not follow, so
    # its words stay mentions, and an edit to it is not shown to be harmless.
    partly_known: bool = False
    # For a template, whose ending may not tell its language: a pattern that is found in its path.
    paths: str = ""
    # It has only a table in `basic/tables.py`. Its files are still searched as plain text too.
    is_basic: bool = False


def _template(family: str, paths: str) -> Language:
    return Language(family, "", partly_known=True, paths=paths)


def _basic(name: str, endings: str, interpreters: str = "") -> dict[str, Language]:
    return {name: Language(name, endings, interpreters, partly_known=True, is_basic=True)}


LANGUAGES = {
    "typescript": Language("typescript", ".ts .mts .cts", "deno bun tsx ts-node ts-node-script"),
    "vue": Language("typescript", ".vue"),
    "svelte": Language("typescript", ".svelte"),
    "tsx": Language("typescript", ".tsx"),
    "javascript": Language("typescript", ".js .jsx .mjs .cjs", "node nodejs zx"),
    "python": Language("python", ".py .pyi .pyw .ipynb", "python pythonw pypy uv pipx"),
    "go": Language("go", ".go"),
    "php": Language("php", ".php", "php php-cgi"),
    "ruby": Language("ruby", ".rb .rake", "ruby jruby rails"),
    "c": Language("c", ".c"),
    "cpp": Language("c", ".h .C .cc .cpp .cxx .c++ .hh .hpp .hxx .inl .ipp .tcc"),
    "rust": Language("rust", ".rs", "rust-script"),
    "swift": Language("swift", ".swift", "swift"),
    "java": Language("jvm", ".java"),
    "kotlin": Language("jvm", ".kt .kts", "kotlin"),
    "csharp": Language("csharp", ".cs"),
    "dart": Language("dart", ".dart", "dart"),
    # Of the templates, the first that fits a path is meant.
    "erb": _template("ruby", r"\.erb$"),
    "blade": _template("php", r"\.blade\.php$"),
    "razor": _template("csharp", r"\.(cshtml|razor)$"),
    "thymeleaf": _template("jvm", r"(resources/templates|WEB-INF)/.*\.html$"),
    "jinja": _template(
        "python",
        r"\.(jinja2?|j2)$|(^|/)(templates?|jinja2)/(?!.*\.component\.).*\.(html?|txt|xml)$",
    ),
    "angular": _template("typescript", r"(\.component|(^|/)src/(app|lib)/.*)\.html$"),
    "protobuf": Language("protobuf", ".proto", partly_known=True),
    "graphql": Language("graphql", ".graphql .graphqls .gql", partly_known=True),
    "prisma": Language("typescript", ".prisma", partly_known=True),
    **_basic("astro", ".astro"),
    **_basic("bash", ".sh .bash", "sh bash dash"),
    **_basic("clojure", ".clj .cljs .cljc", "bb"),
    **_basic("cuda", ".cu .cuh"),
    **_basic("elixir", ".ex .exs", "elixir"),
    **_basic("erlang", ".erl .hrl", "escript"),
    **_basic("groovy", ".groovy", "groovy"),
    **_basic("haskell", ".hs", "runhaskell runghc"),
    **_basic("julia", ".jl", "julia"),
    **_basic("lua", ".lua", "lua luajit"),
    **_basic("objective-c", ".m .mm"),
    **_basic("ocaml", ".ml", "ocaml"),
    **_basic("perl", ".pl .pm", "perl"),
    **_basic("powershell", ".ps1 .psm1", "pwsh"),
    **_basic("r", ".R .r", "Rscript"),
    **_basic("scala", ".scala .sc"),
    **_basic("solidity", ".sol"),
    **_basic("terraform", ".tf"),
    **_basic("zig", ".zig"),
}

# Files that are no plain source, each with the module whose `extract` function reads it.
NOTEBOOK, BUNDLER_CONFIG = "notebook", "bundler config"
SQL, DOTENV, KEYS, PROPERTIES, WORDS = "sql", "dotenv", "keys", "properties", "words"
OTHER_FORMATS = {
    NOTEBOOK: "python.notebook",
    BUNDLER_CONFIG: "javascript.bundler_config",
    **{name: f"data.{name}" for name in (SQL, DOTENV, KEYS, PROPERTIES, WORDS)},
}

_ENDINGS = [(ending, name) for name, each in LANGUAGES.items() for ending in each.endings.split()]
_BY_ENDING = {ending: name for ending, name in _ENDINGS if not LANGUAGES[name].is_basic}
_BASIC_BY_ENDING = {ending: name for ending, name in _ENDINGS if LANGUAGES[name].is_basic}
BASIC_ENDINGS = tuple(_BASIC_BY_ENDING)
_TEMPLATE_ENDINGS = (".html", ".htm", ".txt", ".xml", ".jinja", ".jinja2", ".j2", ".erb")
_TEMPLATE_ENDINGS += (".blade.php", ".cshtml", ".razor")
_BY_INTERPRETER = {
    program: name
    for name, language in LANGUAGES.items()
    for program in language.interpreters.split()
}


def language_of(path: str) -> str | None:
    """By the ending alone. A snapshot also knows the language of a script that has none."""
    ending = path[path.rfind(".") :]
    return _BY_ENDING.get(ending) or _BY_ENDING.get(ending.lower())


def template_language(path: str) -> str | None:
    """A template has a graph, but it is no source to what goes by `language_of`."""
    if path.endswith(_TEMPLATE_ENDINGS):
        for name, language in LANGUAGES.items():
            if language.paths and re.search(language.paths, path):
                return name
    return None


def basic_language(path: str) -> str | None:
    """Like a template, such a file has a graph, and is no source to what goes by `language_of`."""
    return _BASIC_BY_ENDING.get(path[path.rfind(".") :])


def graph_language(path: str) -> str | None:
    """The language of any file that has a graph, as far as its path tells."""
    return template_language(path) or language_of(path) or basic_language(path)


def is_basic(language: str | None) -> bool:
    return language in LANGUAGES and LANGUAGES[language].is_basic


def is_template(language: str | None) -> bool:
    return language in LANGUAGES and bool(LANGUAGES[language].paths)


def is_partly_known(language: str | None) -> bool:
    return language in LANGUAGES and LANGUAGES[language].partly_known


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
def load_part(language: str, module: str, root: str = __name__) -> Any:
    """One part of a language or family, such as `EXTRACTOR` from its module `extractor`.

    The module is looked for in the language's package below `root`, and then in its family's.
    Returns None if neither has it.
    """
    family = LANGUAGES[language].family if language in LANGUAGES else language
    for package in ("basic",) if is_basic(language) else (language, family):
        name = f"{root}.{package}.{module}"
        try:
            return getattr(import_module(name), module.upper())
        except ModuleNotFoundError as error:
            if error.name not in (name, f"{root}.{package}"):
                raise
    return None


def format_reader(name: str) -> ModuleType:
    return import_module(f"{__name__}.{OTHER_FORMATS[name]}")


@cache
def extractor_version() -> str:
    """A checksum of all that makes facts, so that no change to it can leave stale ones."""
    # Each installed package has a folder that is named after its version.
    parser = find_spec("tree_sitter")
    site = os.path.dirname(os.path.dirname(parser.origin)) if parser and parser.origin else None
    installed = os.listdir(site) if site else []
    checksum = zlib.crc32(str(sorted(n for n in installed if n.startswith("tree_sitter"))).encode())
    for path in _extractor_sources():
        with open(path, "rb", buffering=0) as source:
            checksum = zlib.crc32(source.read(), checksum)
    return f"{checksum:08x}"


def _extractor_sources() -> list[str]:
    here = os.path.dirname(__file__)
    shared = ("facts", "data_facts", "extract", "worker", "sources", "notebooks", "base/text")
    shared += ("base/words", "manifests/npm", "manifests/bundlers", "manifests/cargo")
    paths = [__file__, *[f"{here}/../{name}.py" for name in shared]]
    packages = [
        each.name for each in os.scandir(here) if each.is_dir() and each.name != "__pycache__"
    ]
    for package in sorted(packages):
        names = sorted(os.listdir(f"{here}/{package}"))
        paths += [f"{here}/{package}/{name}" for name in names if name.endswith(".py")]
    return paths
