"""The environment variables that `.env.example` lists, and the code that reads them."""

from collections.abc import Iterator

from ..bindings.expressions import Expression
from ..bindings.key_files import keys_in
from ..bindings.model import Consumer, KeyKind, Provider
from ..bindings.names import strings
from ..bindings.rules import Consumes, ConsumesWith, ProvidesInFiles, argument, own_name
from ..languages.common.exemptions import Exemption
from . import ENV_FILES

ONLY_LISTED = Exemption("only-listed", "the file only lists it, so it may still be set")

VARIABLE = KeyKind("config", "environment variable", has_many=True)

_BY_ARGUMENT = """
    os.{getenv,environ.get,environ.setdefault,environ.[]} environ.Env{,.str,.bool,.int,.list,.url}
    decouple.config {,node:}process.env.[] Deno.env.get ENV.fetch env getenv os.{Getenv,LookupEnv}
    {,java.lang.}System.getenv {,System.}Environment.GetEnvironmentVariable std.env.{var,var_os}
"""


def _listed(top: Expression) -> Iterator[Provider]:
    return (Provider(VARIABLE, word.text, word.at) for word in keys_in(top))


def _only_listed(site: Expression) -> Exemption:
    return ONLY_LISTED


def _indexed(holder: Expression) -> Iterator[Consumer]:
    """Ruby's `ENV["NAME"]` is a call of `[]`."""
    for call in holder.sites("[]"):
        for word in strings(call.argument(0)) if call.receiver == holder else ():
            yield Consumer(VARIABLE, word.text, call, exemption=ONLY_LISTED)


RULES = (
    ConsumesWith(VARIABLE, "ENV", _indexed),
    ProvidesInFiles(VARIABLE, ENV_FILES, _listed),
    Consumes(VARIABLE, _BY_ARGUMENT, key=argument(0, "key"), exemption=_only_listed),
    Consumes(
        VARIABLE,
        "{,node:}process.env.* import.meta.env.* Bun.env.*",
        key=own_name,
        exemption=_only_listed,
    ),
)
