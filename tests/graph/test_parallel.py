import pytest

from revgraph.graph import parallel
from revgraph.graph.parallel import call_edges
from support.fixtures import project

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
