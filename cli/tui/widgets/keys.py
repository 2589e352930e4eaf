"""A screen's keys: a bar of the main ones, and a card of all."""

from collections.abc import Mapping

from rich.cells import cell_len, set_cell_size
from rich.text import Text
from textual.app import ComposeResult
from textual.events import Click, Event
from textual.screen import ModalScreen
from textual.widget import Widget
from textual.widgets import Static

from ...i18n import _

_HELP = "question_mark"


class KeyBar(Widget):
    """The active key bindings, translated. Those that do not fit are dropped, but `?` stays."""

    ALLOW_SELECT = False
    DEFAULT_CSS = "KeyBar { dock: bottom; height: 1; padding: 0 1; }"

    def on_mount(self) -> None:
        self.screen.bindings_updated_signal.subscribe(self, lambda _screen: self.refresh())

    def _entries(self) -> list[tuple[str, Text]]:
        entries: dict[str, tuple[str, Text]] = {}
        for _node, binding, enabled, _tip in self.screen.active_bindings.values():
            if binding.show and enabled:
                key = (self.app.get_key_display(binding), "bold cyan")
                text = Text.assemble(key, f" {_(binding.description)}  ")
                entries.setdefault(binding.action, (binding.key, text))
        shown = list(entries.values())
        while sum(text.cell_len for _key, text in shown) > self.size.width + 2 and shown[1:]:
            last = max(at for at, (key, _text) in enumerate(shown) if key != _HELP)
            del shown[last]
        return shown

    def render(self) -> Text:
        return Text(no_wrap=True).join(text for _key, text in self._entries())

    def on_click(self, event: Click) -> None:
        left = event.x - self.gutter.left
        for key, text in self._entries():
            if (left := left - text.cell_len) < 0:
                self.app.simulate_key(key)
                return


class KeysScreen(ModalScreen[None]):
    DEFAULT_CSS = """
    KeysScreen { align: center middle; }
    KeysScreen Static {
        width: auto; max-width: 100%; padding: 0 2;
        background: $background; border: round ansi_green;
    }
    """

    def __init__(self, keys: Mapping[str, str]) -> None:
        """The values are translated here."""
        super().__init__()
        self._keys = keys

    def compose(self) -> ComposeResult:
        width = max(map(cell_len, self._keys)) + 2
        rows = [
            Text.assemble((set_cell_size(key, width), "bold cyan"), _(what))
            for key, what in self._keys.items()
        ]
        card = Static(Text("\n").join(rows))
        card.border_title, card.border_subtitle = _("Keys"), _("any key closes this")
        yield card

    def on_key(self, event: Event) -> None:
        event.stop()
        if self.is_active:
            self.dismiss()

    on_click = on_key
