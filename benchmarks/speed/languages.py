"""The time of a cold index for one project in each language, beside codegraph."""

from revgraph.indexer.languages import language_of

from ..codegraph import Codegraph
from ..corpora import Corpus
from ..measuring import Options, Revgraph, git, print_heading, print_row, scratch
from .indexing import seconds, serial_share

# The `indexing` part has Python, TypeScript and Go.
CORPORA = (
    *("eslint", "guava", "cargo", "redis", "leveldb"),
    *("keepass", "kotlinx-coroutines", "activerecord", "composer", "rectangle"),
)


def run(corpora: list[Corpus], options: Options) -> None:
    print_heading("Project", "Language", "Source files", "Cold index", "CPU, serial share")
    for corpus in corpora:
        with scratch() as folder:
            repo = corpus.packed_copy(folder)
            sources = [p for p in git(repo, "ls-files", "-z").split("\0") if language_of(p)]
            ours = Revgraph(folder, repo).cold("index")
            theirs = Codegraph(folder, repo, options.downloads).index()
        print_row(
            corpus.name,
            corpus.language,
            len(sources),
            seconds(ours.wall, theirs.wall),
            serial_share(ours),
        )
