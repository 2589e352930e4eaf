"""Uses that no resolved name shows: in embedded text, by a computed name, or from outside code."""

import json

from support.fixtures import places, project


def mentioned(graph, name):
    return [f"{m.path}:{m.line}" + "?" * (not m.likely) for m in graph.callers(name).mentions]


def test_parts_of_a_source_in_another_language_are_searched():
    cells = [{"cell_type": "code", "source": ["%%bash\n", "python -m prep tidy_up"]}]
    files = {
        "post.php": "<?php\nclass Post { function title() {} }\nfunction money() {}\n",
        "show.blade.php": "<h1>It's the title</h1>\n{{ $post->title }}\n@if (money($a))\n",
        "page.php": "<?php // title ?>\n<b onclick='money()'></b>\n",
        "native.c": "int add_up(void) { return 1; }\n",
        "bind.go": 'package a\n// static int f() { return add_up(); }\nimport "C"\n// add_up\n',
        "prep.py": "def tidy_up(): ...\n",
        "run.ipynb": json.dumps({"cells": cells}),
        "zoom.js": "export function zoomIn() {}\nexport class Row { label() {} }\n",
        "map.svg": '<svg onload="zoomIn()"/>\n',
        "diagram.svg": "<svg><text>zoomIn</text></svg>\n",
        "List.vue": '<template>\n<p v-for="r in rows">{{ r.label }}</p>\n</template>\n',
    }
    with project(files) as graph:
        assert mentioned(graph, "Post.title") == ["show.blade.php:2", "show.blade.php:1?"]
        assert mentioned(graph, "money") == ["page.php:2"]  # Blade's call is resolved.
        assert mentioned(graph, "add_up") == ["bind.go:2"]
        assert mentioned(graph, "tidy_up") == ["run.ipynb:1"]
        assert mentioned(graph, "zoomIn") == ["map.svg:1", "diagram.svg:1?"]
        assert places(graph.callers("Row.label").possible) == ["List.vue:2"]


def test_a_name_that_is_put_together_for_a_lookup_is_a_mention():
    fixture = """
        #- base.py
        class Base:
            def visit(self, kind):
                name = "visit_" + kind
                return getattr(self, name)(), getattr(self, "%s_done" % kind)
        #- tree.py
        from base import Base
        class Tree(Base):
            def visit_leaf(self): ...
            def leaf_done(self): ...
            def show_leaf(self): ...
        #- other.py
        def log(kind, to): return getattr(to, f"visit_{kind}")
        #- title.py
        def title(kind): return "show_" + kind
        #- job.rb
        class Job
          def run(event) = send("on_#{event}")
          def on_start; end
        end
        #- ui.js
        class Panel {
          fire(name) { this[`on${name}`]() }
          onClick() {}
        }
        #- model.php
        <?php class Model {
          function read($key) { return $this->{'get' . ucfirst($key) . 'Attribute'}(); }
          function getNameAttribute() {}
          function getOther() {}
        }
        #- commands.c
        #define RUN(name) command_##name()
        void command_quit(void) {}
        void go(void) { CONCAT(signal_, NAME)(); }
        void signal_stop(void) {}
        """
    expected = {
        "visit_leaf": ["base.py:3", "other.py:1?"],
        "leaf_done": ["base.py:4"],
        "show_leaf": [],
        "on_start": ["job.rb:2"],
        "onClick": ["ui.js:2"],
        "getNameAttribute": ["model.php:2"],
        "getOther": [],
        "command_quit": ["commands.c:1"],
        "signal_stop": ["commands.c:3"],
    }
    with project(fixture) as graph:
        assert {name: mentioned(graph, name) for name in expected} == expected


def test_a_note_says_when_outside_code_may_be_the_caller():
    fixture = """
        #- lib.rs
        pub struct Id;
        trait Own { fn own(&self); }
        impl Own for Id { fn own(&self) {} }
        impl std::fmt::Display for Id { fn fmt(&self) {} }
        impl serde::Serialize for Id { fn serialize(&self) {} }
        impl Id { pub fn spare(&self) {} }
        #- id.go
        package a
        type Key int
        func (k Key) MarshalJSON() {}
        func (k Key) Reconcile() {}
        func (k Key) hidden() {}
        #- views.py
        import functools, http.server, hooks
        @hooks.on("start")
        def started(): ...
        @functools.cache
        def cached(): ...
        class Handler(http.server.BaseHTTPRequestHandler):
            def do_GET(self): ...
        class Shell:
            def run(self, word): getattr(self, word)()
            def quit(self): ...
        class Plain:
            def idle(self): ...
        """
    expected = {
        "fmt": "outside type",
        "serialize": "outside type",
        "MarshalJSON": "implicitly",
        "Reconcile": "through an interface",
        "started": "marked with `on`",
        "do_GET": "base outside the repository",
        "quit": "views.py:9",
    }
    with project(fixture) as graph:
        for name, words in expected.items():
            assert words in " ".join(graph.callers(name).notes), name
        for name in ("Id.own", "spare", "hidden", "cached", "idle"):
            assert graph.callers(name).notes == [], name


def test_a_qualified_mention_is_found_before_the_search_runs_out(monkeypatch):
    monkeypatch.setattr("revgraph.graph.queries.mentions._MOST_FILES", 2)
    files = {f"app/{number}.ejs": "<%= list.index %>\n" for number in range(12)}
    files["items.rb"] = "class LineItemsController\n  def index; end\nend\n"
    files["paths.rb"] = 'PAGES = ["line_items#index"]\n'
    with project(files) as graph:
        answer = graph.callers("LineItemsController.index", limit=2)
        assert (answer.mentions[0].path, answer.more_mentions) == ("paths.rb", True)
