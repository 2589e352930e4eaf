"""The action and the workflows under actionlint, and the entry point on real payloads."""

import json
import os
import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest
from ruamel.yaml import YAML

from revgraph.agent.settings import ModelSettings
from revgraph.indexer.base.folders import cache_home
from revgraph.indexer.git.address import parse_url
from revgraph.review.forge.errors import PermissionDenied
from revgraph.review.forge.github_style.events import CiTrigger, TrustPolicy, trigger_of
from revgraph.review.forge.registry import open_forge
from support.gitea_runner import Runner
from support.gitea_server import RealGitea, running_gitea
from support.reviews import CART, SHOP, TAX
from support.services import installed

pytestmark = pytest.mark.services
ROOT = Path(__file__).parents[2]
NAME = "acme/shop"
BROKEN = {"shop/tax.py": TAX.replace("(country):", "(country, day):")}


def test_actionlint_accepts_the_action_the_workflow_and_the_examples(tmp_path):
    """With the action and the workflow at hand, it also checks the inputs that they are given."""
    subprocess.run(["git", "init", "-q", tmp_path], check=True)
    workflows = shutil.copytree(ROOT / ".github/workflows", tmp_path / ".github/workflows")
    (tmp_path / "revgraph").mkdir()
    shutil.copy(ROOT / "action.yml", tmp_path / "revgraph")
    for example in set((ROOT / "docs/examples").glob("*.yml")) - {
        ROOT / "docs/examples/gitlab.yml"
    }:
        text = example.read_text().replace("uses: OWNER/revgraph/", "uses: ./")
        text = text.replace("uses: OWNER/", "uses: ./").replace("@v0.1.0", "")
        (workflows / example.name).write_text(text)
    # It does not look into an action's steps, so they also stand as those of a workflow.
    action = YAML().load(ROOT / "action.yml")
    inputs = {name: {"type": "string"} for name in action["inputs"]}
    job = {"runs-on": "ubuntu-latest", "steps": action["runs"]["steps"]}
    steps = {"on": {"workflow_call": {"inputs": inputs}}, "jobs": {"action": job}}
    YAML().dump(steps, workflows / "steps.yml")

    programs = installed("actionlint", "env/bin")
    command = [programs / "actionlint", "-verbose", f"-shellcheck={programs / 'shellcheck'}"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=120)
    assert done.returncode == 0, done.stdout
    assert f"0 errors in {len(list(workflows.iterdir()))} files" in done.stderr
    assert not any("${{" in step.get("run", "") for step in job["steps"])


def test_every_published_payload_is_understood():
    index = installed(
        "webhooks", "node_modules/@octokit/webhooks-examples/api.github.com/index.json"
    )
    events = {each["name"]: each["examples"] for each in json.loads(index.read_bytes())}
    admission, reviewed = TrustPolicy([], False, lambda _: True), Counter()
    for name in ("pull_request", "issue_comment"):
        for event in events[name]:
            if name == "issue_comment":
                event["comment"]["body"] = "/revgraph review"
                event["issue"].setdefault("pull_request", {})
            if isinstance(
                found := trigger_of(name, json.dumps(event).encode(), admission), CiTrigger
            ):
                assert found.number == (event.get("pull_request") or event["issue"])["number"]
                reviewed[event["action"]] += 1
    assert set(reviewed) > {"opened", "reopened", "ready_for_review", "synchronize", "created"}
    assert not {"closed", "converted_to_draft", "deleted"} & set(reviewed)
    for event in events["workflow_dispatch"]:
        event["inputs"] = (event["inputs"] or {}) | {"pull": "7"}
        assert trigger_of("workflow_dispatch", json.dumps(event).encode(), admission) == CiTrigger(
            7
        )


@pytest.fixture(scope="module")
def server(offline):
    with running_gitea() as server:
        yield server


@pytest.fixture
def hub(server, tmp_path, monkeypatch):
    """A repository with the example for Gitea as its workflow."""
    with RealGitea(server, tmp_path, monkeypatch) as hub:
        workflow = (ROOT / "docs/examples/gitea.yml").read_text()
        files = {".gitea/workflows/revgraph.yml": workflow, ".gitea/revgraph.yml": "provider: none"}
        hub.add(NAME, SHOP | files)
        yield hub


def run_step(name, task, folder):
    """Runs one of the action's scripts as a runner would. Gives its exit code and its output."""
    steps = YAML().load(ROOT / "action.yml")["runs"]["steps"]
    [step] = [each for each in steps if each.get("id") == name]
    context = task["context"]
    (folder / "event").write_text(json.dumps(context["event"]))
    given = ("server_url", "api_url", "token", "repository", "event_name")
    variables = {
        **{f"GITHUB_{name.upper()}": context[name] for name in given},
        **dict.fromkeys(("PULL", "ALLOW", "GITEA_SERVER_URL", "GITEA_TOKEN"), ""),
        "GITHUB_EVENT_PATH": str(folder / "event"),
        "VENV": sys.prefix,
        "CONFIG": ".gitea/revgraph.yml",
        "FAIL_ON": "P1",
        "ALLOW_EXTERNAL": "false",
    }
    command = ["bash", "-eo", "pipefail", "-c", step["run"]]
    done = subprocess.run(
        command, env=os.environ | variables, capture_output=True, text=True, timeout=120
    )
    return done.returncode, done.stdout.splitlines()


def test_the_actions_script_on_the_jobs_of_a_real_gitea(hub, tmp_path, monkeypatch):
    runner = Runner(hub, NAME)

    def job():
        task = runner.next_task()
        code, (*_, said, _) = run_step("review", task, tmp_path)
        runner.finish(task, code, said)
        return f"{code} {said}"

    pull = hub.open_pull(NAME, BROKEN, title="WIP: Rates by day")
    assert job().startswith("0 The pull request is a draft")
    pull.comment("/revgraph review", "mallory")
    assert job().startswith("0 The comment's author has no write access")
    pull.reword("Rates by day", "")
    assert job().startswith(f"3 Posted: {pull.url}")
    forge = open_forge(parse_url(f"{hub.url}/{NAME}.git"))
    [check] = [each for each in forge.checks(forge.pull(1)) if each.state == "failed"]
    with pytest.raises(PermissionDenied, match="an owner"):
        forge.log(check)
    monkeypatch.setenv("GITEA_TOKEN", hub.tokens["alice"])
    assert f"Posted: {pull.url}" in open_forge(parse_url(forge.url)).log(check)
    pull.comment("/revgraph review")
    assert job().startswith("3 Not posted. Commit")
    pull.push({"shop/cart.py": CART.replace("(country)", "(country, 1)")})
    assert job().startswith("0 Posted")
    [thread] = forge.threads(forge.pull(1))
    assert [each.bot for each in thread.comments] == [True, True]


def test_a_review_reuses_the_index_of_the_default_branch(hub, tmp_path):
    runner = Runner(hub, NAME)
    hub.open_pull(NAME, BROKEN)
    task = runner.next_task()
    code, (said,) = run_step("index", task, tmp_path)
    assert code == 0 and "parsed" in said
    assert run_step("review", task, tmp_path)[0] == 3
    assert len(list((cache_home() / "repositories").iterdir())) == 1


def test_a_job_outlasts_the_budget_of_its_review():
    workflow = YAML().load(ROOT / ".github/workflows/review.yml")
    minutes = workflow["on"]["workflow_call"]["inputs"]["timeout-minutes"]["default"]
    assert minutes * 60 >= ModelSettings().review_budget.seconds + 600


def test_a_pull_request_without_a_branch_counts_as_a_forks(hub):
    runner = Runner(hub, NAME)
    hub.repos[NAME].commit(BROKEN)
    hub.push(NAME, "HEAD:refs/for/main/topic")
    event = json.dumps(runner.next_task()["context"]["event"]).encode()
    nobody = TrustPolicy([], False, lambda _: False)
    assert trigger_of("pull_request", event, nobody) == CiTrigger(1, without_secrets=True)
