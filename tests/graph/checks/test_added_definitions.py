from revgraph.graph.checks.comparison import Comparison
from support.changes import changes, check_table

OLD = "def rate():\n    return later()\n"
API = """\
from fastapi import APIRouter
router = APIRouter()
@router.get("/orders")
def orders(): ...
"""
CLIENT = 'import httpx\nhttpx.get("/orders")\n'
MOUNTING = """
def create():
    from fastapi import FastAPI
    FastAPI().include_router(router, prefix="/v2")
"""


def test_only_whole_definitions_under_new_names_leave_a_file_as_it_was():
    def only_adds(base, head, diffs, bounded):
        return Comparison(base, head, diffs).edits["tax.py"].only_adds_definitions

    rows = {
        OLD + "\n\ndef other():\n    return 1\n": True,
        "class Other:\n    size = 1\n" + OLD: True,
        OLD + "def rate():\n    return 1\n": False,
        OLD + "def later():\n    return 1\n": False,
        OLD + "    def inner(): ...\n": False,
        OLD + "def other(): ...\nother()\n": False,
        "@cached\n" + OLD: False,
        OLD.replace("later", "sooner") + "def other(): ...\n": False,
    }
    with changes({"tax.py": OLD}) as impact:
        assert {text: impact({"tax.py": text}, ask=only_adds) for text in rows} == rows


def test_a_new_function_that_mounts_a_router_still_moves_its_routes():
    check_table(
        {"api.py": API, "client.py": CLIENT},
        ({"api.py": API + "def other(): ...\n"}, ""),
        ({"api.py": API + MOUNTING}, "[computed-key] client.py:2"),
    )
