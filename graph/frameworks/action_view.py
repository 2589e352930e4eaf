"""The views of Rails: what renders them, and the helpers and instance variables that they see."""

import re
from collections.abc import Iterator

from ...indexer.facts import MEMBER, PRIVATE, SELF, STATIC
from ..bindings.expressions import Expression
from ..bindings.model import Consumer
from ..bindings.rules import ConsumesInFiles, ConsumesWith, Supplied, Supplies
from ..bindings.templates import (
    MAY_BE_UNDEFINED,
    OVERRIDE,
    RELATIVE,
    TemplateKind,
    passed_variables,
)
from ..languages.common.exemptions import Exemption, Risk
from ..resolve import members
from ..resolve.files import Node
from ..resolve.values import Instance, nodes_of

OWN_RESPONSE = Exemption("own-response", "this action may always respond in another way")
RAILS_HELPER = Exemption("rails-helper", "Rails may have a helper of that name", Risk.HIGH)

_VIEW = re.compile(r"(?P<root>.*?)app/views/(?P<folder>.*)/(?P<name>[^/.]+)\.[^/]+")
_CONTROLLER = re.compile(r"app/(?:controllers/(.+)_controller|mailers/(.+))\.rb$")
_SUPPLIERS = re.compile(r"(^|/)app/(controllers|mailers|helpers|components)/")
_OF_ENGINES = re.compile(
    r"(devise|kaminari|active_storage|action_text|doorkeeper|layouts/action_text)/"
)
_RESPONDING = re.compile(r"render\w*|redirect_\w+|head|respond_\w+|send_(data|file)|super")
_OF_RAILS = re.compile(
    r"\w+_(path|url)|(\w+_field|content|image|video|label|select|submit|button|form|time)_tag"
    r"|(javascript|stylesheet|favicon|csrf)_\w+|number_(to|with)_\w+|(link|button|mail)_to"
    r"|link_to_(if|unless\w*)|form_(with|for)|url_for|\w*time_\w*in_words\w*|simple_format"
    r"|truncate|highlight|excerpt|pluralize|cycle|sanitize|strip_tags|current_page\?|dom_id"
    r"|class_names|label|select|tag|render|translate|localize|[tlh]|raw|notice|alert|flash"
)


def _keys(path: str) -> list[str]:
    found = _VIEW.fullmatch(path)
    return [f"{found['folder']}/{found['name']}"] if found else []


class _WithPartials(TemplateKind):
    def stem(self, key: str) -> str:
        """`render "line"` names `_line`."""
        return super().stem(key).removeprefix("_")


# One key has a file for each format.
TEMPLATE = _WithPartials("template", _keys, fallbacks=("application", "base"), has_many=True)


def _own_folder(path: str) -> str:
    if found := _CONTROLLER.search(path):
        return found[1] or found[2]
    return found["folder"] if (found := _VIEW.fullmatch(path)) else ""


def _consumers(name: Expression, at: Expression, prefix: str = "") -> Iterator[Consumer]:
    for text in name.texts:
        folder, _, stem = text.lstrip("/").rpartition("/")
        key = f"{folder or _own_folder(at.file.path)}/{prefix}{stem.partition('.')[0]}"
        exemption = OVERRIDE if _OF_ENGINES.match(key) else None
        yield Consumer(TEMPLATE, key, at, "" if folder else RELATIVE, exemption=exemption)


def _rendered(call: Expression) -> Iterator[Consumer]:
    """A bare name is a whole template in a controller, and a partial anywhere else."""
    if call.term.op == MEMBER and call.receiver.term.op != SELF:
        return
    is_controller = "app/controllers/" in call.file.path or "app/mailers/" in call.file.path
    yield from _consumers(call.argument(0), call, "" if is_controller else "_")
    yield from _consumers(call.argument(None, "partial"), call, "_")
    yield from _consumers(call.argument(None, "template", "action"), call)
    if is_controller:
        yield from _layouts(call.argument(None, "layout"), call)
    else:
        yield from _consumers(call.argument(None, "layout"), call, "_")


def _layouts(name: Expression, at: Expression) -> list[Consumer]:
    return [Consumer(TEMPLATE, "layouts/" + text, at) for text in name.texts[:1] if name.text]


def _rendered_by_controller(top: Expression) -> Iterator[Consumer]:
    """Unless an action responds by itself, it renders the template of its name."""
    sites = top.sites()
    responding = {site.owner for site in sites if _RESPONDING.fullmatch(site.name)}
    for node in top.file.nodes():
        if node.kind == "method" and not node.flags & (PRIVATE | STATIC):
            key = f"{_own_folder(top.file.path)}/{node.name}"
            exemption = OVERRIDE if _OF_ENGINES.match(key) else None
            exemption = OWN_RESPONSE if node in responding else exemption
            yield Consumer(TEMPLATE, key, top.at(node), RELATIVE, exemption=exemption)
    for call in top.sites("layout"):
        yield from _layouts(call.argument(0), call)


def _classes(site: Expression, *paths: str) -> list[Node]:
    files = site.file.rules.codebase.files(list(paths))
    return [node for file in files for node in file.nodes() if node.kind in ("class", "trait")]


def _members(holders: list[Node], site: Expression) -> list[Expression]:
    """Of the first that has one of the site's name."""
    for holder in holders:
        found = nodes_of(members.member(Instance(holder), site.name, site.term.role))
        if ours := [site.at(node) for node in found if not node.file.in_library]:
            return ours
    return []


def _is_helper(node: Node, site: Expression) -> bool:
    if node.kind != "method" or node.flags & STATIC or not node.parent or node.file.is_test:
        return False
    return "app/helpers/" in node.file.path or node.name in _helper_methods(site.top_of(node.file))


def _helper_methods(top: Expression) -> list[str]:
    listed = [each for call in top.sites("helper_method") for each in call.arguments]
    return [text for each in listed for item in each.one_or_many for text in item.texts]


def _may_be_local(site: Expression, partial: str) -> bool:
    """A partial gets its locals as keywords, and its object under its own name."""
    if site.term.arguments:
        return False
    if site.name == partial[1:]:
        return True
    calls = TEMPLATE.renderers(site)
    passed = [[*passed_variables(call), call.argument(None, "as").text] for call in calls]
    return any(site.name in names for names in passed)


def _sources(site: Expression) -> list[Expression]:
    path = site.file.path
    if "app/components/" in path:  # A view component's template sees its instance.
        stem = re.sub(r"\.[^/]*$", "", path)
        return _members(_classes(site, f"{stem}.rb", f"{site.file.folder}.rb"), site)
    if not (view := _VIEW.fullmatch(path)):
        return []
    app, folder = view["root"] + "app", view["folder"]
    if site.name.startswith("@"):
        own = (f"{app}/controllers/{folder}_controller.rb", f"{app}/mailers/{folder}.rb")
        return _members(_classes(site, *own, f"{app}/controllers/application_controller.rb"), site)
    if view["name"].startswith("_") and _may_be_local(site, view["name"]):
        return []
    helpers = [node for node in site.file.rules.defined(site.name) if _is_helper(node, site)]
    # A helper module may include others from anywhere.
    modules = (f"{app}/helpers/{folder}_helper.rb", f"{app}/helpers/application_helper.rb")
    return _members(_classes(site, *modules), site) or [site.at(node) for node in helpers]


def _supplied(top: Expression) -> Iterator[Supplied]:
    is_supplier = _SUPPLIERS.search(top.file.path)
    for node in top.file.nodes():
        is_in_module = node.parent is not None and node.parent.kind == "trait"
        is_own = node.kind == "field" or _is_helper(node, top) or "/components/" in top.file.path
        if (is_supplier and is_own) or (is_in_module and node.kind == "method"):
            yield Supplied(node.name, top.at(node))


def _exemption(site: Expression, lost: Expression) -> Exemption | None:
    if site.name.startswith("@"):
        return MAY_BE_UNDEFINED
    return RAILS_HELPER if _OF_RAILS.fullmatch(site.name) else None


RULES = (
    TEMPLATE.files(r"(^|/)app/views/"),
    ConsumesWith(TEMPLATE, "?.{render,render_to_string}", _rendered),
    ConsumesInFiles(TEMPLATE, _CONTROLLER.pattern, _rendered_by_controller),
    Supplies(languages="erb", sources=_sources, supplied_by=_supplied, exemption=_exemption),
)
