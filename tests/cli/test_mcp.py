import asyncio
import os
import shutil
import sys

import mcp

from revgraph.agent.tools.live import LiveTools
from revgraph.cli.app import App
from revgraph.indexer.base.errors import UserError
from support.repos import make_repo
from support.shop import SHOP

TOOLS = {"read_file", "grep", "list_dir", "find_files", "get_diff", "git_log", "find_symbol"}
TOOLS |= {"outline", "callers", "dependencies", "implementations", "tests_for", "similar", "impact"}


def server(folder):
    arguments = ["-c", "from revgraph.cli.start import main; main()", "mcp"]
    return mcp.Client(
        mcp.StdioServerParameters(
            command=sys.executable, args=arguments, cwd=folder, env=dict(os.environ)
        )
    )


def test_each_call_sees_the_working_tree_as_it_is(tmp_path):
    shop = make_repo(tmp_path / "shop", SHOP)
    shop.git("checkout", "-b", "topic")

    async def session():
        async with server(shop.path) as client:

            async def text(name, **arguments):
                result = await client.call_tool(name, arguments)
                assert not result.is_error, result.content
                return result.content[0].text

            assert {tool.name for tool in (await client.list_tools()).tools} >= TOOLS
            assert "no callers found" in await text("callers", symbol="spare")
            assert "touches no symbol" in await text("impact")
            shop.write({"new.py": "from shop.tax import spare\nspare()\n"})
            assert "new.py:2" in await text("callers", symbol="spare")
            shop.commit({"shop/tax.py": "def rate(country):\n    return 0.3\n"})
            assert "0.3" in await text("get_diff", path="shop/tax.py")
            assert "spare" in await text("impact")
            base = shop.git("rev-parse", "HEAD~1").strip()[:10]
            for tool in ("impact", "get_diff"):
                assert (await text(tool)).startswith(f"Change: main at {base} → ")
            assert "0.2" in await text("read_file", path="shop/tax.py", side="base")
            assert (await client.call_tool("callers", {"symbol": "spare"})).is_error

    asyncio.run(session())


def test_outside_a_repository_it_starts_and_each_call_says_why_it_fails(tmp_path):
    async def session():
        async with server(tmp_path) as client:
            result = await client.call_tool("list_dir")
            assert result.is_error and "git" in result.content[0].text

    asyncio.run(session())


def test_a_base_that_cannot_be_found_fails_only_the_calls_that_need_it(tmp_path):
    def change(repository):
        raise UserError("No base.")

    tools = LiveTools(str(make_repo(tmp_path / "shop", SHOP).path), App().config, change)
    assert tools.call("get_diff", {}) == ("No base.", True)
    assert "shop/cart.py:8" in tools.call("callers", {"symbol": "rate"}).text


def test_it_goes_on_after_the_cache_is_deleted(tmp_path, home):
    shop = make_repo(tmp_path / "shop", SHOP)
    tools = LiveTools(str(shop.path), App().config, None)
    for edit in ({}, {}, {"new.py": "from shop.tax import rate\nrate()\n"}, {}):
        shop.write(edit)
        assert "shop/cart.py:8" in tools.call("callers", {"symbol": "rate"}).text
        assert "NOTES.md:1" in tools.call("grep", {"pattern": "flat"}).text
        shutil.rmtree(home / "cache")
