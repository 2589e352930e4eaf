"""Which lenses and models a change gets, and what comes of several of them."""

import json
import threading
import time

import pytest

from revgraph.cli.prompts import provider_offer
from support.model_server import Fail, ModelServer, answer
from support.reviews import READ, claim, diligent, report

CODE = "".join(f"x{number} = {number}\n" for number in range(450))


@pytest.fixture
def team(revgraph, shop, own):
    """Reviews with the endpoints `one` and `two`, which the user's config names."""

    def run(script, *flags, concurrency=4, **settings):
        with ModelServer(script) as server:
            endpoint = {"provider": "openai", "base_url": server.url, "concurrency": concurrency}
            config = {"endpoints": {"one": endpoint, "two": endpoint}, "model": "one/usual"}
            own({"config.yml": json.dumps(config | settings)})
            result = revgraph("review", "--format=json", *flags, cwd=shop.path)
        return result.json, server.requests

    return run


def model(request):
    return request.body["model"]


def passes(result):
    return [(each["lenses"], each["model"]) for each in result["plan"]["passes"]]


def test_the_default_is_one_pass(team):
    result, _ = team(diligent, models={"strong": "two/big"})
    assert passes(result) == [(["general"], "one/usual")]
    assert (result["plan"]["size"], result["plan"]["reasons"]) == ("xs", [])


def test_a_risky_path_adds_a_lens_and_raises_the_tier_unless_a_model_is_named(team, shop):
    shop.commit({"Auth/session.py": "ok = True\n", "authors.py": "x = 1\n"})
    found = claim(category="security")
    result, _ = team(lambda r: diligent(r, found), models={"strong": "two/big"})
    assert passes(result) == [(["general", "security"], "two/big")]
    assert result["plan"]["reasons"] == [
        "Risk `auth` covers Auth/session.py, which adds security and raises the tier to `strong`."
    ]
    assert result["findings"][0]["lens"] == "security"
    result, _ = team(diligent, "--model=one/mine", models={"strong": "two/big"})
    assert passes(result) == [(["general", "security"], "one/mine")]


def test_fan_in_adds_side_effects(team, govern):
    govern({"shop/many.py": "from shop.tax import rate\n" + "rate('de')\n" * 25})
    result, _ = team(diligent)
    assert passes(result)[0][0] == ["general", "side-effects"]
    assert "26 uses" in result["plan"]["reasons"][0]


@pytest.mark.parametrize(
    ("path", "code", "added"),
    [
        ("auth/store.go", "var guard sync.Mutex", ["concurrency"]),
        ("api/cache.py", "with self._lock: pass", ["concurrency"]),
        ("api/views.py", "log(request.accessToken)", ["security"]),
        ("api/parser.py", "token = scroll.lock  # A lexer.\n# No password here.", []),
        ("tests/test_api.py", "password = 1", []),
        ("migrations/one.py", "password = 1", ["side-effects", "security"]),
    ],
)
def test_lenses_follow_what_the_code_does(team, shop, path, code, added):
    shop.commit({path: f"{code}\n"})
    result, _ = team(diligent)
    assert passes(result)[0][0] == ["general", *added]


def test_a_huge_change_downshifts_and_says_so(team, shop):
    shop.commit({"table.txt": CODE})
    options = {"huge": 400, "lenses": ["general", "tests"], "brief": True}
    result, _ = team(diligent, review=options, models={"cheap": "two/small"})
    assert passes(result) == [(["general"], "two/small")]
    assert "is reduced" in result["plan"]["reasons"][0]
    assert (result["outcome"], result["coverage"]["files_read"]) == ("complete", 2)


@pytest.mark.parametrize("huge", [1, 8000])
@pytest.mark.parametrize("head", ["paths: [db/]", "blocking: false"])
def test_some_lens_looks_for_defects_in_every_file(team, own, head, huge):
    own({"lenses/narrow.md": f"---\n{head}\n---\nLook."})
    result, _ = team(diligent, "--lens=narrow", review={"huge": huge})
    assert (passes(result)[0][0], result["coverage"]["level"]) == (["general"], "full")


def test_only_the_leading_lens_must_open_the_callers(team):
    def script(request):
        return diligent(request) if "### general" in request.prompt else report()

    result, requests = team(script, "--lens=docs,general")
    assert (result["verdict"], len(requests)) == ("clean", 3)


def test_another_lens_does_not_stand_in_for_the_leading_one(team):
    def script(request):
        if request.results and "### docs" not in request.prompt:
            return report(status="skipped")
        return diligent(request)

    result, _ = team(script, "--lens=docs,general")
    assert result["problems"] == ["Not reviewed, or not in full: shop/tax.py."]


def test_a_cheap_model_writes_the_brief_and_chooses_lenses(team):
    def script(request):
        if model(request) == "small":
            return answer(brief="THE-BRIEF", lenses=["docs", "made-up"])
        return diligent(request)

    options = {"brief": True, "choose_lenses": True, "lens_models": {"docs": "two/writer"}}
    result, requests = team(script, review=options, models={"cheap": "two/small"})
    assert passes(result) == [(["general"], "one/usual"), (["docs"], "two/writer")]
    assert all("THE-BRIEF" in request.prompt for request in requests[1:])
    assert result["usage"]["passes"][0]["name"] == "survey"


def test_a_failed_survey_costs_only_a_note(team):
    result, _ = team([Fail(400), Fail(400), READ, report()], review={"brief": True})
    assert (result["outcome"], "without a survey" in result["notes"][0]) == ("complete", True)


def test_findings_of_several_models_are_merged_and_ranked_by_agreement(team):
    lone = claim(line=5, quote="country.upper()", title="Case is lost", confidence=99)
    told = {
        "a": [claim(), lone],
        "b": [claim(line=9, quote="percent = table[country]", title="rate returns percentage")],
        "c": [claim(line=3, quote="if not country:", title="Grave", severity="P0")],
    }
    flags = ["--model=one/a", "--model=two/b", "--model=two/c"]
    result, _ = team(lambda r: diligent(r, *told[model(r)]), *flags, "--no-verify")
    assert [(f["severity"], len(f["models"])) for f in result["findings"]] == [("P0", 1), ("P1", 2)]
    assert [each["title"] for each in result["worth_checking"]] == ["Case is lost"]
    assert result["dropped"] == {"duplicate": 1}


def test_another_provider_verifies(team):
    result, requests = team(lambda r: diligent(r, claim()), "--verifier=two/judge")
    assert [model(request) for request in requests] == ["usual", "usual", "judge"]
    assert result["findings"][0]["confirmation"]


def test_one_failed_model_makes_the_review_partial(team):
    def script(request):
        return Fail(401) if model(request) == "a" else diligent(request, claim())

    result, _ = team(script, review={"models": ["one/a", "two/b"]})
    assert (result["outcome"], len(result["problems"])) == ("partial", 1)
    assert result["findings"][0]["confirmation"]


def test_after_a_failover_only_what_the_second_model_read_counts(team, bare_diff):
    script = [READ, Fail(401), report(), report()]
    result, _ = team(script, model="either", models={"either": ["one/a", "two/b"]})
    assert [each["model"].split("/")[0] for each in result["usage"]["passes"]] == ["two", "two"]
    assert (result["outcome"], result["coverage"]["files_read"]) == ("partial", 0)


@pytest.mark.parametrize("concurrency", [1, 3])
def test_passes_run_side_by_side_up_to_the_concurrency_limit(team, concurrency):
    together, running, most = threading.Barrier(concurrency, timeout=30), [], []

    def script(request):
        running.append(request)
        together.wait()
        time.sleep(0.02)
        most.append(len(running))
        running.remove(request)
        return diligent(request)

    result, _ = team(script, "--lens=general,tests,docs", concurrency=concurrency)
    assert (result["outcome"], max(most)) == ("complete", concurrency)


@pytest.mark.parametrize(
    ("tools", "offered"),
    [("graph", (True, True)), ("files", (True, False)), ("none", (False, False))],
)
def test_without_the_graph_the_model_gets_none_of_it(review, tools, offered):
    run, requests = review(diligent if offered[0] else [report()], f"--tools={tools}")
    first = requests[0]
    assert ("read_file" in first.tools, "callers" in first.tools) == offered
    assert ("tool calls" in first.system, "`unconfirmed`" in first.system) == offered
    assert ("shop/cart.py" in first.prompt) == offered[1]
    assert run.json["outcome"] == "complete"


def test_a_first_review_offers_a_provider_and_remembers_it(revgraph, shop, monkeypatch):
    monkeypatch.setattr(provider_offer, "_attended", lambda: True)
    monkeypatch.setattr("click.prompt", lambda *_, **__: 1)
    with ModelServer(diligent) as server:
        monkeypatch.setenv("OLLAMA_HOST", server.root)
        first, second = (revgraph("review", "--format=json", cwd=shop.path) for _ in range(2))
    assert ("ollama/scripted" in first.stderr, "No model is set" in second.stderr) == (True, False)
    assert first.json["outcome"] == second.json["outcome"] == "complete"
