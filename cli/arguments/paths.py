"""Paths as they are typed in a shell, turned into paths from the root of the repository."""

import os
import posixpath
import re
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ...graph.graph import Graph


def from_here(clone: Path | None, typed: str) -> str | None:
    """Where `typed` leads from the current folder; None if that is outside the clone."""
    if clone is None:
        return None
    folder, name = os.path.split(os.path.abspath(typed))
    # The last part stays as it is: the tree knows a symlink by its own name.
    for path in (Path(folder).resolve() / name, Path(folder, name).resolve()):
        if path.is_relative_to(root := clone.resolve()):
            return path.relative_to(root).as_posix()
    return None


def file_in(graph: "Graph", typed: str) -> str:
    """The current folder is tried first, and then the root, so printed paths can be pasted."""
    for spelling in (typed, typed.replace("\\", "/")):
        for path in (from_here(graph.repository.clone, spelling), spelling.removeprefix("./")):
            if path and path in graph.snapshot:
                return path
    return typed


def folder_in(graph: "Graph", typed: str) -> str:
    """The same for a folder. Nothing typed means the root."""
    here = from_here(graph.repository.clone, typed) if typed else None
    return (
        here if here and (here == "." or graph.snapshot.under(here)) else typed.replace("\\", "/")
    )


def symbol_in(graph: "Graph", typed: str) -> str:
    """The same for the path in `path:name` and `path:line`."""
    found = re.fullmatch(r"(.*[^:]):([^:].*)", typed)
    return f"{file_in(graph, found[1])}:{found[2]}" if found else typed


def for_xargs(clone: Path | None, path: str) -> str:
    """A path from the root, as `xargs` has to read it to pass it to a program that runs here."""
    if here := from_here(clone, "."):
        path = posixpath.relpath(f"/{path}", f"/{here}")
    if path.startswith(("-", "@")):
        path = f"./{path}"
    return re.sub(r"""[\s"'\\]""", r"\\\g<0>", path, flags=re.ASCII)
