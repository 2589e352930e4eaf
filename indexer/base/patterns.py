"""Gitignore patterns, as users write them in settings and rules."""

import re
from collections.abc import Callable, Sequence

from .errors import UserError


def matcher(patterns: Sequence[str], origin: str) -> Callable[[str], bool]:
    if not patterns:
        return lambda _: False
    from pathspec import GitIgnoreSpec

    try:
        return GitIgnoreSpec.from_lines(map(tidied, patterns)).match_file
    except (ValueError, re.error) as error:
        raise UserError(f"{origin}: {error}. Write the pattern as in a .gitignore.") from error


def tidied(pattern: str) -> str:
    """As written, a pattern that starts with a blank or with `./` would match nothing."""
    return re.sub(r"^(!?)\./", r"\1/", pattern.strip())


def pattern_for(path: str) -> str:
    """A pattern that matches this path from the root."""
    return "/" + re.sub(r"[\s*\[\]\\]", "?", path)
