"""The summary comment, as a real Gitea renders it in Chromium.

With COMMENT_PICTURE=docs/images/comment.png, it also saves the picture for the README.
"""

import os
import shutil

import pytest
from playwright.sync_api import sync_playwright

from revgraph.indexer.base.folders import config_home
from support.gitea_server import PASSWORD, RealGitea, running_gitea
from support.model_server import ModelServer, call
from support.reviews import cite, claim, configure, paths_in, report, ruling, rulings

pytestmark = pytest.mark.services

PRICING = """\
TAX = {"DE": 19, "FR": 20}


def total_cents(items, country):
    net = sum(item.cents * item.quantity for item in items)
    return net + net * TAX[country] // 100
"""
WITH_COUPONS = """\
TAX = {"DE": 19, "FR": 20}
COUPONS = {"WELCOME": 500, "VIP": 2000}


def total_cents(items, country, coupon=None):
    net = sum(item.cents * item.quantity for item in items)
    if coupon:
        net -= COUPONS[coupon]
    return net + net * TAX[country] // 100
"""
API = """\
from fastapi import FastAPI

from shop.payments import charge
from shop.pricing import total_cents

app = FastAPI()


@app.post("/orders")
def place_order(order):
    cents = total_cents(order.items, order.country)
    return charge(order.card, cents)


@app.post("/cart/quote")
def quote(cart):
    return {"cents": total_cents(cart.items, cart.country)}


@app.get("/health")
def health():
    return "ok"
"""
SHOP = {
    "pyproject.toml": '[project]\nname = "shop"\ndependencies = ["fastapi"]\n',
    "shop/__init__.py": "",
    "shop/pricing.py": PRICING,
    "shop/api.py": API,
    "shop/payments.py": "def charge(card, cents):\n    return card.book(cents)\n",
    "web/checkout.ts": (
        "export async function checkout(order: object) {\n"
        '  return fetch("/orders", { method: "POST", body: JSON.stringify(order) });\n}\n'
    ),
}
BILLING = {
    "pyproject.toml": '[project]\nname = "billing"\ndependencies = ["shop"]\n',
    "invoices.py": (
        "from shop.pricing import total_cents\n\n\n"
        "def invoice(order):\n    return total_cents(order.items, order.country)\n"
    ),
}
CHANGE = {
    "shop/pricing.py": WITH_COUPONS,
    "shop/api.py": API.replace("order.country)", "order.country, order.coupon)"),
}
CHARGED = cite("shop/api.py", 12, "return charge(order.card, cents)")
FINDINGS = [
    claim(
        path="shop/pricing.py",
        line=8,
        quote="net -= COUPONS[coupon]",
        title="A coupon worth more than the cart charges a negative amount",
        why="A cart of 300 cents with WELCOME comes to -238, which `place_order` then charges.",
        fix="Keep `net` from falling under zero.",
        evidence=[CHARGED],
    ),
    claim(
        path="shop/api.py",
        line=17,
        quote="total_cents(cart.items, cart.country)",
        title="The quote leaves out the coupon, so it differs from the charge",
        why="`quote` passes no coupon, and shows a higher price than the order has.",
        fix="Pass `cart.coupon`.",
        evidence=[cite("shop/api.py", 11, "order.coupon")],
        category="requirements",
        severity="P2",
    ),
]
SUMMARY = "Adds coupons: `total_cents` takes a fixed amount off the net price before it adds tax."


def model(request):
    if "Finding 1 (" in request.prompt:
        asked = enumerate(sorted(FINDINGS, key=lambda each: request.prompt.find(each["title"])), 1)
        return rulings(*(ruling(n, evidence=[CHARGED], severity=e["severity"]) for n, e in asked))
    if request.results:
        return report(*FINDINGS, files=paths_in(request), summary=SUMMARY)
    reads = call("read_file", path="shop/api.py") + call("read_file", path="shop/pricing.py")
    reads += call("read_file", path="web/checkout.ts")
    return reads + call("read_file", path="invoices.py", repo="acme/billing")


def test_the_comment_is_short_and_its_links_lead_to_their_lines(revgraph, tmp_path, monkeypatch):
    with running_gitea() as server, RealGitea(server, tmp_path / "gitea", monkeypatch) as hub:
        hub.add("acme/shop", SHOP)
        hub.add("acme/billing", BILLING)
        configure(config_home(), {"config.yml": f"workspace: {hub.url}/acme/*\n"})
        assert revgraph("index", f"{hub.url}/acme/*").exit_code == 0
        pull = hub.open_pull("acme/shop", CHANGE, "Accept coupons at checkout")
        with ModelServer(model) as scripted:
            run = revgraph("review", pull.url, *scripted.flags(), "--publish", "--format=json")
        assert run.exit_code == 0, run.stdout + run.stderr

        with sync_playwright() as playwright:
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
            page = browser.new_page(viewport={"width": 1180, "height": 1600})
            page.request.post(
                f"{hub.url}/user/login", form={"user_name": "alice", "password": PASSWORD}
            )
            page.goto(pull.url)
            comment = page.locator("#" + run.json["publication"]["url"].partition("#")[2])
            if picture := os.environ.get("COMMENT_PICTURE"):
                comment.locator(".comment-container").screenshot(path=picture)

            body = comment.locator(".render-content")
            visible = body.inner_text()
            for text in ("POST /orders", "POST /cart/quote", "checkout.ts:2", "acme/billing"):
                assert text in visible
            assert not any(text in visible for text in ("/health", "Fix:", "Impact\n"))
            assert page.locator(".commit-status-item", has_text="revgraph/review").count()
            body.get_by_text("Details of F2").click()
            assert "Fix: Pass cart.coupon" in body.inner_text()
            body.get_by_role("link", name="shop/pricing.py:8").click()
            assert page.inner_text("tr.active .lines-code").strip() == "net -= COUPONS[coupon]"
