"""Django's models: what their managers, querysets and relations give, and their tables."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ...indexer.facts import ASSIGNED, KEYWORD, QUOTED, TEXT, VALUE_OPS
from ..bindings.columns import COLUMN
from ..bindings.expressions import HOLE, Expression
from ..bindings.model import Provider
from ..bindings.records import all_members, class_named, many, own_members, records_in, value_of
from ..bindings.rules import Gives, KnowsMembers, MakesMembers, ProvidesInSources
from ..languages.common.checks import word_set
from ..paths import shared_depth
from ..resolve import members
from ..resolve.files import Codebase, Node
from ..resolve.memo import remembered, remembered_once
from ..resolve.receivers import operand_of
from ..resolve.values import ClassOf, Instance, Named, Tuple, Value

_ANNOTATING = ("annotate", "alias", "values", "aggregate")
RELATIONS = ("ForeignKey", "OneToOneField", "ManyToManyField")
# The fields that a model gets from Django's own bases.
INHERITED_FIELDS = word_set(
    """
    id pk username first_name last_name email is_staff is_active date_joined password last_login
    is_superuser groups user_permissions
    """
)
_PACKAGES = ("django.db.models.", "django.contrib.gis.db.models.", "django.contrib.auth.")
_MODEL_FILES = re.compile(r"(\w+)/models(/\w+)?\.py$")
_MANAGERS = ("objects", "_default_manager", "_base_manager")
_GIVING_MANY = """
    all filter exclude annotate alias order_by reverse distinct select_related prefetch_related
    defer only using select_for_update union intersection difference none iterator aiterator
    extra get_queryset db_manager bulk_create
"""
_GIVING_ONE = "get aget first afirst last alast earliest latest create acreate get_object"
_OTHERS = "count exists update delete aggregate values values_list get_by_natural_key create_user"
_GIVING_PAIR = "get_or_create aget_or_create update_or_create aupdate_or_create"


def is_model(place: Expression, node: Node) -> bool:
    return bool(_is_model(node, place.top_of(node.file)))


@remembered
def _is_model(node: Node, top: Expression) -> bool:
    """A base from another package shows nothing, but a field does."""
    if not members.lineage(node).externals:
        return False
    names = top.at(node).outside_names
    if any(name.startswith(_PACKAGES) and name.endswith(("Model", "User")) for name in names):
        return True
    return any(_is_django_field(value_of(top, each)) for each in all_members(node))


def _is_django_field(value: Expression) -> bool:
    is_named = value.is_call and value.name.endswith(("Field", "ForeignKey"))
    return is_named and any(name.startswith(_PACKAGES) for name in value.outside_names)


def model_named(expression: Expression) -> Node | None:
    """By its class, or by a label such as "shop.Order"."""
    is_user = expression.name in ("AUTH_USER_MODEL", "get_user_model")
    if not is_user and (found := class_named(expression)):
        return found
    label = _user_label(expression) if is_user else expression.text
    file, (app, _, name) = expression.file, (label or "").rpartition(".")
    if name == "self":
        return expression.enclosing_type
    classes = file.rules.defined(name, r"class\s+%s") if name else []
    classes = [node for node in classes if node.kind == "class" and is_model(expression, node)]
    if app:
        classes = [node for node in classes if app in node.file.path.split("/")]
    return max(classes, key=lambda node: shared_depth(file.path, node.file.path), default=None)


def _user_label(place: Expression) -> str | None:
    """None if the project keeps Django's own model of users."""
    settings = place.file.rules.defined("AUTH_USER_MODEL")
    labels = {value_of(place, each).text for each in settings if not each.file.is_test}
    return labels.pop() if len(labels) == 1 else None


def _user_class(call: Expression) -> Value:
    model = model_named(call)
    return model and ClassOf(Instance(model))


def related_model(place: Expression, field: Node) -> Node | None:
    value = value_of(place, field)
    return model_named(value.argument(0, "to")) if value.name.endswith(RELATIONS) else None


class Reverse(NamedTuple):
    """A relation, as the model that it points at sees it."""

    field: Node
    accessor: str
    query_name: str


def reverse_of(field: Node) -> Reverse | None:
    file = field.file
    call, kind = file.term(field.definition.value), file.names[field.definition.value]
    if not kind.endswith(RELATIONS) or field.parent is None:
        return None
    values = map(file.term, call.arguments[len(call.arguments) - len(call.keywords) :])
    given = {k: v.keywords[0] for k, v in zip(call.keywords, values, strict=True) if v.op == TEXT}
    own = field.parent.name.lower()
    accessor = given.get("related_name", own if kind == "OneToOneField" else f"{own}_set")
    return Reverse(field, accessor, given.get("related_query_name", given.get("related_name", own)))


def reverse_relations(place: Expression, model: Node) -> list[Reverse]:
    types = members.lineage(model).own_types
    return [found for each in types for found in _pointing_at(each, place.top_of(each.file)) or ()]


@remembered
def _pointing_at(model: Node, top: Expression) -> list[Reverse]:
    snapshot, owns = model.file.rules.snapshot, model.file.rules.owns
    relating = sorted({path for word in RELATIONS for path in snapshot.may_mention(word)})
    relating = [path for path in relating if owns(path) and "/migrations/" not in path]
    words = (model.name, QUOTED + model.name, "AUTH_USER_MODEL")
    paths = [path for word in words for path in snapshot.those_mentioning(word, relating)]
    files = model.file.rules.codebase.files(sorted({model.file.path, *paths}))
    fields = [node for file in files for node in file.nodes() if node.kind == "field"]
    found = filter(None, map(reverse_of, fields))
    return [each for each in found if related_model(top, each.field) is model]


def queried(expression: Expression) -> Node | None:
    """The model of a manager or a queryset."""
    found = records_in(expression)
    if found and found.form == "many":
        return found.model if is_model(expression, found.model) else None
    if not expression.is_call and (model := class_named(expression.receiver)):
        return model if is_model(expression, model) else None
    if found and found.form == "one":
        return _served_by(found.model, expression.top_of(found.model.file))
    return _annotated_with(expression)


def _annotated_with(expression: Expression) -> Node | None:
    """The `Order` of `QuerySet[Order]`."""
    while expression.term.op in VALUE_OPS:
        expression = expression.part(expression.term.target)
    generic, arguments = expression.part(operand_of(expression.term)), expression.term.arguments
    if generic.name != "QuerySet" or expression.is_call or not arguments:
        return None
    found = records_in(expression.part(arguments[0]))
    return found.model if found else None


@remembered
def _served_by(manager: Node, top: Expression) -> Node | None:
    """The only model that has a manager or queryset class of the repository."""
    if not any(
        name.endswith(("Manager", "QuerySet")) for name in members.lineage(manager).externals
    ):
        return None
    files = manager.file.rules.codebase.mentioning(manager.name, manager.file.rules.owns)
    owners = [site.owner for file in files for site in top.top_of(file).sites(manager.name)]
    holders = {owner.parent for owner in owners if owner and owner.kind == "field"}
    models = [each for each in holders if each and is_model(top, each)]
    return models[0] if len(models) == 1 else None


@remembered
def _manager_classes(model: Node, place: Expression) -> list[Node]:
    """Those of the repository that a model's fields name."""
    fields = [each for each in all_members(model) if each.kind == "field"]
    named = [
        found
        for file in dict.fromkeys([field.file for field in fields])
        for site in place.top_of(file).sites()
        if site.name.endswith(("Manager", "QuerySet", "Queryset")) and site.owner in fields
        for found in site.named
    ]
    return [node for node in named if node.kind == "class"]


def model_of_view(place: Expression, view: Node) -> Node | None:
    """Of a class with a `model` or a `queryset`, such as a generic view."""
    for field in [*own_members(view, "model"), *own_members(view, "queryset")]:
        value = value_of(place, field)
        if (found := class_named(value) or queried(value)) and is_model(place, found):
            return found
    return None


def _member(site: Expression) -> Value:
    name, found = site.name, records_in(site.receiver)
    if found and found.form != "many" and is_model(site, found.model):
        if found.form == "class":
            return many(found.model, "Sequence") if name in _MANAGERS else None
        return None if site.is_call else _reverse_accessor(site, found.model)
    if site.is_call:
        return None if site.is_implied else _manager_method(site)
    if found and found.form == "one" and name in ("instance", "object"):
        # of a form, a serializer or a generic view
        model = model_of_view(site, next(iter(own_members(found.model, "Meta")), found.model))
        return model and Instance(model)
    return None


def _reverse_accessor(site: Expression, model: Node) -> Value:
    for each in reverse_relations(site, model):
        if each.accessor == site.name and (other := each.field.parent):
            is_single = value_of(site, each.field).name == "OneToOneField"
            return Instance(other) if is_single else many(other, "Sequence")
    return None


def _manager_method(call: Expression) -> Value:
    if model := queried(call.receiver):
        for manager in _manager_classes(model, call.top_of(model.file)) or ():
            if methods := own_members(manager, call.name):
                return Named(tuple(methods), Instance(manager))
    return None


def _result(call: Expression) -> Value:
    model = queried(call.receiver)
    if model is None and call.name in ("get_queryset", "get_object") and call.enclosing_type:
        model = model_of_view(call, call.enclosing_type) or _served_by(
            call.enclosing_type, call.top_of(call.file)
        )
    if model is None:
        return None
    if call.name in _GIVING_PAIR.split():
        return Tuple((Instance(model), None))
    return Instance(model) if call.name in _GIVING_ONE.split() else many(model, "Sequence")


def _relation(call: Expression) -> Value:
    model = model_named(call.argument(0, "to")) if _is_django_field(call) else None
    return model and (
        many(model, "Sequence") if call.name == "ManyToManyField" else Instance(model)
    )


def _shortcut(call: Expression) -> Value:
    first = call.argument(0, "klass")
    model = class_named(first) or queried(first)
    return model and (many(model, "Sequence") if "list" in call.name else Instance(model))


@remembered_once
def _querying(codebase: Codebase) -> set[str]:
    """The files that may add values to a query. None is parsed for this."""
    return {path for word in _ANNOTATING for path in codebase.snapshot.may_mention(word)}


def is_annotated(place: Expression, name: str) -> bool:
    """Whether some query adds a value under that name."""
    rules = place.file.rules
    querying = _querying(rules.codebase) or ()
    files = rules.codebase.mentioning(KEYWORD + name, lambda p: p in querying and rules.owns(p))
    calls = [
        call for file in files for word in _ANNOTATING for call in place.top_of(file).sites(word)
    ]
    return any(name in call.keywords for call in calls)


def _lacks(holder: Expression, old: Node) -> bool:
    """Django's bases have few members, and a method that overrides one calls it."""
    if holder.node is None or old.flags & ASSIGNED:
        return False
    if not is_model(holder, holder.node):
        is_manager = holder.is_a("django.db.models.{Manager,QuerySet}")
        return (
            is_manager
            and old.name not in f"{_GIVING_MANY} {_GIVING_ONE} {_GIVING_PAIR} {_OTHERS}".split()
        )
    is_standard = old.name.startswith(("_", "get_", "save", "delete", "clean", "validate_", "has_"))
    is_standard |= old.name in (*INHERITED_FIELDS, *_MANAGERS, "full_clean", "refresh_from_db")
    is_plain = set(members.lineage(holder.node).externals) == {"Model"}
    return (is_plain or old.kind == "field") and not (is_standard or is_annotated(holder, old.name))


def _with_models(codebase: Codebase) -> list[str]:
    return codebase.paths_matching(_MODEL_FILES.pattern)


def _columns(top: Expression) -> Iterator[Provider]:
    """For literal SQL. By default, a table is named after the application's folder."""
    app = _MODEL_FILES.search(top.file.path)
    for model in top.file.nodes() if app else ():
        if not app or model.kind != "class" or not is_model(top, model):
            continue
        given = [each for meta in model.children("Meta") for each in meta.children("db_table")]
        table = value_of(top, given[0]).text if given else f"{app[1]}_{model.name.lower()}"
        yield Provider(COLUMN, table or HOLE, top.at(model))
        for field in all_members(model) if table else ():
            if _is_django_field(value := value_of(top, field)):
                default = f"{field.name}_id" if value.name.endswith(RELATIONS) else field.name
                column = value.argument(None, "db_column").text or default
                yield Provider(COLUMN, f"{table}.{column}", top.at(field))


RULES = (
    ProvidesInSources(COLUMN, _with_models, _columns),
    MakesMembers(_member),
    KnowsMembers(_lacks),
    Gives(f"{_GIVING_MANY} {_GIVING_ONE} {_GIVING_PAIR}", _result),
    Gives("get_user_model", _user_class),
    Gives(" ".join(RELATIONS), _relation),
    Gives("get_object_or_404 aget_object_or_404 get_list_or_404", _shortcut),
)
