"""Templates as keys: the names by which code renders them, and the variables that it hands them."""

import re
from collections.abc import Callable, Iterable, Iterator

from ...indexer.facts import MARKUP, MEMBER, NAME
from ...indexer.languages import LANGUAGES
from ..languages.common.exemptions import Exemption, Risk
from ..resolve.files import File
from ..resolve.memo import remembered
from .expressions import HOLE, Expression
from .model import Consumer, Fit, KeyKind, Provider
from .rules import ConsumesInFiles, ProvidesInFiles, Supplied

OPTIONAL = Exemption("optional-template", "this use allows the template to be missing", Risk.NONE)
OVERRIDE = Exemption("library-template", "a library has templates in that folder, and may have it")
BUILT_IN = Exemption("built-in", "the framework has one of that name")
MAY_BE_UNDEFINED = Exemption(
    "undefined-variable", "the template may do without it, or get it in another way", Risk.HIGH
)
# As a consumer's method: the folder of its key is only the first place to look.
RELATIVE = "RELATIVE"

_OF_MAPPINGS = ("context", "extra_context", "locals", "data", "with")  # keywords that take one
_ENOUGH_VALUES = 8  # for a layout that every page includes

Context = Callable[[Expression], dict[str, Expression]]


class TemplateKind(KeyKind):
    def __init__(
        self,
        noun: str,
        keys_of: Callable[[str], list[str]],
        *,
        fallbacks: tuple[str, ...] = (),
        has_many: bool = False,
        pattern: str = "",
    ) -> None:
        """`keys_of` takes a path. `fallbacks` are the folders that are searched last."""
        super().__init__("template", noun, has_many=has_many, pattern=pattern)
        self.keys_of, self._fallbacks = keys_of, fallbacks

    def word(self, key: str) -> str:
        """Its folder may be implied, and its ending is that of all the others."""
        return max(re.findall(r"[^\W\d]\w*", self.stem(key)), key=len, default="")

    def stem(self, key: str) -> str:
        return key.rpartition("/")[2].partition(".")[0]

    def fit(self, provider: Provider, consumer: Consumer) -> Fit | None:
        if found := super().fit(provider, consumer):
            return found._replace(closeness=1)
        *folders, name = provider.key.split("/")
        is_fallback = bool(folders) and folders[-1] in self._fallbacks
        if is_fallback and consumer.method == RELATIVE and consumer.key.endswith("/" + name):
            return Fit("exact")
        return None

    def files(self, pattern: str) -> ProvidesInFiles:
        """The rule that makes each file with such a path a template."""

        def provide(top: Expression) -> list[Provider]:
            return [Provider(self, key, top) for key in self.keys_of(top.file.path)]

        return ProvidesInFiles(self, pattern, provide)

    def renderers(self, template: Expression) -> list[Expression]:
        """The calls and tags that render the template in which an expression stands."""
        return _renderers(template.file, (self, template.top_of(template.file))) or []

    def variable(self, site: Expression, context_of: Context) -> list[Expression]:
        """The values that are handed to a template, or to those that include it, under a name."""
        found: list[Expression] = []
        templates = [site.file]
        for template in templates:  # It grows with those that include it.
            for call in self.renderers(site.top_of(template)):
                if value := (_variables(call.file, (context_of, call)) or {}).get(site.name):
                    found.append(value)
                elif call.term.flags & MARKUP and call.file not in templates:
                    templates.append(call.file)
            if len(found) >= _ENOUGH_VALUES:
                break
        return found[:_ENOUGH_VALUES]

    def variables_from(self, top: Expression, context_of: Context) -> Iterator[Supplied]:
        """All that one file hands to templates."""
        for call in dict.fromkeys(each.at for each in top.bindings.consumers_in(top.file, self)):
            yield from [Supplied(name, call) for name in context_of(call)]


@remembered
def _renderers(file: File, question: tuple[TemplateKind, Expression]) -> list[Expression]:
    kind, template = question
    return [
        consumer.at
        for key in kind.keys_of(file.path)
        for consumer in template.bindings.consumers_near(kind, kind.word(key), tests=False)
        if HOLE not in consumer.key
        if kind.fit(Provider(kind, key, template), consumer)
    ]


@remembered
def _variables(file: File, question: tuple[Context, Expression]) -> dict[str, Expression]:
    context_of, call = question
    return context_of(call)


def passed_variables(call: Expression) -> dict[str, Expression]:
    """A call's keywords, and the entries of the mappings that it is passed."""
    found = dict(call.keywords)
    for argument in [*call.arguments, *[found[key] for key in _OF_MAPPINGS if key in found]]:
        found |= argument.entries
    return found


def chained_calls(call: Expression, name: str) -> list[Expression]:
    """The calls of a method on another call's result, as in `view("a").with("b", 1)`."""
    chain = [call]
    for site in call.sites(name):
        if site.term.op == MEMBER and site.receiver.index in [each.index for each in chain]:
            chain.append(site)
    return chain[1:]


def markup_names(top: Expression, role: int) -> list[Expression]:
    """The names in a template that are used in one role, and that no scope of it has."""
    return [
        site
        for site in top.sites()
        if site.term.flags & MARKUP and site.term.op == NAME and site.term.role == role
    ]


def names_as_keys(kind: KeyKind, languages: str, role: int, built_in: str = "") -> ConsumesInFiles:
    """The rule that makes each such name, like that of a filter or of a tag, a consumer.

    `built_in` has the names that the framework provides itself, separated by spaces.
    """
    exemptions = dict.fromkeys(built_in.split(), BUILT_IN)

    def consume(top: Expression) -> list[Consumer]:
        names = markup_names(top, role) if top.file.language in languages.split() else []
        return [
            Consumer(kind, each.name, each, exemption=exemptions.get(each.name)) for each in names
        ]

    written = [LANGUAGES[name] for name in languages.split()]
    pattern = "|".join([each.paths or re.escape(each.endings.split()[0]) + "$" for each in written])
    return ConsumesInFiles(kind, pattern, consume, spells_keys=True)


def providers_of(kind: KeyKind, key: str, site: Expression) -> Iterable[Provider]:
    return [match.provider for match in site.bindings.matches(Consumer(kind, key, site))]


def camel_case(name: str) -> str:
    return re.sub(r"-(\w)", lambda found: found[1].upper(), name)
