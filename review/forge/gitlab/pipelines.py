"""Jobs and commit statuses, which on GitLab both belong to a pipeline.

Invariant: our status joins the merge request's own pipeline if it has one. A status anywhere else
starts a new pipeline, which would take that one's place and hide its failures.
"""

from contextlib import suppress
from typing import NamedTuple

from ....agent.redact import redact
from ..api import Resource
from ..errors import NotFound, Refused
from ..model import STATUS_NAME, Check, CheckState
from ..pulls import PullRequest
from .project import READ, Project
from .shapes import Commit, Pipeline, Status

_STATES: dict[str, CheckState] = {
    "success": "passed",
    "failed": "failed",
    **dict.fromkeys(("canceled", "skipped", "manual", "scheduled"), "skipped"),
}
_OUR_STATES = {"passed": "success", "failed": "failed", "running": "running"}


class _Place(NamedTuple):
    project: int  # a fork's pipeline runs in the fork
    sha: str
    ref: str
    pipeline: Pipeline | None

    def holds(self, status: Status) -> bool:
        return status.pipeline_id == (self.pipeline.id if self.pipeline else None)


def checks(project: Project, pull: PullRequest) -> list[Check]:
    place = _place(project, pull)
    found = _statuses(project, pull, place)
    # In an earlier pipeline of the commit, our status holds up no merge.
    found = [each for each in found if each.name != STATUS_NAME or place.holds(each)]
    latest = {each.name: each for each in sorted(found, key=lambda each: each.id)}
    return [_check(each, place.project) for each in latest.values()]


def log(project: Project, check: Check) -> str:
    with suppress(NotFound):  # Only a job has one, and the list does not say which are jobs.
        if check.job:
            return project.api.tail(f"{check.job}/trace", Resource(f"log of {check.name}", READ))
    return ""


def set_status(project: Project, pull: PullRequest, status: Check) -> None:
    place = _place(project, pull)
    if status.state != "failed" and _ran_no_job(project, pull, place):
        raise Refused(
            "The merge request's pipeline ran no job, and would pass on the review alone. "
            "Run a pipeline, and then the review again."
        )
    fields: dict[str, object] = {
        "name": status.name,
        "state": _OUR_STATES[status.state],
        "description": status.summary,
        "target_url": status.url,
        "ref": place.ref,
    }
    if place.pipeline:
        fields["pipeline_id"] = place.pipeline.id
    owner = project.name if place.project == project.details().id else "the fork"
    permission = "the `api` scope, and a role there that may push to the source branch"
    resource = Resource(f"the commit statuses of {owner}", permission)
    project.api.write("POST", f"/projects/{place.project}/statuses/{place.sha}", resource, fields)


def _statuses(project: Project, pull: PullRequest, place: _Place) -> list[Status]:
    path = f"/projects/{place.project}/repository/commits/{place.sha}/statuses"
    return project.api.pages(path, Status, Resource(f"pipeline for {pull.url}", READ))


def _ran_no_job(project: Project, pull: PullRequest, place: _Place) -> bool:
    """As after `[skip ci]` or a mistake in the YAML. GitLab would give it the state of ours."""
    if not place.pipeline or place.pipeline.status not in ("skipped", "failed"):
        return False
    return not any(map(place.holds, _statuses(project, pull, place)))


def _place(project: Project, pull: PullRequest) -> _Place:
    request = project.merge_request(pull.number)
    if (pipeline := request.head_pipeline) and _has_run_on(project, pipeline, pull.head_commit):
        return _Place(pipeline.project_id, pipeline.sha, pipeline.ref, pipeline)
    source = request.source_project_id or project.details().id
    return _Place(source, pull.head_commit, request.source_branch, None)


def _has_run_on(project: Project, pipeline: Pipeline, commit: str) -> bool:
    """A pipeline for merged results runs on a merge, of which the commit is a parent."""
    if pipeline.sha == commit or not pipeline.ref.endswith(("/merge", "/train")):
        return pipeline.sha == commit
    path = f"/projects/{pipeline.project_id}/repository/commits/{pipeline.sha}"
    return commit in project.api.get(path, Commit, project.about()).parent_ids


def _check(status: Status, project: int) -> Check:
    state = _STATES.get(status.status, "running")
    return Check(
        name=redact(status.name),
        state="skipped" if state == "failed" and status.allow_failure else state,
        summary=redact(status.description or ""),
        url=status.target_url or "",
        finished=status.finished_at,
        job=f"/projects/{project}/jobs/{status.id}",
    )
