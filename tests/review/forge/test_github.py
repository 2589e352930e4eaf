"""What only GitHub has: ETags, rate limits, check runs, GraphQL, and its refusals."""

import os
import time
from types import SimpleNamespace

import pytest
import tenacity
from msgspec.structs import replace

from revgraph.indexer.git.address import parse_url
from revgraph.review.forge import api, etags, retries
from revgraph.review.forge.errors import (
    ForgeError,
    ForgeRateLimited,
    LoginRejected,
    Refused,
    Unavailable,
)
from revgraph.review.forge.github.server import GitHubServer
from revgraph.review.forge.model import LineComment, marked
from revgraph.review.forge.registry import open_forge, parse_pull
from revgraph.review.publish.posting import publish
from support.github_fake import TOKEN, FakeGitHub
from support.publishing import NAME, finding
from support.reviews import BROKEN_TAX


@pytest.fixture
def waits(monkeypatch):
    """The client's sleeps, which take no time."""
    slept = []
    sleep = lambda seconds: seconds and slept.append(seconds)  # noqa: E731
    for module in (api, tenacity.nap):
        clock = SimpleNamespace(sleep=sleep, time=time.time, monotonic=time.monotonic)
        monkeypatch.setattr(module, "time", clock)
    return slept


def test_polling_is_free_until_something_changes(shop, hub):
    assert len(shop.forge.open_pulls()) == 1
    before = hub.remaining
    assert open_forge(parse_url(shop.forge.url)).open_pulls() == [shop.forge.open_pulls()[0]]
    assert hub.remaining == before
    shop.pull.push({"b.py": "b = 1\n"})
    assert shop.forge.open_pulls()[0].head_commit == shop.pull.head


def test_polling_is_free_in_a_later_process_too(shop, hub, home, monkeypatch):
    def cost():
        api.shared_api.cache_clear()
        before = hub.remaining
        assert len(open_forge(parse_url(shop.forge.url)).open_pulls()) == 1
        return before - hub.remaining

    assert [cost(), cost()] == [1, 0]
    [file] = (home / "cache/forge").iterdir()
    file.write_bytes(file.read_bytes()[:-1])
    assert [cost(), cost()] == [1, 0]
    os.utime(file, (0, 0))
    etags._prune.cache_clear()
    hub.token = "the-token-of-someone-else"
    monkeypatch.setenv("GITHUB_TOKEN", hub.token)
    assert (cost(), file.exists()) == (1, False)


def test_a_new_page_is_seen_behind_an_unchanged_full_one(shop):
    for count in (100, 101):
        while len(shop.pull.comments) < count:
            shop.pull.comment("Again")
        assert len(shop.forge.conversation(shop.now())) == count


def test_a_list_that_gives_only_its_total_is_read_to_the_end(shop, hub):
    first, second = shop.pull.json(), hub.open_pull(NAME, None).json()
    for page in ([first, None], [first, second]):
        hub.fail("/pulls$", 200, {"X-Total-Count": 4}, page)
    assert [each.number for each in shop.forge.open_pulls()] == [1, 2]
    assert hub.calls[-1][0].query["page"] == "2"
    hub.calls.clear()  # These replies are as Gitea's, and do not fit GitHub's schemas.


def test_a_pull_request_says_what_the_watch_filters_on(shop, hub):
    hub.open_pull(NAME, None, user="renovate[bot]", draft=True, labels=["deps"]).close(merged=True)
    pull = shop.forge.pull(2)
    assert (pull.bot, pull.draft, pull.merged, pull.insider) == (True, True, True, False)
    assert pull.labels == ("deps",)


def test_a_private_member_belongs_to_the_repository(shop, hub):
    for user in ("alice", "mallory"):
        hub.open_pull(NAME, None, user=user, author_association="CONTRIBUTOR").forked = False
    assert [each.insider for each in shop.forge.open_pulls()[1:]] == [True, False]
    hub.fail("permission", 403)
    assert not any(each.insider for each in open_forge(parse_url(shop.forge.url)).open_pulls()[1:])
    assert hub.calls[-1][1] == 403


def test_a_post_follows_no_redirect_to_another_server(shop, hub, tmp_path):
    with FakeGitHub(tmp_path / "other") as other:
        hub.fail("POST", 307, {"Location": f"{other.url}/api/v3/user"})
        with pytest.raises(Refused):
            shop.forge.post_comment(shop.now(), "Hello")
    assert other.calls == []


def test_a_short_limit_is_waited_for_and_a_long_one_is_reported(shop, hub, waits):
    hub.fail("pulls/1", 403, {"Retry-After": 7})
    hub.fail("pulls/1", 403, body={"message": "You have exceeded a secondary rate limit"})
    hub.fail("pulls/1", 429, {"Retry-After": 3})
    with pytest.raises(ForgeRateLimited, match="in 60 s"):
        shop.now()
    pull = shop.now()
    assert waits == [7, 3]
    hub.remaining = 0
    for read in (shop.now, lambda: shop.forge.linked_issues(pull)):
        with pytest.raises(ForgeRateLimited) as caught:
            read()
        assert 3000 < caught.value.seconds <= 3600


def test_retries_are_bounded_and_a_post_is_sent_once(shop, hub, waits):
    pull = shop.now()
    hub.fail(".", 502, times=5)
    with pytest.raises(Unavailable):
        shop.forge.post_comment(pull, "Hello")
    assert waits == []
    with pytest.raises(Unavailable, match="HTTP 502"):
        shop.now()
    assert (waits, shop.now()) == (list(retries.WAITS), pull)


def test_a_wait_beyond_all_reason_is_a_day(shop, hub, waits):
    hub.fail("pulls/1", 429, {"Retry-After": 10**400})
    with pytest.raises(ForgeRateLimited, match="in 86400 s"):
        shop.now()


def test_a_rate_limited_review_waits_as_told(shop, hub, waits):
    hub.fail("POST .*/reviews", 403, {"Retry-After": 42})
    assert publish(shop.review(finding())).status == "posted"
    assert (waits, shop.page().counts) == ([42], (1, 1, [1]))


def test_a_review_that_came_too_quickly_keeps_its_line_comments(shop, hub, waits):
    said = {"message": "Validation Failed", "errors": [{"message": "was submitted too quickly"}]}
    hub.fail("POST .*/reviews", 422, body=said)
    publish(shop.review(finding()))
    assert (waits, shop.page().counts) == ([60], (1, 1, [1]))


@pytest.mark.parametrize(("failures", "threads"), [(2, [1]), (3, [])])
def test_a_review_that_keeps_failing_goes_without_lines(shop, hub, waits, failures, threads):
    hub.fail("POST .*/reviews", 502, times=failures)
    publish(shop.review(finding()))
    assert shop.page().counts == (1, 1, threads)


def test_check_runs_and_the_end_of_their_logs(shop):
    log = "setting up\n" * 60_000 + f"token {TOKEN}\nAssertionError\n"
    shop.pull.check("tests", "failure", "1 failed", log)
    shop.pull.check("lint", "timed_out")
    shop.pull.check("deploy", None)
    tests, lint, deploy = shop.forge.checks(shop.now())
    assert [each.state for each in (tests, lint, deploy)] == ["failed", "failed", "running"]
    text = shop.forge.log(tests)
    assert text.endswith("token [REDACTED]\nAssertionError\n")
    assert (len(text) <= 500_000, shop.forge.log(lint)) == (True, "")


def test_a_fine_grained_token_reads_the_jobs_of_actions_in_place_of_check_runs(shop, hub):
    shop.pull.check("tests", "failure", log="AssertionError")
    shop.pull.check("build", None, log="")
    shop.pull.status("lint", "success")
    hub.fine_grained = True
    checks = shop.forge.checks(shop.now())
    states = {each.name: each.state for each in checks}
    assert states == {"tests": "failed", "build": "running", "lint": "passed"}
    assert shop.forge.log(checks[0]) == "AssertionError"


def test_issues_that_were_linked_by_hand(shop, hub):
    own, foreign = hub.issue(NAME, "Ours"), hub.issue(NAME, "Not meant")
    shop.pull.attached = [(NAME, own), ("acme/secret", foreign)]
    assert [each.title for each in shop.forge.linked_issues(shop.now())] == ["Ours"]


def test_an_issue_that_was_transferred_to_another_repository_is_not_read(shop, hub):
    hub.add("acme/vault")
    here, there = hub.issue(NAME, "Was here"), hub.issue("acme/vault", "Private")
    hub.issues[NAME, here].transferred = hub.issues["acme/vault", there]
    assert shop.forge.linked_issues(replace(shop.now(), description=f"Fixes #{here}")) == []
    assert hub.calls[-1][2]["title"] == "Private"


def test_an_apps_token_knows_its_own_comments(shop, hub):
    hub.me = "github-actions[bot]"
    review = shop.review(finding())
    assert [publish(review).status for _ in range(2)] == ["posted", "skipped"]


def test_a_public_repository_is_read_without_a_token(shop, hub, monkeypatch):
    hub.listed[NAME]["private"] = False
    shop.pull.thread("shop/tax.py", 10, marked("finding 1 a 1", "Hm."), "bot")
    shop.pull.push({"shop/tax.py": "x = 1\n"})
    monkeypatch.delenv("GITHUB_TOKEN")
    forge = open_forge(parse_url(shop.forge.url))
    [thread] = forge.threads(forge.pull(1))
    assert (thread.comments[0].marker, thread.line) == ("", 10)
    with pytest.raises(ForgeError, match="GITHUB_TOKEN"):
        forge.post_comment(forge.pull(1), "Hello")
    monkeypatch.setenv("GITHUB_TOKEN", "revoked")
    with pytest.raises(LoginRejected):
        open_forge(parse_url(shop.forge.url)).pull(1)


def test_the_fake_refuses_what_github_refuses(shop, hub):
    shop.pull.push({"shop/tax.py": BROKEN_TAX.replace("def rate", "def  rate")})
    shop.pull.user, pull = "bot", shop.now()
    line = LineComment("shop/tax.py", 10, "new", "Hm.")
    for event, body, comment, message in (
        ("comment", "A", replace(line, line=5), "Line could not be resolved"),
        ("comment", "A", replace(line, path="shop/cart.py"), "Path could not be resolved"),
        ("comment", "A", replace(line, start=2), "same hunk"),
        ("comment", "A", replace(line, start=10), "must precede"),
        ("comment", "A" * 65_537, line, "too long"),
        ("comment", "", line, "Body is required"),
        ("approve", "A", line, "your own"),
    ):
        with pytest.raises(Refused, match=message):
            shop.forge.post_review(pull, pull.head_commit, event, body, [line, comment])
    assert shop.pull.reviews == shop.pull.inline == []


@pytest.mark.parametrize(
    ("server", "url", "pause"),
    [
        ("https://github.com", "https://api.github.com", 1),
        ("https://acme.ghe.com", "https://api.acme.ghe.com", 1),
        ("https://git.example.com", "https://git.example.com/api/v3", 0),
    ],
)
def test_each_kind_of_github_has_its_api(monkeypatch, server, url, pause):
    monkeypatch.delenv("GITHUB_API_URL")
    config = GitHubServer(server).api(None).config
    assert (config.url, config.write_pause) == (url, pause)


def test_an_address_chooses_its_forge(monkeypatch):
    monkeypatch.setenv("GITLAB_SERVER_URL", "http://127.0.0.2:1")
    monkeypatch.setenv("GITHUB_SERVER_URL", "http://localhost:1")
    monkeypatch.setenv("GITEA_SERVER_URL", "http://127.0.0.1:1/git/")
    url, number = parse_pull("http://127.0.0.1:1/git/a.b/shop/pulls/7/files")
    forge = open_forge(parse_url(url))
    assert (forge.name, forge.repo, forge.url, number) == ("Gitea", "a.b/shop", url, 7)
    assert open_forge(parse_url("ssh://git@127.0.0.1:2222/a/shop.git")).name == "Gitea"
    assert open_forge(parse_url("git@localhost:a/shop.git")).name == "GitHub"
    for stranger in ("http://127.0.0.1:2/a/shop", "http://localhost:1/a/x%3Fy"):
        with pytest.raises(ForgeError):
            open_forge(parse_url(stranger))
    monkeypatch.setenv("GITHUB_API_URL", "http://localhost:1/api/v1")  # as Gitea's runner does
    assert open_forge(parse_url("http://localhost:1/a/shop")).name == "Gitea"


def test_a_name_that_github_lacks_points_to_the_users_gitea(hub, monkeypatch, revgraph):
    monkeypatch.delenv("GITLAB_SERVER_URL")  # gitlab.com, which nobody named, is no guess
    monkeypatch.setenv("GITEA_SERVER_URL", "http://127.0.0.1:9/git/api/v1/")
    assert "on http://127.0.0.1:9/git, give its URL" in revgraph("review", "acme/shop#7").stderr
