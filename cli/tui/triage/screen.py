"""Triage on a full screen: the findings, the selected one, and the diff around it.

Invariant: every decision goes to the Triage, which saves it. The screen is dismissed with the
ending that the user chose, or None, and posts nothing itself, so any app can push it.
"""

from collections.abc import Callable, Iterable
from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Container, ScrollableContainer, Vertical, VerticalScroll
from textual.screen import Screen
from textual.widgets import Static

from ....indexer.base.errors import UserError
from ....indexer.base.events import Event
from ....indexer.base.text import one_line
from ....review.publish.triage_ending import Ending, offered
from ....review.reporting import wording
from ....review.triage.agent import TriageAgent
from ....review.triage.state import AnsweredQuestion, FindingEdit, Triage, TriageItem
from ...i18n import N_, _
from ...text.review import SEVERITY, Line, finding_lines, wrapped
from ...text.triage import STATES, answer_lines, diff_lines, state_text, tally
from ..widgets.background import BackgroundThread
from ..widgets.forms import LineDialog, OptionPicker
from ..widgets.keys import KeyBar, KeysScreen
from ..widgets.panes import styled
from ..widgets.terminal import TerminalApp, show_error, show_notice
from .dialogs import EditDialog, EndingDialog

_NEAR = 300  # lines of a long diff on each side of the finding
_KEYS = {
    "↑ ↓ k j": N_("Go to another finding"),
    "tab": N_("Go to another pane, which the arrows then scroll"),
    "s": N_("Select the finding, to post or report it"),
    "e": N_("Edit its text and severity, and select it"),
    "d": N_("Dismiss it, with a reason"),
    "l": N_("Leave it for later"),
    "a": N_("Ask the reviewer about it; you can go on meanwhile"),
    "f": N_("Finish: post, report, or do nothing"),
    "q": N_("Quit; every decision is saved already"),
}


class TriageScreen(Screen[Ending | None]):
    CSS_PATH = "triage.tcss"
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (120, "-wide")]  # noqa: RUF012 (Textual's own type)
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("j", "move(1)", show=False),
        Binding("k", "move(-1)", show=False),
        Binding("s", "select", N_("Select")),
        Binding("e", "edit", N_("Edit")),
        Binding("d", "reject", N_("Dismiss")),
        Binding("l", "defer", N_("Later")),
        Binding("a", "ask", N_("Ask")),
        Binding("f", "finish", N_("Finish")),
        Binding("question_mark", "keys", N_("Keys")),
        Binding("q,escape", "dismiss", N_("Quit")),
    ]

    def __init__(self, triage: Triage, reviewer: TriageAgent, ending: Ending | None = None) -> None:
        """With an `ending`, finishing offers only that."""
        super().__init__()
        self.triage, self._reviewer = triage, reviewer
        self._ending: Ending | None = ending
        self.findings = OptionPicker(id="findings")
        self.detail, self.diff = Static(), Static()
        self._detail_pane = VerticalScroll(self.detail, id="detail")
        self._diff_pane = ScrollableContainer(self.diff, id="diff")
        self._asking: dict[str, str] = {}  # finding's id -> what its question is at
        self._background = BackgroundThread(self)

    def compose(self) -> ComposeResult:
        left = Vertical(self.findings, self._detail_pane, id="left")
        yield Container(left, self._diff_pane, id="panes")
        yield KeyBar()

    def on_mount(self) -> None:
        subject = f"{_('Run')} {self.triage.run.id} · {wording.subject(self.triage.review)}"
        self.findings.border_title = Text(one_line(subject))
        self._list(self._next_pending(-1) or 0)

    def on_unmount(self) -> None:
        self._background.close()
        if self._asking:
            self._reviewer.stop()

    def on_resize(self) -> None:
        self.call_after_refresh(self._show)

    def on_option_list_option_highlighted(self) -> None:
        self._show()

    @property
    def item(self) -> TriageItem:
        return self.triage.items[self.findings.highlighted or 0]

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        on_item = action in ("move", "select", "edit", "reject", "defer", "ask")
        return bool(self.triage.items) or not on_item

    def action_move(self, step: int) -> None:
        at = (self.findings.highlighted or 0) + step
        self.findings.highlighted = at % len(self.triage.items)

    def action_select(self) -> None:
        self._decide(lambda: self.triage.select(self.item))

    def action_defer(self) -> None:
        self._decide(lambda: self.triage.defer(self.item))

    def action_reject(self) -> None:
        item = self.item

        def given(reason: str | None) -> None:
            if reason:
                self._decide(lambda: self.triage.dismiss(item, reason))

        self.app.push_screen(LineDialog(_("Why dismiss {label}?").format(label=item.label)), given)

    def action_edit(self) -> None:
        item = self.item

        def given(edit: FindingEdit | None) -> None:
            if edit:
                self._decide(lambda: self.triage.edit(item, edit))

        self.app.push_screen(EditDialog(item), given)

    def action_ask(self) -> None:
        item = self.item

        def given(question: str | None) -> None:
            if question:
                self._ask(item, question)

        if item.finding.id in self._asking:
            show_notice(self, _("The reviewer is still answering your last question about it."))
        else:
            self.app.push_screen(
                LineDialog(_("Ask the reviewer about {label}").format(label=item.label)), given
            )

    def action_finish(self) -> None:
        def given(ending: Ending | None) -> None:
            if ending:
                self.dismiss(ending)

        endings: list[Ending] = [self._ending] if self._ending else offered(self.triage)
        self.app.push_screen(EndingDialog(self.triage, endings), given)

    def action_keys(self) -> None:
        self.app.push_screen(KeysScreen(_KEYS))

    def _decide(self, decision: Callable[[], None]) -> None:
        at = self.findings.highlighted or 0
        try:
            decision()
        except UserError as error:
            show_error(self, str(error))
            return
        following = self._next_pending(at, only_open=True)
        self._list(at if following is None else following)

    def _next_pending(self, after: int, only_open: bool = False) -> int | None:
        items = self.triage.items
        order = [*range(after + 1, len(items)), *range(after + 1)]
        states = ("open",) if only_open else ("open", "deferred")
        return next((at for state in states for at in order if items[at].state == state), None)

    def _ask(self, item: TriageItem, question: str) -> None:
        key = item.finding.id

        def advance(message: str) -> None:
            if key in self._asking:
                self._asking[key] = message
                self._caption()

        def listener(event: Event) -> None:
            self.call_later(advance, event.message.removeprefix("triage: "))

        def answered(answer: AnsweredQuestion) -> None:
            del self._asking[key]
            self._list(self.findings.highlighted or 0)
            if self.item.finding.id == key:
                self.call_after_refresh(self._detail_pane.scroll_end, animate=False)
            else:
                show_notice(self, _("There is an answer about {label}.").format(label=item.label))

        def failed(message: str) -> None:
            del self._asking[key]
            self._caption()
            show_error(self, message)

        self._asking[key] = _("asking")
        self._caption()
        self._background.run(lambda: self._reviewer.ask(item, question, listener), answered, failed)

    def _list(self, at: int) -> None:
        items = self.triage.items
        width = max((len(item.label) for item in items), default=0)
        rows = (
            [
                STATES[item.state],
                f" {item.label:<{width}} ",
                (item.finding.severity, SEVERITY[item.finding.severity]),
                (f" {one_line(item.finding.title)}", "dim" if item.state == "dismissed" else ""),
            ]
            for item in items
        )
        self.findings.set_options(_text([row]) for row in rows)
        self.findings.highlighted = at if items else None
        done = "" if self.triage.counts()["open"] else f" · {_('f finishes')}"
        self.findings.border_subtitle = (tally(self.triage) or _("no findings")) + done
        self._show()

    def _caption(self) -> None:
        self._detail_pane.border_subtitle = Text(
            one_line(self._asking.get(self.item.finding.id, ""))
        )

    def _show(self) -> None:
        if not self.triage.items:
            self.detail.update(Text(wording.headline(self.triage.review)))
            return
        item, repo = self.item, self.triage.review.change.repo
        width = self._detail_pane.content_size.width + 2  # less a scrollbar, plus the indent
        _title, *body = finding_lines(item.finding, repo, width=width)
        lines = [
            *wrapped(
                state_text(item),
                "    ",
                f"{STATES[item.state].symbol} ",
                STATES[item.state].style,
                width,
            ),
            *body,
            *(line for each in item.questions for line in ([], *answer_lines(each, repo, width))),
        ]
        self.detail.update(_text(line[1:] for line in lines))  # without the indent
        self._detail_pane.border_title = Text(one_line(f"{item.label} {item.finding.title}"))
        self._detail_pane.scroll_home(animate=False, immediate=True)
        self._caption()

        diff, at = diff_lines(self.triage, item.finding)
        start = max((at or 0) - _NEAR, 0)
        shown = diff[start : (at or 0) + _NEAR]
        outside = [[(f"{item.finding.line}▶ ", "bold yellow"), item.finding.code]]
        self.diff.update(_text(shown if at is not None else [*outside, [], *shown]))
        self._diff_pane.border_title = Text(one_line(item.finding.path))
        cut = _("{shown} of {all} lines").format(shown=f"{len(shown):,}", all=f"{len(diff):,}")
        if len(shown) == len(diff):
            cut = ""
        self._diff_pane.border_subtitle = _("outside the diff") if at is None else cut
        top = (at or 0) - start - self._diff_pane.content_size.height // 2
        self.call_after_refresh(self._diff_pane.scroll_to, 0, max(top, 0), animate=False)


def _text(lines: Iterable[Line]) -> Text:
    return Text("\n").join(map(styled, lines))


class TriageApp(TerminalApp[Ending | None]):
    """Triage alone, in the terminal's own colours."""

    def __init__(self, triage: Triage, reviewer: TriageAgent, ending: Ending | None = None) -> None:
        super().__init__()
        self._start = (triage, reviewer, ending)

    def on_mount(self) -> None:
        self.push_screen(TriageScreen(*self._start), self.exit)
