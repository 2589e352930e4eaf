"""Index, update, query, memory and disk, beside codegraph on the same copy of each corpus."""

import runpy
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any

from measuring import Cost, Revgraph, corpus, kit_arguments, median, print_row

from revgraph.indexer.languages import language_of
from revgraph.indexer.languages.common.source_files import extractor_of

# A name of ordinary frequency, then one of the commonest. The peer takes the last word of each.
SYMBOLS = {
    "django": ("get_object_or_404", "QuerySet.get"),
    "effect": ("src/Effect.ts:runFork", "src/Function.ts:pipe"),
    "go-large": ("strconv.ParseInt", "strings.Builder.String"),
}


def bare_parse_seconds(repo: Path) -> float:
    """The CPU that tree-sitter alone needs for the distinct files that have a language."""
    listed = subprocess.check_output(["git", "ls-files", "-z"], cwd=repo, text=True).split("\0")
    files = {
        (language, (repo / path).read_bytes())
        for path in listed
        if (language := language_of(path)) and (repo / path).is_file()
    }
    parsers = {language: extractor_of(language).dispatch().parser for language, _ in files}
    start = time.process_time()
    for language, data in files:
        parsers[language].parse(data)
    return time.process_time() - start


def measure_peer(trial: Any, template: str, symbol: str = "", runs: int = 1) -> Cost:
    results = [trial.measure("step", template, symbol) for _ in range(runs)]
    assert not any(result["exit"] for result in results), f"codegraph {template} failed"
    return median(Cost(r["wall_s"], r["cpu_s"], r["rss_mb"]) for r in results)


def compare(name: str, trial: Any, ours: Revgraph) -> None:
    repo, peer = trial.repo, trial.peer

    def row(what: str, mine: float, theirs: float, unit: str = "s") -> None:
        digits = 2 if unit == "s" else 0
        cells = [f"{figure:.{digits}f} {unit}" for figure in (mine, theirs)]
        print_row(name, what, *cells, f"{theirs / mine:.1f}x")

    trial.git("gc", "--quiet")
    ours.run("index", cwd=repo)  # compiles the bytecode
    their_cold, their_disk = measure_peer(trial, peer.index), trial.size_mb()
    cold, disk = ours.cold("index", cwd=repo, runs=3), ours.disk_megabytes()
    row("cold index", cold.wall, their_cold.wall)
    parse = min(bare_parse_seconds(repo) for _ in range(2))
    busy = f"{cold.cpu / parse:.1f}x a bare parse ({parse:.2f} s), {cold.cpu / cold.wall:.1f} cores"
    print_row(name, "cold index, CPU", f"{cold.cpu:.2f} s", f"{their_cold.cpu:.2f} s", busy)
    row("peak memory", cold.megabytes, their_cold.megabytes, "MB")
    row("disk", disk, their_disk, "MB")
    if name not in SYMBOLS:
        return
    export = ours.warm("export", "--format", "calls", cwd=repo, runs=1)
    row("cold index and export, to its cold index", cold.wall + export.wall, their_cold.wall)
    for symbol in SYMBOLS[name]:
        word = symbol.replace(":", ".").rpartition(".")[2]
        theirs = measure_peer(trial, peer.callers, word, runs=7)
        question = ("callers", symbol, "--format", "json")
        row(f"`callers` {word}", ours.warm(*question, cwd=repo).wall, theirs.wall)
    trial.commit_ten_files()
    row(
        "index after ten files",
        ours.run("index", cwd=repo).wall,
        measure_peer(trial, peer.update).wall,
    )
    for symbol in SYMBOLS[name]:
        word = symbol.replace(":", ".").rpartition(".")[2]
        asked = ours.cold("callers", symbol, cwd=repo, runs=3)
        row(f"`callers` {word}, never indexed, to its cold index", asked.wall, their_cold.wall)


def main() -> None:
    args = kit_arguments(__doc__, list(SYMBOLS)).parse_args()
    peers = runpy.run_path(str(args.kit / "peers/run"))
    print_row("Corpus", "Measure", "revgraph", "codegraph", "Ratio", heading=True)
    for name in args.corpora:
        with tempfile.TemporaryDirectory() as theirs, tempfile.TemporaryDirectory() as ours:
            trial = peers["Trial"]("codegraph", corpus(args.kit, name), Path(theirs), 900)
            compare(name, trial, Revgraph(Path(ours)))


if __name__ == "__main__":
    main()
