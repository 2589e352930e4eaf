"""Which tests a change selects: every one that may load or run it, and no other."""

from support.changes import changes
from support.selection import check, selected

LIBRARY = """
    #- pyproject.toml
    [project]
    name = "shop"
    readme = "README.md"
    scripts = {shop = "shop.tax:duty"}
    [tool.pytest.ini_options]
    addopts = "--cov=shop"
    #- README.md
    Shop
    #- docs/guide.md
    shop.tax.rate
    #- shop/__init__.py
    from shop.tax import duty, rate
    __all__ = ["duty", "rate"]
    #- shop/tax.py
    LIMIT = 10
    def rate():
        return "rate"
    def duty():
        return "duty"
    if __name__ == "__main__":
        duty()
    #- shop/visitor.py
    class Visitor:
        def visit(self, kind):
            return getattr(self, "visit_" + kind)()
        def visit_leaf(self):
            return "leaf"
    #- shop/verbs.py
    def add():
        return "added"
    #- shop/fallback.py
    class Visitor: ...
    try:
        from shop.visitor import Visitor
    except ImportError:
        pass
    class Walker(Visitor): ...
    #- shop/registry.py
    import hooks
    @hooks.on("start")
    def start():
        return "started"
    def other(): ...
    #- shop/seed.py
    def rows():
        return "rows"
    def wipe():
        return "wiped"
    #- tests/conftest.py
    import pytest
    from shop import seed
    @pytest.fixture
    def table():
        return seed.rows()
    @pytest.fixture(autouse=True)
    def clean():
        seed.wipe()
    #- tests/test_rate.py
    from shop import rate
    def test_rate(table):
        rate()
    #- tests/test_duty.py
    from shop import duty
    def test_duty():
        duty()
    #- tests/test_visitor.py
    from shop.visitor import Visitor
    class TestVisitor:
        def test_it(self):
            Visitor().visit("leaf")
    #- tests/test_inherited.py
    from test_visitor import TestVisitor
    class TestAgain(TestVisitor): ...
    #- tests/test_fallback.py
    from shop.fallback import Walker
    def test_it():
        Walker()
    #- tests/test_verbs.py
    from shop import verbs
    def test_it(name):
        getattr(verbs, name)()
    #- tests/test_registry.py
    from shop.registry import other
    def test_it():
        other()
    """


def test_an_edit_in_a_function_selects_only_the_tests_that_may_run_it():
    check(
        LIBRARY,
        ('return "rate" => return 1', "rate"),
        ('return "duty" => return 1', "duty"),
        ('return "leaf" => return 1', "fallback inherited visitor"),
        ('return "added" => return 1', "verbs"),
        ('return "started" => return 1', "registry"),
        ('return "rows" => return 1', "rate"),
        ('return "wiped" => return 1', "all"),
        ("def other(): ... => def other(): ...\n\n# new\ndef unused(): ...", "registry"),
    )


def test_any_other_edit_selects_the_tests_that_load_the_file():
    check(
        LIBRARY,
        ("LIMIT = 10 => LIMIT = 11", "all"),
        ('return "rate" => return (', "all"),
        ('return "rate" => return await rate()', "all"),
        ("def add(): => def add(a=1 / 0):", "verbs"),
        ('@hooks.on("start")\n => ', "registry"),
        ({"shop/visitor.py": None}, "fallback inherited visitor"),
        ({"tests/test_visitor.py": None}, "inherited"),
        ({"tests/test_new.py": "def test_new(): ...\n"}, "new"),
        ('name = "shop" => name = "store"', "all"),
        ({"README.md": "New", "docs/guide.md": "New", ".github/workflows/ci.yml": "on: push"}, ""),
    )


def test_a_search_that_runs_out_falls_back_on_whole_files(monkeypatch):
    monkeypatch.setattr("revgraph.graph.selection.selector._MOST_FILES_SEARCHED", 0)
    with changes(LIBRARY) as impact:
        edit = 'return "duty" => return 1'
        assert len(impact(edit, ask=selected).tests) == 7
        assert list(impact(edit, ask=selected, bounded=False).tests) == ["tests/test_duty.py"]


def test_code_that_is_named_in_a_string_found_by_a_scan_or_run_in_a_process():
    fixture = """
    #- app/__init__.py
    #- app/jobs.py
    def nightly():
        return "nightly"
    #- app/queue/__init__.py
    from importlib import import_module
    def load(name):
        return import_module(f"app.plugins.{name}")
    #- app/plugins/csv.py
    def run():
        return "csv"
    #- app/logs.py
    class Handler:
        def emit(self):
            return "emitted"
    #- conf/logging.yaml
    class: app.logs.Handler
    #- tools/lib/helper.py
    def assist():
        return "assisted"
    #- tests/test_jobs.py
    def test_it(queue):
        queue.send("app.jobs:nightly")
    #- tests/test_plugins.py
    from app.queue import load
    def test_it():
        load("c" + "sv")
    #- tests/test_logs.py
    def test_it(configure):
        configure("conf/logging.yaml")
    #- tests/test_helper.py
    from helper import assist
    def test_it():
        assist()
    """
    process = "import subprocess\ndef test_it():\n    subprocess.run(['app'])\n"
    check(
        fixture,
        ('return "nightly" => return 1', "jobs"),
        ('return "csv" => return 1', "plugins"),
        ('return "emitted" => return 1', "logs"),
        ('return "assisted" => return 1', "helper"),
    )
    check(
        {"app.py": "def main():\n    return 0\n", "README.md": "", "test_cli.py": process}
        | {"test_other.py": "def test_it(): ...\n"},
        ("return 0 => return 1", "cli"),
        ({"README.md": "New"}, ""),
    )


def test_an_entry_point_or_a_runner_setting_loads_code_for_every_test():
    fixture = """
    #- pyproject.toml
    [project.entry-points.pytest11]
    shop = "shop.plugin"
    #- tox.ini
    [testenv]
    commands = mypy shop/typed.py
    [pytest]
    addopts = -p shop.extra
    #- shop/__init__.py
    #- shop/plugin.py
    def pytest_configure():
        return "plugin"
    #- shop/extra.py
    def pytest_configure():
        return "extra"
    #- shop/typed.py
    def typed():
        return "typed"
    #- tests/test_a.py
    def test_it(): ...
    #- tests/test_b.py
    def test_it(): ...
    """
    check(
        fixture,
        ('return "plugin" => return 1', "all"),
        ('return "extra" => return 1', "all"),
        ('return "typed" => return 1', ""),
    )


def test_templates_and_data_select_their_readers_or_else_every_test():
    fixture = """
    #- mail/__init__.py
    #- mail/render.py
    load = loader("mail")
    def reminder():
        return load("reminder.txt")
    def subject(): ...
    #- mail/templates/reminder.txt
    Hello {% include "footer.txt" %}
    #- mail/templates/footer.txt
    Bye
    #- mail/prompts/review.md
    Review
    #- README.md
    Mail
    #- tests/test_body.py
    from mail.render import reminder
    def test_it():
        reminder()
    #- tests/test_subject.py
    from mail.render import subject
    def test_it():
        subject(open("README.md"))
    #- tests/golden/test_named.py
    def test_it():
        open("cases/one.json")
    #- tests/golden/test_globbed.py
    def test_it(here):
        here.glob("*.json")
    #- tests/golden/test_neither.py
    def test_it(): ...
    #- tests/golden/cases/one.json
    {}
    #- tests/golden/snapshot.txt
    old
    """
    check(
        fixture,
        ("Hello => Dear", "body"),
        ("Bye => Yours", "all"),
        ("Review => Judge", "all"),
        ({"README.md": "New"}, "subject"),
        ({"tests/golden/cases/one.json": "[]"}, "globbed named"),
        ({"tests/golden/snapshot.txt": "new"}, "globbed named neither"),
    )


def test_an_application_loads_its_code_for_every_test_of_its_own_project():
    fixture = """
    #- web/pyproject.toml
    #- web/site/settings.py
    INSTALLED_APPS = ["orders"]
    MIDDLEWARE = ["orders.middleware.Timing"]
    #- web/orders/middleware.py
    class Timing:
        def __call__(self, request):
            return "timed"
    #- web/orders/templatetags/money.py
    def cents():
        return "cents"
    #- web/orders/tests.py
    def test_it(client): ...
    #- web/users/test_users.py
    def test_it(client): ...
    #- cli/pyproject.toml
    #- cli/tool.py
    def tool():
        return "tool"
    #- cli/test_tool.py
    from tool import tool
    def test_it():
        tool()
    """
    check(
        fixture,
        ('return "timed" => return 1', "tests users"),
        ('return "cents" => return 1', "tests users"),
        ('return "tool" => return 1', "tool"),
        ({"cli/pyproject.toml": "[project]"}, "tool"),
    )


def test_what_only_a_plugin_or_a_convention_asks_for_selects_every_test():
    fixture = """
    #- shop/factory.py
    def create():
        return "created"
    #- shop/dags/nightly.py
    from scheduler import task
    @task
    def nightly():
        return "scheduled"
    #- shop/templates/docs/help.html
    Help
    #- shop/native.c
    int fast(void) { return 12345; }
    #- examples/demo.py
    from shop.factory import create
    open("help.html")
    #- tests/conftest.py
    import pytest
    from shop.factory import create
    @pytest.fixture
    def app():
        return create()
    #- tests/test_a.py
    def test_it(client):
        assert client.get("help.html")
    #- tests/test_b.py
    def test_it(client): ...
    """
    check(
        fixture,
        ('return "created" => return 1', "all"),
        ('return "scheduled" => return 1', "all"),
        ("Help => Aid", "all"),
        ("12345 => 1", "all"),
        ({"examples/demo.py": "print()", "examples/data.csv": "1"}, ""),
    )


def test_settings_count_the_same_however_they_were_saved():
    settings = '[tool.pytest.ini_options]\naddopts = "-p shop.hooks --cov shop.tax"\n'
    files = {f"shop/{name}.py": f"def run():\n    return '{name}'\n" for name in ("hooks", "tax")}
    files |= {f"test_{name}.py": "def test_it(): ...\n" for name in "ab"}
    check(
        files | {"pyproject.toml": "\ufeff" + settings.replace("\n", "\r\n")},
        ("'hooks' => 1", "all"),
        ("'tax' => 1", ""),
    )
    check(files | {"pyproject.toml": "[broken\n" + settings}, ("'hooks' => 1", "all"))


def test_a_line_that_only_looks_like_a_comment_is_an_edit():
    fixture = '''
    #- shop/pages.py
    # A note.
    INTRO = """
    # Welcome
    """
    def footer():
        return "bye"
    #- tests/test_intro.py
    from shop.pages import INTRO
    def test_it(): assert INTRO
    #- tests/test_footer.py
    from shop.pages import footer
    def test_it(): footer()
    '''
    check(
        fixture,
        ("A note => A remark", '"bye" => 1', "footer"),
        ("Welcome => Hello", '"bye" => 1', "footer intro"),
        ("# Welcome => # Welcome\n\n# Again", '"bye" => 1', "footer intro"),
        ("def footer => \n\ndef footer", '"bye" => 1', "footer"),
    )
