"""The same jobs on made-up repositories of 10,000 and 100,000 files.

Every file calls one function and overrides one method. There is a commit for every two files, and
the repository is indexed at a new commit for every 500.
"""

from collections.abc import Iterator
from pathlib import Path

from ..corpora import Corpus
from ..measuring import Cost, Options, Revgraph, git, median, print_heading, print_row, scratch

CORPORA = ()
SIZES = (10_000, 100_000)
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
    if parent:
        yield f"from refs/heads/{parent}\n"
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
    repo.mkdir()
    git(repo, "init", "--quiet", "--initial-branch=main")
    git(repo, "fast-import", "--quiet", stdin="".join(stream).encode())
    git(repo, "reset", "--quiet", "--hard")


def measure(folder: Path, files: int) -> dict[str, Cost]:
    revgraph, snapshots = Revgraph(folder, folder / "shop"), files // 500
    make(revgraph.repo, files, snapshots)
    review = ("review", "--provider", "none", "--base", "main", "--head")
    costs = {"`callers` of a rare name, never indexed": revgraph.cold("callers", "Thing7", runs=1)}
    costs["Cold index"] = revgraph.cold("index", runs=1)
    costs["`callers` of a rare name"] = revgraph.warm("callers", "Thing7", runs=3)
    costs["`callers` of the name that every file uses"] = revgraph.run("callers", "log")
    updates = [revgraph.run("index", "--ref", f"step{step}") for step in range(snapshots)]
    costs["Index after a ten-file commit"] = median(updates[-10:])
    costs["Graph-only review of ten files"] = revgraph.run(*review, "step0")
    costs["Graph-only review of 3% of the files"] = revgraph.run(*review, "wide")
    costs["`export` of every call"] = revgraph.run("export", "--format=calls")
    return costs


def run(corpora: list[Corpus], options: Options) -> None:
    sizes = (1_000,) if options.quick else SIZES
    columns = []
    for files in sizes:
        with scratch() as folder:
            columns.append(measure(folder, files))
    print_heading("Job", *[f"{files:,} files" for files in sizes])
    for job in columns[0]:
        costs = [column[job] for column in columns]
        print_row(job, *[f"{cost.wall:.2f} s, {cost.megabytes:.0f} MB" for cost in costs])
