"""No hosted service is reached, so our requests, and the scripted replies, answer to the SDKs."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from support.model_server import ModelServer, Say, answer, call
from support.model_tasks import FOUND, Shelf, as_openai_itself, model_from, task
from support.services import installed

pytestmark = pytest.mark.services


@pytest.mark.parametrize(
    ("provider", "misspelt"),
    [
        ("anthropic", ("cache_control", "cache-control")),
        ("gemini", ("parametersJsonSchema", "parameterSchema")),
        ("openai", ("reasoning_effort", "effort")),
        ("responses", ("max_output_tokens", "max_tokens")),
    ],
)
def test_requests_and_replies_have_the_sdks_types(provider, misspelt, monkeypatch):
    script = [Say("Looking.") + call("read", path="a") + call("read"), Say("Hm."), answer(FOUND)]
    cases = [("scripted", "high"), ("scripted", "none"), ("gemini-2.5-pro", "minimal")]
    with ModelServer([*script, answer(FOUND)] * len(cases)) as server:
        settings = server.settings(provider)
        if provider == "responses":
            settings = as_openai_itself(monkeypatch, server)
        for name, effort in cases:
            model = model_from(**settings | {"model": name, "effort": effort}, max_output=4000)
            model.run(task(Shelf(), steps=2))
            model.run(task())
    exchanges = [(request.body, request.events) for request in server.requests]
    # The last is wrong on purpose, to show that the check can fail.
    exchanges.append(json.loads(json.dumps(exchanges[0]).replace(*misspelt)))
    checked = subprocess.run(
        [sys.executable, "-S", Path(__file__).with_name("sdk_types.py"), provider],
        input=json.dumps(exchanges),
        env={"PYTHONPATH": str(installed("sdks", "lib"))},
        capture_output=True,
        text=True,
        timeout=200,
    )
    assert checked.stdout.count("conforms") == 4 * len(cases), checked.stderr
    assert misspelt[1] in checked.stderr
