"""T3 Env, whose `createEnv` gives an object with only the variables that it declares."""

from collections.abc import Iterator

from ...indexer.facts import MEMBER
from ..bindings.expressions import Expression
from ..bindings.model import Consumer, KeyKind, Provider
from ..bindings.names import holding_word, keys
from ..bindings.rules import ConsumesInSources, ProvidesWith
from ..languages.common.exemptions import Exemption

FROM_PRESET = Exemption("from-preset", "a preset or a spread may declare it")

_CREATE = "@t3-oss/env-{core,nextjs,nuxt}.createEnv"
_SECTIONS = ("server", "client", "shared")


class _DeclaredVariables(KeyKind):
    """The `method` is the file that declares it, since each app of a repository has its own."""

    def label(self, provider: Provider) -> str:
        return provider.key


DECLARED = _DeclaredVariables("config", "environment variable", has_many=True)


def _sections(call: Expression) -> list[Expression]:
    return [call.argument(0).entry(name) for name in _SECTIONS]


def _declared(call: Expression) -> Iterator[Provider]:
    for section in _sections(call):
        for word, _ in keys(section):
            yield Provider(DECLARED, word.text, word.at, method=call.file.path)


def _reads(top: Expression) -> Iterator[Consumer]:
    for site in [each for each in top.sites() if each.term.op == MEMBER and each.name.isupper()]:
        for made in [each for each in site.receiver.values if each.is_a(_CREATE)]:
            exemption = None if _declares_all_itself(made) else FROM_PRESET
            yield Consumer(DECLARED, site.name, site, made.file.path, exemption=exemption)


def _declares_all_itself(call: Expression) -> bool:
    options = call.argument(0)
    written = [each for each in (options, *_sections(call)) if each]
    is_plain = all(each.keywords and not each.is_spread for each in written)
    return is_plain and not options.entry("extends")


RULES = (
    ProvidesWith(DECLARED, _CREATE, _declared),
    ConsumesInSources(DECLARED, holding_word, _reads),
)
