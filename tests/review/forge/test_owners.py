"""`revgraph index 'acme/*'`, and the workspace."""

import subprocess
import sys

import pytest

from support.github_fake import FakeGitHub
from support.repos import make_repo

CODE = {"a.py": "def a(): ...\n"}


@pytest.fixture
def hub(tmp_path, monkeypatch):
    with FakeGitHub(tmp_path / "github", monkeypatch) as hub:
        for number in range(100):
            hub.add(f"acme/old-{number}", archived=True)
        hub.add("acme/copy", fork=True)
        hub.add("acme/shop", CODE)
        hub.add("acme/lib.js", CODE)
        yield hub


def indexed(revgraph, *args, cwd=None):
    return [
        each["repo"] for each in revgraph("index", *args, "--format=json", cwd=cwd).json["indexed"]
    ]


def set_workspace(home, value):
    (home / "config").mkdir(exist_ok=True)
    (home / "config/config.yml").write_text(f"workspace: {value}\n")


def test_a_pattern_is_every_live_repository_of_an_owner(hub, revgraph):
    assert indexed(revgraph, "acme/*", "acme/shop") == ["acme/lib.js", "acme/shop"]
    assert indexed(revgraph, f"{hub.url}/acme/SH*") == ["acme/shop"]


def test_a_user_has_their_own_private_repositories_and_only_the_public_ones_of_others(
    hub, revgraph
):
    hub.add("bot/notes", CODE)
    hub.add("alice/notes", CODE)
    hub.add("alice/blog", CODE, private=False)
    assert indexed(revgraph, "bot/*", "alice/*") == ["bot/notes", "alice/blog"]


@pytest.mark.parametrize(
    ("pattern", "message"),
    [
        ("nobody/*", "no organisation or user nobody"),
        ("acme/old-*", "No repository matches"),
        ("*/shop", "names no owner"),
        ("./none/*", "No clone matches"),
    ],
)
def test_a_pattern_that_fails_does_not_stop_the_rest(hub, revgraph, pattern, message):
    run = revgraph("index", pattern, "acme/shop")
    assert (run.exit_code, "acme/shop" in run.stdout, message in run.stderr) == (1, True, True)


def test_the_workspace_is_indexed_outside_a_clone_and_inside_a_member(
    hub, revgraph, home, tmp_path
):
    make_repo(tmp_path / "code/tool", CODE)
    (tmp_path / "code/notes").mkdir()
    set_workspace(home, f"[acme/*, '{tmp_path}/code/*']")
    assert indexed(revgraph) == ["acme/lib.js", "acme/shop", "tool"]
    member = hub.repos["acme/shop"].clone(tmp_path / "member")
    member.git("remote", "set-url", "origin", f"{hub.url}/acme/shop.git")
    assert indexed(revgraph, cwd=member.path) == ["acme/shop", "acme/lib.js", "tool"]
    assert indexed(revgraph, "--ref=main", cwd=member.path) == ["acme/shop"]
    assert indexed(revgraph, cwd=make_repo(tmp_path / "other", CODE).path) == ["other"]


def test_a_plain_index_loads_no_http_client(tmp_path):
    script = (
        "import sys; from revgraph.cli.main import root;"
        "root(['index'], standalone_mode=False); sys.exit('httpx' in sys.modules)"
    )
    folder = make_repo(tmp_path / "plain", CODE).path
    done = subprocess.run(
        [sys.executable, "-c", script], cwd=folder, capture_output=True, text=True
    )
    assert (done.returncode, "1 file" in done.stdout) == (0, True)
