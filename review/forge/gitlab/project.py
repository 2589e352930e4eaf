"""Requests to one project, and who belongs to it.

Invariant: a project is addressed by its number. Under the old name of a moved one, GitLab
redirects a read and refuses a write.
"""

from contextlib import suppress
from functools import cached_property
from urllib.parse import quote

from ..api import Api, Resource, cached_for_a_minute
from ..errors import ForgeRateLimited, NotFound, PermissionDenied
from .shapes import Member, MergeRequest, ProjectDetails, User

READ = "the `read_api` scope and the Reporter role"
WRITE = "the `api` scope and the Developer role"
_DEVELOPER = 30  # the lowest access level that may push


class Project:
    def __init__(self, name: str, api: Api) -> None:
        self.name, self.api = name, api
        self.details = cached_for_a_minute(self._details)
        self.has_developer = cached_for_a_minute(self._has_developer)

    @property
    def path(self) -> str:
        return f"/projects/{self.details().id}"

    def pull_path(self, number: int) -> str:
        return f"{self.path}/merge_requests/{number}"

    def about(self, permission: str = READ) -> Resource:
        return Resource(f"project {self.name}", permission)

    def on(self, number: int, permission: str = READ) -> Resource:
        return Resource(f"merge request {self.name}!{number}", permission)

    def merge_request(self, number: int) -> MergeRequest:
        return self.api.get(self.pull_path(number), MergeRequest, self.on(number))

    @cached_property
    def me(self) -> User:
        return self.api.get("/user", User, Resource("the token's own account", READ))

    def is_me(self, user: User | None) -> bool:
        return self.api.signed_in and user is not None and user.id == self.me.id

    def _details(self) -> ProjectDetails:
        return self.api.get(f"/projects/{quote(self.name, safe='')}", ProjectDetails, self.about())

    def _has_developer(self, user: int) -> bool:
        """Also as a member of one of the groups around it."""
        with suppress(NotFound):
            member = self.api.get(f"{self.path}/members/all/{user}", Member, self.about())
            return member.access_level >= _DEVELOPER
        return False


def user_name(api: Api) -> str:
    with suppress(PermissionDenied, ForgeRateLimited):  # It may lack the scope to ask.
        return api.get("/user", User, Resource("the token", READ)).username
    return ""


def own_projects(api: Api) -> list[str]:
    path = "/projects?membership=true&archived=false&simple=true&order_by=last_activity_at"
    found = api.pages(path, ProjectDetails, Resource("your projects", READ))
    return [each.path_with_namespace for each in found]
