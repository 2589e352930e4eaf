"""Replies that are kept in the cache folder, so that asking again is free in a later process too.

Invariant: a kept reply is used only after the forge has said, to the same token, that it still
holds. One that cannot be read or written is simply asked for in full.
"""

import hashlib
import time
import zlib
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import msgspec

from ...indexer.base.folders import cache_home, private_folder

_DAY = 86_400
_UNUSED_DAYS = 7


class CachedPage(NamedTuple):
    etag: str
    content: bytes
    more: str  # the query of the next page
    total: str  # some lists of Gitea give only this


def recall(token: str, url: str) -> CachedPage | None:
    with suppress(OSError, zlib.error, msgspec.DecodeError):
        file = _file(token, url)
        # The checksum also tells a file that is half written.
        page = msgspec.msgpack.decode(zlib.decompress(file.read_bytes()), type=CachedPage)
        file.touch()
        return page
    return None


def keep(token: str, url: str, page: CachedPage) -> None:
    with suppress(OSError):
        file = _file(token, url)
        _prune(private_folder(file.parent), time.time() // _DAY)
        file.write_bytes(zlib.compress(msgspec.msgpack.encode(page), 1))


def _file(token: str, url: str) -> Path:
    return cache_home() / "forge" / hashlib.sha256(f"{token} {url}".encode()).hexdigest()


@lru_cache(maxsize=1)
def _prune(folder: Path, today: float) -> None:
    for file in folder.iterdir():
        with suppress(FileNotFoundError):
            if file.stat().st_mtime // _DAY < today - _UNUSED_DAYS:
                file.unlink()
