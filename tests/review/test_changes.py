"""Which change is reviewed, and what a review says without a model."""

import subprocess
import sys

import msgspec
import pytest
from msgspec.structs import replace

from revgraph.review.report import Review
from revgraph.review.reporting.wording import headline
from support.repos import make_repo
from support.reviews import SHOP, TAX, diligent

EMPTY_TREE = "4b825dc642cb6eb9a060e54bf8d69288fbee4904"


@pytest.fixture
def changed(revgraph):
    def paths(repo, *flags):
        run = revgraph("review", "--format=json", *flags, cwd=repo.path)
        assert run.exit_code == 0, run.stderr
        return [file["path"] for file in run.json["files"]]

    return paths


def test_each_way_to_choose_a_change(shop, changed):
    shop.git("switch", "-q", "main")
    shop.commit({"others.py": "x = 1\n"})
    shop.git("switch", "-q", "feature")
    shop.commit({"second.py": "x = 2\n"})
    shop.write({"staged.py": "x = 3\n", "untracked.py": "x = 4\n"})
    shop.git("add", "staged.py")
    branch = ["second.py", "shop/tax.py"]
    assert changed(shop) == [*branch, "staged.py", "untracked.py"]
    assert changed(shop, "--staged") == [*branch, "staged.py"]
    assert changed(shop, "--staged", "--base=HEAD") == ["staged.py"]
    assert changed(shop, "--head=feature") == changed(shop, "--base=main", "--head=HEAD") == branch
    assert changed(shop, "--base=HEAD~1", "--head=HEAD") == ["second.py"]
    assert changed(shop, "--commit=HEAD~1") == ["shop/tax.py"]
    assert changed(shop, f"--repo={shop.path.as_uri()}", "--base=main", "--head=feature") == branch


def test_edits_on_the_default_branch_a_first_commit_and_no_commit(tmp_path, changed):
    repo = make_repo(tmp_path / "new")
    repo.write({"a.py": "x = 1\n"})
    assert changed(repo) == ["a.py"]
    repo.commit()
    repo.write({"b.py": "x = 2\n"})
    assert changed(repo) == ["b.py"]
    assert changed(repo, "--commit=HEAD") == ["a.py"]
    assert changed(repo, f"--base={EMPTY_TREE}", "--head=HEAD") == ["a.py"]


def test_an_empty_change_is_skipped_without_asking_a_model(review, shop):
    shop.git("switch", "-q", "main")
    run, requests = review([])
    assert (run.exit_code, run.json["outcome"], run.json["score"]) == (0, "skipped", None)
    assert (run.json["verdict"], requests) == ("incomplete", [])


@pytest.mark.parametrize(
    ("flags", "code", "message"),
    [
        (["--head=nowhere"], 1, "nowhere"),
        (["--base=--output=x"], 1, "not the name"),
        (["--head=HEAD", "--staged"], 2, "only one"),
        (["7", "--base=main"], 2, "only one"),
        (["main..feature"], 2, "--base A --head B"),
        (["7"], 2, "has no remote"),
        (["--provider=clod"], 2, "no provider"),
        (["--lens=security"], 2, "--lens takes a model"),
    ],
)
def test_a_bad_request_gets_one_message(revgraph, shop, flags, code, message):
    run = revgraph("review", *flags, cwd=shop.path)
    assert (run.exit_code, run.stdout) == (code, "")
    assert message in run.stderr


def test_graph_only_says_so_and_is_never_clean(revgraph, shop):
    run = revgraph("review", "--title=Simplify the rate", "--fail-on=P2", cwd=shop.path)
    assert run.exit_code == 0
    for text in ("Simplify the rate", "Graph-only", "--provider", "shop/cart.py:5"):
        assert text in run.stdout
    assert "clean" not in run.stdout.lower()


def test_a_graph_only_review_that_misses_an_edit_does_not_pass(revgraph, shop):
    review = revgraph("review", "--provider=none", "--format=json", cwd=shop.path).stdout
    short = replace(msgspec.json.decode(review, type=Review), problems=["a.py is left out."])
    assert (short.exit_code(None), headline(short)) == (1, "Graph-only review")


def test_graph_only_finds_a_renamed_function_that_is_still_used(revgraph, shop):
    shop.commit({"shop/tax.py": TAX.replace("def rate", "def tax_rate")})
    run = revgraph("review", "--provider=none", "--fail-on=P1", "--format=json", cwd=shop.path)
    review = msgspec.json.decode(run.stdout, type=Review)
    assert (run.exit_code, review.outcome, review.verdict) == (3, "graph-only", "blocking")
    (finding,) = review.findings
    assert (finding.origin, finding.severity, review.score) == ("graph", "P1", None)
    assert "shop/cart.py" in {each.path for each in finding.evidence}


def test_graph_only_loads_no_model_library_and_leaves_the_clone_alone(tmp_path):
    repo = make_repo(tmp_path / "shop", SHOP)
    repo.write({"shop/tax.py": TAX + "\nLIMIT = 1\n"})
    before = {path: path.stat().st_mtime_ns for path in repo.path.rglob("*")}
    script = (
        "import sys; from revgraph.cli.main import root; root(['review'], standalone_mode=False);"
        "sys.exit(' '.join({'httpx', 'pydantic'} & set(sys.modules)) or 0)"
    )
    done = subprocess.run(
        [sys.executable, "-c", script], cwd=repo.path, capture_output=True, text=True, timeout=60
    )
    assert done.returncode == 0, done.stderr
    assert "Graph-only" in done.stdout
    assert {path: path.stat().st_mtime_ns for path in repo.path.rglob("*")} == before


def test_the_base_is_named_and_so_is_each_file_that_is_left_out(revgraph, review, shop):
    revgraph("map", cwd=shop.path)
    revgraph("map", "--output=index.html", cwd=shop.path)
    shop.write({".env~": "UNSENT\n", "prod.json": "UNSENT\n"})
    run, requests = review(diligent, output="text")
    base = f"main at {shop.git('rev-parse', 'main')[:10]} → "
    assert "Clean" in run.stdout and ".html" not in run.stdout
    assert ".env~, prod.json" in " ".join(run.stdout.split()) and base in run.stdout
    assert not any("UNSENT" in request.text for request in requests)
    assert base in revgraph("impact", cwd=shop.path).stdout
    assert base in revgraph("impact", "--format=tests", cwd=shop.path).stderr


def test_untracked_work_that_is_not_sent_keeps_a_models_review_from_being_clean(
    revgraph, review, shop
):
    shop.write({"deploy/web.yaml": "image: CANARY\n", "secrets/db.py": "URL = 'CANARY'\n"})
    run, requests = review(diligent)
    assert not any("CANARY" in request.text for request in requests)
    [problem] = run.json["problems"]
    assert (run.json["outcome"], "untracked: deploy/web.yaml. Run" in problem) == ("partial", True)
    assert revgraph("review", "--provider=none", cwd=shop.path).exit_code == 0
