"""The action and the workflows under actionlint, and the entry point on GitHub's own examples."""

import json
import shutil
import subprocess
from collections import Counter
from pathlib import Path

import pytest
from ruamel.yaml import YAML

from revgraph.review.ci.events import Admission, Wanted, wanted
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
