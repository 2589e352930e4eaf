"""Publishing, in what does not depend on the forge. The rest is in support/forge_contract.py."""

import random
import re
import subprocess
import sys
import threading
from datetime import UTC, datetime, timedelta

import pytest
from msgspec.structs import replace

from revgraph.review.findings import Prerequisite, Suggestion
from revgraph.review.forge import api
from revgraph.review.forge.model import marked, unmarked
from revgraph.review.history.records import Decision
from revgraph.review.history.store import History
from revgraph.review.publish.posting import publish
from revgraph.review.report import Recheck
from support.forge_contract import MENDED
from support.github_fake import TOKEN
from support.model_server import Fail, answer, call
from support.publishing import CLEAN, FOUND, NAME, finding, lookup, ruled
from support.reviews import BROKEN_TAX, CART, READ, TAX, cite, claim, report

FIXED = [Recheck(1, True, "It scales.")]
# As release 0.1 posts it. It stays on pull requests, so never change it.
FIRST_MARKER = (
    "round eNpdUtFq5DAM/JXgp+sRrg10C7fQfzi4x6UE11ESgy0bWW43LPvvJzm7R+lLsEaj8Wici8Ea34HMceiNZYaY2R"
    "yNNb2Z/AJFi0kKl2L0WjgpZo8LUCaPisyCpMrCAO2nmAMw7LRJmMUcL2bQj5+EcHhx7vA8PNvpRUnZ8ipoWVN+ZHv+lT"
    "cBg0fRGp56U/ykqgifAnscJz/P5shUQXpbfE9BumTbfS41LgFXwi4DORCDwoMPIM+b9P4MjYezyKIT9m+5gz0HuMl0+3"
    "Tp7F3ALqr9uep4W+q8H5ywl0Rb25kIHCOUolmQXzwKHMVPEAA+7redLuIuJw3YRXjUpb9F4Czx1wwO3yJgOGvmklT32i"
    "Fw97NT2z9cqsi0PZjrm4wCSuhYQ+gNVd1tPzdD0jm93UKgaNknvPeLS7m94WqxbW1DSeNMKe4zpS76S3yd+I+MBHMtMN"
    "3CCanAyGl0VezOogOaGJFXRquv196sEKQ8DU07RtvS/Guu/wDVFtlM"
)


def writes(hub):
    return [each for each, *_ in hub.calls if each.writes]


def bodies(pull):
    return [unmarked(each["body"])[1] for each in (*pull.reviews, *pull.inline, *pull.comments)]


def configure(home, text, name="config.yml"):
    (home / "config" / name).parent.mkdir(parents=True, exist_ok=True)
    (home / "config" / name).write_text(text)


def test_a_dry_run_shows_what_publish_then_posts_without_a_model(shop, hub, revgraph):
    run, _ = shop.run(FOUND, "--dry-run", output="text")
    assert (writes(hub), "revgraph publish 1" in run.stderr) == ([], True)
    statuses = [revgraph("publish", e, "--format=json").json["status"] for e in (shop.pull.url, 1)]
    assert (statuses, len(bodies(shop.pull))) == (["posted", "skipped"], 3)
    assert all(body in run.stdout for body in bodies(shop.pull))
    assert revgraph("history", "--format=json").json["runs"][0]["published"]


def test_publish_leaves_out_what_triage_dismissed_and_says_so(shop, revgraph):
    other = claim(line=9, quote="percent = table[country]", title="KeyError", category="docs")
    run, _ = shop.run([READ, report(claim(), other)])
    [dismissed] = [each["id"] for each in run.json["findings"] if each["line"] == 9]
    with History() as history:
        history.decide(1, Decision(finding=dismissed, action="dismiss", reason="Intended."))
    revgraph("publish", 1)
    assert [each.line for each in shop.page().threads] == [10]
    assert "1 left out in triage" in shop.page().summary


def test_a_finding_that_triage_put_off_keeps_the_post_from_being_clean(shop, revgraph):
    run, _ = shop.run(FOUND)
    headlines = []
    for action in ("defer", "dismiss"):
        with History() as history:
            history.decide(1, Decision(finding=run.json["findings"][0]["id"], action=action))
        revgraph("publish", 1)
        headlines.append(shop.page().summary.split()[1].rstrip(":"))
    assert headlines == ["Partial", "Clean"]


@pytest.mark.parametrize("at_once", [True, False])
def test_what_triage_dismissed_stays_out_of_later_reviews(shop, revgraph, at_once):
    run, _ = shop.run(FOUND)
    with History() as history:
        history.decide(1, Decision(finding=run.json["findings"][0]["id"], action="dismiss"))
    shop.pull.push({"shop/tax.py": f"{BROKEN_TAX}# more\n"})
    shop.run(FOUND, *["--publish"] * at_once)
    if not at_once:
        revgraph("publish", 2)
    assert (shop.page().threads, "1 left out in triage" in shop.page().summary) == ([], True)


def test_a_posted_finding_that_triage_dismisses_is_not_said_to_be_left_out(shop):
    run, _ = shop.run(FOUND, "--publish")
    with History() as history:
        history.decide(1, Decision(finding=run.json["findings"][0]["id"], action="dismiss"))
    shop.pull.push({"shop/tax.py": f"{BROKEN_TAX}# more\n"})
    shop.run(FOUND, "--publish")
    assert "Still open" in shop.page().summary
    assert "left out in triage" not in shop.page().summary


def test_an_open_finding_counts_though_no_model_reports_it_again(shop, monkeypatch, tmp_path):
    shop.run(FOUND, "--publish")
    monkeypatch.setenv("REVGRAPH_DATA_HOME", str(tmp_path / "another machine"))
    shop.pull.push({"README.md": "Hello.\n"})
    script = [READ, report(files=["README.md", "shop/tax.py"])]
    run, _ = shop.run(script, "--publish", "--fail-on=P1")
    assert (run.exit_code, run.json["verdict"], shop.page().counts) == (3, "blocking", (2, 1, [1]))


def test_a_fix_on_a_nearby_line_is_suggested_there(shop):
    edit = {"old_lines": "    percent = table[country]", "new_lines": "    percent = 0.19"}
    shop.run([READ, report(claim(**edit))], "--publish")
    [thread] = shop.page().threads
    assert thread.line == 9
    assert all(e in thread.comments[0].body for e in ("shop/tax.py:10", "suggestion\n    percent"))


def test_publish_refuses_a_moved_head_unless_forced(shop, hub, revgraph):
    shop.run(FOUND)
    old, _ = shop.pull.head, shop.pull.push(MENDED)
    run = revgraph("publish", 1)
    assert (run.exit_code, writes(hub), "--force" in run.stderr) == (1, [], True)
    assert revgraph("publish", 1, "--force").exit_code == 0
    assert shop.page().threads[0].commit == old


def test_only_the_users_config_turns_publishing_on(shop, hub, home, revgraph):
    shop.pull.repo.commit({".revgraph/config.yml": "publish: true\n"})
    revgraph("review", shop.pull.url)
    shop.pull.repo.commit({".revgraph/config.yml": None})
    configure(home, "publish: true\n", f"repositories/{NAME}.yml")
    for flags in (["--no-publish"], ["--head", shop.pull.head]):
        assert revgraph("review", shop.pull.url, *flags).exit_code == 0
    assert writes(hub) == []
    revgraph("review", shop.pull.url)
    assert "No model read the change" in shop.page().summary
    assert "Clean" not in shop.page().summary
    shop.run(FOUND)  # A model has more to say on that commit.
    assert shop.page().counts == (2, 1, [1])


@pytest.mark.parametrize(
    "flags",
    [["--publish"], ["--dry-run"], ["7", "--publish", "--dry-run"], ["7", "--publish", "--head=a"]],
)
def test_flags_that_cannot_publish_are_usage_errors(revgraph, flags):
    assert revgraph("review", *flags).exit_code == 2


def test_a_push_with_the_same_diff_is_skipped_unless_forced(shop):
    shop.run(FOUND, "--publish")
    shop.pull.repo.commit({"shop/tax.py": "# Taxes\n" + TAX})
    shop.pull.push({"shop/tax.py": "# Taxes\n" + BROKEN_TAX, "uv.lock": "x"}, onto="main")
    run, requests = shop.run([], "--publish")
    assert (run.json["outcome"], requests) == ("skipped", [])
    assert "diff is the same" in run.json["notes"][0]
    shop.run([READ, report(claim(line=11))], "--publish", "--force")
    assert shop.page().counts == (2, 1, [1])


def test_the_graph_checks_run_again_after_a_rebase_and_no_model_is_paid(shop):
    def rebase(files):
        shop.pull.repo.commit(files)
        shop.pull.push({"shop/tax.py": BROKEN_TAX}, onto="main")
        run, requests = shop.run([], "--publish", "--fail-on=P1")
        assert requests == []
        return run.exit_code, run.json["outcome"], shop.page().counts

    shop.pull.repo.commit({"shop/tax.py": f"{BROKEN_TAX}\n\ndef legacy():\n    return 0\n"})
    shop.pull.push({"shop/tax.py": BROKEN_TAX}, onto="main")
    assert shop.run(CLEAN, "--publish")[0].json["verdict"] == "clean"
    caller = "from shop.tax import legacy\n\nlegacy()\n"
    assert rebase({"shop/old.py": caller}) == (3, "graph-only", (2, 1, [1]))
    assert shop.page().summary.startswith("## Blocking")
    assert rebase({"notes.py": "x = 1\n"}) == (3, "skipped", (2, 1, [1]))
    assert rebase({"shop/old.py": None}) == (0, "graph-only", (3, 1, [2]))


def test_a_commit_is_reviewed_again_if_another_target_changes_its_diff(shop):
    below = shop.pull.head
    shop.pull.repo.git("branch", "below", below)
    shop.pull.push({"notes.py": "x = 1\n"})
    shop.pull.fields["base"] = shop.pull.json()["base"] | {"ref": "below", "sha": below}
    shop.run([call("read_file", path="notes.py"), report(files=["notes.py"])], "--publish")
    assert shop.page().summary.startswith("## Clean")
    del shop.pull.fields["base"]
    shop.run([READ, report(claim(), files=["notes.py", "shop/tax.py"])], "--publish")
    assert shop.page().summary.startswith("## Blocking")


def test_force_posts_on_a_closed_pull_request_as_the_skip_says(shop, revgraph):
    shop.pull.close()
    assert "--force" in revgraph("review", shop.pull.url, "--publish").stdout
    assert revgraph("review", shop.pull.url, "--publish", "--force").exit_code == 0
    assert shop.page().counts == (1, 1, [])


def test_a_round_of_the_first_release_is_still_read(shop):
    shop.pull.review("bot", "COMMENTED", marked(FIRST_MARKER, "A review."), shop.pull.head, [])
    summary = publish(shop.review(), dry_run=True).post.summary
    assert "**F1** · P1 · rate returns a percentage · [`shop/tax.py:10`]" in summary


def test_a_failure_is_not_posted_and_not_taken_for_done(shop, hub):
    run, _ = shop.run([Fail(401)], "--publish")
    assert (run.exit_code, shop.page().counts) == (1, (0, 0, []))
    assert shop.status() == [("failed", "The model's review did not finish")]
    shop.run(CLEAN, "--publish")
    shop.pull.push(MENDED)
    shop.run([Fail(401)], "--publish")
    assert f"`{shop.pull.head[:10]}`** did not finish" in shop.page().summary.split("\n")[0]
    shop.run(CLEAN, "--publish")
    assert shop.page().summary.startswith("## Clean")


def test_the_summary_shows_progress_while_a_pass_runs(shop, hub, home):
    configure(home, "publishing: {progress: true}\n")
    shown, seen = threading.Event(), []
    hub.after = lambda call: call.writes and "comments" in call.route and shown.set()

    def look(request):
        assert shown.wait(30)
        assert shop.status() == [("running", "The review is under way")]
        seen.extend(bodies(shop.pull))
        return READ

    shop.run([look, report(claim())], "--publish")
    assert ["is under way: 0 of 1 passes done" in each for each in seen] == [True]
    assert shop.page().summary.startswith("## Blocking")


def test_a_head_that_moves_during_the_review_is_not_posted_on(shop, hub):
    run, _ = shop.run([lambda _: shop.pull.push(MENDED) and READ, report(claim())], "--publish")
    assert (run.exit_code, bodies(shop.pull), len(run.json["findings"])) == (1, [], 1)
    assert "This is run 1." in run.stderr


@pytest.mark.parametrize(
    "ruling",
    [ruled("stands"), ruled("unsure"), Fail(401), ruled(evidence=[cite(quote="made up")])],
    ids=["stands", "unsure", "fails", "unfounded"],
)
def test_a_finding_stays_open_unless_it_is_shown_to_be_fixed(shop, ruling):
    publish(shop.review(finding()))
    shop.pull.push({"shop/tax.py": BROKEN_TAX.replace("19", "16")})
    _, requests = shop.run([*CLEAN, ruling], "--publish")
    page = shop.page()
    assert '"DE": 16' in requests[2].prompt
    assert (page.counts, page.threads[0].resolved) == ((2, 1, [1]), False)
    assert page.summary.startswith("## Blocking")


def test_only_findings_whose_code_or_dependencies_changed_are_rechecked_in_one_call(shop):
    in_cart = lookup(path="shop/cart.py", line=5, symbol="total", in_diff=False, evidence=[])
    publish(shop.review(finding(), in_cart))
    shop.pull.push({"notes.py": "x = 1\n"})
    files = ["notes.py", "shop/tax.py"]
    _, requests = shop.run([READ, report(files=files)], "--publish")
    assert len(requests) == 2
    shop.pull.push(MENDED)
    run, requests = shop.run([READ, report(files=files), ruled("stands")], "--publish")
    assert sorted(re.findall(r"(?m)^F\d", requests[2].prompt)) == ["F1", "F2"]
    assert run.json["usage"]["passes"][-1]["name"] == "recheck"


def test_of_two_rulings_the_one_that_keeps_a_finding_open_counts(shop):
    publish(shop.review(finding()))
    shop.pull.push(MENDED)
    both = answer(rulings=[*ruled().answer["rulings"], *ruled("unsure").answer["rulings"]])
    run, _ = shop.run([*CLEAN, both], "--publish")
    assert (run.json["verdict"], shop.page().threads[0].resolved) == ("blocking", False)


def test_a_ruling_under_another_key_leaves_the_finding_open_and_says_so(shop):
    publish(shop.review(finding()))
    shop.pull.push(MENDED)
    misplaced = answer(rulings=[], fixed=ruled().answer["rulings"])
    run, _ = shop.run([*CLEAN, misplaced, answer(rulings=[])], "--publish")
    assert run.json["verdict"] == "blocking"
    assert "not rechecked: F1" in run.json["notes"][-1]


@pytest.mark.parametrize("left", [{}, {"uv.lock": "x"}], ids=["nothing", "a lock file"])
def test_a_change_that_is_taken_back_blocks_no_longer(shop, left):
    shop.run(FOUND, "--publish")
    shop.pull.push({"shop/tax.py": TAX} | left)
    fixed = ruled(evidence=[cite("shop/tax.py", 10, "return percent / 100")])
    for script in ([fixed], []):
        assert shop.run(script, "--publish", "--fail-on=P1")[0].exit_code == 0
    page = shop.page()
    assert (page.counts, page.threads[0].resolved) == ((2, 1, [2]), True)
    assert page.summary.startswith("## Graph-only")


def test_a_head_that_is_gone_fixes_nothing(shop):
    shop.run(FOUND, "--publish")
    shop.pull.fields["head"] = shop.pull.json()["head"] | {"sha": "1" * 40}
    shop.pull.repo.git("update-ref", "-d", "refs/pull/1/head")
    run, _ = shop.run([], "--publish", "--fail-on=P1")
    assert (run.exit_code, run.json["outcome"], shop.page().counts) == (3, "skipped", (1, 1, [1]))


def test_a_graph_finding_is_resolved_without_a_model(shop, revgraph):
    shop.pull.push({"shop/tax.py": TAX.replace("(country)", "(country, year)")})
    revgraph("review", shop.pull.url, "--publish")
    assert shop.page().counts == (1, 1, [1])
    shop.pull.push({"shop/cart.py": CART.replace("rate(country)", "rate(country, 2020)")})
    revgraph("review", shop.pull.url, "--publish")
    assert [each.resolved for each in shop.page().threads] == [True]


def test_a_skip_with_a_graph_finding_is_no_review_and_hides_none(shop, revgraph):
    shop.pull.push({"shop/tax.py": TAX.replace("(country)", "(country, year)")})
    revgraph("review", shop.pull.url, "--publish")
    again = revgraph("review", shop.pull.url, "--publish", "--format=json").json
    assert (again["outcome"], again["score"], again["verdict"]) == ("skipped", None, "blocking")
    assert revgraph("history", "show", shop.pull.url, "--format=json").json["run"]["id"] == 1


def test_triage_says_how_to_close_what_is_posted_already(shop):
    publish(review := shop.review(finding(), lookup()))
    advice = re.search("`(.+)`", publish(review, selected=[finding()]).reason)[1]
    shop.pull.comment(advice)
    assert [each["line"] for each in shop.run([], "--publish")[0].json["findings"]] == [10]


def test_threads_that_people_opened_or_reopened_are_left_alone(shop):
    shop.pull.thread("shop/tax.py", 10, "This is wrong.")
    publish(shop.review(finding()))
    shop.pull.push(MENDED)
    publish(shop.review(rechecks=FIXED))
    shop.pull.reopen(shop.page().threads[1].comments[0].id)
    shop.pull.push({"shop/tax.py": BROKEN_TAX + "\n"})
    publish(shop.review(finding(), rechecks=FIXED))
    page = shop.page()
    assert (page.counts, [e.resolved for e in page.threads]) == ((3, 1, [1, 2]), [False, False])
    assert "### Still open" in page.summary


def test_an_outsider_cannot_settle_a_finding_on_their_own_pull_request(shop):
    shop.pull.user = "mallory"
    shop.run(FOUND, "--publish")
    for user, exit_code in (("mallory", 3), ("alice", 0)):
        shop.pull.resolve(shop.pull.inline[0]["id"], user)
        assert shop.run([], "--publish", "--fail-on=P1")[0].exit_code == exit_code


def test_a_token_that_cannot_resolve_still_replies(shop, hub):
    publish(shop.review(finding()))
    shop.pull.push(MENDED)
    hub.may_resolve, events = False, []
    publish(shop.review(rechecks=FIXED), listener=events.append)
    assert shop.page().counts == (2, 1, [2])
    assert ["`Contents: write`" in each.message for each in events if each.warning] == [True]


def test_a_reply_that_keeps_failing_costs_a_warning(shop, hub):
    publish(shop.review(finding()))
    shop.pull.push(MENDED)
    hub.fail("/replies", 500, times=9)
    events = []
    assert publish(shop.review(rechecks=FIXED), listener=events.append).status == "posted"
    assert ["left open on the pull request: F1" in e.message for e in events if e.warning] == [True]


def test_a_moved_finding_is_known_and_a_graver_one_is_not_hidden(shop):
    shop.pull.push({"a.py": "def rate():\n    return 19\n", "b.py": "def rate():\n    return 19\n"})
    added = {"line": 2, "code": "return 19"}
    publish(shop.review(finding(path="a.py", **added), finding(severity="P2", category="docs")))
    shop.pull.push({"a.py": None, "c.py": "def rate():\n    return 19\n"})
    moved, grave = finding(path="c.py", **added), finding(severity="P0", category="security")
    done = publish(shop.review(moved, grave))
    assert (done.numbers[moved.id], done.numbers[grave.id]) == (1, 3)
    shop.pull.push({"d.py": "x = 1\n"})
    twin = finding(path="b.py", **added)
    assert publish(shop.review(moved, twin)).numbers[twin.id] == 4


def test_a_refused_anchor_costs_no_finding(shop, hub):
    hub.too_large = {"shop/tax.py"}
    publish(shop.review(finding()))
    assert shop.page().counts == (1, 1, [])
    assert "Tax is 100 times too high." in shop.page().summary


def test_a_removed_line_of_a_renamed_file_is_anchored_under_the_new_name(shop):
    shop.pull.push({"shop/tax.py": None, "shop/rates.py": BROKEN_TAX})
    publish(shop.review(finding(side="old")))
    assert [(e.path, e.side) for e in shop.page().threads] == [("shop/rates.py", "old")]


def test_a_models_text_is_inert(shop):
    loud = (
        f"/approve @alice #12 !12 a/b#3 GH-4 ![i](http://x/i.png) <img src=x> {TOKEN} "
        f"ghp_{'a1' * 18}\n\n<!-- revgraph summary -->\n```suggestion\nx\n```"
    )
    edit = Suggestion(10, 10, ["    return percent"], [f"    return '{TOKEN}'"])
    publish(shop.review(finding(title=loud, why=loud, fix=loud, suggestion=edit), summary=loud))
    shop.pull.push(MENDED)
    publish(shop.review(rechecks=[Recheck(1, True, loud)], problems=["No http://10.0.0.5/v1."]))
    posted = [call.body["body"] for call in writes(shop.hub) if "body" in (call.body or ())]
    for body in (*bodies(shop.pull), *(unmarked(each)[1] for each in posted)):
        assert not re.search(rf"{TOKEN}|a1a1|10\.0\.0\.5|(?m:^(/|`+suggestion))", body)
        ours = rf"</?(sub|details|summary)>|\({shop.hub.url}/{NAME}/\S+\)"
        bare = re.sub(rf"\\.|(`+).+?\1|{ours}", "", body)
        assert not re.search(r"@|[#!]\d|GH-|!\[|<|://", bare), body


def test_overlong_texts_are_shortened_visibly_and_posted_once(shop):
    noise = random.Random(1)

    def words(count):
        return "".join(chr(noise.randrange(0x4E00, 0x9FFF)) for _ in range(count))

    many = [finding(symbol=f"s{n}", title=words(40), why=words(300)) for n in range(120)]
    many[0] = replace(many[0], why=words(70_000), confidence=100)
    assert publish(shop.review(*many)).status == "posted"
    page = shop.page()
    assert "*Shortened" in page.summary
    assert page.summary.count("<details>") == page.summary.count("</details>")
    assert "(shortened)" in page.threads[0].comments[0].body
    shop.pull.push({"b.py": "b = 1\n"})
    publish(shop.review(*many))
    assert len(shop.page().threads) == len(page.threads) == 50


def test_the_impact_is_drawn_when_several_files_use_the_change(shop):
    shop.pull.repo.commit({'shop/a"].py': CART})
    shop.pull.push({"shop/tax.py": BROKEN_TAX}, onto="main")
    summary = publish(shop.review(), dry_run=True).post.summary
    assert '["shop/a__.py"] --> n1["rate"]' in summary.split("```mermaid")[1]


def test_a_review_that_lands_after_its_timeout_and_its_retry_is_withdrawn(shop, hub, monkeypatch):
    review, released, landed, held = (
        shop.review(finding()),
        threading.Event(),
        threading.Event(),
        [],
    )

    def before(call):
        if call.writes and not held:
            held.append(call)
            released.wait(30)
        elif call.writes and call.route.endswith("/reviews"):
            released.set()
            landed.wait(30)

    hub.before, hub.after = before, lambda call: held and call is held[0] and landed.set()
    monkeypatch.setattr(api, "WRITE_SECONDS", 1)
    assert publish(review).status == "posted"
    assert (shop.page().counts, len(shop.pull.reviews) > 1) == ((1, 1, [1]), True)


def test_a_process_that_is_killed_holding_the_lock_stops_no_later_run(shop, hub, revgraph):
    shop.run(FOUND)
    hub.after = lambda call: call.writes and child.kill()
    command = [sys.executable, "-c", "from revgraph.cli.start import main; main()", "publish", "1"]
    child = subprocess.Popen(command)
    assert (child.wait(60), shop.page().counts) == (-9, (1, 0, [1]))
    hub.after = lambda call: None
    assert (revgraph("publish", 1).exit_code, shop.page().counts) == (0, (1, 1, [1]))


def test_a_replay_sees_nothing_later_and_never_publishes(shop, hub, revgraph):
    pull, old = shop.pull, shop.pull.head
    earlier, later = ((datetime.now(UTC) + timedelta(days=d)).isoformat() for d in (-1, 1))
    pull.comment("Said before.", at=earlier)
    thread = pull.thread("shop/tax.py", 10, "Asked before.", at=earlier)
    pull.answer(thread, "LATER answer", at=later)
    pull.comment("LATER comment", at=later)
    pull.find(pull.comment("LATER edit", at=earlier))["updated_at"] = later
    pull.check("tests", "failure", "LATER check", "LATER log", at=later)
    issue = hub.issues[NAME, hub.issue(NAME, "Wanted before.", state="closed", closed_at=later)]
    issue.reword("LATER issue", "LATER criteria", at=later)
    pull.reword("Titled before.", f"Described before. Fixes #{issue.number}", at=earlier)
    pull.reword("LATER title", "LATER description", at=later)
    pull.push({"shop/tax.py": TAX + "# LATER code\n"})
    pull.repo.commit({".revgraph/rules.md": "LATER rule"})
    run, requests = shop.run(FOUND, "--head", old[:7], "--dry-run")
    assert (run.json["change"]["head"]["commit"], run.json["outcome"]) == (old, "complete")
    assert "LATER" not in requests[-1].text
    told = set(re.findall(r"(\w+) before\.(?! \(closed)", requests[0].prompt))
    assert told == {"Said", "Asked", "Titled", "Described", "Wanted"}
    assert "replay" in revgraph("publish", 1, "--force").stderr
    assert "full id" in revgraph("review", pull.url, "--head", "1234567").stderr
    assert writes(hub) == []


def test_a_finding_names_its_other_places_and_the_fix_that_comes_first(shop):
    first = finding()
    second = lookup(also_at=first.evidence, depends_on=Prerequisite(first.id, first.title))
    done = publish(shop.review(first, second), dry_run=True)
    assert "Fix F2 first." in done.post.comments[0].body
    assert done.post.comments[0].body.count("[`shop/cart.py:5`](") == 1
    assert "#L9), [`shop/cart.py:5`](" in done.post.summary


def test_the_graph_alone_does_not_pass_a_commit_whose_review_failed(shop):
    shop.run([Fail(401)], "--publish")
    for _ in range(2):  # The second run is skipped.
        shop.revgraph("review", shop.pull.url, "--publish", "--provider=none")
        assert shop.status() == [("failed", "The model's review did not finish")]
    shop.run(CLEAN, "--publish")
    assert shop.status() == [("passed", "No open findings")]
