"""No output shows the secret part of a setting."""

import json

import pytest

from revgraph.indexer.base.folders import config_home
from support.model_server import Fail, ModelServer
from support.reviews import configure, make_shop

SECRET = "hush0123456789"


def test_no_command_shows_one(revgraph, tmp_path, refusing_address, monkeypatch):
    monkeypatch.setattr("revgraph.review.reporting.webhook._ATTEMPTS", 1)
    shop, host = make_shop(tmp_path / "shop"), refusing_address.removeprefix("http://")
    webhook = f"{refusing_address}/hooks/{SECRET}a"
    shop.commit({"notify.py": f"URL = {webhook!r}\n"})
    # A server may quote the address that it was asked at.
    with ModelServer(lambda _: Fail(400, f"Cannot POST /v1?api_key={SECRET}b")) as server:
        settings = server.settings() | {
            "base_url": f"{server.url}?api_key={SECRET}b",
            "request": {"api_key": SECRET, "extra": {"Authorization": SECRET}, "max_tokens": 9},
            "endpoints": {
                "gpu": {"provider": "openai", "base_url": f"http://{SECRET}@{host}/{SECRET}/v1"},
                "gate": {"provider": "openai", "headers": {"X-Team": SECRET}},
                "own": {
                    "provider": "codex",
                    "base_url": f"http://me:{SECRET}@{host}/v1?key={SECRET}",
                    "command": ["no-such-program", f"--key={SECRET}"],
                },
            },
            "hooks": {"failed": f"curl -H 'X-Key: {SECRET}'", "started": f"KEY={SECRET} notify"},
            "watch": {"repos": [{"repo": f"http://{SECRET}@{host}/a/b", "when": f"ask {SECRET}"}]},
            "cluster": {"broker": f"redis://{host}/0?password={SECRET}"},
            "webhook": {"url": webhook},
        }
        servers = {"docs": {"url": f"{server.root}/mcp/{SECRET}c", "tools": ["a"]}}
        runs = []
        for more, commands in (
            ({}, ["review --trail", "prompt", "watch --status"]),
            (
                {"mcp_servers": servers},
                ["review", "rules", "rules --format=json", "history export"],
            ),
        ):
            configure(config_home(), {"config.yml": json.dumps(settings | more)})
            runs += [revgraph(*command.split(), cwd=shop.path) for command in commands]
    assert [run.exit_code for run in runs] == [1, 0, 0, 1, 0, 0, 0]
    assert [
        line for r in runs for line in (r.stdout + r.stderr).split("\n") if "hush" in line
    ] == []
    shown = {each["key"]: each["value"] for each in runs[5].json["settings"]}
    assert shown["webhook.url"] == f"{refusing_address}/[REDACTED]"
    assert shown["base_url"] == f"{server.url}?[REDACTED]"
    assert (shown["hooks.failed"], shown["request"]["max_tokens"]) == ("curl [REDACTED]", 9)


@pytest.mark.parametrize(
    "text",
    [
        f"webhook: https://a.test/{SECRET}",
        f"webhook:\n  https://a.test/{SECRET}: true",
        f"webhook:\n  url:https://a.test/{SECRET}",
        f"webhook: {{url: a.test/{SECRET}}}",
        f"webhook: a.test/{SECRET}",
        f"cluster: redis://:{SECRET}@a.test",
        f"hooks: notify --key {SECRET}",
        f"mcp_servers: {{docs: 'https://a.test/{SECRET}'}}",
        f"publish: https://a.test/{SECRET}",
    ],
)
def test_no_error_about_the_config_shows_one(revgraph, text):
    configure(config_home(), {"config.yml": text})
    run = revgraph("watch", "--status")
    assert run.exit_code and "config.yml:" in run.stderr and "hush" not in run.stderr
