import os
import random
import re
import shutil
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest

from revgraph.agent.tools.diff_text import diff_page
from revgraph.agent.tools.page import fit
from revgraph.agent.tools.toolbox import Toolbox
from revgraph.agent.tools.view import View
from revgraph.graph.graph import Graph
from revgraph.indexer.base.config import Config
from revgraph.indexer.git.repository import Repository
from support.repos import make_repo
from support.shop import SHOP

TOKEN = "ghp_" + "a1B2" * 9
KEY_LINE = "a1B2c3D4" * 8
KEY = (
    "-----BEGIN PRIVATE " + "KEY-----\n" + f"{KEY_LINE}\n" * 12 + "{}\n-----END PRIVATE KEY-----\n"
)
LONG = "".join(f"row_{n} = 'é{'x' * 90}'\n" for n in range(1, 1001))


@pytest.fixture(scope="module")
def graphs(tmp_path_factory):
    repo = make_repo(tmp_path_factory.mktemp("tools") / "shop")
    (repo.path / "link").symlink_to(repo.path / ".git/config")
    extras = {
        "old.txt": "a\nb\nc\nd\ne\nf\n",
        "gone.txt": "gone\n",
        "key.pem": KEY.format(KEY_LINE),
        "settings.py": f"TOKEN = '{TOKEN}'\n",
        "logo.png": b"\x89PNG\0",
        "bundle.txt": f"short\n{'needle ' * 1000}\n",
        "odd\nname.txt": "\ufeffone\r\ntwo\x0cstill two\r\n",
        "app/[id]/page.txt": "needle\n",
    }
    repo.commit(SHOP | extras, f"Start the shop\n\nThe first token was {TOKEN}.")
    change = {
        "shop/tax.py": SHOP["shop/tax.py"].replace("0.2", "0.19"),
        "key.pem": KEY.format(KEY_LINE[::-1]),
        "long.txt": LONG,
        "gone.txt": None,
        "old.txt": None,
        "new.txt": "a\nb\nc\nd\ne\nF\n",
    }
    repo.commit(change, "Lower the rate\r\n\r\nBy law.\r\nCo-authored-by: A <a@b>\r\nSoon.")
    repo.write({"shop/tax.py": "edited on disk\n"})
    with Repository.open(str(repo.path)) as repository:
        yield [Graph(repository, repository.revision(r), Config()) for r in ("HEAD", "HEAD~1")]


@pytest.fixture
def tools(graphs):
    return Toolbox(*graphs)


def ask(tools, name, cap=None, **arguments):
    result = tools.call(name, arguments, cap)
    assert not result.is_error, result.text
    return result.text


def reads(tools):
    return [read[1:] for read in tools.ledger.reads]


def test_levels_choose_the_tools(graphs):
    def names(*graphs, **options):
        return [tool.name for tool in Toolbox(*graphs, **options).specs]

    files = ["read_file", "grep", "list_dir", "find_files", "get_diff", "git_log"]
    assert names(*graphs, level="none") == []
    assert names(*graphs, level="files") == files
    assert {*files, "find_symbol", "outline", "callers", "dependencies"} < set(names(*graphs))
    assert "get_diff" not in names(graphs[0])
    assert Toolbox(*graphs, level="files").call("read_file", {"symbol": "rate"}).is_error


def test_a_read_comes_from_the_pinned_tree_of_its_side(tools):
    assert "2|     return 0.19" in ask(tools, "read_file", path="shop/tax.py", end_line=2)
    assert "return 0.2" in ask(tools, "read_file", path="shop/tax.py", start_line=2, side="base")
    assert reads(tools) == [("head", "shop/tax.py", 1, 2), ("base", "shop/tax.py", 2, 6)]
    assert tools.fresh().ledger.reads == []


@pytest.mark.parametrize(
    "arguments",
    [
        {"path": "shop/cart.py", "start_line": 7, "end_line": 8},
        {"path": "./shop/cart.py", "start_line": "7", "end_line": 8.0, "symbol": None, "repo": ""},
        {"file_path": "/shop/cart.py", "startLine": 7, "end": "8", "side": "HEAD", "repo": "shop"},
        {"path": "shop\\cart.py:7-8"},
        {"symbol": "Cart.total"},
        {"path": "shop/cart.py", "symbol": "Cart.total", "start_line": 0},
        '{"path": "shop/cart.py", "start_line": 7, "end_line": 8}',
    ],
)
def test_what_a_model_means_is_understood(tools, arguments):
    assert "7|     def total(self, country):" in tools.call("read_file", arguments).text
    assert reads(tools) == [("head", "shop/cart.py", 7, 8)]


@pytest.mark.parametrize(
    ("name", "arguments", "message"),
    [
        ("write_file", {}, "The tools: read_file, grep"),
        ("read_file", {}, "`path` is missing"),
        ("read_file", [1], "one JSON object"),
        ("read_file", {"path": "src/tax.py"}, "Nearest: shop/tax.py"),
        ("read_file", {"path": "shop/carts.py"}, "Nearest: shop/cart.py"),
        ("read_file", {"path": "gone.txt"}, "It exists in base"),
        ("read_file", {"path": "shop"}, "is a folder"),
        ("read_file", {"path": "logo.png"}, "binary"),
        ("read_file", {"path": "link"}, "no file or folder"),
        ("read_file", {"path": "../shop/shop/tax.py"}, "no file or folder"),
        ("read_file", {"path": ".git/config"}, "no file or folder"),
        ("read_file", {"path": "NOTES.md", "start_line": 9}, "has 1 line"),
        ("read_file", {"path": "NOTES.md", "start_line": "top"}, "must be of type integer"),
        ("read_file", {"path": "NOTES.md", "colour": "red"}, "It takes: path, start_line"),
        ("read_file", {"path": "NOTES.md", "repo": "acme/private"}, "Leave out `repo`"),
        ("grep", {"pattern": "rate("}, "not a valid regular expression"),
        ("grep", {"pattern": "rate", "path": "shoop"}, "Nearest: shop"),
        ("grep", {"pattern": "rate", "glob": "*.pyy"}, "nothing was searched"),
        ("get_diff", {"path": "NOTES.md"}, "is not changed"),
        ("git_log", {"path": "--all"}, "no file or folder"),
        ("callers", {"symbol": "total"}, "shop/cart.py:GiftCart.total"),
        ("callers", {"symbol": "raet"}, "shop/tax.py:rate"),
    ],
)
def test_a_bad_call_gets_an_error_that_helps(tools, name, arguments, message):
    result = tools.call(name, arguments)
    assert result.is_error
    assert message in result.text
    assert reads(tools) == []
    assert [(call.tool, call.error) for call in tools.ledger.calls] == [(name, True)]


@pytest.mark.parametrize("cap", [600, 5000, None])
@pytest.mark.parametrize(
    ("name", "arguments", "cursor"),
    [
        ("read_file", {"path": "long.txt"}, "start_line"),
        ("get_diff", {"path": "long.txt"}, "offset"),
        ("grep", {"pattern": "^row_", "limit": 500}, "offset"),
    ],
)
def test_the_ledger_holds_just_the_lines_left_after_a_cut(tools, name, arguments, cursor, cap):
    seen = []
    for _ in range(3):
        text = ask(tools, name, cap, **arguments)
        assert len(text.encode()) <= (cap or 40_000)
        seen += map(int, re.findall(r"row_(\d+) = 'éx{90}'$", text, re.M))
        assert reads(tools) == [("head", "long.txt", 1, seen[-1])]
        arguments = arguments | {cursor: re.search(rf"{cursor}=(\d+)", text)[1]}
    assert seen == list(range(1, len(seen) + 1))


def test_a_line_that_is_cut_is_not_read_until_it_is_asked_for_alone(tools):
    assert "[cut: " in ask(tools, "read_file", path="bundle.txt")
    assert "[cut: " in ask(tools, "grep", pattern="needle", path="bundle.txt")
    assert "[cut]" in ask(tools, "read_file", 600, path="bundle.txt", start_line=2)
    assert reads(tools) == [("head", "bundle.txt", 1, 1)]
    ask(tools, "read_file", path="bundle.txt", start_line=2, end_line=2)
    assert reads(tools) == [("head", "bundle.txt", 1, 2)]


def test_no_tool_shows_a_credential(tools):
    for name, arguments in [
        ("read_file", {"path": "settings.py"}),
        ("read_file", {"path": "key.pem", "start_line": 5, "end_line": 6}),
        ("grep", {"pattern": "TOKEN|PRIVATE", "context": 2}),
        ("get_diff", {"path": "key.pem"}),
        ("outline", {"path": "settings.py"}),
        ("find_symbol", {"symbol": "TOKEN"}),
        ("git_log", {}),
    ]:
        text = ask(tools, name, **arguments)
        assert "[REDACTED]" in text
        assert not re.search("a1B2|2B1a", text)


def test_grep_cannot_tell_one_credential_from_another(tmp_path, monkeypatch):
    places = [
        "token = 'ghp_{}'",
        "url = 'postgres://app:{}@db/shop'",
        "AUTHORIZATION: Bearer {}",
        "own = '{}'",
        KEY.replace(KEY_LINE, "{0}").replace("{}", "{0}"),
    ]
    answers = []
    for secret in ("a1B2" * 10, "c3D4" * 11):
        files = {f"{n}.txt": place.format(secret) for n, place in enumerate(places)}
        files["3.txt"] = places[3].format(own := f"{secret}.own")
        monkeypatch.setenv("GITEA_TOKEN", own)
        repo = make_repo(tmp_path / secret, files)
        with Repository.open(str(repo.path)) as repository:
            tools = Toolbox(Graph(repository, repository.revision(None), Config()))
            patterns = ("a1B2", "^(?!.*a1B2)", r"\w{44}", r"^url.*@db")
            answers.append([ask(tools, "grep", pattern=each, limit=3) for each in patterns])
    assert answers[0] == answers[1]
    assert answers[0][-1].endswith("1.txt:1: url = 'postgres://app:[REDACTED]@db/shop'")


def test_nor_can_fixed_text_where_git_has_no_perl_patterns(tmp_path, monkeypatch):
    repo = make_repo(tmp_path / "shop", {"settings.py": f"TOKEN = '{TOKEN}'\n"})
    refusal = "fatal: cannot use Perl-compatible regexes when not compiled with USE_LIBPCRE"
    (git := tmp_path / "git").write_text(
        f'#!/bin/sh\ncase " $* " in *" -P "*) echo {refusal} >&2; exit 128;; esac\n'
        f'exec {shutil.which("git")} "$@"\n'
    )
    git.chmod(0o700)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    with Repository.open(str(repo.path)) as repository:
        tools = Toolbox(Graph(repository, repository.revision(None), Config()))
        assert tools.call("grep", {"pattern": "TOKEN"}).is_error
        assert ask(tools, "grep", pattern="TOKEN", fixed=True).startswith("1 matching")
        assert ask(tools, "grep", pattern="ghp_a", fixed=True).startswith("0 matching")


def test_a_name_that_was_printed_can_be_read(tools):
    name = ask(tools, "find_files", pattern="odd").split("\n")[1]
    assert ask(tools, "read_file", path=name).split("\n")[1:] == ["1| one", "2| two\\x0cstill two"]


def test_grep_ranks_source_first_and_records_each_line(tools):
    text = ask(tools, "grep", pattern=r"rate\b", limit=4, glob="!cart.py")
    places = re.findall(r"^(\S+:\d+): ", text, re.M)
    assert places == ["shop/tax.py:1", *(f"tests/test_tax.py:{n}" for n in (1, 4, 5))]
    assert text.startswith("5 matching lines")
    assert text.endswith("1 more. Use offset=4.")
    assert tools.ledger.covers("shop", "head", "tests/test_tax.py", 4, 5)
    assert not tools.ledger.covers("shop", "head", "NOTES.md", 1, 1)
    assert "page.txt:1" in ask(tools, "grep", pattern="needle", path="app/[id]", glob="*.txt")


def test_files_are_listed_and_found(tools):
    root = ask(tools, "list_dir", path=".").split("\n")
    assert root[1:5] == ["app/ (1 file)", "shop/ (4 files)", "tests/ (1 file)", "NOTES.md"]
    for pattern, paths in [
        ("TAX", ["shop/tax.py", "tests/test_tax.py"]),
        ("shop/**/c*.py", ["shop/cart.py"]),
        ("*.{md,png}", ["NOTES.md", "logo.png"]),
        ("[id]", ["app/[id]/page.txt"]),
    ]:
        assert ask(tools, "find_files", pattern=pattern).split("\n")[1:] == paths
    assert reads(tools) == []


def test_the_diff_numbers_each_side_under_its_own_path(tools, graphs):
    assert "gone.txt (deleted, +0 -1)" in ask(tools, "get_diff")
    text = ask(tools, "get_diff", path="old.txt")
    assert (
        text == "=== new.txt (renamed from old.txt, +1 -1)\n@@\n 3| c\n 4| d\n 5| e\n-6| f\n+6| F"
    )
    assert reads(tools) == [("head", "new.txt", 3, 6), ("base", "old.txt", 3, 6)]
    head, base = graphs
    (diff,) = [d for d in head.repository.diff(base.revision, head.revision) if d.path == "new.txt"]
    assert fit(diff_page(diff, View(head), View(base, "base")), 10_000).text == text


def test_the_log_follows_a_path_and_a_side(tools):
    assert re.findall("Test: (.*)", ask(tools, "git_log", path="gone.txt")) == [
        "Lower the rate",
        "Start the shop",
    ]
    assert "Lower" not in ask(tools, "git_log", side="base")
    assert "rate\n  By law.\n  Soon.\nFor older commits, use offset=1" in ask(
        tools, "git_log", limit=1
    )


def test_of_several_namesakes_only_a_lone_one_in_a_changed_file_is_taken(graphs):
    def callers(*changed):
        tools = Toolbox(
            *graphs, diffs=[SimpleNamespace(path=path, old_path=path) for path in changed]
        )
        return tools.call("callers", {"symbol": "total"})

    said, found, *_ = callers("shop/report.py").text.split("\n")
    assert "3 definitions" in said and "Report.total at shop/report.py" in found
    assert callers("shop/cart.py").is_error and callers("shop/tax.py").is_error


def test_callers_show_and_record_their_lines(tools):
    assert ask(tools, "callers", symbol="./shop/tax.py:rate()").split("\n") == [
        "function rate at shop/tax.py:1: 2 uses",
        "shop/cart.py:8 Cart.total: return 10 * (1 + rate(country))",
        "tests/test_tax.py:5 test_rate: assert rate('de')",
        "1 mention in text that the graph does not resolve. List with possible=true.",
    ]
    assert reads(tools) == [("head", "shop/cart.py", 8, 8), ("head", "tests/test_tax.py", 5, 5)]
    assert "\n  shop/cart.py:11 Cart.dump" in ask(tools, "callers", symbol="rate", depth="2")
    assert "possible=true" in ask(tools, "callers", symbol="Cart.total")
    assert "shop/report.py:2" in ask(tools, "callers", symbol="Cart.total", possible="true")


def test_the_other_graph_tools_answer(tools):
    assert "\n  7-8: def total" in ask(tools, "outline", path="shop/cart.py")
    assert "shop/tax.py:5 function spare" in ask(tools, "find_symbol", symbol="spa*")
    assert "shop/tax.py:1 rate" in ask(tools, "dependencies", path="./shop/cart.py")
    assert "shop/cart.py:14 class GiftCart" in ask(tools, "implementations", symbol="Cart")


def test_any_arguments_give_a_result_from_any_thread(tools):
    chance = random.Random(1)
    values = [None, True, -1, 3, 10**30, 1.5, "", " ", "-x", "[", "\\", "!", "*", ":", "a\nb", "\0"]
    values += ["\udc80", "\ud800", "shop", "rate", "shop/tax.py", "shop/tax.py:0", ["a", "b"], {}]
    calls = []
    for tool in chance.choices(tools.specs, k=400):
        names = list(tool.parameters["properties"])
        calls.append(
            (tool.name, {n: chance.choice(values) for n in {names[0], chance.choice(names)}})
        )
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(lambda call: tools.call(*call), calls))
    assert all(result.text.encode() for result in results)
    assert {result.is_error for result in results} == {True, False}
    assert len(tools.ledger.calls) == len(calls)


def test_grep_shows_and_records_the_lines_around_a_match(tools):
    text = ask(tools, "grep", pattern="^def ", path="shop/tax.py", context=2)
    title, place, *rows = text.split("\n")
    assert (title, place) == ("2 matching lines in shop/tax.py", "--- shop/tax.py")
    assert [row[:2] for row in rows] == [
        f"{n}{'>' if 'def ' in row else '|'}" for n, row in enumerate(rows, 1)
    ]
    assert reads(tools) == [("head", "shop/tax.py", 1, 6)]


def test_a_change_of_line_ends_is_said(tmp_path):
    repo = make_repo(tmp_path / "notes", {"a.txt": b"one\ntwo\n", "b.txt": b"one\r\n"})
    repo.commit({"a.txt": b"one\r\ntwo\r\n", "b.txt": b"two\r\n"})
    with Repository.open(str(repo.path)) as repository:
        tools = Toolbox(*(Graph(repository, repository.revision(r), Config()) for r in ("@", "@~")))
        assert "line ends change from LF to CRLF" in ask(tools, "get_diff", path="a.txt")
        assert "line ends" not in ask(tools, "get_diff", path="b.txt")
