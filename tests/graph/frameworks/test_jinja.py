from support.changes import changes
from support.fixtures import check, places, project
from support.frameworks import check_changes, check_keys

FLASK = """
    #- app.py
    from flask import Flask, render_template
    from dishes import Dish
    app = Flask(__name__)
    @app.template_filter("euros")
    def in_euros(cents): ...
    def menu():
        return render_template("menu.html", dishes=[Dish()], title="Menu")
    #- dishes.py
    class Dish:
        def price(self): return 1
    class Wine:
        def price(self): return 2
    #- templates/menu.html
    {% extends "base.html" %}{% from "widgets.html" import badge %}
    {% import "widgets.html" as ui %}{% include "banner.html" ignore missing %}
    {% for dish in dishes if dish is not none %}
      {{ dish.price()|euros ~ "!" if dish }} #-> price=dishes.py:Dish.price
      {{ badge("new", tone="green") }} #-> templates/widgets.html:badge
      {{ ui.badge("old") }} #-> templates/widgets.html:badge
      {% include "row.html" %}
    {% endfor %}
    {# {% include "legal.html" %} #}{% raw %}{{ dishes.pop().price() }}{% endraw %}
    {{ dish.price() }} #-> unknown
    #- templates/row.html
    {{ dish.price() }} #-> dishes.py:Dish.price
    #- templates/base.html
    <h1>{{ title }}</h1>
    #- templates/widgets.html
    {% macro badge(text, tone="grey") %}{{ text }}{% endmacro %}
    #- templates/banner.html
    <p>The price includes tax.</p>
    #- templates/legal.html
    <p>Terms</p>
"""

DJANGO = """
    #- shop/views.py
    from django.shortcuts import render
    from django.views.generic import DetailView
    from shop.models import Order
    def receipt(request):
        context = {"order": Order()}
        return render(request, "shop/receipt.html", context) #=> shop/receipt.html
    class OrderView(DetailView):
        model = Order
        template_name = "shop/order.html" #=> shop/order.html
    def page(*args, **kwargs):
        return render(*args, **kwargs)
    def footer(request):
        return page(request, "admin/footer.html") #=> admin/footer.html
    #- shop/models.py
    class Order:
        def total(self): ...
    #- shop/templatetags/money.py
    from django import template
    register = template.Library()
    @register.filter
    def cents(value, unit): ...
    @register.simple_tag(name="rate")
    def exchange_rate(unit): ...
    #- shop/templates/shop/receipt.html
    {% load static money %} #=> money
    {{ order.total|cents:"EUR"|upper }} #=> shop/templatetags/money.py:cents
    {% rate "EUR" as today %} #=> shop/templatetags/money.py:exchange_rate
    {% include "admin/footer.html" with year=2 only %} #=> admin/footer.html
    {% comment %}{{ 1|cents }}{% endcomment %} #=> nothing
    #- shop/templates/shop/order.html
    {% with paid=object %}{{ paid.total }}{% endwith %}
    #- shop/templates/admin/footer.html
    <hr>
"""


def test_variables_and_macros_are_followed_into_templates():
    check(FLASK)


def test_what_a_jinja_template_loses():
    menu = "templates/menu.html"
    check_changes(
        FLASK.replace("#-> ", "#=> "),
        ('tone="grey" => colour=1', f"signature {menu}:5"),
        ("macro badge => macro label", f"removed {menu}:1 {menu}:5 {menu}:6"),
        ('filter("euros") => filter("money")', f"removed {menu}:4"),
        ("title= => heading=", "removed templates/base.html:1"),
        (', title="Menu" => ', "[undefined-variable] templates/base.html:1"),
        ({"templates/row.html": None}, f"removed {menu}:7"),
        ({menu: None}, "removed app.py:7"),
        ({"templates/legal.html": None}, ""),
        ({"templates/banner.html": None}, f"[optional-template] {menu}:2"),
    )


def test_what_is_stored_in_an_environment_is_provided():
    check_changes(
        """
        #- app.py
        from flask import Flask
        app = Flask(__name__)
        app.jinja_env.filters["euros"] = lambda cents: cents / 100
        app.jinja_env.globals.update(today=lambda: 1)
        shout = app.jinja_env.filters["upper"]
        app.search.filters["lower"] = 1
        #- templates/menu.html
        {{ 1|euros }}
        {{ today()|upper|lower }}
        """,
        ('"euros" => "money"', "removed templates/menu.html:1"),
        ("today= => now=", "removed templates/menu.html:2"),
        ('"upper" => "title"', ""),
        ('"lower" => "least"', ""),
    )


def test_a_property_that_becomes_a_method_is_unconfirmed_where_its_object_is_not_known():
    check_changes(
        """
        #- models.py
        import flask
        class Project:
            @property
            def uses_weights(self): ...
        #- templates/menu.html
        {% if g.project.uses_weights %}x{% endif %}
        """,
        ("@property\n    def => def", "[access-changed] templates/menu.html:1"),
    )


def test_a_relative_endpoint_in_a_template_is_a_likely_use():
    check_keys("""
        #- bills.py
        from flask import Blueprint
        bills = Blueprint("bills", __name__)
        @bills.get("/edit")
        def edit(): ...
        @bills.get("/credit")
        def credit(): ...
        #- templates/bills.html
        {{ url_for(".edit") }} #=> ~bills.py:edit
    """)


def test_django_names_templates_filters_and_tags():
    check_keys(DJANGO)


def test_what_a_django_template_loses():
    order, receipt = "shop/templates/shop/order.html", "shop/templates/shop/receipt.html"
    check_changes(
        DJANGO,
        ("def total => def amount", f"removed {order}:1 {receipt}:2"),
        ("def cents => def pence", f"removed {receipt}:2"),
        ("def exchange_rate => def todays_rate", ""),
        ({order: None}, "removed shop/views.py:9"),
        (
            {"shop/templates/admin/footer.html": None},
            f"[library-template] {receipt}:4 shop/views.py:13",
        ),
    )


def test_what_is_not_understood_stays_a_mention_and_unanalysed():
    files = {
        "main.go": "package main\ntype Page struct{}\nfunc (p Page) PageTitle() {}\n",
        "templates/a.html": "{{ range .Pages }}{{ .PageTitle }}{{ end }}\n{% if ( %}{{ a.b( }}",
    }
    with project(files) as graph:
        assert places(graph.callers("PageTitle").mentions) == ["templates/a.html:1"]
    with changes(files) as impact:
        assert [each.reason for each in impact(".Pages => .All").unanalysed] == ["a template"]


def test_a_moved_template_is_reported_at_itself_and_not_at_an_unrelated_edit():
    files = {
        "app.py": "from flask import render_template\n"
        "def index():\n    return render_template('index.html')\nLIMIT = 1\n",
        "templates/index.html": "<h1>Shop</h1>\n",
    }
    moved = {"templates/index.html": None, "templates/home.html": "<h1>Shop</h1>\n"}
    with changes(files) as impact:
        [found] = impact(moved, "LIMIT = 1 => LIMIT = 2").breakages
    assert (found.path, found.line, found.side) == ("templates/index.html", 1, "old")
