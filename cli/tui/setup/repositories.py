"""The step that marks the repositories to watch."""

from functools import partial
from typing import ClassVar

from textual.binding import Binding, BindingType

from ....review.setup.repositories import KEY, Candidate, candidate, listed, nearby, on_forges
from ...i18n import N_, _, counted
from ...settings import sections
from .step import SetupStep, StepOption


class RepositoriesStep(SetupStep):
    TITLE = N_("Watch")
    KEYS = N_("space mark · / filter · a add · enter go on")
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "go_on", show=False, priority=True),
        Binding("space", "mark", show=False),
        Binding("slash", "filter", show=False),
        Binding("a", "add", show=False),
    ]
    _loaded = False

    def begin(self) -> None:
        self._loaded, self._filter = False, ""
        self._known: dict[str, Candidate] = {}
        self._marked: dict[str, Candidate] = {}
        self._listed: list[Candidate] = []
        self._shown: list[Candidate] = []
        self.say(
            _(
                "`revgraph watch` reviews new pull requests in the repositories that you mark. "
                "It posts nothing until you turn that on."
            )
        )
        self.work(_("Checking…"), lambda: (listed(self.file(), sections), nearby()), self._start)

    def _start(self, found: tuple[list[Candidate], list[Candidate]]) -> None:
        self._loaded, (self._listed, near) = True, found
        self._marked = {each.key: each for each in self._listed}
        self._learn([*self._listed, *near])
        self.note(_("Listing your repositories…"), "dim")
        self._listing = self.background()
        self._listing.run(on_forges, self._learn, self._warn)

    def _learn(self, found: list[Candidate]) -> None:
        for each in found:
            self._known.setdefault(each.key, each)
        self.note("" if self._known else _("None was found. Press a to add one by name."))
        self._draw(self.options.highlighted or 0)

    def _warn(self, problem: str) -> None:
        self.note(problem, "red")

    def _draw(self, at: int) -> None:
        self._shown = [e for e in self._known.values() if self._filter.lower() in e.name.lower()]
        rows = [
            StepOption(
                f"[{'x' if e.key in self._marked else ' '}] {e.name}", partial(self._mark, e)
            )
            for e in self._shown
        ]
        done = StepOption(
            _("Continue"),
            self._save,
            counted("{count} marked", "{count} marked", len(self._marked)),
        )
        self.offer([*rows, StepOption(_("Add by name…"), self.action_add), done], at)

    def _mark(self, chosen: Candidate) -> None:
        if not self._marked.pop(chosen.key, None):
            self._marked[chosen.key] = chosen
        self._draw(self.options.highlighted or 0)

    def action_mark(self) -> None:
        if (at := self.options.highlighted) is not None and at < len(self._shown):
            self._mark(self._shown[at])

    def action_go_on(self) -> None:
        """On a repository, enter goes on. A click marks it."""
        if (at := self.options.highlighted) is not None and at < len(self._shown):
            self._save()
        else:
            self.options.action_select()

    def action_filter(self) -> None:
        def apply(text: str) -> None:
            self._filter = text
            self._draw(0)
            self.note(_("Filter: {text}. Press / to clear it.").format(text=text) if text else "")

        if self._filter:
            apply("")
        elif self._loaded:
            self.ask(_("Show only names that hold"), apply)

    def action_add(self) -> None:
        def added(new: Candidate) -> None:
            self._filter = ""
            self._marked[new.key] = self._known.setdefault(new.key, new)
            self.note("")
            self._draw(list(self._known).index(new.key))

        def check(text: str) -> None:
            self._listing.run(partial(candidate, text), added, self._warn)

        if self._loaded:
            self.ask(_("owner/repo, a URL, or a clone's full path"), check)

    def _save(self) -> None:
        kept = [each for each in self._listed if each.key in self._marked]
        chosen = kept + [each for each in self._marked.values() if each not in kept]
        names = ", ".join(each.name for each in chosen)
        if chosen == self._listed:
            self.finish(names)
        else:
            self.save({KEY: [each.entry for each in chosen]}, lambda: names or _("nothing"))
