import json
import signal
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from revgraph.indexer.base.config import Config
from revgraph.review.evaluation.cases import Case, Defect, read_cases
from revgraph.review.evaluation.replay import replay
from revgraph.review.evaluation.scores import Share, evaluate
from support.model_server import Fail, ModelServer, answer, call
from support.repos import make_repo
from support.reviews import READ, TAX, claim, report

DEFECT = {"path": "shop/tax.py", "line": 10, "summary": "LABEL: a percentage", "needs": "repo"}


@pytest.fixture(autouse=True)
def unverified(monkeypatch):
    monkeypatch.setenv("REVGRAPH_REVIEW_VERIFY", "false")


@pytest.fixture
def case(shop):
    base, head = shop.git("rev-parse", "main", "feature").split()
    ends = {"repo": "shop", "base": base, "head": head}
    return {"id": "tax", **ends, "title": "Simplify rate", "defects": [DEFECT]}


@pytest.fixture
def write(tmp_path):
    def write(*cases):
        (file := tmp_path / "cases.jsonl").write_text("\n".join(map(json.dumps, cases)))
        return file

    return write


@pytest.fixture
def run(revgraph, tmp_path):
    def run(script, *flags, output="json"):
        with ModelServer(script) as server:
            file = tmp_path / "cases.jsonl"
            done = revgraph("eval", file, *server.flags(), f"--format={output}", *flags)
        return done, server.requests

    return run


def reviewer(*findings):
    return lambda request: report(*findings) if request.results else READ


def ruled(same):
    return answer(pairs=[{"pair": 1, "reason": "Compared.", "same": same}])


def test_levels_stand_side_by_side_and_a_second_run_asks_nothing(run, write, case, home):
    write(case, case | {"id": "fine", "defects": []})

    def script(request):
        return reviewer(*[claim()] * ("callers" in request.tools))(request)

    flags = ("--tools=graph", "--tools=files", "--jobs=2")
    done, _ = run(script, *flags)
    files, graph = done.json["columns"]
    assert (done.exit_code, graph["matched"]) == (0, "by place only")
    assert (files["recall"], graph["recall"]) == ({"count": 0, "of": 1}, {"count": 1, "of": 1})
    assert [share["of"] for share in graph["recall_by_needs"].values()] == [0, 0, 1]
    assert (files["findings_on_clean_cases"], graph["findings_on_clean_cases"]) == (0, 1)
    assert (files["left_clean"]["count"], graph["left_clean"]["count"]) == (1, 0)
    assert graph["median_input"] > 0
    assert not list(home.glob("data/*"))
    done, requests = run([], *flags, output="markdown")
    assert not requests
    assert "| Recall | 0/1 (0%) | 1/1 (100%) |" in done.stdout
    assert "| fine | clean | 1 unmatched |" in done.stdout


def test_the_reviewer_sees_nothing_from_after_the_head(revgraph, run, write, case, shop, home):
    later = {".revgraph/rules.md": "FUTURE", "AGENTS.md": "FUTURE", "shop/tax.py": TAX + "# FUTURE"}
    shop.commit(later | {".revgraph/config.yml": "review: {language: FUTURE}"}, "FUTURE fix")
    other = make_repo(shop.path.with_name("other"), {"a.py": "FUTURE = 1\n"})
    (home / "config").mkdir()
    (home / "config/config.yml").write_text(f"workspace: ['{shop.path}', '{other.path}']")
    assert revgraph("index", other.path).exit_code == 0
    write(case | {"fix": "FUTURE"})
    look = READ + call("git_log") + call("read_file", path="a.py", repo="other")
    done, requests = run([look, report()])
    assert done.json["columns"][0]["outcomes"] == {"complete": 1}
    sent = requests[-1].text
    assert "Simplify rate" in sent and "Add the first files" in sent
    assert "FUTURE" not in sent and "LABEL" not in sent


def test_judging_is_a_later_step_that_is_kept(revgraph, run, write, case):
    file = write(case, case | {"id": "far", "defects": [DEFECT | {"line": 4}]})
    run(reviewer(claim()))
    done, _ = run([answer(pairs=[])], "--report", "--judge=lazy")
    (column,) = done.json["columns"]
    assert (done.exit_code, column["matched"], column["unjudged"]) == (1, "by place only", ["tax"])
    for judge, same in (("kind", True), ("strict", False)):
        done, requests = run([ruled(same)], "--report", f"--judge={judge}")
        (column,) = done.json["columns"]
        assert len(requests) == 1 and "LABEL" in requests[0].prompt
        assert (column["recall"]["count"], column["unmatched_findings"]) == (same, 2 - same)
        assert column["recall_by_place"] == {"count": 1, "of": 2}
    done, requests = run([], "--report", "--judge=kind")
    assert (done.json["columns"][0]["recall"]["count"], requests) == (1, [])
    assert "by openai/strict" in revgraph("eval", file, "--report").stdout
    write(case | {"defects": [DEFECT | {"summary": "Mended label"}]})
    done, requests = run([ruled(True)], "--judge=strict")
    assert (done.json["columns"][0]["recall"]["count"], len(requests)) == (1, 1)


@pytest.mark.parametrize(
    ("label", "found"),
    [
        ({"line": 15}, 1),
        ({"line": 16}, 0),
        ({"path": ".\\shop\\tax.py"}, 1),
        ({"path": "shop/cart.py"}, 0),
        ({"line": 1, "evidence": [{"path": "shop/tax.py", "line": 5}]}, 1),
    ],
)
def test_a_match_is_within_five_lines(run, write, case, label, found):
    write(case | {"defects": [DEFECT | label]})
    assert run(reviewer(claim()))[0].json["columns"][0]["recall"]["count"] == found


def test_a_finding_on_a_removed_line_is_placed_in_the_head(run, write, case, shop):
    head = shop.commit({"shop/tax.py": "# note\n" * 20 + TAX.replace("percent / 100", "percent")})
    write(case | {"head": head, "defects": [DEFECT | {"line": 30}]})
    done, _ = run(reviewer(claim(side="old", quote="return percent / 100")))
    assert done.json["columns"][0]["recall"]["count"] == 1


def test_failures_count_against_the_reviewer_and_are_tried_again(run, write, case):
    write(case, case | {"id": "fine", "defects": []}, case | {"id": "gone", "head": "nowhere"})
    done, _ = run(lambda _: Fail(401))
    (column,) = done.json["columns"]
    assert (done.exit_code, column["outcomes"], column["median_input"]) == (1, {"failed": 3}, None)
    assert (column["recall"], column["left_clean"]) == (
        {"count": 0, "of": 2},
        {"count": 0, "of": 1},
    )
    done, _ = run(lambda _: report(files=()), "--only", "fine", "gone", output="text")
    assert done.exit_code == 1
    assert "fine   partial\ngone   failed, found 0/1\n" in done.stdout
    assert "no branch, tag or commit `nowhere`" in done.stdout
    assert run(reviewer(), "--only=fine")[1] == []
    assert run(reviewer(), "--only=fine", "--again")[0].exit_code == 0


def test_a_torn_line_costs_one_case_and_other_settings_are_not_reused(run, write, case):
    file = write(case, case | {"id": "second"})
    run(reviewer(claim()))
    results = file.with_name("cases.results.jsonl")
    results.write_bytes(kept := results.read_bytes()[:-200])
    assert len(run(reviewer(claim()))[1]) == 2
    assert results.read_bytes().startswith(kept)
    done, _ = run(reviewer(), "--model=other")
    assert [column["recall"]["count"] for column in done.json["columns"]] == [2, 0]
    before = file.read_bytes()
    done, _ = run([], f"--results={file}")
    assert "cases.jsonl:1: this is no result" in done.stderr and file.read_bytes() == before


def test_an_interrupted_run_keeps_what_was_done(run, write, case):
    file, waiting = write(case, case | {"id": "second"}), threading.Event()

    def hang(request):
        waiting.set()
        return server.hang(request)

    with ModelServer([READ, report(claim()), hang]) as server:
        command = [Path(sys.executable).with_name("revgraph"), "eval", file, *server.flags()]
        with subprocess.Popen(command, stderr=subprocess.DEVNULL) as child:
            assert waiting.wait(60)
            child.send_signal(signal.SIGTERM)
            assert child.wait(30) == 130
    (column,) = run([], "--report")[0].json["columns"]
    assert (column["outcomes"], column["not_run"]) == ({"complete": 1}, ["second"])


@pytest.mark.parametrize("folder", ["acme/store", "store.git", "elsewhere"])
def test_cases_run_from_bare_clones(run, write, case, shop, tmp_path, folder):
    clones = tmp_path / "clones"
    shop.clone(clones / folder, "--bare")
    write(case | {"repo": "acme/store"})
    if folder == "elsewhere":
        assert "no clone of acme/store" in run([], f"--clones={clones}")[0].stderr
        clones = f"acme/store={clones / folder}"
    done, _ = run(reviewer(claim()), f"--clones={clones}")
    assert done.json["columns"][0]["recall"] == {"count": 1, "of": 1}


def test_replay_needs_no_files(shop):
    case = Case("tax", str(shop.path), "main", "feature", [Defect("shop/tax.py", 10, "Percent")])
    with ModelServer(reviewer(claim())) as server:
        results = replay([case], Config.load().with_flags(server.settings()))
    assert evaluate([case], results).columns[0].recall == Share(1, 1)


PLAIN = {"id": "a", "repo": "acme/shop", "base": "v1", "head": "v2", "defects": [DEFECT]}


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (PLAIN, "line 1 has the id `a` too"),
        (PLAIN | {"titel": "x"}, "Did you mean `title`?"),
        ({"id": "b", "repo": "r", "base": "a", "head": "b"}, "required field `defects`"),
        (PLAIN | {"head": " "}, "empty in `head`"),
        (PLAIN | {"defects": [DEFECT | {"needs": "all"}]}, "`diff`, `file` or `repo`"),
        (PLAIN | {"defects": [DEFECT | {"line": 0}]}, ">= 1 in `defects[0].line`"),
        (PLAIN | {"defects": [DEFECT | {"evidense": []}]}, "Did you mean `evidence`?"),
        ([PLAIN], "one object on its own line"),
        (b'{"id": "b",', "not JSON"),
        (b'{"id": "b", "id": "c"}', "`id` is given twice"),
        (b'{"id": "caf\xe9"}', "Save the file as UTF-8"),
    ],
)
def test_a_bad_case_is_refused_by_its_line(revgraph, tmp_path, line, message):
    line = line if isinstance(line, bytes) else json.dumps(line).encode()
    (file := tmp_path / "cases.jsonl").write_bytes(json.dumps(PLAIN).encode() + b"\n\n" + line)
    done = revgraph("eval", file)
    assert done.exit_code == 1
    assert "cases.jsonl:3:" in done.stderr and message in done.stderr


def test_cases_read_the_same_however_they_were_saved(write):
    file = write(PLAIN, PLAIN | {"id": "b"})
    plain = read_cases(file)
    write(PLAIN | {"title": None}, PLAIN | {"id": "b", "defects": [DEFECT | {"needs": " Repo"}]})
    file.write_bytes(b"\xef\xbb\xbf" + file.read_bytes().replace(b"\n", b" \r\n\r\n"))
    assert read_cases(file) == plain
