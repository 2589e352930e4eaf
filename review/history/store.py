"""Runs, their reviews, findings and decisions.

Invariant: a run's row, review and findings are written in one transaction. A review is stored as
compressed JSON by field name, so a field that is added with a default needs no migration.
"""

import json
import os
import re
import sqlite3
import time
import zlib
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from pathlib import Path
from typing import Self

import msgspec

from ...indexer.base.errors import UserError
from ...indexer.base.folders import data_home
from ...indexer.base.json_text import from_json, to_json
from ...indexer.base.text import printable
from ..findings import Finding
from ..report import Review
from .database import Database
from .records import Decision, Filter, ProjectSummary, Run, RunOutcome, RunSubject

_COLUMNS = Run.__struct_fields__
_LONGEST_RUN = 24 * 3600  # seconds; after that its process id may be another's
_BATCH = 2000  # rows at a time, so that no other process waits long
_LARGEST_ID = 2**63 - 1
_NOT_A_COST = re.compile(r'"cost":(?:NaN|-?Infinity)')


class History:
    """Usable from several threads. Close it, or use it in a `with` block."""

    def __init__(self, path: Path | None = None) -> None:
        self.database = Database(path or data_home() / "history.sqlite")

    def close(self) -> None:
        self.database.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def begin(self, subject: RunSubject, source: str) -> int:
        """The id of a new run. Until it is finished or aborted it is `running`."""
        names = (printable(subject.repo), printable(subject.remote))
        paths = (_path(subject.location), _path(subject.project))
        process = f"{os.getpid()} {_machine()}"
        with self.database.writing() as connection:
            connection.executemany(
                "UPDATE runs SET outcome = 'interrupted' WHERE id = ?",
                [(run,) for run in self._abandoned()],
            )
            cursor = connection.execute(
                "INSERT INTO runs (started, source, repo, remote, location, project, pull, replay, "
                "outcome, process) VALUES (?, ?, ?, ?, ?, ?, ?, ?, 'running', ?)",
                (time.time(), source, *names, *paths, subject.pull, subject.replay, process),
            )
        return cursor.lastrowid or 0

    def finish(self, run: int, review: Review, title: str = "") -> None:
        usage, change = review.usage, review.change
        reasons = review.problems or (review.notes if review.outcome == "skipped" else [])
        row = {
            "head": change.head.commit,
            "title": printable(title or change.title),
            "fingerprint": review.fingerprint,
            "outcome": review.outcome,
            "verdict": review.verdict,
            "score": review.score,
            "findings": len(review.findings),
            "model": printable(", ".join(dict.fromkeys(each.model for each in usage.passes))),
            "input": usage.input,
            "cached": usage.cached,
            "output": usage.output,
            "cost": usage.cost,
            "reason": printable(" ".join(reasons)),
        }
        document = zlib.compress(to_json(review).encode())
        with self.database.writing() as connection:
            _end(connection, run, row)
            connection.execute("INSERT OR REPLACE INTO reviews VALUES (?, ?)", (run, document))
            for name, findings in review_lists(review).items():
                add_findings(connection, run, name, findings)

    def abort(self, run: int, outcome: RunOutcome, reason: str) -> None:
        """End a run that has no review."""
        with self.database.writing() as connection:
            _end(connection, run, {"outcome": outcome, "reason": printable(reason)})

    def mark_published(
        self, run: int, url: str, numbers: Mapping[str, int], fixed: Sequence[int] = ()
    ) -> None:
        """`numbers` gives, by a finding's id, the 3 of its F3. `fixed` holds such numbers."""
        with self.database.writing() as connection:
            connection.execute("UPDATE runs SET published = ? WHERE id = ?", (printable(url), run))
            connection.executemany(
                "UPDATE findings SET number = ? WHERE run = ? AND identity = ?",
                [(number, run, identity) for identity, number in numbers.items()],
            )
            connection.execute(
                "INSERT OR IGNORE INTO outcomes (repo, pull, remote, number, run, identity) "
                "SELECT repo, pull, remote, number, run, identity FROM findings JOIN runs "
                "ON run = id WHERE id = ? AND number NOT NULL AND pull NOT NULL",
                [run],
            )
            connection.executemany(
                "UPDATE outcomes SET seen = 'fixed' WHERE number = ? AND (repo, pull, remote) = "
                "(SELECT repo, pull, remote FROM runs WHERE id = ?)",
                [(number, run) for number in fixed],
            )

    def decide(self, run: int, decision: Decision, found: Sequence[Finding] = ()) -> None:
        """Store a decision. `found` has the findings that a question to the model brought up."""
        texts = (printable(decision.reason), decision.source, printable(decision.author))
        detail = to_json(decision.detail)
        with self.database.writing() as connection:
            self.run(run)
            connection.execute(
                "INSERT INTO decisions (run, finding, at, action, reason, source, author, detail) "
                "VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
                (run, decision.finding, time.time(), decision.action, *texts, detail),
            )
            add_findings(connection, run, "asked", found)
            if decision.source != "agent" and decision.action != "ask":
                connection.execute(
                    "UPDATE outcomes SET decided = ? WHERE identity = ? AND (repo, pull, remote) = "
                    "(SELECT repo, pull, remote FROM runs WHERE id = ?)",
                    (decision.action, decision.finding, run),
                )

    def run(self, run: int) -> Run:
        if 0 < run <= _LARGEST_ID and (found := self._runs("id = ?", [run], 1)):
            return found[0]
        raise UserError(f"The history has no run {run}. `revgraph history` lists the runs.")

    def runs(
        self, where: Filter | None = None, limit: int | None = 50, before: int = 0
    ) -> list[Run]:
        """The newest first. For the next page, pass the last one's id as `before`."""
        sql, values = self.condition(where or Filter())
        return self._runs(f"{sql} AND id < ?", [*values, before or _LARGEST_ID], limit)

    def every(self, where: Filter) -> Iterator[Run]:
        page = self.runs(where, _BATCH)
        while page:
            yield from page
            page = self.runs(where, _BATCH, page[-1].id)

    def count(self, where: Filter) -> int:
        sql, values = self.condition(where)
        return self.database.rows(f"SELECT count(*) FROM runs WHERE {sql}", values)[0][0]

    def projects(self, where: Filter | None = None) -> list[ProjectSummary]:
        """In the order of their first runs."""
        sql, values = self.condition(where or Filter())
        rows = self.database.rows(
            "SELECT project, repo, remote, location, total FROM runs JOIN ("
            "SELECT min(id) AS first, max(id) AS last, count(*) AS total FROM runs "
            f"WHERE project != '' AND {sql} GROUP BY project) ON id = last ORDER BY first",
            values,
        )
        return [
            ProjectSummary(os.fsdecode(key), name, remote, os.fsdecode(location), runs)
            for key, name, remote, location, runs in rows
        ]

    def unique_names(self) -> dict[str, str]:
        """By project, its name, or its key if an earlier project has that name."""
        owners: dict[str, str] = {}
        names = {}
        for project in self.projects():
            is_first = owners.setdefault(project.name.lower(), project.key) == project.key
            names[project.key] = project.name if is_first else project.key
        return names

    def stored_review(self, run: int) -> Review | None:
        for (document,) in self.database.rows("SELECT document FROM reviews WHERE run = ?", [run]):
            try:
                return from_json(self.unpacked(run, document), Review)
            except ValueError as error:
                raise self.database.damaged(f"run {run}: {error}") from error
        return None

    def unpacked(self, run: int, document: bytes) -> str:
        """The JSON of a stored review. zlib's checksum shows any damage."""
        try:
            # The first release stored a cost as the server gave it, and JSON has no NaN.
            return _NOT_A_COST.sub('"cost":null', zlib.decompress(document).decode())
        except (zlib.error, ValueError) as error:
            raise self.database.damaged(f"run {run}: {error}") from error

    def review(self, run: int) -> Review:
        row = self.run(run)
        if review := self.stored_review(run):
            return review
        raise UserError(
            f"Run {run} has no review, as its outcome is `{row.outcome}`. "
            f"`revgraph history show {run}` says more."
        )

    def latest(self, subject: RunSubject, outcomes: Sequence[str]) -> int | None:
        """The last run of that repository or pull request that has a review. No replay counts."""
        found = self.database.rows(
            "SELECT id FROM runs INDEXED BY runs_by_pull WHERE repo = ? AND pull IS ? "
            f"AND remote = ? AND NOT replay AND verdict NOT NULL AND {_among(outcomes)} "
            "ORDER BY id DESC LIMIT 1",
            [printable(subject.repo), subject.pull, printable(subject.remote), *outcomes],
        )
        return found[0][0] if found else None

    def numbers(self, run: int) -> dict[str, int]:
        """The published number of each finding that has one."""
        sql = "SELECT identity, number FROM findings WHERE run = ? AND number NOT NULL"
        return dict(self.database.rows(sql, [run]))

    def decisions(self, run: int) -> list[Decision]:
        """In the order in which they were made."""
        names = ("finding", "action", "reason", "source", "author", "at")
        sql = f"SELECT detail, {', '.join(names)} FROM decisions WHERE run = ? ORDER BY id"
        rows = [
            dict(zip(names, row, strict=True), detail=json.loads(detail))
            for detail, *row in self.database.rows(sql, [run])
        ]
        return msgspec.convert(rows, list[Decision], strict=False)

    def earlier_decisions(self, run: Run) -> list[Decision]:
        """The last decision of a person on each finding, in earlier runs of that pull request."""
        rows = self.database.rows(
            "SELECT finding, action, decisions.reason FROM runs JOIN decisions ON run = runs.id "
            "WHERE repo = ? AND pull = ? AND remote = ? AND runs.id < ? "
            "AND decisions.source != 'agent' AND action != 'ask' ORDER BY decisions.id",
            [run.repo, run.pull, run.remote, run.id],
        )
        last = {key: Decision(finding=key, action=action, reason=why) for key, action, why in rows}
        return list(last.values())

    def prune(self, where: Filter) -> int:
        """Delete those runs with all that belongs to them, and give the space back."""
        sql, values = self.condition(where)
        total, alive = 0, self._running() - set(self._abandoned())
        sql += f" AND id NOT IN ({', '.join(map(str, alive))})"
        while True:
            with self.database.writing() as connection:
                deleted = connection.execute(
                    f"DELETE FROM runs WHERE id IN (SELECT id FROM runs WHERE {sql} LIMIT ?)",
                    [*values, _BATCH],
                ).rowcount
            self.database.shrink()
            total += deleted
            if deleted < _BATCH:
                return total

    def _runs(self, sql: str, values: Sequence[object], limit: int | None) -> list[Run]:
        query = f"SELECT {', '.join(_COLUMNS)} FROM runs WHERE {sql} ORDER BY id DESC LIMIT ?"
        found = self.database.rows(query, [*values, min(limit or _LARGEST_ID, _LARGEST_ID)])
        rows = [dict(zip(_COLUMNS, row, strict=True)) for row in found]
        abandoned = self._abandoned()
        for row in rows:
            row["location"] = os.fsdecode(row["location"])
            row["project"] = os.fsdecode(row["project"])
            if row["id"] in abandoned:
                row["outcome"] = "interrupted"
        return msgspec.convert(rows, list[Run], strict=False)

    def condition(self, where: Filter) -> tuple[str, list[object]]:
        """The SQL condition on `runs` for that filter, with its values."""
        tests = {
            "remote = ?": where.remote,
            "pull = ?": where.pull,
            "verdict = ?": where.verdict,
            "source = ?": where.source,
            "instr(lower(model), lower(?))": where.model,
            "(published NOT NULL) = ?": where.published,
            "started >= ?": where.since,
            "started < ?": where.until,
            "instr(lower(title || ' ' || coalesce((SELECT group_concat(title || ' ' || path) "
            "FROM findings WHERE run = id), '')), lower(?))": where.text,
        }
        given = {sql: _bound(value) for sql, value in tests.items() if value is not None}
        parts, values = ["1", *given], [*given.values()]
        if where.repo is not None:
            parts.append("(repo = ? OR project = ?)")
            values += [printable(where.repo), _path(where.repo)]
        if where.projects:
            parts.append(f"project IN ({', '.join('?' * len(where.projects))})")
            values += map(_path, where.projects)
        if where.outcomes:
            abandoned = ", ".join(map(str, self._abandoned()))
            also = "OR id IN" if "interrupted" in where.outcomes else "AND id NOT IN"
            parts.append(f"({_among(where.outcomes)} {also} ({abandoned}))")
            values += where.outcomes
        return " AND ".join(parts), values

    def _running(self) -> set[int]:
        return {
            run for (run,) in self.database.rows("SELECT id FROM runs WHERE outcome = 'running'")
        }

    def _abandoned(self) -> list[int]:
        """The runs whose process was killed before it could say so."""
        rows = self.database.rows("SELECT id, started, process FROM runs WHERE outcome = 'running'")
        oldest = time.time() - _LONGEST_RUN
        return [run for run, started, process in rows if started < oldest or _is_gone(process)]


def review_lists(review: Review) -> dict[str, list[Finding]]:
    return {
        "findings": review.findings,
        "worth_checking": review.worth_checking,
        "debt": review.debt,
        "improvements": review.improvements,
    }


def _end(connection: sqlite3.Connection, run: int, row: Mapping[str, object]) -> None:
    columns = ", ".join(f"{name} = ?" for name in row)
    connection.execute(
        f"UPDATE runs SET {columns}, seconds = round(? - started, 2) WHERE id = ?",
        (*row.values(), time.time(), run),
    )


def add_findings(
    connection: sqlite3.Connection, run: int, name: str, findings: Sequence[Finding]
) -> None:
    for each in findings:
        place = (run, each.id, name, each.path, each.line, each.title)
        kind = (each.lens, each.rule, each.category, each.severity, next(iter(each.models), None))
        connection.execute(
            "INSERT OR IGNORE INTO findings (run, identity, list, path, line, title, lens, rule, "
            "category, severity, model) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            [_bound(value) for value in (*place, *kind)],
        )


def _among(outcomes: Sequence[str]) -> str:
    return f"outcome IN ({', '.join('?' * len(outcomes))})"


def _bound(value: object) -> object:
    if isinstance(value, datetime):
        return value.timestamp()
    return printable(value) if isinstance(value, str) else value


def _path(location: str) -> str | bytes:
    """SQLite's text is UTF-8, and a folder's name may not be."""
    return location if location.isprintable() else os.fsencode(location)


def _machine() -> str:
    """The name of this machine, or "" on Windows, where probing a process id would end it."""
    return printable(os.uname().nodename) if os.name == "posix" else ""


def _is_gone(process: str) -> bool:
    pid, _, machine = process.partition(" ")
    try:
        if machine and machine == _machine():
            os.kill(int(pid), 0)
    except OSError as error:
        return isinstance(error, ProcessLookupError)
    return False
