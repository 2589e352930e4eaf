"""The `index` and `cache` settings."""

import re
from collections.abc import Callable
from typing import Annotated

from msgspec import Meta, Struct

from ...indexer.base.config import repository_may_set
from ...indexer.base.errors import UserError

_SIZE = r"(?i)^\s*([0-9]{1,15}(?:\.[0-9]+)?)\s*([kmgt]?)(?:i?b)?\s*$"
_LARGEST_FILE = 256 * 2**20


def _bytes(key: str, size: int | str) -> int:
    found = re.match(_SIZE, str(size))
    if found and (count := int(float(found[1]) * 1024 ** " kmgt".index(found[2].lower() or " "))):
        return count
    raise UserError(f"{key} is {size!r}, which is not a size. Write bytes, or such as `500 MB`.")


class IndexSettings(Struct, frozen=True):
    exclude: Annotated[
        tuple[str, ...],
        repository_may_set("Files to keep out of the graph, as gitignore patterns."),
    ] = ()
    max_file_size: Annotated[
        int | str, Meta(description="Larger files are left out of the graph.")
    ] = "4 MiB"

    def __post_init__(self) -> None:
        _ = self.max_file_bytes  # Fail while the config loader can still name the file and line.

    @property
    def max_file_bytes(self) -> int:
        size = _bytes("index.max_file_size", self.max_file_size)
        if size > _LARGEST_FILE:
            raise UserError("index.max_file_size can be at most 256 MiB. Choose a smaller size.")
        return size

    def fingerprint(self) -> bytes:
        """Differs whenever these settings could give a tree another listing."""
        return ascii((self.max_file_bytes, self.exclude)).encode()

    def excluder(self) -> Callable[[str], bool]:
        if not self.exclude:
            return lambda path: False
        from pathspec import GitIgnoreSpec

        try:
            return GitIgnoreSpec.from_lines(self.exclude).match_file
        except (ValueError, re.error) as error:
            raise UserError(f"index.exclude: {error}. Write it as in a .gitignore.") from error


class CacheSettings(Struct, frozen=True):
    max_size: Annotated[
        int | str,
        Meta(description="When a repository's graph grows past this, older commits are evicted."),
    ] = "1 GiB"

    def __post_init__(self) -> None:
        _ = self.max_bytes

    @property
    def max_bytes(self) -> int:
        return _bytes("cache.max_size", self.max_size)


class StoreSettings(Struct, frozen=True):
    index: IndexSettings = IndexSettings()
    cache: CacheSettings = CacheSettings()
