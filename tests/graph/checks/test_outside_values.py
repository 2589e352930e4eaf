"""A member that is used on a value from a library never gets an all-clear."""

import pytest

from support.changes import changes, check_table
from support.fixtures import project, split

# After `#` or `//`, a use says how it is listed once `follow` is renamed. Each project has another
# `follow`, so the name alone proves nothing.
PYTHON = """
    #- models.py
    class User:
        def follow(self): ...
    class Feed:
        def follow(self): ...
    #- views.py
    import os, flask, requests
    from flask_login import LoginManager, current_user
    from httpx import Client
    def show(request, feed, client: Client):
        current_user.follow()  # unknown-receiver
        me = flask.g.user
        me.follow()  # unknown-receiver
        request.user.follow()  # unknown-receiver
        flask.g.cache.get("user").follow()  # unknown-receiver
        flask.g.me.follow()  # name-only
        request.owner.follow()  # name-only
        feed.follow()
        requests.follow()
        os.path.follow()
        LoginManager.follow()
        client.follow()
        [].follow()
"""
JAVASCRIPT = """
    #- models.js
    export class User { follow() {} }
    export class Feed { follow() {} }
    #- views.js
    import axios from "axios"
    import { container, context } from "di"
    export function show(req) {
      req.user.follow()  // unknown-receiver
      context.user?.follow()  // unknown-receiver
      container.get("User").follow()  // unknown-receiver
      window.me.follow()  // name-only
      new Proxy(req, {}).follow()  // name-only
      axios.follow()
      console.follow()
    }
"""
RUBY = """
    #- models.rb
    class User < ApplicationRecord
      def follow = 1
    end
    class Feed
      def follow = 1
    end
    #- views.rb
    class PagesController < ActionController::Base
      def show
        current_user.follow  # unknown-receiver
        Rails.cache.read(:me).follow  # name-only
        follow
      end
    end
    class UserDecorator < Draper::Decorator
      def greet = follow  # unknown-receiver
    end
"""
PHP = """
    #- models.php
    <?php
    class User extends Model { function follow() {} }
    class Feed { function follow() {} }
    #- facade.php
    <?php
    class Me extends Facade { static function getFacadeAccessor() { return User::class; } }
    #- views.php
    <?php
    function show(Request $request) {
        Auth::user()->follow();  // unknown-receiver
        Me::follow();  // unknown-receiver
        app('me')->follow();  // name-only
        Auth::follow();
        $request->follow();
    }
    class UserResource extends JsonResource {
        function toArray() { return $this->follow(); }  // unknown-receiver
    }
"""
GO = """
    #- go.mod
    module shop
    #- models.go
    package shop
    type User struct{}
    func (u User) follow() {}
    #- views.go
    package shop
    import "example.com/di"
    func show(scope di.Scope) {
        di.Must[User](scope).follow()  // unknown-receiver
        scope.follow()
    }
"""


@pytest.mark.parametrize(
    "fixture", [PYTHON, JAVASCRIPT, RUBY, PHP, GO], ids=["py", "js", "rb", "php", "go"]
)
def test_a_use_on_a_value_from_outside_is_listed(fixture):
    files = split(fixture)[0]
    models, views = (next(p for p in files if p.startswith(name)) for name in ("models", "views"))
    lines = enumerate(files[views].split("\n"), 1)
    expected = {at: line.split()[-1] for at, line in lines if "  # " in line or "  // " in line}
    with changes(files) as impact:
        found = impact({models: files[models].replace("follow", "track", 1)})
    assert {use.line: use.exemption for use in found.unconfirmed} == expected
    with project(files) as graph:
        answer = graph.callers("User.follow")
    listed = {use.line for use in (*answer.callers, *answer.possible, *answer.mentions)}
    assert listed >= set(expected)


def test_a_common_name_gives_a_short_list_with_a_count():
    uses = "".join(f"json.loads(text).get({number})\n" for number in range(20))
    files = {
        "cart.py": "class Cart:\n    def get(self, key): ...\n    def total(self): ...\n",
        "a.py": "import json\nfrom flask import g\n" + uses + "g.cart.get(1)\n{}.get(1)\n",
    }
    with changes(files) as impact:
        first, *others = impact("def get => def item").unconfirmed
    assert first.text == "g.cart.get(1)"
    assert len(others) == 3
    assert "3 of 20 such lines" in others[0].reason


def test_a_new_line_and_a_call_that_no_longer_fits_are_listed():
    files = {
        "user.py": "class Account:\n    def follow(self, other): ...\n",
        "a.py": "from flask_login import current_user\ncurrent_user.follow(1)\n",
    }
    with changes(files) as impact:
        for edits in (["def follow => def track", "follow(1) => follow(2)"], ["other => a, b"]):
            assert [use.line for use in impact(*edits).unconfirmed] == [2], edits
        assert not impact("other => other, notify=True").unconfirmed


def test_a_member_that_an_assignment_attaches_to_an_outside_value():
    check_table(
        """
        #- user.js
        const schema = new (require("mongoose").Schema)({})
        schema.methods.follow = function () {}
        exports.start = (req, res) => {
          req.tenant = 1
          res.statusCode = 200
        }
        #- views.js
        exports.show = (req, res) => {
          req.user.follow()
          return [req.tenant, res.statusCode]
        }
        #- feed.js
        class Feed { follow() {} }
        """,
        ("methods.follow => methods.track", "[name-only] views.js:2"),
        ("req.tenant = 1 => req.site = 1", "[name-only] views.js:3"),
        ("res.statusCode = 200 => res.end()", ""),
        ("function () {} => async function () {}", ""),
    )
