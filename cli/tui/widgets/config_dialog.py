"""Show a change to a config file, and write it if the user agrees."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical, VerticalScroll
from textual.screen import ModalScreen
from textual.widgets import Static

from ....indexer.base.config_edit import ChangedMeanwhile, ConfigEdit, SettingChange, plan_edit
from ....indexer.base.text import one_line, printable
from ...i18n import _
from ...settings import sections
from .background import BackgroundThread

_STYLES = {"+": "green", "-": "red"}


class ConfigDialog(ModalScreen[ConfigEdit | None]):
    """Ends with the edit once the file says what was asked for, and otherwise with None."""

    DEFAULT_CSS = """
    ConfigDialog { align: center middle; }
    ConfigDialog > Vertical {
        width: 90%; max-width: 100; height: auto; padding: 0 1; background: $background;
        border: round ansi_green; border-subtitle-color: $foreground;
    }
    ConfigDialog VerticalScroll {
        height: auto; max-height: 80vh; scrollbar-size: 1 1;
        scrollbar-color: ansi_bright_black; scrollbar-background: $background;
    }
    """
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "write", show=False),
        Binding("escape", "leave", show=False),
    ]

    def __init__(self, path: Path, values: Mapping[str, Any]) -> None:
        super().__init__()
        self._path, self._values = path, values
        self._edit: ConfigEdit | None = None
        self._writing = False
        self._body = Static()
        self._box = Vertical(VerticalScroll(self._body))
        self._background = BackgroundThread(self)

    def compose(self) -> ComposeResult:
        self._box.border_title = _("Change your settings")
        yield self._box

    def on_mount(self) -> None:
        self._background.run(self._plan, self._show, self._refuse)

    def on_unmount(self) -> None:
        self._background.close()

    def action_write(self) -> None:
        if edit := self._edit:
            self._edit, self._writing = None, True
            self._background.run(lambda: self._write(edit), self._written, self._refuse)

    def action_leave(self) -> None:
        if not self._writing:  # or the caller would be told that nothing was written
            self.dismiss()

    def _plan(self) -> ConfigEdit:
        return plan_edit(self._path, self._values, sections)

    def _write(self, edit: ConfigEdit) -> tuple[ConfigEdit, bool]:
        try:
            edit.write()
        except ChangedMeanwhile:
            return self._plan(), False
        return edit, True

    def _written(self, outcome: tuple[ConfigEdit, bool]) -> None:
        edit, done = outcome
        self._writing = False
        if done:
            self.dismiss(edit)
        else:
            self._show(edit, _("The file changed meanwhile. Nothing was written: look again."))

    def _show(self, edit: ConfigEdit, warning: str = "") -> None:
        if not edit.changes:
            self.dismiss(edit)
            return
        self._edit = edit
        lines = [Text(warning, "bold yellow"), Text()] if warning else []
        lines += [*map(described, edit.changes), Text(), Text(one_line(str(edit.path)), "cyan")]
        for line in edit.diff():
            shown = "…" if line.startswith("@@") else f"{line[0]} {printable(line[1:])}"
            lines.append(Text(shown, _STYLES.get(line[0], "dim")))
        self._body.update(Text("\n").join(lines))
        self._box.border_subtitle = _("enter writes · esc cancels")

    def _refuse(self, message: str) -> None:
        self._writing = False
        self._body.update(
            Text.assemble((_("Nothing was written."), "bold red"), "\n", printable(message))
        )
        self._box.border_subtitle = _("esc goes back")


def described(change: SettingChange) -> Text:
    """One line: `provider  claude → codex`, or what a list gains and loses."""
    key, before, after = change
    line = Text.assemble((key, "bold"), "  ")
    if after is None and isinstance(before, list):
        after = []
    if isinstance(after, list):
        had = before if isinstance(before, list) else [] if before is None else [before]
        gained = [Text(f"+ {_spelled(each)}", "green") for each in after if each not in had]
        lost = [Text(f"- {_spelled(each)}", "red") for each in had if each not in after]
        if gained or lost:
            return line + Text("  ").join([*gained, *lost])
    return line + Text.assemble((_spelled(before), "red"), " → ", (_spelled(after), "green"))


def _spelled(value: Any) -> str:
    if value is None:
        return _("not set")
    if isinstance(value, Mapping):
        return ", ".join(f"{_spelled(key)}: {_spelled(each)}" for key, each in value.items())
    if isinstance(value, list):
        return f"[{', '.join(map(_spelled, value))}]"
    return str(value).lower() if isinstance(value, bool) else one_line(str(value))
