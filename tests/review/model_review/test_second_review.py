"""A review that is given the earlier one reads only what is new, and keeps the rest."""

import msgspec
import pytest
from msgspec.structs import replace

from revgraph.indexer.base.config import Config
from revgraph.review.change import ReviewRequest
from revgraph.review.report import Review
from revgraph.review.run import RunOptions, run
from support.model_server import Fail, ModelServer
from support.reviews import (
    BROKEN_TAX,
    CART,
    READ,
    TAX,
    claim,
    diligent,
    paths_in,
    report,
    ruling,
    rulings,
)


@pytest.fixture
def again(shop):
    def review(earlier, script=diligent, **flags):
        with ModelServer(script) as server:
            config = Config().with_flags(server.settings() | flags)
            options = RunOptions(hand_back=True, earlier=earlier)
            result = run(ReviewRequest(repo=str(shop.path)), config, options=options).review
        stored = msgspec.json.decode(msgspec.json.encode(result), type=Review)
        assert stored == result
        return stored, sorted({path for each in server.requests for path in paths_in(each)})

    return review


@pytest.fixture
def first(shop, again):
    shop.commit({"notes.txt": "one\n", "shop/show.py": "from shop.tax import rate\n\nrate('de')\n"})
    return again(None, lambda request: diligent(request, claim()))[0]


def test_a_review_holds_its_trail(first):
    review, verify = first.trail.exchanges
    assert [call.tool for call in review.calls] == ["read_file", "read_file"]
    assert ("shop", "head", "shop/cart.py", 1, 6) in review.reads
    assert (verify.name, len(first.trail.diffs)) == ("verify", 3)


def test_only_what_changed_is_read_and_the_other_findings_stay(shop, again, first):
    shop.commit({"notes.txt": "two\n"})
    second, read = again(first)
    assert (read, second.outcome, second.coverage.files_read) == (["notes.txt"], "complete", 3)
    assert [(f.id, f.carried) for f in second.findings] == [(first.findings[0].id, True)]
    assert second.plan.since == first.change.head.commit
    assert second.fingerprint != first.fingerprint


def test_a_push_that_changes_nothing_to_review_asks_no_model(shop, again, first):
    shop.commit({"uv.lock": "version = 1\n"})
    second, _ = again(first, [])
    assert (second.outcome, second.score, second.usage.passes) == ("complete", 3, [])
    assert (second.fingerprint, second.summary) == (first.fingerprint, first.summary)


def test_what_depends_on_the_change_is_read_and_a_mended_finding_goes(shop, again, first):
    shop.commit({"shop/tax.py": TAX.replace("/ 100", "/ 100.0")})
    second, read = again(first)
    assert (read, second.verdict) == (["shop/show.py", "shop/tax.py"], "clean")


def test_a_finding_that_the_model_overlooks_the_second_time_is_verified_again(shop, again, first):
    shop.commit({"shop/tax.py": "# Rates.\n" + BROKEN_TAX})
    second, _ = again(first)
    assert [(f.line, f.carried, bool(f.confirmation)) for f in second.findings] == [
        (11, False, True)
    ]


def test_a_finding_is_looked_at_again_when_its_evidence_changes(shop, again, first):
    def script(request):
        is_verifying = "Finding 1 (" in request.prompt and request.results
        return (
            rulings(ruling(verdict="rejected"))
            if is_verifying
            else diligent(request)
            if request.results
            else READ
        )

    shop.commit({"shop/cart.py": CART.replace("(country)\n", "(country) / 100\n")})
    second, read = again(first, script)
    assert ("shop/tax.py" in read, second.dropped, second.findings) == (True, {"rejected": 1}, [])


def test_all_is_read_again_after_a_failure_or_with_other_settings(again, first):
    failed, _ = again(None, [Fail(400)])
    for earlier, flags in ((failed, {}), (first, {"review.language": "French"})):
        second, read = again(earlier, **flags)
        assert (len(read), "All is reviewed again" in second.plan.reasons[0]) == (3, True)


@pytest.mark.parametrize(
    ("push", "expected"),
    [
        ({"notes.txt": None}, "Scales rates."),
        ({"notes.txt": "two\n"}, "Scales rates. New."),
        ({"more.txt": "one\n"}, "Scales rates and adds notes. New."),
    ],
    ids=["reverted", "edited", "added"],
)
def test_the_summary_describes_only_what_is_still_in_the_change(shop, again, first, push, expected):
    said = {"shop/tax.py": "Scales rates", "notes.txt": "Adds notes"}
    files = [replace(each, summary=said.get(each.path, "")) for each in first.files]
    shop.commit(push)
    second, _ = again(
        replace(first, summary="Scales rates and adds notes.", files=files),
        lambda request: report(files=paths_in(request), summary="New."),
    )
    assert second.summary == expected
