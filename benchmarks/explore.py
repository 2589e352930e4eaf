"""Time the explorer's keystrokes, from the key to the painted answer, and the start of `mcp`."""

import asyncio
import gc
import json
import os
import statistics
import subprocess
import tempfile
import time
from contextlib import closing
from pathlib import Path

from measuring import Revgraph, corpus, kit_arguments, print_row
from textual.events import Key

from revgraph.cli.app import App
from revgraph.cli.tui.explorer.screen import ExplorerApp, ExplorerScreen
from revgraph.graph.browsing import Browser
from revgraph.indexer.git.repository import Repository

WORDS = ("newclient", "server.handle", "rdcfgfl", "recieve", "string", "zzqqxx")


async def keystroke(app: ExplorerApp, key: str) -> tuple[float, float]:
    """Until the list and the source that answer the key are drawn: wall and CPU milliseconds."""
    screen = app.screen
    assert isinstance(screen, ExplorerScreen)
    root, chosen, start = screen.results.root, screen.rows.row, time.perf_counter()
    cpu = time.process_time()
    app.post_message(Key("full_stop" if key == "." else key, key if len(key) == 1 else None))
    while screen.results.root is root and screen.rows.row == chosen:  # Results get a new root.
        await asyncio.sleep(0.001)
    while (row := screen.rows.row) and screen.source.line != row.place.line:
        await asyncio.sleep(0.001)
    drawn = asyncio.Event()
    screen.call_after_refresh(drawn.set)
    await drawn.wait()
    took = (1000 * (time.perf_counter() - start), 1000 * (time.process_time() - cpu))
    await asyncio.sleep(0.12)  # a quick typist's pause
    return took


async def explore(clone: Path) -> tuple[float, list[tuple[float, float]]]:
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
                keys = [*word, *["down"] * 8 * (word == "string")]
                times += [await keystroke(app, key) for key in keys]
    return loaded, times


def mcp_start(revgraph: Revgraph, clone: Path) -> float:
    request = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "tools/list"}) + "\n"
    command, start = [*revgraph.command, "mcp"], time.perf_counter()
    subprocess.run(
        command, input=request.encode(), cwd=clone, env=revgraph.env, stdout=-1, check=True
    )
    return 1000 * (time.perf_counter() - start)


if __name__ == "__main__":
    arguments = kit_arguments(__doc__, ["rich", "django", "go-large"]).parse_args()
    keys = ("Keystroke, median", "slowest")
    print_row("Corpus", "All symbols loaded", *keys, "`mcp` start", heading=True)
    for name in arguments.corpora:
        with tempfile.TemporaryDirectory() as home:
            revgraph, clone = Revgraph(Path(home)), corpus(arguments.kit, name)
            revgraph.run("index", clone)
            os.environ.update(revgraph.env)
            loaded, times = asyncio.run(explore(clone))
            start = statistics.median(mcp_start(revgraph, clone) for _ in range(5))
            wall, cpu = zip(*times, strict=True)
            figures = [f"{f(wall):.0f} ms ({f(cpu):.0f} CPU)" for f in (statistics.median, max)]
            print_row(name, f"{loaded:.1f} s", *figures, f"{start:.0f} ms")
