"""The shares of the outcomes, and the tokens that a fixed finding took.

Invariant: a published finding counts once in each table, however many runs reported it.
"""

from collections import defaultdict

from msgspec import Struct

from ..history.feedback import OutcomeCount, outcome_counts, tokens_spent
from ..history.records import Filter
from ..history.store import History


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


def stats(history: History, where: Filter) -> Stats:
    """Of the findings that those runs published.

    A repository or a model is charged the tokens of all its reviews of pull requests, the clean
    ones too. A lens or a rule is charged, for each finding, an equal share of the run's tokens.
    """
    total = StatsRow()
    repos, lenses, rules, models = (defaultdict[str, StatsRow](StatsRow) for _ in range(4))
    repo_names = history.unique_names()
    for count in outcome_counts(history, where):
        repo = repos[repo_names.get(count.project, "unknown")]
        model = models[count.model or ("unknown" if count.lens else "no model")]
        sources = [lenses[count.lens or "graph"]]
        if count.rule:
            sources.append(rules[count.rule])
        for row in (total, repo, model, *sources):
            _add(row, count)
        for row in sources:
            row.tokens += count.tokens
    for project, model_names, tokens in tokens_spent(history, where):
        total.tokens += tokens
        repos[repo_names.get(project, "unknown")].tokens += tokens
        names = model_names.split(", ") if model_names else []
        for name in names:
            models[name].tokens += tokens / len(names)
    return Stats(
        total=_finished("all", total),
        repository=_ordered(repos),
        lens=_ordered(lenses),
        rule=_ordered(rules),
        model=_ordered(models),
    )


def _add(row: StatsRow, count: OutcomeCount) -> None:
    row.published += count.findings
    row.negative += count.negative
    row.replied += count.replied
    setattr(row, count.outcome, getattr(row, count.outcome) + count.findings)


def _ordered(table: dict[str, StatsRow]) -> list[StatsRow]:
    rows = [_finished(name, row) for name, row in table.items()]
    return sorted(rows, key=lambda row: (-row.published, row.name))


def _finished(name: str, row: StatsRow) -> StatsRow:
    row.name, row.tokens = name, round(row.tokens)
    row.tokens_per_fixed = round(row.tokens / row.fixed) if row.fixed else None
    return row
