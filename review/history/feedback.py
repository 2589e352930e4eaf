"""The tables that learning reads and writes: outcomes, misses and proposed lessons."""

import json
import os
import sqlite3
from collections.abc import Iterable, Sequence
from typing import Any, Literal, NamedTuple

import msgspec
from msgspec import Struct

from ...indexer.base.text import printable
from ..findings import Finding
from .records import Filter, Run
from .store import History, add_findings

FindingFate = Literal["fixed", "dismissed", "ignored", "open"]

# Of a row of `outcomes`. A person's decision outranks what was seen on the forge.
_FATE = (
    "CASE WHEN decided = 'fixed' THEN 'fixed' "
    "WHEN decided IN ('dismiss', 'waive') THEN 'dismissed' ELSE seen END"
)
_OF_THE_PULL = "run IN (SELECT id FROM runs WHERE repo = ? AND pull = ? AND remote = ?)"


class FindingOutcome(Struct, frozen=True):
    number: int
    outcome: FindingFate
    negative: bool  # it has a thumb down, or a confused face
    replied: bool
    url: str
    severity: str
    path: str
    line: int
    title: str


class ForgeDecision(NamedTuple):
    """A decision on a finding that was made on the pull request."""

    action: str
    reason: str
    source: Literal["comment", "thread"]
    author: str
    url: str
    at: float


class Observation(NamedTuple):
    """What the pull request shows of one published finding."""

    number: int
    finding: Finding
    seen: FindingFate
    decision: ForgeDecision | None
    negative: bool
    replied: bool
    url: str


class OutcomeCount(NamedTuple):
    """The published findings that have the first five fields in common."""

    project: str
    lens: str | None
    rule: str | None
    model: str | None
    outcome: FindingFate
    findings: int
    negative: int
    replied: int
    tokens: float  # their equal shares of the runs that published them


class StoredFinding(NamedTuple):
    run: int
    repo: str
    project: str
    remote: str
    pull: int | None
    identity: str
    severity: str
    lens: str | None
    category: str
    rule: str | None
    path: str
    line: int
    title: str
    url: str  # of the decision, or of the finding's thread
    action: str = ""  # these three are of a decision
    author: str = ""
    reason: str = ""


class ProposalState(NamedTuple):
    id: str
    effect: str
    state: str  # accepted, discarded or edited
    text: str  # the edited Markdown


_FINDING_COLUMNS = (
    "runs.id, runs.repo, project, runs.remote, runs.pull, findings.identity, severity, lens, "
    "category, rule, path, line, findings.title"
)


def pulls_to_follow(history: History, where: Filter, read_before: float) -> list[Run]:
    """The latest run of each pull request that was last read before then, the stalest first.

    A closed pull request is read once, and after that only if `where` names it.
    """
    sql, values = history.condition(where)
    rows = history.database.rows(
        "SELECT id FROM (SELECT max(id) AS id FROM runs WHERE pull NOT NULL AND NOT replay AND "
        f"verdict NOT NULL GROUP BY repo, pull, remote HAVING max({sql})) "
        "LEFT JOIN followed ON run = id WHERE run IS NULL OR ((open OR ?) AND at <= ?) "
        "ORDER BY at, id DESC",
        [*values, where.pull is not None, read_before],
    )
    return [history.run(run) for (run,) in rows]


def mark_followed(history: History, run: Run, now: float, is_open: bool) -> None:
    with history.database.writing() as connection:
        connection.execute(
            "INSERT OR REPLACE INTO followed SELECT id, ?, ? FROM runs WHERE id = ?",
            (now, is_open, run.id),
        )


def save_observations(history: History, latest: Run, observations: Iterable[Observation]) -> None:
    """A finding that another machine published is attributed to the `latest` run."""
    pull = _pull_key(latest)
    with history.database.writing() as connection:
        for each in observations:
            known = connection.execute(
                "SELECT run, identity FROM outcomes "
                "WHERE repo = ? AND pull = ? AND remote = ? AND number = ?",
                (*pull, each.number),
            )
            run, identity = known.fetchone() or (latest.id, each.finding.id)
            if identity == each.finding.id:
                add_findings(connection, run, "forge", [each.finding])
            _replace_decision(connection, run, identity, each.number, each.decision)
            last = connection.execute(
                f"SELECT action FROM decisions WHERE finding = ? AND {_OF_THE_PULL} AND "
                "source != 'agent' AND action != 'ask' AND coalesce(json_extract(detail, "
                "'$.number'), ?) = ? ORDER BY at DESC LIMIT 1",
                (identity, *pull, each.number, each.number),
            ).fetchone()
            state = (each.seen, last[0] if last else "", each.negative, each.replied)
            connection.execute(
                "INSERT OR REPLACE INTO outcomes (repo, pull, remote, number, run, identity, seen, "
                "decided, negative, replied, url) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                (*pull, each.number, run, identity, *state, printable(each.url)),
            )


def outcomes_of(history: History, where: Filter) -> list[FindingOutcome]:
    """Of the pull request that `where` names, whichever of its runs published them."""
    of_the_pull = Filter(repo=where.repo, projects=where.projects, pull=where.pull)
    sql, values = history.condition(of_the_pull)
    rows = history.database.rows(
        f"SELECT outcomes.number, {_FATE}, negative, replied, url, severity, path, line, title "
        "FROM outcomes JOIN findings USING (run, identity) "
        f"WHERE run IN (SELECT id FROM runs WHERE {sql}) ORDER BY remote, outcomes.number",
        values,
    )
    named = [dict(zip(FindingOutcome.__struct_fields__, row, strict=True)) for row in rows]
    return msgspec.convert(named, list[FindingOutcome], strict=False)


def outcome_counts(history: History, where: Filter) -> list[OutcomeCount]:
    runs, values = _pull_request_runs(history, where)
    rows = history.database.rows(
        f"SELECT project, lens, rule, findings.model, {_FATE}, count(*), sum(negative), "
        "sum(replied), sum(1.0 * tokens / (SELECT count(*) FROM outcomes WHERE run = id)) "
        f"FROM outcomes CROSS JOIN ({runs}) AS runs ON id = outcomes.run "
        "CROSS JOIN findings USING (run, identity) GROUP BY 1, 2, 3, 4, 5",
        values,
    )
    return [OutcomeCount(*row) for row in rows]


def tokens_spent(history: History, where: Filter) -> list[tuple[str, str, int]]:
    """For each project and list of models, the tokens of their reviews of pull requests."""
    runs, values = _pull_request_runs(history, where)
    sql = f"SELECT project, model, sum(tokens) FROM ({runs}) GROUP BY 1, 2"
    return history.database.rows(sql, values)


def decided_findings(history: History) -> list[StoredFinding]:
    """Each decision of a person with its finding, the oldest first."""
    rows = history.database.rows(
        f"SELECT {_FINDING_COLUMNS}, coalesce(json_extract(detail, '$.url'), ''), action, author, "
        "decisions.reason FROM decisions JOIN runs ON decisions.run = runs.id "
        "JOIN findings ON findings.run = runs.id AND identity = finding "
        "WHERE decisions.source != 'agent' AND action != 'ask' ORDER BY at, decisions.id"
    )
    return [_stored_finding(row) for row in rows]


def fixed_findings(history: History, project: str) -> list[StoredFinding]:
    sql, values = history.condition(Filter(projects=(project,)))
    rows = history.database.rows(
        f"SELECT {_FINDING_COLUMNS}, url FROM outcomes JOIN findings USING (run, identity) "
        f"JOIN runs ON runs.id = run WHERE {_FATE} = 'fixed' "
        f"AND run IN (SELECT id FROM runs WHERE {sql})",
        values,
    )
    return [_stored_finding(row) for row in rows]


def closed_findings(history: History, run: Run) -> set[str]:
    """The ids of the findings on the run's pull request that were dismissed, waived or fixed."""
    rows = history.database.rows(
        f"SELECT finding FROM decisions WHERE {_OF_THE_PULL} "
        "AND action IN ('dismiss', 'waive', 'fixed')",
        _pull_key(run),
    )
    return {identity for (identity,) in rows}


def runs_with_model_findings(history: History, limit: int) -> list[int]:
    """The latest runs that asked a model and have findings."""
    sql = "SELECT id FROM runs WHERE findings AND model != '' ORDER BY id DESC LIMIT ?"
    return [run for (run,) in history.database.rows(sql, [limit])]


def miss_documents(history: History, where: Filter) -> list[str]:
    """The JSON of each miss, the newest first."""
    sql, values = history.condition(where)
    rows = history.database.rows(
        f"SELECT document FROM misses WHERE run IN (SELECT id FROM runs WHERE {sql}) "
        "ORDER BY run DESC, id",
        values,
    )
    return [document for (document,) in rows]


def replace_misses(history: History, latest: Run, misses: Sequence[tuple[str, int, str]]) -> None:
    """Store the id, run and JSON of each, in place of the pull request's earlier ones."""
    with history.database.writing() as connection:
        connection.execute(f"DELETE FROM misses WHERE {_OF_THE_PULL}", _pull_key(latest))
        connection.executemany("INSERT OR REPLACE INTO misses VALUES (?, ?, ?)", misses)


def proposal_states(history: History) -> list[ProposalState]:
    rows = history.database.rows("SELECT id, effect, state, text FROM proposals")
    return [ProposalState(*row) for row in rows]


def set_proposal_state(
    history: History, id: str, effects: Iterable[str], state: str, text: str
) -> None:
    with history.database.writing() as connection:
        connection.execute("DELETE FROM proposals WHERE id = ? AND state = 'edited'", [id])
        connection.executemany(
            "INSERT OR REPLACE INTO proposals VALUES (?, ?, ?, ?)",
            [(id, effect, state, text) for effect in effects],
        )


def _pull_key(run: Run) -> tuple[str, int | None, str]:
    return run.repo, run.pull, run.remote


def _pull_request_runs(history: History, where: Filter) -> tuple[str, list[object]]:
    sql, values = history.condition(where)
    columns = "id, project, model, input + output AS tokens"
    return f"SELECT {columns} FROM runs WHERE {sql} AND pull NOT NULL AND NOT replay", values


def _stored_finding(row: Sequence[Any]) -> StoredFinding:
    finding = StoredFinding(*row)
    return finding._replace(project=os.fsdecode(finding.project))


def _replace_decision(
    connection: sqlite3.Connection,
    run: int,
    identity: str,
    number: int,
    decision: ForgeDecision | None,
) -> None:
    """A command that was deleted, or a thread that was reopened, no longer counts."""
    where = (
        "WHERE run = ? AND finding = ? AND source IN ('comment', 'thread') "
        "AND json_extract(detail, '$.number') = ?"
    )
    key = (run, identity, number)
    if decision is None:
        connection.execute(f"DELETE FROM decisions {where}", key)
        return
    columns = "action, reason, source, author, detail"
    detail = json.dumps({"number": number, "url": printable(decision.url)})
    reason, author = printable(decision.reason), printable(decision.author)
    row = (decision.action, reason, decision.source, author, detail)
    if connection.execute(f"SELECT {columns} FROM decisions {where}", key).fetchone() != row:
        connection.execute(f"DELETE FROM decisions {where}", key)
        connection.execute(
            f"INSERT INTO decisions (run, finding, at, {columns}) VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
            (run, identity, decision.at, *row),
        )
