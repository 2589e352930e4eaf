import os
import re

import pytest

from support.repos import make_repo
from support.shop import SHOP


@pytest.fixture
def shop(tmp_path):
    return make_repo(tmp_path / "shop", SHOP)


def test_callers_json_has_the_fixed_shape(revgraph, shop):
    answer = revgraph("callers", "Cart.total", "--format", "json", "--repo", shop.path).json
    assert (answer["schema_version"], answer["total"]) == (1, 1)
    assert answer["commit"] == shop.git("rev-parse", "HEAD")
    expected = {
        "repo": "shop",
        "path": "shop/cart.py",
        "line": 11,
        "symbol": "Cart.dump",
        "kind": "call",
        "confidence": "exact",
        "via": None,
        "text": 'return json.dumps(self.total("de"))',
    }
    assert answer["callers"][0].items() >= expected.items()
    assert [(use["path"], use["line"]) for use in answer["possible"]] == [("shop/report.py", 2)]


def test_possible_callers_are_counted_and_listed_on_request(revgraph, shop):
    counted = revgraph("callers", "Cart.total", cwd=shop.path).stdout
    assert "1 possible use" in counted
    assert "shop/report.py" not in counted
    listed = revgraph("callers", "Cart.total", "--possible", cwd=shop.path).stdout
    assert "shop/report.py:2 line (possible)" in listed


def test_no_callers_is_not_called_unused(revgraph, shop):
    run = revgraph("callers", "spare", cwd=shop.path)
    assert run.exit_code == 0
    assert "no callers found" in run.stdout
    assert "unused" not in run.stdout.lower()


def test_a_terminal_gets_a_tree(revgraph, shop, monkeypatch):
    monkeypatch.setattr("revgraph.cli.text.listings.is_terminal", lambda stream: True)
    assert revgraph("callers", "rate", "--depth", 2, cwd=shop.path).stdout.split("\n")[:7] == [
        "function rate at shop/tax.py:1: 2 uses",
        "├─ shop/cart.py:8 Cart.total",
        "│    return 10 * (1 + rate(country))",
        "│  └─ shop/cart.py:11 Cart.dump",
        '│       return json.dumps(self.total("de"))',
        "└─ tests/test_tax.py:5 test_rate",
        "     assert rate('de')",
    ]


def test_a_limit_says_what_it_hides(revgraph, shop):
    assert "1 of 2 listed" in revgraph("callers", "rate", "--limit", 1, cwd=shop.path).stdout
    assert "test_rate" in revgraph("callers", "rate", "--limit", 0, cwd=shop.path).stdout


def test_uncommitted_edits_count_unless_a_ref_is_given(revgraph, shop):
    shop.write({"new.py": "from shop.tax import spare\nspare()\n"})
    edited = revgraph("callers", "spare", cwd=shop.path).stdout
    assert "new.py:2" in edited
    assert "with uncommitted edits" in edited
    assert "new.py" not in revgraph("callers", "spare", "--ref", "HEAD", cwd=shop.path).stdout


@pytest.mark.parametrize(
    ("args", "line"),
    [
        (["outline", "../shop/cart.py"], "  7-8 method total"),
        (["outline", "shop/cart.py"], "  7-8 method total"),
        (["outline", "{root}/shop/cart.py"], "  7-8 method total"),
        (["callers", "../shop/tax.py:rate"], "shop/cart.py:8 Cart.total"),
        (["find", "./test_tax.py:5"], "tests/test_tax.py:4 function test_rate"),
        (["dependencies", "test_tax.py"], "shop/tax.py:1 rate (import"),
        (["dependencies", "Cart.dump", "--depth", "2"], "  shop/tax.py:1 rate (used on line 8)"),
        (
            ["implementations", "../shop/cart.py:Cart.total"],
            "shop/cart.py:15 method GiftCart.total",
        ),
        (["grep", "-i", "RATE", "."], "tests/test_tax.py:1: from shop.tax import rate"),
        (["grep", "-F", "rate(", "../shop/tax.py"], "shop/tax.py:1: def rate(country):"),
    ],
)
def test_paths_are_taken_from_the_current_folder_or_the_root(revgraph, shop, args, line):
    run = revgraph(*(arg.format(root=shop.path) for arg in args), cwd=shop.path / "tests")
    assert f"\n{line}" in f"\n{run.stdout}", run


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (["callers", "total"], "shop/cart.py:GiftCart.total"),
        (["find", "raet"], "shop/tax.py:rate"),
        (["outline", "shop/carts.py"], "shop/cart.py"),
        (["callers", "rate", "--ref", "absent"], "absent"),
        (["grep", "rate", "shoop"], "nothing was searched"),
        (["grep", "nowhere", "shop"], "No line matches"),
    ],
)
def test_what_is_absent_or_ambiguous_exits_with_one(revgraph, shop, args, message):
    run = revgraph(*args, cwd=shop.path)
    assert (run.exit_code, run.stdout) == (1, "")
    assert message in run.stderr


def test_grep_json_gives_the_total(revgraph, shop):
    answer = revgraph("grep", "rate", "--limit", 1, "--format", "json", cwd=shop.path).json
    assert answer["total"] == 7
    assert answer["matches"] == [{"path": "NOTES.md", "line": 1, "text": "The rate is flat."}]


def test_odd_paths_and_text_break_neither_table_nor_terminal(revgraph, shop):
    odd = os.fsdecode(b"a\tb\nc\\d\xff.py")
    shop.commit({odd: "from shop.tax import spare\nspare()  # \x1b[2J\n"})
    table = [row.split("\t") for row in revgraph("export", cwd=shop.path).stdout.splitlines()]
    assert table[0] == ["path", "line", "name", "def_path", "def_line", "confidence"]
    assert [r"a\tb\nc\\d\udcff.py", "2", "spare", "shop/tax.py", "5", "exact"] in table
    assert ["shop/cart.py", "8", "rate", "shop/tax.py", "1", "exact"] in table
    calls = revgraph("export", "--format", "json", cwd=shop.path).json["calls"]
    assert (len(calls), calls[0]["path"]) == (len(table) - 1, odd)
    answer = revgraph("callers", "spare", "--format", "json", cwd=shop.path).json
    assert answer["callers"][0]["path"] == odd
    assert r"spare()  # \x1b[2J" in revgraph("callers", "spare", cwd=shop.path).stdout


def test_colour_is_for_those_who_want_it(revgraph, shop, monkeypatch):
    plain = revgraph("find", "rate", cwd=shop.path).stdout
    monkeypatch.setenv("FORCE_COLOR", "1")
    coloured = revgraph("find", "rate", cwd=shop.path).stdout
    assert coloured != plain == re.sub("\x1b.*?m", "", coloured)
    monkeypatch.setenv("NO_COLOR", "1")
    assert revgraph("find", "rate", cwd=shop.path).stdout == plain
