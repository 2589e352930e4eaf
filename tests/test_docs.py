"""The manual agrees with the code, and its links lead somewhere."""

import re
import runpy
from functools import cache
from pathlib import Path
from urllib.parse import unquote, urlsplit

from markdown_it import MarkdownIt

from revgraph.cli.settings import sections
from revgraph.indexer.base.config import Config

ROOT = Path(__file__).parent.parent
DOCS = ROOT / "docs"
PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted(DOCS.glob("*.md"))]


@cache
def blocks(page):
    return MarkdownIt().enable("table").parse(page.read_text("utf-8"))


def anchors(page):
    """As GitHub derives them from the headings."""
    tokens = blocks(page)
    titles = [tokens[i + 1].content for i, t in enumerate(tokens) if t.type == "heading_open"]
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


def relative_links(page):
    for block in blocks(page):
        for token in block.children or ():
            link = urlsplit(token.attrs.get("href") or token.attrs.get("src") or "")
            if not link.scheme and (link.path or link.fragment):
                yield link


def leads_somewhere(page, link):
    target = page.parent / unquote(link.path) if link.path else page
    return target.exists() and (not link.fragment or unquote(link.fragment) in anchors(target))


def test_the_generated_references_are_current():
    references = dict(runpy.run_path(str(DOCS / "generate.py"))["references"]())
    stale = [name for name, text in references.items() if (DOCS / name).read_text("utf-8") != text]
    assert references and not stale, "run `make docs`"


def test_no_relative_link_is_broken():
    links = [(page, link) for page in PAGES for link in relative_links(page)]
    broken = [(page.name, link.geturl()) for page, link in links if not leads_somewhere(page, link)]
    assert links and not broken


def test_every_example_of_a_config_loads(tmp_path):
    examples = [
        (page, block.content)
        for page in PAGES
        for block in blocks(page)
        if block.type == "fence" and block.info == "yaml"
    ]
    assert examples
    for page, text in examples:
        file = tmp_path / f"{page.stem}.yml"
        file.write_text(text, "utf-8")
        assert list(Config.load(file, sections).effective())


def test_the_source_files_that_the_guides_name_exist():
    layers = ("indexer", "graph", "agent", "review", "cli", "tests")
    files = [
        f"/{path.relative_to(ROOT).as_posix()}"
        for layer in layers
        for path in (ROOT / layer).rglob("*.py")
    ]
    guides = (DOCS / "architecture.md").read_text("utf-8") + (ROOT / "CONTRIBUTING.md").read_text(
        "utf-8"
    )
    named = re.findall(r"`([a-z_/]+\.py)`", guides)
    assert (
        named
        and [name for name in named if not any(file.endswith(f"/{name}") for file in files)] == []
    )
