"""A stateful GitLab on loopback, beside real git, with the people and methods of the fake GitHub.

The token is `bot`'s. `alice` is a developer too, and `mallory` is no member. It pages, redirects
moved projects, and refuses what GitLab's source refuses. tests/services/test_gitlab.py checks it
against GitLab's API description, and drives it with GitLab's own clients.
"""

import itertools
import json
import re
import threading
from typing import Any, NamedTuple
from urllib.parse import parse_qsl, unquote, urlencode

from support.git_server import GitServer
from support.github_fake import TOKEN, send_reply
from support.gitlab_state import USERS, FakeIssue, FakeMergeRequest, Refusal, now, user

_PROJECT = "/projects/{id}"
_REQUEST = _PROJECT + "/merge_requests/{merge_request_iid}"
_NEEDS_LOGIN = re.compile(r"^/users?$|/(discussions|notes|members|statuses)\b")
_ROUTES = []


class Call(NamedTuple):
    method: str
    route: str  # as the API description spells it
    path: str
    query: dict
    body: Any
    user: str | None

    @property
    def writes(self):
        return self.method != "GET"


def route(method, template):
    def register(handler):
        pattern = re.compile(re.sub(r"\{\w+\}", "([^/]+)", template))
        _ROUTES.append((method, template, pattern, handler))
        return handler

    return register


class FakeGitLab(GitServer):
    def __init__(self, root, monkeypatch):
        super().__init__(root, TOKEN)
        self._patch, self._lock, self._ids = monkeypatch, threading.RLock(), itertools.count(1000)
        self.roles = {"bot": 30, "alice": 30}
        self.read_only = False  # a token with the scope `read_api`
        self.may_approve = True
        self.too_large = set()  # paths whose diff is left out
        self.repos, self.projects, self.items = {}, {}, {}
        self.pipelines, self.statuses, self.logs = [], [], {}
        self.quick_actions = []  # that were obeyed
        self.calls = []  # (Call, status, reply)

    def __enter__(self):
        super().__enter__()
        self._patch.setenv("GITLAB_SERVER_URL", self.url)
        self._patch.setenv("GITLAB_TOKEN", self.token)
        return self

    def add(self, name, files=None, **fields):
        project = {"id": self.next_id(), "visibility": "private", "default_branch": "main"}
        self.projects[name] = project | {"archived": False, "empty_repo": not files} | fields
        self.rename(name, name)
        self.repos[name] = files and super().add(name, files)
        return self.repos[name]

    def rename(self, name, new):
        """Its old name redirects. Here, what it holds stays filed under that one."""
        self.projects[name] |= {"path_with_namespace": new, "web_url": f"{self.url}/{new}"}

    def open_pull(self, name, files, title="A change", body="", author="alice"):
        pull = self._item(FakeMergeRequest, name, author, {"title": title, "description": body})
        pull.push(files)
        return pull

    def issue(self, name, title, body="", **fields):
        return self._item(
            FakeIssue, name, "alice", {"title": title, "description": body} | fields
        ).number

    def forbid_writing(self):
        self.read_only = True

    def next_id(self):
        return next(self._ids)

    def add_pipeline(self, project, sha, ref):
        self.pipelines.append({"id": self.next_id(), "project_id": project, "sha": sha, "ref": ref})
        return self.pipelines[-1]

    def add_status(self, pipeline, name, state, **fields):
        """It takes the place of an earlier one of that name in the pipeline."""
        status = {"id": self.next_id(), "name": name, "status": state, "allow_failure": False}
        status |= {"sha": pipeline["sha"], "ref": pipeline["ref"], "pipeline_id": pipeline["id"]}
        status |= {"finished_at": now() if state in ("success", "failed") else None}
        key = name, pipeline["id"]
        self.statuses = [e for e in self.statuses if (e["name"], e["pipeline_id"]) != key]
        self.statuses.append(status | {"target_url": None} | fields)
        return self.statuses[-1]

    def answer(self, request):
        path, _, query = request.path.partition("?")
        if not path.startswith("/api/v4/"):
            return super().answer(request)
        path, headers = path.removeprefix("/api/v4"), request.headers
        body = json.loads(request.rfile.read(int(headers.get("Content-Length", 0))) or "null")
        given = headers.get("Private-Token") or headers.get("Authorization", "").split(" ")[-1]
        template, handler, parts = _match(request.command, path)
        who = "bot" if given == self.token else None
        call = Call(request.command, template, path, dict(parse_qsl(query)), body, who)
        with self._lock:
            try:
                if not who and (given or call.writes or _NEEDS_LOGIN.search(path)):
                    raise Refusal(401, "401 Unauthorized")
                status, headers, reply = self._served(call, handler, parts)
            except Refusal as refusal:
                status, headers, reply = refusal.reply
            if isinstance(reply, bytes):
                return send_reply(request, status, {"Content-Type": "text/plain"}, reply)
            data = b"" if reply is None else json.dumps(reply).encode()
            self.calls.append((call, status, json.loads(data or "null")))
        return send_reply(request, status, headers | {"Content-Type": "application/json"}, data)

    def _served(self, call, handler, parts):
        if call.writes and self.read_only:
            raise Refusal(403, "", error="insufficient_scope", scope="api")
        if call.route.startswith(_PROJECT):
            parts[0] = self._project_name(call, parts[0])
        if call.route.startswith(_REQUEST):
            parts[:2] = [_found(self.items.get((FakeMergeRequest, *parts[:2])))]
        result = handler(self, call, *parts)
        if isinstance(result, tuple):
            return result
        return 201 if call.method == "POST" else 200, {}, result

    def _project_name(self, call, asked):
        for name, project in self.projects.items():
            if project["visibility"] != "public" and not call.user:
                continue
            if asked in (project["id"], project["path_with_namespace"]):
                return name
            if asked == name and call.writes:
                raise Refusal(405, "Non GET methods are not allowed for moved projects")
            if asked == name:
                path = re.sub("^/projects/[^/]+", f"/projects/{project['id']}", call.path)
                raise Refusal(301, "Moved", {"Location": f"{self.url}/api/v4{path}"})
        raise Refusal(404, "404 Project Not Found")

    def _item(self, kind, name, author, fields):
        """On GitLab the two kinds are numbered apart. The contract wants no issue with number 1."""
        number = 1 + sum(repo == name for _, repo, _ in self.items)
        self.items[kind, name, number] = kind(self, name, number, author, fields)
        return self.items[kind, name, number]

    def _page(self, call, items):
        size, page = min(int(call.query.get("per_page", 20)), 100), int(call.query.get("page", 1))
        headers = {"X-Page": page, "X-Per-Page": size, "X-Total": len(items)}
        if len(items) > page * size:
            link = f"{self.url}/api/v4{call.path}?{urlencode(call.query | {'page': page + 1})}"
            headers |= {"Link": f'<{link}>; rel="next"', "X-Next-Page": page + 1}
        return 200, headers, items[(page - 1) * size : page * size]

    def _of(self, name):
        return [item for (_, repo, _), item in self.items.items() if repo == name]

    @route("GET", "/user")
    def _me(self, call):
        return user(call.user)

    @route("GET", "/users")
    def _users(self, call):
        return [user(name) for name in USERS if name == call.query["username"].lower()]

    @route("GET", "/projects")
    def _own_projects(self, call):
        return self._page(call, [each for each in self.projects.values() if not each["archived"]])

    @route("GET", "/groups/{id}/projects")
    @route("GET", "/users/{user_id}/projects")
    def _owned(self, call, owner):
        _found((owner in USERS) == call.route.startswith("/users"))
        owned = [each for name, each in self.projects.items() if name.rpartition("/")[0] == owner]
        return self._page(call, _found(owned))

    @route("GET", _PROJECT)
    def _project(self, call, name):
        return self.projects[name]

    @route("GET", _PROJECT + "/members/all/{user_id}")
    def _member(self, call, name, number):
        login = _found(next((each for each in self.roles if USERS[each] == number), None))
        return user(login) | {"access_level": self.roles[login]}

    @route("GET", _PROJECT + "/repository/commits")
    def _commits(self, call, name):
        return [self._commit(call, name, "main")] if self.repos[name] else []

    @route("GET", _PROJECT + "/repository/commits/{sha}")
    def _commit(self, call, name, sha):
        own, *parents = self.repos[name].git("rev-list", "--parents", "-1", sha).split()
        return {"id": own, "parent_ids": parents}

    @route("GET", _PROJECT + "/events")
    def _events(self, call, name):
        notes = [e for item in self._of(name) for e in item.notes if not e["system"]]
        recent = [each for each in notes if each["created_at"][:10] > call.query["after"]]
        recent.sort(key=lambda each: each["id"], reverse=call.query.get("sort") != "asc")
        events = [{"id": e["id"], "action_name": "commented on", "note": e} for e in recent]
        return self._page(call, events)

    @route("GET", _PROJECT + "/issues/{issue_iid}")
    def _issue(self, call, name, number):
        return _found(self.items.get((FakeIssue, name, number))).json()

    @route("GET", _PROJECT + "/issues/{issue_iid}/notes")
    def _issue_notes(self, call, name, number):
        return self._notes(call, _found(self.items.get((FakeIssue, name, number))))

    @route("GET", _PROJECT + "/merge_requests")
    def _requests(self, call, name):
        found = [e.json(listed=True) for e in self._of(name) if isinstance(e, FakeMergeRequest)]
        state = call.query.get("state")
        return self._page(call, [e for e in found[::-1] if state in (None, "all", e["state"])])

    @route("GET", _REQUEST)
    def _request(self, call, pull):
        return pull.json()

    @route("GET", _REQUEST + "/resource_label_events")
    def _label_events(self, call, pull):
        return self._page(call, pull.label_events)

    @route("GET", _REQUEST + "/versions")
    def _versions(self, call, pull):
        return self._page(call, pull.versions)

    @route("GET", _REQUEST + "/versions/{version_id}")
    def _version(self, call, pull, number):
        version = _found(next((each for each in pull.versions if each["id"] == number), None))
        return version | {
            "diffs": pull.diffs(version["base_commit_sha"], version["head_commit_sha"])
        }

    @route("GET", _REQUEST + "/notes")
    def _notes(self, call, item):
        newest_first = call.query.get("sort") != "asc"
        return self._page(call, sorted(item.notes, key=lambda e: e["id"], reverse=newest_first))

    @route("POST", _REQUEST + "/notes")
    def _post_note(self, call, pull):
        return pull.start(call.body["body"], call.user)["notes"][0]

    @route("PUT", _REQUEST + "/notes/{note_id}")
    def _edit_note(self, call, pull, number):
        note = self._own_note(call, pull, number)
        note |= {"body": pull.obeyed(call.body["body"]), "updated_at": now()}
        return note

    @route("DELETE", _REQUEST + "/notes/{note_id}")
    def _delete_note(self, call, pull, number):
        note, discussion = self._own_note(call, pull, number), pull.discussion_of(number)
        discussion["notes"].remove(note)
        if not discussion["notes"]:
            pull.discussions.remove(discussion)
        return 204, {}, None

    def _own_note(self, call, pull, number):
        note = _found(next((each for each in pull.notes if each["id"] == number), None))
        if note["author"]["username"] != call.user:
            raise Refusal(403, "403 Forbidden")
        return note

    @route("GET", _REQUEST + "/notes/{note_id}/award_emoji")
    def _emoji(self, call, pull, note):
        names = enumerate(pull.emoji.get(note, []), 1)
        return self._page(call, [{"id": number, "name": name} for number, name in names])

    @route("POST", _REQUEST + "/notes/{note_id}/award_emoji")
    def _award(self, call, pull, note):
        _found(pull.discussion_of(note))
        if call.body["name"] in pull.emoji.get(note, []):
            raise Refusal(404, "404 Award Emoji Name has already been taken Not Found")
        pull.react(note, call.body["name"])
        return {"id": 1, "name": call.body["name"]}

    @route("GET", _REQUEST + "/discussions")
    def _discussions(self, call, pull):
        return self._page(call, pull.discussions)

    @route("POST", _REQUEST + "/discussions")
    def _start_discussion(self, call, pull):
        if position := call.body.get("position"):
            pull.refuse_position(position)
            position = {"old_line": None, "new_line": None} | position
            return pull.start(call.body["body"], call.user, "DiffNote", position=position)
        return pull.start(call.body["body"], call.user, "DiscussionNote")

    @route("POST", _REQUEST + "/discussions/{discussion_id}/notes")
    def _reply(self, call, pull, key):
        discussion = _found(next((each for each in pull.discussions if each["id"] == key), None))
        pull.answer(discussion["notes"][0]["id"], call.body["body"], call.user)
        return discussion["notes"][-1]

    @route("PUT", _REQUEST + "/discussions/{discussion_id}")
    def _resolve(self, call, pull, key):
        discussion = _found(next((each for each in pull.discussions if each["id"] == key), None))
        assert call.body["resolved"] is True
        pull.resolve(discussion["notes"][0]["id"], call.user)
        return discussion

    @route("GET", _REQUEST + "/approvals")
    def _approvals(self, call, pull):
        return {"approved_by": [{"user": user(each)} for each in pull.approvers]}

    @route("POST", _REQUEST + "/approve")
    def _approve(self, call, pull):
        if (call.body or {}).get("sha", pull.head) != pull.head:
            raise Refusal(409, f"SHA does not match HEAD of source branch: {pull.head}")
        if call.user in pull.approvers or not self.may_approve:
            raise Refusal(401, "401 Unauthorized")
        pull.approvers.append(call.user)
        pull.start("approved this merge request", call.user, system=True)
        return self._approvals(call, pull)

    @route("POST", _REQUEST + "/unapprove")
    def _unapprove(self, call, pull):
        _found(call.user in pull.approvers)
        pull.approvers.remove(call.user)
        return self._approvals(call, pull)

    @route("GET", _PROJECT + "/repository/commits/{sha}/statuses")
    def _statuses(self, call, name, sha):
        own = {each["id"] for each in self._pipelines_of(name, sha)}
        return self._page(call, [each for each in self.statuses if each["pipeline_id"] in own])

    @route("POST", _PROJECT + "/statuses/{sha}")
    def _set_status(self, call, name, sha):
        """Without a pipeline that fits, it starts one, which becomes the merge request's."""
        sent, project = call.body, self.projects[name]
        if "forked_from_project" in project:  # We are no member there.
            raise Refusal(403, "403 Forbidden")
        fitting = [
            each
            for each in self._pipelines_of(name, sha)
            if sent.get("ref", each["ref"]) == each["ref"]
            if sent.get("pipeline_id", each["id"]) == each["id"]
        ]
        pipeline = fitting[-1] if fitting else self.add_pipeline(project["id"], sha, sent["ref"])
        for pull in self._of(name):
            if not fitting and isinstance(pull, FakeMergeRequest) and pull.head == sha:
                pull.pipeline = pipeline
        fields = {key: sent.get(key) for key in ("description", "target_url")}
        return 200, {}, self.add_status(pipeline, sent["name"], sent["state"], **fields)

    def _pipelines_of(self, name, sha):
        place = self.projects[name]["id"], sha
        return [each for each in self.pipelines if (each["project_id"], each["sha"]) == place]

    @route("GET", _PROJECT + "/jobs/{job_id}/trace")
    def _trace(self, call, name, job):
        return _found(self.logs.get(job)).encode()


def _match(method, path):
    for own, template, pattern, handler in _ROUTES:
        if own == method and (found := pattern.fullmatch(path)):
            parts = [unquote(each) for each in found.groups()]
            return template, handler, [int(e) if re.fullmatch(r"\d{1,19}", e) else e for e in parts]
    return "", lambda *_: _found(None), []


def _found(thing):
    if not thing:
        raise Refusal(404, "404 Not found")
    return thing
