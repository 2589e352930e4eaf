"""Whether a requirement holds its user back from a version. Only its upper limits matter."""

import re
from collections.abc import Iterable

Version = tuple[int, ...]
_NUMBERS = r"v?(\d{1,9}(?:\.\d{1,9})*)"
_LONGEST = 256  # characters of a requirement; the patterns below are not linear
_CLAUSE = r"(===?|<=|>=|!=|~=|~>|[=<>^~]|(?<=\s)-(?=\s))?\s*" + _NUMBERS + r"([\w.*+-]*)"
_INTERVAL = r"[\[(](?:[^,\])]*,)?\s*(?:" + _NUMBERS + r"[^\])]*)?([\])])\s*$"


def newest(tags: Iterable[str]) -> str:
    releases = [found[1] for tag in tags if (found := re.fullmatch(_NUMBERS, tag)) and "." in tag]
    return max(releases, key=_parsed, default="")


def holds_back(ecosystem: str, requirement: str, current: str) -> bool:
    """Whether everything that the requirement accepts is older than the current version."""
    found = re.match(_NUMBERS, current)
    if not found or len(requirement) > _LONGEST or not re.match(r"\s*[\[(=<>!^~v\d]", requirement):
        return False
    version = _parsed(found[1])
    if interval := re.search(_INTERVAL, requirement):
        operator = "<=" if interval[2] == "]" else "<"
        return bool(interval[1]) and _excludes(ecosystem, operator, interval[1], "", version)
    return all(
        any(
            _excludes(ecosystem, *clause, version=version) for clause in re.findall(_CLAUSE, option)
        )
        for option in re.split(r"\|+", re.sub(r"\S+\s+-\s", " - ", requirement))
    )


def _excludes(ecosystem: str, operator: str, numbers: str, rest: str, version: Version) -> bool:
    """Whether `version` is too new for one clause, such as `^1.2` or `1.4.*`."""
    limit = _parsed(numbers)
    if operator in (">", ">=", "!="):
        return False
    if operator == "<":
        return _padded(version) >= _padded(limit)
    # The other operators fix some leading numbers, and let the rest grow.
    if operator == "^" or (not operator and not rest and ecosystem == "cargo"):
        fixed = next((at for at, number in enumerate(limit) if number), len(limit) - 1) + 1
        fixed = min(fixed, 2) if ecosystem == "pub" else fixed  # There, ^0.0.3 takes 0.0.4.
    elif operator in ("~=", "~>") or (operator == "~" and ecosystem == "composer"):
        fixed = max(1, len(limit) - 1)
    elif operator == "~":
        fixed = min(2, len(limit))
    elif rest.startswith((".*", ".x", ".X", ".+")) or ecosystem in ("npm", "cargo"):
        fixed = len(limit)
    else:
        return _padded(version) > _padded(limit)
    return _padded(version)[:fixed] > limit[:fixed]


def _parsed(numbers: str) -> Version:
    return tuple(map(int, numbers.split(".")))


def _padded(version: Version) -> Version:
    return version + (0,) * (6 - len(version))
