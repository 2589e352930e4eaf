import sys

import pytest

from revgraph.graph import spread
from support.fixtures import project

FILES = {f"m{n}.py": f"from m{n + 1} import f{n + 1}\ndef f{n}(): f{n + 1}()\n" for n in range(70)}


@pytest.mark.parametrize("helper", ["works", "fails"])
def test_helpers_give_the_edges_that_one_process_gives(helper, monkeypatch):
    with project(FILES) as graph:
        alone = list(graph.call_edges())
    monkeypatch.setattr(spread, "FILES_WORTH_A_HELPER", 10)
    monkeypatch.setattr(spread, "cores", lambda: 2)
    if helper == "fails":
        monkeypatch.setattr(spread, "HELPER_COMMAND", [sys.executable, "-c", "exit(1)"])
    with project(FILES) as graph:
        assert list(graph.call_edges()) == alone
        asked_here = sum(file is not None for file in graph.codebase._files.values())
    assert len(alone) == 69
    assert (asked_here < len(FILES)) == (helper == "works")
