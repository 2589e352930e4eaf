import sys

import pytest

from revgraph.graph import parallel
from revgraph.graph.parallel import call_edges
from support.fixtures import project

FILES = {f"m{n}.py": f"from m{n + 1} import f{n + 1}\ndef f{n}(): f{n + 1}()\n" for n in range(70)}


@pytest.mark.parametrize("helper", ["works", "fails"])
def test_helpers_give_the_edges_that_one_process_gives(helper, monkeypatch):
    with project(FILES) as graph:
        alone = list(call_edges(graph))
    monkeypatch.setattr(parallel, "FILES_WORTH_A_HELPER", 10)
    monkeypatch.setattr(parallel, "cores", lambda: 2)
    if helper == "fails":
        monkeypatch.setattr(parallel, "HELPER_COMMAND", [sys.executable, "-c", "exit(1)"])
    with project(FILES) as graph:
        assert list(call_edges(graph)) == alone
        asked_here = sum(file is not None for file in graph.codebase._files.values())
    assert len(alone) == 69
    assert (asked_here < len(FILES)) == (helper == "works")
