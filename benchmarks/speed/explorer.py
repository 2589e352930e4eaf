"""Time the explorer's keystrokes, from the key to the painted answer, and the start of `mcp`."""

import asyncio
import gc
import json
import statistics
import time
from contextlib import closing
from pathlib import Path

from textual.events import Key

from revgraph.cli.app import App
from revgraph.cli.tui.explorer.screen import ExplorerApp, ExplorerScreen
from revgraph.graph.browsing import Browser
from revgraph.indexer.git.repository import Repository

from ..corpora import Corpus
from ..isolation import isolated
from ..measuring import Options, Revgraph, execute, print_heading, print_row, scratch

CORPORA = ("rich", "go-large")
WORDS = ("newclient", "server.handle", "rdcfgfl", "recieve", "string", "zzqqxx")


async def keystroke(app: ExplorerApp, key: str) -> float:
    """The milliseconds until the list and the source that answer the key are drawn."""
    screen = app.screen
    assert isinstance(screen, ExplorerScreen)
    root, chosen, start = screen.results.root, screen.rows.row, time.perf_counter()
    app.post_message(Key("full_stop" if key == "." else key, key if len(key) == 1 else None))
    while screen.results.root is root and screen.rows.row == chosen:  # Results get a new root.
        await asyncio.sleep(0.001)
    while (row := screen.rows.row) and screen.source.line != row.place.line:
        await asyncio.sleep(0.001)
    drawn = asyncio.Event()
    screen.call_after_refresh(drawn.set)
    await drawn.wait()
    took = 1000 * (time.perf_counter() - start)
    await asyncio.sleep(0.12)  # a quick typist's pause
    return took


async def explore(clone: Path) -> tuple[float, list[float]]:
    gc.set_threshold(100_000, 20, 20)  # as the command does
    start = time.perf_counter()
    with (
        Repository.open(str(clone)) as repository,
        closing(Browser(repository, None, App().config)) as browser,
    ):
        app = ExplorerApp(browser)
        async with app.run_test(size=(140, 40)) as pilot:
            while "symbols" not in str(app.screen.query_one("Input").border_subtitle):
                await asyncio.sleep(0.01)
            loaded, times = time.perf_counter() - start, []
            for word in WORDS:
                await pilot.press("ctrl+u")
                await pilot.pause(0.3)
                keys = list(word)
                if word == "string":  # It has enough results to move through.
                    keys += ["down"] * 8
                times += [await keystroke(app, key) for key in keys]
    return loaded, times


def mcp_start(revgraph: Revgraph) -> float:
    request = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "tools/list"}) + "\n"
    start = time.perf_counter()
    execute([*revgraph.command, "mcp"], revgraph.repo, revgraph.env, request.encode())
    return 1000 * (time.perf_counter() - start)


def run(corpora: list[Corpus], options: Options) -> None:
    print_heading("Project", "All symbols loaded", "Keystroke, median", "Slowest", "`mcp` start")
    for corpus in corpora:
        with scratch() as folder, isolated(folder, corpus.packed_copy(folder)) as revgraph:
            revgraph.run("index")
            loaded, times = asyncio.run(explore(revgraph.repo))
            start = statistics.median(mcp_start(revgraph) for _ in range(5))
        figures = (statistics.median(times), max(times), start)
        print_row(corpus.name, f"{loaded:.1f} s", *(f"{each:.0f} ms" for each in figures))
