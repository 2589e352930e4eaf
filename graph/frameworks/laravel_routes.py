"""The routes of Laravel: groups, resources, their names, and the files that load others."""

import posixpath
import re
from collections.abc import Iterator
from typing import NamedTuple

from inflection import singularize

from ...indexer.facts import FUNCTION, LIST, TEXT
from ..bindings.actions import ACTION, IMPLIED_ROUTE, action_uses, handler_in, is_referred_to
from ..bindings.expressions import HOLE, Expression
from ..bindings.model import Consumer, Provider
from ..bindings.routes import ROUTE, ROUTE_NAME
from ..bindings.rules import ConsumesInFiles, ProvidesInFiles, texts_of
from ..bindings.tracing import Tracer
from ..resolve.files import Codebase, File, Node
from ..resolve.memo import remembered

Options = dict[str, Expression]

_FILES = r"(^|/)([Rr]outes?(/.+)?|\w*ServiceProvider|\w*Route\w*Provider|bootstrap/app)\.php$"
_METHODS = {verb: [verb.upper()] for verb in ("get", "post", "put", "patch", "delete", "options")}
_METHODS |= {"any": [""], "redirect": [""], "permanentRedirect": [""], "match": []}
_METHODS |= {"fallback": []}  # It shows that a page is missing, so it serves no request.
_METHODS |= {word: ["GET"] for word in ("view", "inertia", "livewire")}
_WITH_ACTIONS = r"\.\w+(Controller|Operation)$|Foundation\.Auth\.\w+$"  # bases and traits
_SINGLETONS = ("singleton", "apiSingleton")
_RESOURCES = ("resource", "apiResource", *_SINGLETONS, "resources", "apiResources")
# Each action of a resource: its methods, whether it is for one record, and the end of its path.
_ACTIONS = {
    "index": ("GET", False, ""),
    "create": ("GET", False, "create"),
    "store": ("POST", False, ""),
    "show": ("GET", True, ""),
    "edit": ("GET", True, "edit"),
    "update": ("PUT PATCH", True, ""),
    "destroy": ("DELETE", True, ""),
}


class _Group(NamedTuple):
    files: tuple[File, ...] = ()  # those that load it, and its own
    prefix: str = ""
    name: str = ""
    namespace: str = ""
    controller: Node | None = None


class _Route(NamedTuple):
    methods: list[str]
    path: str
    name: str
    controller: Node | None
    action: str
    at: Expression
    files: tuple[File, ...]
    is_implied: bool = False  # by a resource, which does not list it

    @property
    def handler(self) -> Node | None:
        return handler_in(self.at, self.controller, self.action)


def _text(value: Expression | None) -> str:
    if not value:
        return ""
    return HOLE if value.text is None else value.text


def _joined(*parts: str) -> str:
    return "/".join(filter(None, [part.strip("/") for part in parts]))


def _chain(call: Expression) -> list[Expression]:
    """All the calls of `Route::prefix("a")->get("b")->name("c")`, from any of them."""
    while call.receiver.is_call:
        call = call.receiver
    return call.chained


def _is_on_router(call: Expression) -> bool:
    """On the facade, on a `Router`, or on a variable of a route file's own."""
    holder = _chain(call)[0].receiver
    names = {name.rpartition(".")[2] for name in holder.outside_names}
    is_variable = bool(holder) and not names and not holder.definitions
    return bool(names & {"Route", "Router", "Volt"}) or (is_variable and call.owner is None)


def _inside(group: _Group, call: Expression) -> _Group:
    """With the attributes of a call's chain, and those of the array that `group` takes."""
    given = [(each.name, each.argument(0)) for each in _chain(call)]
    given += call.argument(0).entries.items() if call.name == "group" else ()
    for word, value in given:
        if word == "prefix":
            group = group._replace(prefix=_joined(group.prefix, _text(value)))
        elif word in ("name", "as"):
            group = group._replace(name=group.name + _text(value))
        elif word == "namespace":
            group = group._replace(namespace=f"{group.namespace}\\{_text(value)}")
        elif word == "controller":
            group = group._replace(controller=_controller(value, group))
    return group


def _group_at(site: Expression, group: _Group) -> _Group:
    for call in site.enclosing_calls[::-1]:
        if call.name == "group":
            group = _inside(group, call)
        elif call.name == "withRouting" and site.index in _api_terms(call):
            group = group._replace(prefix=_text(call.argument(None, "apiPrefix")) or "api")
    return group


def _api_terms(call: Expression) -> list[int]:
    files = call.argument(None, "api").one_or_many
    return [at for each in files for at in (each.index, *each.term.arguments)]


def _controller(value: Expression, group: _Group) -> Node | None:
    """From `Name::class`, or from a string, whose namespace may be set where we do not look."""
    if value.text is None:
        return next((node for node in value.definitions if node.kind == "class"), None)
    written = value.text.partition("@")[0]
    whole = written if written.startswith("\\") else f"{group.namespace}\\{written}"
    parts = [part for part in whole.rpartition(HOLE)[2].split("\\") if part]
    found = value.file.rules.defined(parts[-1]) if parts else []
    ending = "." + ".".join(parts)
    named = {node: f".{node.namespace or ''}.{node.name}" for node in found if node.kind == "class"}
    fitting = [node for node, name in named.items() if name.endswith(ending)]
    return min(fitting, key=lambda node: len(named[node]), default=None)


def _endpoint(action: Expression, group: _Group) -> tuple[Node | None, str]:
    """`[Name::class, "show"]`, `"Name@show"`, a class to invoke, or a method of the group's."""
    action = action.entry("uses") or action
    if action.term.op == FUNCTION or not action:
        return None, ""
    if action.term.op == LIST and len(action.items) == 2:
        return _controller(action.items[0], group), _text(action.items[1])
    if "@" in (text := action.text or ""):
        return _controller(action, group), text.partition("@")[2]
    if controller := _controller(action, group):
        return controller, "__invoke"
    return (group.controller, text) if text else (None, "")


def _plain(call: Expression, outer: _Group) -> Iterator[_Route]:
    group, methods, first = _inside(outer, call), _METHODS[call.name], 0
    if call.name == "match":
        methods, first = [each.upper().replace(HOLE, "") for each in texts_of(call.argument(0))], 1
    paths, action = call.argument(first, "uri").texts, call.argument(first + 1, "action")
    if call.name == "fallback":
        paths, action = [""], call.argument(0)
    elif call.name in ("view", "inertia", "livewire", "redirect", "permanentRedirect"):
        action = call.absent
    later = {each.name: each.argument(0) for each in _chain(call) if each.index > call.index}
    own = _text(action.entry("as"))
    name = group.name + own if own or later.keys() & {"name", "as"} else ""
    controller, method = _endpoint(later.get("uses", action), group)
    for path in paths:
        whole = _with_rest(_joined(group.prefix, path), call)
        yield _Route(methods, whole, name, controller, method, call, group.files)


def _with_rest(path: str, call: Expression) -> str:
    """`where("path", ".*")` lets a parameter take several segments."""
    for where in [each for each in _chain(call) if each.name == "where"]:
        patterns = where.argument(0).entries or {_text(where.argument(0)): where.argument(1)}
        for name, pattern in patterns.items():
            if re.search(r"\.[*+]", _text(pattern)):
                path = path.replace("{" + name, "{*" + name)
    return path


def _resources(call: Expression, group: _Group) -> Iterator[_Route]:
    is_many = call.name.endswith("s")
    named = call.argument(0).entries if is_many else {_text(call.argument(0)): call.argument(1)}
    options = call.argument(1 if is_many else 2).entries
    for each in _chain(call):
        if each.index < call.index:
            group = _inside(group, each) if each == call.receiver else group
        else:
            options = options | {each.name: each}
    for name, controller in named.items():
        yield from _resource(call, name, _controller(controller, group), options, group)


def _listed(option: Expression) -> list[str]:
    """An entry of the options, or the call of that name."""
    given = option.arguments if option.is_call and not option.named else [option]
    return [text for each in given for text in texts_of(each)]


def _by_name(options: Options, word: str) -> dict[str, str]:
    """`names(["index" => "a"])`, and `name("index", "a")`. A plain string has the key ""."""
    many, one = options.get(f"{word}s"), options.get(word)
    many = many.argument(0) if many and many.is_call else many
    found = {key: _text(value) for key, value in many.entries.items()} if many else {}
    if many and not found:
        found[""] = _text(many)
    for each in _chain(one) if one else ():
        if each.name == word and len(each.arguments) == 2:
            found[_text(each.argument(0))] = _text(each.argument(1))
    return found


def _actions(call: Expression, options: Options) -> list[str]:
    actions = list(_ACTIONS)
    if call.name in _SINGLETONS:
        actions = ["show", "edit", "update"]
        actions += ["create", "store"] if "creatable" in options else []
        actions += ["destroy"] if options.keys() & {"creatable", "destroyable"} else []
    if "only" in options:
        actions = [action for action in actions if action in _listed(options["only"])]
    elif call.name.startswith("api"):
        actions = [action for action in actions if action not in ("create", "edit")]
    dropped = _listed(options["except"]) if "except" in options else []
    return [action for action in actions if action not in dropped]


def _resource(
    call: Expression, written: str, controller: Node | None, options: Options, group: _Group
) -> Iterator[_Route]:
    folder, _, dotted = written.strip("/").rpartition("/")
    names, parameters = _by_name(options, "name"), _by_name(options, "parameter")
    levels = dotted.split(".")
    members = [
        f"{level}/{{{parameters.get(level) or singularize(level).replace('-', '_')}}}"
        for level in levels
    ]
    for action in _actions(call, options):
        methods, is_member, ending = _ACTIONS[action]
        is_shallow = is_member and "shallow" in options
        last = members[-1] if is_member and call.name not in _SINGLETONS else levels[-1]
        path = _joined(group.prefix, folder, *([] if is_shallow else members[:-1]), last, ending)
        base = names.get("") or (levels[-1] if is_shallow else dotted)
        usual = ".".join(filter(None, [_text(options.get("as")), base, action]))
        name, is_implied = group.name + names.get(action, usual), "only" not in options
        yield _Route(methods.split(), path, name, controller, action, call, group.files, is_implied)


def _loaded(top: Expression, tops: dict[str, Expression]) -> Iterator[tuple[Expression, File]]:
    """Each string that names another file of routes, from this file's folder or one above it."""
    for at, term in enumerate(top.file.terms()):
        if term.op == TEXT and term.keywords[0].endswith(".php"):
            folders = top.file.path.split("/")[:-1]
            starts = ["/".join(folders[:count]) for count in range(len(folders), -1, -1)]
            paths = [posixpath.normpath(_joined(start, term.keywords[0])) for start in starts]
            for path in [path for path in paths if path in tops][:1]:
                yield top.part(at), tops[path].file


def _read(top: Expression, outer: _Group, tops: dict[str, Expression]) -> Iterator[_Route]:
    outer = outer._replace(files=(*outer.files, top.file))
    for word in (*_METHODS, *_RESOURCES):
        for call in top.sites(word):
            if call.is_call and call.term.arguments and _is_on_router(call):
                read = _plain if word in _METHODS else _resources
                yield from read(call, _group_at(call, outer))
    for site, file in _loaded(top, tops):
        if file not in outer.files:
            yield from _read(top.top_of(file), _group_at(site, outer), tops)


@remembered
def _table(codebase: Codebase, tracer: Tracer) -> list[_Route]:
    files = tracer.bindings.files(codebase.paths_matching(_FILES))
    tops = {file.path: tracer.bindings.top(file) for file in files}
    loaded = {file for top in tops.values() for _, file in _loaded(top, tops) if file != top.file}
    return [
        route
        for path, top in tops.items()
        if top.file not in loaded
        for route in _read(top, _Group(prefix="api" if path == "routes/api.php" else ""), tops)
    ]


def _routes(top: Expression) -> list[_Route]:
    """Those that a file declares or loads."""
    table = _table(top.file.rules.codebase, top.tracer) or []
    return [route for route in table if top.file in route.files]


def _paths(top: Expression) -> Iterator[Provider]:
    for route in _routes(top):
        for method in route.methods:
            yield Provider(ROUTE, route.path, route.at, route.handler, method)


def _names(top: Expression) -> list[Provider]:
    named = [route for route in _routes(top) if route.name]
    return [Provider(ROUTE_NAME, route.name, route.at, route.handler) for route in named]


def _routed_actions(top: Expression) -> Iterator[Consumer]:
    for route in _routes(top):
        if (
            route.at.file is top.file
            and route.action
            and not is_referred_to(route.at, route.action)
        ):
            exemption = IMPLIED_ROUTE if route.is_implied else None
            yield from action_uses(
                route.at, route.controller, route.action, _WITH_ACTIONS, exemption
            )


RULES = (
    ProvidesInFiles(ROUTE, _FILES, _paths, serves_others=True),
    ProvidesInFiles(ROUTE_NAME, _FILES, _names, serves_others=True),
    ConsumesInFiles(ACTION, _FILES, _routed_actions),
)
