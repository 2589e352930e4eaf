"""What counts, what is only listed, and which suggestions stand."""

import pytest
from markdown_it import MarkdownIt

from revgraph.review.findings import Suggestion
from revgraph.review.model_review.suggestions import apply_suggestion
from support.github_fake import FakeGitHub
from support.model_server import answer, call
from support.reviews import BROKEN_TAX, READ, SHOP, cite, claim, diligent, report, ruling, rulings

OLD, NEW = "    return percent", "    return percent / 100"
UNCHANGED = {"line": 9, "quote": "percent = table[country]"}


def titles(run, key):
    return [each["title"] for each in run.json[key]]


def test_the_confidence_cut(review):
    rated = {"tests": 95, "security": 65, "docs": 50, "performance": 20}
    claims = [claim(category=name, title=name, confidence=n) for name, n in rated.items()]
    claims.append(claim(title="grave", severity="P0", confidence=10))
    run, _ = review([READ, report(*claims)], "--no-verify", "--trail")
    assert [(f["title"], f["close_to_cut"]) for f in run.json["findings"]] == [
        ("tests", False),
        ("security", True),
    ]
    assert (titles(run, "worth_checking"), run.json["score"]) == (["grave", "docs"], 2)
    assert run.json["dropped"] == {"under the cut": 1}
    assert run.json["trail"]["dropped"][0]["finding"]["title"] == "performance"


def test_categories_are_pinned_or_off(review, govern):
    govern({".revgraph/config.yml": "review:\n  categories: {correctness: P2, docs: off}\n"})
    script = [READ, report(claim(), claim(category="docs")), rulings(ruling(severity="P0"))]
    run, requests = review(script)
    assert (run.json["verdict"], run.json["dropped"]) == ("comments", {"category off": 1})
    assert "Finding 2" not in requests[2].prompt


def test_debt_is_outside_the_score_but_a_new_line_is_never_debt(review):
    claims = [claim(title="old", **UNCHANGED), claim(title="new")]
    verdicts = [ruling(number, scope="repository") for number in (1, 2)]
    run, _ = review([READ, report(*claims), rulings(*verdicts)])
    assert (titles(run, "debt"), titles(run, "findings"), run.json["score"]) == (
        ["old"],
        ["new"],
        3,
    )


def test_improvements_are_few_and_never_block(review):
    claims = [claim(category=name, severity="P0") for name in ("docs", "tests", "improvement")]

    def model(request):
        return diligent(request, *claims * ("improvements" in str(request.body)))

    run, _ = review(model, "--lens=improvements", "--no-verify", "--fail-on=P2")
    # Without a lens that looks for defects, nothing could be called clean.
    assert [each["lenses"] for each in run.json["plan"]["passes"]] == [
        ["general"],
        ["improvements"],
    ]
    assert (run.exit_code, run.json["verdict"], len(run.json["improvements"])) == (0, "clean", 2)


def test_the_verifier_can_join_two_claims(review):
    claims = [claim(title="cause", **UNCHANGED), claim(title="effect")]
    run, _ = review([READ, report(*claims), rulings(ruling(), ruling(2, same_as=1))])
    assert (titles(run, "findings"), run.json["dropped"]) == (["cause"], {"duplicate": 1})


def test_claims_of_the_description_need_evidence(review, tmp_path, monkeypatch):
    def said(text, verdict, *evidence):
        return {"text": text, "reason": "See it.", "verdict": verdict, "evidence": list(evidence)}

    claims = [
        said("It is faster", "confirmed", cite(quote="cache()")),
        said("Callers are fine", "unverified"),
        said("callers are fine.", "contradicted", cite()),
    ]
    script = [READ, answer(report().answer | {"claims": claims})]
    with FakeGitHub(tmp_path / "github", monkeypatch) as hub:
        hub.add("acme/shop", SHOP)
        hub.open_pull("acme/shop", {"shop/tax.py": BROKEN_TAX}, body="Faster. Callers are fine.")
        run, _ = review(script, "acme/shop#1")
    assert [(each["verdict"], len(each["evidence"])) for each in run.json["claims"]] == [
        ("contradicted", 1),
        ("unverified", 0),
    ]
    run, _ = review(script, "--title=Speed up")
    assert [each["verdict"] for each in run.json["claims"]] == ["contradicted"]


@pytest.mark.parametrize(
    ("look", "kept"), [(READ, True), (call("grep", pattern=r"\* rate"), False)], ids=["read", "hit"]
)
def test_a_copy_needs_its_original_read(review, bare_diff, look, kept):
    run, _ = review([look, report(claim(category="duplication")), report()], "--no-verify")
    assert run.json["dropped"] == ({} if kept else {"original unread": 1})


@pytest.mark.parametrize(
    ("tools", "other", "state"),
    [
        ("files", "shop/tax.py", "read"),
        ("files", "shop/__init__.py", "diff"),
        ("files", "", "diff"),
        ("graph", "", "read"),
    ],
)
def test_a_long_new_file_is_covered_once_it_is_compared(review, shop, tools, other, state):
    shop.commit({"shop/vat.py": "".join(f"x{n} = {n}\n" for n in range(50))})
    files = [{"path": "shop/vat.py", "status": "read", "compared_with": other}]
    done = answer(findings=[], files=files, summary="")
    run, requests = review([READ, done, done], "--commit=HEAD", f"--tools={tools}")
    assert run.json["coverage"]["files"][0]["state"] == state
    assert ("look for existing code" in requests[-1].prompt) == (state == "diff")


def test_a_suggestion_that_holds_is_kept_and_leaves_the_clone_alone(review, shop):
    script = [READ, report(claim(old_lines=OLD + "\n", new_lines=NEW)), rulings(ruling())]
    run, requests = review(script)
    expected = {"start": 10, "end": 10, "old": [OLD], "new": [NEW]}
    assert run.json["findings"][0]["suggestion"] == expected
    assert f"| {NEW}" in requests[2].prompt
    assert not shop.git("status", "--porcelain")


@pytest.mark.parametrize(
    ("old", "new", "right", "why"),
    [
        (OLD.strip(), NEW, True, "exactly"),
        ("    if not country:", NEW, True, "exactly"),
        (OLD, OLD, True, "changes nothing"),
        (OLD, NEW + " # \u202e", True, "hidden"),
        (OLD, "    return (percent", True, "not parse"),
        (OLD, "      " + NEW, True, "not parse"),
        (OLD, NEW, False, "verification"),
    ],
)
def test_any_other_suggestion_stays_prose(review, old, new, right, why):
    verdict = rulings(ruling(replacement_is_right=right))
    run, _ = review([READ, report(claim(old_lines=old, new_lines=new)), verdict])
    (finding,) = run.json["findings"]
    assert (finding["suggestion"], finding["fix"]) == (None, "Divide by 100.")
    assert why in finding["suggestion_refused"]


def test_a_suggestion_can_put_a_removed_line_back(review, shop):
    gone, kept = "    country = country.upper()", '    if country == "XX":'
    shop.commit({"shop/tax.py": BROKEN_TAX.replace(f"{gone}\n", "")})
    lost = claim(side="old", line=5, quote=gone, old_lines=kept, new_lines=f"{gone}\n{kept}")
    run, _ = review([READ, report(lost)], "--no-verify", "--commit=HEAD")
    expected = {"start": 5, "end": 5, "old": [kept], "new": [gone, kept]}
    assert run.json["findings"][0]["suggestion"] == expected


def test_a_suggestion_that_breaks_a_caller_stays_prose(review, shop):
    line = "def rate(country, year=0):"
    shop.commit({"shop/tax.py": BROKEN_TAX.replace("def rate(country):", line)})
    renaming = claim(line=1, quote=line, old_lines=line, new_lines="def percent(country):")
    run, _ = review([READ, report(renaming)], "--no-verify")
    assert "the graph shows a fault" in run.json["findings"][0]["suggestion_refused"]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (b"\xe9\r\nb\r\nc\r\n", b"\xe9\r\nx\r\ny\r\nc\r\n"),
        (b"a\r\nb", b"a\r\nx\r\ny"),
        (b"a\nb\n", b"a\nx\ny\n"),
    ],
)
def test_applying_keeps_the_files_bytes_and_line_ends(before, after):
    assert apply_suggestion(before, Suggestion(2, 2, ["b"], ["x", "y"])) == after


def full_answer():
    claims = [
        claim(old_lines=OLD, new_lines=NEW, why="See [this](x) and {0}."),
        claim(title="Doubtful", category="docs", confidence=45),
        claim(title="Ancient", scope="repository", **UNCHANGED),
        claim(title="Removed", side="old", quote="return percent / 100", severity="P2"),
    ]
    files = [{"path": "shop/tax.py", "status": "read", "change": "Drops `a | b` | more"}]
    return answer(findings=claims, files=files, summary="Changes the rate.")


@pytest.mark.parametrize("output", ["text", "markdown"])
def test_a_report_shows_each_list(review, output):
    script = [READ, full_answer()]
    run, requests = review(script, "--no-verify", "--trail", "--language=Deutsch", output=output)
    for text in (
        "Worth checking",
        "Doubtful",
        "Repository debt",
        "Ancient",
        NEW,
        "size xs",
        "Drops",
    ):
        assert text in run.stdout
    assert 'read_file {"path": "shop/cart.py"}' in run.stdout
    assert "in this language: Deutsch" in requests[0].prompt
    if output == "markdown":
        page = MarkdownIt().enable("table").render(run.stdout)
        assert "<td>Drops <code>a | b</code> | more</td>" in page


def test_sarif(review):
    run, _ = review([READ, full_answer()], "--no-verify", output="sarif")
    (sarif,) = run.json["runs"]
    first, removed = sarif["results"]
    assert (first["ruleId"], first["level"], removed["level"]) == (
        "correctness",
        "error",
        "warning",
    )
    assert "[this] (x) and {{0}}" in first["message"]["text"]
    places = [each["locations"][0]["physicalLocation"] for each in (first, removed)]
    assert [(each["artifactLocation"]["uri"], each["region"]["startLine"]) for each in places] == [
        ("shop/tax.py", 10),
        ("shop/tax.py", 10),
    ]
    assert first["fixes"][0]["artifactChanges"][0]["replacements"] == [
        {"deletedRegion": {"startLine": 10, "endLine": 10}, "insertedContent": {"text": NEW}}
    ]
    assert sarif["columnKind"] and sarif["invocations"][0]["executionSuccessful"]
    failed, _ = review([], output="sarif")
    assert not failed.json["runs"][0]["invocations"][0]["executionSuccessful"]


def test_sarif_of_a_review_that_fell_short_keeps_its_findings(review, shop):
    shop.git("rm", "-f", "shop/tax.py")
    run, _ = review([], output="sarif")
    (sarif,) = run.json["runs"]
    *found, last = sarif["results"]
    assert found and last["ruleId"] == "incomplete-review"
    assert (run.exit_code, sarif["invocations"][0]["executionSuccessful"]) == (1, True)


def test_sarif_shows_a_deleted_file_at_a_use_of_it(revgraph, shop):
    shop.git("rm", "shop/tax.py")
    (result,) = revgraph("review", "--format=sarif", cwd=shop.path).json["runs"][0]["results"]
    assert result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] == "shop/cart.py"


def test_the_verifier_sees_the_cited_code_and_can_correct_or_wave_off_a_claim(review):
    claims = [claim(title="slight", **UNCHANGED), claim()]
    shown = [cite(line=6, quote="return net + tax")]
    verdicts = [
        ruling(1, "trivial", severity="P2", evidence=shown),
        ruling(2, better_fix="Return a fraction."),
    ]
    run, requests = review([READ, report(*claims), rulings(*verdicts)])
    assert [finding["fix"] for finding in run.json["findings"]] == ["Return a fraction."]
    assert run.json["dropped"] == {"trivial": 1}
    assert "Fix: Divide by 100." in requests[2].prompt
