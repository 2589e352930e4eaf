"""Text search, for the terminal and for models."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from ...indexer.base.errors import UserError

if TYPE_CHECKING:
    from ...indexer.git.repository import Repository
    from ...indexer.git.search import Matches


def search(
    repository: "Repository",
    tree: str,
    pattern: str,
    globs: Sequence[str],
    *,
    fixed: bool,
    ignore_case: bool,
    limit: int | None,
) -> "Matches":
    """A mistyped glob is an error: "no matches" would be taken for a fact about the code."""
    found = repository.grep(
        tree, pattern, fixed=fixed, ignore_case=ignore_case, globs=globs, limit=limit
    )
    if globs and not found.total and not repository.grep(tree, "^", globs=globs, limit=0).total:
        raise UserError(f"No file with text matches {', '.join(globs)}, so nothing was searched.")
    return found
