"""A stateful GitHub on loopback: REST and GraphQL, beside real git.

    with FakeGitHub(folder, monkeypatch) as hub:      # sets GITHUB_SERVER_URL and GITHUB_TOKEN
        hub.add("acme/shop", files)
        pull = hub.open_pull("acme/shop", changed_files)    # see github_state.FakePull

The token is `bot`'s. `alice` may write too; anyone else is an outsider. It pages, sends ETags,
counts a rate limit, and refuses with 422 what GitHub refuses. tests/services/ checks all that it
takes and sends against GitHub's schemas.
"""

import hashlib
import itertools
import json
import re
import threading
import time
from contextlib import suppress
from typing import Any, NamedTuple
from urllib.parse import parse_qsl, unquote, urlencode

from support import github_shapes as shapes
from support.git_server import GitServer
from support.github_state import FakeIssue, FakePull, Refusal, checked_body, now, unprocessable

TOKEN = "the-token-of-this-test"
_REPO = "/repos/{owner}/{repo}"
_PULL = _REPO + "/pulls/{pull_number}"
_STATES = {"COMMENT": "COMMENTED", "APPROVE": "APPROVED", "REQUEST_CHANGES": "CHANGES_REQUESTED"}
_ROUTES = []


class Call(NamedTuple):
    method: str
    route: str  # as the OpenAPI description spells it
    path: str
    query: dict
    body: Any
    user: str | None

    @property
    def writes(self):
        return (
            "mutation" in self.body["query"] if self.route == "/graphql" else self.method != "GET"
        )


def route(method, template):
    def register(handler):
        pattern = re.compile(re.sub(r"\{\w+\}", "([^/]+)", template))
        _ROUTES.append((method, template, pattern, handler))
        return handler

    return register


class FakeGitHub(GitServer):
    def __init__(self, root, monkeypatch=None):
        super().__init__(root, TOKEN)
        self._patch, self._lock, self._ids = monkeypatch, threading.RLock(), itertools.count(1000)
        self.me, self.write_access, self.users = "bot", {"bot", "alice"}, {"bot", "alice"}
        self.read_only = False  # as the token of a fork's run is
        self.may_resolve = self.may_set_status = True
        self.may_add_checks = False  # only an app can
        self.fine_grained = False  # a personal token of that kind, which has no Checks API
        self.too_large = set()  # paths whose patch takes no comment
        self.remaining, self.reset = 5000, int(time.time()) + 3600
        self.repos, self.listed, self.pulls, self.issues = {}, {}, {}, {}
        self.check_runs, self.statuses, self.logs = {}, {}, {}
        self.calls = []  # (Call, status, reply)
        self.before = self.after = lambda call: None  # run outside the lock; may raise Refusal
        self._faults = []

    def __enter__(self):
        super().__enter__()
        if self._patch:
            self._patch.setenv("GITHUB_SERVER_URL", self.url)
            self._patch.delenv("GITHUB_API_URL", raising=False)
            self._patch.setenv("GITHUB_TOKEN", self.token)
        return self

    def add(self, name, files=None, **fields):
        """`fields` are such as archived=True. Without `files` it is only listed."""
        self.listed[name] = shapes.repository(name, **fields)
        self.repos[name] = files and super().add(name, files)
        return self.repos[name]

    def open_pull(self, name, files, title="A change", body="", user="alice", number=0, **fields):
        number = number or self._number(name)
        fields["labels"] = [shapes.label(each) for each in fields.get("labels", ())]
        pull = FakePull(self, name, number, user, {"title": title, "body": body} | fields)
        if files:
            pull.push(files)
        with self._lock:
            self.pulls[name, number] = pull
        return pull

    def issue(self, name, title, body="", **fields):
        number = self._number(name)
        fields |= {"title": title, "body": body}
        self.issues[name, number] = FakeIssue(self, name, number, "alice", fields)
        return number

    def rename(self, name, new):
        """Its old name redirects. Here, what it holds stays filed under that one."""
        self.listed[name]["full_name"] = new

    def fail(self, pattern, status, headers=None, body=None, times=1, landed=False):
        """Spoil the next requests whose "METHOD path" matches; `landed` ones still take effect."""
        reply = status, headers or {}, {"message": "Spoiled"} if body is None else body
        self._faults += [(pattern, reply, landed)] * times

    def forbid_writing(self):
        self.read_only = True

    def next_id(self):
        return next(self._ids)

    def answer(self, request):
        path, _, query = request.path.partition("?")
        if path.startswith("/logs/"):
            return send_reply(request, 200, {}, self.logs[int(path[6:])].encode())
        if not path.startswith("/api/"):
            return super().answer(request)
        path = path.removeprefix("/api").removeprefix("/v3")
        data = request.rfile.read(int(request.headers.get("Content-Length", 0)))
        template, handler, parts = _match(request.command, path)
        given = request.headers.get("Authorization")
        user = self.me if given == f"Bearer {self.token}" else None
        call = Call(
            request.command, template, path, dict(parse_qsl(query)), json.loads(data or "0"), user
        )
        try:
            self.before(call)
            with self._lock:
                if given and not user:
                    raise Refusal(401, "Bad credentials")
                reply = self._served(call, handler, parts, request.headers.get("If-None-Match"))
            self.after(call)
        except Refusal as refusal:
            reply = refusal.reply
        status, headers, body = reply
        data = b"" if body is None else json.dumps(body).encode()
        self.calls.append((call, status, json.loads(data or "null")))
        limit = {"x-ratelimit-remaining": self.remaining, "x-ratelimit-reset": self.reset}
        return send_reply(request, status, limit | headers, data)

    def _served(self, call, handler, parts, known):
        fault = self._take_fault(call)
        if fault and not fault[2]:
            return fault[1]
        if time.time() >= self.reset:
            self.remaining, self.reset = 5000, int(time.time()) + 3600
        if not self.remaining:
            if call.route == "/graphql":
                return 200, {}, {"errors": [{"type": "RATE_LIMITED", "message": "Exceeded"}]}
            raise Refusal(403, "API rate limit exceeded")
        self.remaining -= 1
        if not call.user and (call.method != "GET" or call.route == "/user"):
            raise Refusal(401, "Requires authentication")
        if call.route.startswith(_REPO):
            asked = "/".join(parts[:2])
            if (new := self.listed.get(asked, {}).get("full_name", asked)) != asked:
                return self._moved(call, call.path.replace(asked, new, 1))
            parts = [self._accessible(call, asked), *parts[2:]]
        result = handler(self, call, *(int(p) if _is_number(p) else p for p in parts))
        status, headers, body = result if isinstance(result, tuple) else (200, {}, result)
        if call.method == "GET" and status == 200:
            headers["ETag"] = f'W/"{hashlib.md5(json.dumps(body).encode()).hexdigest()}"'
            if known == headers["ETag"] and not fault:
                self.remaining += bool(call.user)
                return 304, headers, None
        return fault[1] if fault else (status, headers, body)

    def _take_fault(self, call):
        name = f"{call.method} {call.path}"
        fault = next((each for each in self._faults if re.search(each[0], name)), None)
        if fault:
            self._faults.remove(fault)
        return fault

    def _accessible(self, call, asked):
        """The name that a repository was added under, if this call may reach it."""
        renamed = (name for name, each in self.listed.items() if each["full_name"] == asked)
        name = next(renamed, asked)
        if name not in self.listed or (self.listed[name]["private"] and not call.user):
            raise Refusal(404, "Not Found")
        if call.writes and self.read_only:
            raise Refusal(403, "Resource not accessible by integration")
        return name

    def _moved(self, call, path):
        place = f"{self.url}/api/v3{path}?{urlencode(call.query)}"
        return 301 if call.method == "GET" else 307, {"Location": place}, {"message": "Moved"}

    def _number(self, name):
        return 1 + max((n for repo, n in (*self.pulls, *self.issues) if repo == name), default=0)

    def _pull(self, name, number):
        return _found(self.pulls.get((name, number)))

    def _either(self, name, number):
        return _found(self.pulls.get((name, number)) or self.issues.get((name, number)))

    def _holder(self, number):
        return _found(next((pull for pull in self.pulls.values() if pull.find(number)), None))

    def _page(self, call, items, wrap=lambda items: items):
        size, page = min(int(call.query.get("per_page", 30)), 100), int(call.query.get("page", 1))
        link = f"<{self.url}/api/v3{call.path}?{urlencode(call.query | {'page': page + 1})}>"
        headers = {"Link": f'{link}; rel="next"'} if len(items) > page * size else {}
        return 200, headers, wrap(items[(page - 1) * size : page * size])

    def _owned(self, owner):
        return [each for name, each in self.listed.items() if name.startswith(f"{owner}/")]

    @route("GET", "/user")
    def _me(self, call):
        if self.me.endswith("[bot]"):
            raise Refusal(403, "Resource not accessible by integration")
        return shapes.account(self.me)

    @route("GET", "/user/repos")
    def _own_repositories(self, call):
        return self._page(call, self._owned(self.me))

    @route("GET", "/users/{username}/repos")
    def _users_repositories(self, call, owner):
        return self._page(call, [e for e in _found(self._owned(owner)) if not e["private"]])

    @route("GET", "/orgs/{org}/repos")
    def _organisations_repositories(self, call, owner):
        owned = _found(owner not in self.users and self._owned(owner))
        return self._page(call, [each for each in owned if call.user or not each["private"]])

    @route("GET", _REPO + "/collaborators/{username}/permission")
    def _permission(self, call, name, user):
        level = "write" if user in self.write_access else "read"
        return {"permission": level, "role_name": level, "user": None}

    @route("GET", _REPO + "/pulls")
    def _open_pulls(self, call, name):
        pulls = [pull.json() for (repo, _), pull in self.pulls.items() if repo == name]
        return self._page(call, [each for each in pulls[::-1] if each["state"] == "open"])

    @route("GET", _PULL)
    def _one_pull(self, call, name, number):
        return self._pull(name, number).json()

    @route("GET", _REPO + "/commits")
    def _commits(self, call, name):
        if not self.repos[name]:
            raise Refusal(409, "Git Repository is empty.")
        tip = (self.repos[name].path / ".git/refs/heads/main").read_text().strip()
        return [shapes.commit(tip)]

    @route("GET", _REPO + "/issues/comments")
    def _all_comments(self, call, name):
        said = [c for (repo, _), pull in self.pulls.items() if repo == name for c in pull.comments]
        recent = [each for each in said if each["updated_at"] >= call.query["since"]]
        return self._page(call, sorted(recent, key=lambda each: each["id"]))

    @route("POST", _REPO + "/issues/comments/{comment_id}/reactions")
    def _react(self, call, name, number):
        self._holder(number).acknowledged.add(number)
        return 201, {}, shapes.reaction(call.user, call.body["content"])

    @route("GET", _REPO + "/issues/{issue_number}/events")
    def _events(self, call, name, number):
        return self._page(call, self._either(name, number).events)

    @route("GET", _REPO + "/issues/{issue_number}")
    def _issue(self, call, name, number):
        if (name, number) in self.pulls:
            links = dict.fromkeys(("diff_url", "html_url", "patch_url", "url"))
            return shapes.issue(number, title="A change", pull_request=links)
        issue = self._either(name, number)
        if there := issue.transferred:
            return self._moved(call, f"/repos/{there.name}/issues/{there.number}")
        return issue.json()

    @route("GET", _REPO + "/issues/{issue_number}/comments")
    def _comments(self, call, name, number):
        return self._page(call, self._pull(name, number).comments)

    @route("POST", _REPO + "/issues/{issue_number}/comments")
    def _post_comment(self, call, name, number):
        pull = self._pull(name, number)
        return 201, {}, pull.find(pull.comment(call.body["body"], call.user))

    @route("PATCH", _REPO + "/issues/comments/{comment_id}")
    @route("PATCH", _REPO + "/pulls/comments/{comment_id}")
    def _edit(self, call, name, number):
        comment = _found(self._list_of(call, number)[1])
        comment |= {"body": checked_body(call.body["body"]), "updated_at": now()}
        return comment

    @route("DELETE", _REPO + "/issues/comments/{comment_id}")
    @route("DELETE", _REPO + "/pulls/comments/{comment_id}")
    def _delete(self, call, name, number):
        comments, comment = self._list_of(call, number)
        comments.remove(_found(comment))
        return 204, {}, None

    def _list_of(self, call, number):
        pull = self._holder(number)
        comments = pull.inline if "/pulls/" in call.route else pull.comments
        return comments, next((each for each in comments if each["id"] == number), None)

    @route("GET", _PULL + "/reviews")
    def _reviews(self, call, name, number):
        reviews = self._pull(name, number).reviews
        seen = [r for r in reviews if r["state"] != "PENDING" or r["user"]["login"] == call.user]
        return self._page(call, seen)

    @route("POST", _PULL + "/reviews")
    def _post_review(self, call, name, number):
        pull, review = self._pull(name, number), call.body
        event, body = review.get("event"), review.get("body", "")
        commit, comments = review.get("commit_id", pull.head), review.get("comments", [])
        pull.refuse_pending(call.user)
        if event and event not in _STATES:
            raise unprocessable("Event is not valid")
        if event in ("COMMENT", "REQUEST_CHANGES") and not body:
            raise unprocessable("Body is required")
        if event in ("APPROVE", "REQUEST_CHANGES") and call.user == pull.user:
            raise unprocessable("Can not approve or request changes on your own pull request")
        if pull.repo.git("cat-file", "-t", commit, check=False) != "commit":
            raise unprocessable("The commitOID is not part of the pull request")
        for comment in comments:
            pull.refuse_anchor(commit, comment)
        return pull.review(call.user, _STATES.get(event, "PENDING"), body, commit, comments)

    @route("PUT", _PULL + "/reviews/{review_id}")
    def _edit_review(self, call, name, number, review):
        found = _found(self._pull(name, number).find(review))
        found["body"] = checked_body(call.body["body"])
        return found

    @route("GET", _PULL + "/comments")
    def _inline(self, call, name, number):
        return self._page(call, self._pull(name, number).shown_inline())

    @route("POST", _PULL + "/comments/{comment_id}/replies")
    def _reply(self, call, name, number, first):
        pull = self._pull(name, number)
        pull.refuse_pending(call.user)
        if "in_reply_to_id" in _found(pull.find(first)):
            raise unprocessable("Replies to replies are not supported")
        return 201, {}, pull.find(pull.answer(first, call.body["body"], call.user))

    @route("GET", _REPO + "/commits/{ref}/check-runs")
    def _check_runs(self, call, name, sha):
        if self.fine_grained:
            raise Refusal(403, "Resource not accessible by personal access token")
        return self._counted(call, "check_runs", self.check_runs.get(sha, []))

    @route("GET", _REPO + "/actions/runs")
    def _workflow_runs(self, call, name):
        """One for each job, with that job's id."""
        sha = call.query["head_sha"]
        ids = [e["id"] for e in self.check_runs.get(sha, []) if self.logs[e["id"]] is not None]
        runs = [shapes.workflow_run(each, self.listed[name], sha) for each in ids]
        return self._counted(call, "workflow_runs", runs)

    @route("GET", _REPO + "/actions/runs/{run_id}/jobs")
    def _jobs(self, call, name, run):
        found = [e for runs in self.check_runs.values() for e in runs if e["id"] == run]
        return self._counted(call, "jobs", [shapes.job(run, each) for each in found])

    def _counted(self, call, key, items):
        return self._page(call, items, lambda some: {"total_count": len(items), key: some})

    @route("GET", _REPO + "/commits/{ref}/status")
    def _status(self, call, name, sha):
        found, repo = list(self.statuses.get(sha, {}).values()), self.listed[name]
        return self._page(call, found, lambda some: shapes.combined(repo, sha, some, len(found)))

    @route("POST", _REPO + "/statuses/{sha}")
    def _set_status(self, call, name, sha):
        if not self.may_set_status:
            raise Refusal(403, "Resource not accessible by integration")
        if len(call.body["description"]) > 140:
            raise unprocessable("description is too long (maximum is 140 characters)")
        status = shapes.status(1, **call.body, updated_at=now())
        self.statuses.setdefault(sha, {})[call.body["context"]] = status
        return 201, {}, status | {"creator": shapes.user(call.user)}

    @route("POST", _REPO + "/check-runs")
    def _add_check_run(self, call, name):
        if not self.may_add_checks:
            raise Refusal(403, "Resource not accessible by integration")
        sent, number = call.body, self.next_id()
        run = shapes.check_run(
            number, sent["name"], sent["head_sha"], sent.get("conclusion"), None, now(), "ours"
        )
        run["output"] |= sent["output"]
        runs = self.check_runs.get(sent["head_sha"], [])
        self.check_runs[sent["head_sha"]] = [*(e for e in runs if e["name"] != run["name"]), run]
        return 201, {}, run

    @route("GET", _REPO + "/actions/jobs/{job_id}/logs")
    def _log(self, call, name, job):
        _found(self.logs.get(job))
        return 302, {"Location": f"{self.url}/logs/{job}"}, None

    @route("POST", "/graphql")
    def _graphql(self, call):
        """It knows the client's queries by their field names, and parses none."""
        query, variables = call.body["query"], call.body["variables"]
        try:
            if "issueOrPullRequest(" in query:
                found = self._connection(query, variables)
                return {"data": {"repository": {"issueOrPullRequest": found}}}
            number = int(variables["id"].partition("_")[2])
            pull = self._holder(number)
        except Refusal:
            return {"data": None, "errors": [{"type": "NOT_FOUND", "message": "No such node"}]}
        if "viewerDidAuthor" in query:
            own = pull.find(number)["user"]["login"] == call.user
            return {"data": {"node": {"viewerDidAuthor": own}}}
        assert "resolveReviewThread" in query, query
        if self.read_only or not self.may_resolve:
            error = {"type": "FORBIDDEN", "message": "Resource not accessible by integration"}
            return {"data": {"resolveReviewThread": None}, "errors": [error]}
        pull.resolved.setdefault(number, call.user)
        return {"data": {"resolveReviewThread": {"thread": {"id": variables["id"]}}}}

    def _connection(self, query, variables):
        item = self._either(f"{variables['owner']}/{variables['name']}", variables["number"])
        name = re.search(r"(\w+)\(first: 100", query)[1]
        if name == "userContentEdits":
            nodes = item.edits
        elif name == "reviewThreads":
            firsts = [each["id"] for each in item.inline if "in_reply_to_id" not in each]
            nodes = [_thread(first, item.resolved.get(first)) for first in firsts]
        else:
            nodes = [{"number": n, "repository": {"nameWithOwner": r}} for r, n in item.attached]
        start = int(variables["after"] or 0)
        page = {"hasNextPage": len(nodes) > start + 100, "endCursor": str(start + 100)}
        return {name: {"pageInfo": page, "nodes": nodes[start : start + 100]}}


def _thread(first, resolver):
    return {
        "id": f"PRRT_{first}",
        "isResolved": bool(resolver),
        "resolvedBy": resolver and {"login": resolver},
        "comments": {"nodes": [{"fullDatabaseId": str(first)}]},
    }


def _match(method, path):
    for own, template, pattern, handler in _ROUTES:
        if own == method and (found := pattern.fullmatch(path)):
            return template, handler, [unquote(part) for part in found.groups()]
    return "", lambda *_: _found(None), []


def _is_number(part):
    return part.isdecimal() and len(part) < 20


def _found(thing):
    if not thing:
        raise Refusal(404, "Not Found")
    return thing


def send_reply(request, status, headers, data):
    with suppress(ConnectionError):  # The client gave up, or was killed.
        request.send_response(status)
        for name, value in (headers | {"Content-Length": len(data)}).items():
            request.send_header(name, str(value))
        request.end_headers()
        request.wfile.write(data)
