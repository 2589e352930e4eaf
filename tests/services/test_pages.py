"""The map and the impact page, in a real browser that is offline."""

import shutil

import pytest
from playwright.sync_api import sync_playwright

from support.layers import LAYERS, ODD
from support.repos import make_repo

pytestmark = pytest.mark.services


@pytest.fixture
def visit(tmp_path):
    chromium = shutil.which("chromium")
    assert chromium, "Chromium is not installed. Run `make test-services`."
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page(offline=True)
        problems = []
        page.on("pageerror", lambda error: problems.append(error))
        page.on("console", lambda said: said.type == "error" and problems.append(said.text))
        page.on("request", lambda sent: sent.url.startswith("file:") or problems.append(sent.url))

        def visit(html):
            (tmp_path / "page.html").write_text(html, "utf-8")
            page.goto((tmp_path / "page.html").as_uri())
            return page

        yield visit
        assert not problems
        assert not page.locator("img").count()


def labels(page, selector="node"):
    return {
        text.split("\n")[0]
        for text in page.evaluate(f"cy.$('{selector}').map(n => n.data('label'))")
    }


def test_the_map_drills_down_searches_and_shows_cycles(revgraph, tmp_path, visit):
    repo = make_repo(tmp_path / "layers", LAYERS)
    page = visit(revgraph("map", "-o", "-", cwd=repo.path).stdout)
    assert labels(page) > {"web/", "core/", "db/"}
    assert ODD in page.inner_text("#panel")
    page.get_by_text("db/ → core/ → db/").click()
    assert labels(page, "node.lit") == {"core/", "db/"}

    place = page.evaluate("nodeOf('app/core/').renderedPosition()")
    page.dblclick("#canvas", position=place, delay=20)
    assert labels(page) == {"cart.py"}
    page.evaluate(
        "new Promise(done => { addEventListener('popstate', () => done()); history.back() })"
    )
    assert "web/" in labels(page)

    page.keyboard.type("/test_page\n")
    assert page.inner_text("h1") == "tests/test_web.py"
    assert page.is_checked("#tests")

    light = page.evaluate("cy.nodes()[0].style('color')")
    page.emulate_media(color_scheme="dark")
    page.wait_for_timeout(500)
    assert page.evaluate("cy.nodes()[0].style('color')") != light


def test_the_impact_page_marks_what_breaks(revgraph, tmp_path, visit):
    repo = make_repo(tmp_path / "layers", LAYERS)
    repo.write({"app/db/store.py": LAYERS["app/db/store.py"].replace("load()", "load(key)")})
    page = visit(revgraph("impact", "--format", "html", cwd=repo.path).stdout)
    assert labels(page, ".broken") == {"total", "top level"}
    assert ODD in page.inner_text("#panel")


def test_a_repository_without_sources_says_so(revgraph, tmp_path, visit):
    repo = make_repo(tmp_path / "notes", {"NOTES.md": "Nothing yet.\n"})
    page = visit(revgraph("map", "-o", "-", cwd=repo.path).stdout)
    assert "No source files" in page.inner_text("#legend")
