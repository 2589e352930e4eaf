"""The shares of the outcomes, and the tokens that a fixed finding took.

Invariant: a published finding counts once in each table, however many runs reported it.
"""

from collections import defaultdict
from typing import Literal

import msgspec
from msgspec import Struct

from ..history.records import Filter
from ..history.store import History

Outcome = Literal["fixed", "dismissed", "ignored", "open"]

# Of a row of `outcomes`.
OUTCOME = (
    "CASE WHEN decided = 'fixed' THEN 'fixed' "
    "WHEN decided IN ('dismiss', 'waive') THEN 'dismissed' ELSE seen END"
)


class FindingOutcome(Struct, frozen=True):
    number: int
    outcome: Outcome
    negative: bool  # it has a thumb down, or a confused face
    replied: bool
    url: str
    severity: str
    path: str
    line: int
    title: str


class StatsRow(Struct):
    name: str = ""
    published: int = 0
    fixed: int = 0
    dismissed: int = 0
    ignored: int = 0
    open: int = 0
    negative: int = 0
    replied: int = 0
    tokens: float = 0
    tokens_per_fixed: int | None = None


class Stats(Struct, frozen=True):
    total: StatsRow
    repository: list[StatsRow]
    lens: list[StatsRow]
    rule: list[StatsRow]
    model: list[StatsRow]


def outcomes_of(history: History, where: Filter) -> list[FindingOutcome]:
    """Of the pull request that `where` names, whichever of its runs published them."""
    of_the_pull = Filter(repo=where.repo, projects=where.projects, pull=where.pull)
    sql, values = history.condition(of_the_pull)
    rows = history.database.rows(
        f"SELECT outcomes.number, {OUTCOME}, negative, replied, url, severity, path, line, title "
        "FROM outcomes JOIN findings USING (run, identity) "
        f"WHERE run IN (SELECT id FROM runs WHERE {sql}) ORDER BY remote, outcomes.number",
        values,
    )
    named = [dict(zip(FindingOutcome.__struct_fields__, row, strict=True)) for row in rows]
    return msgspec.convert(named, list[FindingOutcome], strict=False)


def stats(history: History, where: Filter) -> Stats:
    """Of the findings that those runs published.

    A repository or a model is charged all its reviews of pull requests, the clean ones too. A lens
    or a rule is charged each of its findings' equal share of the run that published it.
    """
    sql, values = history.condition(where)
    runs = f"SELECT id, project, model, input + output AS tokens FROM runs WHERE {sql}"
    runs += " AND pull NOT NULL AND NOT replay"
    groups = history.database.rows(
        f"SELECT project, lens, rule, findings.model, {OUTCOME}, count(*), sum(negative), "
        "sum(replied), sum(1.0 * tokens / (SELECT count(*) FROM outcomes WHERE run = id)) "
        f"FROM outcomes CROSS JOIN ({runs}) AS runs ON id = outcomes.run "
        "CROSS JOIN findings USING (run, identity) GROUP BY 1, 2, 3, 4, 5",
        values,
    )
    spent = history.database.rows(
        f"SELECT project, model, sum(tokens) FROM ({runs}) GROUP BY 1, 2", values
    )
    total = StatsRow("all")
    repos, lenses, rules, models = tables = [defaultdict[str, StatsRow](StatsRow) for _ in range(4)]
    repo_names = history.unique_names()
    for project, lens, rule, model, outcome, count, negative, replied, share in groups:
        kinds = [lenses[lens or "graph"], *([rules[rule]] if rule else [])]
        whose = models[model or ("unknown" if lens else "no model")]
        for row in (total, repos[repo_names.get(project, "unknown")], whose, *kinds):
            row.published += count
            row.negative += negative
            row.replied += replied
            setattr(row, outcome, getattr(row, outcome) + count)
        for row in kinds:
            row.tokens += share
    for project, names, tokens in spent:
        total.tokens += tokens
        repos[repo_names.get(project, "unknown")].tokens += tokens
        for name in (used := names.split(", ") if names else []):
            models[name].tokens += tokens / len(used)
    return Stats(_finished("all", total), *map(_ordered, tables))


def _ordered(table: dict[str, StatsRow]) -> list[StatsRow]:
    rows = [_finished(name, row) for name, row in table.items()]
    return sorted(rows, key=lambda row: (-row.published, row.name))


def _finished(name: str, row: StatsRow) -> StatsRow:
    row.name, row.tokens = name, round(row.tokens)
    row.tokens_per_fixed = round(row.tokens / row.fixed) if row.fixed else None
    return row
