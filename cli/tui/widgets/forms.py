"""The base of dialogs that return a value, a one-line question, and a list of options."""

from typing import ClassVar, TypeVar

from rich.style import Style
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.screen import ModalScreen
from textual.strip import Strip
from textual.widgets import Input, OptionList

from ...i18n import _
from .panes import titled

Result = TypeVar("Result")


class OptionPicker(OptionList):
    """One line each. The selected one is reversed, which shows without colours too."""

    def render_line(self, y: int) -> Strip:
        line = super().render_line(y)
        is_highlighted = self.scroll_offset.y + y == self.highlighted
        return line.apply_style(Style(reverse=True)) if is_highlighted else line


class Dialog(ModalScreen[Result | None]):
    """Escape dismisses it with None."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape", "dismiss")]


class LineDialog(Dialog[str]):
    def __init__(self, question: str) -> None:
        super().__init__()
        self._question = question

    def compose(self) -> ComposeResult:
        yield titled(Input(classes="box"), self._question, _("enter confirms · esc cancels"))

    def on_input_submitted(self, event: Input.Submitted) -> None:
        if event.value.strip():
            self.dismiss(event.value)
