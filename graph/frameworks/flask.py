"""Flask's routes, their endpoints' names and its test client. Quart has the same interface."""

from collections.abc import Iterator

from ..bindings.expressions import HOLE, Expression, spelled
from ..bindings.model import Consumer, Provider
from ..bindings.routes import METHODS, ROUTE, ROUTE_NAME
from ..bindings.rules import (
    Alias,
    Consumes,
    ConsumesWith,
    Mounts,
    Prefix,
    Provides,
    ProvidesWith,
    Returns,
    always,
    argument,
    decorated,
    own_name,
    receiver,
    target_of,
    texts_of,
)

_APP, _BLUEPRINT, _CLIENT = "flask.Flask", "flask.Blueprint", "flask.testing.FlaskClient"
_ROUTER = "flask.{Flask,Blueprint}"
_API, _NAMESPACE = "flask_{restful,restx}.Api", "flask_restx.Namespace"
_RESOURCES = "flask_{restful,restx}.{Api,Namespace}"
_SHORTCUTS = "get,post,put,patch,delete"
_RULE = argument(0, "rule")
_VIEW = argument(2, "view_func")


def _methods(call: Expression) -> Expression | list[str]:
    return call.argument(None, "methods") or [HOLE if call.is_spread else "GET"]


def _view_class(view: Expression) -> Expression:
    """The `Orders` of `Orders.as_view("orders")`."""
    made = [value for value in view.values if value.name == "as_view"]
    return made[0].receiver if made else view.absent


def _class_routes(call: Expression, view: Expression, rules: list[str]) -> Iterator[Provider]:
    """A class serves the methods that it defines, or else those that it lists."""
    handlers = {name.upper(): view.member(name).node for name in spelled(f"{{{METHODS}}}")}
    listed = call.argument(None, "methods") or view.member("methods")
    methods = texts_of(listed) or [name for name, node in handlers.items() if node] or ["GET"]
    for method in [each.upper() for each in methods]:
        target = handlers.get(method) or view.member("dispatch_request").node or target_of(view)
        for rule in rules:
            yield Provider(ROUTE, rule, call, target, method.strip(HOLE), call.receiver)


def _added_rule(call: Expression) -> Iterator[Provider]:
    if view := _view_class(_VIEW(call)):
        return _class_routes(call, view, texts_of(_RULE(call)))
    return Provides(ROUTE, "", key=_RULE, method=_methods, target=_VIEW).hook(call)


def _resource(call: Expression) -> Iterator[Provider]:
    rules = [text for rule in call.arguments[1:] for text in rule.texts]
    return _class_routes(call, call.argument(0), rules)


def _decorated_resource(call: Expression) -> Iterator[Provider]:
    rules = [text for rule in call.arguments for text in rule.texts]
    return _class_routes(call, call.at(call.decorated) if call.decorated else call.absent, rules)


def _endpoint(call: Expression) -> Expression | list[str]:
    """By default it is the name of the function."""
    is_added = call.name == "add_url_rule"
    if named := call.argument(1 if is_added else None, "endpoint"):
        return named
    made = [value for value in _VIEW(call).values if is_added and value.name == "as_view"]
    view = target_of(_VIEW(call)) if is_added else call.decorated
    if made:
        return made[0].argument(0, "name")
    return [view.name] if view else []


def _endpoint_target(call: Expression) -> Expression:
    return _view_class(_VIEW(call)) or _VIEW(call)


def _dotted(name: Expression) -> list[str]:
    return [f"{text}." for text in name.texts]


def _url_for(call: Expression) -> Iterator[Consumer]:
    """`.show` is an endpoint of the blueprint that serves the request."""
    for name in call.argument(0, "endpoint").texts:
        if not name.startswith("."):
            yield Consumer(ROUTE_NAME, name, call)
            continue
        decorators = call.at(call.owner).decorators if call.owner else []
        if routers := [each.receiver for each in decorators if each.receiver.is_a(_BLUEPRINT)]:
            yield Consumer(ROUTE_NAME, name[1:], call, scope=routers[0])
        else:
            yield Consumer(ROUTE_NAME, HOLE + name, call, may_have_base=True)


RULES = (
    Alias("flask.app.Flask quart.Quart", _APP),
    Alias("flask.blueprints.Blueprint quart.Blueprint", _BLUEPRINT),
    Alias("flask.helpers.url_for quart.url_for flask.Flask.url_for", "flask.url_for"),
    Returns(f"{_APP}.test_client", _CLIENT),
    Prefix(ROUTE, _APP),
    Prefix(ROUTE, _BLUEPRINT, prefix=argument(5, "url_prefix"), needs_mount=True),
    Prefix(
        ROUTE,
        _API,
        prefix=argument(None, "prefix"),
        parent=argument(0, "app"),
    ),
    Mounts(
        ROUTE,
        f"{_ROUTER}.register_blueprint",
        child=argument(0, "blueprint"),
        prefix=argument(None, "url_prefix"),
        replaces=True,
    ),
    Prefix(
        ROUTE,
        _NAMESPACE,
        prefix=lambda call: call.argument(2, "path") or call.argument(0, "name"),
        needs_mount=True,
    ),
    Mounts(
        ROUTE,
        f"{_API}.add_namespace",
        child=argument(0, "ns"),
        prefix=argument(1, "path"),
        replaces=True,
    ),
    Mounts(ROUTE, f"{_API}.init_app", child=receiver, parent=argument(0, "app")),
    Provides(ROUTE, f"{_ROUTER}.route", key=_RULE, method=_methods, target=decorated),
    Provides(ROUTE, f"{_ROUTER}.{{{_SHORTCUTS}}}", key=_RULE, method=own_name, target=decorated),
    ProvidesWith(ROUTE, f"{_ROUTER}.add_url_rule", _added_rule),
    ProvidesWith(ROUTE, f"{_RESOURCES}.add_resource", _resource),
    ProvidesWith(ROUTE, f"{_RESOURCES}.{{route,resource}}", _decorated_resource, when=decorated),
    Consumes(ROUTE, f"{_CLIENT}.{{{METHODS}}}", key=argument(0, "path"), method=own_name),
    Consumes(ROUTE, "flask.redirect", key=argument(0, "location"), method=always("GET")),
    Prefix(ROUTE_NAME, _BLUEPRINT, prefix=lambda call: _dotted(call.argument(0, "name"))),
    Mounts(
        ROUTE_NAME,
        f"{_ROUTER}.register_blueprint",
        child=argument(0, "blueprint"),
        prefix=lambda call: _dotted(call.argument(None, "name")),
        replaces=True,
    ),
    Provides(ROUTE_NAME, f"{_ROUTER}.{{route,{_SHORTCUTS}}}", key=_endpoint, target=decorated),
    Provides(ROUTE_NAME, f"{_ROUTER}.add_url_rule", key=_endpoint, target=_endpoint_target),
    ConsumesWith(ROUTE_NAME, "flask.url_for url_for", _url_for),
)
