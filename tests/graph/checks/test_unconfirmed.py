"""The uses that remain, and are proved neither broken nor fine."""

from support.changes import changes

SHOP = """
    #- shop.py
    from web import Model
    class Base:
        def weight(self): return 0
    class Order(Model):
        def total_due(self): return 1
        def label(self): return 2
    class Box(Base):
        def weight(self): return 3
        def get(self, key): return 4
    #- views.py
    from shop import Box, Order
    def show(found):
        Order().total_due()
        Order().total_due()
        Order().label()
        found.total_due()
        return Box().weight()
    #- other.py
    def run(settings): return settings.get("a")
    #- tests/test_shop.py
    from shop import Order
    def test_total(): assert Order().total_due()
"""


def listed(impact):
    return [f"{each.path}:{each.line} {each.exemption}" for each in impact.unconfirmed]


def test_uses_of_deleted_methods_are_ranked_and_explained():
    with changes(SHOP) as impact:
        found = impact("def total_due(self): return 1 => pass", "def label(self): return 2 => pass")
    assert not found.breakages
    assert listed(found) == [
        "views.py:3 outside-base",
        "views.py:5 outside-base",
        "views.py:4 outside-base",
        "tests/test_shop.py:2 outside-base",
        "views.py:6 unknown-receiver",
    ]
    first = found.unconfirmed[0]
    assert (first.symbol, first.check) == ("Order.total_due", "removed")
    assert first.text == "Order().total_due()"
    assert first.reason == (
        "`Order.total_due` was removed; a base from outside the repository may have it."
    )


def test_a_use_that_is_proved_fine_or_only_has_a_common_name_is_not_listed():
    with changes(SHOP) as impact:
        inherited = impact("def weight(self): return 3 => pass")
        assert not inherited.unconfirmed
        assert inherited.symbols[-1].moved_to.symbol == "Base.weight"
        assert not impact("def get(self, key): return 4 => pass").unconfirmed
        assert not impact("label(self) => label(self, short=False)").unconfirmed
        assert not impact("return 1 => return 5").unconfirmed


def test_members_of_a_class_that_a_library_replaces():
    own = "class Order(Model):\n    def total_due(self): return 1\n    def label(self): return 2"
    with changes(SHOP) as impact:
        found = impact(f"{own} => from far import Order")
    assert not found.breakages
    assert "views.py:5 receiver-changed" in listed(found)
    assert "views.py:1 outside-import" in listed(found)


def test_a_deleted_override_leaves_its_calls_to_the_base():
    with changes(
        """
        //- Job.java
        class Job extends far.Task {
            @Override void start() {}
        }
        class Runner { void run(Job job) { job.start(); } }
        """
    ) as impact:
        assert listed(impact("@Override void start() {} => ")) == ["Job.java:4 inherited"]
