from revgraph.graph.checks.comparison import Comparison
from revgraph.graph.checks.edited_keys import edited_keys
from support.changes import changes, check_table

SHOP = {
    "api.py": """\
from fastapi import APIRouter, FastAPI
from paths import ITEMS
app = FastAPI()
router = APIRouter()

def order_path():
    return "/orders"

def add_cart(path):
    app.add_api_route(path, total)

def set_up():
    add_cart("/cart")
    app.add_api_route(order_path(), total)
    app.add_api_route(ITEMS, total)

def mount():
    prefix = "/v1"
    app.include_router(
        router,
        prefix=prefix,
    )

@router.get("/users")
def users(): ...

def total(rows):
    return sum(rows)

def tax(amount):
    return abs(amount)
""",
    "paths.py": 'ITEMS = "/items"\nWANTED = "/items"\n',
    "client.py": """\
import httpx
from paths import WANTED
def load():
    url = "/orders"
    count = 1
    httpx.get(url)
    httpx.get("/cart")
    httpx.get(WANTED)
    httpx.get("/v1/users")
""",
}


def test_a_key_is_lost_by_an_edit_that_is_not_on_its_line():
    check_table(
        SHOP,
        ('return "/orders" => return "/sales"', "removed client.py:6; [written-key] client.py:4"),
        ('add_cart("/cart") => add_cart("/basket")', "removed client.py:7"),
        ('ITEMS = "/items" => ITEMS = "/goods"', "removed client.py:8; [written-key] paths.py:2"),
        ('prefix = "/v1" => prefix = "/v2"', "removed client.py:9"),
        ("        prefix=prefix,\n => ", "removed client.py:9"),
        ('url = "/orders" => url = "/sales"', "[unknown-provider] client.py:6"),
        ('WANTED = "/items" => WANTED = "/goods"', "[unknown-provider] client.py:8"),
    )


def test_keys_are_not_compared_where_an_edit_reaches_none():
    def compared(base, head, diffs, bounded):
        providing, consuming = edited_keys(Comparison(base, head, diffs))
        edits = [edit for each in (*providing.values(), *consuming.values()) for edit in each]
        return {edit.diff.path for edit in edits}

    with changes(SHOP) as impact:
        assert impact("abs(amount) => round(amount)", ask=compared) == set()
        assert impact("    count = 1 =>     count = 1\n    print(1)", ask=compared) == set()
        assert impact('url = "/orders" => url = "/sales"', ask=compared) == {"client.py"}
