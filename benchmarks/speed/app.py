"""The terminal app with 1 repository and 50 runs, and with 500 and 100,000.

The start is timed in a real terminal. A stall is the longest time for which the interface could
not have answered a key.
"""

import asyncio
import json
import os
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import chdir

from msgspec import msgpack, structs
from textual.events import Key

from revgraph.cli.start import prepare_process
from revgraph.cli.tui.app import RevgraphApp
from revgraph.graph.links import catalogue

from ..corpora import Corpus
from ..isolation import SCREEN_TIMEOUT, isolated, on_screen
from ..measuring import BenchmarkError, Options, Revgraph, median, print_heading, print_row, scratch
from .history import broken_clone, multiply

Step = tuple[str, list[str], str]  # a name, the keys, and the text that shows it has ended

SIZES = ((1, 50), (500, 100_000))  # repositories and runs
CORPORA = ()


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


def populate(revgraph: Revgraph, repositories: int, runs: int) -> None:
    home = revgraph.home
    revgraph.run("review", "--provider=none")
    revgraph.run("index")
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


def shows(app: RevgraphApp, text: str) -> bool:
    return any(text in row.text for row in app.screen._compositor.render_strips())


async def step(app: RevgraphApp, keys: list[str], text: str) -> list[str]:
    """Press a key on every fifth beat, and look for the text on every tenth."""
    began, stall, beats = time.perf_counter(), 0.0, 0
    while keys or beats % 10 or not shows(app, text):
        if time.perf_counter() - began > SCREEN_TIMEOUT:
            raise BenchmarkError(f"The app did not show {text!r}.")
        if keys and not beats % 5:
            key, *keys = keys
            app.post_message(Key(key, key if len(key) == 1 else None))
        before, beats = time.perf_counter(), beats + 1
        await asyncio.sleep(0.005)
        stall = max(stall, time.perf_counter() - before)
    return [milliseconds(time.perf_counter() - began), milliseconds(stall)]


def milliseconds(seconds: float) -> str:
    return f"{1000 * seconds:,.0f} ms"


async def walk(steps: list[Step]) -> dict[str, list[str]]:
    app = RevgraphApp()
    async with app.run_test(size=(140, 40)) as pilot:
        await step(app, [], "Next")
        await pilot.pause(1)
        return {name: await step(app, keys, text) for name, keys, text in steps}


def measure(repositories: int, runs: int) -> dict[str, list[str]]:
    with scratch() as folder, isolated(folder, broken_clone(folder / "shop")) as revgraph:
        populate(revgraph, repositories, runs)
        rows: dict[str, list[str]] = {}
        on_screen(revgraph, "Next")
        for name, text in (("Start, first paint", "Repos"), ("Start, home filled", "Next")):
            cost = median(on_screen(revgraph, text) for _ in range(3))
            rows[name] = [milliseconds(cost.wall), ""]
        prepare_process()
        with chdir(revgraph.repo):
            return rows | asyncio.run(walk(steps(repositories, runs)))


def run(corpora: list[Corpus], options: Options) -> None:
    sizes = SIZES[:1] if options.quick else SIZES
    # A process for each, or the second would find every module loaded.
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
        columns = [pool.submit(measure, *size).result() for size in sizes]
    headings = [f"{runs:,} runs: {what}" for _, runs in sizes for what in ("filled", "stall")]
    print_heading("Screen", *headings)
    for name in columns[0]:
        print_row(name, *(cell for column in columns for cell in column[name]))
