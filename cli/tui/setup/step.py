"""What all steps share: a text, rows to choose from, a note, and one piece of work at a time."""

import os
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, ClassVar, NamedTuple, TypeVar

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Vertical
from textual.message import Message
from textual.widgets import OptionList, Static

from ....indexer.base.config import Config
from ....indexer.base.config_edit import ConfigEdit, own_file
from ....indexer.base.config_values import variable_for
from ....indexer.base.text import one_line, printable
from ...i18n import N_, _
from ...settings import sections
from ..widgets.background import BackgroundThread
from ..widgets.config_dialog import ConfigDialog
from ..widgets.forms import LineDialog, OptionPicker

T = TypeVar("T")
_BAR = 30


class StepOption(NamedTuple):
    label: str
    chosen: Callable[[], object]
    aside: str = ""
    note: str = ""  # shown below while the row is selected


class SetupStep(Vertical):
    TITLE: ClassVar[str]
    KEYS: ClassVar[str] = N_("enter choose · r check again")

    class Ended(Message):
        def __init__(self, step: "SetupStep", outcome: str) -> None:
            super().__init__()
            self.step, self.outcome = step, outcome  # empty: skipped

    class Changed(Message):
        """It began or ended some work, so other keys apply."""

    def __init__(self, config_file: Path | None) -> None:
        super().__init__()
        self.config_file = config_file
        self._background: BackgroundThread | None = None
        self._rows: Sequence[StepOption] = ()
        self._about, self._note = Static(id="about"), Static(id="note")
        self.options = OptionPicker()
        self.stoppable = False
        self.chosen_at = 0

    def compose(self) -> ComposeResult:
        yield from (self._about, self.options, self._note)

    def on_mount(self) -> None:
        self.options.focus()
        self.begin()

    def on_unmount(self) -> None:
        if self._background:
            self._background.close()

    def begin(self) -> None:
        """Find out how things stand, and offer the rows."""
        raise NotImplementedError

    def config(self) -> Config:
        """Read anew, since any step may have changed it."""
        return Config.load(self.config_file, sections)

    def file(self) -> Path:
        return own_file(self.config_file)

    def finish(self, outcome: str = "") -> None:
        self.post_message(self.Ended(self, outcome))

    def skipping(self) -> StepOption:
        return StepOption(_("Skip this step"), self.finish)

    def say(self, *parts: str | tuple[str, str]) -> None:
        styled = [(part, "") if isinstance(part, str) else part for part in parts]
        self._about.update(Text.assemble(*((printable(text), style) for text, style in styled)))

    def note(self, text: str, style: str = "") -> None:
        self._note.update(Text(printable(text), style))

    def progress(self, what: str, done: int, total: int, amount: str) -> None:
        filled = min(_BAR, _BAR * done // total) if total else 0
        bar = [("█" * filled, "green"), ("░" * (_BAR - filled), "dim"), f"  {amount}"]
        self._note.update(Text.assemble(one_line(what), "\n", *(bar if total else ())))

    def offer(self, rows: Sequence[StepOption], at: int = 0) -> None:
        self._rows = rows
        width = max((len(row.label) for row in rows if row.aside), default=0) + 2
        self.options.set_options(
            Text.assemble(f" {one_line(row.label):<{width}}", (one_line(row.aside), "dim"))
            for row in rows
        )
        self.options.styles.max_height = len(rows)  # so that the note follows the last row
        self.options.highlighted = min(at, len(rows) - 1) if rows else None

    def on_option_list_option_highlighted(self, event: OptionList.OptionHighlighted) -> None:
        event.stop()
        if any(row.note for row in self._rows) and (row := self.highlighted_option()):
            self.note(row.note)

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        event.stop()
        if row := self.highlighted_option():
            self.chosen_at = event.option_index
            row.chosen()

    def highlighted_option(self) -> StepOption | None:
        at = self.options.highlighted
        return None if at is None else self._rows[at]

    def background(self, stoppable: bool = False) -> BackgroundThread:
        """A new one, so that work which was given up holds up nothing."""
        if self._background:
            self._background.close()
        self._background, self.stoppable = BackgroundThread(self), stoppable
        self.post_message(self.Changed())
        return self._background

    def work(self, doing: str, job: Callable[[], T], then: Callable[[T], object]) -> None:
        def done(result: T) -> None:
            self.note("")
            then(result)

        self.offer([])
        self.note(doing, "dim")
        self.background().run(job, done, self.fail)

    def stop(self) -> None:
        self.fail(_("Stopped. What was done so far is kept."), "yellow")

    def fail(self, problem: str, style: str = "red") -> None:
        self.background()
        self.offer([StepOption(_("Try again"), self.begin), self.skipping()])
        self.note(problem, style)

    def ask(self, question: str, then: Callable[[str], object]) -> None:
        def answered(text: str | None) -> None:
            if text:
                then(text.strip())

        self.app.push_screen(LineDialog(question), answered)

    def save(self, values: Mapping[str, Any], then: Callable[[], str]) -> None:
        """Once the user has agreed, the step ends with what `then` returns."""

        def answered(edit: ConfigEdit | None) -> None:
            if edit:
                names = map(variable_for, values)
                over = ", ".join(name for name in names if os.environ.get(name, "").strip())
                warning = _("(but {variable} overrules it)").format(variable=over) if over else ""
                self.finish(f"{then()} {warning}".strip())

        self.app.push_screen(ConfigDialog(self.file(), values), answered)
