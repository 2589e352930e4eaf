import asyncio
import shlex
import sys
from contextlib import asynccontextmanager, closing, nullcontext

import pytest

from revgraph.cli.app import App
from revgraph.cli.tui.explorer.screen import ExplorerApp
from revgraph.graph.browsing import Browser
from revgraph.indexer.git.repository import Repository
from support.repos import make_repo
from support.shop import SHOP

MARKUP = "[bold]odd[/] \x1b[2J.py"


@pytest.fixture
def shop(tmp_path):
    many = "from shop.tax import spare\n" + "".join(f"def u{n}(): spare()\n" for n in range(12))
    odd = "def odd():\n    return '[red]x[/] \x1b[2J'\n"
    return make_repo(tmp_path / "shop", SHOP | {"many.py": many, MARKUP: odd})


class User:
    def __init__(self, pilot):
        self.app, self.press = pilot.app, pilot.press

    def screen(self):
        return "\n".join(strip.text for strip in self.app.screen._compositor.render_strips())

    async def sees(self, *texts):
        for _ in range(1500):
            if all(text in self.screen() for text in texts):
                return
            await asyncio.sleep(0.02)
        pytest.fail(f"{texts} never showed:\n{self.screen()}")


@asynccontextmanager
async def exploring(repo, symbol=None, ref=None, size=(120, 30)):
    with (
        Repository.open(str(repo.path)) as repository,
        closing(Browser(repository, ref, App().config)) as browser,
    ):
        start = browser.graph.find(symbol).symbols if symbol else None
        async with ExplorerApp(browser, start).run_test(size=size) as pilot:
            yield User(pilot)


@pytest.mark.parametrize("size", [(80, 24), (140, 40)])
def test_search_walk_and_go_back_in_a_repository_never_indexed(shop, size):
    async def session():
        async with exploring(shop, size=size) as user:
            await user.sees(" symbols ")
            await user.press(*"rte")
            await user.sees("rate function shop/tax.py:1", "1▶ def rate(country):")
            await user.press("enter")
            await user.sees("Callers 2", "Implementations none found")
            await user.press("c", "down", "right")
            await user.sees("Cart.dump cart.py:11", "8▶ ", "1 possible")
            await user.press("enter")
            await user.sees("rate → total", "Implementations 1", "GiftCart.total")
            await user.press("b")
            await user.sees("Callers 2", "8▶ ")
            await user.press("f")
            await user.sees("rate → total")
            await user.press("slash", *"dump", "escape")
            await user.sees("rate → total")
            await user.press("question_mark")
            await user.sees("Back and forward")
            await user.press("escape", "q")
        assert user.app.return_code == 0

    asyncio.run(session())


def test_a_name_with_several_definitions_offers_them(shop):
    async def session():
        async with exploring(shop, "total") as user:
            await user.sees("Cart.total", "GiftCart.total", "Report.total")
            await user.press("down", "down", "enter")
            await user.sees("Report.total method", "Callers none resolved", "1 possible")

    asyncio.run(session())


def test_a_long_list_opens_further(shop):
    async def session():
        async with exploring(shop, "spare") as user:
            await user.sees("Callers 12", "4 more")
            await user.press("d", "up", "enter")
            await user.sees("u11 many.py:13", "10▶ ")

    asyncio.run(session())


def test_text_from_the_repository_is_not_markup(shop):
    async def session():
        async with exploring(shop, "odd") as user:
            await user.sees(r"─ [bold]odd[/] \x1b[2J.py:1", r"'[red]x[/] \x1b[2J'")
            assert "\x1b" not in user.screen()

    asyncio.run(session())


def test_callers_in_a_linked_repository_open_there(tmp_path, revgraph):
    library = {"pyproject.toml": '[project]\nname = "lib"\n', "lib.py": "def rate(): ...\n"}
    user_files = {
        "pyproject.toml": '[project]\nname = "app"\ndependencies = ["lib"]\n',
        "app.py": "from lib import rate\ndef pay(): rate()\ndef main(): pay()\n",
    }
    lib = make_repo(tmp_path / "lib", library)
    revgraph("index", lib.path, make_repo(tmp_path / "app", user_files).path)

    async def session():
        async with exploring(lib, "rate") as user:
            await user.sees("pay [app] app.py:2")
            await user.press("c", "down", "right")
            await user.sees("main [app] app.py:3", "2▶ def pay(): rate()")

    asyncio.run(session())


@pytest.mark.parametrize("ref", [None, "HEAD"])
def test_the_editor_gets_the_line_and_its_edits_show(shop, monkeypatch, tmp_path, ref):
    shop.write({"shop/tax.py": SHOP["shop/tax.py"] + "# uncommitted\n"})
    told = tmp_path / "told"
    script = (
        "import sys, os, pathlib; file = pathlib.Path(sys.argv[2]); text = file.read_text();"
        f"pathlib.Path({str(told)!r}).write_text(sys.argv[1] + ' ' + str(file));"
        "file.stat().st_mode & 0o200 and file.write_text('# new\\n' + text)"
    )
    monkeypatch.setenv("VISUAL", shlex.join([sys.executable, "-c", script]))
    monkeypatch.setattr(ExplorerApp, "suspend", lambda app: nullcontext())

    async def session():
        async with exploring(shop, "spare", ref) as user:
            await user.sees("5▶ def spare", "Callers 12")
            await user.press("e")
            await user.sees("5▶ def spare" if ref else "6▶ def spare")
            while not told.exists():
                await asyncio.sleep(0.02)

    asyncio.run(asyncio.wait_for(session(), 60))
    line, file = told.read_text().split(" ", 1)
    assert line == "+5"
    assert (file == str(shop.path / "shop/tax.py")) == (ref is None)


def test_a_pipe_gets_a_usage_error(revgraph, shop):
    run = revgraph("explore", cwd=shop.path)
    assert run.exit_code == 2 and "needs a terminal" in run.stderr


@pytest.mark.parametrize(
    ("typed", "first"),
    [
        ("total", ["Cart.total", "Report.total", "GiftCart.total"]),
        ("RATE", ["rate", "test_rate"]),
        ("gctot", ["GiftCart.total"]),
        ("Cart::dump", ["Cart.dump"]),
        ("report:tot", ["Report.total"]),
        ("sapre", ["spare"]),
        ("[(\\^", []),
    ],
)
def test_search_ranks_the_likeliest_first(shop, typed, first):
    with (
        Repository.open(str(shop.path)) as repository,
        closing(Browser(repository, None, App().config)) as browser,
    ):
        list(browser.load())
        found = [symbol.symbol for symbol in browser.finder.matches(typed, 10)]
    assert found[: len(first) or None] == first


def test_a_question_the_overview_and_unused_code_lead_to_symbols(tmp_path):
    code = "class Till: ...\ndef settle():\n    return Till(), 'money back'\ndef _left(): ...\n"
    repo = make_repo(tmp_path / "till", {"till.py": code, "run.py": "import till\ntill.Till()\n"})

    async def session():
        async with exploring(repo) as user:
            await user.press("f2")
            await user.sees("Central definitions and entry points: 1", "Till class")
            await user.press("f3")
            await user.sees("Unused definitions: 2", "_left function")
            await user.press(*"money b", *"ack", "enter")
            await user.sees("settle function", "Dependencies 1")

    asyncio.run(session())
