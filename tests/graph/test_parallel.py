from contextlib import closing

import pytest

from revgraph.graph import parallel
from revgraph.graph.graph import Graph
from revgraph.graph.impact import analyse
from revgraph.graph.opening import open_graph
from revgraph.graph.parallel import call_edges
from revgraph.graph.queries import one_pass
from revgraph.indexer.base.config import Config
from support.changes import changes
from support.fixtures import project
from support.repos import make_repo

FILES = {f"m{n}.py": f"from m{n + 1} import f{n + 1}\ndef f{n}(): f{n + 1}()\n" for n in range(70)}


@pytest.mark.parametrize("child", ["works", "fails"])
def test_child_processes_give_the_edges_that_one_process_gives(child, monkeypatch):
    with project(FILES) as graph:
        alone = list(call_edges(graph))
    monkeypatch.setattr(parallel, "FILES_PER_PROCESS", 10)
    monkeypatch.setattr(parallel, "cores", lambda: 2)
    if child == "fails":
        monkeypatch.setattr(parallel, "CHILD_CODE", "exit(1)")
    with project(FILES) as graph:
        assert list(call_edges(graph)) == alone
        asked_here = sum(file is not None for file in graph.codebase._files.values())
    assert len(alone) == 69
    assert (asked_here < len(FILES)) == (child == "works")


def test_a_child_process_selects_the_tests_that_one_process_selects(monkeypatch):
    def ask(base, head, diffs, _):
        found = analyse(base, head, diffs, bounded=False, may_load=True)
        return [each.path for each in found.may_load], "selector" in vars(head)

    tests = {"test_a.py": "import importlib\ndef test_a(): importlib.import_module('m3')\n"}
    monkeypatch.setattr(parallel, "FILES_PER_PROCESS", 10)
    with changes(FILES | tests | {"test_b.py": "def test_b(): ...\n"}) as impact:
        for cores, is_selected_here in [(1, True), (2, False)]:
            monkeypatch.setattr(parallel, "cores", lambda cores=cores: cores)
            edit = f"def f3(): f4() => def f3(): f4({cores})"
            assert impact(edit, ask=ask) == (["test_a.py"], is_selected_here)


COMMON = {
    "a/b/core.py": "def log(): ...\nclass Base:\n    def run(self): ...\n",
    "sub.py": "from a.b.core import Base\nclass Sub(Base):\n    def run(self): ...\n",
    "again.py": "from a.b.core import log as note\nnote()\n",
    "far.py": "from again import note\nnote()\n",
    "vendored.py": "from outside.b.core import log\nlog()\n",
    "base.ts": "export class Base {}\n",
    "z/tsconfig.json": "{ broken",
    **{f"z/t{n}.ts": f"import {{ Base }} from '@/base'\nnew Base({n})\n" for n in range(2)},
    **{
        f"t{n}.ts": f"import {{ Base as B }} from './base'\n"
        f"class T{n} extends B {{ constructor() {{ super() }} }}\n"
        for n in range(40)
    },
    **{
        f"m{n}.py": f"from a.b.core import Base, log\ndef f{n}(a: Base, b):\n"
        "    log()\n    a.run()\n    b.run()\n    return log\n"
        for n in range(40)
    },
}


@pytest.mark.parametrize("processes", [1, 2])
def test_callers_of_a_very_common_name_are_the_same_though_its_files_are_released(
    processes, monkeypatch
):
    def callers(name):
        with closing(Graph(graph.repository, graph.revision, graph.config)) as fresh:
            return fresh.callers(name, limit=None)

    names = ("log", "Sub.run", "base.ts:Base")
    with project(COMMON) as graph:
        graph.snapshot.complete()
        kept = list(map(callers, names))
        monkeypatch.setattr(one_pass, "MANY_FILES", 20)
        monkeypatch.setattr(parallel, "FILES_PER_PROCESS", 10)
        monkeypatch.setattr(parallel, "cores", lambda: processes)
        assert list(map(callers, names)) == kept
        graph.callers("Sub.run", limit=1)
        assert "facts" not in vars(graph.codebase.file("m1.py"))
    log, run, base = kept
    assert (log.total, run.total, run.possible_total) == (82, 40, 40)
    assert {mention.path for mention in log.mentions} == {"vendored.py"}
    assert [unread.path for unread in base.unread] == ["z/tsconfig.json"]


def test_a_child_sees_a_linked_repository_at_the_commit_that_its_parent_does(
    tmp_path, revgraph, monkeypatch
):
    base = "class Base:\n    def run(self): ...\n"
    manifest = '[project]\nname = "lib"\n'
    library = make_repo(tmp_path / "lib", {"pyproject.toml": manifest, "lib.py": base})
    users = {f"m{n}.py": "from lib import Base\ndef f(a: Base): a.run()\n" for n in range(40)}
    sub = "from lib import Base\nclass Sub(Base):\n    def run(self): ...\n"
    app = make_repo(tmp_path / "app", {"requirements.txt": "lib\n", "sub.py": sub, **users})
    revgraph("index", library.path, app.path)
    with open_graph(str(app.path), "HEAD", Config.load()) as graph:
        before = graph.callers("Sub.run")
        library.commit({"lib.py": "def first(): ...\n" + base})
        revgraph("index", library.path)
        monkeypatch.setattr(one_pass, "MANY_FILES", 20)
        monkeypatch.setattr(parallel, "FILES_PER_PROCESS", 10)
        monkeypatch.setattr(parallel, "cores", lambda: 2)
        assert graph.callers("Sub.run") == before
    assert before.total == 40
