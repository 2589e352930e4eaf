"""Rules, guides and lenses: which reach the model, and what happens to a file that is amiss."""

import re
from pathlib import Path

import pytest

from revgraph.review.gathering.discussion import acceptance_criteria, failing_part
from support.github_fake import FakeGitHub
from support.model_server import ModelServer, answer, call
from support.repos import make_repo
from support.reviews import BROKEN_TAX, READ, SHOP, cite, claim, report

RULE = '---\npaths: ["shop/**"]\n---\nRates are fractions.\n'


@pytest.fixture
def sent(revgraph, shop):
    return lambda *flags: revgraph("prompt", "--format=json", *flags, cwd=shop.path)


def text(run):
    return run.json["passes"][0]["prompt"]


def source(run, name):
    return next(each for each in run.json["context"] if each["source"] == name)


def test_rules_and_guides_hold_only_for_their_paths(sent, govern, own):
    own({"rules.md": "MINE", "repositories/shop/rules/money.md": "MINE-HERE"})
    govern(
        {
            ".revgraph/rules.md": "<!-- a note -->\nOURS",
            ".revgraph/rules/money.md": "REPLACED",
            ".revgraph/rules/rates.md": RULE,
            ".revgraph/rules/web.md": "---\npaths: web/\n---\nELSEWHERE",
            ".revgraph/config.yml": "context:\n  docs: [design.md, gone.md]\n",
            "AGENTS.md": "TOP",
            "CLAUDE.md": "TOP",
            "shop/AGENTS.md": "NESTED",
            "web/AGENTS.md": "ELSEWHERE",
            "docs/design.md": "NAMED",
        }
    )
    run = sent()
    assert source(run, "rules")["read"] == ["own-rules", "rules", "money", "rates"]
    assert source(run, "guides")["read"] == ["docs/design.md", "shop/AGENTS.md", "AGENTS.md"]
    assert "gone.md" in source(run, "guides")["unread"][0]
    assert all(word in text(run) for word in ("MINE\n", "MINE-HERE", "OURS", "NESTED", "NAMED"))
    assert not any(word in text(run) for word in ("ELSEWHERE", "REPLACED", "a note"))


def test_a_source_is_bounded_and_can_be_turned_off(sent, govern, monkeypatch):
    govern(
        {
            "CONTRIBUTING.md": "Always name functions well. " * 4000,
            "STYLE.md": "SHORT",
            ".revgraph/rules.md": "R1",
        }
    )
    run = sent()
    assert ("SHORT" in text(run), len(text(run)) < 5000) == (True, True)
    assert source(run, "guides")["unread"] == ["CONTRIBUTING.md did not fit whole."]
    monkeypatch.setenv("REVGRAPH_CONTEXT_GUIDES", "off")
    monkeypatch.setenv("REVGRAPH_CONTEXT_RULES", "off")
    assert not any(word in text(sent()) for word in ("SHORT", "R1"))


def test_of_a_guide_the_coding_rules_are_sent_and_the_rest_is_named(sent, govern):
    steps = "Fork it, and ask on the forum.\n\n" * 400
    guide = (
        f"# Contributing\n\n## Getting started\n\n{steps}```\n# Style\nmake\n```\n\n"
        "## Pull requests\n\n- Be patient.\n- Public functions need docstrings.\n\n"
        "Code style\n----------\n\nMoney is in cents.\n"
    )
    govern({"CONTRIBUTING.md": guide})
    prompt = text(run := sent())
    assert all(rule in prompt for rule in ("need docstrings", "Money is in cents."))
    assert not any(word in prompt for word in ("forum", "patient", "make\n"))
    assert "Getting started (line 3)" in prompt
    assert source(run, "guides")["unread"] == []


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeff" + RULE.replace("\n", "\r\n"),
        RULE.replace("\n", "\r"),
        "\n\n" + RULE.replace("\n", "  \n"),
    ],
)
def test_a_rule_reads_the_same_however_it_was_saved(revgraph, shop, own, saved):
    own({"rules/Rates.MD": saved})
    (rule,) = revgraph("rules", "--format=json", cwd=shop.path).json["rules"]
    assert (rule["name"], rule["paths"]) == ("rates", ["shop/**"])
    assert rule["text"] == "Rates are fractions."


@pytest.mark.parametrize(
    ("saved", "message"),
    [
        (RULE.replace("paths", "path"), "rates.md:2: unknown key `path`. The nearest is `paths`"),
        ("---\npaths: shop/\nRates are fractions.\n", "no closing `---`"),
        ("---\npaths: shop/**, api/**\n---\nText", "not one gitignore pattern"),
        (RULE.replace('"', "\u201c"), "straight quotes"),
        (RULE.encode("utf-16"), "Save it as UTF-8"),
        ("---\npaths: shop/** api/**\n---\nText", "not one gitignore pattern"),
        ("---\npaths: shop\\tax.py\n---\nText", "forward slashes"),
        ("---\npaths: ['!api/']\n---\nText", "only excludes"),
    ],
)
def test_a_rule_that_cannot_be_read_keeps_the_review_from_being_clean(review, own, saved, message):
    own({"rules/rates.md": saved})
    run, _ = review([READ, report()])
    assert (run.exit_code, run.json["outcome"]) == (1, "partial")
    assert message in run.json["problems"][0]


def test_links_and_imports_are_followed_within_the_repository(sent, shop, own):
    own({"config.yml": "review:\n  ignore: [private/]\n"})
    texts = {"notes/agents.txt": "LINKED\n@style.md @../private/a.md", "notes/style.md": "IMPORTED"}
    shop.commit(texts | {"private/a.md": "UNSENT", "sql.md": "RULE", ".revgraph/rules/a.md": ""})
    links = {"AGENTS.md": "notes/agents.txt", "STYLE.md": "private/a.md"}
    links |= {"CLAUDE.md": "../outside.md", ".revgraph/rules/sql.md": "../../sql.md"}
    shop.commit({path: Path(target) for path, target in links.items()})
    shop.write({"shop/tax.py": "edited = True\n"})
    run = sent("--base=HEAD")
    assert source(run, "guides")["read"] == ["AGENTS.md", "notes/style.md"]
    assert source(run, "rules")["read"] == ["sql"]
    unread = [line.split()[0] for line in source(run, "guides")["unread"]]
    assert unread == ["private/a.md", "CLAUDE.md", "STYLE.md"]
    assert "UNSENT" not in run.stdout


def test_no_rule_is_lost_in_silence(sent, shop):
    rule = "<!-- Ours. -->\n---\n# one\n# two\npaths: ./{}/\n---\nText"
    shop.write({f".revgraph/rules/{name}/style.md": rule.format(name) for name in ("shop", "web")})
    shop.write({f".revgraph/rules/{name}.md": "---\nid: same\n---\nText" for name in "ab"})
    shop.write({".revgraph/rules.md": "Text", ".gitignore": "/.revgraph/rules.md"})
    (shop.path / ".revgraph/rules/link.md").symlink_to("../../../outside.md")
    run = sent()
    assert source(run, "rules")["read"] == ["same", "shop/style"]
    twice, link = run.json["problems"]
    assert "b.md has the id `same`" in twice and "within the repository" in link
    assert "git ignores it" in run.json["notes"][0]


def test_a_finding_names_only_a_rule_that_holds_for_its_file(review, govern):
    govern({".revgraph/rules/rates.md": RULE})
    claims = [claim(rule="rates"), claim(rule="made-up", category="security")]
    run, _ = review([READ, report(*claims)], "--no-verify")
    assert [finding["rule"] for finding in run.json["findings"]] == ["rates", None]


def test_users_add_and_override_lenses_and_point_at_skills(sent, govern, own, tmp_path):
    (tmp_path / "audit").mkdir()
    (tmp_path / "audit/SKILL.md").write_text("---\nname: a: b\n---\nOWN-SKILL")
    own(
        {
            "lenses/general.md": "OVERRIDDEN",
            "config.yml": f"review:\n  own_skills: {tmp_path}/audit",
        }
    )
    govern(
        {
            ".revgraph/lenses/rates.md": RULE,
            ".revgraph/lenses/idle.md": "NOT-ASKED-FOR",
            ".revgraph/config.yml": "review:\n  skills: [./skills/vat/SKILL.md]\n",
            "skills/vat/SKILL.md": "---\nallowed-tools: Bash\n---\nREPO-SKILL",
        }
    )
    passes = sent().json["passes"]
    assert [each["plan"]["lenses"] for each in passes] == [["general", "rates"], ["vat"], ["audit"]]
    for each, word in zip(passes, ("OVERRIDDEN", "REPO-SKILL", "OWN-SKILL"), strict=True):
        assert word in each["prompt"].partition("## Your focus")[2]
        assert "Bash" not in each["prompt"]
    assert len({(each["system"], each["prompt"].partition("## Your")[0]) for each in passes}) == 1


def test_a_repository_cannot_name_a_file_on_the_disk(sent, govern, tmp_path):
    (tmp_path / "notes.md").write_text("PRIVATE")
    govern({".revgraph/config.yml": f"review:\n  skills: {tmp_path}/notes.md\n"})
    run = sent()
    assert (run.exit_code, "not a file of the repository" in run.stderr) == (1, True)


def test_an_unknown_lens_or_category_names_the_nearest(sent, own):
    assert "The nearest is `security`" in sent("--lens=secruity").stderr
    own({"config.yml": "review:\n  categories: {preformance: off}\n"})
    assert "config.yml:2: " in (error := sent().stderr)
    assert "`performance`" in error


@pytest.mark.parametrize(
    ("body", "criteria"),
    [
        ("Why.\n## Acceptance criteria\n- one\n- two\n## Notes\n- [ ] three", "- one\n- two"),
        ("Why.\r\n**Done when:**\r\n1. one", "1. one"),
        ("Why.\n- [ ] one\n- [x] two", "- [ ] one\n- [x] two"),
        ("Why. The requirements are vague.", ""),
    ],
)
def test_acceptance_criteria(body, criteria):
    found, rest = acceptance_criteria(body)
    assert (found, rest.startswith("Why.")) == (criteria, True)


def test_the_failing_part_of_a_log():
    stamp = "2026-01-02T03:04:05.678Z "
    lines = [*(f"step {n}: 0 errors" for n in range(500)), "\x1b[31mE   assert 19 == 0.19\x1b[0m"]
    part = failing_part("\n".join(stamp + line for line in [*lines, *["cleaning up"] * 200]))
    assert "\nE   assert 19 == 0.19\n" in part
    assert len(part.splitlines()) == 10
    assert failing_part("quiet\n" * 2000 + "the end").endswith("quiet\nthe end")


@pytest.fixture
def hub(tmp_path, monkeypatch):
    with FakeGitHub(tmp_path / "github", monkeypatch) as hub:
        hub.add("acme/shop", SHOP)
        hub.pull = hub.open_pull("acme/shop", {"shop/tax.py": BROKEN_TAX}, body="Fixes #2")
        hub.issue(
            "acme/shop", "Rates", "<!-- HINT -->Why.\n## Acceptance criteria\n- Stay fractions"
        )
        hub.pull.comment("Is this safe?", "carol")
        hub.pull.thread("shop/tax.py", 10, "What unit is this?", "dave")
        hub.pull.check("unit", "failure", log="setup\n" * 900 + "E   assert 19 == 0.19\n")
        hub.pull.check("lint", "success")
        yield hub


def test_a_pull_request_brings_its_conversation_issues_and_checks(hub, sent, monkeypatch):
    words = ["Is this safe?", "dave on shop/tax.py:10", "criteria:\n- Stay fractions", "19 == 0.19"]
    run = sent("acme/shop#1")
    assert [word for word in words if word not in text(run)] == []
    assert ("HINT" in text(run), text(run).count("setup")) == (False, 3)
    assert run.json["passes"][0]["plan"]["lenses"] == ["general", "acceptance-criteria"]
    for name in ("CONVERSATION", "ISSUES", "CHECKS"):
        monkeypatch.setenv(f"REVGRAPH_CONTEXT_{name}", "off")
    assert [word for word in words if word in text(sent("acme/shop#1"))] == []


def test_a_log_that_may_quote_an_ignored_file_is_not_sent(hub, sent, monkeypatch):
    log = "E   SECRET_RATE = 7\n" + "frame\n" * 20 + "/home/ci/work/shop/cart.py:3: in total\n"
    hub.pull.check("slow", "failure", log=log)
    assert "SECRET_RATE" in text(sent("acme/shop#1"))
    monkeypatch.setenv("REVGRAPH_REVIEW_IGNORE", "shop/cart.py")
    run = sent("acme/shop#1")
    assert ("SECRET_RATE" in text(run), "19 == 0.19" in text(run)) == (False, True)
    assert "log of slow" in source(run, "checks")["unread"][0]


def test_what_the_forge_refuses_is_reported_and_the_review_goes_on(hub, review):
    hub.fail("logs", 403)
    run, requests = review([READ, report()], "acme/shop#1")
    assert (run.json["outcome"], "It failed." in requests[0].prompt) == ("complete", True)
    assert "log of unit" in source(run, "checks")["unread"][0]


def test_a_caller_in_a_related_repository_is_named(
    revgraph, review, sent, shop, govern, own, tmp_path, monkeypatch
):
    govern({"pyproject.toml": '[project]\nname = "shop"\n'})
    manifest = '[project]\nname = "till"\ndependencies = ["shop"]\n'
    code = "from shop.tax import rate\n\nrate('de')\n"
    till = make_repo(tmp_path / "till", {"pyproject.toml": manifest, "till.py": code})
    own({"config.yml": f"workspace: ['{tmp_path}/*']\n"})
    revgraph("index", str(till.path))
    evidence = [cite("till.py", 3, "rate('de')") | {"repo": "till"}]
    script = [
        READ + call("read_file", path="till.py", repo="till"),
        report(claim(evidence=evidence)),
    ]
    run, requests = review(script, "--no-verify", output="text")
    assert "--- till.py (repo=till)\n@@ uses `rate`\n" in requests[0].prompt
    assert "↳ till till.py:3" in run.stdout
    assert "related: till" in run.stdout
    monkeypatch.setenv("REVGRAPH_CONTEXT_RELATED", "off")
    assert "till" not in re.findall(r"\w+", text(sent()))
    with ModelServer(
        [call("read_file", path="till.py", repo="till"), answer(decisions=[])]
    ) as model:
        revgraph("triage", "--agent", *model.flags(), cwd=shop.path)
    assert "rate('de')" not in model.requests[1].results[0]
