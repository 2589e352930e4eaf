import os
import sys
import time
from contextlib import closing

import pytest

from revgraph.indexer.base import inotify
from support.repos import make_repo

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux has inotify")


@pytest.fixture
def repo(tmp_path):
    return make_repo(tmp_path / "shop", {"a.py": ""})


def settles(watch):
    for _ in range(5):
        if watch.is_unchanged():
            return True
        while watch.is_starting:
            time.sleep(0.002)
    return False


def test_every_change_that_git_would_see_is_noticed_at_once(repo, opened, tmp_path):
    repo.write({".gitignore": "out/\nbuilt/\n*.pyc\n", "out/a.py": "", "built/a.py": ""})
    repo.write({"cache/a.pyc": "", "pkg/objects/a.py": ""})
    root, own_ignore = repo.path, tmp_path / "ignore"
    (root / "empty").mkdir()
    changes = [
        lambda: repo.write({"pkg/objects/a.py": "edited\n"}),
        lambda: repo.write({"empty/a.py": ""}),
        lambda: repo.write({"cache/a.py": ""}),
        lambda: repo.write({"new/deep/a.py": ""}),
        lambda: repo.write({"new/deep/a.py": "edited\n"}),
        lambda: os.rename(root / "new", root / "moved"),
        lambda: os.chmod(root / "moved/deep/a.py", 0o755),
        lambda: os.unlink(root / "moved/deep/a.py"),
        lambda: repo.git("add", "-f", "out/a.py"),
        lambda: repo.write({"out/a.py": "now tracked\n"}),
        lambda: repo.write({".gitignore": ""}),
        lambda: repo.write({"built/a.py": "no longer ignored\n"}),
        lambda: repo.git("commit", "-qm", "More"),
        lambda: repo.git("update-ref", "HEAD", "HEAD~"),
        lambda: repo.git("config", "core.excludesFile", str(own_ignore)),
        lambda: own_ignore.write_text("empty\n"),
    ]
    with closing(opened(repo).watch()) as watch:
        assert settles(watch)
        repo.write({"out/b.py": "ignored\n"})
        assert watch.is_unchanged()
        for number, change in enumerate(changes):
            change()
            assert not watch.is_unchanged(), number
            assert settles(watch), number


def test_a_linked_worktree_notices_that_its_branch_moved(repo, opened, tmp_path):
    repo.git("worktree", "add", "-qb", "other", str(tmp_path / "linked"))
    repo.git("commit", "-qm", "More", "--allow-empty")
    with closing(opened(tmp_path / "linked").watch()) as watch:
        assert settles(watch)
        repo.git("update-ref", "refs/heads/other", "HEAD")
        assert not watch.is_unchanged()


@pytest.mark.parametrize(("name", "value"), [("_LOCAL", ()), ("_SHARE_OF_WATCHES", 2**40)])
def test_a_tree_that_cannot_be_watched_never_counts_as_unchanged(
    repo, opened, monkeypatch, name, value
):
    monkeypatch.setattr(inotify, name, value)
    with closing(opened(repo).watch()) as watch:
        assert not settles(watch)
