"""A word that leaves one file and stays in another, where no resolver or rule joins the two."""

from revgraph.graph.impact import remaining_words
from support.changes import changes

APP = """
    #- models.py
    from extensions import db
    class Person(db.Model):
        bills = db.relationship("Bill", backref="payer")
        def stats(self):
            return [{"spent": 1, "paid": 2, "unread": 3}]
        def settle(self):
            return fetch(self, timeout=5)
    #- web.py
    from flask import g
    @main.context_processor
    def variables():
        return dict(site_name="Shop")
    def show(bill, response):
        g.person.settle()
        fetch(bill, timeout=9)
        return bill.payer, response.timeout
    #- templates/page.html
    <h1>{{ site_name }}</h1> You have spent this:
    {% for row in rows %}{{ row.spent }}{% endfor %}
    {% for paid in rows %}{{ paid }}{% endfor %}
    #- config.ts
    import { registerAs, Module } from "framework";
    export default registerAs("auth", () => ({}));
    class Users {}
    class Mail {}
    @Module({ exports: [Users, Mail] })
    class Shop {}
    #- router.js
    import { createRouter } from "router";
    createRouter({ routes: [
      { path: "/view/:id" },
      { path: "/search" },
    ] });
    #- use.ts
    config.get("auth.secret");
    router.push("/view/" + id);
    router.push("/search?q=" + text);
    fetch("/api/search", "/searches", "author");
    #- page.go
    package main
    const page = `<script nonce="{{ .Nonce }}">`
    func data() any {
        return struct{ Nonce string }{Nonce: "1"}
    }
    type Key struct {
        Text string `form:"content" validate:"required,unreserved"`
    }
    func setUp() { register("unreserved", "title"); group("/-/settings") }
    #- templates/key.html
    <form action="{{ .Root }}/-/settings/keys"><input name="content">
"""
ROWS = [
    ('backref="payer" => backref="owner"', "web.py:8"),
    (', backref="payer" => ', "web.py:8"),
    ('"spent": 1 => "used": 1', "templates/page.html:2"),
    ('"spent": 1,  => ', "templates/page.html:2"),
    ("site_name= => title=", "templates/page.html:1"),
    ('"auth", => "login",', "use.ts:1"),
    ('"/view/:id" => "/message/:id"', "use.ts:2"),
    ('  { path: "/search" },\n => ', "use.ts:3"),
    ("Nonce string }{Nonce => Token string }{Token", "page.go:2"),
    ('form:"content" => form:"title"', "templates/key.html:1"),
    ('register("unreserved" => register("is-free"', "page.go:7"),
    ('group("/-/settings") => group("/-/account")', "templates/key.html:1"),
    ('"paid": 2 => "given": 2', ""),  # The template has a variable of its own.
    (', "unread": 3 => ', ""),
    (", timeout=5 => ", ""),  # Another call still has the key.
    ('config.get("auth.secret");\n => ', ""),
    ('"spent": 1 => "used": 1', "row.spent => row.used", ""),
]


def test_what_is_left_behind_is_unconfirmed():
    with changes(APP) as impact:
        for *edits, expected in ROWS:
            found = impact(*edits).unconfirmed
            assert " ".join(f"{u.path}:{u.line}" for u in found) == expected, edits


def test_an_item_that_leaves_a_list_of_an_outside_call_is_unanalysed():
    with changes(APP) as impact:
        [found] = impact("[Users, Mail] => [Mail]").unanalysed
        assert found.reason.startswith("`Users` left a list in `exports` of `Module`")
        assert impact("[Users, Mail] => shared").is_clear
        assert impact("[Users, Mail] => [Mail, Users, Shop]").is_clear
        assert impact("[Users, Mail] => [Mail]", "class Users {}\n => ").is_clear


def test_uses_on_outside_values_are_counted():
    with changes(APP) as impact:
        for edit in ("timeout=5 => timeout=6", "def settle => def close"):
            [found] = [each for each in impact(edit).symbols if each.symbol.name == "settle"]
            assert (found.total_possible, found.possible[0].line) == (1, 6), edit


def test_a_common_word_is_counted_and_does_not_hide_a_rare_one():
    files = {
        "common.js": 'show("open");\n' * 30,
        "send.js": 'toggle("open");\nsend("saved");\n',
        "web.js": 'listen("saved");\n',
    }
    with changes(files) as impact:
        found = impact({"send.js": 'toggle("shut");\nsend("stored");\n'}).unconfirmed
    assert [each.path for each in found] == ["web.js"] + ["common.js"] * 3
    assert "at least 30 lines" in found[-1].reason


def test_a_member_that_a_string_names_inside_a_function_is_followed():
    files = {
        "auth.js": 'export function auth(app) {\n  app.decorate("authenticate", check);\n'
        '  log("started");\n}\n',
        "routes.js": "export function routes(fastify) {\n"
        '  fastify.get("/me", { onRequest: [fastify.authenticate] }, fastify.started);\n}\n',
    }
    with changes(files) as impact:
        [found] = impact('"authenticate" => "verify"').unconfirmed
        assert (found.path, found.line) == ("routes.js", 2)
        assert impact('"started" => "ready"').is_clear


def test_files_whose_uses_resolve_do_not_hide_a_later_one(monkeypatch):
    monkeypatch.setattr(remaining_words, "_MOST_FILES", 1)
    files = {
        "a.py": "class Row:\n    spent = 0\nRow.spent\nRow.spent\n",
        "b.py": "def show(row):\n    return row.spent\n",
        "c.py": "def stats():\n    return dict(spent=1)\n",
    }
    with changes(files) as impact:
        assert [each.path for each in impact("spent=1 => used=1").unconfirmed] == ["b.py"]


def test_words_that_were_not_sought_are_counted(monkeypatch):
    monkeypatch.setattr(remaining_words, "_MOST_DROPPED", 1)
    with changes(APP) as impact:
        [found] = impact('"spent": 1, "paid": 2, "unread": 3 => ').unanalysed
    assert (found.path, "2 words" in found.reason) == ("models.py", True)
