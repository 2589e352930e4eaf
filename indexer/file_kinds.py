"""What a file's name says about its part in a project.

Each ending is listed once, in the group that says what such a file is. A name that is in no group
says nothing.
"""

import re
from typing import Literal

from .languages import language_of
from .manifests.kinds import is_manifest

Format = Literal[
    "asset", "translation", "housekeeping", "document", "data", "template", "config", "other"
]

# These run no code and name none, so nothing can break through them.
INERT: frozenset[Format] = frozenset({"asset", "translation", "housekeeping", "document"})


def _endings(words: str) -> frozenset[str]:
    return frozenset(words.split())


# Programs, schemas and styles in languages that have no graph.
_OTHER_CODE = _endings(
    "scala groovy gradle clj cljs cljc ex exs erl hrl hs ml mli fs fsi fsx vb lua pl pm r jl "
    "zig nim m mm cu cuh s asm pyx pxd sol elm cmake bzl proto thrift graphql graphqls gql prisma "
    "css sass scss less"
)
_SCRIPTS = _endings("sql sh bash ps1 bat feature")
# Templates that are always a project's code, and those that may also be a saved or a filled page.
_VIEWS = _endings(
    "erb haml slim jbuilder builder rsb eex heex jinja jinja2 mako twig njk liquid hbs handlebars "
    "mustache ejs pug gohtml templ cshtml razor xaml jsp ftl astro mdx"
)
_PAGES = _endings("html htm xhtml j2 tmpl tpl vm")
_MARKUP = _endings("md markdown mdown rst adoc asciidoc rdoc textile")
_OTHER_PROSE = _endings("org tex txt 1 man")
_SETTINGS = _endings("json jsonc json5 yaml yml toml ini cfg conf properties xml")
_OTHER_SETTINGS = _endings("plist env tf")
_MEDIA = _endings(
    "png jpg jpeg gif ico icns bmp webp avif tif tiff pdf woff woff2 ttf otf eot "
    "mp3 mp4 m4a wav ogg flac mov avi webm"
)
_DRAWINGS = _endings("svg svgz psd ai eps graffle")
_TRANSLATIONS = _endings("po pot mo xlf xliff strings stringsdict arb")
_BINARIES = _endings(
    "parquet sqlite sqlite3 lockb "
    "zip gz tgz bz2 xz zst 7z tar jar war whl class pyc o a so dll dylib exe syso wasm pkl npy"
)
_DATA = _BINARIES | _endings("csv tsv jsonl ndjson log map lock sum snap db bin dat")

_FORMATS: dict[Format, frozenset[str]] = {
    "asset": _MEDIA | _DRAWINGS,
    "translation": _TRANSLATIONS,
    "document": _MARKUP | _OTHER_PROSE,
    "data": _DATA,
    "template": _VIEWS | _PAGES,
    "config": _SETTINGS | _OTHER_SETTINGS,
}
_FORMAT_BY_ENDING: dict[str, Format] = {
    ending: name for name, endings in _FORMATS.items() for ending in endings
}
_NOT_SEARCHED = (_FORMATS["asset"] - {"svg"}) | _TRANSLATIONS | _DATA
# Gettext declares its encoding in a way of its own, and cannot read UTF-16.
_NEVER_CONVERTED = _MEDIA | _BINARIES | {"mo", "po", "pot"}
_MAYBE_SOURCE = _MARKUP | _PAGES | _SCRIPTS | {"tf", "svg", "po"}

_PROJECT_FILE = r"""(?x)
    (GNUm|M|m)akefile | [Jj]ustfile | Rakefile | Procfile | Jenkinsfile | CODEOWNERS | py\.typed
  | (Docker|Container)file | CMakeLists\.txt | meson\.build | (BUILD|MODULE|WORKSPACE)(\.bazel)?
  | (README|CHANGELOG|CONTRIBUTING|LICENSE|AGENTS|CLAUDE|STYLE|SKILL)(\.(md|rst|txt))?
  | index\.html | schema\.sql | (openapi|swagger)\.(json|ya?ml) | mypy\.ini
  | \.(gitignore|gitattributes|dockerignore|editorconfig|gitlab-ci\.yml|pre-commit-config\.yaml)
  | \.env\.(example|sample|template)
"""
_LOCK_FILE = r"""(?x)
    (yarn|bun|deno|poetry|uv|pdm|pixi|Pipfile|Cargo|Gemfile|gems|composer|mix|rebar|pubspec|Podfile
      |flake|paket|renv|Chart|Gopkg|glide|conan|shard|devbox|MODULE\.bazel|stack\.yaml)\.lock
  | package-lock\.json | npm-shrinkwrap\.json | pnpm-lock\.yaml | bun\.lockb | conda-lock\.ya?ml
  | pylock(\.[\w-]+)?\.toml | requirements(-\w+)?\.lock | go(\.work)?\.sum | Package\.resolved
  | packages\.lock\.json | (\w+-)?gradle\.lockfile | \.terraform\.lock\.hcl
"""
_PROJECT_DOCUMENT = (
    r"(?i)(readme|licen[sc]e|copying|copyright|notice|authors|contributors|contributing|patents"
    r"|change(s|log)|history|news|todo|thanks|maintainers)(-\w+)?"
)
_HOUSEKEEPING = {
    *(".gitignore", ".gitattributes", ".gitkeep", ".keep", ".mailmap", ".editorconfig"),
    *(".git-blame-ignore-revs", "CODEOWNERS", "CITATION.cff"),
}
_TOOL_SETTING = r"""(?x)
    ^\.(github|gitlab|gitea|forgejo|circleci|buildkite|woodpecker|vscode|idea|devcontainer)/
  | (^|/)\.?( gitlab-ci | travis | readthedocs | appveyor | azure-pipelines | codecov | renovate
      | pre-commit-config | golangci | goreleaser | rubocop(_todo)? | eslintrc | prettierrc | biome
      | stylelintrc | markdownlint | yamllint | ruff | mypy | rustfmt | clippy | swiftlint | mkdocs
    )\.(ya?ml|json[c5]?|toml|ini)$
  | (^|/)\.( eslintrc | prettierrc | (eslint|prettier)ignore | flake8 | pylintrc | coveragerc
      | clang-(format|tidy) | yamllint | dockerignore | npmignore )$
  | (^|/)(gradle|maven)-wrapper\.(properties|jar)$
"""
_BUILD_LIST = r"(^|/)(requirements/|CMakeLists|[^/]*(requirements|constraints))[^/]*\.txt$"
_TEMPLATE_FOLDER = r"(^|/)(templates?|views|prompts?|testdata|fixtures?)/"
_DOCUMENT_FOLDER = r"(^|/)(docs?|documentation)/"
_TRANSLATION_FOLDER = r"(^|/)(locales?|i18n|l10n|translations?)/"


def format_of(path: str) -> Format:
    """What a file without a graph is for. Its folder can overrule its ending."""
    name = _name(path)
    if name in _HOUSEKEEPING:
        return "housekeeping"
    if re.fullmatch(_PROJECT_DOCUMENT, name):
        return "document"
    found = _FORMAT_BY_ENDING.get(_ending(path), "other")
    in_docs = re.search(_DOCUMENT_FOLDER, path)
    if found == "document" and re.search(_BUILD_LIST, path):
        return "config"
    if found == "document" and not in_docs and re.search(_TEMPLATE_FOLDER, path):
        return "document" if name.lower().startswith("readme") else "template"
    if in_docs and name.endswith((".html", ".htm", ".mdx")):
        return "document"
    if found == "config" and re.search(_TRANSLATION_FOLDER, path):
        return "translation"
    return found


def file_type(path: str) -> str:
    """Such as `.erb`, or the whole name of a file that has no ending."""
    name = _name(path)
    return "." + _ending(name) if "." in name else name


def is_searched(path: str) -> bool:
    """False for files that are long or binary, and in which a name is not a use of it."""
    is_lock = path.endswith(("-lock.json", "pnpm-lock.yaml"))
    return not is_lock and _ending(path) not in _NOT_SEARCHED


def may_declare_encoding(path: str) -> bool:
    return _ending(path) not in _NEVER_CONVERTED


def is_tool_setting(path: str) -> bool:
    """It sets up CI, the forge, an editor or a linter. The project's code does not run with it."""
    return re.search(_TOOL_SETTING, path) is not None


def is_code(path: str) -> bool:
    """A program, a schema, a style sheet or a view, whether or not its language has a graph."""
    ending = _ending(path)
    return ending in _OTHER_CODE or ending in _VIEWS or bool(language_of(path))


def may_be_source(path: str) -> bool:
    """Such a file is source in one folder, and a private note, a dump or a saved page in others."""
    return _ending(path) in _MAYBE_SOURCE


def has_template_ending(path: str) -> bool:
    return _ending(path) in _FORMATS["template"]


def is_media(path: str) -> bool:
    return _ending(path) in _MEDIA


def is_lock_file(path: str) -> bool:
    """Written by a package manager. A CI service runs whatever its folder holds, by any name."""
    in_ci_folder = re.search(r"(^|/)\.[^/]+/workflows/", path)
    return bool(re.fullmatch(_LOCK_FILE, _name(path))) and not in_ci_folder


def is_project_file(path: str) -> bool:
    """It has one of the names that build tools and forges look for."""
    return is_manifest(path) or is_lock_file(path) or bool(re.fullmatch(_PROJECT_FILE, _name(path)))


def is_named_as_text(path: str) -> bool:
    if _ending(path) in _SETTINGS | {"txt", "csv"}:
        return True
    return is_code(path) or may_be_source(path) or is_project_file(path)


def _name(path: str) -> str:
    return path.rpartition("/")[2]


def _ending(path: str) -> str:
    """In lower case and without its dot. Empty if the name has none."""
    _, dot, ending = path.rpartition(".")
    return ending.lower() if dot and "/" not in ending else ""
