"""What a file is to a test run, as far as its path tells."""

import re

from ...indexer.manifests.kinds import ecosystem_of
from ..languages import all_conventions
from ..paths import is_test
from .conventions import family_of

_PROSE = r"\.(md|markdown|rst|adoc)"
_PICTURE = r"\.(png|jpe?g|gif|svg|webp)"
_DOCUMENTATION = re.compile(
    rf"(^|/)(docs?|documentation|changelog\.d|changes|\.changeset|newsfragments)/"
    rf".*({_PROSE}|{_PICTURE}|\.txt|\.mdx)$|^[^/]+({_PROSE}|{_PICTURE})$"
    r"|(^|/)(readme|changelog|changes|history|news|licen[cs]e|copying|notice|authors|contributing"
    rf"|contributors|code_of_conduct|agents|claude)([-_.][\w-]+)?({_PROSE}|\.txt)$"
    r"|(^|/)(?-i:README|CHANGELOG|CHANGES|NEWS|LICEN[CS]E|COPYING|NOTICE|AUTHORS|CODEOWNERS)[^/.]*$",
    re.IGNORECASE,
)
# Settings of the forge, the editor and the documentation's host.
_NOT_FOR_TESTS = re.compile(
    r"^\.(github|gitlab|circleci|vscode|idea|devcontainer)/|^\.(gitignore|mailmap|editorconfig"
    r"|git-blame-ignore-revs|pre-commit-config\.yaml|(readthedocs|gitlab-ci|travis)\.ya?ml)$"
)
_SIDE = re.compile(
    r"((packages|crates|libs|modules)/([^/]+/)?)?"
    r"(examples?|samples?|demos?|playground|docs?|scripts|benchmarks?|benches)(?=/)",
    re.IGNORECASE,
)
_NEVER_RUN = re.compile(r"(^|/)(testdata|node_modules|vendor|third_party)/|\{\{")
_TEMPLATE = re.compile(
    r"(^|/)(templates?|views)/|\.(html?|jinja2?|j2|erb|haml|slim|twig|hbs|ejs|pug|njk|liquid|mako"
    r"|mustache|tmpl|tpl|jsp|ftl|cshtml|razor|xaml|storyboard|xib|astro|mdx|scala|groovy|pyx|mm?)$"
)
_NAMES_NO_CODE = re.compile(
    r"\.(po|pot|mo|svg|png|jpe?g|gif|ico|webp|pdf|woff2?|ttf|eot|otf|zip|gz|jar|whl|csv|tsv|css|map"
    r"|md|rst|adoc|snap|lock|sum|min\.js)$|[-.]lock\.\w+$|\.egg-info/|(^|/)node_modules/"
    r"|\.(xlf|xliff|arb)$|(^|/)(locales?|i18n|translations)/.*\.json$|(^|/)\.(yarn/|pnp\.)"
)
# What a test runner or a build reads before any test. Each family has a group of its name.
_SET_UP_NAME = re.compile(
    "|".join(
        f"(?P<{family}>{conventions.set_up_files})"
        for family, conventions in all_conventions().items()
        if conventions.set_up_files
    )
)


def is_documentation(path: str) -> bool:
    """Or a setting that no test run reads. Only code that names such a file reads it."""
    if family_of(path) or is_set_up(path):
        return False
    if _NOT_FOR_TESTS.search(path):
        return True
    found = _DOCUMENTATION.search(path)
    if found is None or "templates/" in path:
        return False
    return not is_test(path[: found.start() + 1])  # A README among test data is data.


def side_folder(path: str) -> str:
    """The folder of examples or the like that holds it. Such code is no part of the product."""
    found = _SIDE.match(path)
    return found[0] if found else ""


def is_product(path: str) -> bool:
    return bool(family_of(path)) and not is_test(path) and not side_folder(path)


def may_use(user: str, path: str) -> bool:
    """The product does not use its examples, whatever names they share."""
    return not side_folder(path) or bool(side_folder(user)) or is_test(user) or is_set_up(user)


def is_settings(path: str) -> bool:
    """Configuration of the product, as data or as code."""
    return not family_of(path) or re.search(r"(?i)settings|conf(ig|\b)", path) is not None


def is_mock(path: str) -> bool:
    return "/__mocks__/" in "/" + path


def is_never_run(path: str) -> bool:
    return _NEVER_RUN.search(path) is not None


def is_template(path: str) -> bool:
    """Or code in a language that has no graph. Any word in it may be a name."""
    return not family_of(path) and _TEMPLATE.search(path) is not None


def is_error_page(path: str) -> bool:
    """A framework renders it unasked."""
    return re.search(r"(^|/)[45]\d\d(_\w+)?\.\w+$", path) is not None


def may_name_code(path: str) -> bool:
    return not _NAMES_NO_CODE.search(path) and not is_documentation(path)


def is_set_up(path: str) -> bool:
    return bool(ecosystem_of(path) or set_up_family(path))


def set_up_family(path: str) -> str:
    found = _SET_UP_NAME.fullmatch(path.rpartition("/")[2])
    return (found.lastgroup or "") if found else ""
