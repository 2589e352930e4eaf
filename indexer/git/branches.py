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
    branches = _Branches(clone)
    if clone.bare and branches.current:
        return branches.current
    head = clone.remote_head()
    if found := branches.named_by(head) or (not head and branches.plainly_main()):
        return found
    noted, head = head, remote_head()
    if found := branches.named_by(head, is_confirmed=True) or branches.nearest_usual():
        return found
    head = head or noted
    if head and (name := next(filter(remote_has, branches.usual), None)):
        return branches.spelled(name)
    if head and not _remote_is_a_clone(clone):
        return branches.spelled(head)
    if found := branches.only_one(head):
        return found
    raise UserError(
        f"Cannot tell which branch {branches.current or 'this commit'} is based on. Pass "
        "`--base BRANCH`, or `--base HEAD` for the uncommitted edits alone. To be asked no more, "
        "run `git config init.defaultBranch BRANCH`."
    )


class _Branches:
    """Each kind of evidence gives a name that `Repository.revision` takes, or None."""

    def __init__(self, clone: Clone) -> None:
        self._clone, self._known = clone, clone.known_branches()
        self.current = clone.current_branch()
        self._main = (clone.setting("init.defaultbranch") or "main", *_MAIN)
        self.usual = list(dict.fromkeys((*self._main, *_DEVELOPMENT)))
        self._likely = [name for name in self.usual if name in self._known]

    def spelled(self, name: str) -> str:
        """The remote's copy comes first: it is what a pull request would be compared with."""
        return self._known.get(name, f"{self._clone.remote}/{name}")

    def named_by(self, head: str | None, is_confirmed: bool = False) -> str | None:
        """That the current branch is the default is believed only from a server, asked just now.

        A clone's `origin/HEAD` may be stale, and the HEAD of a repository on this disk may be only
        the branch that was checked out when it was made.
        """
        is_doubtful = head == self.current and head not in self.usual
        if not head or (is_doubtful and not (is_confirmed and _remote_is_a_server(self._clone))):
            return None
        return self.spelled(head)

    def plainly_main(self) -> str | None:
        if self._clone.single_branch or any(name not in self._main for name in self._likely):
            return None
        copies = [name for name in self._likely if self.spelled(name) != name]
        return next(map(self.spelled, copies or self._likely), None)

    def nearest_usual(self) -> str | None:
        if self._likely and self._likely[0] == self.current:
            return self.spelled(self._likely[0])
        others = [self.spelled(name) for name in self._likely if name != self.current]
        return min(others, key=self._clone.commits_since, default=None)

    def only_one(self, head: str | None) -> str | None:
        """The current branch, if it is known that there is no other."""
        sees_all = not self._clone.remote or (head and not self._clone.single_branch)
        if self.current and sees_all and set(self._known) <= {self.current, "HEAD"}:
            return self._known.get(self.current, self.current)
        return None


def _remote_path(clone: Clone) -> Path:
    return Path(clone.main_path, clone.remote_url.removeprefix("file://"))


def _remote_is_a_server(clone: Clone) -> bool:
    return not _remote_path(clone).exists()


def _remote_is_a_clone(clone: Clone) -> bool:
    path = _remote_path(clone)
    return (path / ".git").exists() or path.name == ".git"
