"""revgraph worker"""

import socket

import click

from ..app import App


@click.command(epilog="Example: revgraph worker --broker redis://queue.example.com:6379/0")
@click.option(
    "--broker",
    metavar="URL",
    help="The Redis server that the watch uses.  [default: cluster.broker]",
)
@click.option(
    "--name",
    metavar="NAME",
    help="The name by which the watch knows this worker's cache.  [default: host name]",
)
@click.option(
    "--parallel",
    type=click.IntRange(1, 64),
    metavar="N",
    help="How many reviews run at once.  [default: the provider's concurrency]",
)
@click.option("--verbose", is_flag=True, help="Also log each step of a review.")
@click.pass_obj
def worker(
    app: App, broker: str | None, name: str | None, parallel: int | None, verbose: bool
) -> None:
    """Run reviews for a watch on another machine, using this machine's token, model and cache."""
    from ...review.watch.cluster.worker import Worker
    from ..text.watch import log

    config = app.config.with_flags({"cluster.broker": broker})
    Worker(config, name or socket.gethostname(), parallel or 0, log(verbose)).run()
