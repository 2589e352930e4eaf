"""What the fake GitHub holds, and what people do to it. Tests call these methods as the people."""

import re
from datetime import UTC, datetime
from functools import lru_cache

from support import github_shapes as shapes

LONGEST_BODY = 65_536


class Refusal(Exception):
    def __init__(self, status, message, errors=(), headers=None):
        self.reply = status, headers or {}, {"message": message, "errors": list(errors)}


def unprocessable(error):
    return Refusal(422, "Unprocessable Entity", [error])


def now():
    return datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def checked_body(body):
    if len(body) > LONGEST_BODY:
        raise unprocessable("Body is too long (maximum is 65536 characters)")
    return body


class FakeIssue:
    def __init__(self, hub, name, number, user, fields):
        self.hub, self.name, self.number, self.user = hub, name, number, user
        self.fields, self.events = fields, []
        self.edits = []  # the versions of its body, the newest first
        self.transferred = None  # the issue that it became

    def reword(self, title, body, at=None):
        rename, at = {"from": self.fields["title"], "to": title}, at or now()
        self.events.append(
            shapes.event(self.hub.next_id(), "renamed", self.user, at, rename=rename)
        )
        first = {"editedAt": shapes.LONG_AGO, "deletedAt": None, "diff": self.fields["body"]}
        self.edits = [first | {"editedAt": at, "diff": body}, *(self.edits or [first])]
        self.fields |= {"title": title, "body": body}

    def json(self):
        url = f"{self.hub.url}/{self.hub.listed[self.name]['full_name']}/issues/{self.number}"
        return shapes.issue(self.number, html_url=url, **self.fields)


class FakePull(FakeIssue):
    """Its head is only under refs/pull/, as if it came from a fork."""

    def __init__(self, hub, name, number, user, fields):
        super().__init__(hub, name, number, user, fields)
        self.repo, self.forked = hub.repos[name], True
        self.url = f"{hub.url}/{name}/pull/{number}"
        self.head = self.base = self.repo.git("rev-parse", "main")
        self.comments, self.reviews, self.inline = [], [], []
        self.acknowledged = set()
        self.resolved = {}  # who resolved each thread, by its first comment's id
        self.attached = []  # issues that were linked by hand: (repository, number)

    def push(self, files, onto=None):
        """With `onto`, a force-push of one commit on top of that one."""
        self.head = self.repo.commit_at(f"refs/pull/{self.number}/head", onto or self.head, files)
        return self.head

    def close(self, merged=False):
        self.fields |= {"state": "closed", "merged": merged, "merged_at": now() if merged else None}

    def open_again(self):
        self.fields["state"] = "open"

    def retarget(self, branch):
        tip = self.repo.git("rev-parse", branch)
        self.fields["base"] = self.json()["base"] | {"ref": branch, "sha": tip}

    def label(self, name, user="alice"):
        self.fields["labels"] = [shapes.label(name)]
        label = {"name": name, "color": "fff"}
        self.events.append(shapes.event(self.hub.next_id(), "labeled", user, now(), label=label))

    def comment(self, body, user="alice", at=None):
        number = self.hub.next_id()
        self.comments.append(shapes.comment(number, **self._written(number, body, user, at)))
        return number

    def thread(self, path, line, body, user="alice", at=None):
        self.review(
            user, "COMMENTED", "", self.head, [{"path": path, "line": line, "body": body}], at
        )
        return self.inline[-1]["id"]

    def answer(self, thread, body, user="alice", at=None):
        first = self.find(thread)
        self.review(user, "COMMENTED", "", first["commit_id"], [first | {"body": body}], at)
        self.inline[-1]["in_reply_to_id"] = thread
        return self.inline[-1]["id"]

    def react(self, comment, content):
        reactions = self.find(comment)["reactions"]
        reactions[content] += 1
        reactions["total_count"] += 1

    def resolve(self, thread, user="alice"):
        self.resolved[thread] = user

    def reopen(self, thread):
        del self.resolved[thread]

    def start_review(self, user="bot"):
        self.review(user, "PENDING", "A private note.", self.head, [])

    def check(self, name, conclusion, summary=None, log=None, at=None):
        """A check run on the head; with a `log`, one of Actions. None is still running."""
        number, app = self.hub.next_id(), "other-ci" if log is None else "github-actions"
        run = shapes.check_run(number, name, self.head, conclusion, summary, at or now(), app)
        self.hub.check_runs.setdefault(self.head, []).append(run)
        self.hub.logs[number] = log

    def status(self, name, state, description=""):
        fields = {"context": name, "state": state, "description": description, "updated_at": now()}
        self.hub.statuses.setdefault(self.head, {})[name] = shapes.status(1, **fields)

    def review(self, user, state, body, commit, comments, at=None):
        number = self.hub.next_id()
        written = self._written(number, body, user, at)
        del written["updated_at"]
        created = written.pop("created_at")
        when = {} if state == "PENDING" else {"submitted_at": created}
        review = shapes.review(number, state=state, commit_id=commit, **when, **written)
        self.reviews.append(review)
        for each in comments:
            own = self.hub.next_id()
            place = {"path": each["path"], "line": each["line"], "original_line": each["line"]}
            place |= {"side": each.get("side", "RIGHT"), "start_line": each.get("start_line")}
            place |= {"commit_id": commit, "original_commit_id": commit}
            text = self._written(own, each["body"], user, at)
            self.inline.append(shapes.inline(own, pull_request_review_id=number, **place, **text))
        return review

    def find(self, number):
        everything = (*self.comments, *self.reviews, *self.inline)
        return next((each for each in everything if each["id"] == number), None)

    def json(self):
        repo = self.hub.listed[self.name]
        source = shapes.repository(f"{self.user}/fork", fork=True) if self.forked else repo
        return shapes.pull(
            self.number,
            **self._written(self.number, "", self.user, shapes.LONG_AGO),
            base=shapes.branch(repo, "main", self.base),
            head=shapes.branch(source, "patch-1", self.head),
        ) | {"html_url": f"{self.hub.url}/{repo['full_name']}/pull/{self.number}", **self.fields}

    def shown_inline(self):
        """A comment has no current line once its file has changed."""
        commits = {each["commit_id"] for each in self.inline} - {self.head}
        moved = {c: _changed_paths(self.repo, c, self.head) for c in commits}
        return [
            {k: v for k, v in each.items() if k != "line"}
            if each["path"] in moved.get(each["commit_id"], ())
            else each
            for each in self.inline
        ]

    def refuse_pending(self, user):
        if any(r["state"] == "PENDING" and r["user"]["login"] == user for r in self.reviews):
            raise unprocessable("User can only have one pending review per pull request")

    def refuse_anchor(self, commit, comment):
        if set(comment) - {"path", "body", "line", "side", "start_line", "start_side"}:
            raise unprocessable("A field is not defined on DraftPullRequestReviewComment")
        side, line = comment.get("side", "RIGHT"), comment.get("line", 0)
        if side not in ("LEFT", "RIGHT") or comment.get("start_side", side) != side:
            raise unprocessable("Side is not valid")
        checked_body(comment["body"])
        patch = self.repo.git("-c", "core.quotePath=off", "diff", "-M", f"main...{commit}")
        name = re.escape(comment["path"])
        files = [p for p in patch.split("\ndiff --git ") if re.match(rf'.* "?b/{name}"?\n', p)]
        if not files:
            raise unprocessable("Path could not be resolved")
        mark = r"\+" if side == "RIGHT" else "-"
        hunks = [
            range(int(start), int(start) + int(count or 1))
            for start, count in re.findall(rf"(?m)^@@[^@]* {mark}(\d+)(?:,(\d+))? ", files[0])
        ]
        hunk = next((each for each in hunks if line in each), None)
        if hunk is None or comment["path"] in self.hub.too_large:
            raise unprocessable("Line could not be resolved")
        if (start := comment.get("start_line")) is not None:
            if start >= line:
                raise unprocessable("Start line must precede the end line")
            if start not in hunk:
                raise unprocessable("Start line must be part of the same hunk as the line")

    def _written(self, number, body, user, at):
        return {
            "body": checked_body(body),
            "user": shapes.user(user),
            "author_association": "COLLABORATOR" if user in self.hub.write_access else "NONE",
            "html_url": f"{self.url}#c{number}",
            "created_at": at or now(),
            "updated_at": at or now(),
        }


@lru_cache
def _changed_paths(repo, old, new):
    """Every listing of comments asks this, and two commits always differ in the same way."""
    return repo.git("diff", "--name-only", old, new).split("\n")
