"""The command behind `make benchmark`: run the parts, and print a Markdown table for each."""

import sys
from importlib import import_module
from pathlib import Path

import click

from .corpora import Corpora
from .measuring import BenchmarkError, Options

# Each part's module, and what it measures. A module is imported only if its part is run.
PARTS = {
    "calls": ("accuracy.calls", "call edges against compilers, beside codegraph"),
    "breaks": ("accuracy.injected_breaks", "how many injected breaks the checks catch"),
    "commits": ("accuracy.real_commits", "what the checks find in merged commits"),
    "indexing": ("speed.indexing", "index, update and `callers`, beside codegraph"),
    "selection": ("accuracy.selection", "selected tests against coverage"),
    "routes": ("accuracy.routes", "routes against those of running applications"),
    "search": ("accuracy.search", "the files that tasks are about, beside codegraph and BM25"),
    "unused": ("accuracy.unused", "whether unused code is safe to delete, beside vulture and knip"),
    "reach": ("accuracy.reach", "whether a review's first request shows what a change forgot"),
    "languages": ("speed.languages", "a cold index in each language"),
    "commands": ("speed.commands", "the everyday commands"),
    "impact": ("speed.impact", "a whole impact and a selection, beside resolving every call"),
    "tools": ("speed.tools", "a review's first request, and each tool call"),
    "input": ("speed.input_size", "the bytes that a review sends, with and without the graph"),
    "reviews": ("speed.reviews", "the commands that work on a pull request"),
    "scale": ("speed.scale", "repositories of 10,000 and 100,000 files"),
    "links": ("speed.links", "`callers` across fifty repositories"),
    "history": ("speed.history", "a history of 100,000 runs"),
    "app": ("speed.app", "the app's start and pages"),
    "explorer": ("speed.explorer", "the explorer's keystrokes, and the start of `mcp`"),
    "watch": ("speed.watch", "the watch: a push, and a cycle over 500 repositories"),
    "soak": ("soak", "1,000 reviews by a watch that is killed and gets errors"),
}
DEFAULT_PARTS = ("calls", "breaks", "commits", "indexing")
SUMMARIES = [f"{name:10} {summary}" for name, (_, summary) in PARTS.items()]


@click.command(epilog="\b\nParts:\n" + "\n".join(SUMMARIES))
@click.argument("parts", nargs=-1, type=click.Choice(list(PARTS)), metavar="[PART]...")
@click.option(
    "--corpus",
    "names",
    multiple=True,
    metavar="NAME",
    help="Run the parts on this entry of corpora.toml, or on the clone at this path. Repeatable.",
)
@click.option(
    "--downloads",
    type=click.Path(file_okay=False, resolve_path=True, path_type=Path),
    default=".benchmark/downloads",
    envvar="BENCHMARK_DOWNLOADS",
    show_default=True,
    show_envvar=True,
    help="Where the corpora and codegraph are kept for the next run.",
)
@click.option("--seed", default=301, show_default=True, help="For the injected breaks.")
@click.option("--commits", default=100, show_default=True, help="To replay in each project.")
@click.option("--breaks", default=200, show_default=True, help="To inject in all.")
@click.option("--quick", is_flag=True, help="Use small sizes, to see only that the parts run.")
@click.option("--verbose", is_flag=True, help="List what was missed or wrong, on stderr.")
def main(
    parts: tuple[str, ...],
    names: tuple[str, ...],
    downloads: Path,
    seed: int,
    commits: int,
    breaks: int,
    quick: bool,
    verbose: bool,
) -> None:
    """Measure revgraph, and print the results as Markdown tables.

    With no PART, it runs the first four, which give the README's figures.
    """
    corpora = Corpora(downloads)
    for name in names:
        if name not in corpora.entries and not Path(name).is_dir():
            problem = f"{name} is neither an entry of corpora.toml nor a folder."
            raise click.BadParameter(problem, param_hint="--corpus")
    options = Options(downloads, seed, commits, breaks, quick, verbose)
    failed = []
    for name in parts or DEFAULT_PARTS:
        part = import_module(f".{PARTS[name][0]}", __package__)
        print(f"\n## {name}\n", flush=True)
        try:
            part.run([corpora.get(each) for each in names or part.CORPORA], options)
        except BenchmarkError as error:
            print(f"{name}: {error}", file=sys.stderr)
            failed.append(name)
    if failed:
        sys.exit(f"These parts failed: {', '.join(failed)}")


if __name__ == "__main__":
    main()
