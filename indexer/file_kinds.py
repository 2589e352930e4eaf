"""What a file's name says about its part in a project.

Every list here is an allow-list: a name that is in none of them says nothing.
"""

import re

from .languages import language_of
from .manifests.kinds import is_manifest

# Programs, schemas, styles and templates in languages that may have no graph.
_OTHER_CODE = r"""(?x) \.(
    scala | groovy | gradle | clj[sc]? | exs? | erl | hrl | hs | mli? | fs[ix]? | vb | dart | lua
  | p[lm] | [rR] | jl | zig | nim | mm? | cuh? | [sS] | asm | pyx | pxd | sol | elm | cmake | bzl
  | proto | thrift | graphqls? | gql | prisma | css | s[ac]ss | less | astro | mdx
  | erb | haml | slim | jbuilder | h?eex | hbs | ejs | pug | njk | liquid | mustache | twig
  | jinja2? | cshtml | razor | jsp | gohtml
)$"""
# Source in one folder, and a private note, a dump or a saved page in another.
_DOCUMENT = r"\.(md|markdown|rst|adoc|html?|sql|sh|bash|ps1|bat|tf|j2|tmpl|feature|svg|po)$"
_DATA = r"\.(json[c5]?|ya?ml|toml|ini|cfg|conf|properties|xml|txt|csv)$"
_MEDIA = r"""(?ix) \.(
    png | jpe?g | gif | webp | avif | ico | icns | bmp | tiff? | pdf | woff2? | ttf | otf | eot
  | mp[34] | ogg | wav | flac | webm | mov
)$"""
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


def is_code(path: str) -> bool:
    return bool(language_of(path) or re.search(_OTHER_CODE, path))


def is_document(path: str) -> bool:
    return bool(re.search(_DOCUMENT, path))


def is_media(path: str) -> bool:
    return bool(re.search(_MEDIA, path))


def is_lock_file(path: str) -> bool:
    """Written by a package manager. A CI service runs whatever its folder holds, by any name."""
    in_ci_folder = re.search(r"(^|/)\.[^/]+/workflows/", path)
    return bool(re.fullmatch(_LOCK_FILE, _name(path))) and not in_ci_folder


def is_project_file(path: str) -> bool:
    """It has one of the names that build tools and forges look for."""
    return is_manifest(path) or is_lock_file(path) or bool(re.fullmatch(_PROJECT_FILE, _name(path)))


def is_named_as_text(path: str) -> bool:
    kinds = (is_code, is_document, is_project_file)
    return any(is_kind(path) for is_kind in kinds) or bool(re.search(_DATA, path))


def _name(path: str) -> str:
    return path.rpartition("/")[2]
