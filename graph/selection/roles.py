"""What a file is to a test run, as far as its path tells."""

import re

from ...indexer.manifests.kinds import ecosystem_of
from ..paths import is_test
from .conventions import family_of

_DOCUMENTATION = re.compile(
    r"(^|/)(docs?|documentation|changelog\.d|\.changeset|news(fragments)?|\.github|\.circleci)/"
    r"|^[^/]+\.(md|markdown|rst|adoc|png|jpe?g|gif|svg)$"
    r"|(^|/)(readme|changelog|changes|history|news|licen[cs]e|copying|notice|authors|contributing"
    r"|contributors|code_of_conduct|codeowners|agents|claude)([-_.]\w+)?\.(md|rst|txt|adoc)$"
    r"|(^|/)(?-i:README|CHANGELOG|CHANGES|NEWS|LICEN[CS]E|COPYING|NOTICE|AUTHORS|CODEOWNERS)[^/.]*$"
    r"|(^|/)\.(gitignore|mailmap|editorconfig|git-blame-ignore-revs|pre-commit-config\.yaml"
    r"|readthedocs\.ya?ml|gitlab-ci\.yml|travis\.yml)$",
    re.IGNORECASE,
)
_SIDE = re.compile(r"(^|/)(examples?|samples?|demos?|docs?|scripts|benchmarks?|benches)/")
_NEVER_RUN = re.compile(r"(^|/)(testdata|node_modules|vendor|third_party)/|\{\{")
_TEMPLATE = re.compile(
    r"(^|/)(templates?|views)/|\.(html?|jinja2?|j2|erb|haml|slim|twig|hbs|ejs|pug|njk|liquid|mako"
    r"|mustache|tmpl|tpl|jsp|ftl|cshtml|razor|xaml|storyboard|xib|astro|mdx|scala|groovy|pyx|mm?)$"
)
_NAMES_NO_CODE = re.compile(
    r"\.(po|pot|mo|svg|png|jpe?g|gif|ico|webp|pdf|woff2?|ttf|eot|otf|zip|gz|jar|whl|csv|tsv|css|map"
    r"|snap|lock|sum|min\.js)$|[-.]lock\.\w+$|\.egg-info/|(^|/)node_modules/"
)
# What a test runner or a build reads before any test, by the family that it is for.
_SET_UP = {
    "python": r"conftest\.py|manage\.py|runtests\.py|sitecustomize\.py|\.?pytest\.(ini|toml)"
    r"|tox\.ini|noxfile\.py|(uv|poetry|pdm)\.lock|Pipfile(\.lock)?|\.python-version",
    "typescript": r"(jest|vitest|vite|babel|karma|webpack|playwright|cypress|ava|svelte|next)"
    r"[.-](\w+\.)*(conf|config|setup|workspace|preset)(\.\w+)+|setupTests\.\w+|[tj]sconfig.*\.json"
    r"|\.(mocharc|babelrc|swcrc|taprc|npmrc|nvmrc)(\.\w+)?|(package-lock|deno|angular)\.jsonc?"
    r"|(yarn|bun|deno)\.lockb?|pnpm-(lock|workspace)\.yaml|bunfig\.toml",
    "go": r"go\.(sum|work)",
    "rust": r"Cargo\.lock|rust-toolchain(\.toml)?",
    "jvm": r"settings\.gradle(\.kts)?|gradle\.properties",
    "csharp": r"Directory\.\w+\.(props|targets)|global\.json|.*\.(slnx?|runsettings)",
    "php": r"phpunit\.(dist\.)?xml(\.dist)?|composer\.lock|Pest\.php",
    "ruby": r"\.rspec|Rakefile|Gemfile\.lock|(spec|test|rails)_helper\.rb|\.ruby-version",
    "swift": r"Package(@[^/]*)?\.(swift|resolved)",
    "c": r"CMakeLists\.txt|meson\.build",
}
_SET_UP_NAME = re.compile("|".join(f"(?P<{family}>{name})" for family, name in _SET_UP.items()))


def is_documentation(path: str) -> bool:
    """Or a setting of the forge or the editor. Only a test that names such a file reads it."""
    if family_of(path) or is_test(path) or is_set_up(path) or "/templates/" in path:
        return False
    return _DOCUMENTATION.search(path) is not None


def is_side_code(path: str) -> bool:
    """It uses the product, and is no part of it. Below `src/`, such a folder is only a package."""
    return _SIDE.search(path.partition("src/")[0]) is not None


def is_never_run(path: str) -> bool:
    return _NEVER_RUN.search(path) is not None


def is_template(path: str) -> bool:
    """Or code in a language that has no graph. Any word in it may be a name."""
    return not family_of(path) and _TEMPLATE.search(path) is not None


def may_name_code(path: str) -> bool:
    return not _NAMES_NO_CODE.search(path) and not is_documentation(path)


def is_set_up(path: str) -> bool:
    return bool(ecosystem_of(path) or set_up_family(path))


def set_up_family(path: str) -> str:
    found = _SET_UP_NAME.fullmatch(path.rpartition("/")[2])
    return found.lastgroup or "" if found else ""
