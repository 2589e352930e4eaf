"""Store a clone's uncommitted work in the mirror, as edits to HEAD.

Invariant: but for the files that it lists as left out, the result is what `git add --all` would
stage. No filter is run.
"""

import os
import stat
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ..base.errors import UserError
from .clone import Clone
from .mirror import FILE, SUBMODULE, SYMLINK, Mirror, TreeItem, draft_beside, is_file
from .process import OFFLINE, Git, path_text, records
from .status import GitStatus, PathChange, recorded, unfiltered


class Work(NamedTuple):
    commit: str  # "" before the first commit
    edits: dict[bytes, TreeItem | None]
    left_out: dict[str, str]  # path -> reason
    unread: list[str]  # of the paths left out, those whose edits belong to the change

    def miss(self, path: bytes, reason: str) -> None:
        self.left_out[path_text(path)] = reason
        self.unread.append(path_text(path))


def staged_work(clone: Clone, mirror: Mirror) -> Work:
    commit, changes, _ = GitStatus(clone, mirror, untracked=False).result()
    if conflicts := [path_text(change.path) for change in changes if change.conflict]:
        raise UserError(
            f"{conflicts[0]} has a merge conflict, so nothing is staged for it. "
            "Resolve the conflict and `git add` the file, or use the working tree."
        )
    return Work(commit, {change.path: change.staged for change in changes}, {}, [])


def uncommitted_work(status: GitStatus) -> Work:
    clone, mirror = status.clone, status.mirror
    commit, changes, untracked = status.result()
    work = Work(commit, {}, {}, [])
    root = _prefix(clone.path)
    if untracked:
        from .untracked import sort_untracked

        taken, left_out = sort_untracked(clone, mirror, commit, changes, untracked)
        work.left_out.update(left_out)
        for path in taken:
            with suppress(FileNotFoundError):
                changes.append(
                    PathChange(path, None, _mode(clone, os.lstat(root + path)), edited=True)
                )
    files = []
    for change in changes:
        work.edits[change.path] = None if change.edited and not change.disk_mode else change.staged
        if change.edited and change.disk_mode == SYMLINK:
            target = _link_target(root + change.path)
            work.edits[change.path] = (SYMLINK, mirror.write(b"blob", target))
        elif change.edited and change.disk_mode == SUBMODULE:
            work.edits[change.path] = _checked_out(root + change.path) or change.staged
        elif change.edited and is_file(change.disk_mode):
            files.append(change)
    if files:
        _store_files(clone, mirror, files, work)
    return work


def overlooked_edits(clone: Clone) -> list[str]:
    """Files that seem edited, and that git was told not to look at."""
    root, paths = _prefix(clone.path), []
    for entry in recorded(clone):
        if entry.overlooked and os.path.lexists(root + entry.path):
            found = os.lstat(root + entry.path)
            if (found.st_size, found.st_mtime_ns) != (entry.size, entry.modified_ns):
                paths.append(path_text(entry.path))
    return paths


def _checked_out(submodule: bytes) -> TreeItem | None:
    commit = Git.for_user(os.fsdecode(submodule)).using(**OFFLINE).commit_named("HEAD")
    return (SUBMODULE, bytes.fromhex(commit)) if commit else None


def _prefix(folder: Path) -> bytes:
    return os.fsencode(folder.as_posix().rstrip("/") + "/")


def _link_target(path: bytes) -> bytes:
    if os.path.islink(path):
        return os.readlink(path)
    with open(path, "rb") as file:  # Without core.symlinks, a plain file stands for the link.
        return file.read()


def _mode(clone: Clone, found: os.stat_result) -> int:
    if stat.S_ISLNK(found.st_mode):
        return SYMLINK
    executable = found.st_mode & stat.S_IXUSR and clone.is_on("core.filemode", True)
    return 0o100755 if executable else FILE


def _store_files(clone: Clone, mirror: Mirror, files: list[PathChange], work: Work) -> None:
    filters = _filters(clone, files)
    root, plain, filtered = _prefix(clone.path), [], {}
    for change in files:
        source = root + change.path
        name = filters.get(change.path)
        if not (os.path.isfile(source) and os.access(source, os.R_OK)):
            work.miss(change.path, "it cannot be read")
        elif name == "lfs":
            work.edits[change.path] = (change.disk_mode, mirror.write(b"blob", _pointer(source)))
        elif name:
            filtered[change.path] = name
        else:
            plain.append(change)
    if filtered:
        _leave_out_filtered(clone, filtered, work)
    oids = _add(clone, mirror, plain) if plain else {}
    for change in plain:
        oid = oids.get(change.path)
        work.edits[change.path] = (change.disk_mode, oid) if oid else None


def _leave_out_filtered(clone: Clone, filters: dict[bytes, str], work: Work) -> None:
    """The filter may be what encrypts a file, so the file's own bytes are never stored.

    Without its filter, git calls a file edited whenever it reads it. So a file counts as unchanged
    only if its size and times are those that git recorded.
    """
    entries = {entry.path: entry for entry in recorded(clone) if entry.path in filters}
    trusts_ctime = clone.is_on("core.trustctime", True)
    for path, name in filters.items():
        found, entry = os.lstat(_prefix(clone.path) + path), entries.get(path)
        if entry is None or entry.size != found.st_size:
            work.miss(path, f"its edits need the git filter `{name}`")
        elif entry.modified_ns != found.st_mtime_ns or (
            trusts_ctime and entry.changed_ns != found.st_ctime_ns
        ):
            work.miss(path, f"only the git filter `{name}` can tell if it is edited. Run `git add`")


def _add(clone: Clone, mirror: Mirror, files: list[PathChange]) -> dict[bytes, bytes]:
    """Convert and store these as `git add` would, in an index that holds nothing else."""
    index = draft_beside(mirror.edits)
    git = unfiltered(clone).using(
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


def _entry_with_crlf(mirror: Mirror, change: PathChange) -> bytes:
    """Git may keep the line ends of a file that is staged with CRLF, so it has to see that one."""
    if not change.staged or not is_file(change.staged[0]):
        return b""
    if b"\r\n" not in (content := mirror.objects.read(change.staged[1])):
        return b""
    return b"%o %s\t%s\0" % (FILE, mirror.write(b"blob", content).hex().encode(), change.path)


def _paths(files: list[PathChange]) -> bytes:
    return b"".join(change.path + b"\0" for change in files)


def _filters(clone: Clone, files: list[PathChange]) -> dict[bytes, str]:
    """The filter that `git add` would run on each file that has one."""
    if not (known := clone.filters):
        return {}
    parts = records(clone.git.run("check-attr", "-z", "--stdin", "filter", stdin=_paths(files)))
    pairs = zip(parts[::3], map(os.fsdecode, parts[2::3]), strict=True)
    return {path: name for path, name in pairs if name in known}


def _pointer(source: bytes) -> bytes:
    """What Git LFS would commit for this file."""
    import hashlib

    version = b"version https://git-lfs.github.com/spec/v1\n"
    with open(source, "rb") as file:
        start = file.read(1024)
        if not start or start.startswith(version):
            return start
        file.seek(0)
        digest = hashlib.file_digest(file, "sha256").hexdigest()
        return version + f"oid sha256:{digest}\nsize {file.tell()}\n".encode()
