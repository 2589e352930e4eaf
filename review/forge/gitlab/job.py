"""A job of GitLab CI: its variables, and the files that it leaves as artifacts."""

import os
from collections.abc import Mapping
from pathlib import Path

from ....indexer.base.errors import UsageError
from ....indexer.git.address import parse_url
from ..ci import CiRunner, CiTrigger, TrustPolicy, manual_trigger


class GitLabRunner(CiRunner):
    code_quality_file = Path("gl-code-quality-report.json")

    def __init__(self) -> None:
        url = _variable("CI_MERGE_REQUEST_PROJECT_URL") or _variable("CI_PROJECT_URL")
        if not parse_url(url):
            raise UsageError(
                "CI_PROJECT_URL is not a URL. Run `revgraph ci` in a job of GitLab CI."
            )
        super().__init__(f"{url}.git")

    def trigger(self, policy: TrustPolicy, pull: str) -> CiTrigger | str:
        """It needs no `policy`: only a member can start a pipeline with the project's variables.

        A draft is reviewed too. Marking it ready starts no pipeline, so it could merge unread.
        """
        number = _variable("CI_MERGE_REQUEST_IID")
        if not (number or pull):
            return "This is no pipeline for a merge request."
        if number and _variable("CI_PROJECT_ID") != _variable("CI_MERGE_REQUEST_PROJECT_ID"):
            return "This pipeline runs in a fork. A member can run it in the parent project."
        if _variable("GITLAB_TOKEN") in ("", _variable("CI_JOB_TOKEN")):
            raise UsageError(
                "GITLAB_TOKEN is not set, or is the job's own token, which cannot post. Add an "
                "access token with the `api` scope as a CI/CD variable that is masked, but not "
                "protected."
            )
        return manual_trigger(number or pull)

    def write_summary(self, markdown: str) -> None:
        Path("revgraph-review.md").write_bytes(markdown.encode(errors="backslashreplace"))

    def write_outputs(self, values: Mapping[str, object]) -> None:
        """As a dotenv report. Variables that start with REVGRAPH_ would be read as settings."""
        given = {name: value for name, value in values.items() if value is not None}
        lines = (f"REVIEW_{name.upper()}={value}\n" for name, value in given.items())
        Path("revgraph.env").write_bytes("".join(lines).encode())


def _variable(name: str) -> str:
    return os.environ.get(name, "").strip()
