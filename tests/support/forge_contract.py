"""What holds on every forge. A test module subclasses these and gives them a `hub` fixture."""

import shutil
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext, suppress
from datetime import UTC, datetime, timedelta

import pytest
from msgspec.structs import replace

from revgraph.indexer.git.address import parse_url
from revgraph.review.findings import Suggestion
from revgraph.review.forge.errors import NotFound, Refused, Unavailable
from revgraph.review.forge.model import LineComment, marked
from revgraph.review.forge.registry import open_forge
from revgraph.review.publish import posting
from revgraph.review.publish.model import HeadMoved
from revgraph.review.publish.posting import publish
from revgraph.review.report import Recheck
from support.publishing import CLEAN, FOUND, NAME, Killed, finding, lookup, on_writes, ruled
from support.reviews import BROKEN_TAX, SHOP, TAX

MENDED = {"shop/tax.py": TAX.replace("/ 100", "* 0.01")}


class Reading:
    def test_a_pull_request_and_the_open_ones(self, shop):
        pull = shop.now()
        assert (pull.author, pull.insider, pull.open, pull.public) == ("alice", True, True, False)
        assert (pull.target, pull.target_commit) == ("main", shop.pull.base)
        assert (pull.head_commit, pull.url) == (shop.pull.head, shop.pull.url)
        shop.hub.open_pull(NAME, {"b.py": "b = 1\n"}).close()
        assert shop.forge.open_pulls() == [pull]
        with pytest.raises(NotFound, match=r"no (pull|merge) request acme/shop[#!]99"):
            shop.forge.pull(99)

    def test_what_a_watch_polls(self, shop):
        assert shop.forge.tip() == shop.pull.base
        shop.hub.add("acme/empty")
        assert open_forge(parse_url(f"{shop.hub.url}/acme/empty.git")).tip() == ""
        said = shop.pull.comment("Hello.")
        [(number, comment)] = shop.forge.comments_since(datetime(2020, 1, 1, tzinfo=UTC))
        assert (number, comment.id, comment.author) == (shop.pull.number, said, "alice")
        assert shop.forge.comments_since(comment.edited) == [(number, comment)]
        assert shop.forge.comments_since(comment.edited + timedelta(seconds=1)) == []
        shop.forge.acknowledge(number, said)
        shop.forge.acknowledge(number, said)
        assert shop.forge.last_label_event(shop.now(), "go") is None
        shop.pull.label("Go")
        first = shop.forge.last_label_event(shop.now(), "go")
        shop.pull.label("other")
        assert shop.forge.last_label_event(shop.now(), "go") == first and first.user == "alice"
        shop.pull.label("Go")
        assert shop.forge.last_label_event(shop.now(), "go").id > first.id

    def test_only_our_accounts_marker_counts(self, shop):
        shop.pull.comment(marked("summary", "Forged."), "mallory")
        shop.pull.comment("> " + marked("summary", "Quoted."), "bot")
        shop.pull.comment("Mine.")
        shop.forge.post_comment(shop.now(), marked("summary", "Ours."))
        said = shop.forge.conversation(shop.now())
        assert [each.author for each in said] == ["mallory", "bot", "alice", "bot"]
        assert [each.marker for each in said] == ["", "", "", "summary"]
        assert (said[0].body, said[3].body) == ("Forged.", "Ours.")

    def test_threads_have_their_answers_reactions_and_resolution(self, shop):
        ours = LineComment("shop/tax.py", 10, "old", marked("finding 1 a 1", "Why did this go?"))
        shop.forge.post_review(shop.now(), shop.pull.head, "comment", "A look.", [ours])
        theirs = shop.pull.thread("shop/tax.py", 9, "Is this safe?")
        shop.pull.answer(theirs, "It is.", "mallory")
        first = shop.forge.threads(shop.now())[0].comments[0].id
        shop.pull.react(first, "-1")
        shop.pull.resolve(first)
        one, two = shop.forge.threads(shop.now(), reactions=True)
        assert (one.line, one.side, one.commit) == (10, "old", shop.pull.head)
        assert (one.resolved, one.resolved_by, one.comments[0].reactions) == (
            True,
            "alice",
            ("-1",),
        )
        assert (two.path, two.line, two.side, two.resolved) == ("shop/tax.py", 9, "new", False)
        assert [each.body for each in two.comments] == ["Is this safe?", "It is."]

    def test_our_replies_stay_with_their_findings_on_a_shared_line(self, shop):
        for number in (1, 2):
            ours = LineComment(
                "shop/tax.py", 10, "new", marked(f"finding {number} a {number}", "?")
            )
            shop.forge.post_review(shop.now(), shop.pull.head, "comment", "A look.", [ours])
        threads = enumerate(shop.forge.threads(shop.now()), 1)
        shop.forge.reply_to_all(shop.now(), [(e, marked(f"answer {n} 7", "!")) for n, e in threads])
        said = [[e.marker for e in each.comments[1:]] for each in shop.forge.threads(shop.now())]
        assert said == [["answer 1 7"], ["answer 2 7"]]

    def test_linked_issues_are_of_this_repository_and_closed_ones_come_first(self, shop):
        seen, closed, foreign = (shop.hub.issue(NAME, name, "- [ ] Works") for name in "abc")
        text = f"See #{seen}, #1, #999 and other/repo#{foreign}. Fixes: {NAME}#{closed}"
        issues = shop.forge.linked_issues(replace(shop.now(), description=text))
        assert [(each.title, each.body) for each in issues] == [(n, "- [ ] Works") for n in "ba"]

    def test_the_wording_of_an_earlier_moment(self, shop):
        shop.pull.reword("Second", "Later.")
        shop.pull.reword("Third", "Last.")
        first, last = (
            shop.forge.text_as_of(1, "Third", "Last.", datetime.now(UTC) + timedelta(hours=hours))
            for hours in (-1, 1)
        )
        assert first == ("A change", "" if shop.forge.has_edit_history else "Last.")
        assert last == ("Third", "Last.")

    def test_the_last_status_of_each_check(self, shop):
        assert shop.forge.checks(shop.now()) == []
        for name, state in (("a", "pending"), ("a", "failure"), ("b", "success"), ("c", "pending")):
            shop.pull.status(name, state, f"{name} is {state}")
        checks = {each.name: each for each in shop.forge.checks(shop.now())}
        assert [checks[name].state for name in "abc"] == ["failed", "passed", "running"]
        assert (checks["a"].summary, shop.forge.log(checks["a"])) == ("a is failure", "")

    def test_who_may_write(self, shop):
        users = ("bot", "mallory", "nobody-at-all")
        assert [shop.forge.can_write(user) for user in users] == [True, False, False]
        assert shop.forge.can_write("alice")

    def test_an_owners_repositories(self, shop):
        shop.hub.add("acme/old", SHOP, archived=True)
        found = {each.full_name: each.archived for each in shop.forge.repositories()}
        assert found == {"acme/old": True, NAME: False}
        run = shop.revgraph("index", f"{shop.hub.url}/acme/*", "--format=json")
        assert [each["repo"] for each in run.json["indexed"]] == [NAME]

    def test_a_number_in_a_clone_names_a_pull_request(self, shop, tmp_path):
        clone = shop.pull.repo.clone(tmp_path / "clone")
        clone.git("remote", "set-url", "origin", f"{shop.hub.url}/{NAME}.git")
        run = shop.revgraph("review", shop.pull.number, "--format=json", cwd=clone.path)
        assert run.json["change"]["head"]["commit"] == shop.pull.head


class Publishing:
    def test_a_finding_from_its_post_to_its_fix(self, shop, home):
        run, _ = shop.run(FOUND, "--publish")
        page, first = shop.page(), shop.pull.head
        assert (run.exit_code, page.counts, page.reviews[0].event) == (0, (1, 1, [1]), "comment")
        assert run.json["publication"]["url"] == page.summaries[0].url
        [thread] = page.threads
        assert (thread.path, thread.line, thread.side) == ("shop/tax.py", 10, "new")
        cited = f"[`shop/cart.py:5`]({shop.forge.line_url(first, 'shop/cart.py', 5)})"
        for text in ("F1 · P1", "100 times too high", f"{cited} `tax = net * rate("):
            assert text in thread.comments[0].body
        for text in ("Automated", "Blocking: 1 P1", "score 3/5", "read 1 of 1 file", first, "F1"):
            assert text in page.summary
        assert f"**Uses of** `rate`: {cited}" in page.summary.partition("<details>")[0]
        assert shop.status() == [("failed", "1 open finding, 1 blocking")]
        assert shop.forge.checks(shop.now()) == []

        shutil.rmtree(home / "data")
        run, requests = shop.run([], "--publish", "--fail-on=P1")
        assert (run.json["outcome"], requests, shop.page()) == ("skipped", [], page)
        assert run.exit_code == 3

        shop.pull.push(MENDED)
        run, requests = shop.run([*CLEAN, ruled()], "--publish")
        after = shop.page()
        assert (len(requests), after.counts) == (3, (2, 1, [2]))
        assert after.summaries[0].id == page.summaries[0].id
        assert after.threads[0].comments[1].body.startswith(f"Fixed in `{shop.pull.head[:10]}`.")
        assert after.threads[0].resolved == (shop.forge.name != "Gitea")
        assert ("Clean" in after.summary, shop.status()) == (True, [("passed", "No open findings")])
        fixed = after.summary.partition("### Fixed\n\n- **F1**")[2]
        assert shop.forge.line_url(first, "shop/tax.py", 10) in fixed

        shop.pull.push({"shop/tax.py": BROKEN_TAX}, onto=shop.pull.base)
        shop.run(FOUND, "--publish")
        assert shop.page().threads[1].comments[0].body.startswith("**F2 ")

    def test_a_review_without_findings_says_so_in_one_line(self, shop):
        shop.run(CLEAN, "--publish")
        [review] = shop.page().reviews
        assert "\n" not in review.body
        for text in (shop.pull.head[:10], "no findings", "read 1 of 1 file"):
            assert text in review.body

    def test_open_and_resolved_findings_do_not_return_when_lines_shift(self, shop):
        publish(shop.review(finding(), lookup()))
        shop.pull.resolve(next(e for e in shop.page().threads if e.line == 9).comments[0].id)
        shop.pull.push({"shop/tax.py": "# Taxes\n\n" + BROKEN_TAX})
        reworded = finding(line=12, title="Callers get 19, not 0.19", category="compatibility")
        new = finding(line=1, symbol="", code="# Taxes", title="Vague", severity="P2")
        done = publish(shop.review(reworded, lookup(line=11), new))
        page = shop.page()
        assert (page.counts, page.threads[2].line) == ((2, 1, [1, 1, 1]), 1)
        assert [done.numbers[each.id] for each in (lookup(), reworded, new)] == [1, 2, 3]
        assert (
            "### Still open\n\n- **F2** · P1 · Callers get 19, not 0.19 · [`shop/tax.py:12`]"
            in page.summary
        )
        assert "### Resolved by a person\n\n- **F1**" in page.summary

    def test_a_finding_outside_the_hunks_goes_in_the_summary(self, shop):
        outside = lookup(path="shop/cart.py", line=5, in_diff=False, why="It is far away.")
        publish(shop.review(finding(), outside))
        assert shop.page().counts == (1, 1, [1])
        assert "It is far away." in shop.page().summary

    def test_a_suggestion_covers_exactly_its_lines(self, shop):
        old, new = BROKEN_TAX.splitlines()[8:], ['    return table[country] / 100  # "```"']
        publish(shop.review(lookup(suggestion=Suggestion(9, 10, old, new))))
        [thread] = shop.page().threads
        if shop.forge.name == "GitLab":
            assert f"````suggestion:-1+0\n{new[0]}\n````" in thread.comments[0].body
            assert thread.line == 10
        elif shop.forge.has_suggestions:
            assert f"````suggestion\n{new[0]}\n````" in thread.comments[0].body
            assert (shop.pull.inline[0]["start_line"], thread.line) == (9, 10)
        else:
            assert f"````diff\n-{old[0]}\n-{old[1]}\n+{new[0]}\n````" in thread.comments[0].body

    def test_our_markers_are_found_on_later_pages(self, shop):
        for number in range(51 if shop.forge.name == "Gitea" else 101):
            shop.pull.comment(f"Comment {number}")
            shop.pull.thread("shop/tax.py", 8, f"Thread {number}")
        review = shop.review(finding())
        assert [publish(review).status for _ in range(2)] == ["posted", "skipped"]
        page = shop.page()
        assert (page.counts[:2], sum(page.counts[2])) == ((1, 1), number + 2)
        shop.pull.label("go")
        assert shop.forge.last_label_event(shop.now(), "go").user == "alice"

    def test_a_renamed_repository_is_followed(self, shop):
        number = shop.hub.issue(NAME, "Ours")
        shop.hub.rename(NAME, "acme/store")
        assert publish(shop.review(finding())).status == "posted"
        assert shop.page().counts == (1, 1, [1])
        pull = replace(shop.now(), description=f"Fixes acme/store#{number}")
        assert [each.title for each in shop.forge.linked_issues(pull)] == ["Ours"]

    def test_a_person_can_approve_or_block_a_commit_that_has_our_comments(self, shop):
        review = shop.review(finding())
        for event in ("comment", "request changes", "approve", "approve"):
            publish(review, selected=review.findings, event=event)
        page = shop.page()
        assert [each.event for each in page.reviews] == ["comment", "request changes", "approve"]
        assert page.counts == (3, 1, [1])

    def test_old_findings_never_land_on_new_code(self, shop):
        review, old = shop.review(finding()), shop.pull.head
        shop.pull.push(MENDED)
        with pytest.raises(HeadMoved, match=shop.pull.head[:10]):
            publish(review)
        current = shop.review()
        publish(current)
        assert [publish(review, force=True).status for _ in range(2)] == ["posted", "skipped"]
        page = shop.page()
        assert (page.threads[0].commit, shop.pull.head in page.summary) == (old, True)
        shop.pull.close()
        with pytest.raises(HeadMoved, match="closed"):
            publish(replace(current, summary="Another run."), again=True)

    def test_a_token_that_cannot_write_still_prints_the_review(self, shop):
        shop.hub.forbid_writing()
        run, _ = shop.run(FOUND, "--publish", output="text")
        assert (run.exit_code, shop.page().counts) == (1, (0, 0, []))
        assert "rate returns a percentage" in run.stdout
        assert shop.forge.permissions["write"] in run.stderr
        assert "revgraph publish 1" in run.stderr

    def test_a_persons_pending_review_is_not_published(self, shop):
        shop.pull.start_review()
        with pytest.raises(Refused, match="Submit or discard"):
            publish(shop.review(finding()))
        assert shop.forge.conversation(shop.now()) == []

    @pytest.mark.parametrize("fault", [Killed, Unavailable])
    def test_exactly_once_whichever_write_ends_the_run_or_times_out(self, shop, monkeypatch, fault):
        """Each attempt loses the reply to its first write, so every write is the last one once."""

        def lose_reply(count):
            if fault is Killed or writes.count(writes[-1]) % 2:
                raise fault("The reply is lost.")

        def insist(review):
            for _ in range(12):
                with suppress(Killed):
                    return publish(review)
            raise AssertionError("It never came to rest.")

        writes = on_writes(monkeypatch, after=lose_reply)
        insist(shop.review(finding()))
        assert shop.page().counts == (1, 1, [1])
        shop.pull.push(MENDED)
        insist(shop.review(lookup(), rechecks=[Recheck(1, True, "It scales.")]))
        page = shop.page()
        assert (page.counts, shop.pull.head in page.summary) == ((2, 1, [2, 1]), True)
        assert page.threads[0].resolved == (shop.forge.name != "Gitea")

    def test_a_killed_run_is_finished_elsewhere_without_a_model(self, shop, monkeypatch, home):
        def kill(count):
            if count == 1:
                raise Killed

        on_writes(monkeypatch, after=kill)
        with pytest.raises(Killed):
            publish(shop.review(finding()))
        assert shop.page().counts == (1, 0, [] if shop.forge.name == "GitLab" else [1])
        shutil.rmtree(home / "data")
        _, requests = shop.run([], "--publish")
        assert (requests, shop.page().counts) == ([], (1, 1, [1]))

    def test_two_runs_on_one_machine_take_turns(self, shop, monkeypatch):
        reviews = [shop.review(finding()), shop.review(lookup())]
        writes = on_writes(monkeypatch)
        with ThreadPoolExecutor(2) as pool:
            statuses = sorted(each.status for each in pool.map(publish, reviews))
        assert statuses == ["posted", "skipped"]
        assert len(writes) == len(set(writes)) + (shop.forge.name == "GitLab")  # its two notes

    def test_two_machines_that_both_post_converge(self, shop, monkeypatch):
        reviews = [shop.review(finding()), shop.review(finding(title="Another wording"), lookup())]
        monkeypatch.setattr(posting, "pull_lock", lambda *_: nullcontext())
        decided, first_landed = threading.Barrier(2), threading.Event()

        def hold(count):
            if count <= 2 and decided.wait(30):
                assert first_landed.wait(30)

        on_writes(monkeypatch, hold, lambda count: first_landed.set())
        with ThreadPoolExecutor(2) as pool:
            done = {each.status: each for each in pool.map(publish, reviews)}
        page, won = shop.page(), done["posted"].post
        assert (sorted(done), page.counts[:2]) == (["posted", "skipped"], (1, 1))
        assert sorted(e.comments[0].body for e in page.threads) == [e.body for e in won.comments]
        assert page.summary == won.summary
