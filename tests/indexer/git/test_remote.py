import os
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from revgraph.indexer.base.errors import UserError
from revgraph.indexer.git import remote, transport
from revgraph.indexer.git.address import parse_remote
from revgraph.indexer.git.cache_folders import cached_repositories
from revgraph.indexer.git.repository import Repository, UnknownRevision
from revgraph.review.forge.registry import token_for
from support.git_server import GitServer
from support.repos import make_repo

TOKEN = "s3cret-token"
FETCH = """
import revgraph.review  # registers the forges
from revgraph.indexer.git.repository import Repository
with Repository.open("acme/shop") as repository:
    print(repository.merge_base("main", "main~1").commit)
"""


@pytest.fixture
def upstream(server):
    repo = server.add("acme/shop", {"a.py": "1\n"})
    repo.commit({"a.py": "2\n"})
    return repo


@pytest.fixture
def program(tmp_path, monkeypatch):
    """Put a shell script first on the PATH."""
    (tmp_path / "bin").mkdir()
    monkeypatch.setenv("PATH", f"{tmp_path / 'bin'}:{os.environ['PATH']}")

    def install(name, script):
        (tmp_path / "bin" / name).write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / "bin" / name).chmod(0o755)

    return install


def add_empty_commits(repo, branch, count):
    commit = f"commit refs/heads/{branch}\ncommitter T <t@example.com> 2000000000 +0000\ndata 0\n"
    script = f"{commit}from refs/heads/{branch}^0\n" + commit * (count - 1)
    subprocess.run(["git", "fast-import", "--quiet"], cwd=repo.path, input=script.encode())


@pytest.mark.parametrize(
    ("spec", "url", "name"),
    [
        ("acme/shop.js", "https://ghe.invalid/acme/shop.js.git", "acme/shop.js"),
        ("git@h.invalid:acme/shop.git", "git@h.invalid:acme/shop.git", "acme/shop"),
        ("ssh://git@h.invalid:22/g/acme/shop/", "ssh://git@h.invalid:22/g/acme/shop", "acme/shop"),
        ("https://token@h.invalid/acme/shop?tab=x", "https://h.invalid/acme/shop", "acme/shop"),
        ("https://u:p@ss@h.invalid/acme/shop", "https://h.invalid/acme/shop", "acme/shop"),
        ("file:///srv/shop.git", "file:///srv/shop.git", "shop"),
    ],
)
def test_addresses(monkeypatch, spec, url, name):
    monkeypatch.setenv("GITHUB_SERVER_URL", "https://ghe.invalid/")
    address = parse_remote(spec)
    assert (address.url, address.name) == (url, name)


def test_only_the_commit_is_fetched_and_reads_are_offline(upstream, server, opened, files, events):
    repository = opened("acme/shop")
    head = repository.revision()
    assert events[-1].finished and any(event.total for event in events)
    server.requests.clear()
    assert files(repository, head) == {"a.py": "2\n"}
    assert repository.grep(head.tree, "2").total == 1
    log = repository.log(head.commit, files=True)
    assert (len(log.commits), log.commits[0].files, log.shallow) == (1, [], True)
    assert repository.log(head.commit, "a.py") == ([], True)
    again = opened(f"{server.url}/acme/shop")
    assert again.revision() == again.revision("main") == again.revision(head.commit, True) == head
    assert again.default_branch() == "main"
    assert opened("Acme/Shop").folder == repository.folder
    with Repository.at(*cached_repositories()) as cached:
        assert cached.revision(fetch=True) == head
    assert server.requests == []
    repository.fetch_history(head.commit)
    log = repository.log(head.commit, "a.py", files=True)
    assert ([commit.files for commit in log.commits], log.shallow) == ([["a.py"]] * 2, False)
    with pytest.raises(UserError, match="have not been fetched"):
        repository.revision(log.commits[1].sha, fetch=False)
    assert files(repository, repository.parent(head)) == {"a.py": "1\n"}


def test_names_follow_the_remote(upstream, opened, files, monkeypatch):
    upstream.git("branch", "a")
    upstream.git("tag", "-am", "One", "v1", "HEAD~1")
    repository = opened("acme/shop")
    old = repository.revision()
    assert repository.revision("a") == old
    upstream.git("branch", "-m", "a", "a/b")
    upstream.git("branch", "-m", "main", "next")
    new = upstream.commit({"a.py": "3\n"})
    assert repository.revision() == old
    assert repository.revision(fetch=True).commit == new
    monkeypatch.setattr(remote, "FRESH", 0)
    assert repository.default_branch() == "next"
    assert repository.revision("a/b") == old
    assert files(repository, repository.revision("v1")) == {"a.py": "1\n"}
    for name in ("a", "1" * 40):
        with pytest.raises(UnknownRevision):
            repository.revision(name)


def test_index_always_asks_the_remote(upstream, revgraph):
    revgraph("index", "acme/shop")
    new = upstream.commit({"a.py": "3\n"})
    assert new in revgraph("index", "acme/shop", "--format", "json").stdout


def test_a_branch_and_a_tag_of_one_name_are_told_apart_as_in_git(upstream, opened):
    upstream.git("tag", "main", "HEAD~1")
    repository = opened("acme/shop")
    for ref in ("main", "heads/main", "tags/main"):
        assert repository.revision(ref).commit == upstream.git("rev-parse", ref), ref


def test_a_short_id_is_found_in_history(upstream, opened):
    first = upstream.git("rev-parse", "HEAD~1")
    assert opened("acme/shop").revision(first[:8]).commit == first


def test_an_unreachable_remote_answers_from_the_cache(
    upstream, server, opened, events, monkeypatch
):
    head = opened("acme/shop").revision()
    server.down = True
    monkeypatch.setattr(remote, "FRESH", 0)
    assert opened("acme/shop").revision() == head
    assert events[-1].warning and "503" in events[-1].message
    with pytest.raises(UserError, match="Cannot fetch"):
        opened("acme/shop").revision(fetch=True)


def test_an_absent_or_empty_remote_leaves_no_cache(server, opened):
    server.add("acme/empty")
    with pytest.raises(UserError, match="does not exist, or you may not read it"):
        opened("acme/nope").revision()
    with pytest.raises(UserError, match="no default branch yet"):
        opened("acme/empty").revision()
    assert cached_repositories() == []


@pytest.mark.parametrize("kind", ["filters", "plain", "old protocol", "sha256"])
def test_a_pull_request_is_deepened_to_its_merge_base(server, opened, kind):
    if kind in ("plain", "old protocol"):
        server.config, server.protocol_2 = {}, kind == "plain"
    upstream = server.add("a/b", {"a": "1\n"}, object_format=kind if kind == "sha256" else "sha1")
    start = upstream.git("rev-parse", "HEAD")
    upstream.git("switch", "--detach")
    pull = upstream.commit({"a": "mine\n"})
    upstream.git("update-ref", "refs/pull/7/head", pull)
    upstream.git("switch", "main")
    upstream.commit({"a": "theirs\n"})
    add_empty_commits(upstream, "main", 70)
    repository = opened("a/b")
    head = repository.pull_head(7, pull)
    base = repository.merge_base(repository.remote_branch("main"), head)
    assert (base.commit, repository.pull_head(7)) == (start, head)
    server.down = True
    assert repository.diff(base, head)[0].hunks[0].lines == ["-1", "+mine"]
    server.down = False
    with pytest.raises(UnknownRevision, match="force-push"):
        repository.pull_head(7, "1" * len(pull))


def test_a_nearer_merge_base_behind_the_boundary_is_found(upstream, opened):
    older = upstream.git("rev-parse", "HEAD~1")
    nearer = upstream.git("rev-parse", "HEAD")
    upstream.git("switch", "-c", "work")
    upstream.commit({"w": "w"})
    upstream.git("switch", "-c", "side", older)
    upstream.commit({"s": "s"})
    add_empty_commits(upstream, "main", 70)
    upstream.git("switch", "main")
    upstream.git("merge", "side")
    assert opened("acme/shop").merge_base("main", "work").commit == nearer


@pytest.mark.parametrize(
    "option", ["--depth=1", "--filter=blob:none", "--filter=tree:0", "--single-branch"]
)
def test_a_clone_gets_what_it_lacks_without_being_written_to(
    upstream, server, tmp_path, opened, files, fingerprint, option
):
    first = upstream.git("rev-parse", "HEAD~1")
    upstream.git("clone", option, f"{server.url}/acme/shop", tmp_path / "clone")
    upstream.git("switch", "--detach", first)
    upstream.git("update-ref", "refs/pull/7/head", upstream.commit({"b.py": "b\n"}))
    upstream.git("switch", "main")
    before = fingerprint(tmp_path / "clone")
    repository = opened(tmp_path / "clone")
    server.requests.clear()
    assert files(repository, repository.revision()) == {"a.py": "2\n"}
    assert server.requests == []
    assert files(repository, repository.revision("HEAD~1")) == {"a.py": "1\n"}
    head = repository.pull_head(7)
    assert files(repository, head) == {"a.py": "1\n", "b.py": "b\n"}
    assert repository.merge_base(repository.default_branch(), head).commit == first
    assert fingerprint(tmp_path / "clone") == before


def test_unpushed_work_in_a_shallow_clone_finds_its_base(upstream, tmp_path, opened):
    start = upstream.git("rev-parse", "HEAD")
    upstream.git("switch", "-c", "work")
    upstream.commit({"w": "w"})
    upstream.git("switch", "main")
    upstream.commit({"m": "m"})
    clone = upstream.clone(tmp_path / "clone", "--depth=1", "--branch=work")
    clone.commit({"local": "l"})
    repository = opened(clone)
    assert repository.merge_base(repository.default_branch(), "HEAD").commit == start


def test_a_fetched_commit_outlives_the_clones_gc(upstream, tmp_path, opened, files):
    upstream.git("switch", "-c", "work")
    upstream.commit({"w.py": "w\n"})
    upstream.git("switch", "main")
    clone = upstream.clone(tmp_path / "clone")
    upstream.git("switch", "work")
    pull = upstream.commit({"b.py": "b\n"})
    opened(clone).revision(pull)
    clone.git("branch", "-rd", "origin/work")
    clone.git("gc", "--prune=now")
    repository = opened(clone)
    head = repository.revision(pull)
    assert files(repository, head) == {"a.py": "2\n", "w.py": "w\n", "b.py": "b\n"}
    assert repository.merge_base("main", head).commit == clone.git("rev-parse", "main")


def test_many_packs_are_joined(upstream, opened, files, monkeypatch):
    monkeypatch.setattr(remote, "PACK_LIMIT", 4)
    repository, seen = opened("acme/shop"), []
    for number in range(4):
        upstream.commit({"a.py": f"v{number}"})
        seen.append(repository.revision(fetch=True))
    assert [files(repository, one)["a.py"] for one in seen] == ["v0", "v1", "v2", "v3"]
    assert len(list(repository.folder.rglob("*.pack"))) <= 4


@pytest.mark.parametrize("source", ["GITHUB_TOKEN", "GH_TOKEN", "GITEA_TOKEN", "url", "helper"])
def test_a_login_works_and_is_written_nowhere(
    upstream, server, tmp_path, opened, events, monkeypatch, program, source
):
    server.token, spec = TOKEN, "acme/shop"
    settings = f"[credential]\nhelper = store --file {tmp_path}/stored\n"
    if source == "url":
        spec = server.url.replace("//", f"//me:{TOKEN}@") + "/acme/shop"
    elif source == "helper":
        monkeypatch.setenv("GITHUB_TOKEN", "expired")
        settings = f'[credential]\nhelper = "!echo username=me; echo password={TOKEN} #"\n'
    else:
        monkeypatch.setenv("GITEA_SERVER_URL", server.url)
        monkeypatch.setenv(source, TOKEN)
    (Path.home() / ".gitconfig").write_text(settings)
    program("git", f'echo "$@" >> {tmp_path}/argv; PATH="${{PATH#*:}}" exec git "$@"')
    repository = opened(spec)
    assert repository.revision().commit == upstream.git("rev-parse", "HEAD")
    written = [tmp_path / "argv", *repository.folder.rglob("*")]
    assert not any(TOKEN.encode() in path.read_bytes() for path in written if path.is_file())
    assert not (tmp_path / "stored").exists()
    assert TOKEN not in repr((events, repository.address))


def test_a_clones_way_to_its_remote_is_used_once(upstream, server, tmp_path, opened):
    clone = upstream.clone(tmp_path / "work" / "shop")
    clone.git("remote", "set-url", "origin", f"{server.url}/acme/shop")
    (tmp_path / "work.config").write_text(
        f'[credential]\nhelper = "!echo username=me; echo password={TOKEN} #"\n'
    )
    (Path.home() / ".gitconfig").write_text(
        f'[credential]\nhelper = "!echo >> {tmp_path}/asked"\n'
        f'[includeIf "gitdir:{tmp_path}/work/"]\npath = {tmp_path}/work.config\n'
    )
    server.token = TOKEN
    assert opened(clone).remote_branch("main").commit == upstream.git("rev-parse", "HEAD")
    assert (tmp_path / "asked").read_text().split().count("get") == 1


def test_a_refused_login_is_explained_without_a_prompt(
    upstream, server, tmp_path, opened, monkeypatch, program
):
    server.token = "another"
    program("ask", f"touch {tmp_path}/asked")
    monkeypatch.setenv("GIT_ASKPASS", "ask")
    with pytest.raises(UserError, match="set GITHUB_TOKEN"):
        opened("acme/shop").revision()
    with pytest.raises(UserError, match="your token is valid") as error:
        opened(server.url.replace("//", f"//me:{TOKEN}@") + "/acme/shop").revision()
    assert TOKEN not in str(error.value)
    assert not (tmp_path / "asked").exists()


def test_a_token_stays_with_its_server(upstream, server, opened, monkeypatch):
    monkeypatch.setenv("GITHUB_TOKEN", TOKEN)
    with GitServer(server.root, token=TOKEN) as other:
        server.redirect = other.url
        for spec in (f"{other.url}/acme/shop", "acme/shop"):
            with pytest.raises(UserError):
                opened(spec).revision()
        assert {request.password for request in other.requests} == {None}


def test_the_gh_login_is_asked_for_its_own_host(monkeypatch, program):
    program("gh", 'test "$4" = ghe.invalid && echo stored || echo "$GH_TOKEN$GH_ENTERPRISE_TOKEN"')
    monkeypatch.setenv("GH_TOKEN", TOKEN)
    monkeypatch.setenv("GH_ENTERPRISE_TOKEN", TOKEN)
    monkeypatch.setenv("GITHUB_SERVER_URL", "https://hub.invalid")
    assert token_for("https://HUB.invalid:443/a/b") == TOKEN
    assert token_for("https://ghe.invalid/a/b") == "stored"
    for url in ("http://hub.invalid", "https://hub.invalid.x.invalid", "http://ghe.invalid"):
        assert token_for(url) is None


def test_ssh_and_file_urls(tmp_path, opened, program):
    repo = make_repo(tmp_path / "acme/shop", {"a": "a"})
    program("ssh", 'for last; do :; done; exec sh -c "$last"')
    for url in (f"git@forge.invalid:{repo.path}", repo.path.as_uri()):
        assert opened(url).revision().commit == repo.git("rev-parse", "HEAD")


def test_a_silent_server_meets_a_deadline(upstream, server, opened, monkeypatch):
    released = threading.Event()
    server.send = lambda stream, reply: released.wait(30)
    monkeypatch.setattr(transport, "SILENCE", 0.2)
    with pytest.raises(UserError, match="no answer for"):
        opened("acme/shop").revision()
    released.set()


def test_processes_share_a_mirror_after_one_was_killed_halfway(upstream, server):
    upstream.commit({"big": os.urandom(300_000)})
    halfway, killed, send = threading.Event(), threading.Event(), server.send

    def stall(stream, reply):
        if len(reply) < 100_000:
            return send(stream, reply)
        send(stream, reply[:200_000])
        halfway.set()
        return killed.wait(30)

    server.send = stall
    with subprocess.Popen([sys.executable, "-c", FETCH]) as victim:
        assert halfway.wait(30)
        victim.kill()
    server.send = send
    killed.set()
    (cached_repositories()[0] / "mirror/shallow.lock").touch()
    runs = [subprocess.Popen([sys.executable, "-c", FETCH], stdout=subprocess.PIPE) for _ in "ab"]
    answers = {run.communicate(timeout=60)[0].decode().strip() for run in runs}
    assert answers == {upstream.git("rev-parse", "HEAD~1")}
