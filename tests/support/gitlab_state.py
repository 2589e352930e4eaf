"""What the fake GitLab holds, and what people do to it. Tests call these methods as the people."""

import hashlib
import html
import re
from datetime import UTC, datetime

USERS = {"bot": 1, "alice": 2, "mallory": 3}
LONG_AGO = "2020-01-01T00:00:00.000Z"
_HUNK = re.compile(r"@@ -(\d+)\S* \+(\d+)")


class Refusal(Exception):
    def __init__(self, status, message, headers=None, **more):
        self.reply = status, headers or {}, {"message": message} if message else more


def now():
    return datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def user(name):
    return {"id": USERS[name], "username": name, "name": name.title(), "state": "active"}


class FakeIssue:
    kind, page = "Issue", "issues"

    def __init__(self, hub, name, number, author, fields):
        self.hub, self.name, self.number, self.user = hub, name, number, author
        self.id, self.project = hub.next_id(), hub.projects[name]
        self.url = f"{hub.url}/{name}/-/{self.page}/{number}"
        self.fields = {"state": "opened", "created_at": LONG_AGO, "updated_at": LONG_AGO} | fields
        self.discussions = []

    @property
    def notes(self):
        return [note for each in self.discussions for note in each["notes"]]

    def change(self, **fields):
        self.fields |= fields | {"updated_at": now()}

    def reword(self, title, body):
        old, new = (
            f'<code class="idiff"><span class="idiff left right">{html.escape(each)}</span></code>'
            for each in (self.fields["title"], title)
        )
        self.start(f"<p>changed title from {old} to {new}</p>", self.user, system=True)
        self.change(title=title, description=body)

    def start(self, body, author, kind=None, **fields):
        """A new discussion. Without a `kind` of note, it is a single comment."""
        key = hashlib.sha1(str(self.hub.next_id()).encode()).hexdigest()
        discussion = {"id": key, "individual_note": kind is None, "notes": []}
        self.add_note(discussion, body, author, kind, **fields)
        self.discussions.append(discussion)
        return discussion

    def add_note(self, discussion, body, author, kind, **fields):
        at = now()
        note = {"id": self.hub.next_id(), "type": kind, "body": self.obeyed(body)}
        note |= {"author": user(author), "created_at": at, "updated_at": at, "system": False}
        note |= {"noteable_id": self.id, "noteable_type": self.kind, "noteable_iid": self.number}
        note |= {"internal": False, "resolvable": bool(kind)}
        note |= {"resolved": False, "resolved_by": None} if kind else {}
        discussion["notes"].append(note | fields)
        return discussion["notes"][-1]

    def obeyed(self, body):
        """Stricter than GitLab, which skips the blocks of code that it recognises."""
        self.hub.quick_actions += re.findall(r"(?m)^/(?:merge|approve|close)\b", body)
        return body.replace("\r", "").rstrip()

    def json(self):
        page = f"{self.project['web_url']}/-/{self.page}/{self.number}"
        own = {"id": self.id, "iid": self.number, "project_id": self.project["id"], "web_url": page}
        return own | {"author": user(self.user), "labels": []} | self.fields


class FakeMergeRequest(FakeIssue):
    kind, page = "MergeRequest", "merge_requests"

    def __init__(self, hub, name, number, author, fields):
        super().__init__(hub, name, number, author, fields)
        self.repo = hub.repos[name]
        self.head = self.base = self.repo.git("rev-parse", "main")
        self.source = self.project["id"]  # the project that holds its branch
        self.versions, self.label_events, self.approvers, self.emoji = [], [], [], {}
        self.pipeline = None
        self._diffs = {}

    def push(self, files, onto=None):
        ref = f"refs/merge-requests/{self.number}/head"
        self.head = self.repo.commit_at(ref, onto or self.head, files)
        if onto:
            self.base = self.repo.git("merge-base", "main", self.head)
        shas = {"head": self.head, "base": self.base, "start": self.base}
        version = {f"{end}_commit_sha": sha for end, sha in shas.items()}
        self.versions.insert(0, {"id": self.hub.next_id(), "state": "collected"} | version)
        self.change()
        return self.head

    def close(self, merged=False):
        self.change(state="merged" if merged else "closed")

    def label(self, name, author="alice"):
        self.change(labels=[name])
        event = {"id": self.hub.next_id(), "action": "add", "user": user(author)}
        self.label_events.append(event | {"label": {"id": 1, "name": name}, "created_at": now()})

    def comment(self, body, author="alice", **fields):
        return self.start(body, author, **fields)["notes"][0]["id"]

    def thread(self, path, line, body, author="alice"):
        position = {"position_type": "text", "old_path": path, "new_path": path, "new_line": line}
        position |= self.json()["diff_refs"] | {"old_line": None}
        return self.comment(body, author, kind="DiffNote", position=position)

    def answer(self, thread, body, author="alice"):
        discussion = self.discussion_of(thread)
        first = discussion["notes"][0]
        place = {"position": first["position"]} if "position" in first else {}
        return self.add_note(discussion, body, author, first["type"], **place)["id"]

    def react(self, comment, content):
        self.emoji.setdefault(comment, []).append({"-1": "thumbsdown"}.get(content, content))

    def resolve(self, thread, author="alice"):
        for note in self.discussion_of(thread)["notes"]:
            note |= {"resolved": True, "resolved_by": user(author), "resolved_at": now()}

    def outdate(self, thread, pusher, resolves):
        """After a push that changes its line. A project can have such threads resolved."""
        discussion = self.discussion_of(thread)
        if resolves:
            self.resolve(thread, pusher)
        said = "changed this line in [version 2 of the diff](/diffs?diff_id=2)"
        self.add_note(discussion, said, pusher, "DiffNote", system=True, resolvable=False)

    def start_pipeline(self, sha=None, ref="patch-1", status="running"):
        self.pipeline = self.hub.add_pipeline(self.source, sha or self.head, ref)
        self.pipeline["status"] = status
        return self.pipeline

    def status(self, name, state, description="", log=None, **fields):
        """With a `log`, it is a job."""
        if not self.pipeline:
            self.start_pipeline()
        state = {"failure": "failed"}.get(state, state)
        made = self.hub.add_status(self.pipeline, name, state, description=description, **fields)
        self.hub.logs[made["id"]] = log

    def discussion_of(self, note):
        return next((e for e in self.discussions if note in [n["id"] for n in e["notes"]]), None)

    def json(self, listed=False):
        own = {"sha": self.head, "source_branch": "patch-1", "target_branch": "main"}
        own |= {"source_project_id": self.source, "target_project_id": self.project["id"]}
        own |= {"draft": self.fields["title"].startswith("Draft:")}
        full = f"{self.project['path_with_namespace']}!{self.number}"
        own |= {"references": {"short": f"!{self.number}", "full": full}}
        if not listed:
            refs = {"base_sha": self.base, "start_sha": self.base, "head_sha": self.head}
            own |= {"diff_refs": refs, "head_pipeline": self.pipeline}
        return own | super().json()

    def diffs(self, base, head):
        if (base, head) not in self._diffs:
            patch = self.repo.git("-c", "core.quotePath=off", "diff", "-M", base, head)
            self._diffs[base, head] = [*map(_file_diff, f"\n{patch}".split("\ndiff --git ")[1:])]
        large = self.hub.too_large
        return [e | {"diff": ""} if e["new_path"] in large else e for e in self._diffs[base, head]]

    def refuse_position(self, position):
        """A line is found only if both of its numbers are those of a row of the diff."""
        if missing := {"base_sha", "start_sha", "head_sha", "position_type"} - set(position):
            raise Refusal(400, "", error=f"position[{min(missing)}] is missing")
        paths = position.get("old_path"), position.get("new_path")
        numbers = position.get("old_line"), position.get("new_line")
        files = self.diffs(position["base_sha"], position["head_sha"])
        texts = [each["diff"] for each in files if (each["old_path"], each["new_path"]) == paths]
        if not any(numbers in _line_numbers(text) for text in texts):
            raise Refusal(400, '400 Bad request - Note {:line_code=>["can\'t be blank"]}')


def _file_diff(text):
    old, new = re.match(r"a/(.*) b/(.*)", text).groups()
    hunks = text[text.index("\n@@") + 1 :] + "\n" if "\n@@" in text else ""
    return {"old_path": old, "new_path": new, "diff": hunks, "renamed_file": old != new}


def _line_numbers(diff):
    old = new = 0
    for line in diff.splitlines():
        if found := _HUNK.match(line):
            old, new = map(int, found.groups())
        elif line[:1] != "\\":
            yield None if line[:1] == "+" else old, None if line[:1] == "-" else new
            old, new = old + (line[:1] != "+"), new + (line[:1] != "-")
