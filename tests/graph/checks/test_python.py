"""What breaks in Python, and which exemption applies to what does not."""

from support.changes import changes, check_table

SHOP = """
    #- shop/__init__.py
    from .tax import rate as tax_rate
    #- shop/tax.py
    def rate(region, year=2020): return 1
    def spare(): return 2
    #- shop/shipping.py
    def rate(carrier): return 3
    #- shop/cart.py
    from shop.tax import rate
    from shop import shipping, tax_rate
    def total():
        rate("eu", year=2021)
        return shipping.rate(1)
"""
GONE = "def rate(region, year=2020): return 1 => "


def test_names_that_go():
    moved = {"shop/rates.py": "def rate(region, year=2020): return 1\n"}
    everywhere = "removed shop/__init__.py:1 shop/cart.py:1 shop/cart.py:4"
    check_table(
        SHOP,
        (GONE, everywhere),
        (GONE, moved, everywhere),
        (GONE + "from .rates import rate", moved, ""),
        (GONE + "from .rates import *", moved, ""),
        (
            GONE + "from elsewhere import *",
            "[wildcard-import] shop/__init__.py:1 shop/cart.py:1 shop/cart.py:4",
        ),
        (
            GONE + "from elsewhere import rate",
            "[outside-import] shop/__init__.py:1 shop/cart.py:1 shop/cart.py:4",
        ),
        (
            GONE + "def __getattr__(name): return name",
            "[catch-all] shop/__init__.py:1 shop/cart.py:1 shop/cart.py:4",
        ),
        (
            GONE + "globals().update(make())",
            "[dynamic-names] shop/__init__.py:1 shop/cart.py:1 shop/cart.py:4 shop/tax.py:1",
        ),
        (GONE + "rate = id", ""),
        (
            GONE + "def rate(region, year=2020) return ((",
            "[partly-parsed] shop/__init__.py:1 shop/cart.py:1 shop/cart.py:4",
        ),
        ("def spare(): return 2 => ", ""),
        ({"shop/__init__.py": ""}, "removed shop/cart.py:2"),
        ("from shop.tax import rate\n => \n", "removed shop/cart.py:4"),
        ({"shop/shipping.py": None}, "removed shop/cart.py:2; [receiver-changed] shop/cart.py:5"),
        (
            {"shop/shipping.py": None, "shop/shipping.pyx": "cdef int x\n"},
            "[built-module] shop/cart.py:2; [receiver-changed] shop/cart.py:5",
        ),
        (
            {"shop/tax.py": None},
            "removed shop/__init__.py:1 shop/cart.py:1; "
            "[broken-import] shop/__init__.py:1 shop/cart.py:1 shop/cart.py:4",
        ),
    )


def test_a_finding_says_how_the_name_went_and_points_at_the_edit():
    with changes(SHOP) as impact:
        [renamed] = impact("def rate(region => def levy(region").breakages
        [moved] = impact(GONE, {"shop/rates.py": "def rate(region): ...\n"}).breakages
    assert renamed.title == "`rate` was renamed to `levy` and is still used"
    assert (renamed.path, renamed.line, renamed.side) == ("shop/tax.py", 1, "old")
    assert "moved to shop/rates.py" in moved.title


def test_uses_that_may_fail():
    check_table(
        """
        #- lib.py
        def old(): ...
        def kept(): ...
        #- guarded.py
        try:
            from lib import old
        except ImportError:
            old = None
        #- tests/fixtures/sample.py
        from lib import old
        #- tests/test_lib.py
        import lib
        def test_kept(self):
            with self.assertRaises(Problem):
                lib.old()
        #- broken_already.py
        from lib import never
        import lib
        lib.kept(1, 2)
        """,
        (
            "def old(): ... => ",
            "removed tests/test_lib.py:4; [caught-error] guarded.py:2; "
            "[test-data] tests/fixtures/sample.py:1",
        ),
        ("def kept() => def kept(one)", ""),
    )


def test_signatures():
    at = "signature shop/cart.py:4"
    check_table(
        SHOP,
        ("region, year=2020 => region, kind, year=2020", at),
        ("region, year=2020 => region, when=2020", at),
        ("region, year=2020 => *, region, year=2020", at),
        ("region, year=2020 => region, year=2020, kind=1", ""),
        ("region, year=2020 => *args, **kwargs", ""),
        (
            "def rate(region, year=2020) => @inject\ndef rate(db, region, year=2020)",
            "[decorated] shop/cart.py:4",
        ),
        ("region, year=2020 => region, kind, year=2020", '"eu", year => *pair, year', ""),
        ("region, year=2020 => region, kind, year=2020", '"eu", year => "eu", 1, year', ""),
        ("shipping.rate(1) => shipping.rate(1, 2)", "signature shop/cart.py:5"),
    )


def test_names_that_were_never_there():
    check_table(
        SHOP,
        ("shipping.rate(1) => shipping.rates(1)", "undefined shop/cart.py:5"),
        ({"new.py": "print(levy(1))\n"}, "undefined new.py:1"),
        ({"new.py": "from outside import *\nlevy(1)\n"}, ""),
        (
            {"new.py": "def set_up():\n    global levy\n    levy = make\nlevy(1)\n"},
            "[named-in-change] new.py:4",
        ),
        ({"new.py": "from shop.tax import levy\n"}, "undefined new.py:1"),
        ({"new.py": "from shop.duty import levy\n"}, "undefined new.py:1"),
        (
            {"new.py": "from shop.duty import levy\n", ".gitignore": "shop/duty.py\n"},
            "[built-module] new.py:1",
        ),
        (
            {"new.py": "import sys\nsys.meta_path.append(1)\nimport shop.duty\n"},
            "[import-hook] new.py:3",
        ),
        (
            {"new.py": "from shop._version import number\nfrom shop import api_pb2\n"},
            "[built-module] new.py:1 new.py:2",
        ),
        ({"new.py": "import os, shop.tax\nos.nothing(shop.tax.__file__)\n"}, ""),
    )


def test_classes():
    check_table(
        """
        #- store.py
        from abc import ABC, abstractmethod
        import outside
        class Store(ABC):
            @abstractmethod
            def load(self, key): ...
            def size(self): return 0
        class Disk(Store):
            def __init__(self, path): self.path = path
            def load(self, key): return self.size()
        class Half(Store): ...
        class Remote(outside.Base):
            def ping(self): ...
        #- app.py
        from store import Disk, Remote
        def run():
            Disk("a").size()
            Remote().ping()
        """,
        ("def size(self): return 0 => pass", "removed app.py:3 store.py:9"),
        (
            "def size(self): return 0 => def __getattr__(self, name): ...",
            "[catch-all] app.py:3 store.py:9",
        ),
        (
            "def size(self): return 0 => pass",
            "def __init__ => def size(self): ...\n    def __init__",
            "",
        ),
        ("def ping(self): ... => pass", "[outside-base] app.py:4"),
        ("class Disk(Store) => class Disk", "removed app.py:3 store.py:9"),
        ("(self, path) => (self, path, mode)", "signature app.py:3"),
        (
            "def size( => @abstractmethod\n    def save(self): ...\n    def size(",
            "abstract app.py:3",
        ),
        ("def size( => def save(self): ...\n    def size(", ""),
        ("def load(self, key): ... => def load(self, key, mode): ...", "override store.py:9"),
        ("def load(self, key): ... => def load(self, key, mode=1): ...", ""),
    )


def test_async():
    check_table(
        """
        #- io_.py
        def save(): print(1)
        async def load(): return "text"
        def later(): return load()
        def rows(): yield 1
        def first(): return rows().__anext__()
        #- app.py
        from io_ import later, load, save
        async def run():
            save()
            await load()
            await later()
        """,
        ("def save => async def save", "async app.py:3"),
        ("def save => async def save", "    save() =>     await save()", ""),
        (
            "def save => async def save",
            "    save() =>     print(save())",
            "[edited-caller] app.py:3",
        ),
        ("def rows => async def rows", "[result-passed-on] io_.py:5"),
        ("async def load => def load", "async app.py:4"),
        (
            'async def load(): return "text" => def load(): return pool.submit()',
            "[unknown-result] app.py:4",
        ),
        ("def later(): return => async def later(): return await", "[already-awaitable] app.py:5"),
    )


def test_python_bases_decorators_and_parse_errors():
    check_table(
        """
        #- lib.py
        import functools
        from dataclasses import dataclass
        from web import View
        class Bad(Exception):
            def explain(self): return 1
            def add_note(self, note): return 2
        class Page(View):
            def heading(self): return 3
            def dispatch(self): return super().dispatch()
        @dataclass
        class Point:
            x: int
            y: int = 0
        @functools.lru_cache
        def cached(n): return n
        #- run.py
        from lib import Bad, Page, Point, cached
        Bad().explain()
        Bad().add_note("")
        Page().heading()
        Page().dispatch()
        Point(1, y=2)
        if __name__ == "__main__":
            cached(1)
            if Bad:
                cached(2)
        """,
        ("def explain(self): return 1 => pass", "removed run.py:2"),
        ("def add_note(self, note): return 2 => pass", "[outside-base] run.py:3"),
        ("def heading => def title", "removed run.py:4"),
        ("def heading(self): return 3 => pass", "[outside-base] run.py:4"),
        ("def dispatch => def route", ""),
        ("y: int = 0 => z: int = 0", "signature run.py:6"),
        ("y: int = 0 => y: int = 0\n    z: int = 1", ""),
        ("x: int => x: int\n    w: int", "signature run.py:6"),
        ("x: int => x: int\n    w: ClassVar[int]", ""),
        ("cached(n): => cached(n, m):", "signature run.py:8 run.py:10"),
        (
            "@functools.lru_cache\ndef cached(n): => @inject\ndef cached(n, m):",
            "[decorated] run.py:8 run.py:10",
        ),
        (
            "cached(n): return n => kept(n): return n\ndef broken(:",
            "removed run.py:1 run.py:8 run.py:10",
        ),
    )


def test_python_self_enums_and_untyped_async():
    check_table(
        """
        #- lib.py
        import asyncio
        from enum import Enum
        class Cart:
            def __init__(self): self.tidy()
            def tidy(self): pass
        class Shown:
            def show(self): return 1
        class Kind(Enum):
            DISK = 1
            def label(self): return 2
        def setting(): return getattr(asyncio, "x")
        def pending(): return asyncio.sleep(1)
        def rows(): yield 1
        #- run.py
        from lib import Kind, pending, rows, setting
        print(setting(), pending(), Kind.DISK.label())
        for row in rows(): pass
        """,
        ("self.tidy() => self.sweep()", "undefined lib.py:4"),
        ("return 1 => return self.render()", ""),
        ("Kind.DISK => Kind.TAPE", "undefined run.py:2"),
        ("def setting => async def setting", "async run.py:2"),
        ("def pending(): return => async def pending(): return await", "[unknown-result] run.py:2"),
        ("def rows => async def rows", "async run.py:3"),
        ("def rows => async def rows", "for row => async for row", ""),
    )


def test_a_module_is_no_copy_of_a_library_just_because_it_is_about_vendors():
    files = {"vendor_fees.py": "RATE = 1\n", "run.py": "import vendor_fees\n"}
    check_table(files, ({"vendor_fees.py": None}, "removed run.py:1"))
