"""A review from the app: pick a change, and follow the work until there is something to read."""

import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, ClassVar, Generic, TypeVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Container, Vertical
from textual.screen import Screen
from textual.widgets import Static

from ...indexer.base.errors import UserError
from ...indexer.base.events import Event
from ...review.change import Request
from ...review.forge.pulls import parse_pull
from ...review.preview import Preview
from ...review.setup.known import Known, Reviewable, known_repositories, reviewable
from ..i18n import N_, _
from ..text.review import review_lines
from ..text.rules import prompt_lines
from . import work
from .dialogs import Picker
from .job import Context, Ending
from .keys import KeyBar
from .pages.repository_page import repository_row
from .panes import Line, Reader, Row, styled, titled
from .run import TextScreen, open_run

if TYPE_CHECKING:
    from ...review.run import RunResult
    from .shell import Shell

T = TypeVar("T")
Chosen = Callable[[str, Request], object]


def start_review(shell: "Shell", known: Known | None) -> None:
    def reviewed(name: str, result: "RunResult") -> None:
        review, run = result.review, result.id
        if run:
            open_run(shell, run)
        else:
            shell.push_screen(TextScreen(name, [[_("It is not saved.")], *review_lines(review)]))

    def run(name: str, request: Request) -> None:
        title = _("Reviewing {change}").format(change=name)
        job = partial(work.review, request)
        shell.push_screen(LiveScreen(shell, title, job, partial(reviewed, name)))

    _pick(shell, known, run)


def show_prompt(shell: "Shell", known: Known) -> None:
    def run(name: str, request: Request) -> None:
        def show(preview: Preview) -> None:
            shell.push_screen(TextScreen(title, list(prompt_lines(preview))))

        title = _("The prompt for {change}").format(change=name)
        shell.push_screen(LiveScreen(shell, title, partial(work.prompt, request), show))

    _pick(shell, known, run)


def _pick(shell: "Shell", known: Known | None, chosen: Chosen) -> None:
    def picked(choice: Known | Reviewable | None) -> None:
        if isinstance(choice, Known):
            _pick(shell, choice, chosen)
        elif choice:
            is_own = known and choice.request.repo
            gap = "" if choice.request.pull else " "
            chosen(
                f"{known.name}{gap}{choice.name}" if known and is_own else choice.name,
                choice.request,
            )

    def repositories() -> list[list[Row[Known | Reviewable]]]:
        rows = map(repository_row, known_repositories(shell.config))
        return [[Row(row.key, row.cells[:2], row.value) for row in rows]]

    def typed(text: str) -> Row[Known | Reviewable] | None:
        with suppress(UserError):
            url, number = parse_pull(text)
            if url or known:
                request = Request(pull=text, repo=None if url or not known else known.spec)
                name = text if url else f"#{number}"
                cells = [(name, "cyan"), _("this pull request"), ""][: 3 if known else 2]
                return Row(name, cells, Reviewable(request, name))
        return None

    if known is None:
        hint = _("a repository, or a pull request such as acme/shop#7")
        shell.push_screen(Picker(_("Which repository?"), hint, repositories, typed), picked)
        return
    title = _("Which change of {repository}?").format(repository=known.name)
    hint = _("a branch, a title, or the number of a pull request")
    picker = Picker(title, hint, lambda: ([*map(_row, e)] for e in reviewable(known)), typed)
    shell.push_screen(picker, picked)


def _row(change: Reviewable) -> Row[Known | Reviewable]:
    branch = _("this branch, with its uncommitted edits") if change.is_checked_out else _("branch")
    about = change.title if change.request.pull else (branch, "dim")
    return Row(change.name, [(change.name, "cyan"), about, (change.author, "dim")], change)


class LiveScreen(Screen[None], Generic[T]):
    """The steps of a job and all that it says. It stays, with the cause, if the job fails."""

    AUTO_FOCUS = "#said"
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (130, "-wide")]  # noqa: RUF012 (Textual's own type)
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape,q,x", "cancel", N_("Cancel")),
        Binding("escape,q,enter", "close", N_("Back")),
    ]

    def __init__(
        self, shell: "Shell", title: str, work: Callable[[Context], T], done: Callable[[T], object]
    ) -> None:
        super().__init__()
        self._title, self._done, self._began = title, done, time.monotonic()
        self._heading = Static(id="heading")
        self._steps, self._said = Reader(follows=True), Reader(follows=True, id="said")
        self._tasks: dict[str, Event] = {}
        self._end: Line = []
        self._start = partial(shell.start, work, self._hear, self._ended)

    def compose(self) -> ComposeResult:
        yield self._heading
        yield Container(
            Vertical(titled(self._steps, _("Steps")), classes="list"),
            Vertical(titled(self._said, _("Tool calls and events")), classes="detail"),
            classes="split",
        )
        yield KeyBar()

    def on_mount(self) -> None:
        self._job, self._clock = self._start(), self.set_interval(1, self._head)
        self._head()

    def _elapsed(self) -> str:
        return "{}:{:02}".format(*divmod(int(time.monotonic() - self._began), 60))

    def _head(self) -> None:
        state = self._end or [(_("cancelling…") * self._job.is_cancelled, "yellow")]
        self._heading.update(
            styled([(self._title, "bold"), (f"  {self._elapsed()}  ", "dim"), *state])
        )

    def _hear(self, event: Event) -> None:
        before, message = self._tasks.get(event.task), " ".join(event.message.split())
        is_call = message.startswith(f"{event.task}: ") and not event.done
        if is_call or event.warning or not before:
            self._said.add([[(f"{self._elapsed()}  ", "dim"), (message, "yellow" * event.warning)]])
        self._tasks[event.task] = event._replace(message=message)
        self._list()

    def _list(self) -> None:
        self._steps.show(
            [
                ("! ", "yellow")
                if each.warning or each.message.endswith(": failed")
                else ("✓ ", "green")
                if each.finished
                else ("✗ ", "red")
                if self._end
                else ("● ", "cyan"),
                each.message,
                (f"  {each.done:,}/{each.total:,}" * bool(each.total and not each.finished), "dim"),
            ]
            for each in self._tasks.values()
        )

    def _ended(self, ending: Ending[T]) -> None:
        self._clock.stop()
        if ending.result is not None and self.is_active:
            self.dismiss()
            self._done(ending.result)
            return
        self._end = [(_("failed"), "bold red") if ending.problem else (_("cancelled"), "yellow")]
        self._said.add(
            [[], [(ending.problem or _("Nothing was posted."), "red" * bool(ending.problem))]]
        )
        self._head()
        self._list()
        self.refresh_bindings()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        return {"cancel": not self._end, "close": bool(self._end)}.get(action, True)

    def action_cancel(self) -> None:
        self._job.cancel()
        self._head()

    def action_close(self) -> None:
        self.dismiss()
