"""What a folder holds, for the queries that take one."""

from collections import Counter
from typing import Any

from ...indexer.facts import LOCAL
from ..answers import Folder, Outline
from ..resolve.files import Codebase, Node
from .presenter import Presenter
from .symbols import SymbolNotFound, outline, outline_parents, similar_paths


def tidied(typed: str) -> str:
    """The root is ""."""
    return "" if typed == "." else typed.removeprefix("./").strip("/")


def is_folder(codebase: Codebase, typed: str) -> bool:
    return not tidied(typed) or bool(codebase.snapshot.under(tidied(typed)))


def existing(codebase: Codebase, typed: str) -> str:
    folder = tidied(typed)
    if is_folder(codebase, typed):
        return folder
    if folder in codebase.snapshot:
        raise SymbolNotFound(
            f"{folder} is a file, not a folder.", [folder.rpartition("/")[0] or "."]
        )
    near = [path.rpartition("/")[0] or "." for path in similar_paths(codebase, folder)]
    raise SymbolNotFound(f"There is no folder {folder}.", list(dict.fromkeys(near)))


def outline_of(
    codebase: Codebase, present: Presenter, typed: str, common: dict[str, Any]
) -> Outline:
    """Its folders, its own files, and the outermost definitions of those."""
    folder = tidied(typed)
    prefix, snapshot = folder + "/" if folder else "", codebase.snapshot
    children = [path.removeprefix(prefix).partition("/") for path in snapshot.under(folder)]
    below = Counter(f"{prefix}{name}/" for name, slash, _ in children if slash)
    files = [prefix + name for name, slash, _ in children if not slash]
    snapshot.prepare(files)
    nodes = [
        node for file in codebase.files(files) for node in outline(file) if _is_outermost(node)
    ]
    shown, inside = list(map(present.symbol, nodes)), [Folder(*each) for each in below.items()]
    return Outline(folder or ".", None, shown, folders=inside, files=files, **common)


def _is_outermost(node: Node) -> bool:
    around = [each for each in outline_parents(node) if each.kind != "namespace"]
    return around == [node] and node.kind != "extension" and not node.flags & LOCAL
