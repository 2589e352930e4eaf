"""A framework loads every file, but runs most of them only for certain tests."""

from support.selection import check

DJANGO = """
    #- site/settings.py
    INSTALLED_APPS = ["shop"]
    ROOT_URLCONF = "shop.urls"
    MIDDLEWARE = ["shop.middleware.Timing"]
    DATABASE_ROUTERS = ["shop.middleware.Router"]
    #- shop/__init__.py
    #- shop/middleware.py
    class Timing:
        def __call__(self, request):
            return "timed"
    class Router:
        def db_for_read(self, model):
            return "routed"
    #- shop/models.py
    from django.db import models
    from django.dispatch import receiver
    class Order(models.Model):
        def badge(self):
            return "badge"
        def save(self):
            return "saved"
    @receiver("saved")
    def audit():
        return "audit"
    #- shop/urls.py
    from django.contrib import admin
    from django.urls import path
    from shop import views
    urlpatterns = [
        path("orders/<int:pk>/", views.show, name="order"),
        path("help/", views.guide),
        path("admin/", admin.site.urls),
    ]
    #- shop/views.py
    from django.contrib.auth.decorators import login_required
    @login_required
    def show(request, pk):
        return render("shop/order.html"), "shown"
    def guide(request):
        return redirect("order", 1)
    #- shop/admin.py
    from django.contrib import admin
    @admin.register("Order")
    class OrderAdmin(admin.ModelAdmin):
        def get_queryset(self):
            return "listed"
    #- shop/templates/shop/order.html
    {{ order.badge }} {{ 1|cents }}
    #- shop/templatetags/money.py
    @register.filter
    def cents():
        return "cents"
    #- shop/management/commands/purge.py
    from django.core.management import BaseCommand
    class Command(BaseCommand):
        def handle(self):
            return "purged"
    #- tests/test_order.py
    def test_it(client, pk):
        client.get(f"/orders/{pk}/")
    #- tests/test_help.py
    def test_it(client):
        client.get("/help/")
    #- tests/test_followed.py
    def test_it(client):
        client.get("/help/", follow=True)
    #- tests/test_named.py
    def test_it(client):
        url = reverse("order", args=[1])
        client.get(url)
    #- tests/test_admin.py
    def test_it(client):
        client.get("/admin/shop/order/")
    #- tests/test_purge.py
    def test_it():
        call_command("purge")
    """


def test_a_template_is_not_named_by_a_namesake_a_migration_or_a_translation():
    others = """
    #- templates/order.html
    #- templates/404.html
    {% extends "order.html" %}
    #- shop/migrations/0001_initial.py
    ForeignKey(to="shop.order")
    #- locale/de.xlf
    <context>shop/templates/shop/order.html shop/views.py</context>
    """
    check(DJANGO + others, ('return "badge" => return 1', "followed named order"))


def test_a_view_set_runs_only_for_the_routes_of_its_router():
    api = """
    #- shop/api.py
    from rest_framework import routers, viewsets
    class Carts(viewsets.ViewSet):
        def list(self, request):
            return "carts"
    router = routers.SimpleRouter()
    router.register("carts", Carts, basename="cart")
    #- tests/test_carts.py
    def test_it(client):
        client.get("/carts/")
    """
    mounted = "from shop.api import router\n    urlpatterns = [\n        *router.urls,"
    fixture = DJANGO.replace("urlpatterns = [", mounted) + api
    check(fixture, ('return "carts" => return 1', "carts"))


def test_django_runs_code_for_requests_templates_and_commands():
    check(
        DJANGO,
        ('return "timed" => return 1', "admin followed help named order"),
        ('"shown" => 1', "followed named order"),
        ('return "badge" => return 1', "followed named order"),
        ('return "cents" => return 1', "followed named order"),
        ('return "listed" => return 1', "admin"),
        ('return "purged" => return 1', "purge"),
        ('return "routed" => return 1', "all"),
        ('return "saved" => return 1', "all"),
        ('return "audit" => return 1', "all"),
    )


def test_a_handler_runs_for_those_who_hold_a_piece_of_its_url():
    fixture = """
    #- api.py
    from fastapi import APIRouter, FastAPI
    app, orders = FastAPI(), APIRouter(prefix="/orders")
    @orders.get("/{pk}")
    def show(pk):
        return "shown"
    @orders.get("/{pk}/lines")
    def lines(pk):
        return "lines of it"
    @app.get("/old")
    def old():
        return redirect("/orders/1/lines"), "moved"
    @app.get("/{page}")
    def page(page):
        return "any page"
    app.include_router(orders)
    #- test_show.py
    from api import app
    def test_it(send, pk):
        send("/orders/" + pk)
    #- test_lines.py
    from api import app
    def test_it(send, order):
        send(f"{order.url}/lines?all=1")
    #- test_old.py
    from api import app
    def test_it(send):
        send("http://testserver/old")
    #- test_every.py
    from api import app
    def test_it(send):
        [send(each.path) for each in app.routes]
    #- test_apart.py
    def test_it(send):
        send("/orders/1")
    """
    check(
        fixture,
        ('return "shown" => return 1', "every show"),
        ('return "lines of it" => return 1', "every lines old"),
        ('"moved" => 1', "every old"),
        ('return "any page" => return 1', "every lines old show"),
    )


def test_an_express_handler_selects_the_tests_that_may_request_it():
    check(
        """
        //- package.json
        {}
        //- src/handlers.js
        export function search() { return "found"; }
        export function tags() {}
        //- src/app.js
        import express from "express";
        import { search, tags } from "./handlers.js";
        export const app = express().get("/search", search);
        app.get("/tags", tags);
        //- src/client.js
        export function find() { return fetch("/search"); }
        //- test/direct.test.js
        import { app } from "../src/app.js";
        request(app).get("/search?q=tea");
        //- test/client.test.js
        import "../src/app.js";
        import { find } from "../src/client.js";
        test(() => find());
        //- test/tags.test.js
        import { app } from "../src/app.js";
        request(app).get("/tags");
        """,
        ('"found" => "lost"', "client direct"),
    )
