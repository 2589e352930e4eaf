"""Run the graph checks on merged commits, and print every finding for someone to read.

    python benchmarks/checks_replay.py --commits 200 --skip 0 REPOSITORY...

It follows first parents back from HEAD, and counts only commits that change a file with a graph.
It also reports how many commits have unconfirmed uses, and how many those are.
"""

import statistics
import subprocess
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from itertools import islice

import click

from revgraph.graph.graph import Graph
from revgraph.graph.impact import analyse
from revgraph.graph.impact.model import Breakage, Impact
from revgraph.indexer.base.config import Config
from revgraph.indexer.base.errors import UserError
from revgraph.indexer.git.repository import Repository, Revision
from revgraph.indexer.languages import language_of


def check(repository: Repository, before: Revision, after: Revision) -> Impact:
    base, head = (Graph(repository, revision, Config.load()) for revision in (before, after))
    with closing(base), closing(head):
        return analyse(base, head, repository.diff(before, after))


def describe(found: Breakage) -> str:
    uses = [f"\n    {use.path}:{use.line}: {use.text[:120]}" for use in found.uses[:2]]
    return f"[{found.check}] {found.title} ({found.path}:{found.line})" + "".join(uses)


def describe_unconfirmed(impact: Impact) -> Iterator[str]:
    """One line for each symbol and exemption, with its first use."""
    counts = Counter((each.symbol, each.exemption) for each in impact.unconfirmed)
    for each in impact.unconfirmed:
        if count := counts.pop((each.symbol, each.exemption), 0):
            place = f"{each.path}:{each.line}: {each.text[:80]}"
            yield f"? {count} {each.exemption or 'mention'} {each.symbol} at {place}"


def summary(lengths: list[int]) -> str:
    """Of the lists of unconfirmed uses, one for each commit."""
    listed = sorted(filter(None, lengths))
    if not listed:
        return "no unconfirmed use"
    nine_in_ten = listed[len(listed) * 9 // 10]
    return (
        f"{len(listed)} with unconfirmed uses (median {statistics.median(listed):g}, "
        f"90th percentile {nine_in_ten}, most {listed[-1]})"
    )


def source_commits(path: str) -> Iterator[str]:
    log = ["git", "-C", path, "log", "--first-parent", "-m", "--name-only", "--no-renames"]
    output = subprocess.run([*log, "--format=%x00%H"], capture_output=True, check=True).stdout
    for record in output.decode(errors="replace").split("\0")[1:-1]:
        commit, *files = record.split("\n")
        if any(map(language_of, files)):
            yield commit


def replay(path: str, commits: list[str], show_unconfirmed: bool) -> Iterator[Impact]:
    with Repository.open(path) as repository:
        for commit in commits:
            head = repository.revision(commit)
            try:
                impact = check(repository, repository.parent(head), head)
            except UserError as error:  # as when a partial copy lacks one of its files
                print(commit[:10], "not replayed:", error, flush=True)
                continue
            doubts = describe_unconfirmed(impact) if show_unconfirmed else ()
            for line in (*map(describe, impact.breakages), *doubts):
                print(commit[:10], line, flush=True)
            yield impact


@click.command(help=__doc__)
@click.argument("paths", nargs=-1, required=True)
@click.option("--commits", default=200, help="How many to replay in each repository.")
@click.option("--skip", default=0, help="How many of the newest to pass over.")
@click.option("--unconfirmed", is_flag=True, help="Print the unconfirmed uses too.")
def main(paths: tuple[str, ...], commits: int, skip: int, unconfirmed: bool) -> None:
    all_lengths, with_mentions = list[int](), list[int]()
    for path in paths:
        start, findings, lengths = time.monotonic(), 0, list[int]()
        chosen = list(islice(source_commits(path), skip, skip + commits))
        for impact in replay(path, chosen, unconfirmed):
            findings += len(impact.breakages)
            lengths.append(sum(bool(each.exemption) for each in impact.unconfirmed))
            with_mentions.append(len(impact.unconfirmed))
        seconds = time.monotonic() - start
        counts = f"{len(lengths)} commits, {findings} findings, {summary(lengths)}"
        print(f"== {path}: {counts}, {seconds:.0f} s", flush=True)
        all_lengths += lengths
    print(f"== all: {len(all_lengths)} commits, {summary(all_lengths)}")
    print(f"== counting mentions in text too: {summary(with_mentions)}")


if __name__ == "__main__":
    main()
