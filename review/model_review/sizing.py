"""How large and how risky a change is, and what that calls for."""

from bisect import bisect_left
from collections.abc import Iterator
from typing import NamedTuple, get_args

from ...graph.paths import is_test
from ...indexer.base.patterns import matcher
from ...indexer.base.text import plural, some_of
from ...indexer.file_kinds import is_code
from ..files import ChangedFile, is_prose
from ..gathering.gather import ReviewInput
from ..report import Size
from ..settings import ReviewOptions, RiskCategory
from .subjects import SUBJECT_NAMES, lenses_for

_MAX_LINES = (10, 100, 400, 1500)  # of xs, s, m and l
_MAX_FILES = (2, 6, 15, 40)
WIDE, VERY_WIDE = 20, 100  # uses of one changed symbol outside the diff

_AUTH = (
    "auth auth.* auth_* *_auth.* authn* authz* *authenticat* *authori[sz]* *oauth* *login* "
    "*password* *permission* *crypto* *secret* security/"
)
_MONEY = "*payment* *billing* *invoice* *refund* *pricing*"
_DATA = "migrations/ migrate/ *.sql *.proto schema.*"
_DEPLOYMENT = ".github/workflows/ .gitea/workflows/ .gitlab-ci.yml dockerfile* *.tf"
RISKS = {
    "auth": RiskCategory(tuple(_AUTH.split()), lens="security", strong=True),
    "money": RiskCategory(tuple(_MONEY.split()), lens="correctness", strong=True),
    "data": RiskCategory(tuple(_DATA.split()), lens="side-effects"),
    "deployment": RiskCategory(tuple(_DEPLOYMENT.split()), lens="security"),
}


class Escalation(NamedTuple):
    """A reason to add lenses to a review, or to use the `strong` model."""

    cause: str
    lenses: tuple[str, ...]
    paths: frozenset[str] | None = None  # None for the whole change
    strong: bool = False


def changed_lines(files: list[ChangedFile]) -> int:
    return sum(file.added + file.removed for file in files)


def size_of(files: list[ChangedFile]) -> Size:
    by_lines = bisect_left(_MAX_LINES, changed_lines(files))
    by_files = bisect_left(_MAX_FILES, len(files))
    # A rename that touches one line in each of many files is not a large change.
    return get_args(Size)[max(by_lines, min(by_files, by_lines + 1))]


def escalations(
    inputs: ReviewInput, files: list[ChangedFile], options: ReviewOptions
) -> Iterator[Escalation]:
    if (size := size_of(files)) in ("l", "xl"):
        yield Escalation(
            f"The change is {size}", ("side-effects", "error-handling"), None, size == "xl"
        )
    subjects = _subjects(inputs, files)
    yield from _risks(files, options, subjects)
    for lens in dict.fromkeys(lens for found in subjects.values() for lens in found):
        touched = [path for path, found in subjects.items() if lens in found]
        cause = f"The changed code in {some_of(touched, 1)} is about {SUBJECT_NAMES[lens]}"
        yield Escalation(cause, (lens,), frozenset(touched))
    paths = {path for file in files for path in (file.path, file.old_path)}
    symbols = [each for each in inputs.impact.symbols if each.symbol.path in paths]
    widest = max(symbols, key=lambda each: each.total_callers, default=None)
    if widest and widest.total_callers >= WIDE:
        cause = f"{widest.symbol.symbol} has {plural(widest.total_callers, 'use')} outside the diff"
        yield Escalation(cause, ("side-effects",), None, widest.total_callers >= VERY_WIDE)
    if inputs.context.of("issues"):
        yield Escalation("The pull request links an issue", ("acceptance-criteria",))


def _subjects(inputs: ReviewInput, files: list[ChangedFile]) -> dict[str, list[str]]:
    """For each changed file of the product's code, the lenses that its new or lost lines need."""
    paths = {file.path for file in files if is_code(file.path) and not is_test(file.path)}
    return {diff.path: lenses_for(diff) for diff in inputs.diffs if diff.path in paths}


def _is_about_other(lenses: list[str], lens: str) -> bool:
    return lens in SUBJECT_NAMES and bool(lenses) and lens not in lenses


def _risks(
    files: list[ChangedFile], options: ReviewOptions, subjects: dict[str, list[str]]
) -> Iterator[Escalation]:
    for name, risk in (RISKS | options.risks).items():
        matches = matcher(risk.paths, f"review.risks.{name}")
        touched = [
            file.path
            for file in files
            if any(matches(p) or matches(p.lower()) for p in (file.path, file.old_path))
        ]
        if name not in options.risks:
            # Our patterns only guess from a path. A lock in `auth/` is about concurrency.
            touched = [
                path
                for path in touched
                if not is_prose(path) and not _is_about_other(subjects.get(path, []), risk.lens)
            ]
        if touched:
            cause = f"Risk `{name}` covers {some_of(touched, 1)}"
            lenses = (risk.lens,) if risk.lens else ()
            yield Escalation(cause, lenses, frozenset(touched), risk.strong)
