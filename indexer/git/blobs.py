"""Read objects through `git cat-file --batch`.

Invariant: an object that cannot be read is an error, never empty content.
"""

import subprocess
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import IO

from ..base.errors import UserError
from .process import Git, GitProcess

_CHUNK = 1 << 16
_KEPT_BYTES, _LARGEST_KEPT = 48 * 2**20, 2**20


class MissingObject(UserError):
    def __str__(self) -> str:
        return (
            f"git object {self.args[0]} cannot be read: the repository or the cache has changed or "
            "is damaged. The next run repairs the cache; if it fails too, try `git fsck`. "
            "A partial clone needs its remote for the files that it lacks."
        )


def stream_blobs(
    git_dir: str, oids: Iterable[bytes], size_cap: int
) -> Iterator[tuple[bytes, bytes | None]]:
    """Each oid with its content, in order. The content is None above `size_cap` bytes."""
    wanted = list(oids)
    if not wanted:
        return
    with _asked_for(git_dir, wanted) as child:
        for oid in wanted:
            yield oid, _receive(child, oid, size_cap)


def stream_heads(git_dir: str, oids: list[bytes], size: int) -> Iterator[bytes | None]:
    """The first `size` bytes of each blob, in order; None for one that a partial clone lacks."""
    if not oids:
        return
    with _asked_for(git_dir, oids) as child:
        assert child.stdout
        for oid in oids:
            header = child.stdout.readline().split()
            if len(header) == 3:
                head = child.stdout.read(min(size, int(header[2])))
                _skip(child.stdout, int(header[2]) - len(head) + 1)
                yield head
            elif header[1:] == [b"missing"]:
                yield None
            else:
                child.suspect()
                raise MissingObject(oid.hex())


def blob_sizes(git_dir: str, oids: Iterable[bytes]) -> dict[bytes, int]:
    """Without those that a partial clone lacks."""
    if not (requests := b"".join(map(_request, oids))):
        return {}
    listing = Git.isolated(git_dir).run("cat-file", "--batch-check", "--buffer", stdin=requests)
    rows = [line.split() for line in listing.splitlines()]
    return {bytes.fromhex(row[0].decode()): int(row[2]) for row in rows if len(row) == 3}


@contextmanager
def _asked_for(git_dir: str, oids: list[bytes]) -> Iterator[GitProcess]:
    with _start(Git.isolated(str(git_dir)), "--buffer") as child:
        feeder = threading.Thread(target=_feed, args=(child.stdin, oids), daemon=True)
        feeder.start()
        try:
            yield child
        finally:
            child.kill()
            feeder.join()


class ObjectReader:
    """One long-lived git, which threads take turns to ask."""

    def __init__(self, git: Git) -> None:
        self._git = git
        self._child: GitProcess | None = None
        self._lock = threading.RLock()
        self._kept: dict[bytes, bytes] = {}

    def start(self) -> GitProcess:
        with self._lock:
            self._child = self._child or _start(self._git)
            return self._child

    def keep(self, git_dir: str, oids: Iterable[bytes]) -> None:
        """Read these in one stream, and hold as many as fit in the place of those held so far."""
        kept, room = dict[bytes, bytes](), _KEPT_BYTES
        for oid, data in stream_blobs(git_dir, oids, _LARGEST_KEPT):
            if data is None:
                continue
            if (room := room - len(data)) < 0:
                break
            kept[oid] = data
        self._kept = kept

    def read(self, oid: bytes) -> bytes:
        if (data := self._kept.get(oid)) is not None:
            return data
        with self._lock:
            child = self.start()
            assert child.stdin
            try:
                with suppress(BrokenPipeError):  # The missing reply is reported instead.
                    child.stdin.write(_request(oid))
                    child.stdin.flush()
                return _receive(child, oid, None) or b""
            except BaseException:
                self.close()  # Half a reply would be taken for the next one.
                raise

    def close(self) -> None:
        with self._lock:
            self._kept = {}
            if self._child:
                self._child.close()
                self._child = None


def _start(git: Git, *options: str) -> GitProcess:
    # Mapped packs count as git's memory, so keep its windows on them small.
    git = git.using([("core.packedGitWindowSize", "8m"), ("core.packedGitLimit", "64m")])
    return git.start("cat-file", "--batch", *options, stderr=subprocess.DEVNULL, bufsize=_CHUNK)


def _request(oid: bytes) -> bytes:
    return oid.hex().encode() + b"\n"


def _feed(pipe: IO[bytes], oids: list[bytes]) -> None:
    with suppress(OSError), pipe:
        pipe.writelines(map(_request, oids))


def _receive(child: GitProcess, oid: bytes, size_cap: int | None) -> bytes | None:
    assert child.stdout
    try:
        return _reply(child.stdout, oid, size_cap)
    except MissingObject:
        child.suspect()
        raise


def _reply(pipe: IO[bytes], oid: bytes, size_cap: int | None) -> bytes | None:
    header = pipe.readline().split()
    if len(header) != 3:
        raise MissingObject(oid.hex())
    size, content = int(header[2]), None
    if size_cap is None or size <= size_cap:
        content = pipe.read(size)
    else:
        _skip(pipe, size)
    if pipe.read(1) != b"\n":
        raise MissingObject(oid.hex())
    return content


def _skip(pipe: IO[bytes], size: int) -> None:
    for left in range(size, 0, -_CHUNK):
        pipe.read(min(left, _CHUNK))
