"""The forge contract on the fake GitLab, and the fake against GitLab's clients and description.

No package holds the API description. Set GITLAB_OPENAPI to a copy of GitLab's own file
doc/api/openapi/openapi_v2.yaml, and each request and reply of these tests is checked against it.
"""

import json
import os
import re
import subprocess
import sys
from functools import cache
from pathlib import Path

import pytest

from revgraph.review.forge import registry
from revgraph.review.publish.posting import publish
from support import gitlab_contract
from support.gitlab_fake import FakeGitLab
from support.publishing import NAME, finding, shop  # noqa: F401
from support.services import installed
from support.watching import rig, variant  # noqa: F401

pytestmark = pytest.mark.services

DESCRIPTION = os.environ.get("GITLAB_OPENAPI")  # read before the fixtures clear it
# The description leaves these out.
UNDESCRIBED = re.compile(
    r"^/users?$|/(discussions\b.*|notes|notes/\{note_id\}|resource_label_events)$"
)
TYPES = {"integer": int, "string": str, "boolean": bool, "array": list, "object": dict}


@pytest.fixture(autouse=True)
def clients(monkeypatch):
    monkeypatch.syspath_prepend(installed("gitlab", "lib"))


class Description:
    """It gives most fields of a reply the type "string", so of those only the names are checked."""

    def __init__(self, file):
        import yaml

        self._api = yaml.load(Path(file).read_bytes(), yaml.CSafeLoader)

    def check(self, call, status, reply):
        path = self._api["paths"].get(f"/api/v4{call.route}")
        if path is None:
            assert not call.route or UNDESCRIBED.search(call.route), call.route
            return
        operation = path[call.method.lower()]
        parameters = operation.get("parameters", [])
        in_query = {each["name"]: each for each in parameters if each["in"] == "query"}
        for name, value in call.query.items():
            assert value in in_query[name].get("enum", [value]), (call.route, name)
        if call.body:
            [schema] = [self._named(each["schema"]) for each in parameters if each["in"] == "body"]
            assert set(schema.get("required", [])) <= set(call.body)
            for name, value in call.body.items():
                field = schema["properties"][name]
                assert isinstance(value, TYPES[field["type"]]) and value in field.get(
                    "enum", [value]
                )
        if status < 300:
            self._check_names(operation["responses"][str(status)]["schema"], reply, call.route)

    def _check_names(self, schema, value, where):
        schema = self._named(schema.get("items", schema))
        for item in value if isinstance(value, list) else [value]:
            if isinstance(item, dict) and "properties" in schema:
                assert set(item) - set(schema["properties"]) == set(), where
                for name, field in item.items():
                    self._check_names(schema["properties"][name], field, f"{where} {name}")

    def _named(self, schema):
        return (
            self._api["definitions"][schema["$ref"].split("/")[-1]] if "$ref" in schema else schema
        )


description = cache(Description)


@pytest.fixture
def fake(tmp_path, monkeypatch):
    with FakeGitLab(tmp_path / "gitlab", monkeypatch) as hub:
        yield hub


@pytest.fixture
def hub(fake):
    yield fake
    if DESCRIPTION:
        for exchange in fake.calls:
            description(DESCRIPTION).check(*exchange)


class TestReading(gitlab_contract.Reading):
    @pytest.mark.skipif(not DESCRIPTION, reason="GITLAB_OPENAPI is not set")
    def test_the_check_fails_on_a_field_that_gitlab_lacks(self, shop, hub):  # noqa: F811
        shop.now()
        call, status, reply = hub.calls[1]
        with pytest.raises(AssertionError, match="made_up"):
            description(DESCRIPTION).check(call, status, reply | {"made_up": 1})


class TestPublishing(gitlab_contract.Publishing):
    pass


def test_the_watch_reviews_pushes_and_obeys_comments_and_labels(rig, hub):  # noqa: F811
    rig.start()
    pull = rig.open()
    rig.after()
    pull.push(variant(1))
    rig.after()
    assert rig.paid == 2
    draft = rig.open(variant(2), title="Draft: Tax")
    draft.comment("/revgraph review", "mallory")
    rig.after()
    assert rig.paid == 2
    asked = draft.comment("/revgraph review")
    rig.after()
    assert (rig.paid, draft.emoji[asked]) == (3, ["eyes"])
    draft.push(variant(3))
    draft.label("revgraph:review")
    rig.after()
    assert (rig.paid, set(rig.states)) == (4, {"finished"})
    assert sum("<!-- revgraph round" in each["body"] for each in pull.notes + draft.notes) == 4


class TestClients:
    @pytest.fixture
    def hub(self, fake):
        return fake

    def test_python_gitlab_and_revgraph_see_each_others_work(self, shop, hub):  # noqa: F811
        import gitlab

        publish(shop.review(finding()))
        project = gitlab.Gitlab(hub.url, private_token=hub.token).projects.get(NAME)
        [request] = project.mergerequests.list(state="opened")
        [ours] = [e for e in request.discussions.list(get_all=True) if not e.individual_note]
        position = ours.attributes["notes"][0]["position"]
        assert (position["new_line"], position["head_sha"]) == (
            10,
            request.diffs.list()[0].head_commit_sha,
        )
        [status] = project.commits.get(request.sha).statuses.list()
        assert (status.name, status.status) == ("revgraph/review", "failed")

        ours.notes.create({"body": "Agreed."})
        request.discussions.update(ours.id, {"resolved": True})
        request.discussions.create({"body": "And this?", "position": position})
        note = request.notes.create({"body": "Hello."})
        request.notes.update(note.id, {"body": "Hello again."})
        note.awardemojis.create({"name": "eyes"})
        request.approve(sha=request.sha)
        said = [(e.resolved, len(e.comments), e.line) for e in shop.page().threads]
        assert said == [(True, 2, 10), (False, 1, 10)]
        last = shop.forge.conversation(shop.now())[-2:]
        assert [(e.body, e.event) for e in last] == [("Hello again.", None), ("", "approve")]
        note.delete()
        assert request.resourcelabelevents.list() == []
        assert project.members_all.get(2).access_level == 30

    def test_glab_and_revgraph_see_each_others_work(self, shop, hub, glab):  # noqa: F811
        publish(shop.review(finding()))
        host = hub.url.partition("://")[2]
        for key, value in (("api_protocol", "http"), ("token", hub.token)):
            glab("config", "set", key, value, "--host", host)
        project = ("--repo", f"{hub.url}/{NAME}")
        shown = json.loads(glab("mr", "view", "1", "--comments", "--output=json", *project))
        assert shown["sha"] == shop.pull.head
        assert "Tax is 100 times too high." in json.dumps(shown)
        assert "A change" in glab("mr", "list", *project)
        glab("mr", "note", "1", "--message", "/revgraph F1 rejected: intended", *project)
        assert shop.run([], "--publish", "--fail-on=P1")[0].exit_code == 0

    def test_the_token_that_glab_stores_goes_only_to_its_server(self, glab, monkeypatch):
        monkeypatch.setenv("GITLAB_SERVER_URL", "https://localhost:9")
        glab("config", "set", "token", "stored-token", "--host", "localhost:9")
        assert registry.token_for("https://localhost:9/a/b.git") == "stored-token"
        assert registry.token_for("https://localhost:10/a/b.git") is None


@pytest.fixture
def glab(tmp_path, monkeypatch):
    folder = tmp_path / "bin"
    folder.mkdir()
    (folder / "glab").symlink_to(installed("gitlab", "env/bin/glab"))
    monkeypatch.setenv("PATH", f"{folder}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("GLAB_CONFIG_DIR", str(tmp_path / "glab"))

    def run(*words):
        quiet = {"GLAB_CHECK_UPDATE": "false", "GLAB_SEND_TELEMETRY": "false"}
        done = subprocess.run(
            ["glab", *words], env=os.environ | quiet, cwd=tmp_path, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run


def test_the_ci_template_fits_gitlabs_schema():
    template = Path(__file__).parents[2] / "docs/examples/gitlab.yml"
    command = [sys.executable, "-m", "check_jsonschema", "--builtin-schema", "vendor.gitlab-ci"]
    variables = os.environ | {"PYTHONPATH": str(installed("gitlab", "lib"))}
    done = subprocess.run([*command, template], env=variables, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
