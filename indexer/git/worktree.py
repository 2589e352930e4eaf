"""Find a clone's uncommitted work, and store it in the mirror as edits to HEAD.

Invariant: nothing is written into the clone. Git compares the files with a private copy of the
index, which it may refresh, so a file that was only touched is read once and not on every run.
"""

import os
import re
import stat
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ..base.errors import UserError
from ..base.folders import cache_home
from .clone import Clone
from .mirror import FILE, SUBMODULE, SYMLINK, Mirror, Node, draft_beside, is_file, write_whole
from .process import DEADLINE, Git, GitError, path_text, records

UNTRACKED_CAP = 10 << 20  # bytes; a larger untracked file is data, and would be read on every run

_SECRET = rb"""(?ix) (^|/) (
    \.env (rc | [._-] (?!example|sample|template|dist) (?![^/]*\.(py|[cm]?[jt]s)$) [^/]*)?
  | [^/]*\. (env | pem | key | p8 | p12 | pfx | jks | keystore | ppk | kdbx | ovpn | secrets?
             | tfvars(\.json)? | tfstate(\.backup)? | kubeconfig)
  | id_(rsa|dsa|ecdsa|ed25519) [^/.]*
  | [._]netrc | \.(npmrc | pypirc | pgpass | htpasswd | git-credentials | dockercfg | dev\.vars)
  | kubeconfig | auth\.json
  | ([^/]*[._-])? (secrets? | credentials? | passwords? | token | api[_-]?keys?
                  | service[_-]?account)
        (([._-][^/]*)? \.(json | ya?ml | toml | ini | txt | cfg | conf | properties | xml | csv))?
  | \.(ssh | aws | gnupg | kube | secrets?) / .*
) $"""


class Work(NamedTuple):
    commit: str  # "" before the first commit
    edits: dict[bytes, Node | None]
    left_out: dict[str, str]  # path -> reason


class _Change(NamedTuple):
    """A path whose index entry or file differs from HEAD."""

    path: bytes
    staged: Node | None
    disk_mode: int  # 0 if the file is gone
    edited: bool  # the file differs from the index
    conflict: bool = False


class Status:
    """A `git status` that runs while the caller does something else."""

    def __init__(self, clone: Clone, mirror: Mirror, untracked: bool = True) -> None:
        self.clone, self.mirror, self._untracked = clone, mirror, untracked
        self._start()

    def result(self, tries: int = 2) -> tuple[str, list[_Change], list[bytes]]:
        """HEAD, the tracked paths that differ from it, and the untracked files."""
        try:
            lines = records(self._child.output())
            if self._index and not self._index.exists():  # Another process saw a newer index.
                raise GitError("status", "the index keeps changing")
        except GitError:
            if not self._index or not tries:
                raise
            self._index.unlink(missing_ok=True)  # The copy may be damaged.
            self._start()
            return self.result(tries - 1)
        return (
            lines[0].removeprefix(b"# branch.oid ").removeprefix(b"(initial)").decode(),
            [_change(line) for line in lines if line[:1] in b"1u"],
            [line[2:] for line in lines if line.startswith(b"?")],
        )

    def close(self) -> None:
        self._child.close()

    def _start(self) -> None:
        clone, mirror = self.clone, self.mirror
        self._index = index = _private_index(clone, mirror)
        cached = str(bool(index) and _folder_times_work(clone))
        git = _unfiltered(clone).using(
            # With these two, git lists again only the folders that changed since the last run.
            [("core.untrackedCache", cached), ("status.showUntrackedFiles", "all")],
            GIT_INDEX_FILE=str(index or clone.index),
            GIT_OPTIONAL_LOCKS="1" if index else "0",
            # A sparse index writes trees as it is folded and unfolded.
            GIT_OBJECT_DIRECTORY=str(mirror.path / "objects"),
        )
        self._child = git.start(
            *("status", "--porcelain=v2", "-z", "--branch", "--no-ahead-behind", "--no-renames"),
            *("--ignore-submodules=dirty", "-uall" if self._untracked else "-uno"),
        )
        mirror.objects.start()


def staged_work(clone: Clone, mirror: Mirror) -> Work:
    commit, changes, _ = Status(clone, mirror, untracked=False).result()
    if conflicts := [path_text(change.path) for change in changes if change.conflict]:
        raise UserError(
            f"{conflicts[0]} has a merge conflict, so nothing is staged for it. "
            "Resolve the conflict and `git add` the file, or use the working tree."
        )
    return Work(commit, {change.path: change.staged for change in changes}, {})


def uncommitted_work(status: Status) -> Work:
    clone, mirror = status.clone, status.mirror
    commit, changes, untracked = status.result()
    work = Work(commit, {}, {})
    root = _prefix(clone.path)
    cache = _prefix(cache_home().resolve()) if untracked else b""  # It may lie in the working tree.
    for path in untracked:
        if (root + path).startswith(cache):
            continue
        with suppress(FileNotFoundError):
            found = os.lstat(root + path)
            if reason := _reason_to_leave_out(path, found):
                work.left_out[path_text(path)] = reason
            else:
                changes.append(_Change(path, None, _mode(clone, found), edited=True))
    files = []
    for change in changes:
        work.edits[change.path] = None if change.edited and not change.disk_mode else change.staged
        if change.edited and change.disk_mode == SYMLINK:
            target = _link_target(root + change.path)
            work.edits[change.path] = (SYMLINK, mirror.write(b"blob", target))
        elif change.edited and is_file(change.disk_mode):
            files.append(change)
    if files:
        _store_files(clone, mirror, files, work)
    return work


def _prefix(folder: Path) -> bytes:
    return os.fsencode(folder.as_posix().rstrip("/") + "/")


def _link_target(path: bytes) -> bytes:
    if os.path.islink(path):
        return os.readlink(path)
    with open(path, "rb") as file:  # Without core.symlinks, a plain file stands for the link.
        return file.read()


def _reason_to_leave_out(path: bytes, found: os.stat_result) -> str:
    if stat.S_ISDIR(found.st_mode):
        return "an untracked repository"
    if re.search(_SECRET, path):
        return "untracked, and named like a secret"
    if found.st_size > UNTRACKED_CAP:
        return f"untracked, and larger than {UNTRACKED_CAP >> 20} MB"
    return ""


def _mode(clone: Clone, found: os.stat_result) -> int:
    if stat.S_ISLNK(found.st_mode):
        return SYMLINK
    executable = found.st_mode & stat.S_IXUSR and clone.is_on("core.filemode", True)
    return 0o100755 if executable else FILE


def _unfiltered(clone: Clone) -> Git:
    off = (("clean", ""), ("process", ""), ("required", "false"))
    filters = [(f"filter.{name}.{key}", value) for name in clone.filters for key, value in off]
    plain = [(f"core.{key}", "false") for key in ("safecrlf", "splitIndex", "ignoreStat")]
    return clone.git.using([*filters, *plain])


def _folder_times_work(clone: Clone) -> bool:
    """Whether a new file changes its folder's time here. Git's last new index should have."""
    lag = clone.index.stat().st_mtime - clone.index.parent.stat().st_mtime
    return lag < 2 and clone.is_on("core.untrackedcache", True)


def _change(line: bytes) -> _Change:
    if conflict := line.startswith(b"u"):
        _, state, _, _, mode, _, disk_mode, _, oid, _, path = line.split(b" ", 10)
    else:
        _, state, _, _, mode, disk_mode, _, oid, path = line.split(b" ", 8)
    staged = (int(mode, 8), bytes.fromhex(oid.decode())) if int(mode, 8) else None
    edited = not state.endswith(b".")
    if int(disk_mode, 8) == SUBMODULE and not (staged and staged[0] == SUBMODULE):
        disk_mode = b"0"  # A repository has taken the file's place.
    return _Change(path, staged, int(disk_mode, 8), edited, conflict)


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


def _store_files(clone: Clone, mirror: Mirror, files: list[_Change], work: Work) -> None:
    filters = _filters(clone, files)
    plain = []
    for change in files:
        source = clone.path / os.fsdecode(change.path)
        name = filters.get(change.path)
        if not (source.is_file() and os.access(source, os.R_OK)):
            work.left_out[path_text(change.path)] = "it cannot be read"
        elif name == "lfs":
            work.edits[change.path] = (change.disk_mode, mirror.write(b"blob", _pointer(source)))
        elif name:
            # The filter may be what encrypts the file.
            work.left_out[path_text(change.path)] = f"its edits need the git filter `{name}`"
        else:
            plain.append(change)
    oids = _add(clone, mirror, plain) if plain else {}
    for change in plain:
        oid = oids.get(change.path)
        work.edits[change.path] = (change.disk_mode, oid) if oid else None


def _add(clone: Clone, mirror: Mirror, files: list[_Change]) -> dict[bytes, bytes]:
    """Convert and store these as `git add` would, in an index that holds nothing else."""
    index = draft_beside(mirror.edits)
    git = _unfiltered(clone).using(
        [("core.looseCompression", "1"), ("core.sparseCheckout", "false")],
        GIT_INDEX_FILE=str(index),
        GIT_OBJECT_DIRECTORY=str(mirror.edits),
    )
    try:
        if entries := b"".join(_entry_with_crlf(mirror, change) for change in files):
            git.run("update-index", "-z", "--index-info", stdin=entries)
        git.run("update-index", "--add", "--remove", "-z", "--stdin", stdin=_paths(files))
        listed = [record.split(b"\t", 1) for record in records(git.run("ls-files", "-sz"))]
    finally:
        index.unlink(missing_ok=True)
    return {path: bytes.fromhex(fields.split()[1].decode()) for fields, path in listed}


def _entry_with_crlf(mirror: Mirror, change: _Change) -> bytes:
    """Git may keep the line ends of a file that is staged with CRLF, so it has to see that one."""
    if not change.staged or not is_file(change.staged[0]):
        return b""
    if b"\r\n" not in (content := mirror.objects.read(change.staged[1])):
        return b""
    return b"%o %s\t%s\0" % (FILE, mirror.write(b"blob", content).hex().encode(), change.path)


def _paths(files: list[_Change]) -> bytes:
    return b"".join(change.path + b"\0" for change in files)


def _filters(clone: Clone, files: list[_Change]) -> dict[bytes, str]:
    """The filter that `git add` would run on each file that has one."""
    if not (known := clone.filters):
        return {}
    parts = records(clone.git.run("check-attr", "-z", "--stdin", "filter", stdin=_paths(files)))
    pairs = zip(parts[::3], map(os.fsdecode, parts[2::3]), strict=True)
    return {path: name for path, name in pairs if name in known}


def _pointer(source: Path) -> bytes:
    """What Git LFS would commit for this file."""
    import hashlib

    version = b"version https://git-lfs.github.com/spec/v1\n"
    with source.open("rb") as file:
        start = file.read(1024)
        if not start or start.startswith(version):
            return start
        file.seek(0)
        digest = hashlib.file_digest(file, "sha256").hexdigest()
        return version + f"oid sha256:{digest}\nsize {file.tell()}\n".encode()
