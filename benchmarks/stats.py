"""Time `revgraph history --stats` and `revgraph lessons` on many published findings.

    python benchmarks/stats.py [--findings N] [--per-run N]

They are spread over 500 repositories, 8 lenses, 20 rules and 4 models. One in ten is dismissed.
"""

import argparse
import random
import tempfile
import time
from pathlib import Path

from measuring import Revgraph

from revgraph.review.history.store import History

_WORDS = ["cache", "leak", "null", "race", "index", "retry", "lock", "order", "token", "limit"]


def fill(file: Path, findings: int, per_run: int) -> None:
    chance = random.Random(1)
    with History(file) as history, history.database.writing() as connection:
        for n in range(findings):
            run, number = n // per_run + 1, n % per_run + 1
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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--findings", type=int, default=100_000)
    parser.add_argument("--per-run", type=int, default=3)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder)
        (home / "data").mkdir()
        fill(home / "data/history.sqlite", options.findings, options.per_run)
        revgraph = Revgraph(home)
        print("| Command | CPU (s) | Wall (s) | Memory (MB) |\n| --- | --- | --- | --- |")
        for command in ("history --stats", "history acme/repo7 --stats", "lessons"):
            cost = revgraph.warm(*command.split(), cwd=home)
            print(f"| `{command}` | {cost.cpu:.2f} | {cost.wall:.2f} | {cost.megabytes:.0f} |")


if __name__ == "__main__":
    main()
