"""From dismissals to lessons, and what lessons do to a review."""

import pytest

from revgraph.indexer.base.folders import config_home
from revgraph.review.history.store import History
from revgraph.review.triage.state import Triage
from support.learning import DROPPING, write_lessons
from support.repos import make_repo
from support.reviews import BROKEN_TAX, claim, configure, diligent, make_shop, review_with


@pytest.fixture
def shop(tmp_path):
    return make_shop(tmp_path / "shop")


@pytest.fixture
def review(revgraph, shop):
    def run(output="json", **changes):
        def script(request):
            return diligent(request, claim(**changes))

        done, _ = review_with(revgraph, shop, script, "--no-verify", output=output)
        return done.json if output == "json" else done.stdout

    return run


@pytest.fixture
def dismiss(review, revgraph):
    """One more review, whose finding is dismissed. Gives the proposals."""

    def run(reason="we use percentages", agent="", **changes):
        with History() as history:
            triage = Triage(history, review(**changes)["run"])
            triage.dismiss(triage.item("F1"), reason, agent)
        return revgraph("lessons", "--format=json").json["proposed"]

    return run


def test_twice_ranks_down_and_three_times_drops(dismiss, review, revgraph):
    assert dismiss() == []
    [proposal] = dismiss("by design", title="rate now returns a percentage, not a fraction")
    lesson = proposal["lesson"]
    assert [lesson[key] for key in ("effect", "repository", "paths", "lens", "category")] == [
        *("rank down", "shop", ["/shop/tax.py"], "general", "correctness")
    ]
    assert "by design" in revgraph("lessons").stdout
    assert review()["findings"][0]["severity"] == "P1"
    revgraph("lessons", "accept", lesson["id"])
    assert review()["findings"][0]["severity"] == "P2"
    assert review(severity="P2")["worth_checking"]

    file = config_home() / "lessons.md"
    file.write_text(mine := file.read_text().replace("Dismissed 2 times.", "My  own *words*."))
    assert [each["lesson"]["effect"] for each in dismiss()] == ["drop"]
    revgraph("lessons", "accept", lesson["id"])
    assert file.read_text() == mine.replace("rank down", "drop")
    assert review()["findings"] == []
    text = review("text")
    assert f"(dropped by lesson {lesson['id']})" in text and "1 hidden by lessons" in text
    assert review(title="Spain raises a KeyError")["findings"]

    assert "My  own *words*." in revgraph("lessons", "discard", lesson["id"]).stdout
    assert review()["findings"] and revgraph("lessons").stdout.startswith("No lesson")


@pytest.mark.parametrize(
    "second",
    [{"reason": "waived: later"}, {"agent": "model"}, {"severity": "P0"}, {"category": "tests"}],
)
def test_what_is_no_second_dismissal(dismiss, second):
    dismiss()
    assert dismiss(**second) == []


def test_an_outsider_teaches_nothing(loop):
    for _ in range(2):
        pull = loop.published()
        pull.comment("/revgraph F1 rejected: no", user="mallory")
        pull.resolve(loop.first(pull), "mallory")
    assert loop.proposed() == []
    for pull in loop.hub.pulls.values():
        pull.resolve(loop.first(pull), "alice")
    loop.published().comment("/revgraph F1 fixed")
    [proposal] = loop.proposed()
    assert (len(proposal["evidence"]), len(proposal["against"])) == (2, 1)


def test_no_lesson_hides_a_p0_even_one_that_is_pinned_lower(review):
    write_lessons(DROPPING)
    assert review(severity="P0")["findings"][0]["severity"] == "P0"
    configure(config_home(), {"config.yml": "review: {categories: {correctness: P2}}"})
    assert review(severity="P0")["findings"] and not review()["findings"]


def test_a_proposal_is_tried_edited_and_shared(dismiss, review, revgraph, shop, loop, tmp_path):
    dismiss()
    [proposal] = dismiss()
    id, draft = proposal["lesson"]["id"], tmp_path / "draft.md"
    draft.write_text(proposal["markdown"].replace("effect", "efect"))
    assert (
        "`efect: rank down` is no field" in revgraph("lessons", "edit", id, "--from", draft).stderr
    )
    draft.write_text(mine := proposal["markdown"].replace("rank down", "Drop") + "\nAsk  Bo.\n")
    assert revgraph("lessons", "edit", id, "--from", draft).exit_code == 0
    [case] = loop.finding([claim()], "lessons", "try", id)["cases"]
    assert [(each["without"], each["under"]) for each in case["findings"]] == [("P1", "")]
    assert review()["findings"]
    assert revgraph("lessons", "accept", id, "--to-repo").exit_code == 2
    assert revgraph("lessons", "accept", id, "--to-repo", cwd=shop.path).exit_code == 0
    assert (shop.path / ".revgraph/lessons.md").read_text().endswith(mine)
    assert not (config_home() / "lessons.md").exists() and review()["hidden"]


def test_a_pull_request_cannot_bring_its_own_lesson(loop):
    pull = loop.open({"shop/tax.py": BROKEN_TAX, ".revgraph/lessons.md": DROPPING})
    assert loop.review(pull, claim())["findings"]


def test_a_carried_finding_meets_todays_lessons(loop):
    file = write_lessons(DROPPING.replace("drop", "rank down"))
    loop.review(pull := loop.open(), claim(), flags=["--no-verify"])
    for number, severity in enumerate(["P2", "P1"]):
        pull.push({f"more{number}.py": "MORE = 1\n"})
        [finding] = loop.review(pull, flags=["--no-verify"])["findings"]
        assert (finding["carried"], finding["severity"]) == (True, severity)
        file.write_text("")


def test_a_lesson_that_cannot_be_read_hides_nothing_and_is_named(review, revgraph):
    write_lessons(DROPPING + "- pathz: docs/\n")
    found = review()
    assert found["findings"] and "lessons.md:6: `pathz: docs/` is no field" in found["notes"][0]
    assert revgraph("lessons").exit_code == 1
    assert revgraph("lessons", "discard", "pc").exit_code == revgraph("lessons").exit_code == 0


def test_a_shared_route_proposes_a_link_that_opens_nothing_by_itself(revgraph, shop, tmp_path):
    web = make_repo(tmp_path / "web", {"page.js": "fetch(`${host}/api/tax-rates/${id}`);\n"})
    decoy = make_repo(tmp_path / "decoy", {"page.js": "fetch('/api/tax-rates-old');\n"})
    shop.git("switch", "-q", "main")
    shop.commit({"shop/api.py": 'ROUTE = "/api/tax-rates/<id>"\n'})
    shop.git("switch", "-qc", "rename")
    shop.commit({"shop/api.py": 'ROUTE = "/api/rates/<id>"\n'})
    revgraph("index", web.path, decoy.path)
    found = claim(path="shop/api.py", line=1, quote="ROUTE =", title="The route moved")

    def reviewed(*flags):
        run, requests = review_with(revgraph, shop, lambda r: diligent(r, found), *flags)
        return run.json, requests[0].prompt

    reviewed("--no-verify")
    assert revgraph("lessons", "--format=json").json["proposed"] == []
    reviewed()
    [proposal] = revgraph("lessons", "--format=json").json["proposed"]
    assert proposal["lesson"]["link"] == "web" and "page.js:1" in proposal["markdown"]
    revgraph("lessons", "accept", proposal["lesson"]["id"])
    review, prompt = reviewed()
    assert (
        "web" not in prompt and "page.js" not in prompt and "cannot see" in str(review["context"])
    )
    configure(config_home(), {"config.yml": f"workspace: ['{shop.path}', '{web.path}']"})
    assert "pass repo=web" in reviewed()[1]


def test_a_package_link_needs_no_lesson(revgraph, shop, tmp_path):
    manifest = '[project]\nname = "web"\ndependencies = ["shop"]\n'
    web = make_repo(tmp_path / "web", {"a.py": 'Q = "tax.changed"\n', "pyproject.toml": manifest})
    shop.commit({"shop/bus.py": 'TOPIC = "tax.changed"\n'})
    found = claim(path="shop/bus.py", line=1, quote="TOPIC =")
    revgraph("index", web.path)
    review_with(revgraph, shop, lambda request: diligent(request, found))
    assert len(revgraph("lessons", "--format=json").json["proposed"]) == 1
    shop.commit({"pyproject.toml": '[project]\nname = "shop"\n'})
    revgraph("index", shop.path)
    assert revgraph("lessons", "--format=json").json["proposed"] == []
