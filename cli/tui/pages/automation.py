"""The ways in which a review can be asked for, and what hears of its end."""

from collections.abc import Iterator
from typing import ClassVar, NamedTuple

from textual.binding import BindingType

from ....review.preview import effective
from ....review.reporting.webhook import WebhookSettings
from ....review.watch.repositories import WatchList
from ....review.watch.settings import WatchSettings
from ...i18n import N_, _
from ..widgets.panes import Line, TableRow
from .page import EDIT_CONFIG, BasePage
from .settings import settings_lines


class Integration(NamedTuple):
    name: str
    is_on: bool
    how: str
    keys: tuple[str, ...] = ()  # how the names of its settings start


class AutomationPage(BasePage[Integration]):
    TITLE, HEADINGS = N_("Sources and hooks"), (N_("What"), N_("Kind"), N_("State"))
    BINDINGS: ClassVar[list[BindingType]] = [EDIT_CONFIG]

    def rows(self) -> list[TableRow[Integration]]:
        settings = self.shell.config.section(WatchSettings)
        watched, hooks = list(WatchList(settings.watch)), settings.hooks
        reviews = any(each.mode != "index" for each in watched)
        sources = [
            Integration(
                _("Pushes"),
                any(each.mode == "push" for each in watched),
                _("The watch reviews each push to a pull request, once it has settled."),
                ("watch.", "ci."),
            ),
            Integration(
                _("Comments and labels"),
                reviews,
                _("Someone with write access comments `/revgraph review`, or adds the label."),
                ("watch.label",),
            ),
            Integration(
                _("Scripts and agents"),
                reviews,
                _("`revgraph enqueue PR` and the MCP server add a job for a watched repository."),
            ),
            Integration(
                "Slack",
                bool(settings.slack.channels),
                _("A link to a pull request in one of `slack.channels` asks for its review."),
                ("slack.",),
            ),
        ]
        commands = [
            Integration(
                _("Veto"),
                any(each.when for each in watched) or bool(settings.watch.when),
                _("A command of yours, in `watch.when`, can refuse a review before it starts."),
                ("watch.when",),
            ),
            Integration(
                _("Commands"),
                bool(hooks.started or hooks.finished or hooks.failed or hooks.skipped),
                _("A command of yours gets each job's start or end as JSON on its input."),
                ("hooks.",),
            ),
            Integration(
                "Webhook",
                bool(self.shell.config.section(WebhookSettings).webhook.url),
                _("An address of yours gets each finished review as JSON."),
                ("webhook.",),
            ),
        ]
        states = {True: (_("on"), "green"), False: (_("off"), "dim")}
        return [
            TableRow(each.name, [each.name, (kind, "dim"), states[each.is_on]], each)
            for kind, parts in ((_("source"), sources), (_("hook"), commands))
            for each in parts
        ]

    def name_of(self, value: Integration | None) -> str:
        return value.name if value else ""

    def describe(self, value: Integration | None) -> Iterator[Line]:
        if value:
            yield [value.how]
            every = (each for each in effective(self.shell.config) if each.key != "watch.repos")
            if own := [each for each in every if each.key.startswith(value.keys)]:
                yield from settings_lines(own)
