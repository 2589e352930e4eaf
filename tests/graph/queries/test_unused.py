"""Each definition says in its name what `unused` must make of it."""

import pytest

from support.changes import changes
from support.fixtures import project

APPLICATION = """
    #- app/main.py
    from app import plugins, work
    from app.work import Job, View
    def main():
        work.step()
        Job().go(View, plugins)
    if __name__ == "__main__":
        main()
    #- app/work.py
    from flask import Flask
    from outside import ModelViewSet
    app = Flask(__name__)
    DEAD_LIMIT = 3
    started = print("kept")
    try:
        import fast
    except ImportError:
        in_a_branch = None
    def step(): ...
    def dead_ping(): dead_pong()
    def dead_pong(): dead_ping()
    def tested_only(): tested_helper()
    def tested_helper(): ...
    def maybe_in_config(): kept_by_that()
    def kept_by_that(): ...
    @app.get("/")
    def home(): ...
    class Job:
        def go(self, *others): getattr(others[0], "maybe_on_" + others[1])()
        def maybe_on_start(self): ...
        def __len__(self): ...
        def dead_method(self): ...
    class Mixin:
        def maybe_get_queryset(self): ...
    class View(Mixin, ModelViewSet): ...
    class Converter:
        def maybe_to_url(self): ...
    ModelViewSet.register(Converter)
    class DeadClass:
        def go(self): dead_behind_it()
    def dead_behind_it(): ...
    #- app/plugins.py
    def maybe_through_the_module(): ...
    def _dead_private(): ...
    #- app/migrations/first.py
    def maybe_upgrade(): ...
    #- deploy.yml
    handler: app.work.maybe_in_config
    #- tests/test_work.py
    from app.work import tested_only
    def test_it(): tested_only()
    def helper_of_tests(): ...
"""
LIBRARIES = """
    #- py/pyproject.toml
    [build-system]
    #- py/lib/__init__.py
    from lib import _inner
    def maybe_public(): _inner.used()
    #- py/lib/_inner.py
    def used(): ...
    def dead_internal(): ...
    #- js/package.json
    {"name": "lib", "main": "dist/index.js"}
    #- js/src/index.ts
    export * from "./open";
    export { named } from "./closed";
    import page from "./page";
    page();
    #- js/src/page.ts
    export default function shown() {}
    #- js/src/open.ts
    export function maybeStar() {}
    function deadLocal() {}
    #- js/src/closed.js
    export function named() {}
    function compiled() {}
    #- js/src/closed.ts
    export function named() {}
    export interface DeadShape {}
    function overloaded(a: string): void;
    function overloaded(a: any) {}
    #- go/go.mod
    module example.org/lib
    #- go/lib.go
    package lib
    const (
        first = iota
        second
    )
    func MaybeExported() { helper() }
    func helper() {}
    func deadFunction() {}
    #- go/internal/x.go
    package internal
    func DeadInternal() {}
    #- ruby/config/patches.rb
    module MaybeMail
      class Field
        def decode; end
      end
    end
    #- c/list.h
    static inline int maybe_inline(void) { return 1; }
    #- java/Cart.java
    public class Cart implements Runnable {
        public static void main(String[] args) {}
        public void run() {}
        private void deadMethod() {}
    }
"""


@pytest.mark.parametrize("fixture", [APPLICATION, LIBRARIES], ids=["application", "libraries"])
def test_only_what_nothing_can_reach_is_unused(fixture):
    with project(fixture) as graph:
        found = graph.unused()
        names = [each.name for each in graph.find("*", limit=None).symbols]

    def called(prefix):
        return sorted(name for name in names if name.lower().lstrip("_").startswith(prefix))

    assert sorted(each.name for each in found.unused) == called("dead")
    assert sorted(each.name for each in found.only_in_tests) == called("tested")
    assert {each.symbol.name for each in found.unconfirmed} >= set(called("maybe"))


CHECKOUT = """
    #- tax.py
    def rounded(): ...
    def rate(): ...
    def levy(): ...
    def export(): ...
    #- cart.py
    from tax import export, levy, rate, rounded
    def total():
        rounded(), rate(), levy(), export()
    #- invoice.py
    import tax
    tax.rate()
    #- jobs.yml
    run: tax.export
    #- test_tax.py
    import tax
    def test_levy(): tax.levy()
"""


def test_an_impact_names_what_lost_its_last_use():
    with changes(CHECKOUT) as impact:
        found = impact("rounded(), rate(), levy(), export() => pass").left_unused
    reasons = {each.symbol.name: each.reason for each in found}
    assert reasons == {"rounded": "", "levy": "Tests still use it."}


def test_files_with_only_a_basic_graph_are_named_as_not_judged():
    with project({"app.py": "def main(): ...\n", "tax.lua": "function rate() end\n"}) as graph:
        assert graph.unused().notes == ["Not judged, as they have only a basic graph: tax.lua."]
