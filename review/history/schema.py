"""The history's tables. A file's `user_version` is the version of the schema that it has.

Invariant: the baseline and a released migration are never edited. To change the schema, or the
meaning of a stored field, add a migration, and a dump of its version to
tests/review/history/stored/.
"""

BASELINE_VERSION = 3  # that of the first release

BASELINE = [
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
    """CREATE TABLE jobs (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        repo TEXT NOT NULL,
        name TEXT NOT NULL,
        pull INTEGER NOT NULL,
        url TEXT NOT NULL,
        head TEXT NOT NULL,
        title TEXT NOT NULL,
        state TEXT NOT NULL DEFAULT 'queued',
        created REAL NOT NULL,
        due REAL NOT NULL,
        failures INTEGER NOT NULL DEFAULT 0,
        reason TEXT NOT NULL DEFAULT '',
        run INTEGER REFERENCES runs ON DELETE SET NULL,
        verdict TEXT,
        published TEXT,
        ended REAL,
        heir INTEGER,
        told INTEGER NOT NULL DEFAULT 0
    )""",
    "CREATE UNIQUE INDEX open_jobs ON jobs (repo, pull, head) WHERE ended IS NULL",
    "CREATE INDEX jobs_by_pull ON jobs (repo, pull)",
    "CREATE INDEX jobs_by_end ON jobs (ended)",
    "CREATE INDEX jobs_by_run ON jobs (run)",
    "CREATE INDEX untold_jobs ON jobs (ended) WHERE NOT told",
    """CREATE TABLE requests (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        key TEXT UNIQUE,
        job INTEGER REFERENCES jobs ON DELETE CASCADE,
        url TEXT NOT NULL,
        source TEXT NOT NULL,
        user TEXT NOT NULL,
        publish INTEGER NOT NULL,
        data TEXT NOT NULL,
        refusal TEXT,
        reason TEXT NOT NULL DEFAULT '',
        heard INTEGER NOT NULL,
        failures INTEGER NOT NULL DEFAULT 0,
        due REAL NOT NULL
    )""",
    "CREATE INDEX requests_by_job ON requests (job)",
    "CREATE INDEX open_requests ON requests (due) WHERE heard < 2",
    """CREATE TABLE attempts (
        id INTEGER PRIMARY KEY,
        job INTEGER NOT NULL REFERENCES jobs ON DELETE CASCADE,
        at REAL NOT NULL,
        run INTEGER REFERENCES runs ON DELETE SET NULL,
        tokens INTEGER,
        usable INTEGER NOT NULL DEFAULT 0
    )""",
    "CREATE INDEX attempts_by_job ON attempts (job)",
    "CREATE INDEX attempts_by_run ON attempts (run)",
    "CREATE INDEX attempts_by_time ON attempts (at)",
    """CREATE TABLE pulls (
        repo TEXT NOT NULL,
        pull INTEGER NOT NULL,
        head TEXT NOT NULL,
        labelling INTEGER NOT NULL,
        PRIMARY KEY (repo, pull)
    ) WITHOUT ROWID""",
    """CREATE TABLE watch_notes (
        kind TEXT NOT NULL,
        name TEXT NOT NULL,
        value TEXT NOT NULL,
        PRIMARY KEY (kind, name)
    ) WITHOUT ROWID""",
    # One row for each published finding, which belongs to the run that first had it.
    """CREATE TABLE outcomes (
        repo TEXT NOT NULL COLLATE NOCASE,
        pull INTEGER NOT NULL,
        remote TEXT NOT NULL,
        number INTEGER NOT NULL,
        run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
        identity TEXT NOT NULL,
        seen TEXT NOT NULL DEFAULT 'open',
        decided TEXT NOT NULL DEFAULT '',
        negative INTEGER NOT NULL DEFAULT 0,
        replied INTEGER NOT NULL DEFAULT 0,
        url TEXT NOT NULL DEFAULT '',
        PRIMARY KEY (repo, pull, remote, number)
    ) WITHOUT ROWID""",
    "CREATE INDEX outcomes_by_run ON outcomes (run)",
    # When the pull request of that run, its latest at the time, was last read.
    """CREATE TABLE followed (
        run INTEGER PRIMARY KEY REFERENCES runs ON DELETE CASCADE,
        at REAL NOT NULL,
        open INTEGER NOT NULL
    )""",
    """CREATE TABLE misses (
        id TEXT PRIMARY KEY,
        run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
        document TEXT NOT NULL
    )""",
    "CREATE INDEX misses_by_run ON misses (run)",
    # What the user did with a proposed lesson. The accepted ones are in Markdown files.
    """CREATE TABLE proposals (
        id TEXT NOT NULL,
        effect TEXT NOT NULL,
        state TEXT NOT NULL,
        text TEXT NOT NULL,
        PRIMARY KEY (id, effect)
    )""",
]

# By the version that each leads to.
MIGRATIONS = {
    4: [
        # Two projects may have one name.
        "ALTER TABLE runs ADD COLUMN project TEXT NOT NULL DEFAULT ''",
        "UPDATE runs SET project = CASE remote WHEN '' THEN location ELSE remote END",
        "CREATE INDEX runs_by_project ON runs (project, pull)",
        "UPDATE runs SET cost = NULL WHERE abs(cost) > 1e308",  # JSON has no infinity.
        # The watch tells apart the targets of one commit.
        "ALTER TABLE pulls ADD COLUMN target TEXT NOT NULL DEFAULT ''",
        "ALTER TABLE jobs ADD COLUMN target TEXT NOT NULL DEFAULT ''",
        "DROP INDEX open_jobs",
        "CREATE UNIQUE INDEX open_jobs ON jobs (repo, pull, head, target) WHERE ended IS NULL",
    ],
}
VERSION = max(MIGRATIONS)
