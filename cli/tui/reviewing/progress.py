"""The screen that follows a job: its steps, and every event that it reports."""

import time
from collections.abc import Callable
from functools import partial
from typing import ClassVar, Generic, TypeVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Container, Vertical
from textual.screen import Screen
from textual.widgets import Static

from ....indexer.base.events import Event
from ...i18n import N_, _
from ..job import JobContext, JobOutcome
from ..shell import Shell
from ..widgets.keys import KeyBar
from ..widgets.panes import Line, TextPane, styled, titled

T = TypeVar("T")


class ProgressScreen(Screen[None], Generic[T]):
    """Closes when the job succeeds. If it fails, the screen stays and shows the cause."""

    AUTO_FOCUS = "#said"
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (130, "-wide")]  # noqa: RUF012 (Textual's own type)
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape,q,x", "cancel", N_("Cancel")),
        Binding("escape,q,enter", "close", N_("Back")),
    ]

    def __init__(
        self, shell: Shell, title: str, work: Callable[[JobContext], T], done: Callable[[T], object]
    ) -> None:
        super().__init__()
        self._title, self._done, self._began = title, done, time.monotonic()
        self._heading = Static(id="heading")
        self._steps, self._said = TextPane(follows=True), TextPane(follows=True, id="said")
        self._tasks: dict[str, Event] = {}
        self._end: Line = []
        self._start = partial(shell.start, work, self._on_job_event, self._ended)

    def compose(self) -> ComposeResult:
        yield self._heading
        yield Container(
            Vertical(titled(self._steps, _("Steps")), classes="list"),
            Vertical(titled(self._said, _("Tool calls and events")), classes="detail"),
            classes="split",
        )
        yield KeyBar()

    def on_mount(self) -> None:
        self._job, self._clock = self._start(), self.set_interval(1, self._show_heading)
        self._show_heading()

    def _elapsed(self) -> str:
        return "{}:{:02}".format(*divmod(int(time.monotonic() - self._began), 60))

    def _show_heading(self) -> None:
        state = self._end or [(_("cancelling…") if self._job.is_cancelled else "", "yellow")]
        self._heading.update(
            styled([(self._title, "bold"), (f"  {self._elapsed()}  ", "dim"), *state])
        )

    def _on_job_event(self, event: Event) -> None:
        before, message = self._tasks.get(event.task), " ".join(event.message.split())
        is_call = message.startswith(f"{event.task}: ") and not event.done
        if is_call or event.warning or not before:
            self._said.add(
                [[(f"{self._elapsed()}  ", "dim"), (message, "yellow" if event.warning else "")]]
            )
        self._tasks[event.task] = event._replace(message=message)
        self._show_steps()

    def _show_steps(self) -> None:
        self._steps.show(self._step_line(event) for event in self._tasks.values())

    def _step_line(self, event: Event) -> Line:
        if event.warning or event.failed:
            mark = ("! ", "yellow")
        elif event.finished:
            mark = ("✓ ", "green")
        elif self._end:
            mark = ("✗ ", "red")
        else:
            mark = ("● ", "cyan")
        count = f"  {event.done:,}/{event.total:,}" if event.total and not event.finished else ""
        return [mark, event.message, (count, "dim")]

    def _ended(self, ending: JobOutcome[T]) -> None:
        self._clock.stop()
        if ending.result is not None and self.is_active:
            self.dismiss()
            self._done(ending.result)
            return
        self._end = [(_("failed"), "bold red") if ending.problem else (_("cancelled"), "yellow")]
        self._said.add(
            [[], [(ending.problem or _("Nothing was posted."), "red" if ending.problem else "")]]
        )
        self._show_heading()
        self._show_steps()
        self.refresh_bindings()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        return {"cancel": not self._end, "close": bool(self._end)}.get(action, True)

    def action_cancel(self) -> None:
        self._job.cancel()
        self._show_heading()

    def action_close(self) -> None:
        self.dismiss()
