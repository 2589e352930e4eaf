"""revgraph watch"""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

import click

from ..app import App
from ..arguments.options import format_option
from ..output import print_json, print_lines

if TYPE_CHECKING:
    from ...review.watch.watch import Watch

EXAMPLES = """\b
In your config.yml:
  watch:
    repos:
      - repo: acme/shop
        publish: true

The first Ctrl-C lets running reviews finish. The second puts them back in the queue.
"""


@click.command(epilog=EXAMPLES)
@click.option("--once", is_flag=True, help="Poll once, run the jobs that are due, and exit.")
@click.option("--backfill", is_flag=True, help="Also review the pull requests that are open now.")
@click.option("--status", is_flag=True, help="Show the queue, pauses and problems, and exit.")
@click.option("--verbose", is_flag=True, help="Also log each step of a review.")
@format_option()
@click.pass_obj
def watch(app: App, once: bool, backfill: bool, status: bool, verbose: bool, output: str) -> None:
    """Keep the repositories in `watch.repos` indexed, and review their pushes and requests."""
    from ...review.watch import status as reading
    from ...review.watch.context import WatchContext
    from ..text.watch import log, status_lines

    if status and (once or backfill):
        raise click.UsageError("--status only reads. Drop it, or --once and --backfill.")
    if output == "json" and not (status or once):
        raise click.UsageError("--format json goes with --status or --once.")
    if not status:
        from ...review.watch.watch import Watch

        with Watch(app.config, log(verbose), backfill=backfill) as running, _stoppable(running):
            if once:
                running.cycle()
            else:
                running.run()
        if not once:
            return
    with WatchContext(app.config) as context:
        now = reading.status(context)
    if output == "json":
        print_json(now)
    elif status:
        print_lines(status_lines(now))
    if once and now.problems:
        raise click.exceptions.Exit(1)


@contextmanager
def _stoppable(running: "Watch") -> Iterator[None]:
    """The first signal lets running reviews finish. The next one abandons them."""
    is_stopping = False

    def stop(*_: object) -> None:
        nonlocal is_stopping
        if is_stopping:
            running.abandon()
        else:
            is_stopping = True
            running.stop()

    is_main_thread = threading.current_thread() is threading.main_thread()
    names = ("SIGINT", "SIGTERM", "SIGHUP") if is_main_thread else ()
    numbers = [getattr(signal, name) for name in names if hasattr(signal, name)]
    before = {n: signal.signal(n, stop) for n in numbers if signal.getsignal(n) != signal.SIG_IGN}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
