"""The command behind `make benchmark`: run the parts, and print a Markdown table for each."""

import sys
from pathlib import Path

import click

from .accuracy import calls, injected_breaks, real_commits, routes, selection
from .corpora import Corpora
from .measuring import BenchmarkError, Options
from .speed import commands, indexing, languages, scale

PARTS = {
    "calls": calls,
    "breaks": injected_breaks,
    "commits": real_commits,
    "selection": selection,
    "routes": routes,
    "indexing": indexing,
    "languages": languages,
    "commands": commands,
    "scale": scale,
}
# The `routes` part scores `revgraph routes`, which this version does not have.
DEFAULT_PARTS = [name for name in PARTS if name != "routes"]
SUMMARIES = [f"{name:10} {str(part.__doc__).splitlines()[0]}" for name, part in PARTS.items()]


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
    """Measure revgraph, and print the results as Markdown tables."""
    corpora = Corpora(downloads)
    for name in names:
        if name not in corpora.entries and not Path(name).is_dir():
            problem = f"{name} is neither an entry of corpora.toml nor a folder."
            raise click.BadParameter(problem, param_hint="--corpus")
    options = Options(downloads, seed, commits, breaks, quick, verbose)
    failed = []
    for name in parts or DEFAULT_PARTS:
        part = PARTS[name]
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
