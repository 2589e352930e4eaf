"""The state of the set-up, what to do next, and the last reviews."""

from collections.abc import Iterator
from typing import ClassVar, NamedTuple

from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from ....agent.settings import ModelSettings
from ....graph.links import catalogue
from ....review.history.records import Filter, Run
from ....review.history.store import History
from ...i18n import N_, _, counted
from ..shell import Shell
from ..widgets.background import BackgroundThread
from ..widgets.lines import hint
from ..widgets.panes import Line, TableRow, labelled_values
from . import runs
from .reviews import RunPage

_LAST = 40
# A commit hook makes a run without a model for every commit, so only the last few are listed.
_CHECKS = ("graph-only", "skipped")
_LAST_CHECKS = 2
_REVIEWS = ("complete", "partial", "failed", "running", "interrupted")
_MARKS = {"ok": ("✓ ", "green"), "unused": ("· ", "dim"), "problem": ("✗ ", "red")}


class Probe(NamedTuple):
    state: str  # a key of _MARKS
    text: str


class HomePage(RunPage):
    TITLE = N_("Last reviews")
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("s", "set_up", N_("Setup"), tooltip=N_("Set up the forge, model and repositories"))
    ]

    def __init__(self, shell: Shell) -> None:
        super().__init__(shell)
        self._probing = BackgroundThread(self)
        self._found: dict[str, Probe] | None = None

    def compose(self) -> ComposeResult:
        return reversed(list(super().compose()))

    def on_unmount(self) -> None:
        self._probing.close()

    def action_set_up(self) -> None:
        self.shell.set_up()

    def rows(self) -> list[TableRow[Run]]:
        with History() as history:
            reviews = history.runs(Filter(outcomes=_REVIEWS), _LAST)
            limit = _LAST_CHECKS if reviews else _LAST
            checks = history.runs(Filter(outcomes=_CHECKS), limit)
        return runs.run_rows(sorted([*reviews, *checks], key=lambda run: run.id, reverse=True))

    def forget(self) -> None:
        self._found = None
        super().forget()

    def show_detail(self) -> None:
        """The same for every row."""

        def arrive(lines: list[Line]) -> None:
            self.reader.show(lines, keep_place=True)
            if self._found is None:  # Only now, as it would slow the first lines.
                self._found = {}
                self._probing.cancel()
                self._probing.run(self._forge, lambda probe: found("forge", probe))
                self._probing.run(self._model, lambda probe: found("model", probe), bad_model)

        def bad_model(problem: str) -> None:
            found("model", Probe("problem", problem))

        def found(name: str, probe: Probe) -> None:
            if self._found is not None:
                self._found[name] = probe
                self.show_detail()

        self.reader.border_title = "revgraph"
        self.describing.cancel()
        self.describing.run(lambda: list(self._overview()), arrive, self.fail)

    def _forge(self) -> Probe:
        from ....review.setup.account import accounts

        every = accounts()
        shown = [each for each in every if each.state != "unused"] or every[:1]
        state = "problem" if any(each.state == "problem" for each in shown) else shown[0].state
        return Probe(
            state, "; ".join(f"{each.forge}: {each.user or each.detail}" for each in shown)
        )

    def _model(self) -> Probe:
        from ....agent.providers.discovery import provider_statuses

        if not (used := provider_statuses(self.shell.config.section(ModelSettings), others=False)):
            return Probe("unused", _("none, so a review only checks the graph"))
        state = "ok" if all(each.works for each in used) else "problem"
        return Probe(state, "; ".join(f"{each.name}: {each.detail}" for each in used))

    def _overview(self) -> Iterator[Line]:
        from ....review.watch.context import WatchContext
        from ....review.watch.status import status

        found, indexed = dict(self._found or {}), len(catalogue.entries())
        with WatchContext(self.shell.config) as context:
            watch = status(context)
        watched, troubled = len(watch.repositories), bool(watch.problems or watch.holds)
        about = [
            _("running") if watch.running else _("not running"),
            counted("{count} repository", "{count} repositories", watched),
            counted("{count} open job", "{count} open jobs", len(watch.jobs)),
        ]
        watch_state = "unused"
        if watch.running:
            watch_state = "problem" if troubled else "ok"
        waiting = Probe("unused", _("checking…"))
        forge, model = found.get("forge", waiting), found.get("model", waiting)
        states = {
            _("Forge"): forge,
            _("Model"): model,
            _("Watch"): (
                watch_state,
                " · ".join(about),
            ),
            _("Indexes"): (
                "ok" if indexed else "unused",
                counted("{count} repository", "{count} repositories", indexed),
            ),
        }
        yield from labelled_values(
            (name, [_MARKS[state], text]) for name, (state, text) in states.items()
        )
        steps = [
            ("7", _("Choose or fix the model"), "model" in found and model.state != "ok"),
            ("s", _("Sign in to the forge"), "forge" in found and forge.state != "ok"),
            ("5", _("See what holds up the watch"), troubled and watch.running),
            ("5", _("Start the watch"), watched and not watch.running),
            ("n", _("Review a pull request or a branch"), True),
            ("3", _("Index a repository, for quicker answers"), not indexed),
            ("2", _("Watch a repository, to review each push"), not watched),
        ]
        yield from ([], [(_("Next"), "bold")])
        yield from [hint(key, text) for key, text, is_due in steps if is_due][:3]
