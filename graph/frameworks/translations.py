"""The keys of translation files, and their uses in i18next, next-intl, Vue I18n, Rails and Laravel.

Only the English files provide keys, if there are any. The others follow them with some delay.
"""

import re
from collections.abc import Iterator

from msgspec import structs

from ...indexer.facts import BOUND, CALL, MEMBER
from ..bindings.expressions import HOLE, Expression
from ..bindings.key_files import keys_in
from ..bindings.model import Consumer, Fit, KeyKind, Provider
from ..bindings.names import HAS_DEFAULT, LIBRARY_DEFAULT, keys, on_anything
from ..bindings.rules import ConsumesInFiles, ConsumesWith, ProvidesInFiles
from ..languages.common.exemptions import Exemption
from ..languages.common.type_checks import around, parts
from ..resolve.files import Codebase
from ..resolve.memo import remembered_once
from ..source import syntax_at, syntax_of
from . import TRANSLATION_FILES

_LOCALE = re.compile(r"(?:^|[/._])([a-z]{2}(?:[-_][A-Z][A-Za-z]{1,3})?)(?=[/.])")
_PLURAL = re.compile(r"(_ordinal)?_(zero|one|two|few|many|other|plural)$")
# Rails and Laravel have keys of their own under these.
_BUILT_IN = {
    "ruby": r"(activerecord\.errors|errors|date|time|datetime|number|support|helpers|devise)\.",
    "php": r"(validation|passwords|pagination)\.|auth\.(failed|password|throttle)$",
}
# A string or a symbol of several words, unless it is the key of a mapping.
_COMPOUND = r"[a-zA-Z][a-z\d]*[A-Z._][\w.-]*\w"
_WRITTEN = re.compile(rf"""(?:(["'])({_COMPOUND})\1|(?<![:\w]):({_COMPOUND})\b)(?!\s*(:|=>))""")
_IN_RAILS = ("t", "t!", "translate")
_HOOKS = """
    {react-i18next,next-i18next}.useTranslation vue-i18n.useI18n next-intl.useTranslations
    next-intl/server.getTranslations
"""
_FUNCTIONS = """
    i18next{,.createInstance,.use,.use.use}.t ?.$t ?.$tc $t
    @ngx-translate/core.TranslateService.{instant,get,stream}
    __ trans trans_choice {,Illuminate.Support.Facades.}Lang.{get,choice}
    org.springframework.context.MessageSource.getMessage
"""


class _TranslationKind(KeyKind):
    """A provider's `method` is its namespace, if its file is named after one."""

    is_recognisable = True

    def written_in(self, line: str) -> list[str]:
        return [found[2] or found[3] for found in _WRITTEN.finditer(line)]

    def label(self, provider: Provider) -> str:
        return ":".join(filter(None, (provider.method, provider.key))).replace(HOLE, "{?}")

    def spellings(self, provider: Provider) -> list[Provider]:
        return [provider, structs.replace(provider, key=_PLURAL.sub("", provider.key))]

    def fit(self, provider: Provider, consumer: Consumer) -> Fit | None:
        if provider.method and consumer.key == f"{provider.method}.{provider.key}":
            return Fit("exact")
        return super().fit(provider, consumer)


TRANSLATION = _TranslationKind("config", "translation key", has_many=True, pattern=r"\w")


def _root_and_locale(path: str) -> tuple[str, str]:
    """A properties file without a locale in its name is the default."""
    inside = re.split(r"(?:locales?|i18n|l10n|translations?|langs?|messages)(?=[/._])", path)[-1]
    return path.removesuffix(inside), found[1] if (found := _LOCALE.search(inside)) else "en"


@remembered_once
def _english(codebase: Codebase) -> dict[str, str]:
    """For each folder of translations, the locale that the others are translated from."""
    paths = codebase.paths_matching(TRANSLATION_FILES)
    found = [each for each in map(_root_and_locale, paths) if each[1][:2] == "en"]
    return dict(sorted(found, key=lambda each: (each[1] == "en", each[1].endswith("US"))))


def _provided(top: Expression) -> Iterator[Provider]:
    path, english = top.file.path, _english(top.file.rules.codebase)
    (root, locale), stem = _root_and_locale(path), path.rpartition("/")[2].rpartition(".")[0]
    if english and english.get(root) != locale:
        return
    is_in_folder = f"/{locale}/" in f"/{path}" and not path.endswith((".yml", ".yaml"))
    for word in keys_in(top):
        key = word.text
        if path.endswith((".yml", ".yaml")):  # Rails puts everything under the locale.
            key = key.removeprefix(f"{locale}.")
        if key != locale or path.endswith(".json"):
            yield Provider(TRANSLATION, key, word.at, method=stem if is_in_folder else "")


def _exemption(call: Expression, key: str) -> Exemption | None:
    options = [word.text for each in (call, *call.arguments[1:2]) for word, _ in keys(each)]
    if not {"default", "defaultValue"}.isdisjoint(options) or call.argument(1).text:
        return HAS_DEFAULT
    built_in = _BUILT_IN.get(call.file.rules.family)
    # Where a sentence is its own key, a missing one is shown as it is.
    return LIBRARY_DEFAULT if " " in key or (built_in and re.match(built_in, key)) else None


def _consumers(call: Expression, prefix: str = "", namespace: str = "") -> Iterator[Consumer]:
    first = call.argument(0)
    at = call if call.term.line else call.on_line(first.line)
    namespace = call.argument(1).entry("ns").text or namespace
    for text in first.texts if call.is_call else ():
        own, colon, key = text.partition(":") if re.match(r"[\w-]+:\w", text) else ("", "", text)
        key = key if colon else prefix + key
        yield Consumer(TRANSLATION, key, at, own or namespace, exemption=_exemption(call, key))


def _through_hook(hook: Expression, user: Expression | None = None) -> Iterator[Consumer]:
    """The calls of the function that `useTranslation()` gave. A local's uses are no sites."""
    user = user or hook
    first, prefix, namespace = hook.argument(0), "", ""
    if hook.name == "useTranslation":
        namespace, prefix = first.text or "", hook.argument(1).entry("keyPrefix").text or ""
    elif hook.name != "useI18n" and first:
        prefix = first.text or first.entry("namespace").text or (HOLE if not first.entries else "")
    for at, term in enumerate(user.file.terms()):
        is_call = term.role == CALL and term.arguments and term.op in (BOUND, MEMBER)
        if is_call and _comes_from(user.part(at), hook):
            yield from _consumers(user.part(at), prefix and f"{prefix}.", namespace)


def _comes_from(call: Expression, hook: Expression) -> bool:
    if call.name not in ("", "t", "rich", "markup", "raw"):
        return False
    source = call.part(call.term.target)
    if hook in source.values:
        return True
    return any(each.name == "t" and hook in each.receiver.values for each in source.values)


def _through_own_hook(call: Expression) -> Iterator[Consumer]:
    """A project may wrap the hook, to give it a namespace."""
    for hook in call.values if call.named else ():
        if hook.is_a(_HOOKS):
            yield from _through_hook(hook, call)


def _in_component(attribute: Expression) -> Iterator[Consumer]:
    """`<Trans i18nKey="title" />`. With children or `defaults`, it has a text to fall back on."""
    name = syntax_at(attribute.file, attribute.index)
    tag = next(around(name, ("jsx_opening_element", "jsx_self_closing_element")), None)
    text = syntax_of(attribute.file).text
    given = {text(parts(each)[0]): parts(each)[-1] for each in parts(tag, "jsx_attribute")}
    written = {key: text(value)[1:-1] for key, value in given.items() if value.type == "string"}
    if tag and "i18nKey" in written:
        namespace, _, key = written["i18nKey"].rpartition(":")
        exemption = HAS_DEFAULT if "defaults" in given or "opening" in tag.type else None
        namespace = namespace or written.get("ns", "")
        yield Consumer(TRANSLATION, key, attribute, namespace, exemption=exemption)


def _in_rails(call: Expression) -> Iterator[Consumer]:
    """`t(".title")` is below the view's path, or below the controller and its action."""
    if call.file.rules.family != "ruby" or (call.named and call.name in _IN_RAILS):
        return
    scope = [text for each in call.argument(None, "scope").one_or_many for text in each.texts[:1]]
    prefix = "".join([f"{text}." for text in scope])
    if (call.argument(0).texts or ("",))[0].startswith("."):
        found = re.search(r"(?:^|/)app/(views|controllers|mailers)/([^.]*)", call.file.path)
        if not found:
            return
        prefix = re.sub(r"/_?", ".", found[2].removesuffix("_controller"))
        if found[1] != "views":
            prefix += f".{call.owner.name if call.owner else HOLE}"
    yield from _consumers(call, prefix)


def _in_thymeleaf(top: Expression) -> Iterator[Consumer]:
    for message in top.sites("#{}"):
        yield from [Consumer(TRANSLATION, key, message) for key in message.argument(0).texts]


RULES = (
    ProvidesInFiles(TRANSLATION, TRANSLATION_FILES, _provided),
    ConsumesWith(TRANSLATION, _FUNCTIONS, _consumers),
    ConsumesWith(TRANSLATION, _HOOKS, _through_hook),
    ConsumesWith(TRANSLATION, on_anything("useTranslation useTranslations"), _through_own_hook),
    ConsumesWith(TRANSLATION, "?.i18nKey", _in_component),
    ConsumesWith(TRANSLATION, on_anything(" ".join(_IN_RAILS)), _in_rails),
    ConsumesInFiles(TRANSLATION, r"\.html$", _in_thymeleaf, spells_keys=True),
)
