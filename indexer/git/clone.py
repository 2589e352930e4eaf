"""A repository on this machine that belongs to the user.

Invariant: it is only read. No hook, filter or file monitor that it names is run, and a partial
clone is not allowed to fetch.
"""

import os
from collections.abc import Iterable
from pathlib import Path

from ..base.errors import UserError
from ..base.text import decode
from . import hook_environment
from .mirror import read_if_there
from .process import LEAST_VERSION, LIST_SETTINGS, OFFLINE, Git, GitError, listed_settings


class NotInRepository(UserError):
    """No git repository holds the folder."""


class Clone:
    def __init__(self, path: Path | None) -> None:
        """Find the repository that holds `path`, or the one we are in."""
        plain = Git.for_user(path and str(path)).using(**OFFLINE)
        git = plain if path else plain.using(**hook_environment.location(plain))
        with git.start(*LIST_SETTINGS) as listing:
            git_dir, common, index, self.object_format, inside, up = _layout(git, path)
            settings = listing.output()
        self._git_dir, self.common_dir = Path(git_dir), Path(common)
        self.bare = inside != "true"
        self.path = self._git_dir if self.bare else ((path or Path()).resolve() / up).resolve()
        self.index = hook_environment.index_in_use(self.path, self._git_dir) or Path(index)
        tree = {} if self.bare else {"GIT_WORK_TREE": str(self.path)}
        self._plain = Git(plain.env, str(self.path)).using(GIT_DIR=git_dir, **tree)
        self._adopt(settings)

    def reread_settings(self) -> None:
        """A filter or hook is turned off by its name, so one that was added since would run."""
        self._adopt(self._plain.run(*LIST_SETTINGS))

    def _adopt(self, settings: bytes) -> None:
        self.settings = listed_settings(settings)
        self._config = dict(self.settings)
        # Since git 2.54 a hook may be named in the config, where core.hooksPath has no say.
        names = self._having("hook", "command")
        self.git = self._plain.using([(f"hook.{name}.enabled", "false") for name in names])

    def setting(self, key: str) -> str | None:
        return self._config.get(key)

    def is_on(self, key: str, default: bool) -> bool:
        value = self._config.get(key, str(default))
        return value.lower() not in ("false", "no", "off", "0", "")

    @property
    def main_path(self) -> Path:
        """The same for all linked worktrees."""
        if self.common_dir.name == ".git":
            return self.common_dir.parent
        return self.common_dir if self.is_on("core.bare", False) else self.path

    @property
    def remote(self) -> str | None:
        """`origin`, or else the first remote."""
        names = self._having("remote", "url")
        return "origin" if "origin" in names else next(iter(names), None)

    @property
    def remote_url(self) -> str:
        """The one that git fetches from: the first, with a short form such as `gh:` spelled out."""
        wanted = f"remote.{self.remote}.url"
        url = next((value for key, value in self.settings if key == wanted), "")
        if "." in url.partition(":")[0] or "://" in url:
            return url  # It names a host. A rewrite would only say how to get there.
        rewrites = [
            (len(short), key[len("url.") : -len(".insteadof")] + url.removeprefix(short))
            for key, short in self.settings
            if key.startswith("url.") and key.endswith(".insteadof") and url.startswith(short)
        ]
        return max(rewrites)[1] if url and rewrites else url

    @property
    def filters(self) -> set[str]:
        return {*self._having("filter", "clean"), *self._having("filter", "process")}

    @property
    def partial(self) -> bool:
        return "extensions.partialclone" in self._config or any(self._having("remote", "promisor"))

    @property
    def shallow(self) -> bool:
        return (self.common_dir / "shallow").exists()

    @property
    def single_branch(self) -> bool:
        """Whether `git fetch` leaves out some of the remote's branches."""
        wanted = f"remote.{self.remote}.fetch"
        refspecs = [value for key, value in self.settings if key == wanted]
        return bool(refspecs) and not any("refs/heads/*" in each for each in refspecs)

    @property
    def merging(self) -> list[str]:
        """The commits that an unfinished merge is bringing in."""
        return read_if_there(self._git_dir / "MERGE_HEAD").decode().split()

    def commit_named(self, ref: str) -> str | None:
        """Like `git switch`, this also finds a branch that only the remote has."""
        if found := self.git.commit_named(ref):
            return found
        return self.remote and self.git.commit_named(f"refs/remotes/{self.remote}/{ref}")

    def remote_head(self) -> str | None:
        """The branch that the remote's HEAD named when the clone last noted it."""
        if not self.remote:
            return None
        prefix = f"refs/remotes/{self.remote}/"
        targets = self._refs("%(symref)", prefix + "HEAD")
        return targets[0].removeprefix(prefix) if targets else None

    def known_branches(self) -> dict[str, str]:
        """Each name with the remote's copy of that branch, or else the local one."""
        own = {name: name for name in self._refs("%(refname:lstrip=2)", "refs/heads")}
        if not self.remote:
            return own
        copies = self._refs("%(refname:lstrip=2)", f"refs/remotes/{self.remote}")
        return own | {copy.removeprefix(f"{self.remote}/"): copy for copy in copies}

    def commits_since(self, branch: str) -> int:
        return int(self.git.ask("rev-list", "--count", "HEAD", f"^{branch}", "--") or 0)

    def current_branch(self) -> str | None:
        return self.git.ask("branch", "--show-current") or None

    def branches(self) -> list[str]:
        return self._refs("%(refname:lstrip=2)", "--sort=-committerdate", "refs/heads")

    def subjects(self, commits: Iterable[str]) -> dict[str, str]:
        """The subject of each of these commits that the clone still has, by its full id."""
        options = ("--no-walk", "--ignore-missing", "--format=%H %s")
        listed = self.git.run("rev-list", *options, "--stdin", stdin="\n".join(commits).encode())
        # Git prints a line "commit ID" before each of ours.
        lines = [line.partition(" ") for line in decode(listed).split("\n")[1::2]]
        return {commit: subject for commit, _space, subject in lines}

    def tags(self) -> list[str]:
        return self._refs("%(refname:lstrip=2)", "refs/tags")

    def _refs(self, fields: str, *wanted: str) -> list[str]:
        # A name may hold any white space but ASCII's, so `split()` and `splitlines()` would cut it.
        listed = self.git.run("for-each-ref", f"--format={fields}", *wanted)
        return os.fsdecode(listed).split("\n")[:-1]

    def _having(self, section: str, name: str) -> list[str]:
        """Each X for which `section.X.name` has a value."""
        start, end = f"{section}.", f".{name}"
        keys = (key for key in self._config if key.startswith(start) and key.endswith(end))
        return [key[len(start) : -len(end)] for key in keys if self._config[key]]


def _layout(git: Git, path: Path | None) -> list[str]:
    try:
        found = git.run(
            *("rev-parse", "--path-format=absolute", "--git-dir", "--git-common-dir"),
            *("--git-path", "index", "--show-object-format", "--is-inside-work-tree"),
            "--show-cdup",
        )
    except GitError as error:
        if "not a git repository" not in error.detail.lower():
            raise
        raise NotInRepository(
            f"{path or 'This folder'} is not in a git repository. Run `git init` there, "
            "or name a repository: a path, owner/repo or a git URL."
        ) from None
    lines = os.fsdecode(found).split("\n")[:6]
    if lines[0].startswith("--"):  # It prints the options that it does not know.
        raise UserError(f"This git is too old. Install git {LEAST_VERSION} or newer.")
    if lines[4] not in ("true", "false"):
        raise UserError("The path of this repository holds a line break. Rename that folder.")
    return lines
