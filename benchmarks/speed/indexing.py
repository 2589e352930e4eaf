"""Index, update, `callers`, memory and disk, beside codegraph on the same clone."""

from collections import Counter
from pathlib import Path

from ..codegraph import Codegraph
from ..corpora import Corpus
from ..measuring import (
    Cost,
    Options,
    Revgraph,
    git,
    megabytes_in,
    print_heading,
    print_row,
    require,
    scratch,
)

# A name of ordinary frequency, then one of the commonest. codegraph takes the last word of each.
SYMBOLS = {
    "django": ("get_object_or_404", "QuerySet.get"),
    "effect": ("src/Effect.ts:runFork", "src/Function.ts:pipe"),
    "go-large": ("strconv.ParseInt", "strings.Builder.String"),
}
CORPORA = tuple(SYMBOLS)
ADDED_FUNCTION = {
    ".py": "\n\ndef peer_probe_%d():\n    return 1\n",
    ".ts": "\nexport function peerProbe%d() { return 1 }\n",
    ".go": "\nfunc peerProbe%d() int { return 1 }\n",
}


def commit_ten_files(repo: Path) -> None:
    """Add a function to ten files of the main language, spread evenly over the repository."""
    listed = [repo / name for name in git(repo, "ls-files", "-z").split("\0")]
    sources = [p for p in listed if p.suffix in ADDED_FUNCTION and p.stat().st_size > 2000]
    [(suffix, _)] = Counter(path.suffix for path in sources).most_common(1)
    sources = [path for path in sources if path.suffix == suffix and "testdata" not in path.parts]
    for number, path in enumerate(sources[:: len(sources) // 10][:10]):
        with path.open("a") as file:
            file.write(ADDED_FUNCTION[suffix] % number)
    git(repo, "commit", "--quiet", "--all", "--message=Edit ten files")


def seconds(ours: float, theirs: float) -> str:
    return f"{ours:.2f} s, **{theirs / ours:.1f}x**"


def megabytes(ours: float, theirs: float) -> str:
    return f"{ours:.0f} MB, **{theirs / ours:.1f}x**"


def serial_share(cost: Cost) -> str:
    return f"{cost.cpu:.2f} s, {cost.own_cpu / cost.cpu:.0%}"


def compare(revgraph: Revgraph, codegraph: Codegraph, symbols: tuple[str, str]) -> dict[str, str]:
    names = dict(zip(("an ordinary name", "one of the commonest names"), symbols, strict=True))
    their_index, their_disk = codegraph.index(), megabytes_in(codegraph.store)
    index, disk = revgraph.cold("index"), megabytes_in(revgraph.store)
    export = revgraph.run("export", "--format=calls")
    cells = {
        "Cold index": seconds(index.wall, their_index.wall),
        "Cold index and `export` of every call †": seconds(
            index.wall + export.wall, their_index.wall
        ),
    }
    for label, symbol in names.items():
        word = symbol.replace(":", ".").rpartition(".")[2]
        theirs = codegraph.warm("callers", word, "--json")
        ours = revgraph.warm("callers", symbol, "--format=json")
        cells[f"`callers` of {label}"] = seconds(ours.wall, theirs.wall)
    commit_ten_files(revgraph.repo)
    update, their_update = revgraph.run("index"), codegraph.update()
    cells["Index after a ten-file commit"] = seconds(update.wall, their_update.wall)
    for label, symbol in names.items():
        ours = revgraph.cold("callers", symbol)
        cells[f"`callers` of {label}, never indexed †"] = seconds(ours.wall, their_index.wall)
    cells["Peak memory of a cold index"] = megabytes(index.megabytes, their_index.megabytes)
    cells["CPU time of a cold index, and its serial share"] = serial_share(index)
    cells["Disk"] = megabytes(disk, their_disk)
    return cells


def run(corpora: list[Corpus], options: Options) -> None:
    require([corpus.name for corpus in corpora], CORPORA)
    columns = []
    for corpus in corpora:
        with scratch() as folder:
            repo = corpus.packed_copy(folder)
            codegraph = Codegraph(folder, repo, options.downloads)
            columns.append(compare(Revgraph(folder, repo), codegraph, SYMBOLS[corpus.name]))
    print_heading("Job", *[corpus.name for corpus in corpora])
    for job in columns[0]:
        print_row(job, *[column[job] for column in columns])
