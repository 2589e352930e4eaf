"""The map and the impact page, in a real browser that is offline."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from support.layers import LAYERS, ODD
from support.repos import make_repo

pytestmark = pytest.mark.services

CROWD = {
    f"app/module_{n}.py": "".join(
        f"from app.module_{m} import work_{m}\nwork_{m}()\n"
        for m in {n // 2, n // 3, n * 7 % 40} - {n}
    )
    + f"def work_{n}(): pass\n"
    for n in range(40)
}
SYSTEM = {
    "backend/api.py": "from fastapi import FastAPI\napp = FastAPI()\n\n"
    "@app.get('/api/orders')\ndef orders(): pass\n",
    "backend/pay.py": "import pay_pb2_grpc\n\n"
    "def charge(channel):\n    pay_pb2_grpc.PayStub(channel).Charge(None)\n",
    "frontend/orders.ts": "export function load() { return fetch('/api/orders') }\n",
    "payments/server.py": "import pay_pb2_grpc\n\n"
    "class Pay(pay_pb2_grpc.PayServicer):\n    def Charge(self, request, context): pass\n",
    "protos/pay.proto": 'syntax = "proto3";\nmessage M {}\n'
    "service Pay { rpc Charge(M) returns (M); }\n",
}
# The boxes that an arrow passes through, besides those at its ends.
CROSSED = """cy.edges(':visible').toArray().flatMap((edge) => {
  const points = [edge.sourceEndpoint(), ...edge.segmentPoints(), edge.targetEndpoint()];
  const samples = points.slice(1).flatMap((to, at) => Array.from({ length: 50 }, (_, n) => (
    ['x', 'y'].map((axis) => points[at][axis] + (to[axis] - points[at][axis]) * n / 50)
  )));
  return cy.nodes().not(edge.connectedNodes()).filter((node) => samples.some(([x, y]) => (
    Math.abs(x - node.position('x')) < node.width() / 2 &&
    Math.abs(y - node.position('y')) < node.height() / 2
  ))).map((node) => node.data('key'));
})"""


@pytest.fixture(scope="module")
def browser(offline):
    chromium = shutil.which("chromium")
    assert chromium, "Chromium is not installed. Run `make test-services`."
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def visit(browser, revgraph, tmp_path):
    """Opens the map of these files, or with `edits` the picture of that change."""
    page, problems = browser.new_page(offline=True), []
    page.on("pageerror", lambda error: problems.append(error))
    page.on("console", lambda said: said.type == "error" and problems.append(said.text))
    page.on("request", lambda sent: sent.url.startswith("file:") or problems.append(sent.url))

    def visit(files, edits=None, width=1280):
        repo = make_repo(tmp_path / "project", files)
        repo.write(edits or {})
        command = ["impact", "--format", "html"] if edits else ["map", "-o", "-"]
        (tmp_path / "page.html").write_text(revgraph(*command, cwd=repo.path).stdout, "utf-8")
        page.set_viewport_size({"width": width, "height": 800})
        page.goto((tmp_path / "page.html").as_uri())
        return page

    yield visit
    assert not problems
    assert not page.locator("img").count()
    page.close()


def labels(page, selector="node"):
    texts = page.evaluate(f"cy.$('{selector}').map(n => n.data('label'))")
    return {text.split("\n")[0] for text in texts}


def click_box(page, key):
    place = page.evaluate("key => nodeOf(key).renderedPosition()", key)
    page.click("#canvas", position=place)


def link(page, text):
    return page.locator("#panel a").filter(has_text=text).first


def heading(page, text):
    expect(page.locator("h1")).to_have_text(text)


def test_a_symbol_lists_its_users_and_the_address_keeps_the_place(visit):
    page = visit(LAYERS)
    assert labels(page) > {"web/", "core/", "db/"} and ODD in page.inner_text("#panel")
    page.keyboard.type("/store.py\n")
    heading(page, "app/db/store.py")
    link(page, "load").click()
    heading(page, "load")
    assert "Used by (5)" in page.inner_text("#panel")
    link(page, "app/core/cart.py:3").click()
    heading(page, "total")
    page.reload()
    heading(page, "total")
    assert labels(page, ".chosen") == {"cart.py"}
    page.go_back()
    heading(page, "load")
    assert labels(page, ".chosen") == {"store.py"}
    page.goto(page.url.replace("app/db", "gone"))
    heading(page, "app/")


def test_a_cycle_lists_the_uses_that_close_it(visit):
    page = visit(LAYERS)
    link(page, "db/ → core/ → db/").click()
    heading(page, "app/db/ uses app/core/")
    assert labels(page, "node.lit") == {"core/", "db/"}
    assert page.locator("#panel a.row").all_inner_texts() == [
        "top level → app/core/cart.py\napp/db/store.py:1"
    ]


@pytest.mark.parametrize(
    ("words", "title", "box"),
    [
        ("core", "app/core/", "core/"),
        ("core/", "app/core/", "core/"),
        ("rare", "rare", "x.py"),
        ("test_page", "test_page", "test_web.py"),
    ],
)
def test_enter_lands_on_the_exact_name(visit, words, title, box):
    decoys = {
        "app/x.py": "def rare(): pass\ndef rarely(): pass\ndef score(): pass\n",
        "app/y.py": "from app.x import rarely, score\n",
    }
    page = visit(LAYERS | decoys)
    page.keyboard.type(f"/{words}\n")
    heading(page, title)
    assert labels(page, ".chosen") == {box}


def test_a_search_for_what_is_not_there_says_so(visit):
    page = visit(LAYERS)
    for words in ("注文", "(*[\\?&#%"):
        page.fill("#search", words)
        page.press("#search", "Enter")
        assert "No folder, file or symbol" in page.inner_text("#panel")
    page.fill("#search", " ")
    heading(page, "app/")


@pytest.mark.parametrize("pause", [0, 700])
def test_two_clicks_open_a_folder_at_any_speed(visit, pause):
    page = visit(LAYERS)
    click_box(page, "app/core/")
    page.wait_for_timeout(pause)
    click_box(page, "app/core/")
    expect(page.locator("#trail")).to_contain_text("core")
    assert labels(page) == {"cart.py"}


@pytest.mark.parametrize("width", [1280, 390])
def test_a_crowded_folder_is_readable_and_no_arrow_passes_behind_a_box(visit, width):
    page = visit(CROWD, width=width)
    assert page.evaluate("cy.zoom() * cy.nodes()[0].numericStyle('font-size')") >= 11
    assert page.evaluate("document.documentElement.scrollWidth") == width
    drawn = page.evaluate("cy.nodes().renderedBoundingBox()")
    assert drawn["x1"] >= 0 and drawn["x2"] <= page.evaluate("cy.width()")
    assert f"The {len(labels(page))} busiest of 40" in page.inner_text("#legend")
    assert page.evaluate(CROSSED) == []
    page.check("#all")
    expect(page.locator("#legend")).not_to_contain_text("busiest")
    assert len(labels(page)) == 40 and page.evaluate(CROSSED) == []


def test_boxes_that_tie_are_picked_by_their_use_elsewhere(visit):
    files = {f"lib/part_{n:02}.py": "def work(): pass\n" for n in range(60)}
    page = visit(files | {"main.py": "from lib.part_59 import work\n"})
    page.goto(page.url + "#in=lib/")
    heading(page, "lib/")
    assert "part_59.py" in labels(page) and "part_58.py" not in labels(page)


def test_buttons_and_keys_zoom_and_colours_follow_the_theme(visit):
    page = visit(LAYERS)
    fitted = page.evaluate("cy.zoom()")
    page.get_by_label("Zoom in").click()
    page.keyboard.press("+")
    assert page.evaluate("cy.zoom()") == pytest.approx(fitted * 1.25**2)
    page.keyboard.press("0")
    assert page.evaluate("cy.zoom()") == pytest.approx(fitted)
    left = page.evaluate("cy.pan().x")
    page.press("#canvas", "ArrowRight")
    assert page.evaluate("cy.pan().x") < left

    light = page.evaluate("cy.nodes()[0].style('color')")
    page.emulate_media(color_scheme="dark")
    page.wait_for_timeout(500)
    assert page.evaluate("cy.nodes()[0].style('color')") != light


def test_the_first_screen_draws_routes_and_rpcs(visit):
    page = visit(SYSTEM)
    ends = "[e.source().data('key'), e.target().data('key'), e.style('label')]"
    assert sorted(page.evaluate(f"cy.edges('.remote').map(e => {ends})")) == [
        ["backend/", "payments/", "1 RPC"],
        ["frontend/", "backend/", "1 route"],
    ]
    page.click(
        "#canvas", position=page.evaluate("nodeOf('frontend/').outgoers('edge').renderedMidpoint()")
    )
    expect(link(page, "load → GET /api/orders")).to_contain_text("frontend/orders.ts:1")


def test_a_repository_without_sources_says_so(visit):
    assert "No source files" in visit({"NOTES.md": "Nothing yet.\n"}).inner_text("#legend")


def test_the_impact_page_marks_what_breaks(visit):
    store = LAYERS["app/db/store.py"].replace("load()", "load(key)")
    page = visit(LAYERS, {"app/db/store.py": store})
    assert labels(page, ".broken") == {"total", "top level"}
    assert ODD in page.inner_text("#panel")
    assert page.inner_text("#summary").startswith("1 break, in")


def test_the_impact_page_draws_what_matters_and_links_boxes_and_rows(visit):
    users = {f"use_{n}.py": f"from lib import busy\ndef user_{n}(): busy()\n" for n in range(37)}
    tests = {"test_lib.py": "from lib import busy\ndef test_busy(): busy()\n"}
    before = "def busy(): return 1\ndef wider(a): return a\ndef gone(): return 'bye'\n"
    after = "def busy(): return 2\ndef wider(a, b=1): return a\n"
    after += "".join(f"VALUE_{n} = {n}\n" for n in range(30))
    page = visit(users | tests | {"lib.py": before}, {"lib.py": after})
    assert labels(page) > {"busy (body)", "wider (signature)", "gone (removed)"}
    assert page.evaluate("nodeOf('lib.py:busy').data('label')").endswith("38 uses, tested")
    assert page.evaluate("nodeOf('lib.py:busy').indegree()") >= 3
    assert page.locator("#summary .badge").all_inner_texts()[-2:] == ["1 tested", "1 untested"]

    click_box(page, "lib.py:wider")
    expect(page.locator("[aria-current]").first).to_contain_text("untested")
    page.get_by_text("25 more").click()
    assert "VALUE_29 (added)" not in labels(page)
    link(page, "VALUE_29").click()
    page.reload()
    assert labels(page, ".chosen") == {"VALUE_29 (added)"}
    expect(page.locator("[aria-current]")).to_be_in_viewport()
