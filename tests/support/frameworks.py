"""Fixtures for frameworks, written as in `fixtures.py`, with `#=>` or `//=>` as the marker.

A marker says which definitions the keys on its line lead to, separated by ` | `:

    app/orders.py:show      exactly this one
    GET /orders/{id}        a provider that has no definition, by its key
    ~app/orders.py:show     inferred; with `?` in place of `~`, only possible
    nothing
"""

import re

from revgraph.graph.queries.bound import bindings_of
from revgraph.graph.queries.key_uses import key_uses
from support.changes import check_table
from support.fixtures import places, project, split

_SIGNS = {"exact": "", "inferred": "~", "possible": "?"}


def _split(fixture):
    return split(re.sub(r"(#|//)=>", r"\1->", fixture))


def check_keys(fixture):
    """Each marked line leads where it says, and `callers` of that leads back to it."""
    files, markers = _split(fixture)
    assert markers, "the fixture asserts nothing"
    with project(files) as graph:
        wrong = [problem for marker in markers if (problem := _problem(graph, *marker))]
    assert not wrong, "\n" + "\n".join(wrong)


def check_changes(fixture, *rows):
    """The rows are those of `check_table`."""
    check_table(_split(fixture)[0], *rows)


def routes_of(fixture):
    """As "METHOD path handler". A nameless handler is given by its line."""
    with project(_split(fixture)[0]) as graph:
        found = graph.routes().routes
    return [f"{each.label} {each.handler.symbol or each.handler.line}" for each in found]


def _problem(graph, path, line, expected):
    edges = key_uses(bindings_of(graph.codebase).file(path))
    edges = [(site.confidence, node) for site, node, *_ in edges if site.line == line]
    found = {_SIGNS[sure] + (node.name if node.is_key else repr(node)) for sure, node in edges}
    if (found or {"nothing"}) != set(expected.split(" | ")):
        return f"{path}:{line} leads to {' | '.join(sorted(found)) or 'nothing'}, not {expected}"
    for _, node in edges:
        answer = graph.callers(graph.present.symbol(node), limit=None)
        if f"{path}:{line}" not in places(answer.callers + answer.possible):
            return f"callers of {node} lack {path}:{line}"
    return None
