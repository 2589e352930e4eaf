"""What each indexed repository publishes and uses. One small file in each repository's folder."""

import time
from contextlib import suppress
from pathlib import Path

from msgspec import DecodeError, Struct, msgpack, structs

from ...indexer.git.cache_folders import repositories_folder
from ...indexer.git.mirror import write_whole
from ...indexer.git.repository import Repository, Revision
from ...indexer.manifests.kinds import ecosystem_of
from ...indexer.manifests.packages import Packages, read_packages
from ..store.codec import seal, unseal
from ..store.environment import Damaged
from ..store.snapshot import Snapshot
from .versions import newest

_FILE = "packages-3"  # the number changes with CatalogueEntry, or with what is read from manifests


class CatalogueEntry(Struct, array_like=True):
    repo: str
    folder: str  # its name in the cache
    url: str
    clone: str
    commit: str
    tree: str
    packages: Packages
    release: str = ""  # its newest version tag
    public: bool = False  # it could be read without a login
    indexed_at: float = 0

    @property
    def home(self) -> Path:
        return repositories_folder() / self.folder


def entries() -> list[CatalogueEntry]:
    """Of all indexed repositories, in the order in which they were indexed."""
    found = map(_read, repositories_folder().glob(f"*/{_FILE}"))
    return sorted(filter(None, found), key=lambda entry: entry.indexed_at)


def has_others(repository: Repository) -> bool:
    files = repositories_folder().glob(f"*/{_FILE}")
    return any(file.parent != repository.folder for file in files)


def describe(repository: Repository, revision: Revision, snapshot: Snapshot) -> CatalogueEntry:
    """The entry for a revision. Manifests are read only if one changed since the last index."""
    known = _read(repository.folder / _FILE)
    changes = None
    if known:
        same = known.tree == revision.tree
        changes = [] if same else repository.changed_entries(known.tree, revision.tree)
    if known and changes is not None and not any(ecosystem_of(entry.path) for entry in changes):
        packages = known.packages
    else:
        packages = read_packages(snapshot.paths, snapshot.read)
    release = known.release if known else ""
    if repository.clone and any(not package.version for package in packages.published):
        release = newest(repository.tags())
    return CatalogueEntry(
        repo=repository.name,
        folder=repository.folder.name,
        url=repository.url or "",
        clone=str(repository.clone or ""),
        commit=revision.commit,
        tree=revision.tree,
        packages=packages,
        release=release,
    )


def record(repository: Repository, revision: Revision, snapshot: Snapshot) -> None:
    entry = structs.replace(describe(repository, revision, snapshot), indexed_at=time.time())
    # A clone may hold work that was never pushed, so it never counts as public.
    if not repository.clone:
        tags = repository.public_tags()
        entry.public = tags is not None
        if any(not package.version for package in entry.packages.published):
            entry.release = newest(repository.tags() if tags is None else tags)
    write_whole(repository.folder / _FILE, seal(b"", msgpack.encode(entry))[1])


def _read(path: Path) -> CatalogueEntry | None:
    with suppress(Damaged, DecodeError, OSError):
        return msgpack.decode(unseal(b"", path.read_bytes()), type=CatalogueEntry)
    return None
