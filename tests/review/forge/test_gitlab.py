"""GitLab, on the fake. The whole contract runs in tests/services/test_gitlab.py."""

import json

import pytest

from revgraph.indexer.git.address import parse_remote
from revgraph.review.forge import registry
from revgraph.review.forge.gitlab.server import GitLabServer
from revgraph.review.setup import account
from revgraph.review.setup.account import accounts, own_repositories
from support import gitlab_contract
from support.gitlab_fake import FakeGitLab
from support.learning import MENDED_TAX, Loop
from support.model_server import Fail, ModelServer
from support.publishing import FOUND, NAME
from support.reviews import BROKEN_TAX, SHOP, ruling, rulings


@pytest.fixture
def hub(tmp_path, monkeypatch):
    with FakeGitLab(tmp_path / "gitlab", monkeypatch) as hub:
        yield hub


def test_a_finding_from_its_post_to_its_fix(shop, home):
    gitlab_contract.Publishing().test_a_finding_from_its_post_to_its_fix(shop, home)


@pytest.mark.parametrize(
    ("server", "text", "project"),
    [
        ("", "acme/web/shop!7", "https://gitlab.com/acme/web/shop"),
        (
            "",
            "gitlab.com/acme/web/shop/-/merge_requests/7/diffs?x=1",
            "https://gitlab.com/acme/web/shop",
        ),
        ("git.test", "acme/web/shop!7", "https://git.test/acme/web/shop"),
        ("http://git.test/lab/api/v4", "acme/web/shop!7", "http://git.test/lab/acme/web/shop"),
    ],
)
def test_names_of_merge_requests(monkeypatch, server, text, project):
    monkeypatch.setenv("GITLAB_SERVER_URL", server)
    assert registry.parse_pull(text) == (f"{project}.git", 7)
    address = parse_remote(project)
    assert registry.pull_label(address.name, 7, address.identity) == "acme/web/shop!7"
    assert registry.pull_url(address, 7) == f"{project}/-/merge_requests/7"


@pytest.mark.parametrize("variable", ["GITLAB_HOST", "GITLAB_URL", "CI_SERVER_URL"])
def test_the_token_of_a_self_managed_server_is_not_given_to_gitlab_com(monkeypatch, variable):
    monkeypatch.delenv("GITLAB_SERVER_URL")
    monkeypatch.setenv("GITLAB_TOKEN", "secret")
    monkeypatch.setenv(variable, "https://git.test")
    urls = ("https://git.test/a/b.git", "https://gitlab.com/a/b.git")
    assert [registry.token_for(url) for url in urls] == ["secret", None]


def test_a_token_is_not_tried_on_a_server_that_the_user_never_named(hub, monkeypatch):
    implied = GitLabServer(hub.url)  # It stands in for gitlab.com.
    implied.is_implied = True
    monkeypatch.setattr(account, "servers", lambda: [implied])
    [found] = accounts()
    assert (found.state, own_repositories(), hub.calls) == ("unused", [], [])
    assert "GITLAB_SERVER_URL" in found.detail
    assert account.account_on(hub.url).user == "bot"
    monkeypatch.delenv("GITLAB_TOKEN")
    assert (accounts(), account.account_on(hub.url).state) == ([], "unused")


def test_a_project_in_nested_groups(hub, revgraph, monkeypatch):
    hub.add("acme/web/shop", SHOP)
    hub.open_pull("acme/web/shop", {"shop/tax.py": BROKEN_TAX})
    assert "Posted" in revgraph("review", "acme/web/shop!1", "--publish").stdout
    assert "acme/web/shop!1" in revgraph("history", "acme/web/shop!1").stdout
    assert "acme/web/shop" in revgraph("index", f"{hub.url}/acme/web/*").stdout
    assert [each.user for each in accounts() if each.forge == "GitLab"] == ["bot"]
    assert own_repositories() == [f"{hub.url}/acme/web/shop"]
    for token, said in (("wrong", "refuses the token"), ("", "is private")):
        monkeypatch.setenv("GITLAB_TOKEN", token)
        error = " ".join(revgraph("review", "acme/web/shop!1").stderr.split())
        assert said in error and "set GITLAB_TOKEN" in error


@pytest.fixture
def job(shop, hub, revgraph, monkeypatch, tmp_path):
    def run(script=(), **variables):
        given = {"GITLAB_CI": "true", "CI_SERVER_URL": hub.url, "GITLAB_SERVER_URL": ""}
        given |= {"CI_PROJECT_URL": f"{hub.url}/{NAME}", "CI_PROJECT_ID": "1"}
        given |= {"CI_MERGE_REQUEST_IID": "1", "CI_MERGE_REQUEST_PROJECT_ID": "1"}
        with ModelServer(list(script)) as model:
            config = json.dumps(model.settings())
            shop.pull.repo.commit({".gitlab/revgraph.yml": config})
            for name, value in (given | variables).items():
                monkeypatch.setenv(name, value)
            return revgraph("ci", "--config-from", ".gitlab/revgraph.yml", cwd=tmp_path)

    return run


def test_a_job_posts_and_leaves_a_code_quality_report(job, shop, tmp_path):
    def report():
        return json.loads((tmp_path / "gl-code-quality-report.json").read_text())

    assert job([Fail(401)]).exit_code == 1
    assert [each["check_name"] for each in report()] == ["incomplete-review"]
    assert (job([*FOUND, rulings(ruling())]).exit_code, shop.page().counts) == (0, (1, 1, [1]))
    [entry] = report()
    assert (entry["severity"], entry["location"]) == (
        "critical",
        {"path": "shop/tax.py", "lines": {"begin": 10}},
    )
    assert "REVIEW_VERDICT=blocking\n" in (tmp_path / "revgraph.env").read_text()
    assert "Blocking" in (tmp_path / "revgraph-review.md").read_text()
    skipped = job()  # The finding is still open.
    assert "::" not in skipped.stdout, "only GitHub's and Gitea's runners take commands"
    assert [each["fingerprint"] for each in report()] == [entry["fingerprint"]]


def test_a_miss_names_its_merge_request(hub, revgraph):
    loop = Loop(hub, revgraph)
    loop.review(pull := loop.open())
    pull.thread("shop/tax.py", 10, "This is a percentage now.")
    pull.push({"shop/tax.py": MENDED_TAX})
    assert "acme/shop!1 at" in revgraph("misses", "--refresh").stdout


def test_a_draft_is_reviewed_since_marking_it_ready_starts_no_pipeline(job, shop):
    shop.pull.reword("Draft: Tax", "")
    draft = {"CI_MERGE_REQUEST_TITLE": "Draft: Tax", "CI_MERGE_REQUEST_DRAFT": "true"}
    job([*FOUND, rulings(ruling())], **draft)
    assert shop.status() == [("failed", "1 open finding, 1 blocking")]


@pytest.mark.parametrize(
    ("variables", "exit_code", "said"),
    [
        ({"CI_MERGE_REQUEST_IID": ""}, 0, "no pipeline for a merge request"),
        ({"CI_PROJECT_ID": "2", "GITLAB_TOKEN": ""}, 0, "runs in a fork"),
        ({"GITLAB_TOKEN": ""}, 2, "Add an access token"),
        ({"GITLAB_TOKEN": "of-job", "CI_JOB_TOKEN": "of-job"}, 2, "Add an access token"),
    ],
)
def test_a_job_says_why_it_reviews_nothing(job, hub, tmp_path, variables, exit_code, said):
    earlier = tmp_path / "gl-code-quality-report.json"  # A runner keeps its folder between jobs.
    earlier.write_text("[]")
    run = job(**variables)
    log = " ".join((run.stdout + run.stderr).split())
    assert (run.exit_code, said in log, hub.calls) == (exit_code, True, [])
    assert not earlier.exists()
