"""What the map's page is given. Files and symbols are named by their place in its lists."""

from typing import Any

from .file_graph import Survey
from .folders import levels, main_folder

_MOST_SYMBOLS = 200_000
_MOST_USES = 1_000_000
_NO_SYMBOL = -1


def map_data(survey: Survey) -> dict[str, Any]:
    graph = survey.graph
    at = {file.path: number for number, file in enumerate(graph.files)}
    uses = _uses(survey, at)
    return {
        "start": main_folder(graph),
        "files": [(file.path, file.test) for file in graph.files],
        "dependencies": [(at[d.path], at[d.uses], d.count) for d in graph.dependencies],
        "symbols": [
            (at[s.path], s.line, s.symbol, s.kind, s.dependents, s.tests)
            for s in graph.symbols[:_MOST_SYMBOLS]
        ],
        "symbolsLeftOut": max(len(graph.symbols) - _MOST_SYMBOLS, 0),
        "uses": uses,
        "filesLeftOut": len(survey.files) - len(uses),
        "levels": [
            (folder, [(f.source, f.target, f.uses, f.test_uses, f.cycle) for f in flows])
            for folder, flows in levels(graph).items()
        ],
    }


def _uses(survey: Survey, at: dict[str, int]) -> list[tuple[int, list[str], list[Any]]]:
    """Each file with its users and its targets, until the page is full. Tests come last."""
    symbols = {key: number for number, key in enumerate(survey.definitions[:_MOST_SYMBOLS])}
    listed, total = [], 0
    for path in sorted(survey.files, key=lambda path: survey.graph.files[at[path]].test):
        found, targets = survey.files[path], []
        for (used, definition, remote), places in found.uses.items():
            symbol = symbols.get(definition, _NO_SYMBOL) if definition else _NO_SYMBOL
            if symbol != _NO_SYMBOL or used != path:
                targets.append((at[used], symbol, places, *(remote or ())))
                total += len(places) // 2
        if total > _MOST_USES:
            break
        listed.append((at[path], found.users, targets))
    return listed
