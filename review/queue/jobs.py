"""Jobs, the requests that they answer, and the attempts that they cost.

Invariant: a commit has at most one open job for each target branch. A request moves from one open
job to another only in the transaction that ends the first.
"""

import json
import sqlite3
from collections.abc import Callable, Collection, Sequence
from typing import Any

import msgspec

from ...indexer.base.errors import UserError
from ...indexer.base.text import one_line, printable
from ..forge.pulls import PullRequest
from ..forge.registry import pull_label
from ..history.database import Database
from .records import Admission, Job, JobRequest, State

DAY = 86400
ACKNOWLEDGED, ANSWERED = 1, 2  # the values of `requests.heard`: what the requester was told
CI_FAILING = "Its checks fail."

_ANSWERED_IN_PLACE = ("comment", "label", "slack")
_ASKED = "EXISTS (SELECT 1 FROM requests WHERE job = jobs.id AND source != 'watch')"
_FORGET_SEEN = "UPDATE pulls SET head = '' WHERE repo = ? AND pull = ?"
# A complete review serves any job for its commit. Any other serves only the job that made it.
_STORED = """SELECT max(attempts.run) FROM runs INDEXED BY runs_by_pull
    JOIN attempts ON attempts.run = runs.id AND usable JOIN jobs AS payer ON payer.id = attempts.job
    WHERE runs.repo = substr(jobs.name, 1, length(jobs.name) - length(jobs.pull) - 1)
    AND runs.pull = jobs.pull
    AND runs.head = jobs.head AND payer.repo = jobs.repo AND payer.target = jobs.target
    AND (outcome = 'complete' OR payer.id = jobs.id AND runs.verdict NOT NULL)"""


class JobQueue:
    """Usable from several threads and processes."""

    def __init__(self, database: Database, clock: Callable[[], float]) -> None:
        self._database, self._clock = database, clock

    def job(self, number: int) -> Job:
        if 0 < number < 2**63 and (found := self._jobs("id = ?", [number])):
            return found[0]
        raise UserError(f"There is no job {number}. `revgraph watch --status` lists the jobs.")

    def open_jobs(self) -> list[Job]:
        """In the order in which they will run."""
        order = f"state != 'running', due > ?, NOT {_ASKED}, due, id"
        return self._jobs(f"ended IS NULL ORDER BY {order}", [self._clock()])

    def last_ended(self, limit: int) -> list[Job]:
        return self._jobs("ended NOT NULL ORDER BY ended DESC, id DESC LIMIT ?", [limit])

    def due(self, only_stored: bool) -> list[Job]:
        """Those that were asked for come first. A pull request runs one job at a time."""
        is_stored = f"AND ({_STORED}) NOT NULL" if only_stored else ""
        return self._jobs(
            "ended IS NULL AND state = 'queued' AND due <= ? AND NOT EXISTS (SELECT 1 FROM jobs AS "
            "other WHERE repo = jobs.repo AND pull = jobs.pull AND state = 'running') "
            f"{is_stored} ORDER BY NOT {_ASKED}, due, id",
            [self._clock()],
        )

    def latest(self, repo: str, pull: int) -> Job | None:
        found = self._jobs("repo = ? AND pull = ? ORDER BY id DESC LIMIT 1", [repo, pull])
        return found[0] if found else None

    def stopped_by_ci(self, repo: str) -> list[Job]:
        recent = "repo = ? AND state = 'skipped' AND reason = ? AND created > ?"
        return self._jobs(recent, [repo, CI_FAILING, self._clock() - DAY])

    def unreported(self) -> list[Job]:
        return self._jobs("ended NOT NULL AND NOT told ORDER BY ended, id")

    def add(
        self, repo: str, name: str, pull: PullRequest, request: JobRequest, wait: float
    ) -> Admission:
        """Make or join the job of its head, and end those of older heads that are not running."""
        with self._database.writing() as connection:
            job, new = self._opened(
                connection, repo, pull_label(name, pull.number, repo), pull, wait
            )
            if request.source != "watch":
                connection.execute("UPDATE jobs SET due = ? WHERE id = ?", (self._clock(), job))
            if request.id:
                connection.execute("UPDATE requests SET job = ? WHERE id = ?", (job, request.id))
            elif request.source != "watch" or all(e.source != "watch" for e in self.requests(job)):
                self._insert(connection, None, request, job)
            older = "repo = ? AND pull = ? AND state = 'queued' AND id != ?"
            for old in self._jobs(older, [repo, pull.number, job]):
                self._replace(connection, old, job, pull)
            return Admission("queued" if new else "joined", self.job(job))

    def move(self, job: Job, pull: PullRequest) -> None:
        """End it, and hand those who asked for it to a job for the pull request's new head."""
        with self._database.writing() as connection:
            heir = None
            if any(request.source != "watch" for request in self.requests(job.id)):
                heir, _ = self._opened(connection, job.repo, job.name, pull, 0)
            self._replace(connection, job, heir, pull)
            # A stale listing may have passed over that head.
            connection.execute(_FORGET_SEEN, (job.repo, job.pull))

    def fill_in_target(self, repo: str, pull: PullRequest) -> None:
        """For the jobs of a history that did not yet record targets."""
        sql = "UPDATE OR IGNORE jobs SET target = ? WHERE repo = ? AND pull = ? AND target = ''"
        self._write(sql, [pull.target, repo, pull.number])

    def forget_seen(self, job: Job) -> None:
        """Make the next poll consider the head of its pull request again."""
        self._write(_FORGET_SEEN, [job.repo, job.pull])

    def start(self, job: Job) -> bool:
        """False if it was ended meanwhile."""
        sql = "UPDATE jobs SET state = 'running', reason = '' WHERE id = ? AND state = 'queued'"
        return bool(self._write(sql, [job.id]).rowcount)

    def requeue(self, job: Job, reason: str, wait: float = 0, failed: bool = False) -> None:
        self._write(
            "UPDATE jobs SET state = 'queued', reason = ?, due = ?, failures = failures + ? "
            "WHERE id = ? AND ended IS NULL",
            [printable(reason), self._clock() + wait if wait else job.due, failed, job.id],
        )

    def recover(self, alive: Collection[object]) -> None:
        """Queue again what is marked as running, and is not."""
        for job in self._jobs("ended IS NULL AND state = 'running'"):
            if job.id not in alive:
                self.requeue(job, "It was interrupted.")

    def end(
        self, job: Job, state: State, reason: str, served: int | None, **review: object
    ) -> None:
        """End the job. If it now has more than `served` requests, it is queued again instead."""
        with self._database.writing() as connection:
            if served is not None and len(self.requests(job.id)) > served:
                connection.execute("UPDATE jobs SET state = 'queued' WHERE id = ?", [job.id])
            else:
                self._end(connection, job, state, reason, **review)

    def mark_reported(self, job: Job) -> None:
        self._write("UPDATE jobs SET told = 1 WHERE id = ?", [job.id])

    def requests(self, job: int) -> list[JobRequest]:
        return self._requests("job = ? AND refusal IS NULL", [job])

    def receive(self, key: str, request: JobRequest) -> None:
        """Keep it until it can be admitted. A second one with that key is the same request."""
        with self._database.writing() as connection:
            self._insert(connection, key, request, None)

    def refuse(self, request: JobRequest, admission: Admission) -> None:
        job = admission.job and admission.job.id
        sql = "UPDATE requests SET refusal = ?, reason = ?, job = ? WHERE id = ?"
        self._write(sql, [admission.refusal, printable(admission.reason), job, request.id])

    def to_serve(self) -> list[JobRequest]:
        """The requests that are to be admitted, acknowledged or answered."""
        return self._requests(
            f"heard < {ANSWERED} AND due <= ? AND (heard < {ACKNOWLEDGED} "
            "OR (SELECT ended FROM jobs WHERE jobs.id = job) NOT NULL)",
            [self._clock()],
        )

    def unanswered(self) -> list[JobRequest]:
        return self._requests(f"heard < {ANSWERED}")

    def mark_progress(self, request: JobRequest, heard: int) -> None:
        self._write(
            "UPDATE requests SET heard = ?, failures = 0, due = ? WHERE id = ?",
            [heard, self._clock(), request.id],
        )

    def postpone(self, request: JobRequest, wait: Callable[[int], float]) -> int:
        """Count a failure to serve it. `wait` gets the count, which is also returned."""
        with self._database.writing() as connection:
            sql = "SELECT failures + 1 FROM requests WHERE id = ?"
            [(failures,)] = connection.execute(sql, [request.id]).fetchall()
            sql = "UPDATE requests SET failures = ?, due = ? WHERE id = ?"
            connection.execute(sql, (failures, self._clock() + wait(failures), request.id))
        return failures

    def stored_run(self, job: Job) -> int | None:
        """A recorded review of the job's commit that the job can use."""
        return self._database.rows(f"SELECT ({_STORED}) FROM jobs WHERE id = ?", [job.id])[0][0]

    def is_complete(self, job: Job) -> bool:
        sql = "SELECT 1 FROM runs WHERE id = ? AND outcome = 'complete'"
        return bool(self._database.rows(sql, [job.run]))

    def begin_attempt(self, job: Job) -> int:
        sql = "INSERT INTO attempts (job, at) VALUES (?, ?)"
        return self._write(sql, [job.id, self._clock()]).lastrowid or 0

    def end_attempt(self, attempt: int, run: int | None, tokens: int, usable: bool) -> None:
        sql = "UPDATE attempts SET run = ?, tokens = ?, usable = ? WHERE id = ?"
        self._write(sql, [run, tokens, usable, attempt])

    def drop_attempt(self, attempt: int) -> None:
        self._write("DELETE FROM attempts WHERE id = ?", [attempt])

    def paid_attempts(self, job: Job) -> int:
        """The attempts that spent tokens. One that was killed has no count, and may have."""
        sql = "SELECT count(*) FROM attempts WHERE job = ? AND tokens IS NOT 0"
        return self._database.rows(sql, [job.id])[0][0]

    def spending(self, seconds: float) -> list[tuple[float, int]]:
        """When each recent attempt began, and its tokens. The newest first."""
        sql = "SELECT at, coalesce(tokens, 0) FROM attempts WHERE at > ? ORDER BY at DESC"
        return self._database.rows(sql, [self._clock() - seconds])

    def prune(self, age: float) -> None:
        """The reviews stay in the history."""
        with self._database.writing() as connection:
            before = [self._clock() - age]
            connection.execute("DELETE FROM jobs WHERE ended < ? AND told", before)
            answered = f"job IS NULL AND heard = {ANSWERED}"
            connection.execute(f"DELETE FROM requests WHERE {answered} AND due < ?", before)

    def _opened(
        self, connection: sqlite3.Connection, repo: str, name: str, pull: PullRequest, wait: float
    ) -> tuple[int, bool]:
        """The open job of that head, and whether it is new."""
        commit, now = (repo, pull.number, pull.head_commit), self._clock()
        for job in self._jobs("repo = ? AND pull = ? AND head = ? AND ended IS NULL", commit):
            if job.is_for(pull):
                return job.id, False
        cursor = connection.execute(
            "INSERT INTO jobs (repo, pull, head, target, name, url, title, created, due) "
            "VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
            (*commit, pull.target, name, pull.url, one_line(pull.title), now, now + wait),
        )
        return cursor.lastrowid or 0, True

    def _replace(
        self, connection: sqlite3.Connection, job: Job, heir: int | None, pull: PullRequest
    ) -> None:
        asked = "job = ? AND source != 'watch' AND refusal IS NULL"
        sql = f"UPDATE requests SET job = ? WHERE {asked}"
        if heir and connection.execute(sql, (heir, job.id)).rowcount:
            connection.execute("UPDATE jobs SET due = ? WHERE id = ?", (self._clock(), heir))
            connection.execute("UPDATE jobs SET heir = ? WHERE id = ?", (heir, job.id))
        if job.head == pull.head_commit:
            reason = "The pull request has another target branch."
        else:
            reason = f"The head has moved to {pull.head_commit[:10]}."
        self._end(connection, job, "skipped", reason)

    def _end(
        self, connection: sqlite3.Connection, job: Job, state: State, reason: str, **more: object
    ) -> None:
        row = {"state": state, "reason": printable(reason), "ended": self._clock(), **more}
        columns = ", ".join(f"{name} = ?" for name in row)
        connection.execute(f"UPDATE jobs SET {columns} WHERE id = ?", (*row.values(), job.id))

    def _insert(
        self, connection: sqlite3.Connection, key: str | None, request: JobRequest, job: int | None
    ) -> None:
        heard = 0 if request.source in _ANSWERED_IN_PLACE else ANSWERED
        fields = (printable(request.url), request.source, one_line(request.user), request.publish)
        connection.execute(
            "INSERT OR IGNORE INTO requests (key, job, url, source, user, publish, data, heard, "
            "due) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
            (key, job, *fields, json.dumps(request.data), heard, self._clock()),
        )

    def _write(self, sql: str, values: Sequence[object]) -> sqlite3.Cursor:
        with self._database.writing() as connection:
            return connection.execute(sql, values)

    def _jobs(self, where: str, values: Sequence[object] = ()) -> list[Job]:
        rows = self._rows("jobs", Job.__struct_fields__, where, values)
        return msgspec.convert(rows, list[Job])

    def _requests(self, where: str, values: Sequence[object] = ()) -> list[JobRequest]:
        rows = self._rows("requests", JobRequest.__struct_fields__, where, values)
        rows = [row | {"data": json.loads(row["data"])} for row in rows]
        return sorted(
            msgspec.convert(rows, list[JobRequest], strict=False), key=lambda request: request.id
        )

    def _rows(
        self, table: str, columns: Sequence[str], where: str, values: Sequence[object]
    ) -> list[dict[str, Any]]:
        sql = f"SELECT {', '.join(columns)} FROM {table} WHERE {where}"
        return [dict(zip(columns, row, strict=True)) for row in self._database.rows(sql, values)]
