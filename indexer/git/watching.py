"""Tell that a clone's working tree is as it was, without asking git to look at every file.

Invariant: it says so only if every folder that git looks into was watched all the while, nothing
was reported, and git's settings are the same. In any doubt, the caller has to ask git.
"""

import os
import threading
import time
from contextlib import suppress
from pathlib import Path

from ..base.errors import UserError
from ..base.inotify import Inotify
from .clone import Clone
from .mirror import Mirror
from .status import GitStatus

# No report tells of a write through a hard link in another folder, or through a memory map.
_TRUSTED_SECONDS = 60
_DECIDE_WHAT_IS_IGNORED = (b".gitignore", b"exclude", b"index")
_NOT_READ = (b"objects", b"logs", b"lfs")  # in a git folder


class WorktreeWatch:
    def __init__(self, clone: Clone, mirror: Mirror) -> None:
        self._clone, self._mirror = clone, mirror
        self._inotify: Inotify | None = None
        self._walk: threading.Thread | None = None
        self._is_covered = False  # all folders are watched
        self._surroundings: object = None
        self._trusted_until = 0.0
        with suppress(OSError):  # Only Linux has it.
            self._inotify = Inotify()

    def is_unchanged(self) -> bool:
        """Since the last call. After False, the caller must read the working tree anew."""
        if self.is_starting or not self._inotify:
            return False
        self._clone.reread_settings()
        surroundings, reports = self._read_surroundings(), self._inotify.reports()
        if (
            not self._is_covered
            or surroundings != self._surroundings
            or any(each.is_of_folders or each.name in _DECIDE_WHAT_IS_IGNORED for each in reports)
        ):
            self._surroundings, self._is_covered, self._trusted_until = surroundings, False, 0
            self._walk = threading.Thread(target=self._watch_all, args=[self._inotify], daemon=True)
            self._walk.start()
            return False
        if reports or time.monotonic() > self._trusted_until:
            self._trusted_until = time.monotonic() + _TRUSTED_SECONDS
            return False
        return True

    @property
    def is_starting(self) -> bool:
        """Folders are being found in the background."""
        return self._walk is not None and self._walk.is_alive()

    def close(self) -> None:
        if self._walk:
            self._walk.join()
        if self._inotify:
            self._inotify.close()
            self._inotify = None

    def _read_surroundings(self) -> object:
        """What decides git's answer from outside the watched folders."""
        clone = self._clone
        home = Path(os.environ.get("XDG_CONFIG_HOME") or "~/.config", "git")
        paths = [
            clone.setting("core.excludesfile") or home / "ignore",
            clone.setting("core.attributesfile") or home / "attributes",
        ]
        contents: list[bytes] = []
        for path in paths:
            with suppress(OSError):
                contents.append((clone.path / os.path.expanduser(path)).read_bytes())
        return clone.settings, contents, clone.path.stat().st_ino

    def _watch_all(self, inotify: Inotify) -> None:
        clone = self._clone
        try:
            ignored = self._ignored_folders()
            roots = {clone.path, clone.common_dir, clone.index.parent}
            for root in roots:
                _watch_below(inotify, os.fsencode(root), ignored)
            # The rules may have changed before their folder was watched.
            self._is_covered = ignored <= self._ignored_folders()
        except (OSError, UserError):
            self._inotify = None
            inotify.close()

    def _ignored_folders(self) -> set[bytes]:
        root = os.fsencode(self._clone.path)
        found = GitStatus(self._clone, self._mirror, ignored=True).ignored()
        return {os.path.join(root, path[:-1]) for path in found if path.endswith(b"/")}


def _is_in_git(folder: bytes) -> bool:
    return b".git" in folder.split(b"/")


def _watch_below(inotify: Inotify, root: bytes, ignored: set[bytes]) -> None:
    folders = [root]
    for folder in folders:  # It grows.
        with suppress(FileNotFoundError, NotADirectoryError):  # Its parent reports that.
            inotify.watch(folder)  # First, so that what the listing lacks is reported.
            with os.scandir(folder) as listing:
                entries = {entry.name: entry for entry in listing}
            is_git_dir = entries.keys() >= {b"HEAD", b"config", b"refs"} and _is_in_git(folder)
            folders += [
                entry.path
                for name, entry in entries.items()
                if entry.is_dir(follow_symlinks=False) and entry.path not in ignored
                if not (is_git_dir and name in _NOT_READ)
            ]
