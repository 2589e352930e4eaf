"""Keys whose ends no rule joins for sure. An edit to one end is still never silent."""

from support.changes import changes

APP = """
    #- app.py
    import os
    from flask import Flask
    app = Flask(__name__)
    URL = os.environ["QUEUE_URL"]
    @app.get("/owners/<id>")
    def owner(id): ...
    @app.get("/admin/owners/<id>")
    def any_owner(id): ...
    @app.post("/orders/<id>/cancel")
    def cancel(id): ...
    @app.get("/invoices/<id>")
    def invoice(id): ...
    @app.get("/invoices/<id>/lines")
    def lines(id): ...
    @app.put("/profile")
    def save(): ...
    @app.get("/profile")
    def profile(): ...
    def empty(socket):
        socket.push("purge", sort(
            "oldest",
        ))
    #- models.py
    class Invoice:
        def url(self):
            return "/invoices/%d" % self.id
    #- web.js
    fetch(`/api/customers/owners/${id}`);
    fetch(`/admin/owners/${id}`);
    fetch(order.url() + "/cancel", { method: "POST" });
    document.addEventListener("list-updated", update);
    function toggled() { badge.classList.add("is-open"); }
    const url = this.resolve("/invoices/" + this.invoice.id + "/lines");
    this.put(this.resolve("/profile"), data, () => {});
    this.get(this.resolve("/profile"), null, () => {});
    if (message.type === "purge") show("oldest");
    #- send.js
    document.dispatchEvent(new CustomEvent("list-updated"));
    // "list-updated" is sent after each edit.
    toggle("is-open", "is-closed");
    #- page.go
    package main
    const page = `<script nonce="{{ .Nonce }}">`
    type Data struct {
        Nonce string
    }
    #- compose.yml
    services:
      web:
        environment:
          QUEUE_URL: redis://queue
"""
ROWS = [
    ('"/owners/<id>" => "/people/<id>"', "web.js:1"),
    ("<id>/cancel => <id>/stop", "web.js:3"),
    ('/invoices/<id>") => /bills/<id>")', "models.py:3"),
    ("<id>/lines => <id>/rows", "web.js:6"),
    ("@app.put => @app.post", "web.js:7"),
    ('push("purge" => push("clear"', "web.js:9"),
    ("Nonce string => Token string", "page.go:2"),
    ('"oldest", => "newest",', "web.js:9"),
    ('Listener("list-updated" => Listener("list:changed"', "send.js:1"),
    ('add("is-open") => add("is-closed")', ""),
    ('"QUEUE_URL" => "BROKER_URL"', "compose.yml:4"),
    ("QUEUE_URL: => BROKER_URL:", "app.py:4"),
    ('"QUEUE_URL" => "BROKER_URL"', "QUEUE_URL: => BROKER_URL:", ""),
]


def test_what_is_left_behind_is_unconfirmed():
    with changes(APP) as impact:
        for *edits, expected in ROWS:
            found = impact(*edits)
            assert not found.breakages, edits
            assert " ".join(f"{u.path}:{u.line}" for u in found.unconfirmed) == expected, edits


def test_no_renamed_string_is_passed_over_among_many():
    events = "".join(f'send("list-n{number}-old", {number});\n' for number in range(60))
    with changes({"send.js": events, "web.js": events}) as impact:
        renamed = {"send.js": events.replace("-old", "-new")}
        assert [each.path for each in impact(renamed).unconfirmed] == ["web.js"] * 60
