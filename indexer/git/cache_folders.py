"""The cache's folder for each repository, and the record that says whose it is."""

import json
import re
import zlib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple, Self

from ..base.folders import cache_home
from .mirror import write_whole
from .process import path_bytes

_RECORD = "repository.json"


class RepositoryRecord(NamedTuple):
    """What a folder of the cache says of its repository."""

    name: str
    clone: str | None
    url: str | None

    @classmethod
    def read(cls, folder: Path) -> Self | None:
        with suppress(OSError, ValueError, TypeError):
            return cls(**json.loads((folder / _RECORD).read_bytes()))
        return None

    def write(self, folder: Path) -> None:
        if self != self.read(folder):
            write_whole(folder / _RECORD, json.dumps(self._asdict()).encode())


def repositories_folder() -> Path:
    return cache_home() / "repositories"


def cached_repositories() -> list[Path]:
    return sorted(record.parent for record in repositories_folder().glob(f"*/{_RECORD}"))


def cached_records() -> Iterator[RepositoryRecord]:
    return filter(None, map(RepositoryRecord.read, cached_repositories()))


def folder_for(label: str, identity: str) -> Path:
    # Two checksums make 64 bits, without the time it takes to import hashlib.
    data = path_bytes(identity)
    readable = re.sub(r"[^a-z0-9_.]+", "-", label.lower()).strip("-.")[:60]
    checksum = f"{zlib.crc32(data):08x}{zlib.crc32(data[::-1]):08x}"
    return repositories_folder() / f"{readable or 'repository'}-{checksum}"
