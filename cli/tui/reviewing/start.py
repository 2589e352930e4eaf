"""A review from the app: pick a change, and follow the work until there is something to read."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING

from ....indexer.base.errors import UserError
from ....review.change import ReviewRequest
from ....review.forge.registry import parse_pull
from ....review.preview import Preview
from ....review.setup.known import KnownRepository, Reviewable, known_repositories, reviewable
from ...i18n import _
from ...text.review import review_lines
from ...text.rules import prompt_lines
from .. import work
from ..shell import Shell
from ..widgets.dialogs import Picker
from ..widgets.panes import TableRow
from ..widgets.repository_rows import repository_row
from .progress import ProgressScreen
from .run import TextScreen, open_run

if TYPE_CHECKING:
    from ....review.run import RunResult

Chosen = Callable[[str, ReviewRequest], object]


def start_review(shell: Shell, known: KnownRepository | None) -> None:
    def reviewed(name: str, result: "RunResult") -> None:
        review, run = result.review, result.id
        if run:
            open_run(shell, run)
        else:
            shell.push_screen(TextScreen(name, [[_("It is not saved.")], *review_lines(review)]))

    def run(name: str, request: ReviewRequest) -> None:
        title = _("Reviewing {change}").format(change=name)
        job = partial(work.review, request)
        shell.push_screen(ProgressScreen(shell, title, job, partial(reviewed, name)))

    _pick(shell, known, run)


def show_prompt(shell: Shell, known: KnownRepository) -> None:
    def run(name: str, request: ReviewRequest) -> None:
        def show(preview: Preview) -> None:
            shell.push_screen(TextScreen(title, list(prompt_lines(preview))))

        title = _("The prompt for {change}").format(change=name)
        shell.push_screen(ProgressScreen(shell, title, partial(work.prompt, request), show))

    _pick(shell, known, run)


def _pick(shell: Shell, known: KnownRepository | None, chosen: Chosen) -> None:
    def picked(choice: KnownRepository | Reviewable | None) -> None:
        if isinstance(choice, KnownRepository):
            _pick(shell, choice, chosen)
        elif choice:
            is_own = known and choice.request.repo
            gap = "" if choice.request.pull else " "
            chosen(
                f"{known.name}{gap}{choice.name}" if known and is_own else choice.name,
                choice.request,
            )

    def repositories() -> list[list[TableRow[KnownRepository | Reviewable]]]:
        rows = map(repository_row, known_repositories(shell.config))
        return [[TableRow(row.key, row.cells[:2], row.value) for row in rows]]

    def typed(text: str) -> TableRow[KnownRepository | Reviewable] | None:
        with suppress(UserError):
            url, number = parse_pull(text)
            if url or known:
                request = ReviewRequest(pull=text, repo=None if url or not known else known.spec)
                name = text if url else f"#{number}"
                cells = [(name, "cyan"), _("this pull request")]
                if known:
                    cells.append("")  # A repository's changes have a column for the author.
                return TableRow(name, cells, Reviewable(request, name))
        return None

    if known is None:
        hint = _("a repository, or a pull request such as acme/shop#7")
        shell.push_screen(Picker(_("Which repository?"), hint, repositories, typed), picked)
        return
    title = _("Which change of {repository}?").format(repository=known.name)
    hint = _("a branch, a title, or the number of a pull request")
    picker = Picker(title, hint, lambda: ([*map(_row, e)] for e in reviewable(known)), typed)
    shell.push_screen(picker, picked)


def _row(change: Reviewable) -> TableRow[KnownRepository | Reviewable]:
    branch = _("this branch, with its uncommitted edits") if change.is_checked_out else _("branch")
    about = change.title if change.request.pull else (branch, "dim")
    return TableRow(change.name, [(change.name, "cyan"), about, (change.author, "dim")], change)
