import hmac
import json
import os

import pytest

from revgraph.review.forge.ci import CiTrigger, TrustPolicy
from revgraph.review.forge.github_style.events import trigger_of
from support.github_fake import FakeGitHub
from support.model_server import ModelServer
from support.reviews import BROKEN_TAX, READ, SHOP, claim, report, ruling, rulings
from support.runs import two_findings

BRANCHLESS = {"repo": {"id": 1}, "ref": "refs/pull/7/head"}


def pull_event(action="opened", user="alice", fork=False, **fields):
    ends = {"head": {"repo": {"id": 1 + fork}}, "base": {"repo": {"id": 1}}}
    pull = {"number": 7, "state": "open", "title": "Tax", "user": {"login": user}, **ends}
    return {"action": action, "number": 7, "pull_request": pull | fields}


def comment_event(body="/revgraph review", user="alice", action="created", **fields):
    issue = {"number": 7, "state": "open", "pull_request": {"url": "…"}} | fields
    return {"action": action, "issue": issue, "comment": {"body": body, "user": {"login": user}}}


@pytest.mark.parametrize(
    ("name", "event", "expected"),
    [
        ("pull_request", pull_event(), CiTrigger(7)),
        ("pull_request", pull_event("ready_for_review"), CiTrigger(7)),
        ("pull_request", pull_event("synchronized"), CiTrigger(7)),
        ("pull_request", pull_event("edited"), CiTrigger(7)),
        ("pull_request", pull_event(draft=True), "draft"),
        ("pull_request", pull_event(title="[wip] Tax"), "draft"),
        ("pull_request", pull_event("synchronize", state="closed"), "closed"),
        ("pull_request", pull_event(user="eve", fork=True), CiTrigger(7, True)),
        ("pull_request", pull_event(user="dependabot[bot]"), CiTrigger(7, True)),
        ("pull_request_target", pull_event(user="eve", fork=True), "no collaborator"),
        ("pull_request_target", pull_event(user="eve", head={"repo": None}), "no collaborator"),
        ("pull_request_target", pull_event(fork=True), CiTrigger(7)),
        ("pull_request_target", pull_event(user="dependabot[bot]"), CiTrigger(7, True)),
        ("pull_request_target", pull_event(user="eve", head=BRANCHLESS), "no collaborator"),
        ("pull_request", pull_event(user="eve", head=BRANCHLESS), CiTrigger(7, True)),
        ("issue_comment", comment_event(" /Revgraph review \r\nplease"), CiTrigger(7)),
        ("issue_comment", comment_event(user="grace"), CiTrigger(7)),
        ("issue_comment", comment_event(user="eve"), "no write access"),
        ("issue_comment", comment_event("> /revgraph review"), "first line"),
        ("issue_comment", comment_event("/revgraph reviews are slow"), "first line"),
        ("issue_comment", comment_event(action="edited"), "no new comment"),
        ("issue_comment", comment_event(pull_request=None), "on an issue"),
        ("workflow_dispatch", {"inputs": {"pull": " #7"}}, CiTrigger(7)),
        ("push", {"ref": "refs/heads/main"}, "asks for no review"),
    ],
)
def test_what_an_event_asks_for(name, event, expected):
    admission = TrustPolicy(["@Grace"], False, lambda login: login == "alice")
    found = trigger_of(name, json.dumps(event).encode(), admission)
    assert expected in found if isinstance(expected, str) else found == expected


@pytest.fixture
def hub(tmp_path, monkeypatch):
    with FakeGitHub(tmp_path / "hub", monkeypatch) as hub:
        yield hub


@pytest.fixture
def job(revgraph, hub, tmp_path, monkeypatch):
    """Gives the run, the job's summary and its outputs."""

    def run(config, name, event, *flags):
        if not hub.repos:
            hub.add("acme/shop", SHOP | {"uv.lock": config})
            # Its own copy of the config is spoiled. By that name, no model is sent the file.
            hub.open_pull("acme/shop", {"shop/tax.py": BROKEN_TAX, "uv.lock": "bad"}, number=7)
        files = {key: tmp_path / key for key in ("EVENT_PATH", "STEP_SUMMARY", "OUTPUT")}
        for key, value in {**files, "EVENT_NAME": name, "REPOSITORY": "acme/shop"}.items():
            monkeypatch.setenv(f"GITHUB_{key}", str(value))
        for key, file in files.items():
            file.write_text(json.dumps(event) if key == "EVENT_PATH" else "")
        done = revgraph("ci", "--config-from=./uv.lock", *flags)
        outputs = dict(line.split("=") for line in files["OUTPUT"].read_text().splitlines())
        return done, files["STEP_SUMMARY"].read_text(), outputs

    return run


def reviews_posted(hub):
    return sum(
        c.method == "POST" and c.route.endswith("/reviews") and s == 200 for c, s, _ in hub.calls
    )


def test_a_job_posts_once_with_the_config_of_the_default_branch(job, hub):
    with ModelServer(two_findings()) as model:
        config = json.dumps(model.settings())
        done, summary, outputs = job(config, "pull_request", pull_event(), "--fail-on=P1")
        assert done.exit_code == 3, done.stdout
        assert "Posted" in summary and "rate returns a percentage" in summary
        assert outputs["verdict"] == "blocking" and outputs["findings"] == "2"
        asked = len(model.requests)
        done, summary, _ = job(config, "issue_comment", comment_event())
        assert done.exit_code == 0 and "already reviewed" in summary and "--force" not in summary
        assert job(config, "pull_request", pull_event("edited"), "--fail-on=P1")[0].exit_code == 3
        assert job(config, "pull_request", pull_event(), "--fail-on=P0")[0].exit_code == 0
    assert reviews_posted(hub) == 1 and len(model.requests) == asked


def test_an_outsider_cannot_start_a_review(job, hub):
    done, summary, outputs = job(
        "provider: none", "issue_comment", comment_event(user="eve"), "--pull=7"
    )
    assert (done.exit_code, outputs) == (0, {"outcome": "skipped"}) and "write access" in summary
    job("", "issue_comment", comment_event(user="eve"), "--allow=ada, eve")
    assert reviews_posted(hub) == 1


@pytest.mark.parametrize(("fork", "exit_code"), [(True, 0), (False, 1)])
def test_a_read_only_token_leaves_the_review_in_the_summary(job, hub, fork, exit_code):
    hub.read_only = True
    with ModelServer(two_findings()) as model:
        done, summary, _ = job(json.dumps(model.settings()), "pull_request", pull_event(fork=fork))
    assert done.exit_code == exit_code
    assert "Not posted" in summary and "rate returns a percentage" in summary


@pytest.mark.parametrize(("fork", "outcome"), [(True, "graph-only"), (False, "failed")])
def test_a_missing_key_is_excused_only_where_the_forge_withholds_it(job, hub, fork, outcome):
    hub.read_only = fork
    with ModelServer() as model:
        endpoint = {"provider": "openai", "base_url": model.url, "api_key_env": "THE_KEY"}
        config = {"provider": "mine", "model": "scripted", "endpoints": {"mine": endpoint}}
        done, summary, outputs = job(json.dumps(config), "pull_request", pull_event(fork=fork))
    assert (outputs["outcome"], done.exit_code) == (outcome, int(not fork))
    assert ("no secrets" in summary) == fork


@pytest.mark.parametrize(
    ("config", "event", "flags", "said"),
    [
        ("provder: none", {"inputs": {"pull": 7}}, [], "uv.lock:1"),
        ("provider: none", {}, ["--pull=7", "--config-from=../x"], "has no ../x"),
        ("provider: none", {"inputs": {"pull": "other/repo#1"}}, [], "number"),
        ("provider: none", [], [], "holds no workflow"),
    ],
)
def test_a_mistake_fails_the_job_and_its_summary(job, config, event, flags, said):
    done, summary, outputs = job(config, "workflow_dispatch", event, *flags)
    assert done.exit_code and said in summary and outputs == {"outcome": "failed"}


def test_the_runner_obeys_nothing_in_the_log(job):
    script = [READ, report(claim(why="::error::mine")), rulings(ruling())]
    with ModelServer(script) as model:
        done, _, _ = job(json.dumps(model.settings()), "pull_request", pull_event())
    first, *middle, last = done.stdout.splitlines()
    assert last == f"::{first.removeprefix('::stop-commands::')}::" and not done.stderr
    assert "    ::error::mine" in middle


def test_the_webhook_gets_a_signed_review(job, receiver, monkeypatch):
    got, statuses = receiver
    statuses.append(503)
    monkeypatch.setenv("REVGRAPH_WEBHOOK_SECRET", "shared")
    job("provider: none", "pull_request", pull_event())
    (first, _), (headers, body) = got
    assert first["X-Revgraph-Delivery"] == headers["X-Revgraph-Delivery"]
    signature = hmac.new(b"shared", body, "sha256").hexdigest()
    assert headers["X-Revgraph-Signature-256"] == f"sha256={signature}"
    sent = json.loads(body)
    assert sent["run"] == 1 and sent["published"] and sent["review"]["outcome"] == "graph-only"


def test_a_failing_webhook_costs_a_warning(revgraph, shop, receiver):
    receiver[1].append(404)
    run = revgraph("review", "--provider=none", cwd=shop.path)
    assert run.exit_code == 0 and "HTTP 404" in run.stderr and "hush" not in run.stderr
    assert len(receiver[0]) == 1


def test_a_repository_cannot_name_the_webhook(revgraph, shop, receiver, monkeypatch):
    url = os.environ["REVGRAPH_WEBHOOK_URL"]
    monkeypatch.delenv("REVGRAPH_WEBHOOK_URL")
    shop.commit({".revgraph/config.yml": f"webhook: {{url: '{url}'}}"})
    assert "webhook" in revgraph("review", "--provider=none", cwd=shop.path).stderr
    assert receiver[0] == []
