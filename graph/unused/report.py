"""What was not reached, as the values of an answer about one folder."""

from collections.abc import Iterable
from typing import Any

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
    if _under(folder, found.judged):
        return []
    return ["Nothing was judged: no definition here is product code in a language with a graph."]


def _under(folder: str, nodes: Iterable[Node]) -> list[Node]:
    inside = [node for node in nodes if not folder or node.file.path.startswith(folder + "/")]
    return sorted(inside, key=lambda node: (node.file.path, node.definition.line))
