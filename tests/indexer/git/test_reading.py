"""Diff, grep and log."""

import os
from pathlib import Path

import pytest

from revgraph.indexer.base.errors import UsageError, UserError
from support.repos import make_repo

TEN = "".join(f"line {number}\n" for number in range(1, 11))
ODD = 'a "b"\t\nü diff --git \udcff.py'


@pytest.fixture(autouse=True)
def awkward_user_config():
    home = Path.home()
    (home / "attributes").write_text("* -diff\n")
    (home / ".gitconfig").write_text(
        "[color]\nui = always\n[diff]\nnoprefix\nexternal = false\nsuppressBlankEmpty\n"
        f"[core]\nattributesFile = {home}/attributes\n[grep]\ncolumn\n[log]\nfollow\n"
    )


def test_each_kind_of_change(tmp_path, opened):
    before = {"moved": TEN * 2, "edited": TEN, "gone": "g\n", "bin": "\0a", "mode": "m\n"}
    before |= {"end": "e", "dos": "a\r\n\r\nb\r\n", "link": "l\n", ODD: "-- x\n", "old": "o\n" * 9}
    repo = make_repo(tmp_path / "r", before)
    (repo.path / "mode").chmod(0o755)
    (repo.path / "link").unlink()
    (repo.path / "link").symlink_to("mode")
    repo.commit(
        {"moved": None, "there": TEN * 2 + "more\n", "old": None, "new": "o\n" * 9, "gone": None}
        | {"edited": TEN.replace("line 1\n", "").replace("10\n", "ten\n\fform\n"), "bin": "\0b"}
        | {"end": "e\n", "dos": "a\r\n\r\nc\r\n", ODD: "++ x\ndiff --git a b\n@@ -1 +1 @@\n"}
        | {".gitattributes": "* binary\n", "empty": "", "latin": b"Binary files \xe9\n"}
    )
    repository = opened(repo)
    head = repository.revision("HEAD")
    diffs = {diff.path: diff for diff in repository.diff(repository.parent(head), head)}
    assert {p: (d.status, d.removed_lines(), d.added_lines()) for p, d in diffs.items()} == {
        ".gitattributes": ("added", [], [1]),
        ODD: ("modified", [1], [1, 2, 3]),
        "bin": ("modified", [], []),
        "dos": ("modified", [3], [3]),
        "edited": ("modified", [1, 10], [9, 10]),
        "empty": ("added", [], []),
        "end": ("modified", [1], [1]),
        "gone": ("deleted", [1], []),
        "latin": ("added", [], [1]),
        "link": ("modified", [1], [1]),
        "mode": ("modified", [], []),
        "new": ("renamed", [], []),
        "there": ("renamed", [], [21]),
    }
    assert [path for path, diff in diffs.items() if diff.binary] == ["bin"]
    assert (diffs["there"].old_path, diffs["new"].old_path) == ("moved", "old")
    assert (diffs["mode"].old_mode, diffs["mode"].new_mode) == (0o100644, 0o100755)
    assert diffs["dos"].hunks == [(1, 3, 1, 3, [" a", " ", "-b", "+c"], "")]
    assert diffs["end"].hunks == [(1, 1, 1, 1, ["-e", "+e"], "-")]
    assert repository.diff(head, head) == []


@pytest.fixture
def grep(tmp_path, opened):
    sources = {"a.py": "def rate(x):\n  return 12\n", "src/b.ts": "Rate\r\nrated\r\n"}
    sources |= {"src/[id]/c.py": "rate(--x)", ODD: "ÜBER rate\n", "bin": "\0rate"}
    repository = opened(make_repo(tmp_path / "r", sources | {".gitattributes": "* binary\n"}))
    tree = repository.revision().tree
    return lambda pattern, **options: repository.grep(tree, pattern, **options)


def test_patterns_and_globs(grep):
    a, b, c = "a.py", "src/b.ts", "src/[id]/c.py"
    for pattern, options, expected in [
        (r"\brate\b", {}, [ODD, a, c]),
        (r"\d\d|^Rate$", {}, [a, b]),
        ("rate(", {"fixed": True}, [a, c]),
        ("--x", {}, [c]),
        ("über", {"ignore_case": True}, [ODD]),
        ("absent", {}, []),
        ("rate", {"globs": ["*.ts"]}, [b]),
        ("rate", {"globs": ["**/*.py", "!src"]}, [ODD, a]),
        ("rate", {"globs": ["./src/"]}, [c, b]),
        ("rate", {"globs": ["src/*.{ts,py}"]}, [b]),
        ("rate", {"globs": ["src/[id]"]}, [c]),
    ]:
        assert [match.path for match in grep(pattern, **options).matches] == expected, options
    assert grep("rated").matches == [(b, 2, "rated")]
    assert grep("rate", limit=1) == ([(ODD, 1, "ÜBER rate")], 4, [])


def test_typed_paths_are_taken_from_the_current_folder(tmp_path, revgraph):
    repo = make_repo(tmp_path / "r", dict.fromkeys(["a/b/c", "a/b/d", "b/c"], "x"))
    run = revgraph("grep", "x", ".", "!b/c", "--format", "json", cwd=repo.path / "a")
    assert [match["path"] for match in run.json["matches"]] == ["a/b/d"]


def test_a_refused_search_is_never_an_empty_one(grep):
    with pytest.raises(UsageError, match="not a valid regular expression: missing closing"):
        grep("rate(")
    with pytest.raises(UsageError, match="one line"):
        grep("a\nb")
    with pytest.raises(UsageError, match="not a path in the repository"):
        grep("rate", globs=["../x"])
    with pytest.raises(UserError, match="took more than"):
        grep("rate", seconds=0)


def test_log_by_path_with_the_files_of_each_commit(tmp_path, opened):
    repo = make_repo(tmp_path / "r", {"a": "1", "b": "1"})
    first = repo.git("rev-parse", "HEAD")
    repo.commit({"a": "2", os.fsdecode(os.fsencode(ODD)): "x"}, "Second\n\nBecause.")
    repo.commit({}, "Empty")
    last = repo.commit({"b": "2"}, "Last")
    repository = opened(repo)
    log = repository.log(last, "a", files=True)
    assert [(c.subject, c.body, c.files) for c in log.commits] == [
        ("Second", "Because.", ["a", ODD]),
        ("Add the first files", "", ["a", "b"]),
    ]
    assert not log.shallow
    recent = repository.log(last, since=first, files=True).commits
    assert [commit.files for commit in recent] == [["b"], [], ["a", ODD]]
    assert repository.log(last, "*").commits == []
    assert [commit.sha for commit in repository.log(last, limit=1).commits] == [last]
