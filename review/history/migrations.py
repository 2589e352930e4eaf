"""The schema, as the steps that lead to it. A file's `user_version` counts the steps it has had.

Invariant: a released step is never edited. To change the schema, or the meaning of a stored field,
append a step, and add a dump of the new version to tests/review/history/stored/.
"""

import sqlite3
from collections.abc import Callable, Sequence

Migration = Sequence[str | Callable[[sqlite3.Connection], object]]

MIGRATIONS: list[Migration] = [
    [
        # AUTOINCREMENT: an id that was printed once never names another run, even after a prune.
        """CREATE TABLE runs (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            started REAL NOT NULL,
            seconds REAL,
            source TEXT NOT NULL,
            repo TEXT NOT NULL COLLATE NOCASE,
            remote TEXT NOT NULL,
            location TEXT NOT NULL,
            pull INTEGER,
            replay INTEGER NOT NULL,
            head TEXT NOT NULL DEFAULT '',
            title TEXT NOT NULL DEFAULT '',
            fingerprint TEXT NOT NULL DEFAULT '',
            outcome TEXT NOT NULL,
            verdict TEXT,
            score INTEGER,
            findings INTEGER NOT NULL DEFAULT 0,
            model TEXT NOT NULL DEFAULT '',
            input INTEGER NOT NULL DEFAULT 0,
            cached INTEGER NOT NULL DEFAULT 0,
            output INTEGER NOT NULL DEFAULT 0,
            cost REAL,
            reason TEXT NOT NULL DEFAULT '',
            published TEXT,
            process TEXT NOT NULL
        )""",
        "CREATE INDEX runs_by_pull ON runs (repo, pull)",
        "CREATE INDEX runs_by_outcome ON runs (outcome)",
        """CREATE TABLE reviews (
            run INTEGER PRIMARY KEY REFERENCES runs ON DELETE CASCADE,
            document BLOB NOT NULL
        )""",
        """CREATE TABLE findings (
            run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
            identity TEXT NOT NULL,
            list TEXT NOT NULL,
            path TEXT NOT NULL,
            line INTEGER NOT NULL,
            title TEXT NOT NULL,
            lens TEXT,
            rule TEXT,
            category TEXT NOT NULL,
            severity TEXT NOT NULL,
            model TEXT,
            number INTEGER,
            PRIMARY KEY (run, identity)
        ) WITHOUT ROWID""",
        "CREATE INDEX findings_by_identity ON findings (identity)",
        """CREATE TABLE decisions (
            id INTEGER PRIMARY KEY,
            run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
            finding TEXT NOT NULL,
            at REAL NOT NULL,
            action TEXT NOT NULL,
            reason TEXT NOT NULL,
            source TEXT NOT NULL,
            author TEXT NOT NULL,
            detail TEXT NOT NULL
        )""",
        "CREATE INDEX decisions_by_finding ON decisions (run, finding)",
    ],
]
