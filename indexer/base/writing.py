"""Rewrite a file that the user owns.

Invariant: after a kill or a power cut the file holds all of its old bytes or all of the new ones.
"""

import os
import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path


def rewrite(target: Path, data: bytes, last_check: Callable[[], None] | None = None) -> None:
    """The file keeps its mode, and a new one is private. `last_check` may raise to call it off."""
    with tempfile.TemporaryDirectory(prefix=".revgraph-", dir=target.parent) as scratch:
        draft = Path(scratch, target.name)
        draft.touch(0o600)
        with draft.open("wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        if last_check:
            last_check()
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
