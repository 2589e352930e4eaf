"""A real Gitea on loopback, with the people and the methods of the fake GitHub."""

import os
import re
import shutil
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import httpx

from support.repos import make_repo
from support.services import free_port, installed, serving

PASSWORD = "dummy-pass-1"
_SCOPES = {"bot": "write:repository,write:issue,read:user", "alice": "all", "mallory": "all"}
_SETTINGS = """\
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = {port}
ROOT_URL = http://127.0.0.1:{port}/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
SQLITE_TIMEOUT = 10000
[security]
INSTALL_LOCK = true
[cron.update_checker]
ENABLED = false
; In the background, a push to a repository that a test then deletes can block all later ones.
[queue.push_update]
TYPE = immediate
[log]
LEVEL = Error
"""


@contextmanager
def running_gitea():
    """Gitea refuses to run as root, and `nobody` may not reach the checkout: it gets a copy."""
    with tempfile.TemporaryDirectory() as name:
        folder, port = Path(name), free_port()
        command = [shutil.copy(installed("gitea", "env/bin/gitea"), folder)]
        (folder / "custom/conf").mkdir(parents=True)
        (folder / "custom/conf/app.ini").write_text(_SETTINGS.format(port=port))
        if os.geteuid() == 0:
            subprocess.run(["chown", "-R", "nobody", folder], check=True)
            command[:0] = ["setpriv", "--reuid=nobody", "--regid=nogroup", "--clear-groups"]
        variables = {"GITEA_WORK_DIR": name, "PATH": os.defpath, "HOME": name}

        def gitea(words):
            done = subprocess.run(
                [*command, *words.split()], env=variables, cwd=name, capture_output=True, text=True
            )
            assert not done.returncode, done.stdout + done.stderr
            return done.stdout.strip()

        gitea("migrate")
        tokens = {}
        for user, scopes in _SCOPES.items():
            account = f"--username {user} --password {PASSWORD} --email {user}@example.com"
            gitea(f"admin user create {account} --must-change-password=false")
            wanted = f"admin user generate-access-token --username {user} --raw --scopes"
            tokens[user] = gitea(f"{wanted} {scopes}")
        tokens["reader"] = gitea(
            "admin user generate-access-token --username bot --token-name reader --raw "
            "--scopes read:repository,read:issue,read:user"
        )
        url = f"http://127.0.0.1:{port}"
        with serving([*command, "web"], folder, f"{url}/api/healthz", **variables):
            yield url, tokens


class RealGitea:
    """`alice` owns the repositories and organisations, `bot` may write, `mallory` may read."""

    def __init__(self, server, root, monkeypatch):
        (self.url, self.tokens), self.root, self._patch = server, root, monkeypatch
        self.repos, self._renamed = {}, {}
        self._client = httpx.Client(base_url=f"{self.url}/api/v1", trust_env=False, timeout=60)
        monkeypatch.setenv("GITEA_SERVER_URL", self.url)
        monkeypatch.setenv("GITEA_TOKEN", self.tokens["bot"])

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        for name in self.repos:
            self.ask("DELETE", f"/repos/{self._renamed.get(name, name)}")
        self._client.close()

    def ask(self, method, path, user="alice", /, **body):
        headers = {"Authorization": f"Bearer {self.tokens[user]}"}
        reply = self._client.request(method, path, headers=headers, json=body or None)
        assert reply.is_success, reply.text
        return reply.json() if "json" in reply.headers.get("content-type", "") else reply.text

    def add(self, name, files=None, archived=False):
        owner, short = name.split("/")
        if owner not in self.tokens and owner not in [o["name"] for o in self.ask("GET", "/orgs")]:
            self.ask("POST", "/orgs", username=owner)
        place = "/user/repos" if owner in self.tokens else f"/orgs/{owner}/repos"
        self.ask("POST", place, name=short, private=True, default_branch="main")
        for user, permission in (("bot", "write"), ("mallory", "read")):
            self.ask("PUT", f"/repos/{name}/collaborators/{user}", permission=permission)
        self.repos[name] = make_repo(self.root / name, files)
        if files:
            self.push(name, "main")
            until(lambda: not self.ask("GET", f"/repos/{name}")["empty"])
        if archived:
            self.ask("PATCH", f"/repos/{name}", archived=True)
        return self.repos[name]

    def push(self, name, refspec):
        url = self.url.replace("//", f"//alice:{self.tokens['alice']}@")
        self.repos[name].git("push", "-qf", f"{url}/{name}.git", refspec)

    def open_pull(self, name, files, title="A change", body=""):
        return RealPull(self, name, files, title, body)

    def issue(self, name, title, body=""):
        return self.ask("POST", f"/repos/{name}/issues", title=title, body=body)["number"]

    def rename(self, name, new):
        self.ask("PATCH", f"/repos/{name}", name=new.partition("/")[2])
        self._renamed[name] = new

    def forbid_writing(self):
        self._patch.setenv("GITEA_TOKEN", self.tokens["reader"])


class RealPull:
    def __init__(self, hub, name, files, title, body):
        self.hub, self.name, self.repo, self.number = hub, name, hub.repos[name], None
        self.head = self.base = self.repo.git("rev-parse", "main")
        self._branch = f"patch-{time.monotonic_ns()}"
        self.push(files)
        until(lambda: self._branch in str(self._ask("GET", "branches")))
        made = self._ask("POST", "pulls", title=title, body=body, head=self._branch, base="main")
        self.number, self.url = made["number"], made["html_url"]

    def push(self, files, onto=None):
        self.repo.git("switch", "-q", "--detach", onto or self.head)
        self.head = self.repo.commit(files)
        self.repo.git("switch", "-q", "main")
        self.hub.push(self.name, f"{self.head}:refs/heads/{self._branch}")
        if self.number:
            ref = f"git/refs/pull/{self.number}/head"
            until(lambda: self._ask("GET", f"pulls/{self.number}")["head"]["sha"] == self.head)
            until(lambda: self.head in str(self._ask("GET", ref)))
        return self.head

    def close(self):
        self._ask("PATCH", f"pulls/{self.number}", state="closed")

    def push_while_closed(self, files):
        """Gitea moves the head of the pull request only once that is open again."""
        number, self.number = self.number, None
        self.push(files)
        self.number = number

    def open_again(self):
        self._ask("PATCH", f"pulls/{self.number}", state="open")

    def retarget(self, branch):
        until(lambda: branch in str(self._ask("GET", "branches")))
        self._ask("PATCH", f"pulls/{self.number}", base=branch)

    def reword(self, title, body):
        self._ask("PATCH", f"pulls/{self.number}", title=title, body=body)

    def label(self, name, user="alice"):
        self._ask("PUT", f"issues/{self.number}/labels", labels=[])
        made = [each for each in self._ask("GET", "labels") if each["name"] == name]
        label = made[0] if made else self._ask("POST", "labels", name=name, color="ffffff")
        self._ask("POST", f"issues/{self.number}/labels", user, labels=[label["id"]])

    def comment(self, body, user="alice"):
        return self._ask("POST", f"issues/{self.number}/comments", user, body=body)["id"]

    def thread(self, path, line, body, user="alice"):
        comments = [{"path": path, "new_position": line, "body": body}]
        reviews = f"pulls/{self.number}/reviews"
        review = self._ask("POST", reviews, user, event="COMMENT", comments=comments)
        return self._ask("GET", f"{reviews}/{review['id']}/comments")[0]["id"]

    def answer(self, thread, body, user="alice"):
        reviews = f"pulls/{self.number}/reviews"
        [first] = [
            each
            for review in self._ask("GET", reviews)
            for each in self._ask("GET", f"{reviews}/{review['id']}/comments")
            if each["id"] == thread
        ]
        return self.thread(first["path"], first["position"], body, user)

    def react(self, comment, content):
        self._ask("POST", f"issues/comments/{comment}/reactions", content=content)

    def resolve(self, thread):
        """Only the web pages can do this."""
        with httpx.Client(base_url=self.hub.url, trust_env=False, follow_redirects=True) as web:
            web.post("/user/login", data={"user_name": "alice", "password": PASSWORD})
            token = re.search(r"csrfToken: '([^']+)'", web.get(self.url).text)[1]
            form = {"origin": "timeline", "action": "Resolve", "comment_id": thread, "_csrf": token}
            web.post(f"/{self.name}/issues/resolve_conversation", data=form).raise_for_status()

    def start_review(self):
        self._ask("POST", f"pulls/{self.number}/reviews", "bot", event="PENDING", body="A note.")

    def status(self, name, state, description=""):
        self._ask(
            "POST", f"statuses/{self.head}", context=name, state=state, description=description
        )

    def _ask(self, method, path, user="alice", /, **body):
        return self.hub.ask(method, f"/repos/{self.name}/{path}", user, **body)


def until(condition):
    """Gitea digests a push in the background."""
    deadline = time.monotonic() + 60
    while not (found := condition()):
        assert time.monotonic() < deadline, "Gitea did not catch up"
        time.sleep(0.1)
    return found
