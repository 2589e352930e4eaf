"""An edit to a method or a wrapper selects those who run it, and not all who load it."""

from support.selection import check


def test_a_method_runs_for_those_who_spell_it_unless_outside_code_may_call_it():
    fixture = """
    #- shop.py
    import library
    class Cart:
        def total(self):
            return "total"
        def listed(self):
            return "listed"
        def write(self):
            return "protocol"
        def hook(self):
            return "hook"
        @staticmethod
        def limit(): ...
    def show(cart):
        cart.listed()
    class Filters:
        def narrow(self):
            return "mixed in"
    class Page(Filters, library.ListView): ...
    def pay(cart, name="listed"):
        cart.total(), cart.write(), cart.narrow(), getattr(cart, name)
    #- test_pay.py
    from shop import Cart, pay
    def test_it():
        pay(Cart()).hook()
    #- test_new.py
    from shop import Cart, Page
    def test_it():
        Cart(), Page()
    #- test_other.py
    from shop import Cart, pay
    def test_it(fake):
        pay(fake), Cart.limit()
    """
    check(
        fixture,
        ('return "total" => return 1', "pay"),
        ('return "listed" => return 1', "pay"),
        ('return "protocol" => return 1', "new pay"),
        ('return "hook" => return 1', "new pay"),
        ('return "mixed in" => return 1', "new"),
    )


def test_a_decorator_that_only_wraps_registers_nothing():
    fixture = """
    #- marks.py
    import bus
    JOBS = {}
    def timed(function):
        name = "applied"
        def wrapper():
            return "wrapper"
        return wrapper
    def job(function):
        JOBS[function.__name__] = function
        return function
    def listens(function):
        bus.subscribe(function)
    def run_all():
        return [each() for each in JOBS.values()]
    #- work.py
    from marks import job, listens, timed
    @timed
    def slow():
        return "slow"
    @job
    def nightly():
        return "nightly"
    @listens
    def heard():
        return "heard"
    #- test_slow.py
    from work import slow
    def test_it():
        slow()
    #- test_jobs.py
    from marks import run_all
    from work import slow
    def test_it():
        run_all()
    """
    check(
        fixture,
        ('return "slow" => return 1', "slow"),
        ('return "wrapper" => return 1', "slow"),
        ('"applied" => 1', "all"),
        ('return "nightly" => return 1', "jobs"),
        ('return "heard" => return 1', "all"),
    )


def test_a_member_may_be_read_without_a_use_of_its_name():
    fixture = """
    #- user.py
    class User:
        @property
        def label(self):
            return "label"
    def greet(user):
        return user.label
    class Schema:
        label = None
    def line(user):
        return "Dear {0.label}, hello".format(user)
    #- test_schema.py
    from user import Schema, User
    def test_it():
        Schema().dump(User())
    #- test_line.py
    from user import User, line
    def test_it():
        line(User())
    #- test_new.py
    from user import User
    def test_it():
        User()
    #- web/bus.js
    export const listener = on("start", function heard() {
      return "heard"
    })
    export const name = () => listener
    export const other = 1
    #- web/other.test.js
    import { other } from "./bus"
    it("runs", () => other)
    """
    check(
        fixture,
        ('return "label" => return 1', "line schema"),
        ('return "heard" => return 1', "other"),
    )


def test_a_module_may_call_a_method_on_what_a_library_hands_back():
    fixture = """
    #- shop.py
    class Cart:
        def total(self):
            return "total"
        def resolve(self):
            return "resolve"
    def pay(cart):
        cart.total(), cart.resolve()
    #- start.py
    from pathlib import Path
    from injection import container
    import shop
    SUM = container.get(shop.Cart).total()
    ROOT = Path(__file__).resolve()
    #- test_pay.py
    from shop import Cart, pay
    def test_it():
        pay(Cart())
    #- test_start.py
    import start
    def test_it(): ...
    """
    check(
        fixture,
        ('return "total" => return 1', "pay start"),
        ('return "resolve" => return 1', "pay"),
    )
