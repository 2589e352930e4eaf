"""What the parts share: a private revgraph, timed as a whole process, and Markdown tables."""

import csv
import gzip
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

GOLD = Path(__file__).with_name("gold")
# The user's git settings have no say, and the same files always give the same commit.
GIT_ENV = {
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_CONFIG_NOSYSTEM": "1",
    "GIT_AUTHOR_NAME": "corpus",
    "GIT_AUTHOR_EMAIL": "corpus@example.invalid",
    "GIT_AUTHOR_DATE": "2020-01-01T00:00:00+0000",
    "GIT_COMMITTER_NAME": "corpus",
    "GIT_COMMITTER_EMAIL": "corpus@example.invalid",
    "GIT_COMMITTER_DATE": "2020-01-01T00:00:00+0000",
}
# A process inherits its parent's peak memory, so a small one starts and measures each command.
_STOPWATCH = """
import os, sys, time
start = time.perf_counter()
process = os.posix_spawnp(sys.argv[2], sys.argv[2:], os.environ)
os.waitid(os.P_PID, process, os.WEXITED | os.WNOWAIT)
wall = time.perf_counter() - start
with open(f"/proc/{process}/stat") as facts:
    ticks = facts.read().rpartition(")")[2].split()[11:13]
own = sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK")
_, status, usage = os.wait4(process, 0)
with open(sys.argv[1], "w") as report:
    print(wall, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, own, file=report)
sys.exit(status != 0)
"""


class BenchmarkError(Exception):
    """A part cannot go on. The other parts still run."""


class Options(NamedTuple):
    downloads: Path
    seed: int
    commits: int
    breaks: int
    quick: bool
    verbose: bool

    def detail(self, text: str) -> None:
        if self.verbose:
            print(text, file=sys.stderr, flush=True)


class Cost(NamedTuple):
    wall: float
    cpu: float  # of all its processes
    megabytes: float  # the peak of its largest process
    own_cpu: float = 0  # of its first process alone, which further cores do not speed up


def require(names: Iterable[str], supported: Collection[str]) -> None:
    """For a part that names files or symbols of its corpora."""
    if not set(names) <= set(supported):
        raise BenchmarkError(f"This part is written for {', '.join(supported)}.")


def median(costs: Iterable[Cost]) -> Cost:
    return Cost(*map(statistics.median, zip(*costs, strict=True)))


def execute(
    command: Sequence[object],
    cwd: Path,
    env: Mapping[str, str] | None = None,
    stdin: bytes = b"",
) -> str:
    """Run a program that is not being measured, and return what it printed."""
    words = [str(word) for word in command]
    try:
        done = subprocess.run(words, cwd=cwd, env=env, input=stdin, capture_output=True)
    except FileNotFoundError:
        raise BenchmarkError(f"{words[0]} is needed, and is not installed.") from None
    if done.returncode:
        raise BenchmarkError(f"{' '.join(words)} failed:\n{os.fsdecode(done.stderr)[-2000:]}")
    return os.fsdecode(done.stdout)


def git(repo: Path, *args: object, stdin: bytes = b"") -> str:
    env = {"PATH": os.environ["PATH"], **GIT_ENV}
    return execute(["git", "-c", "gc.auto=0", *args], repo, env, stdin)


@contextmanager
def scratch() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="benchmark-") as folder:
        yield Path(folder)


class Program:
    """A program that is measured in `repo`. It has an empty HOME, and sees no token or setting."""

    def __init__(self, command: Sequence[object], home: Path, repo: Path) -> None:
        home.mkdir()
        self.command, self.home, self.repo = command, home, repo
        self.env = {"PATH": os.environ["PATH"], "HOME": str(home), "LANG": "C.UTF-8"}

    def run(self, *args: object) -> Cost:
        """Afterwards, `output` and `errors` are what it printed."""
        command = [str(word) for word in (*self.command, *args)]
        report = self.home / "cost"
        with (self.home / "stdout").open("wb") as out, (self.home / "stderr").open("wb") as errors:
            done = subprocess.run(
                [sys.executable, "-I", "-S", "-c", _STOPWATCH, report, *command],
                cwd=self.repo,
                env=self.env,
                stdin=subprocess.DEVNULL,
                stdout=out,
                stderr=errors,
            )
        if done.returncode:
            raise BenchmarkError(f"{' '.join(command)} failed:\n{self.errors[-2000:]}")
        return Cost(*map(float, report.read_text().split()))

    def warm(self, *args: object, runs: int = 7) -> Cost:
        self.run(*args)
        return median(self.run(*args) for _ in range(runs))

    @property
    def output(self) -> str:
        return (self.home / "stdout").read_text("utf-8", "replace")

    @property
    def errors(self) -> str:
        return (self.home / "stderr").read_text("utf-8", "replace")


class Revgraph(Program):
    """The revgraph that is installed beside this Python."""

    def __init__(self, folder: Path, repo: Path) -> None:
        super().__init__([Path(sys.executable).with_name("revgraph")], folder / "revgraph", repo)
        self.store = self.home / "cache"
        for kind in ("cache", "data", "config"):
            self.env[f"REVGRAPH_{kind.upper()}_HOME"] = str(self.home / kind)

    def cold(self, *args: object, runs: int = 3) -> Cost:
        """Each run starts with an empty cache."""
        costs = []
        for _ in range(runs):
            shutil.rmtree(self.store, ignore_errors=True)
            costs.append(self.run(*args))
        return median(costs)


def megabytes_in(folder: Path) -> float:
    return sum(path.stat().st_size for path in folder.rglob("*")) / 2**20


def read_table(text: str) -> list[dict[str, str]]:
    """The rows of a tab-separated table with a header."""
    return list(csv.DictReader(text.split("\n"), delimiter="\t", quoting=csv.QUOTE_NONE))


def read_gold(kind: str, name: str) -> list[dict[str, str]]:
    file = GOLD / kind / f"{name}.tsv.gz"
    if not file.exists():
        raise BenchmarkError(f"{name} has no table in gold/{kind}.")
    return read_table(gzip.decompress(file.read_bytes()).decode())


def print_row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def print_heading(*cells: object) -> None:
    print_row(*cells)
    print_row(*["---"] * len(cells))
