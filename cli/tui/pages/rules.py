"""What a review of each repository goes by, and what it would send."""

from collections.abc import Iterator
from typing import ClassVar

from textual.binding import Binding, BindingType

from ....indexer.base.folders import config_home
from ....review.preview import rulebook
from ....review.setup.known import KnownRepository
from ...i18n import N_
from ...text.rules import rule_lines
from ..reviewing.start import show_prompt
from ..widgets.panes import Line
from .page import FILTER
from .repository_page import INDEX, RepositoryPage


class RulesPage(RepositoryPage):
    GENERAL_ACTIONS = (*RepositoryPage.GENERAL_ACTIONS, "edit")
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("p", "prompt", N_("Prompt"), tooltip=N_("See what a review would send")),
        Binding("e", "edit", N_("Edit"), tooltip=N_("Edit your own rules")),
        INDEX,
        FILTER,
    ]

    def about(self, known: KnownRepository) -> Iterator[Line]:
        yield from rule_lines(rulebook(known.spec, None, [], self.shell.config, fetch=False))

    def action_prompt(self) -> None:
        if known := self.repository:
            show_prompt(self.shell, known)

    def action_edit(self) -> None:
        self.shell.edit(config_home() / "rules.md")
