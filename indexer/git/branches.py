"""Which branch of a clone other branches are compared with.

Invariant: the current branch is the answer only if something shows it to be the default one.
Compared with itself, any branch looks unchanged.
"""

from collections.abc import Callable
from pathlib import Path

from ..base.errors import UserError
from .clone import Clone

_MAIN = ("main", "master", "trunk")
_DEVELOPMENT = ("develop", "development", "dev")  # the default in some projects, and not in others


def default_branch(
    clone: Clone, remote_head: Callable[[], str | None], remote_has: Callable[[str], bool]
) -> str:
    """The two functions ask the remote, and are called only if the clone's refs cannot tell."""
    current, known = clone.current_branch(), clone.known_branches()
    if clone.bare and current:
        return current
    main = (clone.setting("init.defaultbranch") or "main", *_MAIN)
    usual = dict.fromkeys((*main, *_DEVELOPMENT))

    def spelled(name: str) -> str:
        """The remote's copy comes first: it is what a pull request would be compared with."""
        return known.get(name, f"{clone.remote}/{name}")

    def is_believed(head: str) -> bool:
        """The HEAD of somebody's clone is only the branch that is checked out there."""
        return head != current or head in usual or not _remote_is_a_clone(clone)

    if (head := clone.remote_head()) and is_believed(head):
        return spelled(head)
    likely = [name for name in usual if name in known]
    if likely and all(name in main for name in likely):
        return min(map(spelled, likely), key=lambda ref: not ref.startswith(f"{clone.remote}/"))
    if not head and (head := remote_head()) and is_believed(head):
        return spelled(head)
    if likely and current == likely[0]:
        return spelled(likely[0])
    if others := [spelled(name) for name in likely if name != current]:
        return min(others, key=clone.commits_since)
    if head and (name := next(filter(remote_has, usual), None)):
        return spelled(name)
    sees_all = not clone.remote or (head and not clone.single_branch)
    if current and sees_all and set(known) <= {current, "HEAD"}:  # There is no other branch.
        return spelled(current) if known else current
    raise UserError(
        f"Cannot tell which branch {current or 'this commit'} is based on. Pass `--base BRANCH`, "
        "or `--base HEAD` for the uncommitted edits alone. To be asked no more, run "
        "`git config init.defaultBranch BRANCH`."
    )


def _remote_is_a_clone(clone: Clone) -> bool:
    path = Path(clone.main_path, clone.remote_url.removeprefix("file://"))
    return (path / ".git").exists() or path.name == ".git"
