"""Run the graph checks on merged commits, and print every finding for someone to read.

    python benchmarks/checks_replay.py --commits 200 --skip 0 REPOSITORY...

It follows first parents back from HEAD, and counts only commits that change a file with a graph.
"""

import subprocess
import time
from collections.abc import Iterator
from contextlib import closing
from itertools import islice

import click

from revgraph.graph.checks.comparison import Comparison
from revgraph.graph.graph import Graph
from revgraph.graph.impact.analysis import breakages
from revgraph.graph.impact.model import Breakage
from revgraph.indexer.base.config import Config
from revgraph.indexer.base.errors import UserError
from revgraph.indexer.git.repository import Repository, Revision
from revgraph.indexer.languages import language_of


def check(repository: Repository, before: Revision, after: Revision) -> list[Breakage]:
    base, head = (Graph(repository, revision, Config.load()) for revision in (before, after))
    with closing(base), closing(head):
        return breakages(Comparison(base, head, repository.diff(before, after)))[0]


def describe(found: Breakage) -> str:
    uses = [f"\n    {use.path}:{use.line}: {use.text[:120]}" for use in found.uses[:2]]
    return f"[{found.check}] {found.title} ({found.path}:{found.line})" + "".join(uses)


def source_commits(path: str) -> Iterator[str]:
    log = ["git", "-C", path, "log", "--first-parent", "-m", "--name-only", "--no-renames"]
    output = subprocess.run([*log, "--format=%x00%H"], capture_output=True, check=True).stdout
    for record in output.decode(errors="replace").split("\0")[1:-1]:
        commit, *files = record.split("\n")
        if any(map(language_of, files)):
            yield commit


@click.command(help=__doc__)
@click.argument("paths", nargs=-1, required=True)
@click.option("--commits", default=200, help="How many to replay in each repository.")
@click.option("--skip", default=0, help="How many of the newest to pass over.")
def main(paths: tuple[str, ...], commits: int, skip: int) -> None:
    for path in paths:
        start, count, unread = time.monotonic(), 0, 0
        chosen = list(islice(source_commits(path), skip, skip + commits))
        with Repository.open(path) as repository:
            for commit in chosen:
                head = repository.revision(commit)
                try:
                    findings = check(repository, repository.parent(head), head)
                except UserError as error:  # as when a partial copy lacks one of its files
                    findings, unread = [], unread + 1
                    print(commit[:10], "not replayed:", error, flush=True)
                count += len(findings)
                for found in findings:
                    print(commit[:10], describe(found), flush=True)
        seconds = time.monotonic() - start
        replayed = len(chosen) - unread
        print(f"== {path}: {replayed} commits, {count} findings, {seconds:.0f} s", flush=True)


if __name__ == "__main__":
    main()
