"""How much a review sends to its model, with the graph and with files only.

The model is scripted: it reads what it is told to, in one round, and reports nothing. So this is
about the least that a review costs. A real model also searches, and its findings are verified.
"""

import json
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from ..corpora import Corpus
from ..isolation import isolated
from ..measuring import BenchmarkError, Options, git, print_heading, print_row, scratch

# isort: split
from support.model_server import ModelServer, Request, Say, call
from support.reviews import configure, paths_in, report

CORPORA = ("scrapy", "caddy", "excalidraw")
TOOLS = ("files", "graph")
COMMITS = 5  # of each project, the newest
FILES, ADDED_LINES = range(5, 21), range(50, 901)
AROUND = 10  # lines
# The start of a row under `callers to open` or `left to do`.
PLACE = re.compile(r"(?m)^(?:read (?:the code around )?|(?=\S+ uses ))(\S+):(\d+)(?:-(\d+))?")


def scripted(request: Request) -> Say:
    reads = Say()
    for path, first, last in [] if request.results else PLACE.findall(request.prompt):
        start, end = max(int(first) - AROUND, 1), int(last or first) + AROUND
        reads += call("read_file", path=path, start_line=start, end_line=end)
    return reads if reads.calls else report(files=paths_in(request))


def commits(repo: Path) -> Iterator[str]:
    log = git(repo, "log", "--no-merges", "--min-parents=1", "-300", "--shortstat", "--format=%H")
    for commit, files, added in re.findall(r"(\w+)\n\n (\d+) files changed, (\d+) ins", log):
        if int(files) in FILES and int(added) in ADDED_LINES:
            yield commit


def requests_of(repo: Path, chosen: list[str], tools: str) -> list[Request]:
    with scratch() as folder, isolated(folder, repo) as ours, ModelServer(scripted) as model:
        configure(ours.home / "config", {"config.yml": json.dumps(model.settings())})
        for commit in chosen:  # A partial review exits with 1, which stops the part.
            ours.run("review", "--commit", commit, "--tools", tools)
        return model.requests


def run(corpora: list[Corpus], options: Options) -> None:
    columns = [f"`{tools}`: {what}" for tools in TOOLS for what in ("requests", "bytes")]
    print_heading("Project", "Commits", *columns)
    for corpus in corpora:
        chosen = list(islice(commits(corpus.path), 1 if options.quick else COMMITS))
        if not chosen:
            raise BenchmarkError(f"{corpus.name} has no recent commit of a suitable size.")
        cells = []
        for tools in TOOLS:
            requests = requests_of(corpus.path, chosen, tools)
            cells += [len(requests), f"{sum(len(each.text.encode()) for each in requests):,}"]
        print_row(corpus.name, len(chosen), *cells)
