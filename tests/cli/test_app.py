import asyncio
import json
import sys
import threading
from contextlib import nullcontext

import pytest

from revgraph.cli.i18n import set_language
from revgraph.cli.tui.app import RevgraphApp
from revgraph.cli.tui.widgets.terminal import show_error
from revgraph.review.history.records import RunSubject
from revgraph.review.history.store import History
from revgraph.review.watch.status import is_running
from support.github_fake import FakeGitHub
from support.learning import NAME, Loop
from support.model_server import ModelServer
from support.repos import make_repo
from support.reviews import claim, configure, diligent, make_shop
from support.screens import screen_text

MARKUP = "[bold]odd[/] \x1b[2J"


class User:
    """Unlike the pilot's own waits, these do not wait for an idle processor."""

    def __init__(self, pilot):
        self.app, self.pilot, self.press = pilot.app, pilot, pilot.press

    @property
    def text(self):
        return screen_text(self.app)

    async def until(self, condition):
        for _ in range(1200):
            if condition():
                return
            await asyncio.sleep(0.05)
        pytest.fail(f"It never came:\n{self.text}")

    async def sees(self, *texts):
        await self.until(lambda: all(map(self.text.__contains__, texts)))

    async def does(self, keys, *texts):
        await self.press(*keys.split())
        await self.sees(*texts)


@pytest.fixture
def use(home, monkeypatch):
    """Runs a session with the app, at the smallest size."""

    def run(session, config="provider: none\n"):
        if config is not None:
            text = config if isinstance(config, str) else json.dumps(config)
            configure(home / "config", {"config.yml": text})

        async def main():
            async with RevgraphApp().run_test(size=(80, 24), notifications=True) as pilot:
                await session(User(pilot))
            for job in pilot.app.jobs:
                job.wait()

        asyncio.run(main())

    monkeypatch.chdir(home)
    monkeypatch.setenv("LC_ALL", "C.UTF-8")
    yield run
    set_language("en")


@pytest.fixture
def loop(tmp_path, monkeypatch, revgraph):
    with FakeGitHub(tmp_path / "github", monkeypatch) as hub:
        yield Loop(hub, revgraph)


def writes(hub):
    return [call for call, _, _ in hub.calls if call.writes]


def test_in_a_pipe_it_prints_the_help(revgraph):
    assert revgraph() == revgraph("--help")


def test_home_comes_though_the_set_up_took_the_first_paint(use, monkeypatch):
    def unless_first(main, callback):
        monkeypatch.delattr(type(main), "call_after_refresh")

    async def session(user):
        await user.sees("Set-up, step 1")
        await user.does("escape", "No review yet. Press n")

    monkeypatch.setattr("revgraph.cli.tui.app.MainScreen.call_after_refresh", unless_first)
    use(session, None)


def test_a_first_start_offers_the_set_up_once_and_empty_screens_say_what_to_do(use):
    async def first(user):
        await user.sees("Set-up, step 1")
        await user.does("escape", "No review yet. Press n", "Choose or fix the model")

    async def second(user):
        await user.sees("No review yet. Press n")
        await user.does("right", "No repository yet")
        await user.does("5", "No job yet", "Not running")
        await user.does("7", "claude is not installed", "Choose a model")
        await user.does("8 G", "Webhook", "webhook.url")
        await user.does("9", "Publish a review first")
        await user.does("question_mark", "Read the reviewed pull requests again", "Find a command")
        await user.does("escape colon g r a p enter", "No repository yet")
        assert user.app.main.tabs.current == "graph"
        await user.pilot.click("Tabs", offset=(3, 0))
        await user.sees("Last reviews")

    use(first, None)
    use(second, None)


def test_a_pull_request_is_followed_triaged_and_posted_only_after_a_yes(use, loop):
    pull, go_on = loop.open(), threading.Event()

    def script(request):
        assert not request.results or go_on.wait(60)
        return diligent(request, claim(title=MARKUP))

    async def session(user):
        await user.sees("GitHub: bot")
        await user.does("n", "Which repository?", NAME)
        await user.does("enter", "#1", "A change", "alice")
        await user.does("enter", "✓ Tracing the change", "read_file shop/cart.py")
        go_on.set()
        await user.sees("Blocking: 1 P1")
        await user.does("j", "[bold]odd[/]", "10▶+    return percent")
        await user.does("j", "read 1 of 1 file", "shop/cart.py:5")
        await user.does("j", 'read_file {"path": "shop/tax.py"}', "shop/cart.py  1-")
        await user.does("G", "return percent / 100")
        await user.does("p", "Post this on acme/shop#1 as bot?", "Comment on shop/tax.py:10")
        await user.does("enter n", "t Triage")
        await user.does("t", "1 open")
        await user.does("s f", "How should it end?")
        await user.does("home enter", "Post this on acme/shop#1 as bot?")
        assert not writes(loop.hub)
        await user.does("y", "Commented, with 1 finding", "A change  posted")
        assert "\x1b" not in user.text

    with ModelServer(script) as model:
        watch = {"repos": [{"repo": NAME, "publish": True}]}
        own = {"publish": True, "review": {"verify": False}, "watch": watch}
        use(session, model.settings() | own)
    assert [thread.line for thread in loop.threads(pull)] == [10]


def test_cancelling_stops_a_model_that_hangs_and_is_no_clean_review(use, tmp_path, monkeypatch):
    monkeypatch.chdir(make_shop(tmp_path / "shop").path)

    async def session(user):
        await user.does("2", "shop (here)")
        await user.does("n", "feature  this branch", "main")
        await user.press("enter")
        await user.until(lambda: model.requests)
        await user.does("escape", "cancelled", "Nothing was posted")
        await user.does("escape 4", "interrupted")

    with ModelServer(lambda request: model.hang(request)) as model:
        use(session, model.settings())


def test_a_clone_is_indexed_explored_and_its_rules_and_prompt_shown(use, tmp_path, monkeypatch):
    shop = make_shop(tmp_path / "shop")
    shop.commit({".revgraph/rules.md": "Amounts are in cents.\n"})
    monkeypatch.chdir(shop.path)

    async def session(user):
        await user.does("3", "0 of 3 source files")
        await user.does("i", "Indexed 3 files.", "fully, 3 source files")
        await user.does("enter", "rate function shop/tax.py:1")
        await user.does("escape 6", "Amounts are in cents.")
        await user.does("p", "this branch")
        await user.does("enter", "The prompt for shop feature", ": system")

    use(session)


def test_watching_and_publishing_change_the_config_only_when_confirmed(use, loop, home):
    file, written = home / "config/config.yml", "# mine\nwatch:\n  repos:\n    - acme/other\n"
    configure(home / "config", {"repositories/acme/shop.yml": "review:\n  verify: false\n"})

    async def session(user):
        await user.does("2", "acme/other")
        await user.does("slash s h o p enter", "review.verify", "repositories/acme/shop.yml:2")
        await user.does("w", "+ acme/shop")
        await user.does("escape", "no; w watches it")
        assert file.read_text() == written
        await user.does("w", "+ acme/shop")
        await user.does("enter", "Publishes  no")
        await user.does("p", "publish: true")
        await user.does("enter", "pushes, posts")
        assert file.read_text().startswith(written)
        await user.does("w", "enter writes")
        await user.does("enter", "no; w watches it")

    use(session, written)
    assert file.read_text() == written


def test_a_broken_config_is_named_and_an_edit_mends_it_and_changes_the_language(use, monkeypatch):
    mend = "import sys; open(sys.argv[-1], 'w').write('review: {language: pt-BR}')"
    monkeypatch.setenv("VISUAL", f'{sys.executable} -c "{mend}"')
    monkeypatch.setattr(RevgraphApp, "suspend", lambda self: nullcontext())

    async def session(user):
        await user.does("8", "This cannot be read", "provder")
        await user.does("e", "Origens e hooks", "1 Início", "9 Lições", "q Sair")

    use(session, "provder: none\n")


def test_the_history_is_paged_and_filtered(use):
    with History() as history:
        for number in range(1, 231):
            run = history.begin(RunSubject(f"acme/r{number % 2}", pull=number), "command")
            history.abort(run, "failed" if number == 3 else "interrupted", f"reason {number}")

    async def session(user):
        await user.does("4", "1/230", "reason 230")
        await user.press("G")
        await user.until(lambda: len(user.app.main.page.table.rows) == 230)
        await user.does("G", "230/230", "acme/r1#1")
        await user.press("slash")
        user.app.main.page.box.value = "acme/r1 failed 1d"
        await user.sees("1/1 ", "reason 3")
        await user.does("space z enter", "Nothing matches")
        await user.does("escape", "1/230")
        await user.pilot.click("ReviewsPage TablePane", offset=(5, 3))
        await user.sees("2/230", "reason 229")

    use(session)


def test_home_keeps_reviews_in_view_and_runs_have_titles(use, revgraph, tmp_path, monkeypatch):
    monkeypatch.setattr("revgraph.cli.tui.pages.home._LAST", 3)
    shop = make_repo(tmp_path / "shop", {"a.py": "x = 1\n"})
    shop.git("checkout", "-b", "topic")
    shop.write({"a.py": "x = 2\n"})
    shop.git("commit", "-am", "Raise the limit")
    with History() as history:
        history.abort(history.begin(RunSubject("acme/paid"), "command"), "failed", "No credit")

    def check(*flags):
        revgraph("review", "--provider=none", *flags, cwd=shop.path)

    check()
    check("--commit=HEAD")
    check("--head=topic")
    shop.write({"a.py": "x = 3\n"})
    shop.git("add", ".")
    check("--staged", "--base=HEAD")
    with History() as history:
        titles = [run.title for run in history.runs(limit=4)]
        assert titles == ["topic, with staged edits", "topic", "Raise the limit", "topic"]
        with history.database.writing() as connection:  # as the first release stored it
            connection.execute("UPDATE runs SET title = '' WHERE title = 'topic'")
    assert revgraph("history").stdout.count("Raise the limit") == 3

    async def session(user):
        await user.sees("No credit", "topic, with staged edits", "Raise the limit", "1/3")

    use(session)


def test_the_watch_runs_here_and_ends_with_the_app(use, loop, revgraph, monkeypatch):
    monkeypatch.setattr("revgraph.cli.tui.app._POLL", 0.25)
    pull, config = loop.open(), {"provider": "none", "watch": {"repos": [NAME]}}

    async def session(user):
        assert revgraph("enqueue", pull.url).exit_code == 0
        await user.does("5", "queued", "Not running")
        await user.does("s", "posts on 0 repositories")
        await user.does("y", "Running here", "finished")
        await user.does("S", "The watch has stopped.", "Not running")
        user.app.clear_notifications()  # They would cover the log for five seconds.
        await user.does("s y", "Watching 1 repository")
        await user.until(is_running)
        await user.does("q", "Quitting stops the watch")
        await user.press("y")

    use(session, config)
    assert not revgraph("watch", "--status", "--format=json").json["running"]
    assert not writes(loop.hub)


def test_a_proposed_lesson_is_accepted_and_a_stored_review_posted(use, loop, home):
    for _ in range(2):
        loop.rejected()
    assert loop.proposed()
    loop.review(pull := loop.open(), claim(), flags=("--no-verify",))

    async def session(user):
        await user.does("9", "2 published findings", "100%", "proposed")
        await user.does("j", "we use percentages")
        await user.does("a", "Accept this lesson?")
        await user.does("y", "accepted")
        await user.does("4", "acme/shop#3")
        await user.pilot.double_click("ReviewsPage TablePane", offset=(5, 2))
        await user.sees("Summary")
        await user.does("p", "Post this on acme/shop#3 as bot?")
        show_error(user.app, "A problem\nof\nfour\nlines.")
        await user.sees("A problem", "Post this on acme/shop#3 as bot?", "y Yes  n No")
        dialog, toast = (user.app.screen.query_one(each) for each in ("Vertical", "Toast"))
        assert not dialog.region.overlaps(toast.region)
        await user.does("y", "Posted: ")

    use(session)
    assert "effect:" in (home / "config/lessons.md").read_text()
    assert len(loop.threads(pull)) == 1


@pytest.mark.parametrize("no_color", [False, True])
def test_no_background_is_fixed_and_no_color_keeps_the_text_visible(use, monkeypatch, no_color):
    if no_color:
        monkeypatch.setenv("NO_COLOR", "1")

    async def session(user):
        await user.sees("Next")
        strips = user.app.screen._compositor.render_strips()
        styles = {part.style for strip in strips for part in strip if part.style}
        colours = {style.color.number for style in styles if style.color}
        assert all(style.bgcolor is None or style.bgcolor.is_default for style in styles)
        assert (colours == {None}) == no_color
        assert all(style.color is None or style.color.is_system_defined for style in styles)

    use(session)


def test_a_crash_shows_no_local_variable(capsys):
    def crash(token):
        raise RuntimeError("a fault of ours")

    async def session():
        async with RevgraphApp().run_test() as pilot:
            pilot.app.call_later(crash, "terces"[::-1])
            await pilot.pause()

    with pytest.raises(RuntimeError):
        asyncio.run(session())
    printed = "".join(capsys.readouterr())
    assert "a fault of ours" in printed
    assert "secret" not in printed
