"""The files of the project in the current folder, for the makers that use libclang."""

from functools import cache
from pathlib import Path


@cache
def relative(name: str) -> str | None:
    """None for a file outside the project."""
    path, root = Path(name).resolve(), Path.cwd()
    return str(path.relative_to(root)) if path.is_relative_to(root) else None


@cache
def source(path: str) -> bytes:
    return Path(path).read_bytes()
