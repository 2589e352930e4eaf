"""Django's management commands, which are named after their files."""

import re
from pathlib import PurePosixPath

from ..bindings.expressions import Expression
from ..bindings.model import KeyKind, Provider
from ..bindings.rules import Consumes, ProvidesInFiles, argument
from ..languages.common.exemptions import Exemption
from . import DJANGO_COMMANDS

OVERRIDDEN_COMMAND = Exemption("overridden-command", "Django has a command of that name too")

_IN_A_SCRIPT = re.compile(r"""(?:manage\.py|django-admin)["',\s]+(\w+)""")
_BUILT_IN = re.compile(
    r"(make|show|squash)migrations|(make|compile)messages|(dump|load)data|(db)?shell|migrate|check"
    r"|flush|test|runserver|collectstatic|createsuperuser|changepassword|clearsessions"
)


class _Commands(KeyKind):
    is_recognisable = True

    def written_in(self, line: str) -> list[str]:
        return _IN_A_SCRIPT.findall(line)


COMMAND = _Commands("event", "management command")


def _command(top: Expression) -> list[Provider]:
    declared = top.member("Command")
    return [Provider(COMMAND, PurePosixPath(top.file.path).stem, declared or top, declared.node)]


def _exemption(call: Expression) -> Exemption | None:
    return OVERRIDDEN_COMMAND if _BUILT_IN.fullmatch(call.argument(0).text or "") else None


RULES = (
    ProvidesInFiles(COMMAND, DJANGO_COMMANDS, _command),
    Consumes(COMMAND, "django.core.management.call_command", key=argument(0), exemption=_exemption),
)
