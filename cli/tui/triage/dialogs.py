"""The questions that the triage screen asks. Escape leaves each with None."""

from typing import ClassVar, get_args

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical
from textual.content import Content
from textual.widgets import Input, OptionList, RadioButton, RadioSet, Static, TextArea

from ....indexer.base.text import one_line, printable
from ....review.findings import Severity
from ....review.publish.triage_ending import ENDINGS, Ending
from ....review.triage.state import FindingEdit, Triage, TriageItem
from ...i18n import _
from ...text.triage import tally
from ..widgets.forms import Dialog, OptionPicker
from ..widgets.panes import titled
from ..widgets.terminal import show_error

_SEVERITIES: tuple[Severity, ...] = get_args(Severity)


class _Toggle(RadioButton):
    """Textual's own needs a fixed background, and tells on from off by colour alone."""

    MARKS = ("( )", "(•)")

    def render(self) -> Content:
        in_set = self.has_class("-selected") and self.screen.focused is self.parent
        label = (self.label.plain, "reverse" if self.has_focus or in_set else "")
        return Content.assemble(self.MARKS[self.value], " ", label)


class _Box(_Toggle):
    MARKS = ("[ ]", "[x]")


class EditDialog(Dialog[FindingEdit]):
    AUTO_FOCUS = "Input"
    BINDINGS: ClassVar[list[BindingType]] = [Binding("ctrl+s", "save")]

    def __init__(self, item: TriageItem) -> None:
        super().__init__()
        self._label, was = item.label, item.finding
        self._title = Input(one_line(was.title), select_on_focus=False)
        self._why, self._fix = (TextArea(printable(text)) for text in (was.why, was.fix))
        buttons = (_Toggle(each, each == was.severity) for each in _SEVERITIES)
        self._severity = RadioSet(*buttons, compact=True)
        self._keep = _Box(_("Keep the suggested lines"), True, compact=True)
        self._keep.display = bool(was.suggestion)

    def compose(self) -> ComposeResult:
        fields = {_("Title"): self._title, _("Why"): self._why, _("Fix"): self._fix}
        box = Vertical(
            *(titled(field, name) for name, field in fields.items()),
            Horizontal(self._severity, self._keep),
            classes="box",
        )
        yield titled(box, f"{_('Edit')} {self._label}", _("ctrl+s saves and selects · esc cancels"))

    def action_save(self) -> None:
        if not self._title.value.strip():
            show_error(self, _("A finding needs a title."))
            return
        severity = _SEVERITIES[self._severity.pressed_index]
        texts = (self._title.value, self._why.text, self._fix.text)
        self.dismiss(FindingEdit(severity, *texts, self._keep.value))


class EndingDialog(Dialog[Ending]):
    def __init__(self, triage: Triage, endings: list[Ending]) -> None:
        super().__init__()
        self._about = one_line(f"{triage.run.name}: {tally(triage) or _('no findings')}")
        self._endings = endings

    def compose(self) -> ComposeResult:
        rows = (Text.assemble(f"{each:<17}", (_(ENDINGS[each]), "dim")) for each in self._endings)
        options = OptionPicker(*rows)
        # A stray enter must not post.
        options.highlighted = self._endings.index("report") if "report" in self._endings else 0
        box = Vertical(Static(Text(self._about)), options, classes="box")
        yield titled(box, _("How should it end?"), _("enter confirms · esc goes back"))

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self.dismiss(self._endings[event.option_index])
