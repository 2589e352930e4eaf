"""The impact, tests and similar commands, their tools, and the pre-commit hook."""

import shlex
import subprocess
import textwrap
from contextlib import closing
from pathlib import Path

import pytest
from ruamel.yaml import YAML

from revgraph.agent.tools.toolbox import Toolbox
from revgraph.graph.graph import Graph
from revgraph.indexer.base.config import Config
from revgraph.indexer.git.repository import Repository
from support.repos import make_repo

TAX = "def rate(region):\n    found = lookup(region)\n    return round(found, 2)\n"
FILES = {
    "pyproject.toml": '[project]\nname = "tax"\nversion = "2.1"\n',
    "tax.py": TAX,
    "duty.py": TAX.replace("rate", "duty") + "class Duty: ...\n",
    "cart.py": "from tax import rate\ndef total():\n    return rate('eu')\n",
    "tests/test_cart.py": "from cart import total\ndef test_total():\n    assert total()\n",
    "tests/test_duty.py": "from duty import duty\ndef test_duty():\n    assert duty(1)\n",
    "tests/api/conftest.py": "from tax import rate\ndef rates():\n    return rate(*both)\n",
    "tests/api/test_rates.py": "def test_rates(rates): ...\n",
}
BROKEN = {"tax.py": TAX.replace("(region):", "(region, year):")}


@pytest.fixture
def repo(tmp_path):
    return make_repo(tmp_path / "tax", FILES)


def test_impact_shows_what_breaks_and_what_leads_to_it(repo, revgraph):
    assert "Nothing differs" in revgraph("impact", cwd=repo.path).stdout
    repo.write(BROKEN)
    run = revgraph("impact", cwd=repo.path)
    assert run.exit_code == 0
    assert "The new signature of `rate` no longer fits its callers tax.py:1" in run.stdout
    assert "cart.py:3 total uses rate: return rate('eu')" in run.stdout
    assert "tests/test_cart.py (2 steps away)" in run.stdout
    answer = revgraph("impact", "--format", "json", cwd=repo.path).json
    assert (answer["uncommitted"], answer["breakages"][0]["check"]) == (True, "signature")


def test_the_tests_format_prints_files_alone_and_says_why(repo, revgraph):
    def run(edits):
        repo.write(edits)
        repo.git("add", "--all")
        return revgraph("impact", "--format", "tests", cwd=repo.path)

    prose = run({"README.md": "Tax\n"})
    assert (prose.stdout, prose.exit_code) == ("", 0)
    assert "No test loads or runs the change, of 3 test files." in prose.stderr
    assert run(BROKEN).stdout == "tests/api/test_rates.py\ntests/test_cart.py\n"
    data = run({"rates.csv": "eu,1\n", "tests/test_cart.py": None})
    assert data.stdout == "tests/api/test_rates.py\ntests/test_duty.py\n"
    assert "Selected all 2 test files" in data.stderr
    assert "because nothing shows who reads rates.csv" in data.stderr


def test_printed_tests_reach_a_runner_through_xargs_from_any_folder(repo, revgraph):
    repo.commit({"tests/it's new/test_a b.py": FILES["tests/test_cart.py"]})
    repo.write(BROKEN)
    folder = repo.path / "tests" / "api"
    printed = revgraph("impact", "--base=HEAD", "--format=tests", cwd=folder).stdout
    listed = subprocess.check_output(["xargs", "-r", "ls"], input=printed, cwd=folder, text=True)
    assert len(listed.splitlines()) == 3


def test_an_example_whose_package_clashes_is_named_and_not_printed(repo, revgraph):
    example = {"examples/tests/test_cart.py": FILES["tests/test_cart.py"]}
    repo.commit(example | {"tests/__init__.py": "", "examples/tests/__init__.py": ""})
    repo.write({"cart.py": FILES["cart.py"] + "total()\n"})
    run = revgraph("impact", "--base=HEAD", "--format=tests", cwd=repo.path)
    assert run.stdout == "tests/test_cart.py\n"
    assert "beside the others: examples/tests/test_cart.py" in run.stderr


def test_reached_possible_and_no_tests_are_told_apart(repo, revgraph, monkeypatch):
    def said(*arguments):
        return revgraph(*arguments, cwd=repo.path).stdout

    repo.commit({"unused.py": "def spare(): ...\n"})
    assert "2 test files within 3 steps, and 1 more that may load it" in said("tests", "rate")
    assert "tests/api/test_rates.py (may load it: tests/api/conftest.py" in said("tests", "rate")
    assert "No other test loads or runs it." in said("tests", "duty")
    assert "py:1: no test loads or runs it" in said("tests", "spare")
    repo.write(BROKEN)
    assert "Test files that may load it (1)\n  tests/api/test_rates.py" in said("impact")
    monkeypatch.setattr("revgraph.graph.queries.tests._SOURCES_TO_SELECT_IN", 0)
    assert "Other tests may load it." in said("tests", "duty")
    assert "Other tests may load the change." in said("impact")
    assert revgraph("impact", "--format=json", cwd=repo.path).json["may_load"] is None


def test_a_file_that_usually_changes_too_is_named_unless_it_did(repo, revgraph):
    for n in range(4):
        repo.commit({"tax.py": f"{TAX}# {n}\n", "tax.md": str(n), f"note{n}.md": ""})
    repo.write(BROKEN)
    found = revgraph("impact", "--format", "json", cwd=repo.path).json["companions"]
    assert found == [{"path": "tax.md", "changes_with": "tax.py", "together": 4, "commits": 5}]
    repo.write({"tax.md": "new"})
    assert not revgraph("impact", "--format", "json", cwd=repo.path).json["companions"]


def test_tests_and_similar(repo, revgraph):
    def files(*options):
        answer = revgraph("tests", "rate", *options, "--format", "json", cwd=repo.path).json
        return [each["path"] for each in answer["tests"]]

    assert files() == ["tests/api/conftest.py", "tests/test_cart.py"]
    assert files("--depth", "1") == ["tests/api/conftest.py"]
    text = revgraph("similar", "rate", cwd=repo.path).stdout
    assert "1 similar function" in text
    assert "duty.py:1 function duty (structure 100, callees 100" in text
    assert "is not a function" in revgraph("similar", "Duty", cwd=repo.path).stderr
    repo.commit({"toll.py": "class Toll:\n" + textwrap.indent(TAX.replace("rate", "toll"), "    ")})
    assert "function duty" in revgraph("similar", "Toll", cwd=repo.path).stdout


def test_the_tools_answer_and_record_what_they_quote(repo):
    repo.commit(BROKEN)
    with Repository.open(str(repo.path)) as repository:
        head, base = (Graph(repository, repository.revision(r), Config()) for r in ("@", "@~1"))
        with closing(head), closing(base):
            tools = Toolbox(head, base)
            assert "no longer fits its callers" in tools.call("impact", {}).text
            assert tools.ledger.covers("tax", "head", "cart.py", 3, 3)
            assert "tests/test_cart.py" in tools.call("tests_for", {"symbol": "rate"}).text
            assert "function duty" in tools.call("similar", {"symbol": "rate"}).text
            assert "impact" not in [tool.name for tool in Toolbox(head).specs]


def test_a_linked_consumer_breaks_unless_it_pins_an_older_version(repo, revgraph, tmp_path):
    code = "from tax import rate\ndef pay():\n    rate('eu')\n"
    shop = make_repo(tmp_path / "shop", {"requirements.txt": "tax>=2\n", "till.py": code})
    old = make_repo(tmp_path / "old", {"requirements.txt": "tax==1.0\n", "till.py": code})
    assert revgraph("index", repo.path, shop.path, old.path).exit_code == 0
    for edit in (BROKEN, {"tax.py": TAX.replace("rate", "levy")}):
        repo.write(edit)
        answer = revgraph("impact", "--format", "json", cwd=repo.path).json
        [broken] = answer["breakages"]
        assert {use["repo"] for use in broken["uses"]} == {"tax", "shop"}
        assert "in old will break when it upgrades. It pins tax ==1.0" in answer["notes"][0]
        assert "pay" in [each["symbol"]["symbol"] for each in answer["dependents"]]


def test_the_hook_judges_what_is_staged(repo, revgraph):
    [hook] = YAML(typ="safe").load(Path(__file__).parents[2] / ".pre-commit-hooks.yaml")
    command = shlex.split(hook["entry"])[1:]
    repo.write(BROKEN)
    assert revgraph(*command, cwd=repo.path).exit_code == 0
    repo.git("add", "--all")
    assert revgraph(*command, cwd=repo.path).exit_code == 3
