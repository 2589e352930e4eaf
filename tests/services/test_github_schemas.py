"""The GitHub tests once more, with each request and reply checked against GitHub's schemas."""

import json
import sys
from functools import cache

import pytest
from review.forge.test_github import *  # noqa: F403
from review.forge.test_status import *  # noqa: F403

from support import forge_contract
from support.github_fake import FakeGitHub
from support.publishing import shop  # noqa: F401
from support.services import installed

pytestmark = pytest.mark.services


def admit_null(schema):
    """GitHub writes `nullable` beside `enum` and `allOf`, where OpenAPI 3.0.3 ignores it."""
    if schema.get("nullable") is True and {"enum", "allOf"} & set(schema):
        return {"anyOf": [schema, {"type": "string", "nullable": True, "enum": [None]}]}
    return schema


class Schemas:
    def __init__(self):
        sys.path.append(str(installed("octokit", "lib")))
        import graphql
        from openapi_schema_validator import OAS30Validator

        packages = installed("octokit", "node_modules/@octokit")
        description = (packages / "openapi/generated/api.github.com.json").read_bytes()
        self._rest = json.loads(description, object_hook=admit_null)
        text = (packages / "graphql-schema/schema.graphql").read_text()
        self._graphql, self._graph = graphql, graphql.build_schema(text, assume_valid=True)
        self._validator = OAS30Validator(self._rest)
        self._checked = set()

    def check(self, call, status, reply):
        if (key := repr((call, status, reply))) in self._checked:
            return
        self._checked.add(key)
        if call.route == "/graphql":
            self._check_query(call.body, reply if status == 200 else {})
            return
        operation = self._rest["paths"][call.route][call.method.lower()]
        parameters = {
            p["name"]: p["schema"] for p in map(self._named, operation.get("parameters", []))
        }
        for name, value in call.query.items():
            self._validate(parameters[name], int(value) if value.isdecimal() else value)
        if call.body:
            schema = operation["requestBody"]["content"]["application/json"]["schema"]
            assert set(call.body) <= set(schema["properties"])
            self._validate(schema, call.body)
        if status < 300 or status == 302:
            content = self._named(operation["responses"][str(status)]).get("content")
            assert (content is None) == (reply is None)
            if content:
                self._validate(content["application/json"]["schema"], reply)

    def _check_query(self, request, reply):
        """Run on the fake's reply, the query must give just that reply."""
        query = self._graphql.parse(request["query"])
        assert self._graphql.validate(self._graph, query) == []
        if reply and "errors" not in reply:
            result = self._graphql.execute_sync(
                self._graph,
                query,
                reply["data"],
                variable_values=request["variables"],
                type_resolver=lambda *_: "PullRequest",
            )
            assert result.formatted == reply

    def _named(self, part):
        for key in part.get("$ref", "").split("/")[1:]:
            part = self._rest[key] if key == "components" else part[key]
        return part

    def _validate(self, schema, value):
        errors = self._validator.evolve(schema=schema).iter_errors(value)
        assert [f"{each.json_path}: {each.message[:200]}" for each in errors] == []


schemas = cache(Schemas)


@pytest.fixture
def hub(tmp_path, monkeypatch):
    with FakeGitHub(tmp_path / "github", monkeypatch) as hub:
        yield hub
    for exchange in hub.calls:
        schemas().check(*exchange)


class TestReading(forge_contract.Reading):
    def test_a_users_repositories(self, shop, hub):  # noqa: F811
        for owner in ("bot", "alice"):
            hub.add(f"{owner}/notes", {"a.py": ""}, private=False)
            assert shop.revgraph("index", f"{owner}/*").exit_code == 0

    def test_the_check_fails_on_a_wrong_reply(self, shop, hub):  # noqa: F811
        shop.now()
        call, status, reply = hub.calls[-1]
        with pytest.raises(AssertionError, match="head"):
            schemas().check(call, status, reply | {"head": {}})


class TestPublishing(forge_contract.Publishing):
    pass
