"""A model or server that differs a little from ours is understood, or else not called clean."""

import json
import math

import pytest

from support.model_server import Fail, Say, answer, call
from support.reviews import READ, claim, report, ruling, rulings

FILES = [{"path": "shop/tax.py", "status": "read"}]
WHOLE = json.dumps({"findings": [claim()], "files": FILES, "summary": "Scales."}, indent=1)
SPARSE = {key: value for key, value in claim().items() if key not in ("side", "evidence")}


def bare(**message):
    """A reply with no usage, model, role, call id or reason to finish."""
    return Fail(200, {"choices": [{"message": message}], "extra": 1})


@pytest.mark.parametrize(
    "said",
    [
        Say(f"Here is my review.\n\n{WHOLE}"),
        Say(f"Done:\r\n```JSON\r\n{WHOLE}```\r\nAnything else?"),
        Say(f'I might say\n{{"findings": []}}\n</think>\n{WHOLE}'),
        bare(content=[{"type": "text", "text": WHOLE}]),
        bare(tool_calls=[{"function": {"name": "submit", "arguments": json.loads(WHOLE)}}]),
        answer(findings=json.dumps([claim()]), files=json.dumps(FILES), summary="", claims=None),
        report(claim(line="10", confidence="90%", severity="p1", side="HEAD", rule=None, cwe=1)),
        report(SPARSE | {"confidence": 0.9, "category": "Error_Handling"}),
    ],
)
def test_an_answer_with_one_reading_is_taken_at_once(review, said):
    run, _ = review([READ, said], "--no-verify")
    found = [(e["line"], e["severity"], e["confidence"]) for e in run.json["findings"]]
    assert (run.json["outcome"], found) == ("complete", [(10, "P1", 90)])


@pytest.mark.parametrize(
    "script",
    [
        [report(claim(severity="high")), report()],
        [report(claim()), rulings(ruling(confidence=1))],
        [report(claim()), rulings(ruling(confidence=9))],
        [report(claim()), rulings(ruling(confidence=0))],
        [answer(findings=None, files=FILES, summary="")] * 4,
        [Say(f"I refuse. An answer would be:\n{WHOLE}\n```json\n{{}}\n```")] * 4,
        [
            report(claim(quote="made up"), claim(title="Slow", category="improvement")),
            report(),
            rulings(ruling(severity="P2")),
        ],
    ],
)
def test_a_finding_lost_to_a_slip_leaves_no_clean_review(review, script):
    run, _ = review([READ, *script], "--fail-on=P1")
    assert run.json["verdict"] != "clean"
    assert run.exit_code in (1, 3)


def test_reading_again_what_was_sent_is_not_looking_around(review, bare_diff):
    token_effort = call("read_file", path="shop/tax.py", start_line=10)
    run, _ = review(lambda request: report() if request.results else token_effort)
    assert (run.exit_code, run.json["verdict"]) == (1, "incomplete")


def test_too_small_a_context_is_refused_before_anything_is_spent(review):
    run, requests = review([READ, report()], window=4096)
    assert (run.json["outcome"], requests) == ("failed", [])
    assert "4,096 tokens" in run.json["problems"][0]


def test_keys_under_the_users_own_names_are_redacted(
    review, shop, own, monkeypatch, refusing_address
):
    keys = {name: f"value-of-{name.lower()}" for name in ("GPU_PASS", "DOCS_PASS", "MY_TOKEN")}
    for name, value in keys.items():
        monkeypatch.setenv(name, value)
    own(
        {
            "config.yml": "endpoints:\n  gpu: {provider: openai, api_key_env: GPU_PASS}\n"
            "  mine: {provider: codex, env: ['MY_*']}\n"
            "mcp_servers:\n"
            f"  docs: {{url: '{refusing_address}', token_env: DOCS_PASS, tools: [a]}}\n"
        }
    )
    shop.commit({"notes.txt": "\n".join(keys.values())})
    run, _ = review([], "--trail")
    assert (run.stdout.count("+[REDACTED]"), "value-of-" in run.stdout) == (3, False)


def test_the_verifier_sees_both_halves_of_moved_code_and_no_line_twice(review, shop, govern):
    body = "def fee(net):\n    charge = net * 0.02\n    return max(charge, 1)\n"
    govern({"shop/old.py": f"{body}\n\ndef other():\n    pass\n"})
    shop.commit(
        {"shop/old.py": "def other():\n    pass\n", "shop/fee.py": body.replace("max", "min")}
    )
    moved = claim(path="shop/fee.py", line=3, quote="return min(charge, 1)", evidence=[])
    files = ["shop/tax.py", "shop/old.py", "shop/fee.py"]
    script = [READ, report(moved, claim(), files=files), rulings(ruling(1), ruling(2))]
    _, requests = review(script)
    prompt = requests[2].prompt
    assert "-3|     return max(charge, 1)" in prompt
    assert "@@ in fee, which this file no longer defines" in prompt
    assert prompt.count("percent = table[country]") == 1


def test_a_name_with_two_short_definitions_gives_both(review, govern):
    govern({"shop/post.py": "def total(parcels):\n    return len(parcels)\n"})
    _, requests = review([READ + call("read_file", symbol="total"), report()])
    assert all(e in requests[1].results[2] for e in ("2|     return len(", "6|     return net +"))


def nothing_but(**more):
    return answer(**{"findings": [], "files": FILES, "summary": "Fine."} | more)


@pytest.mark.parametrize(
    "first",
    [
        Say(calls=[("submit", WHOLE.replace('"why"', "why"))]),
        Say(calls=[("submit", WHOLE[:60])], stop="length"),
        Say(calls=[("submit", {})]),
        Say(calls=[("submit_review", WHOLE)]),
        Say(WHOLE[:-20]),
        Say(str([claim()])),
        Say("", stop="length"),
        Say(WHOLE[:-20], calls=[("submit", nothing_but().answer)]),
        Fail(500, "error parsing tool call: raw='{'"),
        Fail(400, {"error": {"code": "tool_use_failed", "failed_generation": WHOLE[:-9]}}),
        nothing_but(issues=[claim()]),
        nothing_but(issues=json.dumps([claim()])),
        nothing_but(bugs=["rate returns a percentage"]),
        nothing_but(bug={"where": "tax.py", "what": "rate returns a percentage"}),
        nothing_but(review={"findings": [claim()]}),
        nothing_but(files=[FILES[0] | {"findings": [claim()]}]),
        nothing_but(**claim()),
        nothing_but(findings=claim()),
        nothing_but(bug="off-by-one"),
        nothing_but(问题=["税率返回了百分比"]),
        nothing_but(files=[FILES[0] | {"issue": "rate returns a percentage"}]),
        nothing_but(files=["tax.py returns a percentage"]),
        nothing_but(findings="rate returns a percentage"),
        Say('[{"what": "rate returns a percentage"}]'),
        Say("findings:\n  - path: shop/tax.py\n    problem: a percentage"),
        Say("## Review\n\nNo issues in cart.py.\n\n- `rate` returns a percentage"),
        Say("税率返回了百分比"),
        call("report_bug", path="shop/tax.py", line=10, kind="off-by-one"),
        Say("- issue: a percentage\nfindings: []"),
        Say(calls=[("submit", '{"findings": [], "issues": ["a percen')], stop="length"),
        nothing_but(issues={"rate returns a percentage": 10}),
        call("add_comment", path="shop/tax.py", body="It returns a percentage."),
    ],
)
def test_a_finding_that_is_not_sent_again_leaves_the_review_partial(review, first):
    run, _ = review([READ, first, report()])
    assert (run.exit_code, run.json["outcome"], run.json["verdict"]) == (1, "partial", "incomplete")
    assert "could not be used" in run.json["problems"][0]


def test_one_of_two_findings_that_is_not_sent_again_is_missed(review):
    two = json.dumps({"findings": [claim(), claim(line=9)]})[:-5]
    run, _ = review([READ, Say(calls=[("submit", two)]), report(claim())], "--no-verify")
    assert (run.json["outcome"], len(run.json["findings"])) == ("partial", 1)


@pytest.mark.parametrize(
    ("script", "count"),
    [
        ([Say(calls=[("submit", WHOLE[:-9])]), report(claim())], 1),
        ([nothing_but(issues=[claim()]), report(claim())], 1),
        ([Say(calls=[("submit", WHOLE[:-1] + ', "findings": []}')])], 1),
        ([report(claim(tags=["wrong unit"], place={"from": 1}))], 1),
        ([Say(calls=[("submit", '{"findings": [], "files": [{"pa')], stop="length"), report()], 0),
        ([Say(calls=[("grep", '{"pat')], stop="length"), report()], 0),
        ([Fail(500, """error parsing tool call: raw='{"pattern": "\\d"}'"""), report()], 0),
        ([answer(review=nothing_but().answer), report()], 0),
        ([nothing_but(reasoning="All is well.", issues=[], bugs="None")], 0),
        ([nothing_but(files=["shop/tax.py"]), report()], 0),
        ([Say("Looks good. No issues found."), report()], 0),
        ([Say("Let me check shop/cart.py."), report()], 0),
        ([call("bash", command="ls -l"), report()], 0),
    ],
)
def test_a_slip_that_loses_nothing_leaves_the_review_complete(review, script, count):
    run, _ = review([READ, *script], "--no-verify")
    assert (run.json["outcome"], len(run.json["findings"])) == ("complete", count)


def test_a_ruling_that_is_not_sent_again_leaves_the_finding_standing(review):
    misplaced = answer(rulings=[], verdicts=[ruling(verdict="rejected")])
    run, _ = review([READ, report(claim()), misplaced, rulings()])
    assert (run.json["outcome"], run.json["verdict"]) == ("partial", "blocking")


def counted(usage):
    """A model that reads the shop and finds nothing, at a server that reports this usage."""
    turns = [READ.calls, [("submit", nothing_but().answer)]]
    messages = [
        {"tool_calls": [{"function": {"name": name, "arguments": value}} for name, value in calls]}
        for calls in turns
    ]
    return [Fail(200, {"choices": [{"message": each}], "usage": usage}) for each in messages]


@pytest.mark.parametrize("cached", [0, 1024])
def test_a_request_that_the_server_cut_is_no_review(review, cached):
    usage = {"prompt_tokens": 1024, "prompt_tokens_details": {"cached_tokens": cached}}
    run, requests = review(counted(usage))
    assert (run.json["outcome"], run.json["coverage"]["level"]) == ("failed", "low")
    assert (len(requests), run.json["usage"]["input"]) == (1, 1024)


@pytest.mark.parametrize(
    ("usage", "tokens"),
    [
        (None, 0),
        ("unknown", 0),
        ({"prompt_tokens": 1, "completion_tokens": 1}, 2),
        ({"prompt_tokens": 600, "prompt_tokens_details": {"cached_tokens": 5000}}, 11_200),
        ({"prompt_tokens": 600, "cache_read_input_tokens": 5000}, 11_200),
        ({"prompt_tokens": 10**30, "completion_tokens": 10**400, "cost": 10**400}, 0),
        ({"prompt_tokens": math.inf, "completion_tokens": math.nan, "cost": math.nan}, 0),
        ({"prompt_tokens": -5, "completion_tokens": "many", "cost": -math.inf}, 0),
        ({"prompt_tokens": "6000", "completion_tokens": [1], "prompt_tokens_details": 3}, 12_000),
    ],
)
def test_odd_usage_changes_nothing_but_the_count(revgraph, review, usage, tokens):
    run, _ = review(counted(usage), window=10**400)
    assert (run.json["verdict"], run.json["usage"]["input"]) == ("clean", tokens)
    assert run.json["usage"]["cost"] is None
    assert revgraph("history", "--format=json").json["runs"][0]["input"] == tokens


def test_a_line_number_beyond_any_file_is_a_false_citation(review):
    far = claim(line=10**30, quote="made up", evidence=[claim(line=-(10**30))])
    run, _ = review([READ, report(far), report()], "--trail")
    assert (run.json["outcome"], run.json["dropped"]) == ("partial", {"no such code": 1})
    assert "not saved" not in run.stderr
