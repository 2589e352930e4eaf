"""The same jobs on a made-up repository and on one ten times its size.

The large one has 100,000 files that each call one function, 50,000 commits and a 3,000-file change.
"""

import argparse
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

from measuring import Cost, Revgraph, median, print_row

MODULE = """\
from shop.core import Base, log
from shop.p{package}.m{previous} import Thing{previous}


class Thing{number}(Base):
    def run(self, other: Thing{previous}):
        log({edit})
        return other.run(self)
"""
CORE = "def log(value): ...\n\n\nclass Base:\n    def run(self, other): ...\n"


def module(number: int, edit: int) -> tuple[str, str]:
    previous = number - 1 if number % 100 else number + 1
    text = MODULE.format(package=number // 100, previous=previous, number=number, edit=edit)
    return f"shop/p{number // 100}/m{number}.py", text


def commit(branch: str, time: int, files: list[tuple[str, str]], parent: str = "") -> Iterator[str]:
    yield f"commit refs/heads/{branch}\ncommitter A <a@example.com> {time} +0000\ndata 4\nEdit\n"
    yield f"from refs/heads/{parent}\n" if parent else ""
    yield from (f"M 100644 inline {path}\ndata {len(text)}\n{text}\n" for path, text in files)


def make(repo: Path, files: int, snapshots: int) -> None:
    first = [("shop/__init__.py", ""), ("shop/core.py", CORE)]
    stream = [*commit("main", 1, first + [module(number, 0) for number in range(files)])]
    for time in range(2, files // 2 + 1):
        stream += commit("main", time, [module(time % 500, time)])
    wide = [module(number * 33, -1) for number in range(files * 3 // 100)]
    stream += commit("wide", files, wide, parent="main")
    for step in range(snapshots):
        ten = [module((step * 10 + at) * 7, -2) for at in range(10)]
        stream += commit(f"step{step}", files, ten, parent=f"step{step - 1}" if step else "main")
    subprocess.run(["git", "init", "-q", "-b", "main", repo], check=True)
    subprocess.run(["git", "fast-import", "--quiet"], cwd=repo, input="".join(stream), text=True)
    subprocess.run(["git", "reset", "-q", "--hard"], cwd=repo, check=True)


def measure(home: Path, files: int) -> dict[str, Cost]:
    repo, ours, snapshots = home / "shop", Revgraph(home), files // 500
    make(repo, files, snapshots)
    ours.run("status", cwd=repo)  # compiles the bytecode
    review = ("review", "--provider", "none", "--base", "main", "--head")
    costs = {"`callers` of a rare name, never indexed": ours.cold("callers", "Thing7", cwd=repo)}
    costs["cold `index`"] = ours.cold("index", cwd=repo)
    costs["`callers` of a rare name"] = ours.warm("callers", "Thing7", cwd=repo, runs=3)
    costs["`callers` of the name that every file uses"] = ours.run("callers", "log", cwd=repo)
    updates = [ours.run("index", "--ref", f"step{step}", cwd=repo) for step in range(snapshots)]
    costs["`index` after ten files, the first ten times"] = median(updates[:10])
    costs["`index` after ten files, the last ten times"] = median(updates[-10:])
    costs["graph-only review of ten files"] = ours.run(*review, "step0", cwd=repo)
    costs["graph-only review of 3% of the files"] = ours.run(*review, "wide", cwd=repo)
    costs["`export --format calls`"] = ours.run("export", "--format", "calls", cwd=repo)
    return costs


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--files", type=int, default=100_000, help="in the large repository")
    sizes = [(large := parser.parse_args().files) // 10, large]
    results = []
    for files in sizes:
        with tempfile.TemporaryDirectory() as home:
            results.append(measure(Path(home), files))
    print_row("Job", *[f"{files:,} files" for files in sizes], heading=True)
    for job in results[0]:
        print_row(job, *[f"{r[job].wall:.2f} s, {r[job].megabytes:.0f} MB" for r in results])


if __name__ == "__main__":
    main()
