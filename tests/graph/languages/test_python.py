import pytest

from support.fixtures import check, places, project


def test_renamed_imports_reach_their_own_module_under_any_root():
    check("""
        #- services/shop/pyproject.toml
        #- services/shop/src/shop/__init__.py
        #- services/shop/src/shop/tax.py
        def rate(): ...
        #- services/shop/src/shop/shipping.py
        def rate(): ...
        #- tools/report.py
        import shop.shipping
        import shop.tax as levy
        from shop import tax as duty
        from shop.tax import rate as tax_rate

        def total(carrier):
            tax_rate()            #-> services/shop/src/shop/tax.py:rate
            levy.rate()           #-> services/shop/src/shop/tax.py:rate
            duty.rate()           #-> services/shop/src/shop/tax.py:rate
            shop.shipping.rate()  #-> services/shop/src/shop/shipping.py:rate
            carrier.rate()        #-> unknown
    """)


def test_each_service_imports_its_own_package_of_a_shared_name():
    check("""
        #- billing/app/__init__.py
        def navigate(): ...
        #- billing/main.py
        from app import navigate
        navigate()  #-> billing/app/__init__.py:navigate
        #- search/app/__init__.py
        def navigate(): ...
        #- search/main.py
        from app import navigate
        navigate()  #-> search/app/__init__.py:navigate
    """)


def test_a_stray_file_does_not_capture_an_outside_module():
    check("""
        #- scripts/requests.py
        def get(): ...
        #- shop/__init__.py
        #- shop/json.py
        def loads(): ...
        #- shop/client.py
        import json
        import requests
        requests.get()  #-> external
        json.loads()    #-> external
    """)


def test_relative_imports_stars_reexports_and_cycles_end_at_the_definition():
    check("""
        #- shop/__init__.py
        from .a import *
        from .b import pay as charge
        #- shop/a.py
        from .b import *
        def _hidden(): ...
        #- shop/b.py
        from .a import *
        __all__ = ["pay"]
        def pay(): ...
        def unlisted(): ...
        #- shop/web/views.py
        from .. import charge, pay
        from ..a import *
        charge()    #-> shop/b.py:pay
        pay()       #-> shop/b.py:pay
        unlisted()  #-> external
        _hidden()   #-> external
    """)


def test_self_and_super_follow_the_order_of_the_bases():
    check("""
        #- jobs.py
        class Base:
            def run(self): ...
            def stop(self): ...
        class Left(Base): ...
        class Right(Base):
            def run(self): ...
        class Job(Left, Right):
            def stop(self):
                self.run()      #-> jobs.py:Right.run
                super().stop()  #-> jobs.py:Base.stop
                run()           #-> external
            @classmethod
            def make(cls):
                cls().stop()    #-> jobs.py:Job.stop
    """)


def test_a_class_can_extend_the_import_whose_name_it_takes():
    check("""
        #- base.py
        class Form:
            def clean(self): ...
        #- mine.py
        from base import Form
        class Form(Form): ...
        Form().clean()  #-> base.py:Form.clean
    """)


def test_types_flow_through_fields_results_containers_and_patterns():
    check("""
        #- m.py
        from contextlib import contextmanager
        from typing import Generic, Iterator, Optional, TypeVar
        T = TypeVar("T")
        class Decoy:
            def send(self): ...
        class Mailer(Exception):
            def send(self): ...
        class Box(Generic[T]):
            def __init__(self, held: T): self.held = held
        @contextmanager
        def opened() -> Iterator[Mailer]: yield Mailer()
        def build(): return Mailer()
        class Shop:
            by_name: "dict[str, Optional[Mailer]]"
            def __init__(self):
                self.mailer = None
                self.mailer = build()
            @property
            def pair(self) -> tuple[Decoy, Mailer]: ...
            async def later(self) -> Mailer: ...
            async def send(self, unknown, *rest: Mailer):
                self.mailer.send()                                #-> m.py:Mailer.send
                self.by_name["a"].send()                          #-> m.py:Mailer.send
                for _, each in self.by_name.items(): each.send()  #-> m.py:Mailer.send
                first, second = self.pair
                first.send()                                      #-> m.py:Decoy.send
                second.send()                                     #-> m.py:Mailer.send
                Box(Mailer()).held.send()                         #-> m.py:Mailer.send
                (await self.later()).send()                       #-> m.py:Mailer.send
                [one.send() for one in rest]                      #-> m.py:Mailer.send
                sorted(rest, key=lambda one: one.send())          #-> send=m.py:Mailer.send
                with opened() as held: held.send()                #-> send=m.py:Mailer.send
                if isinstance(unknown, Mailer):
                    unknown.send()                                #-> m.py:Mailer.send
                unknown.send()                                    #-> unknown
                try: pass
                except Mailer as caught: caught.send()            #-> m.py:Mailer.send
    """)


def test_locals_hide_definitions_and_nested_functions_are_found():
    check("""
        #- m.py
        def pay(): ...
        def outer(cart):
            def first(): second()  #-> m.py:outer.second
            def second(): pay()    #-> m.py:pay
        def shadow(pay):
            pay()
        class Till:
            def pay(self): ...
            def close(self): pay()  #-> m.py:pay
    """)
    with project({"m.py": "def pay(): ...\ndef shadow(pay):\n    pay()\n"}) as graph:
        assert graph.callers("pay").total == 0


def test_only_a_name_that_fits_one_definition_is_inferred():
    check("""
        #- m.py
        class Cart:
            def checkout(self, card): ...
            def append(self, item): ...
        class Sale(Cart):
            def checkout(self, card): ...
        def use(cart):
            cart.checkout(1)     #-> ~m.py:Cart.checkout
            cart.checkout(1, 2)  #-> unknown
            cart.append(1)       #-> unknown
            [].append(1)         #-> external
    """)


def test_overload_signatures_pick_the_result_and_stand_for_their_body():
    check("""
        #- m.py
        from typing import overload
        class One:
            def go(self): ...
        class Two:
            def go(self): ...
        @overload
        def make(a) -> One: ...
        @overload
        def make(a, b) -> Two: ...
        def make(a, b=None): ...
        make(1)          #-> m.py:10
        make(1, 2).go()  #-> m.py:Two.go
    """)


def test_a_variable_at_the_top_is_what_its_calls_reach():
    check("""
        #- m.py
        def lazy(f): ...
        def text(): ...
        text_lazy = lazy(text)  #-> text=m.py:text
        #- use.py
        try:
            from m import text
        except ImportError:
            text = None
        from m import text_lazy
        text_lazy()  #-> m.py:text_lazy
        text()       #-> m.py:text
    """)


def test_calls_of_a_class_and_of_its_heirs_reach_the_constructor():
    with project("""
        #- m.py
        class Base:
            def __init__(self): ...
        class Heir(Base): ...
        class Own(Base):
            def __init__(self): super().__init__()
        Base()
        Heir()
        Own()
    """) as graph:
        found = graph.callers("Base.__init__").callers
    assert [(use.line, use.via) for use in found] == [(5, None), (6, None), (7, "Heir")]


def test_an_assignment_sets_a_property_rather_than_defining_a_field():
    with project("""
        #- m.py
        class Base:
            def __init__(self): self.folder = 1
            @property
            def folder(self): ...
            @folder.setter
            def folder(self, value): ...
        class App(Base):
            def __init__(self): self.folder = 2
        App().folder
    """) as graph:
        found = graph.callers("Base.folder").callers
    assert [(use.kind, use.line) for use in found] == [("write", 2), ("write", 8), ("reference", 9)]


def test_uses_that_are_not_calls_have_their_own_kinds():
    with project("""
        #- m.py
        class Auth: ...
        #- routes.py
        from m import Auth
        table = {"/": Auth}
        @Auth
        def view(user: Auth): ...
        class Admin(Auth): ...
    """) as graph:
        found = graph.callers("Auth").callers
    assert [(use.kind, use.symbol) for use in found] == [
        ("decorator", "view"),
        ("inherit", "Admin"),
        ("reference", "table"),
        ("type", "view"),
    ]


SOURCE = "# café 🎉\n@mark\ndef first(): ...\n\x0c\ndef second():\n    first()\n"


@pytest.mark.parametrize(
    "data",
    [
        SOURCE.encode(),
        SOURCE.encode("utf-8-sig"),
        SOURCE.replace("\n", "\r\n").encode(),
        SOURCE.encode("latin-1", "ignore"),
    ],
    ids=["plain", "bom", "crlf", "latin-1"],
)
def test_names_and_lines_survive_any_way_of_saving(data):
    with project({"m.py": data}) as graph:
        outline = [(s.name, s.start, s.line, s.end) for s in graph.outline("m.py").symbols]
        [use] = graph.callers("first").callers
    assert outline == [("first", 2, 3, 3), ("second", 5, 5, 6)]
    assert (use.line, use.symbol, use.text) == (6, "second", "first()")


def test_a_syntax_error_keeps_what_parsed_and_says_so():
    with project({"m.py": "def pay(): ...\ndef ok():\n    pay()\nclass = ) broken (\n"}) as graph:
        answer = graph.callers("pay")
    assert places(answer.callers) == ["m.py:3"]
    assert "partly parsed" in answer.notes[0]


def test_deep_nesting_and_long_chains_resolve():
    nested = "pay(" * 3000 + ")" * 3000
    chain = "Query()" + ".where()" * 2000 + ".last()"
    steps = "".join(f"    q{n + 1} = q{n}.where()\n" for n in range(2000))
    source = (
        "def pay(): ...\nclass Decoy:\n    def last(self): ...\n"
        "class Query:\n    def where(self): return self\n    def last(self): ...\n"
        f"{nested}\n{chain}\ndef f(q0: Query):\n{steps}    q2000.last()\n"
    )
    with project({"m.py": source}) as graph:
        assert places(graph.callers("pay").callers) == ["m.py:7"]
        assert places(graph.callers("Query.last").callers) == ["m.py:8", "m.py:2010"]


def test_a_cycle_longer_than_the_stack_ends():
    ring = "".join(f"def f{n}(): return f{(n + 1) % 500}()\n" for n in range(500))
    with project({"m.py": ring + "class A:\n    def get(self): ...\nf0().get()\n"}) as graph:
        assert places(graph.callers("A.get").possible) == ["m.py:503"]


def test_a_descriptor_in_a_class_body_gives_what_it_gets():
    check("""
        #- m.py
        from typing import Generic, TypeVar, overload
        T = TypeVar("T")
        class Late(Generic[T]):
            @overload
            def __get__(self, instance: None, owner) -> "Late[T]": ...
            @overload
            def __get__(self, instance: object, owner) -> T: ...
            def __get__(self, instance, owner): ...
            def start(self): ...
        class Engine:
            def start(self): ...
        class Car:
            engine: Late[Engine] = Late()
            def __init__(self):
                self.spare = Late()
            def drive(self):
                self.engine.start()  #-> m.py:Engine.start
                self.spare.start()  #-> m.py:Late.start
                Car.engine.start()  #-> m.py:Late.start
    """)


def test_a_protocol_takes_its_arguments_from_whatever_has_its_methods():
    check("""
        #- m.py
        from typing import Protocol, Self, TypeVar
        T = TypeVar("T")
        class Makes(Protocol[T]):
            @classmethod
            def make(cls) -> T: ...
        def build(maker: Makes[T]) -> T: ...
        class Engine:
            @classmethod
            def make(cls) -> Self: ...
            def start(self): ...
        class Pump:
            def start(self): ...
        build(Engine).start()  #-> start=m.py:Engine.start
    """)


def test_a_member_of_an_enum_is_an_instance_of_it():
    check("""
        #- kinds.py
        from enum import Enum
        class Size:
            def label(self): ...
        class Kind(Enum):
            DISK = Size()
            _plain = Size()
            def label(self): ...
        class Holder:
            DISK = Size()
        Kind.DISK.label()    #-> kinds.py:Kind.label
        Kind._plain.label()  #-> kinds.py:Size.label
        Holder.DISK.label()  #-> kinds.py:Size.label
    """)


def test_a_type_parameter_with_a_default_is_known_by_its_name():
    check("""
        #- a.py
        class A:
            def go(self): ...
        class B:
            def go(self): ...
        class Box[T = A]:
            def get(self) -> T: ...
        def run(box: Box[B]):
            box.get().go()  #-> a.py:B.go
    """)
