"""One review in full, and what can be done with it.

Invariant: nothing is posted without a confirmation that names the account and the pull request.
"""

from collections.abc import Callable, Iterator
from functools import partial
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Container, Vertical
from textual.screen import Screen
from textual.widgets import Static

from ....indexer.base.errors import UserError
from ....indexer.base.text import split_lines
from ....review.forge.registry import forge_of
from ....review.history.store import History
from ....review.history.titles import with_titles
from ....review.publish.model import Publication
from ....review.publish.runs import publish_run
from ....review.publish.triage_ending import ENDINGS, POSTING, Ending, end
from ....review.report import ConversationLog, Review
from ....review.reporting import wording
from ....review.reporting.markdown import to_markdown
from ....review.triage.agent import TriageAgent
from ....review.triage.state import Triage, TriageItem
from ...i18n import N_, _, counted
from ...text import history as history_text
from ...text.publishing import post_lines
from ...text.review import SEVERITY, UNWRAPPED, finding_lines, summary_lines
from ...text.triage import STATES, decided, diff_lines, numbered_diff, state_text
from ..shell import Shell
from ..triage.screen import TriageScreen
from ..widgets.background import BackgroundThread
from ..widgets.dialogs import Confirm
from ..widgets.keys import KeyBar, KeysScreen
from ..widgets.lines import heading
from ..widgets.panes import Line, TablePane, TableRow, TextPane, styled, titled
from ..widgets.terminal import show_notice

Section = Callable[[], Iterator[Line]]

_AROUND = 8  # lines of the diff on each side of a finding
_COVERED = {
    "read": (N_("read"), "green"),
    "diff": (N_("diff only"), "yellow"),
    "unreviewed": (N_("not read"), "red"),
}
_KEYS = {
    "↑ ↓  k j": N_("Go to another part of the review"),
    "tab": N_("Go to another pane, which the arrows then scroll"),
    "t": N_("Go through its findings"),
    "p": N_("Post it on its pull request"),
    "esc  q": N_("Back"),
}


def open_run(shell: Shell, run: int) -> None:
    shell.ask(partial(_read, run), lambda state: shell.push_screen(RunScreen(shell, state)))


def triage(shell: Shell, run: int) -> None:
    def opened() -> tuple[Triage, TriageAgent]:
        config, state = shell.config, Triage(History(), run)
        return state, TriageAgent(state, config)

    def push(found: tuple[Triage, TriageAgent]) -> None:
        def left(ending: Ending | None) -> None:
            state.history.close()
            if ending == "report":
                report = split_lines(to_markdown(state.chosen()))
                shell.push_screen(TextScreen(state.run.name, [[line] for line in report]))
            if ending in POSTING:
                shell.ask(lambda: _account(state.review), partial(confirm, ending), network=True)
            elif ending:
                shell.background.run(partial(_end, shell, run, ending), lambda _said: None)

        def confirm(ending: Ending, account: str) -> None:
            chosen = (
                finding_lines(e, state.run.repo, width=UNWRAPPED) for e in state.chosen().findings
            )
            lines = [
                [f"{ending}: {_(ENDINGS[ending])}"],
                *(e for one in chosen for e in ([], *one)),
            ]
            _confirm(shell, state.run.name, account, lines, partial(_end, shell, run, ending))

        state, reviewer = found
        shell.push_screen(TriageScreen(state, reviewer), left)

    shell.ask(opened, push)


def publish(shell: Shell, run: int) -> None:
    def drafted() -> tuple[Triage, Publication, str]:
        state, draft = _read(run), publish_run(run, dry_run=True)
        return state, draft, _account(state.review)

    def post() -> str:
        done = publish_run(run, config=shell.config)
        return _("Posted: {url}").format(url=done.url) if done.post else _nothing(done)

    def confirm(found: tuple[Triage, Publication, str]) -> None:
        state, draft, account = found
        shell.clear_notifications()
        if draft.post:
            _confirm(shell, state.run.name, account, post_lines(draft.post)[1:], post)
        else:
            show_notice(shell, _nothing(draft))

    shell.notify(_("Reading the pull request…"), timeout=2)
    shell.ask(drafted, confirm, network=True)


def _nothing(publication: Publication) -> str:
    return f"{_('Nothing was posted.')} {publication.reason}"


def _confirm(
    shell: Shell, name: str, account: str, lines: list[Line], post: Callable[[], str]
) -> None:
    def posted(said: str) -> None:
        show_notice(shell, said)
        if isinstance(shell.screen, RunScreen):
            shell.screen.on_screen_resume()

    question = _("Post this on {pull} as {account}?").format(pull=name, account=account)
    agreed = partial(shell.network.run, post, posted)
    shell.push_screen(Confirm(_("Publish"), question, agreed, lines))


def _read(run: int) -> Triage:
    with History() as history:
        return Triage(history, run)


def _end(shell: Shell, run: int, ending: Ending) -> str:
    with History() as history:
        return end(Triage(history, run), ending, shell.config)


def _account(review: Review) -> str:
    from ....review.setup.account import account_on

    assert review.change.pull, "only the review of a pull request is posted"
    account = account_on(forge_of(review.change.pull).server)
    if account.state != "ok":
        raise UserError(f"{account.forge}: {account.detail}")
    return account.user or _("the token's owner, which {forge} does not name").format(
        forge=account.forge
    )


class TextScreen(Screen[None]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("c", "copy", N_("Copy")),
        Binding("escape,q", "dismiss", N_("Back")),
    ]

    def __init__(self, title: str, lines: list[Line]) -> None:
        super().__init__()
        self._title, self._lines = title, lines

    def compose(self) -> ComposeResult:
        yield from (titled(reader := TextPane(id="body"), self._title), KeyBar())
        reader.show(self._lines)

    def action_copy(self) -> None:
        self.app.copy_to_clipboard("".join(styled(line).plain + "\n" for line in self._lines))
        show_notice(self, _("Copied, if this terminal allows it."))


class RunScreen(Screen[None]):
    AUTO_FOCUS = "TablePane"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("t", "triage", N_("Triage")),
        Binding("p", "publish", N_("Publish")),
        Binding("enter,right", "app.focus('TextPane')", show=False),
        Binding("question_mark", "keys", N_("Keys")),
        Binding("escape,q", "dismiss", N_("Back")),
    ]

    def __init__(self, shell: Shell, state: Triage) -> None:
        super().__init__()
        self._shell, self._state, self._background = shell, state, BackgroundThread(self)
        self._heading = Static(id="heading")
        self._table, self._reader = TablePane[Section](), TextPane()

    def compose(self) -> ComposeResult:
        yield self._heading
        yield Container(
            Vertical(titled(self._table, f"{_('Run')} {self._state.run.id}"), classes="list"),
            Vertical(self._reader, classes="detail"),
            classes="split",
        )
        yield KeyBar()

    def on_mount(self) -> None:
        self._fill(self._state)

    def on_screen_resume(self) -> None:
        self._shell.background.run(partial(_read, self._state.run.id), self._fill)

    def on_unmount(self) -> None:
        self._background.close()

    def _fill(self, state: Triage) -> None:
        self._state, review = state, state.review
        posted = (f"  {_('posted')}" if state.run.published else "", "green")
        [run] = with_titles([state.run])
        title = f"{run.name}: {run.title}" if run.title else run.name
        self._heading.update(styled([(" ".join(title.split()), "bold"), posted]))
        trail = review.trail
        sections: list[tuple[str, str, Section]] = [
            (_("Summary"), "bold", partial(_summary, state)),
            *(
                (
                    f"{STATES[e.state].symbol} {e.finding.severity} {e.finding.title}",
                    SEVERITY[e.finding.severity].split()[-1],
                    partial(_finding, state, e),
                )
                for e in state.items
            ),
            (_("Coverage"), "bold", partial(_coverage, review)),
            *(
                (f"» {each.name}, {_calls(each)}", "", partial(_exchange, review, each))
                for each in (trail.exchanges if trail else ())
            ),
            *(
                (f"± {diff.path}", "cyan", partial(_diff, state, at))
                for at, diff in enumerate(trail.diffs if trail else ())
            ),
        ]
        rows = [
            TableRow(at, [(name, style)], lines) for at, (name, style, lines) in enumerate(sections)
        ]
        self._table.fill(rows)

    def on_table_pane_moved(self) -> None:
        row = self._table.rows[self._table.cursor]
        titled(self._reader, styled(row.cells).plain)
        self._background.cancel()
        self._background.run(lambda: list(row.value()), self._reader.show)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        possible = {"publish": self._state.run.pull, "triage": self._state.items}
        return bool(possible.get(action, True))

    def action_triage(self) -> None:
        triage(self._shell, self._state.run.id)

    def action_publish(self) -> None:
        publish(self._shell, self._state.run.id)

    def action_keys(self) -> None:
        self.app.push_screen(KeysScreen(_KEYS))


def _summary(state: Triage) -> Iterator[Line]:
    yield from summary_lines(state.review)
    yield from (*decided(state), [], *history_text.heading(state.run))


def _finding(state: Triage, item: TriageItem) -> Iterator[Line]:
    first, *rest = finding_lines(item.finding, state.run.repo, item.label, UNWRAPPED)
    yield from (first, *(line[1:] for line in rest))  # without the indent
    if said := state_text(item):
        yield [(said, STATES[item.state].style)]
    diff, at = diff_lines(state, item.finding)
    if at is not None:
        yield from ([], *diff[max(at - _AROUND, 0) : at + _AROUND + 1])


def _coverage(review: Review) -> Iterator[Line]:
    coverage, repo = review.coverage, review.change.repo
    if coverage.level == "none":
        yield [_("No model read this change.")]
        return
    yield [wording.coverage(review)]
    words = {state: (_(word), style) for state, (word, style) in _COVERED.items()}
    width = max(len(word) for word, _style in words.values()) + 2
    marks = {state: (word.ljust(width), style) for state, (word, style) in words.items()}
    yield from heading(_("Files"))
    for file in coverage.files:
        yield [marks[file.state], (file.path, "cyan"), (f"  {file.note}", "dim")]
    yield from heading(_("Callers")) if coverage.callers else ()
    for each in coverage.callers:
        place = (wording.place(each, repo), "cyan")
        yield [marks["read" if each.read else "unreviewed"], place, (f"  {each.callee}", "dim")]


def _calls(exchange: ConversationLog) -> str:
    return counted("{count} tool call", "{count} tool calls", len(exchange.calls))


def _exchange(review: Review, exchange: ConversationLog) -> Iterator[Line]:
    yield [(_calls(exchange), "bold")]
    for call in exchange.calls:
        size = counted("{count} character", "{count} characters", call.size)
        result = (f"  {_('failed')}", "red") if call.error else (f"  {size}", "dim")
        yield ["  ", (call.tool, "cyan"), f" {call.arguments}", result]
    yield from history_text.exchange_reads(exchange, review.change.repo)
    for usage in review.usage.passes:
        if usage.name == exchange.name:
            yield from ([], [(wording.tokens(usage), "dim")])


def _diff(state: Triage, at: int) -> Iterator[Line]:
    assert state.review.trail
    diff = state.review.trail.diffs[at]
    own = [item.finding for item in state.items if state.diff_of(item.finding) is diff]
    yield from numbered_diff(diff, own)[0]
