"""A card of keys over a screen."""

from collections.abc import Mapping

from rich.text import Text
from textual.app import ComposeResult
from textual.events import Event
from textual.screen import ModalScreen
from textual.widgets import Static


class KeysScreen(ModalScreen[None]):
    DEFAULT_CSS = """
    KeysScreen { align: center middle; }
    KeysScreen Static {
        width: auto; padding: 0 2; background: $background; border: round ansi_green;
    }
    """

    def __init__(self, keys: Mapping[str, str]) -> None:
        super().__init__()
        self._keys = keys

    def compose(self) -> ComposeResult:
        width = max(map(len, self._keys)) + 2
        rows = [Text.assemble((k.ljust(width), "bold cyan"), v) for k, v in self._keys.items()]
        card = Static(Text("\n").join(rows))
        card.border_title, card.border_subtitle = "Keys", "any key closes this"
        yield card

    def on_key(self, event: Event) -> None:
        event.stop()
        if self.is_active:
            self.dismiss()

    on_click = on_key
