"""One LMDB environment: its folder, its size and its failures.

Invariant: a process opens a folder once, and runs one short transaction on it at a time, so the
map can be resized between any two. An environment is never emptied or repaired in place. Its
successor gets the next generation's folder, and processes that still have the old files open go on
reading them whole.
"""

import os
import threading
import time
from collections.abc import Callable
from contextlib import nullcontext, suppress
from pathlib import Path
from typing import TypeVar
from weakref import WeakValueDictionary

import lmdb

from ...indexer.base.errors import UserError
from ...indexer.base.folders import private_folder, remove
from .safeguards import Damaged, Guard

T = TypeVar("T")

INITIAL_MAP_SIZE = 64 * 2**20  # Small, because Windows may allocate all of it on disk.
_DAMAGE = (
    lmdb.BadDbiError,
    lmdb.BadTxnError,
    lmdb.BadValsizeError,
    lmdb.CorruptedError,
    lmdb.CursorFullError,
    lmdb.IncompatibleError,
    lmdb.InvalidError,
    lmdb.PageFullError,
    lmdb.PageNotFoundError,
    lmdb.PanicError,
    lmdb.VersionMismatchError,
)
_DRAFT = "draft-"


class Environment:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._lock = threading.Lock()
        self._guard = Guard(folder)
        if self._guard.crashed_in(__file__):
            raise Damaged("it crashed the last process that read it")
        self._guard.watch()
        self._lmdb = lmdb.open(
            str(folder),
            map_size=INITIAL_MAP_SIZE,
            create=False,
            mode=0o700,
            metasync=False,  # A power cut may undo the last write, but cannot tear it.
            max_readers=1022,
            max_spare_txns=0,
        )
        self._file = os.stat(folder / "data.mdb")
        # Touching a mapped page beyond the end of the file would kill the process.
        if self._is_short():
            self.close()
            raise Damaged("its file was cut short")
        self._lmdb.reader_check()

    def size(self) -> int:
        return (self._lmdb.info()["last_pgno"] + 1) * self._lmdb.stat()["psize"]

    def is_on_disk(self) -> bool:
        return self._file_size() is not None

    def read(self, work: Callable[[lmdb.Transaction], T]) -> T:
        return self._transact(work, write=False)

    def write(self, work: Callable[[lmdb.Transaction], T]) -> T:
        """All or nothing. `work` may run more than once."""
        result = self._transact(work, write=True)
        if self._is_short():
            self._transact(self._pad, write=True)
        return result

    def is_busy(self) -> bool:
        return self._lock.locked()

    def close(self) -> None:
        """Windows renames no folder that has an open file in it."""
        self._lmdb.close()
        self._guard.close()

    def _file_size(self) -> int | None:
        with suppress(OSError):
            if os.path.samestat(self._file, now := os.stat(self.folder / "data.mdb")):
                return now.st_size
        return None

    def _is_short(self) -> bool:
        needed, size = self.size(), self._file_size()
        return size is not None and size < needed

    def _pad(self, _: lmdb.Transaction) -> None:
        """LMDB may count last pages that it freed unwritten. That must not look like damage."""
        if self._is_short():
            os.truncate(self.folder / "data.mdb", self.size())

    def _transact(self, work: Callable[[lmdb.Transaction], T], write: bool) -> T:
        with self._lock, self._guard.turn() if write else nullcontext():
            self._guard.watch()
            try:
                while True:
                    try:
                        if write:  # A killed reader would keep old pages from being reused.
                            self._lmdb.reader_check()
                        with self._lmdb.begin(write=write) as transaction:
                            return work(transaction)
                    except (lmdb.MapFullError, lmdb.MapResizedError):
                        self._lmdb.set_mapsize(2 * max(self._lmdb.info()["map_size"], self.size()))
                    except lmdb.ReadersFullError:
                        if not self._lmdb.reader_check():
                            raise
            except _DAMAGE as error:
                raise Damaged(error) from error
            except lmdb.Error as error:
                raise _explained(self.folder, error) from error


_open: WeakValueDictionary[Path, Environment] = WeakValueDictionary()
_open_lock = threading.Lock()


def open_environment(home: Path, version: str) -> Environment:
    """The newest generation of this version under `home`. Everything older is removed."""
    failure: Exception | None = None
    with _open_lock:
        # Another process may replace the folder while we open it. Every query comes this way, so
        # the loop does without tenacity and its import.
        for attempt in range(5):
            time.sleep(0.01 * attempt)
            try:
                return _open_newest(home.resolve(), version)
            except (lmdb.Error, OSError, Damaged) as error:
                failure = error
    raise _explained(home, failure) from failure


def retire(folder: Path) -> None:
    """Make an empty generation follow this one."""
    with suppress(OSError):
        private_folder(_successor(folder))


def replace(old: Environment, fill: Callable[[Environment], None]) -> None:
    """Make a generation follow `old` that holds what `fill` writes. It appears whole or never."""
    folder = old.folder.with_name(f"{_DRAFT}{os.getpid()}-{threading.get_ident()}")
    try:
        draft = Environment(private_folder(folder))
        try:
            fill(draft)
        finally:
            draft.close()
        with suppress(OSError):  # Another process was first.
            folder.rename(_successor(old.folder))
    except (lmdb.Error, OSError) as error:
        raise _explained(folder, error) from error
    finally:
        _tidy(folder)


def remove_folder(folder: Path) -> None:
    """Renamed first, so that nobody opens a store without the lock file that others hold."""
    remove(folder.rename(folder.with_name(f"removed-{os.urandom(6).hex()}")))


def _open_newest(home: Path, version: str) -> Environment:
    names = os.listdir(private_folder(home))
    parts = [name.rpartition(".") for name in names]
    newest = max((int(n) for stem, _, n in parts if stem == version and n.isdecimal()), default=0)
    folder = home / f"{version}.{newest}"
    for name in names:
        if name != folder.name and not _is_live_draft(home / name):
            _tidy(home / name)
    environment = _open.get(folder)
    if environment is None or not environment.is_on_disk():
        try:
            environment = _open[folder] = Environment(private_folder(folder))
        except (Damaged, FileExistsError, *_DAMAGE):
            retire(folder)
            raise
    return environment


def _successor(folder: Path) -> Path:
    return folder.with_suffix(f".{int(folder.suffix[1:]) + 1}")


def _is_live_draft(folder: Path) -> bool:
    return folder.name.startswith(_DRAFT) and time.time() - folder.stat().st_mtime < 3600


def _tidy(folder: Path) -> None:
    with suppress(OSError):  # Windows keeps open files; a later run removes them.
        remove_folder(folder)


def _explained(folder: Path, error: Exception | None) -> UserError:
    return UserError(
        f"Cannot use the graph cache in {folder}: {error}\n"
        "Free some disk space (`revgraph cache clear`), or set REVGRAPH_CACHE_HOME to a writable "
        "folder on a local disk. If the disk has room, the system may be out of semaphores or a "
        "sandbox may forbid them: close other revgraph processes, or run outside the sandbox."
    )
