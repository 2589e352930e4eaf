"""`revgraph routes` against the route table of each running application.

Routes match by method and path, with the parameters' names erased and a trailing slash kept. `ANY`
matches every method. Only the handler's file is judged, not its line. `HEAD`, `OPTIONS` and routes
that are handled in a test or an example are ignored.
"""

import json
import re
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from ..corpora import Corpus
from ..measuring import Options, Revgraph, print_heading, print_row, read_gold, scratch

CORPORA = ("prefect", "calibre-web", "ungit", "redmine", "bugsink")
OUTSIDE = "-"
PARAMETER = re.compile(r"\{(?:[^{}]|\{[^{}]*\})*\}|<[^<>]*>|(?<=/)\*\w*")
TEST_OR_EXAMPLE = re.compile(
    r"(^|/)(tests?|__tests__|specs?|examples?|example_\w+|demos?)/"
    r"|(^|/)(test_[^/]*|tests?|conftest)\.\w+$|[._](test|spec)\.\w+$"
)


class Route(NamedTuple):
    method: str
    path: str
    handler: str  # its file

    @property
    def shape(self) -> str:
        return PARAMETER.sub("{}", "/" + self.path.removeprefix("/"))


class RouteTable:
    def __init__(self, routes: Iterable[Route]) -> None:
        self._by_shape: dict[str, list[Route]] = defaultdict(list)
        distinct: dict[tuple[str, str], Route] = {}
        for route in routes:
            if route.method not in ("HEAD", "OPTIONS"):
                self._by_shape[route.shape].append(route)
                distinct.setdefault((route.shape, route.method), route)
        self.routes = list(distinct.values())

    def matches(self, route: Route) -> list[Route]:
        return [
            other
            for other in self._by_shape[route.shape]
            if other.method == route.method or "ANY" in (other.method, route.method)
        ]


class Score(NamedTuple):
    routes: int
    right: int
    false: list[Route]
    missed: list[Route]
    wrong_handler: list[Route]
    only_by_any: list[Route]  # found, but without their method


def score(gold: list[Route], predicted: list[Route]) -> Score:
    wanted = RouteTable(route for route in gold if route.handler != OUTSIDE)
    outside = RouteTable(route for route in gold if route.handler == OUTSIDE)
    given = RouteTable(route for route in predicted if not TEST_OR_EXAMPLE.search(route.handler))
    unwanted = [route for route in given.routes if not wanted.matches(route)]
    false = [route for route in unwanted if not outside.matches(route)]
    missed, wrong_handler, only_by_any = [], [], []
    for route in wanted.routes:
        found = given.matches(route)
        if not found:
            missed.append(route)
            continue
        if route.handler not in {other.handler for other in found}:
            wrong_handler.append(route)
        if route.method != "ANY" and {other.method for other in found} == {"ANY"}:
            only_by_any.append(route)
    right = len(given.routes) - len(unwanted)
    return Score(len(wanted.routes), right, false, missed, wrong_handler, only_by_any)


def routes_in(output: str) -> list[Route]:
    return [
        Route(row["method"], row["path"] or "?", (row.get("handler") or {}).get("path") or "")
        for row in json.loads(output)["routes"]
    ]


def share(part: int, whole: int) -> str:
    return f"{part / whole:.3f}" if whole else "none"


def run(corpora: list[Corpus], options: Options) -> None:
    print_heading("Project", "Routes", "Precision", "Recall", "Right handler", "Only by `ANY`")
    for corpus in corpora:
        rows = read_gold("routes", corpus.name)
        gold = [Route(row["method"], row["path"], row["handler_path"]) for row in rows]
        with scratch() as folder:
            revgraph = Revgraph(folder, corpus.copy(folder))
            revgraph.run("routes", "--format=json")
            result = score(gold, routes_in(revgraph.output))
        faults = {"false": result.false, "missed": result.missed, "handler": result.wrong_handler}
        for kind, routes in faults.items():
            for route in routes:
                options.detail(f"{kind}: {route.method} {route.path} {route.handler}")
        found = result.routes - len(result.missed)
        print_row(
            corpus.name,
            result.routes,
            share(result.right, result.right + len(result.false)),
            share(found, result.routes),
            share(found - len(result.wrong_handler), found),
            share(len(result.only_by_any), found),
        )
