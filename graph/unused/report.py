"""What was not reached, as the values of an answer about one folder."""

from collections.abc import Iterable
from typing import Any

from ...indexer.base.text import one_line, some_of
from ..answers import MaybeUnused
from ..queries.presenter import Presenter
from ..resolve.files import Node
from .reachability import Unreached


def fields_of(
    found: Unreached, present: Presenter, folder: str, limit: int | None
) -> dict[str, Any]:
    """Those of an Unused."""
    unused, only_in_tests = _under(folder, found.unused), _under(folder, found.only_in_tests)
    unconfirmed = _under(folder, found.unconfirmed)
    return {
        "folder": folder,
        "judged": len(_under(folder, found.judged)),
        "total": len(unused),
        "unused": [present.symbol(node) for node in unused[:limit]],
        "only_in_tests_total": len(only_in_tests),
        "only_in_tests": [present.symbol(node) for node in only_in_tests[:limit]],
        "unconfirmed_total": len(unconfirmed),
        "unconfirmed": [
            MaybeUnused(present.symbol(node), found.unconfirmed[node])
            for node in unconfirmed[:limit]
        ],
    }


def notes_on(found: Unreached, folder: str) -> list[str]:
    notes: list[str] = []
    if not _under(folder, found.judged):
        notes.append("No definition here is product code in a language with a full graph.")
    if basic := [one_line(path) for path in found.basic_files if _is_under(folder, path)]:
        notes.append(f"Not judged, as they have only a basic graph: {some_of(basic, 3)}.")
    return notes


def _is_under(folder: str, path: str) -> bool:
    return not folder or path.startswith(folder + "/")


def _under(folder: str, nodes: Iterable[Node]) -> list[Node]:
    inside = [node for node in nodes if _is_under(folder, node.file.path)]
    return sorted(inside, key=lambda node: (node.file.path, node.definition.line))
