"""`search`, `overview`, `unused` and the outline of a folder, in the terminal and as tools."""

from revgraph.agent.tools.live import LiveTools
from revgraph.cli.app import App
from support.repos import make_repo

STORE = {
    "pyproject.toml": '[project]\nname = "store"\n[project.scripts]\nstore = "store.web:run"\n',
    "store/models/order.py": "class Order: ...\ndef forgotten(): ...\n",
    "store/web/views.py": (
        "from flask import Flask\nfrom store.models.order import Order\napp = Flask(__name__)\n"
        "@app.get('/orders')\ndef list_orders(): return Order()\n"
    ),
    "store/jobs/mail.py": (
        "from celery import shared_task\nfrom store.models.order import Order\n"
        "@shared_task\ndef remind(): Order()\n"
    ),
    "tests/test_order.py": "def test_it(): ...\n",
    **{f"notes/{number}.md": f"Note {number}\n" for number in range(8)},
}


def test_a_newcomer_finds_the_way(tmp_path, revgraph):
    repo = make_repo(tmp_path / "store", STORE)

    def ask(*args, cwd=repo.path):
        return revgraph(*args, cwd=cwd).stdout

    overview = ask("overview")
    for text in ("store/web/ (1 file) → models/", "GET /orders", "remind", "store pyproject.toml"):
        assert text in overview
    assert "class Order at store/models/order.py:1, used in 2 files" in overview
    assert "tests/ (1 file)" in overview
    assert "store/web/views.py → store/models/" in ask("overview", "web", cwd=repo.path / "store")
    assert "store/models/order.py  Order, forgotten" in ask("outline", "store/models/")
    assert "function forgotten" in ask("unused")
    assert "Nothing was judged in notes" in ask("unused", "notes")
    assert "No unused definition in store/web" in ask("unused", "store/web")
    assert "There is no folder stor" in revgraph("unused", "stor", cwd=repo.path).stderr

    source = "  4 @app.get('/orders')\n  5 def list_orders(): return Order()\n"
    assert source in ask("find", "list_orders", "--source")
    assert "not listed are in store/web/views.py." in ask("callers", "Order", "--limit", "1")

    assert "list_orders serves GET /orders" in ask("search", "listing", "--orders")
    repo.write({"store/web/views.py": "def refund(): ...\n"})  # The stored counts are now stale.
    assert "Nothing found" in ask("search", "listing")
    found = revgraph("search", "refunds", "--format", "json", cwd=repo.path).json
    assert [each["symbol"]["name"] for each in found["results"]] == ["refund"]

    tools = LiveTools(str(repo.path), App().config, change=None)
    for name, arguments, text in [
        ("search", {"words": "reminding"}, "def remind()"),
        ("overview", {"folder": "store"}, "store/jobs/"),
        ("unused", {}, "forgotten"),
        ("outline", {"path": "store"}, "store/web/  1 file"),
    ]:
        assert text in tools.call(name, arguments).text


def test_a_repository_in_no_known_language(tmp_path, revgraph):
    repo = make_repo(tmp_path / "old", {"src/pay.cob": "COMPUTE GROSS-PAY = HOURS * RATE.\n"})
    assert "1: COMPUTE GROSS-PAY" in revgraph("search", "gross pay", cwd=repo.path).stdout
    assert "1 file (1 .cob)" in revgraph("overview", cwd=repo.path).stdout
    assert "Nothing was judged" in revgraph("unused", cwd=repo.path).stdout
