"""The explorer: search, the tree around a symbol, and its source.

Invariant: the Browser is only asked on a background thread. Leaving dismisses the screen, so any
app can push it.
"""

from collections.abc import Callable
from pathlib import Path
from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Container, Vertical
from textual.screen import Screen
from textual.widgets import Input, Tree

from ....graph.answers import Symbol
from ....graph.browsing import Browser, Place
from ....indexer.base.text import one_line
from ...i18n import N_, _, counted
from .. import editor
from ..widgets.background import BackgroundThread
from ..widgets.keys import KeyBar, KeysScreen
from ..widgets.terminal import TerminalApp, run_suspended
from .source import SourceView
from .trees import RelationTree, SearchResults, SymbolTree, TreeRow

_RESULTS = 60
_HISTORY = 50
_KEYS = {
    "/": N_("Search; Esc returns to the tree"),
    "↑ ↓  k j": N_("Move"),
    "→ ←  l h": N_("Open or fold a row"),
    "Enter": N_("Put that symbol at the top"),
    "c d i": N_("Jump to callers, dependencies, implementations"),
    "b f": N_("Back and forward"),
    "Tab": N_("Move to the source, to scroll it"),
    "e": N_("Open the place in $VISUAL or $EDITOR"),
    "F2": N_("Central definitions and entry points"),
    "F3": N_("Unused definitions"),
    "r": N_("Take in edits and new commits"),
    "q": N_("Quit"),
}


class ExplorerScreen(Screen[None]):
    CSS_PATH = "explorer.tcss"
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (110, "-wide")]  # noqa: RUF012 (Textual's own type)
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("down", "results('cursor_down')", N_("Choose"), key_display="↑↓", priority=True),
        Binding("up", "results('cursor_up')", show=False, priority=True),
        Binding("pagedown", "results('page_down')", show=False, priority=True),
        Binding("pageup", "results('page_up')", show=False, priority=True),
        Binding("enter", "go", N_("Go to"), priority=True),
        Binding("slash", "search", N_("Search")),
        Binding("b,backspace,alt+left", "travel(-1)", N_("Back")),
        Binding("f,alt+right", "travel(1)", N_("Forward")),
        Binding("e", "edit", N_("Edit")),
        Binding("f2", "overview", N_("Overview")),
        Binding("f3", "unused", N_("Unused")),
        Binding("r", "reload", show=False),
        Binding("question_mark", "keys", N_("Keys")),
        Binding("escape", "leave", N_("Close")),
        Binding("q", "dismiss", N_("Quit")),
    ]

    def __init__(self, browser: Browser, start: list[Symbol] | None = None) -> None:
        """One symbol to `start` with is opened; several are offered."""
        super().__init__()
        self.browser, self._offered = browser, start or []
        self._offered_title = ""
        self.query_box = Input(placeholder=_("name, Class.method, folder:name or a question"))
        self.results, self.source = SearchResults(browser), SourceView()
        self.lists = Vertical(self.query_box, self.results, id="lists")
        self._history: list[RelationTree] = []
        self._at = -1
        self._is_loaded = False
        self._loading = BackgroundThread(self)
        self._searching = BackgroundThread(self)
        self._asking = BackgroundThread(self)

    def compose(self) -> ComposeResult:
        yield Container(self.lists, self.source, id="panes")
        yield KeyBar()

    def on_mount(self) -> None:
        self._load()
        if len(self._offered) == 1:
            self._visit(self._offered.pop())
        else:
            self.action_search()

    def on_unmount(self) -> None:
        for background in (self._loading, self._searching, self._asking):
            background.close()

    @property
    def relations(self) -> RelationTree | None:
        return self._history[self._at] if self._history else None

    @property
    def rows(self) -> SymbolTree:
        """The list that is showing."""
        return self.results if self.results.display else self.relations or self.results

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        if action == "results":
            return self.query_box.has_focus
        if action == "leave":
            return self.results.display
        if action in ("search", "travel") and self.query_box.has_focus:
            return False
        if action == "travel":
            step = -1 if parameters == (-1,) else 1
            return 0 <= self._at + step < len(self._history) or None
        return True

    def _load(self) -> None:
        def advanced(files: tuple[int, int]) -> None:
            done, total = files
            self._is_loaded = done == total
            state = f"{_('reading files')}: {done:,}/{total:,}"
            count = counted("{count} symbol", "{count} symbols", len(self.browser.finder))
            self.query_box.border_subtitle = count if self._is_loaded else state
            self._search(keep_cursor=True)

        revision = self.browser.graph.revision
        version = revision.commit[:8] + (f" + {_('edits')}" if revision.uncommitted else "")
        self.query_box.border_title = Text(f"{one_line(self.browser.repository.name)} {version}")
        self.query_box.border_subtitle, self._is_loaded = _("reading files"), False
        self._loading.cancel()
        self._loading.stream(self.browser.load, advanced)

    def on_input_changed(self) -> None:
        self._search(keep_cursor=False)

    def _search(self, keep_cursor: bool) -> None:
        def arrive(symbols: list[Symbol]) -> None:
            self.results.fill(symbols, keep_cursor)
            nothing = (
                _("No match") if self._is_loaded else _("None yet: Enter looks for that exact name")
            )
            self.results.border_title = title or (_("Symbols") if symbols else nothing)
            if self.results.display:
                self._preview()

        typed = self.query_box.value
        title = "" if typed else self._offered_title
        self._searching.cancel()
        if title or (self._offered and not typed):
            arrive(self._offered)
        else:
            self._searching.run(lambda: self.browser.matches(typed, _RESULTS), arrive)

    def on_descendant_focus(self) -> None:
        if self.query_box.has_focus:
            self._display(self.results)

    def on_tree_node_highlighted(self, event: Tree.NodeHighlighted[TreeRow]) -> None:
        if event.control is self.rows:
            self._preview()

    def _preview(self) -> None:
        if row := self.rows.row:
            place = row.place
            repo = f"[{place.repo}] " if place.repo != self.browser.repository.name else ""
            self.source.border_title = Text(one_line(f"{repo}{place.path}:{place.line}"))
            self.source.show(place.path, lambda: self.browser.source(place), place.line)

    def on_tree_node_selected(self) -> None:
        """A click chooses a search result. In the tree it only moves the cursor."""
        if self.results.display and (row := self.results.row):
            self._go(row.place)

    def action_go(self) -> None:
        if self.results.display:  # After the search that the last keystroke started.
            self._searching.run(lambda: None, lambda _result: self._choose())
        elif (tree := self.relations) and (node := tree.cursor_node) and (row := node.data):
            if row.more:
                tree.list_more(node, row.more)
            elif row.is_heading:
                node.toggle()
            elif not node.is_root:
                self._go(row.place)

    def _choose(self) -> None:
        def offer(symbols: list[Symbol]) -> None:
            if len(symbols) == 1:
                self._visit(symbols[0])
            else:
                self.results.fill(symbols, keep_cursor=False)
                self._preview()

        row, typed = self.results.row, self.query_box.value.strip()
        # While files are still being read, a loose first match may hide the name that was typed.
        is_name = not self._is_loaded and " " not in typed
        is_loose = row and is_name and typed.lower() not in row.place.symbol.lower()
        if row and not (is_loose and self.results.cursor_line == 0):
            self._go(row.place)
        elif typed:
            failed = (lambda _result: self._go(row.place)) if row else None
            self._asking.run(lambda: self.browser.graph.find(typed).symbols, offer, failed)

    def _go(self, place: Place) -> None:
        if isinstance(place, Symbol):
            self._visit(place)
        else:
            self._asking.run(lambda: self.browser.symbol_at(place), self._visit)

    def _visit(self, symbol: Symbol) -> None:
        self._asking.cancel()
        tree = RelationTree(self.browser, symbol, self._asking)
        kept = self._history[: self._at + 1][-_HISTORY:]
        self.lists.remove_children([old for old in self._history if old not in kept])
        self._history, self._at = [*kept, tree], len(kept)
        self.lists.mount(tree)
        self._display(tree)

    def _display(self, shown: SymbolTree) -> None:
        for rows in (self.results, *self._history):
            rows.display = rows is shown
        self.set_class(shown is not self.results, "-walking")
        if shown is not self.results:
            trail = [one_line(tree.symbol.name) for tree in self._history[: self._at + 1]]
            shown.border_title = Text(("… → " if len(trail) > 3 else "") + " → ".join(trail[-3:]))
            self.set_focus(shown)
        self._preview()
        self.refresh_bindings()

    def action_travel(self, step: int) -> None:
        self._at += step
        self._asking.cancel()
        self._history[self._at].resume()
        self._display(self._history[self._at])

    async def action_results(self, action: str) -> None:
        await self.results.run_action(action)

    def action_search(self) -> None:
        self._display(self.results)
        self.set_focus(self.query_box)

    def action_overview(self) -> None:
        self._offer(_("Central definitions and entry points"), self.browser.starting_points)

    def action_unused(self) -> None:
        self._offer(_("Unused definitions"), self.browser.unused)

    def _offer(self, title: str, find: Callable[[], list[Symbol]]) -> None:
        """List these in place of search results, for as long as nothing is typed."""

        def show(symbols: list[Symbol], state: str) -> None:
            self._offered, self._offered_title = symbols, f"{title}: {state}"
            self._search(keep_cursor=False)

        self.query_box.value = ""
        self.action_search()
        show([], _("looking…"))
        self._asking.run(find, lambda symbols: show(symbols, f"{len(symbols):,}"))

    def action_leave(self) -> None:
        if self.relations:
            self._display(self.relations)
        else:
            self.dismiss()

    def action_keys(self) -> None:
        self.app.push_screen(KeysScreen(_KEYS))

    def action_edit(self) -> None:
        if row := self.rows.row:
            place, browser = row.place, self.browser
            self._searching.run(
                lambda: browser.on_disk(place) or browser.source(place),
                lambda file: self._edit(place, file),
            )

    def _edit(self, place: Place, file: Path | bytes) -> None:
        if isinstance(file, Path):
            run_suspended(self.app, lambda: editor.edit(file, place.line))
        else:
            run_suspended(self.app, lambda: editor.view(place.path, file, place.line))
        self.action_reload()

    def action_reload(self) -> None:
        def reloaded(changed: bool) -> None:
            if changed:
                self._load()
                if tree := self.relations:
                    self._asking.run(lambda: self.browser.symbol_at(tree.symbol), restart)

        def restart(symbol: Symbol) -> None:
            self._at = -1  # The older trees hold lines that may have moved.
            self._visit(symbol)

        self._asking.run(self.browser.refresh, reloaded)


class ExplorerApp(TerminalApp[None]):
    """The explorer alone, in the terminal's own colours."""

    TITLE = "revgraph explore"

    def __init__(self, browser: Browser, start: list[Symbol] | None = None) -> None:
        super().__init__()
        self._start = (browser, start)

    def on_mount(self) -> None:
        self.push_screen(ExplorerScreen(*self._start), lambda _result: self.exit())
