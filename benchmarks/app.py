"""Time the terminal app with 1 repository and 50 runs, and with 500 and 100,000.

    python benchmarks/app.py [--explore CLONE...]

The start is timed in a real terminal. A stall is the longest time for which the interface could
not have answered a key. With --explore, it times the explorer on clones that were never indexed.
"""

import argparse
import asyncio
import json
import os
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from history import broken_clone, multiply
from isolation import isolated, on_screen
from measuring import Revgraph, median, print_row
from msgspec import msgpack, structs
from textual.events import Key

from revgraph.cli.start import prepare_process
from revgraph.cli.tui.app import RevgraphApp
from revgraph.graph.links import catalogue

Step = tuple[str, list[str], str]  # a name, the keys, and the text that shows it has ended

SIZES = ((1, 50), (500, 100_000))  # repositories and runs
EXPLORING: list[Step] = [
    ("Graph", ["3"], "Symbols"),
    ("Explorer, first symbols", ["enter"], "▶"),
    ("Explorer, nine letters typed meanwhile", [*"newclient"], "│ newclient "),
    ("Explorer, the rest parsed", [], " symbols "),
]


def steps(repositories: int, runs: int) -> list[Step]:
    return [
        ("Repositories", ["2"], "Settings"),
        ("Graph", ["3"], "Symbols"),
        ("Reviews", ["4"], f"1/{runs:,}"),
        ("Reviews, 30 rows down", ["j"] * 30, f"Run {runs - 30} "),
        ("Reviews, a word that no run has", ["slash", *"zq", "enter"], "Nothing matches"),
        ("Queue", ["5"], f"{repositories} repositor"),
        ("Rules", ["6"], "Lenses"),
        ("Provider", ["7"], "Settings"),
        ("Automation", ["8"], "watch.mode"),
        ("Learnings", ["9"], "Publish a review first"),
    ]


def populate(revgraph: Revgraph, home: Path, repositories: int, runs: int) -> Path:
    clone = broken_clone(home / "shop")
    revgraph.run("review", "--provider=none", cwd=clone)
    revgraph.run("index", cwd=clone)
    multiply(home / "data/history.sqlite", runs)
    [entry], names = catalogue.entries(), [f"acme/repo{n}" for n in range(repositories)]
    [file] = entry.home.glob("packages-*")
    for number, name in enumerate(names):
        url = f"{os.environ['GITHUB_SERVER_URL']}/{name}.git"
        copy = structs.replace(entry, repo=name, folder=f"r{number}", url=url, clone="")
        copy.home.mkdir()
        (copy.home / file.name).write_bytes(msgpack.encode(copy))
        record = {"name": name, "url": url, "clone": None}
        (copy.home / "repository.json").write_text(json.dumps(record))
    (home / "config").mkdir(exist_ok=True)
    listed = "".join(f"    - {name}\n" for name in names)
    (home / "config/config.yml").write_text(f"provider: none\nwatch:\n  repos:\n{listed}")
    return clone


async def step(app: Shell, keys: list[str], is_done: Callable[[], bool]) -> list[str]:
    clocks = (time.perf_counter, time.process_time)
    began, stalls, beats = [clock() for clock in clocks], [0.0, 0.0], 0
    while keys or beats % 10 or not is_done():
        if keys and not beats % 5:
            key, *keys = keys
            app.post_message(Key(key, key if len(key) == 1 else None))
        before, beats = [clock() for clock in clocks], beats + 1
        await asyncio.sleep(0.005)
        stalls = [max(s, clock() - b) for s, clock, b in zip(stalls, clocks, before, strict=True)]
    took = [clock() - b for clock, b in zip(clocks, began, strict=True)]
    return [f"{1000 * wall:,.0f} ({1000 * cpu:,.0f})" for wall, cpu in (took, stalls)]


async def walk(steps: list[Step]) -> dict[str, list[str]]:
    def shows(text: str) -> Callable[[], bool]:
        return lambda: any(text in row.text for row in app.screen._compositor.render_strips())

    async with (app := RevgraphApp()).run_test(size=(140, 40)) as pilot:
        while not shows("Next")():
            await pilot.pause(0.1)
        await pilot.pause(1)
        return {name: await step(app, keys, shows(text)) for name, keys, text in steps}


def measure(repositories: int, runs: int, explored: Path | None = None) -> dict[str, list[str]]:
    with isolated() as (revgraph, home):
        clone = populate(revgraph, home, repositories, runs)
        os.chdir(explored or clone)
        prepare_process()
        if explored:
            return asyncio.run(walk(EXPLORING))
        rows: dict[str, list[str]] = {}
        on_screen(revgraph, "Next")
        for name, text in (("Start, first paint", "Repos"), ("Start, home filled", "Next")):
            wall, cpu, _ = median(on_screen(revgraph, text) for _ in range(3))
            rows[name] = [f"{1000 * wall:,.0f} ({1000 * cpu:,.0f})", ""]
        return rows | asyncio.run(walk(steps(repositories, runs)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--explore", type=Path, nargs="+", default=[], metavar="CLONE")
    inputs: dict[str, tuple[int, int, Path | None]] = {
        clone.name: (*SIZES[0], clone.absolute()) for clone in parser.parse_args().explore
    } or {f"{runs:,} runs": (repositories, runs, None) for repositories, runs in SIZES}
    # A process for each, or the second would find every module loaded.
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
        columns = list(pool.map(measure, *zip(*inputs.values(), strict=True)))
    headings = (f"{name}: {what}" for name in inputs for what in ("filled", "longest stall"))
    print_row("Screen, ms (CPU)", *headings, heading=True)
    for name in columns[0]:
        print_row(name, *(cell for column in columns for cell in column[name]))


if __name__ == "__main__":
    main()
