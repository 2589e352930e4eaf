"""Run the routing language of Rails, which gives the table that `rails routes` prints.

Invariant: only the calls are read, so both branches of a condition count. A block that means
nothing to the router, such as that of `constraints`, is read in the scope around it.
"""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from inflection import pluralize, singularize, underscore
from msgspec import Struct
from msgspec.structs import replace

from ...indexer.facts import BOUND, ITEM, JOINED, MEMBER, SELF, TEXT
from ..bindings.expressions import HOLE, Expression
from ..resolve.files import File
from ..source import source_lines

Options = dict[str, Expression]

_VERBS = ("get", "post", "put", "patch", "delete", "options", "head")
_CANONICAL = ("index", "create", "new", "show", "update", "destroy")
_RESOURCE_OPTIONS = ("as", "controller", "path", "only", "except", "param", "concerns")
_INHERITED = ("action", "to", "via", "only", "except")
# Each action of a resource, with where it is and its methods.
_ACTIONS = {
    "index": ("collection", "get"),
    "create": ("collection", "post"),
    "new": ("new", "get"),
    "edit": ("member", "get"),
    "show": ("member", "get"),
    "update": ("member", "patch put"),
    "destroy": ("member", "delete"),
}
_DEEPEST = 8  # concerns and files that use each other


class RailsRoute(NamedTuple):
    methods: tuple[str, ...]  # "" for any
    path: str  # as Rails writes it, such as `/orders(/:id)`
    name: str
    controller: str  # such as `admin/orders`; "" for a redirect or a Rack application
    action: str
    at: Expression
    files: tuple[File, ...]  # all that have a part in it
    is_mounted: bool
    is_implied: bool  # by `resources`, which does not list it


class _Resource(NamedTuple):
    path: str
    member_name: str
    collection_name: str
    parameter: str  # "" for a singular resource
    is_shallow: bool


class _Scope(Struct, frozen=True):
    files: tuple[File, ...]
    names: set[str]  # those that its application has given out
    path: str = ""
    name: str = ""
    module: str = ""
    controller: str = ""
    shallow_path: str = ""
    shallow_name: str = ""
    is_shallow: bool = False
    is_mounted: bool = True
    level: str = ""  # resources, resource, nested, collection, member, new or root
    resources: tuple[_Resource, ...] = ()
    inherited: Options = {}
    path_names: dict[str, str] = {}
    given: Options = {}  # by `with_options` or `concerns`
    items: dict[int, Expression] = {}  # the present one of each list in a loop
    depth: int = 0


def _joined(separator: str, *parts: str) -> str:
    return separator.join(filter(None, parts))


def _text(value: Expression | None, scope: _Scope) -> str:
    """Empty for `nil` and `false`."""
    if value is None or value.index <= 0:
        return ""
    term = value.term
    if term.op == ITEM and term.target in scope.items:
        return _text(scope.items[term.target], replace(scope, items={}))
    if term.op == JOINED:
        return "".join([_text(value.part(part), scope) or HOLE for part in term.arguments])
    text = HOLE if value.text is None else value.text
    return "" if text == "false" else text


def _texts(value: Expression | None, scope: _Scope) -> list[str]:
    if value is not None and value.term.op == ITEM:
        return [_text(value, scope)]
    return [_text(each, scope) for each in value.one_or_many] if value else []


def _is_symbol(value: Expression) -> bool:
    return value.term.op == TEXT and value.part(value.term.target).name == "Symbol"


def _options(call: Expression, scope: _Scope) -> Options:
    return scope.given | call.argument(-1).entries | call.keywords


def _written_name(constant: Expression) -> str:
    outer = constant.receiver
    return f"{_written_name(outer)}::{constant.name}" if outer else constant.name


def _engine_of(draw: Expression) -> str:
    """`Blog::Engine` for `Blog::Engine.routes.draw`. Empty for the application."""
    owner = draw.receiver.receiver if draw.receiver.name == "routes" else draw.absent
    return _written_name(owner) if owner.name.endswith("Engine") else ""


def _scoped(scope: _Scope, path: str, options: Options, namespace: str = "") -> _Scope:
    """Inside `scope` or `namespace`."""
    texts = {"as": namespace, "module": namespace, "path": path}
    texts |= {key: _text(value, scope) for key, value in options.items()}
    if scope.level != "nested" or namespace:
        texts = {"shallow_path": texts["path"], "shallow_prefix": texts["as"]} | texts
    defaults = options["defaults"].entries if "defaults" in options else {}
    path_names = options["path_names"].entries if "path_names" in options else {}
    return replace(
        scope,
        path=_joined("/", scope.path, texts["path"]),
        name=_joined("_", scope.name, texts["as"]),
        module=_joined("/", scope.module, texts["module"]),
        controller=texts.get("controller", scope.controller),
        shallow_path=_joined("/", scope.shallow_path, texts.get("shallow_path", "")),
        shallow_name=_joined("_", scope.shallow_name, texts.get("shallow_prefix", "")),
        is_shallow=bool(texts.get("shallow", scope.is_shallow)),
        inherited=scope.inherited
        | {key: value for key, value in (defaults | options).items() if key in _INHERITED},
        path_names=scope.path_names | {k: _text(v, scope) for k, v in path_names.items()},
    )


def _on(level: str, scope: _Scope) -> _Scope:
    """Inside `member`, `collection`, `new` or `nested`."""
    if scope.level not in ("resources", "resource"):
        return scope
    resource = scope.resources[-1]
    path, parameter = resource.path, resource.parameter
    is_shallow = scope.is_shallow and bool(parameter)
    if level == "nested":
        is_shallow &= any(each.is_shallow for each in scope.resources)
        parameter = parameter and f"{resource.member_name}_{parameter}"
    if level in ("member", "nested"):
        path = _joined("/", path, parameter and f":{parameter}")
        if is_shallow:
            scope = replace(scope, path=scope.shallow_path, name=scope.shallow_name)
    elif level == "new":
        path = _joined("/", path, scope.path_names.get("new", "new"))
    name = _joined("_", scope.name, resource.member_name) if level == "nested" else scope.name
    return replace(scope, level=level, path=_joined("/", scope.path, path), name=name)


def _name(scope: _Scope, own: str | None, action: str) -> str:
    """`own` is what `as:` says."""
    resource = scope.resources[-1] if scope.resources else None
    if resource and own is None and not action:
        return ""
    prefix = own or ("" if _is_canonical(scope, action) else action)
    prefix = re.sub(r"[-/]+", "_", prefix.strip("/"))
    member, collection = (resource.member_name, resource.collection_name) if resource else ("", "")
    parts = {
        "nested": (scope.name, prefix),
        "collection": (prefix, scope.name, collection),
        "new": (prefix, "new", scope.name, member),
        "member": (prefix, scope.name, member),
        "root": (scope.name, collection, prefix),
    }
    name = _joined("_", *parts.get(scope.level, (scope.name, member, prefix)))
    is_free = name not in scope.names and not name[:1].isdigit()
    return name if is_free or own is not None else ""


def _is_canonical(scope: _Scope, action: str) -> bool:
    return scope.level in ("collection", "member", "new") and action in _CANONICAL


def _endpoint(scope: _Scope, options: Options, path: str, action: str) -> tuple[str, str]:
    """The controller and the action. `path` is written as a string, and `action` is its default."""
    defaults = options["defaults"].entries if "defaults" in options else {}
    options = scope.inherited | defaults | options
    controller = _text(options.get("controller"), scope) or scope.controller
    if "action" in options:
        action = _text(options["action"], scope)
    elif re.fullmatch(r"/?[-\w]+/[-\w/]+", path) and "to" not in options:
        controller, _, action = path.strip("/").replace("-", "_").rpartition("/")
    if "to" in options:
        to = _text(options["to"], scope)
        if "#" in to:
            controller, action = to.partition("#")[0] or controller, to.partition("#")[2]
        elif _is_symbol(options["to"]):
            action = to
        else:
            controller = "" if HOLE in to else to
    if not (controller and action):
        return "", ""
    module = "" if controller.startswith("/") else scope.module
    return _joined("/", module, controller.lstrip("/")), action


class Mapper:
    """Reads the route files of all the applications and engines in a repository."""

    def __init__(self, tops: list[Expression]) -> None:
        self.routes: list[RailsRoute] = []
        self._tops = {top.file.path: top for top in tops}
        self._concerns: dict[str, Expression] = {}
        draws = [call for top in tops for call in top.sites("draw") if call.block]
        self._engines = [(engine, call) for call in draws if (engine := _engine_of(call))]
        self._drawn: set[Expression] = set()
        # A file that another draws, or an engine that is mounted, is read from there.
        for top in sorted(tops, key=lambda top: (not top.sites("routes"), top.file.path)):
            if top not in self._drawn:
                self._run_file(top, _Scope((), set()))
        for engine, call in self._engines:
            if call not in self._drawn:
                self._run_engine(engine, call, _Scope((), set(), is_mounted=False))

    def _run_file(self, top: Expression, scope: _Scope) -> None:
        self._drawn.add(top)
        inner = replace(scope, files=(*scope.files, top.file), items={}, depth=scope.depth + 1)
        self._run(top, range(1, len(top.file.terms())), inner)

    def _run_engine(self, engine: str, draw: Expression, outer: _Scope) -> None:
        self._drawn.add(draw)
        module = underscore(engine.rpartition("::")[0]).replace("::", "/")
        scope = _Scope((*outer.files, draw.file), set(), outer.path, module=module)
        self._run_block(draw, replace(scope, is_mounted=outer.is_mounted, depth=outer.depth + 1))

    def _run_block(self, call: Expression, scope: _Scope) -> None:
        self._run(call, call.block, scope)

    def _run(self, place: Expression, span: range, scope: _Scope) -> None:
        at = span.start
        while at < span.stop and scope.depth < _DEEPEST:
            call = place.part(at)
            at = max(at + 1, call.block.stop)
            if not call.is_call:
                continue
            is_own = call.term.op != MEMBER or call.receiver.term.op in (SELF, BOUND)
            if is_own and call.name in _WORDS:
                _WORDS[call.name](self, call, scope)
            elif call.block and not _engine_of(call):
                for inner in _iterations(call, scope):
                    self._run_block(call, inner)

    def scope(self, call: Expression, scope: _Scope) -> None:
        paths = [_text(each, scope) for each in call.arguments if not each.entries]
        self._run_block(call, _scoped(scope, _joined("/", *paths), _options(call, scope)))

    def namespace(self, call: Expression, scope: _Scope) -> None:
        name = _text(call.argument(0), scope)
        self._run_block(call, _scoped(_on("nested", scope), name, _options(call, scope), name))

    def controller(self, call: Expression, scope: _Scope) -> None:
        self._run_block(call, replace(scope, controller=_text(call.argument(0), scope)))

    def shallow(self, call: Expression, scope: _Scope) -> None:
        self._run_block(call, replace(scope, is_shallow=True))

    def with_options(self, call: Expression, scope: _Scope) -> None:
        self._run_block(call, replace(scope, given=_options(call, scope)))

    def on(self, call: Expression, scope: _Scope) -> None:
        self._run_block(call, _on(call.name, scope))

    def concern(self, call: Expression, scope: _Scope) -> None:
        self._concerns[_text(call.argument(0), scope)] = call

    def concerns(self, call: Expression, scope: _Scope) -> None:
        names = [name for each in call.arguments for name in _texts(each, scope)]
        self._run_concerns(names, scope, call.keywords)

    def _run_concerns(self, names: list[str], scope: _Scope, given: Options) -> None:
        for concern in filter(None, map(self._concerns.get, names)):
            files = (*scope.files, concern.file)
            inner = replace(scope, files=files, given=given, items={}, depth=scope.depth + 1)
            self._run_block(concern, inner)

    def draw(self, call: Expression, scope: _Scope) -> None:
        folder = scope.files[0].path.rpartition("config/")[0]
        if top := self._tops.get(f"{folder}config/routes/{_text(call.argument(0), scope)}.rb"):
            self._run_file(top, scope)

    def mount(self, call: Expression, scope: _Scope) -> None:
        """Of `mount App => "/a"`, only the order of the terms is left."""
        after = map(call.part, range(call.index + 1, min(call.index + 9, len(call.file.terms()))))
        written = [each for each in after if each.line == call.line]
        texts = [each for each in written if each.term.op == TEXT and not _is_symbol(each)]
        path = _text(call.keywords.get("at") or next(iter(texts), None), scope)
        inner = replace(scope, path=_joined("/", scope.path, path))
        for engine, draw in self._engines:
            if engine in map(_written_name, written):
                self._run_engine(engine, draw, inner)

    def direct(self, call: Expression, scope: _Scope) -> None:
        name = _text(call.argument(0), scope)
        self.routes.append(RailsRoute((), "", name, "", "", call, scope.files, True, False))

    def resources(self, call: Expression, scope: _Scope) -> None:
        options = _options(call, scope)
        if _text(options.get("shallow"), scope):
            scope = replace(scope, is_shallow=True)
        others = {key: value for key, value in options.items() if key not in _RESOURCE_OPTIONS}
        scope = _scoped(_on("nested", scope), "", others)
        for argument in call.arguments:
            if argument.index > 0 and argument.term.op != BOUND and not argument.entries:
                self._resource(call, _text(argument, scope), options, scope)

    def _resource(self, call: Expression, entity: str, options: Options, scope: _Scope) -> None:
        texts = {key: _text(value, scope) for key, value in options.items()}
        name, path = texts.get("as") or entity, texts.get("path", entity)
        if call.name == "resource":
            resource, controller = _Resource(path, name, name, "", False), pluralize(entity)
        else:
            member, controller = singularize(name), entity
            collection = f"{name}_index" if member == name else name
            resource = _Resource(
                path, member, collection, texts.get("param", "id"), scope.is_shallow
            )
        inner = replace(
            scope,
            level=call.name,
            controller=texts.get("controller", controller),
            resources=(*scope.resources, resource),
        )
        self._run_block(call, inner)
        self._run_concerns(_texts(options.get("concerns"), scope), inner, {})
        limits = options if options.keys() & {"only", "except"} else scope.inherited
        for action in _actions(call, limits, scope):
            level, methods = _ACTIONS[action]
            at = replace(_on(level, inner), inherited={})
            self._add(call, at, {}, methods.split(), action, is_implied="only" not in limits)

    def root(self, call: Expression, scope: _Scope) -> None:
        options = _options(call, scope)
        if call.arguments and not call.argument(0).entries:
            options["to"] = call.argument(0)
        if scope.level == "resources":
            scope = replace(scope, level="root", path=f"{scope.path}/{scope.resources[-1].path}")
        self._add(call, scope, options, _texts(options.get("via"), scope) or ["get"], "", "/")

    def match(self, call: Expression, scope: _Scope) -> None:
        options = _options(call, scope)
        listed = [each for each in call.arguments if not each.entries]
        paths = [(_text(each, scope), _is_symbol(each)) for each in listed]
        if not paths and (keys := _string_keys(call)):  # `get "about" => "pages#about"`
            paths, options["to"] = [(keys[0], False)], options[keys[0]]
        via = _texts((scope.inherited | options).get("via"), scope)
        methods = [call.name] if call.name in _VERBS else via
        level = "nested" if scope.level == "resources" else "member"
        scope = _on(_text(options.get("on"), scope) or level, scope)
        for written, is_symbol in paths:
            own = _text(options["path"], scope) if is_symbol and "path" in options else None
            self._add(call, scope, options, methods, written, own if is_symbol else written)

    def _add(
        self,
        call: Expression,
        scope: _Scope,
        options: Options,
        methods: list[str],
        written: str,
        path: str | None = None,
        is_implied: bool = False,
    ) -> None:
        """`written` is the first argument. Without a `path`, it is an action."""
        word = written if re.fullmatch(r"[-\w/]+", written) else ""
        action = "" if "/" in word else word.replace("-", "_")
        controller, action = _endpoint(scope, options, path or "", action)
        if path is None:
            path = "" if _is_canonical(scope, word) else scope.path_names.get(word, written)
        if (own := options.get("as")) is None:
            name = _name(scope, "root" if call.name == "root" else None, word)
        else:
            is_off = not own.index or own.text == "false"
            name = "" if is_off else _name(scope, _text(own, scope), "")
        scope.names.add(name)
        needs_format = _text(options.get("format"), scope) == "true"
        whole = f"{scope.path}/{path}{'.:format' if needs_format else ''}"
        verbs = tuple([each.upper() if each in _VERBS else "" for each in methods or [""]])
        files, is_mounted = scope.files, scope.is_mounted
        self.routes.append(
            RailsRoute(verbs, whole, name, controller, action, call, files, is_mounted, is_implied)
        )


def _string_keys(call: Expression) -> list[str]:
    written = map(call.part, range(call.index + 1, call.last_index + 1))
    strings = [each.text for each in written if each.term.op == TEXT and not _is_symbol(each)]
    return [text for text in strings if text is not None and text in call.keywords]


def _iterations(call: Expression, scope: _Scope) -> Iterator[_Scope]:
    """The scope of each iteration of a loop. Any other block has one."""
    items = call.receiver.items if call.name.startswith("each") else []
    for item in items:
        yield replace(scope, items=scope.items | {call.receiver.index: item})
    if not items:
        yield scope


def _actions(call: Expression, limits: Options, scope: _Scope) -> list[str]:
    dropped = _texts(limits.get("except"), scope)
    if call.name == "resource":
        dropped.append("index")
    if "only" in limits and limits["only"].index:
        listed = _texts(limits["only"], scope)
    else:
        is_api = _is_api_only(call, scope)
        listed = [action for action in _ACTIONS if not (is_api and action in ("new", "edit"))]
    return [action for action in _ACTIONS if action in listed and action not in dropped]


def _is_api_only(call: Expression, scope: _Scope) -> bool:
    folder = scope.files[0].path.rpartition("config/")[0]
    file = call.file.rules.codebase.file(f"{folder}config/application.rb")
    lines = source_lines(file) if file else []
    return any(re.match(r"\s*config\.api_only\s*=\s*true", line) for line in lines)


_WORDS: dict[str, Callable[[Mapper, Expression, _Scope], None]] = {
    **dict.fromkeys([*_VERBS, "match"], Mapper.match),
    **dict.fromkeys(["resource", "resources"], Mapper.resources),
    **dict.fromkeys(["member", "collection", "new", "nested"], Mapper.on),
    **dict.fromkeys(["scope", "defaults"], Mapper.scope),
    "root": Mapper.root,
    "namespace": Mapper.namespace,
    "controller": Mapper.controller,
    "shallow": Mapper.shallow,
    "with_options": Mapper.with_options,
    "concern": Mapper.concern,
    "concerns": Mapper.concerns,
    "draw": Mapper.draw,
    "mount": Mapper.mount,
    "direct": Mapper.direct,
}
