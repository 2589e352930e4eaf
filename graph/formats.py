"""What a file without a graph is for, going by its path."""

import re
from typing import Literal

Format = Literal[
    "asset", "translation", "housekeeping", "document", "data", "template", "config", "other"
]

# These run no code and name none, so nothing can break through them.
INERT: frozenset[Format] = frozenset({"asset", "translation", "housekeeping", "document"})

_ENDINGS: dict[Format, str] = {
    "asset": "png jpg jpeg gif ico icns bmp webp avif tif tiff svg svgz psd ai eps pdf graffle "
    "woff woff2 ttf otf eot mp3 mp4 m4a wav ogg flac mov avi webm",
    "translation": "po pot mo xlf xliff strings stringsdict arb",
    "document": "md markdown mdown rst adoc asciidoc rdoc textile org tex txt 1 man",
    "data": "csv tsv jsonl ndjson log map lock lockb sum snap parquet db sqlite sqlite3 bin dat "
    "zip gz tgz bz2 xz zst 7z tar jar war whl class pyc o a so dll dylib exe syso wasm pkl npy",
    "template": "html htm xhtml erb haml slim jbuilder builder rsb jinja jinja2 j2 twig njk "
    "liquid hbs handlebars mustache ejs pug tmpl tpl gohtml templ cshtml razor xaml jsp ftl vm "
    "astro mdx",
    "config": "json jsonc json5 yaml yml toml ini cfg conf properties xml plist env tf",
}
_BY_ENDING: dict[str, Format] = {
    ending: name for name, endings in _ENDINGS.items() for ending in endings.split()
}
_NOT_SEARCHED = {
    ending for ending, name in _BY_ENDING.items() if name in ("asset", "translation", "data")
}

_PROJECT_DOCUMENT = (
    r"(?i)(readme|licen[sc]e|copying|copyright|notice|authors|contributors|contributing|patents"
    r"|change(s|log)|history|news|todo|thanks|maintainers)(-\w+)?"
)
_HOUSEKEEPING = {
    *(".gitignore", ".gitattributes", ".gitkeep", ".keep", ".mailmap", ".editorconfig"),
    *(".git-blame-ignore-revs", "CODEOWNERS", "CITATION.cff"),
}
_BUILD_LIST = r"(^|/)(requirements/|CMakeLists|[^/]*(requirements|constraints))[^/]*\.txt$"
_LOADED_FOLDER = r"(^|/)(templates?|views|prompts?|testdata|fixtures?)/"
_DOCUMENT_FOLDER = r"(^|/)(docs?|documentation)/"
_TRANSLATION_FOLDER = r"(^|/)(locales?|i18n|l10n|translations?)/"


def is_searched(path: str) -> bool:
    """False for files that are long or binary, and in which a name is no use of it."""
    ending = path.rpartition(".")[2].lower()
    return ending not in _NOT_SEARCHED and not path.endswith(("-lock.json", "pnpm-lock.yaml"))


def ending_of(path: str) -> str:
    """Such as `.erb`; the whole name of a file that has no ending."""
    name = path.rpartition("/")[2]
    return name[name.rfind(".") :].lower() if "." in name else name


def format_of(path: str) -> Format:
    name = path.rpartition("/")[2]
    if name in _HOUSEKEEPING:
        return "housekeeping"
    if re.fullmatch(_PROJECT_DOCUMENT, name):
        return "document"
    found = _BY_ENDING.get(ending_of(path)[1:], "other") if "." in name else "other"
    in_docs = re.search(_DOCUMENT_FOLDER, path)
    if found == "document" and re.search(_BUILD_LIST, path):
        return "config"
    if found == "document" and not in_docs and re.search(_LOADED_FOLDER, path):
        return "document" if name.lower().startswith("readme") else "template"
    if in_docs and name.endswith((".html", ".htm", ".mdx")):
        return "document"
    if found == "config" and re.search(_TRANSLATION_FOLDER, path):
        return "translation"
    return found
