"""Store a clone's uncommitted work in the mirror, as edits to HEAD.

Invariant: but for the files that it lists as left out, the result is what `git add --all` would
stage. No filter is run.
"""

import os
import re
import stat
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ..base.errors import UserError
from ..base.folders import cache_home
from .clone import Clone
from .mirror import FILE, SYMLINK, Mirror, Node, draft_beside, is_file
from .process import path_text, records
from .status import Change, Status, unfiltered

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
                changes.append(Change(path, None, _mode(clone, found), edited=True))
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


def _store_files(clone: Clone, mirror: Mirror, files: list[Change], work: Work) -> None:
    filters = _filters(clone, files)
    root, plain = _prefix(clone.path), []
    for change in files:
        source = root + change.path
        name = filters.get(change.path)
        if not (os.path.isfile(source) and os.access(source, os.R_OK)):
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


def _add(clone: Clone, mirror: Mirror, files: list[Change]) -> dict[bytes, bytes]:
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


def _entry_with_crlf(mirror: Mirror, change: Change) -> bytes:
    """Git may keep the line ends of a file that is staged with CRLF, so it has to see that one."""
    if not change.staged or not is_file(change.staged[0]):
        return b""
    if b"\r\n" not in (content := mirror.objects.read(change.staged[1])):
        return b""
    return b"%o %s\t%s\0" % (FILE, mirror.write(b"blob", content).hex().encode(), change.path)


def _paths(files: list[Change]) -> bytes:
    return b"".join(change.path + b"\0" for change in files)


def _filters(clone: Clone, files: list[Change]) -> dict[bytes, str]:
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
