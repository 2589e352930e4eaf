"""Which branch a clone's work is compared with."""

import shutil

import pytest

from revgraph.indexer.base.errors import UserError
from support.repos import make_repo


@pytest.fixture
def repo(tmp_path):
    """`feature` grows from `develop`, and is checked out."""
    repo = make_repo(tmp_path / "shop", {"a.py": "a"})
    repo.git("branch", "-m", "develop")
    repo.commit({"theirs.py": "t"})
    repo.git("switch", "-c", "feature")
    repo.commit({"mine.py": "m"})
    return repo


@pytest.fixture
def change(opened):
    def base_and_paths(repo, base=None):
        repository = opened(repo)
        base, head = base or repository.default_branch(), repository.revision()
        diffs = repository.diff(repository.merge_base(base, head), head)
        return base, [diff.path for diff in diffs]

    return base_and_paths


def test_without_a_remote_the_nearest_usual_branch_is_the_base(repo, change):
    assert change(repo) == ("develop", ["mine.py"])
    repo.git("branch", "main", "develop~1")
    assert change(repo) == ("develop", ["mine.py"])
    repo.git("switch", "develop")
    assert change(repo) == ("main", ["theirs.py"])


def test_a_base_that_nothing_shows_is_asked_for(repo, change):
    repo.git("branch", "-m", "develop", "production")
    with pytest.raises(UserError, match=r"which branch feature is based on\. Pass `--base"):
        change(repo)
    repo.git("config", "init.defaultBranch", "production")
    assert change(repo) == ("production", ["mine.py"])
    repo.git("branch", "-D", "production")
    assert change(repo) == ("feature", [])


def test_a_clone_that_lacks_the_default_branch_asks_its_remote(repo, tmp_path, change):
    of_a_clone = repo.clone(tmp_path / "of-a-clone", "--single-branch")
    assert change(of_a_clone) == ("origin/develop", ["mine.py"])
    repo.git("switch", "develop")
    repo.git("branch", "-m", "production")
    single, offline = (
        repo.clone(tmp_path / name, "--single-branch", "--branch=feature") for name in "ab"
    )
    assert change(single) == ("origin/production", ["mine.py"])
    assert change(single, "production") == ("production", ["mine.py"])
    repo.git("branch", "master", "feature")
    not_the_default = repo.clone(tmp_path / "c", "--single-branch", "--branch=master")
    assert change(not_the_default) == ("origin/production", ["mine.py"])
    repo.git("branch", "-D", "master")
    whole = repo.clone(tmp_path / "whole", "--branch=feature")
    whole.git("remote", "set-head", "origin", "--delete")
    assert change(whole) == ("origin/production", ["mine.py"])
    shutil.rmtree(repo.path)
    with pytest.raises(UserError, match="Pass `--base"):
        change(offline)


def test_a_branch_that_origin_head_names_is_not_its_own_base(repo, tmp_path, change):
    bare = repo.clone(tmp_path / "shop.git", "--bare")
    for options in ([], ["--single-branch"]):
        clone = bare.clone(tmp_path / f"clone{len(options)}", *options)
        assert change(clone) == ("origin/develop", ["mine.py"])
    bare.git("branch", "-m", "develop", "old")
    assert change(bare.clone(tmp_path / "no-usual-branch")) == ("origin/feature", [])
