"""Keep a mirror sound and small.

Invariant: a failed read only casts suspicion, since Ctrl-C fails reads too. A mirror is discarded
only when its own files are shown to be damaged; all of it can be fetched or written again.
"""

import hashlib
import os
import time
import zlib
from contextlib import suppress
from pathlib import Path

from ..base.folders import remove
from .mirror import Mirror, read_if_there
from .process import SUSPECT

EDITS_KEPT_BYTES = 64 << 20
EDITS_KEPT_SECONDS = 30 * 86400
SCRATCH_KEPT_SECONDS = 7 * 86400


def mend(mirror: Mirror) -> bool:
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


def prune_scratch(mirror: Mirror) -> None:
    """Drafts that a kill left, and copies of the indexes of worktrees that may be gone."""
    for path in (*mirror.path.glob("tmp_*"), *mirror.path.glob("index-*")):
        with suppress(OSError):
            if time.time() - path.stat().st_ctime > SCRATCH_KEPT_SECONDS:
                remove(path)


def prune_edits(mirror: Mirror) -> None:
    """Forget old uncommitted work once there is much. Each use of an edit renews its time."""
    found: list[tuple[Path, os.stat_result]] = []
    for path in mirror.edits.glob("??/*"):
        with suppress(FileNotFoundError):
            found.append((path, path.stat()))
    if sum(facts.st_size for _, facts in found) > EDITS_KEPT_BYTES:
        for path, facts in found:
            if time.time() - facts.st_mtime > EDITS_KEPT_SECONDS:
                remove(path)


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
