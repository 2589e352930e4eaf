"""The text files of one package, from a folder or an archive.

Invariant: no link is followed, no path leaves the package, and an archive is only read in memory.
"""

import base64
import hashlib
import io
import os
import stat
import tarfile
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path

from ...indexer.base.errors import UserError
from ...indexer.file_kinds import is_code
from ...indexer.manifests.locks import Pin

Files = dict[str, bytes]

LARGEST_ARCHIVE = 30 * 2**20
_LARGEST_UNPACKED = 200 * 2**20
_MOST_TEXT, _MOST_FILES = 40 * 2**20, 8000
_LARGEST_FILE = 4 * 2**20
_DOCUMENTS = (".md", ".rst", "package.json", "Cargo.toml", "go.mod")
_DAMAGED = (
    tarfile.TarError,
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    OSError,
    RuntimeError,
    ValueError,
)


class TooLarge(UserError):
    def __str__(self) -> str:
        return "The package is too large to read."


def is_wanted(path: str) -> bool:
    """Code and documents. A hidden file is neither, and nor is another package inside this one."""
    parts = path.split("/")
    if any(not part or part.startswith(".") or part == "node_modules" for part in parts):
        return False
    is_source = is_code(path) and not path.endswith(".min.js")
    return path.isprintable() and "\\" not in path and (is_source or path.endswith(_DOCUMENTS))


def in_folder(folder: Path, paths: Iterable[str] | None = None) -> Files:
    """Those of `paths`, or all files below the folder."""
    folder = folder.resolve()
    if paths is None:
        below = (Path(parent, name) for parent, _, names in os.walk(folder) for name in names)
        paths = (file.relative_to(folder).as_posix() for file in below)

    def files() -> Iterator[tuple[str, bytes]]:
        for path in filter(is_wanted, paths):
            file = folder / path
            is_inside = file.resolve() == file and file.is_relative_to(folder)
            if is_inside and file.is_file() and file.stat().st_size <= _LARGEST_FILE:
                yield path, file.read_bytes()

    return _collected(files())


def in_archive(data: bytes, pin: Pin) -> Files:
    """The archive must have a hash that the lock file states."""
    try:
        if _hash_of(data, pin.ecosystem) not in pin.hashes:
            raise UserError(f"The archive of {pin.label} does not have the hash in {pin.lock}.")
        members = list(_zipped(data) if data.startswith(b"PK") else _tarred(data))
    except _DAMAGED:
        raise UserError(f"The archive of {pin.label} is damaged.") from None
    depth = _wrapping_folders(pin, [name for name, _ in members])
    inner = (("/".join(name.split("/")[depth:]), content) for name, content in members)
    return _collected((path, content) for path, content in inner if is_wanted(path))


def _wrapping_folders(pin: Pin, names: list[str]) -> int:
    """How many folders an archive puts around the package. A wheel has none."""
    if pin.ecosystem == "go":
        return pin.name.count("/") + 1
    tops = {name.partition("/")[0] for name in names}
    return 0 if any(top.endswith(".dist-info") for top in tops) else 1


def _hash_of(data: bytes, ecosystem: str) -> str:
    if ecosystem == "npm":
        return "sha512-" + base64.b64encode(hashlib.sha512(data).digest()).decode()
    if ecosystem == "go":  # It hashes the list of the files' hashes.
        rows = (f"{hashlib.sha256(c).hexdigest()}  {name}\n" for name, c in sorted(_zipped(data)))
        return "h1:" + base64.b64encode(hashlib.sha256("".join(rows).encode()).digest()).decode()
    return hashlib.sha256(data).hexdigest()


def _zipped(data: bytes) -> Iterator[tuple[str, bytes]]:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if sum(member.file_size for member in archive.infolist()) > _LARGEST_UNPACKED:
            raise TooLarge
        for member in archive.infolist():
            if not stat.S_ISLNK(member.external_attr >> 16):
                with archive.open(member) as file:
                    yield member.filename, file.read(member.file_size)


def _tarred(data: bytes) -> Iterator[tuple[str, bytes]]:
    with tarfile.open(fileobj=io.BytesIO(data), mode="r|gz") as archive:
        unpacked = 0
        for member in archive:
            unpacked += member.size + tarfile.BLOCKSIZE
            if unpacked > _LARGEST_UNPACKED:
                raise TooLarge
            if member.isfile() and (file := archive.extractfile(member)):
                yield member.name, file.read()


def _collected(files: Iterable[tuple[str, bytes]]) -> Files:
    found, size = {}, 0
    for path, content in files:
        if len(content) <= _LARGEST_FILE:
            found[path] = content
            size += len(content)
        if size > _MOST_TEXT or len(found) > _MOST_FILES:
            raise TooLarge
    return found
