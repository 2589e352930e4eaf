"""The forge contract, on a real Gitea."""

import re

import pytest

from revgraph.review.forge.errors import PermissionDenied
from revgraph.review.forge.gitea import client as gitea
from revgraph.review.publish.posting import publish
from support import forge_contract
from support.gitea_server import RealGitea, running_gitea
from support.publishing import NAME, finding, lookup, shop  # noqa: F401

pytestmark = pytest.mark.services


@pytest.fixture(scope="module")
def server(offline):
    with running_gitea() as server:
        yield server


@pytest.fixture
def hub(server, tmp_path, monkeypatch):
    with RealGitea(server, tmp_path / "gitea", monkeypatch) as hub:
        yield hub


class TestReading(forge_contract.Reading):
    def test_a_team_that_only_reads_is_not_taken_for_writers(self, shop):  # noqa: F811
        units = {"repo.code": "read", "repo.pulls": "read"}
        team = shop.hub.ask(
            "POST", "/orgs/acme/teams", name="r", permission="read", units_map=units
        )
        shop.hub.ask("PUT", f"/teams/{team['id']}/members/mallory")
        shop.hub.ask("PUT", f"/teams/{team['id']}/repos/{NAME}")
        with pytest.raises(PermissionDenied, match="admin"):
            shop.forge.can_write("mallory")


class TestPublishing(forge_contract.Publishing):
    def test_a_line_that_gitea_fails_on_leaves_no_draft(self, shop, monkeypatch):  # noqa: F811
        """It cannot cut a diff around a very long line."""
        monkeypatch.setattr(gitea, "DRAFT_SECONDS", 0.1)
        shop.pull.push({"long.py": f"x = '{'a' * 200_000}'\ny = 1\n"})
        publish(shop.review(finding(), lookup(path="long.py", line=2, severity="P2")))
        assert shop.page().counts == (1, 1, [])
        assert "Tax is 100 times too high." in shop.page().summary

    def test_gitea_renders_a_models_text_as_text(self, shop):  # noqa: F811
        issue = shop.hub.issue(NAME, "Another matter")
        loud = (
            f"@mallory #{issue} !{shop.pull.number} {NAME}#{issue} ![i](http://127.0.0.1/i.png) "
            "<img src=x> <h1>big</h1> [a](b) http://127.0.0.1/page \\`@mallory\\` &#64;mallory"
        )

        def tags(text):
            page = shop.hub.ask("POST", "/markup", Text=text, Mode="comment", Context=f"/{NAME}")
            page = re.sub(rf'<a href="[^"]*/{NAME}/(src/)?commit/', "", page)  # our own links
            return set(re.findall(r"<(a|img|h1)\b", page))

        publish(shop.review(finding(title=loud, why=loud, fix=loud), summary=loud))
        page = shop.page()
        assert tags(loud) == {"a", "img", "h1"}
        assert tags(page.threads[0].comments[0].body) == set()
        assert tags(page.summary) == set()
        assert not shop.hub.ask("GET", f"/repos/{NAME}/issues/{issue}/timeline")
