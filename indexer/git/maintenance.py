"""Keep a mirror sound and small.

Invariant: a failed read only casts suspicion, since Ctrl-C fails reads too. A mirror is discarded
only when its own files are shown to be damaged; all of it can be fetched or written again.
"""

import hashlib
import os
import time
import zlib
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from ..base.folders import remove
from .mirror import Mirror, read_if_there, write_whole
from .process import SUSPECT, GitError

EDITS_KEPT_BYTES = 64 << 20
SCRATCH_KEPT_SECONDS = 7 * 86400
_TREES_KEPT = 3
_BLOCK = 4096  # bytes that even the smallest file takes


def repair(mirror: Mirror) -> bool:
    """Check a suspect mirror. Returns whether it had to be discarded."""
    with mirror.lock():
        if not (mirror.path / SUSPECT).exists():  # Another process was first.
            return False
        if _is_sound(mirror):
            # Objects may be gone without a trace, so each tree is looked through again.
            remove(mirror.path / "complete")
            (mirror.path / SUSPECT).unlink(missing_ok=True)
            return False
        # HEAD goes first and the mark last, so that the run after a kill finishes the job.
        (mirror.path / "HEAD").unlink(missing_ok=True)
        for part in set(mirror.path.iterdir()) - {mirror.path / "turn", mirror.path / SUSPECT}:
            with suppress(OSError):  # Another process may be writing an edit.
                remove(part)
        (mirror.path / SUSPECT).unlink(missing_ok=True)
        return True


def keep(mirror: Mirror, tree: str) -> None:
    """Spare this tree's edits until a few more trees have been kept."""
    trees = [each for each in _kept_trees(mirror) if each != tree]
    write_whole(mirror.path / "kept", " ".join([*trees, tree][-_TREES_KEPT:]).encode())


def limit_edits(mirror: Mirror, tree: str, added: Iterable[bytes]) -> None:
    """Count what `tree` has added. Looking through all edits is slow, so it is done seldom."""
    tally, today = mirror.path / "tally", int(time.time() // 86400)
    try:
        day, grown = map(int, read_if_there(tally).split())
    except ValueError:
        day = grown = 0
    for oid in map(bytes.hex, set(added)):
        with suppress(FileNotFoundError):
            grown += _disk_size(os.stat(mirror.edits / oid[:2] / oid[2:]))
    if day != today or grown > EDITS_KEPT_BYTES // 4:
        _prune_edits(mirror, [tree, *_kept_trees(mirror)])
        _prune_scratch(mirror)
        grown = 0
    write_whole(tally, b"%d %d" % (today, grown))


def _kept_trees(mirror: Mirror) -> list[str]:
    return read_if_there(mirror.path / "kept").decode(errors="replace").split()


def _disk_size(found: os.stat_result) -> int:
    return max(found.st_size, _BLOCK)


def _prune_scratch(mirror: Mirror) -> None:
    """Drafts that a kill left, and copies of the indexes of worktrees that may be gone."""
    for path in (*mirror.path.glob("tmp_*"), *mirror.path.glob("index-*")):
        with suppress(OSError):
            if time.time() - path.stat().st_ctime > SCRATCH_KEPT_SECONDS:
                remove(path)


def _prune_edits(mirror: Mirror, spared_trees: list[str]) -> None:
    """Make room for the growth until the next look. Each use of an edit renews its time."""
    found: dict[Path, os.stat_result] = {}
    for path in mirror.edits.glob("??/[0-9a-f]*"):
        with suppress(FileNotFoundError):
            found[path] = path.stat()
    excess = sum(map(_disk_size, found.values())) - EDITS_KEPT_BYTES * 3 // 4
    if excess <= 0:
        return
    spared = {oid for tree in set(spared_trees) for oid in _objects_of(mirror, tree)}
    now = time.time()

    def waste(path: Path) -> float:
        """Yesterday's copy of a log goes before last week's edit of a source file."""
        return (now - found[path].st_mtime) * _disk_size(found[path])

    for path in sorted(found, key=waste, reverse=True):
        if excess > 0 and path.parent.name + path.name not in spared:
            remove(path)
            excess -= _disk_size(found[path])


def _objects_of(mirror: Mirror, tree: str) -> list[str]:
    listing = ("rev-list", "--objects", "--no-object-names", "--missing=allow-any")
    with suppress(GitError):
        return mirror.git.run(*listing, "--ignore-missing", tree).decode().split()
    return []


def _is_sound(mirror: Mirror) -> bool:
    indexes, kind = mirror.path.glob("objects/pack/pack-*.idx"), mirror.object_format
    packs = [part for index in indexes for part in (index, index.with_suffix(".pack"))]
    try:
        return (
            read_if_there(mirror.path / "objects/info/alternates").startswith(b"../edits\n")
            and all(_ends_in_its_hash(file, kind) for file in packs)
            and all(_is_named_by_its_hash(file, kind) for file in mirror.edits.glob("??/[0-9a-f]*"))
            # This reads the config, the boundary and each pinned commit.
            and mirror.git.ask("rev-list", "--no-walk", "--glob=refs/pins") is not None
        )
    except (FileNotFoundError, zlib.error):
        return False


def _ends_in_its_hash(path: Path, kind: str) -> bool:
    digest = hashlib.new(kind)
    with path.open("rb") as file:
        for left in range(path.stat().st_size - digest.digest_size, 0, -(1 << 20)):
            digest.update(file.read(min(left, 1 << 20)))
        return file.read() == digest.digest()


def _is_named_by_its_hash(path: Path, kind: str) -> bool:
    content = zlib.decompress(path.read_bytes())
    return hashlib.new(kind, content).hexdigest() == path.parent.name + path.name
