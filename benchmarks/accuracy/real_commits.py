"""What the checks find in the last 100 merged commits of thirteen projects.

It follows first parents, and counts only commits that change a source file. Whether a finding is
true takes a reader, so each one is listed below the table.
"""

import os
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing
from itertools import islice
from pathlib import Path
from statistics import median
from unittest.mock import patch

from revgraph.graph.graph import Graph
from revgraph.graph.impact import analyse
from revgraph.graph.impact.model import Breakage, Impact
from revgraph.indexer.base.config import Config
from revgraph.indexer.base.errors import UserError
from revgraph.indexer.git.repository import Repository, Revision
from revgraph.indexer.languages import language_of

from ..corpora import Corpus
from ..measuring import Options, git, print_heading, print_row, scratch

CORPORA = (
    *("healthchecks", "miniflux", "uptime-kuma", "umami", "jsoup", "coil", "serilog"),
    *("fd", "tmux", "ninja-git", "rectangle", "lobsters", "shaarli"),
)


def private_cache(folder: Path) -> AbstractContextManager[object]:
    """For graphs that are opened in this process."""
    return patch.dict(os.environ, REVGRAPH_CACHE_HOME=str(folder / "cache"))


def check(repository: Repository, before: Revision, after: Revision) -> Impact:
    base, head = (Graph(repository, revision, Config()) for revision in (before, after))
    with closing(base), closing(head):
        return analyse(base, head, repository.diff(before, after))


def describe(found: Breakage) -> str:
    uses = ", ".join(f"{use.path}:{use.line}" for use in found.uses[:2])
    return f"[{found.check}] {found.title} ({found.path}:{found.line}; used at {uses})"


def describe_unconfirmed(impact: Impact) -> Iterator[str]:
    """One line for each symbol and exemption, with its first use."""
    counts = Counter((each.symbol, each.exemption) for each in impact.unconfirmed)
    for each in impact.unconfirmed:
        if count := counts.pop((each.symbol, each.exemption), 0):
            place = f"{each.path}:{each.line}: {each.text[:80]}"
            yield f"? {count} {each.exemption or 'mention'} {each.symbol} at {place}"


def summary(lengths: list[int]) -> str:
    """Of the lists of unconfirmed uses, one for each commit."""
    listed = [length for length in lengths if length]
    if not listed:
        return "no commit"
    return f"{len(listed)} commits (median length {median(listed):g}, longest {max(listed)})"


def source_commits(repo: Path) -> Iterator[str]:
    log = git(repo, "log", "--first-parent", "-m", "--name-only", "--no-renames", "--format=%x00%H")
    for record in log.split("\0")[1:-1]:
        commit, *files = record.split("\n")
        if any(map(language_of, files)):
            yield commit


def replay(corpus: Corpus, count: int) -> Iterator[tuple[str, Impact]]:
    with scratch() as folder, private_cache(folder):
        repo = corpus.copy(folder)
        with Repository.open(str(repo)) as repository:
            for commit in islice(source_commits(repo), count):
                head = repository.revision(commit)
                try:
                    yield commit[:10], check(repository, repository.parent(head), head)
                except UserError as error:  # as when a partial clone lacks one of its files
                    print(f"{corpus.name} {commit[:10]} is left out: {error}", file=sys.stderr)


def run(corpora: list[Corpus], options: Options) -> None:
    findings: list[str] = []
    exempt: list[int] = []
    unconfirmed: list[int] = []
    print_heading("Project", "Language", "Commits", "Findings", "Commits with an exempt use")
    for corpus in corpora:
        found, lengths = [], []
        for commit, impact in replay(corpus, options.commits):
            found += [f"- {corpus.name} {commit} {describe(each)}" for each in impact.breakages]
            lengths.append(sum(1 for use in impact.unconfirmed if use.exemption))
            unconfirmed.append(len(impact.unconfirmed))
            for line in describe_unconfirmed(impact):
                options.detail(f"{corpus.name} {commit} {line}")
        with_exempt_use = len(lengths) - lengths.count(0)
        print_row(corpus.name, corpus.language, len(lengths), len(found), with_exempt_use)
        findings += found
        exempt += lengths
    print_row("All", "", f"{len(exempt):,}", len(findings), len(exempt) - exempt.count(0))
    print(f"\nExempt uses: {summary(exempt)}. With mentions in text: {summary(unconfirmed)}.\n")
    print(*findings, sep="\n")
