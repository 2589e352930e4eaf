"""A job of GitHub Actions or Gitea Actions: its variables, and the files that it answers in."""

import os
from collections.abc import Mapping
from pathlib import Path

from ....indexer.base.errors import UsageError
from ....indexer.git.address import parse_url
from ..ci import CiRunner, CiTrigger, TrustPolicy
from .events import trigger_of

_SUMMARY_BYTES = 1_000_000  # GitHub drops a summary over 1 MiB whole


class ActionsRunner(CiRunner):
    obeys_its_log = True

    def __init__(self, repository_url: str) -> None:
        if not parse_url(repository_url):
            raise UsageError("GITHUB_SERVER_URL is not a URL. Correct it.")
        super().__init__(repository_url)

    def trigger(self, policy: TrustPolicy, pull: str) -> CiTrigger | str:
        name = _variable("GITHUB_EVENT_NAME")
        payload = Path(_variable("GITHUB_EVENT_PATH")).read_bytes()
        return trigger_of(name, payload, policy, pull)

    def write_summary(self, markdown: str) -> None:
        data = markdown.encode(errors="backslashreplace")
        if len(data) > _SUMMARY_BYTES:
            data = data[:_SUMMARY_BYTES].rpartition(b"\n### ")[0]
            data += b"\n\n**The summary is cut here. The job's log has the whole review.**\n"
        _append("GITHUB_STEP_SUMMARY", data)

    def write_outputs(self, values: Mapping[str, object]) -> None:
        lines = (f"{name}={'' if value is None else value}\n" for name, value in values.items())
        _append("GITHUB_OUTPUT", "".join(lines).encode())


def _variable(name: str) -> str:
    if not (value := os.environ.get(name, "").strip()):
        raise UsageError(
            f"{name} is not set. `revgraph ci` is for GitHub and Gitea Actions; "
            "elsewhere, run `revgraph review PR --publish`."
        )
    return value


def _append(variable: str, data: bytes) -> None:
    if file := os.environ.get(variable):
        with open(file, "ab") as stream:
            stream.write(data)
