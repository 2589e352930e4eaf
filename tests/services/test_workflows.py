"""The action and the workflows under actionlint, and the entry point on real payloads."""

import json
import os
import queue
import shutil
import subprocess
import sys
import threading
from collections import Counter
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest
from ruamel.yaml import YAML

from revgraph.review.ci.events import Admission, Wanted, wanted
from support.gitea_server import RealGitea, running_gitea
from support.reviews import SHOP, TAX
from support.services import installed

pytestmark = pytest.mark.services
ROOT = Path(__file__).parents[2]


def test_actionlint_accepts_the_action_the_workflow_and_the_examples(tmp_path):
    """With the action and the workflow at hand, it also checks the inputs that they are given."""
    subprocess.run(["git", "init", "-q", tmp_path], check=True)
    workflows = shutil.copytree(ROOT / ".github/workflows", tmp_path / ".github/workflows")
    (tmp_path / "revgraph").mkdir()
    shutil.copy(ROOT / "action.yml", tmp_path / "revgraph")
    for example in (ROOT / "docs/examples").glob("*.yml"):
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
    admission, reviewed = Admission([], False, lambda _: True), Counter()
    for name in ("pull_request", "issue_comment"):
        for event in events[name]:
            if name == "issue_comment":
                event["comment"]["body"] = "/revgraph review"
                event["issue"].setdefault("pull_request", {})
            if isinstance(found := wanted(name, json.dumps(event).encode(), admission), Wanted):
                assert found.number == (event.get("pull_request") or event["issue"])["number"]
                reviewed[event["action"]] += 1
    assert set(reviewed) == {"opened", "reopened", "ready_for_review", "synchronize", "created"}
    for event in events["workflow_dispatch"]:
        event["inputs"] = (event["inputs"] or {}) | {"pull": "7"}
        assert wanted("workflow_dispatch", json.dumps(event).encode(), admission) == Wanted(7)


@pytest.fixture
def events():
    """An address for a webhook, and the payloads that it gets."""
    got = queue.Queue()

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            got.put(self.rfile.read(int(self.headers["Content-Length"])))
            self.send_response_only(204)
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}", got
        server.shutdown()


def test_the_actions_script_on_the_events_of_a_real_gitea(tmp_path, monkeypatch, events):
    """Gitea gives a job the payload that it gives a webhook."""
    steps = YAML().load(ROOT / "action.yml")["runs"]["steps"]
    [step] = [each for each in steps if each.get("id") == "review"]
    with running_gitea() as server, RealGitea(server, tmp_path, monkeypatch) as hub:

        def job(name, action):
            while True:
                event = json.loads(payload := events[1].get(timeout=60))
                if event["action"] == action and event["sender"]["login"] != "bot":
                    break
            (tmp_path / "event").write_bytes(payload)
            variables = {
                **dict.fromkeys(("CONFIG", "PULL", "ALLOW", "GITEA_SERVER_URL", "GITEA_TOKEN"), ""),
                "VENV": sys.prefix,
                "FAIL_ON": "P1",
                "ALLOW_EXTERNAL": "false",
                "GITHUB_SERVER_URL": hub.url,
                "GITHUB_API_URL": f"{hub.url}/api/v1",
                "GITHUB_TOKEN": hub.tokens["bot"],
                "GITHUB_REPOSITORY": "alice/shop",
                "GITHUB_EVENT_NAME": name,
                "GITHUB_EVENT_PATH": str(tmp_path / "event"),
                "REVGRAPH_PROVIDER": "none",
            }
            command = ["bash", "-eo", "pipefail", "-c", step["run"]]
            done = subprocess.run(
                command, env=os.environ | variables, capture_output=True, text=True, timeout=120
            )
            return done.returncode, done.stdout.splitlines()[-2]

        hub.add("alice/shop", SHOP)
        config = {"url": events[0], "content_type": "json"}
        hook = {"type": "gitea", "active": True, "events": ["pull_request"], "config": config}
        hub.ask("POST", "/repos/alice/shop/hooks", **hook)
        broken = {"shop/tax.py": TAX.replace("(country):", "(country, day):")}
        hub.open_pull("alice/shop", broken, title="WIP: Rates by day")
        code, said = job("pull_request", "opened")
        assert code == 0 and "is a draft" in said
        hub.ask("POST", "/repos/alice/shop/issues/1/comments", "mallory", body="/revgraph review")
        code, said = job("issue_comment", "created")
        assert code == 0 and "no write access" in said
        hub.ask("PATCH", "/repos/alice/shop/pulls/1", title="Rates by day")
        code, said = job("pull_request", "edited")
        assert code == 3 and said.startswith(f"Posted: {hub.url}/alice/shop/pulls/1")
        hub.ask("POST", "/repos/alice/shop/issues/1/comments", body="/revgraph review")
        code, said = job("issue_comment", "created")
        assert code == 3 and said.startswith("Not posted")
