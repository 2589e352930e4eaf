"""What became of the published findings, what reviews missed, and the lessons from both."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import ClassVar

from textual.binding import Binding, BindingType

from ....review.history.records import Filter
from ....review.history.store import History
from ....review.learning import stats as outcomes
from ....review.learning.book import Book, LessonEntry
from ....review.learning.misses import Miss, misses
from ...i18n import N_, _, counted
from ...text.learning import lesson_lines, miss_lines
from ...text.review import UNWRAPPED
from .. import work
from ..reviewing.progress import ProgressScreen
from ..widgets.dialogs import Confirm
from ..widgets.lines import heading, hint
from ..widgets.panes import Line, TableRow, styled
from ..widgets.terminal import show_error, show_notice
from .page import FILTER, BasePage

Learned = outcomes.Stats | LessonEntry | Miss | str  # a str is a problem

_LISTED = 50  # rows of one table of outcomes
_NAME = 16


class LearningsPage(BasePage[Learned]):
    TITLE, HEADINGS = N_("Learnings"), (N_("Kind"), N_("About"))
    HINT = N_("a part of its name")
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("a", "accept", N_("Accept"), tooltip=N_("Accept the proposed lesson")),
        Binding("d", "discard", N_("Discard"), tooltip=N_("Discard the lesson")),
        Binding("u", "update", N_("Update"), tooltip=N_("Read the reviewed pull requests again")),
        FILTER,
    ]

    def rows(self) -> list[TableRow[Learned]]:
        with History() as history:
            found, missed = outcomes.stats(history, Filter()), misses(history, Filter())
            book = Book(history, self.shell.config).listing()
        total = found.total.published
        published = counted("{count} published finding", "{count} published findings", total)
        states = {"proposed": (_("proposed"), "yellow"), "accepted": (_("accepted"), "green")}
        return [
            TableRow("outcomes", [(_("outcomes"), "cyan"), published], found),
            *(TableRow(each, [(_("problem"), "red"), each], each) for each in book.problems),
            *(
                TableRow((e.state, e.lesson.id), [states[e.state], e.lesson.title], e)
                for e in (*book.proposed, *book.accepted)
            ),
            *(
                TableRow(e.id, [(_("miss"), "magenta"), f"{e.pull_name} {e.path}:{e.line}"], e)
                for e in missed
            ),
        ]

    def name_of(self, value: Learned | None) -> str:
        return styled(self.table.rows[self.table.cursor].cells[1:]).plain if value else ""

    def describe(self, value: Learned | None) -> Iterator[Line]:
        if isinstance(value, LessonEntry):
            yield from (*lesson_lines(value, None), [], [value.markdown])
        elif isinstance(value, Miss):
            yield from miss_lines(value, UNWRAPPED)
        elif isinstance(value, str):
            yield [value]
        elif value and value.total.published:
            yield from _tables(value)
        elif value:
            yield [_("Publish a review first. What people do with its findings then shows here.")]
            yield from ([], hint("u", _("Read the reviewed pull requests again")))

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        state = self.table.value.state if isinstance(self.table.value, LessonEntry) else ""
        return {"accept": state == "proposed", "discard": bool(state)}.get(action, True)

    def action_accept(self) -> None:
        def accept(book: Book, name: str) -> str:
            return _("The lesson is in {file}.").format(file=book.accept(name))

        self._decide(_("Accept this lesson?"), accept)

    def action_discard(self) -> None:
        def discard(book: Book, name: str) -> str:
            book.discard(name)
            return _("The lesson is discarded.")

        self._decide(_("Discard this lesson? It is not proposed again."), discard)

    def _decide(self, question: str, decision: Callable[[Book, str], str]) -> None:
        def decide(name: str) -> str:
            with History() as history:
                return decision(Book(history, self.shell.config), name)

        def decided(said: str) -> None:
            show_notice(self, said)
            self.reload()

        if isinstance(entry := self.table.value, LessonEntry):
            agreed = partial(self.shell.background.run, partial(decide, entry.lesson.id), decided)
            self.app.push_screen(Confirm(_("Learnings"), question, agreed, self.describe(entry)))

    def action_update(self) -> None:
        def updated(problems: list[str]) -> None:
            if problems:
                show_error(self, "\n".join(problems[:3]))
            self.reload()

        title = _("Read the reviewed pull requests again")
        self.app.push_screen(ProgressScreen(self.shell, title, work.outcomes, updated))


def _tables(found: outcomes.Stats) -> Iterator[Line]:
    columns = (_("posted"), _("fixed"), _("dismissed"), _("ignored"), _("open"))

    def line(label: tuple[str, str], cells: list[str], style: str = "") -> Line:
        name, name_style = label
        text = name if len(name) <= _NAME else "…" + name[1 - _NAME :]
        padded = (cell.rjust(len(title) + 2) for cell, title in zip(cells, columns, strict=True))
        return [(text.ljust(_NAME), name_style), ("".join(padded), style)]

    def shares(row: outcomes.StatsRow) -> list[str]:
        counts = (row.fixed, row.dismissed, row.ignored, row.open)
        return [f"{row.published:,}", *(f"{count / row.published:.0%}" for count in counts)]

    yield from (line(("", ""), [*columns], "dim"), line((_("All"), "bold"), shares(found.total)))
    tables = {
        _("Repository"): found.repository,
        _("Lens"): found.lens,
        _("Rule"): found.rule,
        _("Model"): found.model,
    }
    for title, every in tables.items():
        if rows := [row for row in every if row.published]:
            yield from heading(title, f"{_LISTED}/{len(rows):,}" if len(rows) > _LISTED else "")
            yield from (line((row.name, "cyan"), shares(row)) for row in rows[:_LISTED])
