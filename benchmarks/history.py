"""Time `revgraph history` on a large history.

    python benchmarks/history.py [--runs N]

It reviews a small change once, and copies that run over 500 repositories and two years.
"""

import argparse
import sqlite3
import subprocess
import tempfile
from contextlib import closing
from pathlib import Path

from measuring import Revgraph


def broken_clone(folder: Path) -> Path:
    """Its uncommitted edit breaks a caller, which a review without a model finds."""
    folder.mkdir()
    (folder / "tax.py").write_text("def rate():\n    return 1\n")
    (folder / "cart.py").write_text("from tax import rate\n\nrate()\n")
    author = ["-c", "user.name=a", "-c", "user.email=a@example.com"]
    for command in (["init", "-qb", "main"], ["add", "."], [*author, "commit", "-qm", "Start"]):
        subprocess.run(["git", *command], cwd=folder, check=True)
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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=100_000)
    runs = parser.parse_args().runs
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder)
        revgraph, clone = Revgraph(home), broken_clone(home / "shop")
        revgraph.run("review", "--provider=none", cwd=clone)
        multiply(file := home / "data/history.sqlite", runs)
        print(f"{runs:,} runs, {file.stat().st_size / 1e6:.0f} MB\n")
        print("| Command | CPU (s) | Wall (s) | Memory (MB) |\n| --- | --- | --- | --- |")
        for command in (
            "history",
            "history acme/repo7#30",
            "history --outcome failed --since 30d",
            "history --grep absent",
            f"history show {runs // 2}",
            "review --provider none",
            "history export",
            "history prune --older-than 365d --yes",
        ):
            once = "export" in command or "prune" in command
            cost = (revgraph.run if once else revgraph.warm)(*command.split(), cwd=clone)
            print(f"| `{command}` | {cost.cpu:.2f} | {cost.wall:.2f} | {cost.megabytes:.0f} |")
        print(f"\nAfter pruning: {file.stat().st_size / 1e6:.0f} MB")


if __name__ == "__main__":
    main()
