"""What following a change through the whole graph costs, beside resolving every call once.

The change is a corpus's last commit. One without a history gets edits to 20 Python files.
"""

from ..corpora import Corpus
from ..measuring import Cost, Options, Revgraph, git, print_heading, print_row, scratch
from .commands import change

CORPORA = ("django",)
IMPACT = ("impact", "--commit=HEAD")
REVIEW = ("review", "--commit=HEAD", "--provider=none")


def print_cost(corpus: Corpus, job: str, cost: Cost, beside: Cost) -> None:
    time = f"{cost.wall:.1f} s ({cost.wall / beside.wall:.1f})"
    print_row(corpus.name, job, time, f"{cost.cpu:.1f} s ({cost.cpu / beside.cpu:.1f})")


def run(corpora: list[Corpus], options: Options) -> None:
    print_heading("Corpus", "Command", "Time", "CPU")
    for corpus in corpora:
        with scratch() as folder:
            revgraph = Revgraph(folder, corpus.packed_copy(folder))
            if git(revgraph.repo, "rev-list", "--count", "HEAD").strip() == "1":
                change(revgraph.repo)
                git(revgraph.repo, "commit", "--quiet", "--all", "--message=change")
            review = revgraph.cold(*REVIEW, runs=1)
            index = revgraph.cold("index", runs=1)
            print_cost(corpus, "`index`", index, index)
            print_cost(corpus, "`review --provider none`, never indexed", review, index)
            export = revgraph.run("export", "--format=calls")
            print_cost(corpus, "`export --format calls`", export, export)
            for flags in ([], ["--format", "tests"], ["--all"]):
                job = f"`{' '.join(['impact', *flags])}`"
                print_cost(corpus, job, revgraph.run(*IMPACT, *flags), export)
            drawn = revgraph.run("map", f"--output={folder / 'map.html'}")
            print_cost(corpus, "`map`", drawn, export)
