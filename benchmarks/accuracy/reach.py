"""How often a review's first request shows the lines that a change forgot to edit.

A case is a merged commit with its small edit to one file undone. The case is shown if the request
names that file, and holds a line that the undone edit would have replaced. No model is asked. Some
edits have nothing to do with the rest of their commit, so no method shows them all.
"""

import random
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from statistics import median
from typing import NamedTuple

from revgraph.graph.paths import is_copy, is_generated_stub, is_test
from revgraph.indexer.base.config import Config
from revgraph.indexer.git.diff import FileDiff
from revgraph.indexer.git.repository import Repository
from revgraph.indexer.languages import language_of
from revgraph.review.change import ReviewRequest
from revgraph.review.preview import preview

from ..corpora import Corpus
from ..measuring import Options, git, print_heading, print_row, scratch
from .real_commits import private_cache

TUNED_ON = ("scrapy", "caddy", "excalidraw")
CORPORA = (*TUNED_ON, "jsoup", "alacritty")

CASES = 20  # of each project, the newest
SOURCES = range(2, 9)  # how many product files the commit edits
LARGEST_COMMIT, LARGEST_EDIT = 400, 20  # changed lines
SHORTEST_LINE = 25  # characters; a shorter one may be in the request by chance
NOT_CODE = ("import ", "from ", "use ", "using ", "package ", "#", "*", "/*", "//", '"', "'")


class Case(NamedTuple):
    commit: str
    path: str
    outdated: list[str]


class Outcome(NamedTuple):
    named: bool
    shown: bool
    characters: int


def size(diff: FileDiff) -> int:
    return len(diff.added_lines()) + len(diff.removed_lines())


def is_product(path: str) -> bool:
    is_other = is_test(path) or is_copy(path) or is_generated_stub(path)
    return bool(language_of(path)) and not is_other


def outdated_lines(undone: FileDiff, diffs: list[FileDiff]) -> list[str]:
    """The lines of code that this edit replaces, and that the rest of the diff does not hold."""
    rest = "\n".join(row.text for diff in diffs if diff is not undone for row in diff.numbered())
    kept = {row.text.strip() for row in undone.numbered() if row.mark == "+"}
    removed = [row.text.strip() for row in undone.numbered() if row.mark == "-"]
    code = [
        line for line in removed if len(line) >= SHORTEST_LINE and not line.startswith(NOT_CODE)
    ]
    return [line for line in code if line not in kept and line not in rest]


def cases(repo: Path, repository: Repository) -> Iterator[Case]:
    for commit in git(repo, "rev-list", "--no-merges", "--min-parents=1", "HEAD").split():
        head = repository.revision(commit)
        diffs = repository.diff(repository.parent(head), head)
        edited = [diff for diff in diffs if diff.status == "modified"]
        sources = sorted((diff for diff in edited if is_product(diff.path)), key=size)
        if len(sources) not in SOURCES or sum(map(size, edited)) > LARGEST_COMMIT:
            continue
        small = [diff for diff in sources[:-1] if size(diff) <= LARGEST_EDIT]
        found = [Case(commit, diff.path, outdated_lines(diff, diffs)) for diff in small]
        if usable := [case for case in found if case.outdated]:
            yield random.Random(commit).choice(usable)


def first_requests(repo: Path, case: Case) -> str:
    """Those of all passes, with their instructions."""
    parent = f"{case.commit}~"
    git(repo, "read-tree", case.commit)
    entry = git(repo, "--literal-pathspecs", "ls-tree", "-z", parent, "--", case.path)
    git(repo, "update-index", "-z", "--index-info", stdin=entry.encode())
    tree = git(repo, "write-tree").strip()
    head = git(repo, "commit-tree", tree, "-p", parent, "-m", "Change").strip()
    passes = preview(ReviewRequest(repo=str(repo), commit=head), Config()).passes
    return "\n".join(each.system + each.prompt for each in passes)


def measure(corpus: Corpus, options: Options) -> Iterator[Outcome]:
    with scratch() as folder, private_cache(folder):
        repo = folder / f"{corpus.name}.git"
        git(folder, "clone", "--quiet", "--bare", "--shared", corpus.path, repo)
        with Repository.open(str(repo)) as repository:
            chosen = list(islice(cases(repo, repository), 2 if options.quick else CASES))
        for case in chosen:
            text = first_requests(repo, case)
            named = case.path in text
            shown = named and any(line in text for line in case.outdated)
            if not shown:
                options.detail(f"{corpus.name} {case.commit[:10]} {case.path}: {case.outdated[0]}")
            yield Outcome(named, shown, len(text))


def print_outcomes(name: str, outcomes: list[Outcome]) -> None:
    if not outcomes:
        print_row(name, 0, "", "", "")
        return
    named = sum(each.named for each in outcomes) / len(outcomes)
    shown = sum(each.shown for each in outcomes) / len(outcomes)
    characters = median(each.characters for each in outcomes)
    print_row(name, len(outcomes), f"{named:.0%}", f"{shown:.0%}", f"{characters:,.0f}")


def run(corpora: list[Corpus], options: Options) -> None:
    everything: list[Outcome] = []
    print_heading("Project", "Cases", "File named", "Line shown", "Median characters")
    for corpus in corpora:
        outcomes = list(measure(corpus, options))
        print_outcomes(corpus.name + (" (tuned on)" if corpus.name in TUNED_ON else ""), outcomes)
        everything += outcomes
    print_outcomes("All", everything)
