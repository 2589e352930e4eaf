"""What a snapshot answers, on real git and LMDB."""

import random

import pytest

from revgraph.graph.store import scan, store
from revgraph.indexer.facts import PARTLY_PARSED
from support.snapshots import Project, answers

SHOP = {
    "shop/tax.py": "def rate(): ...\n",
    "shop/cart.py": "from shop.tax import rate\n\ndef total():\n    return rate()\n",
    "shop/copy/tax.py": "def rate(): ...\n",
    "shop.py": "def accurate(): ...\ndef rates(): ...\n",
    "shopping/notes.py": "# the rate\n",
    "pyproject.toml": "[project]\n",
}


@pytest.fixture
def project(tmp_path):
    with Project(tmp_path / "shop", SHOP) as project:
        yield project


def test_lists_all_regular_files(project):
    (project.git.path / "link.py").symlink_to("shop.py")
    snapshot = project.snapshot()
    assert snapshot.paths == sorted(SHOP)
    assert snapshot.sources() == sorted(set(SHOP) - {"pyproject.toml"})
    assert snapshot.under("shop") == ["shop/cart.py", "shop/copy/tax.py", "shop/tax.py"]
    assert snapshot.under("") == snapshot.paths
    assert "shop.py" in snapshot and "shop" not in snapshot
    assert snapshot.read("pyproject.toml") == b"[project]\n"
    assert snapshot.read("absent") is snapshot.facts("absent") is None
    assert snapshot.facts("pyproject.toml") is snapshot.blob("pyproject.toml") is None
    assert snapshot.blob("shop/tax.py") == snapshot.blob("shop/copy/tax.py")
    assert snapshot.blob("shop/tax.py") != snapshot.blob("shop.py")


def test_a_query_extracts_only_the_files_that_hold_the_word(project):
    snapshot = project.snapshot()
    assert snapshot.defining("rate", among=lambda path: "copy" in path) == ["shop/copy/tax.py"]
    assert snapshot.extracted == 1
    assert snapshot.defining("rate") == ["shop/copy/tax.py", "shop/tax.py"]
    assert snapshot.mentioning("rate") == snapshot.mentioning("/tax") == ["shop/cart.py"]
    assert "shop.py" not in snapshot.summaries()
    assert set(snapshot.defined_names()) == {"rate", "total"}


def test_blobs_extracted_on_demand_serve_the_next_run(project):
    project.snapshot().facts("shop.py")
    again = project.snapshot()
    assert again.facts("shop.py").definitions[0].name == "accurate"
    assert again.extracted == 0


@pytest.mark.parametrize(
    "limits",
    [{}, {"SCANS_BEFORE_CONDENSING": 0}, {"WHOLE_BYTES": 0}, {"WHOLE_BYTES": 0, "KEPT_BYTES": 0}],
    ids=str,
)
def test_the_scan_misses_no_name_whatever_it_keeps_in_memory(tmp_path, monkeypatch, limits):
    for name, value in limits.items():
        monkeypatch.setattr(scan, name, value)
    long = "n" * 600
    texts = {
        "first": b"\xef\xbb\xbffirst = 1\r\n",
        "latin": b"# caf\xe9\ndef latin(): ...",
        "größe": "def größe(): ...".encode(),
        long: f"def {long}(): ...".encode(),
        long + "x": f"def {long}x(): ...".encode(),
        "名前": "def 名前(): ...".encode(),
    }
    files = {f"{'deep/' * 120}{i}.py": text for i, text in enumerate(texts.values())}
    with Project(tmp_path / "odd", files) as project:
        snapshot = project.snapshot()
        assert snapshot.defining("absent") == snapshot.defining("lat") == []
        assert snapshot.extracted == 0
        for name, path in zip(texts, files, strict=True):
            assert snapshot.defining(name) == [path]
        assert snapshot.defining("") == snapshot.mentioning("\udcff") == []
        snapshot.complete()
        assert [project.snapshot().defining(name) for name in texts] == [[path] for path in files]


def test_two_commits_answer_for_themselves_and_share_unchanged_files(project):
    old = project.snapshot("HEAD")
    old.complete()
    project.git.commit({"shop/tax.py": "def levy(): ...\n"}, "Rename")
    new = project.snapshot("HEAD")
    new.complete()
    assert new.extracted == 1
    assert (old.defining("levy"), new.defining("levy")) == ([], ["shop/tax.py"])
    assert "shop/tax.py" in set(old.defining("rate")) - set(new.defining("rate"))


@pytest.mark.parametrize("seed", [1, 2])
def test_any_run_of_edits_equals_a_fresh_index(project, seed):
    choose = random.Random(seed).choice
    names = ["a", "b", "c", "rate"]
    files = dict(SHOP)
    for _ in range(12):
        before = dict(files)
        for _ in range(3):
            path = choose(["", "shop/", "z/"]) + choose(names) + choose([".py", ".py", ".txt"])
            other = choose(sorted(files))
            match choose(["write", "write", "rename", "copy"]):
                case "write":
                    files[path] = f"def {choose(names)}():\n    {choose(names)}()\n"
                case "rename":
                    files[path] = files.pop(other)
                case "copy":
                    files[path] = files[other]
        project.git.write(dict.fromkeys(before.keys() - files) | files)
        project.git.git("add", "--intent-to-add", "--ignore-removal", ".")
        snapshot = project.snapshot()
        assert snapshot.paths == sorted(files)
        choose([snapshot.complete, snapshot.close])()
        defining = snapshot.defining(name := choose(names))
        assert defining == [p for p in snapshot.sources() if f"def {name}(" in files[p]]
    updated = answers(snapshot, names)
    project.delete_store()
    fresh = project.snapshot()
    fresh.complete()
    assert updated == answers(fresh, names)


def test_only_recent_listings_are_kept(project, monkeypatch):
    monkeypatch.setattr(store, "MAX_LISTINGS", 2)
    first = project.snapshot()
    for i in range(4):
        project.git.write({"shop.py": f"x = {i}"})
        project.snapshot()
    keys = project.store().environment.read(lambda t: list(t.cursor().iternext(values=False)))
    assert sum(key.startswith(b"T") for key in keys) == 2
    assert first.defining("accurate") == ["shop.py"]


def test_changed_settings_apply_to_an_indexed_tree(project):
    project.snapshot().complete()
    excluding = project.snapshot(flags={"index.exclude": ["shop/*", "!cart.py"]})
    assert excluding.defining("rate") == []
    assert excluding.mentioning("rate") == ["shop/cart.py"]
    assert excluding.facts("shop/tax.py") is None and "shop/tax.py" in excluding
    small = project.snapshot(flags={"index.max_file_size": 20})
    assert small.defining("total") == []
    assert "larger than index.max_file_size" in small.facts("shop/cart.py").problem
    assert project.snapshot().defining("total") == ["shop/cart.py"]


def test_broken_syntax_keeps_what_parsed(project):
    project.git.write({"broken.py": "def whole(): ...\ndef half(:\n"})
    snapshot = project.snapshot()
    assert snapshot.defining("whole") == ["broken.py"]
    assert snapshot.summaries()["broken.py"][1] == PARTLY_PARSED


def test_a_library_has_facts_but_no_postings(project):
    snapshot = project.snapshot()
    for _ in range(2):
        assert snapshot.library("python", b"def len(x): ...").definitions[0].name == "len"
    assert snapshot.defining("len") == snapshot.defined_names() == []


def test_a_search_of_one_folder_extracts_nothing_beyond_it(project):
    snapshot = project.snapshot()
    assert (snapshot.defining_in("shop", "rate"), snapshot.extracted) == (["shop/tax.py"], 2)
    assert (snapshot.defining_in("", "rates"), snapshot.extracted) == (["shop.py"], 3)


def test_two_snapshots_never_parse_the_same_blob(project):
    base, head = project.snapshot(), project.snapshot()
    assert base.mentioning("rate") == head.mentioning("rate") == ["shop/cart.py"]
    assert (base.extracted, head.extracted) == (3, 0)


def test_a_long_run_of_searches_ends_in_extracting_the_rest(project, monkeypatch):
    monkeypatch.setattr("revgraph.graph.store.snapshot._SCANS_PER_EXTRACTION", 2)
    snapshot = project.snapshot()
    found = [(snapshot.may_mention(f"absent{n}"), snapshot.is_complete) for n in range(3)]
    assert found == [([], False), ([], False), ([], True)]
