import pytest

from revgraph.graph.queries.symbols import AmbiguousSymbol, SymbolNotFound
from support.fixtures import places, project

SHOP = """
    #- shop/__init__.py
    #- shop/tax.py
    import math
    def rate(): return math.floor(1)
    class Table:
        def rate(self): return rate()
    class Reduced(Table):
        def rate(self): ...
    class Exempt(Reduced): ...
    #- shop/cart.py
    from shop.tax import Table, rate
    def total(table: Table, other):
        table.rate()
        other.rate()
        return rate()
    def checkout(): return total(1, 2) + checkout()
    #- shop/unused.py
    def only_imported(): ...
    class Post:
        def rate(self): ...
    #- tests/test_cart.py
    from shop.tax import rate
    from shop.unused import only_imported
    def test_rate(): rate()
    #- notes.txt
    rate
"""


@pytest.fixture(scope="module")
def graph():
    with project(SHOP) as opened:
        yield opened


@pytest.mark.parametrize(
    ("query", "line"),
    [
        ("Table.rate", 4),
        ("Table::rate", 4),
        ("Table#rate", 4),
        (" `Table.rate()` ", 4),
        ("tax.rate", 2),
        ("shop.tax.Reduced.rate", 6),
        ("shop/tax.py:rate", 2),
        ("./shop/tax.py:Reduced.rate", 6),
        ("tax.py:4", 4),
        ("shop:Exempt", 7),
    ],
)
def test_every_way_to_name_a_symbol(graph, query, line):
    assert graph.symbol(query).address == f"shop/tax.py:{line}"


def test_names_as_each_language_writes_them():
    files = {
        "a.ts": "class Ky {\n #retry() {}\n}\nconst o = {\n retry: 1 }\nfunction retry() {}",
        "c.go": "package c\ntype Conn struct{}\nfunc (c *Conn) Close() {}",
        "src/walk.rs": "struct W;\nimpl W { fn scan() {} }\nfn scan() {}",
        "d.rb": "class D\n  def save; end\nend",
    }
    expected = {
        **dict.fromkeys(("#retry", "Ky.#retry", "a.ts:Ky.#retry"), "a.ts:2"),
        **dict.fromkeys(("(*Conn).Close", "c.(*Conn).Close"), "c.go:3"),
        "crate::walk::scan": "src/walk.rs:3",
        "#save": "d.rb:2",
    }
    with project(files) as graph:
        assert {query: graph.symbol(query).address for query in expected} == expected
        with pytest.raises(AmbiguousSymbol) as raised:
            graph.symbol("retry")
        assert raised.value.candidates == ["a.ts:retry", "a.ts:o.retry"]


def test_components_are_found_before_any_index():
    with project({"ui/A.vue": "<p/>", "ui/B.svelte": "<p/>", "c.js": "export default 1"}) as graph:
        assert graph.find("ui:default").total == 2
        assert graph.symbol("B.default").path == "ui/B.svelte"


def test_a_path_of_the_wrong_kind_is_called_what_it_is(graph):
    with pytest.raises(SymbolNotFound, match=r"(?s)is a file, not a symbol.*shop/cart.py:total"):
        graph.callers("shop/cart.py")
    with pytest.raises(SymbolNotFound, match=r"(?s)is a file, not a folder.*shop"):
        graph.overview("shop/cart.py")


def test_a_line_inside_a_definition_names_it(graph):
    assert graph.symbol("shop/cart.py:4").symbol == "total"


def test_an_ambiguous_name_offers_candidates_that_each_work(graph):
    with pytest.raises(AmbiguousSymbol) as raised:
        graph.callers("rate")
    assert [graph.symbol(query).line for query in raised.value.candidates] == [2, 4, 6, 3]


@pytest.mark.parametrize(
    ("query", "offered"),
    [
        ("chekout", "shop/cart.py:checkout"),
        ("Cart.total", "shop/cart.py:total"),
        ("shop/carts.py:total", "shop/cart.py"),
        ("shop/cart.py:900", "shop/cart.py:checkout"),
    ],
)
def test_an_absent_symbol_is_never_answered_for(graph, query, offered):
    with pytest.raises(SymbolNotFound) as raised:
        graph.callers(query)
    assert raised.value.candidates[0] == offered


def test_find_takes_a_pattern_and_gives_the_total(graph):
    found = graph.find("t*", limit=1)
    assert (found.total, [symbol.symbol for symbol in found.symbols]) == (2, ["total"])


def test_callers_put_product_code_first_and_keep_the_unknown_apart(graph):
    answer = graph.callers("tax.rate")
    assert places(answer.callers) == ["shop/cart.py:5", "shop/tax.py:4", "tests/test_cart.py:3"]
    assert places(answer.possible) == ["shop/cart.py:4"]
    assert graph.callers("tax.rate", limit=1).total == 3


def test_an_override_lists_calls_through_its_base(graph):
    [use] = graph.callers("Reduced.rate").callers
    assert (use.line, use.via) == (3, "Table.rate")


def test_no_callers_still_names_the_importers(graph):
    answer = graph.callers("only_imported")
    assert answer.total == 0
    assert "tests/test_cart.py" in answer.notes[0]


def test_depth_opens_each_definition_once(graph):
    total = graph.callers("tax.rate", depth=9).callers[0]
    [checkout] = total.children
    [itself] = checkout.children
    assert (checkout.symbol, itself.symbol, itself.children) == ("checkout", "checkout", [])


def test_dependencies_of_a_symbol(graph):
    answer = graph.dependencies("total", depth=2)
    found = [(use.symbol, use.kind, use.at) for use in answer.dependencies]
    assert found == [("Table", "type", 2), ("Table.rate", "call", 3), ("rate", "call", 5)]
    assert [use.symbol for use in answer.possible] == ["Table.rate", "Reduced.rate", "Post.rate"]
    assert graph.dependencies("tax.rate").external == ["math", "floor"]


def test_dependencies_of_a_path_are_its_imports(graph):
    found = [(use.path, use.symbol) for use in graph.dependencies("shop/cart.py").dependencies]
    assert found == [("shop/tax.py", ""), ("shop/tax.py", "Table"), ("shop/tax.py", "rate")]


def test_implementations_go_all_the_way_down(graph):
    assert [s.symbol for s in graph.implementations("Table").implementations] == [
        "Reduced",
        "Exempt",
    ]
    assert [s.line for s in graph.implementations("Table.rate").implementations] == [6]


def test_a_file_in_another_language_says_that_it_has_no_graph(graph):
    outline = graph.outline("notes.txt")
    assert (outline.language, outline.symbols) == (None, [])
    assert "has no graph" in outline.notes[0]


def test_callers_name_a_file_that_holds_the_name_but_has_no_graph():
    filler = "#" * (2**22 + 1)
    files = {"m.py": "def pay(): ...\n", "huge.py": "pay()\n" + filler, "other.py": filler}
    with project(files) as graph:
        [mention] = graph.callers("pay").mentions
    assert (mention.path, mention.line, mention.text) == ("huge.py", 1, "pay()")


def test_definitions_with_one_qualified_name_keep_their_identity():
    source = "def a(): ...\ndef b(): ...\nif x:\n    def f(): a()\nelse:\n    def f(): b()\n"
    with project({"m.py": source}) as graph:
        with pytest.raises(AmbiguousSymbol) as raised:
            graph.symbol("f")
        assert raised.value.candidates == ["m.py:4", "m.py:6"]
        assert [use.symbol for use in graph.dependencies("m.py:6").dependencies] == ["b"]


def test_thousands_of_files_that_reuse_one_name_resolve_each_to_its_own():
    files = {
        f"app{n}/views.py": f"import lib\nclass V:\n    def get(self): lib.get({n})\nV().get()\n"
        for n in range(2000)
    }
    with project(files | {"lib.py": "def get(n): ...\n"}) as graph:
        assert graph.callers("lib.py:get").total == 2000
        assert places(graph.callers("app7/views.py:V.get").callers) == ["app7/views.py:4"]
        # Linear: a constant number of questions for each file.
        assert sum(map(len, graph.codebase.memo.settled.values())) < 20 * len(files)


def test_stubs_yield_to_the_code_and_copies_are_offered_last():
    files = {
        "pay/__init__.pyi": "def fee(): ...\ndef tip(): ...\n",
        "pay/fees.py": "def fee(): ...\n",
        **dict.fromkeys(
            ("dist/a.js", "lib/a.js", "lib/b.js", "a.test.js"), "function merge() {}\n"
        ),
    }
    with project(files) as graph:
        assert [graph.symbol(name).path for name in ("fee", "tip")] == list(files)[1::-1]
        with pytest.raises(AmbiguousSymbol) as raised:
            graph.symbol("merge")
    paths = ("lib/a.js", "lib/b.js", "a.test.js", "dist/a.js")
    assert raised.value.candidates == [f"{path}:merge" for path in paths]


def test_a_long_line_is_not_cut_inside_a_word_that_may_be_a_credential():
    call = f"pay({'1, ' * 70}"
    with project({"m.py": f"def pay(*a): ...\n{call}'ghp_{'a' * 36}')\n"}) as graph:
        assert graph.callers("pay").callers[0].text == call + "'…"
