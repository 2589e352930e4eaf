"""A further forge takes one adapter and one entry in the registry."""

import os
import re

import pytest

from revgraph.agent.redact import redact
from revgraph.indexer.base.errors import UsageError
from revgraph.indexer.base.events import ignore
from revgraph.indexer.git.address import parse_remote
from revgraph.indexer.git.hosting import hosting
from revgraph.indexer.git.repository import Repository
from revgraph.review.change import ReviewRequest
from revgraph.review.forge import registry
from revgraph.review.forge.server import PULL_NUMBER, ForgeServer, PullName
from revgraph.review.history.recording import subject_of
from support.repos import make_repo

TOKEN = "a-token-for-the-other-forge"


class NestedServer(ForgeServer):
    """Unlike GitHub, it nests groups, writes !7, and has its own refs and variables."""

    name = "Nested"
    token_variables = ("NESTED_TOKEN",)
    sign_in = "set NESTED_TOKEN"
    setup_hint = "NESTED_URL for Nested"
    git_user = "oauth2"
    pull_sign = "!"
    ci_name = "Nested CI"
    ci_variable = "NESTED_CI"

    @classmethod
    def configured(cls):
        return [cls(os.environ["NESTED_URL"])]

    @classmethod
    def parse_pull(cls, text):
        if found := re.fullmatch(rf"(?P<name>[\w/]+)!{PULL_NUMBER}", text):
            url = f"{os.environ['NESTED_URL']}/{found['name']}.git"
        elif found := re.fullmatch(rf"(?P<page>.+)/-/merge_requests/{PULL_NUMBER}", text):
            url = f"{found['page']}.git"
        return found and PullName(url, int(found["number"]))

    @classmethod
    def ci_runner(cls):
        return "its runner"

    def repository_name(self, path):
        return path

    def pull_ref(self, number):
        return f"refs/merge-requests/{number}/head"

    def pull_url(self, repo, number):
        return f"{self.url}/{repo}/-/merge_requests/{number}"

    def open(self, address, token, not_found_hint):
        return address.name, token

    user_name = own_repositories = None


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setattr(registry, "FORGES", [NestedServer, *registry.FORGES])
    monkeypatch.setenv("NESTED_URL", "http://localhost:9")
    monkeypatch.setenv("NESTED_TOKEN", TOKEN)
    return "http://localhost:9"


def test_its_names_and_urls_are_understood(server):
    url, page = f"{server}/acme/web/shop.git", f"{server}/acme/web/shop/-/merge_requests/7"
    assert registry.parse_pull("acme/web/shop!7") == registry.parse_pull(page) == (url, 7)
    assert registry.parse_pull("!7") == registry.parse_pull("#7") == (None, 7)
    assert registry.pull_url(parse_remote("git@localhost:acme/web/shop.git"), 7) == page
    subject = subject_of(ReviewRequest(pull=page))
    assert registry.pull_label(subject.repo, subject.pull, subject.remote) == "acme/web/shop!7"
    assert registry.pull_label("acme/shop", 7, parse_remote("acme/shop").identity) == "acme/shop#7"


def test_its_token_goes_to_it_alone_and_is_redacted(server):
    assert redact(f"see {TOKEN}") == "see [REDACTED]"
    assert hosting().credentials(f"{server}/a/b/c.git") == ("oauth2", TOKEN)
    assert hosting().credentials("http://localhost:10/a/b/c.git") is None
    assert registry.open_forge(parse_remote(f"{server}/a/b/c.git")) == ("a/b/c", TOKEN)


def test_a_head_is_fetched_by_its_ref(server, tmp_path, monkeypatch):
    repo = make_repo(tmp_path / "acme/web/shop", {"a.py": "a = 1\n"})
    repo.git("update-ref", "refs/merge-requests/7/head", "HEAD")
    ssh = tmp_path / "ssh"  # It runs the remote's side of git here.
    ssh.write_text('#!/bin/sh\nfor last; do :; done; exec sh -c "$last"\n')
    ssh.chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    with Repository.open(f"git@localhost:{repo.path}", ignore) as repository:
        assert repository.pull_head(7).commit == repo.git("rev-parse", "HEAD")


def test_its_ci_job_is_recognised(server, monkeypatch):
    with pytest.raises(UsageError, match="NESTED_CI or GITHUB_REPOSITORY or GITLAB_CI is not set"):
        registry.ci_runner()
    monkeypatch.setenv("NESTED_CI", "true")
    assert registry.ci_runner() == "its runner"
