"""What the benchmarks share: a private revgraph, timed as a whole process, and Markdown tables."""

import argparse
import os
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple


class Cost(NamedTuple):
    wall: float
    cpu: float  # of all its processes
    megabytes: float  # the peak of its largest process


def median(costs: Iterable[Cost]) -> Cost:
    return Cost(*map(statistics.median, zip(*costs, strict=True)))


class Revgraph:
    """The revgraph beside this Python, with folders of its own and compiled bytecode."""

    def __init__(self, home: Path) -> None:
        self.cache = home / "cache"
        self.env = {k: v for k, v in os.environ.items() if not k.startswith("REVGRAPH_")}
        self.env |= {
            f"REVGRAPH_{k.upper()}_HOME": str(home / k) for k in ("cache", "data", "config")
        }
        self.env["PYTHONPYCACHEPREFIX"] = str(home / "bytecode")
        self.env.pop("PYTHONDONTWRITEBYTECODE", None)
        self.command = [str(Path(sys.executable).with_name("revgraph"))]
        self.output = home / "output"

    def run(self, *args: object, cwd: Path | None = None) -> Cost:
        """What it printed is in `output`. A failure ends the benchmark."""
        command = [*self.command, *map(str, args)]
        with self.output.open("wb") as out, self.output.with_name("errors").open("w+b") as errors:
            start = time.perf_counter()
            child = subprocess.Popen(command, cwd=cwd, env=self.env, stdout=out, stderr=errors)
            _, status, usage = os.wait4(child.pid, 0)
            wall, child.returncode = time.perf_counter() - start, status
            if status:
                errors.seek(0)
                sys.exit(f"{' '.join(command)} failed:\n{errors.read().decode()}")
        return Cost(wall, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)

    def warm(self, *args: object, cwd: Path | None = None, runs: int = 7) -> Cost:
        self.run(*args, cwd=cwd)
        return median(self.run(*args, cwd=cwd) for _ in range(runs))

    def cold(self, *args: object, cwd: Path | None = None, runs: int = 1) -> Cost:
        costs = []
        for _ in range(runs):
            shutil.rmtree(self.cache, ignore_errors=True)
            costs.append(self.run(*args, cwd=cwd))
        return median(costs)

    def disk_megabytes(self) -> float:
        return sum(path.stat().st_size for path in self.cache.rglob("*")) / 2**20


def kit_arguments(description: str | None, corpora: Sequence[str]) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("kit", type=Path, help="the folder that holds corpus/ and peers/")
    parser.add_argument("corpora", nargs="*", default=corpora)
    return parser


def corpus(kit: Path, name: str) -> Path:
    """One of the kit's, or the clone at an absolute path."""
    if Path(name).is_absolute():
        return Path(name)
    return Path(subprocess.check_output([kit / "corpus/get", name], text=True).strip())


def print_row(*cells: object, heading: bool = False) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)
    if heading:
        print("|" + " --- |" * len(cells))
