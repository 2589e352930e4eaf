"""What is not known never prints as none: mentions, unanalysed files, and what was not read."""

from contextlib import closing

import msgspec
import pytest

from revgraph.agent.tools.toolbox import Toolbox
from revgraph.graph.graph import Graph
from revgraph.indexer.base.config import Config
from revgraph.indexer.git.address import parse_url
from revgraph.indexer.git.repository import Repository
from revgraph.review.forge.registry import open_forge
from revgraph.review.publish.summary import summary
from revgraph.review.publish.text import FindingGroups, Permalinks
from revgraph.review.report import Review
from support.repos import make_repo
from support.reviews import report, review_with

HELPERS = """\
def price_tag(item): ...
def lonely(): ...
def total(): ...
class Base: ...
"""
FILES = {
    ".revgraph/config.yaml": "index: {exclude: [old/]}\n",
    "shop/helpers.py": HELPERS,
    "shop/views.py": """\
from shop.helpers import price_tag
def show(item):
    "Comments and docstrings are no mentions."  # price_tag lonely
    return f"{price_tag(item)}"
def hook(module):
    '''lonely'''
    return getattr(module, "price_tag")
""",
    "shop/broken.py": "def fine(): ...\ndef f(a price_tag): ...\n",
    "old/legacy.py": "price_tag(1)\n",
    "templates/cart.html": "<h1>The total price</h1>\n{{ price_tag(item) }} price_tags\n",
    "templates/sum.html": "\n<b>{{ total }}</b>\n",
    "jobs.yaml": "task: shop.helpers.price_tag\n",
    "plugin.lua": "helpers.price_tag(1)\nfunction only_in_lua() end\nclass Mine : Base\n",
    "report.sql": "\ufeffSELECT price_tag FROM items;\r\n".encode("utf-16-le"),
    "web/page.js": "python.price_tag(1);\n",
    "docs/guide.md": "Call `price_tag`.\n",
    "locale/de.po": 'msgid "price_tag lonely"\n',
    "blob.raw": b"\0 price_tag lonely ",
}


@pytest.fixture
def repo(tmp_path):
    return make_repo(tmp_path / "shop", FILES)


def ask(revgraph, repo, *words):
    return revgraph(*words, "--format", "json", cwd=repo.path).json


def places(entries):
    return [f"{each['path']}:{each['line']}" for each in entries]


def add_submodule(repo, commit="1" * 40):
    (repo.path / "libs/core").mkdir(parents=True, exist_ok=True)
    repo.git("update-index", "--add", "--cacheinfo", f"160000,{commit},libs/core")
    repo.git("commit", "-qm", "Pin the core")


def test_mentions_are_the_same_with_and_without_an_index(repo, revgraph):
    answer = ask(revgraph, repo, "callers", "price_tag")
    assert places(answer["callers"]) == ["shop/views.py:4"]
    found = {f"{each['path']}:{each['line']}": each["reason"] for each in answer["mentions"]}
    assert list(found.items()) == [
        ("jobs.yaml:1", "in configuration"),
        ("plugin.lua:1", "in a file that has only a basic graph"),
        ("old/legacy.py:1", "in a file that index.exclude leaves out"),
        ("templates/cart.html:2", "in a template"),
        ("web/page.js:1", "in another language"),
        ("report.sql:1", "in a file that has no graph"),
        ("shop/broken.py:2", "in a partly parsed file"),
        ("shop/views.py:7", "in a string"),
        ("docs/guide.md:1", "in a document"),
    ]
    assert answer["mentions"][0]["text"] == "task: shop.helpers.price_tag"
    revgraph("index", cwd=repo.path)
    assert ask(revgraph, repo, "callers", "price_tag") == answer

    repo.commit({"jobs.yaml": "task: shop.helpers.lonely\n"})
    for _ in ("with the old index", "with a new one"):
        assert places(ask(revgraph, repo, "callers", "lonely")["mentions"]) == ["jobs.yaml:1"]
        assert ask(revgraph, repo, "callers", "price_tag")["mentions"] == answer["mentions"][1:]
        revgraph("index", cwd=repo.path)


def test_no_is_said_only_when_nothing_is_left_open(repo, revgraph, monkeypatch):
    repo.write({".venv/pyvenv.cfg": "", ".venv/lib/a.py": "", "notes.txt~": ""})
    assert ": no callers found" in revgraph("callers", "lonely", cwd=repo.path).stdout
    text = revgraph("callers", "total", cwd=repo.path).stdout
    assert ": no resolved use, 2 mentions" in text
    assert text.index("sum.html:2 (in a template): <b>{{ total }}</b>") < text.index("cart.html:1")
    assert "sum.html:2" in revgraph("callers", "total", "--possible", cwd=repo.path).stdout

    repo.git("clean", "-fdq")
    monkeypatch.setattr("revgraph.graph.store.texts.LARGEST_TEXT", 100)
    repo.commit({"dump.sql": "lonely " * 20})
    add_submodule(repo)
    answer = ask(revgraph, repo, "callers", "lonely")
    assert [each["path"] for each in answer["unread"]] == ["libs/core", "dump.sql"]
    for words in ("callers", "lonely"), ("tests", "lonely"), ("path", "show", "lonely"):
        text = revgraph(*words, cwd=repo.path).stdout
        assert "Not read: libs/core (a submodule)." in text
        assert "no callers found" not in text
    status = ask(revgraph, repo, "status")
    assert (status["no_graph"][".sql"], status["submodules"]) == (2, ["libs/core"])
    assert status["languages"]["templates"] == 2
    assert ".sql 2" in revgraph("status", cwd=repo.path).stdout


def test_a_common_name_is_capped_and_says_so(repo, revgraph):
    repo.commit({f"docs/{n}.md": f"The total is {n}.\n" for n in range(120)})
    answer = ask(revgraph, repo, "callers", "total", "--limit", "2")
    assert places(answer["mentions"]) == ["templates/sum.html:2", "templates/cart.html:1"]
    assert (answer["mentions_total"], answer["more_mentions"]) == (100, True)
    text = revgraph("callers", "total", cwd=repo.path).stdout
    assert "at least 100 mentions" in text
    assert len(text.splitlines()) < 20
    whole = ask(revgraph, repo, "callers", "total", "--limit", "0")
    assert (len(whole["mentions"]), whole["more_mentions"]) == (122, False)


def test_other_queries_say_what_they_could_not_see(repo, revgraph):
    made = "from shop.helpers import Base\nclass Made(mixed(Base)): ...\nfrom . import *\n"
    repo.commit({"shop/made.py": made, "web/Button.js": "export class Button {}"})
    repo.commit({"web/app.js": "import x from './absent';\nimport { Button } from './Button';\n"})

    def said(*words):
        run = revgraph(*words, cwd=repo.path)
        return run.stdout + run.stderr

    assert "plugin.lua:2" in said("find", "only_in_lua")
    below = said("implementations", "Base")
    assert all(part in below for part in ("no resolved impl", "plugin.lua:3", "shop/made.py:2"))
    assert "no implementations found" in said("implementations", "Made")
    assert "templates/sum.html:2" in said("tests", "total")
    assert "templates/sum.html:2" in said("path", "show", "total")
    assert "no resolved dependency" in said("dependencies", "plugin.lua")
    assert "./absent" in said("dependencies", "web/app.js")
    assert "mention" not in said("callers", "Button")


@pytest.mark.parametrize(
    ("manifest", "text", "files"),
    [
        ("tsconfig.json", "{", {"a.ts": "export function f() {}", "b.ts": "import {f} from '@/a'"}),
        ("Cargo.toml", "[package", {"src/lib.rs": "pub fn f() {}\nfn g() { crate::f() }"}),
        (
            "go.mod",
            "<<<<<<< HEAD\n",
            {"a/a.go": "package a\nfunc f() {}", "b.go": 'package b\nimport "m/a"\nvar _ = a.f()'},
        ),
    ],
)
def test_a_manifest_that_cannot_be_read_is_named(tmp_path, revgraph, manifest, text, files):
    repo = make_repo(tmp_path / "project", files | {manifest: text, "x.py": "def alone(): ..."})
    assert f"Not read: {manifest} (" in revgraph("callers", "f", cwd=repo.path).stdout
    assert not ask(revgraph, repo, "callers", "alone")["unread"]
    repo.write({next(iter(files)): None})
    shown = revgraph("impact", cwd=repo.path).stdout
    assert f"Not read: {manifest} (" in shown
    assert "no broken use" not in shown


def test_files_that_no_check_understands_are_unanalysed(repo, revgraph):
    inert = {"README": "a", "docs/a.html": "a", "logo.png": b"\0", "locale/de.po": "", "a.txt": "a"}
    repo.commit(inert | {"shop/helpers.py": HELPERS + "def new(): ...\n"})
    assert "no broken use" in revgraph("impact", "--commit", "HEAD", cwd=repo.path).stdout

    changed = ["old/legacy.py", "shop/views.py", "api.proto", "requirements.txt", "templates/a.txt"]
    repo.commit(dict.fromkeys(changed, "))(\n") | {"jobs.yaml": None})
    add_submodule(repo)
    answer = ask(revgraph, repo, "impact", "--base", "HEAD~2")
    found = [each["path"] for each in answer["unanalysed"]]
    assert (found[:2], set(found)) == (changed[:2], {*changed, "jobs.yaml", "libs/core"})
    for command in ("impact",), ("review", "--provider", "none"):
        text = revgraph(*command, "--base", "HEAD~2", cwd=repo.path).stdout
        assert "api.proto" in text
        assert "no broken use" not in text


def test_a_name_left_in_text_is_unconfirmed_everywhere(repo, revgraph, monkeypatch):
    repo.git("switch", "-qc", "feature")
    repo.commit({"shop/helpers.py": HELPERS.replace("total", "grand_total")})
    [use] = ask(revgraph, repo, "impact")["unconfirmed"]
    assert (use["path"], use["line"], use["symbol"]) == ("templates/sum.html", 2, "total")
    assert use["reason"] == "`total` was renamed, and its name still stands in a template."
    text = revgraph("impact", cwd=repo.path).stdout
    assert text.index("templates/sum.html:2") < text.index("Changed symbols")
    assert "no broken use" not in text

    review = ask(revgraph, repo, "review", "--provider", "none")
    assert review["unconfirmed"] == [use]
    monkeypatch.setenv("GITEA_SERVER_URL", "http://127.0.0.1:9")
    links = Permalinks(open_forge(parse_url("http://127.0.0.1:9/acme/shop")), "shop", "b", "a")
    no_findings = FindingGroups([], [], [], [], [], 0)
    posted = summary(msgspec.convert(review, Review), no_findings, links, 60_000)
    assert posted.startswith("## Graph-only review: 1 use unconfirmed")
    assert "templates/sum.html:2" in posted
    for output in ("text", "markdown", "sarif"):
        text = revgraph("review", "--provider=none", f"--format={output}", cwd=repo.path).stdout
        assert "templates/sum.html:2" in text
        assert output == "sarif" or "Graph-only review: 1 use unconfirmed" in text
    run, requests = review_with(
        revgraph, repo, lambda _: report(files=["shop/helpers.py"]), output="text"
    )
    assert "templates/sum.html:2: <b>{{ total }}</b>" in requests[0].prompt
    assert "1 use unconfirmed by the graph" in run.stdout

    with Repository.open(str(repo.path)) as opened:
        base, head = (Graph(opened, opened.revision(ref), Config()) for ref in ("main", "HEAD"))
        with closing(base), closing(head):
            tools = Toolbox(head, base)
            assert "templates/sum.html:2" in tools.call("impact", {}).text
            assert "jobs.yaml:1" in tools.call("callers", {"symbol": "price_tag"}).text


@pytest.mark.parametrize(
    ("edit", "expected"),
    [
        ({"shop/helpers.py": HELPERS.replace("total()", "total(net)")}, ["templates/sum.html:2"]),
        ({"shop/helpers.py": HELPERS.replace("total()", "total(net=0)")}, []),
        (  # Only a mention that names the old home is left behind by a move.
            {"shop/helpers.py": HELPERS.split("\n", 1)[1], "shop/tags.py": HELPERS.split("\n")[0]},
            ["jobs.yaml:1", "plugin.lua:1"],
        ),
    ],
)
def test_which_edits_leave_a_mention_in_doubt(repo, revgraph, edit, expected):
    repo.commit(edit)
    found = ask(revgraph, repo, "impact", "--commit", "HEAD")["unconfirmed"]
    assert [place for place in places(found) if not place.startswith("shop/")] == expected


def test_a_possible_use_never_stands_above_no_broken_use(tmp_path, revgraph):
    box = "class Box:\n    def get(self): ...\n    def put(self): ...\n"
    repo = make_repo(tmp_path / "site", {"box.py": box, "run.py": "def run(a): a.get()\n"})
    repo.write({"box.py": box.replace("def get(self): ...", "pass")})
    text = revgraph("impact", cwd=repo.path).stdout
    assert "Not checked: 1 possible use" in text and "no broken use" not in text


def test_a_long_list_of_unconfirmed_uses_is_cut_in_text(tmp_path, revgraph):
    files = {"tax.py": "def tax_rate(): ...\n", "page.html": "{{ tax_rate() }}\n" * 40}
    repo = make_repo(tmp_path / "site", files)
    repo.write({"tax.py": "\n"})
    text = revgraph("impact", cwd=repo.path).stdout
    assert text.count("page.html:") == 2 and "and 38 more" in text


def test_what_the_resolver_does_not_follow_is_no_ground_for_a_no(tmp_path, revgraph):
    tax = "export function rate() {}\nexport function debounce() {}\n"
    posts = "class Posts:\n    def recent_ones(self): ...\n    def __add__(self, other): ...\n"
    files = {
        "src/util/tax.js": tax,
        "src/app.js": 'import { rate } from "@shop/util/tax"\nimport { debounce } from "lodash"\n'
        "debounce(rate())\n",
        "posts.py": posts,
        "views.py": "from orm import Model\nclass Post(Model): ...\nPost.objects.recent_ones()\n",
    }
    repo = make_repo(tmp_path / "site", files)

    def open_uses(name):
        answer = ask(revgraph, repo, "callers", name)
        return places(answer["callers"] + answer["possible"] + answer["mentions"])

    assert sorted(open_uses("rate")) == ["src/app.js:1", "src/app.js:3"]
    assert open_uses("debounce") == []
    assert open_uses("recent_ones") == ["views.py:3"]
    assert "no resolved use" in revgraph("callers", "__add__", cwd=repo.path).stdout
    repo.write({"src/util/tax.js": "", "posts.py": "class Posts: ...\n"})
    found = ask(revgraph, repo, "impact")["unconfirmed"]
    assert {each["symbol"] for each in found} == {"rate", "Posts.recent_ones", "Posts.__add__"}
