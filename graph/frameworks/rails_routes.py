"""The routes of Rails, their helpers such as `order_path`, and what requests them."""

import re
from collections.abc import Iterator
from itertools import product

from inflection import pluralize, singularize, underscore

from ...indexer.facts import LIST, MAPPING, MEMBER, SELF, TEXT
from ..bindings.actions import ACTION, HAS_VIEW, IMPLIED_ROUTE, action_uses, handler_in
from ..bindings.expressions import Expression
from ..bindings.model import Consumer, Fit, KeyKind, Provider
from ..bindings.records import records_in
from ..bindings.routes import METHODS, ROUTE
from ..bindings.rules import ConsumesInFiles, ConsumesInSources, ConsumesWith, ProvidesInFiles
from ..bindings.tracing import Tracer
from ..languages.common.exemptions import Exemption
from ..resolve.files import Codebase, File, Node
from ..resolve.memo import remembered, remembered_once
from ..resolve.receivers import operand_of
from .rails_mapper import Mapper, RailsRoute

_ROUTE_FILES = r"(^|/)config/routes(/.+|[^/]*)\.rb$"
_CONTROLLER = re.compile(r"(.*?)(?:app/)?controllers/(.+)_controller\.rb")
_HELPER_NAME = re.compile(r"(\w+)_(?:path|url)")
_WITH_HELPERS = re.compile(r"(^|/)(controllers|views|helpers|mailers|components)/")
_WITH_ACTIONS = r"\.\w+Controller$|^InheritedResources"  # such as `Devise::SessionsController`
_HELPER_HOLDERS = ("url_helpers", "helpers", "main_app", "view_context", "h", "routes", "app")
_VERBS = METHODS.split(",")
_FOLLOWING = ("visit", "redirect_to", "assert_redirected_to")
_LINKS = ("link_to", "button_to", "form_tag", "url_for", *_FOLLOWING)
_FORMS = ("form_with", "form_for", "simple_form_for")


class _Helpers(KeyKind):
    """One name serves all the methods of its path. A consumer may list several methods."""

    def label(self, provider: Provider) -> str:
        return f"{provider.key} ({provider.method})" if provider.method else provider.key

    def words(self, provider: Provider) -> list[str]:
        """A record's own URL needs no helper, so the names of its variables count too."""
        stem = provider.key.removesuffix("_path")
        model = singularize(stem.rpartition("_")[2])
        names = [each for word in (singularize(stem), model) for each in (word, pluralize(word))]
        return [provider.key, f"{stem}_url", *names, *[f"@{name}" for name in names]]

    def fit(self, provider: Provider, consumer: Consumer) -> Fit | None:
        methods = consumer.method.split()
        is_wanted = not methods or provider.method in ("", *methods)
        if provider.key != consumer.key or not is_wanted:
            return None
        return Fit("exact", closeness=provider.method == "GET")


HELPER = _Helpers("name", "route helper", has_many=True)

# Providers


@remembered
def _table(codebase: Codebase, tracer: Tracer) -> list[RailsRoute]:
    paths = codebase.paths_matching(_ROUTE_FILES)
    return Mapper([tracer.bindings.top(file) for file in tracer.bindings.files(paths)]).routes


def _routes(top: Expression) -> list[RailsRoute]:
    return _table(top.file.rules.codebase, top.tracer) or []


@remembered_once
def _controller_paths(codebase: Codebase) -> dict[str, list[str]]:
    """Without underscores, since an application chooses its own acronyms, such as `OAuth`."""
    found: dict[str, list[str]] = {}
    for match in filter(None, map(_CONTROLLER.fullmatch, codebase.snapshot.paths)):
        found.setdefault(match[2].replace("_", ""), []).append(match[0])
    return found


def _controller(name: str, at: Expression) -> Node | None:
    """Of several applications, the one that `at` is in."""
    codebase = at.file.rules.codebase
    paths = (_controller_paths(codebase) or {}).get(name.replace("_", ""), [])
    roots = {path: _CONTROLLER.sub(r"\1", path) for path in paths}
    around = [path for path in paths if at.file.path.startswith(roots[path])]
    paths = sorted(around, key=lambda path: len(roots[path])) or paths
    nodes = [node for file in codebase.files(paths[-1:]) for node in file.nodes()]
    return next((n for n in nodes if n.kind == "class" and n.name.endswith("Controller")), None)


def _handler(route: RailsRoute) -> Node | None:
    return handler_in(route.at, _controller(route.controller, route.at), route.action)


def _spellings(path: str) -> list[str]:
    """With and without each optional part."""
    path = path.replace("(.:format)", "")
    if optional := re.search(r"\(([^()]*)\)", path):
        before, after = path[: optional.start()], path[optional.end() :]
        return [each for part in (optional[1], "") for each in _spellings(before + part + after)]
    path = re.sub(r"([:*])([^\W\d]\w*)", lambda m: f"{{{m[1].strip(':')}{m[2]}}}", path)
    return ["/" + re.sub(r"/+", "/", path).strip("/")]


def _paths(top: Expression) -> Iterator[Provider]:
    for route in [each for each in _routes(top) if top.file in each.files]:
        at, handler = route.at, _handler(route)
        for method, path in product(route.methods, _spellings(route.path)):
            yield Provider(
                ROUTE, path, at, handler, method, exact=route.is_mounted, takes_extension=True
            )


def _shapes(route: RailsRoute) -> list[tuple[File, str]]:
    """Equal for the routes of one application that serve the same URLs."""
    paths = _spellings(route.path) if route.path else [route.name]
    return [(route.files[0], re.sub(r"\{\w+", "{", path)) for path in paths]


def _helpers(top: Expression) -> Iterator[Provider]:
    """A name also leads to the routes with other methods on its path."""
    by_shape: dict[tuple[File, str], list[RailsRoute]] = {}
    for route in _routes(top):
        for shape in _shapes(route):
            by_shape.setdefault(shape, []).append(route)
    for named in [each for each in _routes(top) if each.name]:
        for route in by_shape[_shapes(named)[0]]:
            if top.file in (*named.files, *route.files):
                for method in route.methods or [""]:
                    yield Provider(HELPER, f"{named.name}_path", route.at, _handler(route), method)


# Consumers


def _is_bare(call: Expression) -> bool:
    return call.term.op != MEMBER or not call.term.target or _is_self(call.receiver)


def _is_self(receiver: Expression) -> bool:
    """In a class's block, `self` may be the class or an instance."""
    term = receiver.term
    parts = [at for at in (operand_of(term), *term.arguments) if at] if not receiver.name else []
    return term.op == SELF or any(_is_self(receiver.part(at)) for at in parts)


def _method_for(url: Expression, call: Expression) -> str:
    """How the call that is given a URL requests it. Empty if that is not known."""
    if not call.is_call or url.index not in call.term.arguments:
        return ""
    if call.name in _VERBS and _is_bare(call):
        return call.name.upper()
    options = call.argument(-1).entries | call.keywords
    options |= options["data"].entries if "data" in options else {}
    if given := [options[key] for key in options if re.fullmatch(r"(.*[-_])?method", key)]:
        return (given[0].text or "").upper()
    has_more = any(each != url and each.term.op != MAPPING for each in call.arguments[1:])
    if call.name in _FOLLOWING or (call.name == "link_to" and not has_more):
        return "GET" if call.name in _FOLLOWING or options.keys() <= {"class", "title"} else ""
    is_form = call.name in (*_FORMS, "form_tag", "button_to") and "html" not in options
    return "POST PATCH PUT" if is_form and not has_more else ""


def _helper_uses(top: Expression) -> Iterator[Consumer]:
    """Elsewhere, as in a model, a bare `image_url` may as well be an attribute."""
    file = top.file
    is_sure = bool(file.is_test or _WITH_HELPERS.search(file.path) or top.sites("url_helpers"))
    written = file.facts.term_table.names.split("\0")
    for name in filter(_HELPER_NAME.fullmatch, dict.fromkeys(written)):
        for call in top.sites(name):
            if call.is_call and _has_helpers(call) and not _is_own_method(call):
                method = _method_for(call, next(iter(call.enclosing_calls), call.absent))
                key = _HELPER_NAME.sub(r"\1_path", name)
                yield Consumer(HELPER, key, call, method, exact=is_sure or not _is_bare(call))


def _has_helpers(call: Expression) -> bool:
    """Whether it is called on something that includes Rails's `url_helpers`."""
    if _is_bare(call) or call.receiver.name in _HELPER_HOLDERS:
        return True
    return any(call.top_of(node.file).sites("url_helpers") for node in call.receiver.named)


def _is_own_method(call: Expression) -> bool:
    """A helper module's method may be meant anywhere, and RSpec's `let` defines one too."""
    lets = [*call.sites("let"), *call.sites("let!")]
    if call.named or any(let.argument(0).text == call.name for let in lets):
        return True
    return any("helper" in node.file.path for node in call.file.rules.defined(call.name))


def _record_name(record: Expression) -> tuple[str, bool]:
    """Its model's name in routes, and whether that is sure. Else its variable's name hints."""
    if record.term.op == TEXT:
        return record.text or "", True
    if (found := records_in(record)) and found.form == "one":
        return underscore(found.model.name), True
    return record.name.lstrip("@"), False


def _record_links(top: Expression) -> Iterator[Consumer]:
    """`redirect_to @order` and `link_to "Edit", [:edit, @order]` call a helper of that name."""
    for call in [each for word in (*_LINKS, *_FORMS) for each in top.sites(word)]:
        record = _url_in(call, "model")
        parts = record.items if record.term.op == LIST else [record]
        if not parts or parts[-1].term.op == TEXT or "url" in call.keywords:
            continue
        names, sure = zip(*map(_record_name, parts), strict=True)
        name = "_".join(names)
        if not all(names) or _HELPER_NAME.fullmatch(name):
            continue
        if call.name in _FORMS:  # Whether the record is new decides.
            yield Consumer(HELPER, f"{name}_path", call, "PATCH", exact=False)
            yield Consumer(HELPER, f"{pluralize(name)}_path", call, "POST", exact=False)
        else:
            yield Consumer(HELPER, f"{name}_path", call, _method_for(record, call), exact=all(sure))


def _url_in(call: Expression, keyword: str) -> Expression:
    has_label = call.name in ("link_to", "button_to") and len(call.arguments) > 1
    return call.argument(int(has_label), keyword)


def _with_helper(codebase: Codebase, word: str) -> list[str]:
    return codebase.snapshot.mentioning(word) if word else codebase.snapshot.sources()


def _requests(call: Expression) -> Iterator[Consumer]:
    if not _is_bare(call) or (call.name in _VERBS and not call.file.is_test) or call.block:
        return
    url = _url_in(call, "url")
    for text in url.texts:
        if text.startswith(("/", "http")):
            yield Consumer(ROUTE, text, call, _one_method(_method_for(url, call)))


def _one_method(methods: str) -> str:
    return "" if " " in methods else methods


def _action(
    at: Expression, name: str, action: str, exemption: Exemption | None = None
) -> Iterator[Consumer]:
    controller, paths = _controller(name, at), at.file.rules.snapshot.paths
    if controller and not at.at(controller).member(action):
        view = _CONTROLLER.sub(rf"\1app/views/\2/{action}.", controller.file.path)
        exemption = HAS_VIEW if any(path.startswith(view) for path in paths) else exemption
    return action_uses(at, controller, action, _WITH_ACTIONS, exemption)


def _routed_actions(top: Expression) -> Iterator[Consumer]:
    for route in _routes(top):
        if route.at.file is top.file and route.action.isidentifier():
            exemption = IMPLIED_ROUTE if route.is_implied else None
            yield from _action(route.at, route.controller, route.action, exemption)


def _tested_controller(call: Expression) -> str:
    """By the name of the test's class, or by what an example group describes."""
    described = [each.argument(0) for each in call.enclosing_blocks if each.name == "describe"]
    described += [each.argument(0) for each in call.sites("tests")]
    for node in [node for each in described for node in each.named]:
        if found := _CONTROLLER.fullmatch(node.file.path):
            return found[2]
    test = call.enclosing_type
    name = re.fullmatch(r"(.+)ControllerTest", test.qualified if test else "")
    return name[1].replace(".", "/").lower() if name else ""


def _tested_action(call: Expression) -> Iterator[Consumer]:
    """`get :show`. The anonymous `controller do` of RSpec has actions of its own."""
    action = call.argument(0).text or ""
    if call.file.is_test and _is_bare(call) and action.isidentifier():
        is_anonymous = any(each.block for each in call.sites("controller"))
        if not is_anonymous and (controller := _tested_controller(call)):
            yield from _action(call, controller, action)


def _linked_action(call: Expression) -> Iterator[Consumer]:
    """`redirect_to controller: "orders", action: "show"`, from any namespace around it."""
    own = _CONTROLLER.fullmatch(call.file.path)
    hashes = [each for each in [*call.arguments, call.argument(None, "url")] if each.entries]
    for options in [call.keywords, *[each.entries for each in hashes]]:
        action = options.get("action", call.absent).text or ""
        name = options["controller"].text if "controller" in options else own and own[2]
        if name and action.isidentifier():
            folder = re.sub(r"^.*?app/(controllers|views)/|[^/]*$", "", call.file.path)
            folder = folder if own else re.sub(r"[^/]*/$", "", folder)
            names = [each for each in (folder + name, name.lstrip("/")) if _controller(each, call)]
            yield from _action(call, names[0] if names else name, action)


_REQUESTING = f"?.{{{METHODS}}}"
_LINKING = "?.{" + ",".join([*_LINKS, *_FORMS]) + "}"

RULES = (
    ProvidesInFiles(ROUTE, _ROUTE_FILES, _paths, serves_others=True),
    ProvidesInFiles(HELPER, _ROUTE_FILES, _helpers, serves_others=True),
    ConsumesInSources(HELPER, _with_helper, _helper_uses),
    ConsumesInSources(HELPER, _with_helper, _record_links),
    ConsumesWith(ROUTE, f"{_REQUESTING} {_LINKING}", _requests),
    ConsumesInFiles(ACTION, _ROUTE_FILES, _routed_actions),
    ConsumesWith(ACTION, _REQUESTING, _tested_action),
    ConsumesWith(ACTION, _LINKING, _linked_action),
)
