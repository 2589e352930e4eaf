"""Tests under unusual names, and changes that no import or use leads to."""

from support.repos import make_repo
from support.selection import check


def test_the_runner_decides_what_a_test_file_is():
    fixture = """
    #- pytest.ini
    [pytest]
    python_files = check_*.py
    #- tax.py
    def rate():
        return "rate"
    #- qa/check_tax.py
    from tax import rate
    def check_rate():
        rate()
    #- web/sum.js
    export function sum() {
      return "sum"
    }
    #- web/sum.check.js
    import { sum } from "./sum"
    it("adds", () => sum())
    #- web/disk.test.js
    it("reads", () => require("fs").readFile())
    #- __mocks__/fs.js
    export function readFile() {
      return "mocked"
    }
    """
    check(
        fixture,
        ('return "rate" => return 1', "check_tax"),
        ('return "sum" => return 1', "sum"),
        ('return "mocked" => return 1', "disk sum"),
    )


def test_an_untracked_data_file_selects_its_readers(tmp_path, revgraph):
    reader = "def test_it(here):\n    here.glob('*.dat')\n"
    files = {"tests/a/test_a.py": reader, "tests/b/test_b.py": "def test_it(): ...\n"}
    repo = make_repo(tmp_path / "shop", files)
    repo.write({"tests/a/cases/new.dat": "1", "scratch.log": "x"})
    done = revgraph("impact", "--base", "HEAD", "--format", "tests", cwd=repo.path)
    assert done.stdout.split() == ["tests/a/test_a.py"], done.stderr
