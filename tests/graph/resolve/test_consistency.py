"""Seeded runs of edits over a small, tangled project: import cycles, aliases and inheritance."""

import random
from contextlib import closing

import pytest

from revgraph.graph.graph import Graph
from revgraph.graph.impact import analyse
from revgraph.graph.opening import open_graph
from revgraph.graph.parallel import call_edges
from revgraph.graph.queries.symbols import is_listed
from revgraph.graph.resolve import sites
from revgraph.indexer.base.config import Config
from support.repos import make_repo

MODULES = [f"m{n}" for n in range(6)]
FUNCTIONS = ["pay", "ship", "make"]
CLASSES = ["Cart", "Order", "Till"]
METHODS = ["total", "spawn"]


def python_file(pick):
    def statement():
        f, g, c, d = pick(FUNCTIONS), pick(FUNCTIONS), pick(CLASSES), pick(CLASSES)
        m, n, module = pick(METHODS), pick(METHODS), pick(MODULES)
        return pick(
            [
                f"from {module} import *",
                f"from {module} import {f} as {g}",
                f"from {module} import {c} as {d}",
                f"import {module}\n{module}.{f}().{m}()",
                f"def {f}():\n    return {pick([g, c])}()",
                f"class {c}({d}):\n    def {m}(self):\n        return self.{n}()",
                f"class {c}:\n    def {m}(self):\n        return {pick([f, d])}()",
                f"{f}().{m}().{n}()",
                f"{c}().{m}()",
            ]
        )

    return "\n".join(statement() for _ in range(7)) + "\n"


def typescript_file(pick):
    def statement():
        f, g, c, d = pick(FUNCTIONS), pick(FUNCTIONS), pick(CLASSES), pick(CLASSES)
        m, n, module = pick(METHODS), pick(METHODS), pick(MODULES)
        return pick(
            [
                f"export * from './{module}'",
                f"export {{ {f} as {g} }} from './{module}'",
                f"export {{ default as {f} }} from './{module}.js'",
                f"import {{ {c} as {d}, {f} }} from './{module}'",
                f"import {f} from './{module}'",
                f"export default {f}",
                f"export function {f}() {{ return {pick([g, 'new ' + c])}() }}",
                f"export class {c} extends {d} {{\n  {m}() {{ return this.{n}() }}\n}}",
                f"{f}().{m}().{n}()",
            ]
        )

    return ";\n".join(statement() for _ in range(7)) + ";\n"


def go_file(pick):
    def declaration():
        f, g, c, d = pick(FUNCTIONS), pick(FUNCTIONS), pick(CLASSES), pick(CLASSES)
        m, n = pick(METHODS), pick(METHODS)
        return pick(
            [
                f"type {c} struct {{ *{d} }}",
                f"func {f}() {c} {{ return {g}().{m}() }}",
                f"func (x {c}) {m}() {d} {{ return x.{n}().{m}() }}",
            ]
        )

    return "package shop\n" + "\n".join(declaration() for _ in range(3)) + "\n"


WRITERS = {"py": python_file, "ts": typescript_file, "go": go_file}


def edit(repo, chance, ending):
    path, other = (f"{module}.{ending}" for module in chance.sample(MODULES, 2))
    action = chance.choice(["write", "write", "delete", "rename", "revert"])
    if action == "revert":
        repo.git("read-tree", "--reset", "-u", chance.choice(repo.git("rev-list", "HEAD").split()))
    elif action == "write" or not (repo.path / path).exists():
        repo.write({path: WRITERS[ending](chance.choice)})
    elif action == "rename":
        (repo.path / path).replace(repo.path / other)
    else:
        repo.write({path: None})
    repo.commit()


def edges_by_callers(graph):
    found = set()
    for file in graph.codebase.files(graph.snapshot.sources()):
        for node in filter(is_listed, file.nodes()):
            for use in graph.callers(graph.present.symbol(node), limit=None).callers:
                if use.kind == "call" and use.via is None:
                    found.add((use.path, use.line, file.path, node.definition.line))
    return found


def edges_in_shuffled_order(graph, chance):
    files = graph.codebase.files(graph.snapshot.sources())
    everything = [(file, index) for file in files for index in file.sites()]
    chance.shuffle(everything)
    return {(file.path, index): repr(sites.resolve(file, index)) for file, index in everything}


def whole_impact(head):
    repository = head.repository
    with closing(Graph(repository, repository.revision("HEAD~"), head.config)) as base:
        return analyse(base, head, repository.diff(base.revision, head.revision), use_index=True)


@pytest.mark.parametrize("ending", WRITERS)
@pytest.mark.parametrize("seed", range(3))
def test_an_updated_graph_equals_a_fresh_one_and_callers_agree(seed, ending, tmp_path, monkeypatch):
    chance = random.Random(seed)
    files = {f"{module}.{ending}": WRITERS[ending](chance.choice) for module in MODULES}
    repo = make_repo(tmp_path / "repo", files)

    def ask(cache, question):
        monkeypatch.setenv("REVGRAPH_CACHE_HOME", str(tmp_path / cache))
        with open_graph(str(repo.path), "HEAD", Config.load()) as graph:
            return question(graph)

    seen = 0
    for step in range(6):
        edit(repo, chance, ending)
        by_callers = ask("kept", edges_by_callers)
        exported = ask("kept", lambda graph: list(call_edges(graph)))
        assert exported == ask(f"fresh{step}", lambda graph: list(call_edges(graph)))
        assert by_callers == {(e.path, e.line, e.def_path, e.def_line) for e in exported}
        shuffled = [ask("kept", lambda g: edges_in_shuffled_order(g, chance)) for _ in range(2)]
        assert shuffled[0] == shuffled[1]
        seen += len(exported)
    assert seen > 10
    impact = ask("kept", whole_impact)
    assert impact.complete
    assert impact == ask("fresh", whole_impact)
