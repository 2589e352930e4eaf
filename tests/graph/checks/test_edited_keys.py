from revgraph.graph.checks.comparison import Comparison
from revgraph.graph.checks.edited_keys import edited_keys
from support.changes import changes, check_table
from support.fixtures import split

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


def test_a_key_is_lost_by_an_edit_in_another_file():
    nearer = {f"keys/user{n}.py": "from keys.far import FAR\nprint(FAR)\n" for n in range(41)}
    fixture = """
        #- keys/far.py
        FAR = "/far"
        #- keys/parts.py
        BASE = "/v1"
        BUILT = BASE + "/built"
        BY_NAME = {"cart": "/cart"}
        def returned():
            path = "/returned"
            return path
        #- keys/renamed.py
        from keys.parts import BUILT as OTHER
        #- keys/one.py
        STARRED = "/one"
        #- keys/two.py
        STARRED = "/two"
        BUILT = "/v2/built"
        #- api.py
        from fastapi import FastAPI
        from keys.far import FAR
        from keys.one import *
        from keys.parts import BY_NAME, returned
        from keys.renamed import OTHER
        app = FastAPI()
        @app.get(FAR)
        @app.get(OTHER)
        @app.get(BY_NAME["cart"])
        @app.get(returned())
        @app.get(STARRED)
        def show(): ...
        def add(path):
            app.add_api_route(path, show)
        #- main.py
        from api import add
        add("/passed")
        #- client.py
        import httpx
        httpx.get("/far")
        httpx.get("/v1/built")
        httpx.get("/cart")
        httpx.get("/returned")
        httpx.get("/one")
        httpx.get("/passed")
    """
    check_table(
        split(fixture)[0] | nearer,
        ('FAR = "/far" => FAR = "/x"', "removed client.py:2"),
        ('BASE = "/v1" => BASE = "/v2"', "removed client.py:3"),
        ('"cart": "/cart" => "cart": "/x"', "removed client.py:4"),
        (
            '    return path =>     path = "/x"\n    return path',
            "removed client.py:5; [written-key] keys/parts.py:5",
        ),
        ("keys.one import => keys.two import", "removed client.py:6; [written-key] keys/one.py:1"),
        (
            "keys.parts import BUILT => keys.two import BUILT",
            "removed client.py:3",
        ),
        ('add("/passed") => add("/x")', "removed client.py:7"),
    )


def test_a_key_is_lost_by_new_lines_alone():
    check_table(
        """
        #- package.json
        {"dependencies": {"express": "4", "@apollo/client": "3"}}
        #- server.js
        const express = require("express")
        const app = express()
        app.get("/orders", (req, res) => res.end())
        // end
        #- schema.graphql
        type Query { user: User }
        type User { name: String }
        #- client.js
        import { gql } from "@apollo/client"
        fetch("/orders")
        const query = gql`
          query {
            user { name }
          }`
        #- Gemfile
        gem "rails"
        #- app/controllers/posts_controller.rb
        class PostsController < ApplicationController
          def show
            @post = 1
            # done
          end
        end
        #- app/views/posts/show.html.erb
        <%= @post %>
        """,
        ("app.get( => /*\napp.get(", "// end => */\n// end", "removed client.js:2"),
        (
            "  query {\n =>   query {\n  viewer {\n",
            "  }` =>   }\n  }`",
            "[unknown-provider] client.js:5",
        ),
        (
            "    @post = 1 => =begin\n    @post = 1",
            "    # done => =end\n    # done",
            "[undefined-variable] app/views/posts/show.html.erb:1",
        ),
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
