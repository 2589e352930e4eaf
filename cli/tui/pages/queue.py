"""The watch's jobs and log. It can run here, in a process that ends with the app."""

import time
from collections.abc import Iterator
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical

from ....indexer.base.events import Event
from ....review.queue.records import Job
from ....review.watch.context import WatchContext, local_time
from ....review.watch.status import WatchStatus, outlook, status
from ...i18n import N_, _, counted
from ...text.watch import STYLES
from .. import work
from ..job import JobOutcome
from ..shell import Shell
from ..widgets.dialogs import Confirm
from ..widgets.lines import age, heading
from ..widgets.panes import Line, TableRow, TextPane, labelled_values, titled
from ..widgets.terminal import show_error, show_notice
from .page import FILTER, BasePage

_STATES = {
    "queued": N_("queued"),
    "running": N_("running"),
    "finished": N_("finished"),
    "failed": N_("failed"),
    "skipped": N_("skipped"),
}


class QueuePage(BasePage[Job]):
    TITLE, POLLS, HINT = N_("Jobs"), True, N_("a part of its name")
    HEADINGS = ("ID", N_("Age"), N_("Change"), N_("State"), N_("About"))
    EMPTY = N_("No job yet. Watch a repository with 2 and then w, and start the watch with s.")
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("s", "start", N_("Start"), tooltip=N_("Start the watch in this app")),
        Binding("S", "stop", N_("Stop"), tooltip=N_("Stop the watch; again, its reviews too")),
        Binding("enter", "open", N_("Open"), tooltip=N_("Open the review")),
        FILTER,
    ]

    def __init__(self, shell: Shell) -> None:
        super().__init__(shell)
        self._log_pane = TextPane(follows=True)
        self._status: WatchStatus | None = None

    def compose(self) -> ComposeResult:
        yield next(iter(super().compose()))
        yield Vertical(self.reader, titled(self._log_pane, _("Log")), classes="detail")

    def rows(self) -> list[TableRow[Job]]:
        with WatchContext(self.shell.config) as context:
            self._status = now = status(context)
        return [_row(job) for job in (*now.jobs, *now.recent)]

    def name_of(self, value: Job | None) -> str:
        return _("Watch")

    def show_detail(self) -> None:
        super().show_detail()
        self.show_log()
        self.refresh_bindings()

    def show_log(self) -> None:
        nothing = [(_("A watch that is started here shows its log here."), "dim")]
        self._log_pane.show(self.shell.watch_log or [nothing])

    def describe(self, value: Job | None) -> Iterator[Line]:
        if now := self._status:
            yield from self._watch_lines(now)
        if value:
            with WatchContext(self.shell.config) as context:
                requests, why = context.queue.requests(value.id), outlook(context, value)
            yield from heading(value.name, value.head[:10])
            yield from ([text] for text in (value.title, why) if text)
            yield from labelled_values(
                [
                    (_("From"), ", ".join(f"{e.source} {e.user}".strip() for e in requests)),
                    (_("Due"), local_time(value.due) if value.state == "queued" else ""),
                    (_("Published"), value.published or ""),
                ]
            )

    def _watch_lines(self, now: WatchStatus) -> Iterator[Line]:
        if job := self.shell.watching:
            yield [(_("Stopping…") if job.is_finishing else _("Running here"), "bold green")]
        elif now.running:
            yield [(_("Running as process {pid}").format(pid=now.pid), "bold green")]
        else:
            yield [(_("Not running"), "bold")]
        spent = (
            counted("{count} repository", "{count} repositories", len(now.repositories)),
            counted(
                "{count} review in an hour", "{count} reviews in an hour", now.reviews_last_hour
            ),
            counted("{count} token in a day", "{count} tokens in a day", now.tokens_last_day),
        )
        yield [(" · ".join(spent), "dim")]
        for hold in now.holds:
            yield [(_("Paused until {time}.").format(time=local_time(hold.until)), "yellow")]
            yield [hold.reason]
        yield from ([("! ", "red"), problem] for problem in now.problems)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        possible = {
            "start": not (self.shell.watching or (self._status and self._status.running)),
            "stop": self.shell.watching,
            "open": self.table.value and self.table.value.run,
        }
        return bool(possible.get(action, True))

    def action_open(self) -> None:
        if (job := self.table.value) and (run := job.run):
            self.shell.load("reviewing.run", lambda module: module.open_run(self.shell, run))

    def action_start(self) -> None:
        posting = sum(each.publish for each in self._status.repositories) if self._status else 0
        question = counted(
            "It reviews new pushes, and posts on {count} repository. Start it?",
            "It reviews new pushes, and posts on {count} repositories. Start it?",
            posting,
        )
        self.app.push_screen(Confirm(_("Watch"), question, lambda: _start(self.shell)))

    def action_stop(self) -> None:
        if job := self.shell.watching:
            if job.is_finishing:
                job.cancel()
            else:
                job.finish()
            self.show_detail()


def _start(shell: Shell) -> None:
    """Its callbacks look the page up, as a change of language replaces it."""

    def log(event: Event) -> None:
        if event.warning or not (event.done or (event.finished and event.task != "watch")):
            style = "" if event.task == "watch" else "dim"
            if event.warning:
                style = "yellow"
            shell.watch_log.append([(time.strftime("%H:%M:%S "), "dim"), (event.message, style)])
            if event.task == "watch" and (page := _shown_page(shell)):
                page.show_log()

    def ended(ending: JobOutcome[None]) -> None:
        shell.watching, stopped = None, _("The watch has stopped.")
        log(Event("watch", ending.problem or stopped, warning=bool(ending.problem)))
        if ending.problem:
            show_error(shell, ending.problem)
        else:
            show_notice(shell, stopped)
        if page := _shown_page(shell):
            page.poll()

    shell.watching = shell.start(work.watch, log, ended)
    if page := _shown_page(shell):
        page.show_detail()


def _shown_page(shell: Shell) -> QueuePage | None:
    return next((page for page in shell.query(QueuePage) if page.display), None)


def _row(job: Job) -> TableRow[Job]:
    cells = [
        (str(job.id), "dim"),
        (age(job.ended or job.created), "dim"),
        (job.name, "cyan"),
        (_(_STATES[job.state]) + (f", {_('posted')}" if job.published else ""), STYLES[job.state]),
        " ".join((job.reason or job.title).split()),
    ]
    return TableRow(job.id, cells, job)
