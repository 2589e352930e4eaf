"""Ask git how a clone's index and files differ from HEAD.

Invariant: nothing is written into the clone. Git compares the files with a private copy of the
index, which it may refresh, so a file that was only touched is read once and not on every run.
"""

import os
import re
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from .clone import Clone
from .mirror import SUBMODULE, Mirror, TreeItem, write_whole
from .process import DEADLINE, Git, GitError, records

_DEBUG_RECORD = rb"(?m)^(\S) ([^\0]+)\0 +ctime: (\S+)\n +mtime: (\S+)\n.*\n.*\n +size: (\d+)"


class PathChange(NamedTuple):
    """A path whose index entry or file differs from HEAD."""

    path: bytes
    staged: TreeItem | None
    disk_mode: int  # 0 if the file is gone
    edited: bool  # the file differs from the index
    conflict: bool = False


class IndexEntry(NamedTuple):
    """A file as it was on the disk when git last found it equal to the index."""

    path: bytes
    size: int
    modified_ns: int
    changed_ns: int
    overlooked: bool  # marked --assume-unchanged or --skip-worktree


class GitStatus:
    """A `git status` that runs while the caller does something else."""

    def __init__(
        self, clone: Clone, mirror: Mirror, untracked: bool = True, ignored: bool = False
    ) -> None:
        self.clone, self.mirror, self._untracked = clone, mirror, untracked
        self._ignored = ["--ignored=matching"] if ignored else []
        self._start()

    def result(self) -> tuple[str, list[PathChange], list[bytes]]:
        """HEAD, the tracked paths that differ from it, and the untracked files."""
        lines = self._lines()
        return (
            lines[0].removeprefix(b"# branch.oid ").removeprefix(b"(initial)").decode(),
            [_change(line) for line in lines if line[:1] in b"1u"],
            [line[2:] for line in lines if line.startswith(b"?")],
        )

    def ignored(self) -> list[bytes]:
        """What a pattern ignores, if that was asked for. A folder ends with a slash."""
        return [line[2:] for line in self._lines() if line.startswith(b"!")]

    def _lines(self, tries: int = 2) -> list[bytes]:
        try:
            lines = records(self._child.output())
            if self._index and not self._index.exists():  # Another process saw a newer index.
                raise GitError("status", "the index keeps changing")
        except GitError:
            if not self._index or not tries:
                raise
            self._index.unlink(missing_ok=True)  # The copy may be damaged.
            self._start()
            return self._lines(tries - 1)
        return lines

    def close(self) -> None:
        self._child.close()

    def _start(self) -> None:
        clone, mirror = self.clone, self.mirror
        self._index = index = _private_index(clone, mirror)
        cached = str(bool(index) and _folder_times_work(clone))
        git = unfiltered(clone).using(
            # With these two, git lists again only the folders that changed since the last run.
            [("core.untrackedCache", cached), ("status.showUntrackedFiles", "all")],
            GIT_INDEX_FILE=str(index or clone.index),
            GIT_OPTIONAL_LOCKS="1" if index else "0",
            # A sparse index writes trees as it is folded and unfolded.
            GIT_OBJECT_DIRECTORY=str(mirror.path / "objects"),
        )
        self._child = git.start(
            *("status", "--porcelain=v2", "-z", "--branch", "--no-ahead-behind", "--no-renames"),
            *("--ignore-submodules=dirty", "-uall" if self._untracked else "-uno", *self._ignored),
        )
        mirror.objects.start()


def unfiltered(clone: Clone) -> Git:
    off = (("clean", ""), ("process", ""), ("required", "false"))
    filters = [(f"filter.{name}.{key}", value) for name in clone.filters for key, value in off]
    plain = [(f"core.{key}", "false") for key in ("safecrlf", "splitIndex", "ignoreStat")]
    return clone.git.using([*filters, *plain])


def recorded(clone: Clone) -> list[IndexEntry]:
    """What the user's index says of each file. A refresh of our copy may have blurred that."""
    git = clone.git.using(GIT_INDEX_FILE=str(clone.index))
    listing = git.run("ls-files", "-z", "-v", "--debug")
    entries = []
    for tag, path, changed, modified, size in re.findall(_DEBUG_RECORD, listing):
        overlooked = tag.islower() or tag == b"S"
        entries.append(
            IndexEntry(path, int(size), _nanoseconds(modified), _nanoseconds(changed), overlooked)
        )
    return entries


def _nanoseconds(time_in_index: bytes) -> int:
    seconds, _, nanoseconds = time_in_index.partition(b":")
    return int(seconds) * 10**9 + int(nanoseconds)


def _folder_times_work(clone: Clone) -> bool:
    """Whether a new file changes its folder's time here. Git's last new index should have."""
    lag = clone.index.stat().st_mtime - clone.index.parent.stat().st_mtime
    return lag < 2 and clone.is_on("core.untrackedcache", True)


def _change(line: bytes) -> PathChange:
    if conflict := line.startswith(b"u"):
        _, state, _, _, mode, _, disk_mode, _, oid, _, path = line.split(b" ", 10)
    else:
        _, state, _, _, mode, disk_mode, _, oid, path = line.split(b" ", 8)
    staged = (int(mode, 8), bytes.fromhex(oid.decode())) if int(mode, 8) else None
    edited = not state.endswith(b".")
    if int(disk_mode, 8) == SUBMODULE and not (staged and staged[0] == SUBMODULE):
        disk_mode = b"0"  # A repository has taken the file's place.
    return PathChange(path, staged, int(disk_mode, 8), edited, conflict)


def _private_index(clone: Clone, mirror: Mirror) -> Path | None:
    try:
        source = clone.index.open("rb")
    except FileNotFoundError:
        return None
    with source:
        found = os.fstat(source.fileno())
        worktree = f"index-{clone.index.parent.stat().st_ino}-"
        copy = mirror.path / f"{worktree}{found.st_ino}-{found.st_size}-{found.st_ctime_ns}"
        if not copy.exists():
            for old in mirror.path.glob(f"{worktree}*"):
                if not old.name.startswith(copy.name):
                    old.unlink(missing_ok=True)
            # Git rereads any file that is as new as the index, so the copy must be no newer.
            write_whole(copy, source.read(), found.st_mtime_ns)
    with suppress(FileNotFoundError):  # A killed git's lock would stop all refreshing.
        if time.time() - os.stat(f"{copy}.lock").st_mtime > DEADLINE:
            os.unlink(f"{copy}.lock")
    return copy
