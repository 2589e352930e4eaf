"""What requests a route in Spring: clients, test clients, redirects and Thymeleaf's links."""

import re
from collections.abc import Iterable, Iterator

from ...indexer.facts import FUNCTION
from ..bindings.expressions import HOLE, Expression
from ..bindings.model import Consumer
from ..bindings.names import literals
from ..bindings.routes import METHODS, ROUTE
from ..bindings.rules import Computes, Consumes, ConsumesWith, always, argument
from ..bindings.tracing import filled_in, joined_texts
from .spring_routes import MAPPINGS, annotation_named, mappings_of

_SPRING = "org.springframework"
_TEMPLATE = (
    f"{_SPRING}.{{web.client.Rest{{Template,Operations}},boot.test.web.client.TestRestTemplate}}"
)
_BUILDERS = f"{_SPRING}.test.web.servlet.request.MockMvcRequestBuilders"
_MOCK = (
    f"{{{_BUILDERS},{_SPRING}.test.web.servlet.MockMvc,"
    f"{_SPRING}.restdocs.mockmvc.RestDocumentationRequestBuilders}}"
)
_VERBS = METHODS.upper().split(",")
_STARTING = ("create", "baseUrl", "rootUri")
_PATH_PARTS = ("fromUriString", "fromHttpUrl", "fromPath", "path")
_LONGEST_CHAIN = 12


def _chain(call: Expression) -> Iterator[Expression]:
    """A call, and the calls before its dot, through variables."""
    for _ in range(_LONGEST_CHAIN):
        call = call if call.is_call and not call.named else next(iter(call.values), call)
        if not call.is_call:
            return
        yield call
        call = call.receiver


def _formatted(call: Expression) -> list[str]:
    is_static = call.receiver.name == "String"
    template, *given = call.arguments if is_static else [call.receiver, *call.arguments]
    return [text for each in template.texts for text in filled_in(re.split(r"%[sd]", each), given)]


def _built(call: Expression) -> list[str]:
    """By a `UriComponentsBuilder`."""
    parts = [each.argument(0).texts for each in _chain(call) if each.name in _PATH_PARTS]
    return joined_texts(parts[::-1]) if parts else []


def _method(call: Expression) -> str:
    """From its name, as in `getForObject`, or from an argument such as `HttpMethod.PUT`."""
    names = [call.name.partition("For")[0].upper(), *[each.name for each in call.arguments[:2]]]
    return next((name for name in names if name in _VERBS), "")


def _request(call: Expression, urls: Iterable[str], method: str) -> Iterator[Consumer]:
    """A test's client starts at the root. Any other may have been given a base."""
    starts = [each.argument(0) for each in _chain(call) if each.name in _STARTING]
    bases = starts[0].texts if starts and starts[0] else ["" if call.file.is_test else HOLE]
    for url in urls:
        for base in [""] if url.startswith(HOLE) else bases:
            yield Consumer(ROUTE, ROUTE.join(base, url), call, method, exact=bool(method))


def _by_template(call: Expression) -> Iterator[Consumer]:
    return _request(call, call.argument(0).texts, _method(call))


def _by_mock(call: Expression) -> Iterator[Consumer]:
    has_method = call.argument(0).name in _VERBS
    method = _method(call) or ("POST" if call.name == "multipart" else "")
    return _request(call, call.argument(int(has_method)).texts, method)


def _by_rest_assured(call: Expression) -> Iterator[Consumer]:
    if call.file.is_test and any(name.startswith("io.restassured") for name in call.outside_names):
        yield from _request(call, [HOLE + url for url in call.argument(0).texts], _method(call))


def _by_fluent_client(call: Expression) -> Iterator[Consumer]:
    """`get().uri("/a")`, or `get().uri(builder -> builder.path("/a").build())`."""
    verb, last = call.receiver, call.part(call.term.arguments[-1])
    urls: Iterable[str] = call.argument(0).texts
    if last.term.op == FUNCTION and len(call.term.arguments) == 1:
        paths = [each for each in call.sites("path") if call.index < each.index < last.index]
        urls = _built(paths[-1]) if paths else []
    if verb.is_call and (_method(verb) or verb.name == "method"):
        yield from _request(call, urls, _method(verb))


def _declared(annotation: Expression) -> Iterator[Consumer]:
    """By an interface of Feign, or one with `@GetExchange` and its like."""
    holder, method = annotation.enclosing_type, annotation.decorated
    if not holder or holder.kind != "interface" or method is holder:
        return
    feign = annotation_named(annotation.at(holder), "FeignClient")
    if feign or annotation.name.endswith("Exchange"):
        for verb, path, mapping, _ in mappings_of(annotation.at(holder)):
            if mapping == annotation:
                url = ROUTE.join(_feign_base(feign) if feign else HOLE, path)
                yield Consumer(ROUTE, url, annotation, verb or "GET")


def _feign_base(client: Expression) -> str:
    """One without a URL finds its service by name."""
    url, path = [next(iter(client.argument(None, key).texts), "") for key in ("url", "path")]
    return re.sub(r"\$\{.*\}", HOLE, ROUTE.join(url, path) or "/")


def _redirects(annotation: Expression) -> Iterator[Consumer]:
    """A view's name that starts with `redirect:`."""
    for name in literals(annotation):
        for text in name.texts:
            if text.startswith("redirect:/"):
                yield Consumer(ROUTE, text.removeprefix("redirect:"), name, "GET")


RULES = (
    Computes("?.{format,formatted}", lambda call: _formatted(call) if call.arguments else []),
    Computes("?.{toUriString,toUri}", _built),
    Computes("java.net.URI{,.create}", lambda call: call.argument(0).texts),
    ConsumesWith(
        ROUTE,
        "?.{get,post,patch}For{Object,Entity,Location} "
        f"{_TEMPLATE}.{{put,delete,exchange,execute}} {_SPRING}.http.RequestEntity.{{{METHODS}}}",
        _by_template,
    ),
    ConsumesWith(ROUTE, f"{_MOCK}.{{{METHODS},multipart,request}}", _by_mock, when=argument(0)),
    ConsumesWith(ROUTE, f"?.{{{METHODS}}}", _by_rest_assured, when=argument(0)),
    ConsumesWith(ROUTE, "?.uri", _by_fluent_client, when=lambda call: call.term.arguments),
    ConsumesWith(ROUTE, MAPPINGS, _declared),
    ConsumesWith(ROUTE, f"{_SPRING}.stereotype.Controller", _redirects),
    Consumes(
        ROUTE,
        f"{_SPRING}.{{web.servlet.view.RedirectView,"
        "test.web.servlet.result.MockMvcResultMatchers.redirectedUrl}",
        key=argument(0),
        method=always("GET"),
    ),
    Consumes(ROUTE, "?.@link", key=argument(0), method=argument(1)),
)
