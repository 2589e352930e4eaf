"""What a change touches: its symbols, their dependents and tests, cycles and copies."""

import textwrap

import pytest
from msgspec.structs import replace

from revgraph.graph.impact import analyse, reach
from revgraph.graph.impact.summary import summarise
from revgraph.graph.queries.nearby import nearest_mentioning
from support.changes import changes
from support.fixtures import places, project

SHOP = """
    #- shop/tax.py
    class Tax:
        def rate(self, region, year=2020):
            return 1
        def spare(self):
            return 2
    def levy(tax: Tax):
        return tax.rate("eu")
    #- shop/cart.py
    from shop.tax import Tax, levy
    def total():
        return levy(Tax())
    #- shop/api.py
    from shop.cart import total
    def checkout():
        return total()
    #- tests/test_api.py
    from shop.api import checkout
    def test_checkout():
        assert checkout()
    #- tests/test_other.py
    def test_other(): ...
"""
TAX = textwrap.dedent(SHOP).split("#- ")[1].partition("\n")[2]
CLEAN = """
def clean_{name}(rows, {limit}):
    kept = []
    for row in rows:
        if row is None or not row.strip():
            continue
        kept.append(normalise_spacing(row.lower(), {limit}))
    if len(kept) > {limit}:
        raise ValueError("too many")
    return sorted(kept)
"""


@pytest.fixture(scope="module")
def impact():
    with changes(SHOP) as analysed:
        yield analysed


def marks(found):
    return {each.symbol.symbol: each.change for each in found.symbols}


@pytest.mark.parametrize(
    ("edit", "expected"),
    [
        ("return 1 => return 3", {"Tax.rate": "body"}),
        ("year=2020 => year=2021", {"Tax.rate": "signature"}),
        ("(tax: Tax) => (tax: Tax) -> int", {"levy": "annotation"}),
        ("(tax: Tax) => (tax: dict[str, Tax] | None,)", {"levy": "annotation"}),
        ("(tax: Tax) => (tax: int = 0)", {"levy": "signature"}),
        ("(tax: Tax) => (*, tax)", {"levy": "signature"}),
        ("class Tax: => class Tax(Base):", {"Tax": "signature"}),
        ("def spare => def extra", {"Tax.extra": "added", "Tax.spare": "removed"}),
        ("class Tax: => # A note.\n\n\nclass Tax:\n    # Another.", {}),
        ({"shop/tax.py": TAX.replace("\n", "\r\n")}, {}),
        ({"shop/tax.py": None, "shop/duty.py": TAX.replace("2\n", "4\n")}, {"Tax.spare": "body"}),
    ],
)
def test_symbols_are_matched_by_name_and_not_by_line(impact, edit, expected):
    assert marks(impact(edit)) == expected


def test_overloads_keep_their_identity_when_they_change_places():
    one, two = "  int f(int a) { return 1; }\n", "  int f(String s) { return 2; }\n"
    with changes({"A.java": f"class A {{\n{one}{two}}}\n"}) as impact:
        found = impact({"A.java": f"class A {{\n{two}{one.replace('1', '3')}}}\n"})
    assert [(each.symbol.line, each.change) for each in found.symbols] == [(3, "body")]


def test_dependents_lead_on_to_the_tests(impact):
    found = impact("return 1 => return 3", "return 2 => return 4")
    assert [(d.symbol.symbol, d.distance, d.through.symbol) for d in found.dependents] == [
        ("levy", 1, "Tax.rate"),
        ("total", 2, "levy"),
        ("checkout", 3, "total"),
    ]
    assert [(each.path, each.distance) for each in found.tests] == [("tests/test_api.py", 4)]
    assert [symbol.symbol for symbol in found.untested] == ["Tax.spare"]
    assert found.complete


def test_a_possible_use_is_never_called_no_use(impact):
    caller = "def test_it(thing):\n    thing.spare()\nclass Other:\n    def spare(self): ...\n"
    with changes({"shop/tax.py": TAX, "tests/test_it.py": caller}) as other:
        found = other("return 2 => return 4", bounded=False)
    assert not found.untested
    assert [each.path for each in found.tests] == ["tests/test_it.py"]
    assert "1 possible use by name" in summarise(found)
    assert "no resolved use" in summarise(impact("return 2 => return 4"))


def test_a_new_field_is_matched_with_strings_that_name_it():
    files = {"a.py": "class Item:\n    pass\n", "b.py": "getattr(item, '_fixture_info', None)\n"}
    with changes(files) as impact:
        found = impact("pass => pass\n    _fixture_info = 1")
    assert places(found.symbols[0].possible) == ["b.py:1"]


def test_a_removed_symbol_keeps_its_callers_at_their_lines_in_head(impact):
    moved = {"shop/levies.py": "def levy(tax): ...\n"}
    gone = 'def levy(tax: Tax):\n    return tax.rate("eu") => '
    found = impact(gone, moved, "def total => \n\ndef total")
    [removed] = [each for each in found.symbols if each.change == "removed"]
    assert places(removed.callers) == ["shop/cart.py:5"]
    assert removed.moved_to.path == "shop/levies.py"


def test_a_variable_is_not_removed_with_one_of_its_assignments():
    with changes({"a.py": "size = 1\nsize = 2\n"}) as impact:
        assert marks(impact("size = 2 => pass")) == {}


def test_the_callers_that_are_kept_are_spread_over_their_files():
    uses = {f"{name}.py": "from lib import run\n" + "run()\n" * 12 for name in "ab"}
    with changes({"lib.py": "def run(): pass\n"} | uses) as impact:
        [changed] = impact("pass => return").symbols
    assert places(changed.callers[:3]) == ["a.py:2", "b.py:2", "a.py:3"]


def test_a_change_of_many_files_is_the_same_with_and_without_an_index():
    files = {
        f"m{n}.py": f"from m{n + 1} import f{n + 1}\ndef f{n}(): f{n + 1}()\n" for n in range(20)
    }
    edits = {f"m{n}.py": files[f"m{n}.py"].replace("():", "(a):") for n in range(2, 20, 2)}
    with changes(files) as impact:
        first = impact(edits)
        assert len(first.breakages) == len(edits)
        assert impact(edits) == first


def test_a_walk_that_stops_says_so_and_calls_nothing_untested(impact, monkeypatch):
    monkeypatch.setattr(reach, "_WIDE", reach._WIDE._replace(onward_definitions=1))
    found = impact("return 1 => return 3")
    assert not found.complete
    assert (found.tests, found.untested) == ([], [])
    assert impact("return 1 => return 3", bounded=False).tests


@pytest.mark.parametrize(
    ("is_indexed", "bounded", "dependents"),
    [(True, True, 29), (False, True, 13), (False, False, 29)],
)
def test_an_index_lifts_the_bounds(monkeypatch, is_indexed, bounded, dependents):
    monkeypatch.setattr(reach, "_SMALL_REPOSITORY", 1)

    def ask(base, head, diffs, bounded):
        if is_indexed:
            base.snapshot.complete()
        return analyse(base, head, diffs, bounded, use_index=True)

    files = {
        f"m{n}.py": f"from m{n - 1} import f{n - 1}\ndef f{n}(): f{n - 1}()\n" for n in range(1, 30)
    }
    with changes(files | {"m0.py": "def f0(): pass\n"}) as impact:
        found = impact("pass => return", ask=ask, bounded=bounded)
    assert len(found.dependents) == dependents
    assert found.complete == (dependents == len(files))


TESTED_THROUGH_HELPERS = {
    "tax.py": "def rate(): pass\n",
    "cart.py": "class Cart:\n    def fee(self): return 0\n    def total(self): return self.fee()\n",
    "tests/carts.py": "from cart import Cart\nfrom tax import rate\n"
    "class Taxed(Cart):\n    def fee(self): return rate()\n",
    "tests/orders.py": "from tax import rate\ndef order(): rate()\ndef two(): order()\n",
    "tests/test_cart.py": "from cart import Cart\ndef test_cart(): Cart().total()\n",
    "tests/test_taxed.py": "from tests.carts import Taxed\ndef test_taxed(): Taxed().total()\n",
    "tests/test_one.py": "from tests.orders import order\ndef test_one(): order()\n",
    "tests/test_two.py": "from tests.orders import two\ndef test_two(): two()\n",
}


@pytest.mark.parametrize("long_walk", [0, 500])
def test_the_helpers_of_tests_lead_to_their_own_tests_only(monkeypatch, long_walk):
    monkeypatch.setattr(reach, "_LONG_WALK", long_walk)
    with changes(TESTED_THROUGH_HELPERS) as impact:
        found = impact("pass => return", bounded=False)
    assert found.dependents == []
    assert {test.path: test.distance for test in found.tests} == {
        "tests/test_one.py": 2,
        "tests/test_two.py": 3,
        "tests/test_taxed.py": 3,
    }


def test_the_walk_goes_on_from_the_users_of_a_removed_definition(impact):
    found = impact("def levy => def charge")
    assert [(d.symbol.symbol, d.distance) for d in found.dependents] == [
        ("total", 1),
        ("checkout", 2),
    ]
    assert [(each.path, each.distance) for each in found.tests] == [("tests/test_api.py", 3)]
    assert found.complete


def test_a_cut_search_for_a_removed_definition_is_not_complete(monkeypatch):
    monkeypatch.setattr(reach, "_WIDE", reach._WIDE._replace(direct_files=2, files_for_a_name=2))
    files = {f"m{n}.py": "from lib import gone\ngone()\n" for n in range(5)}
    with changes(files | {"lib.py": "def gone(): pass\n"}) as impact:
        found = impact({"lib.py": "\n"})
    assert found.symbols[0].more_callers
    assert not found.complete


def test_a_bounded_search_is_the_same_with_and_without_an_index():
    files = {f"{folder}/m{n}.py": f"run({folder}{n})\n" for folder in "abc" for n in range(5)}
    with project(files | {"b/a.py": "# run\n", "b/b.py": "def run(): ...\n"}) as graph:
        before = nearest_mentioning(graph.codebase, "run", "b/m0.py", 6)
        assert graph.snapshot.extracted == 7
        graph.snapshot.complete()
        assert nearest_mentioning(graph.codebase, "run", "b/m0.py", 6) == before
    assert before == [*[f"b/m{n}.py" for n in range(5)], "a/m0.py"]


def test_a_search_for_importers_parses_no_file_that_only_has_the_modules_word():
    files = {f"a/m{n}.ts": f'import x from "./m{n + 1}"\nconst index = x.index\n' for n in range(9)}
    files |= {"b/own.ts": 'import x from "."\n', "c/far.js": 'require("../b/index.js")\n'}
    with project(files) as graph:
        assert nearest_mentioning(graph.codebase, "/.", "a/m0.ts", 3) == ["b/own.ts"]
        assert nearest_mentioning(graph.codebase, "/index", "a/m0.ts", 3) == ["c/far.js"]
        assert graph.snapshot.extracted == 2


def test_a_very_large_change_seeks_the_callers_of_its_riskiest_symbols(monkeypatch):
    monkeypatch.setattr(reach, "_SMALL_REPOSITORY", 0)
    monkeypatch.setattr(reach, "_MOST_ROOTS", 1)
    with changes(SHOP) as impact:
        found = impact("return 1 => return 3", "(tax: Tax): => (tax: Tax, now=True):")
    searched = {s.symbol.name: (s.total_callers, s.more_callers) for s in found.symbols}
    assert searched == {"levy": (1, False), "rate": (0, True)}
    assert not found.complete and "not all files were searched" in summarise(found)


def test_only_a_new_cycle_that_runs_on_import_is_reported(impact):
    [cycle] = impact("class Tax: => from shop.api import checkout\nclass Tax:").cycles
    assert (cycle.paths, cycle.line) == (["shop/tax.py", "shop/api.py", "shop/cart.py"], 1)
    assert not impact("class Tax: => if TYPE_CHECKING:\n    import shop.api\nclass Tax:").cycles
    assert not impact("return 2 => import shop.api").cycles
    assert not impact("def checkout => import shop.tax\ndef checkout").cycles


def test_a_near_copy_is_found_and_an_unlike_function_is_not():
    unlike = "def other(rows):\n" + "    print(normalise_spacing(rows[0], 1), rows[1:])\n" * 8
    with changes({"far/away.py": CLEAN.format(name="names", limit="limit")}) as impact:
        found = impact({"new.py": CLEAN.format(name="tags", limit="most") + unlike})
    assert [(c.symbol.name, c.original.name) for c in found.copies] == [
        ("clean_tags", "clean_names")
    ]
    assert "Near-copy: clean_tags" in summarise(found)


@pytest.mark.parametrize("budget", [0, 30, 200, 600, 4000])
def test_a_summary_keeps_to_its_budget(impact, budget):
    found = impact("return 1 => return 3")
    text = summarise(replace(found, symbols=found.symbols * 200), budget)
    assert len(text) <= budget
    if budget >= 600:
        assert text.startswith("body: method Tax.rate (shop/tax.py:2), 1 use on unchanged lines\n")
        assert '  shop/tax.py:7 levy: return tax.rate("eu")' in text
        assert "more changed symbols" in text
