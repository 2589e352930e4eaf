"""What requests a route in Laravel: `route()`, links, redirects, its HTTP client and its tests."""

from collections.abc import Iterator

from ...indexer.facts import MEMBER, SELF
from ..bindings.expressions import HOLE, Expression
from ..bindings.model import Consumer
from ..bindings.routes import METHODS, ROUTE, ROUTE_NAME
from ..bindings.rules import Consumes, ConsumesWith, argument, own_name
from ..languages.common.exemptions import Exemption, Risk

TESTED_FOR = Exemption("tested-for", "this only asks whether there is such a route", Risk.LOW)

_FACADES = "{Illuminate.Support.Facades.,}"
_MAKING_URLS = f"{{redirect,url,{_FACADES}{{Redirect,URL}}}}"


def _rooted(call: Expression, url: Expression, method: str) -> Iterator[Consumer]:
    """The first slash is optional."""
    for text in filter(None, url.texts):
        is_whole = text.startswith(("/", HOLE, "http://", "https://"))
        yield Consumer(ROUTE, text if is_whole else f"/{text}", call, method)


def _tested(call: Expression) -> Iterator[Consumer]:
    """On `$this`, as in `$this->actingAs($user)->get("/a")`, or by a function of Pest."""
    first = call
    while first.receiver.is_call:
        first = first.receiver
    is_on_test = first.term.op != MEMBER or first.receiver.term.op == SELF
    if not call.file.is_test or not (is_on_test or first.receiver.index == 0) or call.named:
        return
    if call.name not in ("json", "call"):
        yield from _rooted(call, call.argument(0), call.name.removesuffix("Json").upper())
    elif len(call.arguments) > 1 and (method := call.argument(0).text):
        yield from _rooted(call, call.argument(1), method.upper())


def _followed(call: Expression) -> Iterator[Consumer]:
    return _rooted(call, call.argument(0), "GET")


def _linked(call: Expression) -> Iterator[Consumer]:
    return _rooted(call, call.argument(0), "")


def _if_there(call: Expression) -> Exemption | None:
    """`Route::has` is the way to link to a route that may be missing."""
    asked = [each.argument(0).text for each in call.sites("has") if each.is_a(_HAS)]
    return TESTED_FOR if call.argument(0).text in asked else None


_HAS = f"{_FACADES}Route.has"

RULES = (
    Consumes(
        ROUTE_NAME,
        f"route to_route {_MAKING_URLS}.route {_HAS} ?.{{signedRoute,temporarySignedRoute,"
        "redirectToRoute,redirectRoute,assertRedirectToRoute,assertRedirectToSignedRoute}",
        key=argument(0, "name", "route"),
        exemption=_if_there,
    ),
    ConsumesWith(ROUTE, f"?.{{{METHODS}}}{{,Json}} ?.{{json,call}}", _tested, when=argument(0)),
    ConsumesWith(
        ROUTE,
        f"redirect {{redirect,{_FACADES}Redirect}}.{{to,intended,guest}} ?.assertRedirect",
        _followed,
    ),
    ConsumesWith(ROUTE, f"url secure_url {_FACADES}URL.to", _linked),
    Consumes(ROUTE, f"{_FACADES}Http.{{{METHODS}}}", key=argument(0), method=own_name),
)
