import pytest

from support.repos import make_repo

CODE = """\
class Store:
    def save(self): ...
class Disk(Store):
    def __init__(self): opened()
    def save(self): write()
def opened(): ...
def write(): ...
def unrelated(): ...
def keep(store: Store): store.save()
def detour(): keep(Store())
def main():
    detour()
    keep(Store())
def make(): Disk()
def outer():
    def inner(): write()
def register(): print(write)
def ping(): pong()
def pong(): ping()
class Draft:
    def save(self): ...
def guess(anything): anything.save()
"""
# Many callers or many callees make the search come from the other end.
CALLERS = "from shop import *\n" + "".join(
    f"def c{n}(): write(); opened(); Disk().save()\n" for n in range(9)
)
CALLEES = CODE.replace("def main():", "def main():\n    opened(); unrelated(); ping(); pong()")


@pytest.fixture(params=[{"shop.py": CODE, "callers.py": CALLERS}, {"shop.py": CALLEES}])
def ask(request, tmp_path, revgraph):
    repo = make_repo(tmp_path / "repo", request.param)
    return lambda *args: revgraph("path", *args, cwd=repo.path)


def test_the_shortest_routes(ask):
    expected = {
        ("main", "write"): ["main", "keep", "Disk.save", "write"],
        ("make", "opened"): ["make", "Disk.__init__", "opened"],
        ("Disk", "write"): ["Disk.save", "write"],
        ("outer", "write"): ["outer", "write"],
        ("outer", "inner"): ["outer", "outer.inner"],
        ("register", "write"): ["register", "write"],
    }
    for ends, names in expected.items():
        [route] = ask(*ends, "--format", "json").json["routes"]
        assert [route["start"]["symbol"], *[h["symbol"]["symbol"] for h in route["hops"]]] == names
    assert "via Store.save" in ask("main", "write").stdout
    assert "defined inside" in ask("outer", "inner").stdout


def test_no_route_is_said_and_cycles_end(ask):
    for ends in [("write", "main"), ("ping", "write"), ("guess", "write")]:
        assert "no chain found" in ask(*ends).stdout
    assert "two different symbols" in ask("main", "main").stderr


def test_a_search_that_stops_early_does_not_claim_there_is_none(ask, monkeypatch):
    monkeypatch.setattr("revgraph.graph.queries.call_paths._MOST_OPENED", 1)
    assert "cut short" in ask("main", "write").stdout
