"""The steps that work on this computer: indexing, and `revgraph init`."""

from functools import partial
from pathlib import Path

from ....graph.indexing import IndexReport
from ....indexer.base.events import Event
from ....review.setup.repositories import clone_here, worth_indexing
from ....review.setup.starter import StarterFile, write_starter
from ...i18n import N_, _, counted
from ...settings import sections
from .. import work
from ..job import BackgroundJob, JobOutcome
from .step import SetupStep, StepOption

_NAMED = 5


class IndexStep(SetupStep):
    TITLE = N_("Index")
    _job: BackgroundJob[IndexReport] | None = None

    def begin(self) -> None:
        self.say(_why_index())
        self.work(_("Checking…"), lambda: worth_indexing(self.config()), self._show)

    def stop(self) -> None:
        self._cancel()
        super().stop()

    def on_unmount(self) -> None:
        self._cancel()

    def _cancel(self) -> None:
        if self._job:
            self._job.cancel()

    def _show(self, specs: list[str]) -> None:
        if not specs:
            self.offer([StepOption(_("Continue"), self.finish)])
            self.note(_("There is nothing to index: this is no clone, and nothing is watched."))
            return
        names = specs if len(specs) <= _NAMED else [*specs[:_NAMED], "…"]
        self.say(_why_index(), "\n", *((f"\n  {name}", "cyan") for name in names))
        label = counted("Index {count} repository", "Index {count} repositories", len(specs))
        self.offer([StepOption(label, partial(self._index, specs)), self.skipping()])

    def _index(self, specs: list[str]) -> None:
        def show(event: Event) -> None:
            if not job.is_cancelled:
                amount = f"{event.done:,} / {event.total:,}"
                self.progress(event.message, event.done, event.total, amount)

        def listen(event: Event) -> None:
            self.call_later(show, event)

        def ended(ending: JobOutcome[IndexReport]) -> None:
            if job.is_cancelled:
                return
            if ending.result:
                self._indexed(ending.result)
            else:
                self.fail(ending.problem)

        self.offer([])
        self.note(_("Indexing…"), "dim")
        self.background(stoppable=True)
        job = self._job = BackgroundJob(
            partial(work.index, specs),
            self.config_file,
            listen,
            partial(self.call_later, ended),
        )

    def _indexed(self, report: IndexReport) -> None:
        files = counted("{count} file", "{count} files", sum(e.files for e in report.indexed))
        names = ", ".join(dict.fromkeys(each.repo for each in report.indexed))
        outcome = f"{files}: {names}" if names else ""
        if not report.failed:
            self.finish(outcome)
            return
        self.fail("\n".join(f"{each.repo}: {each.error}" for each in report.failed))
        lost = counted("{count} failed", "{count} failed", len(report.failed))
        ending = partial(self.finish, "; ".join(filter(None, (lost, outcome))))
        self.offer([StepOption(_("Continue"), ending), StepOption(_("Try again"), self.begin)])


def _why_index() -> str:
    return _("An index makes the first review quicker. The answers are the same without it.")


class InitStep(SetupStep):
    TITLE = N_("Rules")

    def begin(self) -> None:
        self.say(
            _(
                "`revgraph init` adds a .revgraph folder for your team's rules and settings. "
                "It changes no review until you edit it, and keeps files that are there."
            )
        )
        self.work(_("Checking…"), clone_here, self._show)

    def _show(self, clone: Path | None) -> None:
        if clone:
            write = partial(self.work, "", partial(write_starter, sections, False), self._written)
            self.offer([StepOption(_("Create the files"), write), self.skipping()])
            self.note(str(clone / ".revgraph"), "cyan")
        else:
            self.offer([StepOption(_("Continue"), self.finish)])
            self.note(_("This folder is not in a clone. Run `revgraph init` in one later."))

    def _written(self, files: list[StarterFile]) -> None:
        made = ", ".join(Path(each.path).name for each in files if each.state == "created")
        self.finish(
            _("commit .revgraph: {files}").format(files=made) if made else _("kept as it was")
        )
