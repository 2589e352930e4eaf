"""The forge contract as it holds on GitLab, with what is special there."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from msgspec.structs import replace

from revgraph.review.findings import Suggestion
from revgraph.review.forge.errors import PermissionDenied
from revgraph.review.publish.posting import publish
from revgraph.review.publish.record import PostingRecord
from revgraph.review.publish.sync import sync_pull
from revgraph.review.report import Recheck
from support import forge_contract
from support.gitlab_state import LONG_AGO, Refusal
from support.publishing import FOUND, NAME, Killed, finding, lookup, on_writes
from support.reviews import BROKEN_TAX


class Reading(forge_contract.Reading):
    def test_what_only_members_may_read_stays_out_of_a_review(self, shop):
        secret = shop.hub.issue(NAME, "A hole", confidential=True)
        shop.pull.comment("Internal.", internal=True)
        shop.pull.reword("A change", f"Fixes #{secret}")
        assert shop.forge.linked_issues(shop.now()) == shop.forge.conversation(shop.now()) == []

    def test_a_forks_pipeline_and_its_log_reach_the_model(self, shop):
        shop.hub.add("mallory/shop", forked_from_project={"id": 1})
        shop.pull.user, shop.pull.source = "mallory", shop.hub.projects["mallory/shop"]["id"]
        shop.pull.status("tests", "failed", log="section_start:1:step\r\x1b[0KFAILED test_tax\n")
        shop.pull.status("flaky", "failed", log="FAILED test_flaky", allow_failure=True)
        run, requests = shop.run(FOUND, "--publish")
        assert (run.exit_code, run.json["change"]["pull"]["insider"]) == (0, False)
        assert "FAILED test_tax" in requests[0].prompt and "test_flaky" not in requests[0].prompt
        assert "section_start" not in requests[0].prompt
        assert run.stderr.count("commit statuses of the fork") == 1


class Publishing(forge_contract.Publishing):
    test_a_persons_pending_review_is_not_published = None  # Drafts are never touched here.

    def test_unchanged_lines_and_renamed_files_are_placed(self, shop):
        shop.pull.push({"shop/tax.py": None, "shop/rates.py": f"# Rates\n{BROKEN_TAX}"})
        publish(shop.review(finding(side="old"), lookup(path="shop/rates.py", line=10)))
        places = {(each.path, each.line, each.side) for each in shop.page().threads}
        assert places == {("shop/rates.py", 10, "old"), ("shop/rates.py", 10, "new")}

    def test_a_finding_that_cannot_be_placed_still_gets_a_thread(self, shop):
        shop.hub.too_large = {"shop/tax.py"}
        publish(shop.review(finding()))
        assert shop.page().threads[0].comments[0].body.endswith("At `shop/tax.py:10`.")
        shop.pull.push(forge_contract.MENDED)
        publish(shop.review(rechecks=[Recheck(1, True, "It scales.")]))
        assert (shop.page().counts, shop.page().threads[0].resolved) == ((2, 1, [2]), True)

    def test_a_thread_that_keeps_failing_is_left_to_the_next_run(self, shop, monkeypatch):
        def fail(position):
            raise Refusal(500, "500 Internal Server Error")

        review, events = shop.review(finding()), []
        with monkeypatch.context() as patch:
            patch.setattr(shop.pull, "refuse_position", fail)
            publish(review, listener=events.append)
        assert ["next run" in each.message for each in events if each.warning] == [True]
        assert (shop.page().counts, shop.status()[0][0]) == ((1, 1, []), "failed")
        publish(review)
        assert shop.page().counts == (1, 1, [1])

    def test_a_suggestion_gives_no_quick_action(self, shop):
        edit = Suggestion(10, 10, ["    return percent"], ["```", "/merge"])
        publish(shop.review(finding(suggestion=edit, why="/close"), summary="/approve"))
        assert shop.hub.quick_actions == []
        assert "suggestion" not in shop.page().threads[0].comments[0].body

    def test_the_status_joins_a_pipeline_for_merged_results(self, shop):
        pull = shop.pull
        merge = pull.repo.git("commit-tree", "main^{tree}", "-p", "main", "-p", pull.head, "-mx")
        pipeline = pull.start_pipeline(merge, "refs/merge-requests/1/merge")
        pull.status("tests", "failed")
        publish(shop.review())
        assert (pull.pipeline, shop.status()) == (pipeline, [("passed", "No open findings")])
        assert [each.state for each in shop.forge.checks(shop.now())] == ["failed"]
        pull.push(forge_contract.MENDED)
        assert shop.status() == shop.forge.checks(shop.now()) == []

    def test_a_second_pipeline_of_the_commit_gets_the_status_too(self, shop):
        publish(shop.review(finding()))
        second = shop.pull.start_pipeline()
        shop.run([], "--publish")
        last = shop.hub.statuses[-1]
        assert (last["pipeline_id"], last["status"]) == (second["id"], "failed")

    @pytest.mark.parametrize("status", ["skipped", "failed"])
    def test_the_status_does_not_pass_a_pipeline_that_ran_nothing(self, shop, status):
        """As after `[skip ci]`, or with a mistake in `.gitlab-ci.yml`."""
        shop.pull.start_pipeline(status=status)
        events = []
        publish(shop.review(), listener=events.append)
        assert ["ran no job" in each.message for each in events if each.warning] == [True]
        assert (shop.page().counts, shop.status()) == ((1, 1, []), [])
        publish(shop.review(finding()), again=True)
        assert shop.status()[0][0] == "failed"

    @pytest.mark.parametrize(("by_push", "state"), [(True, "failed"), (False, "passed")])
    def test_a_thread_that_a_push_resolved_still_counts(self, shop, by_push, state):
        publish(shop.review(finding()))
        thread = shop.page().threads[0].comments[0].id
        shop.pull.push({"shop/tax.py": BROKEN_TAX.replace("return percent", "return (percent)")})
        shop.pull.outdate(thread, "mallory" if by_push else "alice", resolves=by_push)
        if not by_push:
            shop.pull.discussion_of(thread)["notes"][-1]["created_at"] = LONG_AGO
            shop.pull.resolve(thread)
        publish(shop.review(finding()))
        assert (shop.status()[0][0], len(shop.page().threads)) == (state, 1)

    def test_an_approval_is_given_taken_back_and_can_be_refused(self, shop):
        review = shop.review(finding())
        for event, approvers in (("approve", ["bot"]), ("request changes", [])):
            publish(review, event=event)
            assert shop.pull.approvers == approvers
        shop.hub.may_approve = False
        with pytest.raises(PermissionDenied, match="approval rules"):
            publish(replace(review, summary="Again."), event="approve")
        assert shop.page().counts == (2, 1, [1])

    def test_two_runs_that_finish_one_review_leave_one_thread(self, shop, monkeypatch):
        both_have_read = threading.Barrier(2)

        def kill(count):
            if count == 1:
                raise Killed

        def finish(_):
            pull = shop.now()
            sync_pull(shop.forge, pull, PostingRecord.read(shop.forge, pull), print)

        on_writes(monkeypatch, lambda count: count in (2, 3) and both_have_read.wait(30), kill)
        with pytest.raises(Killed):
            publish(shop.review(finding()))
        with ThreadPoolExecutor(2) as pool:
            list(pool.map(finish, range(2)))
        finish(None)
        assert shop.page().counts == (1, 1, [1])
