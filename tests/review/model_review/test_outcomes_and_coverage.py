"""A scripted model reviews a real repository; code decides what comes of its answers."""

import re
import signal
import subprocess
import sys
import threading

import pytest

from support.model_server import Fail, ModelServer, Say, call
from support.reviews import BROKEN_TAX, CART, READ, cite, claim, report, ruling, rulings

pytestmark = pytest.mark.usefixtures("bare_diff")


def result_of(run):
    return run.exit_code, run.json["outcome"], run.json["verdict"], run.json["score"]


def test_a_confirmed_finding_with_its_evidence_coverage_and_tokens(review):
    run, requests = review([READ, report(claim()), rulings(ruling(severity="P0"))])
    assert result_of(run) == (0, "complete", "blocking", 1)
    (finding,) = run.json["findings"]
    expected = {"path": "shop/tax.py", "line": 10, "side": "new", "severity": "P0"}
    expected |= {"lens": "general", "category": "correctness", "rule": None, "origin": "model"}
    assert finding.items() >= expected.items()
    assert [(e["repo"], e["path"], e["line"]) for e in finding["evidence"]] == [
        ("shop", "shop/cart.py", 5)
    ]
    coverage = run.json["coverage"]
    assert (coverage["level"], coverage["files_read"], coverage["callers_read"]) == ("full", 1, 1)
    usage = run.json["usage"]
    assert [(p["name"], p["tool_calls"]) for p in usage["passes"]] == [("review", 2), ("verify", 0)]
    assert usage["input"] == sum(each["input"] for each in usage["passes"]) > 0
    assert "+10|     return percent" in requests[0].prompt
    assert "shop/cart.py:5 uses rate" in requests[0].prompt
    assert "P1" not in requests[2].prompt
    assert not requests[2].results


def test_a_model_that_read_and_found_nothing_is_clean(review):
    run, requests = review([READ, report()], "--fail-on=P2")
    assert result_of(run) == (0, "complete", "clean", 5)
    assert len(requests) == 2


@pytest.mark.parametrize(("level", "code"), [("P0", 0), ("p1", 3), ("P2", 3)])
def test_fail_on(review, level, code):
    run, _ = review([READ, report(claim())], "--no-verify", f"--fail-on={level}")
    assert run.exit_code == code


@pytest.mark.parametrize(
    "step",
    [Fail(401), Say(""), Say("Looks good to me!"), Say("{", stop="length"), call("grep", x=1)],
    ids=["bad key", "empty", "prose", "cut off", "loop"],
)
def test_a_model_that_never_answers_fails(review, monkeypatch, step):
    monkeypatch.setenv("REVGRAPH_PASS_BUDGET_STEPS", "3")
    run, _ = review(lambda _: step)
    assert result_of(run) == (1, "failed", "incomplete", None)
    assert run.json["problems"]
    assert run.json["coverage"]["files"][0]["state"] == "unreviewed"


def test_an_unreachable_provider_fails_and_is_not_graph_only(revgraph, shop):
    run = revgraph("review", "--provider=ollama", "--model=x", "--format=json", cwd=shop.path)
    assert result_of(run) == (1, "failed", "incomplete", None)


@pytest.mark.parametrize(
    ("script", "problem"),
    [
        ([READ, report(files=()), report(files=())], "Not reviewed"),
        ([READ, report(files=["other.py"]), report(files=["other.py"])], "Not reviewed"),
        ([READ, report(status="skipped"), report(status="skipped")], "Not reviewed"),
        ([report(), report()], "too little beyond the diff of shop/tax.py"),
        ([call("read_file", path="shop/tax.py"), report(), report()], "caller: shop/cart.py:5"),
        ([call("read_file", path="shop/cart.py"), report(), report()], "too little"),
        ([report(), Fail(400)], "continuation"),
        ([READ, report(claim(quote="return eval(x)")), report()], "did not back"),
    ],
    ids=[
        *("no account", "wrong account", "skipped", "lazy", "no caller", "no definition"),
        *("continuation fails", "unusable"),
    ],
)
def test_no_findings_is_not_clean_when(review, script, problem):
    run, _ = review(script)
    assert result_of(run)[:3] == (1, "partial", "incomplete")
    assert problem in " ".join(run.json["problems"])


def test_running_out_of_steps_keeps_the_findings_and_is_partial(review, monkeypatch):
    monkeypatch.setenv("REVGRAPH_PASS_BUDGET_STEPS", "1")
    run, _ = review([READ, report(claim())], "--no-verify", "--fail-on=P1")
    assert result_of(run) == (1, "partial", "blocking", 3)
    assert "steps" in run.json["problems"][0]


@pytest.mark.parametrize(
    "step",
    [
        Fail(400),
        rulings(),
        rulings(ruling(7, "rejected")),
        rulings(ruling(verdict="rejected", evidence=[])),
        rulings(ruling(verdict="rejected", evidence=[cite(line=6, quote="return net + tax")])),
    ],
    ids=["error", "silent", "another claim", "no citation", "read only by the first pass"],
)
def test_a_finding_outlives_a_verifier_that_gives_no_usable_ruling(review, step):
    run, _ = review([READ, report(claim()), step])
    assert result_of(run) == (1, "partial", "blocking", 3)
    assert run.json["findings"][0]["confirmation"] is None


def test_a_rejection_that_cites_what_the_verifier_read_removes_the_finding(review):
    rejection = ruling(verdict="rejected", evidence=[cite(line=6, quote="return net + tax")])
    run, _ = review([READ, report(claim()), READ, rulings(rejection)])
    assert result_of(run) == (0, "complete", "clean", 5)
    assert run.json["dropped"] == {"rejected": 1}


def test_low_coverage_brings_one_continuation_that_names_what_is_left(review):
    run, requests = review([report(), READ, report(claim()), rulings(ruling())])
    assert "read shop/tax.py:1-6" in requests[1].prompt
    assert "around shop/cart.py:5" in requests[1].prompt
    assert requests[1].system == requests[0].system
    assert [p["name"] for p in run.json["usage"]["passes"]] == ["review", "continuation", "verify"]
    assert result_of(run) == (0, "complete", "blocking", 3)
    assert run.json["coverage"]["level"] == "full"


def test_one_unopened_caller_among_opened_ones_is_asked_for_and_then_is_partial(review, govern):
    uses = "from shop.tax import rate\n" + "rate('de')\n" * 5
    govern({"shop/a.py": uses, "shop/z.py": uses.replace("de", "fr")})
    most = READ + call("read_file", path="shop/a.py")
    run, requests = review([most, report(), report()])
    listed = re.findall(r"(?m)^(\S+) uses rate", requests[0].prompt)
    assert listed == ["shop/cart.py:5", "shop/a.py:2", "shop/z.py:2"]
    assert re.findall(r"around (\S+),", requests[2].prompt) == ["shop/z.py:2"]
    assert result_of(run)[:3] == (1, "partial", "incomplete")


def test_files_that_need_no_reading_do_not_make_up_for_one_that_does(review, shop):
    shop.commit({f"{name}.md": "Text.\n" for name in "abcd"})
    account = report(files=["shop/tax.py", "a.md", "b.md", "c.md", "d.md"])
    run, _ = review([call("read_file", path="shop/cart.py"), account, report()])
    assert (run.json["outcome"], run.json["coverage"]["files_read"]) == ("partial", 4)


def test_a_line_too_long_to_be_shown_is_not_demanded(review, govern):
    govern({"shop/cart.py": CART.replace("    return", f"    logo = '{'x ' * 2000}'\n    return")})
    assert result_of(review([READ, report()])[0]) == (0, "complete", "clean", 5)


def test_neither_the_models_word_nor_a_search_hit_counts_as_reading(review):
    run, _ = review([call("grep", pattern=r"\* rate"), report(), report()])
    coverage = run.json["coverage"]
    assert (coverage["level"], coverage["files_read"], coverage["callers_read"]) == ("low", 0, 0)
    assert coverage["files"][0]["state"] == "diff"


@pytest.mark.parametrize(
    ("given", "side", "line"),
    [
        ({"line": 8}, "new", 10),
        ({"line": 400, "path": "b/shop/tax.py"}, "new", 10),
        ({"quote": "+10|     return  percent"}, "new", 10),
        ({"quote": "percent = table[country]\n    return percent"}, "new", 9),
        ({"quote": "return percent / 100"}, "old", 10),
    ],
)
def test_a_citation_that_is_a_little_off_is_moved(review, given, side, line):
    run, _ = review([READ, report(claim(**given))], "--no-verify")
    assert [(f["path"], f["side"], f["line"]) for f in run.json["findings"]] == [
        ("shop/tax.py", side, line)
    ]


def test_unfounded_findings_are_counted_and_never_shown(review, shop):
    own = [cite("shop/tax.py", 9, "percent = table[country]")]
    bad = [
        claim(title="UNFOUNDED file", path="shop/none.py", evidence=own),
        claim(title="UNFOUNDED path", path="../shop/tax.py", evidence=own),
        claim(title="UNFOUNDED code", quote="return percent * 2", evidence=own),
        claim(title="UNFOUNDED quote", quote="", evidence=own),
        claim(title="UNFOUNDED proof", evidence=[cite(quote="charge(card)")]),
        claim(title="UNFOUNDED unread", evidence=[cite(line=6, quote="return net + tax")]),
        claim(title="UNFOUNDED off", line=4, quote="raise ValueError", evidence=[]),
    ]
    good = claim(
        line=5, quote="country = country.upper()", evidence=[cite(quote="UNFOUNDED"), *own]
    )
    run, _ = review(
        [call("read_file", path="shop/tax.py"), report(*bad, good), report()], "--no-verify"
    )
    assert run.json["dropped"] == {"no such code": 5, "unread code": 1, "no evidence": 1}
    assert [(f["line"], f["in_diff"]) for f in run.json["findings"]] == [(5, False)]
    assert "UNFOUNDED" not in run.stdout


def test_the_continuation_may_mend_a_citation(review):
    wrong = claim(evidence=[cite(quote="vat = rate(country)")])
    run, requests = review([READ, report(wrong), READ, report(claim())], "--no-verify")
    assert "shop/cart.py:5 does not hold the quoted code" in requests[2].prompt
    assert (len(run.json["findings"]), run.json["dropped"]) == (1, {})


def test_two_faults_on_one_line_are_two_findings(review):
    claims = [claim(title="Wrong unit"), claim(title="A missing country raises KeyError")]
    run, _ = review([READ, report(*claims)], "--no-verify")
    assert len({each["id"] for each in run.json["findings"]}) == 2


def test_identity_survives_moving_and_rewording(review, shop):
    first, _ = review([READ, report(claim(), claim(category="security"))], "--no-verify")
    shop.commit({"shop/tax.py": "# Rates.\n\n" + BROKEN_TAX})
    again = [
        claim(line=12, title="Wrong unit", severity="P0"),
        claim(line=12, title="The unit is wrong"),
    ]
    second, _ = review([READ, report(*again)], "--no-verify")
    ids = {finding["category"]: finding["id"] for finding in first.json["findings"]}
    assert ids["correctness"] != ids["security"]
    assert [(f["id"], f["severity"]) for f in second.json["findings"]] == [
        (ids["correctness"], "P0")
    ]
    assert second.json["dropped"] == {"duplicate": 1}


def test_graph_findings_are_told_to_the_model_and_outlive_its_failure(review, shop):
    shop.commit({"shop/tax.py": "PERCENT = 19\n"})
    run, requests = review([Fail(401)])
    (finding,) = run.json["findings"]
    assert result_of(run) == (1, "failed", "blocking", None)
    assert finding["title"] in requests[0].prompt


def test_an_interrupt_does_not_wait_for_the_model(shop):
    asked = threading.Event()
    with ModelServer(lambda request: asked.set() or server.hang(request)) as server:
        main = "from revgraph.cli.start import main; main()"
        command = [sys.executable, "-c", main, "review", *server.flags()]
        with subprocess.Popen(command, cwd=shop.path, stdout=subprocess.PIPE) as child:
            try:
                assert asked.wait(30)
                child.send_signal(signal.SIGINT)
                assert (child.wait(30), child.communicate()[0]) == (130, b"")
            finally:
                child.kill()
