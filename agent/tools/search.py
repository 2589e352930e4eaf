"""Text search, for the terminal and for models."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

from ...indexer.base.errors import UserError
from ...indexer.base.text import one_line, some_of

if TYPE_CHECKING:
    from ...indexer.git.grep import GrepResult
    from ...indexer.git.repository import Repository, Revision


def search(
    repository: "Repository",
    tree: str,
    pattern: str,
    globs: Sequence[str],
    *,
    fixed: bool,
    ignore_case: bool,
    limit: int | None,
) -> "GrepResult":
    """`tree` is one from `Repository.as_text`.

    A mistyped glob is an error: "no matches" would be taken for a fact about the code.
    """
    grep = partial(repository.grep, tree, globs=globs, converted=True)
    found = grep(pattern, fixed=fixed, ignore_case=ignore_case, limit=limit)
    if globs and not (found.total or found.unsearched or grep("^", limit=0).total):
        raise UserError(f"No file with text matches {', '.join(globs)}, so nothing was searched.")
    return found


def unsearched_notes(found: "GrepResult", revision: "Revision") -> list[str]:
    notes = []
    if names := some_of([one_line(path) for path in found.unsearched], 10):
        notes.append(
            f"Not searched, because the clone lacks their content and cannot fetch it: {names}."
        )
    if revision.left_out and not found.total:
        names = some_of([one_line(path) for path, _ in revision.left_out], 10)
        notes.append(f"Not searched until you `git add` them: {names}.")
    return notes
