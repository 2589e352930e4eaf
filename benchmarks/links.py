"""`callers` in a library that fifty indexed repositories use."""

import argparse
import json
import shutil
import subprocess
import tempfile
from pathlib import Path

from measuring import Revgraph, print_row


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library", type=Path, help="a clone of the library")
    parser.add_argument("consumer", type=Path, help="a clone of a project that uses it")
    parser.add_argument("symbol")
    parser.add_argument("--copies", type=int, default=50)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder)
        ours = Revgraph(home)
        copies = [home / f"consumer-{number}" for number in range(args.copies)]
        for copy in copies:
            shutil.copytree(args.consumer, copy, symlinks=True)
            # Without a remote, each copy is a repository with a name of its own.
            subprocess.run(["git", "remote", "remove", "origin"], cwd=copy, capture_output=True)
        ours.run("index", args.library, *copies)
        cost = ours.warm("callers", args.symbol, "--format", "json", cwd=args.library)
        answer = json.loads(ours.output.read_bytes())
    print_row("Linked repositories", "Uses", "`callers`", heading=True)
    print_row(len(answer["linked"]), answer["total"], f"{cost.wall:.2f} s")


if __name__ == "__main__":
    main()
