import shutil

import pytest

from support.repos import make_repo


@pytest.fixture
def shop(tmp_path):
    files = {
        "tax.py": "def rate(): ...\nclass Tax: ...\n",
        "broken.py": "x = = (\n",
        "\x1b[2Jimage.py": bytes(100),
        "vendor/six.py": "def six(): ...\n",
        ".revgraph/config.yml": "index:\n  exclude: [vendor/]\n",
    }
    return make_repo(tmp_path / "shop", files)


def test_status_before_and_after_index(revgraph, shop):
    before = revgraph("status", "--format", "json", cwd=shop.path).json
    assert (before["complete"], before["indexed"], before["files"]) == (False, 0, 3)
    assert "3 files; parsed 3" in revgraph("index", cwd=shop.path).stdout
    assert "already indexed" in revgraph("index", cwd=shop.path).stdout
    after = revgraph("status", "--repo", shop.path, "--format", "json").json
    assert after["commit"] == shop.git("rev-parse", "HEAD")
    assert (after["complete"], after["languages"], after["excluded"]) == (True, {"python": 3}, 1)
    assert after["symbols"] >= 2 and after["graph_bytes"] > 0
    assert after["left_out"] == [{"path": "\x1b[2Jimage.py", "reason": "binary"}]
    assert after["partly_parsed"] == ["broken.py"]
    text = revgraph("status", cwd=shop.path).stdout
    assert "image.py  binary" in text and "\x1b" not in text


def test_an_edit_costs_one_file_and_leaves_the_commit_indexed(revgraph, shop):
    revgraph("index", shop.path)
    shop.write({"tax.py": "def levy(): ...\n"})
    assert not revgraph("status", "--format", "json", cwd=shop.path).json["complete"]
    assert revgraph("status", "--ref", "main", "--format", "json", cwd=shop.path).json["complete"]
    [indexed] = revgraph("index", shop.path, "--format", "json").json["indexed"]
    assert (indexed["extracted"], indexed["uncommitted"]) == (1, True)


def test_one_failure_does_not_stop_the_others(revgraph, shop, tmp_path, refusing_address):
    empty = make_repo(tmp_path / "empty")
    private = refusing_address.replace("//", "//me:hunter2@") + "/acme/private.git"
    run = revgraph("index", "absent", shop.path, private, empty.path, "--format", "json")
    assert run.exit_code == 1
    assert [(r["repo"], r["files"]) for r in run.json["indexed"]] == [("shop", 3), ("empty", 0)]
    assert len(run.json["failed"]) == 2 and "absent" in run.stderr
    assert "hunter2" not in run.stdout + run.stderr


@pytest.mark.parametrize("size", ["big", "0", "-1", "4,5 MB", "1 TB"])
def test_a_bad_size_names_its_setting(revgraph, shop, monkeypatch, size):
    monkeypatch.setenv("REVGRAPH_INDEX_MAX_FILE_SIZE", size)
    run = revgraph("index", shop.path)
    assert run.exit_code == 1 and "index.max_file_size" in run.stderr


def test_cache_lists_and_clears(revgraph, shop, tmp_path):
    def listed():
        return revgraph("cache", "--format", "json").json["repositories"]

    others = [make_repo(tmp_path / name, {"a.py": "a = 1"}) for name in ("bank", "moved")]
    revgraph("index", shop.path, *(other.path for other in others))
    shutil.rmtree(others[1].path)
    assert [entry["source"] for entry in listed()] == [str(others[0].path), None, str(shop.path)]
    assert "a clone that is gone" in revgraph("cache").stdout
    refused = revgraph("cache", "clear", "bank", "absent")
    assert refused.exit_code == 1 and len(listed()) == 3
    assert "Removed 2 repositories" in revgraph("cache", "clear", "bank", shop.path).stdout
    assert len(revgraph("cache", "clear", "--format", "json").json["removed"]) == 1
    assert listed() == []
    assert "parsed 3" in revgraph("index", shop.path).stdout
