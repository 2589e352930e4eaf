"""Precision and recall of call edges against compilers, beside codegraph.

A site is a file, a line and a callee's name. Recall is the share of the sites with a definition in
the project that got a right edge. Precision is the share of right edges among those that can be
judged: an edge at a site that the gold table lacks, or marks as unknown, is neither.
"""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from ..codegraph import Codegraph, Edge
from ..corpora import Corpus
from ..measuring import (
    Options,
    Revgraph,
    print_heading,
    print_row,
    read_gold,
    read_table,
    scratch,
)

DEVELOPED_ON = (
    *("django", "rich", "effect", "rxjs", "zod"),
    *("eslint", "etcd", "guava", "cargo", "redis", "shelf", "dart-petitparser"),
    *("serilog", "dapper", "fluentvalidation", "liquid", "rexml", "kotlinpoet", "klaxon"),
    *("jsoncpp", "tinyxml2", "ninja", "rake"),
)
HELD_OUT = ("tornado", "ajv", "go-git", "joda-time", "regex-syntax", "libuv", "dio", "rxdart")
HELD_OUT += ("rubyzip", "html5-php")
CORPORA = (*DEVELOPED_ON, *HELD_OUT)
OUTSIDE, UNKNOWN = "-", "?"

Site = tuple[str, int, str]


class Score(NamedTuple):
    sites: int
    right: int
    wrong: list[Edge]
    missed: list[Site]

    def __str__(self) -> str:
        judged = self.right + len(self.wrong)
        precision = f"{self.right / judged:.3f}" if judged else "none judged"
        return f"{precision} / {1 - len(self.missed) / self.sites:.3f}"


def site_of(edge: Edge) -> Site:
    return edge.path, edge.line, edge.name


def in_project(edge: Edge) -> bool:
    return edge.def_path not in (OUTSIDE, UNKNOWN)


def edges_in(rows: Iterable[dict[str, str]]) -> set[Edge]:
    return {
        Edge(row["path"], int(row["line"]), row["name"], row["def_path"], int(row["def_line"]))
        for row in rows
    }


def score(gold: set[Edge], predicted: set[Edge]) -> Score:
    definitions: dict[Site, set[str]] = defaultdict(set)
    for edge in gold:
        definitions[site_of(edge)].add(edge.def_path)
    judged = {site for site, paths in definitions.items() if UNKNOWN not in paths}
    wanted = {site_of(edge) for edge in gold if in_project(edge)}
    claimed = set(filter(in_project, predicted))
    right = claimed & gold
    wrong = [edge for edge in claimed - gold if site_of(edge) in judged]
    missed = wanted - set(map(site_of, right))
    return Score(len(wanted), len(right), sorted(wrong), sorted(missed))


def run(corpora: list[Corpus], options: Options) -> None:
    print_heading("Project", "Language", "Held out", "Call sites", "revgraph", "codegraph")
    for corpus in corpora:
        gold = edges_in(read_gold("calls", corpus.name))
        with scratch() as folder:
            repo = corpus.copy(folder)
            revgraph = Revgraph(folder, repo)
            revgraph.run("export", "--format=calls")
            ours = score(gold, edges_in(read_table(revgraph.output)))
            codegraph = Codegraph(folder, repo, options.downloads)
            codegraph.index()
            theirs = score(gold, codegraph.edges())
        for edge in ours.wrong:
            target = f"{edge.def_path}:{edge.def_line}"
            options.detail(f"wrong: {edge.path}:{edge.line} {edge.name} -> {target}")
        for path, line, name in ours.missed:
            options.detail(f"missed: {path}:{line} {name}")
        held_out = "yes" if corpus.name in HELD_OUT else "no"
        print_row(corpus.name, corpus.language, held_out, f"{ours.sites:,}", ours, theirs)
