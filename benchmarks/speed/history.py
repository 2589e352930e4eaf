"""`history` on 100,000 runs, and its statistics and `lessons` on 100,000 published findings.

The runs are copies of one, over 500 repositories and two years. The findings are spread over
8 lenses, 20 rules and 4 models, and one in ten is dismissed.
"""

import random
import sqlite3
import time
from contextlib import closing
from pathlib import Path

from revgraph.review.history.store import History

from ..corpora import Corpus
from ..measuring import Options, Revgraph, git, print_heading, print_row, scratch

CORPORA = ()
FINDINGS_PER_RUN = 3
_WORDS = ["cache", "leak", "null", "race", "index", "retry", "lock", "order", "token", "limit"]


def broken_clone(folder: Path) -> Path:
    """Its uncommitted edit breaks a caller, which a review without a model finds."""
    folder.mkdir()
    (folder / "tax.py").write_text("def rate():\n    return 1\n")
    (folder / "cart.py").write_text("from tax import rate\n\nrate()\n")
    git(folder, "init", "--quiet", "--initial-branch=main")
    git(folder, "add", ".")
    git(folder, "commit", "--quiet", "--message=Start")
    (folder / "tax.py").write_text("def rate(country):\n    return 1\n")
    return folder


def multiply(file: Path, runs: int) -> None:
    varied = {
        "id": "n",
        "started": f"started - ({runs} - n) * {2 * 365 * 86400 / runs}",
        "repo": "'acme/repo' || (n % 500)",
        "pull": "n / 1500 + 1",
        "title": "'Change number ' || n",
        "outcome": "iif(n % 50, outcome, 'failed')",
        "run": "n",
    }
    numbers = f"WITH RECURSIVE up(n) AS (SELECT 2 UNION ALL SELECT n + 1 FROM up WHERE n < {runs})"
    with closing(sqlite3.connect(file)) as connection, connection:
        for table, key in (("runs", "id"), ("reviews", "run"), ("findings", "run")):
            columns = [row[1] for row in connection.execute(f"PRAGMA table_info({table})")]
            values = ", ".join(varied.get(name, name) for name in columns)
            connection.execute(
                f"{numbers} INSERT INTO {table} SELECT {values} FROM up, {table} WHERE {key} = 1"
            )


def add_findings(file: Path, findings: int) -> None:
    chance = random.Random(1)
    with History(file) as history, history.database.writing() as connection:
        for n in range(findings):
            run, number = n // FINDINGS_PER_RUN + 1, n % FINDINGS_PER_RUN + 1
            repo, model, identity = f"acme/repo{run % 500}", f"model{run % 4}", f"{n:012x}"
            remote = f"github.com/{repo}"
            connection.execute(
                "INSERT OR IGNORE INTO runs (id, started, source, repo, remote, project, location, "
                "pull, replay, outcome, verdict, model, input, output, process) VALUES "
                "(?, ?, 'ci', ?, ?, ?, '', ?, 0, 'complete', 'blocking', ?, 40000, 2000, '')",
                (run, time.time() - findings + n, repo, remote, remote, run, model),
            )
            title, lens = " ".join(chance.sample(_WORDS, 3)), f"lens{chance.randrange(8)}"
            rule = f"rule{chance.randrange(20)}" if chance.random() < 0.2 else None
            connection.execute(
                "INSERT INTO findings VALUES (?, ?, 'findings', 'a.py', 1, ?, ?, ?, 'correctness', "
                "'P1', ?, ?)",
                (run, identity, title, lens, rule, model, number),
            )
            seen = chance.choices(["fixed", "dismissed", "ignored", "open"], [6, 1, 2, 1])[0]
            connection.execute(
                "INSERT INTO outcomes VALUES (?, ?, ?, ?, ?, ?, ?, '', ?, ?, '')",
                (repo, run, remote, number, run, identity, seen, n % 30 == 0, n % 7 == 0),
            )
            if seen == "dismissed":
                connection.execute(
                    "INSERT INTO decisions VALUES (NULL, ?, ?, ?, 'dismiss', '', 'thread', '', ?)",
                    (run, identity, n, "{}"),
                )


def time_command(revgraph: Revgraph, command: str) -> None:
    once = "export" in command or "prune" in command
    cost = revgraph.run(*command.split()) if once else revgraph.warm(*command.split(), runs=3)
    print_row(f"`{command}`", f"{cost.wall:.2f} s", f"{cost.megabytes:.0f} MB")


def run(corpora: list[Corpus], options: Options) -> None:
    count = 1_000 if options.quick else 100_000
    print_heading("Command", "Time", "Memory")
    with scratch() as folder:
        revgraph = Revgraph(folder, broken_clone(folder / "shop"))
        revgraph.run("review", "--provider=none")
        multiply(revgraph.home / "data/history.sqlite", count)
        for command in (
            "history",
            "history --outcome failed --since 30d",
            "history --grep absent",
            f"history show {count // 2}",
            "history export",
            "history prune --older-than 365d --yes",
        ):
            time_command(revgraph, command)
    with scratch() as folder:
        revgraph = Revgraph(folder, folder)
        (revgraph.home / "data").mkdir()
        add_findings(revgraph.home / "data/history.sqlite", count)
        time_command(revgraph, "history --stats")
        time_command(revgraph, "lessons")
