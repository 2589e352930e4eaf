"""The review's tools, the continuation and the verifier: all that follows the first request."""

import json
import re

import pytest

from support.model_server import call
from support.reviews import READ, TAX, cite, claim, diligent, report, ruling, rulings

IN_CART = {"path": "shop/cart.py", "line": 5, "quote": "tax = net * rate(country)"}
IN_TAX = [cite("shop/tax.py", 10, "return percent")]


def test_five_short_tools_answer_what_the_full_set_does(review):
    asked = [
        (call("read_file", path="shop"), "cart.py"),
        (call("read_file", path="*art.py"), "shop/cart.py"),
        (call("read_file", symbol="total"), "6|     return net + tax"),
        (call("grep", pattern="percent", path="*.py"), "shop/tax.py:9"),
        (call("grep", pattern="percent", path="shop/{cart,tax}.py"), "shop/tax.py:9"),
        (call("read_file", path="shop/{cart,tax}.py"), "shop/cart.py"),
        (call("get_diff", path="shop/tax.py"), "+10| "),
        (call("get_diff", path="shop/cart.py", log=True), "1 commit to shop/cart.py"),
        (call("find_symbol", symbol="rat*"), "shop/tax.py:1"),
        (call("find_symbol", symbol="shop/cart.py"), "def total"),
        (call("find_symbol", symbol="total", relation="dependencies"), "shop/tax.py:1"),
        (call("find_symbol", symbol="rate", relation="tests"), "test"),
        (call("find_symbol", symbol="*", relation="routes"), "route"),
        (call("callers", symbol="rate"), "shop/cart.py:5"),
    ]
    run, requests = review(
        [sum((each for each, _ in asked), call("list_dir")), report()], "--trail"
    )
    assert not any(each["error"] for each in run.json["trail"]["exchanges"][0]["calls"])
    for (_, expected), result in zip(asked, requests[1].results[1:], strict=True):
        assert expected in result
    assert requests[0].tools == [
        "read_file",
        "grep",
        "get_diff",
        "find_symbol",
        "callers",
        "submit",
    ]
    assert len(json.dumps(requests[0].body["tools"])) + len(requests[0].system) < 9000


def test_a_continuation_holds_the_unread_lines_and_no_other_file(review, govern, shop, monkeypatch):
    body = "".join(f"    step_{n} = {n}\n" for n in range(40))
    govern({f"shop/{name}.py": f"def {name}():\n{body}" for name in "abcd"})
    changed = body.replace("= 20", "= -1")
    shop.commit({f"shop/{name}.py": f"def {name}():\n{changed}" for name in "abcd"})
    monkeypatch.setenv("REVGRAPH_REVIEW_SURROUNDINGS", "1000")  # twice this is enough for three
    done = report(files=[f"shop/{name}.py" for name in "abcd"])
    run, (first, second) = review([done, report(files=[])], "--commit=HEAD")
    assert re.findall(r"(?m)^=== (\S+)", second.prompt) == ["shop/d.py"]
    assert ("step_34 = 34" in second.prompt, "+22| " in second.prompt) == (True, True)
    assert (run.json["verdict"], second.system) == ("clean", first.system)


@pytest.mark.parametrize(
    ("path", "new", "verdict"),
    [
        ("tests/test_rate.py", "    return percent", "clean"),
        ("shop/vat.py", "    # percent *= 2\n    return percent / 100", "clean"),
        ("shop/vat.py", "    # return percent / 100", "incomplete"),
    ],
)
def test_only_reading_that_can_matter_is_required(
    review, govern, shop, bare_diff, path, new, verdict
):
    govern({path: TAX})
    shop.commit({path: TAX.replace("    return percent / 100", new)})
    run, _ = review([report(files=[path])] * 2, "--commit=HEAD")
    assert run.json["verdict"] == verdict


def test_the_verifier_gets_whole_definitions_in_order(review):
    _, requests = review(lambda request: diligent(request, claim()))
    rows = re.findall(r"(?m)^([ +-]\d+)\| ", requests[-1].prompt)
    assert " ".join(row.strip() for row in rows) == "1 2 3 4 5 6 7 8 9 -10 +10 4 5 6"


def test_a_true_defect_without_a_trigger_is_a_p2(review):
    run, _ = review([READ, report(claim()), rulings(ruling(verdict="latent"))])
    assert [each["severity"] for each in run.json["findings"]] == ["P2"]


def test_one_cause_is_one_finding_with_all_its_places(review):
    first = claim(line=1, quote="def rate(country):", title="first", also_at=[cite(quote="no()")])
    claims = [first, claim(title="second"), claim(title="third", evidence=IN_TAX, **IN_CART)]
    verdicts = [ruling(1, same_as=3), ruling(2, severity="P0"), ruling(3, same_as=2)]
    run, _ = review([READ, report(*claims), rulings(*verdicts)])
    (finding,) = run.json["findings"]
    places = {(at["path"], at["line"]) for at in (finding, *finding["also_at"])}
    assert places == {("shop/tax.py", 1), ("shop/tax.py", 10), ("shop/cart.py", 5)}
    assert (finding["severity"], run.json["dropped"]) == ("P0", {"duplicate": 2})


def test_a_merge_keeps_a_second_place_beside_the_first(review):
    beside = cite("shop/tax.py", 9, "percent = table[country]")
    claims = [claim(also_at=[beside]), claim(title="other")]
    run, _ = review([READ, report(*claims), rulings(ruling(1), ruling(2, same_as=1))])
    assert [at["line"] for at in run.json["findings"][0]["also_at"]] == [9]


@pytest.mark.parametrize(("other", "count"), [("shop/cart.py", 1), ("notes.txt", 2)])
def test_a_second_break_on_a_line_that_the_graph_reports_is_kept(review, shop, other, count):
    shop.commit({"notes.txt": "\n" * 4 + "tax = net * rate(country)\n"})
    shop.commit({"shop/tax.py": TAX.replace("rate(country)", "rate(country, year)")})
    at = {"line": 1, "quote": "def rate(country, year):", "evidence": [cite(other)]}
    script = [READ + call("read_file", path=other), report(claim(category="compatibility", **at))]
    run, _ = review(script, "--commit=HEAD", "--no-verify")
    assert len(run.json["findings"]) == count


def test_two_passes_that_cite_each_other_report_one_cause(review):
    def model(request):
        is_general = "### general" in request.prompt
        return diligent(request, claim() if is_general else claim(evidence=IN_TAX, **IN_CART))

    run, _ = review(model, "--lens=general,correctness", "--no-verify", output="text")
    assert run.stdout.count("rate returns a percentage") == 1
    assert "The same cause is also at shop/tax.py:10." in run.stdout


def test_a_fix_can_depend_on_another(review):
    edit = {"old_lines": "    return percent", "new_lines": "    return percent / 100"}
    claims = [claim(title="Cart first", evidence=IN_TAX, **IN_CART), claim(**edit)]
    script = [READ, report(*claims), rulings(ruling(1), ruling(2, depends_on=1))]
    run, _ = review(script, output="markdown")
    assert 'This fix depends on the fix of "Cart first".' in run.stdout
    assert "percent / 100" not in run.stdout
