import pytest

from revgraph.graph.drawing.file_graph import build_file_graph
from revgraph.indexer.base.errors import UserError
from revgraph.indexer.base.events import ignore
from support.changes import changes
from support.fixtures import places, project, split
from support.frameworks import check_keys
from support.repos import make_repo

SERVER = """
    //- server/app.js
    import express from "express";
    import { total } from "./sums.js";
    const app = express();
    export function show(request) {}
    app.get("/orders/:id", show);
    app.post("/orders", (request, response) => {
      response.json(total());
    });
    //- server/sums.js
    export function total() { return 1; }
"""
CLIENT = """
    //- web/shop.js
    export const load = (id) => fetch(`/orders/${id}`);
    export const buy = () => fetch("/orders", { method: "POST" });
    //- web/shop.test.js
    import { buy } from "./shop.js";
    test("buys", () => buy());
"""
BOTH = SERVER.rstrip() + CLIENT


@pytest.fixture(scope="module")
def graph():
    with project(BOTH) as opened:
        yield opened


@pytest.mark.parametrize(
    "symbol", ["show", "GET /orders/{id}", "/orders/7", "get http://shop.example/orders/7?a=1"]
)
def test_a_route_is_named_by_its_handler_its_key_or_a_url(graph, symbol):
    assert "web/shop.js:1" in places(graph.callers(symbol).callers)


def test_a_url_that_reaches_nothing_says_where_the_routes_are_listed(graph):
    with pytest.raises(UserError, match=r"No route fits PUT /orders\. `revgraph routes`"):
        graph.callers("PUT /orders")


def test_a_nameless_handler_is_a_step_between_its_requests_and_its_callees(graph):
    assert [use.symbol for use in graph.dependencies("buy").dependencies] == ["POST /orders"]
    assert "total" in [use.symbol for use in graph.dependencies("POST /orders").dependencies]
    [path] = graph.call_paths("buy", "total").routes
    assert [hop.symbol.symbol for hop in path.hops] == ["POST /orders", "total"]
    assert [test.path for test in graph.tests("total").tests] == ["web/shop.test.js"]
    [registration] = graph.callers("total", depth=2).callers
    assert places(registration.children) == ["web/shop.js:2"]


def test_a_change_reaches_tests_through_a_route():
    with changes(BOTH) as impact:
        assert [test.path for test in impact("return 1 => return 2").tests] == ["web/shop.test.js"]


def test_a_url_that_no_rule_reads_is_a_possible_use_and_is_left_unconfirmed():
    texts = {
        "web/page.html": '<a href="/orders/{{ order.id }}">\n<a href="/orders/7/print">\n',
        "web/urls.js": 'export const urls = { order: (id) => "/orders/" + id };\n',
        "README.md": 'Open "/orders/7".\n',
    }
    files, expected = split(SERVER)[0] | texts, ["web/page.html:1", "web/urls.js:1"]
    with project(files) as graph:
        assert places(graph.callers("show").possible) == expected
    with changes(files) as impact:
        found = impact("/orders/:id => /sales/:id")
    assert (found.breakages, places(found.unconfirmed)) == ([], expected)


def test_routes_and_outline_print_handlers(tmp_path, revgraph):
    repo = ("--repo", make_repo(tmp_path / "shop", split(BOTH)[0]).path)
    assert revgraph("routes", *repo).stdout.splitlines()[:3] == [
        "2 routes",
        "POST /orders server/app.js:6",
        "GET /orders/{id} server/app.js:4 show",
    ]
    for pattern in ("/orders/7", "SHOW", "get *"):
        [route] = revgraph("routes", pattern, *repo, "--format", "json").json["routes"]
        assert (route["method"], route["path"]) == ("GET", "/orders/{id}")
        assert route["handler"] == {"path": "server/app.js", "line": 4, "symbol": "show"}
    outline = revgraph("outline", "server/app.js", *repo).stdout
    assert "show(request) {}  [GET /orders/{id}]" in outline
    assert "6 route: POST /orders" in outline
    arrows = revgraph("export", "--format", "json", *repo).json["dependencies"]
    assert {"path": "web/shop.js", "uses": "server/app.js", "count": 2, "remote": 2} in arrows


def test_the_map_draws_no_arrow_to_a_table_or_a_setting():
    files = {
        "schema.sql": "CREATE TABLE orders (total int);\n",
        ".env.example": "DB_URL=\n",
        "db.py": "import os, sqlite3\ndef total():\n"
        "    sqlite3.connect(os.getenv('DB_URL')).execute('SELECT total FROM orders')\n",
    }
    with project(files) as graph:
        used = {use.path for use in graph.dependencies("db.py:total").dependencies}
        assert used == {"schema.sql", ".env.example"}
        assert build_file_graph(graph, ignore).dependencies == []


def test_keys_join_the_repositories_of_a_workspace_and_no_others(tmp_path, revgraph, monkeypatch):
    texts = {"team/api": SERVER, "team/web": CLIENT, "stranger": CLIENT}
    api, web, _ = made = [make_repo(tmp_path / name, split(t)[0]) for name, t in texts.items()]
    monkeypatch.setenv("REVGRAPH_WORKSPACE", f"{tmp_path}/team/*")
    assert revgraph("index", *[repo.path for repo in made]).exit_code == 0

    def ask(*arguments, repo):
        return revgraph(*arguments, "--repo", repo.path, "--format", "json").json

    for repo in (api, web):
        callers = ask("callers", "GET /orders/7", repo=repo)["callers"]
        assert [(use["repo"], use["path"]) for use in callers] == [("web", "web/shop.js")]
    [used] = ask("dependencies", "load", repo=web)["dependencies"]
    assert (used["repo"], used["symbol"]) == ("api", "show")
    api.write({"server/app.js": split(SERVER)[0]["server/app.js"].replace("post", "put")})
    [broken] = ask("impact", "--base", "HEAD", repo=api)["breakages"]
    assert [(use["repo"], use["line"]) for use in broken["uses"]] == [("web", 2)]


def test_a_request_whose_url_a_function_builds_is_a_possible_use():
    fixture = """
        //- server/app.js
        import express from "express";
        export function notes(request) {}
        express().get("/orders/:id/notes", notes);
        //- web/shop.js
        export const load = (api, id) => api.http.get(api.url(id, "notes"));
        export const save = (api, id) => api.http.post(api.url(id, "notes"));
        export const items = (api, id) => api.http.get(api.url(id, "old notes"));
        export const cached = (cache) => cache.get("notes");
        function url(end) { let all = "/orders/"; if (end) { all += `7/${end}`; } return all; }
        export const appended = () => fetch(url("notes"));
    """
    built = ["web/shop.js:1", "web/shop.js:6"]
    with project(fixture) as graph:
        assert places(graph.callers("notes").possible) == built
    with changes(fixture) as impact:
        found = impact(":id/notes => :id/remarks")
    assert (found.breakages, places(found.unconfirmed)) == ([], built)


def test_an_unknown_client_does_not_choose_among_the_roots_of_several_servers():
    cart = """
        #- cart/app.py
        from flask import Flask
        @Flask(__name__).get("/")
        def status(): ...
    """
    shop = """
        #- shop/app.py
        import os
        from flask import Flask
        @Flask(__name__).get(os.getenv("BASE") + "/")
        def home(): ...
    """
    load = """
        #- load.py
        def visit(user):
            user.client.get("/")  #=> %s
    """
    check_keys(cart + shop + load % "?cart/app.py:status | ?shop/app.py:home")
    check_keys(shop + load % "~shop/app.py:home")
