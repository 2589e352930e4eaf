"""Time the terminal app with 500 repositories and 100,000 runs.

    python benchmarks/app.py [--explore CLONE]

The start is timed in a real terminal. A stall is the longest time for which the interface could
not have answered a key. With --explore, it times the explorer on a clone that was never indexed.
"""

import argparse
import asyncio
import json
import os
import pty
import shutil
import socket
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from history import broken_clone, multiply
from measuring import Cost, Revgraph, median, print_row
from msgspec import msgpack, structs
from textual.events import Key

from revgraph.cli.start import prepare_process
from revgraph.cli.tui.shell import Shell
from revgraph.graph.links import catalogue

REPOSITORIES, RUNS = 500, 100_000
STEPS = (
    ("Repositories", ["2"], "Settings"),
    ("Graph", ["3"], "Symbols"),
    ("Reviews", ["4"], f"1/{RUNS:,}"),
    ("Reviews, 30 rows down", ["j"] * 30, f"Run {RUNS - 30} "),
    ("Reviews, a word that no run has", ["slash", *"zq", "enter"], "Nothing matches"),
    ("Queue", ["5"], "500 repositories"),
    ("Rules", ["6"], "Lenses"),
    ("Provider", ["7"], "Settings"),
    ("Automation", ["8"], "watch.mode"),
    ("Learnings", ["9"], "Publish a review first"),
)


def populate(revgraph: Revgraph, home: Path) -> Path:
    clone = broken_clone(home / "shop")
    revgraph.run("review", "--provider=none", cwd=clone)
    revgraph.run("index", cwd=clone)
    multiply(home / "data/history.sqlite", RUNS)
    [entry], names = catalogue.entries(), [f"acme/repo{n}" for n in range(REPOSITORIES)]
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


def start(revgraph: Revgraph, clone: Path, text: str) -> Cost:
    ours, theirs = pty.openpty()
    began, shown = time.perf_counter(), b""
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
    child = subprocess.Popen(revgraph.command, cwd=clone, env=revgraph.env, **streams)
    os.close(theirs)
    while text.encode() not in shown:
        shown += os.read(ours, 65536)
    wall = time.perf_counter() - began
    child.kill()
    _, child.returncode, usage = os.wait4(child.pid, 0)
    os.close(ours)
    return Cost(wall, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


async def step(app: Shell, name: str, keys: list[str], is_done: Callable[[], bool]) -> None:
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
    print_row(name, *(f"{1000 * wall:,.0f} ({1000 * cpu:,.0f})" for wall, cpu in (took, stalls)))


async def walk(steps: tuple[tuple[str, list[str], str], ...]) -> None:
    def shows(text: str) -> Callable[[], bool]:
        return lambda: any(text in row.text for row in app.screen._compositor.render_strips())

    print_row("Screen", "Filled, ms (CPU)", "Longest stall, ms (CPU)", heading=True)
    async with (app := Shell()).run_test(size=(140, 40)) as pilot:
        while not shows("Next")():
            await pilot.pause(0.1)
        await pilot.pause(1)
        for name, keys, text in steps:
            await step(app, name, keys, shows(text))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--explore", type=Path, metavar="CLONE")
    large = parser.parse_args().explore
    with tempfile.TemporaryDirectory() as folder, socket.socket() as refusing:
        refusing.bind(("127.0.0.1", 0))
        home, nowhere = Path(folder), f"http://127.0.0.1:{refusing.getsockname()[1]}"
        # The app probes forges and providers: it gets no login, no client and no address.
        (programs := home / "bin").mkdir()
        (programs / "git").symlink_to(shutil.which("git") or "git")
        os.environ.clear()
        os.environ.update(HOME=folder, PATH=str(programs), TERM="xterm-256color", LANG="C.UTF-8")
        os.environ.update(GITHUB_SERVER_URL=nowhere, OLLAMA_HOST=nowhere)
        os.environ.update((revgraph := Revgraph(home)).env)
        os.chdir(clone := populate(revgraph, home))
        prepare_process()
        if large:
            os.chdir(large)
            exploring = (
                ("Graph", ["3"], "Symbols"),
                ("Explorer, first symbols", ["enter"], "▶"),
                ("Explorer, nine letters typed meanwhile", [*"newclient"], "│ newclient "),
                ("Explorer, the rest parsed", [], " symbols "),
            )
            asyncio.run(walk(exploring))
            return
        print_row("Start", "Wall (s)", "CPU (s)", "Memory (MB)", heading=True)
        start(revgraph, clone, "Next")
        for name, text in (("First paint", "Repos"), ("Home filled", "Next")):
            wall, cpu, megabytes = median(start(revgraph, clone, text) for _ in range(3))
            print_row(name, f"{wall:.2f}", f"{cpu:.2f}", f"{megabytes:.0f}")
        print()
        asyncio.run(walk(STEPS))


if __name__ == "__main__":
    main()
