"""`callers` in a library that fifty indexed repositories use."""

import json

from ..corpora import Corpus
from ..measuring import (
    BenchmarkError,
    Options,
    Revgraph,
    print_heading,
    print_row,
    require,
    scratch,
)

CORPORA = ("werkzeug", "flask")
SYMBOL = "src/werkzeug/utils.py:redirect"


def run(corpora: list[Corpus], options: Options) -> None:
    require([corpus.name for corpus in corpora], CORPORA)
    if len(corpora) != 2:
        raise BenchmarkError("This part needs both werkzeug and flask.")
    library, consumer = corpora
    with scratch() as folder:
        revgraph = Revgraph(folder, library.copy(folder))
        count = 2 if options.quick else 50
        copies = [consumer.copy(folder).rename(folder / f"consumer-{n}") for n in range(count)]
        revgraph.run("index", revgraph.repo, *copies)
        cost = revgraph.warm("callers", SYMBOL, "--format=json")
        answer = json.loads(revgraph.output)
    print_heading("Linked repositories", "Uses", "`callers`")
    print_row(len(answer["linked"]), answer["total"], f"{cost.wall:.2f} s")
