"""Uncommitted work under hooks, filters and submodules, and the room that it takes."""

import os
import random
import shutil

import pytest

from revgraph.indexer.base.errors import UserError
from revgraph.indexer.git import maintenance
from support.repos import TestRepo, make_repo

FILES = {"a.py": "a\n", "top.py": "t\n", "pkg/b.py": "b\n"}


@pytest.fixture
def repo(tmp_path):
    return make_repo(tmp_path / "shop", FILES)


@pytest.mark.parametrize("layout", ["plain", "linked", "git dir elsewhere"])
def test_a_hook_sees_its_commit_from_any_folder(repo, tmp_path, opened, files, layout):
    git_dir = repo.path / ".git"
    if layout == "linked":
        repo.git("worktree", "add", "--detach", tmp_path / "linked")
        repo, git_dir = TestRepo(tmp_path / "linked"), git_dir / "worktrees/linked"
    repo.write({"a.py": "edited\n"})
    repo.git("add", "a.py")
    shutil.copy(git_dir / "index", tmp_path / "own-index")
    repo.git("reset")
    if layout == "git dir elsewhere":
        git_dir = git_dir.rename(tmp_path / "elsewhere.git")
    shutil.copy(tmp_path / "own-index", git_dir / "index.lock")
    near = os.path.relpath(git_dir, repo.path)
    hooks = [
        (git_dir, None, git_dir / "index.lock"),
        (git_dir, ".", tmp_path / "own-index"),
        (near, ".", f"{near}/index.lock"),
        (near, repo.path, git_dir / "index.lock"),
        *([(None, None, f"{near}/index.lock")] if layout != "git dir elsewhere" else []),
    ]
    for values in hooks:
        with pytest.MonkeyPatch.context() as patch:
            patch.chdir(repo.path / "pkg")
            for name, value in zip(("DIR", "WORK_TREE", "INDEX_FILE"), values, strict=True):
                if value:
                    patch.setenv(f"GIT_{name}", str(value))
            repository = opened(None)
            for revision in (repository.revision(), repository.staged()):
                assert files(repository, revision) == FILES | {"a.py": "edited\n"}, values


def test_a_hook_that_leaves_its_working_tree_deletes_nothing(repo, tmp_path, opened, monkeypatch):
    other = make_repo(tmp_path / "other", {"o.py": "o"})
    monkeypatch.setenv("GIT_DIR", str(repo.path / ".git"))
    monkeypatch.setenv("GIT_INDEX_FILE", str(repo.path / ".git/index"))
    monkeypatch.chdir(other.path)
    repository = opened(None)
    assert (repository.name, repository.revision().uncommitted) == ("other", False)
    monkeypatch.chdir(tmp_path)
    with pytest.raises(UserError, match="unset GIT_DIR"):
        opened(None)


def test_a_filter_that_is_configured_later_is_not_run(repo, tmp_path, opened):
    repository = opened(repo)
    repository.revision()
    repo.write({"a.py": "b\n"})
    for name, look in (("late", repository.revision), ("later", repository.staged)):
        repo.write({".git/info/attributes": f"a.py filter={name}\n"})
        repo.git("config", f"filter.{name}.clean", f"touch {tmp_path}/ran; cat")
        look()
    assert not (tmp_path / "ran").exists()


def test_a_filtered_file_that_may_be_edited_is_an_unread_edit(repo, opened):
    repo.git("config", "filter.hide.clean", "tr a-z b-z")
    edits = {"longer.enc": "more plain\n", "same-size.enc": "plaid\n"}
    plain = dict.fromkeys(["same.enc", *edits], "plain\n")
    repo.commit({".gitattributes": "*.enc filter=hide\n"} | plain)
    os.utime(repo.path / ".git/index", (1e9, 1e9))  # Git now reads every file again.
    repo.write(edits)
    revision = opened(repo).revision()
    assert (revision.uncommitted, set(revision.unread)) == (False, set(edits))
    assert set(dict(revision.left_out)) == set(edits)


def test_a_moved_submodule_and_overlooked_edits_are_seen(repo, opened):
    inner = make_repo(repo.path / "inner", {"i.py": "i"})
    repo.commit()
    inner.commit({"i.py": "moved"})
    repo.git("update-index", "--assume-unchanged", "a.py", "top.py")
    repo.git("update-index", "--skip-worktree", "pkg/b.py")
    repo.write({"a.py": "edited\n", "pkg/b.py": "edited\n"})
    repository = opened(repo)
    assert repository.overlooked_edits() == ["a.py", "pkg/b.py"]
    tree = repository.revision().tree
    repo.git("add", "--all")
    assert tree == repo.git("write-tree") != repo.git("rev-parse", "HEAD^{tree}")


def test_a_file_that_keeps_changing_takes_bounded_room(repo, opened, files, monkeypatch):
    monkeypatch.setattr(maintenance, "EDITS_KEPT_BYTES", 1 << 20)
    repo.commit({"app.log": ""})
    repository, chance, reviewed = opened(repo), random.Random(0), None
    for _ in range(12):
        log = chance.randbytes(200_000).hex()
        repo.write({"app.log": log})
        revision = repository.revision()
        assert files(repository, revision)["app.log"] == log
        if not reviewed:
            repository.keep(revision)
            reviewed = revision, log
        edits = repository.folder.glob("mirror/edits/??/*")
        assert sum(path.stat().st_size for path in edits) <= 1 << 20
    assert files(repository, reviewed[0])["app.log"] == reviewed[1]
