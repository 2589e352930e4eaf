"""The routes that Django REST framework's routers make for view sets."""

from collections.abc import Iterator
from typing import NamedTuple

from ..bindings.expressions import HOLE, Expression
from ..bindings.model import Provider
from ..bindings.routes import ROUTE, ROUTE_NAME, path_of_regex
from ..bindings.rules import Prefix, ProvidesWith, argument, target_of, texts_of
from ..resolve.files import Node
from .django_urls import is_allowed

_ROUTER = "rest_framework.routers.{Simple,Default}Router"
_VIEW_SET = argument(1, "viewset")
# Each standard action: its method, whether it is for one object, and the mixin that has it.
_STANDARD = {
    "list": ("get", False, "List"),
    "create": ("post", False, "Create"),
    "retrieve": ("get", True, "Retrieve"),
    "update": ("put", True, "Update"),
    "partial_update": ("patch", True, "Update"),
    "destroy": ("delete", True, "Destroy"),
}
_MIXINS = {
    "ModelViewSet": ("List", "Create", "Retrieve", "Update", "Destroy"),
    "ReadOnlyModelViewSet": ("List", "Retrieve"),
}


class _Action(NamedTuple):
    method: str
    is_detail: bool
    path: str  # after that of the list or the object
    name: str  # after the base name
    handler: Node | None


def _standard_actions(view: Expression) -> Iterator[_Action]:
    bases = [name.rpartition(".")[2] for name in view.outside_names]
    mixins = [m for base in bases for m in _MIXINS.get(base, [base.removesuffix("ModelMixin")])]
    for name, (method, is_detail, mixin) in _STANDARD.items():
        if view.member(name) or mixin in mixins:
            handler = view.member(name).node or target_of(view)
            yield _Action(method, is_detail, "", "detail" if is_detail else "list", handler)


def _extra_actions(view: Expression) -> Iterator[_Action]:
    decorators = [each for member in view.members for each in member.decorators]
    actions: dict[str, _Action] = {}
    for call in [each for each in decorators if each.is_a("rest_framework.decorators.action")]:
        assert call.decorated
        own = call.decorated.name
        [path, *_] = call.argument(2, "url_path").texts or [own]
        [name, *_] = call.argument(3, "url_name").texts or [own.replace("_", "-")]
        is_detail = call.argument(1, "detail").is_true
        actions[own] = _Action("", is_detail, path_of_regex(path), name, call.decorated)
        for method in texts_of(call.argument(0, "methods")) or ["get"]:
            yield actions[own]._replace(method=method.lower().strip(HOLE))
    for call in decorators:  # such as `@password.mapping.delete`
        if call.receiver.name == "mapping" and (action := actions.get(call.receiver.receiver.name)):
            yield action._replace(method=call.name, handler=call.decorated)


def _actions(call: Expression) -> list[_Action]:
    view = _VIEW_SET(call)
    found = [*_standard_actions(view), *_extra_actions(view)]
    return [action for action in found if not action.method or is_allowed(view, action.method)]


def _routes(call: Expression) -> Iterator[Provider]:
    view, router = _VIEW_SET(call), call.receiver
    lookup = view.member("lookup_url_kwarg").text or view.member("lookup_field").text or "pk"
    slashes = [made.argument(0, "trailing_slash").text for made in router.origins]
    end = "" if "false" in slashes else "/"
    for prefix in map(path_of_regex, call.argument(0, "prefix").texts):
        for action in _actions(call):
            parts = [prefix, f"{{{lookup}}}" if action.is_detail else "", action.path]
            path = "/".join(filter(None, parts))
            method = action.method.upper()
            yield Provider(ROUTE, path and path + end, call, action.handler, method, router)


def _base_names(call: Expression) -> tuple[str, ...]:
    """By default it is the name of the model of the view set's `queryset`."""
    if named := call.argument(2, "basename", "base_name"):
        return named.texts
    queryset = _VIEW_SET(call).member("queryset")
    model = queryset.part(queryset.node.definition.value) if queryset.node else queryset
    while model.receiver and model.name != "objects":
        model = model.receiver
    return (model.receiver.name.lower() or HOLE,)


def _names(call: Expression) -> Iterator[Provider]:
    for base in _base_names(call):
        for action in _actions(call):
            key = f"{base}-{action.name}"
            yield Provider(ROUTE_NAME, key, call, action.handler, scope=call.receiver)


RULES = (
    Prefix(ROUTE, _ROUTER),
    Prefix(ROUTE_NAME, _ROUTER),
    ProvidesWith(ROUTE, f"{_ROUTER}.register", _routes, when=_VIEW_SET),
    ProvidesWith(ROUTE_NAME, f"{_ROUTER}.register", _names, when=_VIEW_SET),
)
