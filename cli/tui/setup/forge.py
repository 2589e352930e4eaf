"""The step that finds the forge token, or hands over to `gh auth login`."""

from functools import partial

from ....review.setup.account import Account, accounts, log_in
from ...i18n import N_, _
from ..widgets.terminal import run_suspended
from .step import SetupStep, StepOption


class ForgeStep(SetupStep):
    TITLE = N_("Token")

    def begin(self) -> None:
        self.say(_why())
        self.work(_("Checking…"), accounts, self._show)

    def _show(self, found: list[Account]) -> None:
        parts: list[str | tuple[str, str]] = [_why()]
        for account in found:
            parts += [(f"\n\n{account.forge}", "bold"), (f"  {account.server}\n", "dim")]
            parts.append(_described(account))
        working = ", ".join(f"{a.forge} {a.user}".strip() for a in found if a.state == "ok")
        rows = [StepOption(_("Continue"), partial(self.finish, working))] if working else []
        rows += [
            StepOption(_("Log in"), partial(self._log_in, account), "gh auth login")
            for account in found
            if account.can_log_in
        ]
        self.say(*parts)
        self.offer([*rows, self.skipping(), StepOption(_("Check again"), self.begin)])

    def _log_in(self, account: Account) -> None:
        run_suspended(self.app, partial(log_in, account))
        self.begin()


def _why() -> str:
    return _(
        "A token lets revgraph read private repositories and publish reviews. Local branches "
        "need none. revgraph never stores it."
    )


def _described(account: Account) -> tuple[str, str]:
    source = account.variable or "gh"
    if account.state == "problem":
        return f"✗ {account.detail}", "red"
    if account.user:
        text = _("Signed in as {user}, with the token from {source}.")
        return f"✓ {text.format(user=account.user, source=source)}", "green"
    if account.state == "ok":
        return "✓ " + _("The token from {source} was not refused.").format(source=source), "green"
    if account.can_log_in:
        return _("No token yet."), ""
    if account.forge == "GitHub":
        return _("No token. Install gh (cli.github.com), or set GITHUB_TOKEN and start again."), ""
    return _("No token. Set {name} and start again.").format(name=account.expected_variable), ""
