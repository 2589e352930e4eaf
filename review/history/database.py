"""The SQLite file, shared by threads and processes that may be killed at any point.

Invariant: a file that is newer, damaged or not ours is refused, and never written or replaced.
"""

import os
import sqlite3
import threading
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from ...indexer.base.errors import UserError
from .schema import BASELINE, BASELINE_VERSION, MIGRATIONS, VERSION

_APPLICATION = 0x52564748  # "RVGH", in the file's header
_BUSY_TIMEOUT = 20  # seconds to wait for another writer
_WAL_BYTES = 8 << 20  # that the write-ahead log keeps; a watch would hold it at its peak


class HistoryError(UserError):
    """The history cannot be read or written."""


class Database:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._lock = threading.RLock()
        with self._explained():
            # SQLite would let the umask choose who reads it. Only a new file may be opened here:
            # closing any handle of one that is in use drops this process's locks on it.
            with suppress(FileExistsError):
                os.close(os.open(path, os.O_CREAT | os.O_EXCL, 0o600))
            # The last writer to close folds the log into the file, so look as a reader first.
            # But only a writer can roll back a process that was killed as it made the file.
            unfinished = Path(f"{path}-journal").exists()
            with closing(self._connect("rw" if unfinished else "ro")) as reader:
                version = self._version(reader)
            self._connection = self._connect("rw")
            try:
                self._prepare(version)
            except BaseException:
                self.close()
                raise

    def close(self) -> None:
        with self._lock:
            self._connection.close()

    def rows(self, sql: str, values: Sequence[object] = ()) -> list[Any]:
        with self._lock, self._explained():
            return self._connection.execute(sql, values).fetchall()

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        """One transaction. It holds the write lock from the start, so what it reads stays true."""
        with self._write_lock():
            try:
                self._connection.execute("BEGIN IMMEDIATE")
                self._version(self._connection)  # A newer release may have migrated it meanwhile.
                yield self._connection
                self._connection.commit()
            finally:
                self._connection.rollback()

    def shrink(self) -> None:
        with self._write_lock():
            self._connection.executescript("PRAGMA incremental_vacuum")

    def damaged(self, how: object) -> HistoryError:
        return HistoryError(
            f"The history in {self.path} is damaged ({how}), and is left as it is. Restore it "
            "from a backup, or move it away with its -wal and -shm files to start a new one."
        )

    @contextmanager
    def _write_lock(self) -> Iterator[None]:
        """SQLite before 3.51.3 can lose a commit that meets another connection's checkpoint.

        A checkpoint follows a commit, after SQLite's own lock is released. This lock spans both.
        """
        import filelock

        file_lock = filelock.FileLock(f"{self.path}-lock", _BUSY_TIMEOUT, 0o600)
        with self._lock, self._explained(), file_lock.acquire(poll_interval=0.005):
            yield

    def _connect(self, mode: str) -> sqlite3.Connection:
        return sqlite3.connect(
            f"{self.path.absolute().as_uri()}?mode={mode}",
            uri=True,
            timeout=_BUSY_TIMEOUT,
            isolation_level=None,
            check_same_thread=False,
        )

    def _version(self, connection: sqlite3.Connection) -> int:
        application, version, tables = connection.execute(
            "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_master) "
            "FROM pragma_application_id, pragma_user_version"
        ).fetchone()
        if application != _APPLICATION and (application or version or tables):
            raise self.damaged("it is another program's database")
        if 0 < version < BASELINE_VERSION:
            raise self.damaged(f"no release of revgraph wrote its schema, version {version}")
        if version > VERSION:
            raise HistoryError(
                f"The history in {self.path} was written by a newer revgraph, and is left as it "
                "is. Upgrade revgraph, or set REVGRAPH_DATA_HOME to another folder."
            )
        return version

    def _prepare(self, version: int) -> None:
        if version == 0:
            self._connection.execute("PRAGMA auto_vacuum = INCREMENTAL")
        self._enable_wal()
        # Some builds sync a log less often, so that a power cut could take back a commit.
        self._connection.execute("PRAGMA synchronous = FULL")
        self._connection.execute(f"PRAGMA journal_size_limit = {_WAL_BYTES}")
        while version < VERSION:
            with self.writing() as connection:
                if (version := self._version(connection)) < VERSION:
                    statements = MIGRATIONS[version + 1] if version else BASELINE
                    for statement in statements:
                        connection.execute(statement)
                    version = version + 1 if version else BASELINE_VERSION
                    connection.execute(f"PRAGMA application_id = {_APPLICATION}")
                    connection.execute(f"PRAGMA user_version = {version}")
        # Only now: a migration that rebuilds a table must not cascade as it drops the old one.
        self._connection.execute("PRAGMA foreign_keys = ON")

    def _enable_wal(self) -> None:
        """Switch to write-ahead logging. SQLite does not wait for the lock that this needs."""
        if self._connection.execute("PRAGMA journal_mode").fetchone() == ("wal",):
            return
        import tenacity

        retrying = tenacity.Retrying(
            retry=tenacity.retry_if_exception(lambda error: _code(error) == sqlite3.SQLITE_BUSY),
            wait=tenacity.wait_fixed(0.02),
            stop=tenacity.stop_after_delay(_BUSY_TIMEOUT),
            reraise=True,
        )
        retrying(self._connection.execute, "PRAGMA journal_mode = WAL")

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.DatabaseError, OSError) as error:
            if _code(error) in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
                raise self.damaged(error) from error
            if not isinstance(error, sqlite3.OperationalError | OSError):
                raise
            cause = getattr(error, "strerror", None) or error
            remedy = "Check the folder's permissions and free space, or set REVGRAPH_DATA_HOME."
            if _code(error) == sqlite3.SQLITE_BUSY or isinstance(error, TimeoutError):
                cause, remedy = "another process is writing to it", "Try again."
            message = f"The history in {self.path} cannot be used: {cause}. {remedy}"
            raise HistoryError(message) from error


def _code(error: BaseException) -> int:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF
