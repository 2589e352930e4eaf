"""List and clear what the cache holds for each repository."""

import os
import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from msgspec import Struct

from ...indexer.base.errors import UserError
from ...indexer.base.folders import cache_home
from ...indexer.git.address import without_login
from ...indexer.git.cache_folders import RepositoryRecord, repositories_folder
from ...indexer.git.repository import Repository
from .environment import remove_folder
from .store import graph_folder

# Only what has one of our names is listed or removed: the user may keep other things there.
_REPOSITORY = r".+-[0-9a-f]{16}|removed-[0-9a-f]{12}"
_NOTES, _NOTE = ("config", "forge"), r"[0-9a-f]{16,}"


class Cached(Struct):
    repo: str
    source: str | None  # a clone's path or a URL; None if the clone is gone
    folder: Path
    mirror_bytes: int
    graph_bytes: int


def cached() -> list[Cached]:
    """With what a killed run or a killed `clear` left, so that this can be cleared too."""
    folders = _named(repositories_folder(), _REPOSITORY)
    return sorted(map(_describe, folders), key=lambda entry: entry.repo)


def clear(specs: Sequence[str]) -> list[Cached]:
    """Remove these repositories, or everything. If one of them is not cached, none is removed."""
    entries = cached()
    if specs:
        folders = {folder for spec in specs for folder in _folders(spec, entries)}
        entries = [entry for entry in entries if entry.folder in folders]
    else:
        for kind in _NOTES:
            for note in _named(cache_home() / kind, _NOTE):
                note.unlink(missing_ok=True)
    for entry in entries:
        try:
            remove_folder(entry.folder)
        except FileNotFoundError:
            continue
        except OSError as error:
            raise UserError(
                f"Cannot remove {entry.folder}: {error.strerror}. "
                "Close other revgraph processes and try again."
            ) from error
    return entries


def folder_size(folder: Path) -> int:
    size = 0
    for parent, _, names in os.walk(folder):
        for name in names:
            with suppress(FileNotFoundError):  # Another process may be at work here.
                size += os.lstat(os.path.join(parent, name)).st_size
    return size


def _named(folder: Path, pattern: str) -> list[Path]:
    return [path for path in folder.glob("*") if re.fullmatch(pattern, path.name)]


def _describe(folder: Path) -> Cached:
    name, clone, url = RepositoryRecord.read(folder) or (folder.name, None, None)
    source = (clone if os.path.isdir(clone) else None) if clone else url
    graph = folder_size(graph_folder(folder))
    return Cached(name, source, folder, folder_size(folder / "mirror"), graph)


def _folders(spec: str, entries: list[Cached]) -> list[Path]:
    named = [entry.folder for entry in entries if spec in (entry.repo, entry.source)]
    if named and not os.path.exists(spec):
        return named
    with suppress(UserError), Repository.open(spec) as repository:
        if any(entry.folder == repository.folder for entry in entries):
            return [repository.folder]
    if not named:
        raise UserError(
            f"{without_login(spec)} is not in the cache. `revgraph cache` lists what is."
        )
    return named
