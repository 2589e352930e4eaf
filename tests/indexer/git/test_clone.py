import hashlib
import os
import random
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from revgraph.indexer.base.errors import UserError
from revgraph.indexer.git import maintenance
from revgraph.indexer.git.blobs import MissingObject, stream_blobs
from revgraph.indexer.git.cache_folders import cached_repositories
from revgraph.indexer.git.repository import Repository, UnknownRevision
from support.repos import TestRepo, make_repo

FILES = {"a.py": "a\n", "pkg/b.py": "b\n", ".gitignore": "*.log\n"}
ODD = ["sp ace.py", 'quo"te.py', "ta\tb.py", "new\nline.py", "größe/ü.py", "-n.py", "b\\s.py"]


@pytest.fixture
def repo(tmp_path):
    return make_repo(tmp_path / "shop", FILES)


def as_git_would_commit(repo):
    repo.git("add", "--all")
    return repo.git("write-tree")


def touch_all(repo):
    for path in (repo.path, *repo.path.rglob("*")):
        if ".git" not in path.parts:
            os.utime(path, (1e9, 1e9))


def test_every_kind_of_path_reaches_the_same_commit(repo, tmp_path, opened, monkeypatch):
    expected = (repo.git("rev-parse", "HEAD"), repo.git("rev-parse", "HEAD^{tree}"), False, (), ())
    repo.git("worktree", "add", "--detach", tmp_path / "linked")
    bare = repo.clone(tmp_path / "shop.git", "--bare")
    monkeypatch.chdir(repo.path / "pkg")
    for spec in (None, "..", "b.py", repo, tmp_path / "linked", bare, repo.path / ".git"):
        repository = opened(spec)
        assert (repository.name, repository.revision()) == ("shop", expected), spec
    assert len(cached_repositories()) == 2


def test_name_comes_from_origin_and_its_password_is_not_kept(repo, opened):
    repo.git("remote", "add", "origin", "https://me:hunter2@forge.invalid/acme/store.git")
    repository = opened(repo)
    assert repository.name == "acme/store"
    assert repository.url == "https://forge.invalid/acme/store.git"
    with Repository.at(repository.folder) as again:
        assert (again.folder, again.clone) == (repository.folder, repo.path)
    assert "hunter2" not in (repository.folder / "repository.json").read_text()
    shutil.rmtree(repo.path)
    with pytest.raises(UserError, match="is gone"):
        Repository.at(repository.folder)


@pytest.mark.parametrize("object_format", ["sha1", "sha256"])
def test_any_run_of_edits_gives_the_tree_that_git_would_commit(tmp_path, opened, object_format):
    repo = make_repo(tmp_path / "r", FILES, object_format)
    repository, chance = opened(repo), random.Random(object_format)
    for step in range(12):
        for name in chance.sample([*ODD, "x", "x/y", "x/y/z", "x.py", "x-1", "pkg", "a.py"], 5):
            path = repo.path / name
            for old in (path, *path.parents[: name.count("/")]):
                if old.is_symlink() or old.is_file():
                    old.unlink()
            shutil.rmtree(path, ignore_errors=True)
            path.parent.mkdir(parents=True, exist_ok=True)
            if (kind := chance.choice(["gone", "link", 0o644, 0o644, 0o755])) == "link":
                path.symlink_to("a.py")
            elif kind != "gone":
                path.write_text(f"{step}\n")
                path.chmod(kind)
        repo.git("add", "--intent-to-add", "--ignore-removal", ".")
        assert repository.revision().tree == as_git_would_commit(repo), step
        if step % 3 == 0:
            repo.commit()


def test_nothing_in_the_clone_is_written_or_run(
    repo, tmp_path, opened, files, fingerprint, monkeypatch
):
    repo.commit({".gitattributes": "*.enc filter=crypt\n", "k.enc": "cipher"})
    spy = tmp_path / "post-index-change"
    spy.write_text(f"#!/bin/sh\ntouch {tmp_path}/ran\n")
    spy.chmod(0o755)
    for key in ("core.fsmonitor", "filter.crypt.clean", "filter.crypt.process"):
        repo.git("config", key, spy)
    repo.git("config", "filter.crypt.required", "true")
    repo.git("config", "core.hooksPath", tmp_path)
    repo.git("config", "hook.spy.event", spy.name)
    repo.git("config", "hook.spy.command", spy)
    monkeypatch.setenv("GIT_CONFIG_PARAMETERS", f"'core.hookspath'='{tmp_path}' 'color.ui'=")
    monkeypatch.setenv("GIT_CONFIG", os.devnull)
    repo.write({"copy.py": "a\n", "pkg/b.py": "edited\n", "k.enc": "plain text"})
    os.utime(repo.path / "a.py", (1e9, 1e9))
    before = fingerprint(repo.path)
    repository = opened(repo)
    revision = repository.revision()
    repository.merge_base("main", repository.staged())
    found = files(repository, revision)
    assert (found["copy.py"], found["pkg/b.py"], found["k.enc"]) == ("a\n", "edited\n", "cipher")
    assert revision.left_out == (("k.enc", "its edits need the git filter `crypt`"),)
    assert fingerprint(repo.path) == before
    assert not (tmp_path / "ran").exists()


def test_a_second_run_writes_nothing(repo, opened, fingerprint):
    touch_all(repo)
    first = opened(repo)
    first.revision()
    before = fingerprint(first.folder)
    opened(repo).revision()
    after = fingerprint(first.folder)
    assert all(before[path] == after[path] for path in after if path.is_file())


def test_what_was_remembered_of_the_last_run_hides_no_change(repo, opened, files):
    repo.write({"deep/er/old.py": "o"})
    touch_all(repo)
    repository, expected = opened(repo), FILES | {"deep/er/old.py": "o"}
    assert files(repository, repository.revision()) == expected
    for edit in (
        {"deep/er/new.py": "n"},
        {"pkg/c.py": "c", "deep/er/old.py": None},
        {"a.py": "A\n"},
    ):
        repo.write(edit)
        expected = {path: text for path, text in (expected | edit).items() if text}
        assert files(repository, repository.revision()) == expected
    repo.write({".git/info/exclude": "new.py\n"})
    del expected["deep/er/new.py"]
    assert files(repository, repository.revision()) == expected
    [index] = repository.folder.glob("mirror/index-*")
    index.write_bytes(b"damaged")
    assert files(repository, repository.revision()) == expected


def test_what_a_killed_git_or_a_removed_worktree_left_goes_in_time(repo, opened, monkeypatch):
    repository = opened(repo)
    repository.revision()
    [index] = repository.folder.glob("mirror/index-*")
    left = [index.with_name(name) for name in (f"{index.name}.lock", "index-1-2-3-4", "tmp_1")]
    for path in left:
        path.touch()
    os.utime(left[0], (1e9, 1e9))
    repository.revision()
    assert [path.exists() for path in left] == [False, True, True]
    monkeypatch.setattr(maintenance, "SCRATCH_KEPT_SECONDS", -1)
    repo.write({"a.py": "edited"})
    assert repository.revision().uncommitted
    assert not any(path.exists() for path in left)


def test_a_cache_inside_the_working_tree_is_no_edit(repo, opened, monkeypatch):
    monkeypatch.setenv("REVGRAPH_CACHE_HOME", str(repo.path / "cache"))
    assert not opened(repo).revision().uncommitted


def test_line_end_conversion_is_no_edit(repo, tmp_path, opened, files):
    repo.commit({"dos.py": "d\r\n"})
    clone = repo.clone(tmp_path / "crlf", "--config", "core.autocrlf=true")
    touch_all(clone)
    repository = opened(clone)
    assert not repository.revision().uncommitted
    clone.write({"a.py": "a\r\nmore\r\n", "dos.py": "d\r\nmore\r\n"})
    revision = repository.revision()
    assert files(repository, revision)["a.py"] == "a\nmore\n"
    assert revision.tree == as_git_would_commit(clone)


def test_attributes_convert_an_edit_as_git_would(repo, opened):
    rules = {"text": "text", "eol": "eol=crlf", "auto": "text=auto", "id": "ident"}
    rules |= {"wide": "working-tree-encoding=UTF-16", "plain": "filter=empty"}
    repo.commit(dict.fromkeys(rules, "$Id$\r\n"))
    repo.git("config", "filter.empty.clean", "")
    repo.git("config", "core.ignoreStat", "true")
    repo.write({".gitattributes": "".join(f"{name} {rule}\n" for name, rule in rules.items())})
    edited = "$Id: 1 $\r\nmore\r\n"
    repo.write(dict.fromkeys(rules, edited) | {"wide": edited.encode("utf-16")})
    assert opened(repo).revision().tree == as_git_would_commit(repo)


def test_a_disk_without_links_or_modes(repo, opened):
    (repo.path / "link").symlink_to("a.py")
    repo.commit()
    repo.git("config", "core.symlinks", "false")
    repo.git("config", "core.fileMode", "no")
    repo.write({"link": None})
    repo.write({"link": "pkg/b.py", "new.py": "n"})
    (repo.path / "new.py").chmod(0o755)
    assert opened(repo).revision().tree == as_git_would_commit(repo)


def test_a_pipe_in_place_of_a_file_is_not_waited_for(repo, opened):
    repo.write({"a.py": None})
    os.mkfifo(repo.path / "a.py")
    assert opened(repo).revision().left_out == (("a.py", "it cannot be read"),)


def test_what_an_unfinished_merge_brings_in_is_not_the_users_change(repo, opened):
    theirs = repo.commit({"theirs.py": "t"})
    repo.git("switch", "-c", "work", "HEAD~1")
    repo.commit({"mine.py": "m"})
    repo.git("merge", "--no-commit", "main")
    repository = opened(repo)
    for head in (repository.revision(), repository.staged()):
        base = repository.merge_base("main", head)
        assert [diff.path for diff in repository.diff(base, head)] == ["mine.py"]
    assert repository.merge_base("main", repository.revision("HEAD")).commit != theirs


def test_the_origin_is_the_address_that_git_fetches_from(repo, opened):
    repo.git("remote", "add", "origin", "work:acme/store")
    repo.git("remote", "set-url", "--add", "origin", "https://backup.invalid/me/copy")
    repo.git("config", "url.https://forge.invalid/.insteadOf", "work:")
    assert opened(repo).url == "https://forge.invalid/acme/store"


def test_names_with_unusual_spaces_stay_whole(repo, opened):
    name = "a\N{NO-BREAK SPACE}b\N{LINE SEPARATOR}c"
    repo.git("branch", "-m", name)
    repo.git("tag", f"v{name}")
    repo.git("config", "init.defaultBranch", name)
    repository = opened(repo)
    assert (repository.branches(), repository.tags()) == ([name], [f"v{name}"])
    assert repository.default_branch() == name


def test_a_file_that_lfs_checked_out_is_no_edit(repo, opened):
    digest = hashlib.sha256(b"pixels").hexdigest()
    pointer = f"version https://git-lfs.github.com/spec/v1\noid sha256:{digest}\nsize 6\n"
    repo.commit({".gitattributes": "*.png filter=lfs -text\n", "logo.png": pointer})
    repo.git("config", "filter.lfs.process", "false")
    repo.git("config", "filter.lfs.required", "true")
    repo.write({"logo.png": "pixels"})
    assert not opened(repo).revision().uncommitted
    repo.write({"logo.png": "others"})
    assert opened(repo).revision().uncommitted


@pytest.mark.parametrize("index", ["true", "false"])
def test_a_sparse_checkout_deletes_nothing(repo, opened, files, fingerprint, index):
    repo.git("sparse-checkout", "init", "--cone")
    repo.git("config", "index.sparse", index)
    repo.git("sparse-checkout", "set", "elsewhere")
    repo.write({"a.py": "edited"})
    before = fingerprint(repo.path)
    repository = opened(repo)
    assert files(repository, repository.revision()) == FILES | {"a.py": "edited"}
    assert fingerprint(repo.path) == before


def test_no_commit_yet(tmp_path, opened, files):
    repo = make_repo(tmp_path / "new")
    repository = opened(repo)
    assert repository.entries(repository.revision().tree) == []
    assert repository.grep(repository.revision().tree, "a").total == 0
    repo.write({"a.py": "a\n"})
    head = repository.revision()
    assert files(repository, head) == {"a.py": "a\n"}
    base = repository.merge_base(repository.default_branch(), head)
    assert [(diff.path, diff.status) for diff in repository.diff(base, head)] == [("a.py", "added")]
    assert repository.log(head.commit).commits == []
    repo.commit()
    assert repository.merge_base(base.tree, "HEAD") == base
    assert repository.parent(repository.revision()) == base


def test_staged_and_conflicted_work(repo, opened, files):
    repo.git("switch", "-c", "side")
    repo.commit({"a.py": "side\n"})
    repo.git("switch", "main")
    repo.commit({"a.py": "main\n"})
    repo.git("merge", "side", check=False)
    repository = opened(repo)
    assert "<<<<<<<" in files(repository, repository.revision())["a.py"]
    with pytest.raises(UserError, match=r"a\.py has a merge conflict"):
        repository.staged()
    repo.write({"a.py": "staged\n", "later.py": "x"})
    repo.git("add", "a.py")
    repo.git("add", "--intent-to-add", "later.py")
    repo.write({"a.py": "unstaged\n"})
    assert files(repository, repository.staged()) == FILES | {"a.py": "staged\n"}
    assert files(repository, repository.revision())["later.py"] == "x"


def test_a_commit_hook_sees_the_index_being_committed(repo, opened, files, monkeypatch):
    repo.write({"a.py": "edited\n"})
    repo.git("add", "a.py")
    shutil.copy(repo.path / ".git/index", repo.path / ".git/next")
    repo.git("reset")
    monkeypatch.chdir(repo.path)
    monkeypatch.setenv("GIT_INDEX_FILE", ".git/next")
    for repository in (opened(None), opened(".")):
        assert files(repository, repository.staged())["a.py"] == "edited\n"


def test_gc_may_take_an_old_tree_but_not_the_present_one(repo, opened, files):
    repository = opened(repo)
    first = repository.revision()
    repo.commit({"a.py": "dropped\n"})
    dropped = repository.revision()
    changed = repository.changed_entries(first.tree, dropped.tree)
    assert [(entry.path, entry.mode) for entry in changed] == [("a.py", 0o100644)]
    repo.git("reset", "HEAD~1")
    edited = repository.revision()
    repo.git("reflog", "expire", "--expire=now", "--all")
    repo.git("gc", "--prune=now")
    assert files(repository, edited)["a.py"] == "dropped\n"
    gone = repo.commit({"a.py": None})
    tree = repository.revision(gone).tree
    repo.git("reset", "--hard", "HEAD~1")
    repo.git("reflog", "expire", "--expire=now", "--all")
    repo.git("gc", "--prune=now")
    assert repository.changed_entries(tree, first.tree) is None


def test_reads_stay_inside_the_tree(repo, opened):
    (repo.path / "link").symlink_to("a.py")
    (repo.path / "folder").symlink_to("pkg")
    make_repo(repo.path / "sub", {"s.py": "s"})
    repo.commit(dict.fromkeys(ODD, "odd"))
    repository = opened(repo)
    tree = repository.revision().tree
    for path in ("../shop/a.py", str(repo.path / "a.py"), "link", "folder/b.py", "sub", "pkg", ""):
        assert repository.read(tree, path) is None, path
    assert [repository.read(tree, path) for path in ODD] == [b"odd"] * len(ODD)
    entries = repository.entries(tree)
    assert {entry.path for entry in entries if entry.is_file} == {*FILES, *ODD}
    TestRepo(repo.path / "sub").write({"s.py": "dirty"})
    assert not repository.revision().uncommitted


@pytest.mark.parametrize("ref", ["nope", "--all", "", "a..b", "^main", "HEAD~9", "HEAD:a.py"])
def test_an_unknown_ref_is_a_clear_error(repo, opened, ref):
    with pytest.raises(UnknownRevision, match="branch, tag or commit"):
        opened(repo).revision(ref)


def test_an_unknown_repository_is_a_clear_error(tmp_path, opened):
    with pytest.raises(UserError, match="not in a git repository"):
        opened(tmp_path)
    with pytest.raises(UserError, match="line break"):
        opened(make_repo(tmp_path / "a\nb"))
    for spec in ("./nope", "nope", "--upload-pack=x:y", "ext::true", "ftp://me:hunter2@h/x"):
        with pytest.raises(UserError, match="not a folder, owner/repo or a git URL") as error:
            opened(spec)
        assert "hunter2" not in str(error.value)


def test_default_branch_and_merge_base(repo, tmp_path, opened):
    repo.git("branch", "-m", "stable")
    start = repo.git("rev-parse", "HEAD")
    repo.commit({"theirs.py": "t"})
    clone = repo.clone(tmp_path / "clone")
    clone.git("switch", "-c", "work", start)
    clone.commit({"mine.py": "m"})
    repository = opened(clone)
    assert repository.default_branch() == "origin/stable"
    head = repository.revision()
    base = repository.merge_base("origin/stable", head)
    assert base.commit == start
    assert [diff.path for diff in repository.diff(base, head)] == ["mine.py"]
    clone.git("switch", "--orphan", "apart")
    with pytest.raises(UserError, match="share no history"):
        repository.merge_base(clone.commit({"x": "x"}), head)


def test_blobs_stream_in_order_and_threads_get_their_own(tmp_path, opened):
    contents = {f"{number:04}": str(number) * number for number in range(200)}
    repository = opened(make_repo(tmp_path / "many", contents))
    oids = [entry.oid for entry in repository.entries(repository.revision().tree)] * 12
    expected = [text.encode() for text in contents.values()] * 12
    mirror = str(repository.folder / "mirror")
    streamed = [content for _, content in stream_blobs(mirror, oids, 300)]
    assert streamed == [content if len(content) <= 300 else None for content in expected]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(repository.blob, oids[:400])) == expected[:400]
    with pytest.raises(MissingObject):
        list(stream_blobs(mirror, [b"\1" * 20, *oids], 300))
    with pytest.raises(MissingObject):
        repository.blob(b"\1" * 20)
    assert repository.blob(oids[1]) == b"1"


def test_closing_leaves_no_pipe_open(repo):
    before = len(os.listdir("/dev/fd"))
    with Repository.open(str(repo.path)) as repository:
        oids = [entry.oid for entry in repository.entries(repository.revision().tree)]
        stream = stream_blobs(str(repository.folder / "mirror"), oids * 5000, 100)
        next(stream)
        stream.close()
    assert len(os.listdir("/dev/fd")) <= before


def test_looking_ahead_serves_one_revision(repo, opened, files):
    repo.write({"a.py": "first\n"})
    repository = opened(repo)
    repository.look_ahead()
    assert files(repository, repository.revision())["a.py"] == "first\n"
    repo.write({"pkg/b.py": "second\n"})
    assert files(repository, repository.revision())["pkg/b.py"] == "second\n"
