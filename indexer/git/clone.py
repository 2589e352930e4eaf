"""A repository on this machine that belongs to the user.

Invariant: it is only read. No hook, filter or file monitor that it names is run, and a partial
clone is not allowed to fetch.
"""

import os
from pathlib import Path

from ..base.errors import UserError
from .process import OFFLINE, Git, GitError, Setting, records

_LOCATION = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")
_NETWORK_KEYS = ("credential.", "http.", "url.", "ssh.", "core.sshcommand")


class Clone:
    def __init__(self, path: Path | None) -> None:
        """Find the repository that holds `path`, or the one we are in."""
        plain = Git.for_user(path and str(path)).using(**OFFLINE)
        # In a hook these name the repository, and the index that is about to be committed.
        located = {} if path else {key: os.environ[key] for key in _LOCATION if key in os.environ}
        git = plain.using(**located)
        with git.start("config", "--list", "--show-scope", "-z") as listing:
            try:
                found = git.run(
                    *("rev-parse", "--path-format=absolute", "--git-dir", "--git-common-dir"),
                    *("--git-path", "index", "--show-object-format", "--is-inside-work-tree"),
                    "--show-cdup",
                )
            except GitError as error:
                if "not a git repository" not in error.detail:
                    raise
                raise UserError(
                    f"{path or 'This folder'} is not in a git repository. Run `git init` there, "
                    "or name a repository: a path, owner/repo or a git URL."
                ) from None
            parts = [os.fsdecode(part) for part in records(listing.output())]
        if found.startswith(b"--path-format"):
            raise UserError("This git is too old. Install git 2.31 or newer.")
        git_dir, common, index, self.object_format, inside, up, *_ = os.fsdecode(found).split("\n")
        self.common_dir = Path(common)
        self.index = Path(index)
        self.bare = inside != "true"
        self.path = Path(git_dir) if self.bare else ((path or Path()).resolve() / up).resolve()
        self.git = Git(plain.env, str(self.path)).using(GIT_DIR=git_dir)
        if not self.bare:
            self.git = self.git.using(GIT_WORK_TREE=str(self.path))
        settings = [(key, value) for key, _, value in (p.partition("\n") for p in parts[1::2])]
        self.config = dict(settings)
        # What this clone adds to the user's way of reaching a remote, such as a CI job's token.
        self.network_settings: list[Setting] = [
            (key, value)
            for scope, (key, value) in zip(parts[::2], settings, strict=True)
            if scope in ("local", "worktree") and key.startswith(_NETWORK_KEYS) and value
        ]

    @property
    def main_path(self) -> Path:
        """The same for all linked worktrees."""
        if self.common_dir.name == ".git":
            return self.common_dir.parent
        return self.common_dir if self.config.get("core.bare") == "true" else self.path

    @property
    def remote(self) -> str | None:
        """`origin`, or else the first remote."""
        names = self._subsections("remote", "url")
        return "origin" if "origin" in names else next(iter(names), None)

    @property
    def filters(self) -> set[str]:
        return {*self._subsections("filter", "clean"), *self._subsections("filter", "process")}

    @property
    def partial(self) -> bool:
        return "extensions.partialclone" in self.config or any(
            self._subsections("remote", "promisor")
        )

    @property
    def shallow(self) -> bool:
        return (self.common_dir / "shallow").exists()

    def commit_named(self, ref: str) -> str | None:
        """Like `git switch`, this also finds a branch that only the remote has."""
        if found := self.git.commit_named(ref):
            return found
        return self.remote and self.git.commit_named(f"refs/remotes/{self.remote}/{ref}")

    def default_branch(self) -> str | None:
        """The remote's copy comes first: it is what a pull request would be compared with."""
        names = [self.config.get("init.defaultbranch", "main"), "main", "master", "trunk"]
        refs = [f"refs/remotes/{self.remote}/{name}" for name in ["HEAD", *names]]
        refs += [f"refs/heads/{name}" for name in names]
        if self.bare and (head := self.git.ask("symbolic-ref", "--quiet", "HEAD")):
            refs.insert(0, head)
        listed = self.git.ask("for-each-ref", "--format=%(refname) %(symref)", *refs) or ""
        targets = {line.split()[0]: line.split()[-1] for line in listed.splitlines()}
        return next((targets[ref].split("/", 2)[2] for ref in refs if ref in targets), None)

    def current_branch(self) -> str | None:
        return self.git.ask("branch", "--show-current") or None

    def _subsections(self, section: str, name: str) -> list[str]:
        start, end = f"{section}.", f".{name}"
        keys = (key for key in self.config if key.startswith(start) and key.endswith(end))
        return [key[len(start) : -len(end)] for key in keys]
