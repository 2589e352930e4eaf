"""The environment variables that `.env.example` lists, and the code that reads them."""

import re
from collections.abc import Iterator

from ..bindings.expressions import Expression
from ..bindings.key_files import keys_in
from ..bindings.model import Consumer, KeyKind, Provider
from ..bindings.names import ONLY_LISTED, holding_word
from ..bindings.rules import Consumes, ConsumesInSources, ProvidesInFiles, argument, own_name
from ..languages.common.exemptions import Exemption
from . import ENV_FILES

_NAME = r"[A-Z][A-Z\d]*_[A-Z\d_]+"


class _VariableKind(KeyKind):
    is_recognisable = True

    def written_in(self, line: str) -> list[str]:
        """As a string, or as a shell or a compose file reads it."""
        return [] if "`" in line else re.findall(rf"""(?:["']|\$\{{?)({_NAME})\b""", line)


VARIABLE = _VariableKind(
    "config", "environment variable", has_many=True, pattern=r"^[A-Z][A-Z\d_]+$"
)

_BY_ARGUMENT = """
    os.{getenv,environ.get,environ.setdefault,environ.[]} environ.Env{,.str,.bool,.int,.list,.url}
    decouple.config {,node:}process.env.[] Deno.env.get ENV.fetch env getenv os.{Getenv,LookupEnv}
    {,java.lang.}System.getenv {,System.}Environment.GetEnvironmentVariable std.env.{var,var_os}
"""


def _listed(top: Expression) -> Iterator[Provider]:
    return (Provider(VARIABLE, word.text, word.at) for word in keys_in(top))


def _only_listed(site: Expression) -> Exemption:
    return ONLY_LISTED


def _indexed(top: Expression) -> Iterator[Consumer]:
    """Ruby's `ENV["NAME"]` is a call of `[]`."""
    for call in top.sites("[]"):
        for key in call.argument(0).texts if call.receiver.name == "ENV" else ():
            yield Consumer(VARIABLE, key, call, exemption=ONLY_LISTED)


RULES = (
    ConsumesInSources(VARIABLE, holding_word, _indexed),
    ProvidesInFiles(VARIABLE, ENV_FILES, _listed),
    Consumes(VARIABLE, _BY_ARGUMENT, key=argument(0, "key"), exemption=_only_listed),
    Consumes(
        VARIABLE,
        "{,node:}process.env.* import.meta.env.* Bun.env.*",
        key=own_name,
        exemption=_only_listed,
    ),
)
