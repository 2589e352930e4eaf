"""The explorer's two lists: search results, and the tree around a symbol.

Invariant: text from a repository is only ever put in a `Text`, so it is never read as markup.
"""

import posixpath
from collections.abc import Sequence
from typing import ClassVar, NamedTuple

from rich.text import Text
from textual.binding import Binding, BindingType
from textual.widgets import Tree
from textual.widgets.tree import TreeNode

from ....graph.answers import Symbol, Use
from ....graph.browsing import RELATIONS, Browser, Place, Related, Relation
from ....indexer.base.text import one_line
from ...i18n import N_, _, counted
from ..widgets.background import BackgroundThread

_FIRST_ROWS, _PAGE = 8, 100  # Few at first, so that all three headings are in view.
_TITLES = {
    "callers": N_("Callers"),
    "dependencies": N_("Dependencies"),
    "implementations": N_("Implementations"),
}
_NONE = {
    "callers": N_("no callers found"),
    "dependencies": N_("no dependencies found"),
    "implementations": N_("no implementations found"),
}


class TreeRow(NamedTuple):
    place: Place
    relation: Relation | None = None  # what opening it asks about the place
    is_heading: bool = False
    more: int = 0  # for the row that ends a cut list: how many to list next


def label(place: Place, home: str, path: str) -> Text:
    text = Text(no_wrap=True, end="")
    text.append(one_line(place.symbol) or _("(top level)"), "bold" if place.symbol else "italic")
    if isinstance(place, Symbol):
        text.append(f" {place.kind}", "green")
    else:
        text.append(f" {place.kind}" if place.kind != "call" else "", "green")
        text.append(f" {place.confidence}" if place.confidence != "exact" else "", "yellow")
        text.append(f" via {one_line(place.via)}" if place.via else "", "yellow")
    text.append(f" [{one_line(place.repo)}]" if place.repo != home else "", "magenta")
    return text.append(f" {one_line(path)}:{place.line}", "dim")


def _show_count(node: TreeNode[TreeRow], row: TreeRow, found: Related) -> None:
    """It says "none" only if nothing is left open."""
    is_open = bool(found.possible or found.mentions or found.notes)
    if row.is_heading and row.relation:
        count = f" {found.total:,}" if found.total > 0 else ""
        if not found.total:
            count = " " + (_("none resolved") if is_open else _("none found"))
        node.set_label(Text.assemble((_(_TITLES[row.relation]), "cyan"), (count, "dim")))
    elif not found.total:
        none = _("none resolved") if is_open else _(_NONE[row.relation or "callers"])
        node.add_leaf(Text(none, "dim italic"))


def _add_more(node: TreeNode[TreeRow], hidden: int, more: TreeRow) -> None:
    if hidden > 0:
        text = _("{count} more: Enter lists them").format(count=f"{hidden:,}")
        node.add_leaf(Text(text, "dim italic"), more)


class SymbolTree(Tree[TreeRow]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("j", "cursor_down", show=False),
        Binding("k", "cursor_up", show=False),
    ]
    auto_expand = False

    def __init__(self, browser: Browser) -> None:
        super().__init__("")
        self.browser, self.home = browser, browser.repository.name
        self.guide_depth, self.show_guides = 2, False

    @property
    def row(self) -> TreeRow | None:
        node = self.get_node_at_line(self.cursor_line) if self.cursor_line >= 0 else None
        return node.data if node else None


class SearchResults(SymbolTree, can_focus=False):
    def fill(self, symbols: list[Symbol], keep_cursor: bool) -> None:
        chosen = self.row.place if self.row and keep_cursor else None
        self.show_root = False
        self.clear()
        for symbol in symbols:
            self.root.add_leaf(label(symbol, self.home, symbol.path), TreeRow(symbol))
        self.root.expand()
        self.cursor_line = -1
        self.cursor_line = symbols.index(chosen) if chosen in symbols else 0
        self.scroll_to(0, max(self.cursor_line - 3, 0), animate=False)


class RelationTree(SymbolTree):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("right,l", "unfold", N_("Open"), key_display="→"),
        Binding("left,h", "fold", show=False),
        *[Binding(n[0], f"heading({at})", show=False) for at, n in enumerate(RELATIONS)],
    ]
    ICON_NODE, ICON_NODE_EXPANDED = "▸ ", "▾ "

    def __init__(self, browser: Browser, symbol: Symbol, background: BackgroundThread) -> None:
        super().__init__(browser)
        self.symbol, self._background = symbol, background
        self._waiting: dict[TreeNode[TreeRow], int] = {}
        self.root.set_label(label(symbol, self.home, symbol.path))
        self.root.data = TreeRow(symbol)
        for relation in RELATIONS:
            self.root.add(
                Text(_(_TITLES[relation]), "cyan"), TreeRow(symbol, relation, is_heading=True)
            )

    def on_mount(self) -> None:
        self.root.expand_all()
        self.cursor_line = 0

    def resume(self) -> None:
        """Ask again what was cancelled when the user left this tree."""
        for node, limit in self._waiting.items():
            self.ask(node, limit)

    def action_unfold(self) -> None:
        if (node := self.cursor_node) and node.is_expanded:
            self.action_cursor_down()
        elif node and node.allow_expand:
            node.expand()

    def action_fold(self) -> None:
        if (node := self.cursor_node) and node.is_expanded and not node.is_root:
            node.collapse()
        else:
            self.action_cursor_parent()

    def on_tree_node_expanded(self, event: Tree.NodeExpanded[TreeRow]) -> None:
        if not event.node.children:
            event.node.add_leaf(Text(_("looking…"), "dim italic"))
            self.ask(event.node, _FIRST_ROWS)

    def ask(self, node: TreeNode[TreeRow], limit: int) -> None:
        if node.data is None or (relation := node.data.relation) is None:
            return
        row, self._waiting[node] = node.data, limit
        self._background.run(
            lambda: self.browser.related(row.place, relation, limit),
            lambda found: self._fill(node, row, limit, found),
            lambda error: self._fill(node, row, limit, Related([], -1, [], 0, [error])),
        )

    def _fill(self, node: TreeNode[TreeRow], row: TreeRow, limit: int, found: Related) -> None:
        """A total of -1 is a failure, which must not look like an empty answer."""
        self._waiting.pop(node, None)
        cursor = self.cursor_node
        was_open = any(c.is_expanded and c.data and c.data.is_heading for c in node.children)
        node.remove_children()
        _show_count(node, row, found)
        more = TreeRow(row.place, row.relation, more=max(limit * 4, _PAGE))
        self._add(node, found.places, found.total, more)
        if found.possible:
            count = counted("{count} possible", "{count} possible", found.possible_total)
            title = Text(f"{count}, {_('by name alone')}", "yellow")
            group = node.add(title, TreeRow(row.place, is_heading=True), expand=was_open)
            self._add(group, found.possible, found.possible_total, more)
        if found.mentions:
            self._add_mentions(node, row, found, more, was_open or not found.total)
        for note in found.notes:
            node.add_leaf(Text(one_line(note), "red" if found.total < 0 else "dim italic"))
        self.get_node_at_line(0)  # numbers the lines afresh
        if cursor and self.get_node_at_line(cursor.line) is cursor:
            self.cursor_line = cursor.line  # Rows that arrive above it must not move it.
        else:
            self.cursor_line, line = -1, self.cursor_line
            self.cursor_line = line

    def _add(
        self, node: TreeNode[TreeRow], places: Sequence[Place], total: int, more: TreeRow
    ) -> None:
        for place in places:
            text = label(place, self.home, posixpath.basename(place.path))
            node.add(text, TreeRow(place, more.relation), allow_expand=bool(place.symbol))
        _add_more(node, total - len(places), more)

    def _add_mentions(
        self, node: TreeNode[TreeRow], row: TreeRow, found: Related, more: TreeRow, expand: bool
    ) -> None:
        count = counted("{count} mention", "{count} mentions", found.mentions_total)
        title = Text(count + ("+" if found.more_mentions else ""), "yellow")
        group = node.add(title, TreeRow(row.place, is_heading=True), expand=expand)
        for each in found.mentions:
            place = Use(each.repo, each.path, each.line, "", "reference", "possible")
            text = Text(f"{one_line(each.path)}:{each.line}", no_wrap=True, end="")
            group.add_leaf(text, TreeRow(place))
        _add_more(group, found.mentions_total - len(found.mentions), more)

    def list_more(self, node: TreeNode[TreeRow], limit: int) -> None:
        """From a row that ends a cut list, which may stand in the group of possible uses."""
        if (above := node.parent) and above.data and above.data.relation:
            self.ask(above, limit)
        elif above:
            self.list_more(above, limit)

    def action_heading(self, number: int) -> None:
        self.move_cursor(self.root.children[number].expand())
