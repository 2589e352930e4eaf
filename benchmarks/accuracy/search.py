"""How often `search` finds the files that a task is about, beside codegraph and plain BM25.

A project is searched as it stood 300 commits before its pinned one. Each later commit that edits up
to three product files of that tree is a task: its subject is asked, and those files are the answer.
"""

import re
from collections import Counter
from collections.abc import Iterator
from math import log
from pathlib import Path
from statistics import fmean, median
from typing import NamedTuple

from revgraph.indexer.languages import language_of

from ..codegraph import Codegraph
from ..corpora import Corpus
from ..measuring import Options, Program, Revgraph, git, print_heading, print_row, scratch

TUNED_ON = ("caddy", "jsoup", "scrapy")
HELD_OUT = ("vite", "lobsters")
CORPORA = TUNED_ON + HELD_OUT

_COMMITS_BACK, _TASKS = 300, 30
_BESIDE_THE_PRODUCT = re.compile(r"(?i)^docs?/|test|spec|example|playground|vendor|generated")
_CHORE = re.compile(r"(?i)(build|bump|chore|ci|docs?|merge|release|revert|style|test)\b")
_SCOPE = re.compile(r"^[\w/, -]+(\(.*?\))?!?: ")  # as in "fix(css): ", which gives the file away
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")


class Task(NamedTuple):
    question: str
    answer: set[str]


class Outcome(NamedTuple):
    rank: int  # of the first right file among the sources that are named; 0 if none is
    characters: int = 0
    cpu: float = 0


def tasks(repo: Path, commits: str, sources: set[str]) -> Iterator[Task]:
    flags = ["--reverse", "--no-merges", "--no-renames", "--name-only", "--format=%x00%s"]
    for record in git(repo, "log", *flags, commits).split("\0")[1:]:
        subject, *paths = record.splitlines()
        answer = {p for p in paths if language_of(p) and not _BESIDE_THE_PRODUCT.search(p)}
        question = re.sub(r" *\(#\d+\)$", "", _SCOPE.sub("", subject)).lstrip("-")
        is_task = len(question.split()) > 3 and not _CHORE.match(subject)
        if is_task and 0 < len(answer) < 4 and answer <= sources:
            yield Task(question, answer)


def rank_in(paths: list[str], task: Task) -> int:
    return next((rank for rank, path in enumerate(paths, 1) if path in task.answer), 0)


def ask(program: Program, command: str, task: Task, sources: set[str]) -> Outcome:
    cost = program.run(command, task.question)
    named = dict.fromkeys(re.findall(r"[\w./@+-]+\.\w+", program.output))
    return Outcome(rank_in([p for p in named if p in sources], task), len(program.output), cost.cpu)


class Bm25:
    """Over the words of whole product files and their paths, with the usual k1 and b."""

    def __init__(self, repo: Path, sources: set[str]) -> None:
        self.files = {
            path: _words(f"{path} {(repo / path).read_text('utf-8', 'replace')}")
            for path in sorted(sources)
            if not _BESIDE_THE_PRODUCT.search(path) and (repo / path).is_file()
        }

    def ask(self, task: Task) -> Outcome:
        usual, scores = fmean(words.total() for words in self.files.values()), Counter()
        for word in _words(task.question):
            holders = {path: words for path, words in self.files.items() if word in words}
            rarity = log(1 + (len(self.files) - len(holders) + 0.5) / (len(holders) + 0.5))
            for path, words in holders.items():
                damping = 1.2 * (0.25 + 0.75 * words.total() / usual)
                scores[path] += rarity * words[word] / (words[word] + damping)
        return Outcome(rank_in([path for path, _ in scores.most_common()], task))


def _words(text: str) -> Counter[str]:
    return Counter(map(str.lower, _WORD.findall(text)))


def measure(corpus: Corpus, options: Options) -> dict[str, list[Outcome]]:
    with scratch() as folder:
        repo = corpus.copy(folder)
        tip = git(repo, "rev-parse", "HEAD").strip()
        git(repo, "checkout", "--quiet", "--detach", f"HEAD~{_COMMITS_BACK}")
        sources = set(filter(language_of, git(repo, "ls-files", "-z").split("\0")))
        asked = list(tasks(repo, f"HEAD..{tip}", sources))[: 3 if options.quick else _TASKS]
        ours, bm25 = Revgraph(folder, repo), Bm25(repo, sources)
        ours.run("index")
        outcomes = {"revgraph": [ask(ours, "search", task, sources) for task in asked]}
        theirs = Codegraph(folder, repo, options.downloads)
        theirs.index()
        outcomes["codegraph"] = [ask(theirs, "explore", task, sources) for task in asked]
        outcomes["BM25"] = [bm25.ask(task) for task in asked]
    for task, outcome in zip(asked, outcomes["revgraph"], strict=True):
        if outcome.rank != 1:
            options.detail(f"{corpus.name} rank {outcome.rank}: {task}")
    return outcomes


def print_outcomes(name: str, by_tool: dict[str, list[Outcome]]) -> None:
    for tool, outcomes in by_tool.items():
        shares = [f"{fmean(0 < each.rank <= most for each in outcomes):.2f}" for most in (1, 5)]
        _, characters, cpu = map(median, zip(*outcomes, strict=True))
        costs = [f"{characters:,.0f}", f"{cpu:.2f} s"] if cpu else ["", ""]
        print_row(name, tool, len(outcomes), *shares, *costs)


def run(corpora: list[Corpus], options: Options) -> None:
    print_heading("Project", "Tool", "Tasks", "First", "In the first five", "Characters", "CPU")
    every: dict[str, list[Outcome]] = {}
    for corpus in corpora:
        by_tool = measure(corpus, options)
        print_outcomes(corpus.name, by_tool)
        for tool, outcomes in by_tool.items():
            every.setdefault(tool, []).extend(outcomes)
    print_outcomes("All", every)
